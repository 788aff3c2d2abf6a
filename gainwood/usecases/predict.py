"""Predictions for a table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gainwood.arrays import Bools, Floats, Ints
from gainwood.model.answers import INTERVAL_LEVEL, Answers
from gainwood.model.intervals import intervals_of, why_no_interval, with_doubts
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.usecases import display
from gainwood.usecases.checks.oddities import note_oddities
from gainwood.usecases.context import Context
from gainwood.usecases.preparing.routing import Routed, RowError


class LevelOptions(ReadOptions):
    level: float = Field(INTERVAL_LEVEL, ge=0.5, le=0.99, description="The share of rows that intervals should cover.")


class PredictOptions(LevelOptions):
    probabilities: bool = Field(True, description="Whether to return each class's probability.")
    intervals: bool = Field(
        False, description="Whether to return an interval of each value, or of the predicted class's probability."
    )


@dataclass(frozen=True, repr=False)
class Predictions:
    """One answer for each row. Arrays are made when first asked for, since that of probabilities can be large."""

    tree: Tree
    answers: Answers
    has_probabilities: bool
    has_intervals: bool  # whether they were asked for
    warnings: list[Notice]
    warned_rows: dict[str, int]  # by the code of each warning about rows
    level: float = INTERVAL_LEVEL
    errors: list[RowError] | None = None  # with `bad_rows=skip`
    is_answered: Bools | None = None  # for each row, if some have no line in `answers`

    @cached_property
    def predictions(self) -> NDArray[Any]:
        """Each row's class, or its value. A row that was skipped has `None`, or NaN."""
        return self._for_each_row(self.tree.family.predictions(self.answers), None if self.tree.classes else np.nan)

    @cached_property
    def probabilities(self) -> Floats | None:
        """A column for each class, in the order of the tree's classes. Regression has none."""
        return self._for_each_row(self.answers.probabilities, np.nan) if self.has_probabilities else None

    @cached_property
    def scores(self) -> NDArray[Any] | None:
        """Each row's whole points, if the card has a scale. A row that was skipped has NaN."""
        scale = self.tree.scale
        return self._for_each_row(scale.scores(self.answers.probabilities), np.nan) if scale else None

    @cached_property
    def intervals(self) -> Floats | None:
        """A line of low and high for each row, if they were asked for and the tree has them."""
        ends = intervals_of(self.tree, self.answers, self.level) if self.has_intervals else None
        return None if ends is None else self._for_each_row(ends, np.nan)

    @property
    def leaf_ids(self) -> Ints:
        """A row that was skipped has -1."""
        return self._for_each_row(self.answers.leaves, -1)

    def _for_each_row(self, answered: NDArray[Any], gap: object) -> NDArray[Any]:
        if self.is_answered is None:
            return answered
        spread = np.full((len(self.is_answered), *answered.shape[1:]), gap)
        spread[self.is_answered] = answered
        return spread

    def to_frame(self) -> display.DataFrame:
        """A pandas frame with a row for each row sent, and the columns that the service adds to a scored CSV."""
        return display.frame_of(self._columns())

    def _columns(self) -> display.Columns:
        columns: display.Columns = {"prediction": self.predictions, "leaf_id": self.leaf_ids}
        if self.probabilities is not None:
            names = (f"probability_{name}" for name in self.tree.class_names)
            columns.update(zip(names, self.probabilities.T, strict=True))
        if self.scores is not None:
            columns["score"] = self.scores
        if self.intervals is not None:
            columns.update(interval_low=self.intervals[:, 0], interval_high=self.intervals[:, 1])
        return columns

    def __repr__(self) -> str:
        with np.printoptions(threshold=display.MOST_ROWS_SHOWN):
            return f"Predictions({display.clipped(repr(self.predictions), display.LONGEST_REPR)})"

    def _repr_html_(self) -> str:
        is_answered = None if self.is_answered is None else self.is_answered[: display.MOST_ROWS_SHOWN]
        count = display.MOST_ROWS_SHOWN if is_answered is None else int(is_answered.sum())
        first = replace(self, answers=self.answers[:count], is_answered=is_answered)
        columns = {name: cells.tolist() for name, cells in first._columns().items()}
        return display.html_table("Predictions", columns, len(self.leaf_ids))


def predict(tree: Tree, source: Source, options: PredictOptions, context: Context) -> Predictions:
    """Answer for each row of a table."""
    return predict_routed(tree, Routed.row_by_row(tree, source, options, context.limits), options)


def predict_routed(tree: Tree, routed: Routed, options: PredictOptions) -> Predictions:
    """`predict`, for a caller that needs the table too."""
    warned_rows = note_oddities(tree, routed)
    notices = routed.table.notices
    if options.intervals and (notice := why_no_interval(tree, options.level)):
        notices.extend([notice])
    has_probabilities = options.probabilities and bool(tree.classes)
    answers = answers_for_intervals(tree, routed) if options.intervals else routed.answers
    result = Predictions(tree, answers, has_probabilities, options.intervals, list(notices), warned_rows, options.level)
    if (skipped := routed.skipped) is None:
        return result
    return replace(result, errors=skipped.errors, is_answered=skipped.is_answered if skipped.errors else None)


def answers_for_intervals(tree: Tree, routed: Routed) -> Answers:
    """The rows' answers, with their doubts. Those cost a pass over the cells, which plain predictions are spared."""
    return with_doubts(tree, routed.answers, {index: column.values for index, column in routed.columns.items()})
