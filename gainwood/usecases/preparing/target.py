"""From a table and the target options to the dataset that scans and fits learn from."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from gainwood.arrays import Bools, Floats, Ints
from gainwood.errors import InvalidInput, Remedy, counted, quote, quote_some, suggest
from gainwood.fitting.dataset import Dataset, tie_order
from gainwood.limits import Limits
from gainwood.model.families import Criterion, Task
from gainwood.storage.stored import Excluded
from gainwood.table.cells.text import Label, label_text
from gainwood.table.options import PartOptions
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.table import Table
from gainwood.table.types.categories import known_code
from gainwood.threads import parallel_map
from gainwood.usecases.checks.counts import note_possible_counts
from gainwood.usecases.checks.identifiers import note_repeated_identifiers
from gainwood.usecases.checks.outliers import note_odd_targets
from gainwood.usecases.preparing.directions import DirectionOptions, find_directions
from gainwood.usecases.preparing.features import choose_features, with_place
from gainwood.usecases.preparing.places import PlaceOptions
from gainwood.usecases.preparing.rows import (
    Cases,
    ClusterOptions,
    EventOptions,
    cluster_codes,
    events_and_others,
    find_roles,
    per_exposure,
    times_of,
    usable_rows,
    without_words,
)

_MOST_WHOLE_CLASSES = 10
_MOST_CLASSES_WITH_NUMBERS = 30
_ROLES = ("target", "weight", "frequency", "out_of", "exposure", "cluster")
TARGET_BOUNDS = ("target_min", "target_max")
_MOST_TOTALS = 3
_PROBE_ROWS = 1_000
_STARTS_AS_AN_AMOUNT = re.compile(r"[^0-9A-Za-z]{0,4}(?:Rs\.? ?)?\d")


class TargetOptions(DirectionOptions, ClusterOptions, PartOptions, EventOptions):
    target: str | None = Field(None, description="The column to predict.")
    features: list[str] | None = Field(None, min_length=1, description="The columns to use. Default: all others.")
    ignore: list[str] = Field([], description="Columns to leave out.")
    positive: list[Label] | None = Field(
        None, min_length=1, max_length=10_000, description="The target becomes true for these values, else false."
    )
    target_min: float | None = Field(
        None, allow_inf_nan=False, description="Rows whose target is below this, in its own unit, are left out."
    )
    target_max: float | None = Field(
        None, allow_inf_nan=False, description="Rows whose target is above this, in its own unit, are left out."
    )
    task: Literal["auto", "classification", "regression"] = Field(
        "auto", description="Whether the target holds classes or amounts. `auto` decides from its values."
    )
    criterion: Criterion | None = Field(
        None, description="The impurity. Default: gini for trees, entropy for scans, squared_error for regression."
    )


@dataclass(frozen=True)
class Prepared:
    data: Dataset
    target: ColumnSchema  # as sent, before `positive`
    positive: list[Label] | None
    roles: dict[str, str]  # the column that each of `weight`, `cluster` and their like names
    excluded: list[Excluded]
    found_parts: frozenset[str]  # the features that nobody named, which a tree keeps only if it uses them
    rows: Ints  # for each row of `data`, the table's row
    unused: list[Column]  # the columns with no role, in the rows of `data`


def prepare(
    table: Table,
    options: TargetOptions,
    limits: Limits,
    time: str | None = None,
    prefers_amounts: bool = False,
    place: PlaceOptions | None = None,
) -> Prepared:
    """Find the target, the features and the columns with other roles, and keep the rows that count.

    With `prefers_amounts`, a target of more than two numbers is an amount, however few they are.
    `place` is for a model that can have one.
    """
    if options.target is None:
        raise InvalidInput("missing_option", "The option target is required. Name the column to predict.")
    named = {option: getattr(options, option) for option in _ROLES}
    roles = find_roles(table, named | {"time": time})
    cases, target = (
        _events(table, roles, options) if "out_of" in roles else _target(table, roles, options, prefers_amounts)
    )
    if "exposure" in roles:
        cases, target = per_exposure(table, roles["exposure"], cases, target)
    positive = _positive_labels(target, options.positive, limits)

    # Time alone may also be a feature, since a later price may well be a higher one.
    taken = {name: option for option, name in roles.items() if option != "time"}
    chosen = choose_features(table, options.features, options.ignore, taken, cases, bool(options.find_parts), limits)
    place_columns = None
    if place is not None:
        chosen, place_columns = with_place(
            table, chosen, place, _kept_apart(table, options), bool(options.find_parts), limits
        )
    used = [
        table.as_feature(name) if name in chosen.found_parts else table.use_as_feature(name)
        for name in sorted([*chosen.names, *chosen.found_parts], key=tie_order)
    ]
    features = parallel_map(cases.pick_column, used, table.rows * len(used))
    for feature in features:
        remedy = "Merge categories, or list the column in ignore"
        limits.check_work("categories", len(feature.schema.categories), f"Column {quote(feature.name)}", remedy)
    data = Dataset.of(features, as_outcome(target, positive), cases.weights, cases.frequency)
    data = replace(
        data, exposure=cases.exposure, place=place_columns, direction_by_name=find_directions(table, options, data)
    )
    if not data.classes:
        note_odd_targets(data, cases.rows, table.notices)
    if cases.weights is None:
        note_possible_counts(data, table.notices)
    if "cluster" in roles:
        data = replace(data, cluster=cluster_codes(table, roles["cluster"], cases))
    elif "time" not in roles:
        note_repeated_identifiers(table, cases, {*roles.values(), *table.parts})
    if "time" in roles:
        data = replace(data, time=times_of(table, roles["time"], cases))
    has_role = {*roles.values(), *chosen.names, *table.parts}
    unused = [
        Column(each.schema, cases.pick(each.values)) for name, each in table.columns.items() if name not in has_role
    ]
    found_parts = frozenset(chosen.found_parts)
    return Prepared(data, target.schema, positive, roles, chosen.excluded, found_parts, cases.rows, unused)


def _kept_apart(table: Table, options: TargetOptions) -> set[str]:
    """The columns with a direction, which a place that is found unaided may not take from them."""
    return {table.match(name) or name for name in (*options.increasing, *options.decreasing)}


def _target(table: Table, roles: dict[str, str], options: TargetOptions, prefers_amounts: bool) -> tuple[Cases, Column]:
    """The rows that count, and their target as classes or amounts."""
    name = roles["target"]
    task = _stated_task(options)
    if task is None and prefers_amounts and _has_several_numbers(table.columns[name]):
        task = "regression"
    if task == "classification" or (task is None and _look_like_labels(table.columns[name])):
        table.keep_as_typed(name)
    column = table.as_numbers(name) if task == "regression" else table.columns[name]
    is_amount = task == "regression" or (task is None and bool(column.strays) and not _are_few_and_whole(column))
    column = table.accept(name, without_words(column) if is_amount else column, allow_strays=False)
    cases = usable_rows(table, column, roles.get("weight"), roles.get("frequency"))
    if (task or _evident_task(table, name, cases)) == "classification":
        options.refuse(TARGET_BOUNDS, "to a target of classes, unless you set task to regression")
        return cases, cases.pick_column(table.use_as_categories(name))
    if options.given(TARGET_BOUNDS):
        cases = cases.among(within_bounds(table, name, cases.pick(column.values), options))
    kept = cases.pick_column(column)
    if not cases.is_whole_table:  # a value that is left out can't be too large
        column = replace(column, values=np.where(np.isin(np.arange(table.rows), cases.rows), column.values, np.nan))
    table.check_amounts(name, column)
    return cases, kept


def within_bounds(table: Table, name: str, values: Floats, options: TargetOptions) -> Bools:
    """Which of a target's values lie from `target_min` to `target_max`. It warns of the others."""
    low = -np.inf if options.target_min is None else options.target_min
    high = np.inf if options.target_max is None else options.target_max
    if low > high:
        raise InvalidInput("conflicting_options", "The option target_min is above target_max. Swap them.")
    stays = (values >= low) & (values <= high)
    bounds = " and ".join(options.given(TARGET_BOUNDS))
    if not stays.any():
        span = f"{quote(name)} runs from {values.min():g} to {values.max():g}"
        raise InvalidInput("no_usable_rows", f"No row is within {bounds}: {span}. Give bounds in that unit.")
    if not stays.all():
        message = f"Column {quote(name)} is beyond {bounds} in {counted(int((~stays).sum()), 'row')}, left out."
        table.notices.add("target_out_of_range", message, name)
    return stays


