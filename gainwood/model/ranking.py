"""What a class's probabilities are worth: for flagging rows at each cutoff, and as probabilities."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.model.scores import sums_by

_MOST_CUTOFFS = 100
_MOST_GROUPS = 10


@dataclass(frozen=True)
class Cutoff:
    """What comes of flagging the rows whose probability is at least `cutoff`."""

    cutoff: float
    flagged_share: float
    precision: float
    recall: float | None
    lift: float | None


@dataclass(frozen=True)
class CalibrationGroup:
    """Rows of like probability: its mean, and the share of them that are of the class."""

    predicted: float
    observed: float
    rows: int


@dataclass(frozen=True)
class Ranking:
    """Labelled rows, totalled for each distinct probability, lowest first.

    Rows that tie are never parted, so no figure depends on their order, or on whether they came as counts.
    """

    probabilities: Floats
    weights: Floats
    events: Floats  # the weight of the rows that are of the class
    rows: Floats

    @classmethod
    def of(cls, probabilities: Floats, is_event: Bools, weights: Floats, frequency: Floats | None) -> "Ranking":
        """Each argument has a value for each row. Weights are above zero."""
        distinct, rank = np.unique(probabilities, return_inverse=True)
        return cls(distinct, sums_by(rank, weights), sums_by(rank, weights * is_event), sums_by(rank, frequency))

    def cutoffs(self, wanted: float | None = None) -> list[Cutoff]:
        """Highest first: every probability, or if there are too many, the first to flag 1%, 2%, ... of the weight.

        The lowest that is at least `wanted` is always among them.
        """
        cutoffs = self.probabilities[::-1]
        flagged = np.cumsum(self.weights[::-1])
        caught = np.cumsum(self.events[::-1])
        flagged_shares = flagged / flagged[-1]
        precisions = caught / flagged
        base_rate = precisions[-1]

        chosen = np.arange(len(cutoffs))
        if len(cutoffs) > _MOST_CUTOFFS:
            steps = np.arange(1, _MOST_CUTOFFS + 1) / _MOST_CUTOFFS
            at_wanted = np.flatnonzero(cutoffs >= (np.inf if wanted is None else wanted))[-1:]
            chosen = np.union1d(np.searchsorted(flagged_shares, steps), at_wanted)
        return [
            Cutoff(
                cutoff=float(cutoffs[at]),
                flagged_share=float(flagged_shares[at]),
                precision=float(precisions[at]),
                recall=float(caught[at] / caught[-1]) if base_rate else None,
                lift=float(precisions[at] / base_rate) if base_rate else None,
            )
            for at in chosen
        ]

    def calibration(self) -> list[CalibrationGroup]:
        """Lowest first: a group for every probability, or if there are too many, for each tenth of the weight.

        Equal steps of probability would put nearly all rows in one group when the class is rare.
        """
        group = np.arange(len(self.probabilities))
        if len(group) > _MOST_GROUPS:
            middles = (np.cumsum(self.weights) - self.weights / 2) / self.weights.sum()
            group = np.searchsorted(np.arange(1, _MOST_GROUPS) / _MOST_GROUPS, middles)
        weights = sums_by(group, self.weights)
        expected = sums_by(group, self.weights * self.probabilities)
        events = sums_by(group, self.events)
        rows = sums_by(group, self.rows)
        return [
            CalibrationGroup(float(expected[at] / weights[at]), float(events[at] / weights[at]), int(rows[at]))
            for at in np.flatnonzero(rows)
        ]
