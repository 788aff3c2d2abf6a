"""What a model is and how well it does, in a few plain sentences."""

from gainwood.errors import counted
from gainwood.model.families import Amounts
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import ClassValidation

KINDS = {"constant": "decision tree", "linear": "formula tree", "scorecard": "scorecard"}
_HELD_OUT = {"random": "held-out rows", "cluster": "held-out clusters", "time": "later rows"}


def size_text(record: TreeRecord) -> str:
    """The kind of model, with its size and what it learned from."""
    tree = record.tree
    size = counted(len(tree.nodes.leaves), "leaf", "leaves")
    if card := tree.scorecard:
        exceptions = f" and {counted(len(card.exceptions), 'exception')}" if card.exceptions else ""
        size = counted(len(card.factors), "factor") + exceptions
    return f"A {KINDS[record.parameters.leaf_model]} of {size}, from {counted(int(tree.nodes.rows[0]), 'row')}."


def score_sentences(record: TreeRecord) -> list[str]:
    """The held-out scores, each beside that of one answer for every row."""
    held_out = record.validation
    if held_out is None:
        return ["It was not tested on held-out rows, so how it does on new ones is unknown. To test it, set folds."]
    rows = f"On {_HELD_OUT[held_out.scheme]}"
    if isinstance(held_out, ClassValidation):
        ranking = "" if held_out.roc_auc is None else f" Its ROC AUC is {held_out.roc_auc:.3f}."
        baseline = held_out.baseline
        return [
            f"{rows} it is right for {held_out.accuracy:.1%}, and the commonest class for {baseline.accuracy:.1%}.",
            f"Its Brier score is {held_out.brier:.3f}, against {baseline.brier:.3f}; lower is better.{ranking}",
        ]
    family = record.tree.family
    assert isinstance(family, Amounts)
    errors = [family.error_text(scores.rmse).removeprefix("typical error ") for scores in (held_out, held_out.baseline)]
    explained = "" if held_out.r2 is None else f" R² is {held_out.r2:.2f}."
    sentences = [f"{rows} its root mean square error is {errors[0]}, against {errors[1]} with no column.{explained}"]
    if held_out.median_percent_error is not None:
        sentences.append(f"Half of its answers there are within {held_out.median_percent_error:.1f}% of the truth.")
    if held_out.total_ratio is not None and (record.parameters.estimate == "mean" or family.exposure is not None):
        sentences.append(f"Its answers there add up to {held_out.total_ratio:.0%} of the true total.")
    return sentences
