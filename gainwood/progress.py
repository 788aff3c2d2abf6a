"""How long work says where it has got to."""

from collections.abc import Callable
from typing import TypeAlias

# Called with a stage and the share done, from any thread. It raises if the work should stop.
Progress: TypeAlias = Callable[[str, float], None]


def ignore_progress(stage: str, done: float) -> None:
    """For a caller that neither watches nor stops the work."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a part of the work, which runs from the share `start` of the whole to `end`."""
    return lambda stage, done: progress(stage, start + done * (end - start))
