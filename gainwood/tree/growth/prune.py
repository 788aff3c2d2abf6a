"""Cost-complexity pruning: the best subtree for each price, alpha, of one more leaf."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.growth.grow import Grown
from gainwood.tree.kernels.walks import split_strengths
from gainwood.tree.nodes import Nodes

KEEP_ALL = -1.0  # an alpha of 0 would remove the splits that gain nothing


@dataclass(frozen=True)
class PruningPath:
    nodes: Nodes
    strength: Floats  # a split remains while alpha is below this; never above its parent's

    @classmethod
    def of(cls, grown: Grown) -> "PruningPath":
        nodes = grown.nodes
        strength = np.full(1, -np.inf) if len(nodes) == 1 else split_strengths(nodes.parent, grown.gains, nodes.splits)
        return cls(nodes, strength)

    def at(self, alpha: float) -> Nodes:
        return self.nodes.pruned(self.strength > alpha)

    def sizes(self, lowest_alpha: float) -> tuple[Ints, Floats]:
        """Each subtree's leaves from one upwards, with an alpha from the middle of the range that gives it."""
        strengths, counts = np.unique(self.strength[self.strength > max(lowest_alpha, 0)], return_counts=True)
        roots = np.sqrt(strengths[::-1])
        alphas = np.concatenate([[np.inf], roots[:-1] * roots[1:], [max(lowest_alpha, 0)]])
        # Rounding may put the geometric mean of two near-equal strengths outside them.
        alphas[1:-1] = np.clip(alphas[1:-1], strengths[-2::-1], np.nextafter(strengths[:0:-1], 0))
        return 1 + np.append(0, np.cumsum(counts[::-1])), alphas[: len(strengths) + 1]
