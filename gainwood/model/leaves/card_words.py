"""A scorecard as a page of text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gainwood.model.features import Feature
from gainwood.model.leaves.card_units import Units
from gainwood.model.nodes import Nodes
from gainwood.model.phrases import clauses_text
from gainwood.model.regions import regions_of
from gainwood.model.scorecard import CardException, Factor, Point, Tier
from gainwood.model.words import category_text, on_one_line, value_text
from gainwood.table.schema import ColumnSchema

_INDENT = "    "
_GAP = "   "
_LONGEST_CATEGORY = 60
_MOST_UNCOUNTED = 2  # a tier with only so many more than it may name names them all


@dataclass(frozen=True)
class CardWords:
    """The words for each part of a card. A tier names at most about `most_named` of its categories."""

    nodes: Nodes
    features: Sequence[Feature]
    units: Units
    most_named: int = 4

    def factor_lines(self, factor: Factor) -> list[str]:
        """A curve, or two or three short tiers, on one line. Other tiers get a line each."""
        name = on_one_line(self.features[factor.feature].name)
        steps = [(label, self.units.effect_text(effect)) for label, effect in self.steps(factor)]
        if factor.points or (len(steps) <= 3 and sum(len(label) for label, _ in steps) <= _LONGEST_CATEGORY):
            return [name, _INDENT + _GAP.join(f"{label}: {effect}" for label, effect in steps)]
        width = max(len(effect) for _, effect in steps)
        return [name, *(f"{_INDENT}{effect:>{width}}  {label}" for label, effect in steps)]

    def steps(self, factor: Factor) -> list[tuple[str, float]]:
        """Each point or tier, with its effect. A missing cell is mentioned only if training had some."""
        feature = self.features[factor.feature]
        schema = feature.schema
        if schema.is_flag:
            return list(zip(("yes", "no"), factor.effects(np.array([1.0, 0.0])).tolist(), strict=True))
        if schema.is_one_word and len(factor.tiers) == 1:
            return [("yes", factor.tiers[0].effect), ("no", factor.missing)]
        missing = [("no match" if schema.part else "missing", factor.missing)] if feature.has_missing else []
        if len({point.effect for point in factor.points}) == 1:
            return [("any value", factor.points[0].effect), *missing]
        if factor.points:
            return [(value_text(schema, point.value), point.effect) for point in factor.points] + missing
        steps = [(self.tier_text(schema, tier), tier.effect) for tier in factor.tiers]
        if schema.is_ordered:
            return steps + missing
        others = [("any other", factor.other)] if len(schema.categories) > 2 else []
        labels = defaultdict(list)
        for label, effect in steps + missing + others:
            labels[effect].append(label)
        return [(_any_of(labels[effect]), effect) for effect in sorted(labels, reverse=True)]

    def tier_text(self, schema: ColumnSchema, tier: Tier) -> str:
        """A run of levels by its ends, or else the commonest categories and a count of the rest."""
        if schema.is_ordered and len(tier.codes) > 2:
            return f"{_category(schema, tier.codes[0])} up to {_category(schema, tier.codes[-1])}"
        named = tier.codes if self.names_all(schema, tier) else tier.codes[: self.most_named]
        text = ", ".join(_category(schema, code) for code in named)
        return text if len(named) == len(tier.codes) else f"{text} and {len(tier.codes) - len(named):,} more"

    def names_all(self, schema: ColumnSchema, tier: Tier) -> bool:
        return schema.is_ordered or len(tier.codes) <= self.most_named + min(_MOST_UNCOUNTED, self.most_named - 1)

    def exception_lines(self, exceptions: Sequence[CardException]) -> Iterator[str]:
        """The exceptions as an outline, in which a line holds only where those that it stands under do.

        A test gets a line of its own only if it has an effect, or leads two ways.
        """
        nodes = self.nodes
        passed = {step for each in exceptions for step in nodes.path(each.node)[1:]}
        ways_on = Counter(int(nodes.parent[node]) for node in passed)
        with_lines = {each.node for each in exceptions} | {node for node in passed if ways_on[node] > 1}
        for node in sorted(with_lines):
            above = [step for step in nodes.path(node)[:-1] if step in with_lines]
            condition = self.condition(node, since=max(above, default=0))
            line = f"{_INDENT * (len(above) + 1)}{'and' if above else 'If'} {condition}"
            effects = [self.exception_effect(each) for each in exceptions if each.node == node]
            yield f"{line}: {'; and '.join(effects)}" if effects else line

    def exception_text(self, exception: CardException) -> str:
        """One exception as a whole sentence."""
        return f"If {self.condition(exception.node)}: {self.exception_effect(exception)}."

    def condition(self, node: int, since: int = 0) -> str:
        """What a row must have to get from one node to another. It says so wherever a missing cell would pass."""
        return clauses_text(self._with_missing, regions_of(self.nodes, node, since=since))

    @cached_property
    def _with_missing(self) -> list[Feature]:
        return [replace(feature, has_missing=True) for feature in self.features]

    def exception_effect(self, exception: CardException) -> str:
        """A shift, or a line with the shift already in it."""
        if exception.feature is None:
            return self.units.effect_text(exception.effect)
        feature = self.features[exception.feature]

        def at(point: Point) -> str:
            effect = self.units.effect_text(exception.effect + point.effect)
            return f"{effect} at {value_text(feature.schema, point.value)}"

        is_told = feature.has_missing or exception.effect
        missing = f" ({self.units.effect_text(exception.effect)} if missing)" if is_told else ""
        return f"by {on_one_line(feature.name)}, from {' to '.join(map(at, exception.points))}{missing}"


def _any_of(labels: list[str]) -> str:
    return ", ".join([*labels[:-1], f"or {labels[-1]}"]) if len(labels) > 1 else labels[0]


def _category(schema: ColumnSchema, code: int) -> str:
    text = category_text(schema.categories[code])
    return text if len(text) <= _LONGEST_CATEGORY else text[: _LONGEST_CATEGORY - 1] + "…"
