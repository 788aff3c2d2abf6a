"""Amounts that are known only by their bands: a likely spread within each band, and bounds on the Gini coefficient."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, least_squares, minimize_scalar
from scipy.special import betainc, betaincinv, expit, ndtri

from gainwood.arrays import Floats
from gainwood.measures.inequality import Bounds

# A band is cut into slices, which are thinner towards its top, where an open band holds most.
_SLICE_ENDS = np.append(1 - np.linspace(1, 0, 400, endpoint=False) ** 2, 1)
SLICE_SHARES = np.diff(_SLICE_ENDS)
_SLICE_MIDDLES = _SLICE_ENDS[:-1] + SLICE_SHARES / 2

_LEAST_TAIL_INDEX = 1.5  # Pareto's alpha. At 1 the mean would be infinite
# Bands say little of the tail, so a fit is drawn towards what is usual for incomes: an index of 3.5, and p = q = 1.5.
_USUAL_SHAPE = np.log([3.5 - _LEAST_TAIL_INDEX, 1.5, 1.5])
_PULL_OF_THE_USUAL_SHAPE = np.array([0.03, 0.001, 0.001])
_LARGEST_LOGARITHM = 30.0


@dataclass(frozen=True)
class Bands:
    """Bands that meet end to end, from zero or above. The last of `highs` may be infinite."""

    lows: Floats
    highs: Floats
    unit: str | None = None  # as the labels have it: $k for $15k-$25k

    @property
    def has_open_top(self) -> bool:
        return bool(np.isinf(self.highs[-1]))

    def likely_amounts(self, weights: Floats) -> Floats:
        """Bands by slices: the amount in each slice, given how much weight each band has.

        Each band keeps its own weight. A GB2 distribution, fitted to all bands, gives only the shape within it.
        """
        amounts = self.lows[:, None] + _SLICE_MIDDLES * self._widths[:, None]
        if self.has_open_top:  # in case no distribution can be fitted
            amounts[-1] = self.lows[-1] * (1 - _SLICE_MIDDLES) ** (-1 / (2 * _LEAST_TAIL_INDEX))
        if family := _GB2.fitted(self.highs[:-1], np.cumsum(weights)[:-1] / weights.sum()):
            above_low = family.share_above(self.lows)[:, None]
            above_high = family.share_above(self.highs)[:, None]
            shaped = family.amount_under(above_low + _SLICE_MIDDLES * (above_high - above_low))
            is_inside = ((shaped > self.lows[:, None]) & (shaped < self.highs[:, None])).all(axis=1)
            amounts[is_inside] = shaped[is_inside]
        return np.asarray(amounts)

    @property
    def _widths(self) -> Floats:
        """An open band has none."""
        return np.where(np.isinf(self.highs), 0, self.highs - self.lows)

    def with_mean(self, amounts: Floats, bands: np.ndarray, weights: Floats, mean: float) -> Floats:
        """Lines of `likely_amounts`, each in one of `bands` and with its weight, all bent alike to have this mean.

        An amount's place in its band, from 0 to 1, is raised to a power. In an open band, so is its ratio to the start.
        """
        lows = self.lows[bands, None]
        widths = self._widths[bands, None]
        is_open = np.isinf(self.highs[bands])
        places = np.divide(amounts - lows, widths, out=np.zeros(amounts.shape), where=widths > 0)
        log_ratios = np.log(amounts[is_open] / lows[is_open])

        def bent(push: float) -> Floats:
            moved = lows + widths * places ** np.exp(-push)
            moved[is_open] = lows[is_open] * np.exp(np.minimum(log_ratios * np.exp(push), _LARGEST_LOGARITHM))
            return np.asarray(moved)

        def excess(push: float) -> float:
            return float(np.average(bent(push) @ SLICE_SHARES, weights=weights) - mean)

        if excess(-_LARGEST_LOGARITHM) >= 0 or excess(_LARGEST_LOGARITHM) <= 0:
            return bent(-_LARGEST_LOGARITHM * np.sign(excess(0)))
        return bent(brentq(excess, -_LARGEST_LOGARITHM, _LARGEST_LOGARITHM))

    def gini_bounds(self, weights: Floats, means: Floats | None, mean: float | None) -> Bounds:
        """Gastwirth's bounds, given each band's weight, and either each one's mean, the mean of all, or neither.

        The coefficient is least when all in a band have its mean, and most when they stand at its two ends. Where
        means are unknown, it is least when the poorest bands are filled to their tops first, and most for the richest.
        """
        held = _Held(self.lows[weights > 0], self.highs[weights > 0], weights[weights > 0] / weights.sum())
        if means is not None:
            return Bounds(held.least_gini(means[weights > 0]), held.most_gini(means[weights > 0]))
        if mean is not None:
            return Bounds(held.least_gini(held.filled(mean, 1)), held.most_gini(held.filled(mean, -1)))
        count = len(held.shares)
        corners = (np.where(np.arange(count) < full, held.highs, held.lows) for full in range(count))
        least = min(map(held.least_gini, corners))
        if np.isinf(held.highs[-1]):
            return Bounds(least, 1.0)
        span = (held.shares @ held.lows, held.shares @ held.highs)
        search = minimize_scalar(lambda mean: -held.most_gini(held.filled(mean, -1)), bounds=span)
        return Bounds(least, -float(search.fun))


@dataclass(frozen=True)
class _Held:
    """The bands that hold some weight, with the share that each holds."""

    lows: Floats
    highs: Floats
    shares: Floats

    def filled(self, mean: float, step: int) -> Floats:
        """Band means with this overall mean. Each is raised to its top in turn: poorest first, or for -1 richest."""
        surplus = max(mean - float(self.shares @ self.lows), 0)
        room = np.minimum(self.shares * (self.highs - self.lows), surplus)[::step]
        poured = np.clip(surplus - (np.cumsum(room) - room), 0, room)[::step]
        return np.asarray(self.lows + poured / self.shares)

    def least_gini(self, means: Floats) -> float:
        below = np.cumsum(self.shares)[:-1]
        mean = self.shares @ means
        return float((below * (1 - below)) @ np.diff(means) / mean) if mean else 0.0

    def most_gini(self, means: Floats) -> float:
        rises = means - self.lows
        widths = self.highs - self.lows
        share_at_low_end = 1 - np.divide(rises, widths, out=np.zeros(len(rises)), where=widths > 0)
        within = self.shares**2 @ (rises * share_at_low_end)
        return self.least_gini(means) + float(within / (self.shares @ means) if within else 0)


@dataclass(frozen=True)
class _GB2:
    """The generalised beta distribution of the second kind, which runs from the log-normal to Pareto's tail.

    With z = a × (ln x − ln b), expit(z) has a beta distribution of shapes p and q. Its tail index is a × q.
    """

    a: float
    log_b: float
    p: float
    q: float

    @classmethod
    def fitted(cls, edges: Floats, shares_under: Floats) -> "_GB2 | None":
        """The one whose shares under these edges are nearest, on the arcsine scale. It needs two edges that differ."""
        is_telling = (edges > 0) & (shares_under > 0) & (shares_under < 1 - 1e-12)
        edges = edges[is_telling]
        shares_under = shares_under[is_telling]
        if len(set(shares_under)) < 2:
            return None
        slope, intercept = np.polyfit(np.log(edges), ndtri(shares_under), 1)

        def of(figures: Floats) -> "_GB2":
            spare_index, p, q = np.exp(figures[1:])
            return cls((_LEAST_TAIL_INDEX + spare_index) / q, figures[0], p, q)

        def misfits(figures: Floats) -> Floats:
            angles = np.arccos(np.sqrt(of(figures).share_above(edges))) - np.arcsin(np.sqrt(shares_under))
            return np.append(angles, _PULL_OF_THE_USUAL_SHAPE * (figures[1:] - _USUAL_SHAPE))

        first_guess = np.array([-intercept / slope, *_USUAL_SHAPE])
        first_guess[3] = np.log(np.clip(2 / slope, 0.1, 10))  # so that its spread starts near the table's
        return of(least_squares(misfits, first_guess, bounds=(first_guess - 6, first_guess + 6)).x)

    def share_above(self, amounts: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(betainc(self.q, self.p, expit(self.a * (self.log_b - np.log(amounts)))))

    def amount_under(self, shares: Floats) -> Floats:
        """The amounts above which these shares lie."""
        upper = betaincinv(self.q, self.p, shares)
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(np.exp(self.log_b + (np.log1p(-upper) - np.log(upper)) / self.a))
