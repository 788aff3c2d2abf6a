"""Find the table among the first rows of a text file or a sheet: its separator and its header."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gainwood.errors import InvalidInput, counted, quote
from gainwood.notices import Notices
from gainwood.table.dates import is_date
from gainwood.table.numbers import is_number
from gainwood.table.text import MISSING_MARKERS, clean

SEPARATORS = "\t;|,"  # in order of preference: a comma is the likeliest to be part of a cell
HEAD_ROWS = 200
_LONGEST_PREAMBLE = 40


@dataclass(frozen=True)
class Row:
    line: int
    last_line: int
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if cell.strip()]

    @property
    def span(self) -> int:
        return self.filled[-1] + 1 if self.filled else 0

    @cached_property
    def figures(self) -> set[int]:
        """The positions that hold a number or a date."""
        return {at for at in self.filled if is_number(self.cells[at]) or is_date(self.cells[at])}


@dataclass(frozen=True)
class Header:
    names: list[str]  # "" where a column has none
    line: int  # 0 if the file has no header
    last_line: int


def choose_separator(split: Callable[[str], list[Row]]) -> str | None:
    """The separator that makes the most rows part of one table; `None` for one column with commas in its cells."""
    tables = {separator: [row for row in split(separator) if row.filled] for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda candidate: _tableness(tables[candidate]))
    rows = tables[separator]
    if any(len(row.cells) > 1 for row in rows) and not _is_one_column(rows, separator):
        return separator
    return "," if all(len(row.cells) == 1 for row in tables[","]) else None


def _tableness(rows: list[Row]) -> tuple[float, int]:
    widths = [len(row.cells) for row in rows]
    if max(widths, default=1) == 1:
        return -float("inf"), 0
    usual, regular = max(Counter(width for width in widths if width > 1).items(), key=lambda item: item[::-1])
    start = min(widths.index(usual), next(i for i, width in enumerate(widths) if width > 1 and _runs_on(widths, i)))
    return sum(1 if width > 1 else -2 for width in widths[start:]), regular


def _runs_on(widths: list[int], start: int) -> bool:
    return all(width > 1 for width in widths[start : start + 3]) or max(widths[start + 1 :], default=1) == 1


def _is_one_column(rows: list[Row], separator: str) -> bool:
    first = next(index for index, row in enumerate(rows) if len(row.cells) > 1)
    if first == 0 or separator != ",":
        return first > 0 and 2 * sum(len(row.cells) > 1 for row in rows[first:]) <= len(rows) - first
    if all(is_number(",".join(row.cells)) for row in rows[first:] if len(row.cells) > 1):
        return True
    return bool(rows[first - 1].figures and rows[first].figures) or _tableness(rows)[0] <= 1


def find_header(head: list[Row], header_row: int | None, notices: Notices) -> Header:
    rows = [row for row in head if row.filled]
    if not rows:
        raise InvalidInput("empty_table", "The file is empty. Send a header and at least one row.")
    if header_row == 0:
        return Header([f"column_{n + 1}" for n in range(max(row.span for row in rows))], 0, rows[0].line - 1)
    if header_row is not None:
        header = next((row for row in rows if row.line == header_row), None)
        if header is None:
            detail = f"Line {header_row} is empty or starts no row. Set header_row to the line with the column names."
            raise InvalidInput("invalid_header", detail)
    else:
        index = _header_index(rows)
        header = rows[index]
        _note_guess(rows, index, notices)
    return Header([clean(cell) for cell in header.cells[: header.span]], header.line, header.last_line)


def _header_index(rows: list[Row]) -> int:
    width = max(Counter(row.span for row in rows).items(), key=lambda item: item[::-1])[0]
    first = next((i for i, row in enumerate(rows) if not _is_title(row, rows[i + 1 : i + 2], width)), 0)
    for index in range(first + 1, min(len(rows) - 1, _LONGEST_PREAMBLE)):
        if rows[index].span >= width and _ends_preamble(rows[first:index], rows[index], rows[index + 1 : index + 6]):
            return index
    return first


def _is_title(row: Row, following: list[Row], width: int) -> bool:
    if not following:
        return False
    if len(row.filled) > 1:
        return row.cells[0].startswith("# ") and following[0].cells[0].startswith("#")
    # A lone name after an empty cell heads a column, beside an index that has no name.
    return width > 1 and not (row.span == width == 2)


def _ends_preamble(above: list[Row], row: Row, below: list[Row]) -> bool:
    """Whether `row` is the real header, and what looked like a table's first rows were export details."""
    words = [row.cells[at].strip().lower() for at in row.filled]
    if row.figures or not MISSING_MARKERS.isdisjoint(words) or len(set(words)) < len(words):
        return False
    figures = set.intersection(*(other.figures for other in below)) & set(row.filled)
    after_gap = row.line > above[-1].last_line + 1
    if all(len(other.filled) < len(row.filled) - (row.span == other.span) for other in above):
        return bool(figures) or after_gap
    if all(other.cells[other.filled[0]].rstrip().endswith(":") or other.cells[0].startswith("#") for other in above):
        return bool(figures) and (after_gap or len(above) > 1)
    is_pairs = all(len(other.filled) <= 2 for other in above) and (
        len(above) > 1 or len(words) == 1 or bool(above[0].figures)
    )
    looks_like_data = len(above) > 1 and all(figures <= other.figures for other in above[1:])
    return after_gap and bool(figures) and is_pairs and not looks_like_data


def _note_guess(rows: list[Row], index: int, notices: Notices) -> None:
    header, remedy = rows[index], "If that is wrong, set header_row"
    if index:
        opening = quote(rows[0].cells[rows[0].filled[0]])
        message = (
            f"The header is on line {header.line}; {counted(index, 'line')} above it, from {opening}, was skipped."
        )
        notices.add("lines_above_header", f"{message} {remedy}.")
    below = rows[index + 1 : index + 6]
    if header.figures and below and all(row.figures == header.figures for row in below):
        message = f"Line {header.line} was taken as the header, but it looks like data."
        notices.add("header_looks_like_data", f"{message} {remedy} to 0.")
