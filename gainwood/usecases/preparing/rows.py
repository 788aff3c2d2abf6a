"""Which of a table's rows count, and for how much."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gainwood.arrays import Bools, Floats, Ints
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.options import Options
from gainwood.table.options import ReadOptions
from gainwood.table.schema import Column
from gainwood.table.table import Table
from gainwood.table.types.faults import MOST_LISTED

_MOST_CASES = 2**53  # up to here, floats count exactly
_LARGEST_RATE = 1e100
_FIGURE = re.compile(r"(?!(?<=[mм])[23]\b)\d")  # any digit but that of m2

PerRow = TypeVar("PerRow", bound=NDArray[Any])


class WeightOptions(ReadOptions):
    weight: str | None = Field(None, description="A column of weights, zero or more.")
    frequency: str | None = Field(None, description="A column of whole counts: how many cases each row stands for.")


class EventOptions(WeightOptions):
    out_of: str | None = Field(None, description="A column that counts all cases, where the target counts events.")
    exposure: str | None = Field(
        None, description="A column of how long or how much each row was at risk. Answers are per unit of it."
    )


class ClusterOptions(Options):
    cluster: str | None = Field(None, description="A column that says which rows belong together, such as a patient.")


@dataclass(frozen=True)
class Cases:
    """The rows that count. Each stands for one case, or with `frequency` for that many alike."""

    rows: Ints  # of the table. With `out_of`, a row is there once for its events and once for the rest
    weights: Floats | None  # of all of a row's cases together
    frequency: Floats | None
    is_whole_table: bool = False  # each row once and in order, so that no column need be copied
    exposure: Floats | None = None  # of each case. It is then a part of the weight

    def pick(self, values: PerRow) -> PerRow:
        """From a value for each row of the table, those of these rows."""
        return values if self.is_whole_table else cast(PerRow, values[self.rows])

    def pick_column(self, column: Column) -> Column:
        """The column as if only these rows had been sent."""
        return column if self.is_whole_table else column.of_rows(self.rows)

    def among(self, stays: Bools | Ints) -> "Cases":
        """Only some of these rows."""
        weights = None if self.weights is None else self.weights[stays]
        frequency = None if self.frequency is None else self.frequency[stays]
        exposure = None if self.exposure is None else self.exposure[stays]
        return Cases(self.rows[stays], weights, frequency, exposure=exposure)

    @property
    def count(self) -> int:
        return len(self.rows) if self.frequency is None else int(self.frequency.sum())


def find_roles(table: Table, names: dict[str, str | None]) -> dict[str, str]:
    """The column that each of some options names, for those that are given. No two may name the same."""
    found = {option: table.find(name, option) for option, name in names.items() if name is not None}
    first_role: dict[str, str] = {}
    for option, name in found.items():
        if (other := first_role.setdefault(name, option)) != option:
            detail = f"Column {quote(name)} is both {other} and {option}. Choose another."
            raise InvalidInput("conflicting_options", detail)
    return found


def complete_rows(table: Table, columns: Sequence[Column], weight: str | None, frequency: str | None = None) -> Cases:
    """The rows that have a value in each column, and a weight and a count above zero."""
    roles = find_roles(table, {"weight": weight, "frequency": frequency})
    weights = table.use_as_weights(roles["weight"]) if weight is not None else None
    counts = _use_as_counts(table, roles["frequency"]) if frequency is not None else None
    factors = [column for column in (weights, counts) if column]
    kept = np.ones(table.rows, dtype=bool)
    for column in (*columns, *factors):
        if column.missing_count:
            kept &= ~np.isnan(column.values)
            message = f"Column {quote(column.name)} is missing in {counted(column.missing_count, 'row')}, left out."
            if column.strays:
                message += f" These count as missing: {quote_some(column.strays, MOST_LISTED)}."
            table.notices.add("missing_rows", message, column.name)
    for column in factors:
        kept &= column.values > 0
    if not kept.any():
        names = quote_some([column.name for column in (*columns, *factors)])
        lack = f"a value and a {'weight' if weights else 'count'} above zero" if factors else "a value"
        raise InvalidInput("no_usable_rows", f"No row has {lack} in {names}. Fill in the cells, or name other columns.")
    rows = np.flatnonzero(kept)
    total = np.prod([column.values[rows] for column in factors], axis=0) if factors else None
    return Cases(rows, total, counts.values[rows] if counts else None, is_whole_table=len(rows) == table.rows)


def without_words(target: Column) -> Column:
    """A target whose numbers carry a unit, with words such as POA as missing. Any other is returned as it is.

    A cell with digits is an amount that wasn't understood, and to leave those out would bias the rest.
    """
    has_digits = any(_FIGURE.search(text) for text in target.strays)
    if not target.strays or has_digits or not target.schema.full_unit.parts or np.isnan(target.values).all():
        return target
    error = None if target.error is target.stray_error else target.error
    notices = [notice for notice in target.notices if notice.code != "stray_cells"]
    return replace(target, error=error, stray_error=None, notices=notices)


def usable_rows(table: Table, target: Column, weight: str | None, frequency: str | None) -> Cases:
    """`complete_rows` for a target. A labelled row with no weight or count is a fault, and not ours to pass over."""
    for noun, name in (("weight", weight), ("count", frequency)):
        if name is not None:
            lacking = np.isnan(table.use_as_amounts(name).values) & ~np.isnan(target.values)
            if lacking.any():
                place = table.raw.place(name, int(lacking.argmax()))
                raise InvalidInput("invalid_weight", f"{place}: the {noun} is missing. Fill it in; 0 drops the row.")
    return complete_rows(table, [target], weight, frequency)


def per_exposure(table: Table, name: str, cases: Cases, amounts: Column) -> tuple[Cases, Column]:
    """The cases weighted by their exposure, and their amounts as rates. A weighted mean of those is the true rate."""
    exposure = cases.pick(table.use_as_amounts(name).values)
    with np.errstate(all="ignore"):
        rates = amounts.values / exposure
    if (is_wrong := ~(exposure > 0) | (np.abs(rates) > _LARGEST_RATE)).any():
        first = int(is_wrong.argmax())
        fault = "missing" if np.isnan(exposure[first]) else f"{exposure[first]:g}"
        remedy = "Give how long or how much the row was at risk, above zero, or leave the row out."
        place = table.raw.place(name, int(cases.rows[first]))
        raise InvalidInput("invalid_exposure", f"{place}: the exposure is {fault}. {remedy}")
    weights = exposure if cases.weights is None else exposure * cases.weights
    return replace(cases, weights=weights, exposure=exposure), Column(amounts.schema, rates)


def events_and_others(table: Table, events: str, out_of: str, weight: str | None) -> tuple[Cases, Floats]:
    """Rows of counts as cases: a line for each row's events, and one for its other cases. Also each line's class."""
    event_counts = _use_as_counts(table, events)
    whole = usable_rows(table, event_counts, weight, out_of)
    too_many = event_counts.values > table.use_as_amounts(out_of).values
    if too_many.any():
        place = table.raw.place(events, int(too_many.argmax()))
        raise InvalidInput(
            "invalid_count", f"{place}: there are more events than {quote(out_of)} has cases. Correct it."
        )
    assert whole.frequency is not None and whole.weights is not None
    events_in_row = whole.pick(event_counts.values)
    frequency = np.concatenate([whole.frequency - events_in_row, events_in_row])
    weights = np.tile(whole.weights / whole.frequency, 2) * frequency
    has_cases = frequency > 0
    is_event = np.repeat([0.0, 1.0], len(whole.rows))
    return Cases(np.tile(whole.rows, 2), weights, frequency).among(has_cases), is_event[has_cases]


def _use_as_counts(table: Table, name: str) -> Column:
    """A column of whole numbers, zero or more."""
    column = table.use_as_amounts(name)
    if (is_wrong := (column.values < 0) | (column.values % 1 > 0)).any():
        place = table.raw.place(name, int(is_wrong.argmax()))
        raise InvalidInput(
            "invalid_count", f"{place}: a count is a whole number, zero or more. For others, set weight."
        )
    if np.nansum(column.values) >= _MOST_CASES:
        raise InvalidInput("value_too_large", f"Column {quote(name)} counts more than 2^53 cases. Set weight instead.")
    return column


def cluster_codes(table: Table, name: str, cases: Cases) -> Ints:
    """Each row's cluster, numbered from 0. The rows that name none form one, since any two may belong together."""
    codes = table.as_typed(table.find(name, "cluster"))
    values = cases.pick(table.accept(codes.name, codes).values)
    if np.isnan(values).any():
        message = f"Rows where {quote(codes.name)} is missing form one cluster."
        table.notices.add("missing_group", message, codes.name)
    clusters: Ints = np.unique(np.nan_to_num(values, nan=-1), return_inverse=True)[1]
    if not clusters.any():
        detail = f"Column {quote(codes.name)} puts every row in one cluster. Name one that tells several apart."
        raise InvalidInput("invalid_option", detail)
    return clusters


def times_of(table: Table, name: str, cases: Cases) -> Floats:
    """Each row's place in time, from a column of dates or numbers."""
    column = table.use(name, allow_strays=False)
    if column.schema.type == "categorical":
        detail = (
            f"Column {quote(name)}, which time names, holds neither dates nor numbers. Write dates like 2024-01-31."
        )
        raise InvalidInput("invalid_option", detail)
    times = cases.pick(column.values)
    if np.isnan(times).any():
        place = table.raw.place(name, int(cases.rows[np.isnan(times).argmax()]))
        raise InvalidInput("not_a_date", f"{place}: the time is missing. Fill it in, or leave the row out.")
    return times
