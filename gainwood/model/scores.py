"""How good predictions are, by scikit-learn's definitions."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers

_LARGEST_PERCENT = 1e250


@dataclass(frozen=True)
class ClassScores:
    accuracy: float
    roc_auc: float | None
    brier: float


@dataclass(frozen=True)
class ValueScores:
    rmse: float
    r2: float | None
    median_percent_error: float | None = None  # only where every true value is above zero, as are the last three
    total_ratio: float | None = None  # the answers' total over the truth's
    median_ratio: float | None = None  # the IAAO's ratio study: the median of answer over truth,
    cod: float | None = None  # the ratios' mean distance from that, in percent of it,
    prd: float | None = None  # and their mean over `total_ratio`, which is above 1 if dear rows are answered low


def sums_by(groups: Ints, weights: Floats | None, count: int = 0) -> Floats:
    """The weight in each group."""
    return np.bincount(groups, weights, count).astype(np.float64, copy=False)


def tally(groups: Ints, labels: Ints, weights: Floats | None, shape: tuple[int, int]) -> Floats:
    """The weight in each group and class."""
    return sums_by(groups * shape[1] + labels, weights, shape[0] * shape[1]).reshape(shape)


def brier_losses(probabilities: Floats, classes: int) -> Floats:
    """For each line of probabilities, the Brier score of a row of each class.

    Classes past the probabilities' own are those that the tree never saw. For a tree of two classes the score is
    that of one probability, which is half the sum over both.
    """
    known = probabilities.shape[1]
    padded = np.pad(probabilities, ((0, 0), (0, classes - known)))
    squared_distances: Floats = 1 - 2 * padded + (padded**2).sum(axis=1, keepdims=True)
    return squared_distances / 2 if known <= 2 else squared_distances


def class_scores(answers: Answers, labels: Ints, weights: Floats) -> ClassScores:
    """Score answers against the rows' true classes. Rows with the same answer are scored together."""
    is_given = np.bincount(answers.lines, minlength=len(answers.outcomes.values)) > 0
    probabilities = answers.outcomes.values[is_given]
    classes = max(probabilities.shape[1], int(labels.max()) + 1)
    line_of_row = (np.cumsum(is_given) - 1)[answers.lines]
    observed = tally(line_of_row, labels, weights, (len(probabilities), classes))
    observed /= observed.sum()

    right = observed[np.arange(len(observed)), answers.outcomes.winners[is_given]]
    error_rate = float((observed.sum(axis=1) - right).sum())
    brier = float((observed * brier_losses(probabilities, classes)).sum())
    return ClassScores(max(1 - error_rate, 0.0), _mean_roc_area(probabilities, observed), max(brier, 0.0))


def _mean_roc_area(probabilities: Floats, observed: Floats) -> float | None:
    """The mean over the classes that occur, each against the rest. A class that the tree never saw scores a half."""
    occurring = np.flatnonzero(observed.any(axis=0))
    if len(occurring) < 2:
        return None
    totals = observed.sum(axis=1)
    areas = [
        _roc_area(probabilities[:, label], observed[:, label], totals - observed[:, label])
        if label < probabilities.shape[1]
        else 0.5
        for label in occurring
    ]
    return float(np.mean(areas))


def _roc_area(score: Floats, positives: Floats, negatives: Floats) -> float:
    """The chance that a positive outscores a negative, with ties counting half."""
    rank = np.unique(score, return_inverse=True)[1]
    positives = sums_by(rank, positives)
    negatives = sums_by(rank, negatives)
    if not negatives.any():
        return 0.5
    outscored = np.cumsum(negatives) - negatives / 2
    return float(positives / positives.sum() @ outscored / negatives.sum())


def value_scores(truth: Floats, predicted: Floats, weights: Floats) -> ValueScores:
    """Score predicted values against the true ones. R² is undefined where those are all the same."""
    error = float(np.average((truth - predicted) ** 2, weights=weights))
    spread = variance(truth, weights)
    shares = weights / weights.sum()
    with np.errstate(all="ignore"):
        figures = {"total_ratio": (shares @ predicted) / (shares @ truth)}
        if truth.min() > 0:
            ratios = (predicted / truth).clip(-_LARGEST_PERCENT, _LARGEST_PERCENT)
            median = weighted_median(ratios, weights)
            figures |= {
                "median_percent_error": 100 * weighted_median(np.abs(ratios - 1), weights),
                "median_ratio": median,
                "cod": 100 * (shares @ np.abs(ratios - median)) / median,
                "prd": (shares @ ratios) / figures["total_ratio"],
            }
    finite = {name: float(figure) for name, figure in figures.items() if np.isfinite(figure)}
    return ValueScores(error**0.5, 1 - error / spread if spread else None, **finite)


def squared_error(scores: ClassScores | ValueScores) -> float:
    """The mean squared error: of the probabilities, or of the amount."""
    return scores.brier if isinstance(scores, ClassScores) else scores.rmse**2


def weighted_quantiles(values: Floats, weights: Floats, shares: Floats | float) -> Floats:
    """For each share, the least value with that much of the weight at or under it."""
    return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))


def weighted_median(values: Floats, weights: Floats) -> float:
    """As of the values repeated by their weights: where half of the weight ends between two, it is their mean."""
    if weights.min() == weights.max():
        return float(np.median(values))
    return float(weighted_quantiles(values, weights, 0.5) - weighted_quantiles(-values, weights, 0.5)) / 2


def variance(values: Floats, weights: Floats) -> float:
    shifted = values - values[0]  # exactly zero for a constant, however large
    return float(np.average((shifted - np.average(shifted, weights=weights)) ** 2, weights=weights))
