"""What an exception may ask of a row, and the lines that it may add."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.factors import FactorSearch
from gainwood.fitting.scorecard.grid import KnotGrid, ramps
from gainwood.fitting.scorecard.regression import Regression
from gainwood.fitting.scorecard.tiers import Levels, TierShape
from gainwood.fitting.splits import Split

_MOST_FEATURES = 20  # in a wider table, only the factors' features are asked about
_MOST_LEVELS = 16
_LEAST_SHARE_OF_A_LEVEL = 0.02
_MOST_LISTED = 4
_MOST_CUTS_OF_LEVELS = 24
_SECOND_SPLITS = 2  # for each categorical feature
_ENDS_OF_LINES = (0.01, 0.5, 0.99)
_SPAN_OF_A_LINE = (0.005, 0.995)  # of the rows that it holds for


@dataclass(frozen=True)
class Line:
    """A rise of 1 from `low` to `high`, flat beyond them. It starts at `-middle`, and a missing cell gets 0."""

    feature: int
    low: float
    high: float
    middle: float = 0.0

    def values(self, cells: Floats) -> Floats:
        rising = ramps(cells, np.array([self.low, self.high]))[0] - self.middle
        rising[np.isnan(rising)] = 0
        return np.asarray(rising)

    def within(self, cells: Floats, nearest_knots: Ints, weights: Floats, grid: KnotGrid) -> "Line | None":
        """The stretch of the line that these cells cover, so that no figure is printed for rows that aren't there.

        A missing cell is put where the others are on average.
        """
        is_present = ~np.isnan(cells)
        present, weights = cells[is_present], weights[is_present]
        counts = np.bincount(nearest_knots[is_present], weights, len(grid.knots))
        if not counts.any():
            return None
        ends = grid.knots[np.searchsorted(np.cumsum(counts), np.multiply(_SPAN_OF_A_LINE, weights.sum()))]
        low, high = np.clip(ends, self.low, self.high).tolist()
        if low >= high:
            return None
        return Line(
            self.feature, low, high, float(np.average(ramps(present, np.array([low, high]))[0], weights=weights))
        )


class Questions:
    """The splits that may make a node, and the probes whose effect may differ on one side of a split.

    A probe is a line, or a second split. Each feature's cells lie in bins that no split parts.
    A feature with a direction is never asked about, since an exception could turn its factor back.
    Nor is a date, since when is said once.
    """

    def __init__(self, sample: Sample, regression: Regression, factors: FactorSearch) -> None:
        self._sample = sample
        self._regression = regression
        self.splits: list[Split] = []
        self.probes: list[Line | Split] = []
        self.nearest_knots: dict[int, Ints] = {}  # for each number that has lines, each row's
        self._bins: list[Ints] = []
        self._goes_left: list[Bools] = []
        usable = sorted([*factors.grids, *factors.levels])
        for feature in usable if len(usable) <= _MOST_FEATURES else sorted(factors.chosen):
            if sample.directions[feature] or sample.schemas[feature].type == "date":
                continue
            if feature in factors.grids:
                self._take_number(feature, factors.grids[feature], factors.has_slopes)
            else:
                self._take_categories(feature, factors.levels[feature])

    def lines_along(self, feature: int) -> Iterator[Line]:
        """The longest comes first."""
        return (probe for probe in self.probes if isinstance(probe, Line) and probe.feature == feature)

    def bins(self) -> Ints:
        """Rows by features: each cell's bin, among those of all features."""
        starts = np.cumsum([0, *(goes_left.shape[1] for goes_left in self._goes_left)])[:-1]
        return np.asarray(np.column_stack(self._bins) + starts, dtype=np.int32)

    def goes_left(self) -> sparse.csr_array:
        """Splits by bins: 1 where a split sends the bin left."""
        return sparse.block_diag([each.astype(float) for each in self._goes_left], format="csr")

    def probe_values(self) -> Floats:
        """Rows by probes, after a first column of ones."""
        columns = [np.ones(len(self._sample.target))]
        for probe in self.probes:
            cells = self._sample.cells[probe.feature]
            columns.append(probe.values(cells) if isinstance(probe, Line) else probe.goes_left(cells).astype(float))
        return np.column_stack(columns)

    def _take_number(self, feature: int, grid: KnotGrid, has_slopes: bool) -> None:
        """It is cut at each knot, with missing cells on the larger side, and between present and missing.

        In a card with no slopes, or if it has two values, it has a second split at the median in place of lines.
        """
        cells = self._sample.cells[feature]
        knots = grid.knots
        splits = [
            Split(feature, knot, missing_left=share > 1 / 2)
            for knot, share in zip(knots.tolist(), grid.shares.tolist(), strict=True)
        ]
        if np.isnan(cells).any():
            splits.append(Split(feature))
        cell_of_bin = np.append(knots, [np.inf, np.nan])
        self._take(splits, cell_of_bin, np.searchsorted(cell_of_bin, cells))
        if not has_slopes or len(knots) == 2:
            self.probes.append(splits[int(np.abs(grid.shares[:-1] - 1 / 2).argmin())])
            return
        self.nearest_knots[feature] = np.searchsorted(grid.midways, cells)
        low, middle, high = knots[np.abs(grid.shares[:, None] - _ENDS_OF_LINES).argmin(axis=0)].tolist()
        self.probes.append(Line(feature, low, high) if low < high else Line(feature, float(knots[0]), float(knots[-1])))
        if low < middle < high:
            self.probes += [Line(feature, low, middle), Line(feature, middle, high)]

    def _take_categories(self, feature: int, levels: Levels) -> None:
        shares = levels.weights[:-1] / levels.weights.sum()
        sets = _lower_levels(shares) if levels.schema.is_ordered else self._short_lists(feature, shares)
        if splits := [Split(feature, codes=codes) for codes in dict.fromkeys(sets)]:
            self._take(splits, np.append(np.arange(len(shares)), np.nan), levels.of_rows)
            most_even_first = sorted(splits, key=lambda split: abs(shares[list(split.codes or ())].sum() - 1 / 2))
            self.probes += most_even_first[:_SECOND_SPLITS]

    def _short_lists(self, feature: int, shares: Floats) -> list[tuple[int, ...]]:
        """Each common level, and the highest or lowest tiers where they hold only a few."""
        common = [
            at
            for at in np.argsort(-shares, kind="stable")[:_MOST_LEVELS].tolist()
            if shares[at] > _LEAST_SHARE_OF_A_LEVEL
        ]
        are_all = len(common) == 2 and np.isclose(shares[common].sum(), 1)
        lists: list[tuple[int, ...]] = [(code,) for code in common[int(are_all) :]]
        if (block := self._regression.blocks.get(feature)) and isinstance(block.shape, TierShape):
            effects = (self._regression.coefficients_of(feature) @ block.shape.design)[:-1]
            for bound in np.unique(effects):
                for is_listed in (effects <= bound, effects > bound):
                    codes = np.flatnonzero(is_listed & (shares > 0))
                    if 1 < len(codes) <= min(_MOST_LISTED, len(shares) - 2):
                        lists.append(tuple(codes.tolist()))
        return lists

    def _take(self, splits: list[Split], cell_of_value: Floats, value_of_row: Ints) -> None:
        """Values that every split sends the same way share a bin."""
        by_value = np.array([split.goes_left(cell_of_value) for split in splits])
        goes_left, bin_of_value = np.unique(by_value, axis=1, return_inverse=True)
        self.splits += splits
        self._goes_left.append(goes_left)
        self._bins.append(bin_of_value.ravel()[value_of_row])


def _lower_levels(shares: Floats) -> list[tuple[int, ...]]:
    """Runs of an ordered column's levels from the lowest, of evenly rising weight."""
    ends = np.searchsorted(np.cumsum(shares), np.linspace(0, shares.sum(), _MOST_CUTS_OF_LEVELS + 2)[1:-1])
    return [tuple(range(end + 1)) for end in ends.tolist() if end < len(shares) - 1]
