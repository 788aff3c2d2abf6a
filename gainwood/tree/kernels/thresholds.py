"""The best threshold of a numeric feature."""

from gainwood.arrays import Floats, Ints
from gainwood.tree.kernels.compiler import inlined, kernel
from gainwood.tree.kernels.entries import class_of, count_present, rank_of, row_of
from gainwood.tree.kernels.impurity import n_log_n, weight_of
from gainwood.tree.kernels.state import (
    ENTROPY,
    GINI,
    MISSING_LEFT,
    MISSING_RIGHT,
    NO_GAIN,
    NONE_MISSING,
    SQUARED_ERROR,
    Cut,
    Node,
    SplitProblem,
    Workspace,
)


@inlined
def best_threshold(problem: SplitProblem, work: Workspace, node: Node, entries: Ints, floor: float) -> Cut:
    """Missing values sort last, so one sweep sends them right, and its last cut parts them from all the rest."""
    if rank_of(entries[0]) == rank_of(entries[-1]):
        return Cut(NO_GAIN, 0, NONE_MISSING)
    present = count_present(entries)
    missing = len(entries) - present
    gain, position = _sweep(problem, work, node, entries, problem.min_leaf, floor)
    if missing == 0:
        return Cut(gain, position, NONE_MISSING)

    missing_first = work.spare[: len(entries)]
    for at in range(missing):
        missing_first[at] = entries[present + at]
    for at in range(present):
        missing_first[missing + at] = entries[at]
    other_gain, other = _sweep(problem, work, node, missing_first, max(problem.min_leaf, missing + 1), floor)
    is_tied_and_lower = other_gain > gain - node.tolerance and other - missing < position
    if other_gain > gain + node.tolerance or is_tied_and_lower:
        return Cut(other_gain, other - missing, MISSING_LEFT)
    return Cut(gain, position, MISSING_RIGHT)


@inlined
def _sweep(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, fewest_left: int, floor: float
) -> tuple[float, int]:
    """The best gain, and how many entries that cut leaves on its left."""
    if len(problem.weight) == 0 and problem.criterion == SQUARED_ERROR:
        return _sweep_values(problem, node, entries, fewest_left, floor)
    if len(problem.weight) == 0 and problem.criterion == GINI and problem.classes == 2:
        return _sweep_two_classes(problem, node, entries, fewest_left, floor)
    return _sweep_any(problem, work, node, entries, fewest_left)


@inlined
def _sweep_values(
    problem: SplitProblem, node: Node, entries: Ints, fewest_left: int, floor: float
) -> tuple[float, int]:
    """A cut gains excess² × rows / (left × right). Multiplied out, most cuts are ruled out with no division."""
    rows, target = node.weight, problem.target
    # A mean near 1e9 is itself rounded; `drift` is what each centred value is then off by.
    drift = 0.0
    if node.mean**2 > 1e6 * node.impurity:
        for entry in entries:
            drift += target[row_of(entry)] - node.mean
        drift /= rows
    gain, position, bar, excess, left = NO_GAIN, 0, floor / rows, 0.0, 0.0
    for at in range(len(entries) - problem.min_leaf):
        excess += target[row_of(entries[at])] - node.mean - drift
        left += 1.0
        pairs = left * (rows - left)
        if excess * excess > bar * pairs and _can_cut(entries, at, fewest_left):
            gain, position = excess * excess * rows / pairs, at + 1
            bar = (gain + node.tolerance) / rows
    return gain, position


@inlined
def _sweep_two_classes(
    problem: SplitProblem, node: Node, entries: Ints, fewest_left: int, floor: float
) -> tuple[float, int]:
    """With two classes, Gini impurity is twice the variance of a 0/1 target, whose sums are exact."""
    rows, gain, position, bar, ones = node.weight, NO_GAIN, 0, floor / (2 * node.weight), 0
    for at in range(len(entries) - problem.min_leaf):
        ones += class_of(entries[at])
        left = float(at + 1)
        excess, pairs = ones - left * node.mean, left * (rows - left)
        if excess * excess > bar * pairs and _can_cut(entries, at, fewest_left):
            gain, position = 2 * excess * excess * rows / pairs, at + 1
            bar = (gain + node.tolerance) / (2 * rows)
    return gain, position


@kernel
def _sweep_any(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, fewest_left: int
) -> tuple[float, int]:
    """Each side is summed from its own end. Taking it from the total would lose a light side beside a heavy one."""
    work.sums[:] = 0.0
    weight = power = 0.0
    for at in range(len(entries) - 1, 0, -1):
        weight, power = _add(problem, node, work.sums, entries[at], weight, power)
        work.right_scores[at - 1] = _score(problem, weight, power)

    work.sums[:] = 0.0
    weight = power = 0.0
    gain, position = NO_GAIN, 0
    for at in range(len(entries) - problem.min_leaf):
        weight, power = _add(problem, node, work.sums, entries[at], weight, power)
        candidate = _score(problem, weight, power) + work.right_scores[at] - node.score
        if candidate > gain + node.tolerance and _can_cut(entries, at, fewest_left):
            gain, position = candidate, at + 1
    return gain, position


@inlined
def _can_cut(entries: Ints, after: int, fewest_left: int) -> bool:
    return after + 1 >= fewest_left and rank_of(entries[after]) != rank_of(entries[after + 1])


@inlined
def _add(
    problem: SplitProblem, node: Node, sums: Floats, entry: int, weight: float, power: float
) -> tuple[float, float]:
    """Add a row to a side. `power` is the part of its score that sums over classes, kept up in constant time."""
    added, label = weight_of(problem.weight, entry), class_of(entry)
    before = sums[label]
    if problem.criterion == SQUARED_ERROR:
        sums[label] = after = before + added * (problem.target[row_of(entry)] - node.mean)
        return weight + added, after * after
    sums[label] = after = before + added
    if problem.criterion == GINI:
        return weight + added, power + added * (before + after)
    return weight + added, power + (n_log_n(problem, after) - n_log_n(problem, before))


@inlined
def _score(problem: SplitProblem, weight: float, power: float) -> float:
    return power - n_log_n(problem, weight) if problem.criterion == ENTROPY else power / weight
