"""What is odd about rows that are put to a tree: the warnings, and how many rows each kind concerns."""

from collections import defaultdict

import numpy as np

from gainwood.arrays import Bools
from gainwood.errors import counted, quote, quote_some
from gainwood.model.features import Feature
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.usecases.preparing.routing import Routed

ROW_WARNINGS = ("out_of_range", "unexpected_missing", "unseen_category", "absent_feature")
_SELDOM = 0.01  # a share of the rows


def note_oddities(tree: Tree, routed: Routed) -> dict[str, int]:
    """Warn of odd cells in the columns that the tree uses. Return the rows with each of `ROW_WARNINGS`, if any."""
    table = routed.table
    warned: dict[str, Bools] = defaultdict(lambda: np.zeros(table.rows, dtype=bool))
    used = set(tree.used).difference(tree.place.zoning.features if tree.place else ())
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
    for code, rows in _note_unplaced(tree, routed).items():
        warned[code] |= rows
    counts = {code: int(rows.sum()) for code, rows in warned.items() if rows.any()}
    if any(notice.code == "absent_feature" for notice in table.notices):
        counts["absent_feature"] = table.rows
    return counts


def _note_unplaced(tree: Tree, routed: Routed) -> dict[str, Bools]:
    """Warn of the rows that a place can't locate, and return them by code. Reading has warned of unknown names."""
    if tree.place is None or (unplaced := routed.unplaced) is None:
        return {}
    notices = routed.table.notices
    columns = tree.place.columns([feature.schema for feature in tree.features])
    subject = f"The place in {quote_some(columns, len(columns))}"
    is_unexpected = unplaced.blank & (not expects_no_place(tree))
    if far := int(unplaced.far.sum()):
        cause = f"{subject} is far from every zone in {counted(far, 'row')}."
        notices.add("out_of_range", f"{cause} Check the coordinates and their order, or retrain.", columns[0])
    if blank := int(is_unexpected.sum()):
        cause = f"{subject} is missing in {counted(blank, 'row')}, but seldom or never was in training."
        notices.add("unexpected_missing", f"{cause} Check where it comes from, or retrain.", columns[0])
    return {"out_of_range": unplaced.far, "unseen_category": unplaced.unknown, "unexpected_missing": is_unexpected}


def expects_no_place(tree: Tree) -> bool:
    """Whether training had rows with no place. Those at 0,0 had no blank cell, so they show only as rows in no zone."""
    assert tree.place is not None
    has_blanks = all(tree.features[index].has_missing for index in tree.place.zoning.features)
    return has_blanks or bool(tree.place.rows.sum() < (1 - _SELDOM) * tree.nodes.rows[0])


def out_of_range(feature: Feature, rows: int) -> Notice:
    cause = f"Column {quote(feature.name)} is outside its training range, {feature.range_text}"
    return Notice("out_of_range", f"{cause}, in {counted(rows, 'row')}. Check the unit, or retrain.", feature.name)


def unexpected_missing(feature: Feature, rows: int) -> Notice:
    cause = f"Column {quote(feature.name)} is missing in {counted(rows, 'row')}, but never was in training."
    return Notice("unexpected_missing", f"{cause} Check where it comes from, or retrain.", feature.name)
