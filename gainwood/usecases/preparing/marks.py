"""Decimal marks in a file that is read in pieces.

Whether 1.250 can be read depends on the marks that the rest of its column shows, such as a 45,5 many pieces later.
So once a piece has such a number, the whole file is searched for marks, and each piece is read in their light.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc

from gainwood.table.cells.numbers import DecimalMark, NumberReadings
from gainwood.table.cells.plain import decimal_places
from gainwood.table.cells.text import Distinct
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.table import Table
from gainwood.threads import parallel_map

_MAY_BE_AMBIGUOUS = r"\p{Nd}[.,．，]\p{Nd}{3}(?:\P{Nd}|$)"
# A mark shows by standing before the decimals, or by the other one standing between several thousands.
_MAY_SHOW = {".": r"[.．]|[,，].*[,，]", ",": r"[,，]|[.．].*[.．]"}
_AROUND_THE_NUMBER = r"^[^0-9.,]+|[^0-9]+[23]?$"
_PROBE = 64  # cells that are tried first, since a point mostly shows at once


def may_be_ambiguous(table: Table, name: str) -> bool:
    """Whether a column has a number such as 1.250, whose mark could be of either kind."""
    for cells in table.raw.columns[name].chunks:
        places = decimal_places(cells)
        if (places == 3).any() or pc.any(pc.match_substring_regex(cells.filter(places < 0), _MAY_BE_AMBIGUOUS)).as_py():
            return True
    return False


def marks_shown(pieces: Iterable[Table], schemas: Mapping[str, ColumnSchema]) -> dict[str, set[DecimalMark]]:
    """For each of these columns, the decimal marks that it shows beyond doubt in any piece."""
    shown: dict[str, set[DecimalMark]] = {name: set() for name in schemas}
    for piece in pieces:
        sought = [(name, mark) for name in schemas for mark in get_args(DecimalMark) if mark not in shown[name]]
        found = parallel_map(partial(_shows, piece, schemas), sought, piece.rows * len(sought))
        for name, mark in compress(sought, found):
            shown[name].add(mark)
    return shown


def _shows(piece: Table, schemas: Mapping[str, ColumnSchema], sought: tuple[str, DecimalMark]) -> bool:
    name, mark = sought
    column = piece.raw.columns[name]
    return any(_some_show(cells, piece, schemas[name], mark) for cells in (*column[:_PROBE].chunks, *column.chunks))


def _some_show(cells: pa.StringArray, piece: Table, schema: ColumnSchema, mark: DecimalMark) -> bool:
    places = decimal_places(cells)
    cells = cells.filter(places != 0 if mark == "." else places < 0)
    candidates = pa.chunked_array([cells.filter(pc.match_substring_regex(cells, _MAY_SHOW[mark]))])
    if not len(candidates):
        return False
    no_numbers = [*piece.options.missing_values, *schema.missing_values, *dict(schema.recoding)]
    numbers = pc.replace_substring_regex(Distinct.of(candidates, no_numbers).narrowed, _AROUND_THE_NUMBER, "")
    return bool(NumberReadings.of(numbers).only(mark).any())


def read_with_marks(table: Table, name: str, schema: ColumnSchema, marks: set[DecimalMark]) -> Column:
    """A column of a piece, read beside one number for each mark that the whole column shows."""
    examples = pa.array([f"10{mark}5" for mark in sorted(marks)], pa.string())
    cells = pa.chunked_array([*table.raw.columns[name].chunks, examples])
    longer = copy(table)
    longer.raw = replace(table.raw, columns={name: cells}, rows=len(cells))
    column = longer.read_as(name, schema)
    column.values = column.values[: table.rows]
    return column
