"""A scorecard's reason codes and counterfactuals."""

import re

import numpy as np
import pytest
from pytest import approx

import gainwood
from tests.support.api import ROOT
from tests.support.scorecards import LINKS, TOWNS, answers, card_of_flats, factors, flats, new_flats, totals_by_hand
from tests.support.tables import as_rows

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


@pytest.mark.parametrize("link", LINKS)
def test_reasons_add_up_to_the_total_and_come_largest_first(link):
    tree = card_of_flats(link)
    table = new_flats()
    explanations = tree.explain(table).explanations
    base = tree.scorecard().base
    totals = [base + sum(reason.effect for reason in each.effects) for each in explanations]
    assert totals == approx(totals_by_hand(tree, table), abs=1e-9)
    for row, explanation in zip(as_rows(table), explanations, strict=True):
        sizes = [abs(reason.effect) for reason in explanation.effects]
        assert sizes == sorted(sizes, reverse=True)
        named = [reason for reason in explanation.effects if reason.feature]
        assert {reason.feature for reason in named} >= set(factors(tree))
        assert all(reason.value == row[reason.feature] and reason.feature in reason.text for reason in named)


@pytest.mark.parametrize("link", LINKS)
def test_contributions_still_add_up_to_the_answer(link):
    for each in card_of_flats(link).explain(new_flats(40)).explanations:
        answer = each.probabilities[each.prediction] if link == "logit" else each.prediction
        assert each.baseline + sum(each.contributions.values()) == approx(answer)


@pytest.mark.parametrize("link", LINKS)
def test_a_rows_sentence_starts_where_the_card_does(link):
    tree = card_of_flats(link)
    start = re.search(r"starts? at (.+?)\. ", str(tree))[1]
    for each in tree.explain(new_flats(9)).explanations:
        assert each.text.startswith(f"From a start of {start}, the scorecard says that ")


def test_other_trees_have_no_reason_codes():
    tree = gainwood.fit(ROOT / "examples/rooms.csv", "rented")
    assert not any(each.effects for each in tree.explain(ROOT / "examples/rooms.csv").explanations)


@pytest.mark.parametrize(
    "link, wish, low, high",
    [
        ("identity", {"desired_min": 1250}, 1250, np.inf),
        ("identity", {"desired_min": 1000, "desired_max": 1020}, 1000, 1020),
        ("log", {"desired_min": 2000}, 2000, np.inf),
        ("log", {"desired_max": 900}, 0, 900),
        ("log", {"desired_min": -5, "desired_max": 1000}, 0, 1000),
        ("logit", {"desired": "yes"}, 0.5, 1),
        ("logit", {"desired": "no", "min_probability": 0.8}, 0, 0.2),
    ],
)
def test_counterfactuals_reach_the_goal(link, wish, low, high):
    tree = card_of_flats(link)
    rows = as_rows(new_flats(16))
    explanations = tree.explain(rows, locked="lift", **wish).explanations
    for row, now, explanation in zip(rows, answers(tree, rows), explanations, strict=True):
        tried = answers(tree, [row | {"size": size, "town": town} for size in range(20, 121) for town in TOWNS])
        can_reach = ((low <= tried) & (tried <= high)).any()
        assert bool(explanation.counterfactuals) == (can_reach and not low <= now <= high)
    options = [(row, option) for row, each in zip(rows, explanations, strict=True) for option in each.counterfactuals]
    changed = [row | {change.feature: change.to for change in option.changes} for row, option in options]
    assert {change.feature for _, option in options for change in option.changes} <= {"size", "town"}
    reached = answers(tree, changed)
    assert ((low <= reached) & (reached <= high)).all()
    assert tree.predict(changed).predictions.tolist() == [option.prediction for _, option in options]


@pytest.mark.parametrize("wish", [{"desired_min": 1e6}, {"desired_max": 0}, {"desired_max": -1}])
def test_a_goal_beyond_the_cards_range_has_no_counterfactual(wish):
    assert not any(each.counterfactuals for each in card_of_flats("log").explain(new_flats(9), **wish).explanations)


def test_reasons_toward_a_chosen_class():
    tree = card_of_flats("logit")
    explained = tree.explain(new_flats(30), toward="no").explanations
    assert {each.prediction for each in explained} == {"yes", "no"}
    assert all(each.reasons == [effect for effect in each.effects if effect.effect < 0] for each in explained)
    for model, toward in ((tree, "maybe"), (card_of_flats("log"), "no"), (gainwood.fit(flats("logit"), "y"), "no")):
        with pytest.raises(gainwood.GainwoodError, match="toward"):
            model.explain(new_flats(30), toward=toward)
