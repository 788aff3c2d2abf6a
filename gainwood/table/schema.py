"""Typed columns, and the part of a column that a tree remembers."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.errors import InvalidInput
from gainwood.notices import Notice
from gainwood.table.cells.clocks import format_clock
from gainwood.table.cells.dates import DateOrder, format_date
from gainwood.table.cells.numbers import DecimalMark
from gainwood.table.cells.text import Label, fold_category, fold_spelling, label_text, plain_number
from gainwood.table.cells.units import Unit
from gainwood.table.cells.wordings import Form
from gainwood.table.parts.patterns import Part

ColumnType: TypeAlias = Literal["numeric", "categorical", "date"]
Recoding: TypeAlias = tuple[tuple[str, Label | None], ...]  # cell texts, each with its value, or `None` for missing

# Formats 1 to 3 numbered the forms that a column read. Where it had strays, it took these others for more of them.
_UNREAD: dict[int, tuple[Form, ...]] = {
    1: ("range", "words", "remark", "converted", "minus", "bound", "flag", "foreign"),
    2: ("range", "words", "remark", "converted"),
    3: ("range", "words"),
}


def in_todays_terms(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a schema of formats 1 to 3, with what its `reading` meant in place of that."""
    reading = fields.pop("reading", 1)
    has_strays = fields.get("has_strays") and fields["type"] == "numeric"
    return fields | {"markers_are_missing": reading > 1, "stray_forms": _UNREAD[reading] if has_strays else ()}


