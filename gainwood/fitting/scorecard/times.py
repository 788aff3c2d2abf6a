"""A date's factors: an index that is quoted at the latest date, and the month of the year."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.scorecard.curves import CurveShape
from gainwood.fitting.scorecard.grid import KnotGrid
from gainwood.fitting.scorecard.regression import Block, FactorShape, Prior, Regression, Rounding
from gainwood.fitting.scorecard.tiers import best_division, levels_of
from gainwood.model.factors import Curve, Point, Seasons, Tier
from gainwood.model.formulas import months_of
from gainwood.model.words import are_whole_years
from gainwood.table.cells.dates import DAY, YEAR

MOST_POINTS = 24
_SPAN_FOR_SEASONS = 700 * DAY  # two years of rows, the first and the last of which are a month short of that apart
_WIDTH_OF_MISSING = 0.5  # as a share of the whole span
_PRICE_OF_SEASONS = 4.0
_PRICE_OF_A_SEASON = 10.0  # sorting twelve months that are alike into two tiers gains about 7 by chance
_STANDARD_ERRORS_OF_A_BEND = 2.0
_SLIGHT = 0.06  # of the typical error: a point that lies so near the line between its neighbours isn't worth printing


@dataclass(frozen=True, eq=False)
class IndexShape(CurveShape):
    """A curve whose last point has no effect."""

    @property
    def anchor(self) -> float:
        return float(self.knots[-1])

    def entry(self, coefficients: Floats, rounded: Rounding) -> Curve | None:
        *at_knots, at_missing = coefficients @ self.columns(np.append(self.knots, np.nan))
        effects = [rounded(effect - at_knots[-1]) for effect in at_knots]
        points = tuple(map(Point, self.knots.tolist(), effects))
        missing = rounded(at_missing - at_knots[-1])
        return Curve(feature=self.feature, points=points, missing=missing) if missing or any(effects) else None


@dataclass(frozen=True)
class Months:
    """The key of the block for a date's month of the year."""

    feature: int


@dataclass(frozen=True, eq=False)
class SeasonShape(FactorShape):
    """Its coefficients are the effects of some tiers of months."""

    tier_of_month: Ints  # from January

    def columns(self, cells: Floats) -> Floats:
        tiers = np.append(self.tier_of_month, -1)[levels_of(months_of(cells) - 1, 12)]
        return np.asarray(tiers == np.arange(self.tier_of_month.max() + 1)[:, None], dtype=float)

    def entry(self, coefficients: Floats, rounded: Rounding) -> Seasons | None:
        """The median month has no effect."""
        exact = coefficients[self.tier_of_month]
        effects = np.array([rounded(effect - np.sort(exact)[5]) for effect in exact])
        highest_first = sorted({*effects.tolist()}, reverse=True)
        tiers = tuple(Tier(tuple((np.flatnonzero(effects == each) + 1).tolist()), each, 0) for each in highest_first)
        return Seasons(feature=self.feature, months=tiers) if len(tiers) > 1 else None


def are_moments(dates: Floats) -> bool:
    """Whether dates say when. Decades of bare years tell an age, such as a building's, and get a number's curve."""
    return not (are_whole_years(dates) and np.ptp(dates) > MOST_POINTS * YEAR)


