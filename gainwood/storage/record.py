"""A tree with its id, how it was fitted, and how well it does."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pydantic import JsonValue

from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.storage import stored

TREE_ID = re.compile(r"t_[0-9a-f]{26}")


def _now() -> datetime:
    return datetime.now(UTC)


def _new_id() -> str:
    """An id: the time, so that ids sort as trees were made, and then enough chance that replicas never clash."""
    return f"t_{round(_now().timestamp() * 1e6):014x}{secrets.token_hex(6)}"


@dataclass(frozen=True, eq=False)
class TreeRecord:
    tree: Tree
    name: str | None
    parameters: stored.Parameters
    excluded: list[stored.Excluded]
    training: stored.ClassTraining | stored.ValueScores
    validation: stored.ClassValidation | stored.ValueValidation | None
    options: dict[str, JsonValue] | None = None  # as the fit was given them, if they were stored
    warnings: list[Notice] = field(default_factory=list)
    alternatives: Sequence[stored.Alternative] = ()  # where the kind of leaves was chosen, each that was tried
    parent_id: str | None = None  # of the card that this one was refitted from
    id: str = field(default_factory=_new_id)
    created_at: datetime = field(default_factory=_now)

    def reissued(self) -> "TreeRecord":
        """The same tree, under a new id and as of now."""
        return replace(self, id=_new_id(), created_at=_now())
