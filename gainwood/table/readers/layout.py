"""Find the header among the first rows of a text file or a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from gainwood.errors import InvalidInput, counted, quote
from gainwood.notices import Notices
from gainwood.table.readers.likeness import Row, Sample
from gainwood.table.readers.separators import commonest_width
from gainwood.table.text import clean

__all__ = ["HEAD_ROWS", "Header", "Row", "find_header"]

HEAD_ROWS = 200
_LONGEST_PREAMBLE = 40
_SIGNS_OF_A_PREAMBLE = 3


@dataclass(frozen=True)
class Header:
    """The column names, and where they stand. The data starts after `last_line`."""

    names: list[str]  # "" where a column has none
    line: int  # 0 if the file has no header
    last_line: int
    labels: Sequence[Row] | None = None  # the rows between it and the data, if the caller said where that starts


def find_header(head: list[Row], header_row: int | None, notices: Notices, first_data_row: int | None = None) -> Header:
    """The header among a file's first rows: on line `header_row`, made up if that is 0, or guessed if `None`."""
    rows = [row for row in head if row.filled]
    if not rows:
        raise InvalidInput("empty_table", "The file is empty. Send a header and at least one row.")
    if first_data_row is not None:
        return _header_above(rows, header_row, first_data_row, notices)
    if header_row == 0:
        return _numbered_columns(list(dropwhile(lambda row: row.is_comment, rows)) or rows)
    if header_row is not None:
        return _header_on_line(rows, header_row)
    index = _header_index(rows)
    _note_lines_above(rows, index, notices)
    below = [row for row in rows[index + 1 :] if row.cells != rows[index].cells]
    _note_likeness_to_data(rows[index], Sample(below), notices)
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
    return Header([clean(cell) for cell in row.cells[: row.span]], row.line, row.last_line)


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
        index = min(_header_index(rows), len(above) - 1)
        _note_lines_above(rows, index, notices)
        header_row = rows[index].line
    header = _header_on_line(rows, header_row) if header_row else _numbered_columns(rows[len(above) :] or rows)
    labels = [row for row in above if row.line > header.last_line]
    return replace(header, last_line=first_data_row - 1, labels=labels)


def _header_index(rows: list[Row]) -> int:
    """Guess which row is the header: the first that is no title, unless a later one ends a preamble.

    A preamble is what an export writes above its table, such as `Account:,1234`. Its lines have several cells,
    so they look at first like the table's own rows.
    """
    width = _table_width(rows)
    last = len(rows) - 1
    first = next((index for index in range(last) if not _is_title(rows[index], rows[index + 1], width)), last)
    for index in range(first + 1, min(last, first + _LONGEST_PREAMBLE)):
        if rows[index].span >= width and _ends_preamble(rows[first:index], rows[index], Sample(rows[index + 1 :])):
            return index
    return first


def _table_width(rows: list[Row]) -> int:
    """The usual width of the rows. Notes at the top don't count, since they may outnumber a short table's rows."""
    rest = list(dropwhile(lambda row: row.is_comment or (len(row.filled) == 1 and not row.figures), rows))
    return commonest_width(row.span for row in (rest if len(rest) > 1 else rows))


def _is_title(row: Row, next_row: Row, width: int) -> bool:
    """Whether `row` is a lone cell above a wider table, or a comment that can't be the header."""
    if row.is_comment and (next_row.is_comment or row.span < width):
        return True
    # A lone name after an empty cell heads a column, beside an index that has no name.
    is_header_beside_index = row.span == width == 2
    return len(row.filled) == 1 and width > 1 and not is_header_beside_index


def _ends_preamble(above: list[Row], row: Row, data: Sample) -> bool:
    """Whether `row` is the real header of `data`, and the rows `above` it are a preamble.

    Three signs are needed. One is that the row is unlike the data, and one that a blank line sets it apart.
    Up to two come from the rows above: the less they could be the table's own start, the more.
    """
    if not _could_be_header(row, above[0], data):
        return False
    stands_out = bool(data.without_labels().clashing(row)) or (bool(data.novel(row)) and not data.fitting(row))
    is_set_apart = row.line > above[-1].last_line + 1
    return stands_out + is_set_apart + _signs_of_notes(above, row, data) >= _SIGNS_OF_A_PREAMBLE


def _could_be_header(row: Row, top: Row, data: Sample) -> bool:
    """Whether the row could be names, and doesn't leave a column's name to the `top` row, as a row of labels does."""
    if row.values == top.values:
        return False  # the header, pasted in again
    left_to_top = set(top.filled) - set(row.filled) - {0}
    return data.could_be_named_by(row) and not row.is_comment and not any(map(data.is_used, left_to_top))


def _signs_of_notes(above: list[Row], header: Row, data: Sample) -> int:
    """2 if the rows can't be the table's start, 1 if they are more like keys and values, and else 0."""
    if all(row.is_comment or _is_narrower(row, header) for row in above):
        return 2
    if all(row.is_note or _is_narrower(row, header) for row in above):
        return min(len(above), 2)  # a single one could be a header such as `Name:,Age:`
    if any(len(row.filled) > 2 for row in above):
        return 0
    if len(above) == 1:
        return int(bool(above[0].figures) or len(header.filled) == 1)
    figure_columns = data.without_labels().clashing(header)
    are_header_and_data = all(figure_columns <= row.figures for row in above[1:])
    return int(not are_header_and_data)


def _is_narrower(row: Row, header: Row) -> bool:
    """Whether `row` fills fewer cells than `header`. A real header may leave its first column, an index, unnamed."""
    has_unnamed_index = row.span == header.span and row.filled[0] > 0
    return len(row.filled) + has_unnamed_index < len(header.filled)


def _note_lines_above(rows: list[Row], index: int, notices: Notices) -> None:
    if index:
        skipped = f"{counted(index, 'line')} above it, from {quote(rows[0].opening)}, was skipped"
        message = f"The header is on line {rows[index].line}; {skipped}. If that is wrong, set header_row."
        notices.add("lines_above_header", message)


def _note_likeness_to_data(header: Row, data: Sample, notices: Notices) -> None:
    """Warn if the guessed header is more like the rows below it than unlike them."""
    if data.without_labels().clashing(header) or len(data.fitting(header)) <= len(data.novel(header)):
        return
    message = f"Line {header.line} was taken as the header, but it looks like data."
    remedy = "If that is wrong, set header_row to 0."
    if len({header.cells[at].strip() for at in header.filled}) < len(header.filled):
        raise InvalidInput("repeated_column", f"{message} It also repeats a name. Rename one, or set header_row to 0.")
    notices.add("header_looks_like_data", f"{message} {remedy}")
