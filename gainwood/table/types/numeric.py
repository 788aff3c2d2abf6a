"""Deciding whether a column holds numbers, and how they are written."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.cells.bands import band_starts
from gainwood.table.cells.casts import plain_numbers, points_may_be_thousands, with_one_spelling
from gainwood.table.cells.clocks import ROUGHLY_A_CLOCK, clock_seconds, ticks_as_seconds
from gainwood.table.cells.numbers import (
    EXACT_WHOLES,
    UNITS,
    DecimalMark,
    without_missing_numbers,
)
from gainwood.table.cells.quantities import Quantities, are_statistical_gaps
from gainwood.table.cells.text import Distinct, matches, narrow
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.types.choices import list_of_choices
from gainwood.table.types.faults import AMBIGUOUS_NUMBER, MOSTLY, infinity_error, note_strays
from gainwood.table.types.measured import Measured
from gainwood.table.types.usage import Usage, with_unit

_LEAST_SHARE_WITH_A_UNIT = 0.5
_FEWEST_AMOUNTS_WITH_A_UNIT = 10
_MOST_WORDS_AMONG_AMOUNTS = 3
_MOST_UNITS = 5  # with more, the words after the numbers are names
_MOST_REMARKS = 30  # with more, the cells are sentences
_MOST_BANDS = 200
_FEWEST_ROUND_PRICES = 3
_PROBE = 48  # rows that are tried first, so that most columns of text are ruled out cheaply


class Numeric:
    """Reads one column as numbers. `notices` has what is worth saying if it turns out to hold none."""

    def __init__(self, raw: RawTable, name: str, options: ReadOptions, is_forced: bool) -> None:
        self._raw = raw
        self._name = name
        self._options = options
        self._is_forced = is_forced
        self._schema = ColumnSchema(name, "numeric", decimal=options.decimal)
        self.notices: list[Notice] = []

    def at_once(self) -> Column | None:
        """The fast ways, for cells that Arrow can cast; `None` if they need a closer look."""
        cells = self._raw.columns[self._name]
        if pa.types.is_duration(cells.type):
            return self._column(self._clock_schema(), ticks_as_seconds(cells))
        if pa.types.is_string(cells.type) and self._options.decimal == ",":
            return None
        points_are_sure = self._options.decimal or not self._raw.is_delimited or self._raw.is_comma_separated
        if (values := plain_numbers(cells)) is not None:
            return self._column(self._schema, values) if points_are_sure or not points_may_be_thousands(cells) else None
        if (points_are_sure or not self._raw.may_group_by_points) and (found := with_one_spelling(cells)):
            wording, values = found
            decimal = self._options.decimal or ("." if (values != np.floor(values))[~np.isnan(values)].any() else None)
            schema = replace(with_unit(self._schema, wording.unit), decimal=decimal)
            return self._note_unit(self._column(schema, values))
        return None

    def from_texts(self, cells: Distinct) -> Column | None:
        """The distinct texts as numbers, quantities or times; `None` if too few are, or if they are codes."""
        is_missing = are_statistical_gaps(cells)
        if is_missing.any() and not is_missing.all():
            cells = cells.without(is_missing)
            self._schema = replace(self._schema, markers_are_missing=True)
        if not self._is_forced and self._are_choices(cells):
            return None
        column = self._clocks(cells) or self._quantities(cells)
        if column and self._is_forced and len(cells.texts) and np.isnan(column.values).all() and column.stray_error:
            cause = f"Column {quote(self._name)} must hold numbers, but has none: {quote_some(cells.texts.to_pylist())}"
            column.error = InvalidInput("not_a_number", f"{cause}. Name another column, or write them as numbers.")
        return column

    def merges_codes(self, column: Column) -> bool:
        """Whether whole numbers that differ have become one float, as long ids do. They are then no amounts."""
        largest = max(np.fmax.reduce(column.values, initial=0), -np.fmin.reduce(column.values, initial=0))
        if self._is_forced or not EXACT_WHOLES <= largest < np.inf:
            return False
        cells = Distinct.of(self._raw.columns[self._name], self._options.missing_values).without_markers()
        distinct = len(np.unique(column.values[~np.isnan(column.values)]))
        if not matches(cells.narrowed, "-?[0-9]+").all() or distinct >= len(cells.texts):
            return False
        message = f"Column {quote(self._name)} has whole numbers too long to tell apart as amounts, so they are codes."
        self.notices.append(Notice("long_numbers", f"{message} To round them, list it in numeric.", self._name))
        return True

    def _column(self, schema: ColumnSchema, values: Floats) -> Column:
        """A column of these numbers, less those listed as missing. An infinite one is its error."""
        values = without_missing_numbers(values, self._options.missing_values)
        return Column(schema, values, error=infinity_error(self._raw, self._name, values))

    def _clock_schema(self) -> ColumnSchema:
        return replace(self._schema, is_clock=True, markers_are_missing=True)

    def _clocks(self, cells: Distinct) -> Column | None:
        """The texts as seconds, if most are times of day or durations."""
        if cells.share(matches(cells.lowered, ROUGHLY_A_CLOCK)) < MOSTLY:
            return None
        seconds = clock_seconds(cells.lowered)
        if cells.share(~np.isnan(seconds)) < MOSTLY:
            return None
        column = Column(self._clock_schema(), cells.spread(seconds), is_respelled=True)
        note_strays(column, self._raw, self._name, cells, np.isnan(seconds))
        return column

    def _quantities(self, cells: Distinct) -> Column | None:
        """The texts as numbers in one unit. Unless forced, `None` if too few are, or if they are codes or bands."""
        may_decline = len(cells.texts) > 0 and not self._is_forced
        if may_decline and not _may_hold_quantities(cells):
            return None
        measured = Usage(cells, Quantities.of(cells.narrowed)).measured(self._schema)
        is_read = measured.readings.either
        least_share = _least_share(measured)
        is_too_few = cells.count(is_read) < least_share * cells.count(~measured.is_gap) - 1e-9
        if may_decline and (measured.readings.is_code.any() or _are_labels(measured)):
            return None
        if may_decline and (is_too_few or not is_read.any()):
            self.notices += _mixture_notices(measured)
            return None
        column = self._numbers(measured, least_share)
        column.notices += _mixture_notices(measured)
        if words := column.schema.words:
            message = f"Column {quote(self._name)} has words that many cells share: {quote_some(words)}. In a feature,"
            column.notices.append(Notice("shared_words", f"{message} each is a part of its own.", self._name))
        sign = set(UNITS)  # which says no more than the number does, even in a class's label
        says_more = measured.quantities.whose(lambda each: each.marks or each.word or each.unit.parts - sign)
        column.is_respelled = bool((says_more & is_read).any())
        return self._note_unit(column) if column.schema.full_unit.parts or column.is_respelled else column

    def _note_unit(self, column: Column) -> Column:
        """Warn that the column's unit was taken off, if it has one."""
        unit = column.schema.full_unit
        column.is_respelled |= bool(unit.parts - set(UNITS))
        column.schema = replace(
            column.schema, markers_are_missing=column.schema.markers_are_missing or column.is_respelled
        )
        if unit.parts:
            message = f"Column {quote(self._name)} was read as the numbers that stand beside {quote(unit)}."
            column.notices.append(Notice("unit_removed", message, self._name))
        return column

    def _numbers(self, measured: Measured, least_share: float) -> Column:
        """The quantities with the column's decimal mark, and a schema that remembers what they showed."""
        cells, readings, quantities = measured.cells, measured.readings, measured.quantities
        mark, doubtful = self._decimal_mark(measured)
        numbers = readings.read(mark)
        strays = np.isnan(numbers) & ~measured.is_gap
        shown = "[.,][0-9]" if measured.schema.full_unit.parts else ","
        is_shown = pc.any(pc.match_substring_regex(cells.narrowed.filter(~np.isnan(numbers)), shown)).as_py()
        schema = replace(measured.schema, decimal=mark if is_shown or mark == "," else self._options.decimal)
        foreign = (quantities.wordings[place] for place in np.unique(quantities.place[measured.is_foreign & strays]))
        units = {part for each in foreign if each for part in each.unit.parts}
        column = self._column(replace(schema, stray_units=tuple(sorted(units))), cells.spread(numbers))
        column.notices += measured.notices(numbers)
        note_strays(column, self._raw, self._name, cells, strays)
        if doubtful.any():
            column.error = self._raw.cell_error("ambiguous_number", self._name, cells.first(doubtful), AMBIGUOUS_NUMBER)
        elif not self._is_forced and cells.share(strays) > 1 - least_share + 1e-9:
            complaint = f'is not a number with "{mark}" as the decimal mark. Use one mark throughout, and set decimal.'
            other_mark = cells.first(strays & readings.either)
            column.error = self._raw.cell_error("ambiguous_number", self._name, other_mark, complaint)
        return column

    def _decimal_mark(self, measured: Measured) -> tuple[DecimalMark, Bools]:
        """The column's decimal mark, and the texts whose value it leaves in doubt."""
        cells, readings = measured.cells, measured.readings
        settled = np.zeros(len(cells.texts), dtype=bool)
        if self._options.decimal:
            return self._options.decimal, settled
        points = cells.count(readings.only("."))
        commas = cells.count(readings.only(","))
        if points or commas:
            commoner: DecimalMark = "." if points >= commas else ","
            doubtful = readings.ambiguous if points and commas else settled
            return commoner, doubtful
        if (meant := _point_meaning(measured)) != ".":
            return (meant, settled) if meant else (".", readings.ambiguous)
        if self._raw.is_comma_separated or not readings.ambiguous.any() or _commas_group(measured):
            return ".", settled
        with_comma = matches(cells.narrowed, ".*,.*")
        return ".", readings.ambiguous & (with_comma | self._raw.may_group_by_points)

    def _are_choices(self, cells: Distinct) -> bool:
        """Whether the cells list ticked boxes, which is then worth a notice."""
        if self._options.decimal or (example := list_of_choices(cells)) is None:
            return False
        message = f"Column {quote(self._name)} seems to list choices, such as {quote(example)}"
        remedy = 'If they are numbers, set decimal to ",".'
        self.notices.append(Notice("lists_of_choices", f"{message}, so its cells are categories. {remedy}", self._name))
        return True


