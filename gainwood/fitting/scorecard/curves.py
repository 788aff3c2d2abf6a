"""A number's factor: a curve of straight segments, flat beyond its ends."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.scorecard.grid import Grid, ramps
from gainwood.fitting.scorecard.regression import Block, FactorShape, Prior, Quadratic, Regression, Rounding
from gainwood.model.factors import Curve, Point

MOST_POINTS = 6
_KNOT_PRICE = 4
_ROOM_FOR_A_KNOT = 1.0
_SHARE_OF_GAIN_FOR_A_KNOT = 1e-4  # a bend that moves effects by under 1% of their spread can't be seen
_KNOTS_IN_A_TURN = 2.0  # a curve that rises and then falls needs explaining, so a turn costs as much as so many knots
_LEAST_INNER_SHARE = 0.08  # of the rows, between two inner knots. A narrower segment is a kink that few would believe
_STUB = 0.025  # a segment with so small a share both of the rows and of the range reads as a slip
_KNOTS_IN_A_STUB = 10
_END_PRICE = 2  # of an end that leaves a part of the rows flat
_SHARE_BEYOND_A_FREE_END = 0.04
_MOST_ROUNDS_OF_MOVES = 2
_LEAST_WIDTH = 0.02  # a segment's width is its share of the rows, to which its rise's prior variance is in proportion
_WIDTH_OF_MISSING = 0.5
_RIDGE = 0.5
_FLAT = 0.05  # of a curve's largest rise
_SHARE_OF_PRICE_TO_GO_ON = 0.3  # a knot that earns this much may pay together with the next


@dataclass(frozen=True, eq=False)
class CurveShape(FactorShape):
    """Its coefficients are each segment's rise, and then, if it has one, what a missing cell adds to a typical one."""

    knots: Floats
    typical: float
    missing_share: float

    def columns(self, cells: Floats) -> Floats:
        is_missing = np.isnan(cells)
        rises = ramps(np.where(is_missing, self.typical, cells), self.knots)
        return np.vstack([rises, is_missing]) if self.missing_share else rises

    @property
    def anchor(self) -> float:
        """The cell that has no effect: the median, or a missing one if most are."""
        return np.nan if self.missing_share > 1 / 2 else self.typical

    def entry(self, coefficients: Floats, rounded: Rounding) -> Curve | None:
        *at_knots, anchor, at_missing = coefficients @ self.columns(np.append(self.knots, [self.anchor, np.nan]))
        effects = [rounded(effect - anchor) for effect in at_knots]
        missing = rounded(at_missing - anchor)
        points = list(map(Point, self.knots.tolist(), effects))
        # A curve is flat beyond its ends anyway.
        while len(points) > 2 and points[0].effect == points[1].effect:
            del points[0]
        while len(points) > 2 and points[-1].effect == points[-2].effect:
            del points[-1]
        return Curve(feature=self.feature, points=tuple(points), missing=missing) if {*effects} != {missing} else None


def best_curve(
    regression: Regression, feature: int, cells: Floats, grid: Grid, direction: int, room_price: float
) -> tuple[float, Block] | None:
    """The curve that gains most in place of the feature's present one, with its gain less its price."""
    has_missing = bool(grid.missing_share)
    fine_columns = CurveShape(feature, grid.knots, grid.typical, grid.missing_share).columns(cells)
    fine = regression.quadratic(fine_columns, feature)
    search = _KnotSearch(fine, grid, direction, _KNOT_PRICE + _ROOM_FOR_A_KNOT * room_price)
    if (chosen := search.best_knots()) is None:
        return None
    combinations = search.combinations(chosen[None])[0]
    widths = np.maximum(np.diff(grid.shares[chosen]), _LEAST_WIDTH)
    if has_missing:
        widths = np.append(widths, _WIDTH_OF_MISSING)
    prior = Prior.for_steps(fine.of_combinations(combinations), widths)
    cost = prior.occam_factor + float(search.prices(chosen[None])[0])
    block = Block(
        shape=CurveShape(feature, grid.knots[chosen], grid.typical, grid.missing_share),
        columns=combinations @ fine_columns,
        precisions=1 / (prior.variance * widths),
        cost=cost,
        estimates=prior.estimates,
        signs=np.append(np.full(len(chosen) - 1, direction), np.zeros(int(has_missing))),
    )
    return prior.fall - cost, block


def _turns(rises: Floats) -> Ints:
    """For each curve (by its segments), how often it goes from rising to falling or back. Flat counts as neither."""
    is_flat = np.abs(rises) < _FLAT * np.abs(rises).max(axis=1, keepdims=True)
    last_sloped = np.maximum.accumulate(~is_flat * np.arange(rises.shape[1]), axis=1)
    signs = np.take_along_axis(np.sign(rises) * ~is_flat, last_sloped, axis=1)
    return np.asarray((signs[:, 1:] * signs[:, :-1] < 0).sum(axis=1))


