"""Stepwise selection of the formulas' terms. A new term may push out the one that is worth least.

A score test (`kernels/terms.py`) ranks the candidates cheaply. The best are then tried in the joint fit, and stay if
the evidence rises by more than their price.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.formulas.joint import JointFit
from gainwood.fitting.formulas.kernels import terms as kernels
from gainwood.fitting.sample import Sample, centre_and_scale
from gainwood.model.features import ORDINARY_RANGE
from gainwood.model.formulas import Term

# Prices are in deviance, on top of what the evidence itself charges for a coefficient.
_TERM_PRICE = 2.0
_BEND_PRICE = 2.0
_MOST_TERMS_OF_A_NUMBER = 2
_MOST_TERMS_OF_A_CATEGORY = 3
_MOST_KNOTS = 9
_CANDIDATES_TRIED = 2
_SHORTLIST = 8
_SHARE_OF_SHRINKAGE_IN_PROJECTION = 0.3
_MOST_FEATURES_TO_PAIR = 100
_MOST_ROWS_TO_PAIR = 10_000
_PAIR_PRICE = 10.0
_NO_NUMBERS = np.empty(0)


@dataclass(frozen=True)
class _Candidate:
    gain: float  # a quick estimate, less the price
    term: Term
    price: float  # what picking the best of its kind gains by chance


@dataclass(frozen=True)
class _Residuals:
    """What the formulas leave unexplained, as the kernels take it."""

    statistics: Floats  # (rows, width + 2), as `kernels/terms.py` defines them
    leaf_of_row: Ints  # with the leaves numbered from 0
    leaves: int
    precisions: tuple[float, float]  # of a new term's shared slope, and of a leaf's deviation from it

    @classmethod
    def of(cls, fit: JointFit) -> "_Residuals":
        width = fit.design.shape[1]
        leaves = np.flatnonzero(np.bincount(fit.leaf_of_row))
        of_root, of_child = fit.priors(width)
        # The prior restrains a leaf's coefficients, so a ridge limits how much of a candidate they can absorb.
        ridge = _SHARE_OF_SHRINKAGE_IN_PROJECTION * of_child if len(leaves) > 1 else 0
        curvatures = fit.leaf_curvatures[leaves]
        jitter = 1e-6 * curvatures[:, :1, :1] + 1e-10 * curvatures.max(axis=(1, 2), keepdims=True)
        whiteners = np.linalg.inv(np.linalg.cholesky(curvatures + np.eye(width) * (ridge + jitter)))
        leaf_gradients = np.einsum("lij,lj->li", whiteners, fit.leaf_gradients[leaves])
        number_of_node = np.zeros(len(fit.parent), dtype=np.int64)
        number_of_node[leaves] = np.arange(len(leaves))
        leaf_of_row = number_of_node[fit.leaf_of_row]
        statistics = kernels.whiten_rows(
            fit.design, fit.gradients, fit.curvatures, leaf_of_row, whiteners, leaf_gradients
        )
        of_root, of_child = fit.priors(2)
        precisions = (float(of_root[1]), float(of_child[1]) / 2 if len(leaves) > 1 else 1e30)
        return cls(statistics, leaf_of_row, len(leaves), precisions)


class TermSelector:
    """Changes the terms of one fit."""

    def __init__(self, sample: Sample, fit: JointFit, most_terms: int) -> None:
        self._sample = sample
        self._fit = fit
        self._most_terms = most_terms
        self._prices: dict[Term, float] = {}
        self._numbers = {
            feature: self._standardised(feature) for feature in range(len(sample.cells)) if self._is_number(feature)
        }

    def improve(self, most_changes: int) -> bool:
        """Drop the terms that aren't worth their price, and add or swap in better ones. Returns whether any changed."""
        before = list(self._fit.terms)
        while self._fit.terms and (worth := self._net_gains()).min() < 0:
            self._fit.drop_term(int(worth.argmin()))
            self._fit.refit()
        every_feature = list(range(len(self._sample.cells)))
        shortlist: list[int] = []
        for _ in range(most_changes):
            candidates = [] if self._fit.is_exact else self._candidates(shortlist or every_feature)
            if any(map(self._try, candidates[:_CANDIDATES_TRIED])):
                # A gain seldom rises when another term comes in, so only the runners-up are weighed again at once.
                best_first = list(dict.fromkeys(candidate.term.feature for candidate in candidates))
                runners_up = best_first[1:] if shortlist else best_first[:_SHORTLIST]
                shortlist = runners_up if len(runners_up) >= _SHORTLIST / 2 else []
            elif shortlist:
                shortlist = []
            else:
                break
        return self._fit.terms != before

    def invite_pair(self) -> bool:
        """Add plain terms for the two features that interact most, if they clearly do. Returns whether it did.

        Such features may tell nothing alone, as in XOR. A split on one then gains only if the other is already a term.
        For standardised values u and v and gradients g, a pair's score statistic is (Σ guv)² / Σ (guv)².
        """
        plain, values = self._plain_terms
        if len(plain) < 2 or self._most_terms < 2:
            return False
        times_gradients = values * self._fit.gradients[:_MOST_ROWS_TO_PAIR]
        scores = np.einsum("ir,jr->ij", times_gradients, values)
        variances = np.einsum("ir,jr->ij", times_gradients**2, values**2)
        gains = np.triu(scores**2 / np.maximum(variances, 1e-300), 1)
        pair = [plain[at] for at in np.unravel_index(gains.argmax(), gains.shape)]
        has_term = {term.feature for term in self._fit.terms}
        if gains.max() < _PAIR_PRICE + 4 * np.log(len(plain)) or any(term.feature in has_term for term in pair):
            return False
        while len(self._fit.terms) + len(pair) > self._most_terms:
            self._fit.drop_term(int(self._net_gains().argmin()))
        for term in pair:
            self._add(term, 0.0)
        self._fit.refit()
        return True

    def _try(self, candidate: _Candidate) -> bool:
        """Add a term, and drop the least worthy if there are too many. Returns whether the new one stayed."""
        fit = self._fit
        self._add(candidate.term, candidate.price)
        worth = self._net_gains()
        weakest = int(worth.argmin())
        must_drop = worth[weakest] < 0 or len(worth) > self._most_terms
        if must_drop:
            fit.drop_term(weakest)
        stayed = not must_drop or weakest < len(worth) - 1
        if stayed:
            fit.refit()
        return stayed

    def _add(self, term: Term, price: float) -> None:
        self._prices[term] = price
        self._fit.add_terms([term], self._sample.cells.__getitem__, [self._sample.sign_of(term)])

    def _net_gains(self) -> Floats:
        """For each present term, how much the deviance would rise without it, less its price."""
        return self._fit.worth_of_terms() - [_TERM_PRICE + self._prices[term] for term in self._fit.terms]

    def _candidates(self, features: list[int]) -> list[_Candidate]:
        """These features' best new terms, best first."""
        sample = self._sample
        residuals = _Residuals.of(self._fit)
        taken = Counter(term.feature for term in self._fit.terms if term.kind != "is_missing")
        candidates = []
        for feature in features:
            column = sample.columns[feature]
            numbers = self._numbers[feature][0] if feature in self._numbers else _NO_NUMBERS
            sums = kernels.sum_statistics(
                sample.bins[:, feature].copy(),
                column.count,
                numbers,
                residuals.leaf_of_row,
                residuals.leaves,
                residuals.statistics,
            )
            if sums[0, -1].any():
                candidates.append(self._missingness(feature, sums[0], residuals))
            if sample.schemas[feature].type == "categorical" and taken[feature] < _MOST_TERMS_OF_A_CATEGORY:
                candidates.append(self._best_set(feature, sums[0], residuals))
            elif feature in self._numbers and taken[feature] < _MOST_TERMS_OF_A_NUMBER:
                candidates.append(self._best_range(feature, sums, residuals))
        new = [candidate for candidate in candidates if candidate.gain > 0 and candidate.term not in self._fit.terms]
        return sorted(new, key=lambda candidate: -candidate.gain)

    def _missingness(self, feature: int, sums: Floats, residuals: _Residuals) -> _Candidate:
        """The term "the value is missing". `sums` is the plain histogram, (bins, leaves, width + 2)."""
        share = sums[-1, :, -1].sum() / sums[:, :, -1].sum()
        variance = share * (1 - share)
        gain = kernels.term_gain(sums[-1], variance, 0, *residuals.precisions) if variance > 1e-12 else -np.inf
        return _Candidate(gain, Term(feature, "is_missing"), 0.0)

    def _best_set(self, feature: int, sums: Floats, residuals: _Residuals) -> _Candidate:
        rows = len(residuals.statistics)
        is_ordered = self._sample.schemas[feature].is_ordered
        direction = self._sample.directions[feature]
        gain, is_listed, price = kernels.best_set(sums, rows, is_ordered, direction, *residuals.precisions)
        column = self._sample.columns[feature]
        codes = column.codes_in(is_listed)
        if not sums[-1].any():
            # With none missing, the other levels say the same, so the shorter list is taken.
            # Of two as long, the lighter is: an unseen level gives 0, and should join the many.
            weights = sums[:, :, -1].sum(axis=1)
            others = column.codes_in(~is_listed & (weights > 0))
            is_heavier = 2 * weights[is_listed].sum() > weights.sum()
            if len(others) < len(codes) or (len(others) == len(codes) and is_heavier):
                codes = others
        return _Candidate(gain, Term(feature, "in", codes), price)

    def _best_range(self, feature: int, sums: Floats, residuals: _Residuals) -> _Candidate:
        column = self._sample.columns[feature]
        _, edges, knots = self._numbers[feature]
        fill_bin = int(np.searchsorted(column.edges[1:], column.median))
        direction = self._sample.directions[feature]
        gain, low, high = kernels.best_range(
            sums, fill_bin, edges, knots, _BEND_PRICE, direction, *residuals.precisions
        )
        bends = (low > 0) + (high < len(edges) - 1)
        term = Term(feature, "value", low=float(column.edges[low]), high=float(column.edges[high]), fill=column.median)
        return _Candidate(gain, term, _BEND_PRICE * bends)

    def _is_number(self, feature: int) -> bool:
        """Whether a feature can be a term as it stands. A date can't, since nobody counts in seconds since 1970."""
        if self._sample.schemas[feature].type != "numeric":
            return False
        edges = self._sample.columns[feature].edges
        return bool(np.abs(edges).max() < ORDINARY_RANGE[1] and edges[-1] - edges[0] > ORDINARY_RANGE[0])

    def _standardised(self, feature: int) -> tuple[Floats, Floats, Ints]:
        """A number's cells, its bins' edges, and the indexes of the edges at which a term may bend.

        Cells and edges become (value − median) / standard deviation, and a missing cell becomes 0.
        """
        column = self._sample.columns[feature]
        cells = np.nan_to_num(self._sample.cells[feature] - column.median)
        _, scale = centre_and_scale(cells, self._sample.weights)
        edges = (column.edges - column.median) / scale
        knot_count = len(edges) if len(edges) < 2 * _MOST_KNOTS else _MOST_KNOTS
        return cells / scale, edges, np.linspace(0, len(edges) - 1, knot_count).round().astype(np.int64)

    @cached_property
    def _plain_terms(self) -> tuple[list[Term], Floats]:
        """A plain term for each feature, unless there are too many, and their clipped z-scores, (terms, first rows)."""
        cells = self._sample.cells
        terms = [term for feature in range(len(cells)) if (term := self._plain_term(feature))]
        if not 0 < len(terms) <= _MOST_FEATURES_TO_PAIR:
            return [], _NO_NUMBERS
        values = np.array([term.values(cells[term.feature][:_MOST_ROWS_TO_PAIR]) for term in terms])
        values -= values.mean(axis=1, keepdims=True)
        return terms, np.clip(values / np.maximum(values.std(axis=1, keepdims=True), 1e-300), -3, 3)

    def _plain_term(self, feature: int) -> Term | None:
        """A number over its whole range, or whether a category is the commonest or the lowest."""
        column = self._sample.columns[feature]
        if feature in self._numbers:
            return Term(feature, "value", low=float(column.edges[0]), high=float(column.edges[-1]), fill=column.median)
        return Term(feature, "in", (int(column.bin_of_code.argmin()),)) if len(column.bin_of_code) > 1 else None
