"""Numbers in bands, and points on a lender's scale."""

import pickle
from functools import cache

import numpy as np
import pytest
from pytest import approx

import gainwood
from tests.support.scorecards import (
    LINKS,
    answers,
    answers_by_hand,
    card_of_flats,
    factors,
    fit,
    flats,
    new_flats,
    totals_by_hand,
)

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

BANK = {"points": 600, "odds": 50, "double": 20}


@cache
def in_steps(link):
    return fit(flats(link), folds=2, steps=True, **{} if link == "logit" else {"link": link})


@cache
def scaled():
    return fit(flats("logit"), folds=0, scale=BANK)


@pytest.mark.parametrize("link", LINKS)
def test_a_card_in_steps_has_no_slope_and_adds_up_by_hand(link):
    tree, new = in_steps(link), new_flats()
    card = tree.scorecard()
    assert not any(each.points for each in [*card.factors, *card.exceptions])
    assert factors(tree)["size"].steps[-1].up_to is None
    assert answers(tree, new) == approx(answers_by_hand(tree, new))
    assert answers(pickle.loads(pickle.dumps(tree)), new).tolist() == answers(tree, new).tolist()


def test_bands_follow_the_curve_and_lose_little():
    size, listed = (factors(in_steps("log"))[name].steps for name in ("size", "listed"))
    assert len(size) >= 4 and (np.diff([step.effect for step in size]) > 0).all()
    assert listed[-1].effect == 0
    assert in_steps("log").summary.validation.r2 > card_of_flats("log").summary.validation.r2 - 0.04


def test_a_number_on_a_cut_is_in_the_band_that_it_ends():
    first = factors(in_steps("log"))["size"].steps[0]
    rows = {name: cells[20:21] * 2 for name, cells in new_flats().items()} | {"size": [first.up_to, first.up_to + 0.01]}
    on, over = (
        next(each.effect for each in one.effects if each.feature == "size")
        for one in in_steps("log").explain(rows).explanations
    )
    assert on == first.effect < over
    assert f"up to {first.up_to}" in str(in_steps("log"))


def test_scores_are_whole_points_that_add_up():
    tree, new = scaled(), new_flats()
    predicted = tree.predict(new)
    odds = predicted.probabilities[:, 1] / predicted.probabilities[:, 0]
    assert predicted.scores == approx(600 + 20 * np.log2(odds / 50), abs=1e-6)
    assert predicted.scores == approx(600 + 20 * (totals_by_hand(tree, new) - np.log(50)) / np.log(2), abs=1e-6)
    points = np.array([step.effect for step in factors(tree)["size"].steps]) * 20 / np.log(2)
    assert points == approx(points.round())
    assert "600 points are odds of 50 to 1, and each 20 more double the odds." in str(tree)
    assert predicted.to_frame()["score"].tolist() == predicted.scores.tolist()
    assert card_of_flats("logit").predict(new).scores is None


@pytest.mark.parametrize(
    ("link", "options", "named"),
    [
        ("log", {"scale": BANK}, "scale"),
        ("logit", {"scale": BANK, "steps": False}, "steps"),
        ("logit", {"scale": {"double": 0}}, "double"),
        ("logit", {"steps": True, "leaf_model": "constant"}, "steps"),
    ],
)
def test_options_that_do_not_go_together(link, options, named):
    with pytest.raises(gainwood.GainwoodError, match=named):
        fit(flats(link, rows=100), **options)
