"""A number's factor: a curve of straight segments, flat beyond its ends."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.scorecard.grid import KnotGrid, ramps
from gainwood.fitting.scorecard.kernels.knots import best_knots
from gainwood.fitting.scorecard.regression import Block, FactorShape, Prior, Regression, Rounding
from gainwood.model.factors import Curve, Point

_KNOT_PRICE = 4
_LEAST_WIDTH = 0.02  # a segment's width is its share of the rows, to which its rise's prior variance is in proportion
_WIDTH_OF_MISSING = 0.5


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
    regression: Regression, feature: int, cells: Floats, grid: KnotGrid, direction: int, room_price: float
) -> tuple[float, Block] | None:
    """The curve that gains most in place of the feature's present one, with its gain less its price."""
    fine_columns = CurveShape(feature, grid.knots, grid.typical, grid.missing_share).columns(cells)
    fine = regression.quadratic(fine_columns, feature)
    chosen, price = best_knots(*fine, grid.knots, grid.shares, direction, _KNOT_PRICE + room_price)
    if not len(chosen):
        return None
    combinations = _combinations(grid.knots, chosen, has_missing=bool(grid.missing_share))
    widths = np.full(len(combinations), _WIDTH_OF_MISSING)
    widths[: len(chosen) - 1] = np.maximum(np.diff(grid.shares[chosen]), _LEAST_WIDTH)
    prior = Prior.for_steps(fine.of_combinations(combinations), widths)
    block = Block(
        shape=CurveShape(feature, grid.knots[chosen], grid.typical, grid.missing_share),
        columns=combinations @ fine_columns,
        precisions=1 / (prior.variance * widths),
        cost=prior.occam_factor + price,
        estimates=prior.estimates,
        signs=np.where(np.arange(len(widths)) < len(chosen) - 1, float(direction), 0.0),
    )
    return prior.fall - block.cost, block


def _combinations(knots: Floats, chosen: Ints, has_missing: bool) -> Floats:
    """The curve's columns by the grid's: how much of each fine ramp a coarse one holds."""
    combinations = np.zeros((len(chosen) - 1 + has_missing, len(knots) - 1 + has_missing))
    combinations[-1, -1] = has_missing
    widths = np.diff(knots)
    for segment, (start, end) in enumerate(pairwise(chosen.tolist())):
        combinations[segment, start:end] = widths[start:end] / (knots[end] - knots[start])
    return combinations
