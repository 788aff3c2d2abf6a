"""A target that is an amount, such as a rent."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers, Outcomes
from gainwood.model.families.base import Criterion, Family, Scored
from gainwood.model.nodes import Nodes, require
from gainwood.model.scores import ValueScores, value_scores, variance
from gainwood.model.words import name_with_unit, on_one_line, rounded, spelled
from gainwood.table.cells.text import Label

_STRATA = 10


def deciles(values: Floats) -> Ints:
    """Which tenth each value lies in."""
    edges = np.quantile(values, np.linspace(0, 1, _STRATA + 1)[1:-1])
    return np.searchsorted(edges, values).astype(np.int16)


@dataclass(frozen=True, eq=False)
class Amounts(Family):
    """Any number, with its unit."""

    spread: float = 0.0  # the target's standard deviation, which says how many digits an amount needs
    exposure: str | None = None  # the column that each answer is per unit of

    task = "regression"
    criteria = ("squared_error",)
    interval_needs_folds = True
    impurity_per_error = 1.0

    def check(self, nodes: Nodes) -> None:
        require(self.target.type == "numeric", "a target of classes or numbers")
        require(self.link.name != "logit", "a link that suits its target")
        require(nodes.held is None or np.isfinite(nodes.held), "held answers in range")

    def describe(self, target: Floats, weights: Floats, criterion: Criterion) -> tuple[Floats, float]:
        return np.array([np.average(target, weights=weights) + 0.0]), variance(target, weights)

    def means(self, values: Floats) -> Floats:
        return values[..., 0]

    def node_outcomes(self, nodes: Nodes) -> Outcomes:
        return Outcomes(nodes.answers, np.zeros(len(nodes), dtype=np.int64))

    def outcomes(self, totals: Floats, limits: Floats) -> Outcomes:
        amounts = np.minimum(np.maximum(self.link.answer_of(totals), limits[0]), limits[1])
        amounts += 0.0  # turns -0.0 into 0.0
        return Outcomes(amounts[:, None], np.zeros(len(totals), dtype=np.int64))

    def limits(self, target: Floats, leaves: Ints, nodes: int) -> Floats:
        limits = np.repeat([[np.inf], [-np.inf]], nodes, axis=1)
        np.minimum.at(limits[0], leaves, target)
        np.maximum.at(limits[1], leaves, target)
        return limits

    def prediction(self, outcomes: Outcomes, line: int) -> Label:
        return float(outcomes.values[line, 0])

    def predictions(self, answers: Answers) -> NDArray[Any]:
        return answers.values

    def node_losses(self, nodes: Nodes, unit: float) -> Floats:
        """Each node's answer in this unit, from which a row's squared error follows."""
        return nodes.answers / unit

    def shortfalls(self, answers: Answers, target: Floats) -> Floats:
        return target - answers.values

    def strata(self, target: Floats) -> Ints:
        return deciles(target)

    def scores(self, scored: Scored) -> ValueScores:
        return value_scores(scored.target, scored.answers.values, scored.weights)

    def scores_of_folds(self, folds: list[Scored], is_in_time: bool) -> ValueScores:
        """Of all folds together. In time, R² is of the variance within each period, or a trend would count as skill."""
        scores = value_scores(*pooled(folds))
        if not is_in_time:
            return scores
        variances = [variance(fold.target, fold.weights) for fold in folds]
        within = float(np.average(variances, weights=[fold.weights.sum() for fold in folds]))
        return replace(scores, r2=1 - scores.rmse**2 / within if within else None)

    def metric(self, counts_wrong_classes: bool, class_weight: object) -> str:
        return "mse"

    @property
    def answer_name(self) -> str:
        """What is answered, such as `rent`, or `claims per unit of years`."""
        return on_one_line(self.target.name) + self._per_exposure

    @property
    def _per_exposure(self) -> str:
        return "" if self.exposure is None else f" per unit of {on_one_line(self.exposure)}"

    def says(self, prediction: Label) -> str:
        return f"{self.answer_name} is about {self.amount_text(float(prediction))}"

    def subject(self) -> str:
        return self.link.subject.format(name_with_unit(self.target) + self._per_exposure)

    def constant_support(self, values: Floats, answer: Floats, winner: int, rows: str, is_held: bool) -> str:
        if is_held:
            return f"held there to keep a direction; the mean of {rows} is {self.amount_text(values[0])}"
        return f"the mean of {rows}"

    def formula_support(self, values: Floats, spread: float, rows: str) -> str:
        return f"{rows}, {self.error_text(spread)}"

    def impurity_text(self, impurity: float) -> str:
        return rounded(impurity)

    def amount_text(self, value: float) -> str:
        """An amount with its unit, rounded no further than the target's spread allows."""
        return spelled(self.target, round(value) if self.target.is_clock else value, rounded(value, self.spread))

    def error_amount(self, error: float) -> str:
        """How far answers are off, to three digits and with the target's unit."""
        error = float(f"{error:.3g}")
        return spelled(self.target, error, rounded(error))

    def error_text(self, spread: float) -> str:
        return f"typical error {self.error_amount(spread)}"


def pooled(folds: list[Scored]) -> tuple[Floats, Floats, Floats]:
    """The true amount, the predicted one and the weight of every fold's rows."""
    return (
        np.concatenate([fold.target for fold in folds]),
        np.concatenate([fold.answers.values for fold in folds]),
        np.concatenate([fold.weights for fold in folds]),
    )
