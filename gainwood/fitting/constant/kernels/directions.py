"""Monotone constraints: clipping a grown tree's predictions so that they follow each feature's direction."""

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.compiler import allocating_kernel, interpretable


@interpretable
@allocating_kernel
def hold_answers(right: Ints, direction: Ints, means: Floats) -> Floats:
    """Each node's mean, clipped to the bounds that the splits above it set.

    The arrays are (nodes,), in pre-order. `right` is a node's right child, negative for a leaf. `direction` is 1 if its
    left side must be the lower, -1 if the higher, and 0 if either may be.

    A split with a direction puts a bound midway between its children's answers. All nodes on one side stay below it,
    and all on the other above. So an answer depends on no node under it, and every pruning keeps the directions.
    """
    low = np.full(len(means), -np.inf)
    high = np.full(len(means), np.inf)
    for node in range(len(means)):
        if right[node] < 0:
            continue
        for child in (node + 1, right[node]):
            low[child] = low[node]
            high[child] = high[node]
        if direction[node]:
            lower, higher = (node + 1, right[node]) if direction[node] > 0 else (right[node], node + 1)
            lower_answer = min(max(means[lower], low[node]), high[node])
            higher_answer = min(max(means[higher], low[node]), high[node])
            high[lower] = low[higher] = min(max((lower_answer + higher_answer) / 2, low[node]), high[node])
    held: Floats = np.minimum(np.maximum(means, low), high)
    return held


@interpretable
@allocating_kernel
def varies_below(right: Ints, answers: Floats) -> Bools:
    """For each node, whether any node under it answers otherwise."""
    varies = np.zeros(len(answers), dtype=np.bool_)
    for node in range(len(answers) - 1, -1, -1):
        if right[node] >= 0:
            for child in (node + 1, right[node]):
                varies[node] |= varies[child] or answers[child] != answers[node]
    return varies
