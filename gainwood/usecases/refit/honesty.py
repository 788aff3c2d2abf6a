"""How much the rows that a card has seen flatter it, read from its stored scores."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.driver import Fitted
from gainwood.fitting.refitting.flattery import Flattery
from gainwood.fitting.validation.held_out import HeldOut
from gainwood.model.answers import Answers
from gainwood.model.families import Family
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import Section, ValueValidation


def without_flattery(
    fitted: Fitted, answers: Answers, data: Dataset, family: Family, parent: TreeRecord, columns: Mapping[int, Floats]
) -> Fitted:
    """The refit with held-out answers that hold for new rows.

    `answers` are its own for the data's rows, and `columns` has their cells in the parent's features, as far as sent.
    """
    tree, validation = parent.tree, parent.validation
    assert validation is not None
    may_be_seen = np.ones(data.rows, dtype=bool)
    for at, cells in columns.items():
        may_be_seen &= ~tree.features[at].is_out_of_range(cells)
    if not may_be_seen.any():
        return fitted
    is_in_percent = (
        isinstance(validation, ValueValidation) and validation.median_percent_error and data.target.min() > 0
    )
    score = "brier" if tree.classes else "median_percent_error" if is_in_percent else "rmse"
    flattery = Flattery(data, family, may_be_seen, answers, score)

    # Rows that are merely easy flatter nothing, so the parent's error on them counts for no less than in training.
    squares = float(tree.leaf_model.errors[0])
    on_seen_rows = {"brier": squares, "rmse": squares**0.5}.get(score, 0.0)
    if columns.keys() >= {*tree.used}:
        on_seen_rows = max(flattery.error(tree.answer(columns, data.rows), np.arange(data.rows)), on_seen_rows)
    elif is_in_percent:
        assert isinstance(validation, ValueValidation) and validation.median_percent_error
        on_seen_rows = validation.median_percent_error * squares**0.5 / validation.rmse

    def honest(held_out: HeldOut | None, stored: Section) -> HeldOut | None:
        times = getattr(stored, score) / on_seen_rows if on_seen_rows else 1.0
        return held_out and replace(flattery.removed(held_out, times), sizes=[])

    return replace(
        fitted,
        held_out=honest(fitted.held_out, (fitted.on_new_clusters and validation.known) or validation),
        on_new_clusters=honest(fitted.on_new_clusters, validation),
    )
