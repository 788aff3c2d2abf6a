"""What a tree remembers of each column that it learned from."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.model.histograms import MISSING, Histogram
from gainwood.model.nodes import require
from gainwood.model.words import value_text
from gainwood.table.cells.dates import EARLIEST, LATEST
from gainwood.table.schema import ColumnSchema

_MOST_DECIMALS = 6
FINEST_FLOAT_DECIMALS = 330
_PROBE_ROWS = 100
ORDINARY_RANGE = (1e-100, 1e100)  # past these, a slope or a sum of squares could overflow


@dataclass(frozen=True)
class Feature:
    schema: ColumnSchema
    low: float | None = None  # the training range of a number or a date
    high: float | None = None
    decimals: int = 0  # how finely a person would type a value
    has_missing: bool = True  # in training; a tree that was stored without this may have had some
    has_two_values: bool = False  # a number that in training was only ever `low` or `high`
    histogram: Histogram | None = None
    importance: float | None = None  # where it was measured: how far the answers move when this column is shuffled

    def __post_init__(self) -> None:
        require(0 <= self.decimals < FINEST_FLOAT_DECIMALS, "a number of decimals that a float can have")
        require(not self.schema.is_ordered or bool(self.schema.categories), "levels in an ordered column")
        if starts := self.schema.band_starts:
            require(self.schema.is_ordered and len(starts) == len(self.schema.categories), "a start for each band")
            require(np.diff(starts) > 0, "bands in rising order")
        ends = (self.low, self.high)
        if ends != (None, None):
            require(self.schema.type != "categorical", "ranges only for numbers and dates")
            require(self.low is not None and self.high is not None and self.low <= self.high, "ranges")
        if self.schema.type == "date":
            require(all(EARLIEST <= (end or 0) <= LATEST + 1 for end in ends), "real dates")
        if self.histogram:
            self.histogram.check(self.schema)
        object.__setattr__(self, "schema", self._schema_for_reading())

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """Load a pickle, whose schema may lack what today's reading needs."""
        vars(self).update(fields)
        vars(self)["schema"] = self._schema_for_reading()

    def _schema_for_reading(self) -> ColumnSchema:
        """The schema, with what it needs to know of the training cells."""
        if self.schema.type == "numeric" and self.low is not None and self.high is not None:
            largest = max(abs(self.low), abs(self.high))
            percent = largest if self.schema.unit == "%" else None
            return replace(self.schema, largest=largest, largest_percent=percent, has_fractions=self.decimals > 0)
        if self.histogram and self.histogram.codes and self.schema.is_one_word:
            _, commonest = max(zip(self.histogram.counts, self.histogram.codes, strict=False))
            return replace(self.schema, commonest_code=commonest)
        return self.schema

    @classmethod
    def of(cls, schema: ColumnSchema, column: Floats) -> "Feature":
        """Describe a training column."""
        low = float(column.min())
        has_missing = math.isnan(low)
        present = column[~np.isnan(column)] if has_missing else column
        if schema.type == "categorical" or not len(present):
            return cls(schema, has_missing=has_missing)
        if has_missing:
            low = float(present.min())
        high = float(present.max())
        if schema.type == "date":
            return cls(schema, low, high, has_missing=has_missing)
        has_two_values = low < high and all(_are_ends(part, low, high) for part in (present[:_PROBE_ROWS], present))
        return cls(schema, low, high, _decimals(present, low, high), has_missing, has_two_values)

    @property
    def name(self) -> str:
        return self.schema.name

    def covering(self, earlier: "Feature") -> "Feature":
        """The feature as if training had also had the cells that an earlier one describes."""
        if earlier.schema.type != self.schema.type:
            return self
        ends = [end for end in (self.low, self.high, earlier.low, earlier.high) if end is not None]
        return replace(
            self,
            low=min(ends, default=None),
            high=max(ends, default=None),
            decimals=max(self.decimals, earlier.decimals),
            has_missing=self.has_missing or earlier.has_missing,
            has_two_values=earlier.has_two_values
            and len({*ends}) == 2
            and (self.has_two_values or self.low == self.high),
        )

    def without_categories(self) -> "Feature":
        """The feature with no trace of its cells, but for how many were missing."""
        schema = replace(self.schema.with_categories(()), is_ordered=False, band_starts=())
        if all(not isinstance(label, str) or label.isdigit() for label in self.schema.categories):
            schema = replace(schema, markers_are_missing=True)  # among codes, a marker such as NA stays missing
        counts = self.histogram.counts if self.histogram else None
        histogram = Histogram((sum(counts[:MISSING]), 0, counts[MISSING])) if counts else None
        return replace(self, schema=schema, histogram=histogram)

    @cached_property
    def range_text(self) -> str:
        """The training range, as a person would write it."""
        return " to ".join(value_text(self.schema, end) for end in (self.low, self.high) if end is not None)

    def is_out_of_range(self, values: Floats) -> Bools:
        """Which values lie beyond all that training had."""
        if self.low is None or self.high is None:
            return np.zeros(len(values), dtype=bool)
        return (values < self.low) | (values > self.high)

    def is_unseen(self, values: Floats) -> Bools:
        """Which values are categories that the tree doesn't know."""
        if not self.schema.categories:
            return np.zeros(len(values), dtype=bool)
        return values >= len(self.schema.categories)


def _decimals(column: Floats, low: float, high: float) -> int:
    """The fewest that spell every value. Measured values that run on get about a thousand steps across the range."""
    with np.errstate(over="ignore"):
        for decimals in range(_MOST_DECIMALS + 1):
            if _has_at_most(decimals, column[:_PROBE_ROWS]) and _has_at_most(decimals, column):
                return decimals
    half_range = high / 2 - low / 2
    return max(1, 3 - int(np.log10(half_range or 1)))


def _has_at_most(decimals: int, values: Floats) -> bool:
    return not (np.abs(np.round(values, decimals) - values) > 0).any()


def _are_ends(values: Floats, low: float, high: float) -> bool:
    return bool(((values == low) | (values == high)).all())
