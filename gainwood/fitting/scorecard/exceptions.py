"""Growing a card's tree of exceptions, best first.

An exception holds for the rows of one node. It shifts their totals, and may add a straight line along one number.
Thousands are screened roughly, and the most promising are then weighed exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice
from typing import NamedTuple

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.factors import FactorSearch
from gainwood.fitting.scorecard.questions import Line, Questions
from gainwood.fitting.scorecard.regression import Block, Prior, Quadratic, Regression, Rounding, Shape
from gainwood.fitting.scorecard.screening import Screen
from gainwood.fitting.splits import Split
from gainwood.model.card import CardException
from gainwood.model.factors import Point

_PRICE = 5.0
_PRICE_OF_A_CLAUSE = 2.0  # a new split, or a line
_PRICE_OF_A_MAJORITY = 1.0  # an exception should be for the few, so that the base is a typical row's
_ROOM = 2.0
_ROOM_FOR_A_CONDITION = 2.0  # that a reader must hold in mind
_ROOM_FOR_A_LINE = 3.0
_SHIFTS_FOR_EACH_SIDE = 3
_WEIGHED_EXACTLY = 40
_TIE = 1e-6


@dataclass(frozen=True)
class Adjustment(Shape):
    """An exception's shape, and its block's key. Its coefficients are its shift, and then the rise of its line."""

    node: int
    line: Line | None

    def entry(self, coefficients: Floats, rounded: Rounding) -> CardException | None:
        """A reader is given the whole effect at each end of a line, so it is those that are round."""
        effect = rounded(coefficients[0])
        if (line := self.line) is not None:
            ends = [rounded(coefficients[0] + coefficients[1] * (end - line.middle)) for end in (0, 1)]
            if ends[0] != ends[1]:
                flat = CardException(self.node, 0, line.feature, (Point(line.low, 0), Point(line.high, 0)))
                return flat.with_figures([*ends, effect])
        return CardException(self.node, effect) if effect else None


class _Side(NamedTuple):
    split: Split
    is_left: bool


class _Candidate(NamedTuple):
    rough_gain: float
    node: int
    sides: tuple[_Side, ...]  # the new splits to make below the node, each with the side to follow
    line: Line | None


class ExceptionSearch:
    """Nodes are numbered as they are made, so the children of split i are the nodes 2i + 1 and 2i + 2."""

    def __init__(self, sample: Sample, regression: Regression, factors: FactorSearch, plan: Plan) -> None:
        """The plan's `max_depth` and `max_leaf_nodes` must be set."""
        self._sample = sample
        self._regression = regression
        self._plan = plan
        self._factors = factors
        self._questions = Questions(sample, regression, factors)
        self._screen = Screen(self._questions, sample.counts) if self._questions.splits else None
        self.splits: list[tuple[int, Split]] = []  # each with the node that it split
        self._reaches = [np.ones(len(sample.target), dtype=bool)]  # for each node, the rows that pass through it
        self._depths = [0]

    @property
    def adjustments(self) -> list[Adjustment]:
        return [key for key in self._regression.blocks if isinstance(key, Adjustment)]

    def add_best(self) -> bool:
        """Add the exception that gains most above its price. Returns whether there was one."""
        if self._screen is None:
            return False
        candidates = sorted(self._candidates(self._screen), key=lambda each: -each.rough_gain)
        promising = islice(filterfalse(self._is_a_factors_job, candidates), _WEIGHED_EXACTLY)
        designs = [design for each in promising if (design := self._design(each))]
        if not designs:
            return False
        gradient, hessian = self._regression.quadratic(np.vstack([columns for _, columns in designs]))
        best = None
        best_gain = 0.0
        end = 0
        for candidate, columns in designs:
            own = slice(end, end := end + len(columns))
            prior = Prior.for_steps(Quadratic(gradient[own], hessian[own, own]), np.ones(len(columns)))
            cost = prior.occam_factor + self._price(candidate, columns[0])
            if prior.fall - cost > best_gain * (1 + _TIE):
                best = (candidate, columns, prior, cost)
                best_gain = prior.fall - cost
        if best is not None:
            self._add(*best)
        return best is not None

    def drop_idle(self) -> None:
        """Take out the exceptions that later ones have left with nothing to do."""
        regression = self._regression
        while worths := {key: regression.worth(key) + regression.blocks[key].cost for key in self.adjustments}:
            weakest = min(worths, key=worths.__getitem__)
            if worths[weakest] > _PRICE + self._factors.room_price:
                return
            regression.change(dropped=[weakest])

    def restate(self) -> None:
        """Where an exception only undoes a factor, put one exception for the other rows in the place of both."""
        regression = self._regression
        for key in self.adjustments:
            for feature, opposite in self._opposites(key):
                is_taken = any(each.node == opposite.node for each in self.adjustments) and not opposite.sides
                if feature not in regression.blocks or is_taken or not (design := self._design(opposite)):
                    continue
                both = [regression.blocks[key], regression.blocks[feature]]
                as_it_is = regression.quadratic(np.vstack([block.columns for block in both]), key, feature)
                fall = as_it_is.fall(np.concatenate([block.precisions for block in both]))
                candidate, columns = design
                prior = Prior.for_steps(regression.quadratic(columns, key, feature), np.ones(len(columns)))
                if prior.fall > fall - both[1].cost:
                    regression.change(dropped=[key, feature])
                    self._add(candidate, columns, prior, both[0].cost)
                    break

    def _opposites(self, adjustment: Adjustment) -> Iterator[tuple[int, _Candidate]]:
        """Each feature whose factor it could undo, with the exception for the rows that the factor would then serve."""
        node, line = adjustment.node, adjustment.line
        parent, split = self.splits[(node - 1) // 2]
        if line:
            yield line.feature, _Candidate(0, _sibling(node), (), next(self._questions.lines_along(line.feature)))
        elif parent:
            yield self.splits[(parent - 1) // 2][1].feature, _Candidate(0, _sibling(node), (), None)
            has_room = len(self.splits) + 1 < (self._plan.max_leaf_nodes or 0)
            if has_room and all(other != _sibling(parent) for other, _ in self.splits):
                yield split.feature, _Candidate(0, _sibling(parent), (_Side(split, is_left=bool(node % 2)),), None)

    def _features(self, candidate: _Candidate) -> set[int]:
        """Those that its conditions ask about, and its line's."""
        features = {side.split.feature for side in candidate.sides}
        node = candidate.node
        while node:
            node, split = self.splits[(node - 1) // 2]
            features.add(split.feature)
        return features | {candidate.line.feature} if candidate.line else features

    def _is_a_factors_job(self, candidate: _Candidate) -> bool:
        """Whether it is about one feature alone, which has a factor. A reader would have to add the two up."""
        first, *others = self._features(candidate)
        return not others and first in self._regression.blocks

    def _price(self, candidate: _Candidate, reach: Floats) -> float:
        clauses = len(candidate.sides) + bool(candidate.line)
        is_majority = bool(reach.mean() > 1 / 2)
        for_search = _PRICE + _PRICE_OF_A_CLAUSE * clauses + _PRICE_OF_A_MAJORITY * is_majority
        newcomers = self._features(candidate).difference(self._factors.chosen)
        for_search += sum(map(self._factors.price_of_chance, newcomers))
        conditions = self._depths[candidate.node] + len(candidate.sides)
        room = _ROOM + _ROOM_FOR_A_CONDITION * conditions + _ROOM_FOR_A_LINE * bool(candidate.line) + is_majority
        return for_search + self._factors.room_price * room

    def _design(self, candidate: _Candidate) -> tuple[_Candidate, Floats] | None:
        """A candidate, with its line cut to its rows, and its columns. `None` if it has too few cases."""
        cells = self._sample.cells
        counts = self._sample.counts
        reach = self._reaches[candidate.node]
        for split, is_left in candidate.sides:
            before = counts @ reach
            reach = reach & (split.goes_left(cells[split.feature]) == is_left)
            after = counts @ reach
            if min(after, before - after) < self._plan.min_samples_leaf or before < self._plan.min_samples_split:
                return None
        if candidate.line is None:
            return candidate, np.array([reach], dtype=float)
        feature = candidate.line.feature
        rows = np.flatnonzero(reach)
        knots = self._questions.nearest_knots[feature][rows]
        line = candidate.line.within(
            cells[feature][rows], knots, self._sample.weights[rows], self._factors.grids[feature]
        )
        if line is None:
            return None
        return candidate._replace(line=line), np.array([reach, reach * line.values(cells[feature])])

    def _add(self, candidate: _Candidate, columns: Floats, prior: Prior, cost: float) -> None:
        node = candidate.node
        for split, is_left in candidate.sides:
            goes_left: Bools = split.goes_left(self._sample.cells[split.feature])
            self.splits.append((node, split))
            self._reaches += [self._reaches[node] & goes_left, self._reaches[node] & ~goes_left]
            self._depths += [self._depths[node] + 1] * 2
            node = len(self._reaches) - 1 - is_left
        shape = Adjustment(node, candidate.line)
        precisions = np.full(len(columns), 1 / prior.variance)
        self._regression.change(
            {shape: Block(shape, columns, precisions, cost, prior.estimates, np.zeros(len(columns)))}
        )

    def _candidates(self, screen: Screen) -> Iterator[_Candidate]:
        """The best ways to split each leaf, and what could be added at each node that is there already."""
        screen.read(self._regression)
        left_child = {node: 2 * index + 1 for index, (node, _) in enumerate(self.splits)}
        sums: dict[int, Floats] = {}
        for node in reversed(range(len(self._reaches))):
            if node in left_child:
                sums[node] = sums[left_child[node]] + sums[left_child[node] + 1]
            else:
                sums[node], left, smaller_side = screen.sums_of(np.flatnonzero(self._reaches[node]))
                may_split = smaller_side >= self._plan.min_samples_leaf
                yield from self._below(node, True, screen.gains(left) * may_split[:, None])
                yield from self._below(node, False, screen.gains(sums[node] - left) * may_split[:, None])
            if node:
                yield from self._at(node, screen.gains(sums[node])[0])

    def _at(self, node: int, gains: Floats) -> Iterator[_Candidate]:
        """`gains` has one for each probe. A node has at most one plain shift, and one line along each feature."""
        taken = {each.line and each.line.feature for each in self.adjustments if each.node == node}
        for probe, gain in zip([None, *self._questions.probes], gains.tolist(), strict=True):
            if not isinstance(probe, Split) and gain > _PRICE and (probe and probe.feature) not in taken:
                yield _Candidate(gain, node, (), probe)

    def _below(self, leaf: int, is_left: bool, gains: Floats) -> Iterator[_Candidate]:
        """For one side of a leaf's splits: the best few shifts, and the best split for each probe.

        `gains` is splits by probes.
        """
        assert self._plan.max_depth and self._plan.max_leaf_nodes
        room = min(self._plan.max_depth - self._depths[leaf], self._plan.max_leaf_nodes - len(self.splits) - 1)
        if room < 1:
            return
        best_shifts = np.argsort(-gains[:, 0], kind="stable")[1:_SHIFTS_FOR_EACH_SIDE]
        picks = [*enumerate(gains.argmax(axis=0).tolist()), *((0, split) for split in best_shifts.tolist())]
        for column, split in picks:
            gain = float(gains[split, column]) - _PRICE_OF_A_CLAUSE * bool(column)
            if gain <= _PRICE / 3:
                continue
            side = _Side(self._questions.splits[split], is_left)
            probe = self._questions.probes[column - 1] if column else None
            if not isinstance(probe, Split):
                yield _Candidate(gain, leaf, (side,), probe)
            elif room >= 2:
                yield from (_Candidate(gain, leaf, (side, _Side(probe, way)), None) for way in (True, False))


def _sibling(node: int) -> int:
    return node + 1 if node % 2 else node - 1
