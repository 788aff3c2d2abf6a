"""A file as a series of tables of a few rows each, so that one of any length can be answered in fixed memory."""

import codecs
import gzip
import io
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from gainwood.errors import InvalidInput, quote_some
from gainwood.limits import MIB, Limits
from gainwood.notices import Notices
from gainwood.table.options import EveryRowOptions, ReadOptions
from gainwood.table.raw import RawTable, WholeFile
from gainwood.table.readers import PARQUET_SIGNATURE, is_delimited, read_file
from gainwood.table.readers.decoding import SET_ENCODING
from gainwood.table.readers.delimited import Continuation, read_start
from gainwood.table.readers.gzipped import GZIP_SIGNATURE
from gainwood.table.readers.parquet import read_parquet_in_pieces

PIECE_BYTES = 8 * MIB
_MOST_PIECES_IN_A_ROW = 8  # that one row may run across, before its quote is taken as never closed


def read_in_pieces(
    file: io.BufferedReader, filename: str, options: ReadOptions, limits: Limits
) -> Iterator[tuple[RawTable, float]]:
    """Each piece, with the share of the file that has then been read. Every row is kept, to be answered.

    CSV and Parquet come in pieces. Other formats, and any small file, come whole.
    """
    options = EveryRowOptions.of(options)
    stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_SIGNATURE) else file
    try:
        start = stream.read(PIECE_BYTES)
        if len(start) == PIECE_BYTES and is_delimited(start, filename):
            with _rewound(start, stream, stream is file and file.seekable()) as text:
                yield from _text_file(text, options, limits)
        elif len(start) == PIECE_BYTES and start.startswith(PARQUET_SIGNATURE):
            with _rewound(start, stream, stream is file and file.seekable()) as parquet:
                yield from read_parquet_in_pieces(parquet, limits)
        else:
            yield read_file(start + stream.read(), filename.removesuffix(".gz"), options, limits), 1.0
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInput("unreadable_file", "The file is not valid gzip, or is cut short. Pack it again.") from error


@contextmanager
def _rewound(start: bytes, stream: BinaryIO, can_seek: bool) -> Iterator[BinaryIO]:
    """The stream from its `start`, as a file that can seek. What can't is copied to one.

    Parquet's index is at its end, and a text file may have to be read twice.
    """
    if can_seek:
        stream.seek(-len(start), os.SEEK_CUR)
        yield stream
        return
    with tempfile.TemporaryFile(prefix="gainwood-") as copy:
        copy.write(start)
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _text_file(file: BinaryIO, options: ReadOptions, limits: Limits) -> Iterator[tuple[RawTable, float]]:
    """The pieces of a text file, each of which knows the whole."""
    origin = file.tell()
    size = os.fstat(file.fileno()).st_size

    def read_again() -> Iterator[RawTable]:
        place = file.tell()
        file.seek(origin)
        try:
            yield from _delimited(partial(file.read, PIECE_BYTES), options, limits)
        finally:
            file.seek(place)

    whole = None
    for raw in _delimited(partial(file.read, PIECE_BYTES), options, limits):
        raw.whole_file = whole = whole or WholeFile(read_again, raw.decimal_marks)
        yield raw, file.tell() / size


def _delimited(read_more: Callable[[], bytes], options: ReadOptions, limits: Limits) -> Iterator[RawTable]:
    """The layout is found in the first piece. A piece that proves to end inside quotes is joined to the next."""
    reader: Continuation | None = None
    names: list[str] = []
    waiting = b""
    for block, is_last in _as_utf8(read_more, options.encoding):
        waiting += block
        end = len(waiting) if is_last else _end_of_rows(waiting)
        if not end:
            continue
        try:
            piece = waiting[:end]
            if reader:
                raw, reader = reader.read(piece, 0, Notices(), limits, is_last)
            else:
                raw, reader = read_start(piece, options, limits, is_last)
        except InvalidInput as error:
            if error.code != "unclosed_quote" or is_last or len(waiting) > _MOST_PIECES_IN_A_ROW * PIECE_BYTES:
                raise
            continue
        waiting = waiting[end:]
        names = names or list(raw.columns)
        if late := [name for name in raw.columns if name not in names]:
            raise InvalidInput("invalid_header", f"The header has no name for {quote_some(late)}. Name every column.")
        yield raw


def _as_utf8(read_more: Callable[[], bytes], encoding: str | None) -> Iterator[tuple[bytes, bool]]:
    """Each block, and whether it is the last. That one is never short, so that closing notes have rows above them."""
    try:
        decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
        block = read_more()
        while block:
            following = read_more()
            if len(following) < PIECE_BYTES // 4:
                block, following = block + following, b""
            yield decoder.decode(block, not following).encode(errors="replace") if decoder else block, not following
            block = following
    except (LookupError, UnicodeError) as error:
        raise InvalidInput("invalid_encoding", f"The file is not {encoding} text. {SET_ENCODING}") from error


def _end_of_rows(text: bytes) -> int:
    """Where the last line ends that has its quotes in pairs, or failing that the last line of all."""
    line_end = b"\n" if b"\n" in text else b"\r"
    last = end = text.rfind(line_end, 0, len(text) - (line_end == b"\r")) + 1
    quotes = text.count(b'"', 0, end)
    while quotes % 2 and end > last // 2:
        earlier = text.rfind(line_end, 0, end - 1) + 1
        quotes -= text.count(b'"', earlier, end)
        end = earlier
    return end if end and not quotes % 2 else last
