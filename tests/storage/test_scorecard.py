"""A scorecard as it is stored."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import gainwood
from tests.support.formulas import document
from tests.support.scorecards import LINKS, answers, answers_by_hand, card_of_flats, learned, new_flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

NEW_ROWS = new_flats(12)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "tree.json"

    def load(stored):
        path.write_text(json.dumps(stored))
        return gainwood.load(path)

    return load


@pytest.mark.parametrize("link", LINKS)
def test_a_saved_card_is_the_same_card(link, load):
    tree = card_of_flats(link)
    assert document(tree)["format_version"] == 4
    for again in (load(document(tree)), pickle.loads(pickle.dumps(tree))):
        assert learned(again) == learned(tree) and str(again) == str(tree) and again.scorecard() == tree.scorecard()
        assert again.explain(NEW_ROWS) == tree.explain(NEW_ROWS)


def test_a_cards_results_can_be_pickled():
    tree = card_of_flats("log")
    for result in (tree.scorecard(), tree.explain(NEW_ROWS), tree.summary):
        assert pickle.loads(pickle.dumps(result)) == result
    assert (pickle.loads(pickle.dumps(tree.predict(NEW_ROWS))).predictions == answers(tree, NEW_ROWS)).all()


def first_with(stored, part):
    return next(factor for factor in stored["scorecard"]["factors"] if factor[part])


TAMPERINGS = {
    "no card": lambda stored: stored.update(scorecard=None),
    "no formulas": lambda stored: stored.update(formulas=None),
    "another kind": lambda stored: stored["parameters"].update(leaf_model="linear"),
    "a link for classes": lambda stored: stored["formulas"].update(link="logit"),
    "another base": lambda stored: stored["scorecard"].update(base=1),
    "another formula": lambda stored: stored["formulas"]["intercepts"].__setitem__(-1, 1),
    "a range for one leaf": lambda stored: stored["formulas"]["high"].__setitem__(-1, 9999),
    "a lost factor": lambda stored: stored["scorecard"]["factors"].pop(),
    "a factor twice": lambda stored: stored["scorecard"]["factors"].append(stored["scorecard"]["factors"][0]),
    "a lost exception": lambda stored: stored["scorecard"]["exceptions"].pop(),
    "an unknown node": lambda stored: stored["scorecard"]["exceptions"][0].update(node=99),
    "an unknown feature": lambda stored: stored["scorecard"]["factors"][0].update(feature=99),
    "falling points": lambda stored: first_with(stored, "points")["points"].reverse(),
    "an unknown category": lambda stored: first_with(stored, "tiers")["tiers"][0][0].append(99),
}


@pytest.mark.parametrize("name", TAMPERINGS)
def test_a_card_that_would_not_say_what_is_computed_is_refused(load, name):
    stored = document(card_of_flats("log"))
    TAMPERINGS[name](stored)
    with pytest.raises(gainwood.GainwoodError) as refusal:
        load(stored)
    assert refusal.value.code == "invalid_document"


@given(st.sampled_from(LINKS), st.data())
def test_a_tampered_card_is_refused_or_harmless(load, link, data):
    tampered = document(card_of_flats(link))
    holder = tampered[data.draw(st.sampled_from(["scorecard", "scorecard", "formulas"]))]
    key = data.draw(st.sampled_from(list(holder)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 9)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(st.sampled_from([-1, 0, 1, 2, 7, 1e-320, 1e200, -1e308, None, "identity", [], [0, 0]]))
    try:
        loaded = load(tampered)
    except gainwood.GainwoodError as refusal:
        assert refusal.code == "invalid_document"
        return
    assert np.isfinite(answers(loaded, NEW_ROWS)).all()
    assert answers(loaded, NEW_ROWS) == approx(answers_by_hand(loaded, NEW_ROWS))
    assert str(loaded) and loaded.sql(dialect="duckdb") and loaded.dot() and loaded.scorecard_csv()
    assert loaded.explain(NEW_ROWS)
