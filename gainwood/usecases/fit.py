"""Fit a tree to a table, or take one in from a document."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from gainwood.arrays import Floats, Ints
from gainwood.errors import counted
from gainwood.explain.doubts import with_measured_doubts
from gainwood.explain.importance import shuffle_importances
from gainwood.exports.summary import TreeSummary, summarise
from gainwood.fitting import driver as engine
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.histograms import Histograms
from gainwood.fitting.options import Plan
from gainwood.fitting.validation.copies import with_copies_together
from gainwood.fitting.validation.folds import most_folds
from gainwood.fitting.validation.held_out import HeldOut
from gainwood.limits import Limits
from gainwood.model.families import Criterion
from gainwood.model.features import Feature
from gainwood.model.histograms import cluster_size
from gainwood.model.tree import Tree
from gainwood.notices import Notices
from gainwood.progress import portion
from gainwood.storage import stored
from gainwood.storage.document import from_document
from gainwood.storage.record import TreeRecord
from gainwood.table.source import Source
from gainwood.table.table import TableSummary
from gainwood.threads import parallel_map
from gainwood.usecases.checks.baseline import note_no_skill
from gainwood.usecases.checks.clusters import Clusters, find_clusters, note_clusters
from gainwood.usecases.checks.leaks import note_leaks
from gainwood.usecases.checks.shape import note_shape
from gainwood.usecases.context import Context, TableResult
from gainwood.usecases.fit_options import FitOptions, finds_parts, seeks_clusters, settle_plans
from gainwood.usecases.preparing.forgetting import without_idle_categories, without_idle_parts, without_single_rows
from gainwood.usecases.preparing.target import Prepared, prepare

_ROWS_TO_SHUFFLE = 5_000
_REMEDY_FOR_NO_SKILL = "Don't rely on it. Add columns that bear on the target, or more rows."
_NOT_CONVERGED = (
    "The effects were still moving when the fit stopped, so some may be too small. "
    "Look for a column that gives the target away, or for absurd targets."
)


class HeldOutRows(BaseModel):
    """What a fit can say of each row, and no tree stores."""

    held_out_predictions: list[float | None] | None = Field(
        None, description="With `held_out`: each sent row's value, or last class's probability, from a fold without it."
    )
    held_out_targets: list[float | None] | None = Field(
        None, description="With `held_out`: each sent row's target as it was read, or 1 for the last class and else 0."
    )


class FitSummary(HeldOutRows, TableResult, TreeSummary):
    """A tree's summary, with what its fit understood of the table."""


@dataclass(frozen=True)
class Fit:
    """A tree that has just been fitted or read."""

    record: TreeRecord
    summary: FitSummary

    @classmethod
    def of(cls, record: TreeRecord, table: TableSummary | None, **held_out: list[float | None]) -> "Fit":
        return cls(record, FitSummary(**dict(summarise(record)), table=table, **held_out))


class Learning(NamedTuple):
    prepared: Prepared
    for_folds: Dataset  # the prepared rows, as the learner had them
    clusters: Clusters | None
    criterion: Criterion
    fitted: engine.Fitted


def fit(source: Source, options: FitOptions, context: Context) -> Fit:
    """Fit a tree to a table."""
    limits = context.limits
    context.progress("reading", 0.0)
    limits.check_work("folds", options.folds or 0, "The request")
    if options.time is not None:
        options.refuse(["cluster"], "beside time, since a cluster's rows may lie in several periods")
    prepared, table, notices = _read(source, options, limits)
    data = prepared.data
    if options.held_out:
        limits.check_reply(2 * table.rows, "Leave held_out out, or send fewer rows")
    plan, *rivals = settle_plans(options, data, limits, notices)
    criterion = options.criterion or data.family.criteria[0]
    ordered = engine.in_working_order(data, plan)
    for_folds, clusters = ready_for_folds(ordered, plan, prepared, seeks_clusters(options, plan, data), notices)
    fitted = engine.fit(for_folds, criterion, plan, limits, portion(context.progress, 0.1, 0.95), rivals=rivals)
    context.progress("saving", 0.95)
    return recorded(Learning(prepared, for_folds, clusters, criterion, fitted), options, table, notices, limits)


def ready_for_folds(
    data: Dataset, plan: Plan, prepared: Prepared, finds_clusters: bool, notices: Notices
) -> tuple[Dataset, Clusters | None]:
    """The data, with its copies and its found clusters marked."""
    data = _with_copies_marked(data, plan.folds, notices) if plan.folds else data
    clusters = find_clusters(data, prepared.unused) if finds_clusters else None
    if clusters is None:
        return data, None
    note_clusters(clusters, notices)
    return replace(data, found_cluster=clusters.of_row), clusters


