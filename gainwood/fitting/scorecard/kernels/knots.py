"""Picking a curve's knots from a grid. Any such curve is a sum of the grid's own ramps, so no row is read again.

A choice is an array of rising places in the grid. Running sums over the grid give its gradient and Hessian at once.
"""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.compiler import allocating_kernel, kernel

MOST_POINTS = 6
_SHARE_OF_GAIN_FOR_A_KNOT = 1e-4  # a bend that moves effects by under 1% of their spread can't be seen
_KNOTS_IN_A_TURN = 2.0  # a curve that rises and then falls needs explaining, so a turn costs as much as so many knots
_LEAST_INNER_SHARE = 0.08  # of the rows, between two inner knots. A narrower segment is a kink that few would believe
_STUB = 0.025  # a segment with so small a share both of the rows and of the range reads as a slip
_KNOTS_IN_A_STUB = 10
_END_PRICE = 2  # of an end that leaves a part of the rows flat
_SHARE_BEYOND_A_FREE_END = 0.04
_MOST_ROUNDS_OF_MOVES = 2
_RIDGE = 0.5
_FLAT = 0.05  # of a curve's largest rise
_SHARE_OF_PRICE_TO_GO_ON = 0.3  # a knot that earns this much may pay together with the next


def best_knots(
    gradient: Floats, hessian: Floats, knots: Floats, shares: Floats, direction: int, knot_price: float
) -> tuple[Ints, float]:
    """The choice whose fall in deviance is furthest above its price, and that price. It is empty if none will do.

    The gradient and the Hessian are of the grid's ramps, and then perhaps of a missing cell. `shares` are of the rows
    below each knot.
    """
    # A missing cell is one more ramp, of width 1, past the last knot.
    positions = np.append((knots - knots[0]) / (knots[-1] - knots[0]), 2.0)[: len(gradient) + 1]
    summing = np.tri(len(positions), len(gradient), -1) * np.diff(positions)
    sums = np.column_stack([summing @ hessian @ summing.T, summing @ gradient, positions])
    best = np.zeros(MOST_POINTS, dtype=np.int64)
    count, price = search(sums, shares, direction, knot_price, _RIDGE + 1e-9 * hessian.trace(), best)
    return best[:count], price


@kernel
def _price(choice: Ints, count: int, positions: Floats, shares: Floats, knot_price: float) -> float:
    knots = count - 2
    for at in range(count - 1):
        share = shares[choice[at + 1]] - shares[choice[at]]
        knots += 0 < at < count - 2 and share < _LEAST_INNER_SHARE
        knots += _KNOTS_IN_A_STUB * (share < _STUB and positions[choice[at + 1]] - positions[choice[at]] < _STUB)
    flat_below = shares[choice[0]] - shares[0] > _SHARE_BEYOND_A_FREE_END
    flat_above = shares[len(shares) - 1] - shares[choice[count - 1]] > _SHARE_BEYOND_A_FREE_END
    return float(knot_price * knots + _END_PRICE * flat_below + _END_PRICE * flat_above)


