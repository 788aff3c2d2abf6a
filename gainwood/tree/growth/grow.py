"""Grow one tree. Threads share the large nodes feature by feature, then take whole subtrees."""

import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints, Records
from gainwood.errors import InvalidInput
from gainwood.threads import parallel_map, thread_count
from gainwood.tree.growth.midpoints import midpoints
from gainwood.tree.growth.search import Search, shares_of
from gainwood.tree.kernels import growth
from gainwood.tree.kernels.impurity import describe
from gainwood.tree.kernels.state import (
    BY_CATEGORY,
    BY_THRESHOLD,
    GROWN_NODE,
    LEAF,
    MISSING_LEFT,
    NONE_MISSING,
    Node,
    Workspace,
)
from gainwood.tree.nodes import Nodes

_SUBTREE_CELLS = (100_000, 2_000_000)  # smaller isn't worth sharing; larger would leave a cancel waiting


@dataclass(frozen=True)
class Growth:
    max_depth: int
    max_nodes: int
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    category_discount: float = 0.0


@dataclass(frozen=True)
class Grown:
    nodes: Nodes
    gains: Floats  # each split's fall in impurity, times its share of the root's weight


def grow(search: Search, limits: Growth, progress: Callable[[float], None]) -> Grown:
    """Uses up `search`: its entries are left in the order of the leaves."""
    grower = _Grower(search, limits, progress)
    grown = grower.grow()
    return Grown(_freeze(search, grown), grown["gain"] / grower.root.weight * search.target_scale**2)


