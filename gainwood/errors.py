"""What can go wrong, each with a stable code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple, Self


@dataclass(frozen=True)
class Remedy:
    """Options to send as well, which would put a fault right. A list adds to any that was sent."""

    text: str
    options: dict[str, Any]


class GainwoodError(Exception):
    """`detail` gives the cause and the remedy."""

    remedies: Sequence[Remedy] = ()

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class BadCells(NamedTuple):
    """All of one column's cells that an error holds for, though its `detail` names only the first."""

    column: str
    rows: Sequence[int]
    complaint: str  # what follows a cell's place and its text


class InvalidInput(GainwoodError):
    """Content that can't be used."""

    bad_cells: BadCells | None = None

    def about(self, column: str, rows: Any, complaint: str) -> Self:
        """The same error, knowing which rows to skip to be rid of it."""
        self.bad_cells = BadCells(column, rows, complaint)
        return self


class TooLarge(GainwoodError):
    """Input past a size limit."""


class UnsupportedFormat(GainwoodError):
    """Content of a kind that we don't read."""


class Unavailable(GainwoodError):
    """Can't be done now, but may work later."""


def quote(text: object, width: int = 60) -> str:
    """A user's text for a message: quoted, and short enough not to echo a body."""
    text = str(text)
    return f'"{text}"' if len(text) <= width else f'"{text[:width]}…"'


def quote_some(texts: Sequence[object], most: int = 3) -> str:
    """The first few texts, quoted, and how many more there are."""
    shown = ", ".join(quote(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the right ones."""
    names = list(known)
    if nearest := get_close_matches(name[:100], names, n=1):
        return f"Did you mean {quote(nearest[0])}?"
    return f"Choose from {quote_some(names, 12)}." if names else "Leave it out."


def leaving_out(column: str) -> Remedy:
    return Remedy(f"Leave {quote(column)} out", {"ignore": [column]})
