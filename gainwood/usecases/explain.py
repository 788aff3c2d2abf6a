"""Why each row gets its prediction, and what would change it."""

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, Field

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, quote_some
from gainwood.explain.contributions import Attribution, attributions, features_used, term_values
from gainwood.explain.counterfactuals.changes import Cells
from gainwood.explain.counterfactuals.goal import Goal
from gainwood.explain.counterfactuals.locks import locked_features
from gainwood.explain.counterfactuals.search import Counterfactuals, Option
from gainwood.measures.inequality import Interval
from gainwood.model.answers import Outcomes
from gainwood.model.conditions import Condition, condition_into
from gainwood.model.features import Feature
from gainwood.model.intervals import intervals_of, why_no_interval
from gainwood.model.leaves import Effect, Formula
from gainwood.model.leaves.scorecard import WorkingLine
from gainwood.model.regions import Region, regions_of
from gainwood.model.sentences import sentence
from gainwood.model.tree import Tree
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema
from gainwood.table.source import Source
from gainwood.table.types.categories import known_code
from gainwood.usecases.context import Context, Result
from gainwood.usecases.display import DataFrame, columns_of, frame_of
from gainwood.usecases.predict import LevelOptions, answers_for_intervals
from gainwood.usecases.preparing.routing import Routed, RowError, with_gaps
from gainwood.usecases.preparing.target import find_label

_BLANK = ""  # reads as missing in a column of any type

FlagCode: TypeAlias = Literal["missing_value", "unseen_category", "out_of_range"]


class ExplainOptions(LevelOptions):
    desired: Label | None = Field(None, description="A class: ask what changes would give it.")
    min_probability: float | None = Field(
        None, gt=0, le=1, description="With `desired`: aim at this probability of it or more, whatever is predicted."
    )
    desired_min: float | None = Field(None, description="Regression: ask what changes would give at least this.")
    desired_max: float | None = Field(None, description="Regression: ask what changes would give at most this.")
    locked: list[str] = Field([], description="Features that no change may touch.")
    toward: Label | None = Field(
        None, description="For a scorecard, the class that `reasons` push toward. Default: each row's predicted class."
    )
    working: bool = Field(
        False, description="For a scorecard, whether to add each row's sum, step by step, as printed."
    )


@dataclass(frozen=True)
class Flag:
    code: FlagCode
    column: str


class Change(BaseModel, serialize_by_alias=True, validate_by_name=True):
    feature: str
    from_: Label | None = Field(alias="from")
    to: Label = Field(description="An empty text means missing, as it does in a cell.")


@dataclass(frozen=True)
class Counterfactual:
    leaf_id: int
    prediction: Label
    probability: float | None  # of the desired class
    changes: list[Change]


@dataclass(frozen=True)
class Explanation:
    prediction: Label
    probabilities: dict[str, float] | None
    leaf_id: int
    rows: int
    path: list[Condition]
    text: str
    formula: Formula | None
    term_values: list[float]  # what each of the formula's coefficients is multiplied by
    interval: Interval | None
    baseline: float
    contributions: dict[str, float]
    flags: list[Flag]
    counterfactuals: list[Counterfactual] | None
    effects: list[Effect] | None = None  # of a scorecard: they add up with its base to the total
    reasons: list[Effect] | None = None  # those that push toward a class, or for an amount all of them
    working: list[WorkingLine] | None = None


class Explanations(Result):
    tree_id: str
    explanations: list[Explanation | None] = Field(description="Only a row that was skipped has null.")
    errors: list[RowError] | None = Field(None, description="With `bad_rows=skip`: why each such row was.")

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each explanation, and columns such as `text` and `contributions.size`."""
        return frame_of(columns_of(self.explanations))


@dataclass(frozen=True)
class _Leaf:
    """What is the same for every row that ends in a leaf."""

    id: int
    path: list[int]
    regions: dict[int, Region]
    features: list[int]
    formula: Formula | None

    @classmethod
    def of(cls, tree: Tree, leaf: int) -> "_Leaf":
        path = tree.nodes.path(leaf)
        return cls(leaf, path, regions_of(tree.nodes, leaf), features_used(tree, leaf), tree.leaf_model.formula(leaf))


def explain(record: TreeRecord, source: Source, options: ExplainOptions, context: Context) -> Explanations:
    """Explain each row's answer, and if the options say what is desired, find the changes that would give it."""
    return explain_routed(record, Routed.row_by_row(record.tree, source, options, context.limits), options, context)


