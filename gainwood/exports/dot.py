"""A tree as Graphviz source."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from gainwood.errors import InvalidInput
from gainwood.exports.boxes import box_label
from gainwood.exports.card_charts import branches
from gainwood.exports.card_picture import card_dot
from gainwood.exports.colours import fills
from gainwood.exports.place_picture import place_dot
from gainwood.exports.scorecard import card_leaves
from gainwood.limits import Limits
from gainwood.model.kernels.kinds import LEAF
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.phrases import adds_missing
from gainwood.model.regions import step_into
from gainwood.model.tree import Tree
from gainwood.options import Options
from gainwood.storage.record import TreeRecord

_FONT = 'fontname="Helvetica,Arial,sans-serif"'
_MARKED = 'color="#111111", penwidth=3.5'


class Framing(Options):
    """What the caller asks to see."""

    max_depth: int | None = Field(None, ge=0, description="Draw no deeper than this.")
    highlight: int | None = Field(None, ge=0, description="A node whose path is marked.")
    reveal: int | None = Field(None, ge=0, description="A node to draw however deep, with its path and children.")
    only_place: bool = Field(False, description="Draw only a scorecard's place: its map, or its ranking of names.")


@dataclass(frozen=True)
class View:
    """The part of a tree that is drawn."""

    nodes: list[int]
    depth: int
    marked: frozenset[int]

    @classmethod
    def of(cls, tree: Tree, max_nodes: int, framing: Framing) -> "View":
        """As many whole levels as `max_nodes` has room for, and the path to reveal."""
        tree.check_node(framing.highlight, "highlight")
        tree.check_node(framing.reveal, "reveal")
        nodes = tree.nodes
        reveal = framing.reveal
        revealed = [] if reveal is None else [child for node in nodes.path(reveal) for child in nodes.children(node)]
        room = max(max_nodes - len(revealed), 1)
        fitting = int(np.searchsorted(np.cumsum(np.bincount(nodes.depth)), room, side="right")) - 1
        depth = fitting if framing.max_depth is None else min(fitting, framing.max_depth)
        marked = frozenset(() if framing.highlight is None else nodes.path(framing.highlight))
        return cls(sorted({*np.flatnonzero(nodes.depth <= depth).tolist(), *revealed}), depth, marked)


def to_dot(record: TreeRecord, framing: Framing, limits: Limits) -> str:
    """Draw a scorecard's page, or else a box for each node. Too many are cut at the depth that fits."""
    tree = record.tree
    if framing.only_place:
        return _place_dot(tree, framing)
    criterion = record.parameters.criterion
    view = View.of(tree, limits.max_picture_nodes, framing)
    if isinstance(tree.leaf_model, ScorecardLeaves):
        return _card_dot(tree.leaf_model, view, framing)
    nodes = tree.nodes
    drawn = set(view.nodes)
    lines = [
        "digraph Tree {",
        f"  graph [{_FONT}, fontsize=12, ordering=out, nodesep=0.3, ranksep=0.4, pad=0.15];",
        f'  node [{_FONT}, fontsize=11, shape=box, style="filled,rounded", color="#666666", margin="0.16,0.08"];',
        f'  edge [{_FONT}, fontsize=10, color="#666666", arrowsize=0.7];',
    ]
    if len(view.nodes) < len(nodes):
        lines.append(f'  label="Cut at depth {view.depth}: {len(view.nodes):,} of {len(nodes):,} nodes are shown.";')
    labels = (
        box_label(tree, node, criterion, is_cut=nodes.kind[node] != LEAF and node + 1 not in drawn)
        for node in view.nodes
    )
    boxes = zip(view.nodes, limits.within_reply(labels, "Lower max_depth"), fills(tree, view.nodes), strict=True)
    for node, label, fill in boxes:
        mark = f", {_MARKED}" if node in view.marked else ""
        lines.append(f'  {node} [id="node-{node}", label=<{label}>, fillcolor="{fill}"{mark}];')
        if node:
            lines.append(f'  {nodes.parent[node]} -> {node} [id="edge-{node}", label=" {_answer(tree, node)} "{mark}];')
    return "\n".join([*lines, "}\n"])


def _place_dot(tree: Tree, framing: Framing) -> str:
    framing.refuse(list(framing.model_dump(exclude_none=True, exclude={"only_place"})), "with only_place")
    if tree.place is None:
        raise InvalidInput("not_expressible", "This tree has no place to draw. Leave only_place out.")
    return place_dot(card_leaves(tree), tree.place)


def _card_dot(leaves: ScorecardLeaves, view: View, framing: Framing) -> str:
    """The view frames the tree of exceptions. A node that was asked for is drawn even if it has none."""
    every = branches(leaves, also=[node for node in (framing.highlight, framing.reveal) if node is not None])
    drawn = set(view.nodes)
    shown = [branch for branch in every if branch.node in drawn]
    is_cut = any(branch.spans and branch.node not in drawn for branch in every)
    cut = f"Cut at depth {view.depth}: deeper exceptions are not shown." if is_cut else ""
    return card_dot(leaves, shown, view.marked, cut)


def _answer(tree: Tree, node: int) -> str:
    """The answer to its parent's question that leads to a node."""
    parent = tree.nodes.parent[node]
    feature, region = step_into(tree.nodes, node)
    answer = "yes" if node == parent + 1 else "no"
    return f"{answer}, or missing" if adds_missing(tree.features[feature], region) else answer
