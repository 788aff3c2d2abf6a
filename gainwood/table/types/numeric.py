"""Deciding whether a column holds numbers, and how they are written."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.clocks import ROUGHLY_A_CLOCK, clock_seconds, ticks_as_seconds
from gainwood.table.numbers import (
    UNITS,
    DecimalMark,
    NumberReadings,
    are_numbers,
    plain_numbers,
    points_may_be_thousands,
    shared_unit,
    without_missing_numbers,
)
from gainwood.table.options import ReadOptions
from gainwood.table.quantities import STATISTICAL_MISSING, Quantities, with_one_spelling
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.text import Distinct, matches
from gainwood.table.types.faults import AMBIGUOUS_NUMBER, MOSTLY, infinity_error, note_marks, note_strays
from gainwood.table.units import Unit

_LARGEST_EXACT = 2.0**53
_LEAST_SHARE_WITH_A_UNIT = 0.5
_FEWEST_AMOUNTS_WITH_A_UNIT = 10
_MOST_WORDS_AMONG_AMOUNTS = 3
_MOST_UNITS = 5  # with more, the words after the numbers are names
_MAY_BE_A_NUMBER = r"[^0-9]{0,12}[0-9].{0,400}|(?i:[-+]?(?:inf|infinity|∞))"
_CHOICES = r"[1-9][0-9]?(?:, ?[1-9][0-9]?)*"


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
            return self._column(replace(self._schema, is_clock=True, reading=2), ticks_as_seconds(cells))
        if pa.types.is_string(cells.type) and self._options.decimal == ",":
            return None
        points_are_sure = self._options.decimal or not self._raw.is_delimited or self._raw.is_comma_separated
        if (values := plain_numbers(cells)) is not None:
            return self._column(self._schema, values) if points_are_sure or not points_may_be_thousands(cells) else None
        if (points_are_sure or not self._raw.may_group_by_points) and (found := with_one_spelling(cells)):
            return self._with_unit(self._column(self._schema, found[1]), found[0])
        return None

    def from_texts(self, cells: Distinct) -> Column | None:
        """The distinct texts as numbers, quantities or times; `None` if too few are, or if they are codes."""
        is_missing = matches(cells.narrowed, STATISTICAL_MISSING)
        if is_missing.any() and not is_missing.all():
            cells = cells.without(is_missing)
            self._schema = replace(self._schema, reading=2)
        is_text = (
            len(cells.texts) > 0 and cells.share(matches(cells.narrowed, _MAY_BE_A_NUMBER)) < _LEAST_SHARE_WITH_A_UNIT
        )
        if not self._is_forced and (is_text or self._are_choices(cells)):
            return None
        column = self._clocks(cells) or self._quantities(cells)
        if column and self._is_forced and len(cells.texts) and np.isnan(column.values).all() and column.stray_error:
            cause = f"Column {quote(self._name)} must hold numbers, but has none: {quote_some(cells.texts.to_pylist())}"
            column.error = InvalidInput("not_a_number", f"{cause}. Name another column, or write them as numbers.")
        return column

    def merges_codes(self, column: Column) -> bool:
        """Whether whole numbers that differ have become one float, as long ids do. They are then no amounts."""
        largest = max(np.fmax.reduce(column.values, initial=0), -np.fmin.reduce(column.values, initial=0))
        if self._is_forced or not _LARGEST_EXACT <= largest < np.inf:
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

    def _clocks(self, cells: Distinct) -> Column | None:
        if cells.share(matches(cells.lowered, ROUGHLY_A_CLOCK)) < MOSTLY:
            return None
        seconds = clock_seconds(cells.lowered)
        if cells.share(~np.isnan(seconds)) < MOSTLY:
            return None
        column = Column(replace(self._schema, is_clock=True, reading=2), cells.spread(seconds), is_respelled=True)
        note_strays(column, self._raw, self._name, cells, np.isnan(seconds))
        return column

    def _quantities(self, cells: Distinct) -> Column | None:
        """The texts as numbers, once their unit and their marks are taken off."""
        quantities = Quantities.of(cells.narrowed)
        units = quantities.units_by_use(cells.counts)
        unit = self._main_unit(cells, quantities, units)
        unmarked = (quantities.is_plain | quantities.carrying(unit)) & ~quantities.is_negated & ~quantities.is_bound
        # Marks count only among plain numbers. On their own, (1) is a label, and <20 and >60 are bands.
        with_marks = self._is_forced or bool(unmarked.sum() >= max(quantities.is_bound.sum(), 1))
        texts, is_read = quantities.uncovered(unit, with_marks)
        # Many amounts in one unit leave no doubt, even if a word such as "new" often stands in for one.
        is_word = ~is_read & ~quantities.is_plain
        is_evident = is_read.sum() >= _FEWEST_AMOUNTS_WITH_A_UNIT and is_word.sum() <= _MOST_WORDS_AMONG_AMOUNTS
        column = self._numbers(cells, texts, _LEAST_SHARE_WITH_A_UNIT if unit.parts and is_evident else MOSTLY)
        if mixture := self._mixture(cells, quantities, units, unit):
            (column.notices if column else self.notices).append(mixture)
        if column is None:
            return None
        is_marked = is_read & quantities.marked_beside(unit)
        note_marks(column, cells, quantities, is_marked)
        if is_marked.any():
            column.schema = replace(column.schema, reading=2)
            column.is_respelled = True
        if unit.parts:
            self._with_unit(column, unit)
        if column.schema.reading == 2:
            others = [other for other in units if not other.parts <= unit.parts]
            column.schema = replace(column.schema, stray_units=tuple(sorted(set().union(*(o.parts for o in others)))))
        return column

    def _main_unit(self, cells: Distinct, quantities: Quantities, units: list[Unit]) -> Unit:
        """The column's unit, which may be none. Few cells may have a sign such as $, but most must have a word."""
        if sign := shared_unit(cells.narrowed):
            signed = Unit(suffix=sign)
            if not units or cells.count(quantities.carrying(signed)) >= cells.count(quantities.carrying(units[0])):
                return signed
        if not units:
            return Unit()
        has_unit = quantities.carrying(units[0])
        is_bare = quantities.is_bare
        # "1 Yes" and "2 No" each have one number to a word.
        is_label = has_unit.sum() == 1 and len(units) > 1
        return Unit() if is_label or cells.count(has_unit) <= cells.count(is_bare) else units[0]

    def _mixture(self, cells: Distinct, quantities: Quantities, units: list[Unit], unit: Unit) -> Notice | None:
        """The warning that a column's numbers are not all in one unit, if so."""
        has_unit = (quantities.unit_of_text >= 0) & (~quantities.is_flagged | quantities.carrying(unit))
        if not has_unit.any() or len(units) > _MOST_UNITS or cells.share(has_unit | quantities.is_plain) < MOSTLY:
            return None
        is_bare = quantities.is_bare
        if quantities.in_another_unit(unit).any() and (quantities.carrying(units[0]).sum() > 1 or is_bare.any()):
            found = quote_some([str(other) for other in units]) + (" and none" if is_bare.any() else "")
            cause = f"has numbers in more than one unit: {found}. Convert them to one"
        elif is_bare.any() and str(unit) not in UNITS:
            cause = (
                f"has {counted(cells.count(is_bare), 'number')} with no unit, taken to be in {quote(unit)}. Check them"
            )
        else:
            return None
        return Notice("mixed_units", f"Column {quote(self._name)} {cause}.", self._name)

    def _with_unit(self, column: Column, unit: Unit) -> Column:
        """Record the unit that a column's numbers had. The first way of reading knows only a lone sign, such as $."""
        if str(unit) in set(UNITS):
            column.schema = replace(column.schema, unit=str(unit))
        else:
            column.schema = replace(column.schema, unit=unit.suffix or None, unit_prefix=unit.prefix or None, reading=2)
            column.is_respelled = True
        message = f"Column {quote(self._name)} was read as the numbers that stand beside {quote(unit)}."
        column.notices.append(Notice("unit_removed", message, self._name))
        return column

    def _numbers(self, cells: Distinct, texts: pa.Array, least_share: float) -> Column | None:
        """Bare texts as numbers. Unless forced, `None` if too few are numbers or any is a code such as 007."""
        readings = NumberReadings.of(texts)
        is_doubtful = cells.share(readings.either) < least_share or readings.is_code.any()
        if is_doubtful and len(texts) and not self._is_forced:
            return None
        mark, doubtful = self._decimal_mark(cells, readings)
        numbers = readings.read(mark)
        strays = np.isnan(numbers)
        shows_commas = pc.any(pc.match_substring(texts.filter(~strays), ",")).as_py()
        decimal = mark if shows_commas or mark == "," else self._options.decimal
        column = self._column(replace(self._schema, decimal=decimal), cells.spread(numbers))
        note_strays(column, self._raw, self._name, cells, strays)
        if doubtful.any():
            column.error = self._raw.cell_error("ambiguous_number", self._name, cells.first(doubtful), AMBIGUOUS_NUMBER)
        elif not self._is_forced and cells.share(strays) > 1 - least_share + 1e-9:
            complaint = f'is not a number with "{mark}" as the decimal mark. Use one mark throughout, and set decimal.'
            other_mark = cells.first(strays & readings.either)
            column.error = self._raw.cell_error("ambiguous_number", self._name, other_mark, complaint)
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

    def _are_choices(self, cells: Distinct) -> bool:
        """Whether 1,3 lists the boxes that someone ticked, and is no decimal.

        It does if some cell lists three. Else it may if the choices rise, and are among those that stand alone.
        """
        is_list = matches(cells.narrowed, _CHOICES)
        lists = [text.split(",") for text in cells.narrowed.filter(is_list).to_pylist() if "," in text]
        if self._options.decimal or not lists or cells.share(is_list) < MOSTLY:
            return False
        if (are_numbers(cells.narrowed) & ~is_list).any():
            return False
        choices = [[int(choice) for choice in ticked] for ticked in lists]
        if all(len(ticked) == 2 for ticked in choices):
            alone = {int(text) for text in cells.narrowed.filter(is_list).to_pylist() if "," not in text}
            are_offered = bool(alone) and all(first < second <= max(alone) + 1 for first, second in choices)
            if not are_offered:
                return False
        example = quote(",".join(lists[0]))
        message = f"Column {quote(self._name)} seems to list choices, such as {example}, so its cells are categories."
        self.notices.append(
            Notice("lists_of_choices", f'{message} If they are numbers, set decimal to ",".', self._name)
        )
        return True