def recorded(
    learning: Learning,
    options: FitOptions,
    table: TableSummary,
    notices: Notices,
    limits: Limits,
    parent: TreeRecord | None = None,
) -> Fit:
    """What was learned, as a tree that can be stored: measured, checked, and rid of what it doesn't need."""
    prepared, for_folds, clusters, criterion, fitted = learning
    data = prepared.data
    held_out = fitted.on_new_clusters or fitted.held_out
    features = _features(for_folds, fitted)
    tree = Tree(
        nodes=fitted.nodes,
        features=_with_earlier_ranges(features, parent.tree) if parent else features,
        target=prepared.target,
        positive=None if prepared.positive is None else tuple(prepared.positive),
        exposure=prepared.roles.get("exposure"),
        missing_values=tuple(options.missing_values),
        class_weights=fitted.class_weights,
        error_model=held_out.error_model(for_folds) if held_out else parent.tree.error_model if parent else None,
        design_effect=held_out.design_effect if held_out else 1.0,
        cluster_size=cluster_size(for_folds.cluster, for_folds.frequency) * for_folds.bundle,
        formulas=fitted.formulas,
        scorecard=fitted.scorecard,
    )
    tree = with_measured_doubts(tree, for_folds)
    if tree.formulas:
        tree = _with_importances(tree, for_folds)
    if tree.classes and data.has_sampling_weights:
        tree = replace(tree, weight_effects=_weight_effects(tree, for_folds))
    if not fitted.has_converged:
        notices.add("not_converged", _NOT_CONVERGED)
    if held_out:
        rows = "new clusters" if clusters else "held-out rows"
        note_no_skill(held_out.scores, held_out.baseline, rows, _REMEDY_FOR_NO_SKILL, notices)
    if fitted.held_out:
        note_leaks(tree, for_folds, fitted.held_out, criterion, notices)
    training, predicted = _training(tree, data)
    note_shape(tree, data, predicted, options, fitted.plan, limits, notices)
    parameters = _parameters(learning, dict(parent.parameters) if parent else {})
    tree = without_single_rows(tree, data)
    kept, warnings = without_idle_categories(without_idle_parts(tree, prepared.found_parts), notices)
    record = TreeRecord(
        tree=kept,
        name=options.name,
        parameters=parameters,
        excluded=prepared.excluded,
        training=training,
        validation=_validation(fitted, options, clusters),
        options=options.model_dump(mode="json", exclude_unset=True),
        warnings=warnings,
        alternatives=[stored.Alternative.model_validate(each) for each in fitted.alternatives],
        parent_id=parent.id if parent else None,
    )
    if not (options.held_out and held_out):
        return Fit.of(record, table)
    return Fit.of(record, table, **_by_sent_row(held_out, for_folds, prepared.rows, table.rows))


def read_tree(document: bytes, limits: Limits) -> TreeRecord:
    """Read a document that comes from elsewhere, holding it to the limits that a fit here would have met."""
    record = from_document(document)
    nodes = record.tree.nodes
    for noun, count in (
        ("nodes", len(nodes)),
        ("classes", len(record.tree.classes)),
        ("node_classes", nodes.values.size),
        ("tree_depth", int(nodes.depth.max())),
    ):
        limits.check_work(noun, count, "The tree", "Import a smaller tree")
    return record


def _read(source: Source, options: FitOptions, limits: Limits) -> tuple[Prepared, TableSummary, Notices]:
    """Read the table. This is apart from the fit, so that the cells' text is freed before the tree is grown."""
    table = source.read(options, limits)
    options = options.model_copy(update={"find_parts": finds_parts(options, table.rows)})
    prefers_amounts = options.leaf_model in ("linear", "scorecard")
    place = options if options.leaf_model in ("scorecard", "auto") else None
    return prepare(table, options, limits, options.time, prefers_amounts, place), table.summary(), table.notices


def _with_copies_marked(data: Dataset, folds: int, notices: Notices) -> Dataset:
    """The data, marked so that copies share a fold, unless the options already say how rows belong together."""
    is_said = data.cluster is not None or data.time is not None
    marked = None if is_said else with_copies_together(data)
    if marked is None or most_folds(marked) < folds:
        return data
    if data.frequency is None:  # whoever sends counts knows that cases repeat
        cause = (
            f"{counted(data.rows - most_folds(marked), 'row')} are copies of others, far more than chance would make."
        )
        remedy = "Each shares its original's fold, so the scores hold. If they were pasted in by mistake, remove them."
        notices.add("repeated_rows", f"{cause} {remedy}")
    return marked


def _features(data: Dataset, fitted: engine.Fitted) -> tuple[Feature, ...]:
    """What the tree remembers of each column."""
    histograms = Histograms(data, fitted.samples)

    def describe(index: int) -> Feature:
        return replace(Feature.of(data.schemas[index], data.columns[index]), histogram=histograms.of(index))

    return tuple(parallel_map(describe, range(len(data.columns)), data.cells))


def _with_earlier_ranges(features: tuple[Feature, ...], parent: Tree) -> tuple[Feature, ...]:
    """A refit's figures also rest on its parent's rows."""
    earlier = {feature.name: feature for feature in parent.features}
    return tuple(each.covering(earlier[each.name]) if each.name in earlier else each for each in features)


