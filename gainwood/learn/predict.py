"""Predictions for a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gainwood.arrays import Floats, Ints
from gainwood.learn.context import Context
from gainwood.learn.routing import Routed
from gainwood.notices import Notice
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.tree.answers import Answers
from gainwood.tree.model import Tree


class PredictOptions(ReadOptions):
    probabilities: bool = Field(True, description="Whether to return each class's probability.")


@dataclass(frozen=True, repr=False)
class Predictions:
    """One answer for each row. Arrays are made when first asked for, since that of probabilities can be large."""

    tree: Tree
    answers: Answers
    has_probabilities: bool
    warnings: list[Notice]

    @cached_property
    def predictions(self) -> NDArray[Any]:
        """Each row's class, or its value."""
        classes = self.tree.classes
        if not classes:
            return self.answers.values
        labels = np.array(classes, dtype=object if isinstance(classes[0], str) else None)
        return labels[self.answers.winners]

    @cached_property
    def probabilities(self) -> Floats | None:
        """A column for each class, in the order of the tree's classes. Regression has none."""
        return self.answers.probabilities if self.has_probabilities else None

    @property
    def leaf_ids(self) -> Ints:
        return self.answers.leaves

    def __repr__(self) -> str:
        return f"Predictions({self.predictions!r})"


def predict(tree: Tree, source: Source, options: PredictOptions, context: Context) -> Predictions:
    """Answer for each row of a table."""
    routed = Routed.of(tree, source, options, context.limits)
    return Predictions(tree, routed.answers, options.probabilities and bool(tree.classes), list(routed.table.notices))
