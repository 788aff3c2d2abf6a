"""A scorecard as a page of text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from gainwood.errors import counted
from gainwood.model.card import CardException
from gainwood.model.factors import LONGEST_CATEGORY, Curve, Factor, LabelledEffect, Point
from gainwood.model.features import Feature
from gainwood.model.leaves.card_units import Units
from gainwood.model.nodes import Nodes
from gainwood.model.phrases import clauses_text
from gainwood.model.place import PLACE, Place, area_of
from gainwood.model.regions import regions_of
from gainwood.model.words import on_one_line, value_text

_INDENT = "    "
_GAP = "   "
_MOST_ZONES_ON_A_LINE = 3
_SIZEABLE_ZONE = 8  # rows


@dataclass(frozen=True)
class ExceptionLine:
    """It holds only where the lines that it stands under do."""

    depth: int  # how many those are
    condition: str
    effects: list[str]  # none, if it only leads to others


@dataclass(frozen=True)
class CardWords:
    """The words for each part of a card. A tier names at most about `most_named` of its categories."""

    nodes: Nodes
    features: Sequence[Feature]
    units: Units
    most_named: int = 4

    def factor_lines(self, factor: Factor) -> list[str]:
        """A curve, or two or three short tiers, on one line. Other tiers get a line each."""
        name = on_one_line(factor.name(self.features[factor.feature].schema)) + " (pinned)" * factor.is_pinned
        steps = [(label, self.units.effect_text(effect)) for label, effect in self.labelled(factor)]
        if isinstance(factor, Curve) or (len(steps) <= 3 and sum(len(label) for label, _ in steps) <= LONGEST_CATEGORY):
            return [name, _INDENT + _GAP.join(f"{label}: {effect}" for label, effect in steps)]
        width = max(len(effect) for _, effect in steps)
        return [name, *(f"{_INDENT}{effect:>{width}}  {label}" for label, effect in steps)]

    def place_lines(self, place: Place) -> list[str]:
        """Its range, and a few of its zones. The highest and the lowest are among those of some size."""
        effects, rows = place.zone_effects, place.rows
        text = self.units.effect_text
        sizeable = np.flatnonzero(rows >= (min(np.median(rows[rows > 0]), _SIZEABLE_ZONE) if rows.any() else 0))
        picks = {
            "highest": sizeable[np.argsort(-effects[sizeable], kind="stable")],
            "lowest": sizeable[np.argsort(effects[sizeable], kind="stable")],
            "commonest": np.argsort(-rows, kind="stable"),
        }
        span = f"from {text(effects.min())} to {text(effects.max())}"
        lines = [f"{counted(len(effects), 'zone')}, {span}. In no zone: {text(place.other)}"]
        for label, zones in picks.items():
            first_of_area: dict[str, int] = {}
            for zone in zones.tolist():
                first_of_area.setdefault(area_of(place.names[zone]), zone)
            shown = islice(first_of_area.values(), min(self.most_named, _MOST_ZONES_ON_A_LINE))
            listed = (f"{on_one_line(place.names[zone])}: {text(effects[zone])}" for zone in shown)
            lines.append(f"{label:<9}  {_GAP.join(listed)}")
        return [f"{PLACE}, {self.place_rule(place)}", *(_INDENT + line for line in lines)]

    def place_rule(self, place: Place) -> str:
        """What takes a row to its zone."""

        def listed(features: Sequence[int]) -> str:
            schemas = (self.features[feature].schema for feature in features)
            return ", ".join(dict.fromkeys(on_one_line(schema.part_of or schema.name) for schema in schemas))

        zoning = place.zoning
        rules = [f"the centre nearest to {listed(zoning.coordinates)}"] if zoning.coordinates else []
        rules += [listed(zoning.levels)] if zoning.levels else []
        return f"by {', or else by '.join(rules)}"

    def labelled(self, factor: Factor) -> list[LabelledEffect]:
        return factor.labelled(self.features[factor.feature], self.most_named)

    def names_all(self, factors: Sequence[Factor]) -> bool:
        """Whether a reader can do without the card's CSV."""
        return all(factor.names_all(self.features[factor.feature].schema, self.most_named) for factor in factors)

    def exception_lines(self, exceptions: Sequence[CardException]) -> Iterator[str]:
        for line in self.outline(exceptions):
            effects = f": {'; and '.join(line.effects)}" if line.effects else ""
            yield f"{_INDENT * (line.depth + 1)}{line.condition}{effects}"

    def outline(self, exceptions: Sequence[CardException]) -> Iterator[ExceptionLine]:
        """A test gets a line of its own only if it has an effect, or leads two ways."""
        nodes = self.nodes
        passed = {step for each in exceptions for step in nodes.path(each.node)[1:]}
        ways_on = Counter(int(nodes.parent[node]) for node in passed)
        with_lines = {each.node for each in exceptions} | {node for node in passed if ways_on[node] > 1}
        for node in sorted(with_lines):
            above = [step for step in nodes.path(node)[:-1] if step in with_lines]
            condition = self.printed_condition(node, since=max(above, default=0))
            effects = [self.exception_effect(each) for each in exceptions if each.node == node]
            yield ExceptionLine(len(above), f"{'and' if above else 'If'} {condition}", effects)

    def printed_condition(self, node: int, since: int) -> str:
        """The tests on the way from one node down to another. It mentions a missing cell only if training had some."""
        return clauses_text(self.features, regions_of(self.nodes, node, since=since))

    def exception_text(self, exception: CardException) -> str:
        """One exception as a whole sentence."""
        return f"If {self.condition(exception.node)}: {self.exception_effect(exception)}."

    def condition(self, node: int) -> str:
        """What a row must have to get to a node. It says so wherever a missing cell would pass."""
        return clauses_text(self._with_missing, regions_of(self.nodes, node))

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

        missing = f" ({self.units.effect_text(exception.effect)} if missing)" if feature.has_missing else ""
        return f"by {on_one_line(feature.name)}, from {' to '.join(map(at, exception.points))}{missing}"
