"""What a tree answers for rows. Predictions, scores and explanations are all made from these."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.model.kernels.walks import inherit
from gainwood.model.nodes import Nodes

INTERVAL_LEVEL = 0.9
_TIE = 1e-12
_ROWS_OF_PARENT_VARIANCE = 10


@dataclass(frozen=True)
class Outcomes:
    """Possible answers, one to a line."""

    values: Floats  # each class's probability, or for regression the value alone
    winners: Ints  # the predicted class; all zero for regression


@dataclass(frozen=True)
class Answers:
    """For each row, its leaf and its line of `outcomes`. Rows share lines, so many classes cost a row nothing."""

    leaves: Ints
    lines: Ints
    outcomes: Outcomes
    doubts: Floats | None = None  # where intervals are wanted: each row's line of `moves_in_doubt`

    @classmethod
    def of_leaves(cls, leaves: Ints, of_nodes: Outcomes) -> "Answers":
        """Each row gets the answer of its leaf."""
        return cls(leaves, leaves, of_nodes)

    @classmethod
    def of_rows(cls, leaves: Ints, of_rows: Outcomes) -> "Answers":
        """Each row has an answer of its own, as from a formula."""
        return cls(leaves, np.arange(len(leaves)), of_rows)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Answers":
        doubts = None if self.doubts is None else self.doubts[rows]
        return Answers(self.leaves[rows], self.lines[rows], self.outcomes, doubts)

    def by_majority(self) -> "Answers":
        """The same probabilities, with the likeliest class predicted whatever a miss costs, as a baseline does."""
        values = self.outcomes.values
        if values.shape[1] == 1:
            return self
        return Answers(self.leaves, self.lines, Outcomes(values, winning_classes(values, None)))

    @property
    def values(self) -> Floats:
        """For regression, each row's predicted value."""
        values: Floats = self.outcomes.values[self.lines, 0]
        return values

    @property
    def last_values(self) -> Floats:
        """Each row's answer as one number: the predicted value, or the probability of the last class."""
        values: Floats = self.outcomes.values[self.lines, -1]
        return values

    @property
    def predicted_values(self) -> Floats:
        """Each row's predicted value, or the probability of the class that is predicted for it."""
        values: Floats = self.outcomes.values[self.lines, self.winners]
        return values

    @property
    def probabilities(self) -> Floats:
        """A line for each row, and a column for each class."""
        return self.outcomes.values[self.lines]

    @property
    def winners(self) -> Ints:
        """Each row's predicted class."""
        return self.outcomes.winners[self.lines]


def weighted_votes(counts: Floats, class_weights: Floats | None) -> Floats:
    """Each class's count, times how much a miss of that class costs."""
    return counts if class_weights is None else counts * class_weights


def winning_classes(counts: Floats, class_weights: Floats | None) -> Ints:
    """For each line, the class with the most votes. Ties, to within rounding, go to the class that sorts first."""
    votes = weighted_votes(counts, class_weights)
    is_top = votes >= votes.max(axis=1, keepdims=True) * (1 - _TIE)
    winners: Ints = is_top.argmax(axis=1)
    return winners


def spreads(nodes: Nodes, errors: Floats) -> Floats:
    """The root of each node's mean squared error, drawn towards its parent's, since a few rows understate it.

    Stored trees hold a multiple of this as their prediction interval, so the formula is part of their format.
    """
    variances = errors.copy()
    inherit(nodes.parent, variances, nodes.rows / (nodes.rows + _ROWS_OF_PARENT_VARIANCE))
    return np.sqrt(variances)
