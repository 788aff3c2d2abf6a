"""Why a leaf predicts what it does, and how sure that is."""

import math
from itertools import pairwise
from statistics import NormalDist

from gainwood.measures.inequality import Interval
from gainwood.tree.answers import INTERVAL_LEVEL
from gainwood.tree.model import Tree

_Z = NormalDist().inv_cdf((1 + INTERVAL_LEVEL) / 2)


def interval(tree: Tree, leaf: int) -> Interval | None:
    if tree.classes:
        return _wilson(float(tree.shares[leaf, tree.winners[leaf]]), int(tree.nodes.rows[leaf]))
    if tree.interval_scale is None:
        return None
    mean, margin = float(tree.nodes.values[leaf, 0]), tree.interval_scale * float(tree.spreads[leaf])
    return Interval(INTERVAL_LEVEL, mean - margin, mean + margin)


def _wilson(share: float, rows: int) -> Interval:
    centre = (share * rows + _Z**2 / 2) / (rows + _Z**2)
    margin = _Z * math.sqrt(share * (1 - share) * rows + _Z**2 / 4) / (rows + _Z**2)
    return Interval(INTERVAL_LEVEL, min(max(centre - margin, 0.0), share), max(min(centre + margin, 1.0), share))


def contributions(tree: Tree, leaf: int) -> tuple[float, dict[str, float]]:
    """The root's value, and how far each feature's tests moved it on the way to the leaf."""
    values = tree.shares[:, tree.winners[leaf]] if tree.classes else tree.nodes.values[:, 0]
    moves: dict[str, float] = {}
    for parent, child in pairwise(tree.nodes.path(leaf)):
        name = tree.features[tree.nodes.feature[parent]].name
        moves[name] = moves.get(name, 0.0) + float(values[child] - values[parent])
    return float(values[0]), moves
