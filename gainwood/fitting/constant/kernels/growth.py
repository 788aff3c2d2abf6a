"""Splitting nodes. The steps are separate so that threads can share one large node, feature by feature."""

import numpy as np

from gainwood.arrays import Floats, Ints, Records
from gainwood.compiler import allocating_kernel, inlined, interpretable, kernel
from gainwood.fitting.constant.kernels.categories import best_categories, first_side_goes_left, parts_levels
from gainwood.fitting.constant.kernels.entries import class_of, count_present, partition, row_of, set_side, side_of
from gainwood.fitting.constant.kernels.impurity import describe, weight_of
from gainwood.fitting.constant.kernels.state import (
    MISSING_LEFT,
    MISSING_RIGHT,
    NO_GAIN,
    NONE_MISSING,
    ZERO,
    Cut,
    Node,
    SplitProblem,
    Workspace,
)
from gainwood.fitting.constant.kernels.thresholds import best_threshold
from gainwood.model.kernels.kinds import BY_CATEGORY, BY_PRESENCE, BY_THRESHOLD, LEAF

CUT = np.dtype([("gain", "f8"), ("position", "i8"), ("missing", "i8")])


@interpretable
@kernel
def best_cut(problem: SplitProblem, work: Workspace, node: Node, feature: int) -> Cut:
    """The feature's best cut in the node. Trees and scans share this search, so that they agree."""
    return _cut_above(problem, work, node, feature, NO_GAIN)


@inlined
def _cut_above(problem: SplitProblem, work: Workspace, node: Node, feature: int, floor: float) -> Cut:
    """The feature's best cut. One that gains no more than `floor` may be passed over."""
    entries = problem.entries[feature, node.start : node.end]
    if problem.is_categorical[feature]:
        gain, groups = best_categories(problem, work, node, entries)
        return Cut(gain, groups, NONE_MISSING)
    return best_threshold(problem, work, node, entries, floor, problem.directions[feature])


@interpretable
@kernel
def open_node(problem: SplitProblem, node: Node, grown: Records, index: int) -> bool:
    """Record a node as a leaf. Returns whether it may be split."""
    record = grown[index]
    record["start"] = node.start
    record["end"] = node.end
    record["depth"] = node.depth
    record["mean"] = node.mean
    record["impurity"] = node.impurity
    record["kind"] = LEAF
    record["feature"] = -1
    record["missing"] = NONE_MISSING
    record["gain"] = 0.0
    return not node.is_pure and _has_room(problem, node.cases, node.depth)


@inlined
def _has_room(problem: SplitProblem, cases: float, depth: int) -> bool:
    """Whether the limits allow a node of this size and depth to be split."""
    return depth < problem.max_depth and cases >= max(problem.min_split, 2 * problem.min_leaf)


@interpretable
@kernel
def search_features(problem: SplitProblem, work: Workspace, node: Node, features: Ints, cuts: Records) -> None:
    """Write each feature's best cut to `cuts`, or NO_GAIN where it is plain that an earlier feature wins.

    Each feature has to beat those before it. None can once a cut leaves no impurity, as in most small nodes.
    """
    perfect_gain = node.impurity * node.weight - node.tolerance / 2
    best = NO_GAIN
    for feature in features:
        record = cuts[feature]
        if best >= perfect_gain:
            record["gain"] = NO_GAIN
        else:
            record["gain"], record["position"], record["missing"] = _cut_above(problem, work, node, feature, best)
            best = max(best, record["gain"])


@interpretable
@kernel
def choose_feature(problem: SplitProblem, node: Node, cuts: Records) -> int:
    """The first feature with the best gain, or -1 if none gains enough. Features are in the order that settles ties."""
    chosen = -1
    gain = NO_GAIN
    for feature in range(len(cuts)):
        if cuts[feature]["gain"] > gain + node.tolerance:
            chosen = feature
            gain = cuts[feature]["gain"]
    return chosen if gain + node.tolerance >= problem.min_gain else -1


@interpretable
@kernel
def mark_sides(
    problem: SplitProblem, work: Workspace, node: Node, feature: int, cuts: Records, grown: Records, index: int
) -> None:
    """Record the split, and set `goes_left` for the node's rows."""
    entries = problem.entries[feature, node.start : node.end]
    cut = cuts[feature]
    record = grown[index]
    present = count_present(entries)
    if problem.is_categorical[feature]:
        left_rows, record["kind"], record["missing"] = _mark_categories(problem, work, node, entries, present)
    else:
        for at in range(len(entries)):
            is_left = at < cut["position"] if at < present else cut["missing"] == MISSING_LEFT
            set_side(entries[at], is_left, problem.goes_left)
        left_rows = cut["position"] + (len(entries) - present if cut["missing"] == MISSING_LEFT else 0)
        record["kind"] = BY_THRESHOLD if cut["position"] < present else BY_PRESENCE
        record["missing"] = cut["missing"]
        record["row_below"] = row_of(entries[cut["position"] - 1])
        record["row_above"] = row_of(entries[cut["position"]])
    record["feature"] = feature
    record["gain"] = max(cut["gain"], 0.0)
    record["middle"] = node.start + left_rows