@kernel
def _fall(choice: Ints, count: int, sums: Floats, has_missing: bool, ridge: float, system: Floats) -> float:
    """The fall in deviance, gᵀH⁻¹g. `system` is room for H and g, and is left with the rises in its last column."""
    size = count - 1 + has_missing
    last = len(sums) - 1
    for row in range(size):
        start, end = (choice[row], choice[row + 1]) if row < count - 1 else (last - 1, last)
        width = sums[end, -1] - sums[start, -1]
        system[row, -1] = (sums[end, -2] - sums[start, -2]) / width
        for column in range(row, size):
            low, high = (choice[column], choice[column + 1]) if column < count - 1 else (last - 1, last)
            product = sums[end, high] - sums[end, low] - sums[start, high] + sums[start, low]
            system[row, column] = product / (width * (sums[high, -1] - sums[low, -1])) + ridge * (row == column)
    fall = 0.0
    for row in range(size):
        if not system[row, row] > 0:
            return -np.inf
        fall += system[row, -1] * system[row, -1] / system[row, row]
        for below in range(row + 1, size):
            ratio = system[row, below] / system[row, row]
            system[below, -1] -= ratio * system[row, -1]
            for column in range(below, size):
                system[below, column] -= ratio * system[row, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            system[row, -1] -= system[row, column] * system[column, -1]
        system[row, -1] /= system[row, row]
    return fall


@kernel
def _turns(rises: Floats, direction: int) -> float:
    """How often a curve goes from rising to falling or back. Flat counts as neither, and the wrong way as endless."""
    largest = 0.0
    for rise in rises:
        largest = max(largest, abs(rise))
        if direction * rise < 0:
            return np.inf
    turns = 0.0
    sloped = 0.0
    for rise in rises:
        if abs(rise) >= _FLAT * largest:
            turns += sloped * rise < 0
            sloped = rise
    return turns


@allocating_kernel
def search(
    sums: Floats, shares: Floats, direction: int, knot_price: float, ridge: float, best: Ints
) -> tuple[int, float]:
    """Start from the best straight line, and add the best knot for as long as that pays, moving the others to suit.

    `sums` has a line for each knot: the running Hessian, the running gradient and its position. Fills `best`, and
    returns its length and its price.
    """
    system = np.empty((MOST_POINTS, MOST_POINTS + 1))
    choice = np.empty(MOST_POINTS, dtype=np.int64)
    fixed = np.empty(MOST_POINTS, dtype=np.int64)
    chosen = np.empty(MOST_POINTS, dtype=np.int64)
    best_gain, best_count = -np.inf, 0
    for count in range(2, min(MOST_POINTS, len(shares)) + 1):
        gain = -np.inf
        for round_ in range(1 + _MOST_ROUNDS_OF_MOVES * (count > 2)):
            gain_before = gain
            for at in range(count):
                fixed[at] = chosen[at]
            # Each way holds all knots but one. A line tries every first knot, and a round of moves frees each in turn.
            for way in range(len(shares) if count == 2 else count if round_ else 1):
                freed = way if round_ else count - 1
                fixed[0] = way if count == 2 else fixed[0]
                for added in range(way + 1 if count == 2 else 0, len(shares)):
                    if _fill(choice, fixed, count, freed, added):
                        worth = _fall(choice, count, sums, len(sums) > len(shares), ridge, system)
                        worth -= _price(choice, count, sums[:, -1], shares, knot_price)
                        if worth > gain:
                            worth -= _KNOTS_IN_A_TURN * knot_price * _turns(system[: count - 1, -1], direction)
                        if worth > gain + 1e-9:
                            gain = worth
                            for at in range(count):
                                chosen[at] = choice[at]
            if gain <= gain_before:
                break
        if gain > best_gain:
            best_gain, best_count = gain, count
            for at in range(count):
                best[at] = chosen[at]
        elif count > best_count + 1 or not gain >= best_gain - (1 - _SHARE_OF_PRICE_TO_GO_ON) * knot_price > -np.inf:
            break
        if count == 2:
            knot_price += _SHARE_OF_GAIN_FOR_A_KNOT * max(gain, 0)
    return best_count, _price(best, best_count, sums[:, -1], shares, knot_price) if best_count else 0.0


@kernel
def _fill(choice: Ints, fixed: Ints, count: int, freed: int, added: int) -> bool:
    """Make `choice` the first `count` of the fixed knots, with `added` for the freed one. False if it is among them."""
    size = 0
    for at in range(count):
        if at != freed:
            if fixed[at] == added:
                return False
            choice[size] = fixed[at]
            size += 1
    while size and choice[size - 1] > added:
        choice[size] = choice[size - 1]
        size -= 1
    choice[size] = added
    return True
