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

    def __init__(self, loss: Loss, field: Field | None = None) -> None:
        self.loss = loss
        self.field = field
        self.zone_effects = np.zeros(1)  # of each zone, and then of a row in none
        self._smoother: Smoother | None = None
        self.has_converged = True  # in the latest fit
        self.blocks: dict[Hashable, Block] = {}
        self.effects = np.zeros(len(loss.target))  # of each row: the intercept, all blocks and the field
        self._lay_out()
        self.refit()

    def change(self, added: dict[Hashable, Block] | None = None, dropped: Iterable[Hashable] = ()) -> None:
        """Add or replace some blocks, drop others, and fit all coefficients again."""
        for key in dropped:
            del self.blocks[key]
        self.blocks |= added or {}
        self._lay_out()
        self.refit()

    def _lay_out(self) -> None:
        blocks = self.blocks.values()
        self._design = np.vstack([np.ones(len(self.effects)), *(block.columns for block in blocks)])
        self._precisions = np.concatenate([[_FREE], *(block.precisions for block in blocks)])
        self._signs = np.concatenate([[0], *(block.signs for block in blocks)])
        ends = np.cumsum([1, *(len(block.precisions) for block in blocks)]).tolist()
        self._places = {key: slice(start, end) for key, start, end in zip(self.blocks, ends, ends[1:], strict=False)}
        self._estimates = 1 + sum(block.estimates for block in blocks)

    def refit(self) -> None:
        """Take Newton steps from the present effects, until one gains little."""
        for _ in range(_MOST_STEPS):
            in_field = self._smoother.estimates.sum() if self._smoother else 0
            self.loss = self.loss.with_dispersion(self.effects, self._estimates + in_field)
            gradients, curvatures = self.loss.derivatives(self.effects)
            self.curvatures = np.maximum(curvatures, self.loss.least_curvature * self.loss.weights)
            self._roots = np.sqrt(self.curvatures)
            self._weighted = self._design * self._roots
            self._working = self.effects * self._roots + gradients / self._roots  # the weighted target of this step
            self._smoother = Smoother(self.field, self._roots) if self.field else None
            left_over = self._left_over(self._weighted)
            self._hessian = left_over @ self._weighted.T
            self._hessian[np.diag_indices_from(self._hessian)] *= 1 + _JITTER
            self._hessian += np.diag(self._precisions)
            self._linear = left_over @ self._working
            self.coefficients = self._solve()
            solved = self._with_field(self.coefficients @ self._design)
            step = solved - self.effects
            overshoot = np.abs(step).max() / self.loss.longest_step
            self.effects = self.effects + step / max(overshoot, 1)
            self.has_converged = bool(self.curvatures @ step**2 < _GAIN_WORTH_ANOTHER_STEP and overshoot <= 1)
            if self.has_converged:
                break
        self.effects = solved
        self.gradients: Floats = (self._working - self.effects * self._roots) * self._roots
        self._covariances: dict[tuple[Hashable, ...], tuple[Ints, Floats]] = {}

    def _left_over(self, weighted: Floats) -> Floats:
        return self._smoother.left_over(weighted) if self._smoother else weighted

    def _with_field(self, effects: Floats) -> Floats:
        """The blocks' effects on each row, and its zone's given those. The field is tuned for the next step."""
        if self._smoother is None:
            return effects
        errors = self._working - effects * self._roots
        self.zone_effects = self._smoother.zone_effects(errors)
        self.field = self._smoother.retuned(errors)
        return np.asarray(effects + self.zone_effects[self.field.zone_of_row])

    def _solve(self) -> Floats:
        """The most probable coefficients, of the signs that they must have."""
        coefficients: Floats = np.linalg.solve(self._hessian, self._linear)
        if (coefficients * self._signs >= 0).all():
            return coefficients
        factor = np.linalg.cholesky(self._hessian)
        bounds = (np.where(self._signs > 0, 0, -np.inf), np.where(self._signs < 0, 0, np.inf))
        solved = lsq_linear(factor.T, solve_triangular(factor, self._linear, lower=True), bounds, method="bvls")
        return np.asarray(np.clip(solved.x, *bounds))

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
        weighted = columns * self._roots
        left_over = self._left_over(weighted)
        shared = (left_over @ self._weighted.T)[:, kept]
        explained = shared @ covariance
        gradient = left_over @ self._working - explained @ self._linear[kept]
        return Quadratic(gradient, left_over @ weighted.T - explained @ shared.T)

    def worth(self, key: Hashable) -> float:
        """How much the penalised deviance would rise without a block, less its cost."""
        place = self._places[key]
        coefficients = self.coefficients[place]
        covariance = self._covariance_without()[1][place, place]
        return float(coefficients @ np.linalg.solve(covariance, coefficients)) - self.blocks[key].cost

    def _covariance_without(self, *keys: Hashable) -> tuple[Ints, Floats]:
        """The places of the other blocks' coefficients, and their posterior covariance."""
        if keys not in self._covariances:
            is_kept = np.ones(len(self._hessian), dtype=bool)
            for key in keys:
                is_kept[self._places[key]] = False
            kept = np.flatnonzero(is_kept)
            self._covariances[keys] = kept, np.linalg.inv(self._hessian[np.ix_(kept, kept)])
        return self._covariances[keys]
