"""What the reading of a column is written with: named values, and the product's own reader to ask."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from gainwood.errors import InvalidInput, quote
from gainwood.exports.cells import read_cells
from gainwood.exports.sql.dialects import Dialect
from gainwood.model.tree import Tree
from gainwood.table.cells.text import MISSING_MARKERS
from gainwood.table.schema import ColumnSchema


class NamedValues:
    """The values that an expression works out once and then uses by name, if its dialect can."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._layers: list[dict[str, str]] = []
        self._references: dict[str, str] = {}  # by the value's SQL
        self._layer_of: dict[str, int] = {}  # by name

    def named(self, value: str) -> str:
        """What to write in the value's place."""
        if not self.dialect.names_values or value in self._references.values():
            return value
        if value not in self._references:
            layer = 1 + max((self._layer_of.get(name, -1) for name in re.findall(r"gw_\d+", value)), default=-1)
            if layer == len(self._layers):
                self._layers.append({})
            name = f"gw_{len(self._references) + 1}"
            self._layers[layer][name] = value
            self._layer_of[name] = layer
            self._references[value] = self.dialect.reference(layer, name)
        return self._references[value]

    def around(self, body: str) -> str:
        """The whole expression."""
        return self.dialect.with_values(self._layers, body) if self._layers else body


@dataclass(frozen=True)
class Reading:
    """One column or part, on its way from cells to values."""

    tree: Tree
    schema: ColumnSchema
    dialect: Dialect
    steps: NamedValues
    cell: str  # as it is held, of any type
    text: str  # trimmed

    def meanings(self, texts: Iterable[str]) -> dict[str, float]:
        """What a prediction reads each text as: a number, a category's code, or NaN. Those it refuses are left out."""
        return read_cells(self.tree, self.schema, list(texts))

    @property
    def markers(self) -> list[str]:
        """Those of NA and its like that mean missing in this column, in lower case."""
        return [text for text, value in self.meanings(sorted(MISSING_MARKERS)).items() if math.isnan(value)]

    def is_among(self, text: str, texts: Collection[str]) -> str:
        return f"{text} IN {self.dialect.listed(texts)}"

    @property
    def error(self) -> str:
        """A number that stops the query, for a cell of no form that the SQL knows."""
        name = quote(self.schema.part_of or self.schema.name)
        return self.dialect.error(f"Gainwood cannot read this cell of {name} in SQL: ", self.text)

    def refusal(self, what: str) -> InvalidInput:
        return refusal(self.dialect, f"read the {what} in {quote(self.schema.name)}")


def refusal(dialect: Dialect, deed: str) -> InvalidInput:
    remedy = "Set dialect to a database that can, such as duckdb, or set raw=false and prepare the column yourself."
    return InvalidInput("not_expressible", f"{dialect.title} can't {deed}. {remedy}")


def first_of(branches: Iterable[tuple[str, str]], otherwise: str) -> str:
    """The result of the first test that holds."""
    whens = "".join(f"\n    WHEN {test} THEN {result}" for test, result in branches)
    return f"CASE{whens}\n    ELSE {otherwise} END" if whens else otherwise
