"""From the grid under a header to a table of named columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Ints
from gainwood.errors import InvalidInput
from gainwood.notices import Notices
from gainwood.table.raw import FileLayout, RawTable, check_unique
from gainwood.table.readers.labels import drop_labels
from gainwood.table.readers.layout import Header
from gainwood.table.readers.margins import drop_totals_row


def build_table(
    header: Header, grid: list[pa.ChunkedArray], lines: Ints, file: FileLayout, notices: Notices
) -> RawTable:
    """Name the grid's columns, and leave out what isn't data: empty unnamed columns, blank rows, labels and totals."""
    _check_no_overflow(header, grid, lines)
    kept = [at for at, name in enumerate(header.names[: len(grid)]) if name or _filled(grid[at]).any()]
    names = [header.names[at] or f"column_{at + 1}" for at in kept]
    check_unique(names)
    columns = {name: grid[at] for name, at in zip(names, kept, strict=True)}
    raw = RawTable(columns, len(lines), file, lines, notices=notices)
    has_content = _rows_with_content(raw)
    raw.blank_lines = lines[~has_content].tolist()
    raw.keep_rows(has_content)
    if header.line:
        drop_labels(raw, [header.names[at] for at in kept], header.labels)
    drop_totals_row(raw, may_be_first=header.labels is None)
    return raw


def overflow_error(header: Header, row: int, line: int, cells: int) -> InvalidInput:
    """The error for a row with more cells than the header has names."""
    return InvalidInput(
        "row_too_long",
        f"Row {row + 1} (line {line}) has {cells} cells, but the header has {len(header.names)}. "
        "Put quotes round a cell that holds the separator, name every column, or set separator or header_row.",
    )


def _check_no_overflow(header: Header, grid: list[pa.ChunkedArray], lines: Ints) -> None:
    """Refuse a grid with a filled cell to the right of the header's last name."""
    for position in reversed(range(len(header.names), len(grid))):
        if (filled := _filled(grid[position])).any():
            row = int(filled.argmax())
            raise overflow_error(header, row, int(lines[row]), position + 1)


def _filled(cells: pa.ChunkedArray) -> Bools:
    """Which cells are neither null nor white space."""
    if not pa.types.is_string(cells.type):
        return np.asarray(cells.is_valid())
    return np.asarray(pc.invert(pc.utf8_is_space(cells)).fill_null(False), dtype=bool)


def _rows_with_content(raw: RawTable) -> Bools:
    """Which rows have a filled cell."""
    content = np.zeros(raw.rows, dtype=bool)
    for cells in raw.columns.values():
        if not content.all():
            content |= _filled(cells)
    return content