def _may_hold_quantities(cells: Distinct) -> bool:
    """Whether enough of some rows, spread through the column, are quantities for a closer look to be worth its time."""
    if len(cells.texts) <= _PROBE:
        return True
    filled = cells.index[cells.index >= 0]
    sample = cells.texts.take(filled[np.linspace(0, len(filled) - 1, _PROBE).astype(int)]).to_pylist()
    is_quantity = Quantities.of(pa.array([narrow(text) for text in sample])).readings.either
    return bool(is_quantity.mean() >= _LEAST_SHARE_WITH_A_UNIT / 2)


def _least_share(measured: Measured) -> float:
    """The share of cells that must be numbers. Many amounts in one unit leave no doubt, even among frequent words."""
    own, is_read = measured.own, measured.readings.either
    has_few_words = (~is_read & ~measured.is_gap).sum() <= _MOST_WORDS_AMONG_AMOUNTS or own.is_money or own.power
    has_unit_or_words = measured.schema.full_unit.parts or measured.schema.words
    is_evident = has_unit_or_words and is_read.sum() >= _FEWEST_AMOUNTS_WITH_A_UNIT and has_few_words
    return _LEAST_SHARE_WITH_A_UNIT if is_evident else MOSTLY


def _are_labels(measured: Measured) -> bool:
    """Whether marks and words make the cells names: on their own, (1) is a label, and <20 and 20-59 are bands."""
    whose, is_read = measured.quantities.whose, measured.readings.either
    words = {each.word for each in measured.quantities.wordings if each and "words" in each.marks}
    most_words = _MOST_REMARKS if measured.own.is_money else 1
    if len(words) > most_words and measured.cells.share(whose(lambda each: "words" in each.marks)) > 0.5:
        return True
    spans = (is_read & whose(lambda each: each.marks & {"bound", "range"})).sum()
    if spans > 1 and is_read.sum() <= _MOST_BANDS and band_starts(measured.cells.listed(is_read), [".", ","]):
        return True
    if measured.schema.full_unit.parts:
        return bool(spans > is_read.sum() / 2 and spans <= _MOST_REMARKS)
    unmarked = (is_read & whose(lambda each: not each.marks)).sum()
    return bool(
        is_read.any() and unmarked < max((is_read & whose(lambda each: each.marks - {"minus", "flag"})).sum(), 1)
    )


