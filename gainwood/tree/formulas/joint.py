"""The coefficients of every leaf's formula, fitted together.

Each node's coefficients are its parent's plus a small deviation. So a slope is shared by all leaves until their rows
show otherwise, and a leaf of 15 rows can have 10 terms. How small the deviations are is itself fitted, by the evidence:
the likelihood with all coefficients integrated out. Costs and gains are in deviance, twice the negative logarithm.
"""

import math
from collections.abc import Sequence

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.tree.formulas.kernels.coefficients import solve_tree, sum_moments
from gainwood.tree.formulas.model import Term
from gainwood.tree.formulas.sample import centre_and_scale

# Precisions of normal priors, for standardised terms: of log-odds, and of a standardised value.
_SLOPE_PRECISION = {True: 3.0, False: 12.0}
_BASE_DEVIATION_PRECISION = {True: 2.0, False: 8.0}
_USUAL_SLOPE_DEVIATION_PRECISION = {True: 10.0, False: 100.0}
_FREE = 1e-3
_SHRINKAGE_RANGE = (0.05, 5000)
_MOST_NEWTON_STEPS = 8
_MOST_HALVINGS = 10
_LEAST_NOISE = 1e-8  # of the target's variance
_NOISE_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_ROWS_OF_OVERALL_NOISE = 10
_OUTLIER_SPREADS = 2.5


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
        self.coefficients = np.zeros((1, 1))
        self.shrinkage = _USUAL_SLOPE_DEVIATION_PRECISION[is_logistic]
        self._precisions = weights  # each row's weight over its noise
        self.gradients = np.empty(len(target))
        self.curvatures = np.empty(len(target))
        self._measure()
        self.refit()

    def add_term(self, term: Term, cells: Floats) -> None:
        """Add a term, with no part in any formula until the next `refit`."""
        values = term.values(cells)
        centre, scale = centre_and_scale(values, self.weights)
        self.terms.append(term)
        self._scales.append((centre, scale))
        self.design = np.column_stack([self.design, (values - centre) / scale])
        self.coefficients = np.column_stack([self.coefficients, np.zeros(len(self.parent))])
        self._measure()

    def drop_term(self, index: int) -> None:
        """Take a term out. The others keep their coefficients until the next `refit`."""
        del self.terms[index], self._scales[index]
        self.design = np.ascontiguousarray(np.delete(self.design, index + 1, axis=1))
        self.coefficients = np.ascontiguousarray(np.delete(self.coefficients, index + 1, axis=1))
        self._measure()

    def split(self, leaf: int, rows: Ints, goes_left: Bools) -> None:
        """Part a leaf's rows between two new nodes, which start with its formula."""
        self.parent = np.append(self.parent, [leaf, leaf])
        self.coefficients = np.vstack([self.coefficients, self.coefficients[[leaf, leaf]]])
        self.move(rows, goes_left)

    def move(self, rows: Ints, goes_left: Bools) -> None:
        """Put rows in one or the other of the two newest nodes."""
        self.leaf_of_row[rows] = len(self.parent) - 1 - goes_left
        self._measure()

    def refit(self, tunes_shrinkage: bool = False) -> None:
        """Fit all coefficients, and for regression each row's noise."""
        if tunes_shrinkage:
            self._tune_shrinkage()
        if self.is_logistic:
            self._descend()
        else:
            self.coefficients = self._solve()[0]
            self._precisions = self.weights / self._noise()
            self._measure()

    def totals(self) -> Floats:
        """Each row's standardised value, or its log-odds."""
        totals: Floats = np.einsum("ij,ij->i", self.design, self.coefficients[self.leaf_of_row])
        return totals

    def losses_in(self, node: int, rows: Ints) -> Floats:
        """Some rows' losses under one node's formula."""
        totals = self.design[rows] @ self.coefficients[node]
        target = self.target[rows]
        losses: Floats = np.logaddexp(0, totals) - target * totals if self.is_logistic else (target - totals) ** 2 / 2
        return self._precisions[rows] * losses

    def worth_of_terms(self) -> Floats:
        """For each term, how much more the model would cost without it."""
        columns = range(self.design.shape[1])
        without = [self._solve([other for other in columns if other != column])[1] for column in columns[1:]]
        return np.array(without) - self._solve()[1]

    @property
    def is_exact(self) -> bool:
        """Whether nothing is left to explain."""
        return bool(not self.is_logistic and (self.weights / self._precisions).max() <= 1.01 * _LEAST_NOISE)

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

    def _measure(self) -> None:
        """Sum each leaf's loss as a quadratic round the present coefficients."""
        self.leaf_curvatures, self.leaf_gradients, self._loss = sum_moments(
            self.design,
            self.target,
            self._precisions,
            self.leaf_of_row,
            self.coefficients,
            self.is_logistic,
            self.gradients,
            self.curvatures,
        )
        self._linear = np.einsum("nij,nj->ni", self.leaf_curvatures, self.coefficients) + self.leaf_gradients

    def _solve(self, columns: Sequence[int] | None = None, shrinkage: float | None = None) -> tuple[Floats, float]:
        """The best coefficients of those quadratics and their cost, with only some columns or another shrinkage."""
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
        for _ in range(_MOST_NEWTON_STEPS):
            before = self._penalised_loss()
            start = self.coefficients
            step = self._solve()[0] - start
            for halvings in range(_MOST_HALVINGS):
                self.coefficients = start + step / 2**halvings
                self._measure()
                if self._penalised_loss() <= before + 1e-6:
                    break
            if before - self._penalised_loss() < 1:
                return

    def _penalised_loss(self) -> float:
        of_root, of_child = self.priors(self.design.shape[1])
        deviations = self.coefficients[1:] - self.coefficients[self.parent[1:]]
        return self._loss + float(of_root @ self.coefficients[0] ** 2 + (of_child * deviations**2).sum()) / 2

    def _noise(self) -> Floats:
        """Each row's error variance. Unless it allows for these two things, splits chase the noisiest rows.

        Errors often grow with the prediction, as those of prices do. Half of that trend is allowed for, since the
        score counts every row alike. And a row far from its formula counts for less, as in Huber's regression.
        """
        totals = self.totals()
        squares = (self.target - totals) ** 2
        overall = float(self.weights @ squares / self.weights.sum())
        if overall <= _LEAST_NOISE:
            return np.full(len(totals), _LEAST_NOISE)
        edges = np.sort(totals)[(np.array(_NOISE_QUANTILES) * len(totals)).astype(int)]
        band = np.searchsorted(edges, totals)
        weight, band_totals, band_squares = (np.bincount(band, self.weights * part) for part in (1, totals, squares))
        has_rows = weight > 0
        band_noise = (band_squares + _ROWS_OF_OVERALL_NOISE * overall) / (weight + _ROWS_OF_OVERALL_NOISE)
        noise = np.sqrt(np.interp(totals, band_totals[has_rows] / weight[has_rows], band_noise[has_rows]))

        def scaled_to_fit(noise: Floats) -> Floats:
            return noise * float(self.weights @ (squares / noise) / self.weights.sum())

        noise = scaled_to_fit(noise)
        noise *= np.maximum(1, np.sqrt(squares / noise) / _OUTLIER_SPREADS)
        return np.maximum(scaled_to_fit(noise), _LEAST_NOISE)
