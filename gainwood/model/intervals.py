"""How sure a tree's answers are."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from gainwood.arrays import Floats
from gainwood.measures.shares import wilson_interval
from gainwood.model.answers import INTERVAL_LEVEL, Answers
from gainwood.model.doubts import moves_in_doubt
from gainwood.model.links import LINKS, Link
from gainwood.model.tree import Tree
from gainwood.notices import Notice

_LARGEST_END = 1e300


def why_no_interval(tree: Tree, level: float) -> Notice | None:
    """A warning, if the tree has no intervals at this level."""
    if not tree.family.interval_needs_folds:
        return None
    if tree.error_model and tree.error_model.tells(level):
        return None
    if tree.error_model:
        most = tree.error_model.levels[-1]
        cause = f"the tree's rows were too few for a level above {most:g}. Lower level, or fit on more rows"
    elif tree.interval_scale is None:
        cause = "they need a tree fitted with folds"
    elif level != INTERVAL_LEVEL:
        cause = f"the tree was stored with only the level {INTERVAL_LEVEL}. Leave level out, or fit it again"
    else:
        return None
    return Notice("no_interval", f"Intervals are null: {cause}.")


def with_doubts(tree: Tree, answers: Answers, columns: Mapping[int, Floats]) -> Answers:
    """The answers, with what their intervals must know of cells that are unlike training's."""
    moves = moves_in_doubt(tree.doubts, tree.features, tree.place, columns, len(answers.leaves))
    return replace(answers, doubts=moves)


def intervals_of(tree: Tree, answers: Answers, level: float = INTERVAL_LEVEL) -> Floats | None:
    """A line of low and high for each row: around its predicted value, or the probability of its predicted class."""
    if why_no_interval(tree, level):
        return None
    values = answers.predicted_values
    deviations = NormalDist().inv_cdf((1 + level) / 2)
    if tree.classes:
        ends = np.array(wilson_interval(values, _cases_behind(tree, answers), deviations)).T
        return _widened(ends, answers, LINKS["identity"], deviations).clip(0, 1)
    spreads = tree.leaf_model.spreads[answers.leaves]
    if tree.error_model is None:
        return np.asarray(values[:, None] + np.outer((tree.interval_scale or 0.0) * spreads, [-1, 1]))
    ends = tree.error_model.intervals(values, spreads, level)
    return tree.error_model.on_scale(_widened(ends, answers, tree.family.link, deviations), values)


def _cases_behind(tree: Tree, answers: Answers) -> Floats:
    """For each row, how many independent cases would tell a plain share as surely as its probability is known."""
    cases = tree.leaf_model.cases_behind(answers.leaves) / tree.design_effect
    if tree.weight_effects is not None:
        cases /= tree.weight_effects[answers.leaves]
    return np.asarray(cases / (1 + cases * tree.search_variance))


def _widened(ends: Floats, answers: Answers, link: Link, deviations: float) -> Floats:
    """The ends, further apart for rows in doubt. Variances add, and a trend may go on in full."""
    if answers.doubts is None:
        return ends
    rows = np.flatnonzero(answers.doubts.any(axis=1))
    variances, trends = np.hsplit(answers.doubts[rows], [1])
    totals = link.total_of(answers.predicted_values[rows, None])
    margins = np.hypot(link.total_of(ends[rows]) - totals, deviations * np.sqrt(variances)) + trends
    ends[rows] = link.answer_of(totals + margins * [-1, 1]).clip(-_LARGEST_END, _LARGEST_END)
    return ends
