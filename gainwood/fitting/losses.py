"""Losses, as in a generalised linear model: how well totals fit the target, as a gradient and a curvature for each row.

A loss is a value. Its derivatives change nothing, and a new estimate of the dispersion gives a new loss.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.special import xlogy

from gainwood.arrays import Bools, Floats
from gainwood.model.families import Family
from gainwood.model.links import Link
from gainwood.model.scores import variance, weighted_median

SHARE_OF_SLIPS = 0.01  # of targets that may be beyond what the log link can give

_LEAST_SHARE = 1e-6  # keeps the log-odds of a class with no row finite
_LEAST_DISPERSION = 1e-8
_SHARE_TAKEN_AS_IT_IS = 0.98  # in a robust variance, larger errors count only as much as the one at this quantile
_ROWS_FOR_QUANTILES = 2_000
_REACH = {"identity": 4.0, "log": 3.0}  # the error, in standard deviations, at which a row counts for half
_ABSURD = 10.0  # likewise: the error past which a target is taken for a slip
_HIGHEST_POWER = 0.5
_NEAR_THE_MEDIAN = 0.1  # in standard deviations
_MOST_TIMES_THE_MEAN = 10
_LARGEST_RELATIVE_ERROR = 0.15  # that rounding allows for
_LEAST_MEAN_IN_PEARSON = 0.01  # of the mean target, lest one claim where none was expected be all of the dispersion
_LARGEST_EXPONENT = 20.0


@dataclass(frozen=True, eq=False)
class Loss(ABC):
    """The loss of some rows. A row's total is `offset + scale × effect`, and a learner works in effects.

    So effects are about 1 in size whatever the target's unit, and one prior suits them all.
    Every array has one entry for each row.
    """

    link: Link
    target: Floats
    weights: Floats
    offset: Floats | float = 0.0
    scale: float = 1.0
    dispersion: float = 1.0  # what the curvatures are divided by: for least squares, the variance of an error

    greatest_curvature: ClassVar[float] = 1.0  # of a row of weight 1
    least_curvature: ClassVar[float] = 0.0  # that a solver should assume, likewise
    longest_step: ClassVar[float] = np.inf  # by which one step of Newton's may move a row's effect

    def totals(self, effects: Floats) -> Floats:
        return np.asarray(self.offset + self.scale * effects)

    @abstractmethod
    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        """Each row's downhill gradient, and its curvature or IRLS weight, with respect to its effect."""

    def with_dispersion(self, effects: Floats, estimates: float) -> Self:
        """The loss with the dispersion that these effects leave, which were fitted with so many free numbers."""
        return self

    def suited_to(self, effects: Floats) -> Self:
        """The loss with the shape of noise that the errors of a first fit show, or this one if that is no different."""
        return self

    @property
    def typical_error(self) -> float:
        """Of a total. It says how finely an effect is worth stating."""
        return float(self.scale * self.dispersion**0.5)

    def bias(self, effects: Floats) -> float:
        """What to add to every effect at the end."""
        return 0.0

    def limits(self, effects: Floats) -> tuple[float, float]:
        """The least and the greatest amount to answer."""
        return float(self.target.min()), float(self.target.max())

    def _with_mean_square(self, mean_square: float, estimates: float) -> Self:
        """The loss whose dispersion is this mean square, over the degrees of freedom and not over the cases."""
        cases = self.weights.sum()
        dispersion = mean_square * cases / max(cases - estimates, cases / 4)
        return replace(self, dispersion=max(dispersion, _LEAST_DISPERSION))


class Logistic(Loss):
    """The negative log-likelihood of each row's class."""

    greatest_curvature = 1 / 4
    least_curvature = 1e-4
    longest_step = 4.0  # a full one can overshoot where a class is rare

    @classmethod
    def of(cls, link: Link, target: Floats, weights: Floats) -> Self:
        share = np.clip(np.average(target, weights=weights), _LEAST_SHARE, 1 - _LEAST_SHARE)
        return cls(link, target, weights, offset=float(link.total_of(np.asarray(share))))

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        probabilities = self.link.answer_of(self.totals(effects))
        return self.weights * (self.target - probabilities), self.weights * probabilities * (1 - probabilities)

    def limits(self, effects: Floats) -> tuple[float, float]:
        """Zeros, which are never used: a probability can't run away."""
        return 0.0, 0.0


