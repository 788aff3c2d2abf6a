"""One rule for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gainwood.limits import Limits
from gainwood.table.text import Label
from gainwood.tree.conditions import Condition, leaf_regions, merged_conditions, sentence
from gainwood.tree.model import Tree

_VALUES_IN_A_CONDITION = 5


@dataclass(frozen=True)
class Rule:
    leaf_id: int
    conditions: list[Condition]
    prediction: Label
    rows: int
    text: str


def to_rules(tree: Tree, limits: Limits) -> list[Rule]:
    """The leaves from left to right, each with the conditions on one feature merged."""
    limits.check_reply(_VALUES_IN_A_CONDITION * _count_conditions(tree), "Ask for format=text")
    return [
        Rule(
            leaf_id=leaf,
            conditions=merged_conditions(tree, regions),
            prediction=tree.prediction(leaf),
            rows=int(tree.nodes.rows[leaf]),
            text=sentence(tree, leaf, regions),
        )
        for leaf, regions in leaf_regions(tree)
    ]


def sentences(tree: Tree) -> Iterator[str]:
    """Each rule's text."""
    return (sentence(tree, leaf, regions) for leaf, regions in leaf_regions(tree))


def _count_conditions(tree: Tree) -> int:
    """About how many conditions all rules have, with five listed categories counting as one."""
    nodes = tree.nodes
    merged = np.minimum(nodes.depth[nodes.leaves], 2 * len(nodes.tested)).sum()
    return int(merged + len(nodes.leaves) + len(nodes.codes) * nodes.depth.max() // 5)
