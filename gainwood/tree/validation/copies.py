"""Telling rows that were pasted in twice from separate cases that happen to agree."""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.dataset import Dataset

_LEAST_SHARE_OF_COPIES = 0.01
_FEWEST_COPIES = 5
_FEWEST_DISTINCT_ROWS = 20
_TIMES_CHANCE = 10
_MOST_ROWS_TO_JUDGE_BY = 20_000
_FEWEST_PAIRS_TO_LEARN_FROM = 10


def find_copies(data: Dataset) -> Ints | None:
    """For each row, a number that it shares with its copies, if rows repeat far more than chance would have it.

    The rows must be in canonical order, in which copies are neighbours, and any run of rows is a fair sample.
    """
    assert data.digests is not None
    is_new = np.append(True, data.digests[1:] != data.digests[:-1])
    distinct = int(np.count_nonzero(is_new))
    if data.rows - distinct < max(_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES * data.rows):
        return None
    if distinct < _FEWEST_DISTINCT_ROWS:
        return None
    groups: Ints = np.cumsum(is_new) - 1
    rows = np.arange(min(data.rows, _MOST_ROWS_TO_JUDGE_BY))
    copies = _agreeing_pairs(groups[rows])
    columns = [data.target[rows], *(data.values(feature, rows) for feature in range(len(data.columns)))]
    # A sample keeps copies together, but parts the rows that only nearly agree.
    by_chance = _pairs_by_chance(columns, copies) * data.rows / len(rows)
    return groups if copies > _TIMES_CHANCE * by_chance else None


def _agreeing_pairs(codes: Ints) -> float:
    sizes = np.bincount(codes).astype(float)
    return float((sizes * (sizes - 1)).sum() / 2)


def _pairs_by_chance(columns: list[Floats], copies: float) -> float:
    """How many pairs of rows would agree in every column if none were a copy.

    Columns are taken from the most varied. Each keeps the share of pairs that agree in it anyway, or if more, the
    share that it keeps of the pairs which agree so far and are no copies. So columns that go together count once.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    all_pairs = len(codes[0]) * (len(codes[0]) - 1) / 2
    expected = all_pairs
    so_far = np.zeros(len(codes[0]), dtype=np.int64)
    near_copies = all_pairs - copies
    for column in sorted(codes, key=_agreeing_pairs):
        share = _agreeing_pairs(column) / all_pairs
        if near_copies >= _FEWEST_PAIRS_TO_LEARN_FROM:
            so_far = np.unique(so_far * len(column) + column, return_inverse=True)[1]
            still_near = _agreeing_pairs(so_far) - copies
            share = max(share, still_near / near_copies)
            near_copies = still_near
        expected *= share
    return expected
