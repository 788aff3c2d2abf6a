"""Noticing a model that does no better than one answer for every row."""

from gainwood.model.scores import ClassScores, ValueScores, squared_error
from gainwood.model.words import rounded
from gainwood.notices import Notices

_ROUNDING = 1e-9


def note_no_skill(
    scores: ClassScores | ValueScores, baseline: ClassScores | ValueScores, rows: str, remedy: str, notices: Notices
) -> None:
    """Warn if the squared error on some `rows`, such as "held-out rows", is no less than one leaf's."""
    if not squared_error(baseline) or squared_error(scores) < squared_error(baseline) * (1 - _ROUNDING):
        return
    name = "Brier score" if isinstance(scores, ClassScores) else "RMSE"
    error, to_beat = (each.brier if isinstance(each, ClassScores) else each.rmse for each in (scores, baseline))
    cause = f"On {rows} the model's {name} is {rounded(error)}, and one answer for every row has {rounded(to_beat)}."
    notices.add("no_better_than_baseline", f"{cause} {remedy}")
