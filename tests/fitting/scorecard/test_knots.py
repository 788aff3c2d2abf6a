"""The kernel that picks a curve's knots, against trying every choice with a general solver."""

from itertools import combinations

import numpy as np
import pytest

from gainwood.fitting.scorecard.kernels.knots import best_knots

KNOTS = np.linspace(0, 1, 9)
PRICE = 10.0


def ramps(cells, knots):
    columns = np.clip((cells[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    return columns - columns.mean(axis=0)


@pytest.mark.parametrize("seed", range(6))
def test_it_finds_the_bends_that_an_exhaustive_search_does(seed):
    random = np.random.default_rng(seed)
    cells = random.random(2000)
    target = 2 * cells + 12 * np.maximum(cells - KNOTS[2 + seed % 5], 0) * (seed > 0) + random.normal(size=2000)

    def worth(choice):
        columns = ramps(cells, KNOTS[list(choice)])
        fitted = columns @ np.linalg.lstsq(columns, target)[0]
        flat_ends = (choice[0] > 0) + (choice[-1] < len(KNOTS) - 1)
        return fitted @ fitted - PRICE * (len(choice) - 2) - 2 * flat_ends

    fine = target.std() * ramps(cells, KNOTS)  # a card's effects are in standard deviations of its target
    chosen, _ = best_knots(fine.T @ target, fine.T @ fine, KNOTS, KNOTS, 0, PRICE)
    best = max(worth(choice) for count in (2, 3, 4) for choice in combinations(range(len(KNOTS)), count))
    assert worth(chosen) == pytest.approx(best, abs=1)


def test_no_curve_goes_against_its_direction():
    cells = np.linspace(0, 1, 500)
    fine = ramps(cells, KNOTS)
    chosen, _ = best_knots(fine.T @ (-5 * cells), fine.T @ fine, KNOTS, KNOTS, 1, PRICE)
    assert len(chosen) == 0
