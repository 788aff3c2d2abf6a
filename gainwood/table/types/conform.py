"""Read a column by a stored schema. Nothing is guessed, so a row's values never depend on the other rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, quote
from gainwood.table.cells.casts import plain_numbers, with_one_spelling
from gainwood.table.cells.clocks import clock_seconds, ticks_as_seconds
from gainwood.table.cells.dates import to_milliseconds
from gainwood.table.cells.numbers import DecimalMark, NumberReadings, without_missing_numbers
from gainwood.table.cells.quantities import Quantities, are_statistical_gaps
from gainwood.table.cells.text import (
    Distinct,
    label_text,
    matches,
)
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.types.categories import conform_categories
from gainwood.table.types.dated import conform_dates
from gainwood.table.types.faults import AMBIGUOUS_NUMBER, infinity_error, note_strays
from gainwood.table.types.flags import sent_flag
from gainwood.table.types.measured import Measured

_FAR_BEYOND = 100  # times training's largest number
_HUNDREDS = 100


def conform(raw: RawTable, name: str, schema: ColumnSchema, options: ReadOptions) -> Column:
    """Column `name` in the terms of `schema`. Unseen categories get codes after the known ones."""
    cells = raw.columns[name]
    if schema.type == "categorical":
        texts = _distinct(cells, schema, options)
        if schema.is_flag:
            return sent_flag(raw, name, schema, texts.without_markers())
        if schema.has_no_categories:
            return Column(schema, texts.spread(np.zeros(len(texts.texts))))
        return conform_categories(texts, schema)
    if schema.type == "date" and pa.types.is_timestamp(cells.type):
        return Column(schema, to_milliseconds(ticks_as_seconds(cells)))
    mark = options.decimal or _expected_mark(raw, schema)
    needs_closer_look = schema.type != "numeric" or (pa.types.is_string(cells.type) and _points_in_doubt(raw, mark))
    values = None if needs_closer_look else _at_once(cells, schema)
    column = Column(schema, values) if values is not None else _from_text(raw, name, schema, options, mark)
    if schema.type == "numeric":
        column.values = without_missing_numbers(column.values, options.missing_values)
        column.error = column.error or infinity_error(raw, name, column.values)
        column.error = column.error or _fraction_error(raw, name, column)
    return column


def _fraction_error(raw: RawTable, name: str, column: Column) -> InvalidInput | None:
    """The error for bare numbers that may be 0.12 for 12%, unless a larger one beside them shows that they aren't."""
    schema = column.schema
    if schema.unit == "%" and schema.largest_percent is None and raw.is_workbook:
        schema = replace(schema, largest_percent=100)  # a target, whose range isn't stored
    if schema.largest_percent is None or not np.any(schema.may_be_fraction(np.abs(column.values))):
        return None
    cells = Distinct.of(raw.columns[name], ())
    is_bare = cells.spread(matches(cells.narrowed, ".*%.*").astype(float)) == 0
    sizes = np.where(is_bare, np.abs(column.values), 0)
    rows = np.flatnonzero(schema.may_be_fraction(sizes))
    if not len(rows) or (sizes >= schema.largest_percent / 10).any():
        return None
    complaint = "could be a percentage or a fraction, and the tree read 12% as 12. Send it as text, with its % sign."
    return raw.cell_error("percent_scale", name, (rows, label_text(float(column.values[rows[0]]))), complaint)


def _at_once(cells: pa.ChunkedArray, schema: ColumnSchema) -> Floats | None:
    """The fast ways to read numbers; `None` if the cells need a closer look."""
    if pa.types.is_duration(cells.type):
        # A tree that has not learned from times takes a duration's ticks, as it did when it was fitted.
        return ticks_as_seconds(cells) if schema.is_clock else plain_numbers(cells.cast(pa.int64()))
    values = plain_numbers(cells)
    if values is None and (found := with_one_spelling(cells)):
        wording, numbers = found
        return numbers if wording.unit.parts == schema.full_unit.parts else None
    return values


def _distinct(cells: pa.ChunkedArray, schema: ColumnSchema, options: ReadOptions) -> Distinct:
    """A column's texts, less those that mean missing in a column that was read as this one was."""
    texts = Distinct.of(cells, options.missing_values)
    if schema.type == "categorical" and not schema.markers_are_missing:
        return texts
    texts = texts.without_markers()
    return texts.without(are_statistical_gaps(texts))


def _expected_mark(raw: RawTable, schema: ColumnSchema) -> DecimalMark | None:
    """The decimal mark to assume when the caller states none; `None` if there is no telling.

    A tree trained on decimal commas is often sent plain CSV or JSON later, where 1.250 is no thousand.
    """
    if schema.decimal == "," and (raw.is_comma_separated or not raw.is_delimited):
        return None
    return schema.decimal or ("." if raw.is_comma_separated else None)


