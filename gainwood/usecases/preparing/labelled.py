"""A table that is put to a stored tree, and has that tree's target."""

from dataclasses import dataclass, replace

from gainwood.arrays import Bools
from gainwood.errors import InvalidInput, quote
from gainwood.limits import Limits
from gainwood.storage.record import TreeRecord
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.usecases.preparing.routing import Routed
from gainwood.usecases.preparing.rows import (
    Cases,
    EventOptions,
    events_and_others,
    find_roles,
    per_exposure,
    usable_rows,
    without_words,
)
from gainwood.usecases.preparing.target import as_outcome


@dataclass(frozen=True)
class Labelled:
    routed: Routed
    cases: Cases  # the rows that have a target, and a weight and a count above zero
    outcome: Column  # of those rows, in the tree's classes

    @classmethod
    def read(cls, record: TreeRecord, source: Source, options: EventOptions, limits: Limits) -> "Labelled":
        """Read a table as the tree read its own."""
        routed = Routed.of(record.tree, source, options, limits, may_be_empty=False)
        cases, outcome, _ = read_outcome(routed.table, record, options)
        return cls(routed, cases, outcome)

    def among(self, is_wanted: Bools) -> "Labelled":
        """With only some rows of the table."""
        stays = self.cases.pick(is_wanted)
        outcome = Column(self.outcome.schema, self.outcome.values[stays])
        return replace(self, cases=self.cases.among(stays), outcome=outcome)


def read_outcome(table: Table, record: TreeRecord, options: EventOptions) -> tuple[Cases, Column, dict[str, str]]:
    """The rows that count, their target in the tree's terms, and the columns that weigh and count them."""
    tree = record.tree
    name = table.match(tree.target.name)
    if name is None:
        detail = f"The table has no column {quote(tree.target.name)}, the tree's target. Send labelled rows."
        raise InvalidInput("missing_column", detail)
    roles = _roles(table, name, record, options)
    if "out_of" in roles:
        if len(tree.classes) != 2:
            options.refuse(["out_of"], "to a tree that hasn't two classes")
        cases, is_event = events_and_others(table, name, roles["out_of"], roles.get("weight"))
        return cases, Column(ColumnSchema(name, "categorical", tree.classes), is_event), roles
    target = table.read_as(name, tree.target)
    target = table.accept(name, target if tree.classes else without_words(target), allow_strays=False)
    target = target if tree.classes else table.check_amounts(name, target)
    cases = usable_rows(table, target, roles.get("weight"), roles.get("frequency"))
    outcome = as_outcome(Column(target.schema, cases.pick(target.values)), record.parameters.positive)
    if "exposure" in roles:
        cases, outcome = per_exposure(table, roles["exposure"], cases, outcome)
    return cases, outcome, roles


def _roles(table: Table, target: str, record: TreeRecord, options: EventOptions) -> dict[str, str]:
    """The columns that weigh and count rows: those that the options name, or else the tree's own if they were sent."""
    if options.out_of is not None:
        options.refuse(["frequency"], "beside out_of, which counts the cases")
    named = {"weight": options.weight, "frequency": options.frequency, "out_of": options.out_of}
    roles = find_roles(table, named | {"exposure": _exposure(table, record, options)})
    is_counted = "frequency" in roles or "out_of" in roles
    for option in ("weight",) if is_counted else ("weight", "frequency", "out_of"):
        fitted_with = getattr(record.parameters, option)
        if fitted_with is None or option in roles:
            continue
        if (found := table.match(fitted_with)) is not None:
            roles[option] = found
        elif option == "out_of" and table.columns[target].schema.type == "numeric":
            detail = f"The target counts events out of {quote(fitted_with)}, which was not sent. Add it, or set out_of."
            raise InvalidInput("missing_column", detail)
        else:
            note_absent_weight(table, "weights" if option == "weight" else "counts", fitted_with)
    return roles


def _exposure(table: Table, record: TreeRecord, options: EventOptions) -> str | None:
    """The column without which the amounts that were sent can't be compared with the tree's rates."""
    fitted_with = record.tree.exposure
    if fitted_with is None:
        options.refuse(["exposure"], "to a tree that was fitted without one")
    elif options.exposure is None and table.match(fitted_with) is None:
        detail = f"The tree answers per unit of {quote(fitted_with)}, which was not sent. Add it, or set exposure."
        raise InvalidInput("missing_column", detail)
    return options.exposure or fitted_with


def note_absent_weight(table: Table, noun: str, name: str) -> None:
    message = f"The tree was fitted with {noun} from {quote(name)}, which was not sent. Rows count alike."
    table.notices.add("absent_weight", message, name)
