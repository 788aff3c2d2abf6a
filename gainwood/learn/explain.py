"""Why each row gets its prediction, and what would change it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from gainwood.arrays import Bools
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.exports.record import TreeRecord
from gainwood.learn.context import Context, Result
from gainwood.learn.routing import Routed
from gainwood.learn.target import find_label
from gainwood.measures.inequality import Interval
from gainwood.table.conform import known_code
from gainwood.table.options import ReadOptions
from gainwood.table.schema import ColumnSchema
from gainwood.table.source import Source
from gainwood.table.text import Label, fold_name, label_text
from gainwood.tree.conditions import Condition, condition_into, regions_of, sentence
from gainwood.tree.counterfactuals import Counterfactuals, Option
from gainwood.tree.explain import contributions, interval
from gainwood.tree.features import Feature
from gainwood.tree.model import Tree


class ExplainOptions(ReadOptions):
    desired: Label | None = Field(None, description="A class: ask what changes would give it.")
    desired_min: float | None = Field(None, description="Regression: ask what changes would give at least this.")
    desired_max: float | None = Field(None, description="Regression: ask what changes would give at most this.")
    locked: list[str] = Field([], description="Features that no change may touch.")


@dataclass(frozen=True)
class Flag:
    code: Literal["missing_value", "unseen_category", "out_of_range"]
    column: str


class Change(BaseModel, serialize_by_alias=True, validate_by_name=True):
    feature: str
    from_: Label | None = Field(alias="from")
    to: Label


@dataclass(frozen=True)
class Counterfactual:
    leaf_id: int
    prediction: Label
    changes: list[Change]


@dataclass(frozen=True)
class Explanation:
    prediction: Label
    probabilities: dict[str, float] | None
    leaf_id: int
    rows: int
    path: list[Condition]
    text: str
    interval: Interval | None
    baseline: float
    contributions: dict[str, float]
    flags: list[Flag]
    counterfactuals: list[Counterfactual] | None


class Explanations(Result):
    tree_id: str
    explanations: list[Explanation]


def explain(record: TreeRecord, source: Source, options: ExplainOptions, context: Context) -> Explanations:
    """Explain each row's answer, and if the options say what is desired, find the changes that would give it."""
    tree = record.tree
    limits = context.limits
    is_wanted = _wanted(tree, options)
    locked = {_feature_index(tree, name) for name in options.locked}
    routed = Routed.of(tree, source, options, limits)
    limits.check_work("explain_rows", routed.table.rows, "The request", "Send fewer at once")
    limits.check_reply(_reply_values(tree, routed), "Send fewer rows")
    search = None
    if is_wanted is not None:
        search = Counterfactuals(tree, is_wanted, locked)

    explanations = []
    for position, leaf in enumerate(routed.answers.leaves.tolist()):
        context.progress("explaining", position / routed.table.rows)
        row = {index: float(column.values[position]) for index, column in routed.columns.items()}
        found = None
        if search and is_wanted is not None:
            found = [] if is_wanted[leaf] else [_counterfactual(tree, routed, row, o) for o in search.options(row)]
        explanations.append(_explanation(tree, leaf, row, found))
    if not tree.classes and tree.interval_scale is None:
        routed.table.notices.add(
            "no_interval", "Intervals are null: they need a tree fitted with folds on 9 rows or more."
        )
    return Explanations(tree_id=record.id, explanations=explanations, warnings=list(routed.table.notices))


def _reply_values(tree: Tree, routed: Routed) -> int:
    nodes = tree.nodes
    listed = np.diff(nodes.code_starts)
    leaves, counts = np.unique(routed.answers.leaves, return_counts=True)
    per_leaf = [20 + len(tree.classes) + int((7 + listed[nodes.path(leaf)]).sum()) for leaf in leaves.tolist()]
    return int(counts @ np.array(per_leaf, dtype=int))


def _wanted(tree: Tree, options: ExplainOptions) -> Bools | None:
    """For each node, whether it predicts what the caller desires."""
    unfit = ["desired_min", "desired_max"] if tree.classes else ["desired"]
    remedy = "desired" if tree.classes else "desired_min or desired_max"
    options.refuse(unfit, f"to {tree.task}, which takes {remedy}")
    if options.desired is not None:
        wanted: Bools = tree.winners == _class_index(tree, options.desired)
        return wanted
    low, high = options.desired_min, options.desired_max
    if low is None and high is None:
        return None
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if low > high:
        raise InvalidInput("conflicting_options", "desired_min is above desired_max. Swap them.")
    return (tree.nodes.values[:, 0] >= low) & (tree.nodes.values[:, 0] <= high)


def _class_index(tree: Tree, label: Label) -> int:
    """With `positive`, a value of the target stands for the class that it falls in."""
    classes = ColumnSchema(tree.target.name, "categorical", tree.classes)
    if tree.positive is None or known_code(classes, label_text(label)) is not None:
        return find_label(classes, label, "desired")
    return int(tree.target.categories[find_label(tree.target, label, "desired")] in tree.positive)


def _feature_index(tree: Tree, name: str) -> int:
    names = [feature.name for feature in tree.features]
    for spelling, known in ((name, names), (fold_name(name), list(map(fold_name, names)))):
        if known.count(spelling) == 1:
            return known.index(spelling)
    detail = f"The tree has no feature {quote(name)}, which locked names. {suggest(name, names)}"
    raise InvalidInput("unknown_column", detail)


def _explanation(tree: Tree, leaf: int, row: dict[int, float], found: list[Counterfactual] | None) -> Explanation:
    baseline, moves = contributions(tree, leaf)
    return Explanation(
        prediction=tree.prediction(leaf),
        probabilities=tree.by_class(tree.shares[leaf]),
        leaf_id=leaf,
        rows=int(tree.nodes.rows[leaf]),
        path=[condition_into(tree, node) for node in tree.nodes.path(leaf)[1:]],
        text=sentence(tree, leaf, regions_of(tree, leaf), {index for index in row if math.isnan(row[index])}),
        interval=interval(tree, leaf),
        baseline=baseline,
        contributions=moves,
        flags=[flag for index, value in row.items() if (flag := _flag(tree.features[index], value))],
        counterfactuals=found,
    )


def _flag(feature: Feature, value: float) -> Flag | None:
    if math.isnan(value):
        return Flag("missing_value", feature.name)
    if feature.schema.type == "categorical":
        return Flag("unseen_category", feature.name) if value >= len(feature.schema.categories) else None
    is_within = feature.low is not None and feature.high is not None and feature.low <= value <= feature.high
    return None if is_within else Flag("out_of_range", feature.name)


def _counterfactual(tree: Tree, routed: Routed, row: dict[int, float], option: Option) -> Counterfactual:
    changes = []
    for index, value in option.changes.items():
        schema = routed.columns[index].schema
        before = None if math.isnan(row[index]) else schema.show(row[index])
        changes.append(Change(feature=schema.name, from_=before, to=schema.show(value)))
    return Counterfactual(option.leaf, tree.prediction(option.leaf), changes)
