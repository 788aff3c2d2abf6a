"""Work out each column's type, from all of its cells."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.dates import DAY, ROUGHLY_A_DATE, DateOrder, DateReadings, to_milliseconds
from gainwood.table.numbers import (
    DecimalMark,
    NumberReadings,
    plain_numbers,
    points_may_be_thousands,
    shared_unit,
    without_missing_numbers,
)
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.text import BOOLEANS, Distinct, Label, is_among, matches, number_label

MOSTLY = 0.8  # the share of its cells that makes a column numbers or dates
AMBIGUOUS_NUMBER = 'could have a decimal mark or a thousands mark. Set decimal to "." or ",".'
_MAYBE_EITHER_FIRST = 'could have the day or the month first. Set date_order to "dmy" or "mdy".'
_MAYBE_YEAR_FIRST = (
    'could have the year first. If it does, write years with four digits; if not, set date_order to "dmy" or "mdy".'
)
_FIX_STRAY = "Fix the cell, or list it in missing_values."


class Inference:
    """Types the columns of one table. A stray is a cell that is no number, or no date, in a column of them."""

    def __init__(self, raw: RawTable, options: ReadOptions) -> None:
        self._raw = raw
        self._options = options

    def column(self, name: str, must_be_numeric: bool = False) -> Column:
        """The column as numbers if most cells are numbers, else as dates if most are dates, else as categories."""
        cells = self._raw.columns[name]
        if pa.types.is_timestamp(cells.type) and not must_be_numeric:
            return _date_column(ColumnSchema(name, "date"), timestamp_seconds(cells))
        if (values := self._plain_numbers(cells)) is not None:
            return self._numeric_column(ColumnSchema(name, "numeric", decimal=self._options.decimal), values)
        every = Distinct.of(cells, self._options.missing_values)
        filled = every.without_markers()
        column = None
        has_only_markers = len(every.texts) > 0 and len(filled.texts) == 0
        if must_be_numeric or not has_only_markers:
            column = self._numbers(name, filled, must_be_numeric) or self._dates(name, filled)
        return column or self._categories(name, every)

    def categories(self, name: str) -> Column:
        """The column as categories, whatever its cells look like."""
        return self._categories(name, Distinct.of(self._raw.columns[name], self._options.missing_values))

    def _plain_numbers(self, cells: pa.ChunkedArray) -> Floats | None:
        """The cells cast straight to floats; `None` if they can't be, or if a point may not be the decimal mark."""
        if pa.types.is_string(cells.type) and self._options.decimal == ",":
            return None
        values = plain_numbers(cells)
        if values is None or self._options.decimal or not self._raw.is_delimited or self._raw.is_comma_separated:
            return values
        return None if points_may_be_thousands(cells) else values

    def _numeric_column(self, schema: ColumnSchema, values: Floats) -> Column:
        """A column of these numbers, less those listed as missing. An infinite one is its error."""
        values = without_missing_numbers(values, self._options.missing_values)
        return Column(schema, values, error=infinity_error(self._raw, schema.name, values))

    def _numbers(self, name: str, cells: Distinct, forced: bool) -> Column | None:
        """The texts as numbers. Unless `forced`, `None` if too few are numbers or any is a code such as 007."""
        unit = shared_unit(cells.narrowed)
        readings = NumberReadings.of(cells.narrowed, unit)
        if not forced and len(cells.texts) and (cells.share(readings.either) < MOSTLY or readings.is_code.any()):
            return None
        mark, doubtful = self._decimal_mark(cells, readings)
        numbers = readings.read(mark)
        strays = np.isnan(numbers)
        shows_commas = pc.any(pc.match_substring(cells.narrowed.filter(~strays), ",")).as_py()
        decimal = mark if shows_commas or mark == "," else self._options.decimal
        column = self._numeric_column(ColumnSchema(name, "numeric", decimal=decimal, unit=unit), cells.spread(numbers))
        self._note_strays(column, cells, strays, "number")
        if doubtful.any():
            column.error = self._raw.cell_error("ambiguous_number", name, cells.first(doubtful), AMBIGUOUS_NUMBER)
        elif not forced and cells.share(strays) > 1 - MOSTLY + 1e-9:
            complaint = f'is not a number with "{mark}" as the decimal mark. Use one mark throughout, and set decimal.'
            other_mark = cells.first(strays & readings.either)
            column.error = self._raw.cell_error("ambiguous_number", name, other_mark, complaint)
        if unit:
            message = f"Column {quote(name)} was read as the numbers that stand beside {quote(unit)}."
            column.notices.append(Notice("unit_removed", message, name))
        return column

    def _decimal_mark(self, cells: Distinct, readings: NumberReadings) -> tuple[DecimalMark, Bools]:
        """The column's decimal mark, and the texts whose value it leaves in doubt."""
        settled = np.zeros(len(cells.texts), dtype=bool)
        if self._options.decimal:
            return self._options.decimal, settled
        points = cells.count(readings.only("."))
        commas = cells.count(readings.only(","))
        if points or commas:
            commoner: DecimalMark = "." if points >= commas else ","
            doubtful = readings.ambiguous if points and commas else settled
            return commoner, doubtful
        if self._raw.is_comma_separated or not readings.ambiguous.any():
            return ".", settled
        with_comma = matches(cells.narrowed, ".*,.*")
        return ".", readings.ambiguous & (with_comma | self._raw.may_group_by_points)

    def _dates(self, name: str, cells: Distinct) -> Column | None:
        """The texts as dates; `None` if too few are dates."""
        if cells.share(matches(cells.lowered, ROUGHLY_A_DATE)) < MOSTLY:
            return None
        readings = DateReadings.of(cells.lowered)
        if cells.share(readings.either) < MOSTLY:
            return None
        order, doubtful = self._date_order(readings)
        seconds = readings.read(order or "dmy")
        column = _date_column(ColumnSchema(name, "date", date_order=order), cells.spread(to_milliseconds(seconds)))
        self._note_strays(column, cells, np.isnan(seconds), "date")
        if doubtful.any():
            column.error = date_order_error(self._raw, name, cells, readings, doubtful)
        elif (contrary := readings.either & np.isnan(seconds)).any():
            complaint = f'is no date in the order "{order}". Write all dates one way, and set date_order to match.'
            column.error = self._raw.cell_error("ambiguous_date", name, cells.first(contrary), complaint)
        return column

    def _date_order(self, readings: DateReadings) -> tuple[DateOrder | None, Bools]:
        """The order of day and month, and the texts whose value it leaves in doubt."""
        settled = np.zeros(len(readings.either), dtype=bool)
        if self._options.date_order:
            return self._options.date_order, settled
        if readings.may_be_year_first[readings.either].all():
            return None, readings.either
        day_first = readings.only("dmy").sum()
        month_first = readings.only("mdy").sum()
        if day_first or month_first:
            commoner: DateOrder = "dmy" if day_first >= month_first else "mdy"
            return commoner, settled
        return None, readings.ambiguous

    def _note_strays(self, column: Column, cells: Distinct, strays: Bools, noun: str) -> None:
        """Record any strays on the column: as a warning, and as an error for uses that allow none."""
        if strays.any():
            column.schema = replace(column.schema, has_strays=True)
            column.stray_error = stray_error(self._raw, column.name, cells, strays, noun)
            column.notices.append(stray_notice(column.name, cells, strays, noun))

    def _categories(self, name: str, cells: Distinct) -> Column:
        """The texts as sorted categories. Missing markers count as missing only among booleans, numbers or digits."""
        filled = cells.without_markers()
        if labels := self._typed_labels(name, filled):
            categories = sorted(set(labels))
            code_of = {label: code for code, label in enumerate(categories)}
            values = filled.spread(np.array([code_of[label] for label in labels], dtype=float))
        else:
            if len(filled.texts) and matches(filled.narrowed, "[0-9]+").all():
                cells = filled
            categories = cells.texts.sort().to_pylist()
            values = cells.spread(np.asarray(pc.rank(cells.texts)) - 1.0)
        return Column(ColumnSchema(name, "categorical", tuple(categories)), values)

    def _typed_labels(self, name: str, cells: Distinct) -> list[Label]:
        """Booleans or numbers if every cell is one, else nothing."""
        if is_among(cells.lowered, BOOLEANS).all():
            return [BOOLEANS[text] for text in cells.lowered.to_pylist()]
        kind = self._raw.columns[name].type
        sent_as_text = self._raw.has_own_types and not (pa.types.is_integer(kind) or pa.types.is_floating(kind))
        if sent_as_text or not matches(cells.narrowed, "[-+.e0-9]+").all():
            return []
        numbers: list[Label] = [n for text in cells.narrowed.to_pylist() if (n := number_label(text)) is not None]
        return numbers if len(numbers) == len(cells.texts) else []


