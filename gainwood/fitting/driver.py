"""From a dataset to the tree of the right size, with an honest measure of it. Every learner is validated here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.constant.learner import constant_learners
from gainwood.fitting.costs import class_weights
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.formulas.learner import formula_learners
from gainwood.fitting.learner import Learned, Learner, Trial
from gainwood.fitting.options import Plan
from gainwood.fitting.race import race
from gainwood.fitting.scorecard.estimates import with_estimate_settled
from gainwood.fitting.scorecard.learner import scorecard_learners
from gainwood.fitting.validation.folds import MOST_DEALS, Fold, cross_validate, deal_folds
from gainwood.fitting.validation.held_out import HeldOut, design_effect
from gainwood.fitting.validation.yardsticks import Yardstick
from gainwood.limits import Limits
from gainwood.model.families import Criterion, Family
from gainwood.progress import Progress, ignore_progress, portion
from gainwood.threads import single_threaded_algebra

# For each kind of leaves, the learners that the folds choose among. The first wins a tie.
_LEARNERS: dict[str, Callable[[Dataset, Family, Criterion, Plan, Limits], Sequence[Learner[Any]]]] = {
    "constant": constant_learners,
    "linear": formula_learners,
    "scorecard": scorecard_learners,
}
_MOST_FOLDS_OF_FOUND_CLUSTERS = 3  # they choose nothing, and each costs a fit


@dataclass(frozen=True)
class Alternative:
    """How one kind of leaves did, by a loss that all kinds share."""

    leaf_model: str
    error: float
    leaves: int
    metric: str


@dataclass(frozen=True)
class Fitted(Learned):
    class_weights: Floats | None = None
    held_out: HeldOut | None = None  # on the folds that chose the model
    on_new_clusters: HeldOut | None = None  # with found clusters, on folds that keep each whole
    alternatives: tuple[Alternative, ...] = ()  # where kinds of leaves were compared, each of them


def fit(
    data: Dataset,
    criterion: Criterion,
    plan: Plan,
    limits: Limits,
    progress: Progress = ignore_progress,
    most_deals: int = MOST_DEALS,
    rivals: Sequence[Plan] = (),
) -> Fitted:
    """Grow a tree by the plan. With folds, also measure it, and choose its size if the plan says to prune.

    `rivals` are plans for other kinds of leaves. They are tried on the same folds, and the best of all is returned.
    """
    progress("sorting", 0.0)
    data = in_working_order(data, plan)
    costs = class_weights(data, plan)
    family = data.family_with(costs)
    with single_threaded_algebra():
        plan = with_estimate_settled(data, plan)
        kinds = [_LEARNERS[each.leaf_model](data, family, criterion, each, limits) for each in (plan, *rivals)]
        if not plan.folds:
            learner = kinds[0][0]
            return Fitted(**vars(learner.fit(learner.full_size, [], partial(progress, "growing"))), class_weights=costs)
        folds = deal_folds(data, plan.folds, plan.seed, min(most_deals, *(kind[0].most_deals for kind in kinds)))
        shares = pairwise(np.linspace(0, 1, len(kinds) + 1).tolist())
        results = [
            _validated(kind, folds, portion(progress, *share)) for kind, share in zip(kinds, shares, strict=True)
        ]
    yardstick = Yardstick(data, plan.estimate)
    errors = [each.held_out.error(yardstick) for each in results if rivals and each.held_out]
    alternatives = tuple(
        Alternative(each.plan.leaf_model, error, len(each.nodes.leaves), yardstick.name)
        for each, error in zip(results, errors, strict=False)
    )
    return replace(results[int(np.argmin(errors or [0]))], class_weights=costs, alternatives=alternatives)


def refit(learner: Learner[Any], progress: Progress) -> Fitted:
    """Fit by one learner whose rows are in canonical order, and with folds also measure it."""
    plan = learner.plan
    with single_threaded_algebra():
        if plan.folds:
            fitted = _validated([learner], deal_folds(learner.data, plan.folds, plan.seed, most_deals=1), progress)
        else:
            fitted = Fitted(**vars(learner.fit(learner.full_size, [], partial(progress, "growing"))))
    return replace(fitted, class_weights=learner.family.class_weights)


def in_working_order(data: Dataset, plan: Plan) -> Dataset:
    """The rows in canonical order, if the fit needs it. Whole counts add up the same in any; nothing else does."""
    only_counts_rows = plan.leaf_model == "constant" and data.classes and data.weight is None and not plan.class_weight
    return data if only_counts_rows and not plan.folds else data.in_canonical_order()


def _validated(learners: Sequence[Learner[Any]], folds: list[Fold], progress: Progress) -> Fitted:
    """Try every learner on the same folds, and fit the best on all rows, at the size that the folds choose."""
    first = learners[0]
    data = first.data
    by_cluster = replace(data, cluster=data.found_cluster)
    count = min(first.plan.folds or 0, _MOST_FOLDS_OF_FOUND_CLUSTERS)
    cluster_folds = [] if data.found_cluster is None else deal_folds(by_cluster, count, first.plan.seed, most_deals=1)
    trees = len(learners) * len(folds) + len(cluster_folds) + 1
    choosing = len(learners) * len(folds) / trees  # its share of all the trees to grow
    validating = 1 - 1 / trees
    growing = partial(portion(progress, validating, 1), "growing")
    learner, trials, of_baseline = race(learners, folds, portion(progress, 0, choosing))
    scoring = portion(progress, choosing, validating)
    (cluster_trials,) = cross_validate([learner.trial], cluster_folds, first.cells_per_fold, scoring)

    leaves, sizes = learner.sizes(trials, growing)
    curve = learner.error_curve(trials, leaves, sizes)
    if data.has_clusters:
        at_best = [trial.tested_at(sizes[curve.choose("cv")]) for trial in trials]
        curve = curve.widened(design_effect(data, at_best, of_losses=True))
    chosen = curve.choose(learner.plan.prune, learner.leaf_price)
    size = learner.full_size if learner.plan.prune == "none" else float(sizes[chosen])

    def scored(rows: Dataset, own: list[Trial], for_baseline: list[Trial]) -> HeldOut:
        at_size = [trial.tested_at(size) for trial in own]
        one_leaf = [trial.tested_at(first.baseline_size) for trial in for_baseline]
        return HeldOut.of(rows, at_size, one_leaf, curve.thinned(chosen), learner.metric)

    held_out = scored(data, trials, of_baseline)
    on_new_clusters = scored(by_cluster, cluster_trials, cluster_trials) if cluster_trials else None
    return Fitted(**vars(learner.fit(size, trials, growing)), held_out=held_out, on_new_clusters=on_new_clusters)
