"""A stored tree as nodes, rules, SQL or a picture."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json

from gainwood.errors import InvalidInput
from gainwood.exports.document import to_document
from gainwood.exports.dot import Framing, View, to_dot
from gainwood.exports.image import ImageFormat, render
from gainwood.exports.rules import Rule, to_rules, to_text
from gainwood.exports.sql import to_sql
from gainwood.learn.base import Context
from gainwood.table.text import Label
from gainwood.tree.conditions import Condition, condition_into
from gainwood.tree.model import Tree
from gainwood.tree.record import TreeRecord

_EFFORT_OF_DRAWING_A_NODE = 30_000  # Graphviz holds the GIL throughout


@dataclass(frozen=True)
class TreeNode:
    id: int
    parent: int | None
    children: list[int]
    depth: int
    rows: int
    weight: float
    impurity: float
    prediction: Label
    counts: dict[str, float] | None
    condition: Condition | None


class NodesReply(BaseModel):
    nodes: list[TreeNode]


class RulesReply(BaseModel):
    rules: list[Rule]


def nodes(record: TreeRecord, context: Context) -> bytes:
    tree = record.tree
    values = len(tree.nodes) * (13 + len(tree.classes)) + 2 * len(tree.nodes.codes)
    context.limits.check_reply(values, "Use /export or /sql for a tree this large")
    return to_json({"nodes": [_node(tree, node) for node in range(len(tree.nodes))]})


def _node(tree: Tree, node: int) -> TreeNode:
    nodes = tree.nodes
    return TreeNode(
        id=node,
        parent=int(nodes.parent[node]) if node else None,
        children=nodes.children(node),
        depth=int(nodes.depth[node]),
        rows=int(nodes.rows[node]),
        weight=float(nodes.weight[node]),
        impurity=float(nodes.impurity[node]),
        prediction=tree.prediction(node),
        counts=tree.counts(node),
        condition=condition_into(tree, node) if node else None,
    )


def rules(record: TreeRecord, form: Literal["json", "text"], context: Context) -> bytes:
    if form == "text":
        context.limits.expect_effort(200 * _conditions_in_rules(record.tree))
        return to_text(record.tree).encode()
    context.limits.check_reply(5 * _conditions_in_rules(record.tree), "Ask for format=text")
    return to_json({"rules": list(to_rules(record.tree))})


def sql(record: TreeRecord, context: Context) -> bytes:
    context.limits.expect_effort(200 * _conditions_in_rules(record.tree))
    return to_sql(record.tree).encode()


def _conditions_in_rules(tree: Tree) -> int:
    """Roughly, with five listed categories counting as one condition."""
    nodes = tree.nodes
    merged = np.minimum(nodes.depth[nodes.leaves], 2 * len(nodes.tested)).sum()
    return int(merged + len(nodes.leaves) + len(nodes.codes) * nodes.depth.max() // 5)


def export(record: TreeRecord, context: Context) -> bytes:
    context.limits.expect_effort(10 * (10 * len(record.tree.nodes) + record.tree.nodes.values.size))
    return to_document(record)


def picture(record: TreeRecord, form: ImageFormat | None, framing: Framing, context: Context) -> bytes:
    """Graphviz source if no `form` is given."""
    for option, node in (("highlight", framing.highlight), ("reveal", framing.reveal)):
        if node is not None:
            check_node(record.tree, node, option)
    view = View.of(record.tree, context.limits.max_picture_nodes, framing)
    context.limits.expect_effort(len(view.nodes) * _EFFORT_OF_DRAWING_A_NODE * {None: 0, "svg": 1}.get(form, 4))
    dot = to_dot(record.tree, record.parameters.criterion, view)
    return dot.encode() if form is None else render(dot, form)


def check_node(tree: Tree, node: int, option: str) -> None:
    if node >= len(tree.nodes):
        detail = f"The tree has no node {node}. Set {option} to an id from 0 to {len(tree.nodes) - 1}."
        raise InvalidInput("unknown_node", detail)