@cache
def _pairs(count: int) -> Ints:
    return np.column_stack(np.triu_indices(count, 1))


class _KnotSearch:
    """Picks knots from a grid. Any such curve is a sum of the grid's own ramps, so no row is read again.

    Many choices are weighed at once: each array of `choices` is choices by knots, as rising places in the grid.
    """

    def __init__(self, fine: Quadratic, grid: Grid, direction: int, knot_price: float) -> None:
        self._fine = fine
        self._grid = grid
        self._direction = direction
        self._knot_price = knot_price
        self._ridge = 1e-9 * np.trace(fine.hessian) + _RIDGE

    def best_knots(self) -> Ints | None:
        """Start from the best straight line, and add the best knot for as long as that pays."""
        gain, chosen = self._best_of(_pairs(len(self._grid.knots)))
        if gain == -np.inf:
            return None
        self._knot_price += _SHARE_OF_GAIN_FOR_A_KNOT * max(gain, 0)
        best_gain, best = gain, chosen
        while len(chosen) < min(MOST_POINTS, len(self._grid.knots)) and len(chosen) <= len(best) + 1:
            gain, chosen = self._best_of(self._with_one_more(chosen[None]))
            for _ in range(_MOST_ROUNDS_OF_MOVES):
                less_one = np.array([np.delete(chosen, at) for at in range(len(chosen))])
                moved_gain, moved = self._best_of(self._with_one_more(less_one))
                if moved_gain <= gain + 1e-9:
                    break
                gain, chosen = moved_gain, moved
            if gain > best_gain:
                best_gain, best = gain, chosen
            elif gain < best_gain - (1 - _SHARE_OF_PRICE_TO_GO_ON) * self._knot_price:
                break
        return best

    def combinations(self, choices: Ints) -> Floats:
        """Choices by their columns by the grid's columns: how much of each fine ramp a coarse one holds."""
        knots = self._grid.knots
        starts = choices[:, :-1, None]
        ends = choices[:, 1:, None]
        segments = np.arange(len(knots) - 1)
        shares = ((starts <= segments) & (segments < ends)) * np.diff(knots) / (knots[ends] - knots[starts])
        if len(self._fine.gradient) == len(segments):
            return np.asarray(shares)
        with_missing = np.zeros(np.add(shares.shape, (0, 1, 1)))
        with_missing[:, :-1, :-1] = shares
        with_missing[:, -1, -1] = 1
        return with_missing

    def prices(self, choices: Ints) -> Floats:
        shares = self._grid.shares
        flat_below = shares[choices[:, 0]] - shares[0] > _SHARE_BEYOND_A_FREE_END
        flat_above = shares[-1] - shares[choices[:, -1]] > _SHARE_BEYOND_A_FREE_END
        kinks = (np.diff(shares[choices[:, 1:-1]]) < _LEAST_INNER_SHARE).sum(axis=1)
        spans = np.diff(self._grid.knots[choices]) / np.ptp(self._grid.knots)
        stubs = ((np.diff(shares[choices]) < _STUB) & (spans < _STUB)).sum(axis=1)
        knots = choices.shape[1] - 2 + kinks + _KNOTS_IN_A_STUB * stubs
        return np.asarray(self._knot_price * knots + _END_PRICE * flat_below + _END_PRICE * flat_above)

    def _with_one_more(self, choices: Ints) -> Ints:
        is_free = np.ones((len(choices), len(self._grid.knots)), dtype=bool)
        np.put_along_axis(is_free, choices, False, axis=1)
        which, added = np.nonzero(is_free)
        return np.sort(np.column_stack([choices[which], added]), axis=1)

    def _best_of(self, choices: Ints) -> tuple[float, Ints]:
        """The choice whose fall in deviance is furthest above its price. One that goes the wrong way has none."""
        combinations = self.combinations(choices)
        gradients = combinations @ self._fine.gradient
        hessians = combinations @ self._fine.hessian @ combinations.transpose(0, 2, 1)
        rises = np.linalg.solve(hessians + self._ridge * np.eye(gradients.shape[1]), gradients[..., None])[..., 0]
        gains = (rises * gradients).sum(axis=1) - self.prices(choices)
        rises = rises[:, : choices.shape[1] - 1]
        gains -= _KNOTS_IN_A_TURN * self._knot_price * _turns(rises)
        gains[(self._direction * rises < 0).any(axis=1)] = -np.inf
        best = int(gains.argmax())
        return float(gains[best]), choices[best]
