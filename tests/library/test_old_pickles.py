"""Pickles from the times of each format still load, and say what the answers beside them say they did."""

import json
import pickle
import subprocess
import sys

import pandas as pd
import pytest
from pydantic_core import to_jsonable_python

import gainwood
from tests.support.api import ROOT, assert_holds, drop_outdated_contributions

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning", "ignore:Trying to unpickle estimator")

PICKLES = ROOT / "tests/fixtures/format-2/pickles"
ANSWERS = json.loads((PICKLES / "answers.json").read_text())
CARDS = ROOT / "tests/fixtures/format-3/pickles"
ROOMS = pd.read_csv(ROOT / "examples/rooms.csv")
FLATS = pd.read_csv(ROOT / "examples/flats.csv")[:5]
RESULTS = [
    *("summary", "explanations", "evaluation", "formula_summary", "formula_explanations", "formula_evaluation"),
    *("drift", "scan", "inequality", "inspection", "distribution", "association"),
]


def load(name, folder=PICKLES):
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def as_then(now, then):
    """Without the fields that have been added since."""
    if isinstance(then, dict):
        return {name: as_then(now[name], then[name]) for name in then}
    return [as_then(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


@pytest.mark.parametrize("name, table", [("tree", ROOMS), ("formula_tree", FLATS)])
def test_a_tree_predicts_the_same(name, table):
    tree = load(name)
    assert isinstance(tree, gainwood.Tree) and tree.predict(table).predictions.tolist() == ANSWERS[name]


@pytest.mark.parametrize("name, target", [("classifier", "rented"), ("regressor", "size")])
def test_an_estimator_predicts_the_same_and_fits_again(name, target):
    model = load(name)
    X = ROOMS.drop(columns=target)
    assert model.predict(X).tolist() == ANSWERS[name] == model.fit(X, ROOMS[target]).predict(X).tolist()


@pytest.mark.parametrize("name", ["predictions", "formula_predictions"])
def test_predictions_give_the_same_arrays(name):
    predictions = load(name)
    arrays = {field: getattr(predictions, field) for field in ANSWERS[name]}
    assert {field: None if array is None else array.tolist() for field, array in arrays.items()} == ANSWERS[name]
    assert predictions.to_frame().prediction.tolist() == ANSWERS[name]["predictions"]


@pytest.mark.parametrize("name", [*RESULTS, "rules", "nodes"])
def test_a_result_has_the_same_fields(name):
    assert as_then(to_jsonable_python(load(name)), ANSWERS[name]) == ANSWERS[name]


@pytest.mark.parametrize("version, name", [(3, "percents"), (3, "points"), (4, "place"), (4, "scale")])
def test_a_scorecard_has_the_same_figures_and_answers(version, name):
    folder = ROOT / f"tests/fixtures/format-{version}"
    tree = load(f"{name}_tree", folder / "pickles")
    then = json.loads((folder / f"{name}.answers.json").read_text())
    drop_outdated_contributions(json.loads((folder / f"{name}.tree.json").read_text()), then)
    assert_holds(to_jsonable_python(tree.scorecard()), then["scorecard"])
    assert_holds(to_jsonable_python(tree.explain(then["rows"]).explanations), then["explanations"])


def test_a_scorecards_predictions_keep_their_card():
    predictions = load("percents_predictions", CARDS)
    then = json.loads((CARDS.parent / "percents.answers.json").read_text())
    assert predictions.predictions == pytest.approx([each["prediction"] for each in then["explanations"]], rel=1e-14)
    assert predictions.tree.scorecard == load("percents_tree", CARDS).record.tree.scorecard


@pytest.mark.parametrize("card", ["percents", "points"])
@pytest.mark.parametrize("result", ["scorecard", "explanations", "summary"])
def test_a_scorecards_result_has_the_same_fields(card, result):
    name = f"{card}_{result}"
    then = json.loads((CARDS / "answers.json").read_text())[name]
    assert as_then(to_jsonable_python(load(name, CARDS)), then) == then


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_shows_itself(name):
    result = load(name)
    assert repr(result).startswith(type(result).__name__) and "<table" in result._repr_html_()


@pytest.mark.slow
def test_a_pickle_loads_before_gainwood_is_imported():
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).features[0].name)"
    sent = (PICKLES / "scan.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", script], input=sent, cwd=ROOT, capture_output=True)
    assert done.stdout.decode().strip() == ANSWERS["scan"]["features"][0]["name"], done.stderr
