"""How good predictions are, by scikit-learn's definitions."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints


@dataclass(frozen=True)
class ClassScores:
    accuracy: float
    roc_auc: float | None
    brier: float


@dataclass(frozen=True)
class ValueScores:
    rmse: float
    r2: float | None


def sums_by(groups: Ints, weights: Floats | None, count: int = 0) -> Floats:
    return np.bincount(groups, weights, count).astype(np.float64, copy=False)


def tally(groups: Ints, labels: Ints, weights: Floats | None, shape: tuple[int, int]) -> Floats:
    """Weight by group and class."""
    return sums_by(groups * shape[1] + labels, weights, shape[0] * shape[1]).reshape(shape)


def class_scores(observed: Floats, shares: Floats, predicted: Ints) -> ClassScores:
    """From one line per node: the weight `observed` there by class, and what the node predicts.

    `observed` may have more classes than `shares`: those that the tree never saw.
    """
    reached = observed.any(axis=1)
    halved = 2 if shares.shape[1] <= 2 else 1
    observed, predicted = observed[reached] / observed.sum(), predicted[reached]
    shares = np.pad(shares[reached], ((0, 0), (0, observed.shape[1] - shares.shape[1])))
    brier = (observed * (1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True))).sum() / halved
    totals, present = observed.sum(axis=1), np.flatnonzero(observed.any(axis=0))
    areas = [_roc_area(shares[:, k], observed[:, k], totals - observed[:, k]) for k in present if len(present) > 1]
    wrong = (totals - observed[np.arange(len(observed)), predicted]).sum()
    return ClassScores(max(1 - float(wrong), 0.0), float(np.mean(areas)) if areas else None, max(float(brier), 0.0))


def _roc_area(score: Floats, positives: Floats, negatives: Floats) -> float:
    """The chance that a positive outscores a negative, with ties counting half."""
    level = np.unique(score, return_inverse=True)[1]
    positives, negatives = sums_by(level, positives), sums_by(level, negatives)
    if not negatives.any():
        return 0.5
    return float(positives / positives.sum() @ (np.cumsum(negatives) - negatives / 2) / negatives.sum())


def value_scores(truth: Floats, guess: Floats, weights: Floats) -> ValueScores:
    error = float(np.average((truth - guess) ** 2, weights=weights))
    spread = variance(truth, weights)
    return ValueScores(error**0.5, 1 - error / spread if spread else None)


def variance(values: Floats, weights: Floats) -> float:
    shifted = values - values[0]  # exactly zero for a constant, however large
    return float(np.average((shifted - np.average(shifted, weights=weights)) ** 2, weights=weights))
