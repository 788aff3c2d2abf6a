"""Counterfactuals within one leaf: changes to a row that bring the leaf's formula to a wanted total.

The formula is additive: total = intercept + Σ fⱼ(xⱼ), where feature j's *score* fⱼ is the sum of its terms times their
coefficients. So each feature is a coordinate that can be searched alone. Its *reach* is the most that changing it can
move the total the wanted way, while the row stays in the leaf.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gainwood.arrays import Floats
from gainwood.explain.counterfactuals.changes import Cells, Size, distance, usual_value
from gainwood.explain.counterfactuals.goal import Goal
from gainwood.explain.counterfactuals.values import choices, finer_choices, finer_decimals
from gainwood.model.features import Feature
from gainwood.model.formulas import Formulas, Term
from gainwood.model.regions import Region
from gainwood.model.tree import Tree

_ROUNDING = 1e-12  # how far, for its size, a sum may differ when it is added up in another order
_REMEMBERED_CELLS = 512
_FARTHEST = np.finfo(float).max


class Sketch(NamedTuple):
    """A set of changes whose exact values are found only on demand, since the search ends before it needs most."""

    size: Size  # an estimate, which takes each score to be linear
    outline: Cells  # the features that it changes, each at the value of its full reach
    work_out: Callable[[], Iterator[Cells]]


class _Reach(NamedTuple):
    """The most that one feature can move a row's total, the value at which it does, and the distance to that value."""

    gain: float
    end: float
    distance: float


class _Coordinate:
    """One feature of one leaf's formula: the values that it may take in the leaf, and the score of each."""

    def __init__(self, feature: Feature, region: Region, terms: list[tuple[float, Term]], values: Floats) -> None:
        """`terms` holds the feature's (coefficient, term) pairs, and `values` the round values to try."""
        self._feature = feature
        self._region = region
        self._terms = terms
        self._values = values
        self._scores = self._score_all(values)
        self._ends = {sign: self._extreme(sign) for sign in (1, -1)}
        self.is_stepwise = feature.has_two_values or all(term.kind != "value" for _, term in terms)
        self.score = lru_cache(_REMEMBERED_CELLS)(self._score)
        self.reach = lru_cache(_REMEMBERED_CELLS)(self._reach)

    def _score(self, cell: float) -> float:
        return float(self._score_all(np.array([cell]))[0])

    def _score_all(self, cells: Floats) -> Floats:
        scores = np.zeros(len(cells))
        for coefficient, term in self._terms:
            scores += coefficient * term.values(cells)
        return scores

    def _reach(self, cell: float, sign: int) -> _Reach | None:
        """The reach from `cell`: upwards if `sign` is 1, downwards if -1. None if no value moves the total that way."""
        if not self._ends[sign]:
            return None
        score, first, last = self._ends[sign]
        gain = sign * (score - self.score(cell))
        end = last if cell > last else first
        return _Reach(gain, end, distance(self._feature, cell, end)) if gain > 0 else None

    def _extreme(self, sign: int) -> tuple[float, ...]:
        """The highest or the lowest score, and the first and the last value to have it. Empty if there are none."""
        if not len(self._values):
            return ()
        score = self._scores[(sign * self._scores).argmax()]
        values = self._values[self._scores == score]
        return float(score), float(values[0]), float(np.fmax.reduce(values))

    def nearest_value(self, cell: float, sign: int, least: float, most: float) -> tuple[float, float] | None:
        """The value nearest `cell` that moves the total by between `least` and `most`, and how far it moves it.

        Moves are measured in the direction of `sign`. None if there is no such value, even with more decimals.
        """
        start = self.score(cell)
        values = self._values
        gains = sign * (self._scores - start)
        precisions = None
        while (gains >= least).any():
            # A blank has no distance to any value, so it takes the one that goes least far past the goal.
            keys = self._least_gains_first(gains, values) if math.isnan(cell) else _distances(cell, values)
            is_enough = gains >= least
            if (fits := is_enough & (gains <= most)).any():
                at = np.where(fits, keys, np.inf).argmin()
                return float(values[at]), float(gains[at])
            # Every round value goes too far, so look more finely around the first that does.
            too_far = float(values[np.where(is_enough, keys, np.inf).argmin()])
            precisions = precisions or iter(finer_decimals(self._feature, too_far))
            if (decimals := next(precisions, None)) is None:
                break
            values = finer_choices(self._feature, self._region, too_far, decimals)
            gains = sign * (self._score_all(values) - start)
        return None

    def _least_gains_first(self, gains: Floats, values: Floats) -> Floats:
        """Keys that sort `values` by their gains, and those that gain alike by how usual they are."""
        return np.lexsort((_distances(usual_value(self._feature), values), gains)).argsort().astype(float)


def _distances(origin: float, values: Floats) -> Floats:
    """Keys that sort `values` by distance from `origin`. NaN sorts last."""
    return np.fmin(np.abs(values / 2 - origin / 2), _FARTHEST)


@dataclass(frozen=True)
class _Gap:
    """How far a row's total has to move to meet the goal: by between `least` and `most`."""

    sign: int  # 1 if upwards, and -1 if downwards
    least: float
    most: float
    rounding: float  # the floating-point error to allow in the total


