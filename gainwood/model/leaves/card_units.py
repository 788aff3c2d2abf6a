"""The units that a card is read in: amounts, percents or points, by its link.

Each rounds an effect so that its printed form is the whole of it, and says how a reader gets to the answer.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import astuple
from typing import ClassVar

import numpy as np

from gainwood.model.card import Estimate
from gainwood.model.decimals import shortest_decimal
from gainwood.model.families import Amounts, Classes, Family
from gainwood.model.point_scale import PointScale
from gainwood.model.words import readable, spelled, with_commas

_MOST_DIGITS = 4
_STEPS_IN_AN_ERROR = 15  # an effect is rounded to about this share of the typical error, or finer
_SLACK_OF_A_PERCENT = 0.0006  # in logarithms: a little over what four digits can lose of an effect of 1
_LOG_ODDS_PER_POINT = 0.05  # unless the card has a scale
_DOUBLINGS_IN_THE_TABLE = range(-5, 10)  # of even odds
_POINTS_IN_THE_TABLE = (-100, -80, -60, -50, -40, -30, -20, -10, 0, 10, 20, 30, 40, 50, 60, 80, 100)


def _four_digits(number: float) -> float:
    return float(f"{number:.{_MOST_DIGITS}g}") + 0.0


def _signed(number: float, text: str) -> str:
    """The text of a number's size, with its sign."""
    return f"{'+' if number > 0 else '-' if number < 0 else ''}{text}"


class Units(ABC):
    """`error` is the typical error of a total, which says how finely an effect is worth stating."""

    instruction: ClassVar[str]
    suffix: ClassVar[str] = ""  # of a printed effect

    def __init__(self, family: Family) -> None:
        self.family = family

    @abstractmethod
    def rounded(self, effect: float, error: float) -> float:
        """The nearest effect that prints as a short number."""

    @abstractmethod
    def rounded_base(self, base: float, error: float) -> float:
        """The nearest base that does."""

    @abstractmethod
    def effect_text(self, effect: float) -> str:
        """An effect with its sign, such as +6%."""

    def effect_of(self, printed: float) -> float:
        """The effect that prints as this number."""
        return printed

    @abstractmethod
    def total_text(self, total: float) -> str:
        """A total on the link's scale, such as the base, as £955 or 20 points."""

    def running_text(self, total: float) -> str:
        """A total that was worked out, with no more digits than a reader needs."""
        amount = float(self.family.link.answer_of(np.asarray(total)))
        return self.amount_text(round(amount) if abs(amount) >= 100 else _four_digits(amount))

    def heading(self, base: float, estimate: Estimate | None) -> str:
        """Where a reader starts, and what to do with each factor."""
        assert isinstance(self.family, Amounts)
        kind = "average" if estimate == "mean" else "typical"
        return f"The {kind} {self.family.answer_name} starts at {self.total_text(base)}. {self.instruction}"

    def between_points(self) -> str:
        """How to read a curve."""
        return "Between two figures, read in proportion. Beyond the ends, take the nearest."

    def notes(self) -> list[str]:
        """Lines on how a total becomes the answer."""
        return []

    def amount_text(self, amount: float) -> str:
        """An amount of the target, with its unit."""
        return spelled(self.family.target, amount, with_commas(amount))

    def limit_text(self, limit: float) -> str:
        """The least or the greatest answer. It is a training row's own amount, whose decimals may run on."""
        return self.amount_text(float(readable(limit)))


class AmountUnits(Units):
    instruction = "Add one amount from each factor:"

    def rounded(self, effect: float, error: float) -> float:
        return _four_digits(self.rounded_base(effect, error))

    def rounded_base(self, base: float, error: float) -> float:
        return round(float(base), -math.floor(math.log10(error / _STEPS_IN_AN_ERROR))) + 0.0

    def effect_text(self, effect: float) -> str:
        return _signed(effect, with_commas(abs(float(f"{effect:.6g}"))))

    def total_text(self, total: float) -> str:
        return self.amount_text(total)


