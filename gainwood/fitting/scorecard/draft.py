"""A card as it stands at one point of its fit: in the reader's round numbers, on nodes numbered as they were made."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.losses import Loss
from gainwood.fitting.places.field import Field
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.regression import FactorShape, Regression, Rounding
from gainwood.fitting.splits import Split, rows_by_node
from gainwood.model.answers import Answers
from gainwood.model.card import CardException, Scorecard
from gainwood.model.factors import Factor
from gainwood.model.families import Family
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.leaves.card_units import units_of
from gainwood.model.place import PLACE, Place
from gainwood.model.scores import weighted_median
from gainwood.model.zoning import CellsOf

_NEAR_THE_MEDIAN = 0.25  # in standard deviations of the rows' totals
_SHARE_OF_AN_END = 0.9  # that a move may take off it, so that rounding leaves its sign
_ROUNDS_OF_TUNING = 3
_STEPS_TO_ADD_UP = 8  # one would do, but for the limits


@dataclass(frozen=True)
class Draft:
    card: Scorecard
    splits: tuple[tuple[int, Split], ...]  # each with the node that it split
    limits: tuple[float, float]  # of an amount
    typical_error: float  # of a total, by which the figures were rounded
    has_converged: bool

    @classmethod
    def of(cls, sample: Sample, family: Family, regression: Regression, splits: list[tuple[int, Split]]) -> "Draft":
        """Anchor each factor on its typical cell, and round it. The base then takes up what that moved on average.

        A row that is typical in every way may still be unusual. Factors are then moved, the strongest first, toward
        a base that is the median row's answer at the latest date.
        """
        exact = regression.totals
        draft = cls._without_base(family, regression, splits, {})
        _, effects = draft.totals(sample.cells.__getitem__, len(exact))
        of_dates = (each for each in draft.card.factors if sample.schemas[each.feature].type == "date")
        at_the_latest = effects - sum(factor.effects(sample.cells[factor.feature]) for factor in of_dates)
        median = weighted_median(at_the_latest, sample.weights)
        if abs(median) > _NEAR_THE_MEDIAN * effects.std():
            moves: dict[Hashable, float] = {}
            for key in _by_strength(sample, regression):
                moves[key] = draft._keeping_a_zero(key, -median - sum(moves.values()))
            draft = cls._without_base(family, regression, splits, moves)
            _, effects = draft.totals(sample.cells.__getitem__, len(exact))
        return draft.with_base(family, float(np.average(exact - effects, weights=regression.curvatures)))

    def _keeping_a_zero(self, key: Hashable, move: float) -> float:
        """As much of a move as leaves the factor with effects on both sides of zero."""
        figures: dict[Hashable, list[float]] = {each.feature: each.figures[: each.size] for each in self.card.factors}
        effects = self.card.place.zone_effects.tolist() if self.card.place and key == PLACE else figures.get(key, [0.0])
        return float(np.clip(move, -_SHARE_OF_AN_END * max(*effects, 0), -_SHARE_OF_AN_END * min(*effects, 0)))

    @classmethod
    def of_stored(cls, leaves: ScorecardLeaves) -> "Draft":
        """A card that was served, with its nodes numbered as if it had just been made."""
        nodes = leaves.nodes
        made_as = {0: 0}
        splits: list[tuple[int, Split]] = []
        for node in nodes.splits.tolist():
            made_as |= {node + 1: 2 * len(splits) + 1, int(nodes.right[node]): 2 * len(splits) + 2}
            splits.append((made_as[node], Split.at(nodes, node)))
        exceptions = tuple(replace(each, node=made_as[each.node]) for each in leaves.card.exceptions)
        limits = leaves.limits(0) or (0.0, 0.0)
        return cls(replace(leaves.card, exceptions=exceptions), tuple(splits), limits, leaves.printed_error, True)

    @classmethod
    def _without_base(
        cls, family: Family, regression: Regression, splits: list[tuple[int, Split]], moves: Mapping[Hashable, float]
    ) -> "Draft":
        """`moves` has what is added to every effect of some blocks."""
        loss = regression.loss
        units = units_of(family)

        def rounded(move: float, effect: float) -> float:
            return units.rounded(loss.scale * effect + move, loss.typical_error)

        entries = [
            block.shape.entry(regression.coefficients_of(key), partial(rounded, moves.get(key, 0.0)))
            for key, block in regression.blocks.items()
        ]
        factors = tuple(entry for entry in entries if isinstance(entry, Factor))
        needed, exceptions = needed_splits(splits, [entry for entry in entries if isinstance(entry, CardException)])
        card = Scorecard(
            0.0, factors, tuple(exceptions), place=place_of(regression, partial(rounded, moves.get(PLACE, 0.0)))
        )
        return cls(card, needed, loss.limits(regression.effects), loss.typical_error, regression.has_converged)

    def adding_up(self, family: Family, cells_of: Callable[[int], Floats], truth: Floats, weights: Floats) -> "Draft":
        """With the base at which the answers for these rows, held within their limits, have the true total."""
        _, totals = self.totals(cells_of, len(truth))
        limits = np.array(self.limits)
        shift = 0.0
        for _ in range(_STEPS_TO_ADD_UP):
            answers = family.outcomes(totals + shift, limits).values[:, 0]
            true_total, total = family.link.total_of(np.average([truth, answers], axis=1, weights=weights))
            shift += true_total - total
        return self.with_base(family, self.card.base + shift)

    def with_place_from(self, family: Family, loss: Loss, field: Field, cells_of: CellsOf) -> "Draft":
        """With the zones' effects from more rows than shaped the card. The loss and the field are of those rows."""
        units = units_of(family)
        rows = len(loss.target)
        _, others = replace(self, card=replace(self.card, place=None)).totals(cells_of, rows)
        regression = Regression(replace(loss, offset=others), field)
        for _ in range(_ROUNDS_OF_TUNING):
            regression.refit()
        place = place_of(regression, lambda effect: units.rounded(loss.scale * effect, self.typical_error))
        assert place is not None
        exact = regression.totals
        shift = np.average(exact - others - place.by_zone[field.zone_of_row], weights=regression.curvatures)
        return replace(self, card=replace(self.card, place=place)).with_base(family, self.card.base + shift)

    def with_base(self, family: Family, base: float) -> "Draft":
        """With the round number nearest to this base."""
        return replace(self, card=replace(self.card, base=units_of(family).rounded_base(base, self.typical_error)))

    def features_of(self, exception: CardException) -> set[int]:
        """Those that its conditions ask about, and its line's."""
        features = set() if exception.feature is None else {exception.feature}
        node = exception.node
        while node:
            node, split = self.splits[(node - 1) // 2]
            features.add(split.feature)
        return features

    def totals(self, cells_of: Callable[[int], Floats], rows: int) -> tuple[Ints, Floats]:
        """Each row's leaf and total. `cells_of` gives a feature's column."""
        reaching = rows_by_node(self.splits, cells_of, rows)
        leaves = np.empty(rows, dtype=np.int64)
        for node, passing in enumerate(reaching):
            leaves[passing] = node
        totals = np.full(rows, self.card.base)
        if self.card.place:
            totals += self.card.place.effects(cells_of)
        for factor in self.card.factors:
            totals += factor.effects(cells_of(factor.feature))
        for exception in self.card.exceptions:
            passing = reaching[exception.node]
            totals[passing] += np.broadcast_to(exception.effects(cells_of), rows)[passing]
        return leaves, totals

    def answer(self, family: Family, cells_of: Callable[[int], Floats], rows: int) -> Answers:
        leaves, totals = self.totals(cells_of, rows)
        return Answers.of_rows(leaves, family.outcomes(totals, np.array(self.limits)))


def place_of(regression: Regression, rounded: Rounding) -> Place | None:
    """The regression's field as a card's place, in which the median row's zone has no effect."""
    if (field := regression.field) is None:
        return None
    typical = weighted_median(regression.zone_effects[field.zone_of_row], regression.loss.weights)
    *effects, other = (rounded(effect - typical) for effect in regression.zone_effects.tolist())
    return Place(field.zoning, np.array(effects), other, rows=np.zeros(len(effects), dtype=np.int64))


def _by_strength(sample: Sample, regression: Regression) -> list[Hashable]:
    """The keys of the factors that have no plain zero such as a "no", by how much their effects vary."""
    spreads = {
        key: float(regression.effects_of(key).std())
        for key, block in regression.blocks.items()
        if isinstance(block.shape, FactorShape) and _may_move(sample, block.shape.feature)
    }
    if regression.field:
        spreads[PLACE] = float(regression.zone_effects[regression.field.zone_of_row].std())
    return sorted(spreads, key=spreads.__getitem__, reverse=True)


def _may_move(sample: Sample, feature: int) -> bool:
    """A date's index has its zero at the latest date."""
    return sample.schemas[feature].type != "date" and len(np.unique(sample.cells[feature])) > 2


def needed_splits(
    splits: Sequence[tuple[int, Split]], exceptions: list[CardException]
) -> tuple[tuple[tuple[int, Split], ...], list[CardException]]:
    """The splits that lead to some exception, and the exceptions, with their nodes numbered afresh."""
    is_needed = [False] * len(splits)
    for exception in exceptions:
        node = exception.node
        while node:
            is_needed[(node - 1) // 2] = True
            node = splits[(node - 1) // 2][0]
    new_number = {0: 0}
    needed: list[tuple[int, Split]] = []
    for index in np.flatnonzero(is_needed).tolist():
        node, split = splits[index]
        new_number |= {2 * index + child: 2 * len(needed) + child for child in (1, 2)}
        needed.append((new_number[node], split))
    return tuple(needed), [replace(exception, node=new_number[exception.node]) for exception in exceptions]
