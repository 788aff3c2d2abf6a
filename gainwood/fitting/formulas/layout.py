"""From splits, on nodes numbered as they were made, to a tree's nodes in pre-order."""

from collections.abc import Sequence

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.levels import with_levels_listed
from gainwood.fitting.splits import Split
from gainwood.model.families import Criterion
from gainwood.model.kernels.kinds import BY_CATEGORY, BY_PRESENCE, BY_THRESHOLD, LEAF
from gainwood.model.nodes import Nodes


def lay_out(
    splits: Sequence[tuple[int, Split]], reaching: list[Ints], data: Dataset, criterion: Criterion
) -> tuple[Nodes, list[int]]:
    """The nodes, and for each the number that it was made with. `reaching` has the rows of each, by that number."""
    split_of = dict(splits)
    left_child = {node: 2 * index + 1 for index, (node, _) in enumerate(splits)}
    order = _pre_order(left_child)
    place = {node: at for at, node in enumerate(order)}
    right = np.array([place[left_child[node] + 1] if node in split_of else -1 for node in order])
    nodes = _nodes(data, criterion, [split_of.get(node) for node in order], right, [reaching[node] for node in order])
    return with_levels_listed(nodes, data.schemas), order


def errors_of_nodes(nodes: Nodes, of_leaves: Floats) -> Floats:
    """Each node's mean squared error, given an array in which those of the leaves are filled in."""
    errors = of_leaves.copy()
    for split in nodes.splits[::-1]:
        children = nodes.children(split)
        errors[split] = np.average(errors[children], weights=nodes.weight[children])
    return errors


def _pre_order(left_child: dict[int, int]) -> list[int]:
    order = []
    waiting = [0]
    while waiting:
        order.append(node := waiting.pop())
        if node in left_child:
            waiting += [left_child[node] + 1, left_child[node]]
    return order


def _kind(split: Split | None) -> int:
    if split is None:
        return LEAF
    if split.codes is not None:
        return BY_CATEGORY
    return BY_PRESENCE if split.threshold is None else BY_THRESHOLD


def _nodes(data: Dataset, criterion: Criterion, tests: list[Split | None], right: Ints, reaching: list[Ints]) -> Nodes:
    """Each node's test, and what its training rows hold, as in a tree of constants."""
    weights = data.weights
    described = [data.family.describe(data.target[rows], weights[rows], criterion) for rows in reaching]
    values, impurity = map(np.array, zip(*described, strict=True))
    codes = [test.codes or () if test else () for test in tests]
    return Nodes(
        kind=np.array([_kind(test) for test in tests], dtype=np.int8),
        feature=np.array([test.feature if test else -1 for test in tests], dtype=np.int32),
        right=right,
        threshold=np.array([test.threshold or 0.0 if test else 0.0 for test in tests]),
        missing_left=np.array([bool(test and test.missing_left) for test in tests]),
        code_starts=np.append(0, np.cumsum([len(listed) for listed in codes])),
        codes=np.array([code for listed in codes for code in listed], dtype=np.int64),
        rows=np.array([int(data.counts[rows].sum()) for rows in reaching]),
        weight=np.array([weights[rows].sum() for rows in reaching]),
        impurity=impurity,
        values=values,
    )
