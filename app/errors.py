"""What can go wrong only in a server. The API gives each kind, the library's too, its HTTP status."""

import errno
import logging
import traceback
from collections.abc import Iterable
from typing import Any

from gainwood.errors import GainwoodError, Remedy, TooLarge

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NotFound(GainwoodError):
    """No such tree, alias or job."""


class Conflict(GainwoodError):
    """A change that would break something else."""


class Stalled(GainwoodError):
    """The client fell silent."""


class StorageFull(GainwoodError):
    """No room is left."""


class InternalError(GainwoodError):
    """A fault of ours. `trace` is for the log, and not for the caller."""

    trace = ""


def error_of_kind(kind: str, code: str, detail: str, remedies: Iterable[dict[str, Any]] = ()) -> GainwoodError:
    """An error again, from its class's name."""
    kinds = {known.__name__: known for known in GainwoodError.__subclasses__()}
    error = kinds.get(kind, GainwoodError)(code, detail)
    error.remedies = [Remedy(**each) for each in remedies]
    return error


def as_our_error(error: Exception) -> GainwoodError:
    """Any exception as one that has a code, and can cross to another process."""
    if isinstance(error, GainwoodError):
        return error
    if isinstance(error, MemoryError):
        return TooLarge("out_of_memory", "The server has too little memory for this request. Send less data.")
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        return StorageFull("storage_full", "The server's temporary folder is full. Free some space, and try again.")
    ours = InternalError("internal_error", "Something failed inside Gainwood. Please report it, with X-Request-ID.")
    # An exception's message may quote a cell, so the log gets only its type and place.
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-12))
    ours.trace = f"Unexpected {type(error).__name__} at\n{frames}"
    return ours


def log_if_ours(error: GainwoodError) -> None:
    """Log a fault of ours. The server does this, and not its worker, since it knows the request's id."""
    if isinstance(error, InternalError):
        logging.getLogger("gainwood").error("%s", error.trace)
