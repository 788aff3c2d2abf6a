"""Find the header among the first rows of a text file or a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from gainwood.errors import InvalidInput, Remedy, counted, quote
from gainwood.notices import Notices
from gainwood.table.cells.text import clean
from gainwood.table.layout.likeness import DataRows
from gainwood.table.layout.preamble import header_index
from gainwood.table.layout.rows import Row
from gainwood.table.options import ReadOptions

HEAD_ROWS = 200


@dataclass(frozen=True)
class Header:
    """The column names, and where they stand. The data starts after `last_line`."""

    names: list[str]  # "" where a column has none
    line: int  # 0 if the file has no header
    last_line: int
    labels: Sequence[Row] | None = None  # the rows between it and the data, if the caller said where that starts
    as_sent: Sequence[str] = ()  # the names, before they were trimmed
    rows_above: int = 0  # of a file that is read in pieces: the rows of data up to `last_line`


def head_length(options: ReadOptions) -> int:
    """How many of a file's first lines `find_header` needs."""
    return HEAD_ROWS + (options.first_data_row or options.header_row or 0)


def find_header(head: list[Row], options: ReadOptions, notices: Notices) -> Header:
    """The header among a file's first rows: on line `header_row`, made up if that is 0, or guessed if `None`."""
    header_row = options.header_row
    rows = [row for row in head if row.filled]
    if not rows:
        raise InvalidInput("empty_table", "The file is empty. Send a header and at least one row.")
    if options.first_data_row is not None:
        return _header_above(rows, header_row, options.first_data_row, notices)
    if header_row == 0:
        return _numbered_columns(list(dropwhile(lambda row: row.is_comment, rows)) or rows)
    if header_row is not None:
        return _header_on_line(rows, header_row)
    index = header_index(rows)
    _note_lines_above(rows, index, notices)
    below = [row for row in rows[index + 1 :] if row.cells != rows[index].cells]
    _check_line_end(rows[index], DataRows(below))
    _note_likeness_to_data(rows[index], DataRows(below), notices)
    return _header_on_line(rows, rows[index].line)


def _numbered_columns(rows: list[Row]) -> Header:
    """A made-up header for rows that have none."""
    width = max(row.span for row in rows)
    return Header([f"column_{number}" for number in range(1, width + 1)], line=0, last_line=rows[0].line - 1)


def _header_on_line(rows: list[Row], line: int) -> Header:
    row = next((row for row in rows if row.line == line), None)
    if row is None:
        detail = f"Line {line} is empty or starts no row. Set header_row to the line with the column names."
        raise InvalidInput("invalid_header", detail)
    return Header([clean(cell) for cell in row.cells[: row.span]], row.line, row.last_line, as_sent=row.cells)


def _header_above(rows: list[Row], header_row: int | None, first_data_row: int, notices: Notices) -> Header:
    """The header of data that starts on a given line. With no row above that line, the columns are numbered."""
    above = [row for row in rows if row.line < first_data_row]
    if header_row and header_row >= first_data_row:
        detail = f"first_data_row is {first_data_row}, but the header is on line {header_row}. Set it to a later line."
        raise InvalidInput("conflicting_options", detail)
    if above and above[-1].last_line >= first_data_row:
        detail = f"Line {first_data_row} is inside a quoted cell. Set first_data_row to a line that starts a row."
        raise InvalidInput("invalid_header", detail)
    if header_row is None and above:
        index = min(header_index(rows), len(above) - 1)
        _note_lines_above(rows, index, notices)
        header_row = rows[index].line
    header = _header_on_line(rows, header_row) if header_row else _numbered_columns(rows[len(above) :] or rows)
    labels = [row for row in above if row.line > header.last_line]
    return replace(header, last_line=first_data_row - 1, labels=labels)


def _note_lines_above(rows: list[Row], index: int, notices: Notices) -> None:
    if index:
        verb = "was" if index == 1 else "were"
        skipped = f"{counted(index, 'line')} above it, from {quote(rows[0].opening)}, {verb} skipped"
        message = f"The header is on line {rows[index].line}; {skipped}. If that is wrong, set header_row."
        notices.add("lines_above_header", message)


def _check_line_end(header: Row, data: DataRows) -> None:
    """Refuse a header that runs on into the first row. Where its last name ends, only the file's owner can tell.

    town,size,rentOslo,18,900    twice as wide as the rows, and its second half is like them
    Bergen,20,950
    """
    width = max((len(row.cells) for row in data.rows), default=0)
    if width < 2 or len(header.cells) not in (2 * width - 1, 2 * width):
        return
    second_half = Row(header.line, header.last_line, ["", *header.cells[1 - width :]])
    if data.fitting(second_half) and not data.clashing(second_half):
        cause = (
            f"The header on line {header.line} seems to run on into the first row, at {quote(header.cells[width - 1])}"
        )
        remedy = f"Put a line end after its last name. If all its cells are names, set header_row to {header.line}."
        raise InvalidInput("invalid_header", f"{cause}. {remedy}")


def _note_likeness_to_data(header: Row, data: DataRows, notices: Notices) -> None:
    """Warn if the guessed header is more like the rows below it than unlike them."""
    if data.without_labels().clashing(header) or len(data.fitting(header)) <= len(data.novel(header)):
        return
    message = f"Line {header.line} was taken as the header, but it looks like data."
    remedy = "If that is wrong, set header_row to 0."
    if len({header.cells[at].strip() for at in header.filled}) < len(header.filled):
        raise InvalidInput("repeated_column", f"{message} It also repeats a name. Rename one, or set header_row to 0.")
    notices.add(
        "header_looks_like_data", f"{message} {remedy}", None, Remedy("Read it with no header", {"header_row": 0})
    )