def explain_routed(record: TreeRecord, routed: Routed, options: ExplainOptions, context: Context) -> Explanations:
    """`explain`, for a caller that needs the table too."""
    tree = record.tree
    limits = context.limits
    goal = _goal(tree, options)
    toward = _toward(tree, options)
    locked = locked_features(tree, options.locked)
    limits.check_work("explain_rows", routed.table.rows, "The request", "Send fewer at once")
    limits.check_reply(_reply_values(tree, routed), "Send fewer rows")
    search = Counterfactuals(tree, goal, locked) if goal else None
    answers = answers_for_intervals(tree, routed)
    is_met = goal.is_met(answers.outcomes) if goal else None
    columns = {index: routed.columns[index].values for index in tree.used if routed.table.rows}
    terms = term_values(tree, columns, routed.table.rows)
    leaves = {leaf: _Leaf.of(tree, leaf) for leaf in np.unique(answers.leaves).tolist()}
    attributed = attributions(tree, columns, answers, terms)
    ends = intervals_of(tree, answers, options.level)

    def explain_row(position: int, leaf: int, line: int) -> Explanation:
        context.progress("explaining", position / routed.table.rows)
        row = {index: float(column[position]) for index, column in columns.items()}
        found = None
        if search and is_met is not None:
            found = [] if is_met[line] else [_counterfactual(routed, row, option) for option in search.options(row)]
        explanation = _explanation(
            tree, leaves[leaf], answers.outcomes, line, row, terms[position], attributed[position]
        )
        interval = None if ends is None else Interval(options.level, *ends[position].tolist())
        explanation = _with_cells_as_sent(explanation, routed, row)
        flags = explanation.flags + _place_flags(tree, routed, position)
        explanation = replace(explanation, interval=interval, counterfactuals=found, flags=flags)
        predicted = int(answers.outcomes.winners[line]) if tree.classes else None
        reasons = reasons_toward(explanation.effects, predicted if toward is None else toward)
        working = tree.card_leaves.working(explanation.effects or []) if options.working and tree.scorecard else None
        return replace(explanation, reasons=reasons, working=working)

    each = map(explain_row, range(routed.table.rows), answers.leaves.tolist(), answers.lines.tolist())
    explanations = list(limits.within_reply(each, "Send fewer rows"))
    if notice := why_no_interval(tree, options.level):
        routed.table.notices.extend([notice])
    return Explanations(
        tree_id=record.id,
        explanations=with_gaps(explanations, routed.skipped.is_answered if routed.skipped else None),
        errors=routed.skipped.errors if routed.skipped else None,
        warnings=list(routed.table.notices),
    )


def _reply_values(tree: Tree, routed: Routed) -> int:
    nodes = tree.nodes
    listed = np.diff(nodes.code_starts)
    leaves, counts = np.unique(routed.answers.leaves, return_counts=True)
    in_formula = tree.leaf_model.count_formula_values() // len(nodes.leaves)
    anywhere = 20 + len(tree.classes) + in_formula + 8 * len(tree.used) * bool(tree.scorecard)
    per_leaf = [anywhere + int((7 + listed[nodes.path(leaf)]).sum()) for leaf in leaves.tolist()]
    return int(counts @ np.array(per_leaf, dtype=int))


def _goal(tree: Tree, options: ExplainOptions) -> Goal | None:
    """What the caller desires, if anything."""
    unfit = ["desired_min", "desired_max"] if tree.classes else ["desired", "min_probability"]
    remedy = "desired" if tree.classes else "desired_min or desired_max"
    options.refuse(unfit, f"to {tree.task}, which takes {remedy}")
    if options.desired is not None:
        return Goal(_class_index(tree, options.desired, "desired"), min_probability=options.min_probability)
    if options.min_probability is not None:
        detail = f"The option min_probability needs a class. Set desired to one of {quote_some(tree.class_names)}."
        raise InvalidInput("missing_option", detail)
    if options.desired_min is None and options.desired_max is None:
        return None
    low = -math.inf if options.desired_min is None else options.desired_min
    high = math.inf if options.desired_max is None else options.desired_max
    if low > high:
        raise InvalidInput("conflicting_options", "desired_min is above desired_max. Swap them.")
    return Goal(low=low, high=high)


