"""Columns whose categories have an order: one that an option or a frame states, or that of bands of numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from gainwood.errors import counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.cells.bands import band_starts, is_range
from gainwood.table.cells.numbers import DecimalMark
from gainwood.table.cells.text import MISSING_MARKERS, Label, label_text
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.types.categories import as_categories
from gainwood.table.types.conform import conform

_MOST_BANDS = 200
_MOST_STRAYS = 3
_LARGEST_SHARE_OF_SLIPS = 0.02
_DIGIT = re.compile(r"\d")


def with_levels(raw: RawTable, name: str, options: ReadOptions, levels: Sequence[Label]) -> Column:
    """The column as ranks among `levels`, which cells match as they do a tree's categories. Any other is its error."""
    starts = _band_starts(raw, [label_text(level) for level in levels], options) or []
    schema = ColumnSchema(
        name,
        "categorical",
        tuple(levels),
        is_ordered=True,
        band_starts=tuple(starts) if starts == sorted(starts) else (),
    )
    read = conform(raw, name, replace(schema, band_starts=()), options)  # so that no other band passes for a level
    is_unlisted = read.values >= len(levels)
    if not is_unlisted.any():
        return Column(schema, read.values, notices=read.notices)
    rows = np.flatnonzero(is_unlisted)
    cells = (rows, label_text(read.schema.show(read.values[rows[0]])))
    complaint = "is not among the column's levels. Add it to them in ordered, or list it in missing_values."
    error = raw.cell_error("unknown_level", name, cells, complaint)
    return Column(schema, np.where(is_unlisted, np.nan, read.values), error=error)


def with_own_levels(raw: RawTable, name: str, options: ReadOptions) -> Column:
    """A frame's or a file's ordered categories, whose levels are read as its cells are."""
    sent = raw.levels[name]
    listed = as_categories(replace(raw, columns={name: pa.chunked_array([sent])}, rows=len(sent)), name, options)
    levels = dict.fromkeys(listed.schema.show(code) for code in listed.values[~np.isnan(listed.values)].tolist())
    return with_levels(raw, name, options, list(levels)) if levels else as_categories(raw, name, options)


def as_bands(raw: RawTable, column: Column, options: ReadOptions) -> Column | None:
    """A column of categories in the order of their bands, if they are bands. A few other labels become missing."""
    if not 2 <= len(column.schema.categories) <= _MOST_BANDS:
        return None
    texts = list(column.schema.codes)
    for strays in _possible_strays(column):
        labels = [text for text in texts if text not in strays]
        count = sum(text.lower() not in MISSING_MARKERS for text in strays)
        if count <= _MOST_STRAYS and count < len(labels) and (starts := _band_starts(raw, labels, options)):
            return _banded(column, dict(zip(labels, starts, strict=True)), strays)
    return None


def _possible_strays(column: Column) -> Iterator[list[str]]:
    """The labels to do without: first the words, and then also lone numbers and codes, if so rare as to be slips."""
    codes = column.schema.codes
    words = [text for text in codes if not _DIGIT.search(text)]
    yield words
    others = (text for text in codes if _DIGIT.search(text) and not is_range(text))
    slips = list(islice(others, _MOST_STRAYS + 1))
    if 0 < len(slips) <= _MOST_STRAYS and len(words) + 2 * len(slips) < len(codes):
        rows = np.isin(column.values, [codes[text] for text in slips]).sum()
        if rows <= _LARGEST_SHARE_OF_SLIPS * (len(column.values) - column.missing_count):
            yield words + slips


def _banded(column: Column, starts: dict[str, float], strays: list[str]) -> Column:
    """The column recoded by where its labels start. Its schema remembers that the strays mean missing."""
    categories = column.schema.categories
    codes = [column.schema.codes[label] for label in sorted(starts, key=starts.__getitem__)]
    # The last entry serves the missing cells.
    ranks = np.full(len(categories) + 1, np.nan)
    ranks[codes] = np.arange(len(codes))
    schema = replace(
        column.schema,
        categories=tuple(categories[code] for code in codes),
        is_ordered=True,
        band_starts=tuple(sorted(starts.values())),
        missing_values=(*column.schema.missing_values, *strays),
    )
    banded = Column(schema, ranks[np.nan_to_num(column.values, nan=-1).astype(np.intp)])
    if strays:
        count = counted(banded.missing_count - column.missing_count, "other cell")
        cause = f"Column {quote(column.name)} holds bands of numbers, so {count} became missing: {quote_some(strays)}."
        remedy = "To keep every label, list the column in ordered or categorical."
        banded.notices.append(Notice("stray_cells", f"{cause} {remedy}", column.name))
    return banded


def _band_starts(raw: RawTable, labels: list[str], options: ReadOptions) -> list[float] | None:
    """Where the labels start as bands, if they are bands."""
    if len(labels) > _MOST_BANDS:
        return None
    return band_starts(labels, marks_of_bands(raw, labels, options))


def marks_of_bands(raw: RawTable, labels: list[str], options: ReadOptions) -> list[DecimalMark]:
    """The decimal marks to try on bands, with the one that this table is likelier to have first."""
    if options.decimal:
        return [options.decimal]
    groups_by_points = any(re.search(r"\d\.\d{3}", label) for label in labels) and raw.may_group_by_points
    return [",", "."] if groups_by_points else [".", ","]
