"""What a fit can be asked, and what its defaults come to for one dataset."""

from typing import Any

from pydantic import Field

from gainwood.errors import InvalidInput, counted, quote
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.learner import CATEGORY_DISCOUNT
from gainwood.fitting.options import Plan, SizeOptions
from gainwood.fitting.validation.folds import most_folds
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.schema import ColumnSchema
from gainwood.usecases.preparing.places import PlaceOptions
from gainwood.usecases.preparing.target import TargetOptions, find_label

FEWEST_ROWS_TO_VALIDATE = 50
_FOLDS = 5
_FOR_CARDS = ("max_factors", "max_exceptions", "link", "estimate", "place", "steps", "scale")
_FORMULA_DEFAULTS: dict[str, dict[str, float]] = {
    "linear": {"max_leaf_nodes": 16, "min_samples_leaf": 15, "category_discount": CATEGORY_DISCOUNT},
    "scorecard": {"max_depth": 4, "min_samples_leaf": 15},
}


class FitOptions(PlaceOptions, Plan, TargetOptions):
    target: str = Field(description="The column to predict.")
    time: str | None = Field(None, description="A column of dates or numbers. Folds are tested on later rows only.")
    find_clusters: bool = Field(
        True, description="Whether to find rows that repeat a building, shop or person, and score on new ones."
    )
    held_out: bool = Field(False, description="Whether the fit's reply has each row's held-out prediction.")
    name: str | None = Field(None, max_length=200, description="Free text, for people.")


def finds_parts(options: FitOptions, rows: int) -> bool:
    """Whether to find parts unaided. By default they are for a scorecard, and for whatever may turn out to be one."""
    if options.find_parts is not None:
        return options.find_parts
    return options.leaf_model == "scorecard" or (options.leaf_model == "auto" and rows >= FEWEST_ROWS_TO_VALIDATE)


def seeks_clusters(options: FitOptions, plan: Plan, data: Dataset) -> bool:
    """Whether to find clusters unaided: only for folds, and not where the options say how rows belong together."""
    is_said = data.cluster is not None or data.time is not None or data.frequency is not None
    return options.find_clusters and bool(plan.folds) and not is_said


def settle_plans(options: FitOptions, data: Dataset, limits: Limits, notices: Notices) -> list[Plan]:
    """A plan for each kind of leaves to try, which is one unless `leaf_model` is `auto`."""
    if data.classes:
        options.refuse(["link"], "to classes, whose link is always logit")
        options.refuse(["estimate"], "to classes, whose answer is a probability")
    else:
        options.refuse(["class_weight", "scale"], "to regression")
    if options.leaf_model != "linear":
        options.refuse(["max_terms"], "without leaf_model=linear")
    if options.leaf_model not in ("scorecard", "auto"):
        # Every tree's `parameters` have `steps`, and can be sent back.
        options.refuse(
            [name for name in _FOR_CARDS if name != "steps" or options.steps], "without leaf_model=scorecard"
        )
    if options.scale:
        if not options.steps:
            options.refuse(["steps"], "as false beside scale, since a slope has no whole points")
        options = options.model_copy(update={"leaf_model": "scorecard", "steps": True})
    kinds = _alternatives(options, data) if options.leaf_model == "auto" else [options]
    return [_settled(kind, data, limits, notices) for kind in kinds]


def _alternatives(options: FitOptions, data: Dataset) -> list[FitOptions]:
    """For `auto`: a scorecard where one can be had, and a compact tree where folds can compare the two."""
    tree = options.model_copy(update={"leaf_model": "constant"})
    if data.cases < FEWEST_ROWS_TO_VALIDATE:
        return [tree]
    if options.prune == "auto" and options.folds != 0:
        tree = tree.model_copy(update={"prune": "compact"})
    if not data.family.is_one_number:
        return [tree]
    card = options.model_copy(update={"leaf_model": "scorecard"})
    return [card] if options.folds == 0 else [card, tree]


