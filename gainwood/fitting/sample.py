"""The rows that terms and splits are searched on, with each column cut into a few bins."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.model.families import Family
from gainwood.model.formulas import Term
from gainwood.table.schema import ColumnSchema

_BINS = 32
_BINS_OF_RARE_VALUES = 8  # for a column that is mostly one value, such as capital gains
_MOST_LEVELS = 255  # with the bin of missing values, a byte's worth
_ENOUGH_ROWS = 30_000  # for 16 formulas; more rows hardly change the choice of terms and splits
_ENOUGH_OF_A_CLASS = 2_000
_LEAST_SHARE = 1 / 8
_SAFE_DEVIATIONS = 5


@dataclass(frozen=True)
class Bins:
    """How one column's cells fall into bins. Missing cells have the last bin to themselves."""

    count: int
    edges: Floats  # numbers: the lowest value, and then each bin's highest
    median: float
    bin_of_code: Ints  # categories; with no order, the rarest share one bin

    @classmethod
    def of(cls, schema: ColumnSchema, cells: Floats) -> "Bins":
        present = np.sort(cells[~np.isnan(cells)])
        if not schema.has_order:
            rows = np.bincount(present.astype(int), minlength=len(schema.categories))
            commonest_first = np.argsort(-rows, kind="stable")
            bin_of_code = np.minimum(np.argsort(commonest_first), _MOST_LEVELS - 1)
            return cls(min(len(rows), _MOST_LEVELS) + 1, np.empty(0), math.nan, bin_of_code)
        if not len(present):
            present = np.zeros(1)
        highest = distinct = np.unique(present)
        if len(distinct) > _BINS:
            highest = np.unique(_quantiles(present, _BINS))
            if len(highest) < _BINS / 2:
                highest = np.union1d(highest, _quantiles(distinct, _BINS_OF_RARE_VALUES))
        edges = np.append(present[0], highest)
        # Ordered levels are binned as their ranks. One that no row holds joins a neighbour.
        bin_of_code = np.searchsorted(highest[:-1], np.arange(len(schema.categories)))
        return cls(len(edges), edges, float(present[len(present) // 2]), bin_of_code)

    def find(self, cells: Floats) -> Ints:
        """Each cell's bin."""
        if len(self.edges):
            return np.searchsorted(self.edges[1:], cells)  # NaN sorts last
        codes = np.where(np.isnan(cells), -1, cells).astype(int)
        bins: Ints = np.append(self.bin_of_code, self.count - 1)[codes]
        return bins

    def codes_in(self, is_chosen: Bools) -> tuple[int, ...]:
        """The categories in some bins."""
        return tuple(np.flatnonzero(is_chosen[self.bin_of_code]).tolist())


def _quantiles(rising: Floats, count: int) -> Floats:
    """The last value of each of so many equal parts."""
    return rising[np.arange(1, count + 1) * len(rising) // count - 1]


@dataclass(frozen=True)
class Sample:
    schemas: list[ColumnSchema]
    cells: list[Floats]
    target: Floats  # 0 or 1, or a value
    weights: Floats  # they add up to the number of rows of equal weight that would tell as much
    counts: Floats  # the cases that each row stands for
    family: Family
    directions: Ints  # of each feature
    rows: Ints  # of the dataset
    share: float = 1.0  # of the rows that it was drawn from

    @classmethod
    def drawn_from(cls, data: Dataset, subset: Subset, enough_rows: int | None = None) -> "Sample":
        """These rows of a dataset, or if they are many, enough of them. Their canonical order is a random one."""
        rows = len(subset.rows)
        share = max(_ENOUGH_ROWS / rows, _LEAST_SHARE) if enough_rows is None else enough_rows / rows
        if data.classes:
            rarest = np.bincount(data.labels[subset.rows], minlength=2).min()
        else:  # a claim may be as rare as a class
            rarest = np.count_nonzero(data.target[subset.rows])
        share = max(share, _ENOUGH_OF_A_CLASS / max(rarest, 1))
        # A few rows of counts may hold most of the cases, so none can be spared.
        share = min(share, 1.0) if data.frequency is None else 1.0
        if share < 1:
            count = int(share * len(subset.rows))
            subset = data.subset(subset.rows[np.arange(count) * len(subset.rows) // count])
        return cls(
            schemas=data.schemas,
            cells=[data.values(feature, subset.rows) for feature in range(len(data.columns))],
            target=data.target[subset.rows],
            weights=evidence_weights(subset),
            counts=np.array(subset.counts),
            family=data.family,
            directions=data.directions,
            rows=subset.rows,
            share=share,
        )

    @property
    def is_logistic(self) -> bool:
        """Whether formulas are fitted by logistic regression, and not by least squares."""
        return self.family.link.name == "logit"

    def rows_standing_for(self, rows: int) -> int:
        """How many rows of the sample all but ensure at least so many in the table."""
        expected = rows * self.share
        return min(rows, math.ceil(expected + _SAFE_DEVIATIONS * (math.sqrt(expected) + 1)))

    @cached_property
    def columns(self) -> list[Bins]:
        return [Bins.of(schema, cells) for schema, cells in zip(self.schemas, self.cells, strict=True)]

    @cached_property
    def bins(self) -> Ints:
        """A line for each row, with its bin in each column."""
        bins: Ints = np.empty((len(self.target), len(self.cells)), dtype=np.uint8)
        for feature, column in enumerate(self.columns):
            bins[:, feature] = column.find(self.cells[feature])
        return bins

    @cached_property
    def bin_counts(self) -> Ints:
        return np.array([column.count for column in self.columns])

    @cached_property
    def is_categorical(self) -> Bools:
        """Whether each feature is one of categories with no order."""
        return np.array([not schema.has_order for schema in self.schemas])

    def sign_of(self, term: Term) -> int:
        """The sign that a term's coefficients must have to keep its feature's direction, or 0 for either."""
        direction = 0 if term.kind == "is_missing" else int(self.directions[term.feature])
        lists_lowest_levels = 0 in term.codes
        return -direction if lists_lowest_levels else direction


def evidence_weights(subset: Subset) -> Floats:
    """Some rows' weights, scaled to add up to their effective number, so that priors weigh the same at any scale."""
    weights = subset.weights / subset.weights.max()
    scaled: Floats = np.maximum(weights * (subset.effective_cases / weights.sum()), 1e-100)
    return scaled


def centre_and_scale(values: Floats, weights: Floats) -> tuple[float, float]:
    """The mean and the standard deviation, or 1 in place of a deviation of 0."""
    shifted = values - values[0]  # exactly zero for a constant, however large
    # `einsum`, since BLAS would start threads of its own beside ours.
    mean = np.einsum("i,i->", weights, shifted) / weights.sum()
    shifted -= mean
    return float(values[0] + mean), math.sqrt(np.einsum("i,i,i->", weights, shifted, shifted) / weights.sum()) or 1.0
