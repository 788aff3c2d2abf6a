"""Requests that put rows to a stored tree."""

from collections.abc import Iterable
from typing import Any, BinaryIO, TypeAlias, TypeVar

import numpy as np
from pydantic_core import to_json

from app.handlers.call import Call, TreeWanted
from app.registry.stored import StoredTree
from gainwood.exports.scored_csv import to_csv
from gainwood.model.answers import Answers
from gainwood.model.intervals import intervals_of
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.storage.record import TreeRecord
from gainwood.usecases.compare import CompareOptions, compare
from gainwood.usecases.drift import DriftOptions, drift
from gainwood.usecases.evaluate import EvaluateOptions, evaluate
from gainwood.usecases.explain import ExplainOptions, explain
from gainwood.usecases.predict import Predictions, PredictOptions, predict
from gainwood.usecases.preparing.routing import with_gaps
from gainwood.usecases.scoring import Scoring, with_predictions, with_reasons

_REMEDY = "Send fewer rows, set probabilities to false, or ask with Accept: text/csv"

Outcome = TypeVar("Outcome")
# A prediction's outcome, then for the metrics its rows, and how many of them had each kind of warning.
Predicted: TypeAlias = tuple[Outcome, int, dict[str, int]]


def predict_rows(call: Call) -> Predicted[bytes]:
    tree = call.record.tree
    result = predict(tree, *call.open(PredictOptions))
    values = len(result.leaf_ids) * (2 + 2 * result.has_intervals + result.has_probabilities * len(tree.classes))
    call.limits.check_reply(values + 4 * len(result.errors or ()), _REMEDY)
    call.limits.check_reply_bytes(_label_bytes(tree, result.answers, result.has_probabilities), _REMEDY)
    reply = predictions_as_json(call.record, result)
    call.limits.check_reply_bytes(len(reply), _REMEDY)
    return reply, len(result.answers.leaves), result.warned_rows


def predictions_as_json(record: TreeRecord, result: Predictions) -> bytes:
    fields = _fields(record, result.answers, result.has_probabilities, result.warnings)
    if result.has_intervals:
        ends = intervals_of(record.tree, result.answers, result.level)
        fields["intervals"] = None if ends is None else [{"low": low, "high": high} for low, high in ends.tolist()]
    if result.errors is not None:
        by_row = ("predictions", "probabilities", "leaf_ids", "scores", "intervals")
        fields |= {name: with_gaps(fields[name], result.is_answered) for name in by_row if fields.get(name) is not None}
        fields["errors"] = result.errors
    return to_json(fields)


def _label_bytes(tree: Tree, answers: Answers, with_probabilities: bool) -> int:
    """How much of a reply the classes' labels will take."""
    if not tree.classes:
        return 0
    sizes = np.array([len(to_json(label)) for label in tree.classes])
    return int(sizes[answers.winners].sum() + with_probabilities * len(answers.leaves) * sizes.sum())


def predict_to_csv(destination: BinaryIO, call: Call) -> Predicted[list[Notice]]:
    """Write the rows that were sent, with their predictions, to a temporary file."""
    return _write(with_predictions(call.record, *call.open(PredictOptions)), destination, call)


def explain_to_csv(destination: BinaryIO, call: Call) -> Predicted[list[Notice]]:
    """The same, with their reasons."""
    return _write(with_reasons(call.record, *call.open(ExplainOptions)), destination, call)


def _write(scoring: Scoring, destination: BinaryIO, call: Call) -> Predicted[list[Notice]]:
    with destination:
        destination.writelines(to_csv(scoring.rows, call.limits))
    return scoring.warnings, len(scoring.rows.answers.leaves), scoring.warned_rows


def encode_predictions(
    record: TreeRecord, answers: Answers, with_probabilities: bool, warnings: Iterable[Notice]
) -> bytes:
    return to_json(_fields(record, answers, with_probabilities, warnings))


def _fields(
    record: TreeRecord, answers: Answers, with_probabilities: bool, warnings: Iterable[Notice]
) -> dict[str, Any]:
    """Those of a `PredictReply`, which is not built: validating what we have just computed would double the time."""
    tree = record.tree
    outcomes = answers.outcomes
    lines = answers.lines.tolist()
    distinct = set(lines)
    predictions = {line: tree.prediction(line, outcomes) for line in distinct}
    probabilities = None
    if with_probabilities and tree.classes:
        by_line = {line: tree.by_class(outcomes.values[line]) for line in distinct}
        probabilities = [by_line[line] for line in lines]
    return {
        "tree_id": record.id,
        "predictions": [predictions[line] for line in lines],
        "probabilities": probabilities,
        "leaf_ids": answers.leaves.tolist(),
        "warnings": list(warnings),
    } | ({"scores": tree.scale.scores(answers.probabilities).tolist()} if tree.scale else {})


def explain_rows(call: Call) -> bytes:
    return call.reply(explain(call.record, *call.open(ExplainOptions)))


def evaluate_rows(call: Call) -> bytes:
    return call.reply(evaluate(call.record, *call.open(EvaluateOptions)))


def measure_drift(call: Call) -> bytes:
    return call.reply(drift(call.record, *call.open(DriftOptions)))


def compare_trees(other: StoredTree | None, call: Call) -> bytes | TreeWanted:
    source, options, context = call.open(CompareOptions)
    if other is None:
        return TreeWanted(options.other)
    return call.reply(compare(call.record, other.record, source, options, context))
