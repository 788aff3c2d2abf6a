"""CSV and its kin. Arrow reads a file of one regular row per line; the csv module reads the rest."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from app.arrays import Ints
from app.errors import InvalidInput, counted
from app.limits import Limits
from app.notices import Notices
from app.table.options import ReadOptions
from app.table.raw import FileLayout, RawTable
from app.table.readers.decoding import SET_ENCODING, decode
from app.table.readers.grid import build_table, overflow_error
from app.table.readers.layout import HEAD_ROWS, SEPARATORS, Header, Row, choose_separator, find_header

_LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_NO_SEPARATOR = "\x1f"
_BLOCK_BYTES = 2**22
_BATCH_CELLS = 200_000

csv.field_size_limit(2**31 - 1)


def read_delimited(content: bytes, options: ReadOptions, limits: Limits) -> RawTable:
    if options.encoding:
        content = decode(content, options.encoding).encode(errors="replace")
    content = content.removeprefix(codecs.BOM_UTF8)
    head = _head_lines(content, HEAD_ROWS + (options.header_row or 0), limits)
    hint = _SEPARATOR_HINT.fullmatch(head[0]) if head else None
    if hint:
        head[0] = "\n"
    separator = options.separator or (hint and hint[1]) or choose_separator(lambda mark: _head_rows(head, mark))
    delimiter, notices = separator or _NO_SEPARATOR, Notices()
    rows = _head_rows(head, delimiter)
    header = find_header(rows, options.header_row, notices)
    line_count = _count_lines(content) - header.last_line
    limits.check_table(line_count, len(header.names))

    body = [row for row in rows if row.line > header.last_line and row.filled]
    start = sum(len(line[0]) for line in islice(_LINE.finditer(content), header.last_line))
    width = len(body[0].cells) if body else 0
    is_regular = len(header.names) <= width <= 2 * len(header.names) + 10
    grid = _read_regular(content, start, delimiter, width, line_count) if is_regular else None
    if grid is not None:
        lines = np.arange(line_count) + header.last_line + 1
    else:
        grid, lines = _read_irregular(decode(content, None), delimiter, header, notices)
    file = FileLayout("csv", options.encoding or "utf-8", separator, header.line)
    return build_table(header, grid, lines, file, notices)


def _head_lines(content: bytes, count: int, limits: Limits) -> list[str]:
    lines: list[bytes] = []
    for found in islice(_LINE.finditer(content), count):
        if len(lines) > 20 and found.start() > _BLOCK_BYTES:
            break
        # Splitting a line with millions of cells would spend the memory that the limit is there to save.
        limits.check_table(0, max(found[0].count(mark.encode()) for mark in SEPARATORS) // 100)
        lines.append(found[0])
    text = decode(b"".join(lines), None)
    if "\0" in text:
        raise InvalidInput("invalid_encoding", f"The file holds NUL bytes, so it is not UTF-8 text. {SET_ENCODING}")
    return list(io.StringIO(text, newline=""))


def _head_rows(lines: list[str], separator: str) -> list[Row]:
    return list(_split(lines, separator))


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield Row(line, reader.line_num, cells)
        line = reader.line_num + 1


def _count_lines(content: bytes) -> int:
    characters = np.frombuffer(content, np.uint8)
    end = ord("\n" if b"\n" in content else "\r")
    blocks = (characters[start : start + 2**18] for start in range(0, len(content), 2**18))
    return sum(int(np.count_nonzero(block == end)) for block in blocks) + (content[-1] != end)


def _read_regular(content: bytes, start: int, separator: str, width: int, lines: int) -> list[pa.ChunkedArray] | None:
    """`None` unless each line turns out to be one row of `width` cells."""
    has_quotes = content.find(b'"', start) >= 0
    if has_quotes and (f'{separator} "'.encode() in content or _ends_inside_quotes(content)):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except ValueError:
        return None
    return table.columns if table.num_rows == lines else None


def _ends_inside_quotes(content: bytes) -> bool:
    return content.count(b'"', content.rfind(b"\n", 0, -1) + 1) % 2 == 1


def _read_irregular(text: str, separator: str, header: Header, notices: Notices) -> tuple[list[pa.ChunkedArray], Ints]:
    width = len(header.names)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    short_lines = []
    rows = (row for row in _checked_rows(text, separator) if row.line > header.last_line and "".join(row.cells).strip())
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        padded = []
        for row in batch:
            if len(row.cells) > width and row.span > width:
                raise overflow_error(header, len(lines), row.line, row.span)
            if len(row.cells) < width:
                short_lines.append(row.line)
            lines.append(row.line)
            padded.append([*row.cells[:width], *[""] * (width - len(row.cells))])
        for column, cells in zip(chunks, zip(*padded, strict=True), strict=True):
            column.append(pa.array([cell or None for cell in cells], pa.string()))
    if short_lines:
        message = (
            f"{counted(len(short_lines), 'row')}, first on line {short_lines[0]}, had fewer cells than the header."
        )
        notices.add("short_rows", f"{message} The cells lacking at the end were read as missing.")
    return [pa.chunked_array(column, pa.string()) for column in chunks], np.array(lines, dtype=np.int64)


def _checked_rows(text: str, separator: str) -> Iterator[Row]:
    """A stray quote would swallow the rows after it, so a row that spans lines must be quoted strictly."""
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.StringIO(text + "\n\n", newline=""):
            spanned.append(line)
            yield line

    for row in _split(lines(), separator):
        if len(spanned) > 1:
            try:
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                detail = f'A quote on line {row.line} is never closed. Close it, or write a quote inside a cell as "".'
                raise InvalidInput("unclosed_quote", detail) from None
        spanned.clear()
        yield row
