"""Deciding whether a column holds dates, and in what order they are written."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from gainwood.arrays import Bools, Floats, Ints
from gainwood.errors import InvalidInput, quote
from gainwood.notices import Notice
from gainwood.table.cells.calendars import languages_of
from gainwood.table.cells.clocks import ticks_as_seconds
from gainwood.table.cells.dates import DAY, POSIX_LAST_YEAR, DateOrder, DateReadings, format_date, to_milliseconds
from gainwood.table.cells.text import Distinct, matches
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.types.faults import MOSTLY, date_order_error, note_strays

_YEARS_AHEAD = 5  # a contract may end that far off, but a two-digit year that is later still may be a birth
_MOST_YEARS_AHEAD = 33  # a run of two-digit years that would end later than this ended a century earlier
_PROBES = 40  # cells, which spare most columns a reading of all their texts
_WORDED = r".*[0-9].*\pL.*[0-9].*|\pL.*[0-9].*"  # as 3 May 2021 and 昭和50年 are, but not 3.2021 or 1975年


def of_timestamps(name: str, cells: pa.ChunkedArray) -> Column:
    return _date_column(ColumnSchema(name, "date"), to_milliseconds(ticks_as_seconds(cells)))


def of_worded(raw: RawTable, name: str, options: ReadOptions) -> Column | None:
    """The column as dates, if it holds some with letters, which could otherwise pass for numbers among words."""
    cells = raw.columns[name]
    if not raw.rows or pa.types.is_primitive(cells.type):
        return None
    probed = Distinct.of(cells.take(_probes(raw.rows)), options.missing_values).without_markers()
    worded = probed.lowered.filter(matches(probed.lowered, _WORDED))
    if len(probed.texts) and not DateReadings.of(worded).either.any():
        return None
    filled = Distinct.of(cells, options.missing_values).without_markers()
    return of_texts(raw, name, filled, options.date_order) if matches(filled.lowered, _WORDED).any() else None


def _probes(count: int) -> Ints:
    """Some places among so many, at random, since a table's rows may follow a pattern."""
    return np.random.default_rng(0).choice(count, min(count, _PROBES), replace=False)


def of_texts(raw: RawTable, name: str, cells: Distinct, stated_order: DateOrder | None) -> Column | None:
    """The distinct texts as dates; `None` if too few are dates."""
    filled = cells.index[cells.index >= 0]
    probed = DateReadings.of(cells.lowered.take(filled[_probes(len(filled))]))
    if 4 * probed.either.sum() <= len(probed.either) or _are_seasons(cells.lowered):
        return None
    readings = DateReadings.of(cells.lowered)
    last_short_year = _last_short_year(readings.short_years[readings.either])
    languages = languages_of(readings.names)
    if languages or last_short_year != POSIX_LAST_YEAR:
        readings = DateReadings.of(cells.lowered, last_short_year, languages)
    if cells.share(readings.either) < MOSTLY:
        return None
    order, doubtful = _date_order(readings, stated_order)
    seconds = readings.read(order or "dmy")
    schema = ColumnSchema(name, "date", date_order=order, last_short_year=last_short_year, languages=languages)
    column = _date_column(schema, cells.spread(to_milliseconds(seconds)))
    column.is_respelled = bool((readings.is_period | readings.has_words)[readings.either].any())
    note_strays(column, raw, name, cells, np.isnan(seconds))
    _note_readings(column, cells, readings, seconds)
    column.error = _doubt(raw, name, cells, readings, doubtful, order)
    return column


def _are_seasons(lowered: pa.Array) -> bool:
    """Whether the texts are all like 2010-11, each a year and the next, and so not months."""
    if not matches(lowered, "[0-9]{4}[-/][0-9]{2}").all():
        return False
    return all((int(text[:4]) + 1) % 100 == int(text[5:]) for text in lowered.to_pylist())


def _last_short_year(short_years: Floats) -> int:
    """The end of the hundred years that keep a column's two-digit years together, and nearest to today."""
    today = datetime.now(UTC).year
    latest = today + _MOST_YEARS_AHEAD
    years = np.unique(latest - (latest - short_years[~np.isnan(short_years)]) % 100)
    if not len(years):
        return POSIX_LAST_YEAR
    gaps = np.diff(years, append=years[0] + 100)
    end = min(years[gaps == gaps.max()], key=lambda year: abs(year - today))
    # Years that training lacked go to the nearer end of the run, but those up to today come after it.
    return int(np.clip(today, end + gaps.max() // 2, end + gaps.max() - 1))


def _note_readings(column: Column, cells: Distinct, readings: DateReadings, seconds: Floats) -> None:
    """Warn if words were passed over, or a year of two digits was put well into the future."""
    is_ahead = seconds > datetime.now(UTC).timestamp() + _YEARS_AHEAD * 365 * DAY
    is_short = ~np.isnan(readings.short_years)
    for code, chosen, remark in (
        ("two_digit_year", is_ahead & is_short, "If it is a century earlier, write years with four digits."),
        ("words_round_dates", readings.has_words & ~np.isnan(seconds), "Words round a date are passed over."),
    ):
        if chosen.any():
            first = int(chosen.argmax())
            read = f"{quote(cells.texts[first].as_py())} was read as {format_date(float(seconds[first]), False)[:10]}"
            column.notices.append(Notice(code, f"Column {quote(column.name)}: {read}. {remark}", column.name))


def _doubt(
    raw: RawTable, name: str, cells: Distinct, readings: DateReadings, doubtful: Bools, order: DateOrder | None
) -> InvalidInput | None:
    """The error for dates whose order is `doubtful` or goes against `order`, or whose month has two meanings."""
    if doubtful.any():
        return date_order_error(raw, name, cells, readings, doubtful)
    if order and (contrary := readings.either & np.isnan(readings.read(order))).any():
        complaint = f'is no date in the order "{order}". Write all dates one way, and set date_order to match.'
        return raw.cell_error("ambiguous_date", name, cells.first(contrary), complaint)
    if readings.has_doubtful_name.any():
        complaint = "names different months in different languages. Write it like 2024-01-31."
        return raw.cell_error("ambiguous_date", name, cells.first(readings.has_doubtful_name), complaint)
    return None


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
    schema = column.schema
    readings = DateReadings.of(cells.lowered, schema.last_short_year, schema.languages)
    order = stated or schema.date_order
    doubtful = (readings.ambiguous | readings.may_be_year_first) & (order is None)
    if error := _doubt(raw, name, cells, readings, doubtful, order):
        raise error
    seconds = readings.read(order) if order else np.fmin(readings.day_first, readings.month_first)
    _note_readings(column, cells, readings, seconds)
    return to_milliseconds(seconds)
