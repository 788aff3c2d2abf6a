"""What a column's cells mean, for the exports that run outside Gainwood."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from gainwood.errors import InvalidInput
from gainwood.model.tree import Tree
from gainwood.table.cells.numbers import EXACT_WHOLES, numbers_among
from gainwood.table.cells.text import Label, clean, label_text
from gainwood.table.cells.wordings import wording_of
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.recoding import read_recoded
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.conform import conform


def fit_doubles(labels: Sequence[Label]) -> bool:
    """Whether a double can stand for each label, and for no other. False is 0 and true is 1."""
    return all(isinstance(label, float) or (isinstance(label, int) and abs(label) < EXACT_WHOLES) for label in labels)


def holds_numbers(schema: ColumnSchema) -> bool:
    """Whether it is numeric, or its categories are numbers. Booleans and dates are not."""
    has_booleans = any(isinstance(label, bool) for label in schema.categories)
    return schema.type != "date" and not has_booleans and fit_doubles(schema.categories)


def missing_texts(tree: Tree, schema: ColumnSchema) -> list[str]:
    """What the fit was told means missing in this column."""
    return sorted({clean(text) for text in (*tree.missing_values, *schema.missing_values)})


def missing_numbers(tree: Tree, schema: ColumnSchema) -> list[float]:
    """Those of `missing_texts` that a column of numbers can hold, such as -999."""
    return numbers_among(missing_texts(tree, schema)) if holds_numbers(schema) else []


def recoded_cell(schema: ColumnSchema, value: Label | None) -> Label | None:
    """What a recoded text's value comes to in this column: a number, a category, a date as text, or missing."""
    if value is None or (schema.type == "numeric" and type(value) in (int, float)):
        return value
    raw = RawTable({schema.name: pa.chunked_array([[label_text(value)]])}, rows=1)
    column = conform(raw, schema.name, schema, ReadOptions())
    return None if column.missing_count else column.schema.show(column.values[0])


def read_cells(tree: Tree, schema: ColumnSchema, texts: list[str]) -> dict[str, float]:
    """The value that a prediction gives each text, which is NaN if it is missing. Those it refuses are left out."""
    raw = RawTable({schema.name: pa.chunked_array([texts], pa.string())}, rows=len(texts))
    options = ReadOptions(missing_values=missing_texts(tree, schema), decimal=schema.decimal)
    try:
        column = read_recoded(raw, schema.name, schema.recoding, lambda raw: conform(raw, schema.name, schema, options))
        if column.error:
            raise column.error
    except InvalidInput as error:
        refused = set(error.bad_cells.rows) if error.bad_cells else range(len(texts))
        rest = [text for row, text in enumerate(texts) if row not in refused]
        return read_cells(tree, schema, rest) if rest else {}
    return dict(zip(texts, column.values.tolist(), strict=True))


@dataclass(frozen=True)
class CleanInput:
    """What an input must hold, where no text is read for the caller."""

    holds: str  # in words
    column: str  # of the table that was sent
    unit: str | None
    magnitude: int  # what 1 stands for: 100,000 in a column of Lac
    pattern: str | None

    @classmethod
    def of(cls, schema: ColumnSchema, dates: str) -> "CleanInput":
        """`dates` says how a date is held."""
        unit = "seconds" if schema.is_clock else str(schema.full_unit) or None
        magnitude = 10 ** wording_of(schema.full_unit).power
        if schema.type == "date":
            holds = dates
        elif schema.type == "numeric":
            holds = f"a bare number, in {unit}" if unit else "a bare number"
            holds += f" (1 is {magnitude:,}, so convert any other magnitude)" if magnitude > 1 else ""
        elif any(isinstance(label, bool) for label in schema.categories):
            holds = "true or false, or 1 or 0"
        else:
            holds = "a category, spelled exactly as in training"
        if schema.pattern:
            search = f"the RE2 pattern {schema.pattern}"
            cell = f"{json.dumps(schema.part_of, ensure_ascii=False)}, once that is trimmed and in NFKC"
            source = f"whether {search} matches" if schema.is_flag else f"the trimmed text that {search} finds in"
            holds += f". It comes from {source} {cell}"
        return cls(holds, schema.part_of or schema.name, unit, magnitude, schema.pattern)
