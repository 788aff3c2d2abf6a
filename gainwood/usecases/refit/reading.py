"""Reading a table to refit a card on: as the card reads any rows, but with room for new categories and columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gainwood.errors import InvalidInput, quote, quote_some
from gainwood.fitting.dataset import Dataset, PlaceColumns
from gainwood.limits import Limits
from gainwood.model.tree import Tree
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.text import label_text
from gainwood.table.options import PartOptions, ReadOptions
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.usecases.checks.outliers import note_odd_targets
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.preparing.directions import DirectionOptions, find_directions
from gainwood.usecases.preparing.labelled import read_outcome
from gainwood.usecases.preparing.routing import add_parts
from gainwood.usecases.preparing.rows import cluster_codes, times_of
from gainwood.usecases.preparing.target import TARGET_BOUNDS, Prepared, within_bounds
from gainwood.usecases.refit.edits import Edits
from gainwood.usecases.refit.options import RefitOptions

_BY_COLUMN = ("numeric", "categorical", "ordered", "missing_by_column", "recode")


def read_table(source: Source, tree: Tree, stored: FitOptions, options: RefitOptions, limits: Limits) -> Table:
    """With the card's own reading options where none are given, as far as they suit this table."""
    given: dict[str, Any] = {name: getattr(options, name) for name in options.given(ReadOptions.model_fields)}
    inherited = {name: getattr(stored, name) for name in ReadOptions.model_fields if name not in _BY_COLUMN}
    reading = PartOptions.model_construct({*given}, **inherited | given)
    reading.missing_values = [*tree.missing_values, *options.missing_values]
    table = source.read(reading, limits)
    retyped = {*options.numeric, *options.categorical, *options.ordered}
    for name in (name for name in _BY_COLUMN if name not in given):
        setting = getattr(stored, name)
        columns = [column for column in setting if table.match(column) and column not in retyped]
        setattr(
            reading, name, {column: setting[column] for column in columns} if isinstance(setting, dict) else columns
        )
    table = Table(table.sent, reading)
    add_parts(table, tree)
    return table


def features_of(table: Table, tree: Tree, known: Mapping[int, Column], edits: Edits, used: set[int]) -> list[Column]:
    """The new card's features. `known` has the old one's that were sent, and `used` those that it still needs."""
    wanted = [*edits.redone, *edits.pins]
    features = {
        column.name: _with_new_categories(column, tree.features[at].schema)
        for at, column in known.items()
        if column.name not in edits.dropped | edits.retyped and (at in used or not column.schema.has_no_categories)
    }
    for name in (name for name in wanted if name not in features and table.match(name)):
        features[name] = table.use_as_feature(table.find(name, "redo"))
    for name, column in features.items():
        if not column.schema.is_ordered:
            table.notices.discard("unseen_category", name)
    return list(features.values())


def _with_new_categories(column: Column, known: ColumnSchema) -> Column:
    """New categories follow the known ones, sorted. A new level has no rank, and counts as missing."""
    count = len(known.categories)
    new = column.schema.categories[count:]
    if not new:
        return column
    is_new = column.values >= count
    if known.is_ordered:
        return Column(known, np.where(is_new, np.nan, column.values))
    order = sorted(range(len(new)), key=lambda at: label_text(new[at]))
    values = column.values.copy()
    values[is_new] = count + np.argsort(order)[values[is_new].astype(int) - count]
    return Column(replace(known, categories=(*known.categories, *(new[at] for at in order))), values)


def prepare_again(
    table: Table, record: TreeRecord, features: list[Column], stored: FitOptions, options: RefitOptions, limits: Limits
) -> Prepared:
    """The rows that count, with the roles that the card's own had. `stored` has its options, as they now stand."""
    tree = record.tree
    cases, outcome, roles = read_outcome(table, record, options)
    if stored.given(TARGET_BOUNDS):
        amounts = outcome.values * (1 if cases.exposure is None else cases.exposure)
        stays = within_bounds(table, tree.target.name, amounts, stored)
        cases, outcome = cases.among(stays), Column(outcome.schema, outcome.values[stays])
    _check_classes(outcome, tree)
    roles |= {
        role: table.find(name, role) for role in ("cluster", "time") if (name := getattr(record.parameters, role))
    }
    taken = {tree.target.name, tree.target.part_of, *(name for role, name in roles.items() if role != "time")}
    for column in features:
        if column.name in taken:
            detail = (
                f"Column {quote(column.name)} has another role on this card, so it can't be a factor. Leave it out."
            )
            raise InvalidInput("conflicting_options", detail)
        limits.check_work("categories", len(column.schema.categories), f"Column {quote(column.name)}", "Drop it")

    picked = [Column(column.schema, cases.pick(column.values)) for column in features]
    data = Dataset.of(picked, outcome, cases.weights, cases.frequency)
    directions = DirectionOptions(increasing=stored.increasing, decreasing=stored.decreasing)
    data = replace(
        data,
        exposure=cases.exposure,
        place=_place_columns(tree),
        direction_by_name=find_directions(table, directions, data),
        cluster=cluster_codes(table, roles["cluster"], cases) if "cluster" in roles else None,
        time=times_of(table, roles["time"], cases) if "time" in roles else None,
    )
    if not data.classes:
        note_odd_targets(data, cases.rows, table.notices)
    names = {column.name for column in features}
    clusters = (record.validation.clusters or ()) if record.validation else ()
    others = (table.columns[found] for name in clusters if name not in names and (found := table.match(name)))
    unused = [Column(column.schema, cases.pick(column.values)) for column in others]
    return Prepared(
        data, tree.target, record.parameters.positive, roles, record.excluded, frozenset(), cases.rows, unused
    )


def _check_classes(outcome: Column, tree: Tree) -> None:
    if not tree.classes:
        return
    name = quote(tree.target.name)
    if new := outcome.schema.categories[2:]:
        cause = f"The target {name} holds {quote_some(new)}, and the card knows only {quote_some(tree.classes)}."
        raise InvalidInput("unknown_class", f"{cause} List them in missing_values, or fit a new card.")
    if np.ptp(outcome.values) == 0:
        raise InvalidInput("invalid_target", f"Every row has the same class in {name}. Send rows of both.")


def _place_columns(tree: Tree) -> PlaceColumns | None:
    if (place := tree.place) is None:
        return None
    coordinates, levels = (
        tuple(tree.features[at].name for at in each) for each in (place.zoning.coordinates, place.zoning.levels)
    )
    return PlaceColumns(coordinates, levels, frozenset(place.stands_for))
