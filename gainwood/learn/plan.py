"""What a fit can be asked, and what its defaults come to for one dataset."""

from pydantic import Field

from gainwood.errors import InvalidInput
from gainwood.learn.target import TargetOptions, find_label
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.schema import ColumnSchema
from gainwood.tree.dataset import Dataset
from gainwood.tree.options import Growth, Plan

_FEWEST_ROWS_TO_VALIDATE = 50
_FOLDS = 5


class FitOptions(Plan, TargetOptions):
    target: str = Field(description="The column to predict.")
    name: str | None = Field(None, max_length=200, description="Free text, for people.")


def settle_plan(options: FitOptions, data: Dataset, limits: Limits, notices: Notices) -> Plan:
    """The options, with the number of folds settled, and `prune` left at `auto` only where that will choose."""
    if not data.classes:
        options.refuse(["class_weight"], "to regression")
    folds = _count_folds(options, data, limits)
    prune = options.prune
    if prune == "auto" and (data.rows < _FEWEST_ROWS_TO_VALIDATE or options.given(Growth.model_fields)):
        prune = "none"
    elif prune == "auto" and not folds:
        prune = "none"
        notices.add("not_pruned", "With folds=0 no size can be chosen, so the tree is fully grown.")
    class_weight = options.class_weight
    if isinstance(class_weight, dict):
        class_weight = _by_class_name(class_weight, data.target_schema)
    return options.model_copy(update={"folds": folds, "prune": prune, "class_weight": class_weight})


def _by_class_name(costs: dict[str, float], target: ColumnSchema) -> dict[str, float]:
    """The same costs, with each class spelled as the target spells it."""
    names = list(target.codes)
    respelled = {names[find_label(target, label, "class_weight")]: cost for label, cost in costs.items()}
    if len(respelled) < len(costs):
        raise InvalidInput("invalid_option", "The option class_weight names one class twice. Give each one weight.")
    return respelled


def _count_folds(options: FitOptions, data: Dataset, limits: Limits) -> int:
    needs_folds = options.prune not in ("auto", "none")
    folds = options.folds
    if folds is None:
        is_worthwhile = needs_folds or data.rows >= _FEWEST_ROWS_TO_VALIDATE
        folds = min(_FOLDS, data.rows, limits.max_folds) if is_worthwhile else 0
    if folds == 1 or folds > data.rows or (needs_folds and not folds):
        subject = f"prune={options.prune}" if needs_folds else "Cross-validation"
        cause = f"{subject} needs folds from 2 to the number of rows, {data.rows:,}."
        raise InvalidInput("invalid_option", f"{cause} Set folds, or prune=none and folds=0.")
    return folds
