"""A target that is one of some classes, such as rented or not."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.arrays import Floats, Ints
from gainwood.measures.information import entropy, gini_impurity, shares
from gainwood.model.answers import Answers, Outcomes, weighted_votes, winning_classes
from gainwood.model.families.base import Criterion, Family, Scored
from gainwood.model.nodes import Nodes, require
from gainwood.model.point_scale import PointScale
from gainwood.model.scores import ClassScores, brier_losses, class_scores, sums_by
from gainwood.model.words import category_text, on_one_line, percent, rounded
from gainwood.table.cells.text import Label, label_text

_LARGEST_VOTE = 1e300
_FOR_AND_AGAINST = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Classes(Family):
    """A formula serves two classes only."""

    positive: tuple[Label, ...] | None = None  # if given, the classes are whether the target is among these
    scale: PointScale | None = None  # of a card

    task = "classification"
    criteria = ("gini", "entropy")
    interval_needs_folds = False
    impurity_per_error = 2.0

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.target.categories if self.positive is None else (False, True)

    @cached_property
    def cutoff(self) -> float:
        """The log-odds above which a formula predicts the last class: where a miss of either costs the same."""
        costs = self.class_weights
        return 0.0 if costs is None else math.log(costs[0]) - math.log(costs[1])

    def check(self, nodes: Nodes) -> None:
        counts = nodes.values
        require(self.link.name == "logit", "a link that suits its target")
        require((counts >= 0).all() and counts.sum(axis=1).min() > 0, "counts of zero or more")
        require(nodes.held is None or (nodes.held >= 0) & (nodes.held <= 1), "held answers in range")
        if self.class_weights is not None:
            require(self.class_weights > 0, "class weights above zero")
            is_finite = counts.max(axis=0) <= _LARGEST_VOTE / np.maximum(self.class_weights, 1)
            require(is_finite, "class weights in proportion to its counts")

    def describe(self, target: Floats, weights: Floats, criterion: Criterion) -> tuple[Floats, float]:
        counts = sums_by(target.astype(np.int64), weights, len(self.classes))
        return counts, float(entropy(counts) if criterion == "entropy" else gini_impurity(counts))

    def means(self, values: Floats) -> Floats:
        return shares(values)[..., -1]

    def node_outcomes(self, nodes: Nodes) -> Outcomes:
        return Outcomes(shares(nodes.answers), winning_classes(nodes.answers, self.class_weights))

    def outcomes(self, totals: Floats, limits: Floats) -> Outcomes:
        # Each probability comes from its own log-odds, since 1 - p would lose a small one.
        probabilities = self.link.answer_of(totals[:, None] * _FOR_AND_AGAINST)
        return Outcomes(probabilities, (totals > self.cutoff).astype(np.int64))

    def limits(self, target: Floats, leaves: Ints, nodes: int) -> Floats:
        """All zero, and never used: a probability can't run away."""
        return np.zeros((2, nodes))

    def prediction(self, outcomes: Outcomes, line: int) -> Label:
        return self.classes[int(outcomes.winners[line])]

    def predictions(self, answers: Answers) -> NDArray[Any]:
        labels = np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)
        return labels[answers.winners]

    def by_class(self, figures: Floats) -> dict[str, float]:
        return dict(zip(self.class_names, figures.tolist(), strict=True))

    def weights_with_costs(self, nodes: Nodes) -> Floats:
        return np.asarray(weighted_votes(nodes.values, self.class_weights).sum(axis=1))

    def node_losses(self, nodes: Nodes, unit: float) -> Floats:
        """What each node loses on a row of each class: its Brier score, plus 1 if it predicts another class.

        The error rate alone would prune a rare outcome away. The Brier score alone cuts splits that turn a prediction.
        """
        losses = brier_losses(shares(weighted_votes(nodes.answers, self.class_weights)), len(self.classes)) + 1
        losses[np.arange(len(nodes)), winning_classes(nodes.answers, self.class_weights)] -= 1
        return losses

    def shortfalls(self, answers: Answers, target: Floats) -> Floats:
        return np.asarray((target == answers.winners) - answers.predicted_values)

    def strata(self, target: Floats) -> Ints:
        return target.astype(np.int16)

    def scores(self, scored: Scored) -> ClassScores:
        return class_scores(scored.answers, scored.target.astype(np.int64), scored.weights)

    def scores_of_folds(self, folds: list[Scored], is_in_time: bool) -> ClassScores:
        """Averaged fold by fold. Pooled, the folds' slightly different shares would rank rows and bias the ROC area."""
        scores = [self.scores(fold) for fold in folds]
        weights = [fold.weights.sum() for fold in folds]
        areas = [score.roc_auc for score in scores if score.roc_auc is not None]
        return ClassScores(
            accuracy=float(np.average([score.accuracy for score in scores], weights=weights)),
            roc_auc=float(np.mean(areas)) if areas else None,
            brier=float(np.average([score.brier for score in scores], weights=weights)),
        )

    def metric(self, counts_wrong_classes: bool, class_weight: object) -> str:
        if not counts_wrong_classes:
            return "brier"
        costs = "" if not class_weight else "balanced_" if class_weight == "balanced" else "weighted_"
        return f"{costs}brier_plus_error"

    def says(self, prediction: Label) -> str:
        target = on_one_line(self.target.name)
        if self.positive is None:
            return f"{target} is {on_one_line(label_text(prediction))}"
        verb = "is" if prediction else "is not"
        return f"{target} {verb} {' or '.join(map(category_text, self.positive))}"

    def subject(self) -> str:
        return self.link.subject.format(self.says(self.classes[-1]))

    def constant_support(self, values: Floats, answer: Floats, winner: int, rows: str, is_held: bool) -> str:
        support = f"{percent(values[winner] / values.sum())} of {rows}"
        return f"{support}, held at {percent(answer[winner])} to keep a direction" if is_held else support

    def formula_support(self, values: Floats, spread: float, rows: str) -> str:
        return f"{self.says(self.classes[-1])} in {percent(float(self.means(values)))} of {rows}"

    def reading_notes(self) -> list[str]:
        above = f"about {rounded(self.cutoff)}" if self.cutoff else "0"
        return [
            "Log-odds of x are a probability of 1 / (1 + exp(-x)): -2 is 12%, 0 is 50% and 2 is 88%.",
            f"Above {above}, the prediction is that {self.says(self.classes[-1])}.",
        ]

    def impurity_text(self, impurity: float) -> str:
        return f"{impurity:.3f}"
