"""A scorecard for a program: as figures, or as CSV with every category."""

import codecs
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import csv
from pydantic import BaseModel, Field

from gainwood.errors import InvalidInput
from gainwood.exports.csv_cells import defused
from gainwood.model.card import CardException, Estimate
from gainwood.model.factors import Curve, Factor, Point, Tiers
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.links import LinkName
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema


@dataclass(frozen=True)
class CardPoint:
    value: int | float | str  # a number, or a date in ISO 8601
    effect: float


@dataclass(frozen=True)
class CardTier:
    values: list[Label]
    effect: float
    rows: int


class CardFactor(BaseModel):
    feature: str
    points: list[CardPoint] | None = Field(description="The effect runs straight between these, and is flat beyond.")
    tiers: list[CardTier] | None
    other: float | None = Field(description="The effect of a category in no tier.")
    missing: float
    importance: float
    stability: float | None = Field(description="The share of folds that chose this feature too.")


class CardExceptionReply(BaseModel):
    node_id: int = Field(description="It holds for the rows that pass through this node.")
    text: str
    effect: float
    feature: str | None = Field(description="If set, a line along it is added too. A missing cell gets none of that.")
    points: list[CardPoint] | None


class Card(BaseModel):
    """A row's total is `base`, plus each factor's effect, plus that of each exception that holds."""

    link: LinkName = Field(description="The answer is the total, its exponential, or has it as its log-odds.")
    base: float
    low: float | None = Field(description="An amount is held within `low` and `high`.")
    high: float | None
    factors: list[CardFactor] = Field(description="Strongest first.")
    exceptions: list[CardExceptionReply]
    estimate: Estimate | None = Field(None, description="What an amount is. Null for classes.")
    total_multiplier: float | None = Field(None, description="For the median: what makes many answers add up.")


def card_leaves(tree: Tree) -> ScorecardLeaves:
    """The tree's leaves, if they are a scorecard."""
    if not isinstance(tree.leaf_model, ScorecardLeaves):
        raise InvalidInput("not_expressible", "This tree is no scorecard. Fit one with leaf_model=scorecard.")
    return tree.leaf_model


def to_card(tree: Tree) -> Card:
    leaves = card_leaves(tree)
    importances = tree.importances().tolist()
    low, high = leaves.limits(0) or (None, None)
    return Card(
        link=tree.family.link.name,
        estimate=leaves.estimate,
        total_multiplier=leaves.card.total_multiplier,
        base=leaves.card.base,
        low=low,
        high=high,
        factors=[_factor(tree, factor, importances[factor.feature]) for factor in leaves.factors],
        exceptions=[_exception(leaves, exception) for exception in leaves.card.exceptions],
    )


def _points(schema: ColumnSchema, points: tuple[Point, ...]) -> list[CardPoint] | None:
    return [CardPoint(schema.show(point.value), point.effect) for point in points] or None


def _factor(tree: Tree, factor: Factor, importance: float) -> CardFactor:
    schema = tree.features[factor.feature].schema
    reply = CardFactor(
        feature=schema.name,
        points=None,
        tiers=None,
        other=None,
        missing=factor.missing,
        importance=importance,
        stability=factor.stability,
    )
    if isinstance(factor, Curve):
        reply.points = _points(schema, factor.points)
    elif isinstance(factor, Tiers):
        reply.tiers = [
            CardTier([schema.categories[code] for code in codes], effect, rows) for codes, effect, rows in factor.tiers
        ]
        reply.other = factor.other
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
    """A row for the base, and for each point, category and exception. It is safe to open in a spreadsheet."""
    leaves = card_leaves(tree)
    card = to_card(tree)
    as_printed = leaves.words.units.effect_text
    rows: list[tuple[str, str | None, str | None, float, str]] = [("base", None, None, card.base, leaves.heading)]
    for factor in card.factors:
        steps: list[tuple[str, Label | None, float]] = [
            ("point", each.value, each.effect) for each in factor.points or ()
        ]
        steps += [("category", value, tier.effect) for tier in factor.tiers or () for value in tier.values]
        steps += [] if factor.other is None else [("other", None, factor.other)]
        for kind, value, effect in (*steps, ("missing", None, factor.missing)):
            rows.append(
                (kind, factor.feature, None if value is None else label_text(value), effect, as_printed(effect))
            )
    for exception in card.exceptions:
        rows.append(("exception", exception.feature, None, exception.effect, exception.text))
    columns = [
        defused(pa.array(cells, pa.float64() if at == 3 else pa.string()))
        for at, cells in enumerate(zip(*rows, strict=True))
    ]
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns, ["kind", "feature", "value", "effect", "text"]), sink)
    written: bytes = sink.getvalue().to_pybytes()
    return codecs.BOM_UTF8 + written
