"""The best threshold by weighted entropy, with few logarithms. They are most of a sweep when weights rule out a table.

A node's entries are taken in blocks, whose class weights need only adding up. From those comes a bound on what any cut
in a block can gain, and only a block that could beat the best so far is swept row by row.

Edge i lies before block i. `edges[i]` has five lines, each with a column for every class and a last for their sum:
the weights to the edge's left, those to its right, those in its block, and the logarithms of the first two.
"""

import math

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.compiler import inlined, kernel
from gainwood.fitting.constant.kernels.entries import can_cut, class_of, rank_of, row_of
from gainwood.fitting.constant.kernels.impurity import count_cases, weight_of
from gainwood.fitting.constant.kernels.state import NO_GAIN, ZERO, Node, SplitProblem, Workspace

_LEFT, _RIGHT, _BLOCK, _LOG_LEFT, _LOG_RIGHT = _LINES = range(5)
_BLOCK_ROWS_PER_COLUMN = 10  # larger blocks need fewer logarithms, and have looser bounds
_LOG_OF_NOTHING = -1100.0  # below that of any float


def edges_shape(rows: int, classes: int) -> tuple[int, int, int]:
    """The shape of `edges` for a node of up to so many rows."""
    return rows // (_BLOCK_ROWS_PER_COLUMN * (classes + 1)) + 2, len(_LINES), classes + 1


@inlined
def sweep_weighted_entropy(
    problem: SplitProblem, work: Workspace, node: Node, entries: Ints, fewest_left: int, floor: float, direction: int
) -> tuple[float, int]:
    """The best gain, and how many entries that cut leaves on its left. One of at most `floor` may be passed over."""
    size = _BLOCK_ROWS_PER_COLUMN * (problem.classes + 1)
    blocks = (len(entries) + size - 1) // size
    for column in range(problem.classes + 1):
        work.edges[0, _LEFT, column] = work.edges[blocks, _RIGHT, column] = 0.0
    if blocks > 1:
        _sum_blocks(problem.weight, entries, size, work.edges[: blocks + 1])

    best = NO_GAIN, ZERO
    left_cases = 0.0
    for block in range(blocks):
        start = block * size
        end = min(start + size, len(entries))
        has_cuts = rank_of(entries[start]) != rank_of(entries[min(end, len(entries) - 1)])
        to_beat = max(best[0], floor - node.tolerance)
        if has_cuts and (blocks == 1 or _highest_score(work.edges, block) - node.score > to_beat):
            _score_right_sides(problem, work, entries[start:end], work.edges[block + 1, _RIGHT])
            span = start, min(end, len(entries) - 1)
            left = work.edges[block, _LEFT]
            best = _try_cuts(problem, work, node, entries, span, left, left_cases, fewest_left, floor, direction, best)
        left_cases += count_cases(problem, entries[start:end])
    return best


@kernel
def _sum_blocks(weights: Floats, entries: Ints, size: int, edges: Floats) -> None:
    """Fill in `edges`, given the zeros beyond the two ends.

    Each side is summed from its own end. Taking it from the total would lose a light side beside a heavy one.
    """
    blocks = len(edges) - 1
    columns = edges.shape[2]
    for block in range(blocks):
        own = edges[block, _BLOCK]
        for column in range(columns):
            own[column] = 0.0
        rows = entries[block * size : (block + 1) * size]
        for at in range(len(rows)):
            own[np.uint64(class_of(rows[at]))] += weights[row_of(rows[at])]
        for label in range(columns - 1):
            own[-1] += own[label]
        for column in range(columns):
            edges[block + 1, _LEFT, column] = edges[block, _LEFT, column] + own[column]
    for block in range(blocks - 1, -1, -1):
        for column in range(columns):
            edges[block, _RIGHT, column] = edges[block + 1, _RIGHT, column] + edges[block, _BLOCK, column]
    for edge in range(blocks + 1):
        for column in range(columns):
            edges[edge, _LOG_LEFT, column] = _log(edges[edge, _LEFT, column])
            edges[edge, _LOG_RIGHT, column] = _log(edges[edge, _RIGHT, column])


@inlined
def _log(weight: float) -> float:
    return math.log2(weight) if weight > 0 else _LOG_OF_NOTHING


