"""The shapes of a scorecard's factors. Each gives its effects, the terms that compute them, and its words."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np

from gainwood.arrays import Floats
from gainwood.model.features import Feature
from gainwood.model.formulas import Term, months_of
from gainwood.model.nodes import require
from gainwood.model.words import are_whole_years, category_text, value_text
from gainwood.table.schema import ColumnSchema

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
LONGEST_CATEGORY = 60  # characters
_MOST_UNCOUNTED = 2  # a tier with only so many more than it may name names them all


class Point(NamedTuple):
    value: float
    effect: float


class Tier(NamedTuple):
    codes: tuple[int, ...]  # commonest first, or for an ordered column lowest first
    effect: float
    rows: int


_Entry = TypeVar("_Entry", Point, Tier)


class Products(NamedTuple):
    """A part of a card, as a constant and some terms with their coefficients."""

    constant: float
    coefficients: list[tuple[Term, float]]


class LabelledEffect(NamedTuple):
    """An effect, with the words for the cells that get it."""

    label: str
    effect: float


@dataclass(frozen=True, kw_only=True)
class Factor(ABC):
    """One feature's effect."""

    feature: int
    missing: float = 0.0
    stability: float | None = None  # the share of folds that chose this feature too
    is_pinned: bool = False  # its owner gave its figures, and no refit moves them

    def name(self, schema: ColumnSchema) -> str:
        """What a card calls it, given its feature's schema."""
        return schema.name

    @abstractmethod
    def check(self, schema: ColumnSchema) -> None:
        """Raise `MalformedTree` unless the factor suits its feature."""

    @abstractmethod
    def effects(self, cells: Floats) -> Floats:
        """Each cell's effect."""

    @abstractmethod
    def products(self) -> Products:
        """The same effects, as a formula computes them."""

    @abstractmethod
    def labelled(self, feature: Feature, most_named: int) -> list[LabelledEffect]:
        """The effects that a page prints. One label names at most about so many categories."""

    @property
    @abstractmethod
    def figures(self) -> list[float]:
        """All of its effects, of which every cell's is a weighted mean. That of a missing cell is the last."""

    @property
    def size(self) -> int:
        """How many points, bands or tiers it has."""
        return len(self.figures) - 1

    @abstractmethod
    def with_figures(self, figures: Sequence[float]) -> Self:
        """The same shape, with other effects."""

    def names_all(self, schema: ColumnSchema, most_named: int) -> bool:
        """Whether its labels are enough to find every cell's effect."""
        return True

    def _if_missing(self, feature: Feature) -> list[LabelledEffect]:
        """A missing cell is mentioned only if training had some."""
        return [LabelledEffect(missing_label(feature.schema), self.missing)] if feature.has_missing else []


@dataclass(frozen=True, kw_only=True)
class Curve(Factor):
    """A number's or a date's effect: straight between the points, and flat beyond them."""

    points: tuple[Point, ...]

    def check(self, schema: ColumnSchema) -> None:
        require(len(self.points) >= 2 and schema.type != "categorical", "two points or more for a number")
        require(np.diff([point.value for point in self.points]) > 0, "points in rising order")

    def effects(self, cells: Floats) -> Floats:
        values, effects = zip(*self.points, strict=True)
        return np.where(np.isnan(cells), self.missing, np.interp(cells, values, effects))

    def products(self) -> Products:
        """Each segment is the number held within its ends, times its slope. A blank starts from the first point."""
        constant = self.points[0].effect
        coefficients = []
        for start, end in pairwise(self.points):
            slope = (end.effect - start.effect) / (end.value - start.value)
            constant -= slope * start.value
            coefficients.append((Term(self.feature, "value", low=start.value, high=end.value, fill=start.value), slope))
        coefficients.append((Term(self.feature, "is_missing"), self.missing - self.points[0].effect))
        return Products(constant, [(term, coefficient) for term, coefficient in coefficients if coefficient])

    def labelled(self, feature: Feature, most_named: int) -> list[LabelledEffect]:
        if len({point.effect for point in self.points}) == 1:
            return [LabelledEffect("any value", self.points[0].effect), *self._if_missing(feature)]
        return [*map(LabelledEffect, self.point_labels(feature.schema), self.figures), *self._if_missing(feature)]

    @property
    def shares_along(self) -> list[float]:
        """Each point's place, from 0 at the first value to 1 at the last."""
        first, last = self.points[0].value, self.points[-1].value
        return [(point.value - first) / (last - first) for point in self.points]

    def point_labels(self, schema: ColumnSchema) -> list[str]:
        values = [point.value for point in self.points]
        are_years = schema.type == "date" and are_whole_years(values)
        return [value_text(schema, value).removesuffix("-01-01" * are_years) for value in values]

    @property
    def figures(self) -> list[float]:
        return [*(point.effect for point in self.points), self.missing]

    def with_figures(self, figures: Sequence[float]) -> Self:
        return replace(self, points=with_effects(self.points, figures), missing=figures[-1])


