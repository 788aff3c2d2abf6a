"""How well a tree does on labelled rows."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from gainwood.errors import quote
from gainwood.limits import Limits
from gainwood.model.answers import Answers
from gainwood.model.families import Scored
from gainwood.model.intervals import intervals_of
from gainwood.model.ranking import CalibrationGroup, Cutoff, Ranking
from gainwood.model.scores import sums_by, tally
from gainwood.model.tree import Tree
from gainwood.storage import stored
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.text import Label
from gainwood.table.source import Source
from gainwood.usecases.checks.baseline import note_no_skill
from gainwood.usecases.context import Context, TableResult
from gainwood.usecases.predict import answers_for_intervals
from gainwood.usecases.preparing.groups import Groups
from gainwood.usecases.preparing.labelled import Labelled
from gainwood.usecases.preparing.rows import Cases, EventOptions

_REMEDY_FOR_NO_SKILL = (
    "Check the target for slips and for its unit, compare the rows by drift, or fit again on such rows."
)
_SELECTED_SHARE = "With `cutoff`: the share of the rows that are at or above it."


class EvaluateOptions(EventOptions):
    """Columns of weights or counts are by default those that the tree was fitted with."""

    group: str | None = Field(None, description="A column to break the scores down by.")
    cutoff: float | None = Field(
        None, ge=0, le=1, description="A probability of the last class. Rows at or above it count as selected."
    )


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


class ClassGroup(BaseModel):
    label: Label | None
    rows: int
    accuracy: float
    balanced_accuracy: float
    roc_auc: float | None
    brier: float
    baseline: stored.ClassScores
    selected_share: float | None = Field(None, description=_SELECTED_SHARE)
    impact_ratio: float | None = Field(None, description="With `cutoff`: `selected_share` over the highest group's.")


class ValueGroup(stored.Ratios):
    label: Label | None
    rows: int
    rmse: float
    r2: float | None
    mae: float
    median_percent_error: float | None
    bias: float
    interval_coverage: float | None
    baseline: stored.HeldOutValueScores


class _Evaluation(TableResult):
    tree_id: str
    rows: int


class ClassEvaluation(_Evaluation):
    task: Literal["classification"]
    accuracy: float
    balanced_accuracy: float
    roc_auc: float | None
    brier: float
    baseline: stored.ClassScores
    selected_share: float | None = Field(None, description=_SELECTED_SHARE)
    per_class: list[ClassReport]
    confusion: Confusion
    cutoffs: list[Cutoff] | None = Field(None, description="Two classes: flagging rows by the last one's probability.")
    calibration: list[CalibrationGroup] | None = Field(
        None, description="Two classes: the last one's probability, against its share of the rows."
    )
    groups: list[ClassGroup] | None = None


class ValueEvaluation(stored.Ratios, _Evaluation):
    task: Literal["regression"]
    rmse: float
    r2: float | None
    mae: float
    bias: float = Field(description="The mean of prediction less truth.")
    interval_coverage: float | None
    baseline: stored.HeldOutValueScores
    median_percent_error: float | None = Field(None, description="8.1 means 8.1%. Only if every target is above zero.")
    groups: list[ValueGroup] | None = None


def evaluate(
    record: TreeRecord, source: Source, options: EvaluateOptions, context: Context
) -> ClassEvaluation | ValueEvaluation:
    """Score the tree, and a tree of one leaf, on a table that has the target."""
    tree = record.tree
    if not tree.classes:
        options.refuse(["cutoff"], "to regression, which has no probabilities")
    rows = Labelled.read(record, source, options, context.limits)
    table = rows.routed.table
    weights = np.ones(len(rows.cases.rows)) if rows.cases.weights is None else rows.cases.weights
    scored = Scored(answers_for_intervals(tree, rows.routed)[rows.cases.rows], rows.outcome.values, weights)
    figures = _of_classes(tree, rows, scored, options.cutoff, context.limits) if tree.classes else {}
    figures |= _scores(tree, scored, rows.cases, options.cutoff)
    note_no_skill(tree.family.scores(scored), figures["baseline"], "these rows", _REMEDY_FOR_NO_SKILL, table.notices)
    if options.group is not None:
        figures["groups"] = groups = [
            {"label": label, **_scores(tree, scored.among(members), rows.cases.among(members), options.cutoff)}
            for label, members in Groups.of(table, options.group, rows.cases, context.limits).members()
        ]
        if options.cutoff is not None:
            _add_impact_ratios(groups)
    common = {
        "tree_id": record.id,
        "task": tree.task,
        "table": table.summary(),
        "warnings": list(table.notices),
    }
    return (ClassEvaluation if tree.classes else ValueEvaluation).model_validate(common | figures)


def _add_impact_ratios(groups: list[dict[str, Any]]) -> None:
    highest = max(group["selected_share"] for group in groups)
    for group in groups:
        group["impact_ratio"] = _ratio(group["selected_share"], highest)


def _scores(tree: Tree, scored: Scored, cases: Cases, cutoff: float | None) -> dict[str, Any]:
    """The figures that the whole table and each group have."""
    answers, truth, weights = scored
    baseline = tree.family.scores(scored._replace(answers=_at_root(tree, len(truth))))
    figures = vars(tree.family.scores(scored)) | {"rows": cases.count, "baseline": baseline}
    if tree.classes:
        codes = truth.astype(np.int64)
        actual = sums_by(codes, weights)
        right = sums_by(codes, weights * (answers.winners == codes))
        if cutoff is not None:
            figures["selected_share"] = float(np.average(answers.last_values >= cutoff, weights=weights))
        return figures | {"balanced_accuracy": float(np.mean(right[actual > 0] / actual[actual > 0]))}
    coverage = None
    if (ends := intervals_of(tree, answers)) is not None:
        low, high = ends.T
        of_rows = weights if cases.exposure is None else weights / cases.exposure
        coverage = float(np.average((low <= truth) & (truth <= high), weights=of_rows))
    return figures | {
        "mae": float(np.average(np.abs(truth - answers.values), weights=weights)),
        "bias": float(np.average(answers.values - truth, weights=weights)),
        "interval_coverage": coverage,
    }


def _at_root(tree: Tree, rows: int) -> Answers:
    """What a tree of one leaf would answer."""
    return Answers.of_leaves(np.zeros(rows, dtype=np.int64), tree.outcomes).by_majority()


def _of_classes(tree: Tree, labelled: Labelled, scored: Scored, cutoff: float | None, limits: Limits) -> dict[str, Any]:
    """The figures for each class, and for two classes those for each cutoff."""
    answers, _, weights = scored
    truth = labelled.outcome
    labels = truth.schema.categories
    codes = truth.values.astype(int)
    count = len(labels)
    limits.check_work("classes", count, f"With those the tree knows, {quote(truth.name)}", "Check the labels")
    limits.check_reply(count * count, "Merge classes")

    confusion = tally(codes, answers.winners, weights, (count, count))
    right = confusion.diagonal()
    actual = confusion.sum(axis=1)
    predicted = confusion.sum(axis=0)
    rows = np.bincount(codes, labelled.cases.frequency, count)
    occurring = np.flatnonzero(actual + predicted).tolist()
    occurring.sort(key=lambda code: (isinstance(labels[code], str), labels[code]))
    reports = [
        ClassReport(
            label=labels[code],
            precision=_ratio(right[code], predicted[code]),
            recall=_ratio(right[code], actual[code]),
            f1=_ratio(2 * right[code], actual[code] + predicted[code]),
            rows=int(rows[code]),
        )
        for code in occurring
    ]
    figures: dict[str, Any] = {
        "per_class": reports,
        "confusion": Confusion([labels[code] for code in occurring], confusion[np.ix_(occurring, occurring)].tolist()),
    }
    if len(tree.classes) == 2:
        ranking = Ranking.of(answers.probabilities[:, 1], codes == 1, weights, labelled.cases.frequency)
        figures |= {"cutoffs": ranking.cutoffs(cutoff), "calibration": ranking.calibration()}
    return figures


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