@kernel
def _mark_categories(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, present: int
) -> tuple[int, int, int]:
    """Set `goes_left` by the best set of categories. Returns the left rows, the kind of split and the missing side.

    The set is searched for again, since a cut's record has no room for it.
    """
    _, groups = best_categories(problem, work, node, entries)
    is_left = work.best_is_left
    ends = work.group_ends
    has_missing = present < len(entries)
    levels = groups - has_missing

    first_weight = 0.0
    other_weight = 0.0
    for group in range(groups):
        weight = 0.0
        for entry in entries[ends[group] : ends[group + 1]]:
            weight += weight_of(problem.real_weight, entry)
        if is_left[group] == is_left[0]:
            first_weight += weight
        else:
            other_weight += weight
    first_goes_left = first_side_goes_left(is_left, levels, first_weight, other_weight)

    left_rows = 0
    for group in range(groups):
        goes_left = (is_left[group] == is_left[0]) == first_goes_left
        for entry in entries[ends[group] : ends[group + 1]]:
            set_side(entry, goes_left, problem.goes_left)
            left_rows += goes_left

    kind = BY_CATEGORY if parts_levels(is_left, levels) else BY_PRESENCE
    if not has_missing:
        return left_rows, kind, NONE_MISSING
    missing_side = MISSING_LEFT if side_of(entries[-1], problem.goes_left) else MISSING_RIGHT
    return left_rows, kind, missing_side


@interpretable
@kernel
def partition_features(problem: SplitProblem, work: Workspace, node: Node, middle: int, features: Ints) -> None:
    """Subset these features' entries between the node's children, the left one ending at `middle`.

    If both children must be leaves, only the first feature is parted: it lists their rows, which is all they need.
    """
    most_rows = max(middle - node.start, node.end - middle)
    larger_child = node.cases if len(problem.frequency) else float(most_rows)  # or more than its cases
    for feature in features:
        if feature == 0 or _has_room(problem, larger_child, node.depth + 1):
            partition(problem.entries[feature, node.start : node.end], problem.goes_left, work.spare)


@interpretable
@kernel
def grow_subtree(
    problem: SplitProblem, work: Workspace, features: Ints, cuts: Records, pending: Ints, grown: Records
) -> int:
    """Grow the span (start, end, depth) in `pending[0]` into `grown`. Returns the number of nodes.

    `pending` is a stack, and a left child is pushed last, so the nodes come out in pre-order.
    """
    count = ZERO
    waiting = 1
    while waiting:
        waiting -= 1
        node = describe(problem, pending[waiting, 0], pending[waiting, 1], pending[waiting, 2], work.totals)
        if open_node(problem, node, grown, count):
            search_features(problem, work, node, features, cuts)
            feature = choose_feature(problem, node, cuts)
            if feature >= 0:
                mark_sides(problem, work, node, feature, cuts, grown, count)
                middle = grown[count]["middle"]
                partition_features(problem, work, node, middle, features)
                for start, end in ((middle, node.end), (node.start, middle)):
                    pending[waiting, 0] = start
                    pending[waiting, 1] = end
                    pending[waiting, 2] = node.depth + 1
                    waiting += 1
        count += 1
    return count


@interpretable
@kernel
def sum_classes(problem: SplitProblem, grown: Records, right: Ints, counts: Floats) -> None:
    """Fill `counts` with each node's real weight by class, from the leaves up. Regression has one class."""
    for index in range(len(grown) - 1, -1, -1):
        if grown[index]["kind"] == LEAF:
            for entry in problem.entries[0, grown[index]["start"] : grown[index]["end"]]:
                counts[index, class_of(entry)] += weight_of(problem.real_weight, entry)
        else:
            for label in range(counts.shape[1]):
                counts[index, label] = counts[index + 1, label] + counts[right[index], label]


@interpretable
@allocating_kernel
def list_left_codes(members: Ints, grown: Records, splits: Ints, codes: Floats, levels: int) -> tuple[Ints, Ints]:
    """For splits on one feature, the categories that the left child's rows hold, as (split, code) pairs."""
    last_seen_in = np.full(levels, -1)
    owners = []
    left_codes = []
    for index in splits:
        for entry in members[grown[index]["start"] : grown[index]["middle"]]:
            code = codes[row_of(entry)]
            if not np.isnan(code) and last_seen_in[int(code)] != index:
                last_seen_in[int(code)] = index
                owners.append(index)
                left_codes.append(int(code))
    return np.array(owners, dtype=np.int64), np.array(left_codes, dtype=np.int64)
