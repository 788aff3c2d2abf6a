"""A formula tree as it is stored, in format 2."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

import gainwood
from tests.support.formulas import document, fit, learned
from tests.support.tables import as_rows, mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

NEW_ROWS = mixed(9, 60, classes=0)
del NEW_ROWS["y"]
NEW_ROWS["town"][0] = "Atlantis"
NEW_ROWS["rooms"][:3] = [-50, 1000, 2.5]


@pytest.fixture(scope="module", params=[0, 2], ids=["values", "classes"])
def tree(request):
    table = mixed(0, 600, request.param)
    return fit(table, prune="none", folds=2, max_leaf_nodes=5)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "tree.json"

    def load(stored):
        path.write_text(json.dumps(stored))
        return gainwood.load(path)

    return load


def term_by_hand(term, features, row):
    column = features[term["feature"]]["column"]
    cell = row[column["name"]]
    if term["kind"] == "is_missing":
        return cell is None
    if term["kind"] == "in":
        return cell in [column["categories"][code] for code in term["codes"]]
    return np.clip(term["fill"] if cell is None else cell, term["low"], term["high"])


def test_the_stored_formula_by_hand_is_the_prediction(tree):
    stored = document(tree)
    formulas = stored["formulas"]
    assert {term["kind"] for term in formulas["terms"]} >= {"value", "in"}
    features = [{"column": vars(feature.schema)} for feature in tree.record.tree.features]
    values = [[term_by_hand(term, features, row) for term in formulas["terms"]] for row in as_rows(NEW_ROWS)]
    answers = tree.predict(NEW_ROWS)
    leaves = answers.leaf_ids
    intercepts, low, high = (np.array(formulas[name])[leaves] for name in ("intercepts", "low", "high"))
    coefficients = np.reshape(formulas["coefficients"], (-1, len(formulas["terms"])))[leaves]
    totals = intercepts + (coefficients * values).sum(axis=1)
    if tree.record.tree.classes:
        assert answers.probabilities[:, 1] == approx(expit(totals), abs=1e-12)
        assert answers.predictions.tolist() == ["it's 1" if total > 0 else "it's 0" for total in totals]
    else:
        assert answers.predictions == approx(totals.clip(low, high), abs=1e-12)


def test_coefficients_have_at_most_four_digits(tree):
    coefficients = document(tree)["formulas"]["coefficients"]
    assert any(coefficients) and coefficients == [float(f"{value:.4g}") for value in coefficients]


def test_a_saved_tree_is_the_same_tree(tree, tmp_path):
    tree.save(tmp_path / "tree.json")
    assert json.loads((tmp_path / "tree.json").read_text())["format_version"] == 4
    for again in (gainwood.load(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))):
        assert learned(again) == learned(tree)
        assert (again.predict(NEW_ROWS).answers.outcomes.values == tree.predict(NEW_ROWS).answers.outcomes.values).all()


@pytest.mark.parametrize(
    "tamper",
    [
        lambda stored: stored["doubts"][0].update(feature=99),
        lambda stored: stored.update(formulas=None),
        lambda stored: stored["formulas"]["terms"].pop(),
        lambda stored: stored["formulas"]["intercepts"].pop(),
        lambda stored: stored["formulas"]["low"].pop(),
        lambda stored: stored["formulas"]["terms"][0].update(feature=99),
        lambda stored: stored["formulas"]["terms"][0].update(feature=-1),
        lambda stored: stored["formulas"]["terms"][0].update(kind="in", codes=[99]),
        lambda stored: stored["formulas"]["terms"][0].update(low=2, high=1),
        lambda stored: stored["formulas"]["coefficients"].__setitem__(-1, 1e308),
    ],
)
def test_what_could_crash_a_kernel_or_overflow_is_refused(tree, load, tamper):
    stored = document(tree)
    tamper(stored)
    with pytest.raises(gainwood.GainwoodError) as refusal:
        load(stored)
    assert refusal.value.code == "invalid_document"


@given(st.data())
def test_tampered_formulas_are_refused_or_harmless(tree, load, data):
    tampered = document(tree)
    holder = tampered["formulas"]
    key = data.draw(st.sampled_from(["terms"] * 4 + list(holder)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 9)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(
        st.sampled_from([-1, 0, 1, 2, 7, 1e-320, 1e200, -1e308, None, "value", "in", "is_missing", [], [0, 0]])
    )
    try:
        loaded = load(tampered)
    except gainwood.GainwoodError as refusal:
        assert refusal.code == "invalid_document"
        return
    assert np.isfinite(loaded.predict(NEW_ROWS).answers.outcomes.values).all()
    assert np.isfinite([feature.importance for feature in loaded.summary.features]).all()
    assert loaded.rules() and loaded.nodes() and loaded.sql(dialect="sqlite") and loaded.dot()
