"""CSV and its kin. Arrow reads a file of one regular row per line; the csv module reads the rest."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from gainwood.errors import InvalidInput, counted
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.layout.grid import Grid, build_table, overflow_error, restore_blank_rows
from gainwood.table.layout.header import Header, find_header, head_length
from gainwood.table.layout.rows import Row
from gainwood.table.options import ReadOptions
from gainwood.table.raw import FileLayout, RawTable
from gainwood.table.readers.decoding import SET_ENCODING, as_utf8, decode
from gainwood.table.readers.quoting import checked_rows, is_plainly_quoted, split_rows
from gainwood.table.readers.separators import SEPARATORS, choose_separator

_LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # Excel's first line, as in sep=;
_ALIGNING_SPACE = re.compile(rb"[ \r\n] ")  # which Arrow would take for an empty cell
_NO_SEPARATOR = "\x1f"  # stands in for the separator of a file with one column
_BLOCK_BYTES = 2**22
_COUNTING_BYTES = 2**18
_BATCH_CELLS = 200_000


def read_delimited(content: bytes, options: ReadOptions, limits: Limits) -> RawTable:
    """Find the separator and the header in a text file's first lines, then read the rows under the header."""
    return read_start(as_utf8(content, options.encoding) if options.encoding else content, options, limits)[0]


def read_start(
    content: bytes, options: ReadOptions, limits: Limits, is_last: bool = True
) -> tuple[RawTable, "Continuation"]:
    """`read_delimited` for whole lines of UTF-8, with what is needed to read on, should the file have more."""
    content = content.removeprefix(codecs.BOM_UTF8)
    head = _head_lines(content, head_length(options), limits)
    hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
    if hint:
        head[0] = "\n"
    separator = options.separator or (hint and hint[1]) or choose_separator(lambda mark: _head_rows(head, mark))
    delimiter = separator or _NO_SEPARATOR
    notices = Notices()
    rows = _head_rows(head, delimiter)
    header = find_header(rows, options, notices)
    if header.line:  # `rows` have lost the spaces after each separator
        header = replace(header, as_sent=next(csv.reader(head[header.line - 1 :], delimiter=delimiter)))
    if separator == " " and not options.separator:
        message = 'Spaces were taken to separate the columns. If the file has one column, set separator to ",".'
        notices.add("space_separated", message)
    width = next((len(row.cells) for row in rows if row.line > header.last_line and row.filled), 0)
    file = FileLayout("csv", options.encoding or "utf-8", separator, header.line)
    reader = Continuation(header, file, width, options)
    return reader.read(content, header.last_line, notices, limits, is_last)


@dataclass(frozen=True)
class Continuation:
    """Reads the lines of a file that come after `header.last_line`."""

    header: Header
    file: FileLayout
    width: int  # of the first row of data
    options: ReadOptions

    def read(
        self, content: bytes, lines_above: int, notices: Notices, limits: Limits, is_last: bool
    ) -> tuple[RawTable, "Continuation"]:
        """The rows in `content`, less the first `lines_above` of it, and the reader of whatever follows."""
        header = self.header
        separator = self.file.separator or _NO_SEPARATOR
        line_count = _count_lines(content) - lines_above
        limits.check_table(line_count, len(header.names))
        start = sum(len(line[0]) for line in islice(_LINE.finditer(content), lines_above))
        grid = _read_regular(content, start, header, separator, self.width, line_count)
        short_lines: list[int] = []
        if grid is None:
            first_line = header.last_line - lines_above + 1
            rows = checked_rows(decode(content, first_line=first_line), separator, notices, first_line)
            grid, short_lines = _read_irregular(rows, header, notices, self.options.skips_bad_rows)
        raw = build_table(header, grid, self.file, notices, self.options, is_last)
        _note_short_rows(raw, short_lines)
        if raw.blank_lines and raw.lines is not None:
            last_line = header.last_line + line_count - (_empty_lines_at_end(content) if is_last else 0)
            last_line = int(raw.lines.max(initial=last_line))  # further, if some lines end in a lone CR
            raw.blank_lines = [line for line in raw.blank_lines if line <= last_line]
        if raw.blank_lines and self.options.keeps_every_row:
            restore_blank_rows(raw, self._blank_rows(raw, content[start:]))
        if header.rows_above:
            raw.sent_rows = header.rows_above + np.arange(raw.rows)
        return raw, replace(self, header=_header_after(raw, header, line_count))

    def _blank_rows(self, raw: RawTable, body: bytes) -> list[int]:
        """The blank lines that are rows of missing cells: those with a separator, or in a table of one column, all.

        A file whose lines end in CR CR LF, as Python's csv module may write them on Windows, only seems to have any.
        """
        if len(self.header.names) == 1 and b"\r\r\n" not in body:
            return raw.blank_lines
        separator = (self.file.separator or _NO_SEPARATOR).encode()
        blank_lines = set(raw.blank_lines)
        numbered = enumerate(_LINE.finditer(body), self.header.last_line + 1)
        return [line for line, text in numbered if line in blank_lines and separator in text[0]]


