"""A sentence says no more than it must, and is true of the rows that it counts and of the row that it is about."""

import math

import pytest

import gainwood
from gainwood.model.conditions import condition_into
from gainwood.model.regions import regions_of
from gainwood.model.sentences import sentence
from gainwood.table.cells.dates import DAY
from tests.support.api import assert_problem

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def fit(x, y):
    return gainwood.fit({"x": x, "y": list(y)}, target="y", prune="none", folds=0)


def premises(fitted):
    return sorted(rule.text.removeprefix("If ").split(", then")[0] for rule in fitted.rules())


@pytest.mark.parametrize(
    "x, y, expected",
    [
        ([1, 2, 3], "abb", ["x <= 1.5", "x > 1.5"]),
        ([1, 2, 3, None], "abbb", ["x <= 1.5", "x > 1.5 or missing"]),
        ([1, 2, None], "aab", ["x is missing", "x is present"]),
        ([0, 1, 1], "abb", ["x is 0", "x is 1"]),
        ([0, 1, 1, None], "abbb", ["x is 0", "x is 1 or missing"]),
        (["female", "male", "male"], "abb", ["x is female", "x is male"]),
        ([*"ppppqrs"], "aaaabbb", ["x is not p", "x is p"]),
        ([*"pqrssss"], "aaabbbb", ["x is not s", "x is s"]),
        ([*"ppqqrrss"], "aaaabbbb", ["x is in {p, q}", "x is in {r, s}"]),
    ],
)
def test_rules_read_plainly(x, y, expected):
    assert premises(fit(x, y)) == expected


def test_fields_and_sql_stay_exact():
    fitted = fit([0, 1, 1], "abb")
    condition = fitted.rules()[1].conditions[0]
    assert (condition.operator, condition.value, condition.includes_missing) == (">", 0.5, True)
    assert "COALESCE(`x` > 0.5, TRUE)" in fitted.sql(dialect="sqlite", raw=False)


@pytest.mark.parametrize(
    "x, shown",
    [
        ([1471.83729101, 1474.1457314768984, 2000], "1472.99…"),
        ([-1474.1457314768984, -1471.83729101, 0], "-1472.99…"),
        ([0.000123456789012345, 0.000123458789012345, 0.001], "0.000123457…"),
        ([1234567.25, 1234567.5, 2e6], "1234567.375"),
    ],
)
def test_a_threshold_that_runs_on_is_cut_short_and_never_rounded(x, shown):
    condition = fit(x, "abb").rules()[0].conditions[0]
    assert condition.text == f"x <= {shown}" and repr(condition.value).startswith(shown.removesuffix("…"))


@pytest.mark.parametrize(
    "x, y, cell, premise, rows",
    [
        ([1, 2, 3], "abb", math.nan, "x > 1.5 or missing", 2),
        ([1, 2, 3, None], "abbb", math.nan, "x > 1.5 or missing", 3),
        ([1, 2, 3, None], "abbb", 2, "x > 1.5 or missing", 3),
        ([0, 1, 1], "abb", 1, "x is 1", 2),
        ([0, 1, 1], "abb", 7, "x > 0.5", 2),
        (["female", "male", "male"], "abb", 2, "x is not female", 2),
        (["2024-01-01", "2024-01-02", "2024-01-03"], "abb", 19724 * DAY, "x > 2024-01-01", 2),
        (["2024-01-01", "2024-01-02", "2024-01-03"], "abb", 19723.75 * DAY, "x > 2024-01-01T00:00:00", 2),
        ([1471.83729101, 1474.1457314768984, 2000], "abb", 1472.9916, "x > 1472.9915…", 2),
    ],
)
def test_a_row_reads_a_rule_that_is_true_of_it(x, y, cell, premise, rows):
    tree = fit(x, y).record.tree
    text = sentence(tree, 2, regions_of(tree.nodes, 2), row={0: cell}, answer="b", probability=1.0)
    assert text == f"If {premise}, then y is b (100% of {rows} training rows)."
    assert condition_into(tree, 2, {0: cell}).text == premise


def test_a_node_has_one_clause_for_each_feature_and_units_are_named(api):
    sizes = list(range(20, 100))
    table = {"size": [f"{size}m2" for size in sizes], "rent": [f"{size // 20}.5万円" for size in sizes]}
    tree = api.fit(data=table, target="rent", max_depth=2)
    assert (tree["features"][0]["unit"], tree["target_unit"]) == ("m2", "万円")
    assert [column["unit"] for column in api.post("/tables/inspect", data=table)["table"]["columns"]] == ["m2", "万円"]
    assert api.get(f"/trees/{tree['id']}/nodes/3") == api.nodes(tree)[3] | {"clauses": ["39.5 m2 < size <= 59.5 m2"]}
    assert api.get(f"/trees/{tree['id']}/nodes/0")["clauses"] == []
    assert_problem(api.http.get(f"/trees/{tree['id']}/nodes/7"), 422, "unknown_node", "0 to 6")
