"""The best set of a categorical feature's levels to send one way, and which way that is.

A group is one level's rows in a node. Missing values are one more group, the last.
While sets are tried, `work.sums` holds the left side's sums and `work.totals` the right side's.
"""

import math

from gainwood.arrays import Bools, Floats, Ints
from gainwood.compiler import inlined, kernel
from gainwood.fitting.constant.kernels.entries import MISSING_RANK, class_of, rank_of, row_of
from gainwood.fitting.constant.kernels.impurity import class_term, score_of, side_score, weight_of
from gainwood.fitting.constant.kernels.state import ENTROPY, NO_GAIN, SQUARED_ERROR, ZERO, Node, SplitProblem, Workspace

_MOST_LEVELS_TRIED_IN_FULL = 12
_SMALLEST_SHARE_TO_ORDER_BY = 0.02
_MOST_ORDERS = 50
_MOST_POLISHING_ROUNDS = 10
_MOST_CLASSES_SCORED_AFRESH = 32  # with more, a move updates the scores, which is quicker but lets rounding build up


@kernel
def best_categories(problem: SplitProblem, work: Workspace, node: Node, entries: Ints) -> tuple[float, int]:
    """The best gain found, and the number of groups. `work.best_is_left` then holds each group's side.

    A numeric or two-class target needs one order of the groups. With more classes, a few levels are tried in
    every set, and many by a heuristic. The gain is discounted for each group past two, since each adds some by chance.
    """
    if rank_of(entries[0]) == rank_of(entries[-1]):
        return NO_GAIN, 1
    groups = _sum_groups(problem, work, node, entries)
    levels = groups - (rank_of(entries[-1]) == MISSING_RANK)
    if problem.classes <= 2:
        # Breiman: some prefix of the levels, in order of their means, is the best set of all.
        gain = _try_prefixes(problem, work, node, groups, ZERO, NO_GAIN)
    elif levels <= _MOST_LEVELS_TRIED_IN_FULL:
        gain = _try_every_set(problem, work, node, groups)
    else:
        gain = _try_common_classes(problem, work, node, groups)
        if gain > NO_GAIN:
            gain = _polish(problem, work, node, groups, gain)
    discount = problem.category_discount * (groups - 2) * _gain_by_chance(problem, node)
    return gain - discount, groups


@kernel
def parts_levels(is_left: Bools, levels: int) -> bool:
    """Whether the first `levels` groups lie on both sides. If not, the cut only parts present from missing."""
    is_parted = False
    for level in range(1, levels):
        is_parted |= is_left[level] != is_left[0]
    return is_parted


@kernel
def first_side_goes_left(is_left: Bools, levels: int, first_weight: float, other_weight: float) -> bool:
    """Whether the side that holds the first group is the left one, in trees and scans alike.

    The lighter side goes left, so that unseen categories, which go right, join the heavier.
    Missing values on their own go right, whatever they weigh.
    """
    return first_weight <= other_weight or not parts_levels(is_left, levels)


@inlined
def _gain_by_chance(problem: SplitProblem, node: Node) -> float:
    """What one more free level gains, on average, when the feature says nothing of the target."""
    per_case = node.weight / node.cases
    return per_case * (0.5 / math.log(2.0) if problem.criterion == ENTROPY else node.impurity)


@kernel
def _sum_groups(problem: SplitProblem, work: Workspace, node: Node, entries: Ints) -> int:
    """Fill in each group's cells and where it ends, and put all groups on the right. Returns how many there are."""
    work.sums[:] = 0.0
    work.group_ends[0] = 0
    work.cell_ends[0] = 0
    groups = ZERO
    cells = 0
    cases = 0.0
    for at in range(len(entries)):
        entry = entries[at]
        cases += weight_of(problem.frequency, entry)
        weight = weight_of(problem.weight, entry)
        if problem.criterion == SQUARED_ERROR:
            work.sums[0] += weight * (problem.target[row_of(entry)] - node.mean)
            work.sums[1] += weight
        else:
            if work.sums[class_of(entry)] == 0:
                work.cell_labels[cells] = class_of(entry)
                cells += 1
            work.sums[class_of(entry)] += weight
        if at + 1 < len(entries) and rank_of(entries[at + 1]) == rank_of(entry):
            continue
        if problem.criterion == SQUARED_ERROR:
            work.cell_labels[cells] = 0
            work.cell_labels[cells + 1] = 1
            cells += 2
        for cell in range(work.cell_ends[groups], cells):
            work.cell_sums[cell] = work.sums[work.cell_labels[cell]]
            work.sums[work.cell_labels[cell]] = 0.0
        work.group_cases[groups] = cases
        cases = 0.0
        groups += 1
        work.group_ends[groups] = at + 1
        work.cell_ends[groups] = cells
    _move_all_right(problem, work, groups)
    return groups


@kernel
def _move_all_right(problem: SplitProblem, work: Workspace, groups: int) -> None:
    """Empty the left side, and sum every group into the right."""
    work.sums[:] = 0.0
    work.totals[:] = 0.0
    work.group_is_left[:groups] = False
    for cell in range(work.cell_ends[groups]):
        work.totals[work.cell_labels[cell]] += work.cell_sums[cell]
    if problem.classes > _MOST_CLASSES_SCORED_AFRESH:
        work.side_terms[:] = 0.0
        for count in work.totals:
            _follow(problem, work.side_terms[1], 0.0, count)


