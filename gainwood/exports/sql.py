"""A tree as one SQL expression for PostgreSQL, SQLite and DuckDB.

The CASE is flat because a nested one overflows SQLite's parser near depth 22. A number is held within a range by a
CASE too, as the three share no function for the lesser of two values.
"""

from gainwood.errors import InvalidInput
from gainwood.exports.formulas import held_fill, products
from gainwood.table.schema import ColumnSchema
from gainwood.table.text import Label, label_text
from gainwood.tree.conditions import Condition, conditions_of
from gainwood.tree.formulas.model import Formulas, Term, log_odds_cutoff
from gainwood.tree.model import Tree
from gainwood.tree.regions import leaf_regions

_EXACT_DIGITS = 15


def to_sql(tree: Tree) -> str:
    lines = ["CASE"]
    for leaf, regions in leaf_regions(tree):
        tests = [
            _test(condition, tree.features[feature].schema)
            for feature, region in regions.items()
            for condition in conditions_of(tree.features[feature], region)
        ]
        result = _formula(tree, tree.formulas, leaf) if tree.formulas else _constant(tree, leaf)
        lines.append(f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {result}")
    sql = "\n".join([*lines, "END\n"])
    if "\0" in sql:
        detail = "A name or category holds a NUL character, which SQL can't. Remove it from the table, and fit again."
        raise InvalidInput("not_expressible", detail)
    return sql


def _constant(tree: Tree, leaf: int) -> str:
    result = _literal(tree.prediction(leaf))
    return result if tree.classes else _double(result)


def _formula(tree: Tree, formulas: Formulas, leaf: int) -> str:
    """A leaf's value or class. The sum starts from a double and keeps the terms' order, so it rounds as ours does."""
    addends = [_double(_literal(float(formulas.intercepts[leaf])))]
    for coefficient, term in products(formulas, leaf):
        sign = "-" if coefficient < 0 else "+"
        addends.append(f"{sign} {_literal(abs(coefficient))} * {_term(term, tree.features[term.feature].schema)}")
    total = "\n      ".join(addends)
    if tree.classes:
        first, last = map(_literal, tree.classes)
        cutoff = _literal(log_odds_cutoff(tree.class_weights))
        cases = [f"WHEN {total}\n      > {cutoff} THEN {last}", f"ELSE {first}"]
    else:
        low = _literal(float(formulas.low[leaf]))
        high = _literal(float(formulas.high[leaf]))
        cases = [
            f"WHEN {total}\n      < {low} THEN {_double(low)}",
            f"WHEN {total}\n      > {high} THEN {_double(high)}",
            f"ELSE {total}",
        ]
    return "\n    ".join(["CASE", *cases]) + "\n  END"


def _term(term: Term, schema: ColumnSchema) -> str:
    column = _column(schema)
    if term.kind == "is_missing":
        return f"CASE WHEN {column} IS NULL THEN 1 ELSE 0 END"
    if term.kind == "in":
        listed = ", ".join(_literal(schema.categories[code]) for code in term.codes)
        return f"CASE WHEN {column} IN ({listed}) THEN 1 ELSE 0 END"
    low = _literal(term.low)
    high = _literal(term.high)
    within = f"COALESCE({_double(column)}, {_literal(held_fill(term))})"
    return f"CASE WHEN {column} < {low} THEN {low} WHEN {column} > {high} THEN {high} ELSE {within} END"


def _column(schema: ColumnSchema) -> str:
    """A column's cell. Among bands, the labels that are no band are missing, though no option said so."""
    column = '"' + schema.name.replace('"', '""') + '"'
    for label in schema.missing_values if schema.band_starts else ():
        column = f"NULLIF({column}, {_literal(label)})"
    return column


def _double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def _test(condition: Condition, schema: ColumnSchema) -> str:
    """NULL passes no comparison, not even NOT IN, so each test that admits it says so."""
    column = _column(schema)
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
