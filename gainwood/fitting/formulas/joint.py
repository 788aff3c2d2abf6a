"""The coefficients of every leaf's formula, fitted together.

Each node's coefficients are its parent's plus a small deviation. So a slope is shared by all leaves until their rows
show otherwise, and a leaf of 15 rows can have 10 terms. How small the deviations are is itself fitted, by the evidence:
the likelihood with all coefficients integrated out. Costs and gains are in deviance, twice the negative logarithm.
"""

import copy
import math
from collections.abc import Callable, Sequence

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.fitting.formulas.kernels.coefficients import measure_rows, solve_tree, sum_moments
from gainwood.fitting.formulas.kernels.noise import LEAST_NOISE, estimate_noise
from gainwood.fitting.sample import centre_and_scale
from gainwood.model.formulas import Term

# Precisions of normal priors, for standardised terms: of log-odds, and of a standardised value.
_SLOPE_PRECISION = {True: 3.0, False: 12.0}
_BASE_DEVIATION_PRECISION = {True: 2.0, False: 8.0}
_USUAL_SLOPE_DEVIATION_PRECISION = {True: 10.0, False: 100.0}
_FREE = 1e-3
_SHRINKAGE_RANGE = (0.05, 5000)
_MOST_NEWTON_STEPS = 8
_MOST_HALVINGS = 10
_LOSS_WORTH_A_STEP = 0.5
_PRECISION_GAIN_WORTH_A_STEP = 4
_NOISE_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_ROWS_FOR_QUANTILES = 4_000
_ROWS_OF_OVERALL_BIAS = 20


