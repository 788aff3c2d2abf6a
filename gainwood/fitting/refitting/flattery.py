"""Keeping a refit's held-out answers honest on rows that its parent learned from.

Folds estimate a refit's figures again, but their test rows may have chosen its shape and set its old figures. The
parent's own held-out error shows by how much: on rows that it has seen, it does better than that. So the folds' misses
are stretched until they are as many times the new card's own on the same rows.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.validation.held_out import HeldOut, Tested
from gainwood.model.answers import Answers
from gainwood.model.families import Family, Scored

_LONGEST_STRETCH = 8.0


@dataclass(frozen=True)
class Flattery:
    """Each array has an entry for each row of the data."""

    data: Dataset
    family: Family
    may_be_seen: Bools  # by the parent
    answers: Answers  # of the new card, which learned from all rows
    score: str  # the name of the one that measures errors

    def error(self, answers: Answers, rows: Ints) -> float:
        """Of these answers for some rows, as far as the parent may have seen those."""
        counts = self.may_be_seen[rows]
        scored = Scored(answers[counts], self.data.target[rows[counts]], self.data.weights[rows[counts]])
        return float(getattr(self.family.scores(scored), self.score))

    def removed(self, held_out: HeldOut, times: float) -> HeldOut:
        """The held-out answers, with an error of at least so many times that of the new card's own."""
        rows = np.concatenate([fold.test.rows for fold in held_out.folds])
        leaves = np.concatenate([fold.answers.leaves for fold in held_out.folds])
        values = np.concatenate([fold.answers.last_values for fold in held_out.folds])
        if not self.may_be_seen[rows].any():
            return held_out
        wanted = times * self.error(self.answers[rows], rows)

        def excess(stretch: float) -> float:
            return self.error(self._stretched(leaves, values, rows, stretch), rows) - wanted

        if excess(0) >= 0:
            return held_out
        stretch = brentq(excess, 0, _LONGEST_STRETCH, xtol=1e-4) if excess(_LONGEST_STRETCH) > 0 else _LONGEST_STRETCH

        def stretched(fold: Tested) -> Tested:
            answers = self._stretched(fold.answers.leaves, fold.answers.last_values, fold.test.rows, stretch)
            return replace(fold, answers=answers)

        folds = list(map(stretched, held_out.folds))
        scores = self.data.family.scores_of_folds(
            [fold.scored(self.data) for fold in folds], self.data.time is not None
        )
        return replace(held_out, folds=folds, scores=scores)

    def _stretched(self, leaves: Ints, values: Floats, rows: Ints, stretch: float) -> Answers:
        """Each answer moved away from its truth in proportion to its miss, as leaving its row out would move it."""
        link = self.family.link
        truth = self.data.target[rows]
        stretches = stretch * self.may_be_seen[rows]
        totals = link.total_of(values)
        if self.family.classes:
            totals = totals - stretches * (truth - values)
        elif self.score == "median_percent_error":
            totals = totals - stretches * (link.total_of(truth) - totals)
        else:
            totals = link.total_of(values - stretches * (truth - values))
        ends = np.concatenate([self.data.target, self.answers.last_values])
        return Answers.of_rows(leaves, self.family.outcomes(totals, np.array([ends.min(), ends.max()])))
