"""How far each feature moves a row's answer from a baseline."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gainwood.arrays import Floats
from gainwood.explain.shapley import shapley_values
from gainwood.model.answers import Answers
from gainwood.model.formulas import Formulas
from gainwood.model.tree import Tree

_CANCELLED = 1e-9  # values that add up to less than this share of their sizes have cancelled out


def features_used(tree: Tree, leaf: int) -> list[int]:
    """The features that an answer in this leaf depends on: those tested on the way, and those in its formula."""
    used = set(tree.nodes.feature[tree.nodes.path(leaf)[:-1]].tolist())
    used.update(term.feature for _, term in tree.leaf_model.products(leaf))
    return sorted(used)


def term_values(tree: Tree, columns: Mapping[int, Floats], rows: int) -> Floats:
    """A line for each row, and a column for each of the tree's terms."""
    terms = tree.leaf_model.terms if rows else ()
    return np.array([term.values(columns[term.feature]) for term in terms]).reshape(len(terms), rows).T


class Attribution(NamedTuple):
    """These add up to the row's prediction, or to the probability of its predicted class."""

    baseline: float
    contributions: dict[str, float]


def attributions(tree: Tree, columns: Mapping[int, Floats], answers: Answers, terms: Floats) -> list[Attribution]:
    """One for each row, given each used feature's column, and the rows' `term_values`."""
    if not len(terms):
        return []
    if tree.formulas:
        return _by_shapley_values(tree, tree.formulas, columns, answers)
    return [_along_path(tree, *row) for row in zip(answers.leaves.tolist(), answers.winners.tolist(), strict=True)]


def _by_shapley_values(
    tree: Tree, formulas: Formulas, columns: Mapping[int, Floats], answers: Answers
) -> list[Attribution]:
    """The total's Shapley values, each times the row's one slope from the baseline to its answer.

    So the bend of a link, or a limit, is shared in proportion, and is no feature's own.
    """
    link = tree.family.link
    expected, values = _values_by_name(tree, formulas, columns, len(answers.leaves))
    baseline = float(link.answer_of(np.array([expected]))[0])
    by_row = np.array(list(values.values())).reshape(len(values), len(answers.leaves)).T
    moved = by_row.sum(axis=1)
    has_moved = np.abs(moved) > _CANCELLED * np.maximum(np.abs(by_row).sum(axis=1), abs(expected))
    slopes = np.full(len(moved), link.slope_at(baseline))
    np.divide(answers.last_values - baseline, moved, out=slopes, where=has_moved)
    names = list(values)

    def attribution(parts: Floats, winner: int) -> Attribution:
        is_first_class = bool(tree.classes) and winner == 0
        parts = (-parts if is_first_class else parts) + 0.0
        largest_first = np.argsort(-np.abs(parts), kind="stable")
        moves = {names[at]: float(parts[at]) for at in largest_first}
        return Attribution(1 - baseline if is_first_class else baseline, moves)

    return list(map(attribution, by_row * slopes[:, None], answers.winners))


def _values_by_name(
    tree: Tree, formulas: Formulas, columns: Mapping[int, Floats], rows: int
) -> tuple[float, dict[str, Floats]]:
    """`shapley_values`, with a place as one player. It only adds, so its value is its effect less the mean effect."""
    place = tree.place
    in_formulas = {at: cells for at, cells in columns.items() if not place or at not in place.zoning.features}
    expected, values = shapley_values(tree.nodes, formulas, in_formulas, rows)
    by_name = {tree.features[at].name: value for at, value in values.items()}
    if place:
        expected += place.mean_effect
        by_name[tree.card_leaves.place_name] = place.effects(columns.__getitem__) - place.mean_effect
    return expected, by_name


def _along_path(tree: Tree, leaf: int, winner: int) -> Attribution:
    """From the root's value: a split is credited with the step from its node's value to its child's (Saabas)."""
    path = tree.nodes.path(leaf)
    values = tree.outcomes.values[path, winner].tolist()
    moves: dict[str, float] = {}
    for feature, (before, after) in zip(tree.nodes.feature[path[:-1]].tolist(), pairwise(values), strict=True):
        name = tree.features[feature].name
        moves[name] = moves.get(name, 0.0) + (after - before)
    return Attribution(values[0], moves)
