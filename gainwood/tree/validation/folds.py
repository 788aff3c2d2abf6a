"""Dealing rows into folds, and running learners on them."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from gainwood.arrays import Bools, Ints
from gainwood.progress import Progress
from gainwood.threads import parallel_map
from gainwood.tree.dataset import Dataset

Trial = TypeVar("Trial")
# Learns from a fold's training rows and tries the result on its test rows, reporting the share done.
Learner: TypeAlias = Callable[["Fold", Callable[[float], None]], Trial]

_REGRESSION_STRATA = 10
_DEALS_OF_SMALL_TABLES = 4  # there one deal of folds is too noisy to choose by, and more cost little
_SMALL_TABLE_ROWS = 5_000
_SMALL_TABLE_CELLS = 200_000
_MOST_CELLS_FOR_PARALLEL_FOLDS = 5_000_000  # each fold at work holds its own copy of the table


@dataclass(frozen=True)
class Fold:
    """The rows to learn from, and the rows to test on. The folds of one deal share `part_of_row`."""

    part_of_row: Ints
    tested_part: int

    @property
    def is_training(self) -> Bools:
        is_training: Bools = self.part_of_row != self.tested_part
        return is_training

    @property
    def test_rows(self) -> Ints:
        return np.flatnonzero(self.part_of_row == self.tested_part)


def deal_folds(data: Dataset, count: int, seed: int, most_deals: int = _DEALS_OF_SMALL_TABLES) -> list[Fold]:
    """`count` folds, or for a small table several deals of so many. Each deal tests every row once."""
    random = np.random.default_rng(seed)
    is_small = data.rows <= _SMALL_TABLE_ROWS and data.cells <= _SMALL_TABLE_CELLS
    deals = [_deal(data, count, random) for _ in range(min(most_deals, _DEALS_OF_SMALL_TABLES) if is_small else 1)]
    return [Fold(part_of_row, part) for part_of_row in deals for part in range(count)]


def _deal(data: Dataset, count: int, random: np.random.Generator) -> Ints:
    """Each row's part. Every class, or every decile of the target, is spread evenly."""
    shuffled = random.permutation(data.rows)
    strata = data.labels
    if not data.classes:
        deciles = np.quantile(data.target, np.linspace(0, 1, _REGRESSION_STRATA + 1)[1:-1])
        strata = np.searchsorted(deciles, data.target).astype(np.int16)
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    part_of_row = np.empty(data.rows, dtype=np.int64)
    part_of_row[by_stratum] = np.arange(data.rows) % count
    return part_of_row


def cross_validate(
    learners: Sequence[Learner[Trial]], folds: list[Fold], cells: int, progress: Progress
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
    return [trials[start : start + len(folds)] for start in range(0, len(pairs), len(folds))]
