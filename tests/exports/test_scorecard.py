"""A scorecard as SQL, ONNX and CSV, and over HTTP."""

import csv
import io
import math

import numpy as np
import pytest
from pytest import approx

import gainwood
from tests.exports.test_shipped import run_onnx, seconds
from tests.support.api import assert_problem
from tests.support.formulas import document
from tests.support.scorecards import LINKS, answers, card_of_flats, effect_of, factors, fit, new_flats
from tests.support.tables import as_rows, mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

SIZE = 'size "m2"'


@pytest.fixture(scope="module", params=LINKS)
def case(request):
    """A card with curves of dates and times, and with exceptions, and rows that are unseen and out of range."""
    link = request.param
    table = mixed(0, 900, classes=0)
    total = np.array(table["y"]) + [
        3 * bool(lift) * (rooms or 0) / 2 for lift, rooms in zip(table["lift"], table["rooms"], strict=True)
    ]
    table["y"] = {"identity": total, "log": np.exp(total / 5), "logit": total > np.median(total)}[link]
    tree = fit(table, folds=0, categorical="zone", **{} if link == "logit" else {"link": link})
    assert tree.scorecard().exceptions and {"built", "seen"} <= set(factors(tree))
    rows = as_rows({name: cells for name, cells in mixed(1, 80).items() if name != "y"})
    odd = {"rooms": 1e9, SIZE: -5, "town": "nowhere", "zone": 99, "built": "1950-01-01", "seen": "2090-01-01T00:00:00"}
    return tree, rows + [row | {name: cell} for row in rows[:4] for name, cell in odd.items()]


def test_sql_agrees(case, run_sql):
    tree, rows = case
    sql = tree.sql(dialect=run_sql.dialect, output="probability" if tree.summary.classes else "prediction")
    assert run_sql(sql, rows) == approx(answers(tree, rows), abs=1e-8)


def test_dates_need_no_dialect(case, run_sql):
    tree, rows = case
    sql = tree.sql(output="probability" if tree.summary.classes else "prediction")
    assert run_sql(sql, rows) == approx(answers(tree, rows), abs=1e-8)


def test_sql_names_the_class(run_sql):
    table = mixed(0, 300, classes=2)
    tree = fit(table, folds=0, class_weight={"it's 0": 1, "it's 1": 3}, ignore=["built", "seen"], find_parts=False)
    del table["y"]
    assert run_sql(tree.sql(), as_rows(table)) == tree.predict(table).predictions.tolist()


def test_onnx_agrees(case):
    tree, rows = case
    feed = {name: [row[name] for row in rows] for name in rows[0]}
    feed["town"] = [cell or "" for cell in feed["town"]]
    feed |= {name: [seconds(cell) if cell else math.nan for cell in feed[name]] for name in ("built", "seen")}
    outputs = run_onnx(tree.onnx(), feed)
    found = outputs["probabilities"][:, -1] if tree.summary.classes else outputs["prediction"]
    assert found == approx(answers(tree, rows), abs=1e-8)
    assert outputs["leaf_id"].tolist() == tree.predict(rows).leaf_ids.tolist()


def csv_rows(tree):
    return list(csv.DictReader(io.StringIO(tree.scorecard_csv().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("link", LINKS)
def test_the_csv_has_every_figure(link):
    tree = card_of_flats(link)
    card = tree.scorecard()
    rows = csv_rows(tree)
    assert (rows[0]["kind"], float(rows[0]["effect"])) == ("base", card.base)
    for factor in card.factors:
        own = [row for row in rows if row["feature"] == factor.feature and row["kind"] != "exception"]
        values = [each.value for each in factor.points or ()] + [v for each in factor.tiers or () for v in each.values]
        expected = {str(value): effect_of(factor, value) for value in values} | {"missing": factor.missing}
        expected |= {"other": factor.other} if factor.tiers else {}
        assert {row["value"].lstrip("'") or row["kind"]: float(row["effect"]) for row in own} == approx(expected)
    assert [row["text"] for row in rows if row["kind"] == "exception"] == [each.text for each in card.exceptions]


def test_users_text_stays_text():
    towns = ["=1+1", "@SUM(A1)", "-2+3", 'say "hi", twice', "two\nlines", "東京"]
    noise = np.random.default_rng(0).normal(0, 0.1, 120)
    table = {"=town": towns * 20, "+rent\nnow": np.tile([17, 29, 46, 58, 73, 85], 20) + noise}
    tree = gainwood.fit(table, "+rent\nnow", leaf_model="scorecard", folds=0, find_parts=False)
    rows = csv_rows(tree)
    assert {row["value"].removeprefix("'") for row in rows if row["kind"] == "category"} == set(towns)
    assert not any(row[name].startswith(tuple("=+-@")) for row in rows for name in ("feature", "value"))
    assert not any(row["text"].startswith(("=", "@", "+rent")) for row in rows)
    assert not any(line.startswith(("lines", "now")) for line in str(tree).splitlines())


@pytest.mark.parametrize("link", LINKS)
def test_the_routes_give_what_the_library_does(api, link):
    tree = card_of_flats(link)
    served = api.post("/trees/import", **document(tree))
    path = f"/trees/{served['id']}"
    assert isinstance(tree.scorecard(), gainwood.Scorecard) and len(repr(tree.scorecard())) < 2000
    assert api.get(f"{path}/scorecard") == tree.scorecard().model_dump(mode="json")
    as_csv = api.http.get(f"{path}/scorecard", params={"format": "csv"})
    assert as_csv.content == tree.scorecard_csv() and as_csv.headers["content-type"].startswith("text/csv")
    assert api.text(f"{path}/text").rstrip() == str(tree).rstrip()
    rows = as_rows(new_flats(12))
    one_by_one = [api.predictions(served, [row])[0] for row in rows]
    assert one_by_one == api.predictions(served, rows) == tree.predict(rows).predictions.tolist()
    assert {rule["formula"]["link"] for rule in api.get(f"{path}/rules")["rules"]} == {link}


@pytest.mark.parametrize("format", ["json", "csv"])
def test_another_kind_of_tree_has_no_scorecard(api, rooms, format):
    reply = api.http.get(f"/trees/{rooms['id']}/scorecard", params={"format": format})
    assert_problem(reply, 422, "not_expressible", "leaf_model")
