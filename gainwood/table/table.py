"""The table that every route works from, whichever way it was sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pyarrow as pa

from gainwood.errors import InvalidInput, quote, quote_some, suggest
from gainwood.notices import Notices
from gainwood.table.cells.numbers import EXACT_WHOLES
from gainwood.table.cells.text import MISSING_MARKERS, Label, clean, fold_breaks, fold_name, label_text
from gainwood.table.options import PartOptions, ReadOptions
from gainwood.table.parts.patterns import Part, Searchable
from gainwood.table.raw import FileLayout, RawTable
from gainwood.table.recoding import read_recoded
from gainwood.table.schema import Column, ColumnSchema, ColumnType, Recoding
from gainwood.table.types.categories import as_categories, as_codes, as_labels, as_texts, with_spellings_merged
from gainwood.table.types.conform import conform
from gainwood.table.types.dated import of_worded
from gainwood.table.types.faults import lookalike_notices
from gainwood.table.types.flags import as_flag, with_answers_spelled
from gainwood.table.types.infer import infer
from gainwood.table.types.ordered import as_bands, with_levels, with_own_levels
from gainwood.threads import parallel_map

_LARGEST_AMOUNT = 1e100  # sums of squares of anything larger could overflow


@dataclass(frozen=True)
class ColumnSummary:
    """What was understood of one column."""

    name: str
    type: ColumnType
    missing_count: int
    levels: list[Label] | None = field(default=None, kw_only=True)  # lowest first, if the categories have an order


@dataclass(frozen=True)
class TableSummary:
    """What was understood of the table that was sent."""

    rows: int
    columns: list[ColumnSummary]
    file: FileLayout | None


def _as_it_looks(raw: RawTable, name: str, options: ReadOptions) -> Column:
    """A column that no option gives a type. Codes and worded dates go first, since they could pass for numbers."""
    return as_codes(raw, name, options) or of_worded(raw, name, options) or infer(raw, name, options)


class Table:
    """A raw table and the options for reading it, which gives out typed columns by name.

    Columns are interpreted on first use. A column's errors and warnings count only if the request uses it.
    """

    def __init__(self, raw: RawTable, options: ReadOptions) -> None:
        self.sent = raw
        self.raw = raw  # with a column for each part
        self.options = options
        self.rows = raw.rows
        self.names = list(raw.columns)
        self.notices: Notices = raw.notices
        self.parts: dict[str, Part] = {}
        self._searchable: dict[str, Searchable] = {}
        self._columns: dict[str, Column] = {}
        self._recodings: dict[str, Recoding] = {}
        if isinstance(options, PartOptions):
            self._add_named_parts(options)
            self._recodings = {
                self.find(name, "recode"): tuple(values.items()) for name, values in options.recode.items()
            }
        self._missing: dict[str, list[str]] = {}
        for name, texts in options.missing_by_column.items():
            self._missing.setdefault(self.find(name, "missing_by_column"), []).extend(texts)
        self._numeric = {self.find(name, "numeric") for name in options.numeric}
        self.categorical = {self.find(name, "categorical") for name in options.categorical}
        self._levels = {self.find(name, "ordered"): levels for name, levels in options.ordered.items()}
        self._features: dict[str, Column] = {}
        self._check_one_type_each()

    def _check_one_type_each(self) -> None:
        """Refuse options that give one column two types, or two orders."""
        if len(self._levels) < len(self.options.ordered):
            raise InvalidInput("invalid_option", "The option ordered names one column twice. Give each one list.")
        typed = {"numeric": self._numeric, "categorical": self.categorical, "ordered": set(self._levels)}
        for first, second in combinations(typed, 2):
            if both := sorted(typed[first] & typed[second]):
                detail = f"Column {quote(both[0])} is listed in both {first} and {second}. Keep one."
                raise InvalidInput("conflicting_options", detail)

    def _add_named_parts(self, options: PartOptions) -> None:
        parts: dict[str, Part] = {}
        for given_name, where in options.parts.items():
            name = clean(given_name)
            if not name or name in self.raw.columns or name in parts:
                detail = f"The part {quote(name)} has no name of its own. Give it one that no column or other part has."
                raise InvalidInput("invalid_option", detail)
            parts[name] = Part(name, self.find(where.column, f"the part {quote(name)}"), where.pattern)
        self.add_parts(list(parts.values()))

    def searchable(self, name: str) -> Searchable:
        """A column's cells as they were sent, ready for patterns."""
        if name not in self._searchable:
            if error := self._nested_error(name):
                raise error
            self._searchable[name] = Searchable.of(self.sent.columns[name], self.options.missing_values)
        return self._searchable[name]

    def in_usual_spellings(self, name: str) -> Searchable:
        """A column of names in which to look for parts, so that none is proposed for how a name was typed."""
        column = self.columns[name]
        if not column.schema.merges_spellings or not column.notices or name in self._recodings:
            return self.searchable(name)
        codes = pa.array(column.values, from_pandas=True).cast(pa.int64())
        return Searchable.of(pa.chunked_array([pa.array(column.schema.categories).take(codes)]), [])

    def add_parts(self, parts: Sequence[Part]) -> None:
        """Make a column of each part, in place of any that has its name."""
        if not parts:
            return
        searches = [partial(self.searchable(part.column).cells_of, part.pattern) for part in parts]
        cells = parallel_map(lambda search: search(), searches, self.rows * len(parts))
        added = {part.name: part for part in parts}
        lacking = {name: row for name, row in self.raw.lacking.items() if name not in added}
        lacking |= {part.name: row for part in parts if (row := self.sent.lacking.get(part.column)) is not None}
        self.raw = replace(self.raw, columns=self.raw.columns | dict(zip(added, cells, strict=True)), lacking=lacking)
        self.parts |= added
        self.names = list(self.raw.columns)
        vars(self).pop("_by_folded_name", None)

    def match(self, name: str) -> str | None:
        """The column with this name, exactly or else regardless of case, width, outer spaces and line ends."""
        if (exact := clean(name)) in self.raw.columns:
            return exact
        alike = self._by_folded_name.get(fold_name(name), [])
        alike = [other for other in alike if fold_breaks(other) == fold_breaks(exact)] or alike
        if len(alike) > 1:
            detail = f"{quote(name)} could be any of the columns {quote_some(alike)}. Spell it exactly."
            raise InvalidInput("ambiguous_column", detail)
        return alike[0] if alike else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        """The column names, grouped by what is left of them without case, width and outer spaces."""
        groups: dict[str, list[str]] = {}
        for name in self.names:
            groups.setdefault(fold_name(name), []).append(name)
        return groups

    def find(self, name: str, option: str) -> str:
        """The column that `name` matches, or an error that blames `option` and suggests a near name."""
        if (found := self.match(name)) is not None:
            return found
        file = self.raw.file
        hint = "" if file is None else f" If the header was misread, set header_row or separator.{file.sheet_hint}"
        detail = f"The table has no column {quote(name)}, which {option} names. {suggest(name, self.names)}{hint}"
        raise InvalidInput("unknown_column", detail)

    @property
    def columns(self) -> dict[str, Column]:
        """Every column with its type worked out, without counting as a use."""
        if len(self._columns) < len(self.names):
            names = [name for name in self.names if name not in self._columns]
            self._columns |= zip(names, parallel_map(self._infer, names, self.rows * len(names)), strict=True)
        return self._columns

    def _infer(self, name: str) -> Column:
        """One column, with the type that the options give it or else the one that its cells suggest."""
        is_told = name in self._recodings or name in self._numeric or name in self._levels
        if (part := self.parts.get(name)) and part.finds_a_word and not is_told:
            flag = ColumnSchema(name, "categorical", (False, True), part_of=part.column, pattern=part.pattern)
            return as_flag(self.raw, name, replace(flag, is_flag=True))
        if any(label_text(level).lower() in MISSING_MARKERS for level in self._levels.get(name, ())):
            return self._read(name, as_texts)  # whoever lists None as a level means it
        if name in self.categorical:
            return self.as_typed(name)
        if name in self._numeric:
            return self._read(name, partial(infer, must_be_numeric=True))
        return with_spellings_merged(self._read(name, as_categories if name in self.raw.categorical else _as_it_looks))

    def as_typed(self, name: str) -> Column:
        """The column as categories that keep the cells' spelling, without counting as a use."""
        return self._read(name, as_categories)

    def _read(self, name: str, read: Callable[[RawTable, str, ReadOptions], Column]) -> Column:
        """Type a column in some way. Its schema remembers what the options said of its cells, and where a part lies."""
        own = tuple(self._missing.get(name, ()))
        options = self._options_with(own)
        recoding = self._recodings.get(name, ())
        column = read_recoded(self.raw, name, recoding, lambda raw: read(raw, name, options))
        if own or recoding:
            column.schema = replace(column.schema, missing_values=own, recoding=recoding)
        if name in self.raw.sent_names:
            column.schema = replace(column.schema, sent_name=self.raw.sent_names[name])
        if part := self.parts.get(name):
            # A pattern may catch what is no number in rows to come, and that is no reason to refuse them.
            has_strays = column.schema.type != "categorical"
            column.schema = replace(column.schema, part_of=part.column, pattern=part.pattern, has_strays=has_strays)
        return column

    def _options_with(self, missing: Sequence[str]) -> ReadOptions:
        if not missing:
            return self.options
        return self.options.model_copy(update={"missing_values": [*self.options.missing_values, *missing]})

    def keep_as_typed(self, name: str) -> None:
        """Take a column of quantities, times or months for categories after all, as it was typed."""
        if self.columns[name].is_respelled:
            self.columns[name] = self._read(name, as_labels)

    def as_feature(self, name: str) -> Column:
        """The column with its order, if it has one, without counting as a use. No other role needs order."""
        if name not in self._features:
            self._features[name] = self._in_order(name) or self.columns[name]
        return self._features[name]

    def _in_order(self, name: str) -> Column | None:
        """The column in the order that the options state, or else its source, or else its bands."""
        if name in self._levels:
            return self._read(name, partial(with_levels, levels=self._levels[name]))
        if name in self.categorical or name in self._numeric:
            return None
        if name in self.raw.levels:
            return self._read(name, with_own_levels)
        return as_bands(self.raw, self.columns[name], self.options)

    def error_in_feature(self, name: str) -> InvalidInput | None:
        """What using the column as a feature would raise."""
        return self.fault_of(name, self.as_feature(name))

    def use_as_feature(self, name: str) -> Column:
        """`as_feature`, counted as a use."""
        column = self.as_feature(name)
        return self.accept(name, column) if column.schema.is_ordered else self.use(name)

    def use(self, name: str, allow_strays: bool = True) -> Column:
        """The column with its inferred type. Raises its error, and passes its warnings on."""
        column = self.accept(name, self.columns[name], allow_strays)
        if not column.schema.merges_spellings:
            self.notices.extend(lookalike_notices(column.schema))
        return column

    def use_as_categories(self, name: str) -> Column:
        """Each distinct value as a category, whatever the column's type."""
        self.keep_as_typed(name)
        column = self.use(name)
        if column.schema.type == "categorical":
            return column
        present = ~np.isnan(column.values)
        distinct = np.unique(column.values[present])
        # Codes sent as JSON strings, or too long for a float, stay as they were sent.
        keeps_spelling = self.raw.has_own_types or bool((np.abs(distinct) >= EXACT_WHOLES).any())
        if column.schema.type == "numeric" and keeps_spelling:
            as_sent = self.as_typed(name)
            if as_sent.missing_count == column.missing_count:
                return as_sent
        values = np.full(self.rows, np.nan)
        values[present] = np.searchsorted(distinct, column.values[present])
        labels = tuple(map(column.schema.show, distinct.tolist()))
        known = column.schema
        schema = ColumnSchema(name, "categorical", labels, missing_values=known.missing_values)
        schema = replace(schema, markers_are_missing=known.markers_are_missing)
        schema = replace(schema, recoding=known.recoding, part_of=known.part_of, pattern=known.pattern)
        return Column(schema, values)

    def use_as_amounts(self, name: str) -> Column:
        """A column that will be summed, such as incomes or weights: every cell is a number, or missing."""
        return self.check_amounts(name, self.accept(name, self.as_numbers(name), allow_strays=False))

    def as_numbers(self, name: str) -> Column:
        """The column as numbers, however few of its cells are, without counting as a use."""
        column = self.columns[name]
        return column if column.schema.type == "numeric" else self._read(name, partial(infer, must_be_numeric=True))

    def check_amounts(self, name: str, column: Column) -> Column:
        """Return the column, unless a value is too large to be squared and summed."""
        if (huge := np.abs(column.values) > _LARGEST_AMOUNT).any():
            place = self.raw.place(name, int(huge.argmax()))
            raise InvalidInput("value_too_large", f"{place}: the number is beyond ±1e100. Rescale the column.")
        return column

    def use_as_weights(self, name: str) -> Column:
        """A column of amounts, none of which is negative."""
        weights = self.use_as_amounts(name)
        if (negative := weights.values < 0).any():
            place = self.raw.place(name, int(negative.argmax()))
            raise InvalidInput("invalid_weight", f"{place}: the weight is negative. Give weights of zero or more.")
        return weights

    def read_as(self, name: str, schema: ColumnSchema) -> Column:
        """A column read by a stored tree's schema, and yet to be accepted."""
        if schema.is_flag and name in self.parts:
            return as_flag(self.raw, name, schema)
        missing = [*schema.missing_values, *self._missing.get(name, ())]
        options = self._options_with(missing)
        is_sent_word = schema.is_one_word and not schema.recoding and name not in self.parts
        sent = with_answers_spelled(self.raw, name, schema) if is_sent_word else self.raw
        return read_recoded(sent, name, schema.recoding, lambda raw: conform(raw, name, schema, options))

    def _nested_error(self, name: str) -> InvalidInput | None:
        """The error for a column that holds a list or an object, if this one does."""
        if name not in self.raw.nested:
            return None
        place = self.raw.place(name, int(self.raw.nested[name][0]))
        complaint = "is not a single number, text or date. Flatten the column, or leave it out."
        return InvalidInput("nested_value", f"{place}: the cell {complaint}").about(
            name, self.raw.nested[name], complaint
        )

    def fault_of(self, name: str, column: Column) -> InvalidInput | None:
        """What accepting the column would raise."""
        return self._nested_error(name) or column.error

    def accept(self, name: str, column: Column, allow_strays: bool = True) -> Column:
        """Count a column as used: raise its error, or pass its warnings on."""
        stray_error = None if allow_strays else column.stray_error
        if error := self.fault_of(name, column) or stray_error:
            raise error
        self.notices.extend(column.notices)
        return column

    def summary(self) -> TableSummary:
        """Each sent column's type and count of missing cells, and how the file was read."""
        columns = [
            ColumnSummary(column.name, column.schema.type, column.missing_count, levels=column.schema.levels)
            for column in (self.columns | self._features).values()
            if column.name in self.sent.columns
        ]
        return TableSummary(self.rows, columns, self.raw.file)
