"""A place as rows of a scorecard's CSV, with all that a reader needs to take a row to its zone."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from gainwood.model.place import PLACE, Place
from gainwood.model.zoning import NO_ZONE, Zoning
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema

Row: TypeAlias = dict[str, Any]  # cells by heading. The others are blank


def csv_row(kind: str, feature: str | None, value: Label | None = None, **cells: object) -> Row:
    return {"kind": kind, "feature": feature, "value": None if value is None else label_text(value), **cells}


def place_rows(place: Place, schemas: list[ColumnSchema]) -> Iterator[Row]:
    """The rule, the effect of being in no zone, and then each zone."""
    yield from _rule_rows(place.zoning, schemas)
    yield csv_row("other", PLACE, effect=place.other)
    keys = _keys(place.zoning, schemas)
    for zone, name in enumerate(place.names):
        yield csv_row("zone", PLACE, name, effect=place.zone_effects[zone], rows=place.rows[zone]) | keys[zone]


def _rule_rows(zoning: Zoning, schemas: list[ColumnSchema]) -> Iterator[Row]:
    if zoning.coordinates:
        latitude, longitude = (schemas[feature].name for feature in zoning.coordinates)
        distance = f"SQRT(([{latitude}] - latitude)^2 + (([{longitude}] - longitude) * stretch)^2)"
        rule = f"Take the zone with the least {distance}, or the first of several. Coordinates of 0,0 are missing."
        yield csv_row("rule", PLACE, text=rule)
        yield csv_row("stretch", PLACE, zoning.stretch, text="A degree of longitude, in degrees of latitude.")
        yield csv_row("reach", PLACE, zoning.reach, text="A centre that is further off than this doesn't count.")
    if zoning.levels:
        start = "If no centre counts, go" if zoning.coordinates else "Go"
        rule = "through the row's names from left to right. Keep each if some zone has just it and those kept before."
        yield csv_row("rule", PLACE, text=f"{start} {rule} Take the last such zone.")
    for part in filter(None, (schemas[feature].part for feature in zoning.features)):
        yield csv_row("part", part.name, part.pattern, text=f"It is what this RE2 pattern finds in {part.column}.")


def _keys(zoning: Zoning, schemas: list[ColumnSchema]) -> dict[int, Row]:
    """By zone: its centre, or else its own name and the wider ones, in a column for each level."""
    headings = [f"name: {schemas[feature].name}" for feature in zoning.levels]
    keys: dict[int, Row] = {NO_ZONE: dict.fromkeys(headings)}
    for zone, (latitude, longitude) in enumerate(zoning.centres.T.tolist()):
        keys[zone] = {"latitude": latitude, "longitude": longitude}
    for zone, (level, parent, code) in enumerate(zoning.named.tolist(), zoning.centre_count):
        keys[zone] = keys[parent] | {headings[level]: label_text(schemas[zoning.levels[level]].categories[code])}
    return keys
