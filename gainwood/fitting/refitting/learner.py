"""The learner of a refit. It searches for nothing but the factors that it is told to shape again."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.learner import Learned, Report
from gainwood.fitting.losses import Loss
from gainwood.fitting.places.field import Field
from gainwood.fitting.refitting.indices import extended
from gainwood.fitting.refitting.moves import Part, move_of, moved_place, with_new_categories
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.draft import Draft, place_of
from gainwood.fitting.scorecard.factors import FactorSearch, Key, feature_of
from gainwood.fitting.scorecard.learner import CardTrial, ScorecardLearner
from gainwood.fitting.scorecard.regression import Block, Regression
from gainwood.fitting.splits import rows_by_node
from gainwood.model.card import CardException, Scorecard
from gainwood.model.factors import Curve, Factor, Point
from gainwood.model.leaves.card_units import units_of

_FIRST_VARIANCE_OF_MOVES = 0.002  # of zones, in the loss's effects. The evidence then raises or lowers it
_ROUNDS_OF_TUNING = 2


@dataclass(frozen=True)
class Revision:
    """What is to be done with a card. Features are those of the new rows."""

    kept: Draft  # with its pins, and a flat index where one may be added. It lacks all that is dropped or redone
    redone: tuple[Key, ...]
    index_ends: Mapping[int, float]  # by feature, the last date of each index that the rows go beyond
    keeps_figures: bool


@dataclass(eq=False)
class RefitLearner(ScorecardLearner):
    """Its `whereabouts` are empty, unless the place is redone."""

    revision: Revision

    enough_rows = 60_000

    def fit(self, size: float, trials: list[CardTrial], report: Report) -> Learned:
        """Folds that chose no factor say nothing of any one's stability."""
        return super().fit(size, [], report)

    def drafts(self, sample: Sample, report: Report) -> Iterator[Draft]:
        loss = self.loss(sample)
        yield self.draft(sample, Regression(loss), [])
        yield from [self.balanced(self._revised(sample, loss), sample, loss)] * 2

    def _revised(self, sample: Sample, loss: Loss) -> Draft:
        def beside(draft: Draft, field: Field | None = None) -> Regression:
            return Regression(replace(loss, offset=draft.totals(sample.cells.__getitem__, len(loss.target))[1]), field)

        kept = self.revision.kept
        if not self.revision.keeps_figures:
            regression = beside(kept)
            factors = tuple(with_new_categories(factor, sample, regression) for factor in kept.card.factors)
            kept = replace(kept, card=replace(kept.card, factors=factors))
        regression = beside(kept, self._field(sample))
        search = self._search(sample, regression)
        for key in self.revision.redone:
            search.put(key)
        for date in self.revision.index_ends:
            search.put(date, least_gain=0)
        if not self.revision.keeps_figures:
            regression.change(self._moves(kept, sample, regression))
        search.reshape()
        for _ in range(_ROUNDS_OF_TUNING):
            regression.refit()
        return self._read_off(kept, sample, regression)

    def _field(self, sample: Sample) -> Field | None:
        """New zones if the place is redone, or else the old ones if their figures may move."""
        place = self.revision.kept.card.place
        if place is None or self.revision.keeps_figures:
            return self.whereabouts.field(sample.cells.__getitem__)
        field = Field.of(place.zoning, sample.cells.__getitem__)
        return replace(field, variances=np.full(len(field.variances), _FIRST_VARIANCE_OF_MOVES))

    def _search(self, sample: Sample, regression: Regression) -> FactorSearch:
        """Among the redone features, and the dates from where their indices end."""
        ends = self.revision.index_ends
        cells = [np.maximum(column, ends[at]) if at in ends else column for at, column in enumerate(sample.cells)]
        barred = {*range(len(cells))} - {*map(feature_of, self.revision.redone), *ends}
        return FactorSearch(replace(sample, cells=cells), regression, self.plan, barred)

    def _moves(self, kept: Draft, sample: Sample, regression: Regression) -> dict[Hashable, Block]:
        """By part, a block for each that isn't pinned."""
        cells_of = sample.cells.__getitem__
        rows = np.arange(len(sample.target))
        reaching = rows_by_node(kept.splits, cells_of, len(rows))

        def effects_of(part: Part) -> Floats:
            if isinstance(part, Factor):
                return part.effects(cells_of(part.feature))
            return np.asarray(np.isin(rows, reaching[part.node]) * part.effects(cells_of))

        directions: dict[Part, int] = dict.fromkeys(kept.card.exceptions, 0)
        directions |= {each: int(sample.directions[each.feature]) for each in kept.card.factors if not each.is_pinned}
        earlier_share = kept.card.earlier_cases / self.data.cases
        blocks = {part: move_of(regression, part, effects_of, earlier_share, way) for part, way in directions.items()}
        return {part: block for part, block in blocks.items() if block}

    def _read_off(self, kept: Draft, sample: Sample, regression: Regression) -> Draft:
        """The card that the regression has come to, in round numbers."""
        loss = regression.loss
        exact = regression.totals
        ends = (*kept.limits, *loss.limits(regression.effects))
        card = self._card(kept.card, sample, regression)
        draft = Draft(card, kept.splits, (min(ends), max(ends)), loss.typical_error, regression.has_converged)
        _, totals = draft.totals(sample.cells.__getitem__, len(exact))
        return draft.with_base(self.family, card.base + np.average(exact - totals, weights=regression.curvatures))

    def _card(self, kept: Scorecard, sample: Sample, regression: Regression) -> Scorecard:
        """With the old base."""
        loss = regression.loss
        in_units = partial(units_of(self.family).rounded, error=loss.typical_error)

        def rounded(effect: float) -> float:
            return in_units(loss.scale * effect)

        entries = {
            key: each.shape.entry(regression.coefficients_of(key), rounded) for key, each in regression.blocks.items()
        }
        parts = [entries.get(part, part) for part in (*kept.factors, *kept.exceptions)]
        parts += [entries.get(key) for key in self.revision.redone]
        for at, index in enumerate(parts):
            if isinstance(index, Curve) and index.feature in self.revision.index_ends:
                parts[at] = _carried_on(index, entries.get(index.feature), sample, regression, in_units)
        factors = (each for each in parts if isinstance(each, Factor) and (each.is_pinned or any(each.figures)))
        exceptions = (each for each in parts if isinstance(each, CardException))
        place = kept.place or place_of(regression, rounded)
        if kept.place and regression.field:
            place = moved_place(kept.place, regression, rounded)
        return replace(kept, factors=tuple(factors), exceptions=tuple(exceptions), place=place)


def _carried_on(
    index: Curve, extension: Part | None, sample: Sample, regression: Regression, rounded: Callable[[float], float]
) -> Curve:
    """The index up to the latest of the rows. If all of them are later than it, their mean miss is its own to take."""
    dates = sample.cells[index.feature]
    end = index.points[-1].value
    if not (dates > end).any():
        return index
    if not isinstance(extension, Curve):
        extension = Curve(feature=index.feature, points=(Point(float(np.nanmax(dates)), 0.0),))
    misses = regression.effects - (regression.effects_of(index.feature) if index.feature in regression.blocks else 0)
    jump = 0.0 if (dates <= end).any() else regression.loss.scale * np.average(misses, weights=regression.curvatures)
    return extended(index, extension, float(jump), rounded)