def _has_several_numbers(column: Column) -> bool:
    return column.schema.type == "numeric" and len(np.unique(column.values[~np.isnan(column.values)])) > 2


def _are_few_and_whole(column: Column) -> bool:
    return _few_whole_numbers(column.values[~np.isnan(column.values)]) is not None


def _events(table: Table, roles: dict[str, str], options: TargetOptions) -> tuple[Cases, Column]:
    """The cases of a table whose target counts events, and whether each is one."""
    options.refuse(
        ["frequency", "exposure", "positive", *TARGET_BOUNDS],
        "beside out_of, by which the target counts events among cases",
    )
    if _stated_task(options) == "regression":
        options.refuse(["out_of"], "to regression, since each case is an event or not")
    cases, is_event = events_and_others(table, roles["target"], roles["out_of"], roles.get("weight"))
    return cases, Column(ColumnSchema(roles["target"], "categorical", (False, True)), is_event)


def _stated_task(options: TargetOptions) -> Task | None:
    """The task that the options ask for, if any does. They must agree."""
    asked_by: dict[Task, str] = {}
    if options.task != "auto":
        asked_by[options.task] = f"task={options.task}"
    if options.criterion:
        task: Task = "regression" if options.criterion == "squared_error" else "classification"
        asked_by[task] = f"criterion={options.criterion}"
    if options.positive:
        asked_by["classification"] = "positive"
    if options.exposure is not None:
        asked_by["regression"] = "exposure"
    if len(asked_by) > 1:
        cause = f"{asked_by['classification']} is for classification, but {asked_by['regression']} is for regression."
        raise InvalidInput("conflicting_options", f"{cause} Leave one out.")
    return next(iter(asked_by), None)


