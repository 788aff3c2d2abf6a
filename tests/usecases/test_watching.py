import csv
import io
import json

import pytest

from tests.support.api import warnings_of
from tests.support.tables import mixed

TABLE = {
    "a": list(range(40)),
    "gappy": [None, 1, 5, 9] * 10,
    "idle": ["u"] * 40,
    "still": [1] * 40,
    "y": [(a >= 20) + 2 * (a % 4 == 3) + 0.5 for a in range(40)],
}
ODD = {"a": [-1, 99, None, 39], "gappy": [10, None, 1, 1], "idle": ["u"] * 4, "still": [7, None, 1, 1]}
AS_CSV = {"Accept": "text/csv"}


@pytest.fixture(scope="module")
def tree(api):
    return api.fit(data=TABLE, target="y", features=list(ODD), max_leaf_nodes=4)


def scored(api, tree, **options):
    reply = api.send(f"/trees/{tree['id']}/predict", headers=AS_CSV, **options)
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))), reply.headers["Gainwood-Warnings"]


def test_odd_cells_are_counted_in_the_columns_that_the_tree_uses(api, tree):
    reply = api.ask(tree, "predict", data=ODD)
    assert warnings_of(reply) == {("out_of_range", "a"), ("unexpected_missing", "a"), ("out_of_range", "gappy")}
    assert "0 to 39, in 2 rows" in reply["warnings"][0]["message"] and "1 row," in reply["warnings"][1]["message"]
    assert [each | {"remedies": []} for each in json.loads(scored(api, tree, data=ODD)[1])] == reply["warnings"]
    assert api.ask(tree, "predict", data=TABLE)["warnings"] == []


def test_metrics_count_the_unseen_categories_of_a_used_column(api):
    api.alias("towns", api.fit(data={"town": ["a", "b"] * 5, "y": [True, False] * 5}, target="y"))
    api.post("/trees/towns/predict", data={"town": ["a", "c", "d"]})
    assert api.metric('warned_rows_total{alias="towns",code="unseen_category"}') == 2
    api.http.delete("/aliases/towns")


def test_metrics_count_rows_by_alias_whichever_way_they_are_answered(api, tree):
    api.alias("watched", tree)
    api.post("/trees/watched/predict", data=ODD)
    api.post("/trees/watched/predict", data=ODD | {"idle": ["u", "u", "u", "new"]})
    scored(api, {"id": "watched"}, data={"a": ODD["a"], "gappy": ODD["gappy"]})
    api.ask(tree, "predict", data=ODD)
    assert api.metric('predicted_rows_total{alias="watched"}') == 12
    for code, rows in {"out_of_range": 6, "unexpected_missing": 3, "unseen_category": 0, "absent_feature": 4}.items():
        assert api.metric(f'warned_rows_total{{alias="watched",code="{code}"}}') == rows
    assert api.metric('predicted_rows_total{alias=""}') >= 4 and tree["id"] not in api.text("/metrics")
    api.http.delete("/aliases/watched")


def test_the_log_says_which_tree_answered_an_alias(api_with, capsys):
    api = api_with(log_level="info")
    tree = api.fit(data=TABLE, target="y", features=list(ODD), max_depth=1)
    api.alias("logged", tree)
    api.post("/trees/logged/predict", data=ODD)
    api.ask(tree, "predict", data=ODD)
    api.get("/health")
    (line,) = [line for line in capsys.readouterr().err.splitlines() if "tree_id=" in line]
    assert "/trees/logged/predict" in line and line.endswith(f"tree_id={tree['id']}")


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
@pytest.mark.parametrize("target", ["lift", 'size "m2"'])
def test_intervals_are_those_of_explanations(api, target, leaf_model):
    tree, rows = api.fit(data=mixed(0), target=target, leaf_model=leaf_model), mixed(1, 10)
    explained = [answer["interval"] for answer in api.ask(tree, "explain", data=rows)["explanations"]]
    expected = [{"low": interval["low"], "high": interval["high"]} for interval in explained]
    assert api.ask(tree, "predict", data=rows, intervals=True)["intervals"] == expected
    lines, _ = scored(api, tree, data=rows, intervals=True)
    assert [{end: float(line[f"interval_{end}"]) for end in ("low", "high")} for line in lines] == expected
    assert "intervals" not in api.ask(tree, "predict", data=rows)
    assert api.ask(tree, "predict", data=[], intervals=True)["intervals"] == []


def test_a_tree_without_folds_says_why_it_has_no_intervals(api):
    tree = api.fit(data=TABLE, target="y", features=["a"], prune="none", folds=0)
    reply = api.ask(tree, "predict", data={"a": [1]}, intervals=True)
    assert reply["intervals"] is None and warnings_of(reply) == {("no_interval", None)}
    assert scored(api, tree, data={"a": [1]}, intervals=True)[0][0]["interval_low"] == ""
