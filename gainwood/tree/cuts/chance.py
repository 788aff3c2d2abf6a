"""What a feature's best cut gains by chance, when the feature says nothing of the target.

The draws depend on the seed and the rows but not on the feature, so all features meet the same ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.cuts.pairings import Pairings
from gainwood.tree.growth.search import Search
from gainwood.tree.kernels.entries import CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, permute_targets
from gainwood.tree.kernels.growth import best_cut
from gainwood.tree.kernels.impurity import describe
from gainwood.tree.kernels.state import SQUARED_ERROR

_MOST_CLASSES_FLIPPED = 10
_MOST_CASES_TOLERATED = 1e6  # a node's tolerance grows with its cases, but what chance gains does not


@dataclass(frozen=True)
class Chance:
    """One feature's gain, beside those of each resample."""

    observed: float  # less the margin within which gains are tied
    resampled: Floats

    @classmethod
    def of(cls, search: Search, feature: int, resamples: int, seed: int, check: Callable[[], None]) -> "Chance":
        """Search all cuts of each resample. `check` is called after each."""
        data = search.data
        if data.cluster is not None:
            draw = _flipping_clusters
        else:
            draw = _shuffling_rows if data.frequency is None else _shuffling_counts
        gains = draw(search, feature, np.random.default_rng([seed, 0]))
        observed = next(gains) - search.root().tolerance * min(1.0, _MOST_CASES_TOLERATED / data.cases)
        resampled = []
        for gain in islice(gains, resamples):
            check()
            resampled.append(gain)
        return cls(observed, np.array(resampled))

    def p_value(self, rivals: Floats) -> float:
        """How often these gains, one from each resample, are as large as the observed one."""
        return (1 + int(np.count_nonzero(rivals >= self.observed))) / (1 + len(rivals))


# Each of these yields the observed gain, and then one for each resample, without end.


def _shuffling_rows(search: Search, feature: int, random: np.random.Generator) -> Iterator[float]:
    """Give each row the target of another."""
    problem = search.problem_of(feature)
    entries = problem.entries[0]
    rows = entries & ROW_MASK
    root = search.root()
    work = search.workspace(len(rows))
    yield best_cut(problem, work, root, 0).gain
    shuffled = problem._replace(entries=problem.entries.copy())
    permutation = np.arange(len(rows))
    while True:
        random.shuffle(permutation)
        permute_targets(entries, permutation.take(rows), search.data.labels, shuffled.entries[0])
        yield best_cut(shuffled, work, root, 0).gain


def _shuffling_counts(search: Search, feature: int, random: np.random.Generator) -> Iterator[float]:
    """Give each case the target of another. The cases of one row then have several targets, and an entry for each."""
    data = search.data
    problem = search.problem_of(feature)
    root = search.root()
    pairings = Pairings.of(data)
    work = search.workspace(max(data.rows, pairings.size))
    yield best_cut(problem, work, root, 0).gain
    ranks = np.empty(data.rows, dtype=np.int64)
    ranks[problem.entries[0] & ROW_MASK] = problem.entries[0] >> RANK_SHIFT
    labels = data.labels.astype(np.int64)
    case_weights = problem.weight / data.counts
    while True:
        rows, donors, counts = pairings.draw(random)
        entries: Ints = ranks[rows] << RANK_SHIFT | labels[donors] << CLASS_SHIFT | np.arange(len(rows))
        shuffled = problem._replace(
            entries=np.sort(entries)[None],
            target=problem.target if data.classes else problem.target[donors],
            weight=case_weights[donors] * counts,
            frequency=counts,
        )
        yield best_cut(shuffled, work, root._replace(end=len(rows)), 0).gain


def _flipping_clusters(search: Search, feature: int, random: np.random.Generator) -> Iterator[float]:
    """Mirror the targets of a random half of the clusters about the mean: the wild cluster bootstrap.

    Clusters of different sizes can't swap targets. Mirroring keeps whatever ties a cluster's rows together, and
    leaves no link to the feature that clusters share. A class can't be mirrored but its indicator can, so the
    gain here is in squared error, summed over the classes.
    """
    clusters = search.data.cluster
    assert clusters is not None
    problem = search.problem_of(feature)
    entries = problem.entries & ~(CLASS_MASK << CLASS_SHIFT)
    problem = problem._replace(entries=entries, criterion=SQUARED_ERROR, classes=0)
    work = search.workspace(len(clusters))
    work = work._replace(totals=np.empty(2), sums=np.empty(2), group_sums=np.empty((len(work.group_sums), 2)))
    residuals = _residuals(search)

    def gain_of(target: Floats) -> float:
        mirrored = problem._replace(target=target)
        return best_cut(mirrored, work, describe(mirrored, 0, len(target), 0, work.totals), 0).gain

    signs = np.ones(clusters.max() + 1)
    while True:
        row_signs = signs[clusters]
        yield sum(gain_of(residual * row_signs) for residual in residuals)
        signs = random.choice([-1.0, 1.0], len(signs))


def _residuals(search: Search) -> list[Floats]:
    """The target less its mean; for classes, the indicator of each of the heaviest less its share."""
    data = search.data
    weights = search.weights_in(data.part())
    targets = [search.problem.target]
    if data.classes:
        heaviest = np.argsort(-np.bincount(data.labels, weights), kind="stable")
        # With two classes, one's indicator tells all.
        flipped = heaviest[: _MOST_CLASSES_FLIPPED if data.classes > 2 else 1]
        targets = [(data.labels == label).astype(float) for label in flipped]
    return [target - np.average(target, weights=weights) for target in targets]
