"""Choosing a row's counterfactuals: the smallest sets of changes that meet the goal, and differ from each other."""

import heapq
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from gainwood.explain.counterfactuals.along_formula import FormulaSearch, Sketch
from gainwood.explain.counterfactuals.changes import Cells, Moves, Size, moves_of, size_of
from gainwood.explain.counterfactuals.entries import Entrances, Entries
from gainwood.explain.counterfactuals.goal import Goal
from gainwood.model.regions import leaf_regions
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label

_MOST_OPTIONS = 3


@dataclass(frozen=True)
class Option:
    leaf: int
    prediction: Label
    probability: float | None  # of the goal's class
    changes: Cells


class Counterfactuals:
    def __init__(self, tree: Tree, goal: Goal, locked: Collection[int]) -> None:
        may_be_met = goal.may_be_met(tree)
        self._tree = tree
        self._goal = goal
        self._locked = locked
        self._regions = {leaf: regions for leaf, regions in leaf_regions(tree.nodes) if may_be_met[leaf]}
        self._entrances = Entrances(tree, self._regions, locked)
        self._place_of_feature = {feature: place for place, feature in enumerate(tree.used)}
        self._has_blanks = any(tree.features[index].has_missing for index in tree.used if index not in locked)
        self._searches: dict[tuple[int, bool], FormulaSearch] = {}

    def options(self, row: Cells) -> list[Option]:
        """For a row that misses the goal: fewest changed features first, then the least distance.

        A cell is made missing only if nothing else would do, since that is seldom a thing that one can go and do.
        """
        entries = self._entrances.entries(row)
        found = self._choose(row, entries, may_blank=False)
        if not found and self._has_blanks:
            found = self._choose(row, entries, may_blank=True)
        return sorted(found, key=lambda option: self._size(row, option.changes))

    def _choose(self, row: Cells, entries: Entries, may_blank: bool) -> list[Option]:
        """Up to `_MOST_OPTIONS` verified proposals, smallest first.

        None has all the moves of another: beside "raise income", "raise income and lower debt" says nothing new.
        """
        chosen: dict[Moves, Option] = {}

        def is_new(changes: Cells) -> bool:
            moves = moves_of(self._tree.features, row, changes)
            return not any(earlier <= moves for earlier in chosen)

        for changes in self._proposals(row, entries, may_blank, is_new):
            if is_new(changes) and (option := self._verified(row, changes)):
                moves = moves_of(self._tree.features, row, option.changes)
                chosen = {earlier: kept for earlier, kept in chosen.items() if not moves < earlier}
                chosen[moves] = option
                if len(chosen) == _MOST_OPTIONS:
                    break
                entries.rule_out(moves)
        return list(chosen.values())

    def _proposals(
        self, row: Cells, entries: Entries, may_blank: bool, is_new: Callable[[Cells], bool]
    ) -> Iterator[Cells]:
        """Sets of changes that may meet the goal, smallest first.

        With constant leaves, entering a leaf is enough. With formulas this is a best-first search: entering a leaf is a
        lower bound on the size of its proposals, so a leaf or a sketch is expanded only when nothing smaller is queued.
        """
        formulas = self._tree.formulas
        if formulas is None:
            yield from (entry for _, entry in entries.nearest_first(may_blank))
            return
        waiting: list[tuple[Size, int, Sketch | Cells]] = []
        arrivals = count()
        place = self._tree.place
        place_effect = float(place.effects(lambda feature: np.array([row[feature]]))[0]) if place else 0.0

        def up_to(size: Size | None) -> Iterator[Cells]:
            while waiting and (size is None or waiting[0][0] <= size):
                _, _, smallest = heapq.heappop(waiting)
                if not isinstance(smallest, Sketch):
                    yield smallest
                elif is_new(smallest.outline):
                    for changes in smallest.work_out():
                        heapq.heappush(waiting, (self._size(row, changes), next(arrivals), changes))

        for leaf, entry in entries.nearest_first(may_blank):
            size = self._size(row, entry)
            yield from up_to(size)
            if (leaf, may_blank) not in self._searches:
                search = FormulaSearch(
                    self._tree, formulas, leaf, self._regions[leaf], self._goal, self._locked, may_blank
                )
                self._searches[leaf, may_blank] = search
            if is_new(entry):
                for sketch in self._searches[leaf, may_blank].sketches(row, entry, size[1], place_effect):
                    heapq.heappush(waiting, (sketch.size, next(arrivals), sketch))
        yield from up_to(None)

    def _verified(self, row: Cells, changes: Cells) -> Option | None:
        """The option that these changes give, less any change that it doesn't need. None if they miss the goal.

        The tree predicts a block (used features, 1 + changes): the row with every change, then with each one undone.
        """
        features = sorted(changes)
        block = np.empty((len(self._place_of_feature), 1 + len(features)))
        block.T[:] = [changes.get(feature, row[feature]) for feature in self._place_of_feature]
        for trial, feature in enumerate(features, 1):
            block[self._place_of_feature[feature], trial] = row[feature]
        answers = self._tree.answer_few(block)
        holds, *holds_without = self._goal.is_met(answers.outcomes)[answers.lines].tolist()
        if not holds:
            return None
        if any(holds_without):
            needless = features[holds_without.index(True)]
            return self._verified(row, {feature: changes[feature] for feature in features if feature != needless})
        outcome = answers.lines[0]
        wanted = self._goal.class_index
        return Option(
            leaf=int(answers.leaves[0]),
            prediction=self._tree.prediction(outcome, answers.outcomes),
            probability=None if wanted is None else float(answers.outcomes.values[outcome, wanted]),
            changes={feature: changes[feature] for feature in features},
        )

    def _size(self, row: Cells, changes: Cells) -> Size:
        return size_of(self._tree.features, row, changes)
