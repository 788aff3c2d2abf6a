"""Columns that name rows, or name the people and things that rows belong to."""

import re

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import Remedy, quote
from gainwood.table.cells.text import name_in_words
from gainwood.table.schema import Column
from gainwood.table.table import Table
from gainwood.usecases.preparing.rows import Cases

_FEWEST_IDENTIFIERS = 20
_YEARS = range(1800, 2101)
_PROBE_ROWS = 100
_LEAST_SHARE_OF_REPEATS = 0.05
# Names as lower-case words. A pandas index has none in a CSV file, and is "Unnamed: 0" once that is read again.
_NO_NAME = re.compile(r"(?:column|unnamed) \d+|")
_ID = re.compile(
    r"(?:.* )?(?:[phr]?id|[ug]uid)(?: no| number| code)?|id .*|index|idx|row ?names?|serial|no"
    r"|(?!郵便).*番号|.*[^ -~]id"
)
_SUBJECT = re.compile(
    r"(?:patient|subject|participant|respondent|person|customer|client|user|member|student|employee|household|family)"
    r"(?: ?(?:id|no|nr|nbr|num|number|code|key|name))?|(?:患者|世帯|顧客|会員)(?:コード|名)?"
)


def is_named_as_an_id(name: str) -> bool:
    words = name_in_words(name)
    return bool(_SUBJECT.fullmatch(words) or _ID.fullmatch(words))


def identifies_rows(table: Table, column: Column, cases: Cases) -> bool:
    """Whether a column only identifies rows, and so can tell nothing of new ones. It does if it is:

    - text with over half as many distinct values as cases (as rows, if it is named like an id);
    - whole numbers that all differ under no name, or nearly all under a name like an id's;
    - a row counter: consecutive whole numbers, unless each row stands for two or more cases on average.
    """
    filled = table.rows - column.missing_count
    schema = column.schema
    if filled < _FEWEST_IDENTIFIERS or schema.type == "date" or schema.is_clock or schema.full_unit.parts:
        return False
    # In a table of counts, each age or district has one row, and many cases.
    cases_in_a_row = 1.0 if cases.frequency is None else max(cases.count / table.rows, 1.0)
    if schema.type == "categorical":
        return 2 * len(schema.categories) > filled * (1 if is_named_as_an_id(column.name) else cases_in_a_row)
    if (column.values[:_PROBE_ROWS] % 1 > 0).any():
        return False
    has_header = table.raw.file is None or table.raw.file.header_row != 0
    if is_named_as_an_id(column.name) or (has_header and _NO_NAME.fullmatch(name_in_words(column.name))):
        present = column.values[~np.isnan(column.values)]
        most_repeats = _LEAST_SHARE_OF_REPEATS * filled if is_named_as_an_id(column.name) else 1
        return filled - len(np.unique(present)) < most_repeats and not (present % 1).any()
    return cases_in_a_row < 2 and _counts_rows(column.values, filled)


def _counts_rows(values: Floats, filled: int) -> bool:
    """Whether the values are consecutive whole numbers in any order, and not years."""
    low = float(np.fmin.reduce(values))
    high = float(np.fmax.reduce(values))
    if high - low + 1 != filled or (_YEARS[0] <= low and high <= _YEARS[-1]):
        return False
    return np.array_equal(np.sort(values)[:filled], np.floor(low) + np.arange(filled))


def note_repeated_identifiers(table: Table, cases: Cases, taken: set[str]) -> None:
    """Warn of each column, used or not, that is named as an id and repeats: its rows are likely not independent."""
    for name, column in table.columns.items():
        if name in taken or column.schema.type == "date" or not is_named_as_an_id(name):
            continue
        is_counted = np.bincount(cases.rows, minlength=table.rows) > 0  # `out_of` lists a row twice
        values = column.values[is_counted & ~np.isnan(column.values)]
        distinct = len(np.unique(values))
        repeats = len(values) - distinct
        if (
            distinct >= _FEWEST_IDENTIFIERS
            and repeats >= _LEAST_SHARE_OF_REPEATS * len(values)
            and not (values % 1).any()
        ):
            cause = (
                f"Column {quote(name)} looks like an id, and its {distinct:,} values repeat over {len(values):,} rows."
            )
            risk = "Their rows were not held out together, so scores may be too good for new ones."
            remedy = f"{risk} If you will predict for new ones, set cluster to {quote(name)}."
            together = Remedy(f"Keep the rows of each {quote(name)} together", {"cluster": name})
            table.notices.add("repeated_identifier", f"{cause} {remedy}", name, together)
