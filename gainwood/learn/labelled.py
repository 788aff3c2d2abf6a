"""A table that is put to a stored tree, and has that tree's target."""

from dataclasses import dataclass, replace

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, quote
from gainwood.exports.record import TreeRecord
from gainwood.learn.routing import Routed
from gainwood.learn.rows import usable_rows
from gainwood.learn.target import as_outcome
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.schema import Column
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.tree.model import Tree


@dataclass(frozen=True)
class Labelled:
    routed: Routed
    kept: Bools  # the rows that have a target, and a weight above zero
    outcome: Column  # of the kept rows, in the tree's classes
    weights: Floats | None  # of the kept rows

    @classmethod
    def read(
        cls, record: TreeRecord, source: Source, options: ReadOptions, weight: str | None, limits: Limits
    ) -> "Labelled":
        """Read a table as the tree read its own. `weight` names a column in place of the one it was fitted with."""
        routed = Routed.of(record.tree, source, options, limits, may_be_empty=False)
        target = _target(routed.table, record.tree)
        kept, weights = usable_rows(routed.table, target, _weight_column(routed.table, record, weight))
        outcome = as_outcome(Column(target.schema, target.values[kept]), record.parameters.positive)
        return cls(routed, kept, outcome, weights)

    def among(self, is_wanted: Bools) -> "Labelled":
        """With only some rows of the table kept."""
        stays = is_wanted[self.kept]
        outcome = Column(self.outcome.schema, self.outcome.values[stays])
        weights = None if self.weights is None else self.weights[stays]
        return replace(self, kept=self.kept & is_wanted, outcome=outcome, weights=weights)


def _target(table: Table, tree: Tree) -> Column:
    name = table.match(tree.target.name)
    if name is None:
        detail = f"The table has no column {quote(tree.target.name)}, the tree's target. Send labelled rows."
        raise InvalidInput("missing_column", detail)
    column = table.accept(name, table.read_as(name, tree.target), allow_strays=False)
    return column if tree.classes else table.check_amounts(name, column)


def _weight_column(table: Table, record: TreeRecord, named: str | None) -> str | None:
    if named is not None:
        return table.find(named, "weight")
    fitted_with = record.parameters.weight
    if fitted_with is None:
        return None
    if (found := table.match(fitted_with)) is None:
        message = f"The tree was fitted with weights from {quote(fitted_with)}, which was not sent. Rows count alike."
        table.notices.add("absent_weight", message, fitted_with)
    return found
