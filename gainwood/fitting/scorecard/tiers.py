"""A category's factor: its levels in a few tiers, each with one effect."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.optimize import isotonic_regression

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.scorecard.grid import handful
from gainwood.fitting.scorecard.regression import Block, FactorShape, Prior, Regression, Rounding
from gainwood.model.factors import Tier, Tiers
from gainwood.model.scores import sums_by
from gainwood.table.schema import ColumnSchema

MOST_TIERS = 7
_TIER_PRICE = 1.0
_RUN_PRICE = 3  # higher, since no shrinkage has yet allowed for chance
_ROOM_FOR_A_TIER = 1.0
_ROOM_FOR_A_LEVEL = 0.05  # one of hundreds must be looked up in a list
# The evidence takes every row to be as noisy as the average. Most are far less so, and then it shrinks too hard.
_SHARE_OF_OCCAM_CHARGED = 0.7
_SLIGHT_SHARE_OF_A_FACTOR = 0.002
_MOST_PLACES_TO_CUT = 64


@dataclass(frozen=True)
class Levels:
    """A categorical feature in some rows. Its levels are its categories, and then a missing cell."""

    feature: int
    schema: ColumnSchema
    of_rows: Ints
    weights: Floats  # of each level
    counts: Floats  # likewise

    @classmethod
    def of(cls, feature: int, schema: ColumnSchema, cells: Floats, weights: Floats, counts: Floats) -> "Levels":
        of_rows = levels_of(cells, len(schema.categories))
        levels = len(schema.categories) + 1
        return cls(feature, schema, of_rows, sums_by(of_rows, weights, levels), sums_by(of_rows, counts, levels))

    @property
    def categories(self) -> int:
        return len(self.schema.categories)


@dataclass(frozen=True, eq=False)
class TierShape(FactorShape):
    """Each level's effect is a sum of coefficients."""

    levels: Levels
    design: Floats  # coefficients by levels, of 0 and 1
    is_seen: Bools  # for each level, whether any row has it

    def columns(self) -> Floats:
        return self.design.take(self.levels.of_rows, axis=1)

    def entry(self, coefficients: Floats, rounded: Rounding) -> Tiers | None:
        """The median row's tier has no effect. A category that no row had joins the tier nearest the prior."""
        schema = self.levels.schema
        weights = self.levels.weights
        exact, tier_of_level = np.unique(coefficients @ self.design, return_inverse=True)
        tier_weights = np.bincount(tier_of_level, weights)
        typical = exact[np.searchsorted(np.cumsum(tier_weights), tier_weights.sum() / 2)]
        effects = np.array([rounded(effect - typical) for effect in exact])[tier_of_level].tolist()
        other = rounded(0.0)
        if not schema.is_ordered and len(schema.categories) > 2:
            other = rounded(min(exact[tier_weights > 0], key=abs) - typical)
        codes = np.flatnonzero(self.is_seen[:-1]).tolist()
        if not schema.is_ordered:
            codes.sort(key=lambda code: (-effects[code], -weights[code]))
        tiers = tuple(Tier(tuple(run), effect, 0) for effect, run in groupby(codes, effects.__getitem__))
        missing = effects[-1] if self.is_seen[-1] else other
        is_left = any(tier.effect != missing for tier in tiers)
        return Tiers(feature=self.feature, tiers=tiers, other=other, missing=missing) if is_left else None


def levels_of(cells: Floats, categories: int) -> Ints:
    """Each cell's code, with a missing cell as one more level."""
    return np.fmin(cells, categories).astype(np.intp)


def best_tiers(regression: Regression, levels: Levels, room_price: float) -> tuple[float, Block] | None:
    """Tiers of levels with no order, with their gain less their price.

    Each level's effect is shrunk towards zero by as much as the evidence favours, so a rare level can't lie far out.
    A tier's prior is that of all of its levels together, which keeps that shrinkage once they share an effect.
    """
    gradients, curvatures = _level_sums(regression, levels)
    seen = np.flatnonzero(curvatures)
    if len(seen) < 2:
        return None
    gradients = gradients[seen]
    curvatures = curvatures[seen]
    gradients -= curvatures * gradients.sum() / curvatures.sum()
    prior = Prior.for_independent(gradients, curvatures, _SHARE_OF_OCCAM_CHARGED)
    weights = curvatures + 1 / prior.variance
    effects = gradients / weights
    order = np.argsort(effects, kind="stable")
    price = _TIER_PRICE + _ROOM_FOR_A_TIER * room_price
    runs = best_division(
        effects[order], weights[order], levels.counts[seen[order]], price + _gain_by_chance(effects, weights)
    )
    if runs is None:
        return None
    tier_of_level = np.full(levels.categories + 1, -1)
    tier_of_level[seen[order]] = runs
    design = (tier_of_level == np.arange(tier_of_level.max() + 1)[:, None]).astype(float)
    tiers = TierShape(levels.feature, levels, design, tier_of_level >= 0)
    columns = tiers.columns()
    precisions = design.sum(axis=1) / prior.variance
    # The levels' mean is the intercept's to pay for.
    cost = prior.occam_factor * (1 - 1 / len(seen)) + price * (len(design) - 2)
    cost += _ROOM_FOR_A_LEVEL * room_price * len(seen)
    block = Block(tiers, columns, precisions, cost, prior.estimates * (1 - 1 / len(seen)), np.zeros(len(design)))
    return regression.quadratic(columns, levels.feature).fall(precisions) - cost, block


