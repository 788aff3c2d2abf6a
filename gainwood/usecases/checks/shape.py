"""Warnings of a tree that is unlikely to be the one that was meant."""

from collections.abc import Iterable

import numpy as np

from gainwood.arrays import Ints
from gainwood.errors import Remedy, counted, leaving_out, quote, quote_some
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.options import Plan, SizeOptions
from gainwood.limits import Limits
from gainwood.model.features import ORDINARY_RANGE
from gainwood.model.tree import Tree
from gainwood.notices import Notices

_MOST_READABLE_LEAVES = 50
_BALANCING = Remedy("Make rare classes count as much as common ones", {"class_weight": "balanced"})
_MANY_RARE_LEVELS = 20
_ROWS_OF_A_RARE_LEVEL = 20
_RARE_BESIDE_THE_COMMONEST = 0.25


def note_shape(
    tree: Tree, data: Dataset, predicted: Ints, asked: Plan, settled: Plan, limits: Limits, notices: Notices
) -> None:
    """Warn of a tree that is too deep, too large or too small, that passes over a class, or may have split on noise.

    `predicted` lists the classes that training rows are given.
    """
    nodes = tree.nodes
    deepest = limits.max_tree_depth
    if (asked.max_depth or np.inf) > deepest and nodes.impurity[nodes.depth == deepest].any():
        notices.add("depth_limit", f"Growth stopped at depth {deepest}, the limit. Set a size option, or prune.")
    if not tree.used:
        _note_single_leaf(tree, notices)
    elif tree.classes:
        _note_classes_never_predicted(tree, data, predicted, notices)
    if tree.formulas:
        _note_extreme_scales(tree, notices)
    leaves = len(nodes.leaves)
    if leaves > _MOST_READABLE_LEAVES and asked.prune == "auto":
        _note_size(tree, leaves, asked, settled, notices)
    if not settled.category_discount and not tree.scorecard:
        remedy = "Its splits may be chance. Set prune=compact or category_discount=1, or ignore it."
        note_many_categories(data, nodes.tested, remedy, notices)


def _note_extreme_scales(tree: Tree, notices: Notices) -> None:
    """Warn of each number that could have no term or curve, since its slope might overflow."""
    smallest, largest = ORDINARY_RANGE
    for feature in tree.features:
        low, high = feature.low or 0.0, feature.high or 0.0
        if low < high and (max(-low, high) >= largest or high - low <= smallest):
            cause = f"Column {quote(feature.name)} runs from {feature.range_text}, a scale too extreme for a slope."
            notices.add(
                "extreme_scale", f"{cause} Rescale it, or list any placeholder in missing_values.", feature.name
            )


def _note_single_leaf(tree: Tree, notices: Notices) -> None:
    """This stands for `class_never_predicted` too, which would be true of every such tree."""
    nodes = tree.nodes
    why = "every row has the same target" if nodes.impurity[0] == 0 else "no split was allowed, or held up"
    message = f"The tree gives every row the same answer: {why} ({counted(nodes.rows[0], 'row')})."
    if tree.classes and tree.class_weights is None:
        weights = nodes.values[0]
        if weights[weights > 0].min() < weights.max() * _RARE_BESIDE_THE_COMMONEST:
            message += " If a rare class matters more than its share, set class_weight."
    notices.add("single_leaf", message)


def _note_classes_never_predicted(tree: Tree, data: Dataset, predicted: Ints, notices: Notices) -> None:
    """Warn once of all the classes that training rows have but none is given, the commonest first."""
    leaves = tree.nodes.leaves
    is_unpredicted = tree.nodes.values[0] > 0
    is_unpredicted[predicted] = False
    if not is_unpredicted.any():
        return
    rows = np.bincount(data.labels, data.frequency, data.classes)
    names = [tree.class_names[code] for code in np.argsort(-rows, kind="stable") if is_unpredicted[code]]
    missed = counted(int(rows[is_unpredicted].sum()), "row")
    cause = f"No training row is predicted to be {quote_some(names)}, the class of {missed} in {data.cases:,}."
    if not tree.formulas and len(leaves) < np.count_nonzero(rows):
        remedy = f"With {len(leaves):,} leaves, not every class can win. Allow more, or favour some with class_weight."
    elif tree.class_weights is None:
        remedy = "Set class_weight to balanced, or to what a miss of each class costs, or go by the probabilities."
    else:
        remedy = "Give such a class a higher cost in class_weight, or go by the probabilities."
    balancing = [_BALANCING] if tree.class_weights is None else []
    notices.add("class_never_predicted", f"{cause} {remedy}", tree.target.name, *balancing)


def _note_size(tree: Tree, leaves: int, asked: Plan, settled: Plan, notices: Notices) -> None:
    if settled.prune == "auto":
        formulas = "leaf_model=scorecard, " if not tree.formulas and tree.family.is_one_number else ""
        remedy = f"For fewer, set {formulas}prune=compact, or max_leaf_nodes with it."
        notices.add("large_tree", f"The tree has {leaves:,} leaves, too many to read. {remedy}")
    elif given := asked.given(SizeOptions.model_fields):
        cause = f"Setting {given[0]} switched pruning off, and the tree has {leaves:,} leaves."
        notices.add("not_pruned", f"{cause} Set prune=compact to choose its size within that limit.")


def note_many_categories(data: Dataset, features: Iterable[int], remedy: str, notices: Notices) -> None:
    """Warn of each of these features that has so many rare levels that some set of them fits any target."""
    for feature in features:
        schema = data.schemas[feature]
        if len(schema.categories) < _MANY_RARE_LEVELS:
            continue
        codes = data.columns[feature]
        rows = np.bincount(codes[~np.isnan(codes)].astype(int), data.counts[~np.isnan(codes)])
        rare = int(np.count_nonzero(rows < _ROWS_OF_A_RARE_LEVEL))
        if rare >= _MANY_RARE_LEVELS:
            cause = f"Column {quote(schema.name)} has {rare:,} categories of under {_ROWS_OF_A_RARE_LEVEL} rows each."
            notices.add("many_categories", f"{cause} {remedy}", schema.name, leaving_out(schema.part_of or schema.name))
