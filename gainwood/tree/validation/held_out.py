"""How the chosen tree does on rows that it has not seen."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.answers import INTERVAL_LEVEL, Answers
from gainwood.tree.dataset import Dataset
from gainwood.tree.scores import ClassScores, ValueScores, class_scores, value_scores
from gainwood.tree.validation.sizes import Size


@dataclass(frozen=True)
class Tested:
    """One fold's test rows, and what its tree answers for them."""

    rows: Ints
    answers: Answers
    spreads: Floats  # regression only: of each row's leaf


@dataclass(frozen=True)
class HeldOut:
    scores: ClassScores | ValueScores
    baseline: ClassScores | ValueScores
    sizes: list[Size]
    interval_scale: float | None

    @classmethod
    def of(cls, data: Dataset, chosen: list[Tested], one_leaf: list[Tested], sizes: list[Size]) -> "HeldOut":
        """From each fold's tree at the chosen size, and at one leaf."""
        if data.classes:
            return cls(_class_scores(data, chosen), _class_scores(data, one_leaf), sizes, None)
        return cls(_value_scores(data, chosen), _value_scores(data, one_leaf), sizes, _interval_scale(data, chosen))


def _class_scores(data: Dataset, folds: list[Tested]) -> ClassScores:
    """Averaged fold by fold. Pooled, the folds' slightly different shares would rank rows and bias the ROC area."""
    scores = [class_scores(fold.answers, data.labels[fold.rows], data.weights[fold.rows]) for fold in folds]
    weights = [data.weights[fold.rows].sum() for fold in folds]
    areas = [score.roc_auc for score in scores if score.roc_auc is not None]
    return ClassScores(
        accuracy=float(np.average([score.accuracy for score in scores], weights=weights)),
        roc_auc=float(np.mean(areas)) if areas else None,
        brier=float(np.average([score.brier for score in scores], weights=weights)),
    )


def _pooled(folds: list[Tested]) -> tuple[Ints, Floats]:
    """Every fold's test rows, and the value predicted for each."""
    return np.concatenate([fold.rows for fold in folds]), np.concatenate([fold.answers.values for fold in folds])


def _value_scores(data: Dataset, folds: list[Tested]) -> ValueScores:
    rows, predicted = _pooled(folds)
    return value_scores(data.target[rows], predicted, data.weights[rows])


def _interval_scale(data: Dataset, folds: list[Tested]) -> float | None:
    """How many of their leaf's spreads cover 90% of the held-out errors. Too few rows can't tell."""
    level = INTERVAL_LEVEL * (data.rows + 1) / data.rows
    if level > 1:
        return None
    rows, predicted = _pooled(folds)
    errors = np.abs(data.target[rows] - predicted)
    spreads = np.concatenate([fold.spreads for fold in folds])
    ratios = np.divide(errors, spreads, out=np.zeros(len(rows)), where=spreads > 0)
    return float(np.quantile(ratios, level, weights=data.weights[rows], method="inverted_cdf"))