@dataclass(frozen=True, kw_only=True)
class Steps(Factor):
    """A number's or a date's effect: that of its band."""

    cuts: tuple[float, ...]  # the highest value in each band but the last
    bands: tuple[float, ...]  # the effect of each

    def check(self, schema: ColumnSchema) -> None:
        require(len(self.bands) == len(self.cuts) + 1 and schema.type != "categorical", "a number's steps")
        require(np.diff(self.cuts) > 0, "steps in rising order")

    def effects(self, cells: Floats) -> Floats:
        return np.where(np.isnan(cells), self.missing, np.take(self.bands, np.searchsorted(self.cuts, cells)))

    def products(self) -> Products:
        rises = zip(self.cuts, np.diff(self.bands).tolist(), strict=True)
        coefficients = [(Term(self.feature, "above", fill=cut), rise) for cut, rise in rises]
        coefficients.append((Term(self.feature, "is_missing"), self.missing - self.bands[0]))
        return Products(self.bands[0], [(term, coefficient) for term, coefficient in coefficients if coefficient])

    def labelled(self, feature: Feature, most_named: int) -> list[LabelledEffect]:
        cuts = [value_text(feature.schema, cut) for cut in self.cuts]
        over = "after" if feature.schema.type == "date" else "over"
        between = (f"{over} {low}, up to {high}" for low, high in pairwise(cuts))
        labels = [f"up to {cuts[0]}", *between, f"{over} {cuts[-1]}"] if cuts else ["any value"]
        return [*map(LabelledEffect, labels, self.bands), *self._if_missing(feature)]

    @property
    def figures(self) -> list[float]:
        return [*self.bands, self.missing]

    def with_figures(self, figures: Sequence[float]) -> Self:
        return replace(self, bands=tuple(figures[:-1]), missing=figures[-1])


@dataclass(frozen=True, kw_only=True)
class Tiers(Factor):
    """A category's effect: that of its tier."""

    tiers: tuple[Tier, ...]
    other: float = 0.0  # the effect of a category in no tier

    def check(self, schema: ColumnSchema) -> None:
        codes = [code for tier in self.tiers for code in tier.codes]
        require(bool(codes) and all(tier.codes for tier in self.tiers), "points or tiers in each factor")
        require(len(set(codes)) == len(codes), "distinct tiers")
        require(all(0 <= code < len(schema.categories) for code in codes), "known categories")

    def effects(self, cells: Floats) -> Floats:
        beyond = 1 + max(max(tier.codes) for tier in self.tiers)
        by_code = np.append(np.full(beyond + 1, self.other), self.missing)
        for tier in self.tiers:
            by_code[list(tier.codes)] = tier.effect
        return by_code.take(np.where(np.isnan(cells), -1, np.minimum(cells, beyond)).astype(np.intp))

    def products(self) -> Products:
        effects = [(Term(self.feature, "in", tuple(sorted(tier.codes))), tier.effect) for tier in self.tiers]
        effects.append((Term(self.feature, "is_missing"), self.missing))
        return Products(self.other, [(term, effect - self.other) for term, effect in effects if effect != self.other])

    def labelled(self, feature: Feature, most_named: int) -> list[LabelledEffect]:
        """Levels stay in their order. Other tiers go from the highest effect down, with all that share one."""
        schema = feature.schema
        if schema.is_flag:
            return list(map(LabelledEffect, ("yes", "no"), self.effects(np.array([1.0, 0.0])).tolist()))
        if schema.is_one_word and len(self.tiers) == 1:
            return [LabelledEffect("yes", self.tiers[0].effect), LabelledEffect("no", self.missing)]
        of_tiers = [LabelledEffect(tier_text(schema, tier, most_named), tier.effect) for tier in self.tiers]
        if schema.is_ordered:
            return of_tiers + self._if_missing(feature)
        others = [LabelledEffect("any other", self.other)] if len(schema.categories) > 2 else []
        labels = defaultdict(list)
        for label, effect in of_tiers + self._if_missing(feature) + others:
            labels[effect].append(label)
        return [LabelledEffect(_any_of(labels[effect]), effect) for effect in sorted(labels, reverse=True)]

    @property
    def figures(self) -> list[float]:
        return [*(tier.effect for tier in self.tiers), self.other, self.missing]

    @property
    def size(self) -> int:
        return len(self.tiers)

    def with_figures(self, figures: Sequence[float]) -> Self:
        return replace(self, tiers=with_effects(self.tiers, figures), other=figures[-2], missing=figures[-1])

    def names_all(self, schema: ColumnSchema, most_named: int) -> bool:
        return schema.is_ordered or all(_is_short(tier, most_named) for tier in self.tiers)


