"""A tree as Graphviz source."""

import re
import textwrap
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from gainwood.errors import counted
from gainwood.exports.record import TreeRecord
from gainwood.limits import Limits
from gainwood.options import Options
from gainwood.tree.phrases import rounded, values_text
from gainwood.tree.regions import step_into
from gainwood.tree.sentences import outcome_text
from gainwood.tree.dataset import Criterion
from gainwood.tree.kernels.state import BY_PRESENCE, LEAF
from gainwood.tree.model import Tree

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#F0E442", "#D55E00", "#0072B2", "#999999")
_IMPURITY_NAMES = {"gini": "Gini impurity", "entropy": "entropy", "squared_error": "variance"}
_FONT = 'fontname="Helvetica,Arial,sans-serif"'
_MARKED = 'color="#111111", penwidth=3.5'
_LINE_WIDTH, _MOST_LINES, _MOST_CATEGORIES, _MOST_CLASSES = 38, 6, 12, 6
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Framing(Options):
    """What the caller asks to see."""

    max_depth: int | None = Field(None, ge=0, description="Draw no deeper than this.")
    highlight: int | None = Field(None, ge=0, description="A node whose path is marked.")
    reveal: int | None = Field(None, ge=0, description="A node to draw however deep, with its path and children.")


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
    """Draw a box for each node. A tree with too many is cut at the depth that fits, and says so."""
    tree = record.tree
    criterion = record.parameters.criterion
    view = View.of(tree, limits.max_picture_nodes, framing)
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
    means = nodes.values[view.nodes, 0]
    low, high = means.min(), means.max()
    for node in view.nodes:
        is_cut = nodes.kind[node] != LEAF and node + 1 not in drawn
        label = "\\n".join(map(_escape, _box_lines(tree, node, criterion) + ["…"] * bool(is_cut)))
        mark = f", {_MARKED}" if node in view.marked else ""
        lines.append(f'  {node} [id="node-{node}", label="{label}", fillcolor="{_fill(tree, node, low, high)}"{mark}];')
        if node:
            lines.append(f'  {nodes.parent[node]} -> {node} [id="edge-{node}", label=" {_answer(tree, node)} "{mark}];')
    return "\n".join([*lines, "}\n"])


def _box_lines(tree: Tree, node: int, criterion: Criterion) -> list[str]:
    nodes, lines = tree.nodes, []
    if nodes.kind[node] != LEAF:
        feature, region = step_into(tree, node + 1)
        lines += _wrap(values_text(tree.features[feature], region, None, _MOST_CATEGORIES))
        lines[-1] += " ?"
    rows = counted(int(nodes.rows[node]), "row")
    impurity = f"{nodes.impurity[node]:.3f}" if tree.classes else rounded(nodes.impurity[node])
    lines.append(f"{rows}, {_IMPURITY_NAMES[criterion]} {impurity}")
    if tree.classes:
        counts = nodes.values[node]
        shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
        listed = [f"{tree.class_names[label]}: {rounded(counts[label])}" for label in shown]
        listed += ["…"] * bool(np.count_nonzero(counts) > _MOST_CLASSES)
        together = ", ".join(listed)
        lines += [together] if len(together) <= _LINE_WIDTH else [line for text in listed for line in _wrap(text)]
    return lines + _wrap(f"→ {outcome_text(tree, node)}")


def _wrap(text: str) -> list[str]:
    """At spaces only, so that names stay whole, and short enough that no text can swell the picture."""
    lines = textwrap.wrap(text, _LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    lines = lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 2], "…", lines[-1]]
    return [line if len(line) <= 2 * _LINE_WIDTH else line[: 2 * _LINE_WIDTH] + "…" for line in lines]


def _answer(tree: Tree, node: int) -> str:
    parent = tree.nodes.parent[node]
    is_left = node == parent + 1
    takes_missing = tree.nodes.missing_left[parent] == is_left and tree.nodes.kind[parent] != BY_PRESENCE
    return ("yes" if is_left else "no") + (", or missing" if takes_missing else "")


def _fill(tree: Tree, node: int, low: float, high: float) -> str:
    """Deeper for a purer class, or a higher mean."""
    if tree.classes:
        winner, even = tree.winners[node], 1 / max(len(tree.classes), 2)
        colour, depth = _COLOURS[winner % len(_COLOURS)], max(tree.shares[node, winner] - even, 0) / (1 - even)
    else:
        colour, depth = _COLOURS[1], (tree.nodes.values[node, 0] - low) / (high - low or 1)
    return "#" + "".join(
        f"{round(255 - (255 - part) * (0.08 + 0.72 * depth)):02x}" for part in bytes.fromhex(colour[1:])
    )


def _escape(text: str) -> str:
    return _NOT_TEXT.sub("\ufffd", text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
