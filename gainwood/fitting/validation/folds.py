"""Dealing rows into folds, and running learners on them."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, TypeVar

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.model.families.amounts import deciles
from gainwood.progress import Progress
from gainwood.threads import parallel_map

Trial = TypeVar("Trial")
# Learns from a fold's training rows and tries the result on its test rows, reporting the share done.
Run: TypeAlias = Callable[["Fold", Callable[[float], None]], Trial]

MOST_DEALS = 4  # in a small table one deal of folds is too noisy to choose by, and more cost little
_SMALL_TABLE_ROWS = 5_000
_SMALL_TABLE_CELLS = 200_000
_MOST_CELLS_FOR_PARALLEL_FOLDS = 5_000_000  # each fold at work holds its own copy of the table


class Fold(Protocol):
    """The rows to learn from, and the rows to test on. They are worked out on demand, since folds may be many."""

    def training(self) -> Subset: ...

    def test(self) -> Subset: ...


@dataclass(frozen=True)
class _FoldOfRows:
    """One block of rows is tested. The rest are learned from, or in time only those before it."""

    data: Dataset
    block_of_row: Ints
    tested: int

    def training(self) -> Subset:
        is_training = self.block_of_row != self.tested if self.data.time is None else self.block_of_row < self.tested
        return self.data.subset(np.flatnonzero(is_training))

    def test(self) -> Subset:
        return self.data.subset(np.flatnonzero(self.block_of_row == self.tested))


@dataclass(frozen=True)
class _FoldOfCases:
    """Some of each row's cases are tested, and the rest are learned from."""

    data: Dataset
    tested: Floats

    def training(self) -> Subset:
        return self.data.subset_of_cases(self.data.counts - self.tested)

    def test(self) -> Subset:
        return self.data.subset_of_cases(self.tested)


def most_folds(data: Dataset) -> int:
    """How many folds the rows allow: one for each case or cluster, or for each time after the first."""
    if data.time is not None:
        return len(np.unique(data.time)) - 1
    return data.cases // data.bundle if data.cluster is None else int(data.cluster.max()) + 1


def deal_folds(data: Dataset, count: int, seed: int, most_deals: int = MOST_DEALS) -> list[Fold]:
    """`count` folds, or for a small table several deals of so many. A deal tests no case twice."""
    if data.time is not None:
        blocks = _blocks_in_time(data.time, data.counts, count + 1)
        return [_FoldOfRows(data, blocks, block) for block in range(1, count + 1)]
    random = np.random.default_rng(seed)
    width = max(len(data.columns), data.classes)
    is_small = data.cases <= _SMALL_TABLE_ROWS and data.cases * width <= _SMALL_TABLE_CELLS
    folds: list[Fold] = []
    for _ in range(min(most_deals, MOST_DEALS) if is_small else 1):
        if data.cluster is None and data.frequency is not None:
            folds += [_FoldOfCases(data, tested) for tested in _deal_cases(data, count, random)]
        else:
            blocks = _deal_rows(data, count, random) if data.cluster is None else _deal_clusters(data, count, random)
            folds += [_FoldOfRows(data, blocks, block) for block in range(count)]
    return folds


def _deal(strata: Ints, count: int, random: np.random.Generator) -> Ints:
    """A block for each of some things, at random, with each stratum spread evenly."""
    shuffled = random.permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    blocks = np.empty(len(strata), dtype=np.int64)
    blocks[by_stratum] = np.arange(len(strata)) % count
    return blocks


def _deal_rows(data: Dataset, count: int, random: np.random.Generator) -> Ints:
    """Each row's block. Every class, or every decile of the target, is spread evenly."""
    return _deal(data.family.strata(data.target), count, random)


def _deal_clusters(data: Dataset, count: int, random: np.random.Generator) -> Ints:
    """Each row's block, the same within a cluster. Clusters are spread evenly by their mean target."""
    assert data.cluster is not None
    means = np.bincount(data.cluster, data.target) / np.bincount(data.cluster)
    strata = np.rint(means).astype(np.int64) if data.classes > 2 else deciles(means)
    return _deal(strata, count, random)[data.cluster]


def _deal_cases(data: Dataset, count: int, random: np.random.Generator) -> list[Floats]:
    """For each block, how many of each row's cases fall in it, as if each case, or each bundle, were dealt alone.

    Even shares would make every fold a copy of the table, and a tree that learned its noise would pass.
    """
    left = data.counts.astype(np.int64) // data.bundle
    blocks = []
    for block in range(count):
        dealt = random.binomial(left, 1 / (count - block))
        # With few cases a block could get none, or leave none for those to come.
        if not dealt.any() or left.sum() - dealt.sum() < count - block - 1:
            dealt = (np.arange(len(left)) == random.choice(len(left), p=left / left.sum())).astype(np.int64)
        blocks.append(dealt.astype(float) * data.bundle)
        left = left - dealt
    return blocks


def _blocks_in_time(times: Floats, counts: Floats, count: int) -> Ints:
    """Each row's block, from the earliest, of about as many cases each. Rows of one time share a block."""
    _, time_of_row = np.unique(times, return_inverse=True)
    cases_so_far = np.cumsum(np.bincount(time_of_row, counts))
    later_blocks = np.arange(1, count)
    starts = np.searchsorted(cases_so_far, cases_so_far[-1] * later_blocks / count, side="right")
    # Each block gets at least one time, however unevenly the cases fall.
    spare = np.clip(starts - later_blocks, 0, len(cases_so_far) - count)
    return np.searchsorted(np.maximum.accumulate(spare) + later_blocks, time_of_row, side="right")


def cross_validate(
    learners: Sequence[Run[Trial]], folds: list[Fold], cells: int, progress: Progress
) -> list[list[Trial]]:
    """For each learner, its trial on each fold. `cells` is the size of what a learner copies for one fold."""
    pairs = list(itertools.product(learners, folds))
    done = np.zeros(len(pairs))

    def run(index: int) -> Trial:
        def report(share: float) -> None:
            done[index] = share
            progress("validating", float(done.mean()))

        learner, fold = pairs[index]
        return learner(fold, report)

    trials = parallel_map(run, range(len(pairs)), cells if cells <= _MOST_CELLS_FOR_PARALLEL_FOLDS else 0)
    return [trials[at * len(folds) : (at + 1) * len(folds)] for at in range(len(learners))]
