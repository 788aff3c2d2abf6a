"""Choosing a card's factors, one column at a time."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gainwood.fitting.formulas.sample import Sample
from gainwood.fitting.scorecard.curves import best_curve
from gainwood.fitting.scorecard.grid import Grid
from gainwood.fitting.scorecard.regression import Block, FactorShape, Regression
from gainwood.fitting.scorecard.tiers import Levels, best_runs, best_tiers

_FACTOR_PRICE = 1.5
_PRICE_OF_LOG_ODDS = 2.5  # theory says 2, but each column is itself searched for its best knots or tiers
_ROOM_PRICE = 0.0005  # for each case: in a large table, what is surely there may still not be worth reading
_SPARE_FACTORS = 2
_MANY_LEVELS = 30
_TIE = 1e-6
_MOST_CASES_PRICED = 10  # in one row of counts
_CASES_PRICED_FOR_A_CLAIM = 2  # where most amounts are zero, a large effect gains little for each case
_SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN = 0.6


class FactorSearch:
    """Changes the factors of one regression. A factor's block is kept under its feature's index."""

    def __init__(self, sample: Sample, regression: Regression, most_factors: int) -> None:
        self._sample = sample
        self._regression = regression
        self._most_factors = most_factors
        cases = min(float(sample.weights.sum()), _MOST_CASES_PRICED * len(sample.weights))
        if not sample.family.classes:
            cases *= min(_CASES_PRICED_FOR_A_CLAIM * np.average(sample.target != 0, weights=sample.weights), 1)
        self.room_price = _ROOM_PRICE * cases

    @cached_property
    def grids(self) -> dict[int, Grid]:
        """Of each number or date that can have a curve."""
        sample = self._sample
        numbers = (at for at, schema in enumerate(sample.schemas) if schema.type != "categorical")
        grids = {at: Grid.of(sample.schemas[at], sample.cells[at], sample.weights, sample.counts) for at in numbers}
        return {at: grid for at, grid in grids.items() if grid}

    @cached_property
    def levels(self) -> dict[int, Levels]:
        """Of each categorical feature."""
        sample = self._sample
        return {
            at: Levels.of(at, schema, sample.cells[at], sample.weights, sample.counts)
            for at, schema in enumerate(sample.schemas)
            if schema.type == "categorical"
        }

    @property
    def chosen(self) -> list[int]:
        shapes = (block.shape for block in self._regression.blocks.values())
        return [shape.feature for shape in shapes if isinstance(shape, FactorShape)]

    def improve(self) -> None:
        """Add the factors that pay, with a few to spare, shape each again beside the others, and drop the weakest."""
        self._add_best()
        self.reshape()
        while self.chosen:
            worths = {feature: self._regression.worth(feature) for feature in self.chosen}
            weakest = min(worths, key=worths.__getitem__)
            if worths[weakest] > 0 and len(worths) <= self._most_factors:
                return
            self._regression.change(dropped=[weakest])

    def reshape(self) -> None:
        """Choose each factor's knots or tiers again."""
        for feature in self.chosen:
            if offer := self._offer(feature):
                self._regression.change({feature: offer[1]})

    def _add_best(self) -> None:
        """A gain seldom rises when another factor comes in, so only those that could be best are weighed again."""
        regression = self._regression
        # The most that each could gain, times the noise, since a gain in deviance grows as the noise falls.
        bounds = {feature: np.inf for feature in (*self.grids, *self.levels) if feature not in regression.blocks}
        while bounds and len(self.chosen) < self._most_factors + _SPARE_FACTORS:
            noise = regression.loss.dispersion
            offers: dict[int, tuple[float, Block]] = {}
            best_gain = 0.0
            for feature in sorted(bounds, key=lambda feature: (-bounds[feature], feature)):
                if bounds[feature] / noise <= best_gain * _SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN:
                    break
                offer = self._offer(feature)
                bounds[feature] = (offer[0] + offer[1].cost / 2) * noise if offer else -np.inf
                if offer and offer[0] > 0:
                    offers[feature] = offer
                    best_gain = max(best_gain, offer[0])
            if not offers:
                return
            feature = self._plainest_of_the_best({feature: gain for feature, (gain, _) in offers.items()})
            regression.change({feature: offers[feature][1]})
            del bounds[feature]

    def _plainest_of_the_best(self, gains: dict[int, float]) -> int:
        """A column of many levels waits for one of far fewer that gains nearly as much: a street for its town."""
        best_gain = max(gains.values())
        best = min(feature for feature, gain in gains.items() if gain >= best_gain * (1 - _TIE))
        counts = {feature: len(self._sample.schemas[feature].categories) for feature in gains}
        plainer = {
            feature: gain
            for feature, gain in gains.items()
            if counts[feature] <= counts[best] / 2 and gain >= _SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN * best_gain
        }
        return self._plainest_of_the_best(plainer) if plainer and counts[best] >= _MANY_LEVELS else best

    def _offer(self, feature: int) -> tuple[float, Block] | None:
        """The feature's best factor, with its gain less its price."""
        sample = self._sample
        regression = self._regression
        schema = sample.schemas[feature]
        direction = int(sample.directions[feature])
        categories = len(schema.categories)
        if feature in self.grids:
            found = best_curve(
                regression, feature, sample.cells[feature], self.grids[feature], direction, self.room_price
            )
        elif schema.is_ordered or (categories == 2 and not self.levels[feature].weights[-1]):
            found = best_runs(regression, self.levels[feature], direction, self.room_price)
        else:
            found = best_tiers(regression, self.levels[feature], self.room_price)
        if found is None:
            return None
        gain, block = found
        price = self._price(feature)
        return gain - price, replace(block, cost=block.cost + price)

    def _price(self, feature: int) -> float:
        """A part is harder to read than a column, and the more so beside others from the same text."""
        schemas = self._sample.schemas
        source = schemas[feature].part_of or schemas[feature].name
        siblings = sum((schemas[at].part_of or schemas[at].name) == source for at in self.chosen if at != feature)
        room = 2 + bool(schemas[feature].part_of) + 2 * siblings
        return _FACTOR_PRICE + self.price_of_chance(feature) + self.room_price * room

    def price_of_chance(self, feature: int) -> float:
        """It rises with the odds against a column, by how many of the others have earned a factor.

        The more columns tell nothing, the more the best of them gains by luck (Scott and Berger's correction).
        """
        others = len(self.grids) + len(self.levels) - 1
        chosen = len({*self.chosen} - {feature})
        return _PRICE_OF_LOG_ODDS * max(float(np.log((others - chosen + 1) / (chosen + 1))), 0)
