"""How the chosen tree does on rows that it has not seen."""

from dataclasses import dataclass, replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.fitting.validation.calibration import error_model
from gainwood.fitting.validation.sizes import Size
from gainwood.fitting.validation.yardsticks import Yardstick
from gainwood.model.answers import Answers
from gainwood.model.error_model import ErrorModel
from gainwood.model.families import Scored
from gainwood.model.families.amounts import pooled
from gainwood.model.scores import ClassScores, ValueScores, sums_by


@dataclass(frozen=True)
class Tested:
    """One fold's test rows, and what its tree answers for them."""

    test: Subset
    answers: Answers
    spreads: Floats  # regression only: of each row's leaf

    def scored(self, data: Dataset) -> Scored:
        """The answers beside the truth."""
        return Scored(self.answers, data.target[self.test.rows], self.test.weights)


@dataclass(frozen=True)
class HeldOut:
    """The chosen tree's answers for rows that it never saw, and all that is worked out from them."""

    folds: list[Tested]
    scores: ClassScores | ValueScores
    baseline: ClassScores | ValueScores
    sizes: list[Size]
    metric: str  # the name of the error in `sizes`
    design_effect: float  # how many rows tell as much as one independent row does; 1 without clusters

    @classmethod
    def of(
        cls, data: Dataset, chosen: list[Tested], one_leaf: list[Tested], sizes: list[Size], metric: str
    ) -> "HeldOut":
        """From each fold's tree at the chosen size, and at one leaf."""
        family = data.family
        is_in_time = data.time is not None
        scored = [fold.scored(data) for fold in chosen]
        baseline = [replace(fold, answers=fold.answers.by_majority()).scored(data) for fold in one_leaf]
        return cls(
            folds=chosen,
            scores=family.scores_of_folds(scored, is_in_time),
            baseline=family.scores_of_folds(baseline, is_in_time),
            sizes=sizes,
            metric=metric,
            design_effect=design_effect(data, chosen, of_losses=False),
        )

    def error_model(self, data: Dataset) -> ErrorModel | None:
        """What intervals are made from. It is worked out on demand, since trial fits and losing rivals need none."""
        if not data.family.interval_needs_folds:
            return None
        truth, answers, _ = pooled([fold.scored(data) for fold in self.folds])
        weights = np.concatenate([fold.test.sampling_weights for fold in self.folds])
        spreads = np.concatenate([fold.spreads for fold in self.folds])
        return error_model(truth, answers, spreads, weights, data.cases, data.subset().effective_cases / data.bundle)

    def predictions(self, data: Dataset) -> Floats:
        """Each row's amount or last class's probability, from the first fold that tested it. NaN if none did."""
        predictions = np.full(data.rows, np.nan)
        for fold in reversed(self.folds):
            predictions[fold.test.rows] = fold.answers.last_values
        return predictions

    def error(self, yardstick: Yardstick) -> float:
        """The mean loss by which different kinds of leaves are compared."""
        losses = [yardstick.losses(fold.answers, fold.test.rows) for fold in self.folds]
        weights = [fold.test.weights for fold in self.folds]
        return float(np.average(np.concatenate(losses), weights=np.concatenate(weights)))


def design_effect(data: Dataset, folds: list[Tested], of_losses: bool) -> float:
    """How many times clusters swell the variance of the mean loss, or else that of a leaf's mean error."""
    if data.cluster is None:
        return float(data.bundle)
    of_clusters = 0.0
    of_rows = 0.0
    for fold in folds:
        errors = data.family.shortfalls(fold.answers, data.target[fold.test.rows])
        errors = errors / (np.abs(errors).max() or 1)
        weights = fold.test.weights / data.weights.max()
        groups = data.cluster[fold.test.rows]
        if of_losses:
            errors = errors**2 - np.average(errors**2, weights=weights)
        else:
            groups = np.unique(groups * (fold.answers.leaves.max() + 1) + fold.answers.leaves, return_inverse=True)[1]
        of_clusters += float((sums_by(groups, weights * errors) ** 2).sum())
        of_rows += float(((weights * errors) ** 2 / fold.test.counts).sum())
    return max(of_clusters / of_rows, 1.0) if of_rows else 1.0
