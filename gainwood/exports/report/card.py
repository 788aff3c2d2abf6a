"""A scorecard in a report: its figures for a manager, and then the look-ups that make it whole."""

from collections.abc import Iterator

from gainwood.exports.report.markup import element, holding, table
from gainwood.exports.scorecard import Card, CardFactor
from gainwood.model.place import Place
from gainwood.model.words import percent

_INDENT = " " * 6


def figures(card: Card, place_picture: str) -> Iterator[str]:
    printed = card.printed
    assert printed is not None
    yield element("h2", printed.heading)
    yield element("p", f"{printed.instruction} Beside its name is its share of the importance.")
    if card.place:
        yield _title(card.place.name, card.place.importance)
        yield place_picture
    yield holding("div", map(_factor, card.factors), "factors")
    if printed.exceptions:
        yield element("h3", "Then each exception that holds")
        lines = ([_INDENT * each.depth + each.condition, "; and ".join(each.effects)] for each in printed.exceptions)
        yield table(lines, kind="exceptions")
    if printed.chances:
        yield element("h3", "From points to a chance")
        points = ["Points", *(str(each.points) for each in printed.chances)]
        yield table([points, ["Chance", *(f"{each.probability:.1%}" for each in printed.chances)]], kind="chances")
    yield element("p", " ".join(printed.notes), "aside")


def _title(name: str, importance: float, remark: str = "") -> str:
    return holding("h3", [element("span", f"{name} "), element("small", f"{percent(importance)}{remark}")])


def _factor(factor: CardFactor) -> str:
    remark = ", pinned" * factor.pinned + ", in full in the appendix" * _is_cut(factor)
    lines = table([line.label, line.text] for line in factor.lines)
    return holding("section", [_title(factor.feature, factor.importance, remark), lines], "factor")


def _is_cut(factor: CardFactor) -> bool:
    return any(line.names and ", ".join(line.names) != line.label for line in factor.lines)


def look_ups(card: Card, place: Place | None) -> Iterator[str]:
    """Every category of the long tiers, and every zone."""
    for factor in filter(_is_cut, card.factors):
        yield element("h3", factor.feature)
        yield table([line.text, "; ".join(sorted(line.names or [line.label]))] for line in factor.lines)
    if not (card.place and card.printed and place):
        return
    yield element("h3", f"{card.place.name}, {card.printed.place_rule}")
    rules = ["Take the nearest centre, unless it is far off."] * bool(place.zoning.coordinates)
    rules += ["By names, take the narrowest zone that is listed."] * bool(place.zoning.levels)
    yield element("p", " ".join([*rules, "The card's CSV has the exact rule."]), "aside")
    zones = sorted(card.place.zones, key=lambda zone: zone.name.casefold())
    centres = ("" if zone.latitude is None else f"{zone.latitude:.3f}, {zone.longitude:.3f}" for zone in zones)
    lines = [[zone.name, centre, zone.text] for zone, centre in zip(zones, centres, strict=True)]
    yield holding("div", [table([*lines, ["In no zone", "", card.place.other_text]])], "zones")
