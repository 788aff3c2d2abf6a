"""How far a tree's amounts are off on rows that it has not seen, as a stored table from which intervals are read."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats
from gainwood.model.nodes import require

_LEAST_RELATIVE_SPREAD = 1e-3
_NEARLY_WHOLE = 0.1  # an end of 0.98 would miss every 1, only because the folds' answers differ a little


@dataclass(frozen=True)
class ErrorScale:
    """Errors grow from row to row as (spread / typical_spread)^spread_power × (answer / least_answer)^answer_power.

    `spread` is the typical error in the row's leaf. An answer under `least_answer` counts as that.
    """

    typical_spread: float
    spread_power: float
    least_answer: float
    answer_power: float

    def logarithms(self, answers: Floats, spreads: Floats) -> Floats:
        """2 by rows: the logarithm of each row's relative spread, and of its relative answer."""
        relative_spreads = np.maximum(spreads / self.typical_spread, _LEAST_RELATIVE_SPREAD)
        return np.log([relative_spreads, np.maximum(answers / self.least_answer, 1)])

    def of(self, answers: Floats, spreads: Floats) -> Floats:
        of_spreads, of_answers = self.logarithms(answers, spreads)
        return np.asarray(np.exp(self.spread_power * of_spreads + self.answer_power * of_answers))


@dataclass(frozen=True)
class ErrorModel:
    """Quantiles of (truth − answer) / scale, in bands of the answer. Between bands and levels they run straight."""

    scale: ErrorScale
    centres: tuple[float, ...]  # each band's median answer, rising
    levels: tuple[float, ...]  # those that the held-out rows were enough to tell, rising
    lows: tuple[tuple[float, ...], ...]  # bands by levels
    highs: tuple[tuple[float, ...], ...]
    is_never_negative: bool  # whether no training target was
    least: float | None = None  # the ends of the target's scale, if it has any, as a rating does
    greatest: float | None = None
    # For each level, the answers whose true values so often lie on an end of the scale that the interval must reach it.
    least_up_to: tuple[float, ...] = ()
    greatest_from: tuple[float, ...] = ()
    is_whole: bool = False  # whether the target is one of a few whole numbers

    def check(self) -> None:
        for axis in (self.centres, self.levels):
            require(len(axis) > 0 and np.diff(axis) > 0, "rising bands and levels of errors")
        for table in (self.lows, self.highs):
            shape = [len(line) for line in table]
            require(shape == [len(self.levels)] * len(self.centres), "errors for each band and level")
        for bounds, end in ((self.least_up_to, self.least), (self.greatest_from, self.greatest)):
            require(not bounds or (len(bounds) == len(self.levels) and end is not None), "a bound for each level")

    def tells(self, level: float) -> bool:
        return level <= self.levels[-1]

    def intervals(self, answers: Floats, spreads: Floats, level: float) -> Floats:
        """A line of low and high round each answer, given the spread of each row's leaf."""
        scales = self.scale.of(answers, spreads)

        def ends(table: tuple[tuple[float, ...], ...]) -> Floats:
            in_bands = [np.interp(level, self.levels, line) for line in table]
            return answers + scales * np.interp(answers, self.centres, in_bands)

        lows, highs = ends(self.lows), ends(self.highs)
        if self.is_whole:
            lows = np.minimum(lows, np.ceil(lows - _NEARLY_WHOLE))
            highs = np.maximum(highs, np.floor(highs + _NEARLY_WHOLE))
        at_level = min(int(np.searchsorted(self.levels, level)), len(self.levels) - 1)
        if self.least_up_to:
            lows[answers <= self.least_up_to[at_level]] = self.least
        if self.greatest_from:
            highs[answers >= self.greatest_from[at_level]] = self.greatest
        return self.on_scale(np.array([lows, highs]).T, answers)

    def on_scale(self, ends: Floats, answers: Floats) -> Floats:
        """Lines of low and high, held to the values that the target can have, and to either side of each answer."""
        least = 0.0 if self.least is None and self.is_never_negative else self.least
        lows, highs = np.clip(ends, least, self.greatest).T
        return np.array([np.minimum(lows, answers), np.maximum(highs, answers)]).T
