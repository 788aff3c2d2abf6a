"""Noticing a table of counts that is being read as one case to a row."""

import math
import re

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import Remedy, quote
from gainwood.fitting.dataset import Dataset
from gainwood.notices import Notices
from gainwood.table.cells.text import name_in_words

_MOST_CELLS = 100_000  # published tables are smaller, and larger ones would pay for the check
_COUNT = re.compile(r"n|num|number|counts?|freq|frequency|cases|(?:人数|件数|度数|頻度)(?: [人件])?")
# The highest probability of all rows differing by chance at which to warn: with a name like `count`, and without.
_MOST_CHANCE_IF_NAMED = 0.5
_MOST_CHANCE = 0.01


def note_possible_counts(data: Dataset, notices: Notices) -> None:
    """Warn of a feature that seems to count the cases in each combination of the other features and the target."""
    if data.cells > _MOST_CELLS or len(data.columns) < 2:
        return
    candidates = [at for at, schema in enumerate(data.schemas) if schema.type == "numeric" and _can_count(data, at)]
    if not candidates:
        return
    # Missing values are one more level.
    levels = [np.unique(column) for column in (*data.columns, data.target)]
    for feature in sorted(candidates, key=lambda at: not _is_named_as_a_count(data.schemas[at].name)):
        name = data.schemas[feature].name
        other_sizes = [len(values) for at, values in enumerate(levels) if at != feature]
        if _could_be_tabulated(data.rows, other_sizes, name) and _rows_all_differ(data, levels, feature):
            cause = f"Column {quote(name)} looks like a count of cases: no two rows agree in all the other columns."
            remedy = f"Each row was taken as one case. If it stands for that many, set frequency to {quote(name)}."
            as_counts = Remedy(f"Read {quote(name)} as counts", {"frequency": name})
            notices.add("possible_counts", f"{cause} {remedy}", name, as_counts)
            return


def _is_named_as_a_count(name: str) -> bool:
    return bool(_COUNT.fullmatch(name_in_words(name)))


def _can_count(data: Dataset, feature: int) -> bool:
    """Whether every row has a whole number, zero or more, and they are more than a constant or a flag."""
    values = data.columns[feature]
    is_varied = values.max() > max(values.min(), 1)
    return bool(is_varied and values.min() >= 0 and (values == np.floor(values)).all())


def _could_be_tabulated(rows: int, sizes: list[int], name: str) -> bool:
    """Whether it would be suspicious for all rows to differ, in columns that have `sizes` distinct values each.

    As in the birthday problem, rows drawn evenly from m combinations all differ with probability Π (1 − i/m), over
    i < rows. That must be small. Unless the column's `name` suggests a count, over half of the combinations must also
    occur: a table with one row for each shop and month has no repeats either, but has only one target value for each.
    """
    if max(sizes) > math.ceil(rows / 2):
        return False
    combinations = math.prod(sizes)
    if not rows <= combinations <= rows**2:  # beyond the square, most sets of rows would all differ
        return False
    chance = float(np.prod(1 - np.arange(rows) / combinations))
    if _is_named_as_a_count(name):
        return chance <= _MOST_CHANCE_IF_NAMED
    return chance <= _MOST_CHANCE and 2 * rows > combinations


def _rows_all_differ(data: Dataset, levels: list[Floats], left_out: int) -> bool:
    """Whether no two rows agree in the target and in every feature but one."""
    combination = np.zeros(data.rows, dtype=np.int64)
    for at, column in enumerate((*data.columns, data.target)):
        if at != left_out:
            combination = combination * len(levels[at]) + np.searchsorted(levels[at], column)
    return len(np.unique(combination)) == data.rows
