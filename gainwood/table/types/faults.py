"""The errors and warnings about a column's cells, however its type was settled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, Remedy, counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.cells.dates import DateReadings
from gainwood.table.cells.text import Distinct, fold_category, label_text
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema

MOSTLY = 0.8  # the share of its cells that makes a column numbers or dates
MOST_LISTED = 30  # texts in one message
AMBIGUOUS_NUMBER = 'could have a decimal mark or a thousands mark. Set decimal to "." or ",".'
_MAYBE_EITHER_FIRST = 'could have the day or the month first. Set date_order to "dmy" or "mdy".'
_MAYBE_YEAR_FIRST = (
    'could have the year first. If it does, write years with four digits; if not, set date_order to "dmy" or "mdy".'
)
_MOST_LOOKALIKES = 10_000  # beyond this, a column is free text and near twins are no news
_LONGEST_MARKER = 40
_FIX_STRAY = "Fix the cell, or list it in missing_values."


def infinity_error(raw: RawTable, name: str, values: Floats) -> InvalidInput | None:
    """The error for the first infinite value, if there is one."""
    infinite = np.isinf(values)
    if not infinite.any():
        return None
    place = raw.place(name, int(infinite.argmax()))
    complaint = f"is infinite, or too large to hold. {_FIX_STRAY}"
    return InvalidInput("infinite_value", f"{place}: the number {complaint}").about(
        name, np.flatnonzero(infinite), complaint
    )


def date_order_error(
    raw: RawTable, name: str, cells: Distinct, readings: DateReadings, doubtful: Bools
) -> InvalidInput:
    """The error for the first date whose order of day, month and year is in doubt."""
    complaint = _MAYBE_YEAR_FIRST if readings.may_be_year_first[doubtful].all() else _MAYBE_EITHER_FIRST
    return raw.cell_error("ambiguous_date", name, cells.first(doubtful), complaint)


def note_strays(column: Column, raw: RawTable, name: str, cells: Distinct, strays: Bools) -> None:
    """Record the cells that are no number, or no date, in a column of them: a warning, and for some uses an error."""
    if not strays.any():
        return
    kind = "date" if column.schema.type == "date" else "number"
    noun = "time" if column.schema.is_clock else kind
    column.schema = replace(column.schema, has_strays=True)
    column.strays = cells.listed(strays)
    first = cells.first(strays)
    others = [text for text in column.strays if text != first[1]]
    complaint = f"is not a {noun}. {_FIX_STRAY}"
    more = f" The same goes for {quote_some(others, MOST_LISTED)}." if others else ""
    column.stray_error = raw.cell_error(f"not_a_{kind}", name, first, complaint, more)
    if len(column.strays) <= MOST_LISTED and max(map(len, column.strays)) <= _LONGEST_MARKER:
        markers = {"missing_by_column": {name: column.strays}}
        column.stray_error.remedies = [Remedy(f"Take {quote_some(column.strays)} for missing", markers)]
    outcome = f"{counted(cells.count(strays), 'other cell')} became missing: {quote_some(column.strays)}"
    column.notices.append(
        Notice("stray_cells", f"Column {quote(column.name)} holds {noun}s, so {outcome}.", column.name)
    )


def lookalike_notices(schema: ColumnSchema) -> Iterator[Notice]:
    """A warning for each group of categories that differ only in case, width or a final full stop."""
    if len(schema.categories) > _MOST_LOOKALIKES:
        return
    groups = defaultdict(list)
    for text in map(label_text, schema.categories):
        groups[fold_category(text)].append(text)
    for texts in groups.values():
        if len(texts) > 1:
            message = f"Column {quote(schema.name)}: {quote_some(texts)} look alike, but stay separate categories."
            yield Notice("similar_categories", message, schema.name)