class JointFit:
    """Formulas on a tree that can gain leaves and terms. Nodes are numbered as they are made, from the root's 0."""

    def __init__(self, target: Floats, weights: Floats, is_logistic: bool) -> None:
        self.is_logistic = is_logistic
        self.weights = weights
        self.target_centre, self.target_scale = (0.0, 1.0) if is_logistic else centre_and_scale(target, weights)
        self.target = (target - self.target_centre) / self.target_scale
        self.parent = np.array([-1])
        self.leaf_of_row = np.zeros(len(target), dtype=np.int64)
        self.terms: list[Term] = []
        self.design = np.ones((len(target), 1))  # the constant 1, and then each term, standardised
        self._scales: list[tuple[float, float]] = []  # each term's mean and standard deviation
        self._signs: list[int] = []  # that each term's coefficients must have, or 0 for either
        self.coefficients = np.zeros((1, 1))
        self.shrinkage = _USUAL_SLOPE_DEVIATION_PRECISION[is_logistic]
        self._precisions = weights  # each row's weight over its noise
        self.is_exact = False  # whether nothing is left to explain
        self._measure_rows()
        self._measure_leaves()
        self.refit()

    def add_terms(self, terms: Sequence[Term], cells_of: Callable[[int], Floats], signs: Sequence[int]) -> None:
        """Add terms, with no part in any formula until the next `refit`. `cells_of` gives a feature's column.

        The design is copied once for all of them, since on a large table it is most of a fit's memory.
        """
        rows, width = self.design.shape
        design = np.empty((rows, width + len(terms)))
        design[:, :width] = self.design
        self.design = design
        for column, term in enumerate(terms, width):
            values = term.values(cells_of(term.feature))
            centre, scale = centre_and_scale(values, self.weights)
            self._scales.append((centre, scale))
            design[:, column] = (values - centre) / scale
        self.terms += terms
        self._signs += signs
        self.coefficients = np.column_stack([self.coefficients, np.zeros((len(self.parent), len(terms)))])
        self._measure_leaves()

    def drop_term(self, index: int) -> None:
        """Take a term out. The others keep their coefficients until the next `refit`."""
        del self.terms[index], self._scales[index], self._signs[index]
        kept = np.delete(np.arange(self.design.shape[1]), index + 1)
        self.design = self.design.take(kept, axis=1)
        had_a_part = self.coefficients[:, index + 1].any()
        self.coefficients = self.coefficients.take(kept, axis=1)
        if had_a_part:
            self._measure_rows()
            self._measure_leaves()
        else:
            self._set_quadratics(
                self.leaf_curvatures.take(kept, axis=1).take(kept, axis=2), self.leaf_gradients[:, kept]
            )

    def split(self, leaf: int, rows: Ints, goes_left: Bools) -> None:
        """Subset a leaf's rows between two new nodes, which start with its formula."""
        self.parent = np.append(self.parent, [leaf, leaf])
        self.coefficients = np.vstack([self.coefficients, self.coefficients[[leaf, leaf]]])
        self.leaf_of_row[rows] = len(self.parent) - 1 - goes_left
        self._measure_leaves()

    def move(self, rows: Ints, goes_left: Bools) -> None:
        """Put rows in one or the other of the two newest nodes."""
        self.leaf_of_row[rows] = len(self.parent) - 1 - goes_left
        self._measure_rows()
        self._measure_leaves()

    def refit(self, tunes_shrinkage: bool = False) -> None:
        """Fit all coefficients, and for regression each row's noise."""
        if tunes_shrinkage:
            self._tune_shrinkage()
        if self.is_logistic:
            self._descend()
            return
        # The priors weigh as much as the noise allows, so where that falls fast, the coefficients move again.
        for _ in range(_MOST_NEWTON_STEPS):
            precision_before = self._precisions.sum()
            self.coefficients = self._solve()[0]
            self._measure_rows()
            self._reweigh()
            self._measure_leaves()
            if self._precisions.sum() < _PRECISION_GAIN_WORTH_A_STEP * precision_before:
                return

    def losses_in(self, node: int, rows: Ints) -> Floats:
        """Some rows' losses under one node's formula."""
        totals = np.einsum("ij,j->i", self.design[rows], self.coefficients[node])
        target = self.target[rows]
        losses = np.logaddexp(0, totals) - target * totals if self.is_logistic else (target - totals) ** 2 / 2
        weighted: Floats = self._precisions[rows] * losses
        return weighted

    def worth_of_terms(self) -> Floats:
        """For each term, how much more the model would cost without it. A shared slope of the wrong sign is no use."""
        columns = range(self.design.shape[1])
        without = [self._solve([other for other in columns if other != column])[1] for column in columns[1:]]
        coefficients, cost = self._solve()
        return np.where(coefficients[0, 1:] * self._signs < 0, -np.inf, np.array(without) - cost)

    def within_signs(self) -> "JointFit":
        """This fit, or a copy in which each slope of the wrong sign is flat, at the mean of its leaf's rows."""
        wrong = self.coefficients * (self.coefficients * [0, *self._signs] < 0)
        if not wrong.any():
            return self
        sums = self.leaf_curvatures[:, 0]
        term_means = sums / np.maximum(sums[:, :1], np.finfo(float).tiny)
        flat = copy.copy(self)
        flat.coefficients = self.coefficients - wrong
        flat.coefficients[:, 0] += (wrong * term_means).sum(axis=1)
        flat._measure_rows()
        return flat

    def bias_of_leaves(self) -> Floats:
        """For each node, the shift of its total that brings its mean answer to its rows' mean.

        In least squares, outliers counted for less in the slopes, but a leaf's mean must count them in full.
        A small leaf's bias is drawn towards that of all rows.
        """
        nodes = len(self.parent)
        if self.is_logistic:
            return np.zeros(nodes)
        weights = np.bincount(self.leaf_of_row, self.weights, nodes)
        residuals = np.bincount(self.leaf_of_row, self.weights * (self.target - self.totals), nodes)
        overall = residuals.sum() / weights.sum()
        return np.asarray((residuals + _ROWS_OF_OVERALL_BIAS * overall) / (weights + _ROWS_OF_OVERALL_BIAS))

    def in_own_units(self) -> tuple[Floats, Floats]:
        """Each node's intercept and coefficients, for the terms and the target as they are."""
        centres, scales = np.array(self._scales).reshape(-1, 2).T
        coefficients = self.coefficients[:, 1:] / scales * self.target_scale
        intercepts = self.target_centre + self.coefficients[:, 0] * self.target_scale - coefficients @ centres
        return intercepts, coefficients

    def priors(self, width: int, shrinkage: float | None = None) -> tuple[Floats, Floats]:
        """The precisions of the root's coefficients, and of a child's deviations from its parent's."""
        of_root = np.full(width, _SLOPE_PRECISION[self.is_logistic])
        of_root[0] = _FREE
        of_child = np.full(width, shrinkage or self.shrinkage)
        of_child[0] = _BASE_DEVIATION_PRECISION[self.is_logistic]
        return of_root, of_child

    def _measure_rows(self) -> None:
        """Find each row's total (a standardised value, or log-odds), and the gradient and curvature of its loss."""
        lines, self._loss = measure_rows(
            self.design, self.target, self._precisions, self.leaf_of_row, self.coefficients, self.is_logistic
        )
        self.totals, self.gradients, self.curvatures = lines

    def _measure_leaves(self) -> None:
        """Sum each leaf's gradient g and Hessian H, which make its loss a quadratic round the present coefficients."""
        sums = sum_moments(self.design, self.gradients, self.curvatures, self.leaf_of_row, len(self.parent))
        self._set_quadratics(np.ascontiguousarray(sums[:, :-1]), sums[:, -1])

    def _set_quadratics(self, curvatures: Floats, gradients: Floats) -> None:
        """Keep each node's H and g, and the b = Hβ + g with which its loss is ½βᵀHβ − bᵀβ."""
        self.leaf_curvatures = curvatures
        self.leaf_gradients = gradients
        self._linear = np.einsum("nij,nj->ni", curvatures, self.coefficients) + gradients

    def _solve(self, columns: Sequence[int] | None = None, shrinkage: float | None = None) -> tuple[Floats, float]:
        """One Newton step: the coefficients (nodes by columns) that minimise the leaves' quadratic losses and priors.

        Also returns the cost, minus twice the log evidence. To weigh a term, `columns` can leave it out of the design,
        and to tune the priors, `shrinkage` can stand in for the present one.
        """
        curvatures = self.leaf_curvatures
        linear = self._linear
        if columns is not None:
            curvatures = curvatures.take(columns, axis=1).take(columns, axis=2)
            linear = linear.take(columns, axis=1)
        coefficients, cost = solve_tree(self.parent, curvatures, linear, *self.priors(linear.shape[1], shrinkage))
        return coefficients, 2 * cost

    def _tune_shrinkage(self) -> None:
        """Move the shrinkage a step towards the one with the most evidence, under a wide prior round the usual."""
        usual = _USUAL_SLOPE_DEVIATION_PRECISION[self.is_logistic]
        nearby = np.clip(self.shrinkage * np.array([1, 2, 1 / 2, 1 / 4]), *_SHRINKAGE_RANGE).tolist()
        self.shrinkage = min(nearby, key=lambda tried: self._solve(None, tried)[1] + math.log(tried / usual) ** 2 / 2)

    def _descend(self) -> None:
        """Newton's method. A step is halved until it helps, since a full one can overshoot where a class is rare."""
        for steps in range(_MOST_NEWTON_STEPS):
            start = self.coefficients
            step = self._solve()[0] - start
            promised = np.einsum("ni,nij,nj->", step, self.leaf_curvatures, step) / 2
            if steps and promised < _LOSS_WORTH_A_STEP:
                return
            before = self._penalised_loss()
            for halvings in range(_MOST_HALVINGS):
                self.coefficients = start + step / 2**halvings
                self._measure_rows()
                if self._penalised_loss() <= before + 1e-6:
                    break
            self._measure_leaves()

    def _reweigh(self) -> None:
        """Weigh each row by how noisy it seems, beside its present formula."""
        some = np.sort(self.totals[:: len(self.totals) // _ROWS_FOR_QUANTILES + 1])
        edges = some[(_NOISE_QUANTILES * len(some)).astype(int)]
        noise = estimate_noise(self.target, self.totals, self.weights, edges)
        self.is_exact = bool(noise.max() <= LEAST_NOISE)
        self._precisions = self.curvatures = self.weights / noise
        self.gradients = self._precisions * (self.target - self.totals)

    def _penalised_loss(self) -> float:
        of_root, of_child = self.priors(self.design.shape[1])
        deviations = self.coefficients[1:] - self.coefficients[self.parent[1:]]
        return self._loss + float(of_root @ self.coefficients[0] ** 2 + (of_child * deviations**2).sum()) / 2
