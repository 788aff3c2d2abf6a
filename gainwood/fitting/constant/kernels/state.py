"""What the search kernels are handed, and what they give back."""

from typing import NamedTuple, cast

import numpy as np

from gainwood.arrays import Bools, Floats, Ints

GINI, ENTROPY, SQUARED_ERROR = range(3)
NONE_MISSING, MISSING_LEFT, MISSING_RIGHT = range(3)
NO_GAIN = -np.inf
# Numba gives a bare 0 a type of its own, and would compile each kernel that it is passed to once more.
ZERO = cast(int, np.int64(0))


class SplitProblem(NamedTuple):
    """Rows to split. A node owns the same span of every feature's entries."""

    entries: Ints  # features by rows
    is_categorical: Bools  # with no order, so that any set may go left
    directions: Ints  # 1 where a feature's cuts must leave the lower mean on the left, -1 the higher, 0 either
    criterion: int
    classes: int
    target: Floats  # regression only
    weight: Floats  # with class weights in; empty when every row counts as one
    real_weight: Floats  # without class weights; likewise
    frequency: Floats  # how many cases each row stands for, which the limits count; likewise
    n_log_n: Floats  # unweighted entropy only
    goes_left: Ints  # scratch: a bit for each row
    max_depth: int = 1
    min_split: int = 2
    min_leaf: int = 1
    min_gain: float = 0.0
    category_discount: float = 0.0


class Workspace(NamedTuple):
    """Scratch memory for one thread. A group is one category's rows in a node."""

    spare: Ints  # room for a node's entries
    right_scores: Floats  # the score of each cut's right side, or for weighted entropy its sum(c log c)
    right_weights: Floats  # weighted entropy only: the weight of that side
    class_terms: Floats  # weighted entropy only: c log c for each of `sums`
    edges: Floats  # weighted entropy only: the class weights on either side of each block, as `entropy.py` lays out
    totals: Floats  # a node's sums, or its right side's
    sums: Floats  # of the side being built: class weights, or a centred sum and a weight
    side_terms: Floats  # with many classes: for the left side and the right, its weight and its sum of class terms
    # A group's sums, without the zeros: group i adds cell_sums[k] to entry cell_labels[k] of a side's sums,
    # for k from cell_ends[i] to cell_ends[i + 1].
    cell_sums: Floats
    cell_labels: Ints
    cell_ends: Ints
    group_cases: Floats
    group_ends: Ints  # group i owns the entries from group_ends[i] to group_ends[i + 1]
    group_keys: Floats  # what the groups are ordered by
    group_order: Ints
    group_is_left: Bools  # in the set being tried
    best_is_left: Bools  # in the best set so far


class Node(NamedTuple):
    """A span of the entries, and what the search needs to know of its rows."""

    start: int
    end: int
    depth: int
    cases: float
    weight: float
    mean: float  # of the target, or with two classes the share of the second
    impurity: float
    score: float  # a split's gain is its sides' scores less this
    tolerance: float  # gains closer than this are tied
    is_pure: bool


class Cut(NamedTuple):
    """One feature's best way to part a node."""

    gain: float  # the fall in impurity times weight
    position: int  # how many present values go left, or for a categorical feature the number of groups
    missing: int  # the side that missing values take


# A split's left child ends at `middle`, and its threshold lies between the values of `row_below` and `row_above`.
GROWN_NODE = np.dtype(
    [(name, "f8") for name in ("mean", "impurity", "gain")]
    + [(name, "i4") for name in ("start", "end", "depth", "feature", "row_below", "row_above")]
    + [("middle", "i8"), ("kind", "i1"), ("missing", "i1")],
    align=True,
)
