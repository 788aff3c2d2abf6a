"""A first try in the server's own process, given up as soon as the work shows itself to be heavy."""

import time

from app.jobs.task import out_of_time
from gainwood.learn.base import Context
from gainwood.limits import Limits

MOST_BODY_BYTES = 2**18
_MOST_CELLS, _MOST_COLUMNS = 200_000, 300
_MOST_REPLY_VALUES = 100_000
_MOST_EFFORT = 2_000_000
_MOST_SECONDS = 2.0


class TooHeavy(Exception):
    """Start again in a worker."""


class _LightLimits(Limits):
    """Each check first refuses what the real limits refuse."""

    def check_table(self, rows: int, columns: int) -> None:
        super().check_table(rows, columns)
        if rows * columns > _MOST_CELLS or columns > _MOST_COLUMNS:
            raise TooHeavy

    def check_unpacked(self, size: int) -> None:
        super().check_unpacked(size)
        raise TooHeavy  # a packed file's size says little of what reading it costs

    def check_reply(self, values: int, remedy: str) -> None:
        super().check_reply(values, remedy)
        if values > _MOST_REPLY_VALUES:
            raise TooHeavy

    def expect_effort(self, steps: int) -> None:
        if steps > _MOST_EFFORT:
            raise TooHeavy


class LightContexts:
    def __init__(self, limits: Limits) -> None:
        self._limits = _LightLimits(**dict(limits))

    def start(self) -> Context:
        started = time.monotonic()

        def watch_the_time(stage: str, done: float) -> None:
            elapsed = time.monotonic() - started
            if elapsed > self._limits.max_seconds:
                raise out_of_time(self._limits)
            if elapsed > _MOST_SECONDS:
                raise TooHeavy

        return Context(self._limits, watch_the_time)
