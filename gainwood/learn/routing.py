"""Read a table by a stored tree's schema, and find each row's leaf."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from app.requests.submission import SentTable
from gainwood.arrays import Ints
from gainwood.errors import InvalidInput, quote, quote_some
from gainwood.notices import Notice
from gainwood.table.options import ReadOptions
from gainwood.table.schema import Column
from gainwood.table.table import Table
from gainwood.threads import parallel_map
from gainwood.tree.model import Tree


@dataclass(frozen=True)
class Routed:
    table: Table
    columns: dict[int, Column]  # by feature; those that the table lacks are absent
    leaves: Ints

    @classmethod
    def of(cls, tree: Tree, sent: SentTable, options: ReadOptions, may_be_empty: bool = True) -> "Routed":
        missing_values = [*tree.missing_values, *options.missing_values]
        table = sent.read(options.model_copy(update={"missing_values": missing_values}), may_be_empty)
        if not table.rows:
            return cls(table, {}, np.empty(0, dtype=np.int64))
        names, tested = {feature.name for feature in tree.features}, set(tree.nodes.tested)
        found = {index: _find(table, f.name, names, index in tested) for index, f in enumerate(tree.features)}
        pairs = {index: (name, tree.features[index].schema) for index, name in found.items() if name is not None}
        read = parallel_map(lambda pair: table.read_as(*pair), pairs.values(), table.rows * len(pairs))
        columns = {index: table.accept(pairs[index][0], column) for index, column in zip(pairs, read, strict=True)}
        leaves = tree.nodes.find_leaves({index: column.values for index, column in columns.items()}, table.rows)
        return cls(table, columns, leaves)

    def target(self, tree: Tree) -> Column:
        name = self.table.match(tree.target.name)
        if name is None:
            detail = f"The table has no column {quote(tree.target.name)}, the tree's target. Send labelled rows."
            raise InvalidInput("missing_column", detail)
        column = self.table.accept(name, self.table.read_as(name, tree.target), allow_strays=False)
        return column if tree.classes else self.table.check_amounts(name, column)


def _find(table: Table, feature: str, features: Container[str], is_tested: bool) -> str | None:
    name = table.match(feature)
    if name != feature and name in features:
        name = None  # "Age" can't stand in for "age" when the tree has both
    if name is not None and name not in table.raw.lacking:
        return name
    if not is_tested:
        table.notices.extend([absent_feature(feature)])
        return name
    lacks = f"The table has only {quote_some(table.names, 8)}, and lacks" if table.names else "Row 1 lacks"
    lacks = lacks if name is None else f"Row {table.raw.lacking[name] + 1} lacks"
    detail = f'{lacks} the column {quote(feature)}, which the tree tests. Add it; send null for "unknown".'
    raise InvalidInput("missing_column", detail)


def absent_feature(name: str) -> Notice:
    message = f"Column {quote(name)} was not sent. This tree doesn't test it, but a retrained one may."
    return Notice("absent_feature", message, name)