def _date_column(schema: ColumnSchema, seconds: Floats) -> Column:
    """A column of these moments, which shows times if any is not at midnight."""
    return Column(replace(schema, has_time=bool((seconds % DAY > 0).any())), seconds)


def timestamp_seconds(cells: pa.ChunkedArray) -> Floats:
    """Arrow timestamps of any unit as seconds since 1970."""
    per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
    return to_milliseconds(np.asarray(cells.cast(pa.int64()).cast(pa.float64(), safe=False)) / per_second)


def infinity_error(raw: RawTable, name: str, values: Floats) -> InvalidInput | None:
    """The error for the first infinite value, if there is one."""
    infinite = np.isinf(values)
    if not infinite.any():
        return None
    place = raw.place(name, int(infinite.argmax()))
    return InvalidInput("infinite_value", f"{place}: the number is infinite, or too large to hold. {_FIX_STRAY}")


def date_order_error(
    raw: RawTable, name: str, cells: Distinct, readings: DateReadings, doubtful: Bools
) -> InvalidInput:
    """The error for the first date whose order of day, month and year is in doubt."""
    complaint = _MAYBE_YEAR_FIRST if readings.may_be_year_first[doubtful].all() else _MAYBE_EITHER_FIRST
    return raw.cell_error("ambiguous_date", name, cells.first(doubtful), complaint)


def stray_error(raw: RawTable, name: str, cells: Distinct, strays: Bools, noun: str) -> InvalidInput:
    """The error for the first cell that is no `noun`: "number" or "date"."""
    return raw.cell_error(f"not_a_{noun}", name, cells.first(strays), f"is not a {noun}. {_FIX_STRAY}")


def stray_notice(name: str, cells: Distinct, strays: Bools, noun: str) -> Notice:
    """The warning that the cells which are no `noun` became missing."""
    message = (
        f"Column {quote(name)} holds {noun}s, so {counted(cells.count(strays), 'other cell')} became missing: "
        f"{quote_some(cells.listed(strays))}."
    )
    return Notice("stray_cells", message, name)