def _with_importances(tree: Tree, data: Dataset) -> Tree:
    """The tree, with each feature's importance measured on a sample of its rows."""
    sample = data.thinned(_ROWS_TO_SHUFFLE)
    importances = shuffle_importances(tree, {feature: sample.values(feature) for feature in tree.used}, sample.weights)
    pairs = zip(tree.features, importances.tolist(), strict=True)
    return replace(tree, features=tuple(replace(feature, importance=importance) for feature, importance in pairs))


def _weight_effects(tree: Tree, data: Dataset) -> Floats:
    """For each leaf, Kish's design effect: n Σw² / (Σw)², over its cases."""
    leaves = tree.nodes.find_leaves({feature: data.values(feature) for feature in tree.used}, data.rows)
    weights = data.weights / data.weights.max()
    cases, sums, squares = (
        np.bincount(leaves, values, len(tree.nodes)) for values in (data.counts, weights, weights**2 / data.counts)
    )
    effects: Floats = np.divide(cases * squares, sums**2, out=np.ones(len(sums)), where=sums**2 > 0)
    return effects.clip(min=1)


def _by_sent_row(held_out: HeldOut, data: Dataset, table_rows: Ints, count: int) -> dict[str, list[float | None]]:
    """The held-out predictions and their targets, for each of `count` rows. `table_rows` are those that were used."""
    sent = table_rows if data.order is None else table_rows[data.order]
    predictions = np.full(count, np.nan)
    predictions[sent] = held_out.predictions(data)
    # With `out_of`, a row is there for its events and for the rest, and its target is their share.
    last = data.target == data.classes - 1 if data.classes else data.target
    shares = data.counts / np.bincount(sent, data.counts)[sent]
    targets = np.where(np.bincount(sent, minlength=count), np.bincount(sent, last * shares, count), np.nan)
    columns = {"held_out_predictions": predictions, "held_out_targets": targets}
    return {name: [None if math.isnan(cell) else cell for cell in cells.tolist()] for name, cells in columns.items()}


def _parameters(learning: Learning, inherited: dict[str, object]) -> stored.Parameters:
    """The options that would give this tree again."""
    prepared, _, _, criterion, fitted = learning
    # Adding zero turns -0.0 into 0.0.
    plan = {name: value + 0.0 if isinstance(value, float) else value for name, value in fitted.plan}
    # The alpha that `compact` chose gives the same tree by `cv`, where `compact` would shrink it again.
    is_settled = fitted.plan.prune == "auto" or (fitted.plan.prune == "compact" and not fitted.formulas)
    directions = prepared.data.direction_by_name
    resolved = {
        "criterion": criterion,
        "positive": prepared.positive,
        "increasing": [name for name, direction in directions.items() if direction > 0],
        "decreasing": [name for name, direction in directions.items() if direction < 0],
        "max_terms": fitted.plan.max_terms if fitted.plan.leaf_model == "linear" else None,
        "max_factors": fitted.plan.max_factors if fitted.scorecard else None,
        "max_exceptions": fitted.plan.max_exceptions if fitted.scorecard else None,
        "link": fitted.plan.link if fitted.scorecard and fitted.plan.link != "auto" else None,
        "estimate": fitted.scorecard and fitted.scorecard.estimate,
        "steps": fitted.plan.steps and bool(fitted.scorecard),
        "prune": "cv" if is_settled else fitted.plan.prune,
    }
    return stored.Parameters.model_validate(inherited | plan | prepared.roles | resolved)


def _training(tree: Tree, data: Dataset) -> tuple[stored.ClassTraining | stored.ValueScores, Ints]:
    """How the tree does on the rows that it learned from, and the classes that it gives to any of them."""
    if tree.classes:
        accuracy, predicted = tree.leaf_model.training_accuracy(dict(enumerate(data.columns)), data.target, data.weight)
        return stored.ClassTraining(accuracy=accuracy), predicted
    nodes = tree.nodes
    error = float(np.average(tree.leaf_model.errors[nodes.leaves], weights=nodes.weight[nodes.leaves]))
    variance = float(nodes.impurity[0])
    return stored.ValueScores(rmse=error**0.5, r2=1 - error / variance if variance else None), np.empty(0, dtype=int)


def _validation(
    fitted: engine.Fitted, options: FitOptions, clusters: Clusters | None
) -> stored.ClassValidation | stored.ValueValidation | None:
    if (held_out := fitted.held_out) is None:
        return None
    scheme = "time" if options.time else "cluster" if options.cluster else "random"
    figures = vars(held_out) | vars(held_out.scores) | {"folds": fitted.plan.folds, "scheme": scheme}
    if clusters and (new := fitted.on_new_clusters):
        figures |= vars(new.scores) | {"baseline": new.baseline, "folds": len(new.folds), "scheme": "cluster"}
        figures |= {"clusters": clusters.columns, "known": held_out.scores}
    return (stored.ValueValidation if "rmse" in figures else stored.ClassValidation).model_validate(figures)