class PercentUnits(Units):
    instruction = "Apply one percentage from each factor in turn (+10% is × 1.10):"
    suffix = "%"

    def rounded(self, effect: float, error: float) -> float:
        """To a whole percent. Finer if the answers are very close, or if little is left. Coarser past +1,000%."""
        percent = 100 * math.expm1(effect)
        step = min(max(100 * error / 2, 0.1) * math.exp(effect), max(percent / 100, 1))
        return _four_digits(math.log1p(round(percent, -math.floor(math.log10(min(step, 10 * math.exp(effect))))) / 100))

    def rounded_base(self, base: float, error: float) -> float:
        amount = math.exp(base)
        return math.log(shortest_decimal(amount, amount * min(error / _STEPS_IN_AN_ERROR, 0.005)))

    def effect_text(self, effect: float) -> str:
        slack = _SLACK_OF_A_PERCENT * min(max(abs(effect), 0.1), 1)
        percent = shortest_decimal(100 * math.expm1(effect), 100 * math.exp(effect) * slack)
        return _signed(percent, f"{with_commas(abs(percent))}%")

    def effect_of(self, printed: float) -> float:
        return math.log1p(printed / 100) if printed > -100 else -math.inf

    def total_text(self, total: float) -> str:
        return self.amount_text(float(f"{math.exp(total):.10g}"))

    def between_points(self) -> str:
        return (
            "Between two figures, percentages compound: a quarter of the way from +10% to +50% is "
            "1.10 × (1.50 / 1.10) ^ 0.25. Beyond the ends, take the nearest."
        )


class PointUnits(Units):
    instruction = "Add the points from each factor:"
    family: Classes

    def rounded(self, effect: float, error: float) -> float:
        return _four_digits(self.rounded_base(effect, error))

    def rounded_base(self, base: float, error: float) -> float:
        return round(self.effect_of(round(base / _LOG_ODDS_PER_POINT)), 2) + 0.0

    def effect_of(self, printed: float) -> float:
        return printed * _LOG_ODDS_PER_POINT

    def effect_text(self, effect: float) -> str:
        points = round(effect / self.effect_of(1), 1)
        return _signed(points, with_commas(abs(points)))

    def total_text(self, total: float) -> str:
        return f"{with_commas(round(self._at_even_odds + total / self.effect_of(1), 1) + 0.0)} points"

    def running_text(self, total: float) -> str:
        return self.total_text(total)

    def heading(self, base: float, estimate: Estimate | None) -> str:
        return f"For the chance that {self._outcome}, start at {self.total_text(base)}. {self.instruction}"

    def chances(self) -> list[tuple[int, float]]:
        """Some totals of points, each with its probability."""
        points = self._tabled_points()
        log_odds = (np.array(points) - self._at_even_odds) * self.effect_of(1)
        return list(zip(points, self.family.link.answer_of(log_odds).tolist(), strict=True))

    def notes(self) -> list[str]:
        chances = self.chances()
        width = 1 + max(4, *(len(str(points)) for points, _ in chances))
        return [
            "Points " + "".join(f"{points:{width}}" for points, _ in chances),
            "Chance%" + "".join(f"{100 * chance:{width}.1f}" for _, chance in chances),
            *self.rules(),
        ]

    def rules(self) -> list[str]:
        """What the table of chances doesn't say."""
        return ["Beyond the table, the chance is under 0.7% or over 99.3%.", self._cutoff_text()]

    def _cutoff_text(self) -> str:
        return f"Above {self.total_text(self.family.cutoff)}, the prediction is that {self._outcome}."

    def _tabled_points(self) -> list[int]:
        return list(_POINTS_IN_THE_TABLE)

    @property
    def _at_even_odds(self) -> float:
        return 0.0

    @property
    def _outcome(self) -> str:
        return self.family.says(self.family.classes[-1])


class ScaledUnits(PointUnits):
    """Points on a lender's scale."""

    def __init__(self, family: Classes, scale: PointScale) -> None:
        super().__init__(family)
        self._scale = scale

    def rounded(self, effect: float, error: float) -> float:
        return self.effect_of(round(effect / self.effect_of(1))) + 0.0

    def rounded_base(self, base: float, error: float) -> float:
        return self.effect_of(round(self._at_even_odds + base / self.effect_of(1)) - self._at_even_odds)

    def effect_of(self, printed: float) -> float:
        return printed * self._scale.log_odds_per_point

    def rules(self) -> list[str]:
        points, odds, double = map(with_commas, astuple(self._scale))
        return [
            f"{points} points are odds of {odds} to 1, and each {double} more double the odds.",
            self._cutoff_text(),
        ]

    def _tabled_points(self) -> list[int]:
        scale = self._scale
        to_even_odds = round(math.log2(scale.odds))
        return [round(scale.points + scale.double * (times - to_even_odds)) for times in _DOUBLINGS_IN_THE_TABLE]

    @property
    def _at_even_odds(self) -> float:
        return self._scale.at_even_odds


def units_of(family: Family) -> Units:
    if isinstance(family, Classes):
        return ScaledUnits(family, family.scale) if family.scale else PointUnits(family)
    return PercentUnits(family) if family.link.name == "log" else AmountUnits(family)
