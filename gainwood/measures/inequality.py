"""The Gini coefficient, the Lorenz curve and their relatives, from one sort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp, stdtrit

from gainwood.arrays import Floats, Ints


@dataclass(frozen=True)
class Interval:
    level: float
    low: float
    high: float


@dataclass(frozen=True)
class Decomposition:
    within: float
    between: float
    overlap: float


@dataclass(frozen=True)
class Population:
    """Values in rising order. All but `mean` and `half_mean_difference` need a mean above zero."""

    values: Floats
    share: Floats  # each value's share of the weight
    below: Floats  # the share up to each gap between values: from 0 to 1, and one longer than `values`
    mean: float

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Population":
        count = len(values)
        if weights is None:
            values = np.sort(values)
            return cls(values, np.full(count, 1 / count), even_shares(count), _mean(values, None))
        order = np.argsort(values)
        values, weights = values[order], weights[order]
        running = _running_sum(weights)
        return cls(values, weights / running[-1], running / running[-1], _mean(values, weights))

    @cached_property
    def half_mean_difference(self) -> float:
        """Each gap counts for the pairs that straddle it. No term is negative, so equal values give exactly 0."""
        gaps, below = np.diff(self.values), self.below[1:-1]
        gaps *= below
        return float(gaps @ (1 - below))

    @property
    def gini_coefficient(self) -> float:
        return self.half_mean_difference / self.mean

    @cached_property
    def lorenz(self) -> Floats:
        """The share of the total that the share `below` of the population holds."""
        running = _running_sum(self.share * self.values)
        running /= running[-1]
        return running

    def held_by_poorest(self, population_share: Floats) -> Floats:
        return np.interp(population_share, self.below, self.lorenz)

    @cached_property
    def standard_error(self) -> float | None:
        """The jackknife, with each row's absence worked out from running sums. `None` if the rows are too few."""
        count, gini = len(self.values), self.gini_coefficient
        if count < 3:
            return None
        if gini == 0:
            return 0.0
        relative = self.values / self.mean
        remaining = (1 - self.share) * (1 - self.share * relative)
        if remaining.min() < 1e-12:
            return None
        mean_distance = relative * (2 * self.below[1:] - 1) + 1 - 2 * self.lorenz[1:]
        without_each = (gini - self.share * mean_distance) / remaining
        return float(np.sqrt((count - 1) * without_each.var()))

    def interval(self, level: float) -> Interval | None:
        if self.standard_error is None:
            return None
        gini, margin = self.gini_coefficient, self.standard_error * stdtrit(len(self.values) - 1, (1 + level) / 2)
        return Interval(level, max(gini - margin, 0.0), min(gini + margin, 1.0 if self.values[0] >= 0 else np.inf))

    @cached_property
    def _positive(self) -> tuple[Floats, Floats, Floats]:
        """Of the values above zero: their shares, their ratios to the mean, and the logarithms of those."""
        start = np.searchsorted(self.values, self.mean * 1e-300, side="right")
        relative = self.values[start:] / self.mean
        return self.share[start:], relative, np.log(relative)

    def theil(self) -> float:
        share, relative, logs = self._positive
        return max(0.0, float(share @ (relative * logs)))

    def atkinson(self, epsilon: float) -> float:
        share, _, logs = self._positive
        if self.values[0] == self.values[-1]:
            return 0.0
        if epsilon >= 1 and len(share) < len(self.values):
            return 1.0
        if epsilon == 1:
            log_equal_share = share @ logs
        elif epsilon < 1:
            log_equal_share = np.log(share @ np.exp((1 - epsilon) * logs)) / (1 - epsilon)
        else:
            log_equal_share = logsumexp((1 - epsilon) * logs, b=share) / (1 - epsilon)
        return max(0.0, -float(np.expm1(log_equal_share)))


def _mean(values: Floats, weights: Floats | None) -> float:
    lowest = float(values[0])
    if lowest == values[-1]:
        return lowest
    mean = float(np.average(values, weights=weights))
    # Values that cancel leave rounding noise, which is no total to divide by.
    return mean if lowest >= 0 or abs(mean) > 1e-14 * np.average(np.abs(values), weights=weights) else 0.0


def even_shares(steps: int) -> Floats:
    """From 0 to 1. Divided and not multiplied, so that 0.3 is not 0.30000000000000004."""
    shares = np.arange(steps + 1.0)
    shares /= steps
    return shares


def _running_sum(values: Floats) -> Floats:
    running = np.zeros(len(values) + 1)
    np.cumsum(values, out=running[1:])
    return running


def decompose(values: Floats, weights: Floats | None, groups: Ints) -> tuple[list[Population], Decomposition]:
    """Each group, in the order of its code, and the three parts that sum to the whole's coefficient."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    parts = [Population.of(values[rows], None if weights is None else weights[rows]) for rows in members]
    sizes = np.array([len(rows) if weights is None else weights[rows].sum() for rows in members], dtype=float)
    whole = Population.of(values, weights)
    within = float((sizes / sizes.sum()) ** 2 @ [part.half_mean_difference for part in parts]) / whole.mean
    between = Population.of(np.array([part.mean for part in parts]), sizes).half_mean_difference / whole.mean
    return parts, Decomposition(within, between, max(whole.gini_coefficient - within - between, 0.0))
