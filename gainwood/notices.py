"""The warnings that a result carries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Something the caller should know, though the work succeeded."""

    code: str
    message: str
    column: str | None = None


class Notices:
    """Keeps the first notice of each kind and column."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str | None], Notice] = {}

    def add(self, code: str, message: str, column: str | None = None) -> None:
        self._first.setdefault((code, column), Notice(code, message, column))

    def extend(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            self.add(notice.code, notice.message, notice.column)

    def discard(self, code: str, column: str | None) -> None:
        """Take back a notice that later work has made untrue."""
        self._first.pop((code, column), None)

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._first.values())


class GainwoodWarning(UserWarning):
    """A notice, as Python's `warnings` module passes it on."""

    def __init__(self, message: str, code: str = "", column: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.column = column
