"""An ONNX model's inputs, and the numbers that splits and terms make of them."""

import math
from collections.abc import Collection

import numpy as np
from onnx import TensorProto

from gainwood.exports.cells import fit_doubles, missing_numbers, missing_texts, recoded_cell
from gainwood.exports.onnx_graph import Graph
from gainwood.model.tree import Tree
from gainwood.table.cells.dates import DAY
from gainwood.table.cells.text import label_text, number_label
from gainwood.table.schema import ColumnSchema

MISSING = -1  # the code of a missing category
_UNSEEN = -2
# Neri and Schneider's steps, in years that start in March: to the day of the century, that of the year, and the month.
_FROM_DAYS_TO_MONTHS = (
    *(("Mul", 4), ("Add", 2_877_875), ("Mod", 146_097), ("Div", 4)),
    *(("Mul", 4), ("Add", 3), ("Mod", 1_461), ("Div", 4)),
    *(("Mul", 5), ("Add", 308), ("Div", 153), ("Mod", 12)),
)


class Input:
    """One column. Text is a string; a number, a date, and a category that is a number or a boolean are doubles."""

    def __init__(self, graph: Graph, name: str, tree: Tree, schema: ColumnSchema) -> None:
        self._graph = graph
        self._indicators: dict[tuple[int, ...], str] = {}
        self.is_categorical = schema.type == "categorical"
        is_text = not fit_doubles(schema.categories)
        graph.add_input(name, TensorProto.STRING if is_text else TensorProto.DOUBLE)
        self.values: str  # doubles with NaN for a missing one, or else the categories' codes
        if is_text:
            codes = schema.respellings | schema.codes | dict.fromkeys(["", *missing_texts(tree, schema)], MISSING)
            for text, value in schema.recoding:
                cell = recoded_cell(schema, value)
                codes[text] = MISSING if cell is None else schema.codes.get(label_text(cell), _UNSEEN)
            self.values = self._encode(name, list(codes.values()), keys_strings=list(codes))
            return
        self.values = self._replaced(
            name, dict.fromkeys(missing_numbers(tree, schema), math.nan) | _recoded_numbers(schema)
        )
        if schema.is_flag:  # a missing cell has no word
            self.values = graph.apply("Where", graph.apply("IsNaN", self.values), graph.constant(0.0), self.values)
        if self.is_categorical:
            keys = np.array([*schema.categories, math.nan], dtype=float)
            self.values = self._encode(self.values, [*range(len(schema.categories)), MISSING], keys_tensor=keys)

    def is_among(self, codes: Collection[int]) -> str:
        """1.0 where the category has one of these codes, and 0.0 elsewhere."""
        key = tuple(sorted(codes))
        if key not in self._indicators:
            flags = self._graph.apply(
                "LabelEncoder", self.values, keys_int64s=key, values_int64s=[1] * len(key), default_int64=0
            )
            self._indicators[key] = self._graph.apply("Cast", flags, to=TensorProto.DOUBLE)
        return self._indicators[key]

    def is_missing(self) -> str:
        """1.0 where the cell is missing, and 0.0 elsewhere."""
        if self.is_categorical:
            return self.is_among([MISSING])
        return self._graph.apply("Cast", self._graph.apply("IsNaN", self.values), to=TensorProto.DOUBLE)

    def is_in_months(self, months: Collection[int]) -> str:
        """1.0 where a date is in one of these months, from 1, and 0.0 elsewhere."""
        graph = self._graph
        is_missing = graph.apply("IsNaN", self.values)
        seconds = graph.apply("Where", is_missing, graph.constant(0.0), self.values)
        days = graph.apply(
            "Cast", graph.apply("Floor", graph.with_number("Div", seconds, float(DAY))), to=TensorProto.INT64
        )
        for operator, number in _FROM_DAYS_TO_MONTHS:
            days = graph.with_number(operator, days, number)
        flags = graph.look_up(np.isin(range(1, 13), list(months)).astype(float), days)
        return graph.apply("Where", is_missing, graph.constant(0.0), flags)

    def _replaced(self, numbers: str, replacements: dict[float, float]) -> str:
        """The numbers, with some replaced by others, or by NaN where they mean missing."""
        graph = self._graph
        replaced = numbers
        for old, new in replacements.items():
            replaced = graph.apply(
                "Where", graph.apply("Equal", numbers, graph.constant(old)), graph.constant(new), replaced
            )
        return replaced

    def _encode(self, cells: str, codes: list[int], **keys: object) -> str:
        return self._graph.apply(
            "LabelEncoder", cells, values_tensor=np.array(codes), default_tensor=np.array([_UNSEEN]), **keys
        )


def _recoded_numbers(schema: ColumnSchema) -> dict[float, float]:
    """Those of a column's recoded texts that are numbers. An input of doubles can't hold the others."""
    cells = {number_label(text): recoded_cell(schema, value) for text, value in schema.recoding}
    return {
        float(old): math.nan if new is None or isinstance(new, str) else float(new)
        for old, new in cells.items()
        if old is not None
    }