@kernel
def _move(problem: SplitProblem, work: Workspace, group: int) -> float:
    """Move a group to the other side. Returns the change in the left side's cases."""
    work.group_is_left[group] = not work.group_is_left[group]
    sign = 1 if work.group_is_left[group] else -1
    for cell in range(work.cell_ends[group], work.cell_ends[group + 1]):
        label = work.cell_labels[cell]
        change = sign * work.cell_sums[cell]
        if problem.classes > _MOST_CLASSES_SCORED_AFRESH:
            _follow(problem, work.side_terms[0], work.sums[label], change)
            _follow(problem, work.side_terms[1], work.totals[label], -change)
        work.sums[label] += change
        work.totals[label] -= change
    return sign * float(work.group_cases[group])


@inlined
def _follow(problem: SplitProblem, side: Floats, count: float, change: float) -> None:
    """Bring a line of `side_terms` up to date, as one class's weight there changes from `count`."""
    side[0] += change
    side[1] += class_term(problem, count + change) - class_term(problem, count)


@kernel
def _gain(problem: SplitProblem, work: Workspace, node: Node, left_cases: float) -> float:
    """The gain of the sides as they stand, or NO_GAIN if either has too few cases."""
    right_cases = node.cases - left_cases
    if min(left_cases, right_cases) < problem.min_leaf:
        return NO_GAIN
    if problem.classes > _MOST_CLASSES_SCORED_AFRESH:
        terms = work.side_terms
        return score_of(problem, terms[0, 0], terms[0, 1]) + score_of(problem, terms[1, 0], terms[1, 1]) - node.score
    return side_score(problem, work.sums) + side_score(problem, work.totals) - node.score


@inlined
def _try_common_classes(problem: SplitProblem, work: Workspace, node: Node, groups: int) -> float:
    """The best gain among the prefixes of one order for each class, leaving out rare classes."""
    heaviest = 0.0
    for class_weight in work.totals:
        heaviest = max(heaviest, class_weight)
    best = NO_GAIN
    orders = 0
    for label in range(problem.classes):
        if orders < _MOST_ORDERS and work.totals[label] >= min(heaviest, _SMALLEST_SHARE_TO_ORDER_BY * node.weight):
            orders += 1
            best = _try_prefixes(problem, work, node, groups, label, best)
    return best


@inlined
def _order_groups(problem: SplitProblem, work: Workspace, label: int, order: Ints) -> None:
    """Fill `order` with the groups by rising share of the class `label`, or for regression by rising mean."""
    for group in range(len(order)):
        own = 0.0
        weight = 0.0
        for cell in range(work.cell_ends[group], work.cell_ends[group + 1]):
            if work.cell_labels[cell] == label:
                own = work.cell_sums[cell]
            if problem.criterion != SQUARED_ERROR or work.cell_labels[cell] == 1:
                weight += work.cell_sums[cell]
        work.group_keys[group] = own / weight
    _argsort(work.group_keys, order)


@kernel
def _try_prefixes(problem: SplitProblem, work: Workspace, node: Node, groups: int, label: int, best: float) -> float:
    """Try each prefix of one order as the left side. Returns the best gain so far, and records a set that beats it."""
    order = work.group_order[:groups]
    _order_groups(problem, work, label, order)
    left_cases = 0.0
    best_length = 0
    for length in range(1, groups):
        left_cases += _move(problem, work, order[length - 1])
        gain = _gain(problem, work, node, left_cases)
        if gain > best + node.tolerance:
            best = gain
            best_length = length
    if best_length:
        for place in range(groups):
            work.best_is_left[order[place]] = place < best_length
    _move_all_right(problem, work, groups)
    return best


@kernel
def _try_every_set(problem: SplitProblem, work: Workspace, node: Node, groups: int) -> float:
    """Try every way to part the groups, record the best, and return its gain.

    The sets come in Gray-code order, where each differs from the last by one group. The last group stays right.
    """
    best = NO_GAIN
    left_cases = 0.0
    for step in range(1, 1 << (groups - 1)):
        moved = 0  # the lowest set bit of `step`
        while not (step >> moved) & 1:
            moved += 1
        left_cases += _move(problem, work, moved)
        gain = _gain(problem, work, node, left_cases)
        if gain > best + node.tolerance:
            best = gain
            for group in range(groups):
                work.best_is_left[group] = work.group_is_left[group]
    return best


@kernel
def _polish(problem: SplitProblem, work: Workspace, node: Node, groups: int, best: float) -> float:
    """From the best set so far, move single groups for as long as that gains."""
    left_cases = 0.0
    for group in range(groups):
        if work.best_is_left[group]:
            left_cases += _move(problem, work, group)
    for _ in range(_MOST_POLISHING_ROUNDS):
        before = best
        for group in range(groups):
            left_cases += _move(problem, work, group)
            gain = _gain(problem, work, node, left_cases)
            if gain > best + node.tolerance:
                best = gain
                work.best_is_left[group] = work.group_is_left[group]
            else:
                left_cases += _move(problem, work, group)
        if best == before:
            break
    return best


@kernel
def _argsort(keys: Floats, order: Ints) -> None:
    """Fill `order` with indexes by rising key, ties by index. A Shell sort, since numba's own argsort allocates."""
    for at in range(len(order)):
        order[at] = at
    gap = len(order)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for start in range(gap, len(order)):
            moving = order[start]
            at = start
            while at >= gap and (keys[order[at - gap]], order[at - gap]) > (keys[moving], moving):
                order[at] = order[at - gap]
                at -= gap
            order[at] = moving