class SquaredError(Loss):
    """Least squares."""

    @classmethod
    def of(cls, link: Link, target: Floats, weights: Floats) -> Self:
        mean = float(np.average(target, weights=weights))
        return cls(link, target, weights, mean, scale=variance(target, weights) ** 0.5 or 1.0)

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        curvatures = self.weights / self.dispersion
        return curvatures * (self.target - self.totals(effects)) / self.scale, curvatures

    def with_dispersion(self, effects: Floats, estimates: float) -> Self:
        errors = (self.target - self.totals(effects)) / self.scale
        return self._with_mean_square(np.average(errors**2, weights=self.weights), estimates)

    @property
    def typical_error(self) -> float:
        """No more than a part of the mean, or a rare count's effects would be rounded away."""
        mean_size = float(np.average(np.abs(self.target), weights=self.weights))
        return min(super().typical_error, _LARGEST_RELATIVE_ERROR * mean_size or np.inf)


@dataclass(frozen=True, eq=False)
class Tweedie(Loss):
    """The quasi-likelihood of a mean under the log link, where variance = dispersion × meanᵖ / weight.

    It takes zeros, and with p = 1 it is Poisson regression. A target that is above its ceiling, and many times its
    mean, counts for no more than those. So an actuary caps the few largest claims, lest one of them make a factor.
    """

    power: float = 1.0  # p
    unit: float = 1.0  # the mean target, in which the dispersion is measured
    ceilings: Floats | float = np.inf

    least_curvature = 1e-9
    longest_step = 2.0

    @classmethod
    def of(cls, link: Link, target: Floats, weights: Floats, power: float, ceilings: Floats | float = np.inf) -> Self:
        mean = float(np.average(target, weights=weights))
        return cls(link, target, weights, offset=np.log(mean), power=power, unit=mean, ceilings=ceilings)

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        """The curvature is the expected one (Fisher scoring), which is never negative."""
        means = self._means(effects)
        precisions = self.weights * means ** (1 - self.power) / self.dispersion
        return precisions * self._errors(means), precisions * means

    def with_dispersion(self, effects: Floats, estimates: float) -> Self:
        """Pearson's, which holds whatever the distribution."""
        means = self._means(effects)
        squares = self._errors(means) ** 2 / np.maximum(means, _LEAST_MEAN_IN_PEARSON) ** self.power
        return self._with_mean_square(np.average(squares, weights=self.weights), estimates)

    @property
    def typical_error(self) -> float:
        return min(super().typical_error, _LARGEST_RELATIVE_ERROR)

    def _errors(self, means: Floats) -> Floats:
        most = np.maximum(self.ceilings / self.unit, _MOST_TIMES_THE_MEAN * means)
        return np.asarray(np.minimum(self.target / self.unit, most) - means)

    def _means(self, effects: Floats) -> Floats:
        exponents: Floats = self.totals(effects) - np.log(self.unit)
        return np.asarray(np.exp(exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)))


def variance_power(amounts: Floats, weights: Floats) -> float:
    """Tweedie's p: 1 for counts, 1.5 for other amounts that are seldom negative, and else 0, as in least squares."""
    if np.average(amounts < 0, weights=weights) > SHARE_OF_SLIPS or amounts @ weights <= 0:
        return 0.0
    is_count = np.allclose(amounts, np.rint(amounts)) and np.isclose(amounts, 1).any()
    return 1.0 if is_count else 1.5


def tweedie_deviances(truth: Floats, means: Floats, power: float) -> Floats:
    """Each row's deviance, for p = 0 or from 1 to under 2. With p above 0, a negative amount counts as zero."""
    if not power:
        return (truth - means) ** 2
    truth = np.maximum(truth, 0)
    if power == 1:
        return np.asarray(2 * (xlogy(truth, truth / means) - truth + means))
    of_truth = truth ** (2 - power) / ((1 - power) * (2 - power))
    return np.asarray(2 * (of_truth - truth * means ** (1 - power) / (1 - power) + means ** (2 - power) / (2 - power)))


