"""A scorecard in its reader's words and units, ready to be laid out. The page and the report do no arithmetic."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gainwood.model.factors import Curve, Factor, Seasons, Steps, Tiers, missing_label, tier_text
from gainwood.model.features import Feature
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.leaves.card_units import PointUnits
from gainwood.model.leaves.card_words import ExceptionLine
from gainwood.model.words import category_text

Source = Literal["points", "steps", "tiers", "other", "missing"]


@dataclass(frozen=True)
class FactorLine:
    """One figure of a factor."""

    label: str  # the cells that get it. A long tier names only a few
    names: list[str] | None  # all of a tier's categories
    text: str  # the effect, as printed
    effect: float
    along: float | None  # a point's place, from 0 at the curve's first value to 1 at its last
    source: Source  # the factor's field that holds it. A list's lines are in its order


@dataclass(frozen=True)
class TabledChance:
    points: int
    probability: float


@dataclass(frozen=True)
class Printed:
    """All the words of a card, apart from its factors' lines."""

    heading: str
    instruction: str
    notes: list[str]
    place_rule: str | None
    exceptions: list[ExceptionLine]
    chances: list[TabledChance]  # for two classes

    @classmethod
    def of(cls, leaves: ScorecardLeaves) -> "Printed":
        card, words = leaves.card, leaves.words
        units = words.units
        notes = [units.between_points()] if card.has_curves else []
        return cls(
            heading=leaves.heading.removesuffix(f". {units.instruction}"),
            instruction=f"{units.instruction.removesuffix(':')}.",
            notes=[*notes, *leaves.amount_notes(), *(units.rules() if isinstance(units, PointUnits) else ())],
            place_rule=words.place_rule(card.place) if card.place else None,
            exceptions=list(words.outline(card.exceptions)),
            chances=[TabledChance(*each) for each in units.chances()] if isinstance(units, PointUnits) else [],
        )


def factor_lines(leaves: ScorecardLeaves, factor: Factor) -> list[FactorLine]:
    """Every figure, even that of a missing cell where training had none. A yes or no has only its own two."""
    feature = leaves.features[factor.feature]
    places = dict(enumerate(factor.shares_along)) if isinstance(factor, Curve) else {}
    lines = zip(_labels(leaves, factor, feature), factor.figures, strict=False)
    return [
        FactorLine(label, names, leaves.words.units.effect_text(effect), effect, places.get(at), source)
        for at, ((source, label, names), effect) in enumerate(lines)
        if label
    ]


def _labels(
    leaves: ScorecardLeaves, factor: Factor, feature: Feature
) -> Iterator[tuple[Source, str, list[str] | None]]:
    """For each of the factor's figures. One that no cell can get has an empty label."""
    schema = feature.schema
    if isinstance(factor, Seasons):
        yield from (("tiers", label, None) for label, _ in leaves.words.labelled(factor))
        return
    if isinstance(factor, Curve):
        yield from (("points", label, None) for label in factor.point_labels(schema))
    elif isinstance(factor, Steps):
        yield from (("steps", label, None) for label, _ in leaves.words.labelled(factor)[: len(factor.bands)])
    elif isinstance(factor, Tiers) and (schema.is_flag or schema.is_one_word):
        answers = ("no", "yes") if schema.is_flag else ("yes",) * len(schema.categories)
        yield from (("tiers", " or ".join(sorted({answers[at] for at in tier.codes})), None) for tier in factor.tiers)
        yield "other", "", None
        yield "missing", "" if schema.is_flag else "no", None
        return
    elif isinstance(factor, Tiers):
        for tier in factor.tiers:
            names = [category_text(schema.categories[code]) for code in tier.codes]
            yield "tiers", tier_text(schema, tier, leaves.words.most_named), names
        yield "other", "any other", None
    yield "missing", missing_label(schema), None
