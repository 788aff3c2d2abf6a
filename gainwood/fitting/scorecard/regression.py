"""Bayesian linear regression on blocks of columns, which can come and go."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear

from gainwood.arrays import Floats, Ints
from gainwood.fitting.losses import Loss
from gainwood.fitting.places.field import Field, Smoother
from gainwood.model.card import CardException
from gainwood.model.factors import Factor

_FREE = 1e-6  # the precision of the intercept's prior
_JITTER = 1e-9  # of a column's own curvature, so that copies of a column can be solved for
_MOST_STEPS = 12
_GAIN_WORTH_ANOTHER_STEP = 10.0
_DRIFT_IN_A_SEARCH = 0.01  # in deviance for each case, so the dispersion is never stale by more than about 1%
_VARIANCES = np.geomspace(1e-7, 100, 46)  # that a block's coefficients may have, in the loss's effects

Rounding: TypeAlias = Callable[[float], float]  # from an effect of the loss to the one that a card prints


class Shape(ABC):
    """What a block's columns stand for."""

    @abstractmethod
    def entry(self, coefficients: Floats, rounded: Rounding) -> Factor | CardException | None:
        """Its part of the card, in the reader's round numbers. `None` if rounding leaves nothing of it."""


@dataclass(frozen=True, eq=False)
class FactorShape(Shape):
    """The shape of one feature's factor. Its block is kept under the feature's index."""

    feature: int


@dataclass(frozen=True)
class Block:
    """Some columns of the design, which stand or fall together. Each coefficient has a normal prior round zero."""

    shape: Shape
    columns: Floats  # coefficients by rows
    precisions: Floats  # of each coefficient's prior
    cost: float  # its price, and what the evidence charges for its freedom
    estimates: float  # how many free numbers it took from the rows
    signs: Floats  # that each coefficient must have, or 0 for either


class Quadratic(NamedTuple):
    """What new columns could do: coefficients β lower the deviance by 2βᵀg − βᵀHβ, once all others have adapted."""

    gradient: Floats  # g
    hessian: Floats  # H

    def fall(self, precisions: Floats) -> float:
        """The most that the penalised deviance can fall, gᵀ(H + Λ)⁻¹g."""
        return float(self.gradient @ self.coefficients(precisions))

    def coefficients(self, precisions: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self.hessian + np.diag(precisions), self.gradient))

    def of_combinations(self, combinations: Floats) -> "Quadratic":
        """The same for columns that are sums of these: `combinations` is new columns by old."""
        return Quadratic(combinations @ self.gradient, combinations @ self.hessian @ combinations.T)


class Prior(NamedTuple):
    """The variance of coefficients that the evidence favours (empirical Bayes), and what follows from it."""

    variance: float
    fall: float  # in penalised deviance
    occam_factor: float  # log det(I + H × variance), which the evidence charges
    estimates: float

    @classmethod
    def for_independent(cls, gradients: Floats, curvatures: Floats, charged: float = 1.0) -> "Prior":
        """For coefficients whose Hessian is diagonal. Only the share `charged` of the Occam factor counts."""
        ratios = _VARIANCES[:, None] * curvatures
        falls = _VARIANCES * (gradients**2 / (1 + ratios)).sum(axis=1)
        charges = charged * np.log1p(ratios).sum(axis=1)
        best = int((falls - charges).argmax())
        estimates = (ratios[best] / (1 + ratios[best])).sum()
        return cls(float(_VARIANCES[best]), float(falls[best]), float(charges[best]), float(estimates))

    @classmethod
    def for_steps(cls, quadratic: Quadratic, widths: Floats) -> "Prior":
        """For the steps of a random walk, each of whose variances is in proportion to its width."""
        scaled = quadratic.of_combinations(np.diag(np.sqrt(widths)))
        curvatures, axes = np.linalg.eigh(scaled.hessian)
        return cls.for_independent(scaled.gradient @ axes, np.maximum(curvatures, 0))


