"""What every use case is handed, and what every reply has."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from gainwood.limits import Limits
from gainwood.notices import Notice
from gainwood.table.table import TableSummary


@dataclass(frozen=True)
class Context:
    limits: Limits
    # Called with a stage and the share done. It raises if the work should stop.
    progress: Callable[[str, float], None] = lambda stage, done: None


class Reply(BaseModel):
    warnings: list[Notice]

    def to_json(self) -> bytes:
        return self.model_dump_json().encode()


class TableReply(Reply):
    table: TableSummary | None
