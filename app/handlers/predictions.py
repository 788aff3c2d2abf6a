"""Requests that put rows to a stored tree."""

from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_json

from app.handlers.call import Call, encode
from gainwood.exports.record import TreeRecord
from gainwood.exports.scored_csv import to_csv
from gainwood.learn.evaluate import EvaluateOptions, evaluate
from gainwood.learn.explain import ExplainOptions, explain
from gainwood.learn.predict import PredictOptions, predict
from gainwood.learn.routing import Routed
from gainwood.notices import Notice
from gainwood.tree.answers import Answers


def predict_rows(call: Call) -> bytes:
    tree = call.record.tree
    result = predict(tree, *call.open(PredictOptions))
    values = len(result.leaf_ids) * (2 + result.has_probabilities * len(tree.classes))
    call.limits.check_reply(values, "Send fewer rows, set probabilities to false, or ask with Accept: text/csv")
    return encode_predictions(call.record, result.answers, result.has_probabilities, result.warnings)


def predict_to_csv(destination: Path, call: Call) -> list[Notice]:
    """Write the rows that were sent, with their predictions, to a file that exists."""
    tree = call.record.tree
    source, options, _ = call.open(PredictOptions)
    routed = Routed.of(tree, source, options, call.limits)
    with destination.open("r+b") as file:
        file.writelines(to_csv(routed.table.raw, tree, routed.answers, options.probabilities))
    return list(routed.table.notices)


def encode_predictions(
    record: TreeRecord, answers: Answers, with_probabilities: bool, warnings: Iterable[Notice]
) -> bytes:
    """A `PredictReply`, which is not built: validating what we have just computed would double the time."""
    tree = record.tree
    outcomes = answers.outcomes
    lines = answers.lines.tolist()
    distinct = set(lines)
    predictions = {line: tree.prediction(line, outcomes) for line in distinct}
    probabilities = None
    if with_probabilities and tree.classes:
        by_line = {line: tree.by_class(outcomes.values[line]) for line in distinct}
        probabilities = [by_line[line] for line in lines]
    return to_json(
        {
            "tree_id": record.id,
            "predictions": [predictions[line] for line in lines],
            "probabilities": probabilities,
            "leaf_ids": answers.leaves.tolist(),
            "warnings": list(warnings),
        }
    )


def explain_rows(call: Call) -> bytes:
    return encode(explain(call.record, *call.open(ExplainOptions)))


def evaluate_rows(call: Call) -> bytes:
    return encode(evaluate(call.record, *call.open(EvaluateOptions)))