class Regression:
    """An intercept and some blocks, each under a key, fitted by Newton's method.

    A `field` of zones may be solved together with them. It has no columns: each is taken less what the zones explain.
    """

    _pulls: Floats  # for each column, its part of the normal equations' right side
    _gram: Floats  # the columns' weighted products with each other
    _errors_without_field: Floats  # of each row

    def __init__(self, loss: Loss, field: Field | None = None) -> None:
        self.loss = loss
        self.field = field
        self.zone_effects = np.zeros(1)  # of each zone, and then of a row in none
        self._smoother: Smoother | None = None
        self.has_converged = True  # in the latest fit
        self.blocks: dict[Hashable, Block] = {}
        self.effects = np.zeros(len(loss.target))  # of each row: the intercept, all blocks and the field
        self._design = np.ones((1, len(self.effects)))
        self._number_blocks()
        self.refit()

    def change(self, added: dict[Hashable, Block] | None = None, dropped: Iterable[Hashable] = ()) -> None:
        """Add or replace some blocks, drop others, and fit all coefficients again.

        The rows keep their IRLS weights for as long as the effects stay near those that gave them. So most changes
        cost only the new columns' products with the rest.
        """
        added = added or {}
        leaving = [*dropped, *(key for key in added if key in self.blocks)]
        kept = self._places_without(leaving)
        self.blocks = {key: block for key, block in self.blocks.items() if key not in leaving} | added
        self._number_blocks()
        columns = np.vstack([self._design[:0], *(block.columns for block in added.values())])
        self._design = np.vstack([self._design[kept], columns])
        self._pulls = np.vstack([self._pulls[kept], self._pulls_of(columns)])
        products = columns @ self._pulls.T
        self._gram = np.block([[self._gram[np.ix_(kept, kept)], products[:, : len(kept)].T], [products]])
        self._fit(tolerance=max(_GAIN_WORTH_ANOTHER_STEP, _DRIFT_IN_A_SEARCH * self.loss.weights.sum()))

    def refit(self) -> None:
        """Take Newton steps from the present effects, until one gains little."""
        self._linearise()
        self._fit(tolerance=_GAIN_WORTH_ANOTHER_STEP)

    def _number_blocks(self) -> None:
        blocks = self.blocks.values()
        self._precisions = np.concatenate([[_FREE], *(block.precisions for block in blocks)])
        self._signs = np.concatenate([[0], *(block.signs for block in blocks)])
        ends = np.cumsum([1, *(len(block.precisions) for block in blocks)]).tolist()
        self._places = {key: slice(start, end) for key, start, end in zip(self.blocks, ends, ends[1:], strict=False)}

    def _linearise(self) -> None:
        """Take the loss for a weighted sum of squares round the present effects, with a new dispersion and field."""
        estimates = 1 + sum(block.estimates for block in self.blocks.values())
        if self._smoother:
            self.field = self._smoother.retuned(self._errors_without_field)
            estimates += self._smoother.estimates.sum()
        self.loss = self.loss.with_dispersion(self.effects, estimates)
        gradients, curvatures = self.loss.derivatives(self.effects)
        self.curvatures = np.maximum(curvatures, self.loss.least_curvature * self.loss.weights)
        self._smoother = Smoother(self.field, self.curvatures) if self.field else None
        self._roots = np.sqrt(self.curvatures)
        self._linearised_at = self.effects
        self._working = self.effects + gradients / self.curvatures  # the target of this step
        self._working_pulls = self._pulls_of(self._working)
        self._pulls = self._pulls_of(self._design)
        self._gram = self._design @ self._pulls.T

    def _pulls_of(self, columns: Floats) -> Floats:
        """What the zones can't explain of some columns, times each row's curvature."""
        return np.asarray(self.curvatures * (self._smoother.left_over(columns) if self._smoother else columns))

    def _fit(self, tolerance: float) -> None:
        """Solve, and linearise again, until a step moves the deviance by less than this."""
        for steps_left in reversed(range(_MOST_STEPS)):
            self._hessian = self._gram + np.diag(_JITTER * self._gram.diagonal() + self._precisions)
            self._linear = self._design @ self._working_pulls
            self.coefficients = self._solve()
            self.effects = self._with_field(self.coefficients @ self._design)
            step = self.effects - self._linearised_at
            overshoot = np.abs(step).max() / self.loss.longest_step
            self.has_converged = bool(self.curvatures @ step**2 < tolerance and overshoot <= 1)
            if self.has_converged or not steps_left:
                break
            self.effects = self._linearised_at + step / max(overshoot, 1)
            self._linearise()
        self.gradients: Floats = (self._working - self.effects) * self.curvatures
        self._covariances: dict[tuple[Hashable, ...], tuple[Ints, Floats]] = {}

    def _with_field(self, effects: Floats) -> Floats:
        """The blocks' effects on each row, and its zone's given those."""
        if self._smoother is None:
            return effects
        self._errors_without_field = self._working - effects
        self.zone_effects = self._smoother.zone_effects(self._errors_without_field)
        return np.asarray(effects + self.zone_effects[self._smoother.field.zone_of_row])

    def _solve(self) -> Floats:
        """The most probable coefficients, of the signs that they must have."""
        coefficients: Floats = np.linalg.solve(self._hessian, self._linear)
        if (coefficients * self._signs >= 0).all():
            return coefficients
        factor = np.linalg.cholesky(self._hessian)
        bounds = (np.where(self._signs > 0, 0, -np.inf), np.where(self._signs < 0, 0, np.inf))
        solved = lsq_linear(factor.T, solve_triangular(factor, self._linear, lower=True), bounds, method="bvls")
        return np.asarray(np.clip(solved.x, *bounds))

    @property
    def totals(self) -> Floats:
        """Each row's, on the link's scale and before any rounding."""
        return self.loss.totals(self.effects + self.loss.bias(self.effects))

    def coefficients_of(self, key: Hashable) -> Floats:
        return self.coefficients[self._places[key]]

    def effects_of(self, key: Hashable) -> Floats:
        """What one block adds to each row's effect."""
        return np.asarray(self.coefficients_of(key) @ self.blocks[key].columns)

    def gradients_without(self, key: Hashable) -> Floats:
        """Each row's gradient if this block, where there is one, were taken out and all else stayed."""
        return self.gradients + self.curvatures * self.effects_of(key) if key in self.blocks else self.gradients

    def quadratic(self, columns: Floats, *in_place_of: Hashable) -> Quadratic:
        """What these columns (by rows) could do beside the others. Its Hessian is a Schur complement."""
        kept, covariance = self._covariance_without(*(key for key in in_place_of if key in self.blocks))
        shared = (columns @ self._pulls.T)[:, kept]
        explained = shared @ covariance
        weighted = columns * self._roots
        own = weighted @ weighted.T - (self._smoother.explained(columns) if self._smoother else 0)
        return Quadratic(columns @ self._working_pulls - explained @ self._linear[kept], own - explained @ shared.T)

    def worth(self, key: Hashable) -> float:
        """How much the penalised deviance would rise without a block, less its cost."""
        place = self._places[key]
        coefficients = self.coefficients[place]
        covariance = self._covariance_without()[1][place, place]
        return float(coefficients @ np.linalg.solve(covariance, coefficients)) - self.blocks[key].cost

    def _covariance_without(self, *keys: Hashable) -> tuple[Ints, Floats]:
        """The places of the other blocks' coefficients, and their posterior covariance."""
        if keys not in self._covariances:
            kept = self._places_without(keys)
            self._covariances[keys] = kept, np.linalg.inv(self._hessian[np.ix_(kept, kept)])
        return self._covariances[keys]

    def _places_without(self, keys: Iterable[Hashable]) -> Ints:
        is_kept = np.ones(len(self._design), dtype=bool)
        for key in keys:
            is_kept[self._places[key]] = False
        return np.flatnonzero(is_kept)
