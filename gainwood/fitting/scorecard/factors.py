"""Choosing a card's factors, one column at a time."""

from collections.abc import Container
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.curves import best_curve
from gainwood.fitting.scorecard.grid import KnotGrid
from gainwood.fitting.scorecard.regression import Block, Regression
from gainwood.fitting.scorecard.steps import in_bands
from gainwood.fitting.scorecard.tiers import Levels, best_runs, best_tiers
from gainwood.fitting.scorecard.times import Months, are_moments, best_index, best_seasons, has_seasons

_FACTOR_PRICE = 1.5
_PRICE_OF_LOG_ODDS = 2.5  # theory says 2, but each column is itself searched for its best knots or tiers
_ROOM_PRICE = 0.0005  # for each case: in a large table, what is surely there may still not be worth reading
_SPARE_FACTORS = 2
_MANY_LEVELS = 30
_TIE = 1e-6
_MOST_CASES_PRICED = 10  # in one row of counts
_CASES_PRICED_FOR_A_CLAIM = 2  # where most amounts are zero, a large effect gains little for each case
_SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN = 0.6


Key: TypeAlias = int | Months


class FactorSearch:
    """Changes the factors of one regression. A factor's block is kept under its feature's index, or under `Months`."""

    def __init__(self, sample: Sample, regression: Regression, plan: Plan, barred: Container[int] = ()) -> None:
        """The `barred` features get no factor, and no exception asks about them."""
        self._usable = {at: schema for at, schema in enumerate(sample.schemas) if at not in barred}
        self._sample = sample
        self._regression = regression
        self._most_factors = plan.max_factors
        self.has_slopes = not plan.steps
        cases = min(float(sample.weights.sum()), _MOST_CASES_PRICED * len(sample.weights))
        if not sample.family.classes:
            cases *= min(_CASES_PRICED_FOR_A_CLAIM * np.average(sample.target != 0, weights=sample.weights), 1)
        self.room_price = _ROOM_PRICE * cases

    @cached_property
    def grids(self) -> dict[int, KnotGrid]:
        """Of each number or date that can have a curve."""
        sample = self._sample
        numbers = (at for at, schema in self._usable.items() if schema.type != "categorical")
        grids = {at: KnotGrid.of(sample.schemas[at], sample.cells[at], sample.weights, sample.counts) for at in numbers}
        return {at: grid for at, grid in grids.items() if grid}

    @cached_property
    def levels(self) -> dict[int, Levels]:
        """Of each categorical feature."""
        sample = self._sample
        return {
            at: Levels.of(at, schema, sample.cells[at], sample.weights, sample.counts)
            for at, schema in self._usable.items()
            if schema.type == "categorical"
        }

    @cached_property
    def _seasons(self) -> list[Months]:
        """A date with a direction has none, since they would turn its index back.

        Nor has one in bands, since what those leave of a trend would pass for seasons.
        """
        sample = self._sample
        dates = (at for at in self.grids if sample.schemas[at].type == "date" and not sample.directions[at])
        return [Months(at) for at in dates if self.has_slopes and has_seasons(sample.cells[at], self.grids[at])]

    @property
    def _keys(self) -> list[Key]:
        """Of the factors that are there."""
        return [key for key in self._regression.blocks if isinstance(key, int | Months)]

    @property
    def chosen(self) -> list[int]:
        """The features that have a factor."""
        return list(dict.fromkeys(map(feature_of, self._keys)))

    def improve(self) -> None:
        """Add the factors that pay, with a few to spare, shape each again beside the others, and drop the weakest."""
        self.add_best()
        self._regression.refit()
        self.reshape()
        while self._keys:
            worths = {key: self._regression.worth(key) for key in self._keys}
            weakest = min(worths, key=worths.__getitem__)
            if worths[weakest] > 0 and len(worths) <= self._most_factors:
                return
            self._regression.change(dropped=[weakest])

    def reshape(self) -> None:
        """Choose each factor's knots or tiers again."""
        for key in self._keys:
            self.put(key)

    def put(self, key: Key, least_gain: float = -np.inf) -> None:
        """Give this key its best factor, if it can have one that gains more than so much above its price."""
        may_have_one = key in self.grids or key in self.levels or key in self._seasons
        if may_have_one and (offer := self._offer(key)) and offer[0] > least_gain:
            self._regression.change({key: offer[1]})

    def add_best(self) -> None:
        """A gain seldom rises when another factor comes in, so only those that could be best are weighed again."""
        regression = self._regression
        # The most that each could gain, times the noise, since a gain in deviance grows as the noise falls.
        keys: list[Key] = [*sorted([*self.grids, *self.levels]), *self._seasons]
        bounds = {key: np.inf for key in keys if key not in regression.blocks}
        while bounds and len(self._keys) < self._most_factors + _SPARE_FACTORS:
            noise = regression.loss.dispersion
            offers: dict[Key, tuple[float, Block]] = {}
            best_gain = 0.0
            for key in sorted(bounds, key=lambda key: -bounds[key]):
                if bounds[key] / noise <= best_gain * _SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN:
                    break
                offer = self._offer(key)
                bounds[key] = (offer[0] + offer[1].cost / 2) * noise if offer else -np.inf
                if offer and offer[0] > 0:
                    offers[key] = offer
                    best_gain = max(best_gain, offer[0])
            if not offers:
                return
            key = self._plainest_of_the_best({key: gain for key, (gain, _) in offers.items()})
            regression.change({key: offers[key][1]})
            del bounds[key]

    def _plainest_of_the_best(self, gains: dict[Key, float]) -> Key:
        """A column of many levels waits for one of far fewer that gains nearly as much: a street for its town."""
        best_gain = max(gains.values())
        best = min((key for key, gain in gains.items() if gain >= best_gain * (1 - _TIE)), key=feature_of)
        counts = {key: len(self._sample.schemas[feature_of(key)].categories) for key in gains}
        plainer = {
            key: gain
            for key, gain in gains.items()
            if counts[key] <= counts[best] / 2 and gain >= _SHARE_OF_GAIN_FOR_A_PLAINER_COLUMN * best_gain
        }
        return self._plainest_of_the_best(plainer) if plainer and counts[best] >= _MANY_LEVELS else best

    def _offer(self, key: Key) -> tuple[float, Block] | None:
        """The best factor under this key, with its gain less its price."""
        if (found := self._best_shape(key)) is None:
            return None
        gain, block = found
        price = self._price(feature_of(key))
        return gain - price, replace(block, cost=block.cost + price)

    def _best_shape(self, key: Key) -> tuple[float, Block] | None:
        regression = self._regression
        feature = feature_of(key)
        schema = self._sample.schemas[feature]
        cells = self._sample.cells[feature]
        direction = int(self._sample.directions[feature])
        if isinstance(key, Months):
            return best_seasons(regression, feature, cells)
        if grid := self.grids.get(feature):
            if schema.type == "date" and are_moments(grid.knots):
                curve = best_index(regression, feature, cells, grid, direction)
            else:
                curve = best_curve(regression, feature, cells, grid, direction, self.room_price)
            if curve is None or self.has_slopes:
                return curve
            return in_bands(regression, curve[1], cells, self._sample.counts, grid, self.room_price)
        if schema.is_ordered or (len(schema.categories) == 2 and not self.levels[feature].weights[-1]):
            return best_runs(regression, self.levels[feature], direction, self.room_price)
        return best_tiers(regression, self.levels[feature], self.room_price)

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


def feature_of(key: Key) -> int:
    return key.feature if isinstance(key, Months) else key
