"""The warnings that a result carries."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gainwood.errors import Remedy


@dataclass(frozen=True)
class Notice:
    """Something the caller should know, though the work succeeded."""

    code: str
    message: str
    column: str | None = None
    remedies: tuple[Remedy, ...] = ()


def notice_from(fields: Mapping[str, Any]) -> Notice:
    """One that was stored as JSON."""
    remedies = tuple(Remedy(each["text"], each["options"]) for each in fields.get("remedies", ()))
    return Notice(fields["code"], fields["message"], fields["column"], remedies)


class Notices:
    """Keeps the first notice of each kind and column."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str | None], Notice] = {}

    def add(self, code: str, message: str, column: str | None = None, *remedies: Remedy) -> None:
        self.extend([Notice(code, message, column, remedies)])

    def extend(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            self._first.setdefault((notice.code, notice.column), notice)

    def discard(self, code: str, column: str | None) -> None:
        """Take back a notice that later work has made untrue."""
        self._first.pop((code, column), None)

    def reword(self, code: str, column: str | None, message: str) -> None:
        """Bring a notice up to date with later work, if it was given."""
        if notice := self._first.get((code, column)):
            self._first[code, column] = replace(notice, message=message)

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._first.values())


class GainwoodWarning(UserWarning):
    """A notice, as Python's `warnings` module passes it on."""

    def __init__(self, message: str, code: str = "", column: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.column = column
