"""A number's factor in bands. The bands follow the best curve, so they rise and fall only where it does."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.scorecard.curves import CurveShape
from gainwood.fitting.scorecard.grid import KnotGrid
from gainwood.fitting.scorecard.regression import Block, FactorShape, Regression, Rounding
from gainwood.fitting.scorecard.tiers import best_division
from gainwood.model.factors import Steps
from gainwood.model.scores import sums_by

_PRICE_OF_A_BAND = 0.5  # low, since a band is no further estimate: it only follows the curve more closely


@dataclass(frozen=True, eq=False)
class StepShape(FactorShape):
    """Its coefficients are a curve's. A band's effect is the curve's mean over its rows."""

    cuts: Floats
    means: Floats  # coefficients by bands, and then a missing cell: the mean of each of the curve's columns
    anchor: int  # the band with no effect

    def entry(self, coefficients: Floats, rounded: Rounding) -> Steps | None:
        """Neighbours that are rounded alike become one band."""
        exact = coefficients @ self.means
        *bands, missing = (rounded(effect - exact[self.anchor]) for effect in exact)
        is_a_step = np.diff(bands) != 0
        cuts = tuple(self.cuts[is_a_step].tolist())
        steps = Steps(feature=self.feature, cuts=cuts, bands=(*compress(bands, is_a_step), bands[-1]), missing=missing)
        return steps if len({*steps.figures}) > 1 else None


def in_bands(
    regression: Regression, curve: Block, cells: Floats, counts: Floats, grid: KnotGrid, room_price: float
) -> tuple[float, Block]:
    """The block of a curve as one of bands, with its gain less its cost."""
    shape = curve.shape
    assert isinstance(shape, CurveShape)
    is_present = ~np.isnan(cells)
    weights = regression.curvatures[is_present]
    columns = curve.columns[:, is_present]
    effects = regression.quadratic(curve.columns, shape.feature).coefficients(curve.precisions) @ columns

    bins, bin_of_row = np.unique(np.searchsorted(grid.knots, cells[is_present]), return_inverse=True)
    bin_weights = sums_by(bin_of_row, weights)
    bin_effects = sums_by(bin_of_row, weights * effects) / bin_weights
    bin_counts = sums_by(bin_of_row, counts[is_present])
    runs = best_division(bin_effects, bin_weights, bin_counts, _PRICE_OF_A_BAND + room_price / 2)
    cuts = np.empty(0) if runs is None else grid.knots[bins[np.flatnonzero(np.diff(runs))]]

    band_of_row = np.where(is_present, np.searchsorted(cuts, cells), -1)
    in_band = (band_of_row[is_present, None] == np.arange(len(cuts) + 1)) * weights[:, None]
    means = np.hstack([columns @ in_band / in_band.sum(axis=0), shape.columns(np.array([np.nan]))])
    anchor = -1 if np.isnan(shape.anchor) else int(np.searchsorted(cuts, shape.anchor))
    block = replace(curve, shape=StepShape(shape.feature, cuts, means, anchor), columns=means[:, band_of_row])
    return regression.quadratic(block.columns, shape.feature).fall(block.precisions) - block.cost, block
