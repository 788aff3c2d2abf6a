"""Each column's value in SQL, from a table whose numbers are clean and whose parts are made already."""

import json
import re
from collections.abc import Iterable
from datetime import datetime

from gainwood.exports.cells import CleanInput, holds_numbers, missing_numbers, missing_texts, recoded_cell
from gainwood.exports.sql.columns import Value, column_of
from gainwood.exports.sql.dialects import Dialect
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label, number_label
from gainwood.table.schema import ColumnSchema

_BOOLEAN_TEXTS = "WHEN 'true' THEN TRUE WHEN '1' THEN TRUE WHEN 'false' THEN FALSE WHEN '0' THEN FALSE"


class PreparedValue(Value):
    """It keeps the column's own type."""

    def __init__(self, tree: Tree, schema: ColumnSchema, dialect: Dialect, table: str | None) -> None:
        super().__init__(_cell_of(tree, schema, dialect, table), schema, dialect)

    @property
    def number(self) -> str:
        return self._dialect.double(self._dialect.seconds(self.sql) if self._schema.type == "date" else self.sql)

    def constant(self, label: Label) -> str:
        if self._schema.type == "date":
            return self._dialect.moment(datetime.fromisoformat(str(label)))
        return self._dialect.literal(label)

    @property
    def is_text(self) -> bool:
        return not holds_numbers(self._schema)

    def category_as_key(self, code: int) -> str:
        key = super().category_as_key(code)
        is_of_its_type = self.is_text == isinstance(self._schema.categories[code], str)
        return key if is_of_its_type else self._dialect.as_text(key)


def comment_on(schemas: Iterable[ColumnSchema]) -> str:
    """What each input must hold. A name can't end its line, nor be taken for one of Spark's variables."""
    lines = ["This expression reads no text. A missing cell is NULL, and each other must hold:"]
    for schema in schemas:
        holds = CleanInput.of(schema, "a date or a timestamp, in UTC unless it has a zone").holds
        lines.append(f"  {json.dumps(schema.sent_name or schema.name, ensure_ascii=False)}: {holds}")
    return "".join("-- " + re.sub(r"[^\S ]|(?<=\$)(?=\{)", " ", line) + "\n" for line in lines)


def _cell_of(tree: Tree, schema: ColumnSchema, dialect: Dialect, table: str | None) -> str:
    """The value, which is NULL where it is missing."""
    column = _recoded(column_of(tree, schema.name, dialect, table), schema, dialect)
    if schema.is_flag:
        return f"COALESCE(LOWER({dialect.as_text(column)}) IN ('true', '1', '1.0', 'yes'), FALSE)"
    if holds_numbers(schema):
        number = dialect.number(column)
        return _unless_among(number, number, missing_numbers(tree, schema), dialect)
    # Markers are compared as text, since the column's own type may have no such value.
    cell = _unless_among(column, dialect.exact(dialect.as_text(column)), missing_texts(tree, schema), dialect)
    if schema.type == "date":
        return dialect.date(cell)
    if not _holds_booleans(schema):
        return dialect.exact(_respelled(cell, schema, dialect))
    if dialect.has_booleans:
        return cell
    return f"CASE LOWER({dialect.as_text(cell)}) {_BOOLEAN_TEXTS} WHEN '1.0' THEN TRUE WHEN '0.0' THEN FALSE END"


def _respelled(cell: str, schema: ColumnSchema, dialect: Dialect) -> str:
    """The cell, with each spelling that training merged as its category's own."""
    pairs = ((text, schema.categories[code]) for text, code in schema.respellings.items())
    branches = " ".join(f"WHEN {dialect.literal(text)} THEN {dialect.literal(usual)}" for text, usual in pairs)
    return f"CASE {dialect.exact(cell)} {branches} ELSE {cell} END" if branches else cell


def _holds_booleans(schema: ColumnSchema) -> bool:
    return any(isinstance(label, bool) for label in schema.categories)


def _recoded(column: str, schema: ColumnSchema, dialect: Dialect) -> str:
    """The column, with each recoded text as its value. A number is compared as one, however the database spells it."""
    if not schema.recoding:
        return column
    is_numeric = holds_numbers(schema)
    text_of_cell = dialect.as_text(column)
    branches = []
    # Words come first, since a cell that holds one can't be cast to a number.
    for text, value in sorted(schema.recoding, key=lambda entry: number_label(entry[0]) is not None):
        number = number_label(text) if is_numeric else None
        if number is None:
            test = f"{dialect.exact(text_of_cell)} = {dialect.literal(text)}"
        else:
            test = f"{dialect.double(column)} = {dialect.literal(number)}"
        stands_for = recoded_cell(schema, value)
        branches.append(f"WHEN {test} THEN {'NULL' if stands_for is None else dialect.literal(stands_for)}")
    rest = dialect.double(column) if is_numeric else column
    if _holds_booleans(schema):
        rest = f"LOWER({text_of_cell}) IN ('true', '1')"
    return f"CASE {' '.join(branches)} ELSE {rest} END"


def _unless_among(cell: str, compared: str, markers: Iterable[Label], dialect: Dialect) -> str:
    """The cell, or NULL where `compared` is a marker. The list is flat, since parsers choke on nested calls."""
    listed = ", ".join(map(dialect.literal, markers))
    return f"CASE WHEN {compared} IN ({listed}) THEN NULL ELSE {cell} END" if listed else cell
