"""The short way to predict a few rows of JSON whose cells need no interpreting.

It refuses nothing and decides no doubtful case: anything out of the ordinary is left to the general reader.
"""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import jiter
import numpy as np
from pydantic_core import to_json

from app.handlers.plain_parts import PartReader
from app.handlers.plain_places import PlaceReader, new_name
from app.handlers.predictions import Predicted, encode_predictions
from app.limits import RequestLimits
from gainwood.model.features import Feature
from gainwood.model.tree import Tree
from gainwood.notices import Notice
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.dates import DAY
from gainwood.table.cells.text import clean, fold_name, label_text
from gainwood.table.schema import ColumnSchema
from gainwood.usecases.checks.oddities import out_of_range, unexpected_missing
from gainwood.usecases.preparing.routing import absent_feature

_LARGEST = 2.0**53  # up to here, an integer is the same float whoever converts it
_MOST_VALUES = 10_000
_MOST_LABEL_BYTES = 2**20
_REMEMBERED_SHAPES = 4  # a caller sends the same keys each time
_PLAIN_DAY = re.compile("(?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}")
_FIRST_DAY = date(1970, 1, 1)

JsonObject = dict[str, Any]


def predict_plain(record: TreeRecord, content: bytes, limits: RequestLimits) -> Predicted[bytes] | None:
    """The reply, or `None` if the request is not plain."""
    tree = record.tree
    reader = _readers.get(tree) or _readers.setdefault(tree, _RowReader(tree))
    try:
        body = jiter.from_json(content, allow_inf_nan=False, catch_duplicate_keys=True)
        rows = _as_rows(body.pop("data"))
        with_probabilities = body.pop("probabilities", True)
        if body or type(with_probabilities) is not bool or not _is_few(rows, len(tree.classes), limits):
            return None
        if len(rows) * reader.label_bytes > _MOST_LABEL_BYTES:
            return None
        if reader.parts:
            rows = [reader.parts.with_parts(row) for row in rows]
        absent = reader.absent(frozenset(rows[0].keys()))
        values = [reader.values(row) for row in rows]
        place_effects = np.array(list(map(reader.place.effect, values))) if reader.place else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    warnings = [*map(absent_feature, absent)] if absent else []
    warned_rows = {"absent_feature": len(rows)} if absent else {}
    if not reader.is_ordinary(values):
        reader.note_oddities(values, warnings, warned_rows)
    block = np.array(values, float, order="F").T
    if place_effects is None:
        answers = tree.answer_few(block)
    else:
        answers = tree.card_leaves.answer_with_place(block, tree.nodes.walk(block), place_effects)
    reply = encode_predictions(record, answers, with_probabilities, warnings)
    return (reply, len(rows), warned_rows) if len(reply) <= limits.max_reply_bytes else None


def _as_rows(data: Any) -> list[JsonObject]:
    if type(data) is dict and all(type(cells) is list for cells in data.values()):
        return [dict(zip(data, cells, strict=True)) for cells in zip(*data.values(), strict=True)]
    if type(data) is dict and {dict, list}.isdisjoint(map(type, data.values())):
        return [data]
    if type(data) is not list or (len(data) > 1 and any(row.keys() != data[0].keys() for row in data)):
        raise ValueError("not rows with the same keys")
    return data


def _is_few(rows: list[JsonObject], classes: int, limits: RequestLimits) -> bool:
    count = len(rows)
    columns = len(rows[0])
    most = min(_MOST_VALUES, limits.max_reply_values, limits.max_cells)
    return count * (2 + columns + classes) <= most and count <= limits.max_rows and columns <= limits.max_columns


