"""What can go wrong, each with a stable code. The API layer gives each kind its HTTP status."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class GainwoodError(Exception):
    """`detail` gives the cause and the remedy."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    @classmethod
    def of_kind(cls, kind: str, code: str, detail: str) -> "GainwoodError":
        """An error again, from its class's name."""
        return {known.__name__: known for known in cls.__subclasses__()}.get(kind, cls)(code, detail)


class InvalidInput(GainwoodError):
    """Content that can't be used."""


class TooLarge(GainwoodError):
    """A request past a size limit."""


class UnsupportedFormat(GainwoodError):
    """Content of a kind that we don't read."""


class NotFound(GainwoodError):
    """No such tree, alias or job."""


class Conflict(GainwoodError):
    """A change that would break something else."""


class Unavailable(GainwoodError):
    """Can't be done now, but may work later."""


class StorageFull(GainwoodError):
    """No room is left."""


def quote(text: object, width: int = 60) -> str:
    """A user's text for a message: quoted, and short enough not to echo a body."""
    text = str(text)
    return f'"{text}"' if len(text) <= width else f'"{text[:width]}…"'


def quote_some(texts: Sequence[object], most: int = 3) -> str:
    shown = ", ".join(quote(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the right ones."""
    names = list(known)
    if nearest := get_close_matches(name[:100], names, n=1):
        return f"Did you mean {quote(nearest[0])}?"
    return f"Choose from {quote_some(names, 12)}." if names else "Leave it out."
