"""The rows that a tree learns from, as arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.slips import find_slips
from gainwood.limits import LIBRARY_LIMITS
from gainwood.model.families import Amounts, Classes, Family
from gainwood.model.links import LINKS
from gainwood.table.schema import Column, ColumnSchema


def tie_order(name: str) -> tuple[str, str]:
    """A feature's sort key. Between features that gain the same, the one that sorts first by this wins."""
    return name.casefold(), name


def row_hashes(columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """A hash of each row of some columns of 64-bit values."""
    digest: Any = np.uint64(0)
    for column in columns:
        digest ^= column.view(np.uint64)
        digest ^= digest >> np.uint64(32)
        digest *= np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(digest)


@dataclass(frozen=True)
class Subset:
    """Some rows of a dataset, or some of their cases."""

    rows: Ints
    weights: Floats  # of the cases taken from each row, together
    counts: Floats  # of those cases
    exposures: Floats | None = None  # of each case

    def among(self, stays: Bools) -> "Subset":
        exposures = None if self.exposures is None else self.exposures[stays]
        return Subset(self.rows[stays], self.weights[stays], self.counts[stays], exposures)

    @property
    def sampling_weights(self) -> Floats:
        """The weights without the exposures. A long exposure makes a row surer, but stands for no other rows."""
        return self.weights if self.exposures is None else self.weights / self.exposures

    @property
    def effective_cases(self) -> float:
        """How many cases of equal weight would tell as much as these (Kish)."""
        weights = self.sampling_weights / self.sampling_weights.max()
        return float(weights.sum() ** 2 / (weights**2 / self.counts).sum())


@dataclass(frozen=True)
class PlaceColumns:
    """The features that say where a row is, by name."""

    coordinates: tuple[str, ...]  # a latitude and a longitude, or none
    levels: tuple[str, ...]  # of names, widest first
    covered: frozenset[str]  # those, and all others that the place stands for
    is_asked_for: bool = False


@dataclass(frozen=True)
class Dataset:
    """Features are in tie order. No target is missing, and every weight and count is above zero."""

    schemas: list[ColumnSchema]
    columns: list[Floats]
    target_schema: ColumnSchema
    target: Floats  # values, or class codes
    weight: Floats | None = None  # of all of a row's cases together, so there is one wherever there is a frequency
    frequency: Floats | None = None  # how many cases each row stands for
    exposure: Floats | None = None  # of each case. The target is then per unit of it, and it is a part of the weight
    cluster: Ints | None = None  # from 0, with no gap
    are_clusters_copies: bool = False  # whether each cluster is one case, repeated
    found_cluster: Ints | None = None  # the same, but found unaided. They have folds of their own
    time: Floats | None = None
    bundle: int = 1  # with a frequency: each case was counted so many times over, and its copies share a fold
    direction_by_name: Mapping[str, int] = field(default_factory=dict)  # 1 if increasing, -1 if decreasing
    place: PlaceColumns | None = None
    order: Ints | None = None  # each row's place in `columns`, which are too large to copy in another order
    digests: Ints | None = None  # in canonical order, each row's hash

    def __post_init__(self) -> None:
        # The kernels check nothing, and would take one row or class for another.
        LIBRARY_LIMITS.check_table(self.rows, len(self.columns))
        LIBRARY_LIMITS.check_work("classes", self.classes, "The target", "Merge classes")

    @classmethod
    def of(cls, features: list[Column], target: Column, weight: Floats | None, frequency: Floats | None) -> "Dataset":
        schemas = [feature.schema for feature in features]
        return cls(schemas, [feature.values for feature in features], target.schema, target.values, weight, frequency)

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
    def family(self) -> Family:
        """The kind of target."""
        return self.family_with(None)

    def family_with(self, class_weights: Floats | None) -> Family:
        """The kind of target, given what a miss of each class costs."""
        if self.classes:
            return Classes(self.target_schema, LINKS["logit"], class_weights)
        return Amounts(self.target_schema, LINKS["identity"])

    @property
    def amounts(self) -> Floats:
        """The target as it was sent, and not per unit of exposure."""
        return self.target if self.exposure is None else self.target * self.exposure

    @cached_property
    def are_slips(self) -> Bools:
        """Which targets are absurd. With an exposure they must be so both as amounts and as rates."""
        are_slips = find_slips(self.target)
        return are_slips if self.exposure is None else are_slips & find_slips(self.amounts)

    @property
    def has_clusters(self) -> bool:
        """Whether some cases belong together, and so tell less than as many independent ones."""
        return self.cluster is not None or self.bundle > 1

    @cached_property
    def labels(self) -> Ints:
        """Each row's class; all zero for regression."""
        return self.target.astype(np.int16) if self.classes else np.zeros(self.rows, dtype=np.int16)

    @cached_property
    def weights(self) -> Floats:
        return np.ones(self.rows) if self.weight is None else self.weight

    @property
    def directions(self) -> Ints:
        """For each feature, which way the prediction must go as it rises: 1, -1, or 0 for either."""
        return np.array([self.direction_by_name.get(schema.name, 0) for schema in self.schemas], dtype=np.int64)

    def features_named(self, names: Iterable[str]) -> tuple[int, ...]:
        """The index of each of these that is a feature."""
        index = {schema.name: at for at, schema in enumerate(self.schemas)}
        return tuple(index[name] for name in names if name in index)

    def values(self, feature: int, rows: Ints | None = None) -> Floats:
        """A feature's values in these rows, or in all."""
        if self.order is not None:
            rows = self.order if rows is None else self.order[rows]
        return self.columns[feature] if rows is None else self.columns[feature].take(rows)

    @cached_property
    def counts(self) -> Floats:
        """How many cases each row stands for."""
        return np.broadcast_to(1.0, self.rows) if self.frequency is None else self.frequency

    @cached_property
    def cases(self) -> int:
        """The rows that the table would have with each repeated as often as it counts."""
        return self.rows if self.frequency is None else int(self.frequency.sum())

    @property
    def has_sampling_weights(self) -> bool:
        """Whether cases differ in weight, and not only rows in how many cases they stand for."""
        return self.weight is not None and (self.frequency is None or not np.array_equal(self.weight, self.frequency))

    def subset(self, rows: Ints | None = None) -> Subset:
        """Some whole rows, or all."""
        if rows is None:
            return Subset(np.arange(self.rows), self.weights, self.counts, self.exposure)
        ones = np.broadcast_to(1.0, len(rows))
        weights = ones if self.weight is None else self.weight[rows]
        return Subset(rows, weights, ones if self.frequency is None else self.frequency[rows], self._exposures(rows))

    def subset_of_cases(self, counts: Floats) -> Subset:
        """So many cases of each row."""
        rows = np.flatnonzero(counts)
        return Subset(rows, self.weights[rows] / self.counts[rows] * counts[rows], counts[rows], self._exposures(rows))

    def _exposures(self, rows: Ints) -> Floats | None:
        return None if self.exposure is None else self.exposure[rows]

    def in_canonical_order(self) -> "Dataset":
        """Rows sorted by a hash of their content, so that float sums and folds don't depend on the order sent."""
        if self.digests is not None:
            return self
        others = [column for column in (self.frequency, self.exposure, self.cluster, self.time) if column is not None]
        digest = row_hashes([self.target, self.weights, *self.columns, *others])
        order = np.argsort(digest)
        return replace(self._of_rows(order), digests=digest[order].view(np.int64))

    def thinned(self, most: int) -> "Dataset":
        """At most so many rows, evenly spaced. In canonical order, that is a random sample."""
        return self if self.rows <= most else self.sample(np.arange(most) * self.rows // most)

    def sample(self, rows: Ints) -> "Dataset":
        """Only these rows, with their clusters numbered afresh, and without found ones."""
        sample = self._of_rows(rows)
        cluster = None if sample.cluster is None else np.unique(sample.cluster, return_inverse=True)[1]
        return replace(sample, cluster=cluster, found_cluster=None)

    def _of_rows(self, rows: Ints) -> "Dataset":
        """These rows, in this order."""
        names = ("target", "weight", "frequency", "exposure", "cluster", "found_cluster", "time", "digests")
        per_row = {name: getattr(self, name) for name in names}
        taken = {name: values[rows] for name, values in per_row.items() if values is not None}
        return replace(self, order=rows if self.order is None else self.order[rows], **taken)
