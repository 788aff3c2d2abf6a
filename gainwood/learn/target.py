"""From a table and the target options to the dataset that scans and fits learn from."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.learn.rows import complete_rows
from gainwood.limits import Limits
from gainwood.table.conform import known_code
from gainwood.table.options import ReadOptions
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.table import Table
from gainwood.table.text import Label, label_text
from gainwood.threads import parallel_map
from gainwood.tree.dataset import Criterion, Dataset, tie_order
from gainwood.tree.record import Excluded

_MOST_WHOLE_CLASSES = 10
_FEWEST_IDENTIFIERS = 20
_YEARS = range(1800, 2101)


class TargetOptions(ReadOptions):
    target: str | None = Field(None, description="The column to predict.")
    features: list[str] | None = Field(None, min_length=1, description="The columns to use. Default: all others.")
    ignore: list[str] = Field([], description="Columns to leave out.")
    weight: str | None = Field(None, description="A column of weights, zero or more.")
    positive: list[Label] | None = Field(
        None, min_length=1, max_length=10_000, description="The target becomes true for these values, else false."
    )
    task: Literal["auto", "classification", "regression"] = "auto"
    criterion: Criterion | None = Field(
        None, description="Default: gini for trees, entropy for scans, squared_error for regression."
    )


@dataclass(frozen=True)
class Prepared:
    data: Dataset
    target: ColumnSchema  # as sent, before `positive`
    positive: list[Label] | None
    weight: str | None
    excluded: list[Excluded]


def prepare(table: Table, options: TargetOptions, limits: Limits) -> Prepared:
    if options.target is None:
        raise InvalidInput("missing_option", "The option target is required. Name the column to predict.")
    name = table.find(options.target, "target")
    weight = None if options.weight is None else table.find(options.weight, "weight")
    if weight == name:
        raise InvalidInput("conflicting_options", f"Column {quote(name)} is both target and weight. Choose another.")
    kept, weights = usable_rows(table, table.use(name, allow_strays=False), weight)
    is_classes = _classifies(table, name, kept, options)
    sent = (table.use_as_categories(name) if is_classes else table.use_as_amounts(name)).of_rows(kept)
    positive, subject = None, f"The target {quote(name)}"
    if options.positive is None:
        limits.check_work("classes", len(sent.schema.categories), subject, "Merge classes, or set positive or task")
    else:
        limits.check_work("categories", len(sent.schema.categories), subject, "Merge values")
        codes = {find_label(sent.schema, label, "positive") for label in options.positive}
        positive = [sent.schema.categories[code] for code in sorted(codes)]
    target = as_outcome(sent, positive)

    names, excluded = _choose_features(table, options, {name: "target", weight: "weight"}, kept)
    used = [table.use(name) for name in sorted(names, key=tie_order)]
    features = parallel_map(lambda column: column.of_rows(kept), used, table.rows * len(used))
    for feature in features:
        subject, remedy = f"Column {quote(feature.name)}", "Merge categories, or list the column in ignore"
        limits.check_work("categories", len(feature.schema.categories), subject, remedy)
    data = Dataset([f.schema for f in features], [f.values for f in features], target.schema, target.values, weights)
    return Prepared(data, sent.schema, positive, weight, excluded)


def usable_rows(table: Table, target: Column, weight: str | None) -> tuple[Bools, Floats | None]:
    """A labelled row whose weight is missing is a fault in the table, and not ours to pass over."""
    if weight is not None:
        unweighed = np.isnan(table.use_as_weights(weight).values) & ~np.isnan(target.values)
        if unweighed.any():
            place = table.raw.place(weight, int(unweighed.argmax()))
            raise InvalidInput("invalid_weight", f"{place}: the weight is missing. Fill it in; 0 drops the row.")
    return complete_rows(table, [target], weight)


def as_outcome(target: Column, positive: list[Label] | None) -> Column:
    if positive is None:
        return target
    is_positive = np.isin(target.values, [target.schema.codes.get(label_text(label), -1) for label in positive])
    return Column(replace(target.schema, categories=(False, True)), is_positive.astype(float))


def find_label(schema: ColumnSchema, label: Label, option: str) -> int:
    if (code := known_code(schema, label_text(label))) is not None:
        return code
    text = label_text(label)
    detail = f"{quote(text)}, which {option} names, never occurs in {quote(schema.name)}. {suggest(text, schema.codes)}"
    raise InvalidInput("unknown_class", detail)


def _classifies(table: Table, name: str, kept: Bools, options: TargetOptions) -> bool:
    wishes = {
        f"task={options.task}": None if options.task == "auto" else options.task == "classification",
        f"criterion={options.criterion}": options.criterion and options.criterion != "squared_error",
        "positive": options.positive and True,
    }
    stated = {bool(wish): option for option, wish in wishes.items() if wish is not None}
    if len(stated) > 1:
        detail = f"{stated[True]} is for classification, but {stated[False]} is for regression. Leave one out."
        raise InvalidInput("conflicting_options", detail)
    column = table.columns[name]
    if stated or column.schema.type == "categorical":
        return False not in stated
    if column.schema.type == "date":
        detail = f"The target {quote(name)} holds dates. Predict a number of days, or set task to classification."
        raise InvalidInput("invalid_target", detail)
    values = column.values[kept]
    if (values != np.floor(values)).any() or (count := len(np.unique(values))) > _MOST_WHOLE_CLASSES:
        return False
    if count > 2:
        message = f"The {count} whole numbers in {quote(name)} were taken as classes."
        table.notices.add("numbers_as_classes", f"{message} If they are amounts, set task to regression.", name)
    return True


def _choose_features(
    table: Table, options: TargetOptions, taken: dict[str | None, str], kept: Bools
) -> tuple[list[str], list[Excluded]]:
    taken = {table.find(name, "ignore"): "ignore" for name in options.ignore} | taken
    if options.features is not None:
        names = list(dict.fromkeys(table.find(name, "features") for name in options.features))
        if clash := next((name for name in names if name in taken), None):
            detail = f"Column {quote(clash)} is named by both features and {taken[clash]}. Keep one."
            raise InvalidInput("conflicting_options", detail)
        return names, []
    reasons = {name: _reason_to_exclude(table, name, kept) for name in table.names if name not in taken}
    excluded = [Excluded(name, reason) for name, reason in reasons.items() if reason]
    for entry in excluded:
        why = "is empty" if entry.reason == "empty" else "identifies rows"
        message = f"Column {quote(entry.column)} {why}, so it was left out. To use it, name it in features."
        table.notices.add("column_excluded", message, entry.column)
    if len(excluded) == len(reasons):
        why = f"{quote(excluded[0].column)} is empty or identifies rows" if excluded else "there is no other column"
        detail = f"Nothing is left to predict from: {why}. Add a column, or name the ones to use in features."
        raise InvalidInput("no_features", detail)
    return [name for name, reason in reasons.items() if not reason], excluded


def _reason_to_exclude(table: Table, name: str, kept: Bools) -> Literal["empty", "identifier"] | None:
    column = table.columns[name]
    filled = table.rows - column.missing_count
    if table.error_in(name):
        return None
    if column.missing_count and np.isnan(column.values[kept]).all():
        return "empty"
    if filled < _FEWEST_IDENTIFIERS or column.schema.type == "date":
        return None
    if column.schema.type == "categorical":
        return "identifier" if 2 * len(column.schema.categories) > filled else None
    return "identifier" if _counts_rows(column.values, filled) else None


def _counts_rows(values: Floats, filled: int) -> bool:
    """Consecutive whole numbers in any order, unless they are years."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if high - low + 1 != filled or (_YEARS[0] <= low and high <= _YEARS[-1]):
        return False
    return np.array_equal(np.sort(values)[:filled], np.floor(low) + np.arange(filled))
