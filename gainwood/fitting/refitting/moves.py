"""How far a card's figures move on new rows. Each is drawn toward where it was."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.regression import Block, Prior, Regression, Rounding, Shape
from gainwood.fitting.scorecard.tiers import levels_of
from gainwood.model.card import CardException
from gainwood.model.factors import Factor, Tiers
from gainwood.model.place import Place

Part: TypeAlias = Factor | CardException

_WEIGHT_OF_AN_EARLIER_CASE = 0.5  # under 1, since it may be stale, or be among the new rows as well
_LEAST_PRECISION = 1.0


@dataclass(frozen=True, eq=False)
class MoveShape(Shape):
    """Its coefficients are what is added to a part's figures. Figures that were equal move together."""

    part: Part
    groups: Floats  # coefficients by figures, of 0 and 1
    scale: float  # of the loss's effects
    direction: int
    shares: Floats  # of the rows, for each coefficient. They are 0 if the part has an anchor

    def entry(self, coefficients: Floats, rounded: Rounding) -> Part:
        coefficients = coefficients - self.shares @ coefficients  # a move of every row alike belongs in the base
        figures = np.array(_moved(self.part.figures, coefficients @ self.groups, self.scale, rounded))
        if self.direction and isinstance(self.part, Factor):
            in_order = figures[: self.part.size]
            in_order[:] = self.direction * np.maximum.accumulate(self.direction * in_order)
        return self.part.with_figures((figures + 0.0).tolist())


def move_of(
    regression: Regression, part: Part, effects_of: Callable[[Part], Floats], earlier_share: float, direction: int
) -> Block | None:
    """The block that moves a part's figures, unless no row bears on any.

    The evidence says how far they are likely to have changed. However little that is, the old figures weigh no more
    than the rows behind them, which are `earlier_share` times these. A factor's zeros stay, as its anchor.
    """
    figures = np.array(part.figures)
    is_factor = isinstance(part, Factor)
    groups = (figures == np.unique(figures[figures != 0])[:, None]).astype(float) if is_factor else np.eye(len(figures))
    columns = np.array([effects_of(part.with_figures(group.tolist())) for group in groups])
    if not columns.any():
        return None
    groups, columns = groups[columns.any(axis=1)], columns[columns.any(axis=1)]
    quadratic = regression.quadratic(columns)
    prior = Prior.for_steps(quadratic, np.ones(len(columns)))
    of_earlier_rows = _WEIGHT_OF_AN_EARLIER_CASE * earlier_share * quadratic.hessian.diagonal()
    precisions = np.minimum(1 / prior.variance, of_earlier_rows.clip(min=_LEAST_PRECISION))
    lacks_an_anchor = is_factor and np.allclose(columns.sum(axis=0), 1)
    shape = MoveShape(part, groups, regression.loss.scale, direction, lacks_an_anchor * columns.mean(axis=1))
    return Block(shape, columns, precisions, 0.0, len(columns), np.zeros(len(columns)))


def moved_place(place: Place, regression: Regression, rounded: Rounding) -> Place:
    """The place, with what the regression's field adds to each zone beyond the mean, which is the base's to take."""
    assert regression.field is not None
    mean = np.average(regression.zone_effects[regression.field.zone_of_row], weights=regression.loss.weights)
    *effects, other = _moved(place.by_zone.tolist(), regression.zone_effects - mean, regression.loss.scale, rounded)
    return replace(place, zone_effects=np.array(effects), other=other)


def _moved(figures: list[float], moves: Floats, scale: float, rounded: Rounding) -> list[float]:
    """A figure whose move rounds to nothing stays exactly as it was. The moves are in the loss's effects."""
    pairs = zip(figures, moves.tolist(), strict=True)
    return [rounded(old / scale + move) if rounded(move) else old for old, move in pairs]


def with_new_categories(factor: Factor, sample: Sample, regression: Regression) -> Factor:
    """Each category that is in no tier joins the one nearest to its own effect, drawn toward that of any other."""
    schema = sample.schemas[factor.feature]
    if not isinstance(factor, Tiers) or factor.is_pinned or schema.is_ordered:
        return factor
    levels = levels_of(sample.cells[factor.feature], len(schema.categories))
    gradients, curvatures = (np.bincount(levels, each) for each in (regression.gradients, regression.curvatures))
    known = {code: tier.effect for tier in factor.tiers for code in tier.codes}
    scale = regression.loss.scale
    variance = np.mean((np.array([*known.values()]) - factor.other) ** 2) / scale**2
    own_effects = factor.other + scale * variance * gradients / (1 + variance * curvatures)
    tiers = list(factor.tiers)
    for code in np.flatnonzero(curvatures[: len(schema.categories)]).tolist():
        if code not in known:
            nearest = int(np.argmin([abs(tier.effect - own_effects[code]) for tier in tiers]))
            tiers[nearest] = tiers[nearest]._replace(codes=(*tiers[nearest].codes, code))
    return replace(factor, tiers=tuple(tiers))