def _look_like_labels(column: Column) -> bool:
    """Whether a column of quantities, times or months is better predicted as classes: months, or a few whole ones."""
    if not column.is_respelled:
        return False
    return column.schema.type == "date" or _are_few_and_whole(column)


def _few_whole_numbers(values: Floats) -> Floats | None:
    """The distinct values, if they are whole, and few enough to be classes. The first rows show most of them."""
    distinct = np.unique(values[:_PROBE_ROWS])
    if len(distinct) <= _MOST_WHOLE_CLASSES:
        distinct = np.union1d(distinct, values[np.isin(values, distinct, invert=True)])
    return distinct if len(distinct) <= _MOST_WHOLE_CLASSES and not (distinct % 1).any() else None


def _note_amounts_as_classes(table: Table, column: Column) -> None:
    """Warn of a target of many classes that each hold a number, since it is likelier an amount that wasn't read."""
    labels = column.schema.categories
    with_number = [label for label in labels if _STARTS_AS_AN_AMOUNT.match(label_text(label))]
    if len(labels) > _MOST_CLASSES_WITH_NUMBERS and 2 * len(with_number) > len(labels):
        cause = f"The target {quote(column.name)} has {len(labels):,} classes that look like amounts"
        remedy = "To predict an amount, write each as one number in one unit, and list other texts in missing_values."
        table.notices.add("amounts_as_classes", f"{cause}, such as {quote_some(with_number)}. {remedy}", column.name)


def _evident_task(table: Table, name: str, cases: Cases) -> Task:
    """The task that the target's cells suggest: text and a few whole numbers are classes, and the rest amounts."""
    column = table.columns[name]
    if column.schema.type == "categorical":
        _note_amounts_as_classes(table, column)
        return "classification"
    if column.schema.type == "date":
        detail = f"The target {quote(name)} holds dates. Predict a number of days, or set task to classification."
        raise InvalidInput("invalid_target", detail)
    values = cases.pick(column.values)
    classes = _few_whole_numbers(values)
    if classes is None:
        return "regression"
    if len(classes) > 2:
        message = f"The {len(classes)} whole numbers in {quote(name)} were taken as classes."
        message += " If they are amounts, set task to regression."
        as_amounts = Remedy("They are amounts", {"task": "regression"})
        table.notices.add("numbers_as_classes", message, name, *_as_events(table, column, len(classes)), as_amounts)
    return "classification"


def _as_events(table: Table, target: Column, distinct: int) -> list[Remedy]:
    """One for each column that could count the cases of which the target counts events, the largest first.

    A target whose values repeat, as a rating's do, counts nothing.
    """
    if 2 * distinct <= table.rows:
        return []
    numbers = (column for column in table.columns.values() if column.schema.type == "numeric" and column is not target)
    whole = (column for column in numbers if np.ptp(column.values) and not (column.values % 1).any())
    totals = sorted(
        (each for each in whole if (each.values >= target.values).all()), key=lambda each: -each.values.max()
    )
    names = [column.name for column in totals[:_MOST_TOTALS]]
    return [Remedy(f"Count {quote(target.name)} out of {quote(name)}", {"out_of": name}) for name in names]


def _positive_labels(target: Column, named: list[Label] | None, limits: Limits) -> list[Label] | None:
    """The target's values that `positive` names, as the target spells them. Without it, each value is a class."""
    values = target.schema.categories
    subject = f"The target {quote(target.name)}"
    if named is None:
        limits.check_work("classes", len(values), subject, "Merge classes, or set positive or task")
        return None
    limits.check_work("categories", len(values), subject, "Merge values")
    return [values[code] for code in sorted({find_label(target.schema, label, "positive") for label in named})]


def as_outcome(target: Column, positive: list[Label] | None) -> Column:
    """What the tree predicts: the target itself, or whether it is among the `positive` values."""
    if positive is None:
        return target
    is_positive = np.isin(target.values, [target.schema.codes.get(label_text(label), -1) for label in positive])
    return Column(replace(target.schema, categories=(False, True)), is_positive.astype(float))


def find_label(schema: ColumnSchema, label: Label, option: str) -> int:
    """The code of the class that an option names."""
    text = label_text(label)
    if (code := known_code(schema, text)) is not None:
        return code
    detail = f"{quote(text)}, which {option} names, never occurs in {quote(schema.name)}. {suggest(text, schema.codes)}"
    raise InvalidInput("unknown_class", detail)
