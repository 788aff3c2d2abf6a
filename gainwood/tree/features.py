"""What a tree remembers of each column that it learned from."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats
from gainwood.table.dates import EARLIEST, LATEST
from gainwood.table.schema import ColumnSchema
from gainwood.tree.nodes import require

_MOST_DECIMALS = 6
_FINEST_FLOAT_DECIMALS = 330
_PROBE_ROWS = 100


@dataclass(frozen=True)
class Feature:
    schema: ColumnSchema
    low: float | None = None  # the training range of a number or a date
    high: float | None = None
    decimals: int = 0  # how finely a person would type a value

    def __post_init__(self) -> None:
        require(0 <= self.decimals < _FINEST_FLOAT_DECIMALS, "a number of decimals that a float can have")
        ends = (self.low, self.high)
        if self.schema.type != "categorical" and ends != (None, None):
            require(self.low is not None and self.high is not None and self.low <= self.high, "ranges")
        if self.schema.type == "date":
            require(all(EARLIEST <= (end or 0) <= LATEST + 1 for end in ends), "real dates")

    @classmethod
    def of(cls, schema: ColumnSchema, column: Floats) -> "Feature":
        """Describe a training column."""
        low = float(np.fmin.reduce(column))
        high = float(np.fmax.reduce(column))
        if schema.type == "categorical" or np.isnan(low):
            return cls(schema)
        return cls(schema, low, high, 0 if schema.type == "date" else _decimals(column, low, high))

    @property
    def name(self) -> str:
        return self.schema.name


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
