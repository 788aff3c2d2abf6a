"""A tree with its papers: its id, how it was fitted, and how well it does."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from gainwood.table.text import Label
from gainwood.tree.dataset import Criterion
from gainwood.tree.fit import Size
from gainwood.tree.model import Tree
from gainwood.tree.scores import ClassScores, ValueScores

TREE_ID = re.compile(r"t_[0-9a-f]{26}")


@dataclass(frozen=True)
class Parameters:
    """The options as resolved, with what `auto` chose."""

    criterion: Criterion
    weight: str | None
    positive: list[Label] | None
    class_weight: Literal["balanced"] | None
    missing_values: list[str]
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float
    category_discount: float
    prune: Literal["none", "cv", "cv_1se"]
    folds: int
    seed: int


@dataclass(frozen=True)
class Excluded:
    column: str
    reason: Literal["empty", "identifier"]


@dataclass(frozen=True)
class ClassTraining:
    accuracy: float


@dataclass(frozen=True)
class ClassValidation(ClassScores):
    folds: int
    baseline: ClassScores
    metric: Literal["brier_plus_error", "balanced_brier_plus_error"]
    sizes: list[Size]


@dataclass(frozen=True)
class ValueValidation(ValueScores):
    folds: int
    baseline: ValueScores
    metric: Literal["mse"]
    sizes: list[Size]


def _new_id() -> str:
    """Time first, so that ids sort as trees were made; then enough chance that replicas never clash."""
    return f"t_{round(datetime.now(UTC).timestamp() * 1e6):014x}{secrets.token_hex(6)}"


@dataclass(frozen=True, eq=False)
class TreeRecord:
    tree: Tree
    name: str | None
    parameters: Parameters
    excluded: list[Excluded]
    training: ClassTraining | ValueScores
    validation: ClassValidation | ValueValidation | None
    id: str = field(default_factory=_new_id)
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