@dataclass(frozen=True, kw_only=True)
class Seasons(Factor):
    """The effect of a date's month of the year. The date may have an index too."""

    months: tuple[Tier, ...]  # whose codes are months, from 1. Every month is in one

    def name(self, schema: ColumnSchema) -> str:
        return seasons_name(schema.name)

    def check(self, schema: ColumnSchema) -> None:
        codes = sorted(code for tier in self.months for code in tier.codes)
        require(schema.type == "date" and codes == list(range(1, 13)) and not self.missing, "a date's twelve months")

    def effects(self, cells: Floats) -> Floats:
        return Tiers(feature=self.feature, tiers=self.months).effects(months_of(cells))

    def products(self) -> Products:
        terms = [(Term(self.feature, "in_months", tier.codes), tier.effect) for tier in self.months if tier.effect]
        return Products(0.0, terms)

    def labelled(self, feature: Feature, most_named: int) -> list[LabelledEffect]:
        return [LabelledEffect(", ".join(MONTHS[code - 1] for code in tier.codes), tier.effect) for tier in self.months]

    @property
    def figures(self) -> list[float]:
        return [*(tier.effect for tier in self.months), self.missing]

    def with_figures(self, figures: Sequence[float]) -> Self:
        """A missing date's effect is its index's to give."""
        return replace(self, months=with_effects(self.months, figures))


def missing_label(schema: ColumnSchema) -> str:
    return "no match" if schema.part else "missing"


def seasons_name(date: str) -> str:
    return f"{date}: month"


def with_effects(entries: tuple[_Entry, ...], effects: Sequence[float]) -> tuple[_Entry, ...]:
    """The points or tiers, with the first of these effects in place of their own."""
    return tuple(entry._replace(effect=effect) for entry, effect in zip(entries, effects, strict=False))


def tier_text(schema: ColumnSchema, tier: Tier, most_named: int) -> str:
    """A run of levels by its ends, or else the commonest categories and a count of the rest."""
    if schema.is_ordered and len(tier.codes) > 2:
        return f"{_category(schema, tier.codes[0])} up to {_category(schema, tier.codes[-1])}"
    named = tier.codes if schema.is_ordered or _is_short(tier, most_named) else tier.codes[:most_named]
    text = ", ".join(_category(schema, code) for code in named)
    return text if len(named) == len(tier.codes) else f"{text} and {len(tier.codes) - len(named):,} more"


def _is_short(tier: Tier, most_named: int) -> bool:
    return len(tier.codes) <= most_named + min(_MOST_UNCOUNTED, most_named - 1)


def _any_of(labels: Sequence[str]) -> str:
    return ", ".join([*labels[:-1], f"or {labels[-1]}"]) if len(labels) > 1 else labels[0]


def _category(schema: ColumnSchema, code: int) -> str:
    text = category_text(schema.categories[code])
    return text if len(text) <= LONGEST_CATEGORY else text[: LONGEST_CATEGORY - 1] + "…"
