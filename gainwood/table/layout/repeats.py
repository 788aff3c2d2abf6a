"""Copies of the header and its labels further down, as when several exports are pasted into one file."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Ints
from gainwood.errors import counted
from gainwood.table.cells.figures import is_figure
from gainwood.table.layout.likeness import SAMPLE_ROWS, DataRows
from gainwood.table.layout.rows import Row, text_row
from gainwood.table.raw import RawTable

_IGNORED_AT_EDGES = ' \t\ufeff"'  # a file that is pasted in brings its byte order mark, which hides a quote


def drop_repeated_headers(raw: RawTable, names: list[str]) -> Ints:
    """Leave out the rows that repeat the header's `names`, with a warning.

    Returns the index, among the rows that remain, of the row after each copy. In a file with no header, the "names" are
    data, and may well recur. So copies are dropped only if they are unlike the other rows.
    """
    none = np.array([], dtype=np.int64)
    copies = _copies(raw, names, _rows_that_mention(raw, names))
    if not len(copies) or raw.lines is None:
        return none
    kept = np.ones(raw.rows, dtype=bool)
    kept[copies] = False
    header = Row(0, 0, names)
    data = DataRows([text_row(raw, int(index)) for index in np.flatnonzero(kept)[:SAMPLE_ROWS]])
    are_rare_words = len(header.values) > 1 and 3 * len(copies) <= raw.rows and not data.fitting(header)
    if not (data.without_labels().clashing(header) or are_rare_words):
        return none
    where = f"{counted(len(copies), 'time')}, first on line {raw.lines[copies[0]]}"
    raw.notices.add("repeated_header", f"The header is repeated {where}. The copies were left out.")
    raw.keep_rows(kept)
    return np.unique(copies - np.arange(len(copies)))


def drop_repeated_labels(raw: RawTable, labels: Sequence[Row], starts: Ints) -> None:
    """Leave out copies of the `labels` that came with a repeated header, at the rows `starts`."""
    if not labels or not len(starts):
        return
    kept = np.ones(raw.rows, dtype=bool)
    for label in labels:
        starts = _copies(raw, label.cells, starts[(starts >= 0) & (starts < raw.rows)])
        kept[starts] = False
        starts = starts + 1
    raw.keep_rows(kept)


def _rows_that_mention(raw: RawTable, names: list[str]) -> Ints:
    """The rows in which one text column contains its own name: a cheap filter, so a clean file pays for one column."""
    columns = zip(names, raw.columns.values(), strict=True)
    searchable = [(name, cells) for name, cells in columns if name and pa.types.is_string(cells.type)]
    if not searchable:
        return np.array([], dtype=np.int64)
    smallest_first = sorted(searchable, key=lambda column: column[1].nbytes)
    name, cells = next((column for column in smallest_first if not is_figure(column[0])), smallest_first[0])
    return np.flatnonzero(_as_bools(pc.match_substring(cells, name)))


def _copies(raw: RawTable, texts: Sequence[str], rows: Ints) -> Ints:
    """Those of the `rows` whose cells are `texts`."""
    for text, cells in zip(texts, raw.columns.values(), strict=False):
        if len(rows):
            found = pc.utf8_trim(cells.take(rows).cast(pa.string()).fill_null(""), _IGNORED_AT_EDGES)
            rows = rows[_as_bools(pc.equal(found, pa.scalar(text.strip(_IGNORED_AT_EDGES))))]
    return rows


def _as_bools(flags: pa.ChunkedArray) -> Bools:
    return np.asarray(flags.fill_null(False), dtype=bool)
