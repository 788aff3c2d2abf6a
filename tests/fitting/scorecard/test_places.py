"""One factor for where a row is."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood
from gainwood.fitting.losses import SquaredError
from gainwood.fitting.places.field import Field
from gainwood.fitting.places.zones import draw_centres
from gainwood.fitting.scorecard.regression import Block, Regression
from gainwood.model.links import LINKS
from gainwood.model.zoning import NO_ZONE, Zoning


def fit(table, **options):
    return gainwood.fit(table, "rent", **{"leaf_model": "scorecard", "folds": 0, "link": "log"} | options)


def answers(tree, table):
    return np.array(tree.predict(table).predictions)


def factors(tree):
    return [factor.feature for factor in tree.scorecard().factors]


def city(rows=1500, seed=0):
    """Two dear quarters on a diagonal, which no curve along either axis can hold."""
    random = np.random.default_rng(seed)
    north, east = random.random((2, rows))
    level = 1 + sum(np.exp(-((east - at) ** 2 + (north - at) ** 2) / 0.04) for at in (0.25, 0.75))
    area = random.integers(30, 120, rows)
    rent = 15 * area * level * random.lognormal(0, 0.04, rows)
    coordinates = {"lat": (48.8 + 0.12 * north).round(5), "lon": (2.25 + 0.17 * east).round(5)}
    return pd.DataFrame(coordinates | {"area": area, "rent": rent.round()})


@cache
def city_card():
    return fit(city())


def name(number):
    return "".join("bdfgklmnpr"[int(digit)] + "aeiou"[at] for at, digit in enumerate(f"{number:03}")).title()


TOWNS = np.random.default_rng(1).lognormal(0, 0.4, 20)


def streets(rows=2000):
    random = np.random.default_rng(0)
    street = random.integers(200, size=rows)
    area = random.integers(30, 120, rows)
    rent = 15 * area * TOWNS[street // 10] * random.lognormal(0, 0.08, 200)[street] * random.lognormal(0, 0.04, rows)
    names = {"street": [f"{name(100 + at)} Road" for at in street], "town": [name(at) for at in street // 10]}
    return pd.DataFrame(names | {"area": area, "rent": rent.round()})


def test_the_nearest_centre_is_that_of_a_full_search():
    random = np.random.default_rng(0)
    centres = np.unique(random.uniform(50, 51, (60, 2)).round(1), axis=0).T.copy()
    points = random.uniform(49.5, 51.5, (2, 3000)).round(2)
    zoning = Zoning((0, 1), centres, reach=0.3)
    north, east = points[:, :, None] - centres[:, None, :]
    squares = north**2 + (east * zoning.stretch) ** 2
    expected = np.where(squares.min(axis=1) <= 0.3 * 0.3, squares.argmin(axis=1), NO_ZONE)
    assert zoning.zones(points.__getitem__).tolist() == expected.tolist()


def test_zones_and_factors_are_solved_as_one_dense_regression_would():
    table = city(300)
    cells = [table.lat.to_numpy(), table.lon.to_numpy()]
    field = Field.of(draw_centres((0, 1), cells.__getitem__), cells.__getitem__)
    regression = Regression(SquaredError.of(LINKS["identity"], np.log(table.rent.to_numpy()), np.ones(300)), field)
    column = np.log(table.area.to_numpy())[None] + 20 * (cells[0] - 48.8)
    regression.change({"area": Block(None, column, np.array([0.1]), 0, 1, np.zeros(1))})
    for _ in range(40):
        regression.refit()
    field = regression.field

    loss = regression.loss
    design = np.column_stack([np.ones(300), column.T, field.loadings.toarray()[field.zone_of_row]])
    prior = np.zeros((design.shape[1],) * 2)
    prior[1, 1], prior[2:, 2:] = 0.1, field.prior.toarray()
    target = (loss.target - loss.offset) / loss.scale
    dense = np.linalg.solve(design.T @ design / loss.dispersion + prior, design.T @ target / loss.dispersion)
    assert regression.effects == approx(design @ dense, abs=1e-3)


def test_a_map_is_one_factor_that_holds_on_new_rows():
    tree, new = city_card(), city(500, seed=1)
    assert factors(tree) == ["area"] and not tree.scorecard().exceptions
    assert np.median(np.abs(answers(tree, new) / new.rent - 1)) < 0.05
    assert "place, by the centre nearest to lat, lon" in str(tree)


def test_the_order_of_rows_and_columns_changes_nothing():
    new = city(200, seed=1)
    shuffled = city().sample(frac=1, random_state=0).iloc[:, ::-1]
    assert answers(fit(shuffled), new).tolist() == answers(city_card(), new).tolist()


def test_a_saved_map_answers_alike_and_holds_no_row(tmp_path):
    table = city()
    city_card().save(tmp_path / "card.json")
    assert answers(gainwood.load(tmp_path / "card.json"), table).tolist() == answers(city_card(), table).tolist()
    numbers = set()
    json.loads((tmp_path / "card.json").read_text(), parse_float=lambda text: numbers.add(float(text)))
    assert numbers.isdisjoint(value for value in [*table.lat, *table.lon] if value != round(value, 3))


def test_a_name_that_one_row_has_is_not_stored(tmp_path):
    table = streets()
    table.loc[0, "street"] = "Lonely Lane"
    fit(table).save(tmp_path / "card.json")
    assert "Lonely" not in (tmp_path / "card.json").read_text()


def test_coordinates_of_zero_are_missing():
    table = city()
    table.loc[::15, ["lat", "lon"]] = 0
    assert min(zone.latitude for zone in fit(table).scorecard().place.zones) > 48


def test_coordinates_that_tell_nothing_make_no_place_and_no_slope():
    table = city()
    tree = fit(table.assign(rent=table.area * np.random.default_rng(0).lognormal(3, 0.05, len(table))))
    assert tree.scorecard().place is None and factors(tree) == ["area"]


def test_a_number_that_is_read_off_the_map_is_no_second_factor():
    table = city()
    assert factors(fit(table.assign(km=(100 * np.hypot(table.lat - 48.83, table.lon - 2.29)).round(1)))) == ["area"]


def test_a_place_is_named_or_turned_off():
    table = city(600)
    assert fit(table.rename(columns={"lat": "n", "lon": "e"}), place=["n", "e"]).scorecard().place.columns == ["n", "e"]
    assert fit(table, find_place=False).scorecard().place is None
    with pytest.raises(gainwood.GainwoodError, match="a latitude and a longitude"):
        fit(table, place=["area"])


@pytest.mark.parametrize("in_one_cell", [False, True])
def test_a_new_street_gets_its_town(in_one_cell):
    def as_sent(table):
        address = (table.index % 80 + 1).astype(str) + " " + table.street + ", " + table.town
        return table.drop(columns=["street", "town"]).assign(address=address) if in_one_cell else table

    tree = fit(as_sent(streets()))
    new = pd.DataFrame({"street": "Unheard Road", "town": map(name, range(20)), "area": 70})
    assert factors(tree) == ["area"]
    assert answers(tree, as_sent(new)) == approx(1050 * TOWNS, rel=0.1)
    assert f"{name(100)} Road, {name(0)}" in {zone.name for zone in tree.scorecard().place.zones}


def test_zones_are_named_without_the_city_that_all_share():
    table = city()
    table["district"] = np.where(table.lat > 48.86, "Upper", "Lower") + np.where(table.lon > 2.33, "ton", "by")
    names = [zone.name for zone in fit(table.assign(district=table.district + "/Metro")).scorecard().place.zones]
    assert {each.split()[0] for each in names} == {"Upperton", "Upperby", "Lowerton", "Lowerby"}


def test_a_place_serves_classes_and_rates():
    table, new = city(), city(500, seed=1)
    is_dear, is_new_dear = (each.rent / each.area > 20 for each in (table, new))
    classes = fit(table.assign(rent=is_dear), link=None)
    assert np.mean(answers(classes, new) == is_new_dear) > 0.9

    claims = np.random.default_rng(0).poisson(table.rent / 300)
    rates = fit(table.assign(rent=claims), exposure="area")
    assert answers(rates, table) @ table.area == approx(claims.sum(), rel=0.02)
    assert np.corrcoef(answers(rates, new), new.rent / new.area)[0, 1] > 0.85


def test_zones_come_from_every_row_of_a_large_table():
    tree, new = fit(city(20_000), max_exceptions=0), city(500, seed=1)
    assert sum(zone.rows for zone in tree.scorecard().place.zones) == 20_000
    assert np.median(np.abs(answers(tree, new) / new.rent - 1)) < 0.035


def test_a_row_that_was_saved_many_times_does_not_set_its_zone():
    table = city(800)
    odd = table[:1].assign(rent=table.rent[0] * 1.3)
    tree = fit(pd.concat([table, *[odd] * 70]), folds=2, find_clusters=False)
    assert answers(tree, odd)[0] < 0.93 * odd.rent[0]