def _mixture_notices(measured: Measured) -> list[Notice]:
    """The warning that a column's numbers are not all in one unit and can't be put in one, if so."""
    cells, quantities, schema = measured.cells, measured.quantities, measured.schema
    units = {each.measure | {each.currency}: str(each.unit) for each in quantities.wordings if each and each.unit.parts}
    is_bare = quantities.whose(lambda each: not each.unit.parts and not each.word) & (measured.readings.with_point != 0)
    is_bare &= measured.readings.either
    is_foreign = measured.is_foreign & ~measured.is_gap & quantities.whose(lambda each: not each.may_be_code)
    if len(units) > _MOST_UNITS or cells.share(measured.readings.either | is_foreign) < MOSTLY:
        return []
    if is_foreign.any() and (is_bare.any() or (measured.readings.either | is_foreign).sum() > len(units)):
        found = quote_some(sorted(units.values())) + (" and none" if is_bare.any() else "")
        cause = f"has numbers in more than one unit: {found}. Convert them to one"
    elif is_bare.any() and schema.full_unit.parts - set(UNITS):
        count = counted(cells.count(is_bare), "number")
        cause = f"has {count} with no unit, taken to be in {quote(schema.full_unit)}. Check them"
    else:
        return []
    return [Notice("mixed_units", f"Column {quote(schema.name)} {cause}.", schema.name)]


