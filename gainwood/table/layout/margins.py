"""Rows at a table's edges that aren't data: totals, footnotes, and the notes that close a publication."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gainwood.arrays import Floats
from gainwood.errors import counted, quote
from gainwood.table.cells.numbers import UNITS, NumberReadings, is_number, shared_unit
from gainwood.table.cells.text import Distinct, fold_name, narrow
from gainwood.table.layout.likeness import SAMPLE_ROWS, DataRows
from gainwood.table.layout.rows import Row, text_row
from gainwood.table.raw import RawTable

_TOTAL = re.compile(
    r"((grand|sub) ?)?(total[set]?|totaal|sum|summe|summa|suma|somme|gesamt(summe|ergebnis)?|insgesamt)\b.*"
    r"|all|overall|razem|toplam|yhteensä|celkem|összesen|i alt|итого|всего|合計|総計|全体|総数|計|合计|总计|합계"
)
_RULE = re.compile(r"_{5,}|-{5,}|={5,}")
_LEADERS = re.compile(r"^[.…\s]*[.…](?![0-9])\s*|\s*(?:\.\.|…)[.…\s]*$")
_MOST_ROUNDING = 1e-3  # of a total whose terms were each rounded
_MOST_FOOTNOTES = 10
_MOST_CLOSING_NOTES = 100
_MOST_TEXTS_IN_A_NOTE = 2  # its mark and its words, which a merge may repeat across the row
_ROWS_TO_SUM_ON_SUSPICION = range(4, 10_000)  # fewer add up by chance; more take time


def drop_closing_notes(raw: RawTable) -> None:
    """Leave out the sources and notes under a table of figures, with a warning.

    They open with a rule, or with a blank line and a lone cell such as `Source:`, and no row from there on is like
    the data. A table of words alone keeps them, since its rows can't be told from notes.
    """
    starts = [index for index in _rows_set_apart(raw) if _opens_notes(text_row(raw, index))]
    if not starts:
        return
    data = DataRows([text_row(raw, index) for index in range(min(starts[0], SAMPLE_ROWS))])
    if not any(map(data.holds_figures, range(len(raw.columns)))):
        return
    from_the_end = reversed(range(starts[0], raw.rows))
    last_data_row = next((index for index in from_the_end if not _could_be_note(text_row(raw, index), data)), 0)
    if (start := next((index for index in starts if index > last_data_row), None)) is None:
        return
    first = text_row(raw, start)
    notes = f"{counted(raw.rows - start, 'row')} of notes, from line {first.line} ({quote(first.opening)})"
    raw.notices.add("closing_notes", f"Left out {notes}. If they are data, remove that line.")
    end_of_data = text_row(raw, start - 1).line
    raw.blank_lines = [line for line in raw.blank_lines if line < end_of_data]
    raw.keep_rows(np.arange(raw.rows) < start)


def _rows_set_apart(raw: RawTable) -> list[int]:
    """The indexes of the last rows that follow a blank line or are a rule, such as `-----`. Most files have none."""
    if raw.lines is None or len(raw.columns) < 2:
        return []
    first = max(raw.rows - _MOST_CLOSING_NOTES, 1)
    blank_lines = set(raw.blank_lines)
    first_cells = next(iter(raw.columns.values()))[first:].to_pylist()
    return [
        index
        for index, (line, cell) in enumerate(zip(raw.lines[first:].tolist(), first_cells, strict=True), first)
        if line - 1 in blank_lines or (isinstance(cell, str) and _RULE.fullmatch(cell))
    ]


def _opens_notes(row: Row) -> bool:
    return len(row.filled) == 1 and (row.is_note or bool(_RULE.fullmatch(row.opening)))


def _could_be_note(row: Row, data: DataRows) -> bool:
    return len(set(row.values.values())) <= _MOST_TEXTS_IN_A_NOTE and not data.could_include(row)


def drop_totals_row(raw: RawTable, may_be_first: bool) -> None:
    """Leave out a row of totals at the bottom or the top, and with it any footnotes at the end."""
    if raw.rows < 2:
        return
    last = raw.rows - 1
    while last > max(raw.rows - _MOST_FOOTNOTES, 1) and _is_footnote(text_row(raw, last)):
        last -= 1
    at_bottom = (last, slice(0, last))
    at_top = (0, slice(1, last + 1))
    for index, data_rows in (at_bottom, at_top) if may_be_first else (at_bottom,):
        row = text_row(raw, index)
        if _is_totals_row(raw, row, data_rows):
            footnotes = raw.rows - 1 - last
            also = f", with {counted(footnotes, 'line')} of notes at the end" if footnotes else ""
            raw.notices.add("totals_row", f"Line {row.line} holds the columns' totals and was left out{also}.")
            kept = np.zeros(raw.rows, dtype=bool)
            kept[data_rows] = True
            raw.keep_rows(kept)
            return


def without_leaders(label: str) -> str:
    """A label without the dots that indent it, or that lead the eye from it to its figures."""
    return _LEADERS.sub("", label)


def is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(fold_name(without_leaders(label)).rstrip(":")))


def _is_footnote(row: Row) -> bool:
    """Whether the row is text in its first cell alone."""
    return row.filled == [0] and not row.figures


def _is_totals_row(raw: RawTable, row: Row, data_rows: slice) -> bool:
    """Whether `row` is labelled as a total, and its numbers are the sums of `data_rows`, or some of them means.

        North,10
        South,15
        Total,25    both hold

    If only one of the two holds, the row is kept as data, with a warning.
    """
    is_labelled = any(map(is_total, row.cells))
    numbers = [(text, cells) for text, cells in zip(row.cells, raw.columns.values(), strict=True) if is_number(text)]
    may_be_unlabelled_total = raw.rows in _ROWS_TO_SUM_ON_SUSPICION and len(numbers) < len(row.cells)
    if not numbers or not (is_labelled or may_be_unlabelled_total):
        return False
    fewest_terms = 0 if is_labelled else 3
    are_sums = [_is_sum(text, cells[data_rows], fewest_terms) for text, cells in numbers]
    adds_up = all(are_sums)
    if is_labelled and any(are_sums):  # beside a count of households stands their mean income
        pairs = zip(numbers, are_sums, strict=True)
        adds_up = all(is_sum or _could_be_mean(text, cells[data_rows]) for (text, cells), is_sum in pairs)
    if is_labelled != adds_up:
        doubt = "is labelled as a total, but doesn't hold" if is_labelled else "isn't labelled as a total, but holds"
        raw.notices.add("totals_row_kept", f"Line {row.line} {doubt} the columns' sums. It was kept as data.")
    return is_labelled and adds_up


def _readings(text: str, cells: pa.ChunkedArray) -> Iterator[tuple[float, Floats, float]]:
    """With each decimal mark: the number in `text`, those in `cells`, and half of the last digit that `text` shows."""
    text = narrow(text).strip(UNITS + " ")
    column = Distinct.of(cells, ())
    parts = NumberReadings.of(column.narrowed, shared_unit(column.narrowed))
    total = NumberReadings.of(pa.array([text]))
    for mark in (".", ","):
        decimals = len(text.partition(mark)[2])
        yield total.read(mark)[0], np.nan_to_num(column.spread(parts.read(mark))), 0.5 * 10.0**-decimals


def _is_sum(text: str, cells: pa.ChunkedArray, fewest_terms: int) -> bool:
    """Whether `text` is the sum of `cells`, to the digits that it shows, or in a published table to theirs.

    At least `fewest_terms` of the cells must be other than zero.
    """
    for total, terms, rounding in _readings(text, cells):
        with np.errstate(all="ignore"):
            of_terms = 0 if fewest_terms else min(rounding * len(terms), _MOST_ROUNDING * abs(total))
            is_close = np.isclose(terms.sum(), total, rtol=1e-9, atol=max(rounding, of_terms))
        if is_close and np.count_nonzero(terms) >= fewest_terms:
            return True
    return False


def _could_be_mean(text: str, cells: pa.ChunkedArray) -> bool:
    return any(0 <= total <= terms.max() for total, terms, _ in _readings(text, cells))
