"""Set a dataset up for the search kernels."""

from dataclasses import dataclass, replace

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.constant.kernels import entries as entry_kernels
from gainwood.fitting.constant.kernels import sorting
from gainwood.fitting.constant.kernels.entropy import edges_shape
from gainwood.fitting.constant.kernels.impurity import describe
from gainwood.fitting.constant.kernels.state import ENTROPY, GINI, SQUARED_ERROR, Node, SplitProblem, Workspace
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.model.families import Criterion
from gainwood.threads import parallel_map, thread_count

_CRITERIA = {"gini": GINI, "entropy": ENTROPY, "squared_error": SQUARED_ERROR}
_UNUSED = np.empty(0)
_SMALLEST_WEIGHT = 1e-140  # its square is still a normal float


@dataclass(frozen=True)
class Search:
    """A dataset with its columns sorted, ready to be searched for splits.

    The kernels see targets and weights divided by a power of two, which is exact and keeps squares in range.
    """

    data: Dataset
    problem: SplitProblem
    class_weights: Floats | None
    target_scale: float

    @classmethod
    def of(cls, data: Dataset, criterion: Criterion, class_weights: Floats | None = None) -> "Search":
        """Sort the columns, and scale the target and the weights."""
        weight = data.weight if class_weights is None else data.weights * class_weights[data.labels]
        target_scale = 1.0 if data.classes else _power_of_two(np.abs(data.target).max())
        # Without weights every count is whole, so entropy can look its logarithms up.
        counts = np.arange(data.rows + 1.0) if criterion == "entropy" and weight is None else _UNUSED
        problem = SplitProblem(
            entries=_sort_columns(data),
            is_categorical=np.array([not schema.has_order for schema in data.schemas]),
            directions=data.directions,
            criterion=_CRITERIA[criterion],
            classes=data.classes,
            target=_UNUSED if data.classes else data.target / target_scale,
            weight=_UNUSED if weight is None else np.maximum(weight / _power_of_two(weight.max()), _SMALLEST_WEIGHT),
            real_weight=_UNUSED if data.weight is None else data.weight,
            frequency=_UNUSED if data.frequency is None else data.frequency,
            n_log_n=counts * np.log2(np.maximum(counts, 1)),
            goes_left=np.empty(data.rows // 64 + 1, dtype=np.int64),
        )
        return cls(data, problem, class_weights, target_scale)

    def of_subset(self, subset: Subset) -> "Search":
        """A search over some rows or cases, with entries of its own, since growing reorders them."""
        kept = np.zeros(self.data.rows, dtype=bool)
        kept[subset.rows] = True
        entries = np.empty((len(self.data.columns), len(subset.rows)), dtype=np.int64)
        pairs = zip(self.problem.entries, entries, strict=True)
        parallel_map(lambda pair: entry_kernels.keep_rows(pair[0], kept, pair[1]), pairs, entries.size)
        problem = self.problem._replace(entries=entries, goes_left=np.empty_like(self.problem.goes_left))
        if self.data.frequency is not None:
            frequency = np.bincount(subset.rows, subset.counts, self.data.rows).astype(np.float64)
            share = frequency / self.data.frequency
            problem = problem._replace(
                frequency=frequency, weight=problem.weight * share, real_weight=problem.real_weight * share
            )
        return replace(self, problem=problem)

    def weights_in(self, subset: Subset) -> Floats:
        """The weights of some rows or cases as the kernels see them, with the class weights in."""
        if not len(self.problem.weight):
            return np.ones(len(subset.rows))
        return self.problem.weight[subset.rows] * (subset.counts / self.data.counts[subset.rows])

    def with_rules(self, min_leaf: int, category_discount: float) -> "Search":
        """The same search, with a minimum leaf size and a discount on splits among many categories."""
        return replace(self, problem=self.problem._replace(min_leaf=min_leaf, category_discount=category_discount))

    def problem_of(self, feature: int) -> SplitProblem:
        """The problem with only this feature, whose entries it shares."""
        only = slice(feature, feature + 1)
        problem = self.problem
        return problem._replace(
            entries=problem.entries[only],
            is_categorical=problem.is_categorical[only],
            directions=problem.directions[only],
        )

    def count_values(self, feature: int) -> int:
        """How many distinct values the feature has, missing included."""
        entries = self.problem.entries[feature]
        present = entry_kernels.count_present(entries)
        distinct = int(entries[present - 1] >> entry_kernels.RANK_SHIFT) + 1 if present else 0
        has_missing = present < len(entries)
        return distinct + has_missing

    def value_changes(self, feature: int) -> Ints:
        """The places among the feature's entries where a new value starts, or the missing values do."""
        ranks = self.problem.entries[feature] >> entry_kernels.RANK_SHIFT
        is_new = np.zeros(len(ranks), dtype=bool)
        is_new[1:] = ranks[1:] != ranks[:-1]
        return np.flatnonzero(is_new)

    def rows_by_value(self, places: Ints) -> Ints:
        """For each feature, the rows at these places in the order of its values. Growing upsets that order."""
        return (self.problem.entries.take(places, axis=1) & entry_kernels.ROW_MASK).astype(np.int32)

    def root(self) -> Node:
        """The node that holds every row."""
        return describe(self.problem, 0, self.problem.entries.shape[1], 0, self.workspace(1).totals)

    def workspace(self, rows: int) -> Workspace:
        """Room to search a node of up to `rows` rows. Pages that no kernel touches cost nothing."""
        sums = self.data.classes or 2  # regression keeps a centred sum and a weight
        groups = min(rows, 1 + max(len(schema.categories) for schema in self.data.schemas))
        cells = max(min(rows, groups * sums), 2 * groups)
        return Workspace(
            spare=np.empty(rows, dtype=np.int64),
            right_scores=np.empty(rows),
            right_weights=np.empty(rows),
            class_terms=np.empty(sums),
            edges=np.empty(edges_shape(rows, sums)),
            totals=np.empty(sums),
            sums=np.empty(sums),
            side_terms=np.empty((2, 2)),
            cell_sums=np.empty(cells),
            cell_labels=np.empty(cells, dtype=np.int64),
            cell_ends=np.empty(groups + 1, dtype=np.int64),
            group_cases=np.empty(groups),
            group_ends=np.empty(groups + 1, dtype=np.int64),
            group_keys=np.empty(groups),
            group_order=np.empty(groups, dtype=np.int64),
            group_is_left=np.empty(groups, dtype=bool),
            best_is_left=np.empty(groups, dtype=bool),
        )


def shares_of(features: int) -> list[Ints]:
    """Deal the features out, some to each thread, which then needs scratch memory only once."""
    return np.array_split(np.arange(features), min(thread_count(), features))


def _power_of_two(near: float) -> float:
    """The largest power of two that is at most `near`."""
    return float(2.0 ** (np.frexp(near)[1] - 1))


def _sort_columns(data: Dataset) -> Ints:
    """Every feature's sorted entries, features by rows."""
    entries = np.empty((len(data.columns), data.rows), dtype=np.int64)
    labels = data.labels

    def sort(features: Ints) -> None:
        spare = np.empty(data.rows, dtype=np.int64)
        counts = np.empty((sorting.DIGITS, sorting.RADIX), dtype=np.int32)
        for feature in features:
            bits = data.values(feature).view(np.int64)
            bits.flags.writeable = False  # some columns are so already, and numba would compile for each kind
            sorting.sort_column(bits, labels, spare, counts, entries[feature])

    parallel_map(sort, shares_of(len(entries)), entries.size)
    return entries
