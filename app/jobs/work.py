"""The seam between a request and the place where its work is done."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from app.errors import as_our_error
from app.handlers.call import Call
from app.handlers.submission import Submission
from app.limits import RequestLimits
from app.registry.stored import StoredTree
from gainwood.errors import GainwoodError
from gainwood.progress import Progress

Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(frozen=True)
class Work(Generic[Result]):
    """A handler and what it is to handle. It can be pickled."""

    handler: Callable[[Call], Result]
    submission: Submission = field(default_factory=Submission)
    tree: StoredTree | None = None

    def attempt(self, limits: RequestLimits, progress: Progress) -> Result | GainwoodError:
        """Do the work here. Whatever goes wrong comes back as one of our errors."""
        try:
            return self.handler(Call(self.submission, self.tree, limits, progress))
        except Exception as error:
            return as_our_error(error).with_traceback(None)


class Backend(Protocol):
    async def run(self, work: Work[Result], limits: RequestLimits, progress: Progress) -> Result | GainwoodError:
        """Attempt the work elsewhere. Cancelling this stops it."""

    def close(self) -> None: ...


def throttled(progress: Progress) -> Progress:
    """Pass on each new stage, and within a stage about ten reports a second."""
    last_stage = ""
    last_time = 0.0

    def report(stage: str, done: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            last_stage = stage
            last_time = time.monotonic()
            progress(stage, done)

    return report
