"""A table's rows with their answers beside them, as a scored file has them."""

from dataclasses import dataclass, replace

from gainwood.exports.scored_csv import ScoredRows
from gainwood.model.tree import Tree
from gainwood.model.words import rounded
from gainwood.notices import Notice
from gainwood.storage.record import TreeRecord
from gainwood.table.source import Source
from gainwood.usecases.context import Context
from gainwood.usecases.explain import ExplainOptions, Explanation, explain_routed
from gainwood.usecases.predict import PredictOptions, predict_routed
from gainwood.usecases.preparing.routing import Routed

REASONS = 3


@dataclass(frozen=True)
class Scoring:
    rows: ScoredRows
    warnings: list[Notice]
    warned_rows: dict[str, int]


def with_predictions(record: TreeRecord, source: Source, options: PredictOptions, context: Context) -> Scoring:
    routed = Routed.row_by_row(record.tree, source, options, context.limits)
    result = predict_routed(record.tree, routed, options)
    level = options.level if options.intervals else None
    rows = _rows(record.tree, routed, {})
    rows = replace(rows, answers=result.answers, with_probabilities=options.probabilities, level=level)
    return Scoring(rows, result.warnings, result.warned_rows)


def with_reasons(record: TreeRecord, source: Source, options: ExplainOptions, context: Context) -> Scoring:
    """Each row with its prediction and its main reasons."""
    options.refuse(["desired", "min_probability", "desired_min", "desired_max"], "to CSV, which has no counterfactuals")
    routed = Routed.row_by_row(record.tree, source, options, context.limits)
    result = explain_routed(record, routed, options, context)
    by_row = [reasons(each) if each else [] for each in result.explanations]
    texts = {f"reason_{at + 1}": [row[at] if at < len(row) else None for row in by_row] for at in range(REASONS)}
    warnings = [notice for notice in result.warnings if notice.code != "no_interval"]
    return Scoring(_rows(record.tree, routed, texts), warnings, {})


def reasons(explanation: Explanation) -> list[str]:
    """The first of a card's reasons, or else the largest contributions. For a class, none speaks against it."""
    if explanation.reasons is not None:
        return [reason.text for reason in explanation.reasons[:REASONS] if reason.effect]
    is_amount = explanation.probabilities is None
    moves = [(feature, move) for feature, move in explanation.contributions.items() if is_amount or move > 0]
    largest_first = sorted(moves, key=lambda entry: -abs(entry[1]))
    return [_reason(explanation, *entry) for entry in largest_first[:REASONS] if entry[1]]


def _reason(explanation: Explanation, feature: str, move: float) -> str:
    """A feature is named by the path's last test of it, if there is one."""
    tests = [condition.text for condition in explanation.path if condition.feature == feature]
    size = rounded(abs(move)) if explanation.probabilities is None else f"{100 * abs(move):.1f} points of probability"
    return f"{tests[-1] if tests and not explanation.formula else feature}: {'-' if move < 0 else '+'}{size}"


def _rows(tree: Tree, routed: Routed, texts: dict[str, list[str | None]]) -> ScoredRows:
    if (skipped := routed.skipped) is None:
        return ScoredRows(routed.sent, tree, routed.answers, texts=texts)
    details = iter(skipped.errors)
    errors = [None if is_answered else next(details).detail for is_answered in skipped.is_answered.tolist()]
    return ScoredRows(routed.sent, tree, routed.answers, skipped.is_answered, texts=texts | {"error": errors})
