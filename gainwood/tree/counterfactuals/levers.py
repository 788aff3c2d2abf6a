"""Moving a row along its leaf's formula until the sum is where it is wanted.

A formula is a sum of one score for each feature, so each feature is a lever that can be weighed alone.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gainwood.arrays import Floats
from gainwood.tree.counterfactuals.changes import Cells, middle
from gainwood.tree.counterfactuals.goal import Goal
from gainwood.tree.counterfactuals.values import choices, finer_choices, finer_decimals
from gainwood.tree.features import Feature
from gainwood.tree.formulas.model import Formulas, Term
from gainwood.tree.model import Tree
from gainwood.tree.regions import Region

_ROUNDING = 1e-12  # how far, for its size, a sum may differ when it is added up in another order
_REMEMBERED_SCORES = 512
_FARTHEST = np.finfo(float).max


class _Lever:
    """One feature of one leaf's formula: the values that it may take in the leaf, and what each adds to the sum."""

    def __init__(self, feature: Feature, region: Region, terms: list[tuple[float, Term]], values: Floats) -> None:
        """`terms` come with their coefficients."""
        self._feature = feature
        self._region = region
        self._terms = terms
        self._values = values
        self._scores = self._score_all(values)
        self._extremes = {1: float(self._scores.max(initial=-np.inf)), -1: float(self._scores.min(initial=np.inf))}
        self.is_stepwise = feature.has_two_values or all(term.kind != "value" for _, term in terms)
        self.score = lru_cache(_REMEMBERED_SCORES)(self._score)

    def _score(self, cell: float) -> float:
        return float(self._score_all(np.array([cell]))[0])

    def _score_all(self, cells: Floats) -> Floats:
        scores = np.zeros(len(cells))
        for coefficient, term in self._terms:
            scores += coefficient * term.values(cells)
        return scores

    def reach(self, score: float, sign: int) -> float:
        """The most that the lever can move the sum from a score: upwards if `sign` is 1, and downwards if -1."""
        return sign * (self._extremes[sign] - score)

    def pull(self, cell: float, sign: int, least: float, most: float) -> tuple[float, float] | None:
        """The value nearest `cell` that moves the sum by `least` to `most`, and how far it does move it."""
        start = self.score(cell)
        values = self._values
        gains = sign * (self._scores - start)
        precisions = None
        while (gains >= least).any():
            remoteness = self._remoteness(cell, values)
            is_enough = gains >= least
            if (fits := is_enough & (gains <= most)).any():
                at = np.where(fits, remoteness, np.inf).argmin()
                return float(values[at]), float(gains[at])
            # Every round value goes too far, so look more finely around the first that does.
            too_far = float(values[np.where(is_enough, remoteness, np.inf).argmin()])
            precisions = precisions or iter(finer_decimals(self._feature, too_far))
            if (decimals := next(precisions, None)) is None:
                break
            values = finer_choices(self._feature, self._region, too_far, decimals)
            gains = sign * (self._score_all(values) - start)
        return None

    def _remoteness(self, cell: float, values: Floats) -> Floats:
        """An order for the values: a missing cell is filled from the middle outwards, and to blank one comes last."""
        origin = middle(self._feature) if math.isnan(cell) else cell
        return np.fmin(np.abs(values / 2 - origin / 2), _FARTHEST)


@dataclass(frozen=True)
class _Gap:
    """How far a row's sum has to move in a leaf."""

    sign: int  # 1 if upwards, and -1 if downwards
    least: float
    most: float
    rounding: float


class Levers:
    """The levers of one leaf's formula."""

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
        self._levers: dict[int, _Lever] = {}
        for index, of_feature in terms.items():
            feature = tree.features[index]
            region = regions.get(index, Region())
            values = np.empty(0) if index in locked else choices(feature, region)
            if may_blank and feature.has_missing and region.admits_missing and index not in locked:
                values = np.append(values, np.nan)
            self._levers[index] = _Lever(feature, region, of_feature, values)

    def proposals(self, row: Cells, entry: Cells) -> Iterator[Cells]:
        """Ways to meet the goal in this leaf, each of them building on the changes that enter it."""
        cells = row | entry
        scores = {index: lever.score(cells[index]) for index, lever in self._levers.items()}
        total = self._intercept + sum(scores.values())
        rounding = _ROUNDING * (abs(self._intercept) + sum(map(abs, scores.values())))
        if self._least - rounding <= total <= self._most + rounding:
            yield entry
        if total <= self._least + rounding:
            gap = _Gap(1, self._least - total, self._most - total, rounding)
        elif total >= self._most - rounding:
            gap = _Gap(-1, total - self._most, total - self._least, rounding)
        else:
            return
        reaches = {index: self._levers[index].reach(score, gap.sign) for index, score in scores.items()}
        reaches = {index: reach for index, reach in reaches.items() if reach > 0}
        for team in _teams(reaches, entry.keys(), gap.least - rounding):
            for pulled in self._pull_together(cells, {index: reaches[index] for index in team}, gap):
                yield entry | pulled

    def _pull_together(self, cells: Cells, reaches: dict[int, float], gap: _Gap) -> Iterator[Cells]:
        """Close the gap with some levers, each taking a share in proportion to its reach, so that none goes to its end.

        Those that move in large steps go first, and the last makes up the rest.
        """
        *first, last = sorted(reaches, key=lambda index: not self._levers[index].is_stepwise)
        pulled: Cells = {}
        gained = 0.0
        reach_left = sum(reaches.values())
        for index in first:
            share = (gap.least - gained) * min(reaches[index] / max(reach_left, reaches[index]), 1)
            reach_left -= reaches[index]
            most = gap.most - gained + gap.rounding
            if share > 0 and (pull := self._levers[index].pull(cells[index], gap.sign, share - gap.rounding, most)):
                pulled[index] = pull[0]
                gained += pull[1]
        least = gap.least - gained
        most = gap.most - gained
        if least <= 0 and pulled:
            yield pulled
        # A sum that lands on the very edge may fall either side of it, so one that is clear of it is proposed too.
        for margin in (-gap.rounding, gap.rounding):
            pull = self._levers[last].pull(cells[last], gap.sign, least + margin, most - margin)
            if pull is None:
                return
            yield pulled | {last: pull[0]}
            if least + gap.rounding < pull[1] < most - gap.rounding:
                return


def _teams(reaches: dict[int, float], changed: Collection[int], needed: float) -> list[tuple[int, ...]]:
    """For each lever, the smallest team with it that has the `needed` reach. Those already changed join for free."""
    if not reaches or sum(reaches.values()) < needed:
        return []
    free = [index for index in reaches if index in changed]
    others = sorted(reaches.keys() - free, key=lambda index: (-reaches[index], index))
    free_reach = sum(reaches[index] for index in free)
    teams = [tuple(free)] if free and free_reach >= needed else []
    for leader in others:
        team = [*free, leader]
        reach = free_reach + reaches[leader]
        for index in others:
            if reach < needed and index != leader:
                team.append(index)
                reach += reaches[index]
        teams.append(tuple(sorted(team)))
    return list(dict.fromkeys(teams))
