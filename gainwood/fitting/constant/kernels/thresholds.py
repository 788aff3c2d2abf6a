"""The best threshold of a numeric feature, found by one sweep along a node's sorted entries.

A cut of n unweighted rows that leaves l on the left lowers the sum of squared errors by

    gain = s²/l + s²/(n - l) = n s² / (l (n - l)),

where s, the left side's centred sum, adds up the target less the node's mean. (The right side's is -s.)
So a cut beats a gain g when s² > (g/n) l (n - l), a test with no division, and few cuts pass it.
Two-class Gini impurity is twice the variance of a 0/1 target, and is swept the same way.
Weighted entropy has a sweep of its own, in `entropy.py`. Every other case adds up the scores of `impurity.py`.

A cut must beat the best before it by the node's tolerance, so the lowest of tied thresholds wins.
"""

from gainwood.arrays import Floats, Ints
from gainwood.compiler import inlined, kernel
from gainwood.fitting.constant.kernels.entries import can_cut, class_of, count_present, rank_of, row_of
from gainwood.fitting.constant.kernels.entropy import sweep_weighted_entropy
from gainwood.fitting.constant.kernels.impurity import n_log_n, score_of, weight_of
from gainwood.fitting.constant.kernels.state import (
    ENTROPY,
    GINI,
    MISSING_LEFT,
    MISSING_RIGHT,
    NO_GAIN,
    NONE_MISSING,
    SQUARED_ERROR,
    ZERO,
    Cut,
    Node,
    SplitProblem,
    Workspace,
)

_FAR_FROM_ZERO = 1e6  # a squared mean this many times the variance is rounded by enough to matter


@inlined
def best_threshold(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, floor: float, direction: int
) -> Cut:
    """The feature's best cut, with missing values on whichever side gains more.

    Missing values sort last, so the first sweep sends them right, and its last cut parts them from all the rest.
    A second sweep, with them moved to the front, sends them left. A gain of at most `floor` may be passed over.
    """
    if rank_of(entries[0]) == rank_of(entries[-1]):
        return Cut(NO_GAIN, 0, NONE_MISSING)
    present = count_present(entries)
    missing = len(entries) - present
    gain, position = _sweep(problem, work, node, entries, ZERO + 1, floor, direction)
    if missing == 0:
        return Cut(gain, position, NONE_MISSING)

    missing_first = work.spare[: len(entries)]
    for at in range(missing):
        missing_first[at] = entries[present + at]
    for at in range(present):
        missing_first[missing + at] = entries[at]
    other_gain, left_rows = _sweep(problem, work, node, missing_first, missing + 1, floor, direction)
    other_position = left_rows - missing
    is_tied_and_lower = other_gain > gain - node.tolerance and other_position < position
    if other_gain > gain + node.tolerance or is_tied_and_lower:
        return Cut(other_gain, other_position, MISSING_LEFT)
    return Cut(gain, position, MISSING_RIGHT)


@inlined
def _sweep(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, fewest_left: int, floor: float, direction: int
) -> tuple[float, int]:
    """The best gain, and how many entries that cut leaves on its left, by the fastest sweep that applies."""
    if len(problem.frequency) == 0:
        fewest_left = max(fewest_left, problem.min_leaf)
    if len(problem.weight) == 0 and problem.criterion == SQUARED_ERROR:
        return _sweep_squared_error(problem, node, entries, fewest_left, floor, direction)
    if len(problem.weight) == 0 and problem.criterion == GINI and problem.classes == 2:
        return _sweep_two_classes(problem, node, entries, fewest_left, floor, direction)
    if len(problem.weight) and problem.criterion == ENTROPY:
        return sweep_weighted_entropy(problem, work, node, entries, fewest_left, floor, direction)
    return _sweep_any(problem, work, node, entries, fewest_left, direction)


