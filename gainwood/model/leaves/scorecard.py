"""Leaves whose formulas are one scorecard, and that explain and say themselves as that."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers
from gainwood.model.card import Estimate, Scorecard
from gainwood.model.factors import MONTHS, Factor, Seasons
from gainwood.model.families import Family
from gainwood.model.features import Feature
from gainwood.model.formulas import Formulas, months_of
from gainwood.model.leaves.base import Effect
from gainwood.model.leaves.card_units import units_of
from gainwood.model.leaves.card_words import CardWords
from gainwood.model.leaves.formulas import MOST_LISTED, FormulaLeaves
from gainwood.model.nodes import Nodes, require
from gainwood.model.place import PLACE, Place
from gainwood.model.words import code_text, on_one_line, value_text
from gainwood.model.zoning import NO_ZONE
from gainwood.table.cells.text import Label

LONGEST_PAGE = 4_000  # characters


@dataclass(frozen=True)
class WorkingLine:
    """One step of a row's sum, as printed."""

    cause: str
    effect: str
    so_far: str


class ScorecardLeaves(FormulaLeaves):
    def __init__(
        self, nodes: Nodes, features: tuple[Feature, ...], family: Family, formulas: Formulas, card: Scorecard
    ) -> None:
        super().__init__(nodes, features, family, formulas)
        self.card = card
        self.words = CardWords(nodes, features, units_of(family))

    def check(self) -> None:
        super().check()
        self.card.check(self.nodes, [feature.schema for feature in self.features])
        with np.errstate(all="ignore"):
            terms, intercepts, coefficients = self.card.as_formulas(self.nodes)
        formulas = self.formulas
        is_same = terms == formulas.terms and np.array_equal(intercepts, formulas.intercepts)
        require(is_same and np.array_equal(coefficients, formulas.coefficients), "the formulas of its scorecard")
        require(np.ptp(formulas.low) == np.ptp(formulas.high) == 0, "one range for a scorecard's answers")

    @cached_property
    def used(self) -> list[int]:
        """Those of the place come last."""
        return [*super().used, *(self.card.place.zoning.features if self.card.place else ())]

    def answer(self, block: Floats, leaves: Ints) -> Answers:
        if (place := self.card.place) is None:
            return super().answer(block, leaves)
        return self.answer_with_place(block, leaves, place.effects(lambda feature: block[self.used.index(feature)]))

    def answer_with_place(self, block: Floats, leaves: Ints, place_effects: Floats) -> Answers:
        """`answer`, for a caller that has found each row's zone."""
        return self._answers(self._calculator.totals(block, leaves) + place_effects, leaves)

    def sum_lines(self, leaf: int, most_listed: int = MOST_LISTED) -> list[str]:
        return super().sum_lines(leaf, most_listed) + (["+ the effect of its zone"] if self.card.place else [])

    def _extreme_totals(self, leaf: int) -> Floats:
        effects = self.card.place.by_zone if self.card.place else np.zeros(1)
        return np.asarray(super()._extreme_totals(leaf) + np.array([effects.min(), effects.max()]))

    @cached_property
    def of_place(self) -> frozenset[int]:
        """The features that the place stands for, whether or not it reads them."""
        if (place := self.card.place) is None:
            return frozenset()
        covered = (at for at, feature in enumerate(self.features) if feature.name in place.stands_for)
        return frozenset({*place.zoning.features, *covered})

    @cached_property
    def place_name(self) -> str:
        """What the place is called beside the features, one of which may have its usual name."""
        taken = {feature.name for at, feature in enumerate(self.features) if at not in self.of_place}
        name = PLACE
        while name in taken:
            name += " (zone)"
        return name

    @cached_property
    def factors(self) -> list[Factor]:
        """Strongest first."""
        return sorted(self.card.factors, key=lambda factor: -(self.features[factor.feature].importance or 0))

    @property
    def estimate(self) -> Estimate | None:
        """What an amount is. A card that doesn't say gives the median under the log link, and else the mean."""
        if self.family.classes:
            return None
        return self.card.estimate or ("median" if self.family.link.name == "log" else "mean")

    @property
    def heading(self) -> str:
        return self.words.units.heading(self.card.base, self.estimate)

    def amount_notes(self) -> list[str]:
        """What bounds an amount, and how to get a total from typical ones."""
        if (limits := self.limits(0)) is None:
            return []
        low, high = map(self.words.units.limit_text, limits)
        notes = [f"The answer is held within {low} and {high}."]
        if (multiplier := self.card.total_multiplier) == 1:
            notes.append("It is a median, and over many rows the answers also add up to the total.")
        elif multiplier:
            notes.append(f"It is a median. For a total over many rows, multiply the answers by {multiplier:.2f}.")
        return notes

    def cases_behind(self, leaves: Ints) -> Floats:
        """Variances add: the factors' numbers rest on all cases, and each exception's on those that it holds for."""
        nodes = self.nodes
        in_factors = sum(factor.size for factor in self.card.factors)
        # Zones lean on each other. In simulations they err as about the square root of their number of figures would.
        in_place = math.sqrt(len(self.card.place.zoning)) if self.card.place else 0
        variances = np.full(len(nodes), (1 + in_factors + in_place) / max(nodes.rows[0], self.card.earlier_cases))
        for leaf in nodes.leaves.tolist():
            holding = (each for each in self.card.exceptions if each.node in nodes.path(leaf))
            variances[leaf] += sum((1 + bool(each.points)) / nodes.rows[each.node] for each in holding)
        return np.asarray(1 / variances[leaves])

    def effects(self, leaf: int, row: Mapping[int, float]) -> list[Effect]:
        def cells_of(feature: int) -> np.ndarray:
            return np.array([row[feature]])

        effects = []
        for factor in self.factors:
            effect = float(factor.effects(cells_of(factor.feature))[0])
            if isinstance(factor, Seasons):
                effects.append(self._season_effect(factor, row[factor.feature], effect))
            else:
                effects.append(self._effect(factor.feature, row, effect, condition=None))
        if place := self.card.place:
            effects.append(self._place_effect(place, int(place.zoning.zones(cells_of)[0])))
        path = self.nodes.path(leaf)
        for exception in (each for each in self.card.exceptions if each.node in path):
            effect = float(np.sum(exception.effects(cells_of)))
            effects.append(self._effect(exception.feature, row, effect, self.words.condition(exception.node)))
        return sorted(effects, key=lambda effect: -abs(effect.effect))

    def working(self, effects: list[Effect]) -> list[WorkingLine]:
        """A row's way from the base to its total: first all that raises it, and then all that lowers it."""
        units = self.words.units
        total = self.card.base
        lines = [WorkingLine("Start", "", units.total_text(total))]
        for each in sorted(effects, key=lambda each: (each.effect == 0, each.effect < 0)):
            total += each.effect
            cause, _, size = each.text.rpartition(": ")
            lines.append(WorkingLine(cause, size, units.running_text(total)))
        return lines

    def _season_effect(self, seasons: Seasons, seconds: float, effect: float) -> Effect:
        name = seasons.name(self.features[seasons.feature].schema)
        month = None if math.isnan(seconds) else MONTHS[int(months_of(np.array([seconds]))[0]) - 1]
        text = f"{on_one_line(name)} is {month or 'missing'}: {self.words.units.effect_text(effect)}"
        return Effect(name, month, effect, text)

    def _place_effect(self, place: Place, zone: int) -> Effect:
        name = None if zone == NO_ZONE else place.names[zone]
        effect = float(place.by_zone[zone])
        said = "in no zone" if name is None else on_one_line(name)
        text = f"{self.place_name} is {said}: {self.words.units.effect_text(effect)}"
        return Effect(self.place_name, name, effect, text)

    def _effect(self, feature: int | None, row: Mapping[int, float], effect: float, condition: str | None) -> Effect:
        causes = [] if condition is None else [condition]
        name = None
        value = None
        if feature is not None:
            schema = self.features[feature].schema
            name = schema.name
            cell = row[feature]
            if math.isnan(cell):
                said = "no" if schema.is_one_word else "not found" if schema.part else "missing"
            elif schema.type != "categorical":
                value = schema.show(cell)
                said = value_text(schema, cell)
            elif cell < len(schema.categories):
                value = schema.show(cell)
                said = "yes" if schema.is_one_word else code_text(schema, int(cell))
            else:
                said = "a category that training lacked"
            causes.append(f"{on_one_line(name)} is {said}")
        is_read_off_a_line = value is not None and feature is not None and not self.features[feature].schema.categories
        size = self.words.units.effect_text(self.rounded(effect) if is_read_off_a_line else effect)
        return Effect(name, value, effect + 0.0, f"{', and '.join(causes)}: {size}")

    def rounded(self, effect: float) -> float:
        """An effect that was worked out, rounded about as finely as the card's own."""
        return self.words.units.rounded(effect, self.printed_error)

    @cached_property
    def printed_error(self) -> float:
        """The typical error of a total, which says how finely an effect is worth stating."""
        if self.family.classes:
            return 1.0
        error = float(self.spreads[0] or 1e-9)
        return error / math.exp(self.card.base) if self.family.link.name == "log" else error

    def conclusion(self, leaf: int) -> str:
        path = self.nodes.path(leaf)
        effects = [self.words.exception_effect(each) for each in self.card.exceptions if each.node in path]
        exceptions = f", with {'; and '.join(effects)}" if effects else ""
        return f"the scorecard applies{exceptions} ({self._support(leaf)})."

    def sentence_for_row(self, premise: str, leaf: int, prediction: Label, probability: float | None) -> str:
        """With no premise: the card holds for every row, and each exception's reason names its own condition."""
        start = self.words.units.total_text(self.card.base)
        return f"From a start of {start}, the scorecard says that {self._answer_text(prediction, probability)}."

    def page(self, premises: Iterable[tuple[int, str]]) -> Iterator[str]:
        """The card, whose tiers name fewer categories if it would otherwise run past a page."""
        for most_named in range(self.words.most_named, 0, -1):
            lines = list(self._lines(replace(self.words, most_named=most_named)))
            if sum(len(line) + 1 for line in lines) <= LONGEST_PAGE:
                break
        return iter(lines)

    def _lines(self, words: CardWords) -> Iterator[str]:
        card = self.card
        yield self.heading
        yield ""
        if card.place:
            yield from words.place_lines(card.place)
        for factor in self.factors:
            yield from words.factor_lines(factor)
        if not card.factors and not card.place:
            yield "No column made a factor."
        if card.exceptions:
            yield ""
            yield "Then each exception that holds:"
            yield from words.exception_lines(card.exceptions)
        yield ""
        if card.has_curves:
            yield words.units.between_points()
        if card.place:
            yield "The scorecard's CSV has every zone and category."
        elif not words.names_all(card.factors):
            yield "The scorecard's CSV names every category."
        yield from self.amount_notes()
        yield from words.units.notes()
