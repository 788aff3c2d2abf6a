"""What is said of rows that are put to a card with a place, an index or months."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

from app.handlers.call import Call
from app.handlers.plain_rows import predict_plain
from app.handlers.predictions import predict_rows
from app.handlers.submission import Submission
from app.limits import RequestLimits
from app.registry.stored import StoredTree
from gainwood.errors import GainwoodError
from tests.support.scorecards import answers, fit

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

TOWNS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"]
COLUMNS = {"map": ["lat", "lon"], "cell": ["where"], "names": ["town", "street"], "address": ["address"]}


def sales(kind, seed=0, rows=900, road="Road", noise=0.05):
    """Prices follow the area, and a map or else towns and their streets."""
    random = np.random.default_rng(seed)
    north, east = random.random((2, rows))
    town, street = random.integers(8, size=rows), random.integers(12, size=rows)
    table = pd.DataFrame({"lat": (53.3 + 0.12 * north).round(5), "lon": (-6.35 + 0.2 * east).round(5)})
    table["where"] = [f"{lat:.5f}, {lon:.5f}" for lat, lon in zip(table.lat, table.lon, strict=True)]
    table["town"] = np.array(TOWNS)[town]
    table["street"] = [f"{name}{'abcdefghijkl'[at]}y {road}" for name, at in zip(table.town, street, strict=True)]
    table["address"] = [f"{at % 90 + 1} {row.street}, {row.town}" for at, row in enumerate(table.itertuples())]
    by_names = np.sin(3 * town) / 2 + np.sin(7 * street + town * street) / 8
    effect = np.sin(5 * north) * np.sin(5 * east) / 2 if kind in ("map", "cell") else by_names
    area = random.integers(25, 120, rows)
    prices = 15 * area * np.exp(effect + random.normal(0, noise, rows))
    return table[COLUMNS[kind]].assign(area=area, y=prices.round())


def labelled(table, task):
    """The prices as they are, or as chances of a class, or as counts over some years."""
    random = np.random.default_rng(len(table))
    if task == "classes":
        return table.assign(y=random.random(len(table)) < expit(4 * np.log(table.y / 1000)))
    years = random.integers(1, 5, len(table))
    return table.assign(y=random.poisson(years * table.y / 200), years=years) if task == "rates" else table


@cache
def card(kind, task="median"):
    options = {"median": {"link": "log"}, "mean": {"link": "log", "estimate": "mean"}, "rates": {"exposure": "years"}}
    return fit(labelled(sales(kind), task), folds=2, place=COLUMNS[kind], **options.get(task, {}))


def lettings(seed=0, rows=1200, rise=0.08):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2018-08-01") + pd.to_timedelta(random.integers(0, 1825, rows), "D")
    area = random.integers(25, 120, rows)
    totals = rise * (days - days.min()).days / 365 + 0.3 * days.month.isin([6, 7, 8]) + random.normal(0, 0.05, rows)
    return pd.DataFrame({"let": days.strftime("%Y-%m-%d"), "area": area, "y": (15 * area * np.exp(totals)).round()})


@cache
def dated_card(rise=0.08):
    return fit(lettings(rise=rise), folds=2, link="log")


def codes(result):
    return [(notice.code, notice.column) for notice in result.warnings]


def widths(tree, rows):
    low, high = tree.predict(rows, intervals=True).intervals.T
    return np.log(high / low)


CARDS = [(kind, "median") for kind in COLUMNS] + [("map", "classes"), ("names", "mean"), ("names", "rates")]


@pytest.mark.parametrize("kind, task", CARDS)
def test_the_place_is_one_effect_and_one_contribution(kind, task):
    tree = card(kind, task)
    zones = {zone.name: zone.effect for zone in tree.scorecard().place.zones}
    training = tree.explain(sales(kind)[:600]).explanations
    for why in training[:40]:
        (place,) = [effect for effect in why.effects if effect.feature == "place"]
        assert place.effect == zones[place.value] and not why.flags
        answer = why.probabilities[str(why.prediction).lower()] if task == "classes" else why.prediction
        assert why.contributions.keys() == {"place", "area"}
        assert why.baseline + sum(why.contributions.values()) == approx(answer)
        assert "zone" in why.formula.text
    if task == "median":  # a contribution is the effect less the usual one, in the proportion of the whole move
        effects = np.array([next(each.effect for each in why.effects if each.feature == "place") for why in training])
        shares = np.array([why.contributions["place"] / (why.prediction - why.baseline) for why in training])
        moves = np.log([why.prediction / why.baseline for why in training])
        assert np.median(np.abs(shares * moves - (effects - effects.mean()))) < 0.03


def test_a_column_called_place_keeps_its_name_and_its_effect():
    table = sales("map")
    table = table.assign(place=np.arange(len(table)) % 3, y=table.y * 1.2 ** (np.arange(len(table)) % 3))
    tree = fit(table, folds=0, link="log", place=["lat", "lon"])
    (why,) = tree.explain(table[2:3]).explanations
    assert {effect.feature for effect in why.effects} == why.contributions.keys() == {"place", "place (zone)", "area"}
    assert why.baseline + sum(why.contributions.values()) == approx(why.prediction)
    assert {feature.name for feature in tree.drift(table).features} == why.contributions.keys()
    (why,) = tree.explain(table[2:3], desired_max=0.9 * why.prediction, locked="place").explanations
    assert [[change.feature for change in way.changes] for way in why.counterfactuals] == [["area"]]


def test_an_unseen_category_leaves_the_zone_and_the_month_named():
    dated, table, is_red = lettings(), sales("names", rows=1200), np.arange(1200) % 2
    table["y"] *= dated.y / dated.area * 1.3**is_red
    table = table.assign(let=dated.let, door=np.where(is_red, "red", "grey"))
    tree = fit(table, folds=0, link="log", place=["town", "street"])
    (why,) = tree.explain(table[:1].assign(door="blue", let="2020-07-04")).explanations
    values = {effect.feature: effect.value for effect in why.effects}
    assert (values["door"], values["let: month"]) == ("blue", "Jul") and table.town[0] in values["place"]


def test_the_months_are_in_the_dates_contribution():
    winter, summer = dated_card().explain({"let": ["2021-01-15", "2021-07-15"], "area": [70, 70]}).explanations
    assert summer.contributions["let"] - winter.contributions["let"] == approx(
        summer.prediction - winter.prediction, rel=0.1
    )
    assert summer.baseline + sum(summer.contributions.values()) == approx(summer.prediction)


@pytest.mark.parametrize("kind", [*COLUMNS, "dated"])
def test_a_counterfactual_moves_neither_the_house_nor_the_date(kind):
    tree, rows = (dated_card(), lettings(1, 30)) if kind == "dated" else (card(kind), sales(kind, 1, 30))
    can_reach = answers(tree, rows.assign(area=119)) >= 1500
    explained = tree.explain(rows, desired_min=1500, locked=[] if kind == "dated" else ["place"]).explanations
    missing = [at for at, why in enumerate(explained) if why.prediction < 1500]
    assert [bool(explained[at].counterfactuals) for at in missing] == can_reach[missing].tolist()
    assert can_reach[missing].any()
    for at in missing:
        for way in explained[at].counterfactuals:
            (change,) = way.changes
            just, short = answers(tree, rows.iloc[[at, at]].assign(area=[change.to, change.to - 1]))
            assert change.feature == "area" and just == way.prediction >= 1500 > short


def test_a_counterfactual_for_a_class_counts_the_place():
    tree, rows = card("map", "classes"), sales("map", 1, 40)
    explained = tree.explain(rows, desired=True).explanations
    ways = [(at, why.counterfactuals[0]) for at, why in enumerate(explained) if why.counterfactuals]
    assert len(ways) > 5
    for at, way in ways:
        area = way.changes[0].to
        assert tree.predict(rows.iloc[[at, at]].assign(area=[area, area - 1])).predictions.tolist() == [True, False]


@pytest.mark.parametrize("kind", ["map", "cell"])
def test_far_and_missing_coordinates(kind):
    points = [(53.35, -6.25), (53.4205, -6.25), (40.4, -3.7), (0, 0)]
    rows = pd.DataFrame(points, columns=["lat", "lon"]).assign(where=[f"{a:.4f}, {b:.4f}" for a, b in points], area=70)
    tree, column = card(kind), COLUMNS[kind][0]
    assert codes(tree.predict(rows[:2])) == []
    assert codes(tree.predict(rows[2:3])) == [("out_of_range", column)]
    assert codes(tree.predict(rows[3:])) == [("unexpected_missing", column)]
    assert tree.predict(rows).warned_rows == {"out_of_range": 1, "unexpected_missing": 1}
    flags = [[(flag.code, flag.column) for flag in why.flags] for why in tree.explain(rows).explanations]
    assert flags == [[], [], [("out_of_range", "place")], [("missing_value", "place")]]
    inside, at_the_edge, far, lost = widths(tree, rows)
    assert at_the_edge < 1.5 * inside and min(far, lost) > 2 * inside


@pytest.mark.parametrize("kind", ["names", "address"])
def test_a_new_street_is_no_news_but_a_new_town_is(kind):
    tree, new_streets = card(kind), sales(kind, 1, 200, road="Lane")
    assert codes(tree.predict(new_streets)) == codes(tree.evaluate(new_streets)) == []
    assert not any(why.flags for why in tree.explain(new_streets[:9]).explanations)
    assert widths(tree, new_streets).mean() < 1.3 * widths(tree, sales(kind, 1, 200)).mean()
    lost = {"town": "Atlantis", "street": "Sea Road", "address": "4 Sea Road, Atlantis", "area": 70}
    result = tree.predict([lost])
    assert codes(result) == [("unseen_category", COLUMNS[kind][0])] and "Atlantis" in result.warnings[0].message
    assert result.warned_rows == {"unseen_category": 1}
    assert widths(tree, [lost]) > 2 * widths(tree, new_streets).mean()


def test_intervals_widen_as_the_index_ages_and_not_for_seasons():
    rows = {"let": ["2023-07-20", "2024-07-20", "2026-07-20"], "area": [70] * 3}
    now, soon, late = widths(dated_card(), rows)
    assert 1.3 * now < soon < late / 1.3
    now, _, late = widths(dated_card(rise=0), rows)
    assert late < 1.5 * now


@pytest.mark.parametrize("kind, task", CARDS)
def test_drift_and_scores_with_a_place(kind, task):
    tree, fresh = card(kind, task), labelled(sales(kind, 1, 600), task)
    scores = tree.evaluate(fresh)
    assert scores.roc_auc > 0.85 if task == "classes" else scores.r2 > 0.6
    calm = tree.drift(sales(kind, 2, 600, road="Lane"))
    assert not calm.drifted and not calm.place.grown and {each.name for each in calm.features} == {"place", "area"}
    assert calm.place.mean_effect == approx(calm.place.training_mean_effect, abs=0.1)

    dear = tree.drift(fresh[answers(tree, fresh.assign(area=70)) > np.median(answers(tree, fresh.assign(area=70)))])
    assert dear.drifted and [each.name for each in dear.features if each.drifted] == ["place"]
    assert dear.place.mean_effect > dear.place.training_mean_effect + 0.1
    assert dear.place.grown and all(area.share > area.training_share for area in dear.place.grown)


def test_drift_counts_the_rows_that_have_no_zone():
    rows = sales("map", 1, 400)
    rows.loc[:99, ["lat", "lon"]] = 0
    rows.loc[100:139, "lat"] = 40
    place = card("map").drift(rows).features[0]
    assert (place.name, place.drifted, place.missing_share, place.out_of_range_share) == ("place", True, 0.25, 0.1)
    nowhere = card("map").drift(rows[:100])
    assert nowhere.drifted and nowhere.place.mean_effect is None


LATITUDES = st.sampled_from([0, 40.4, 95, 53, 53.351, -0.5]) | st.floats(53.28, 53.44)
LONGITUDES = st.sampled_from([0, -3.7, 400, -6.251]) | st.floats(-6.37, -6.13)
STREETS = st.sampled_from(["Ashay Road", "Elmby Road", "ashay road", "New Road", " New  Road", "", "NA", "7", 7, True])
PLACES = st.sampled_from(["Ash", "Elm", "ELM", "Élm", "Atlantis", ""])
CELLS = {
    "lat": LATITUDES,
    "lon": LONGITUDES,
    "where": st.builds("{0:.{2}f}, {1:.{2}f}".format, LATITUDES, LONGITUDES, st.integers(2, 15)),
    "town": PLACES,
    "street": STREETS,
    "address": st.builds("4 {}, {}".format, STREETS, PLACES) | PLACES,
    "let": st.dates().map(str) | st.sampled_from(["2021-07-01", "1900-01-01", "2099-12-31", "2021-02-30", 20210701]),
    "area": st.integers(0, 150),
}
ROWS = st.fixed_dictionaries({name: cell | st.none() for name, cell in CELLS.items()})


def short_way(tree, rows):
    return predict_plain(tree.record, json.dumps({"data": rows}).encode(), RequestLimits())


@pytest.mark.parametrize("kind", [*COLUMNS, "dated"])
@given(st.lists(ROWS, min_size=1, max_size=2))
def test_the_short_way_agrees_with_the_general_one(kind, rows):
    tree = dated_card() if kind == "dated" else card(kind)
    body = Submission(json.dumps({"data": rows}).encode())
    try:
        general = predict_rows(Call(body, StoredTree(tree.record, "", 0), RequestLimits()))
    except GainwoodError:
        general = None
    assert short_way(tree, rows) in (None, general)


@pytest.mark.parametrize("kind", [*COLUMNS, "dated"])
def test_ordinary_rows_and_new_streets_take_the_short_way(kind):
    tree = dated_card() if kind == "dated" else card(kind)
    rows = lettings(1, 40) if kind == "dated" else pd.concat([sales(kind, 1, 20), sales(kind, 2, 20, road="Lane")])
    got = [json.loads(short_way(tree, [row])[0])["predictions"][0] for row in rows.to_dict("records")]
    assert got == answers(tree, rows).tolist()
