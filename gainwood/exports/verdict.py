"""What a model is and how well it does, in a few plain sentences."""

from gainwood.errors import counted, quote_some
from gainwood.model.families import Amounts
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import ClassScores, ClassValidation, ValueValidation

KINDS = {"constant": "decision tree", "linear": "formula tree", "scorecard": "scorecard"}
_HELD_OUT = {"random": "held-out rows", "cluster": "held-out clusters", "time": "later rows"}


def size_text(record: TreeRecord) -> str:
    """The kind of model, with its size and what it learned from."""
    tree = record.tree
    size = counted(len(tree.nodes.leaves), "leaf", "leaves")
    if card := tree.scorecard:
        exceptions = f" and {counted(len(card.exceptions), 'exception')}" if card.exceptions else ""
        place = f" (counting a place of {counted(len(card.place.zoning), 'zone')})" if card.place else ""
        size = counted(len(card.factors) + bool(card.place), "factor") + place + exceptions
    return f"A {KINDS[record.parameters.leaf_model]} of {size}, from {counted(int(tree.nodes.rows[0]), 'row')}."


def score_sentences(record: TreeRecord) -> list[str]:
    """The held-out scores, each beside that of one answer for every row."""
    held_out = record.validation
    if held_out is None:
        return ["It was not tested on held-out rows, so how it does on new ones is unknown. To test it, set folds."]
    if not held_out.clusters:
        return _scores(record, held_out, f"On {_HELD_OUT[held_out.scheme]}")
    columns = quote_some(held_out.clusters, len(held_out.clusters))
    found = f"Rows seem to repeat a building, shop or person, told apart by {columns}."
    return [found, *_scores(record, held_out, "On new ones"), *_known_scores(record, held_out)]


def _known_scores(record: TreeRecord, held_out: ClassValidation | ValueValidation) -> list[str]:
    """The main score again, for found clusters that the model has met."""
    rows = "On further rows of those that it knows"
    if held_out.known is None:
        return []
    if isinstance(held_out.known, ClassScores):
        return [f"{rows}, it is right for {held_out.known.accuracy:.1%}."]
    if held_out.known.median_percent_error is None:
        return [f"{rows}, its root mean square error is {_error_text(record, held_out.known.rmse)}."]
    return [f"{rows}, half are within {held_out.known.median_percent_error:.1f}%."]


def _error_text(record: TreeRecord, rmse: float) -> str:
    family = record.tree.family
    assert isinstance(family, Amounts)
    return family.error_text(rmse).removeprefix("typical error ")


def _scores(record: TreeRecord, held_out: ClassValidation | ValueValidation, rows: str) -> list[str]:
    """The scores, for the rows that `rows` names."""
    if isinstance(held_out, ClassValidation):
        ranking = "" if held_out.roc_auc is None else f" Its ROC AUC is {held_out.roc_auc:.3f}."
        baseline = held_out.baseline
        return [
            f"{rows} it is right for {held_out.accuracy:.1%}, and the commonest class for {baseline.accuracy:.1%}.",
            f"Its Brier score is {held_out.brier:.3f}, against {baseline.brier:.3f}; lower is better.{ranking}",
        ]
    family = record.tree.family
    assert isinstance(family, Amounts)
    errors = [_error_text(record, scores.rmse) for scores in (held_out, held_out.baseline)]
    explained = "" if held_out.r2 is None else f" R² is {held_out.r2:.2f}."
    sentences = [f"{rows} its root mean square error is {errors[0]}, against {errors[1]} with no column.{explained}"]
    if held_out.median_percent_error is not None:
        sentences.append(f"Half of its answers there are within {held_out.median_percent_error:.1f}% of the truth.")
    if held_out.total_ratio is not None and (record.parameters.estimate == "mean" or family.exposure is not None):
        sentences.append(f"Its answers there add up to {held_out.total_ratio:.0%} of the true total.")
    return sentences
