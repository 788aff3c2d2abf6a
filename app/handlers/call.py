"""What a handler is given."""

from dataclasses import dataclass

from pydantic import BaseModel
from pydantic_core import to_json

from app.handlers.submission import Model, Submission
from app.limits import RequestLimits
from app.registry.stored import StoredTree
from gainwood.progress import Progress, ignore_progress
from gainwood.storage.record import TreeRecord
from gainwood.table.source import Source
from gainwood.usecases.context import Context


@dataclass(frozen=True)
class Call:
    """One request, in the place where its work is done."""

    submission: Submission
    tree: StoredTree | None  # the one that its path names
    limits: RequestLimits
    progress: Progress = ignore_progress

    def open(self, model: type[Model]) -> tuple[Source, Model, Context]:
        """Decode the body into the last three arguments of a use case."""
        options, source = self.submission.open(model, self.limits)
        return source, options, Context(self.limits, self.progress)

    def reply(self, result: BaseModel | dict[str, object]) -> bytes:
        """A result as JSON. Those that repeat a text were measured as they were made, and this check is exact."""
        content = encode(result) if isinstance(result, BaseModel) else to_json(result)
        self.limits.check_reply_bytes(len(content), "Ask for less")
        return content

    @property
    def record(self) -> TreeRecord:
        assert self.tree is not None
        return self.tree.record


@dataclass(frozen=True)
class TreeWanted:
    """The body names a tree. Only reading it could tell, so the server fetches the tree and asks again."""

    tree_id: str


def encode(result: BaseModel) -> bytes:
    return result.model_dump_json().encode()