def _point_meaning(measured: Measured) -> DecimalMark | None:
    """The decimal mark of a column in which every point has three digits after it; `None` if there is no telling.

    Nobody asks 1.25 € beside 950 €, or ends every price in a zero that isn't needed. But fuel costs 1.459 €.
    """
    own, readings = measured.own, measured.readings
    is_pointed = readings.with_point < readings.with_comma
    if not measured.schema.full_unit.parts or not is_pointed.any() or (readings.with_point > readings.with_comma).any():
        return "."
    has_hundreds = bool((readings.with_point[~is_pointed] >= 100).any())
    are_round = not (measured.quantities.readings.with_comma[is_pointed] % 10).any()
    is_grouped = has_hundreds or (are_round and is_pointed.sum() >= _FEWEST_ROUND_PRICES)
    if own.is_money and not own.power:
        return "," if is_grouped else "." if str(own.unit) in "$£" and not are_round else None
    return None if is_grouped else "."


def _commas_group(measured: Measured) -> bool:
    """Whether a column's commas, each with three digits after it, surely mark thousands.

    They do beside a unit that is never written with a decimal comma, and where 1,351 stands beside a plain 900.
    """
    readings, unit = measured.readings, measured.schema.full_unit
    has_comma = readings.with_point > readings.with_comma
    if not unit.parts or (readings.ambiguous & ~has_comma).any():
        return False
    has_hundreds = bool((readings.with_point[~has_comma] >= 100).any())
    largest = readings.with_comma[has_comma].max()
    is_english = measured.quantities.whose(lambda each: each.is_english)[has_comma].all()
    return bool(is_english or (str(unit) == "$" and largest >= 10) or (has_hundreds and largest < 100))
