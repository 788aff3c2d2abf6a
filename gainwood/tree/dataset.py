"""The rows that a tree learns from, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.limits import LIBRARY_LIMITS
from gainwood.table.schema import Column, ColumnSchema

Task: TypeAlias = Literal["classification", "regression"]
Criterion: TypeAlias = Literal["gini", "entropy", "squared_error"]


def tie_order(name: str) -> tuple[str, str]:
    """A feature's sort key. Between features that gain the same, the one that sorts first by this wins."""
    return name.casefold(), name


@dataclass(frozen=True)
class Dataset:
    """Features are in tie order. No target is missing, and every weight is above zero."""

    schemas: list[ColumnSchema]
    columns: list[Floats]
    target_schema: ColumnSchema
    target: Floats  # values, or class codes
    weight: Floats | None = None
    order: Ints | None = None  # each row's place in `columns`, which are too large to copy in another order

    def __post_init__(self) -> None:
        # The kernels check nothing, and would take one row or class for another.
        LIBRARY_LIMITS.check_table(self.rows, len(self.columns))
        LIBRARY_LIMITS.check_work("classes", self.classes, "The target", "Merge classes")

    @classmethod
    def of(cls, features: list[Column], target: Column, weight: Floats | None) -> "Dataset":
        schemas = [feature.schema for feature in features]
        return cls(schemas, [feature.values for feature in features], target.schema, target.values, weight)

    @property
    def rows(self) -> int:
        return len(self.target)

    @property
    def cells(self) -> int:
        return self.rows * len(self.columns)

    @property
    def classes(self) -> int:
        """Zero for regression."""
        return len(self.target_schema.categories)

    @cached_property
    def labels(self) -> Ints:
        """Each row's class; all zero for regression."""
        return self.target.astype(np.int16) if self.classes else np.zeros(self.rows, dtype=np.int16)

    @cached_property
    def weights(self) -> Floats:
        return np.ones(self.rows) if self.weight is None else self.weight

    def values(self, feature: int, rows: Ints | None = None) -> Floats:
        """A feature's values in these rows, or in all."""
        if self.order is not None:
            rows = self.order if rows is None else self.order[rows]
        return self.columns[feature] if rows is None else self.columns[feature].take(rows)

    def in_canonical_order(self) -> "Dataset":
        """Rows sorted by a hash of their content, so that float sums and folds don't depend on the order sent."""
        assert self.order is None
        digest = np.zeros(self.rows, dtype=np.uint64)
        for column in (self.target, self.weights, *self.columns):
            digest ^= column.view(np.uint64)
            digest ^= digest >> np.uint64(32)
            digest *= np.uint64(0x9E3779B97F4A7C15)
        order = np.argsort(digest)
        weight = None if self.weight is None else self.weight[order]
        return replace(self, target=self.target[order], weight=weight, order=order)
