"""Fit a tree to a table, or take one in from a document."""

from dataclasses import dataclass

import numpy as np

from gainwood.errors import counted
from gainwood.exports import stored
from gainwood.exports.document import from_document
from gainwood.exports.record import TreeRecord
from gainwood.exports.summary import TreeSummary, summarise
from gainwood.learn.context import Context, TableResult
from gainwood.learn.plan import FitOptions, settle_plan
from gainwood.learn.target import Prepared, prepare
from gainwood.limits import Limits
from gainwood.notices import Notice, Notices
from gainwood.progress import portion
from gainwood.table.source import Source
from gainwood.table.table import TableSummary
from gainwood.threads import parallel_map
from gainwood.tree import fit as engine
from gainwood.tree.dataset import Criterion
from gainwood.tree.features import Feature
from gainwood.tree.model import Tree


class FitSummary(TableResult, TreeSummary):
    """A tree's summary, with what its fit understood of the table."""


@dataclass(frozen=True)
class Fit:
    """A tree that has just been fitted or read."""

    record: TreeRecord
    summary: FitSummary

    @classmethod
    def of(cls, record: TreeRecord, table: TableSummary | None, warnings: list[Notice]) -> "Fit":
        return cls(record, FitSummary(**dict(summarise(record)), table=table, warnings=warnings))


def fit(source: Source, options: FitOptions, context: Context) -> Fit:
    """Fit a tree to a table."""
    limits = context.limits
    context.progress("reading", 0.0)
    limits.check_work("folds", options.folds or 0, "The request")
    prepared, table, notices = _read(source, options, limits)
    data = prepared.data
    plan = settle_plan(options, data, limits, notices)
    criterion = options.criterion or ("gini" if data.classes else "squared_error")
    fitted = engine.fit(data, criterion, plan, limits, portion(context.progress, 0.1, 0.95))

    context.progress("saving", 0.95)
    columns = zip(data.schemas, data.columns, strict=True)
    tree = Tree(
        nodes=fitted.nodes,
        features=tuple(parallel_map(lambda column: Feature.of(*column), columns, data.cells)),
        target=prepared.target,
        positive=None if prepared.positive is None else tuple(prepared.positive),
        missing_values=tuple(options.missing_values),
        class_weights=fitted.class_weights,
        interval_scale=fitted.held_out.interval_scale if fitted.held_out else None,
    )
    _note_shape(tree, options, limits, notices)
    parameters = _parameters(fitted, criterion, prepared)
    record = TreeRecord(tree, options.name, parameters, prepared.excluded, _training(tree), _validation(fitted))
    return Fit.of(record, table, list(notices))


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
    return prepare(table, options, limits), table.summary(), table.notices


def _note_shape(tree: Tree, options: FitOptions, limits: Limits, notices: Notices) -> None:
    """Warn of a tree that is unlikely to be the one that was meant."""
    nodes = tree.nodes
    deepest = limits.max_tree_depth
    if (options.max_depth or np.inf) > deepest and nodes.impurity[nodes.depth == deepest].any():
        notices.add("depth_limit", f"Growth stopped at depth {deepest}, the limit. Set a size option, or prune.")
    if len(nodes) == 1:
        why = "every row has the same target" if nodes.impurity[0] == 0 else "no split was allowed, or held up"
        rows = counted(nodes.rows[0], "row")
        notices.add("single_leaf", f"The tree gives every row the same answer: {why} ({rows}).")


def _parameters(fitted: engine.Fitted, criterion: Criterion, prepared: Prepared) -> stored.Parameters:
    """The options that would give this tree again."""
    # Adding zero turns -0.0 into 0.0.
    plan = {name: value + 0.0 if isinstance(value, float) else value for name, value in fitted.plan}
    resolved = {
        "criterion": criterion,
        "weight": prepared.weight,
        "positive": prepared.positive,
        "prune": "cv" if fitted.plan.prune == "auto" else fitted.plan.prune,
    }
    return stored.Parameters.model_validate(plan | resolved)


def _training(tree: Tree) -> stored.ClassTraining | stored.ValueScores:
    """How the tree does on the rows that it learned from."""
    nodes = tree.nodes
    leaves = nodes.leaves
    if tree.classes:
        right = nodes.values[leaves, tree.winners[leaves]].sum()
        return stored.ClassTraining(accuracy=right / nodes.values[leaves].sum())
    error = float(np.average(nodes.impurity[leaves], weights=nodes.weight[leaves]))
    variance = float(nodes.impurity[0])
    return stored.ValueScores(rmse=error**0.5, r2=1 - error / variance if variance else None)


def _validation(fitted: engine.Fitted) -> stored.ClassValidation | stored.ValueValidation | None:
    if (held_out := fitted.held_out) is None:
        return None
    figures = vars(held_out) | vars(held_out.scores) | {"folds": fitted.plan.folds}
    if "rmse" in figures:
        return stored.ValueValidation.model_validate(figures | {"metric": "mse"})
    metric = "brier_plus_error"
    if class_weight := fitted.plan.class_weight:
        metric = f"{'balanced' if class_weight == 'balanced' else 'weighted'}_{metric}"
    return stored.ClassValidation.model_validate(figures | {"metric": metric})
