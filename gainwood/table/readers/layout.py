"""Find the table among the first rows of a text file or a sheet: its separator and its header."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gainwood.errors import InvalidInput, counted, quote
from gainwood.notices import Notices
from gainwood.table.dates import is_date
from gainwood.table.numbers import is_number
from gainwood.table.text import MISSING_MARKERS, clean

SEPARATORS = "\t;|,"  # in order of preference: a comma is the likeliest to be part of a cell
HEAD_ROWS = 200
_LONGEST_PREAMBLE = 40
_ROWS_BELOW_HEADER = 5  # how many are looked at to see what the data is like


@dataclass(frozen=True)
class Row:
    """A row as text, with the lines that it starts and ends on. A quoted cell can span lines."""

    line: int
    last_line: int
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[int]:
        """The positions of the cells that aren't blank."""
        return [position for position, cell in enumerate(self.cells) if cell.strip()]

    @property
    def span(self) -> int:
        """The row's width, without the blank cells at its end."""
        return self.filled[-1] + 1 if self.filled else 0

    @property
    def opening(self) -> str:
        """The first cell that isn't blank."""
        return self.cells[self.filled[0]]

    @cached_property
    def figures(self) -> set[int]:
        """The positions that hold a number or a date."""
        return {at for at in self.filled if is_number(self.cells[at]) or is_date(self.cells[at])}


@dataclass(frozen=True)
class Header:
    """The column names, and where they stand. The data starts after `last_line`."""

    names: list[str]  # "" where a column has none
    line: int  # 0 if the file has no header
    last_line: int


def choose_separator(split: Callable[[str], list[Row]]) -> str | None:
    """The separator that makes the most rows part of one table; `None` for one column with commas in its cells."""
    tables = {separator: [row for row in split(separator) if row.filled] for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda candidate: _table_score(tables[candidate]))
    rows = tables[separator]
    if any(len(row.cells) > 1 for row in rows) and not _is_one_column(rows, separator):
        return separator
    has_no_commas = all(len(row.cells) == 1 for row in tables[","])
    return "," if has_no_commas else None


class _TableScore(NamedTuple):
    """How much a separator makes rows look like a table. Compared field by field; higher is better."""

    balance: float  # from the table's start: 1 for each row that is split, and -2 for each that is not
    regular_rows: int  # those of the usual width


def _table_score(rows: list[Row]) -> _TableScore:
    """Score the rows that one separator gives. Titles above the table don't count against it."""
    widths = [len(row.cells) for row in rows]
    if max(widths, default=1) == 1:
        return _TableScore(-float("inf"), 0)
    usual_width = _commonest(width for width in widths if width > 1)
    first_run = next(index for index in range(len(widths)) if _starts_run(widths, index))
    start = min(widths.index(usual_width), first_run)
    balance = sum(1 if width > 1 else -2 for width in widths[start:])
    return _TableScore(balance, widths.count(usual_width))


def _commonest(widths: Iterable[int]) -> int:
    """The width that occurs most often; in a tie, the wider."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width))


def _starts_run(widths: list[int], start: int) -> bool:
    """Whether this row is split, and either the next two are as well or no later one is."""
    if widths[start] <= 1:
        return False
    return all(width > 1 for width in widths[start : start + 3]) or max(widths[start + 1 :], default=1) == 1


def _is_one_column(rows: list[Row], separator: str) -> bool:
    """Whether the rows are a single column, some of whose cells happen to hold the separator."""
    first_split = next(index for index, row in enumerate(rows) if len(row.cells) > 1)
    if first_split == 0:
        return False
    split_rows = [row for row in rows[first_split:] if len(row.cells) > 1]
    if separator != ",":
        return 2 * len(split_rows) <= len(rows) - first_split
    commas_are_in_numbers = all(is_number(",".join(row.cells)) for row in split_rows)
    if commas_are_in_numbers:
        return True
    starts_amid_data = bool(rows[first_split - 1].figures and rows[first_split].figures)
    return starts_amid_data or _table_score(rows).balance <= 1


def find_header(head: list[Row], header_row: int | None, notices: Notices) -> Header:
    """The header among a file's first rows: on line `header_row`, made up if that is 0, or guessed if `None`."""
    rows = [row for row in head if row.filled]
    if not rows:
        raise InvalidInput("empty_table", "The file is empty. Send a header and at least one row.")
    if header_row == 0:
        width = max(row.span for row in rows)
        names = [f"column_{number}" for number in range(1, width + 1)]
        return Header(names, line=0, last_line=rows[0].line - 1)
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
    """Guess which row is the header: the first that is no title, unless a later one ends a preamble.

    A preamble is what an export writes above its table, such as `Account:,1234`. Its lines have several cells,
    so they look at first like the table's own rows.
    """
    width = _commonest(row.span for row in rows)
    first = _first_after_titles(rows, width)
    for index in range(first + 1, min(len(rows) - 1, _LONGEST_PREAMBLE)):
        row = rows[index]
        if row.span >= width and _ends_preamble(rows[first:index], row, _rows_below(rows, index)):
            return index
    return first


