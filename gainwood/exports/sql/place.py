"""A place's effect in SQL. It takes a row to its zone as `Zoning` does."""

from collections.abc import Mapping, Sequence

from gainwood.exports.sql.columns import Value
from gainwood.exports.sql.dialects import Dialect, DialectName
from gainwood.exports.sql.reading import NamedValues
from gainwood.exports.sql.searches import SEARCHES, LookUp
from gainwood.model.place import Place
from gainwood.model.zoning import NO_ZONE


def place_effect(place: Place, values: Mapping[int, Value], name: DialectName | None, steps: NamedValues) -> str:
    """`values` has the clean value of each feature."""
    zoning, dialect = place.zoning, steps.dialect
    searches = []
    if zoning.coordinates:
        searches.append(_nearest_centre(place, [values[feature].number for feature in zoning.coordinates], dialect))
    if len(zoning.named):
        searches.append(_narrowest_name(place, [values[feature] for feature in zoning.levels]))
    found = ",\n".join(SEARCHES[name](search, steps) for search in searches)
    return f"COALESCE({found},\n{dialect.literal(place.other)})"


def _nearest_centre(place: Place, point: list[str], dialect: Dialect) -> LookUp:
    """Each step rounds as the kernel's does, so a row that is halfway between two centres gets the same one."""
    zoning = place.zoning
    latitude, longitude = point
    is_somewhere = f"ABS({latitude}) <= 90 AND ABS({longitude}) <= 360 AND ({latitude} <> 0 OR {longitude} <> 0)"
    stretch, reach = (dialect.double(dialect.literal(number)) for number in (zoning.stretch, zoning.reach))

    def square(given: Sequence[str], centre: Sequence[str]) -> str:
        north, east = f"({given[0]} - {centre[0]})", f"(({given[1]} - {centre[1]}) * {stretch})"
        return f"{north} * {north} + {east} * {east}"

    centres = zip(place.zone_effects.tolist(), zoning.centres.T.tolist(), strict=False)
    return LookUp(
        given=[f"CASE WHEN {is_somewhere} THEN {latitude} END", longitude],
        are_texts=[False, False],
        lines=[(effect, list(map(dialect.literal, centre))) for effect, centre in centres],
        test=lambda given, centre: f"{square(given, centre)} <= {reach} * {reach}",
        measure=square,
    )


def _narrowest_name(place: Place, levels: list[Value]) -> LookUp:
    """A zone's keys are its name and those of the zones that it lies in, with NULL at each other level.

    A row takes a name at the widest level at which it can, and so on down. So of the zones whose names are all its
    own, it gets the one that comes first if at each level in turn a name goes before NULL.
    """
    keys = {NO_ZONE: ["NULL"] * len(levels)}
    for zone, (level, parent, code) in enumerate(place.zoning.named.tolist(), place.zoning.centre_count):
        keys[zone] = keys[parent].copy()
        keys[zone][level] = levels[level].category_as_key(code)
    del keys[NO_ZONE]
    zones = sorted(keys, key=lambda zone: [key == "NULL" for key in keys[zone]])

    def has_names(given: Sequence[str], names: Sequence[str]) -> str:
        pairs = zip(given, names, strict=True)
        return " AND ".join(f"({name} = {own} OR {name} IS NULL)" for own, name in pairs)

    return LookUp(
        given=[level.as_key for level in levels],
        are_texts=[level.is_text for level in levels],
        lines=[(float(place.zone_effects[zone]), keys[zone]) for zone in zones],
        test=has_names,
    )
