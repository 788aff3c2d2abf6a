"""From the figures that an owner gives to a factor."""

import math
from datetime import UTC, datetime

from gainwood.errors import InvalidInput, quote, suggest
from gainwood.model.factors import MONTHS, Curve, Factor, Point, Seasons, Steps, Tier, Tiers
from gainwood.model.features import ORDINARY_RANGE
from gainwood.model.leaves.card_units import ScaledUnits, Units
from gainwood.model.nodes import MalformedTree, require
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.categories import known_code
from gainwood.usecases.refit.options import Pin

_LARGEST_LOGARITHM = 20
_MONTHS = ColumnSchema("month", "categorical", ("", *MONTHS))


def pinned_factor(name: str, pin: Pin, feature: int, schema: ColumnSchema, units: Units) -> Factor:
    """The factor called `name`, which is its feature's own name unless it is for a date's months."""
    try:
        factor = _factor(pin, feature, schema, units, is_seasons=name != schema.name)
        factor.check(schema)
    except MalformedTree as fault:
        detail = f"The pin for {quote(name)} must have {fault}. Start from the factor as the scorecard gives it."
        raise InvalidInput("invalid_option", detail) from None
    return factor


def _factor(pin: Pin, feature: int, schema: ColumnSchema, units: Units, is_seasons: bool) -> Factor:
    require(bool(pin.points) + bool(pin.steps) + bool(pin.tiers) == 1, "one of points, steps and tiers")
    has_categories = is_seasons or schema.type == "categorical"
    require(bool(pin.tiers) == has_categories, "tiers" if has_categories else "points or steps, since it is a number")
    missing = _effect(pin.missing, units)
    if pin.points:
        require(not isinstance(units, ScaledUnits), "steps, since a slope has no whole points")
        points = tuple(Point(_value(each.value, schema), _effect(each.effect, units)) for each in pin.points)
        return Curve(feature=feature, points=points, missing=missing, is_pinned=True)
    if pin.steps:
        *ends, last = (step.up_to for step in pin.steps)
        require(last is None and None not in ends, "an up_to in each step but the last")
        cuts = tuple(_value(end, schema) for end in ends if end is not None)
        bands = tuple(_effect(step.effect, units) for step in pin.steps)
        return Steps(feature=feature, cuts=cuts, bands=bands, missing=missing, is_pinned=True)
    named_in = _MONTHS if is_seasons else schema
    tiers = tuple(Tier(_codes(each.values, named_in), _effect(each.effect, units), 0) for each in pin.tiers)
    if is_seasons:
        return Seasons(feature=feature, months=tiers, missing=missing, is_pinned=True)
    return Tiers(feature=feature, tiers=tiers, other=_effect(pin.other, units), missing=missing, is_pinned=True)


def _effect(given: float | str, units: Units) -> float:
    example = quote(units.effect_text(units.effect_of(12)))
    if isinstance(given, str):
        try:
            given = units.effect_of(float(given.replace("−", "-").removesuffix(units.suffix)))
        except ValueError:
            raise MalformedTree(f"effects such as {example}, and not {quote(given)}") from None
    largest = ORDINARY_RANGE[1] if units.family.link.name == "identity" else _LARGEST_LOGARITHM
    require(abs(given) <= largest, f"effects within ±{largest:g} on the link's scale, or else texts such as {example}")
    if isinstance(units, ScaledUnits):
        whole = units.rounded(given, error=1)
        require(math.isclose(given, whole, abs_tol=1e-4), f"effects of whole points, such as the text {example}")
        return whole
    return given + 0.0


def _value(given: float | str, schema: ColumnSchema) -> float:
    """A number, or a date in ISO 8601."""
    try:
        if schema.type != "date":
            require(abs(float(given)) <= ORDINARY_RANGE[1], "values of an ordinary size")
            return float(given)
        moment = datetime.fromisoformat(str(given))
    except ValueError:
        wanted = "dates such as 2024-01-31" if schema.type == "date" else "plain numbers"
        raise MalformedTree(f"{wanted}, and not {quote(given)}") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _codes(labels: list[Label], schema: ColumnSchema) -> tuple[int, ...]:
    codes = []
    for text in map(label_text, labels):
        if (code := known_code(schema, text)) is None:
            cause = f"The pin for {quote(schema.name)} names {quote(text)}, which neither the card nor the table has."
            raise InvalidInput("invalid_option", f"{cause} {suggest(text, schema.codes)}")
        codes.append(code)
    return tuple(codes)
