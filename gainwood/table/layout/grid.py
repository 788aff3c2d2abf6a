"""From the grid under a header to a table of named columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Ints
from gainwood.errors import InvalidInput, counted
from gainwood.notices import Notices
from gainwood.table.layout.header import Header
from gainwood.table.layout.labels import drop_labels
from gainwood.table.layout.margins import drop_closing_notes, drop_totals_row
from gainwood.table.layout.names import name_columns
from gainwood.table.layout.rows import Row
from gainwood.table.options import ReadOptions
from gainwood.table.raw import FileLayout, RawTable


@dataclass(frozen=True)
class Grid:
    """The cells under a header, column by column."""

    columns: list[pa.ChunkedArray]
    lines: Ints  # where each row starts in the file
    blank_lines: list[int] = field(default_factory=list)  # those that the reader has already skipped
    long_lines: dict[int, int] = field(default_factory=dict)  # the cells in each row that the reader has cut short

    @classmethod
    def under(cls, header: Header, columns: list[pa.ChunkedArray], rows: int) -> "Grid":
        """A grid with a row on each line after the header."""
        return cls(columns, np.arange(rows) + header.last_line + 1)


def build_table(
    header: Header, grid: Grid, file: FileLayout, notices: Notices, options: ReadOptions, is_last: bool = True
) -> RawTable:
    """Name the grid's columns. Leave out what isn't data: empty unnamed columns, blank rows, labels, notes, totals.

    Notes close only the last piece of a file.
    """
    long_lines = grid.long_lines | _overflowing(header, grid, options.skips_bad_rows)
    named = zip(header.names, grid.columns, strict=False)
    kept = [position for position, (name, cells) in enumerate(named) if name or _filled(cells).any()]
    # The columns go by their positions at first, since the labels under the header may be needed to name them.
    columns = {str(position): grid.columns[position] for position in kept}
    raw = RawTable(columns, len(grid.lines), file, grid.lines, long_lines=long_lines, notices=notices)
    raw.note_sent_names(header.as_sent)
    has_content = _rows_with_content(raw)
    raw.blank_lines = grid.blank_lines + grid.lines[~has_content].tolist()
    raw.keep_rows(has_content)
    labels: Sequence[Row] = ()
    if header.line:
        given = None if header.labels is None else [row.only(kept) for row in header.labels]
        labels = drop_labels(raw, [header.names[position] for position in kept], given)
    raw.columns = dict(zip(name_columns(header, kept, labels, raw), raw.columns.values(), strict=True))
    raw.labels = [label.cells for label in labels]
    if labels:
        raw.blank_lines = [line for line in raw.blank_lines if line > labels[-1].line]
    if is_last:
        drop_closing_notes(raw)
    if not options.keeps_every_row:
        drop_totals_row(raw, may_be_first=header.labels is None)
    return raw


def restore_blank_rows(raw: RawTable, lines: Sequence[int]) -> None:
    """Put a row of missing cells back on each of these blank lines."""
    if not lines or raw.lines is None:
        return
    every_line = np.concatenate([raw.lines, lines])
    order = np.argsort(every_line)
    places = pa.array(order, mask=order >= raw.rows)
    raw.columns = {name: cells.take(places) for name, cells in raw.columns.items()}
    raw.lines = every_line[order]
    raw.rows = len(order)
    raw.blank_lines = sorted(set(raw.blank_lines).difference(lines))


def overflow_error(width: int, row: int, line: int, cells: int) -> InvalidInput:
    """The error for a row with more cells than the header has names."""
    return InvalidInput(
        "row_too_long",
        f"Row {row + 1} (line {line}) has {cells} cells, but the header has {width}. "
        "Put quotes round a cell that holds the separator, name every column, or set separator or header_row. "
        "To go on without such rows, set bad_rows to skip.",
    )


def drop_long_rows(raw: RawTable) -> None:
    """Leave out the rows that had more cells than the header, with a warning."""
    if raw.lines is None or not (is_long := np.isin(raw.lines, list(raw.long_lines))).any():
        return
    rows = counted(int(is_long.sum()), "row")
    raw.notices.add(
        "long_rows", f"Left out {rows} with more cells than the header, first on line {raw.lines[is_long][0]}."
    )
    raw.keep_rows(~is_long)


def _overflowing(header: Header, grid: Grid, is_allowed: bool) -> dict[int, int]:
    """How many cells there are on each line that has a filled one to the right of the header's last name."""
    spans: dict[int, int] = {}
    for position in reversed(range(len(header.names), len(grid.columns))):
        rows = np.flatnonzero(_filled(grid.columns[position]))
        if len(rows) and not is_allowed:
            raise overflow_error(
                len(header.names), header.rows_above + int(rows[0]), int(grid.lines[rows[0]]), position + 1
            )
        spans = dict.fromkeys(grid.lines[rows].tolist(), position + 1) | spans
    return spans


def _filled(cells: pa.ChunkedArray) -> Bools:
    """Which cells are neither null nor white space."""
    if not pa.types.is_string(cells.type):
        return np.asarray(cells.is_valid())
    return np.asarray(pc.invert(pc.utf8_is_space(cells)).fill_null(False), dtype=bool)


def _rows_with_content(raw: RawTable) -> Bools:
    """Which rows have a filled cell."""
    content = np.zeros(raw.rows, dtype=bool)
    for cells in raw.columns.values():
        if content.all():
            break
        content |= _filled(cells)
    return content