@inlined
def _sweep_squared_error(
    problem: SplitProblem, node: Node, entries: Ints, fewest_left: int, floor: float, direction: int
) -> tuple[float, int]:
    """Sweep an unweighted numeric target, keeping the left side's centred sum."""
    rows = node.weight
    target = problem.target
    # A mean near 1e9 is itself rounded; `drift` is what each centred value is then off by.
    drift = 0.0
    if node.mean * node.mean > _FAR_FROM_ZERO * node.impurity:
        for entry in entries:
            drift += target[row_of(entry)] - node.mean
        drift /= rows

    gain = NO_GAIN
    position = 0
    gain_per_row_to_beat = floor / rows
    centred_sum = 0.0
    left_rows = 0.0
    for at in range(len(entries) - problem.min_leaf):
        centred_sum += target[row_of(entries[at])] - node.mean - drift
        left_rows += 1.0
        size_product = left_rows * (rows - left_rows)
        is_better = centred_sum * centred_sum > gain_per_row_to_beat * size_product
        if is_better and can_cut(entries, at, fewest_left, direction * centred_sum > 0):
            gain = centred_sum * centred_sum * rows / size_product
            position = at + 1
            gain_per_row_to_beat = (gain + node.tolerance) / rows
    return gain, position


@inlined
def _sweep_two_classes(
    problem: SplitProblem, node: Node, entries: Ints, fewest_left: int, floor: float, direction: int
) -> tuple[float, int]:
    """Sweep two unweighted classes for Gini gain. The centred sum comes from a count, so no rounding builds up."""
    rows = node.weight
    gain = NO_GAIN
    position = 0
    variance_gain_to_beat = floor / (2 * rows)  # per row, and half the Gini gain
    left_ones = 0
    for at in range(len(entries) - problem.min_leaf):
        left_ones += class_of(entries[at])
        left_rows = float(at + 1)
        centred_sum = left_ones - left_rows * node.mean
        size_product = left_rows * (rows - left_rows)
        is_better = centred_sum * centred_sum > variance_gain_to_beat * size_product
        if is_better and can_cut(entries, at, fewest_left, direction * centred_sum > 0):
            gain = 2 * centred_sum * centred_sum * rows / size_product
            position = at + 1
            variance_gain_to_beat = (gain + node.tolerance) / (2 * rows)
    return gain, position


@kernel
def _sweep_any(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, fewest_left: int, direction: int
) -> tuple[float, int]:
    """Sweep for any criterion and weights: score every right side going down, then every left side going up.

    Each side is summed from its own end. Taking it from the total would lose a light side beside a heavy one.
    """
    work.sums[:] = 0.0
    weight = 0.0
    term_sum = 0.0
    for at in range(len(entries) - 1, 0, -1):
        weight, term_sum = _add_row(problem, node, work.sums, entries[at], weight, term_sum)
        work.right_scores[at - 1] = score_of(problem, weight, term_sum)

    work.sums[:] = 0.0
    weight = 0.0
    term_sum = 0.0
    gain = NO_GAIN
    position = 0
    left_cases = 0.0
    for at in range(len(entries) - 1):
        weight, term_sum = _add_row(problem, node, work.sums, entries[at], weight, term_sum)
        left_cases += weight_of(problem.frequency, entries[at])
        candidate = score_of(problem, weight, term_sum) + work.right_scores[at] - node.score
        if (
            candidate > gain + node.tolerance
            and min(left_cases, node.cases - left_cases) >= problem.min_leaf
            and can_cut(entries, at, fewest_left, direction * _centred_sum(problem, node, work.sums, weight) > 0)
        ):
            gain = candidate
            position = at + 1
    return gain, position


@inlined
def _centred_sum(problem: SplitProblem, node: Node, sums: Floats, weight: float) -> float:
    """A side's sum of the target less the node's mean. For classes, the target is whether a row is of the last."""
    return float(sums[0] if problem.criterion == SQUARED_ERROR else sums[-1] - weight * node.mean)


@inlined
def _add_row(
    problem: SplitProblem, node: Node, sums: Floats, entry: int, weight: float, term_sum: float
) -> tuple[float, float]:
    """Add a row to a side's `sums`, and return the side's new weight and `term_sum`.

    `term_sum` is sum(c²) for Gini, sum(c log c) for entropy, and s² for squared error.
    A row changes one term, so this takes constant time however many classes there are.
    """
    row_weight = weight_of(problem.weight, entry)
    label = class_of(entry)
    before = sums[label]
    if problem.criterion == SQUARED_ERROR:
        sums[label] = after = before + row_weight * (problem.target[row_of(entry)] - node.mean)
        return weight + row_weight, after * after
    sums[label] = after = before + row_weight
    if problem.criterion == GINI:
        # The class's term grows by after² - before², factored so that nothing cancels.
        return weight + row_weight, term_sum + row_weight * (before + after)
    return weight + row_weight, term_sum + (n_log_n(problem, after) - n_log_n(problem, before))
