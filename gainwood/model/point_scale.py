"""A lender's scale, on which a card of two classes is read in whole points."""

import math
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints


@dataclass(frozen=True)
class PointScale:
    """So many `points` stand for `odds` to 1 on the last class, and `double` more for twice those odds."""

    points: float
    odds: float
    double: float

    @property
    def log_odds_per_point(self) -> float:
        return math.log(2) / self.double

    @property
    def at_even_odds(self) -> float:
        return self.points - self.double * math.log2(self.odds)

    def scores(self, probabilities: Floats) -> Ints:
        """Each row's points, from its line of the two classes' probabilities."""
        against, in_favour = np.log(probabilities.clip(min=np.finfo(float).tiny)).T
        return np.asarray(np.rint(self.at_even_odds + (in_favour - against) / self.log_odds_per_point), dtype=np.int64)
