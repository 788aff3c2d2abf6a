"""Impurity, as scores that add up: a split gains its two sides' scores less its node's.

With class weights c and their sum w, a side scores sum(c²)/w for Gini and sum(c log c) - w log w for entropy.
For squared error it scores s²/w, where s sums the target less the node's mean. Centring keeps 1e9 and 1e9 + 1 apart.
"""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.kernels.compiler import inlined, kernel
from gainwood.tree.kernels.entries import class_of, row_of
from gainwood.tree.kernels.state import ENTROPY, GINI, SQUARED_ERROR, Node, SplitProblem

_TIE = 1e-10  # of the node's impurity
_ROUNDING = 1e-14  # of the node's weight, which class scores are as large as


@inlined
def weight_of(weights: Floats, entry: int) -> float:
    return float(weights[row_of(entry)]) if len(weights) else 1.0


@inlined
def n_log_n(problem: SplitProblem, count: float) -> float:
    if len(problem.n_log_n):
        return float(problem.n_log_n[np.uint64(np.int64(count))])
    return count * np.log2(count) if count > 0 else 0.0


@kernel
def side_score(problem: SplitProblem, sums: Floats) -> float:
    """`sums` holds class weights, or for regression the centred sum and the weight."""
    if problem.criterion == SQUARED_ERROR:
        return float(sums[0] ** 2 / sums[1]) if sums[1] > 0 else 0.0
    weight = power = 0.0
    for count in sums:
        if count > 0:
            weight += count
            power += count * count if problem.criterion == GINI else n_log_n(problem, count)
    if problem.criterion == ENTROPY:
        return power - n_log_n(problem, weight)
    return power / weight if weight > 0 else 0.0


@kernel
def describe(problem: SplitProblem, start: int, end: int, depth: int, totals: Floats) -> Node:
    entries = problem.entries[0, start:end]
    if problem.criterion == SQUARED_ERROR:
        weight, mean, impurity, is_pure = _moments(problem, entries)
        return Node(start, end, depth, weight, mean, impurity, 0.0, _TIE * impurity * weight, is_pure)
    totals[:] = 0.0
    for entry in entries:
        totals[class_of(entry)] += weight_of(problem.weight, entry)
    weight, impurity, present = 0.0, 0.0, 0
    for count in totals:
        weight += count
    for count in totals:
        if count > 0:
            share = count / weight
            impurity += share * (1 - share) if problem.criterion == GINI else -share * np.log2(share)
            present += 1
    tolerance = (_TIE * impurity + _ROUNDING) * weight
    score = side_score(problem, totals)
    return Node(start, end, depth, weight, totals[-1] / weight, impurity, score, tolerance, present == 1)


@kernel
def _moments(problem: SplitProblem, entries: Ints) -> tuple[float, float, float, bool]:
    first = problem.target[row_of(entries[0])]
    weight, total, is_pure = 0.0, 0.0, True
    for entry in entries:
        value = problem.target[row_of(entry)]
        weight += weight_of(problem.weight, entry)
        total += weight_of(problem.weight, entry) * value
        is_pure &= value == first
    if is_pure:
        return weight, first, 0.0, True
    # The second pass also measures what rounding did to the mean.
    mean, drift, squares = total / weight, 0.0, 0.0
    for entry in entries:
        deviation = problem.target[row_of(entry)] - mean
        drift += weight_of(problem.weight, entry) * deviation
        squares += weight_of(problem.weight, entry) * deviation * deviation
    drift /= weight
    return weight, mean + drift, max(squares / weight - drift * drift, 0.0), False
