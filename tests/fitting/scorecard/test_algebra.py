"""The search's shortcuts, against fitting everything again and trying every division."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from pytest import approx

from gainwood.fitting.losses import SquaredError
from gainwood.fitting.scorecard.regression import Block, Regression
from gainwood.fitting.scorecard.tiers import MOST_TIERS, best_division
from gainwood.model.links import LINKS

ROWS = 80
COST = 3.0


class LeastSquares(SquaredError):
    """Its dispersion is known, so that the penalised deviance is exactly quadratic."""

    def with_dispersion(self, effects, estimates):
        return self


def least_deviance(loss, blocks):
    """Ridge regression, as plain least squares with a further row for each coefficient's prior."""
    design = np.vstack([np.ones(ROWS), *(block.columns for block in blocks)]).T
    precisions = np.concatenate([[0], *(block.precisions for block in blocks)])
    roots = np.sqrt(loss.weights)
    left = np.vstack([design * roots[:, None], np.diag(np.sqrt(precisions))])
    right = np.append(loss.target * roots, 0 * precisions)
    return ((left @ np.linalg.lstsq(left, right)[0] - right) ** 2).sum()


@pytest.fixture(params=range(3))
def problem(request):
    """A regression on three blocks whose columns go together, and a fourth that it lacks."""
    random = np.random.default_rng(request.param)
    common = random.normal(size=ROWS)
    blocks = [
        Block(None, common + random.normal(size=(width, ROWS)), random.uniform(1, 9, width), COST, 1, np.zeros(width))
        for width in (1, 3, 2, 2)
    ]
    target = sum(block.columns[0] for block in blocks) + random.normal(size=ROWS)
    regression = Regression(LeastSquares(LINKS["identity"], target, random.uniform(0.2, 3, ROWS)))
    regression.change(dict(enumerate(blocks[:3])))
    return regression, blocks[3]


@pytest.mark.parametrize("replaced", [None, 0, 1, 2, "absent"])
def test_a_quadratic_foretells_the_fall_in_deviance(problem, replaced):
    regression, new = problem
    others = [block for key, block in regression.blocks.items() if key != replaced]
    fall = least_deviance(regression.loss, others) - least_deviance(regression.loss, [*others, new])
    quadratic = regression.quadratic(new.columns, replaced)
    assert quadratic.fall(new.precisions) == approx(fall, rel=1e-5)
    regression.change({replaced: new})
    assert quadratic.coefficients(new.precisions) == approx(regression.coefficients_of(replaced), rel=1e-5)


def test_a_block_is_worth_the_rise_in_deviance_without_it_less_its_cost(problem):
    regression, _ = problem
    with_all = least_deviance(regression.loss, list(regression.blocks.values()))
    for key in regression.blocks:
        others = [block for other, block in regression.blocks.items() if other != key]
        rise = least_deviance(regression.loss, others) - with_all
        assert regression.worth(key) == approx(rise - COST, rel=1e-5)


def priced_error(effects, weights, cuts, price):
    runs = [slice(*ends) for ends in pairwise([0, *cuts, len(effects)])]
    means = [np.average(effects[run], weights=weights[run]) for run in runs]
    return sum(weights[run] @ (effects[run] - mean) ** 2 + price for run, mean in zip(runs, means, strict=True))


@pytest.mark.parametrize("count", [2, 3, 6, 9])
@pytest.mark.parametrize("price", [0, 0.5, 4, 1000])
def test_runs_are_the_best_of_all_divisions(count, price):
    random = np.random.default_rng(count)
    effects = random.normal(size=count)
    weights = random.uniform(0.1, 9, count)
    runs = best_division(effects, weights, np.full(len(effects), 100.0), price)
    assert runs[0] == 0 and set(np.diff(runs)) <= {0, 1} and 1 <= runs[-1] < MOST_TIERS
    divisions = (cuts for size in range(1, MOST_TIERS) for cuts in combinations(range(1, count), size))
    best = min(priced_error(effects, weights, cuts, price) for cuts in divisions)
    assert priced_error(effects, weights, np.flatnonzero(np.diff(runs)) + 1, price) == approx(best)


def test_many_effects_are_still_cut_at_their_gaps():
    sizes = [211, 3, 140, 77]
    effects = np.sort(np.repeat([-2.0, 0, 1, 3], sizes) + np.random.default_rng(0).normal(0, 0.01, sum(sizes)))
    assert np.bincount(best_division(effects, np.ones(len(effects)), np.full(len(effects), 100.0), 1)).tolist() == sizes
