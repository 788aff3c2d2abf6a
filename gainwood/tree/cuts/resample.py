"""How sure a scan's best cut is. Each resample reuses the sorted entries, so none sorts again."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.cuts.scan import scan_thresholds
from gainwood.tree.dataset import Criterion
from gainwood.tree.growth.search import Search
from gainwood.tree.kernels.entries import ROW_MASK, count_present, permute_targets, repeat_rows
from gainwood.tree.kernels.growth import best_cut
from gainwood.tree.kernels.impurity import describe
from gainwood.tree.kernels.state import NO_GAIN

THRESHOLD_LEVEL = 0.95


class Resampler:
    """Permutation tests and bootstraps of one feature's best cut. `check` is called before each resample.

    Each question starts from the seed, so a feature's answers don't depend on which others were scanned.
    """

    def __init__(self, search: Search, feature: int, resamples: int, seed: int, check: Callable[[], None]) -> None:
        self._search = search
        self._feature = feature
        self._resamples = resamples
        self._seed = seed
        self._check = check
        self._rows = search.data.rows
        self._sorted = search.problem.entries[feature]
        self._sample = self._sorted.copy()
        self._work = search.workspace(self._rows)
        # A problem of one feature, whose entries each resample overwrites.
        is_categorical = search.problem.is_categorical[feature : feature + 1]
        self._problem = search.problem._replace(entries=self._sample[None], is_categorical=is_categorical)

    def p_value(self) -> float:
        """How often a shuffled target gains as much, when all cuts are searched for it too."""
        random = np.random.default_rng([self._seed, 0])
        permutation = np.arange(self._rows)
        root = self._search.root()
        labels = self._search.data.labels
        observed_gain = best_cut(self._search.problem, self._work, root, self._feature).gain
        as_good = 0
        for _ in range(self._resamples):
            self._check()
            random.shuffle(permutation)
            permute_targets(self._sorted, permutation, labels, self._sample)
            shuffled_gain = best_cut(self._problem, self._work, root, 0).gain
            as_good += shuffled_gain >= observed_gain - root.tolerance
        return (1 + as_good) / (1 + self._resamples)

    def threshold_range(self, best: float, given: Floats | None) -> tuple[float, float]:
        """The middle 95% of the best thresholds of bootstrap samples, widened if need be to hold `best`.

        If the search is `limited_to` some thresholds, `given` holds them.
        """
        neighbours = self._bootstrap_neighbours()
        if not neighbours:
            return best, best
        below, above = self._search.data.values(self._feature, np.array(neighbours)).T
        if given is None:
            thresholds = scan_thresholds(below, above, self._search, self._feature)
        else:
            thresholds = given[below.astype(int)]  # the values are bands, and band i ends at threshold i
        tail = (1 - THRESHOLD_LEVEL) / 2
        low = np.quantile(thresholds, tail, method="lower")
        high = np.quantile(thresholds, 1 - tail, method="higher")
        return min(float(low), best), max(float(high), best)

    def _bootstrap_neighbours(self) -> list[Ints]:
        """For each bootstrap sample whose best cut has a threshold, the rows just below and above it."""
        random = np.random.default_rng([self._seed, 1])
        neighbours = []
        for _ in range(self._resamples):
            self._check()
            times = np.bincount(random.integers(self._rows, size=self._rows), minlength=self._rows)
            repeat_rows(self._sorted, times, self._sample)
            node = describe(self._problem, 0, self._rows, 0, self._work.totals)
            cut = best_cut(self._problem, self._work, node, 0)
            if not node.is_pure and cut.gain > NO_GAIN and cut.position < count_present(self._sample):
                neighbours.append(self._sample[cut.position - 1 : cut.position + 1] & ROW_MASK)
        return neighbours


def limited_to(search: Search, thresholds: Floats, criterion: Criterion) -> Search:
    """A search of the only feature that can cut at these rising thresholds and nowhere else.

    Each value is replaced by its band: the number of thresholds at or below it.
    """
    (column,) = search.data.columns
    bands = np.where(np.isnan(column), np.nan, np.searchsorted(thresholds, column, side="right"))
    return Search.of(replace(search.data, columns=[bands]), criterion)
