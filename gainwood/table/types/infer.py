"""Work out a column's type, from all of its cells."""

import pyarrow as pa

from gainwood.table.cells.text import Distinct
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column
from gainwood.table.types import categories, dated
from gainwood.table.types.numeric import Numeric


def infer(raw: RawTable, name: str, options: ReadOptions, must_be_numeric: bool = False) -> Column:
    """The column as numbers if most cells are numbers, else as dates if most are dates, else as categories."""
    cells = raw.columns[name]
    if pa.types.is_timestamp(cells.type) and not must_be_numeric:
        return dated.of_timestamps(name, cells)
    numeric = Numeric(raw, name, options, must_be_numeric)
    column = numeric.at_once()
    if column and not numeric.merges_codes(column):
        return column

    every = Distinct.of(cells, options.missing_values)
    filled = every.without_markers()
    has_only_markers = len(every.texts) > 0 and len(filled.texts) == 0
    if column is None and (must_be_numeric or not has_only_markers):
        column = numeric.from_texts(filled)
        if column and not numeric.merges_codes(column):
            return column
        if column is None and (dates := dated.of_texts(raw, name, filled, options.date_order)):
            return dates
    column = categories.of_texts(raw, name, every)
    column.notices += numeric.notices
    return column
