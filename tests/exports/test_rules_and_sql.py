"""Rules and SQL are run, and must agree with /predict."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import gainwood
from tests.support.reference import passes
from tests.support.tables import as_rows, mixed


@pytest.fixture(scope="module", params=range(8))
def case(api, request):
    """A random tree, and rows that lie on its thresholds, have missing values and hold unseen categories."""
    seed, random = request.param, np.random.default_rng(request.param)
    options = [{}, {"positive": ["it's 1"]}, {"class_weight": "balanced"}, {}][seed % 4]
    data = mixed(seed, 150, classes=0 if seed % 4 == 3 else 3)
    tree = api.fit(data=data, target="y", prune="none", folds=0, categorical=["zone"], **options)
    pools = {name: [*cells] for name, cells in data.items() if name != "y"}
    pools["town"] += ["nowhere"] * 20
    pools["zone"] += [99] * 20
    for condition in (node["condition"] for node in api.nodes(tree)[1:]):
        pools[condition["feature"]] += [condition["value"]] * 4
    rows = as_rows({name: [pool[n] for n in random.integers(len(pool), size=600)] for name, pool in pools.items()})
    return tree, rows, api.ask(tree, "predict", data=rows)


def test_sql_agrees(api, case, run_sql):
    tree, rows, predicted = case
    sql = api.text(f"/trees/{tree['id']}/sql", dialect=run_sql.dialect, raw="false")
    assert run_sql(sql, rows) == predicted["predictions"]


def test_exactly_one_rule_holds_for_each_row(api, case):
    tree, rows, predicted = case
    rules = api.get(f"/trees/{tree['id']}/rules")["rules"]
    for row, leaf, prediction in zip(rows, predicted["leaf_ids"], predicted["predictions"], strict=True):
        holding = [rule for rule in rules if all(passes(row, condition) for condition in rule["conditions"])]
        assert [(rule["leaf_id"], rule["prediction"]) for rule in holding] == [(leaf, prediction)]
    assert api.text(f"/trees/{tree['id']}/rules", format="text").splitlines() == [rule["text"] for rule in rules]


def test_conditions_on_one_feature_are_merged(api, rooms):
    assert api.text(f"/trees/{rooms['id']}/rules", format="text").splitlines()[2] == (
        "If 22 < size <= 27.5 and autolock is 1, then rented is false (100% of 1 training row)."
    )


@pytest.mark.parametrize("y", [["a"] * 150, ["a", "b"] * 75], ids=["one leaf", "very deep"])
def test_extreme_trees_run(api, y):
    tree = api.fit(data={"x": [n / 2 for n in range(150)], "y": y}, target="y", prune="none", folds=0)
    query = f"SELECT {api.text('/trees/' + tree['id'] + '/sql')} FROM (SELECT 70.5 AS x)"
    assert sqlite3.connect(":memory:").execute(query).fetchone() == (y[141],)


@pytest.mark.parametrize(
    "data, options, words",
    [
        ({"x": [0] * 1000, "y": ["a"] * 999 + ["b"]}, {}, "(over 99% of 1,000 training rows)"),
        ({"x": [0, 1], "y": [100000.25, 100000.45]}, {}, "about 100,000.45 "),
        ({"x": [0, 0], "y": ["a", "b"], "w": [9, 1]}, {"weight": "w"}, "(90% of 2 training rows, by weight)"),
    ],
)
def test_a_rule_rounds_away_nothing_that_matters(api, data, options, words):
    tree = api.fit(data=data, target="y", **options)
    assert words in api.text(f"/trees/{tree['id']}/rules", format="text")


def in_sqlite(tree, name, cells):
    rows = " UNION ALL ".join([f'SELECT ? AS "{name}"'] * len(cells))
    with closing(sqlite3.connect(":memory:")) as database:
        return [answer for (answer,) in database.execute(f"SELECT {tree.sql(dialect='sqlite')} FROM ({rows})", cells)]


def test_booleans_that_sqlite_holds_as_text():
    tree = gainwood.fit({"lift": [True, False, False], "y": list("abb")}, "y")
    assert in_sqlite(tree, "lift", ["true", "TRUE", "1", 1, 1.0, "false", 0, None]) == list("aaaaabbb")


def test_many_codes_for_missing_make_a_flat_list():
    tree = gainwood.fit({"x": [1, 2, 3, 4, 5], "y": list("aabbb")}, "y", missing_values=list(range(-200, 0)))
    assert in_sqlite(tree, "x", [1, -7, -201]) == list("aba")


def test_a_name_with_outer_spaces_is_the_columns_own(tmp_path):
    (tmp_path / "spaced.csv").write_text("y, size \na,1\nb,2\n")
    for table in (
        tmp_path / "spaced.csv",
        {" size ": [1, 2], "y": list("ab")},
        [{" size ": 1, "y": "a"}, {" size ": 2, "y": "b"}],
    ):
        gainwood.fit(table, "y").save(tmp_path / "tree.json")
        assert in_sqlite(gainwood.load(tmp_path / "tree.json"), " size ", [1, 2]) == list("ab")