class FormulaSearch:
    """Finds the changes to a row that make one leaf's formula meet the goal."""

    def __init__(
        self,
        tree: Tree,
        formulas: Formulas,
        leaf: int,
        regions: dict[int, Region],
        goal: Goal,
        locked: Collection[int],
        may_blank: bool,
    ) -> None:
        self._intercept = float(formulas.intercepts[leaf])
        self._least, self._most = goal.sums(tree, formulas, leaf)
        terms: dict[int, list[tuple[float, Term]]] = {}
        for coefficient, term in zip(formulas.coefficients[leaf].tolist(), formulas.terms, strict=True):
            if coefficient:
                terms.setdefault(term.feature, []).append((coefficient, term))
        self._coordinates: dict[int, _Coordinate] = {}
        for index, of_feature in terms.items():
            feature = tree.features[index]
            region = regions.get(index, Region())
            values = np.empty(0) if index in locked else choices(feature, region)
            if may_blank and feature.has_missing and region.admits_missing and index not in locked:
                values = np.append(values, np.nan)
            self._coordinates[index] = _Coordinate(feature, region, of_feature, values)

    def sketches(self, row: Cells, entry: Cells, entry_distance: float, place_effect: float) -> Iterator[Sketch]:
        """Ways to meet the goal in this leaf, one for each subset of features that can.

        `entry` holds the changes that take `row` into the leaf, and is part of every way. None moves the row's place.
        """
        cells = row | entry
        scores = [coordinate.score(cells[index]) for index, coordinate in self._coordinates.items()]
        total = self._intercept + place_effect + sum(scores)
        rounding = _ROUNDING * (abs(self._intercept) + abs(place_effect) + sum(map(abs, scores)))
        if self._least - rounding <= total <= self._most + rounding:
            yield Sketch((len(entry), entry_distance), entry, lambda: iter([entry]))
        if total <= self._least + rounding:
            gap = _Gap(1, self._least - total, self._most - total, rounding)
        elif total >= self._most - rounding:
            gap = _Gap(-1, total - self._most, total - self._least, rounding)
        else:
            return
        reaches = {
            i: reach for i, coordinate in self._coordinates.items() if (reach := coordinate.reach(cells[i], gap.sign))
        }
        gains = {index: reach.gain for index, reach in reaches.items()}
        for subset in _sufficient_subsets(gains, entry.keys(), gap.least - rounding):
            of_subset = {index: gains[index] for index in subset}
            outline = entry | {index: reaches[index].end for index in subset}
            share = gap.least / sum(of_subset.values())
            further = sum(reaches[i].distance * (1 if self._coordinates[i].is_stepwise else share) for i in subset)
            size = (len(outline), entry_distance + further)
            yield Sketch(size, outline, partial(self._close_gap, cells, entry, of_subset, gap))

    def _close_gap(self, cells: Cells, entry: Cells, reaches: dict[int, float], gap: _Gap) -> Iterator[Cells]:
        """Sets of changes that close the gap, using the features in `reaches`.

        Each feature takes a share of the gap in proportion to its reach, so that none goes to an extreme needlessly.
        Features with discrete scores go first, since they overshoot their shares, and the last makes up the rest.
        """
        *first, last = sorted(reaches, key=lambda index: not self._coordinates[index].is_stepwise)
        moved: Cells = {}
        gained = 0.0
        reach_left = sum(reaches.values())
        for index in first:
            share = (gap.least - gained) * min(reaches[index] / max(reach_left, reaches[index]), 1)
            reach_left -= reaches[index]
            most = gap.most - gained + gap.rounding
            if share > 0 and (
                step := self._coordinates[index].nearest_value(cells[index], gap.sign, share - gap.rounding, most)
            ):
                moved[index] = step[0]
                gained += step[1]
        least = gap.least - gained
        most = gap.most - gained
        if least <= 0 and moved:
            yield entry | moved
        # A sum that lands on the very edge may fall either side of it, so one that is clear of it is proposed too.
        for margin in (-gap.rounding, gap.rounding):
            step = self._coordinates[last].nearest_value(cells[last], gap.sign, least + margin, most - margin)
            if step is None:
                return
            yield entry | moved | {last: step[0]}
            if least + gap.rounding < step[1] < most - gap.rounding:
                return


def _sufficient_subsets(reaches: dict[int, float], changed: Collection[int], needed: float) -> list[tuple[int, ...]]:
    """For each feature, the fewest features, that one among them, that together can move the total by `needed`.

    `reaches` maps each feature to the most that it can move the total. Features that are already `changed` cost nothing
    more, so they are in every subset, and are one by themselves if they suffice. The others are added by falling reach.
    With reaches {0: 5, 1: 3, 2: 1}, none changed and 6 needed, the distinct subsets are (0, 1) and (0, 2).
    """
    if not reaches or sum(reaches.values()) < needed:
        return []
    free = [index for index in reaches if index in changed]
    others = sorted(reaches.keys() - free, key=lambda index: (-reaches[index], index))
    free_reach = sum(reaches[index] for index in free)
    subsets = [tuple(free)] if free and free_reach >= needed else []
    for required in others:
        subset = [*free, required]
        reach = free_reach + reaches[required]
        for index in others:
            if reach < needed and index != required:
                subset.append(index)
                reach += reaches[index]
        subsets.append(tuple(sorted(subset)))
    return list(dict.fromkeys(subsets))
