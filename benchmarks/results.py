"""What a benchmark yields, and how two sides are timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any, Literal

ROUNDS = 3
_SECONDS_WORTH_REPEATING = 15.0  # three turns of half a second leave a ratio uncertain by a fifth


@dataclass(frozen=True)
class Comparison:
    work: str
    against: str
    ours: float
    theirs: float
    unit: Literal["s", "ms", "MB", "/s"] = "s"
    at_least: float | None = None  # times as fast
    at_most: float | None = None  # times the other side's figure
    check: str = ""

    @property
    def ratio(self) -> float:
        """In the direction of the target."""
        return self.ours / self.theirs if self.at_most or self.unit == "/s" else self.theirs / self.ours

    @property
    def quality(self) -> str:
        """What the ratio is of: ours is so many times as fast, as long or as much."""
        if self.unit == "/s" or not self.at_most:
            return "fast"
        return "much" if self.unit == "MB" else "long"

    @property
    def miss(self) -> str | None:
        """The target, if it was missed."""
        if self.at_least and self.ratio < self.at_least:
            return f"at least {self.at_least}×"
        if self.at_most and self.ratio > self.at_most:
            return f"at most {self.at_most}×"
        return None


@dataclass(frozen=True)
class Figure:
    """A measurement with no other side."""

    work: str
    seconds: float
    at_most: float | None = None

    @property
    def miss(self) -> str | None:
        """The target, if it was missed."""
        return f"at most {self.at_most} s" if self.at_most and self.seconds > self.at_most else None


@dataclass(frozen=True)
class Timed:
    seconds: float
    result: Any


def in_turn(*sides: Callable[[], Any]) -> list[Timed]:
    """Each side's median. They take turns, so that a slow spell of the machine falls on all."""
    rounds: list[list[float]] = []
    started = time.perf_counter()
    while len(rounds) < ROUNDS or time.perf_counter() - started < _SECONDS_WORTH_REPEATING:
        latest = [_timed(side) for side in sides]
        rounds.append([run.seconds for run in latest])
    return [Timed(median(seconds[side] for seconds in rounds), run.result) for side, run in enumerate(latest)]


def _timed(work: Callable[[], Any]) -> Timed:
    started = time.perf_counter()
    result = work()
    return Timed(time.perf_counter() - started, result)
