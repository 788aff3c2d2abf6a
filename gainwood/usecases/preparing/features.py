"""Which of a table's columns are learned from."""

from typing import Literal, NamedTuple

import numpy as np

from gainwood.errors import InvalidInput, quote
from gainwood.fitting.dataset import PlaceColumns
from gainwood.limits import Limits
from gainwood.storage.stored import Excluded
from gainwood.table.table import Table
from gainwood.usecases.checks.identifiers import identifies_rows
from gainwood.usecases.preparing.parts import add_found_parts, add_shared_words, sentences
from gainwood.usecases.preparing.places import PlaceFinder, PlaceOptions
from gainwood.usecases.preparing.restated import restating
from gainwood.usecases.preparing.rows import Cases

Reason = Literal["empty", "identifier"]


class Chosen(NamedTuple):
    names: list[str]  # of the features that were sent, or named as parts
    found_parts: list[str]
    excluded: list[Excluded]  # the columns that were left out unasked


def choose_features(
    table: Table,
    named: list[str] | None,
    ignore: list[str],
    roles: dict[str, str],
    cases: Cases,
    finds_parts: bool,
    limits: Limits,
) -> Chosen:
    """The columns to learn from. `roles` has the option that has already taken each column."""
    target = next(name for name, option in roles.items() if option == "target")
    roles = {table.find(name, "ignore"): "ignore" for name in ignore} | roles
    roles = _target_sources(table, roles) | roles
    if named is None:
        candidates = [name for name in table.names if name not in roles]
    else:
        candidates = list(dict.fromkeys(table.find(name, "features") for name in named))
    if clash := next((name for name in candidates if name in roles), None):
        detail = f"Column {quote(clash)} is named by both features and {roles[clash]}. Keep one."
        raise InvalidInput("conflicting_options", detail)
    found = useful_parts(table, candidates, cases, limits) if finds_parts else []
    leaks = restating(table, target, candidates, found, cases)
    found = [name for name in found if name not in leaks]
    words = add_shared_words(table, candidates)
    if named is not None:
        return Chosen(candidates, found + words, [])

    with_parts = {table.parts[name].column for name in found}
    reasons = reasons_to_exclude(table, [name for name in candidates if name not in leaks], with_parts, cases, limits)
    excluded = [Excluded(column=name, reason=reason) for name, reason in reasons.items() if reason]
    for entry in excluded:
        why = "is empty" if entry.reason == "empty" else "identifies rows"
        outcome = "only its parts were tried" if entry.column in with_parts else "it was left out"
        message = f"Column {quote(entry.column)} {why}, so {outcome}. To use it, name it in features."
        table.notices.add("column_excluded", message, entry.column)
    if len(excluded) == len(reasons) and not found:
        why = f"{quote(excluded[0].column)} is empty or identifies rows" if excluded else "there is no other column"
        why = f"{quote(min(leaks))} restates the target" if leaks else why
        detail = f"Nothing is left to predict from: {why}. Add a column, or name the ones to use in features."
        raise InvalidInput("no_features", detail)
    given_way = sentences(table, found)
    kept = [name for name, reason in reasons.items() if not reason and name not in given_way]
    return Chosen(kept, found + words, excluded)


def with_place(
    table: Table, chosen: Chosen, options: PlaceOptions, kept_apart: set[str], finds_parts: bool, limits: Limits
) -> tuple[Chosen, PlaceColumns | None]:
    """The features, with any parts that their place needs, and that place."""
    features = {*chosen.names, *chosen.found_parts} - kept_apart
    identifiers = {entry.column for entry in chosen.excluded if entry.reason == "identifier"}
    taken_apart = {table.parts[name].column for name in chosen.found_parts}
    texts = {name for name in features | identifiers | taken_apart if not table.as_feature(name).schema.has_order}
    finder = PlaceFinder(table, limits, features, texts if finds_parts or options.place else ())
    place = finder.asked_for(options.place) if options.place else finder.found() if options.find_place else None
    return (chosen._replace(found_parts=[*chosen.found_parts, *finder.parts]), place) if place else (chosen, None)


def useful_parts(table: Table, columns: list[str], cases: Cases, limits: Limits) -> list[str]:
    """Add the parts that are found in some columns. Returns the names of those that could be learned from."""
    return [name for name in add_found_parts(table, columns, limits) if not _reason_to_exclude(table, name, cases)]


def reasons_to_exclude(
    table: Table, columns: list[str], with_parts: set[str], cases: Cases, limits: Limits
) -> dict[str, Reason | None]:
    """Why each column is left out unasked, if it is. One with too many categories gives way to its found parts."""
    crowded = {name for name in with_parts if len(table.as_feature(name).schema.categories) > limits.max_categories}
    return {name: "identifier" if name in crowded else _reason_to_exclude(table, name, cases) for name in columns}


def _target_sources(table: Table, roles: dict[str, str]) -> dict[str, str]:
    """The column that the target is a part of, which would give it away. A part of the target is refused for that."""
    for part in table.parts.values():
        if roles.get(part.column) == "target" and part.name not in roles:
            cause = f"The part {quote(part.name)} is taken from the target, {quote(part.column)}."
            raise InvalidInput("conflicting_options", f"{cause} Leave it out, or make it the target.")
    return {part.column: "target" for part in table.parts.values() if roles.get(part.name) == "target"}


def _reason_to_exclude(table: Table, name: str, cases: Cases) -> Reason | None:
    """Why nothing can be learned from a column, if so. One that can't be read stays, so that its error is raised."""
    column = table.as_feature(name)
    if table.error_in_feature(name):
        return None
    if column.missing_count and np.isnan(cases.pick(column.values)).all():
        return "empty"
    return "identifier" if not column.schema.is_ordered and identifies_rows(table, column, cases) else None
