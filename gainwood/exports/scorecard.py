"""A scorecard for a program: as figures, or as CSV with every category and zone."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from pyarrow import csv
from pydantic import BaseModel, Field

from gainwood.errors import InvalidInput
from gainwood.exports.csv_cells import defused
from gainwood.exports.place_rows import Row, csv_row, place_rows
from gainwood.exports.printed import FactorLine, Printed, factor_lines
from gainwood.measures.information import shares
from gainwood.model.card import CardException, Estimate
from gainwood.model.factors import MONTHS, Curve, Factor, Point, Seasons, Steps, Tiers
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.links import LinkName
from gainwood.model.place import PLACE, Place
from gainwood.model.point_scale import PointScale
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label
from gainwood.table.schema import ColumnSchema

_HEADINGS = ("kind", "feature", "value", "effect", "text")
_DATES_COMPARED = 1_000


@dataclass(frozen=True)
class CardPoint:
    value: int | float | str  # a number, or a date in ISO 8601
    effect: float


@dataclass(frozen=True)
class CardStep:
    up_to: int | float | str | None  # the band's highest value. The last band has none
    effect: float


@dataclass(frozen=True)
class CardTier:
    values: list[Label]
    effect: float
    rows: int


class CardFactor(BaseModel):
    feature: str = Field(description="For a date's month of the year, such as Jan, it is `<date>: month`.")
    points: list[CardPoint] | None = Field(description="The effect runs straight between these, and is flat beyond.")
    steps: list[CardStep] | None = Field(None, description="A number gets the first band that it is not above.")
    tiers: list[CardTier] | None
    other: float | None = Field(description="The effect of a category in no tier.")
    missing: float
    importance: float
    stability: float | None = Field(description="The share of folds that chose this feature too.")
    pinned: bool = Field(False, description="Its figures were given, and no refit moves them.")
    lines: list[FactorLine] = Field([], description="Its figures as a reader takes them.")


class CardExceptionReply(BaseModel):
    node_id: int = Field(description="It holds for the rows that pass through this node.")
    text: str
    effect: float
    feature: str | None = Field(description="If set, a line along it is added too. A missing cell gets none of that.")
    points: list[CardPoint] | None


class CardZone(BaseModel):
    name: str
    effect: float = Field(description="The whole effect of being there.")
    text: str = Field("", description="That effect, as printed.")
    rows: int
    latitude: float | None = Field(description="Of its centre. Null for a zone that is known by its name.")
    longitude: float | None


class CardPlace(BaseModel):
    """The one factor for where a row is. The CSV has all that takes a row to its zone."""

    name: str = Field(PLACE, description="What explanations and refits call it.")
    columns: list[str]
    importance: float
    other: float = Field(description="The effect of a row in no zone.")
    other_text: str = Field("", description="That effect, as printed.")
    zones: list[CardZone]


class Card(BaseModel):
    """A row's total is `base`, plus the effect of each factor, of its place, and of each exception that holds."""

    link: LinkName = Field(description="The answer is the total, its exponential, or has it as its log-odds.")
    base: float
    low: float | None = Field(description="An amount is held within `low` and `high`.")
    high: float | None
    factors: list[CardFactor] = Field(description="Strongest first.")
    exceptions: list[CardExceptionReply]
    estimate: Estimate | None = Field(None, description="What an amount is. Null for classes.")
    total_multiplier: float | None = Field(None, description="For the median: what makes many answers add up.")
    place: CardPlace | None = None
    scale: PointScale | None = Field(None, description="With it, each effect is whole points of ln 2 / `double`.")
    printed: Printed | None = Field(None, description="The card's other words, as a reader takes them.")


def card_leaves(tree: Tree) -> ScorecardLeaves:
    """The tree's leaves, if they are a scorecard."""
    if not isinstance(tree.leaf_model, ScorecardLeaves):
        raise InvalidInput("not_expressible", "This tree is no scorecard. Fit one with leaf_model=scorecard.")
    return tree.leaf_model


def to_card(tree: Tree) -> Card:
    leaves = card_leaves(tree)
    factors = [_factor(tree, factor, _importance(tree, factor)) for factor in leaves.factors]
    low, high = leaves.limits(0) or (None, None)
    return Card(
        link=tree.family.link.name,
        estimate=leaves.estimate,
        total_multiplier=leaves.card.total_multiplier,
        base=leaves.card.base,
        low=low,
        high=high,
        factors=sorted(factors, key=lambda factor: -factor.importance),
        exceptions=[_exception(leaves, exception) for exception in leaves.card.exceptions],
        place=_place(tree, tree.place) if tree.place else None,
        scale=tree.scale,
        printed=Printed.of(leaves),
    )