@dataclass(frozen=True, eq=False)
class HeavyTailed(Loss):
    """Least squares in which a row with error e counts for 1 / (1 + (e / reach)²), as under Student's t.

    So a slip of a few digits has next to no pull. Errors are measured on the link's scale. Under the log link they
    may instead be measured between powers p of the target and the answer, (yᵖ − aᵖ) / p, of which the logarithm is
    the limit at 0. That suits a target whose errors grow more slowly than it does, such as a count.
    """

    power: float = 0.0  # p, for effects

    @classmethod
    def of(cls, link: Link, target: Floats, weights: Floats) -> Self:
        totals = _finite_totals(link, target)
        median = float(np.quantile(totals, 0.5, weights=weights, method="inverted_cdf"))
        largest = float(np.abs(totals - median).max()) or 1.0
        scale = largest * _robust_variance((totals - median) / largest, weights) ** 0.5 or 1.0
        return cls(link, target, weights, median, scale)

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        errors, slopes = self._errors(effects)
        trust = 1 / (1 + errors**2 / (_REACH[self.link.name] ** 2 * self.dispersion))
        curvatures = np.maximum(self.weights * trust / self.dispersion, 1e-200)
        return curvatures * errors * slopes, curvatures * slopes**2

    def with_dispersion(self, effects: Floats, estimates: float) -> Self:
        return self._with_mean_square(_robust_variance(self._errors(effects)[0], self.weights), estimates)

    def suited_to(self, effects: Floats) -> Self:
        """If errors in logarithms shrink as the answer to the power −p, then errors between p-th powers are level."""
        if self.link.name != "log" or self.dispersion <= _LEAST_DISPERSION:
            return self
        sizes = np.log(np.abs(self._perfect_effects - effects) + self.dispersion**0.5 / 20)
        centred = effects - np.average(effects, weights=self.weights)
        slope = self.weights @ (centred * sizes) / (self.weights @ centred**2 + 1e-9)
        return replace(self, power=float(min(-slope, _HIGHEST_POWER * self.scale))) if slope < 0 else self

    def bias(self, effects: Floats) -> float:
        """What moves the answers to the median, if errors are so skewed that the fit is not near it already."""
        median = weighted_median(self._perfect_effects - effects, self.weights)
        return median if abs(median) > _NEAR_THE_MEDIAN * self.dispersion**0.5 else 0.0

    def limits(self, effects: Floats) -> tuple[float, float]:
        credible = self.target[self._are_credible(effects)]
        return float(credible.min()), float(credible.max())

    def _are_credible(self, effects: Floats) -> Bools:
        """Which rows' targets are no slips."""
        squares = self._errors(effects)[0] ** 2
        is_possible = np.isfinite(self.link.total_of(self.target))
        return np.asarray(is_possible & (squares <= max(_ABSURD**2 * self.dispersion, squares[is_possible].min())))

    @cached_property
    def _perfect_effects(self) -> Floats:
        """Those that would give each row its target."""
        return (_finite_totals(self.link, self.target) - self.offset) / self.scale

    def _errors(self, effects: Floats) -> tuple[Floats, Floats | float]:
        """Each row's error, and how fast that falls as its effect rises."""
        if self.power < 1e-3:
            return self._perfect_effects - effects, 1.0
        exponents = self.power * np.array([self._perfect_effects, effects])
        targets, answers = np.exp(exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        return (targets - answers) / self.power, answers


def plain_loss(family: Family, target: Floats, weights: Floats) -> Loss:
    """The loss of logistic regression for classes, and of least squares for an amount."""
    return (Logistic if family.classes else SquaredError).of(family.link, target, weights)


def _finite_totals(link: Link, target: Floats) -> Floats:
    """Each target on the link's scale. A price of zero has no logarithm, and is put far below all others, as a slip."""
    totals = link.total_of(target)
    is_finite = np.isfinite(totals)
    return totals if is_finite.all() else np.maximum(totals, totals[is_finite].min(initial=0) - _LARGEST_EXPONENT)


def _robust_variance(errors: Floats, weights: Floats) -> float:
    """The mean square, with the few largest errors cut down, unless they are the only errors."""
    squares = errors**2
    some = squares[:: len(squares) // _ROWS_FOR_QUANTILES + 1]
    place = int(_SHARE_TAKEN_AS_IT_IS * (len(some) - 1))
    most = np.partition(some, place)[place] or np.inf
    return float(weights @ np.minimum(squares, most) / weights.sum())
