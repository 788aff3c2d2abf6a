"""What a node predicts."""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.kernels.walks import inherit
from gainwood.tree.nodes import Nodes

INTERVAL_LEVEL = 0.9
_ROWS_LENT_BY_PARENT = 10


def weighted_votes(nodes: Nodes, class_weights: Floats | None) -> Floats:
    return nodes.values if class_weights is None else nodes.values * class_weights


def winning_classes(nodes: Nodes, class_weights: Floats | None) -> Ints:
    """Ties, to within rounding, go to the class that sorts first."""
    votes = weighted_votes(nodes, class_weights)
    winners: Ints = np.argmax(votes >= votes.max(axis=1, keepdims=True) * (1 - 1e-12), axis=1)
    return winners


def class_shares(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def spreads(nodes: Nodes) -> Floats:
    """Each node's standard deviation, drawn towards its parent's, since a few rows understate it.

    Stored trees hold a multiple of this as their prediction interval, so the formula is part of their format.
    """
    variances = nodes.impurity.copy()
    inherit(nodes.parent, variances, nodes.rows / (nodes.rows + _ROWS_LENT_BY_PARENT))
    return np.sqrt(variances)
