"""A split of a tree that is still growing, as formula trees and a card's exceptions make them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.model.kernels.kinds import BY_THRESHOLD
from gainwood.model.nodes import Nodes


@dataclass(frozen=True)
class Split:
    """A test of one feature. With neither a threshold nor codes, it sends left the rows that have a value."""

    feature: int
    threshold: float | None = None
    codes: tuple[int, ...] | None = None
    missing_left: bool = False

    @classmethod
    def at(cls, nodes: Nodes, node: int) -> "Split":
        """The test at a node of a fitted tree."""
        threshold = float(nodes.threshold[node]) if nodes.kind[node] == BY_THRESHOLD else None
        codes = tuple(map(int, nodes.left_codes(node))) or None
        return cls(int(nodes.feature[node]), threshold, codes, bool(nodes.missing_left[node]))

    def goes_left(self, cells: Floats) -> Bools:
        is_missing = np.isnan(cells)
        if self.threshold is None and self.codes is None:
            return ~is_missing
        passes = np.isin(cells, self.codes or ()) if self.threshold is None else cells <= self.threshold
        return passes | is_missing if self.missing_left else passes


def rows_by_node(splits: Sequence[tuple[int, Split]], cells_of: Callable[[int], Floats], rows: int) -> list[Ints]:
    """The rows that reach each node. Each split comes with its node, and split i makes the nodes 2i + 1 and 2i + 2."""
    reaching = [np.arange(rows)]
    for node, split in splits:
        goes_left = split.goes_left(cells_of(split.feature)[reaching[node]])
        reaching += [reaching[node][goes_left], reaching[node][~goes_left]]
    return reaching
