"""One rule for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

from gainwood.table.text import Label
from gainwood.tree.conditions import Condition, leaf_regions, merged_conditions, sentence
from gainwood.tree.model import Tree


@dataclass(frozen=True)
class Rule:
    leaf_id: int
    conditions: list[Condition]
    prediction: Label
    rows: int
    text: str


def to_rules(tree: Tree) -> Iterator[Rule]:
    for leaf, regions in leaf_regions(tree):
        conditions, rows = merged_conditions(tree, regions), int(tree.nodes.rows[leaf])
        yield Rule(leaf, conditions, tree.prediction(leaf), rows, sentence(tree, leaf, regions))


def to_text(tree: Tree) -> str:
    return "".join(sentence(tree, leaf, regions) + "\n" for leaf, regions in leaf_regions(tree))