def _rows_below(rows: list[Row], index: int) -> list[Row]:
    """The first rows of data, if the header is at `index`."""
    return rows[index + 1 : index + 1 + _ROWS_BELOW_HEADER]


def _first_after_titles(rows: list[Row], width: int) -> int:
    """The index of the first row that is no title. The last row never is one."""
    for index, (row, next_row) in enumerate(pairwise(rows)):
        if not _is_title(row, next_row, width):
            return index
    return len(rows) - 1


def _is_title(row: Row, next_row: Row, width: int) -> bool:
    """Whether `row` is a lone cell above a wider table, or a comment that another comment follows."""
    if len(row.filled) > 1:
        return row.cells[0].startswith("# ") and next_row.cells[0].startswith("#")
    # A lone name after an empty cell heads a column, beside an index that has no name.
    is_header_beside_index = row.span == width == 2
    return width > 1 and not is_header_beside_index


def _ends_preamble(above: list[Row], row: Row, below: list[Row]) -> bool:
    """Whether `row` is the real header, and the rows `above` it are a preamble.

    Two signs speak for a header: it stands over columns of figures, and a blank line sets it apart.
    The more the rows above could be a table themselves, the more signs it takes to skip them.
    """
    if not _could_be_names(row):
        return False
    figure_columns = set(row.filled).intersection(*(other.figures for other in below))
    heads_figures = bool(figure_columns)
    follows_blank_line = row.line > above[-1].last_line + 1

    if all(_is_narrower(other, row) for other in above):
        return heads_figures or follows_blank_line
    if all(_is_label_or_comment(other) for other in above):
        return heads_figures and (follows_blank_line or len(above) > 1)
    return (
        heads_figures
        and follows_blank_line
        and _are_keys_and_values(above, row)
        and not _are_header_and_data(above, figure_columns)
    )


def _could_be_names(row: Row) -> bool:
    """Whether the filled cells are all different, and none is a figure or a missing marker."""
    names = [row.cells[position].strip().lower() for position in row.filled]
    return not row.figures and MISSING_MARKERS.isdisjoint(names) and len(set(names)) == len(names)


def _is_narrower(row: Row, header: Row) -> bool:
    """Whether `row` fills fewer cells than `header`.

    If both end in the same column it takes two fewer, since a real header may leave its index without a name.
    """
    allowance = 1 if row.span == header.span else 0
    return len(row.filled) + allowance < len(header.filled)


def _is_label_or_comment(row: Row) -> bool:
    """Whether the row opens like `Account:` or `# exported`."""
    return row.opening.rstrip().endswith(":") or row.cells[0].startswith("#")


def _are_keys_and_values(above: list[Row], header: Row) -> bool:
    """Whether each row is at most a key and its value, as in `Account,1234`.

    A single pair of words is more likely the real header, unless the table below has just one name.
    """
    if any(len(row.filled) > 2 for row in above):
        return False
    return len(above) > 1 or bool(above[0].figures) or len(header.filled) == 1


def _are_header_and_data(rows: list[Row], figure_columns: set[int]) -> bool:
    """Whether there are rows after the first, and each has figures wherever the data further down does."""
    return len(rows) > 1 and all(figure_columns <= row.figures for row in rows[1:])


def _note_guess(rows: list[Row], index: int, notices: Notices) -> None:
    """Warn if the guessed header has lines above it, or has figures in the same columns as the data."""
    header = rows[index]
    remedy = "If that is wrong, set header_row"
    if index:
        skipped = f"{counted(index, 'line')} above it, from {quote(rows[0].opening)}, was skipped"
        notices.add("lines_above_header", f"The header is on line {header.line}; {skipped}. {remedy}.")
    below = _rows_below(rows, index)
    if header.figures and below and all(row.figures == header.figures for row in below):
        message = f"Line {header.line} was taken as the header, but it looks like data."
        notices.add("header_looks_like_data", f"{message} {remedy} to 0.")
