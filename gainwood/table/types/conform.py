"""Read a column by a stored schema. Nothing is guessed, so a row's values never depend on the other rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, quote
from gainwood.notices import Notice
from gainwood.table.cells.casts import plain_numbers, with_one_spelling
from gainwood.table.cells.clocks import clock_seconds, ticks_as_seconds
from gainwood.table.cells.dates import to_milliseconds
from gainwood.table.cells.numbers import DecimalMark, NumberReadings, are_numbers, without_missing_numbers
from gainwood.table.cells.quantities import Quantities, are_statistical_gaps
from gainwood.table.cells.text import (
    Distinct,
    label_text,
    matches,
)
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import AMOUNT_READING, FULL_READING, Column, ColumnSchema
from gainwood.table.types.categories import conform_categories
from gainwood.table.types.dated import conform_dates
from gainwood.table.types.faults import AMBIGUOUS_NUMBER, infinity_error, note_marks, note_strays
from gainwood.table.types.flags import sent_flag
from gainwood.table.types.priced import Amounts, has_magnitude, is_money, points_may_group, read_amounts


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
    if values is None and schema.reading == FULL_READING and (found := with_one_spelling(cells)):
        unit, numbers = found
        is_plain = unit.parts <= schema.full_unit.parts and not (is_money(unit) and points_may_group(numbers, cells))
        return numbers if is_plain else None
    return values


def _distinct(cells: pa.ChunkedArray, schema: ColumnSchema, options: ReadOptions) -> Distinct:
    """A column's texts, less those that mean missing in a column that was read as this one was."""
    texts = Distinct.of(cells, options.missing_values)
    if schema.type != "categorical" or schema.reading >= FULL_READING:
        texts = texts.without_markers()
    return texts.without(are_statistical_gaps(texts)) if schema.reading >= FULL_READING else texts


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
    else:
        cells, readings = _readings(raw, name, cells, column, options.decimal)
        per_text = _numbers(raw, name, cells, readings, mark, is_stated=bool(options.decimal))
        if schema.is_clock:
            per_text = np.fmin(per_text, clock_seconds(cells.lowered))
    column.values = cells.spread(per_text)
    note_strays(column, raw, name, cells, np.isnan(per_text))
    column.error = None if schema.has_strays else column.stray_error
    return column


def _readings(
    raw: RawTable, name: str, cells: Distinct, column: Column, stated: DecimalMark | None
) -> tuple[Distinct, NumberReadings]:
    """The texts less any dashes with the unit, and their numbers.

    A column of an earlier reading takes as an amount only what it would otherwise refuse, so no answer changes.
    """
    schema = column.schema
    unit = schema.full_unit
    if schema.reading == AMOUNT_READING:
        is_open = ~are_numbers(cells.narrowed)
    else:
        quantities = Quantities.of(cells.narrowed) if schema.reading == FULL_READING else None
        if quantities:
            known = NumberReadings.of(quantities.uncovered(unit, with_marks=True)[0])
        else:
            known = NumberReadings.of(cells.narrowed, schema.unit)
        is_open = ~known.either & (bool(unit.parts) and not schema.has_strays)
        if not (stated or schema.decimal == "."):
            _note_points(column, cells, known)
        if not is_open.any():
            if quantities:
                _bare_numbers(raw, name, cells, column, quantities)
            return cells, known
    amounts = Amounts.in_unit(read_amounts(pc.if_else(is_open, cells.texts, "")), unit)
    if amounts.is_gap.any():
        return _readings(raw, name, cells.without(amounts.is_gap), column, stated)
    is_amount = amounts.readings.either
    column.notices += amounts.marks_notice(column.name, cells, is_amount)
    rest = pc.if_else(is_amount, "", cells.narrowed)
    if schema.reading >= FULL_READING:
        others = NumberReadings.of(_bare_numbers(raw, name, cells, column, Quantities.of(rest)))
    else:
        others = NumberReadings.of(rest, schema.unit)
    readings = amounts.readings
    is_doubtful = readings.ambiguous & amounts.is_worded
    if mark := stated or schema.decimal:
        # A cell with the unit is written as training's were, whatever kind of file brings it.
        settled = NumberReadings(readings.read(mark), readings.read(mark), readings.is_code)
        readings = settled.where(is_doubtful, readings)
    elif (is_pointed := is_doubtful & (readings.with_point < readings.with_comma)).any() and not has_magnitude(unit):
        raise raw.cell_error("ambiguous_number", name, cells.first(is_pointed), AMBIGUOUS_NUMBER)
    return cells, readings.where(is_amount, others)


def _note_points(column: Column, cells: Distinct, readings: NumberReadings) -> None:
    """Warn of a price such as 1.250 €, whose point the earlier readings may take for a decimal mark."""
    unit = column.schema.full_unit
    is_pointed = readings.with_point < readings.with_comma
    if not is_pointed.any() or not is_money(unit) or has_magnitude(unit):
        return
    if (is_price := is_pointed & ~are_numbers(cells.narrowed)).any():
        message = f"Column {quote(column.name)}: {quote(cells.first(is_price)[1])} {AMBIGUOUS_NUMBER}"
        column.notices.append(Notice("doubtful_point", message, column.name))


def _bare_numbers(raw: RawTable, name: str, cells: Distinct, column: Column, quantities: Quantities) -> pa.Array:
    """The texts without the column's unit and their marks.

    Another unit is an error, unless the column mixed units in training too. Such a cell is then a stray, as they were.
    """
    unit = column.schema.full_unit
    if not column.schema.stray_units and (is_foreign := quantities.in_another_unit(unit)).any():
        known = f"in {quote(unit)}" if unit.parts else "with no unit"
        complaint = f"has another unit than the tree's numbers, which are {known}. Convert it."
        raise raw.cell_error("not_a_number", name, cells.first(is_foreign), complaint)
    texts, is_read = quantities.uncovered(unit, with_marks=True)
    note_marks(column, cells, quantities, quantities.marked_beside(unit) & is_read)
    return texts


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
