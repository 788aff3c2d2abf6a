"""Growing a formula tree: terms first, then one split at a time, choosing the terms again as the leaves double."""

from collections.abc import Iterator

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.formulas.joint import JointFit
from gainwood.fitting.formulas.selection import TermSelector
from gainwood.fitting.formulas.splits import best_split, sharpened
from gainwood.fitting.formulas.stage import Stage
from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.splits import Split

_ROW_LIMITS = ("min_samples_leaf", "min_samples_split")
_SWAPS_AT_THE_ROOT = 6
_SWAPS_LATER = 4
_MOST_MOVES_OF_A_CUT = 3


def grow_stages(sample: Sample, target: Floats, plan: Plan) -> Iterator[Stage]:
    """Ever larger trees for `target`: one leaf with no term, one leaf with terms, and then a leaf more each time.

    The plan's `max_leaf_nodes`, `max_depth` and `max_terms` must be set.
    """
    fewest_rows = {name: sample.rows_standing_for(getattr(plan, name)) for name in _ROW_LIMITS}
    plan = plan.model_copy(update=fewest_rows)
    assert plan.max_leaf_nodes and plan.max_depth
    fit = JointFit(target, sample.weights, sample.is_logistic)
    splits: list[tuple[int, Split]] = []
    yield Stage.of(fit, splits, sample.target, sample.family)

    selector = TermSelector(sample, fit, plan.max_terms)
    selector.improve(plan.max_terms + _SWAPS_AT_THE_ROOT if plan.max_terms else 0)
    stage = Stage.of(fit, splits, sample.target, sample.family)
    yield stage

    depths = [0]
    offers: dict[int, tuple[float, Split] | None] = {}  # each leaf's best split, while the terms stay the same
    while stage.leaves < plan.max_leaf_nodes and not fit.is_exact:
        if _is_power_of_two(stage.leaves) and selector.invite_pair():
            offers.clear()
        for leaf in np.flatnonzero(np.bincount(fit.leaf_of_row)).tolist():
            if leaf not in offers and depths[leaf] < plan.max_depth:
                rows = np.flatnonzero(fit.leaf_of_row == leaf)
                is_pure = np.ptp(sample.target[rows]) == 0
                offers[leaf] = None if is_pure else best_split(sample, fit, rows, plan)
        allowed = [(offer, leaf) for leaf, offer in offers.items() if offer]
        if not allowed:
            return
        (_, split), leaf = max(allowed, key=lambda pair: pair[0][0])
        del offers[leaf]
        splits.append((leaf, _make_split(sample, fit, leaf, split, plan)))
        depths += [depths[leaf] + 1] * 2
        if _is_power_of_two(len(splits) + 1) and selector.improve(_SWAPS_LATER if plan.max_terms else 0):
            offers.clear()

        error_before = stage.error
        stage = Stage.of(fit, splits, sample.target, sample.family)
        decrease = (error_before - stage.error) * sample.family.impurity_per_error
        least_decrease = max(plan.min_impurity_decrease, plan.ccp_alpha)
        if least_decrease and decrease < least_decrease:
            return
        yield stage


def _make_split(sample: Sample, fit: JointFit, leaf: int, split: Split, plan: Plan) -> Split:
    """Split a leaf and fit all formulas again. Returns the split, with its threshold made exact."""
    rows = np.flatnonzero(fit.leaf_of_row == leaf)
    cells = sample.cells[split.feature][rows]
    goes_left = split.goes_left(cells)
    fit.split(leaf, rows, goes_left)
    fit.refit(tunes_shrinkage=True)
    # A term that mimics a step draws the cut away from it, by more than one move can undo.
    for _ in range(_MOST_MOVES_OF_A_CUT):
        split = sharpened(split, sample, fit, rows, plan.min_samples_leaf)
        went_left = goes_left
        goes_left = split.goes_left(cells)
        if (goes_left == went_left).all():
            break
        fit.move(rows, goes_left)
        fit.refit()
    return split


def _is_power_of_two(count: int) -> bool:
    return count.bit_count() == 1
