"""The held-out losses by which cards are sized, and unlike models compared. A few absurd targets can sway none."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.losses import tweedie_deviances, variance_power
from gainwood.model.answers import Answers
from gainwood.model.scores import brier_losses

_LEAST_ANSWER = 0.01  # of the mean target. An answer of zero would have an infinite deviance


@dataclass(frozen=True)
class Yardstick:
    """The Brier score for classes, the absolute error for a median, and the deviance for a mean.

    The absolute error would not do for a mean: where costs are rare, it is least if every answer is zero.
    """

    data: Dataset
    estimate: str

    @property
    def name(self) -> Literal["brier", "mae", "deviance"]:
        return "brier" if self.data.classes else "deviance" if self.estimate == "mean" else "mae"

    def losses(self, answers: Answers, rows: Ints) -> Floats:
        """The loss of each of some rows of the dataset."""
        truth = self.data.target[rows]
        if self.name == "brier":
            return brier_losses(answers.outcomes.values, self.data.classes)[answers.lines, truth.astype(np.intp)]
        if self.name == "mae":
            return np.abs(truth - answers.values)
        power, unit = self._power_and_unit
        means = np.maximum(answers.values / unit, _LEAST_ANSWER) if power else answers.values / unit
        return np.where(self.data.are_slips[rows], 0.0, tweedie_deviances(truth / unit, means, power))

    @cached_property
    def _power_and_unit(self) -> tuple[float, float]:
        """The variance power, and the mean size of a target, in which the deviance is measured."""
        data = self.data
        is_sound = ~data.are_slips
        unit = float(np.average(np.abs(data.target[is_sound]), weights=data.weights[is_sound]))
        return variance_power(data.amounts[is_sound], data.weights[is_sound]), unit or 1.0