def best_index(
    regression: Regression, feature: int, cells: Floats, grid: KnotGrid, direction: int
) -> tuple[float, Block] | None:
    """The date's index, with its gain less its cost. Its prior is a random walk, so a thin month leans on the last.

    It is found on many knots, and then keeps only those that tell.
    """

    def on_knots(knots: Floats) -> tuple[Prior, Block, Floats]:
        shape = IndexShape(feature, knots, grid.typical, grid.missing_share)
        widths = np.append(np.diff(knots) / np.ptp(knots), [_WIDTH_OF_MISSING] * bool(grid.missing_share))
        columns = shape.columns(cells)
        quadratic = regression.quadratic(columns, feature)
        prior = Prior.for_steps(quadratic, widths)
        precisions = 1 / (prior.variance * widths)
        signs = np.append(np.full(len(knots) - 1, direction), [0] * bool(grid.missing_share))
        rises = quadratic.coefficients(precisions)[: len(knots) - 1]
        block = Block(shape, columns, precisions, prior.occam_factor, prior.estimates, signs)
        return prior, block, np.append(0, np.cumsum(rises))

    knots = index_knots(cells, grid)
    prior, _, effects = on_knots(knots)
    if direction * effects[-1] < 0:
        return None
    _, block, _ = on_knots(knots[_telling_points(knots, effects, _slight(regression, len(knots)))])
    return prior.fall - prior.occam_factor, block


def index_knots(cells: Floats, grid: KnotGrid) -> Floats:
    """The ends of the dates' grid, and between them the starts of evenly spaced years, months, days or moments."""
    first, last = grid.knots[[0, -1]]
    distinct = np.unique(cells[(cells >= first) & (cells <= last)])
    if 2 <= len(distinct) <= MOST_POINTS:
        return distinct
    for unit in ("M", "D", "s"):
        start, end = np.array([first, last]).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)
        if end - start >= MOST_POINTS / 4:
            break
    step = int(np.ceil((end - start + 1) / (MOST_POINTS - 2)))
    while unit == "M" and 12 % step and step % 12:  # so that every year has the same knots
        step += 1
    between = np.arange(start // step + 1, end // step + 1) * step
    seconds = between.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)
    margin = (last - first) / MOST_POINTS / 3
    return np.concatenate([[first], seconds[(seconds > first + margin) & (seconds < last - margin)], [last]])


def has_seasons(cells: Floats, grid: KnotGrid) -> bool:
    """Whether the dates span two years, and are finer than years."""
    return bool(np.ptp(grid.knots) >= _SPAN_FOR_SEASONS and np.nanstd(months_of(cells)) > 0)


def best_seasons(regression: Regression, feature: int, cells: Floats) -> tuple[float, Block] | None:
    """Tiers of the months of the year, with their gain less their cost."""
    monthly = SeasonShape(feature, np.arange(12)).columns(cells)
    quadratic = regression.quadratic(monthly, Months(feature))
    prior = Prior.for_steps(quadratic, np.ones(12))
    effects = quadratic.coefficients(np.full(12, 1 / prior.variance))
    order = np.argsort(effects, kind="stable")
    weights = monthly @ regression.curvatures + 1 / prior.variance
    runs = best_division(effects[order], weights[order], monthly.sum(axis=1)[order], _PRICE_OF_A_SEASON)
    if runs is None:
        return None
    shape = SeasonShape(feature, runs[np.argsort(order)])
    cost = prior.occam_factor + _PRICE_OF_SEASONS
    precisions = np.bincount(runs) / prior.variance
    return prior.fall - cost, Block(
        shape, shape.columns(cells), precisions, cost, prior.estimates, np.zeros(len(precisions))
    )


def _slight(regression: Regression, points: int) -> float:
    """A bend in an index of so many points that hardly shows beside the errors, or that chance could have made."""
    loss = regression.loss
    unseen = _SLIGHT * min(loss.typical_error / loss.scale, float(regression.effects.std()) or np.inf)
    standard_error = float(points / regression.curvatures.sum()) ** 0.5
    return max(unseen, _STANDARD_ERRORS_OF_A_BEND * standard_error)


def _telling_points(knots: Floats, effects: Floats, slight: float) -> list[int]:
    """The ends, and then the point furthest from the curve through those so far, until none is far from it."""
    kept = [0, len(knots) - 1]
    while (misses := np.abs(effects - np.interp(knots, knots[kept], effects[kept]))).max() > slight:
        kept = sorted([*kept, int(misses.argmax())])
    return kept
