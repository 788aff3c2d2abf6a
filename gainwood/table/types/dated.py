"""Deciding whether a column holds dates, and in what order they are written."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from gainwood.arrays import Bools, Floats
from gainwood.errors import quote
from gainwood.notices import Notice
from gainwood.table.cells.clocks import ticks_as_seconds
from gainwood.table.cells.dates import DAY, ROUGHLY_A_DATE, DateOrder, DateReadings, format_date, to_milliseconds
from gainwood.table.cells.periods import are_seasons, as_plain_dates
from gainwood.table.cells.text import Distinct, matches
from gainwood.table.raw import RawTable
from gainwood.table.schema import BASIC_READING, FULL_READING, Column, ColumnSchema
from gainwood.table.types.faults import MOSTLY, date_order_error, note_strays

_YEARS_AHEAD = 5  # a contract may end that far off, but a two-digit year that is later still is likelier a birth


def of_timestamps(name: str, cells: pa.ChunkedArray) -> Column:
    return _date_column(ColumnSchema(name, "date"), to_milliseconds(ticks_as_seconds(cells)))


def of_texts(raw: RawTable, name: str, cells: Distinct, stated_order: DateOrder | None) -> Column | None:
    """The distinct texts as dates; `None` if too few are dates."""
    texts = as_plain_dates(cells.lowered)
    if cells.share(matches(texts, ROUGHLY_A_DATE)) < MOSTLY or are_seasons(cells.lowered):
        return None
    readings = DateReadings.of(texts)
    if cells.share(readings.either) < MOSTLY:
        return None
    order, doubtful = _date_order(readings, stated_order)
    seconds = readings.read(order or "dmy")
    is_respelled = not texts.equals(cells.lowered)
    schema = ColumnSchema(name, "date", date_order=order, reading=FULL_READING if is_respelled else BASIC_READING)
    column = _date_column(schema, cells.spread(to_milliseconds(seconds)))
    column.is_respelled = is_respelled
    note_strays(column, raw, name, cells, np.isnan(seconds))
    note_short_years(column, cells, texts, seconds)
    if doubtful.any():
        column.error = date_order_error(raw, name, cells, readings, doubtful)
    elif (contrary := readings.either & np.isnan(seconds)).any():
        complaint = f'is no date in the order "{order}". Write all dates one way, and set date_order to match.'
        column.error = raw.cell_error("ambiguous_date", name, cells.first(contrary), complaint)
    return column


def note_short_years(column: Column, cells: Distinct, texts: pa.Array, seconds: Floats) -> None:
    """Warn if a year of two digits was put well into the future."""
    is_ahead = seconds > datetime.now(UTC).timestamp() + _YEARS_AHEAD * 365 * DAY
    if (doubtful := is_ahead & ~matches(texts, ".*[0-9]{4}.*")).any():
        first = int(doubtful.argmax())
        reading = f"{quote(cells.texts[first].as_py())} was read as {format_date(float(seconds[first]), False)[:10]}"
        message = f"Column {quote(column.name)}: {reading}. If it is a century earlier, write years with four digits."
        column.notices.append(Notice("two_digit_year", message, column.name))


def _date_order(readings: DateReadings, stated: DateOrder | None) -> tuple[DateOrder | None, Bools]:
    """The order of day and month, and the texts whose value it leaves in doubt."""
    settled = np.zeros(len(readings.either), dtype=bool)
    if stated:
        return stated, settled
    if readings.may_be_year_first[readings.either].all():
        return None, readings.either
    day_first = readings.only("dmy").sum()
    month_first = readings.only("mdy").sum()
    if day_first or month_first:
        commoner: DateOrder = "dmy" if day_first >= month_first else "mdy"
        return commoner, settled
    return None, readings.ambiguous


def _date_column(schema: ColumnSchema, seconds: Floats) -> Column:
    """A column of these moments, which shows times if any is not at midnight."""
    return Column(replace(schema, has_time=bool((seconds % DAY > 0).any())), seconds)


def conform_dates(raw: RawTable, name: str, cells: Distinct, column: Column, stated: DateOrder | None) -> Floats:
    """The seconds since 1970 of each distinct text, or NaN, as the column's stored schema reads it."""
    texts = as_plain_dates(cells.lowered)
    seconds = _dates(raw, name, cells, DateReadings.of(texts), stated or column.schema.date_order)
    note_short_years(column, cells, texts, seconds)
    return seconds


def _dates(raw: RawTable, name: str, cells: Distinct, readings: DateReadings, order: DateOrder | None) -> Floats:
    """The seconds since 1970 that each distinct text spells, or NaN. A doubtful order of day and month is an error."""
    if order is None:
        if (doubtful := readings.ambiguous | readings.may_be_year_first).any():
            raise date_order_error(raw, name, cells, readings, doubtful)
        return to_milliseconds(np.fmin(readings.day_first, readings.month_first))
    seconds = readings.read(order)
    if (contrary := readings.either & np.isnan(seconds)).any():
        complaint = f'is no date in the order "{order}". Set date_order.'
        raise raw.cell_error("ambiguous_date", name, cells.first(contrary), complaint)
    return to_milliseconds(seconds)