def _toward(tree: Tree, options: ExplainOptions) -> int | None:
    """The class that all rows' reasons are to push toward, if the caller names one."""
    if not tree.classes:
        options.refuse(["toward"], "to regression, whose reasons go both ways")
    if not tree.scorecard:
        options.refuse(["toward"], "to a tree that is no scorecard, since only a scorecard has reasons")
    return None if options.toward is None else _class_index(tree, options.toward, "toward")


def _class_index(tree: Tree, label: Label, option: str) -> int:
    """With `positive`, a value of the target stands for the class that it falls in."""
    classes = ColumnSchema(tree.target.name, "categorical", tree.classes)
    if tree.positive is None or known_code(classes, label_text(label)) is not None:
        return find_label(classes, label, option)
    return int(tree.target.categories[find_label(tree.target, label, option)] in tree.positive)


def _explanation(
    tree: Tree,
    leaf: _Leaf,
    outcomes: Outcomes,
    line: int,
    row: Cells,
    terms: Floats,
    attribution: Attribution,
) -> Explanation:
    """For a row that ends in `leaf`, and whose answer is on a line of `outcomes`. It has yet no interval."""
    prediction = tree.prediction(line, outcomes)
    winner = int(outcomes.winners[line])
    value = float(outcomes.values[line, winner])
    probability = value if tree.classes else None
    return Explanation(
        prediction=prediction,
        probabilities=tree.by_class(outcomes.values[line]),
        leaf_id=leaf.id,
        rows=int(tree.nodes.rows[leaf.id]),
        path=[condition_into(tree, node, row) for node in leaf.path[1:]],
        text=sentence(tree, leaf.id, leaf.regions, row=row, answer=prediction, probability=probability),
        formula=leaf.formula,
        term_values=terms.tolist(),
        interval=None,
        baseline=attribution.baseline,
        contributions=attribution.contributions,
        flags=[flag for index in leaf.features if (flag := _flag(tree.features[index], row[index]))],
        counterfactuals=None,
        effects=tree.leaf_model.effects(leaf.id, row),
    )


def reasons_toward(effects: list[Effect] | None, class_index: int | None) -> list[Effect] | None:
    """Those of a card's effects that push toward a class, in their order. An amount has no class, and keeps them all.

    A card's total is the log-odds of its second class, so what lowers it speaks for the first.
    """
    if effects is None or class_index is None:
        return effects
    direction = 1 if class_index else -1
    return [effect for effect in effects if direction * effect.effect > 0]


def _with_cells_as_sent(explanation: Explanation, routed: Routed, row: Cells) -> Explanation:
    """The tree can't name a category that it never saw, but the table that was sent can."""
    unseen = {flag.column for flag in explanation.flags if flag.code == "unseen_category"}
    if not explanation.effects or not unseen:
        return explanation
    sent = {column.name: column.schema.show(row[at]) for at, column in routed.columns.items() if column.name in unseen}
    effects = [replace(each, value=sent.get(each.feature or "", each.value)) for each in explanation.effects]
    return replace(explanation, effects=effects)


def _place_flags(tree: Tree, routed: Routed, position: int) -> list[Flag]:
    """One flag, under the place's name, for a row that it can't locate."""
    if (unplaced := routed.unplaced) is None:
        return []
    kinds: dict[FlagCode, Bools] = {
        "out_of_range": unplaced.far,
        "unseen_category": unplaced.unknown,
        "missing_value": unplaced.blank,
    }
    return [Flag(code, tree.card_leaves.place_name) for code, rows in kinds.items() if rows[position]]


def _flag(feature: Feature, value: float) -> Flag | None:
    if math.isnan(value):
        return Flag("missing_value", feature.name)
    if feature.schema.type == "categorical":
        return Flag("unseen_category", feature.name) if value >= len(feature.schema.categories) else None
    is_within = feature.low is not None and feature.high is not None and feature.low <= value <= feature.high
    return None if is_within else Flag("out_of_range", feature.name)


def _counterfactual(routed: Routed, row: Cells, option: Option) -> Counterfactual:
    changes = []
    for index, value in option.changes.items():
        schema = routed.columns[index].schema
        before = None if math.isnan(row[index]) else schema.show(row[index])
        after = _BLANK if math.isnan(value) else schema.show(value)
        changes.append(Change(feature=schema.name, from_=before, to=after))
    return Counterfactual(option.leaf, option.prediction, option.probability, changes)
