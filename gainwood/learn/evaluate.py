"""How well a tree does on labelled rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from app.requests.submission import Submission
from gainwood.arrays import Floats, Ints
from gainwood.errors import quote
from gainwood.learn.base import Context, TableReply
from gainwood.learn.routing import Routed
from gainwood.learn.target import as_outcome, usable_rows
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.schema import Column
from gainwood.table.text import Label
from gainwood.tree.model import Tree
from gainwood.tree.record import TreeRecord
from gainwood.tree.scores import ClassScores, ValueScores, class_scores, tally, value_scores


class EvaluateOptions(ReadOptions):
    weight: str | None = Field(None, description="A column of weights. Default: the one the tree was fitted with.")


@dataclass(frozen=True)
class ClassReport:
    label: Label
    precision: float | None
    recall: float | None
    f1: float | None
    rows: int


@dataclass(frozen=True)
class Confusion:
    labels: list[Label]
    counts: list[list[float]]


class _Evaluation(TableReply):
    tree_id: str
    rows: int


class ClassEvaluation(_Evaluation):
    task: Literal["classification"]
    accuracy: float
    balanced_accuracy: float
    roc_auc: float | None
    brier: float
    baseline: ClassScores
    per_class: list[ClassReport]
    confusion: Confusion


class ValueEvaluation(_Evaluation):
    task: Literal["regression"]
    rmse: float
    r2: float | None
    mae: float
    interval_coverage: float | None
    baseline: ValueScores


def evaluate(record: TreeRecord, submission: Submission, context: Context) -> bytes:
    options, sent = submission.open(EvaluateOptions, context.limits)
    tree, routed = record.tree, Routed.of(record.tree, sent, options, may_be_empty=False)
    table, target = routed.table, routed.target(tree)
    kept, weights = usable_rows(table, target, weight_column(record, routed, options.weight))
    truth = as_outcome(Column(target.schema, target.values[kept]), record.parameters.positive)
    leaves = routed.leaves[kept]
    weights = np.ones(len(leaves)) if weights is None else weights
    model: type[_Evaluation]
    if tree.classes:
        model, figures = ClassEvaluation, _of_classes(tree, truth, leaves, weights, context.limits)
    else:
        model, figures = ValueEvaluation, _of_values(tree, truth.values, leaves, weights)
    common = {"tree_id": record.id, "task": tree.task, "rows": len(leaves), "table": table.summary()}
    return model.model_validate(common | figures | {"warnings": list(table.notices)}).to_json()


def weight_column(record: TreeRecord, routed: Routed, named: str | None) -> str | None:
    table, fitted_with = routed.table, record.parameters.weight
    if named is not None or fitted_with is None:
        return None if named is None else table.find(named, "weight")
    if (found := table.match(fitted_with)) is None:
        message = f"The tree was fitted with weights from {quote(fitted_with)}, which was not sent. Rows count alike."
        table.notices.add("absent_weight", message, fitted_with)
    return found


def _of_classes(tree: Tree, truth: Column, leaves: Ints, weights: Floats, limits: Limits) -> dict[str, object]:
    labels, codes, count = truth.schema.categories, truth.values.astype(int), len(truth.schema.categories)
    limits.check_work("classes", count, f"With those the tree knows, {quote(truth.name)}", "Check the labels")
    limits.check_reply(count * count, "Merge classes")
    reached, places = np.unique(leaves, return_inverse=True)
    observed = tally(places, codes, weights, (len(reached), count))
    confusion = tally(codes, tree.winners[leaves], weights, (count, count))
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    shown = sorted(np.flatnonzero(actual + predicted).tolist(), key=lambda k: (isinstance(labels[k], str), labels[k]))
    rows = np.bincount(codes, minlength=count).tolist()
    ratios = ((right, predicted), (right, actual), (2 * right, actual + predicted))
    precision, recall, f1 = ([float(a / b) if b else None for a, b in zip(*pair, strict=True)] for pair in ratios)
    return vars(class_scores(observed, tree.shares[reached], tree.winners[reached])) | {
        "baseline": class_scores(actual[None], tree.shares[:1], tree.winners[:1]),
        "balanced_accuracy": float(np.mean([share for share in recall if share is not None])),
        "per_class": [ClassReport(labels[k], precision[k], recall[k], f1[k], rows[k]) for k in shown],
        "confusion": Confusion([labels[k] for k in shown], confusion[np.ix_(shown, shown)].tolist()),
    }


def _of_values(tree: Tree, truth: Floats, leaves: Ints, weights: Floats) -> dict[str, object]:
    guess, coverage = tree.nodes.values[leaves, 0], None
    if tree.interval_scale is not None:
        margin = tree.interval_scale * tree.spreads[leaves]
        coverage = float(np.average((guess - margin <= truth) & (truth <= guess + margin), weights=weights))
    return vars(value_scores(truth, guess, weights)) | {
        "baseline": value_scores(truth, np.full(len(truth), tree.nodes.values[0, 0]), weights),
        "mae": float(np.average(np.abs(truth - guess), weights=weights)),
        "interval_coverage": coverage,
    }