@dataclass(frozen=True)
class ColumnSchema:
    """How a column's cells map to float64: numbers as they are, dates as seconds since 1970, categories as codes."""

    name: str
    type: ColumnType
    categories: tuple[Label, ...] = ()
    has_time: bool = False
    has_strays: bool = False
    decimal: DecimalMark | None = None
    unit: str | None = None
    date_order: DateOrder | None = None
    markers_are_missing: bool = False  # NA, .. and their like are no categories here. Among numbers they never are
    unit_prefix: str | None = None
    stray_units: tuple[str, ...] = ()  # the other units that training had, whose cells became missing
    stray_forms: tuple[Form, ...] = ()  # and the forms of which that is so
    unsaid_period: str | None = None  # where only some prices named their period, that of the rest
    words: tuple[str, ...] = ()  # that many cells had, beside a number or in its place
    wordings: tuple[str, ...] = ()  # the commonest, with # for the number, so that the SQL knows which to expect
    is_clock: bool = False  # seconds, of a time of day or a duration
    missing_values: tuple[str, ...] = ()  # in this column only
    is_ordered: bool = False  # the categories are levels, lowest first, and include those that no row holds
    # If the levels are bands of numbers, where each starts, in their own unit. One with no lower end starts at 0, or
    # at one below its upper end if that isn't above 0.
    band_starts: tuple[float, ...] = ()
    recoding: Recoding = ()
    part_of: str | None = None  # for a part, the column that it is taken from
    pattern: str | None = None  # and the pattern that finds it there
    is_flag: bool = False  # the part is true where the pattern matches, and false in every other row
    merges_spellings: bool = False  # cells that differ only in case, accents or hyphens are one category
    other_spellings: tuple[str, ...] = ()  # that training merged, which SQL and ONNX must know too
    languages: tuple[str, ...] = ()  # those that the names of months may be in, if not English
    last_short_year: int = 2068  # the latest year that two digits stand for
    sent_name: str | None = None  # where the table's own spelling of the name differs, as by outer spaces
    # What reading needs to know of the training cells. These aren't stored: a `Feature` fills them in.
    largest_percent: float | None = field(default=None, compare=False)  # in size, for a column of percentages
    largest: float | None = field(default=None, compare=False)  # in size, for any column of numbers
    has_fractions: bool = field(default=False, compare=False)
    commonest_code: int = field(default=0, compare=False)  # for a part whose categories are one word's spellings

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """Load a pickle, which an earlier release may have made."""
        vars(self).update(fields if "stray_forms" in fields else in_todays_terms(fields))

    @property
    def part(self) -> Part | None:
        """How the column is taken out of another, if it is."""
        return None if self.part_of is None or self.pattern is None else Part(self.name, self.part_of, self.pattern)

    @property
    def is_one_word(self) -> bool:
        """Whether this is a part whose categories all spell one word. Any of them is a yes, and no match is a no."""
        return self.pattern is not None and len({label_text(label).casefold() for label in self.categories}) == 1

    @property
    def has_no_categories(self) -> bool:
        """Whether this is a column of categories of which a tree kept none, and so knows only if a cell is filled."""
        return self.type == "categorical" and not self.categories

    def may_be_fraction(self, size: float | Floats) -> bool | Bools:
        """Whether a bare number of this size could be a percentage as a sheet holds it, such as 0.12 for 12%."""
        largest = self.largest_percent or 0.0
        return (size > 0) & ((size <= largest / 100) | (size < min(largest / 10, 1)))

    @property
    def levels(self) -> list[Label] | None:
        """The categories, if they have an order."""
        return list(self.categories) if self.is_ordered else None

    @property
    def has_order(self) -> bool:
        """Whether its values can be compared, so that it is cut between neighbours."""
        return self.type != "categorical" or self.is_ordered

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each category's code, by its text."""
        return {label_text(label): code for code, label in enumerate(self.categories)}

    @cached_property
    def loose_codes(self) -> dict[str, int | None]:
        """Each category's code, by its folded text, or `None` where several fold alike."""
        loose: dict[str, int | None] = {}
        for text, code in self.codes.items():
            folded = self.fold(text)
            loose[folded] = None if folded in loose else code
        return loose

    @property
    def respellings(self) -> dict[str, int]:
        """The code of each of the other spellings."""
        codes = {text: self.loose_codes.get(self.fold(text)) for text in self.other_spellings}
        return {text: code for text, code in codes.items() if code is not None}

    def with_categories(self, categories: tuple[Label, ...]) -> "ColumnSchema":
        """With only these of its categories, and no spelling of any other."""
        schema = replace(self, categories=categories)
        return replace(schema, other_spellings=tuple(schema.respellings))

    def fold(self, text: str) -> str:
        """What a cell must share with a category to be taken for it."""
        return fold_spelling(text) if self.merges_spellings else fold_category(text)

    def show(self, value: float) -> Label:
        """A value that isn't missing, as it appears in replies."""
        if self.type == "categorical":
            return self.categories[int(value)]
        return format_date(value, self.has_time) if self.type == "date" else plain_number(value)

    @property
    def full_unit(self) -> Unit:
        return Unit(self.unit_prefix or "", self.unit or "")

    @property
    def unit_name(self) -> str | None:
        """What a bare number in this column counts."""
        return "seconds" if self.is_clock else self.unit or self.unit_prefix

    def spell(self, value: float, digits: str | None = None) -> str:
        """A number as a person would write it in this column: a time, or these digits with the unit."""
        return format_clock(value) if self.is_clock else self.full_unit.around(digits or str(self.show(value)))


@dataclass
class Column:
    """A column's values as floats, with NaN for a missing one.

    What is wrong with a column matters only if it is used, so its errors and warnings wait here.
    """

    schema: ColumnSchema
    values: Floats
    error: InvalidInput | None = None
    stray_error: InvalidInput | None = None
    strays: list[str] = field(default_factory=list)  # the texts that became missing
    notices: list[Notice] = field(default_factory=list)
    is_respelled: bool = False  # the cells say more than their values do, so as classes they stay as typed

    @property
    def name(self) -> str:
        return self.schema.name

    @cached_property
    def missing_count(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    def of_rows(self, kept: Ints) -> "Column":
        """The column as if only these rows had been sent: an unordered category that only others hold is forgotten."""
        values = self.values[kept]
        if self.schema.has_order or self.schema.is_flag:
            return Column(self.schema, values)
        present = ~np.isnan(values)
        kept_codes, new_codes = np.unique(values[present].astype(int), return_inverse=True)
        values[present] = new_codes
        categories = tuple(self.schema.categories[code] for code in kept_codes)
        return Column(self.schema.with_categories(categories), values)