def _settled(options: FitOptions, data: Dataset, limits: Limits, notices: Notices) -> Plan:
    """The options with their defaults settled, and `prune` left at `auto` only where that will choose."""
    has_formulas = options.leaf_model != "constant"
    settled = _formula_defaults(options, data) if has_formulas else {}
    if options.leaf_model == "linear":
        _note_unusable_dates(data, notices)
    settled["folds"] = folds = _count_folds(options, data, limits)

    is_sized_by_hand = data.cases < FEWEST_ROWS_TO_VALIDATE or options.given(SizeOptions.model_fields)
    if options.prune == "auto" and is_sized_by_hand and not has_formulas:
        settled["prune"] = "none"
    elif options.prune == "auto" and not folds:
        settled["prune"] = "none"
        if options.leaf_model != "scorecard":  # whose own prices keep it short
            notices.add("not_pruned", "With folds=0 no size can be chosen, so the tree is fully grown.")
    if options.round_thresholds is None:
        settled["round_thresholds"] = has_formulas or options.prune == "compact"
    if isinstance(options.class_weight, dict):
        settled["class_weight"] = _by_class_name(options.class_weight, data.target_schema)
    return options.model_copy(update=settled)


def _formula_defaults(options: FitOptions, data: Dataset) -> dict[str, Any]:
    """A formula tree's or a scorecard's defaults, for options that weren't given. Both need a number or two classes."""
    if not data.family.is_one_number:
        cause = f"{quote(data.target_schema.name)} has {counted(data.classes, 'class', 'classes')}"
        remedy = "Name the classes that count as true in positive" if data.classes > 2 else "Add rows of another class"
        raise InvalidInput(
            "conflicting_options",
            f"leaf_model={options.leaf_model} needs a number or two classes, but {cause}. "
            f"{remedy}, set task to regression, or leave leaf_model out.",
        )
    return {name: value for name, value in _FORMULA_DEFAULTS[options.leaf_model].items() if not options.given([name])}


def _note_unusable_dates(data: Dataset, notices: Notices) -> None:
    """A formula tree keeps a direction through its terms alone, and a date makes no term."""
    for schema in data.schemas:
        if schema.type == "date" and schema.name in data.direction_by_name:
            cause = f"A formula tree can't use the dates in {quote(schema.name)} with a direction."
            notices.add("column_excluded", f"{cause} Send them as numbers, such as years.", schema.name)


def _by_class_name(costs: dict[str, float], target: ColumnSchema) -> dict[str, float]:
    """The same costs, with each class spelled as the target spells it."""
    names = list(target.codes)
    respelled = {names[find_label(target, label, "class_weight")]: cost for label, cost in costs.items()}
    if len(respelled) < len(costs):
        raise InvalidInput("invalid_option", "The option class_weight names one class twice. Give each one weight.")
    return respelled


def _count_folds(options: FitOptions, data: Dataset, limits: Limits) -> int:
    """The folds that were asked for, if the rows allow so many, or else as many as are worth having."""
    needs_folds = options.held_out or options.prune not in ("auto", "none")
    most = most_folds(data)
    # In time, one fold is enough: the later rows are tested.
    fewest = 2 if data.time is None else 1
    folds = options.folds
    if folds is None:
        chooses_formulas = options.leaf_model != "constant" and options.prune == "auto" and most >= fewest
        is_worthwhile = needs_folds or chooses_formulas or data.cases >= FEWEST_ROWS_TO_VALIDATE
        folds = max(min(_FOLDS, most, limits.max_folds), 1) if is_worthwhile else 0
    if 0 < folds < fewest or folds > most or (needs_folds and not folds):
        subject = "held_out" if options.held_out else f"prune={options.prune}" if needs_folds else "Cross-validation"
        things = "times after the first" if options.time else "clusters" if options.cluster else "rows"
        cause = f"{subject} needs folds from {fewest} to the number of {things}, {most:,}."
        raise InvalidInput("invalid_option", f"{cause} Set folds, or prune=none and folds=0.")
    return folds
