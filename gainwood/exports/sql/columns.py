"""Each column's clean value in SQL, from the table as it was sent."""

from datetime import UTC, datetime

from gainwood.errors import InvalidInput, quote
from gainwood.exports.sql.categories import key_of, keys_of
from gainwood.exports.sql.characters import DIGITS, RARE_SPACES, SPACES, plain_characters
from gainwood.exports.sql.dialects import Dialect
from gainwood.exports.sql.forms import number_of
from gainwood.exports.sql.patterns import UnsupportedPattern
from gainwood.exports.sql.reading import NamedValues, Reading, first_of, refusal
from gainwood.model.tree import Tree
from gainwood.table.cells.text import Label, label_text
from gainwood.table.parts.patterns import word_among_numbers
from gainwood.table.schema import ColumnSchema


class Value:
    """A column as the model's arithmetic sees it. `sql` is NULL where the cell is missing."""

    def __init__(self, sql: str, schema: ColumnSchema, dialect: Dialect) -> None:
        self.sql = sql
        self._schema = schema
        self._dialect = dialect
        self._keys = dict(zip(schema.codes, keys_of(schema), strict=True))

    @property
    def number(self) -> str:
        """As a double. A date is seconds since 1970."""
        return self.sql

    def constant(self, label: Label) -> str:
        """A category or a threshold, as it is compared with `sql`."""
        if self._schema.type == "date":
            label = datetime.fromisoformat(str(label)).replace(tzinfo=UTC).timestamp()
        elif self._schema.type == "categorical":
            label = self._keys[label_text(label)]
        return self._dialect.literal(label)

    @property
    def is_text(self) -> bool:
        """Whether its categories are looked up as texts, and not as doubles."""
        return True

    @property
    def as_key(self) -> str:
        """What is looked up in a table of categories."""
        return self._dialect.as_text(self.sql) if self.is_text else self._dialect.double(self.sql)

    def category_as_key(self, code: int) -> str:
        """What such a table holds for a category."""
        return self.constant(self._schema.categories[code])


def column_of(tree: Tree, name: str, dialect: Dialect, table: str | None) -> str:
    """How the database knows a column. It is refused if the database could take another for it."""
    schemas = [tree.target, *(feature.schema for feature in tree.features)]
    others = {each for schema in schemas for each in (schema.part_of, schema.name) if each}
    if name not in {schema.name for schema in schemas if schema.part}:
        others -= {schema.name for schema in schemas if schema.part}
    for other in sorted(others - {name}):
        if dialect.name_key(other) == dialect.name_key(name):
            detail = f"{dialect.title} can't tell the column {quote(name)} from {quote(other)}."
            raise InvalidInput("not_expressible", f"{detail} Give them short names that differ, and fit again.")
    return ".".join(dialect.identifier(each) for each in (table, sent_name(tree, name)) if each is not None)


def sent_name(tree: Tree, name: str) -> str:
    """A column's name as the training table spelled it."""
    return next((each.schema.sent_name or name for each in tree.features if each.name == name), name)


def value_of(tree: Tree, schema: ColumnSchema, dialect: Dialect, table: str | None, steps: NamedValues) -> Value:
    """Read a column, or take a part out of one and read that."""
    cell = column_of(tree, schema.part_of or schema.name, dialect, table)
    reading = Reading(tree, schema, dialect, steps, cell, steps.named(dialect.trimmed(dialect.cell_text(cell), SPACES)))
    if schema.pattern:
        part = _part(reading, schema.pattern)
        if schema.is_flag:
            return Value(steps.named(f"CASE WHEN {part} <> '' THEN 'true' ELSE 'false' END"), schema, dialect)
        part = steps.named(dialect.trimmed(part, SPACES))
        reading = Reading(tree, schema, dialect, steps, part, part)
    read = key_of if schema.type == "categorical" else number_of
    return Value(steps.named(read(reading)), schema, dialect)


def _part(source: Reading, pattern: str) -> str:
    """What the pattern finds in the cell's NFKC form. It is NULL or empty if it finds nothing."""
    dialect, named = source.dialect, source.steps.named
    text = named(dialect.in_plain_forms(source.text))
    branches = (
        [(source.is_among(source.text, source.tree.missing_values), "NULL")] if source.tree.missing_values else []
    )
    if dialect.normalizes:
        is_in_doubt = f"{source.text} <> {dialect.trimmed(source.text, RARE_SPACES)}"
    else:
        is_in_doubt = f"NOT ({dialect.has_only(text, plain_characters())})"
    branches.append((is_in_doubt, dialect.as_text(source.error)))
    try:
        return dialect.part(named(first_of(branches, text)), pattern)
    except UnsupportedPattern:
        if word := word_among_numbers(pattern):
            padded = named(dialect.joined("' '", named(first_of(branches, text)), "' '"))
            needles = [dialect.text(before + word + after) for before in f" {DIGITS}" for after in " :"]
            return first_of([(f"REPLACE({padded}, {needle}, '') <> {padded}", "'yes'") for needle in needles], "''")
        deed = f"take the part {quote(source.schema.name)} out of the column {quote(source.schema.part_of)}"
        raise refusal(dialect, deed) from None
