"""A column's quantities in its own unit. Training and prediction both read cells this way, by the schema."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.errors import counted, quote
from gainwood.notices import Notice
from gainwood.table.cells.numbers import NumberReadings
from gainwood.table.cells.quantities import Quantities
from gainwood.table.cells.text import Distinct, narrow
from gainwood.table.cells.units import Unit, measure_of
from gainwood.table.cells.wordings import FLAGS, Form, Wording, wording_of
from gainwood.table.schema import ColumnSchema

UNKNOWN_PERIOD = "unknown"


def own_wording(schema: ColumnSchema) -> Wording:
    """What the column counts: its cells' unit, or else one that its name states, as `area_m2` does."""
    named = (word for word in re.findall(r"(?<=\()[^()]+|[^\W_]{2,}", narrow(schema.name))[::-1] if measure_of(word))
    return wording_of(schema.full_unit if schema.full_unit.parts else Unit(suffix=next(named, "")))


def word_after(wording: Wording) -> str:
    """The word after a bare number, if that is all that the wording has. It may have been taken for a unit."""
    return wording.word or wording.unit.suffix if not wording.unit.prefix and not wording.marks else ""


def ratio_in(schema: ColumnSchema, own: Wording, wording: Wording) -> Fraction | None:
    """What a number in this wording is multiplied by; `None` if the column can't take it."""
    if word_after(wording) in schema.words:
        return Fraction(1)
    forms: set[Form] = {*wording.marks} if wording.unit.parts <= own.unit.parts else {*wording.marks, "converted"}
    is_code = bool(wording.word) and "words" not in forms
    if is_code or (wording.unit.parts - own.unit.parts and wording.unit.parts <= set(schema.stray_units)):
        return None
    ratio = wording.in_terms_of(own, schema.unsaid_period)
    if ratio is None and not schema.full_unit.parts and not wording.power and not wording.currency:
        is_top_code = "bound" in forms and not own.size  # 2000㎡以上 among bare areas
        if is_top_code or re.fullmatch(FLAGS, str(wording.unit)):
            ratio, forms = Fraction(1), forms if is_top_code else {"flag"}
    elif ratio is None and re.fullmatch(FLAGS, str(wording.unit)) and not wording.size:
        ratio, forms = Fraction(1), {"flag"}
    return ratio if forms.isdisjoint(schema.stray_forms) else None


@dataclass(frozen=True)
class Measured:
    """A column's distinct texts as numbers in its unit. Each array has an entry for each text."""

    cells: Distinct
    quantities: Quantities
    schema: ColumnSchema

    @cached_property
    def own(self) -> Wording:
        return own_wording(self.schema)

    def ratio(self, wording: Wording) -> Fraction | None:
        return ratio_in(self.schema, self.own, wording)

    @cached_property
    def readings(self) -> NumberReadings:
        return self.quantities.scaled(self.ratio)

    @cached_property
    def is_foreign(self) -> Bools:
        """The numbers in a unit that can't be turned into the column's."""
        return self.quantities.whose(lambda each: each.unit.parts and each.weights and not self.ratio(each))

    @cached_property
    def is_of_another_period(self) -> Bools:
        """The prices that can't be compared with the column's, since only one side names its period."""
        if self.schema.unsaid_period != UNKNOWN_PERIOD:
            return np.zeros(len(self.cells.texts), bool)
        return self.is_foreign & self.quantities.whose(lambda each: bool(each.period) != bool(self.own.period))

    @cached_property
    def is_gap(self) -> Bools:
        """The texts that are missing and no fault: those, and a dash with the unit."""
        return self.is_of_another_period | self.quantities.whose(lambda each: not each.weights and self.ratio(each))

    def notices(self, numbers: Floats) -> list[Notice]:
        """One warning for each way in which texts were reinterpreted, to give these numbers."""
        own, whose, name = self.own, self.quantities.whose, self.schema.name
        unit = quote(own.unit) if own.unit.parts else "the unit of most cells"
        is_converted = whose(lambda each: self.ratio(each) != 1)
        is_alike = whose(lambda each: (each.size or own.size, each.period or own.period) == (own.size, own.period))
        is_alike &= whose(lambda each: each.power != own.power)
        is_marked = whose(lambda each: each.marks or self._is_unexpected(each))
        kinds = {
            "units_converted": (is_converted & ~is_alike, f"in another unit converted to {unit}"),
            "magnitudes_converted": (is_converted & is_alike, f"in another magnitude converted to {unit}"),
            "marked_numbers": (is_marked, "with a bound, a range, a mark or a remark read as numbers"),
        }
        notices = []
        for code, (chosen, what) in kinds.items():
            if (is_read := chosen & ~np.isnan(numbers)).any():
                example = (
                    f"{quote(self.cells.texts[int(is_read.argmax())].as_py())} as {numbers[is_read.argmax()]:.10g}"
                )
                count = counted(self.cells.count(is_read), "cell")
                notices.append(Notice(code, f"Column {quote(name)}: {count} {what}, such as {example}.", name))
        if (left_out := self.is_of_another_period).any():
            count, example = counted(self.cells.count(left_out), "cell"), quote(self.cells.first(left_out)[1])
            cause = f"Column {quote(name)}: only some prices name a period, so {count} such as {example} became missing"
            notices.append(Notice("mixed_units", f"{cause}. Give each price its period.", name))
        return notices

    def _is_unexpected(self, wording: Wording) -> bool:
        """Whether it has a flag, or a currency that the column leaves unsaid."""
        is_flag = not wording.measure <= self.own.measure and word_after(wording) not in self.schema.words
        return is_flag or bool(wording.currency and not self.own.currency)
