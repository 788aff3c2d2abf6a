"""Taking a part out of one plain cell, for the short way to predict.

Arrow compiles a pattern anew for each call, which costs more than all the rest of a one-row prediction. RE2's own
binding keeps it compiled.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import re2

from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label, clean
from gainwood.table.parts.patterns import in_plain_forms, word_among_numbers
from gainwood.table.schema import ColumnSchema

_LONGEST_CELL = 1000  # this runs on the event loop
# Three decimals could be thousands.
_PLAIN_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,14}|-0(?=\.0*[1-9]))(?:\.(?:[0-9]{1,2}|[0-9]{4,15}))?")


class PartReader:
    """Gives a tree's parts as plain JSON would hold them. Raises `ValueError` or `KeyError` where there is a doubt."""

    def __init__(self, tree: Tree) -> None:
        self._missing = {"", *tree.missing_values}
        self._by_column: dict[str, list[_Part]] = {}
        for feature in tree.features:
            if part := feature.schema.part:
                interpreted = {*tree.missing_values, *feature.schema.missing_values, *dict(feature.schema.recoding)}
                search = re2.compile(part.pattern.encode()).search
                self._by_column.setdefault(part.column, []).append(_Part(feature.schema, search, interpreted))
        self._with_only_words = {  # the columns of numbers whose parts are all words, which a number has none of
            column
            for column, parts in self._by_column.items()
            if all(word_among_numbers(part.schema.pattern or "") and part.schema.is_flag for part in parts)
        }

    def with_parts(self, row: dict[str, Any]) -> dict[str, Any]:
        """The row, with a cell for each part."""
        cells = {}
        for column, parts in self._by_column.items():
            cell = row[column]
            is_number = type(cell) in (int, float) and column in self._with_only_words
            text = None if is_number else self._searchable(cell)
            for part in parts:
                cells[part.schema.name] = part.cell_in(text)
        if not cells.keys().isdisjoint(row):
            raise ValueError("a part was sent beside its column")
        return row | cells

    def _searchable(self, cell: object) -> bytes | None:
        if cell is None:
            return None
        if type(cell) is not str or len(cell) > _LONGEST_CELL or cell != clean(cell):
            raise ValueError("no plain text")
        return None if cell in self._missing else in_plain_forms(cell).encode()


class _Part(NamedTuple):
    schema: ColumnSchema
    search: Callable[[bytes], Any]
    interpreted: set[str]  # the texts that stand for something else

    def cell_in(self, searchable: bytes | None) -> Label | None:
        found = self.search(searchable) if searchable else None
        if self.schema.is_flag:
            return found is not None
        text = searchable[slice(*found.span(1))].decode().strip(" ") if searchable and found else ""
        if not text:
            return None
        if text in self.interpreted:
            raise ValueError("the text stands for something else")
        if self.schema.type == "categorical":
            return self.schema.categories[self.schema.codes[text]] if text in self.schema.codes else text
        if not _PLAIN_NUMBER.fullmatch(text):
            raise ValueError("no plain number")
        return float(text)