def _importance(tree: Tree, factor: Factor) -> float:
    """Its feature's. A date's index and its months share that, by how much each varies over training's dates."""
    whole = float(tree.importances()[factor.feature])
    sharing = [each for each in card_leaves(tree).factors if each.feature == factor.feature]
    if len(sharing) == 1:
        return whole
    feature = tree.features[factor.feature]
    dates = np.linspace(feature.low or 0, feature.high or 0, _DATES_COMPARED)
    return whole * float(shares(np.array([each.effects(dates).var() for each in sharing]))[sharing.index(factor)])


def _place(tree: Tree, place: Place) -> CardPlace:
    centres = place.zoning.centres.T.tolist() + [(None, None)] * len(place.zoning.named)
    zones = zip(place.names, place.zone_effects.tolist(), place.rows.tolist(), centres, strict=True)
    text_of = cache(tree.card_leaves.words.units.effect_text)
    return CardPlace(
        name=tree.card_leaves.place_name,
        columns=place.columns([feature.schema for feature in tree.features]),
        importance=float(tree.importances()[place.zoning.features].sum()),
        other=place.other,
        other_text=text_of(place.other),
        zones=[
            CardZone(name=name, effect=effect, text=text_of(effect), rows=rows, latitude=latitude, longitude=longitude)
            for name, effect, rows, (latitude, longitude) in zones
        ],
    )


def _points(schema: ColumnSchema, points: tuple[Point, ...]) -> list[CardPoint] | None:
    return [CardPoint(schema.show(point.value), point.effect) for point in points] or None


def _factor(tree: Tree, factor: Factor, importance: float) -> CardFactor:
    schema = tree.features[factor.feature].schema
    reply = CardFactor(
        feature=factor.name(schema),
        points=None,
        tiers=None,
        other=None,
        missing=factor.missing,
        importance=importance,
        stability=factor.stability,
        pinned=factor.is_pinned,
        lines=factor_lines(tree.card_leaves, factor),
    )
    if isinstance(factor, Curve):
        reply.points = _points(schema, factor.points)
    elif isinstance(factor, Steps):
        reply.steps = list(map(CardStep, [*map(schema.show, factor.cuts), None], factor.bands))
    elif isinstance(factor, Tiers):
        reply.tiers = [
            CardTier([schema.categories[code] for code in codes], effect, rows) for codes, effect, rows in factor.tiers
        ]
        reply.other = factor.other
    elif isinstance(factor, Seasons):
        reply.tiers = [
            CardTier([MONTHS[code - 1] for code in codes], effect, rows) for codes, effect, rows in factor.months
        ]
    return reply


def _exception(leaves: ScorecardLeaves, exception: CardException) -> CardExceptionReply:
    schema = None if exception.feature is None else leaves.features[exception.feature].schema
    return CardExceptionReply(
        node_id=exception.node,
        text=leaves.words.exception_text(exception),
        effect=exception.effect,
        feature=schema.name if schema else None,
        points=_points(schema, exception.points) if schema else None,
    )


def to_card_csv(tree: Tree) -> bytes:
    """A row for the base, and for each point, category, exception and zone. It is safe to open in a spreadsheet."""
    leaves = card_leaves(tree)
    card = to_card(tree)
    rows = [csv_row("base", None, effect=card.base, text=leaves.heading)]
    for factor in card.factors:
        rows += _factor_rows(factor)
    rows += (csv_row("exception", each.feature, effect=each.effect, text=each.text) for each in card.exceptions)
    if tree.place:
        rows += place_rows(tree.place, [feature.schema for feature in tree.features])
    for row in rows:
        row["text"] = row.get("text") or leaves.words.units.effect_text(row["effect"])
    headings = dict.fromkeys([*_HEADINGS, *(heading for row in rows for heading in row)])
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table({name: defused(pa.array([row.get(name) for row in rows])) for name in headings}), sink)
    written: bytes = sink.getvalue().to_pybytes()
    return codecs.BOM_UTF8 + written


def _factor_rows(factor: CardFactor) -> Iterator[Row]:
    for point in factor.points or ():
        yield csv_row("point", factor.feature, point.value, effect=point.effect)
    for step in factor.steps or ():
        yield csv_row("above" if step.up_to is None else "up_to", factor.feature, step.up_to, effect=step.effect)
    for tier in factor.tiers or ():
        yield from (csv_row("category", factor.feature, value, effect=tier.effect) for value in tier.values)
    if factor.other is not None:
        yield csv_row("other", factor.feature, effect=factor.other)
    yield csv_row("missing", factor.feature, effect=factor.missing)
