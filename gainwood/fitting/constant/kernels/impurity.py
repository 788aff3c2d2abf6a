"""Impurity, as scores that add up: a split gains its two sides' scores less its node's.

With class weights c and their sum w, a side scores sum(c²)/w for Gini and sum(c log c) - w log w for entropy.
For squared error it scores s²/w, where s sums the target less the node's mean. Centring keeps 1e9 and 1e9 + 1 apart.
"""

import math

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.compiler import inlined, interpretable, kernel
from gainwood.fitting.constant.kernels.entries import class_of, row_of
from gainwood.fitting.constant.kernels.state import ENTROPY, GINI, SQUARED_ERROR, Node, SplitProblem

_TIE = 1e-10  # of the node's impurity
_ROUNDING = 1e-14  # of the node's weight, which class scores are as large as


@inlined
def weight_of(weights: Floats, entry: int) -> float:
    """The row's weight, which is 1 if `weights` is empty."""
    return float(weights[row_of(entry)]) if len(weights) else 1.0


@inlined
def count_cases(problem: SplitProblem, entries: Ints) -> float:
    """How many cases these rows stand for."""
    if len(problem.frequency) == 0:
        return float(len(entries))
    cases = 0.0
    for entry in entries:
        cases += problem.frequency[row_of(entry)]
    return cases


@inlined
def n_log_n(problem: SplitProblem, count: float) -> float:
    """count × log2(count), looked up in a table when counts are whole."""
    if len(problem.n_log_n):
        return float(problem.n_log_n[np.uint64(np.int64(count))])
    return count * math.log2(count) if count > 0 else 0.0


@inlined
def class_term(problem: SplitProblem, count: float) -> float:
    """What a class of this weight adds to a side's sum of terms: c² for Gini, and c log c for entropy."""
    return count * count if problem.criterion == GINI else n_log_n(problem, count)


@inlined
def score_of(problem: SplitProblem, weight: float, term_sum: float) -> float:
    """The score of a side of classes, from its weight and its sum of terms."""
    if problem.criterion == ENTROPY:
        return term_sum - n_log_n(problem, weight)
    return term_sum / weight if weight > 0 else 0.0


@kernel
def side_score(problem: SplitProblem, sums: Floats) -> float:
    """The score of one side. `sums` holds its class weights, or for regression its centred sum and its weight."""
    if problem.criterion == SQUARED_ERROR:
        return float(sums[0] * sums[0] / sums[1]) if sums[1] > 0 else 0.0
    weight = 0.0
    term_sum = 0.0
    for count in sums:
        if count > 0:
            weight += count
            term_sum += class_term(problem, count)
    return score_of(problem, weight, term_sum)


@interpretable
@kernel
def describe(problem: SplitProblem, start: int, end: int, depth: int, totals: Floats) -> Node:
    """Measure the node that owns entries `start` to `end`. `totals` is scratch for its class weights."""
    entries = problem.entries[0, start:end]
    cases = count_cases(problem, entries)
    if problem.criterion == SQUARED_ERROR:
        weight, mean, impurity, is_pure = _moments(problem, entries)
        score = 0.0  # the node's own centred sum is zero
        tolerance = _TIE * impurity * weight
        return Node(start, end, depth, cases, weight, mean, impurity, score, tolerance, is_pure)
    totals[:] = 0.0
    for entry in entries:
        totals[class_of(entry)] += weight_of(problem.weight, entry)
    weight = 0.0
    impurity = 0.0
    classes_present = 0
    for count in totals:
        weight += count
    for count in totals:
        if count > 0:
            share = count / weight
            impurity += share * (1 - share) if problem.criterion == GINI else -share * math.log2(share)
            classes_present += 1
    tolerance = (_TIE * impurity + _ROUNDING) * weight
    score = side_score(problem, totals)
    last_class_share = totals[-1] / weight
    is_pure = classes_present == 1
    return Node(start, end, depth, cases, weight, last_class_share, impurity, score, tolerance, is_pure)


@kernel
def _moments(problem: SplitProblem, entries: Ints) -> tuple[float, float, float, bool]:
    """A numeric target's weight, mean and variance over these entries, and whether it is constant."""
    first = problem.target[row_of(entries[0])]
    weight = 0.0
    total = 0.0
    is_pure = True
    for entry in entries:
        value = problem.target[row_of(entry)]
        weight += weight_of(problem.weight, entry)
        total += weight_of(problem.weight, entry) * value
        is_pure &= value == first
    if is_pure:
        return weight, first, 0.0, True
    # The second pass also measures what rounding did to the mean.
    mean = total / weight
    drift = 0.0
    squares = 0.0
    for entry in entries:
        deviation = problem.target[row_of(entry)] - mean
        drift += weight_of(problem.weight, entry) * deviation
        squares += weight_of(problem.weight, entry) * deviation * deviation
    drift /= weight
    return weight, mean + drift, max(squares / weight - drift * drift, 0.0), False
