"""How each database searches a table that is written into the expression.

A CASE over a thousand zones would take long to plan, and would pass the limits on depth and on arguments.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from gainwood.exports.sql.dialects import Dialect, DialectName
from gainwood.exports.sql.reading import NamedValues

Comparison: TypeAlias = Callable[[Sequence[str], Sequence[str]], str]  # of the given values with a line's keys


@dataclass(frozen=True)
class LookUp:
    """The effect of the line that passes `test` and has the least `measure`, or NULL. The first wins a tie."""

    given: list[str]  # each is worked out once for a row
    are_texts: list[bool]  # for each given value and its column of keys. The others are doubles
    lines: list[tuple[float, list[str]]]  # an effect and its keys
    test: Comparison
    measure: Comparison | None = None

    def names(self, prefix: str) -> list[str]:
        """One for each given value, or each key."""
        return [f"{prefix}{at}" for at in range(len(self.given))]

    def types(self, dialect: Dialect) -> list[str]:
        return [dialect.text_type if is_text else dialect.double_type for is_text in self.are_texts]

    def written(self, dialect: Dialect) -> list[str]:
        """Each line's number, effect and keys, with commas between. The first gives the columns their types."""
        lines = [[str(at), dialect.literal(effect), *keys] for at, (effect, keys) in enumerate(self.lines)]
        types = [dialect.double_type, *self.types(dialect)]
        lines[0][1:] = (f"CAST({cell} AS {kind})" for cell, kind in zip(lines[0][1:], types, strict=True))
        return [", ".join(line) for line in lines]

    def order(self, given: Sequence[str], keys: Sequence[str], number: str) -> str:
        """What the lines are sorted by."""
        return f"{self.measure(given, keys)}, {number}" if self.measure else number

    def query(self, tables: str) -> str:
        """Over tables whose columns are `gw_given…`, and `columns`."""
        given, keys = self.names("gw_given"), self.names("gw_key")
        order = self.order(given, keys, "gw_line")
        return f"SELECT gw_effect FROM {tables}\nWHERE {self.test(given, keys)}\nORDER BY {order} LIMIT 1"

    @property
    def columns(self) -> list[str]:
        return ["gw_line", "gw_effect", *self.names("gw_key")]

    @property
    def named_given(self) -> str:
        return _aliased(self.given, self.names("gw_given"))


def _aliased(values: Sequence[str], names: Sequence[str]) -> str:
    return ", ".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))


def _by_subquery(search: LookUp, steps: NamedValues) -> str:
    """For PostgreSQL and SQLite. MATERIALIZED has the lines made once for all rows."""
    lines = ",\n".join(f"({line})" for line in search.written(steps.dialect))
    zones = f"gw_zones({', '.join(search.columns)}) AS MATERIALIZED (VALUES\n{lines})"
    return f"(WITH {zones},\ngw_row AS MATERIALIZED (SELECT {search.named_given})\n{search.query('gw_row, gw_zones')})"


def _by_json_table(search: LookUp, steps: NamedValues) -> str:
    """For MySQL. In MariaDB only JSON_TABLE can bring an outer row's values into FROM."""
    types = ["TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin" if is_text else "DOUBLE" for is_text in search.are_texts]
    columns = ", ".join(f"gw_given{at} {kind} PATH '$[{at}]'" for at, kind in enumerate(types))
    row = f"JSON_TABLE(JSON_ARRAY({', '.join(search.given)}), '$' COLUMNS ({columns})) AS gw_row"
    lines = "\nUNION ALL ".join(f"SELECT {line}" for line in search.written(steps.dialect))
    query = search.query(f"{row} STRAIGHT_JOIN gw_zones")
    return f"(WITH gw_zones({', '.join(search.columns)}) AS (\n{lines})\n{query})"


def _by_unnesting(search: LookUp, steps: NamedValues) -> str:
    """For BigQuery."""
    types = ["INT64", steps.dialect.double_type, *search.types(steps.dialect)]
    fields = ", ".join(f"{name} {kind}" for name, kind in zip(search.columns, types, strict=True))
    lines = ",\n".join(f"({line})" for line in search.written(steps.dialect))
    tables = f"UNNEST([STRUCT({search.named_given})]), UNNEST(ARRAY<STRUCT<{fields}>>[\n{lines}])"
    return f"({search.query(tables)})"


def _by_lists(search: LookUp, steps: NamedValues) -> str:
    """For DuckDB. A subquery would become a join, which loses the rows' order."""
    given = [f"gw_row[{at + 1}]" for at in range(len(search.given))]
    keys = [f"gw_zone[{at + 3}]" for at in range(len(search.given))]
    lines = ",\n".join(f"({line})" for line in search.written(steps.dialect))
    ranked = f"({search.order(given, keys, 'gw_zone[1]')}, gw_zone[2])"
    zones = steps.named(f"[\n{lines}]")  # within the other steps, it would be planned twice over for each of them
    best = f"list_min([{ranked}\nFOR gw_zone IN {zones}\nIF {search.test(given, keys)}])"
    return f"[{best}[{3 if search.measure else 2}]\nFOR gw_row IN [row({', '.join(search.given)})]][1]"


def _by_arrays(search: LookUp, steps: NamedValues) -> str:
    """For Spark, which calls a struct's unnamed fields col1, col2 and so on."""
    given = search.names("gw_row.gw_given")
    keys = [f"gw_zone.col{at + 3}" for at in range(len(search.given))]
    lines = ",\n".join(f"struct({line})" for line in search.written(steps.dialect))
    passing = f"filter(array(\n{lines}),\ngw_zone -> {search.test(given, keys)})"
    ranked = f"struct({search.order(given, keys, 'gw_zone.col1')}, gw_zone.col2 AS gw_effect)"
    best = f"array_min(transform({passing},\ngw_zone -> {ranked})).gw_effect"
    return f"transform(array(struct({search.named_given})), gw_row -> {best})[0]"


def _by_reducing(search: LookUp, steps: NamedValues) -> str:
    """For Snowflake, which has no subquery of this kind. An empty array stands for no line so far."""

    def items(array: str, start: int) -> list[str]:
        return [f"CAST({array}[{at}] AS {kind})" for at, kind in enumerate(search.types(steps.dialect), start)]

    given, keys = items("gw_row", 0), items("gw_zone", 2)
    lines = ",\n".join(f"[{line}]" for line in search.written(steps.dialect))
    best = f"FILTER([\n{lines}],\ngw_zone -> {search.test(given, keys)})"
    if search.measure:
        is_kept = f"{search.measure(given, items('gw_best', 2))} <= {search.measure(given, keys)}"
        best = f"REDUCE({best},\n[], (gw_best ARRAY, gw_zone ARRAY) -> IFF({is_kept}, gw_best, gw_zone))"
    else:
        best += "[0]"
    return steps.dialect.double(f"TRANSFORM([[{', '.join(search.given)}]], gw_row -> {best}[1])[0]")


SEARCHES: dict[DialectName | None, Callable[[LookUp, NamedValues], str]] = {
    None: _by_subquery,
    "postgresql": _by_subquery,
    "sqlite": _by_subquery,
    "duckdb": _by_lists,
    "mysql": _by_json_table,
    "spark": _by_arrays,
    "bigquery": _by_unnesting,
    "snowflake": _by_reducing,
}
