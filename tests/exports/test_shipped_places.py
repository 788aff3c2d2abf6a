"""A card with a place or with months, as SQL and as ONNX."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlglot
from pytest import approx

import gainwood
from gainwood.exports.sql.dialects import DIALECTS
from gainwood.model.formulas import months_of
from gainwood.model.place import Place
from gainwood.model.zoning import NO_ZONE
from gainwood.usecases.fit import Fit
from tests.exports.places import KINDS, card, new_rows
from tests.exports.test_raw_sql import ERRORS
from tests.exports.test_shipped import run_onnx
from tests.fitting.scorecard.test_steps import scaled
from tests.support.scorecards import fit, new_flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

WITH_PARTS = ("one cell", "address")


def as_texts(table):
    return {name: [None if cell is None else str(cell) for cell in cells] for name, cells in table.items()}


def with_parts(tree, table):
    """The table, and the parts that a caller would have made."""
    parts = {}
    for part in tree.summary.parts:
        found = (re.search(part.pattern, cell or "") for cell in table[part.column])
        parts[part.name] = [each and each[1].strip() for each in found]
    return table | parts


def by_onnx(tree, table):
    table = with_parts(tree, table)
    feed = {}
    for feature in (feature for feature in tree.summary.features if feature.tested):
        cells = table[feature.name]
        if feature.type == "date":
            cells = [cell and pd.Timestamp(cell).timestamp() for cell in cells]
        is_text = feature.type == "categorical" and isinstance(feature.categories[0], str)
        feed[feature.name] = [cell or "" if is_text else math.nan if cell is None else float(cell) for cell in cells]
    return run_onnx(tree.onnx(), feed)["prediction"]


@pytest.mark.parametrize("kind", KINDS)
def test_sql_reads_the_table_as_it_was_sent(database, kind):
    tree, table = card(kind), new_rows(kind)
    if database.name == "sqlite" and kind in WITH_PARTS:
        with pytest.raises(gainwood.GainwoodError, match="raw=false"):
            tree.sql(dialect="sqlite")
        return
    database.load(as_texts(table))
    expected = approx(tree.predict(table).predictions, rel=1e-9)
    assert database.run(tree.sql(dialect=database.name, table="t")) == expected
    if database.name != "mysql" and kind in ("coordinates", "months"):
        assert database.run(tree.sql()) == expected


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "months"])
def test_sql_takes_clean_columns(database, kind):
    tree, table = card(kind), new_rows(kind)
    database.load(as_texts(with_parts(tree, table)))
    assert database.run(tree.sql(dialect=database.name, raw=False)) == approx(tree.predict(table).predictions, rel=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_onnx_agrees(kind):
    tree, table = card(kind), new_rows(kind)
    assert by_onnx(tree, table) == approx(tree.predict(table).predictions, rel=1e-9)
    assert not len(by_onnx(tree, {name: [] for name in table}))


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake"])
@pytest.mark.parametrize("kind", ["both", "months"])
def test_the_warehouses_sql_parses(dialect, kind):
    tree = card(kind)
    parsed = sqlglot.parse_one(tree.sql(dialect=dialect, raw=False), read=dialect)
    columns = {column.name for column in parsed.find_all(sqlglot.exp.Column) if column.this.quoted}
    assert columns == {feature.name for feature in tree.summary.features if feature.tested}


def test_months_are_those_of_the_calendar(database):
    days = np.r_[-719_000:2_932_000:9_973, -25_600:-25_400, 10_900:11_400, 47_450:47_560]  # about 1900, 2000 and 2100
    database.load({"days": list(map(str, days))})
    for name in [database.name] if database.name == "mysql" else [database.name, None]:
        month = DIALECTS[name].month(DIALECTS[name].double("days"))
        assert database.run(month) == months_of(days * 86_400.0).tolist()


def crowded(random):
    """A card with as many centres as any has, on a grid round 0,0 so that ties are exact, and thousands of names."""
    tree = card("both")
    model = tree.record.tree
    town, street = (at for name in ("town", "street") for at, each in enumerate(model.features) if each.name == name)
    features = list(model.features)
    for at, categories in ((town, tuple(range(100, 160))), (street, tuple(f"Street {at}" for at in range(70)))):
        features[at] = replace(features[at], schema=replace(features[at].schema, categories=categories), histogram=None)
    centres = np.mgrid[-20:20, -12:13].reshape(2, -1) / 64 + [[1 / 128], [0]]
    towns = [(0, NO_ZONE, code) for code in range(50)]
    streets = [(1, parent, code) for parent in [NO_ZONE, *range(1_000, 1_050)] for code in range(parent % 2, 60)]
    named = np.array(towns + streets)
    zoning = replace(model.place.zoning, centres=centres, reach=1 / 64, levels=(town, street), named=named)
    zones = len(zoning)
    effects = random.uniform(-0.2, 0.2, zones).round(4)
    place = Place(zoning, effects, 0.25, np.ones(zones, dtype=int), tuple(map(str, range(zones))))
    model = replace(model, features=tuple(features), scorecard=replace(model.scorecard, place=place))
    return gainwood.Tree(Fit.of(replace(tree.record, tree=model), None))


@pytest.fixture(scope="module")
def crowded_case():
    random = np.random.default_rng(0)
    latitudes, longitudes = (np.r_[0, random.integers(-most, most, 199) / 128].tolist() for most in (50, 32))
    table = {"lat": latitudes, "lon": longitudes, "area": [60] * 200, "town": random.integers(100, 165, 200).tolist()}
    table["street"] = [f"Street {at}" for at in random.integers(75, size=200)]
    tree = crowded(random)
    return tree, table, approx(tree.predict(table).predictions, rel=1e-9)


@pytest.mark.parametrize("raw", [True, False])
def test_sql_holds_the_largest_place(database, crowded_case, raw):
    tree, table, expected = crowded_case
    database.load(as_texts(table))
    assert database.run(tree.sql(dialect=database.name, raw=raw)) == expected


def test_onnx_holds_the_largest_place(crowded_case):
    tree, table, expected = crowded_case
    assert by_onnx(tree, table) == expected


def test_a_coordinate_that_cannot_be_read_stops_the_query(database):
    database.load({"lat": ["53°21'N"], "lon": ["-6.3"], "area": ["50"]})
    with pytest.raises(ERRORS):
        database.run(card("coordinates").sql(dialect=database.name))


@pytest.fixture(scope="module")
def odds_case():
    """Two classes, and a place whose names differ only in case or in an accent."""
    random = np.random.default_rng(0)
    at = random.integers(6, size=900)
    table = {
        "town": np.array(["Ito", "ITO", "Itó", "Ash", "Oak", "Elm"])[at].tolist(),
        "area": random.random(900).tolist(),
    }
    is_dear = random.logistic(size=900) < 1.5 * (at - 2.4) + 3 * (np.array(table["area"]) - 0.5)
    tree = fit(table | {"y": is_dear}, folds=0, place=["town"])
    assert tree.scorecard().place
    table = {name: cells[:60] for name, cells in table.items()}
    return tree, table, approx(tree.predict(table).probabilities[:, 1], rel=1e-9)


def test_onnx_gives_a_chance_with_a_place(odds_case):
    tree, table, expected = odds_case
    assert run_onnx(tree.onnx(), table)["probabilities"][:, 1] == expected


@pytest.mark.parametrize("raw", [True, False])
def test_sql_gives_a_chance_from_columns_of_their_own_types(database, odds_case, raw):
    tree, table, expected = odds_case
    database.load(as_texts(table), {"town": "VARCHAR(20)", "area": "DOUBLE PRECISION"})
    assert database.run(tree.sql(dialect=database.name, output="probability", raw=raw)) == expected


@pytest.mark.parametrize("raw", [True, False])
def test_sql_takes_coordinates_that_are_held_as_numbers(database, raw):
    tree, table = card("coordinates"), new_rows("coordinates")
    database.load(as_texts(table), {"lat": "DOUBLE PRECISION", "lon": "DOUBLE PRECISION", "area": "INTEGER"})
    assert database.run(tree.sql(dialect=database.name, raw=raw)) == approx(tree.predict(table).predictions, rel=1e-9)


@pytest.mark.parametrize("raw", [True, False])
def test_steps_and_scores_ship(database, raw):
    tree, table = scaled(), new_flats()
    database.load(as_texts(table), None if raw else {"size": "REAL", "listed": "DATE"})
    expected = tree.predict(table)
    assert database.run(tree.sql(dialect=database.name, output="score", raw=raw)) == expected.scores.tolist()
    assert by_onnx(tree, table).tolist() == expected.predictions.tolist()


def test_only_a_card_with_a_scale_has_scores():
    with pytest.raises(gainwood.GainwoodError, match="scale"):
        card("names").sql(output="score")