class _Grower:
    def __init__(self, search: Search, limits: Growth, progress: Callable[[float], None]) -> None:
        self._search, self._limits, self._progress = search, limits, progress
        self._features, self._rows = search.problem.entries.shape
        self._shares = shares_of(self._features)
        self._workspaces = [search.workspace(self._rows) for _ in self._shares]
        self.root = search.root()
        min_gain = limits.min_impurity_decrease * self.root.weight / search.target_scale / search.target_scale
        self._problem = search.problem._replace(
            max_depth=limits.max_depth,
            min_split=limits.min_samples_split,
            min_leaf=limits.min_samples_leaf,
            # A discounted gain can be negative, and then the split is worse than none.
            min_gain=min_gain if min_gain or limits.category_discount else -np.inf,
            category_discount=limits.category_discount,
        )
        self._parts: list[Records] = []
        self._node_count = self._rows_settled = 0
        self._subtrees: list[Node] = []
        self._best_first: list[tuple[float, int, Node, int, Records, Records]] = []
        self._arrival = itertools.count()
        cells = int(np.clip(search.problem.entries.size // (4 * thread_count()), *_SUBTREE_CELLS))
        self._subtree_rows = 0 if limits.max_leaf_nodes else cells // self._features

    def grow(self) -> Records:
        self._open(self.root)
        leaves = 1
        while self._best_first and leaves != self._limits.max_leaf_nodes:
            self._split(*heapq.heappop(self._best_first)[2:])
            leaves += 1
        largest_first = sorted(self._subtrees, key=lambda node: node.start - node.end)
        parallel_map(self._grow_subtree, largest_first, self._problem.entries.size)
        self._check_size(sum(map(len, self._parts)))
        # A left child starts where its parent does, so this is pre-order. Joined as bytes, not field by field.
        self._parts.sort(key=lambda part: (part["start"][0], part["depth"][0]))
        return np.concatenate([part.view(np.uint8) for part in self._parts]).view(GROWN_NODE)

    def _open(self, node: Node) -> None:
        if node.end - node.start <= self._subtree_rows:
            self._subtrees.append(node)
            return
        record, cuts = np.zeros(1, dtype=GROWN_NODE), np.empty(self._features, dtype=growth.CUT)
        self._add(record, 0)
        if growth.open_node(self._problem, node, record, 0):
            self._share(node, lambda work, features: growth.search_features(self._problem, work, node, features, cuts))
            if (feature := growth.choose_feature(self._problem, node, cuts)) >= 0:
                # Rounded, so that float noise doesn't decide between leaves that gain the same.
                priority = -float(f"{cuts['gain'][feature]:.10g}")
                heapq.heappush(self._best_first, (priority, next(self._arrival), node, feature, cuts, record))

    def _split(self, node: Node, feature: int, cuts: Records, record: Records) -> None:
        problem, first = self._problem, self._workspaces[0]
        growth.mark_sides(problem, first, node, feature, cuts, record, 0)
        middle = int(record["middle"][0])
        self._share(node, lambda work, features: growth.partition_features(problem, work, node, middle, features))
        for start, end in ((node.start, middle), (middle, node.end)):
            self._open(describe(problem, start, end, node.depth + 1, first.totals))

    def _share(self, node: Node, step: Callable[[Workspace, Ints], None]) -> None:
        pairs = zip(self._workspaces, self._shares, strict=True)
        parallel_map(lambda pair: step(*pair), pairs, (node.end - node.start) * self._features)

    def _grow_subtree(self, node: Node) -> None:
        self._check_size(self._node_count)
        rows = node.end - node.start
        grown, cuts = np.empty(2 * rows, dtype=GROWN_NODE), np.empty(self._features, dtype=growth.CUT)
        pending = np.empty((min(rows, self._limits.max_depth) + 2, 3), dtype=np.int64)
        pending[0] = node.start, node.end, node.depth
        # Sides of its own: other threads' rows are bits of the same words.
        problem = self._problem._replace(goes_left=np.empty_like(self._problem.goes_left))
        work = self._search.workspace(rows)
        count = growth.grow_subtree(problem, work, np.arange(self._features), cuts, pending, grown)
        grown.resize(count, refcheck=False)
        self._add(grown, rows)

    def _add(self, part: Records, rows_settled: int) -> None:
        self._parts.append(part)
        self._node_count += len(part)
        self._rows_settled += rows_settled
        self._check_size(self._node_count)
        self._progress(self._rows_settled / self._rows)

    def _check_size(self, nodes: int) -> None:
        if nodes > self._limits.max_nodes:
            raise InvalidInput(
                "tree_too_large",
                f"The tree would have more than {self._limits.max_nodes:,} nodes. "
                "Set max_depth, min_samples_leaf or max_leaf_nodes, or leave the size to prune=auto.",
            )


def _freeze(search: Search, grown: Records) -> Nodes:
    data, kind, feature = search.data, grown["kind"].copy(), grown["feature"].copy()
    right = np.where(kind == LEAF, -1, np.searchsorted(grown["start"], grown["middle"]))
    counts = np.zeros((len(grown), max(data.classes, 1)))
    growth.sum_classes(search.problem, grown, right, counts)
    weight = counts.sum(axis=1)

    threshold = np.zeros(len(grown))
    owners, codes = [np.empty(0, dtype=np.int64)], [np.empty(0, dtype=np.int64)]
    compares = (kind == BY_THRESHOLD) | (kind == BY_CATEGORY)
    for index in np.unique(feature[compares]):
        at, schema = np.flatnonzero(compares & (feature == index)), data.schemas[index]
        if schema.type == "categorical":
            column = data.values(index)
            found = growth.list_left_codes(search.problem.entries[0], grown, at, column, len(schema.categories))
            owners.append(found[0])
            codes.append(found[1])
        else:
            below, above = data.values(index, grown["row_below"][at]), data.values(index, grown["row_above"][at])
            threshold[at] = midpoints(schema, below, above)
    owner, code = np.concatenate(owners), np.concatenate(codes)

    left_is_heavier = (kind == BY_THRESHOLD) & (np.roll(weight, -1) > weight[right])
    return Nodes(
        kind=kind,
        feature=feature,
        right=right,
        threshold=threshold,
        missing_left=np.where(grown["missing"] == NONE_MISSING, left_is_heavier, grown["missing"] == MISSING_LEFT),
        code_starts=np.append(0, np.cumsum(np.bincount(owner, minlength=len(grown)))),
        codes=code[np.lexsort((code, owner))],
        rows=(grown["end"] - grown["start"]).astype(np.int64),
        weight=weight,
        impurity=grown["impurity"] * search.target_scale**2 + 0.0,
        values=counts if data.classes else grown["mean"][:, None] * search.target_scale + 0.0,
    )
