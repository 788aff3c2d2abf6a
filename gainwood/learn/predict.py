"""Predictions for a table, as JSON or CSV."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field
from pydantic_core import to_json

from app.requests.submission import Submission
from gainwood.exports.scored_csv import to_csv
from gainwood.learn.base import Context, Reply
from gainwood.learn.routing import Routed
from gainwood.notices import Notice
from gainwood.table.options import ReadOptions
from gainwood.table.text import Label
from gainwood.tree.record import TreeRecord


class PredictOptions(ReadOptions):
    probabilities: bool = Field(True, description="Whether to return each class's probability.")


class PredictReply(Reply):
    tree_id: str
    predictions: list[Label]
    probabilities: list[dict[str, float]] | None
    leaf_ids: list[int]


def predict(record: TreeRecord, submission: Submission, context: Context) -> bytes:
    options, sent = submission.open(PredictOptions, context.limits)
    routed = Routed.of(record.tree, sent, options)
    values = routed.table.rows * (2 + options.probabilities * len(record.tree.classes))
    context.limits.check_reply(values, "Send fewer rows, set probabilities to false, or ask with Accept: text/csv")
    return to_reply(record, routed.leaves.tolist(), options.probabilities, routed.table.notices)


def predict_to_csv(record: TreeRecord, submission: Submission, destination: Path, context: Context) -> list[Notice]:
    options, sent = submission.open(PredictOptions, context.limits)
    routed = Routed.of(record.tree, sent, options)
    context.limits.expect_effort(routed.table.rows * len(record.tree.classes) + record.tree.nodes.values.size)
    with destination.open("r+b") as file:
        file.writelines(to_csv(routed.table.raw, record.tree, routed.leaves, options.probabilities))
    return list(routed.table.notices)


def to_reply(record: TreeRecord, leaves: list[int], with_probabilities: bool, warnings: Iterable[Notice]) -> bytes:
    """A `PredictReply`, which is not built: validating what we have just computed would double the time."""
    tree = record.tree
    answers = {leaf: (tree.prediction(leaf), tree.probabilities(leaf)) for leaf in set(leaves)}
    return to_json(
        {
            "tree_id": record.id,
            "predictions": [answers[leaf][0] for leaf in leaves],
            "probabilities": [answers[leaf][1] for leaf in leaves] if with_probabilities and tree.classes else None,
            "leaf_ids": leaves,
            "warnings": list(warnings),
        }
    )