class _RowReader:
    """Reads rows for one tree. It raises on any cell that is not plainly a number, a day, a category or null."""

    def __init__(self, tree: Tree) -> None:
        self._order = [feature.name for feature in tree.features]
        self._names = set(self._order)
        self._folded = set(map(fold_name, self._order))
        self._used = tree.used
        self.label_bytes = len(to_json(tree.classes))  # which each row's probabilities repeat
        self._features = [tree.features[index] for index in tree.used]
        of_place = tree.place.zoning.features if tree.place else []
        self._checks = [  # in the order of the tree's features, which is that of the warnings
            (at, *_range(feature), feature.has_missing)
            for at, feature in sorted(enumerate(self._features), key=lambda entry: tree.used[entry[0]])
            if tree.used[at] not in of_place
        ]
        self._columns = [
            (schema.name, (float, int) if _takes_any_number(schema, tree) else (), _known_cells(schema))
            for schema in (feature.schema for feature in tree.features)
        ]
        self._free_texts = {feature.name for feature in tree.features if feature.schema.has_no_categories}
        # The columns whose plain cells can't be listed, each with what reads one.
        self._open_ended: dict[str, Callable[[Any], float]] = {
            schema.name: _day if schema.type == "date" else partial(new_name, schema)
            for index, schema in enumerate(feature.schema for feature in tree.features)
            if _takes_any_day(schema, tree) or (index in of_place and schema.type == "categorical")
        }
        self.place = PlaceReader(tree, tree.place) if tree.place else None
        self._percentages = [feature.schema for feature in tree.features if feature.schema.largest_percent]
        self.parts = PartReader(tree) if any(feature.schema.part for feature in tree.features) else None
        self.absent = lru_cache(_REMEMBERED_SHAPES)(self._absent)

    def _absent(self, keys: frozenset[str]) -> list[str]:
        """The features that a row's keys lack, provided that the tree uses none and no other key could be one."""
        if keys == self._names:
            return []
        if any(key != clean(key) or fold_name(key) in self._folded for key in keys - self._names):
            raise ValueError("a key may be a feature, spelled another way")
        if len(self._folded) < len(self._names) or any(self._order[index] not in keys for index in self._used):
            raise ValueError("a feature is lacking")
        return [name for name in self._order if name not in keys]

    def values(self, row: JsonObject) -> list[float]:
        """The used features' values. Every feature's cell is looked at, since any could deserve a warning."""
        values = []
        for name, number_types, known in self._columns:
            cell: Any = row.get(name)
            if type(cell) in number_types and abs(cell) <= _LARGEST:
                values.append(cell)
            elif name in self._free_texts and type(cell) in (str, int):
                values.append(0.0)
            elif (value := known.get((type(cell), cell))) is not None:
                values.append(value)
            else:
                values.append(self._open_ended[name](cell))
        for schema in self._percentages:
            if schema.may_be_fraction(abs(row.get(schema.name) or 0)):
                raise ValueError("a percentage may be a fraction")
        return [values[index] for index in self._used]

    def is_ordinary(self, rows: list[list[float]]) -> bool:
        """Whether each of the rows' `values` is in its training range, or missing where some were."""
        for values in rows:
            for at, low, high, has_missing in self._checks:
                if not low <= values[at] <= high and not (has_missing and math.isnan(values[at])):
                    return False
        return True

    def note_oddities(self, rows: list[list[float]], warnings: list[Notice], warned_rows: dict[str, int]) -> None:
        """Add what `oddities.note_oddities` would, without the arrays that cost more than a few rows do."""
        odd_rows: dict[str, set[int]] = {}
        for at, low, high, has_missing in self._checks:
            outside = []
            missing = []
            for row, values in enumerate(rows):
                if values[at] < low or values[at] > high:
                    outside.append(row)
                elif not has_missing and math.isnan(values[at]):
                    missing.append(row)
            for found, warn in ((outside, out_of_range), (missing, unexpected_missing)):
                if found:
                    warnings.append(warn(self._features[at], len(found)))
                    odd_rows.setdefault(warnings[-1].code, set()).update(found)
        warned_rows.update((code, len(found)) for code, found in odd_rows.items())


def _range(feature: Feature) -> tuple[float, float]:
    """The training range, or for a column that has none, every value."""
    return (-math.inf, math.inf) if feature.low is None or feature.high is None else (feature.low, feature.high)


def _takes_any_number(schema: ColumnSchema, tree: Tree) -> bool:
    return schema.type == "numeric" and not _has_codes(schema, tree)


def _takes_any_day(schema: ColumnSchema, tree: Tree) -> bool:
    return schema.type == "date" and not _has_codes(schema, tree)


def _has_codes(schema: ColumnSchema, tree: Tree) -> bool:
    """Whether some number or date in a column, such as -99, could stand for something else."""
    return any(text[-1:].isdigit() for text in (*tree.missing_values, *schema.missing_values, *dict(schema.recoding)))


def _day(cell: str) -> float:
    """The seconds since 1970 of a date such as 2024-01-31."""
    if not _PLAIN_DAY.fullmatch(cell):
        raise ValueError("no plain day")
    return float((date.fromisoformat(cell) - _FIRST_DAY).days * DAY)


def _known_cells(schema: ColumnSchema) -> dict[tuple[type, Any], float]:
    """The code of each known category, and of null. They are keyed with the type, since Python takes true for 1."""
    recoded = dict(schema.recoding)
    codes = {
        (type(label), label): float(code)
        for code, label in enumerate(schema.categories)
        if label_text(label) not in recoded
    }
    return {**codes, (type(None), None): math.nan}


_readers: WeakKeyDictionary[Tree, _RowReader] = WeakKeyDictionary()
