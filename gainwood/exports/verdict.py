"""What a model is and how well it does, in a few plain sentences. The page, the report and the shell all show these."""

from gainwood.errors import counted, quote_some
from gainwood.model.families import Amounts
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import ClassScores, ClassValidation, HeldOutValueScores

_KINDS = {"constant": "decision tree", "linear": "formula tree", "scorecard": "scorecard"}
_HELD_OUT = {"random": "rows that it had not seen", "cluster": "clusters that it had not seen", "time": "later rows"}


def size_text(record: TreeRecord) -> str:
    """The kind of model, with its size and what it learned from."""
    tree = record.tree
    size = counted(len(tree.nodes.leaves), "leaf", "leaves")
    if card := tree.scorecard:
        exceptions = f" and {counted(len(card.exceptions), 'exception')}" if card.exceptions else ""
        place = f" (counting a place of {counted(len(card.place.zoning), 'zone')})" if card.place else ""
        size = counted(len(card.factors) + bool(card.place), "factor") + place + exceptions
    return f"A {_KINDS[record.parameters.leaf_model]} of {size}, from {counted(int(tree.nodes.rows[0]), 'row')}."


def verdict(record: TreeRecord) -> str:
    """The one held-out figure to believe, beside that with no model. With found clusters there are two."""
    held_out = record.validation
    if held_out is None:
        return "It was not tested on held-out rows, so how it does on new ones is unknown."
    claim, figure = _main_score(record, held_out)
    against = f"{claim} {figure}, against {_main_score(record, held_out.baseline)[1]} with no model."
    if not held_out.clusters or held_out.known is None:
        return f"On {_HELD_OUT[held_out.scheme]}, {against}"
    columns = quote_some(held_out.clusters, len(held_out.clusters))
    found = f"Rows seem to repeat a building, shop or person, told apart by {columns}."
    known = f"On further rows of those that it knows, {claim} {_main_score(record, held_out.known)[1]}."
    return f"{found} On new ones, {against} {known}"


def other_scores(record: TreeRecord) -> str:
    """The held-out figures that a statistician would ask for next, if there are any."""
    held_out = record.validation
    if held_out is None:
        return ""
    if isinstance(held_out, ClassValidation):
        ranking = "" if held_out.roc_auc is None else f"Its ROC AUC is {held_out.roc_auc:.3f}. "
        return (
            f"{ranking}Its Brier score is {held_out.brier:.3f}, against {held_out.baseline.brier:.3f}; lower is better."
        )
    sentences = [] if held_out.r2 is None else [f"R² is {held_out.r2:.2f}."]
    if _is_in_percent(record):
        sentences.append(
            f"Its root mean square error, which a few large misses swell, is {_amount(record, held_out.rmse)}."
        )
    if held_out.total_ratio is not None and (record.parameters.estimate == "mean" or record.tree.exposure is not None):
        sentences.append(f"Its answers add up to {held_out.total_ratio:.0%} of the true total.")
    return " ".join(sentences)


def _is_in_percent(record: TreeRecord) -> bool:
    return getattr(record.validation, "median_percent_error", None) is not None


def _main_score(record: TreeRecord, scores: ClassScores | HeldOutValueScores) -> tuple[str, str]:
    """The words that lead to a figure, and the figure."""
    if isinstance(scores, ClassScores):
        return "it is right for", f"{scores.accuracy:.1%}"
    if _is_in_percent(record) and scores.median_percent_error is not None:
        return "half of its answers are within", f"{scores.median_percent_error:.1f}%"
    return "its root mean square error is", _amount(record, scores.rmse)


def _amount(record: TreeRecord, error: float) -> str:
    family = record.tree.family
    assert isinstance(family, Amounts)
    return family.error_amount(error)
