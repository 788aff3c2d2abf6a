"""The seam between a request and the place where its work is done."""

import errno
import logging
import time
import traceback
from collections.abc import Callable
from typing import Protocol, TypeAlias, TypeVar

from gainwood.errors import GainwoodError, InvalidInput, StorageFull, TooLarge
from gainwood.learn.base import Context
from gainwood.limits import Limits

Result = TypeVar("Result")
Task: TypeAlias = Callable[[Context], Result]  # and picklable
Progress: TypeAlias = Callable[[str, float], None]

_SECONDS_BETWEEN_REPORTS = 0.1
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Backend(Protocol):
    async def run(self, task: Task[Result], limits: Limits, progress: Progress) -> Result:
        """Cancelling this stops the task."""

    def close(self) -> None: ...


def attempt(task: Task[Result], context: Context) -> Result | GainwoodError:
    """Whatever goes wrong comes back as one of our errors, which can cross to another process."""
    try:
        return task(context)
    except GainwoodError as error:
        return error.with_traceback(None)
    except Exception as error:
        return as_our_error(error)


def as_our_error(error: Exception) -> GainwoodError:
    if isinstance(error, MemoryError):
        return TooLarge("out_of_memory", "The server has too little memory for this request. Send less data.")
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        return StorageFull("storage_full", "The server's temporary folder is full. Free some space, and try again.")
    # An exception's message may quote a cell, so the log gets only its type and place.
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-12))
    logging.getLogger("gainwood").error("Unexpected %s at\n%s", type(error).__name__, frames)
    return GainwoodError("internal_error", "Something failed inside Gainwood. Please report it, with X-Request-ID.")


def out_of_time(limits: Limits) -> InvalidInput:
    return InvalidInput(
        "time_limit",
        f"The work took more than {limits.max_seconds:g} seconds, and was stopped. "
        "Send less data, set max_depth or fewer folds, or raise the setting max_seconds.",
    )


def throttled(progress: Progress) -> Progress:
    last_stage, last_time = "", 0.0

    def report(stage: str, done: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            last_stage, last_time = stage, time.monotonic()
            progress(stage, done)

    return report
