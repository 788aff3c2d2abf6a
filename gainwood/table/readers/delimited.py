"""CSV and its kin. Arrow reads a file of one regular row per line; the csv module reads the rest."""

import codecs
import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from gainwood.arrays import Ints
from gainwood.errors import InvalidInput, counted
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.options import ReadOptions
from gainwood.table.raw import FileLayout, RawTable
from gainwood.table.readers.decoding import SET_ENCODING, decode
from gainwood.table.readers.grid import build_table, overflow_error
from gainwood.table.readers.layout import HEAD_ROWS, SEPARATORS, Header, Row, choose_separator, find_header
from gainwood.table.readers.quoting import checked_rows, is_plainly_quoted, split_rows

_LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # Excel's first line, as in sep=;
_NO_SEPARATOR = "\x1f"  # stands in for the separator of a file with one column
_BLOCK_BYTES = 2**22
_COUNTING_BYTES = 2**18
_BATCH_CELLS = 200_000


def read_delimited(content: bytes, options: ReadOptions, limits: Limits) -> RawTable:
    """Find the separator and the header in a text file's first lines, then read the rows under the header."""
    if options.encoding:
        content = decode(content, options.encoding).encode(errors="replace")
    content = content.removeprefix(codecs.BOM_UTF8)
    head = _head_lines(content, HEAD_ROWS + (options.header_row or 0), limits)
    hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
    if hint:
        head[0] = "\n"
    separator = options.separator or (hint and hint[1]) or choose_separator(lambda mark: _head_rows(head, mark))
    delimiter = separator or _NO_SEPARATOR
    notices = Notices()
    rows = _head_rows(head, delimiter)
    header = find_header(rows, options.header_row, notices)
    line_count = _count_lines(content) - header.last_line
    limits.check_table(line_count, len(header.names))

    body = [row for row in rows if row.line > header.last_line and row.filled]
    body_start = sum(len(line[0]) for line in islice(_LINE.finditer(content), header.last_line))
    width = len(body[0].cells) if body else 0
    is_regular = len(header.names) <= width <= 2 * len(header.names) + 10
    grid = _read_regular(content, body_start, delimiter, width, line_count) if is_regular else None
    if grid is not None:
        lines = np.arange(line_count) + header.last_line + 1
    else:
        grid, lines = _read_irregular(decode(content, None), delimiter, header, notices)
    file = FileLayout("csv", options.encoding or "utf-8", separator, header.line)
    return build_table(header, grid, lines, file, notices)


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
    text = decode(b"".join(lines), None)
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


def _read_regular(content: bytes, start: int, separator: str, width: int, lines: int) -> list[pa.ChunkedArray] | None:
    """The columns from byte `start` on, read by Arrow; `None` unless each line is one row of `width` cells."""
    body = pa.py_buffer(content)[start:]
    if content.find(b'"', start) >= 0 and not is_plainly_quoted(body, separator):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except ValueError:
        return None
    return table.columns if table.num_rows == lines else None


def _read_irregular(text: str, separator: str, header: Header, notices: Notices) -> tuple[list[pa.ChunkedArray], Ints]:
    """The columns under the header, and the line that each row starts on, read by the csv module.

    Blank rows are skipped, short ones are padded with a warning, and long ones are an error.
    """
    width = len(header.names)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    short_lines = []
    rows = checked_rows(text, separator, notices)
    rows = (row for row in rows if row.line > header.last_line and "".join(row.cells).strip())
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        padded = []
        for row in batch:
            if len(row.cells) > width and row.span > width:
                raise overflow_error(header, len(lines), row.line, row.span)
            if len(row.cells) < width:
                short_lines.append(row.line)
            lines.append(row.line)
            padding = [""] * (width - len(row.cells))
            padded.append([*row.cells[:width], *padding])
        for column, cells in zip(chunks, zip(*padded, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    if short_lines:
        message = (
            f"{counted(len(short_lines), 'row')}, first on line {short_lines[0]}, had fewer cells than the header."
        )
        notices.add("short_rows", f"{message} The cells lacking at the end were read as missing.")
    return [pa.chunked_array(column, pa.string()) for column in chunks], np.array(lines, dtype=np.int64)
