"""What is odd about rows that are put to a tree: the warnings, and how many rows each kind concerns."""

from collections import defaultdict

import numpy as np

from gainwood.arrays import Bools
from gainwood.errors import counted, quote
from gainwood.model.features import Feature
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.usecases.preparing.routing import Routed

ROW_WARNINGS = ("out_of_range", "unexpected_missing", "unseen_category", "absent_feature")


def note_oddities(tree: Tree, routed: Routed) -> dict[str, int]:
    """Warn of odd cells in the columns that the tree uses. Return the rows with each of `ROW_WARNINGS`, if any."""
    table = routed.table
    warned: dict[str, Bools] = defaultdict(lambda: np.zeros(table.rows, dtype=bool))
    used = set(tree.used)
    for index, column in routed.columns.items():
        if index not in used:
            continue
        feature = tree.features[index]
        if len(column.schema.categories) > len(feature.schema.categories):
            warned["unseen_category"] |= feature.is_unseen(column.values)
        if (is_outside := feature.is_out_of_range(column.values)).any():
            table.notices.extend([out_of_range(feature, int(is_outside.sum()))])
            warned["out_of_range"] |= is_outside
        if not feature.has_missing and column.missing_count:
            table.notices.extend([unexpected_missing(feature, column.missing_count)])
            warned["unexpected_missing"] |= np.isnan(column.values)
    counts = {code: int(rows.sum()) for code, rows in warned.items()}
    if any(notice.code == "absent_feature" for notice in table.notices):
        counts["absent_feature"] = table.rows
    return counts


def out_of_range(feature: Feature, rows: int) -> Notice:
    cause = f"Column {quote(feature.name)} is outside its training range, {feature.range_text}"
    return Notice("out_of_range", f"{cause}, in {counted(rows, 'row')}. Check the unit, or retrain.", feature.name)


def unexpected_missing(feature: Feature, rows: int) -> Notice:
    cause = f"Column {quote(feature.name)} is missing in {counted(rows, 'row')}, but never was in training."
    return Notice("unexpected_missing", f"{cause} Check where it comes from, or retrain.", feature.name)
