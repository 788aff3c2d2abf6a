"""Telling cases that are copies of one another from separate cases that happen to agree.

A copy in a fold's training rows gives its original's answer away, whether it is a row of its own or part of a count.
So counts and written-out rows are judged by the same rule.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset, row_hashes
from gainwood.model.scores import sums_by

_LEAST_SHARE_OF_COPIES = 0.01
_FEWEST_COPIES = 5
_FEWEST_DISTINCT_ROWS = 20
_TIMES_CHANCE = 10
_MOST_ROWS_TO_JUDGE_BY = 20_000
_FEWEST_NEAR_PAIRS = 5


def with_copies_together(data: Dataset) -> Dataset | None:
    """The data, marked so that copies share a fold, if cases repeat far more than chance would have it.

    The rows must be in canonical order, in which any run of them is a fair sample.
    """
    groups = _equal_rows(data)
    cases = sums_by(groups, data.frequency)  # in each group
    if len(cases) < _FEWEST_DISTINCT_ROWS or data.cases - len(cases) < _FEWEST_COPIES:
        return None
    # Chance never makes every count a multiple of one number: the whole table was pasted in so often.
    pastings = int(np.gcd.reduce((cases if data.frequency is None else data.frequency).astype(np.int64)))
    if _agree_beyond_chance(data, groups, pastings):
        return replace(data, cluster=groups, are_clusters_copies=True)
    if pastings == 1:
        return None
    if data.frequency is None:
        return replace(data, cluster=np.arange(data.rows) // pastings)
    return replace(data, bundle=pastings)


def _equal_rows(data: Dataset) -> Ints:
    """For each row, a number from 0 that it shares with the rows whose cases are like its own in every way."""
    assert data.digests is not None
    if data.frequency is None:  # equal rows are then neighbours
        return np.append(0, np.cumsum(data.digests[1:] != data.digests[:-1]))
    features = (data.values(feature) for feature in range(len(data.columns)))
    hashes = row_hashes(chain([data.target, data.weights / data.frequency], features))
    return np.unique(hashes, return_inverse=True)[1]


def _agree_beyond_chance(data: Dataset, groups: Ints, pastings: int) -> bool:
    """Whether, in the table pasted in only once, many cases equal another, and far more than would by chance."""
    cases = data.cases / pastings
    if cases - (groups.max() + 1) < max(_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES * cases):
        return False
    sampled = slice(_MOST_ROWS_TO_JUDGE_BY * pastings)
    _, rows, group_of_row = np.unique(groups[sampled], return_index=True, return_inverse=True)
    counts = sums_by(group_of_row, data.counts[sampled]) / pastings
    columns = [data.target[rows], *(data.values(feature, rows) for feature in range(len(data.columns)))]
    # A sample keeps equal rows together, but parts the rows that only nearly agree.
    by_chance = _pairs_by_chance(columns, counts) * cases / counts.sum()
    return bool(_pairs(counts) > _TIMES_CHANCE * by_chance)


def _pairs(counts: Floats) -> float:
    """The pairs of cases that lie within one group, given how many each group has."""
    return float((counts * (counts - 1)).sum() / 2)


def _agreeing_pairs(values: Ints, counts: Floats) -> float:
    """The pairs of cases that have the same value, given each row's value and its cases."""
    return _pairs(sums_by(np.unique(values, return_inverse=True)[1], counts))


def _pairs_by_chance(columns: list[Floats], counts: Floats) -> float:
    """How many pairs of cases would agree in every column if none were a copy. Each row has `counts` of them.

    That is at least what independent columns would give. Columns seldom are independent, and the pairs that differ
    in one column alone show how far from it: had chance made the equal pairs, it would have made such pairs too.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    all_pairs = _pairs(counts.sum(keepdims=True))
    shares = [_agreeing_pairs(column, counts) / all_pairs for column in codes]
    expected = all_pairs * float(np.prod(shares))

    random = np.random.default_rng(0)
    cell_hashes = [random.integers(2**63, size=column.max() + 1)[column] for column in codes]
    whole_hashes = np.bitwise_xor.reduce(cell_hashes)
    for hashes, share in zip(cell_hashes, shares, strict=True):
        near_pairs = _agreeing_pairs(whole_hashes ^ hashes, counts) - _pairs(counts)
        if near_pairs >= _FEWEST_NEAR_PAIRS and share < 1:
            expected = max(expected, near_pairs * share / (1 - share))
    return expected
