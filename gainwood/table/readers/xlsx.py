"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from datetime import date, datetime, time
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gainwood.errors import InvalidInput, UnsupportedFormat, quote, quote_some, suggest
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.options import ReadOptions
from gainwood.table.raw import FileLayout, RawTable
from gainwood.table.readers.grid import build_table
from gainwood.table.readers.layout import HEAD_ROWS, Row, find_header
from gainwood.table.readers.records import to_arrow
from gainwood.table.text import fold_name, label_text

_FILLED_CELL = re.compile(
    rb"<(?:\w+:)?c\s[^<>]*?"  # a cell's opening tag
    rb"""\br=["']([A-Z]{1,7})([0-9]{1,10})["']"""  # its column letters and row number
    rb"[^<>]*(?<!/)>"  # a tag that closes itself is an empty cell
)
_ERROR_TYPE = b' t="e"'
_ERROR_CELL = re.compile(rb"(<(?:\w+:)?c\b[^<>]{0,200}?)" + _ERROR_TYPE)
_FORMULA_WITHOUT_VALUE = re.compile(rb'(?<!t="str")><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_BLOCK_BYTES = 2**22
_OVERLAP_BYTES = 200  # of each block are searched again with the next, for a tag that lies across both


def read_xlsx(content: bytes, options: ReadOptions, limits: Limits) -> RawTable:
    """Read the table on one sheet of a workbook."""
    notices = Notices()
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        has_errors = _survey(archive, limits, notices)
        workbook = CalamineWorkbook.from_filelike(_with_errors_as_text(archive) if has_errors else io.BytesIO(content))
        sheet = _choose_sheet(workbook, options.sheet, notices)
        rows = workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except (zipfile.BadZipFile, zlib.error, CalamineError, EOFError, RuntimeError, ValueError) as error:
        raise InvalidInput("unreadable_file", "The workbook is damaged. Save it again, as xlsx or CSV.") from error
    top_rows = rows[: HEAD_ROWS + (options.header_row or 0)]
    head = [Row(line, line, [_heading(cell) for cell in row]) for line, row in enumerate(top_rows, 1)]
    header = find_header(head, options.header_row, notices)
    body = rows[header.last_line :]
    limits.check_table(len(body), len(header.names))
    grid = [to_arrow([_cell(row[position]) for row in body], options.decimal) for position in range(len(rows[0]))]
    file = FileLayout("xlsx", header_row=header.line, sheet=sheet, sheets=tuple(workbook.sheet_names))
    return build_table(header, grid, np.arange(len(body)) + header.last_line + 1, file, notices)


def _survey(archive: zipfile.ZipFile, limits: Limits, notices: Notices) -> bool:
    """Scan the workbook's XML before it is loaded, and return whether any cell holds an error such as #N/A.

    Also warns of formulas with no saved value, and checks the extent: one far-off cell makes a sheet take gigabytes.
    """
    if "xl/workbook.xml" not in archive.namelist():
        raise UnsupportedFormat("unsupported_file", "The file is a zip archive, but no xlsx. Send the table inside it.")
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    has_errors = False
    for member in archive.namelist():
        last_row = 0
        last_column = 0
        tail = b""
        with archive.open(member) as stream:
            while block := stream.read(_BLOCK_BYTES):
                block = tail + block
                has_errors |= _ERROR_TYPE in block
                if b"</f>" in block and _FORMULA_WITHOUT_VALUE.search(block):
                    message = "Some formulas have no saved value, so their cells are missing."
                    notices.add("unsaved_formulas", f"{message} Open the workbook in a spreadsheet, and save it.")
                if references := _FILLED_CELL.findall(block):
                    letters, numbers = zip(*references, strict=True)
                    last_row = max(last_row, *map(int, set(numbers)))
                    last_column = max(last_column, *map(_column_number, set(letters)))
                    limits.check_table(last_row - HEAD_ROWS, last_column)
                tail = block[-_OVERLAP_BYTES:]
    return has_errors


def _with_errors_as_text(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy of the workbook whose error cells are marked as text.

    Calamine gives #N/A as an empty cell, and a row of those would be skipped. As text, it is read as in a CSV.
    """
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as changed:
        for name in dict.fromkeys(archive.namelist()):
            changed.writestr(name, _ERROR_CELL.sub(rb'\1 t="str"', archive.read(name)))
    copy.seek(0)
    return copy


def _column_number(letters: bytes) -> int:
    """A column's number from its letters: A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None, notices: Notices) -> str:
    """The sheet that `wanted` names or numbers, or else the first visible one with more than one row."""
    names = workbook.sheet_names
    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        by_name = {fold_name(name): name for name in names}
        if sheet := (by_number | by_name).get(fold_name(wanted)):
            return sheet
        raise InvalidInput("unknown_sheet", f"The workbook has no sheet {quote(wanted)}. {suggest(wanted, names)}")
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheet = next((name for name in visible if workbook.get_sheet_by_name(name).height > 1), None)
    if sheet is None:
        raise InvalidInput("empty_table", "No sheet of the workbook has a header and a row. Send one that does.")
    if others := [name for name in visible if name != sheet]:
        notices.add("other_sheets", f"Sheet {quote(sheet)} was read. Set sheet to read {quote_some(others)}.")
    return sheet


def _cell(value: Any) -> Any:
    """A sheet's value as `to_arrow` takes it: a date as its midnight, and an empty cell as `None`."""
    if isinstance(value, float | bool | int | datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    return str(value) or None


def _heading(value: Any) -> str:
    """A sheet's value as the text of a column name, so that 2024.0 is "2024"."""
    return label_text(value) if isinstance(value, float | bool) else str(value)
