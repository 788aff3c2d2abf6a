"""A tree as one SQL expression for PostgreSQL, SQLite and DuckDB.

The CASE is flat because a nested one overflows SQLite's parser near depth 22.
"""

from gainwood.errors import InvalidInput
from gainwood.table.schema import ColumnSchema
from gainwood.table.text import Label, label_text
from gainwood.tree.conditions import Condition, leaf_regions
from gainwood.tree.model import Tree

_EXACT_DIGITS = 15


def to_sql(tree: Tree) -> str:
    lines = ["CASE"]
    for leaf, regions in leaf_regions(tree):
        schemas = {feature: tree.features[feature].schema for feature in regions}
        tests = [_test(c, schemas[f]) for f, region in regions.items() for c in region.conditions(schemas[f])]
        result = _literal(tree.prediction(leaf))
        result = result if tree.classes else f"CAST({result} AS DOUBLE PRECISION)"
        lines.append(f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {result}")
    sql = "\n".join([*lines, "END\n"])
    if "\0" in sql:
        detail = "A name or category holds a NUL character, which SQL can't. Remove it from the table, and fit again."
        raise InvalidInput("not_expressible", detail)
    return sql


def _test(condition: Condition, schema: ColumnSchema) -> str:
    """NULL passes no comparison, not even NOT IN, so each test that admits it says so."""
    column = '"' + condition.feature.replace('"', '""') + '"'
    if condition.values is not None:
        listed = ", ".join(map(_literal, condition.values))
        test = f"{column} {'IN' if condition.operator == 'in' else 'NOT IN'} ({listed})" if listed else "1 = 0"
    elif condition.value is not None:
        bound = _timestamp(str(condition.value)) if schema.type == "date" else condition.value
        test = f"{column} {condition.operator} {_literal(bound)}"
    elif condition.operator == "is_present":
        return f"{column} IS NOT NULL"
    else:
        return f"{column} IS NULL" if condition.includes_missing else "1 = 0"
    return f"({test} OR {column} IS NULL)" if condition.includes_missing else test


def _timestamp(iso: str) -> str:
    """SQLite compares dates as text. In this form that is right whether or not a column holds times of day."""
    return iso.replace("T", " ") if "T" in iso else f"{iso} 00:00:00"


def _literal(value: Label) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    text = label_text(value).upper()
    # DuckDB reads a plain literal as a DECIMAL, and rounds a long one wrongly on its way to a float.
    return f"{text}E0" if "." in text and "E" not in text and len(text) > _EXACT_DIGITS else text
