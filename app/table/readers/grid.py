"""From the grid under a header to a table: name the columns, and leave out the rows that aren't data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.arrays import Bools, Ints
from app.errors import InvalidInput, quote_some
from app.notices import Notices
from app.table.numbers import UNITS, NumberReadings, is_number, shared_unit
from app.table.raw import FileLayout, RawTable, check_unique
from app.table.readers.layout import Header, Row
from app.table.readers.records import spell
from app.table.text import MISSING_MARKERS, Distinct, fold_name, narrow

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale?|totaal|sum|summe|summa|suma|somme|gesamt(summe|ergebnis)?|insgesamt|итого)\b.*"
    r"|合計|総計|総数|計|合计|总计|합계"
)
_UNIT = re.compile(r"[(\[].*[)\]]|1/\w+|[^\d\s][^\d]{0,14}[23]?")
_SAMPLE = 20


def build_table(
    header: Header, grid: list[pa.ChunkedArray], lines: Ints, file: FileLayout, notices: Notices
) -> RawTable:
    _check_no_overflow(header, grid, lines)
    named = [(name, n, cells) for n, (name, cells) in enumerate(zip(header.names, grid, strict=False), 1)]
    kept = [(name or f"column_{n}", cells) for name, n, cells in named if name or _filled(cells).any()]
    check_unique([name for name, _ in kept])
    raw = RawTable(dict(kept), len(lines), file, lines, notices=notices)
    _keep_rows(raw, _rows_with_content(raw))
    if raw.rows > 2 and header.line and _is_units_row(raw):
        units = quote_some([cell for cell in _row(raw, 0).cells if cell])
        notices.add("units_row", f"Line {_row(raw, 0).line} holds units ({units}) and was left out.")
        _keep_rows(raw, np.arange(raw.rows) > 0)
    if raw.rows > 1:
        _drop_totals_row(raw)
    return raw


def overflow_error(header: Header, row: int, line: int, cells: int) -> InvalidInput:
    return InvalidInput(
        "row_too_long",
        f"Row {row + 1} (line {line}) has {cells} cells, but the header has {len(header.names)}. "
        "Put quotes round a cell that holds the separator, name every column, or set separator or header_row.",
    )


def _check_no_overflow(header: Header, grid: list[pa.ChunkedArray], lines: Ints) -> None:
    for position in reversed(range(len(header.names), len(grid))):
        if (filled := _filled(grid[position])).any():
            row = int(filled.argmax())
            raise overflow_error(header, row, int(lines[row]), position + 1)


def _filled(cells: pa.ChunkedArray) -> Bools:
    if not pa.types.is_string(cells.type):
        return np.asarray(cells.is_valid())
    return np.asarray(pc.invert(pc.utf8_is_space(cells)).fill_null(False), dtype=bool)


def _rows_with_content(raw: RawTable) -> Bools:
    content = np.zeros(raw.rows, dtype=bool)
    for cells in raw.columns.values():
        if not content.all():
            content |= _filled(cells)
    return content


def _keep_rows(raw: RawTable, kept: Bools) -> None:
    rows = np.flatnonzero(kept)
    if len(rows) == raw.rows or raw.lines is None:
        return
    is_one_run = len(rows) > 0 and rows[-1] - rows[0] < len(rows)
    for name, cells in raw.columns.items():
        raw.columns[name] = cells.slice(int(rows[0]), len(rows)) if is_one_run else cells.filter(kept)
    raw.rows, raw.lines = len(rows), raw.lines[kept]


def _row(raw: RawTable, index: int) -> Row:
    values = (cells[index].as_py() for cells in raw.columns.values())
    line = 0 if raw.lines is None else int(raw.lines[index])
    return Row(line, line, ["" if value is None else spell(value).strip() for value in values])


def _is_units_row(raw: RawTable) -> bool:
    first = _row(raw, 0)
    words = {at: first.cells[at] for at in first.filled if first.cells[at].lower() not in MISSING_MARKERS}
    if first.figures or not words or not all(_UNIT.fullmatch(word) for word in words.values()):
        return False
    below = [_row(raw, index) for index in range(1, min(raw.rows, _SAMPLE))]
    figures = {at for at in words if _only_figures(below, at)}
    others = [word for at, word in words.items() if at not in figures]
    # A row of data with one stray cell has ordinary text in its other columns.
    return bool(figures) and (all(word[0] in "([" for word in others) or len({words[at] for at in figures}) > 1)


def _only_figures(rows: list[Row], at: int) -> bool:
    filled = [row for row in rows if row.cells[at] and row.cells[at].lower() not in MISSING_MARKERS]
    return bool(filled) and all(at in row.figures for row in filled)


def _drop_totals_row(raw: RawTable) -> None:
    last = _row(raw, raw.rows - 1)
    if not any(_TOTAL.fullmatch(fold_name(cell).rstrip(":")) for cell in last.cells):
        return
    numbers = [(cells, text) for cells, text in zip(raw.columns.values(), last.cells, strict=True) if is_number(text)]
    if numbers and all(_is_sum(text, cells[:-1]) for cells, text in numbers):
        raw.notices.add("totals_row", f"Line {last.line} holds the columns' totals and was left out.")
        _keep_rows(raw, np.arange(raw.rows) < raw.rows - 1)
    elif numbers:
        message = (
            f"Line {last.line} is labelled as a total, but doesn't hold the columns' sums, so it was kept as data."
        )
        raw.notices.add("totals_row_kept", message)


def _is_sum(text: str, cells: pa.ChunkedArray) -> bool:
    """With either decimal mark, and allowing for a total that was rounded for display."""
    text = narrow(text).strip(UNITS + " ")
    column = Distinct.of(cells, ())
    parts = NumberReadings.of(column.narrowed, shared_unit(column.narrowed))
    total = NumberReadings.of(pa.array([text]))
    for mark in (".", ","):
        rounding = 0.5 * 10.0 ** -len(text.partition(mark)[2])
        with np.errstate(all="ignore"):
            if np.isclose(np.nansum(column.spread(parts.read(mark))), total.read(mark)[0], 1e-9, rounding):
                return True
    return False
