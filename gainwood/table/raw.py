"""A table whose cells have been found but not yet interpreted. Every reader gives one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pyarrow as pa

from gainwood.arrays import Bools, Ints
from gainwood.errors import InvalidInput, quote, quote_some
from gainwood.notices import Notices
from gainwood.table.cells.numbers import DecimalMark, NumberReadings
from gainwood.table.cells.text import Distinct, clean, matches

_DOTTED_MONTH = r"(?:0?[1-9]|1[0-2])\.(?:19|20)[0-9]{2}|(?:19|20)[0-9]{2}\.(?:0[1-9]|1[0-2])"  # 01.2024 is no decimal
_ROWS_FOR_MARKS = 200

FileFormat = Literal["csv", "xlsx", "xls", "ods", "parquet", "json", "jsonl"]
WORKBOOK_FORMATS = ("xlsx", "xls", "ods")


@dataclass(frozen=True)
class FileLayout:
    """How a file was read."""

    format: FileFormat
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] | None = None

    @property
    def sheet_hint(self) -> str:
        """What ends an error that reading another sheet may cure. It is empty if there is no other."""
        others = [name for name in self.sheets or () if name != self.sheet]
        return f" This is sheet {quote(self.sheet)}; set sheet to read {quote_some(others, 12)}." if others else ""


@dataclass
class WholeFile:
    """What the pieces of one text file share, so that each is read as it would be among the others."""

    read_again: Callable[[], Iterator["RawTable"]]
    decimal_marks: set[DecimalMark]  # of its first rows
    column_marks: dict[str, set[DecimalMark]] | None = None  # of all its rows, once a piece has needed them


@dataclass
class RawTable:
    """Named columns of cells as the reader found them, and what an error needs to say where a cell is."""

    columns: dict[str, pa.ChunkedArray]
    rows: int
    file: FileLayout | None = None
    lines: Ints | None = None  # for each row, where it starts in the file
    sent_rows: Ints | None = None  # each row's place among all that were sent, if these are only some
    blank_lines: list[int] = field(default_factory=list)  # those that were skipped for having no filled cell
    lacking: dict[str, Ints] = field(default_factory=dict)  # the row objects without this key
    nested: dict[str, Ints] = field(default_factory=dict)  # the rows whose cell is a list, an object or bytes
    long_lines: dict[int, int] = field(default_factory=dict)  # how many cells each over-long row had, before it was cut
    sent_names: dict[str, str] = field(default_factory=dict)  # of the columns whose names were trimmed or normalised
    originals: dict[str, pa.ChunkedArray] = field(default_factory=dict)  # as sent, where `columns` holds less
    categorical: set[str] = field(default_factory=set)  # the columns that a data frame holds as categories
    levels: dict[str, pa.Array] = field(default_factory=dict)  # of the columns sent as ordered categories
    labels: list[Sequence[str]] = field(default_factory=list)  # the cells of each row of labels that was left out
    whole_file: WholeFile | None = None  # if this is a piece of one
    notices: Notices = field(default_factory=Notices)

    @property
    def is_delimited(self) -> bool:
        return self.file is not None and self.file.format == "csv"

    @property
    def is_workbook(self) -> bool:
        return self.file is not None and self.file.format in WORKBOOK_FORMATS

    @property
    def is_comma_separated(self) -> bool:
        return self.file is not None and self.file.separator == ","

    @property
    def has_own_types(self) -> bool:
        """Whether the format tells the text "3" from the number 3."""
        return not (self.is_delimited or self.is_workbook)

    @property
    def as_sent(self) -> list[pa.ChunkedArray]:
        """The columns, with all that their cells held when they were sent."""
        return list((self.columns | self.originals).values())

    @cached_property
    def decimal_marks(self) -> set[DecimalMark]:
        """The decimal marks that a text file's first rows show beyond doubt, in any column."""
        if not self.is_delimited:
            return set()
        if self.whole_file:
            return self.whole_file.decimal_marks
        chunks = [chunk for cells in self.columns.values() for chunk in cells[:_ROWS_FOR_MARKS].chunks]
        texts = Distinct.of(pa.chunked_array(chunks), ()).narrowed
        readings = NumberReadings.of(texts.filter(~matches(texts, _DOTTED_MONTH)))
        return {mark for mark in get_args(DecimalMark) if readings.only(mark).any()}

    @property
    def may_group_by_points(self) -> bool:
        """Whether 1.250 could be 1250: the file shows decimal commas, or has semicolons and no decimal point."""
        has_semicolons = self.file is not None and self.file.separator == ";"
        return "," in self.decimal_marks or (has_semicolons and not self.decimal_marks)

    def note_sent_names(self, names: Iterable[str]) -> None:
        self.sent_names |= {clean(name): name for name in names if clean(name) != name}

    def keep_rows(self, kept: Bools) -> None:
        """Drop the other rows, in place. Only a table that knows its lines is changed."""
        rows = np.flatnonzero(kept)
        if len(rows) == self.rows or self.lines is None:
            return
        is_one_run = len(rows) > 0 and rows[-1] - rows[0] < len(rows)
        for name, cells in self.columns.items():
            self.columns[name] = cells.slice(int(rows[0]), len(rows)) if is_one_run else cells.filter(kept)
        self.rows = len(rows)
        self.lines = self.lines[kept]

    def of_rows(self, kept: Bools) -> "RawTable":
        """A copy with only some rows, which keep their numbers. It has warnings of its own, starting with these."""
        new_places = np.cumsum(kept) - 1

        def renumbered(rows_by_name: dict[str, Ints]) -> dict[str, Ints]:
            remaining = {name: new_places[rows[kept[rows]]] for name, rows in rows_by_name.items()}
            return {name: rows for name, rows in remaining.items() if len(rows)}

        notices = Notices()
        notices.extend(self.notices)
        return replace(
            self,
            columns={name: cells.filter(kept) for name, cells in self.columns.items()},
            originals={},
            rows=int(kept.sum()),
            lines=None if self.lines is None else self.lines[kept],
            sent_rows=np.flatnonzero(kept) if self.sent_rows is None else self.sent_rows[kept],
            lacking=renumbered(self.lacking),
            nested=renumbered(self.nested),
            notices=notices,
        )

    def place(self, column: str, row: int) -> str:
        """Where a cell is, in the words that open an error."""
        line = "" if self.lines is None else f" (line {self.lines[row]})"
        return f"Column {quote(column)}, row {self.number_of(row)}{line}"

    def number_of(self, row: int) -> int:
        """A row's number from 1, among all that were sent."""
        return 1 + (row if self.sent_rows is None else int(self.sent_rows[row]))

    def cell_error(
        self, code: str, column: str, cells: tuple[Ints, str], complaint: str, more: str = ""
    ) -> InvalidInput:
        """An error about some rows, which places the first and quotes its text. `more` may speak of the others."""
        rows, text = cells
        detail = f"{self.place(column, int(rows[0]))}: {quote(text)} {complaint}{more}"
        return InvalidInput(code, detail).about(column, rows, complaint)


def check_unique(names: Sequence[str], remedy: str = "Give each its own name.") -> None:
    """Refuse column names of which any is repeated."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput("repeated_column", f"{count} columns are named {quote(name)}. {remedy}")


def check_length(name: str, length: int, rows: int, remedy: str) -> None:
    """Refuse a column that is longer or shorter than the first, which has so many `rows`."""
    if length != rows:
        detail = f"Column {quote(name)} has {length} cells, but the first column has {rows}. {remedy}"
        raise InvalidInput("invalid_table", detail)