def _header_after(raw: RawTable, header: Header, line_count: int) -> Header:
    """The header for the piece after `raw`. It has the names that labels gave, and the labels, which may recur."""
    is_kept = [bool(name) or f"column_{at + 1}" in raw.columns for at, name in enumerate(header.names)]

    def spread(texts: Iterable[str]) -> list[str]:
        remaining = iter(texts)
        return [next(remaining) if kept else "" for kept in is_kept]

    labels = [Row(0, 0, spread(cells)) for cells in raw.labels]
    last_line = header.last_line + line_count
    return Header(spread(raw.columns), header.line, last_line, labels, rows_above=header.rows_above + raw.rows)


def _note_short_rows(raw: RawTable, short_lines: list[int]) -> None:
    """Warn of the padded rows that were kept as data. Labels and notes are often short, and are no loss."""
    if not short_lines or raw.lines is None:
        return
    if len(kept := np.intersect1d(short_lines, raw.lines)):
        cause = f"{counted(len(kept), 'row')}, first on line {kept[0]}, had fewer cells than the header."
        raw.notices.add("short_rows", f"{cause} The cells lacking at the end were read as missing.")


def _empty_lines_at_end(content: bytes) -> int:
    """How many lines after the last row hold nothing, not even a separator."""
    tail = content[-_COUNTING_BYTES:]
    line_ends = tail[len(tail.rstrip(b"\r\n")) :]
    return max(len(line_ends.splitlines()) - 1, 0)


def _head_lines(content: bytes, count: int, limits: Limits) -> list[str]:
    """The first `count` lines as text, or fewer if they are very long."""
    lines: list[bytes] = []
    for found in islice(_LINE.finditer(content), count):
        if len(lines) > 20 and found.start() > _BLOCK_BYTES:
            break
        # Splitting a line with millions of cells would spend the memory that the limit is there to save.
        separator_count = max(found[0].count(mark.encode()) for mark in SEPARATORS)
        limits.check_table(0, separator_count // 100)
        lines.append(found[0])
    text = decode(b"".join(lines))
    if "\0" in text:
        raise InvalidInput("invalid_encoding", f"The file holds NUL bytes, so it is not UTF-8 text. {SET_ENCODING}")
    return list(io.StringIO(text, newline=""))


def _head_rows(lines: list[str], separator: str) -> list[Row]:
    return [row for row, _ in split_rows(lines, separator)]


def _count_lines(content: bytes) -> int:
    """The number of lines, counting a last one that has no line break."""
    characters = np.frombuffer(content, np.uint8)
    end = ord("\n" if b"\n" in content else "\r")
    blocks = (characters[start : start + _COUNTING_BYTES] for start in range(0, len(content), _COUNTING_BYTES))
    ended_lines = sum(int(np.count_nonzero(block == end)) for block in blocks)
    return ended_lines if content[-1] == end else ended_lines + 1


def _read_regular(content: bytes, start: int, header: Header, separator: str, width: int, lines: int) -> Grid | None:
    """The grid from byte `start`, read by Arrow; `None` unless each of so many `lines` is one row of `width` cells."""
    widest = 2 * len(header.names) + 10  # past this, trailing separators would cost more than the columns
    if not len(header.names) <= width <= widest or (separator == " " and _ALIGNING_SPACE.search(content)):
        return None
    body = pa.py_buffer(content)[start:]
    if content.find(b'"', start) >= 0 and not is_plainly_quoted(body, separator):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=body.size > _BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except ValueError:
        return None
    return Grid.under(header, table.columns, lines) if table.num_rows == lines else None


def _read_irregular(
    every_row: Iterator[Row], header: Header, notices: Notices, cuts_long_rows: bool
) -> tuple[Grid, list[int]]:
    """The grid under the header, read by the csv module, and the lines of its short rows.

    Blank rows and comments are skipped, short rows are padded, and long ones are cut or refused.
    """
    width = len(header.names)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    short_lines = []
    long_lines = {}
    blank_lines: list[int] = []
    rows = _data_rows(every_row, header, blank_lines, notices)
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        padded = []
        for row in batch:
            if len(row.cells) > width and row.span > width:
                if not cuts_long_rows:
                    raise overflow_error(width, header.rows_above + len(lines), row.line, row.span)
                long_lines[row.line] = row.span
            if len(row.cells) < width:
                short_lines.append(row.line)
            lines.append(row.line)
            padding = [""] * (width - len(row.cells))
            padded.append([*row.cells[:width], *padding])
        for column, cells in zip(chunks, zip(*padded, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    return Grid(columns, np.array(lines, dtype=np.int64), blank_lines, long_lines), short_lines


def _data_rows(rows: Iterator[Row], header: Header, blank_lines: list[int], notices: Notices) -> Iterator[Row]:
    """The rows under the header, without comments, and without blank ones, which are added to `blank_lines`.

    A row as wide as the header is no comment, however it opens.
    """
    comment_lines = []
    for row in rows:
        if row.line <= header.last_line:
            continue
        if not "".join(row.cells).strip():
            blank_lines.append(row.line)
        elif row.cells[0].startswith("#") and row.is_comment and not row.span <= len(header.names) <= len(row.cells):
            comment_lines.append(row.line)
        else:
            yield row
    if comment_lines:
        comments = counted(len(comment_lines), "comment line")
        notices.add("comment_lines", f"Left out {comments} among the rows, first on line {comment_lines[0]}.")