def _gain_by_chance(effects: Floats, weights: Floats) -> float:
    """What a further tier must gain, lest it only sort levels that are alike by their noise.

    A strong factor is hardly shrunk, so nothing else allows for that. Saying which side each level is on costs
    2 ln 2 in deviance. A tier that is more than a slight share of its factor is let off the rest of that.
    """
    return min(2 * np.log(2) * len(effects), _SLIGHT_SHARE_OF_A_FACTOR * float(weights @ effects**2))


def best_runs(regression: Regression, levels: Levels, direction: int, room_price: float) -> tuple[float, Block] | None:
    """Tiers of neighbouring levels, with their gain less their price. Each coefficient is the step into a tier."""
    gradients, curvatures = _level_sums(regression, levels)
    seen = np.flatnonzero(curvatures[:-1])
    if len(seen) < 2:
        return None
    effects = gradients[seen] / curvatures[seen]
    if direction:
        effects = isotonic_regression(effects, weights=curvatures[seen], increasing=direction > 0).x
    price = _RUN_PRICE + _ROOM_FOR_A_TIER * room_price
    if (runs := best_division(effects, curvatures[seen], levels.counts[seen], price)) is None:
        return None
    starts = seen[np.flatnonzero(np.diff(runs)) + 1]
    categories = levels.categories
    every_level = np.arange(categories + 1)
    design = (every_level >= starts[:, None]).astype(float)
    design[:, -1] = design[:, curvatures[:-1].argmax()]  # a missing cell starts from the commonest level
    signs = np.full(len(starts), direction)
    if levels.counts[-1] >= handful(levels.counts.sum()):
        design = np.vstack([design, every_level == categories])
        signs = np.append(signs, 0)
    tiers = TierShape(levels.feature, levels, design, (every_level < categories) | (curvatures > 0))
    columns = tiers.columns()
    quadratic = regression.quadratic(columns, levels.feature)
    prior = Prior.for_steps(quadratic, np.ones(len(design)))
    precisions = np.full(len(design), 1 / prior.variance)
    if (signs * quadratic.coefficients(precisions) <= 0)[signs != 0].all() and direction:
        return None
    cost = prior.occam_factor + price * (len(starts) - 1) + np.log(len(seen) - 1)
    return float(prior.fall - cost), Block(tiers, columns, precisions, cost, prior.estimates, signs)


def _level_sums(regression: Regression, levels: Levels) -> tuple[Floats, Floats]:
    """Each level's gradient and curvature, with the feature's present factor taken out."""
    return (
        sums_by(levels.of_rows, regression.gradients_without(levels.feature), levels.categories + 1),
        sums_by(levels.of_rows, regression.curvatures, levels.categories + 1),
    )


def best_division(effects: Floats, weights: Floats, counts: Floats, price: float) -> Ints | None:
    """Each effect's run, from 0, in the division into two or more with the least weighted squared error and price.

    This is k-means in one dimension, solved exactly by dynamic programming. Many effects are cut only at some places.
    Each run has more than a handful of cases, and there is no division if that can't be.
    """
    count = len(effects)
    places = np.arange(count + 1)
    if count > _MOST_PLACES_TO_CUT:
        moved = np.append(0, np.cumsum(np.abs(np.diff(effects))))
        by_distance = np.searchsorted(moved, np.linspace(0, moved[-1], _MOST_PLACES_TO_CUT // 2))
        places = np.union1d(by_distance, np.linspace(0, count, _MOST_PLACES_TO_CUT // 2).astype(int))
    weight_before = np.append(0, np.cumsum(weights))[places]
    sum_before = np.append(0, np.cumsum(weights * effects))[places]
    # What a run from place i to place j explains: its sum squared over its weight.
    run_weights = weight_before - weight_before[:, None]
    cases_before = np.append(0, np.cumsum(counts))[places]
    is_run = (run_weights > 0) & (cases_before - cases_before[:, None] >= handful(counts.sum()))
    explained = np.where(is_run, (sum_before - sum_before[:, None]) ** 2 / np.where(is_run, run_weights, 1), -np.inf)
    best = explained[0]
    last_cuts = []
    scores = []
    for runs in range(2, min(MOST_TIERS, len(places) - 1) + 1):
        extended = best[:, None] + explained
        last_cuts.append(extended.argmax(axis=0))
        best = extended.max(axis=0)
        scores.append(best[-1] - price * runs)
    if max(scores, default=-np.inf) == -np.inf:
        return None
    starts_run = np.zeros(count, dtype=np.int64)
    at = len(places) - 1
    for cuts in last_cuts[int(np.argmax(scores)) :: -1]:
        at = cuts[at]
        starts_run[places[at]] = 1
    return np.cumsum(starts_run)