@kernel
def _highest_score(edges: Floats, block: int) -> float:
    """A score that the two sides of no cut in the block exceed.

    It starts from the rows before the block and those after it. A row that joins a side adds its weight times the
    logarithm of its class's share there. So each of the block's rows is given the highest share that it could meet.
    """
    before = edges[block]
    after = edges[block + 1]
    score = 0.0
    for label in range(edges.shape[2] - 1):
        score += before[_LEFT, label] * (before[_LOG_LEFT, label] - before[_LOG_LEFT, -1])
        score += after[_RIGHT, label] * (after[_LOG_RIGHT, label] - after[_LOG_RIGHT, -1])
        log_share_left = after[_LOG_LEFT, label] - before[_LOG_LEFT, -1]
        log_share_right = before[_LOG_RIGHT, label] - after[_LOG_RIGHT, -1]
        score += before[_BLOCK, label] * min(max(log_share_left, log_share_right), 0.0)
    return score


@inlined
def _score_right_sides(problem: SplitProblem, work: Workspace, block: Ints, beyond: Floats) -> None:
    """For the cut after each of a block's entries, record the right side's weight and its sum(c log c)."""
    weight, term_sum = _start_side(work, beyond)
    for at in range(len(block) - 1, -1, -1):
        work.right_scores[at] = term_sum
        work.right_weights[at] = weight
        weight += problem.weight[row_of(block[at])]
        term_sum += _add_to_class(problem.weight, work.sums, work.class_terms, block[at])


@inlined
def _try_cuts(
    problem: SplitProblem,
    work: Workspace,
    node: Node,
    entries: Ints,
    span: tuple[int, int],
    left: Floats,
    left_cases: float,
    fewest_left: int,
    floor: float,
    direction: int,
    best: tuple[float, int],
) -> tuple[float, int]:
    """The best gain and position so far, having tried the cut after each entry of a span. `left` sums those before it.

    For the sides' weights l and r, Gibbs' inequality says that l log l + r log r ≥ l log l₀ + r log r₀, with l₀ and r₀
    from any other cut. So few cuts need logarithms of their own.
    """
    gain, position = best
    start, end = span
    weight, term_sum = _start_side(work, left)
    log_left = log_right = math.log2(weight + problem.weight[row_of(entries[start])] + work.right_weights[0]) - 1
    for at in range(start, end):
        weight += problem.weight[row_of(entries[at])]
        term_sum += _add_to_class(problem.weight, work.sums, work.class_terms, entries[at])
        left_cases += weight_of(problem.frequency, entries[at])
        right_terms = work.right_scores[at - start]
        right_weight = work.right_weights[at - start]
        at_most = term_sum - weight * log_left + (right_terms - right_weight * log_right) - node.score
        if at_most <= max(gain, floor - node.tolerance) or rank_of(entries[at]) == rank_of(entries[at + 1]):
            continue
        log_left = math.log2(weight)
        log_right = math.log2(right_weight)
        candidate = term_sum - weight * log_left + (right_terms - right_weight * log_right) - node.score
        if (
            candidate > gain + node.tolerance
            and min(left_cases, node.cases - left_cases) >= problem.min_leaf
            and can_cut(entries, at, fewest_left, direction * (work.sums[-1] - weight * node.mean) > 0)
        ):
            gain = candidate
            position = at + 1
    return gain, position


@inlined
def _start_side(work: Workspace, side: Floats) -> tuple[float, float]:
    """Take a line of `edges` as the side being built. Returns its weight and its sum(c log c)."""
    term_sum = 0.0
    for label in range(len(work.sums)):
        work.sums[label] = side[label]
        work.class_terms[label] = side[label] * _log(side[label])
        term_sum += work.class_terms[label]
    return side[-1], term_sum


@inlined
def _add_to_class(weights: Floats, sums: Floats, class_terms: Floats, entry: int) -> float:
    """Add a weighted row to a side's `sums`. Returns the change in its class's c log c."""
    label = np.uint64(class_of(entry))
    before = class_terms[label]
    sums[label] = count = sums[label] + weights[row_of(entry)]
    class_terms[label] = after = count * math.log2(count)
    return float(after - before)
