"""From the sheets of a workbook, in any format, to a table."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any, NamedTuple

from gainwood.errors import InvalidInput, Remedy, quote, quote_some, suggest
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.cells.text import fold_name, label_text
from gainwood.table.cells.values import to_arrow
from gainwood.table.layout.grid import Grid, build_table, restore_blank_rows
from gainwood.table.layout.header import Header, find_header, head_length
from gainwood.table.layout.rows import Row
from gainwood.table.options import ReadOptions
from gainwood.table.raw import FileFormat, FileLayout, RawTable

_MOST_REMEDIES = 4


class Merge(NamedTuple):
    """Cells that show as one, whose value is in the first. Rows and columns count from 0."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Sheet:
    """Equally long rows of values, from cell A1 on. An empty cell is ""."""

    rows: list[list[Any]]
    merges: list[Merge]


@dataclass(frozen=True)
class Workbook:
    """What each format's reader gives. A sheet is loaded only when it is asked for."""

    format: FileFormat
    names: list[str]
    visible: list[str]
    load: Callable[[str], Sheet]
    notices: Notices = field(default_factory=Notices)


@lru_cache
def padded_width(cell_format: str) -> int:
    """How many digits a format such as `00000` or `000-0000` pads a code to with zeros, or 0 for any other format."""
    shown = re.sub(r"""[-\\" ]""", "", cell_format)
    return len(shown) if re.fullmatch("0{4,20}", shown) else 0


def damaged_workbook() -> InvalidInput:
    return InvalidInput("unreadable_file", "The workbook is damaged. Save it again, as xlsx or CSV.")


def read_workbook(book: Workbook, options: ReadOptions, limits: Limits) -> RawTable:
    """Read the table on the sheet that the options name, or else on the first visible one that has a table.

    A sheet that can't be read is passed over only for a longer one, as a cover is. Otherwise it is likelier to be
    the table that was meant, and its error is raised.
    """
    candidates = book.visible if options.sheet is None else [_find_sheet(book.names, options.sheet)]
    first_error = None
    rows_to_beat = 1 if options.sheet is None else -1
    for name in candidates:
        try:
            sheet = book.load(name)
            if (height := _height(sheet)) <= rows_to_beat:
                continue
            rows_to_beat = height
            raw = _read_sheet(book, name, sheet, options, limits)
        except InvalidInput as error:
            first_error = first_error or _placed(error, book, name)
            continue
        if options.sheet is None and (others := [other for other in book.visible if other != name]):
            message = f"Sheet {quote(name)} was read. Set sheet to read {quote_some(others)}."
            remedies = (Remedy(f"Read sheet {quote(other)}", {"sheet": other}) for other in others[:_MOST_REMEDIES])
            raw.notices.add("other_sheets", message, None, *remedies)
        return raw
    detail = "No sheet of the workbook has a header and a row. Send one that does."
    raise first_error or InvalidInput("empty_table", detail)


def _find_sheet(names: list[str], wanted: str) -> str:
    """The sheet that `wanted` names or numbers."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    by_name = {fold_name(name): name for name in names}
    if sheet := (by_number | by_name).get(fold_name(wanted)):
        return sheet
    raise InvalidInput("unknown_sheet", f"The workbook has no sheet {quote(wanted)}. {suggest(wanted, names)}")


def _placed(error: InvalidInput, book: Workbook, name: str) -> InvalidInput:
    """The error, saying which sheet it is from and what others there are."""
    file = FileLayout(book.format, sheet=name, sheets=tuple(book.names))
    return InvalidInput(error.code, error.detail + file.sheet_hint)


def _height(sheet: Sheet) -> int:
    """How many rows have a filled cell."""
    return sum(map(_has_content, sheet.rows))


def _has_content(row: list[Any]) -> bool:
    return row.count("") < len(row)


def _read_sheet(book: Workbook, name: str, sheet: Sheet, options: ReadOptions, limits: Limits) -> RawTable:
    rows = sheet.rows
    merges = list(_merges_with_values(sheet))
    limits.check_unpacked(_text_size(rows, merges))
    notices = Notices()
    notices.extend(book.notices)
    # The header is found before merged cells are filled, when a merged title is still one cell.
    top_rows = rows[: head_length(options)]
    head = [Row(line, line, [_heading(cell) for cell in row]) for line, row in enumerate(top_rows, 1)]
    header = find_header(head, options, notices)
    # In text, a cell past the last name may be a stray separator's. In a sheet it can only be a column with no name.
    header = replace(header, names=header.names + [""] * (len(rows[0]) - len(header.names)))
    body = rows[header.last_line :]
    limits.check_table(len(body), len(header.names))
    _fill_merges(rows, merges, header)
    columns = [to_arrow([_cell(row[position]) for row in body], options.decimal) for position in range(len(rows[0]))]
    file = FileLayout(book.format, header_row=header.line, sheet=name, sheets=tuple(book.names))
    raw = build_table(header, Grid.under(header, columns, len(body)), file, notices, options)
    if options.keeps_every_row and raw.rows and raw.lines is not None:
        restore_blank_rows(raw, [line for line in raw.blank_lines if line < raw.lines[-1]])
    return raw


def _merges_with_values(sheet: Sheet) -> Iterator[Merge]:
    """The merges that aren't empty, cut off where the sheet's cells end."""
    height = len(sheet.rows)
    width = len(sheet.rows[0]) if height else 0
    cells_left = height * width
    for rows, columns in sheet.merges:
        merge = Merge(range(height)[rows.start : rows.stop], range(width)[columns.start : columns.stop])
        cells_left -= len(merge.rows) * len(merge.columns)
        if cells_left < 0:  # they overlap, and filling them could take any time
            raise damaged_workbook()
        if merge.rows and merge.columns and _value(sheet.rows, merge) != "":
            yield merge


def _value(rows: list[list[Any]], merge: Merge) -> Any:
    return rows[merge.rows.start][merge.columns.start]


def _text_size(rows: list[list[Any]], merges: list[Merge]) -> int:
    """The length of all the sheet's text, once each cell has its own copy."""
    size = sum(len(cell) for row in rows for cell in row if type(cell) is str)
    return size + sum(len(str(_value(rows, merge))) * len(merge.rows) * len(merge.columns) for merge in merges)


def _fill_merges(rows: list[list[Any]], merges: list[Merge], header: Header) -> None:
    """Give each merge under the header its value in all of its cells, in place.

    Merging is also done for looks, so it adds no row and no column, and a note alone on its row stays one cell.
    """
    if not merges:
        return
    filled_counts = [len(row) - row.count("") for row in rows]
    named = {position for position, name in enumerate(header.names) if name}
    filled_from_above = {row for merge in merges for row in merge.rows[1:]}
    for merge in merges:
        is_alone = sum(filled_counts[row] for row in merge.rows) == 1 and merge.rows.start not in filled_from_above
        is_note = is_alone and len(merge.columns) > 1
        if merge.rows.start < header.last_line or is_note:
            continue
        value = _value(rows, merge)
        columns = named.intersection(merge.columns) | {merge.columns.start}
        for row in merge.rows:
            if filled_counts[row]:
                for column in columns:
                    rows[row][column] = value


def _cell(value: Any) -> Any:
    """A sheet's value as `to_arrow` takes it: a date as its midnight, a time as text, and an empty cell as `None`."""
    if isinstance(value, float | bool | int | datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    return str(value) or None


def _heading(value: Any) -> str:
    """A sheet's value as the text of a column name, so that 2024.0 is "2024"."""
    return label_text(value) if isinstance(value, float | bool) else str(value)
