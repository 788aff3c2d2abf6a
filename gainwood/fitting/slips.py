"""Finding the few targets that are absurdly far from the rest, as a slip of the keyboard is."""

import numpy as np

from gainwood.arrays import Bools, Floats

_FEWEST_ROWS = 30
_FEW_ROWS = 3
_FEW_AS_A_SHARE = 0.01
_TIMES_AS_FAR = 4
_TIMES_AS_SMALL = 20
_FEWEST_SMALL_VALUES = 30  # a count with fewer values can well be zero


def find_slips(values: Floats) -> Bools:
    """Which of some amounts a wide gap parts from all the others.

    Where most are zero, as with claims, the rest are compared only with one another, and none is too small.
    """
    is_mostly_zero = 2 * np.count_nonzero(values) < len(values)
    ordered = np.sort(values[values != 0] if is_mostly_zero else values)
    if len(ordered) < _FEWEST_ROWS:
        return np.zeros(len(values), dtype=bool)
    few = max(_FEW_ROWS, int(_FEW_AS_A_SHARE * len(ordered)))
    median = ordered[len(ordered) // 2]
    highest_first = ordered[::-1][: few + 1]
    high = highest_first[_count_beyond_a_gap(highest_first - median)]
    low = ordered[max(_count_beyond_a_gap(median - ordered[: few + 1]), _count_tiny(ordered, few))]
    if is_mostly_zero:
        low, high = min(low, 0), max(high, 0)
    return np.asarray((values < low) | (values > high))


def _count_beyond_a_gap(distances: Floats) -> int:
    """How many of some falling distances from the median lie beyond the last wide gap among them."""
    is_gap = (distances[:-1] >= _TIMES_AS_FAR * distances[1:]) & (distances[1:] > 0)
    return int(np.flatnonzero(is_gap).max(initial=-1)) + 1


def _count_tiny(ordered: Floats, few: int) -> int:
    """How many of some rising amounts are a tiny part of the next, as a price of 0 or 1 is."""
    if ordered[0] < 0 or np.count_nonzero(np.diff(ordered)) < _FEWEST_SMALL_VALUES:
        return 0
    lowest = ordered[: few + 1]
    # Where the rest come near zero themselves, as counts and waiting times do, a zero is no surprise.
    is_rest_far_from_zero = lowest[1:] * _TIMES_AS_SMALL >= ordered[len(ordered) // 2]
    is_gap = (lowest[:-1] * _TIMES_AS_SMALL < lowest[1:]) & (lowest[1:] > _TIMES_AS_FAR * least_step(ordered))
    return int(np.flatnonzero(is_gap & is_rest_far_from_zero).max(initial=-1)) + 1


def least_step(ordered: Floats) -> float:
    """The least difference between two amounts."""
    steps = np.diff(ordered)
    return float(steps[steps > 0].min())