def _points_in_doubt(raw: RawTable, mark: DecimalMark | None) -> bool:
    """Whether a point in this table could be a thousands mark."""
    return mark == "," or (not raw.is_comma_separated and raw.may_group_by_points)


def _from_text(
    raw: RawTable, name: str, schema: ColumnSchema, options: ReadOptions, mark: DecimalMark | None
) -> Column:
    """Read numbers or dates from text. A stray cell is an error, unless the training column had strays too."""
    cells = _distinct(raw.columns[name], schema, options)
    column = Column(schema, np.empty(0))
    if schema.type == "date":
        per_text = conform_dates(raw, name, cells, column, options.date_order)
        strays = np.isnan(per_text)
    else:
        measured = Measured(cells, Quantities.of(cells.narrowed), schema)
        readings = _settled(raw, name, measured, options.decimal or schema.decimal)
        per_text = _numbers(raw, name, cells, readings, mark, is_stated=bool(options.decimal))
        column.notices += measured.notices(per_text)
        if schema.is_clock:
            per_text = np.fmin(per_text, clock_seconds(cells.lowered))
        strays = np.isnan(per_text) & ~measured.is_gap
        _check_units(raw, name, measured, per_text)
    column.values = cells.spread(per_text)
    note_strays(column, raw, name, cells, strays)
    column.error = None if schema.has_strays else column.stray_error
    return column


def _settled(raw: RawTable, name: str, measured: Measured, mark: DecimalMark | None) -> NumberReadings:
    """The readings, with one value for each cell that has a unit: it is written as training's were, in any file."""
    schema, readings, whose = measured.schema, measured.readings, measured.quantities.whose
    is_open = readings.ambiguous & whose(lambda each: each.unit.parts)
    if mark is None:
        is_pointed = is_open & (np.abs(readings.with_point) < np.abs(readings.with_comma))
        is_pointed &= whose(lambda each: not each.power and not each.is_english)
        if is_pointed.any() and not schema.has_fractions and (schema.largest or 0) >= _HUNDREDS:
            raise raw.cell_error("ambiguous_number", name, measured.cells.first(is_pointed), AMBIGUOUS_NUMBER)
        is_open &= whose(lambda each: each.is_english or each.currency == "$")
    known = readings.read(mark or ".")
    with_point, with_comma = (np.where(is_open, known, each) for each in (readings.with_point, readings.with_comma))
    return NumberReadings(with_point, with_comma, readings.is_code)


def _check_units(raw: RawTable, name: str, measured: Measured, numbers: Floats) -> None:
    """Refuse a unit that can't be converted, unless training had such cells too, which then are strays as those were.

    Bare numbers may have been in any magnitude, so among them a cell that lands far beyond them all is refused too.
    """
    schema = measured.schema
    if schema.full_unit.parts:
        is_expected = bool(schema.stray_units) or "foreign" in schema.stray_forms
        is_refused = measured.is_foreign & ~measured.is_gap & np.isnan(numbers) & (not is_expected)
        known = f"in {quote(schema.full_unit)}"
    else:
        is_far = np.abs(numbers) > _FAR_BEYOND * (schema.largest or np.inf)
        is_refused = is_far & measured.quantities.whose(lambda each: each.power and measured.ratio(each) != 1)
        known = "with no unit"
    if is_refused.any():
        complaint = f"has another unit than the tree's numbers, which are {known}. Convert it."
        raise raw.cell_error("not_a_number", name, measured.cells.first(is_refused), complaint)


def _numbers(
    raw: RawTable, name: str, cells: Distinct, readings: NumberReadings, mark: DecimalMark | None, is_stated: bool
) -> Floats:
    """The number that each distinct text spells, or NaN. `mark` decides those that read differently each way.

    Other cells and columns can raise a doubt, which is an error, but they never choose a value.
    """
    doubtful = readings.ambiguous & _is_mark_in_doubt(raw, cells, readings, mark, is_stated)
    if doubtful.any():
        raise raw.cell_error("ambiguous_number", name, cells.first(doubtful), AMBIGUOUS_NUMBER)
    only_reading = np.fmin(readings.with_point, readings.with_comma)  # fmin passes over NaN
    return np.where(readings.ambiguous, readings.read(mark or "."), only_reading)


def _is_mark_in_doubt(
    raw: RawTable, cells: Distinct, readings: NumberReadings, mark: DecimalMark | None, is_stated: bool
) -> Bools | bool:
    """Whether there is reason not to read a text such as 1,250 with `mark`: for all texts, or for each."""
    other_mark: DecimalMark = "." if mark == "," else ","
    if readings.only(other_mark).any():
        return True
    if mark is None:
        points_are_unsure = raw.may_group_by_points and not readings.only(".").any()
        return points_are_unsure or matches(cells.narrowed, ".*,.*")
    mark_is_sure = is_stated or raw.is_comma_separated
    return not mark_is_sure and raw.decimal_marks == {other_mark}
