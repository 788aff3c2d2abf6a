"""The rows to scan: a whole table, or those that reach a node of a stored tree."""

from dataclasses import dataclass, replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.fitting.constant.search import Search
from gainwood.fitting.dataset import Dataset
from gainwood.limits import Limits
from gainwood.model.families import Criterion
from gainwood.notices import Notices
from gainwood.storage.record import TreeRecord
from gainwood.storage.stored import Excluded
from gainwood.table.cells.text import Label, fold_name, label_text
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.source import Source
from gainwood.table.table import Table, TableSummary
from gainwood.usecases.preparing.labelled import Labelled
from gainwood.usecases.preparing.routing import Routed
from gainwood.usecases.preparing.rows import cluster_codes
from gainwood.usecases.preparing.target import TARGET_BOUNDS, prepare, within_bounds
from gainwood.usecases.scan.options import ScanOptions


@dataclass(frozen=True)
class Subject:
    data: Dataset
    criterion: Criterion
    table: TableSummary
    notices: Notices
    excluded: list[Excluded]
    class_weights: Floats | None = None
    min_leaf: int = 1
    category_discount: float = 0.0

    def search(self, is_resampled: bool) -> Search:
        # What a seed draws must not depend on the order of the rows.
        data = self.data.in_canonical_order() if is_resampled else self.data
        return Search.of(data, self.criterion, self.class_weights).with_rules(self.min_leaf, self.category_discount)


def of_table(source: Source, options: ScanOptions, limits: Limits) -> Subject:
    """All rows of a table."""
    options.refuse(["node_id"], "without tree_id")
    table = source.read(options, limits)
    prepared = prepare(table, options, limits)
    criterion = options.criterion or ("entropy" if prepared.data.classes else "squared_error")
    return Subject(prepared.data, criterion, table.summary(), table.notices, prepared.excluded)


def of_node(record: TreeRecord, source: Source, options: ScanOptions, limits: Limits) -> Subject:
    """The rows of a table that reach a node, to be searched by the rules that the tree was grown by."""
    tree = record.tree
    node = options.node_id
    tree.check_node(node, "node_id")
    _check_agrees(record, options)
    # The tree's columns remember their own parts and recoding.
    rows = Labelled.read(record, source, options.model_copy(update={"parts": {}, "recode": {}}), limits)
    if tree.classes:
        options.refuse(TARGET_BOUNDS, "to a target of classes")
    elif options.given(TARGET_BOUNDS):
        is_within = np.zeros(rows.routed.table.rows, dtype=bool)
        is_within[rows.cases.rows] = within_bounds(rows.routed.table, rows.outcome.name, rows.outcome.values, options)
        rows = rows.among(is_within)
    leaves = rows.routed.answers.leaves
    rows = rows.among((leaves >= node) & (leaves <= tree.nodes.last_below(node)))
    if not rows.cases.count:
        raise InvalidInput("no_usable_rows", f"No labelled row reaches node {node}. Send the rows it was fitted on.")

    classes = len(rows.outcome.schema.categories)
    limits.check_work("classes", classes, f"With those the tree knows, {quote(rows.outcome.name)}", "Check the labels")
    table = rows.routed.table
    cluster = _cluster_column(table, record, options)
    schemas = {feature.name: feature.schema for feature in tree.features}
    chosen = _chosen(rows.routed, options, cluster)
    columns = [
        rows.cases.pick_column(_in_known_levels(column, schemas.get(column.name, column.schema))) for column in chosen
    ]
    for column in columns:
        limits.check_work("categories", len(column.schema.categories), f"Column {quote(column.name)}", "Send fewer")
    class_weights = tree.class_weights
    if class_weights is not None:
        class_weights = np.append(class_weights, np.ones(classes - len(class_weights)))
    data = Dataset.of(columns, rows.outcome, rows.cases.weights, rows.cases.frequency)
    if classes <= 2:  # a class that the tree never met leaves its directions no meaning
        directions = dict.fromkeys(record.parameters.increasing, 1) | dict.fromkeys(record.parameters.decreasing, -1)
        data = replace(data, direction_by_name=directions)
    if cluster is not None:
        data = replace(data, cluster=cluster_codes(table, cluster, rows.cases))
    return Subject(
        data=data,
        criterion=record.parameters.criterion,
        table=table.summary(),
        notices=table.notices,
        excluded=record.excluded,
        class_weights=class_weights,
        min_leaf=record.parameters.min_samples_leaf,
        category_discount=record.parameters.category_discount,
    )


def _check_agrees(record: TreeRecord, options: ScanOptions) -> None:
    """Refuse options that differ from the tree's. Its own may be repeated, as when a fit's are sent again."""
    agreements = {
        "target": fold_name(options.target or "") == fold_name(record.tree.target.name),
        "task": options.task in ("auto", record.tree.task),
        "criterion": options.criterion == record.parameters.criterion,
        "positive": {*map(label_text, options.positive or ())} == {*map(label_text, record.parameters.positive or ())},
        "ordered": all(_has_order(record, name, levels) for name, levels in options.ordered.items()),
        "increasing": {*map(fold_name, options.increasing)} == {*map(fold_name, record.parameters.increasing)},
        "decreasing": {*map(fold_name, options.decreasing)} == {*map(fold_name, record.parameters.decreasing)},
    }
    fitted_with = record.options or {}
    asked = options.model_dump(mode="json", include={"parts", "recode"})
    agreements |= {name: value == fitted_with.get(name, {}) for name, value in asked.items()}
    options.refuse([name for name, agrees in agreements.items() if not agrees], "unless it is the tree's own")


def _has_order(record: TreeRecord, name: str, levels: list[Label]) -> bool:
    """Whether the tree's feature of that name, if it has one, has just these levels."""
    schemas = [feature.schema for feature in record.tree.features if fold_name(feature.name) == fold_name(name)]
    return all(schema.is_ordered and [*schema.codes] == [*map(label_text, levels)] for schema in schemas)


def _in_known_levels(column: Column, known: ColumnSchema) -> Column:
    """The column, with a level that the tree doesn't know as missing, since it has no place in the order."""
    if not known.is_ordered:
        return column
    return Column(known, np.where(column.values < len(known.categories), column.values, np.nan))


def _cluster_column(table: Table, record: TreeRecord, options: ScanOptions) -> str | None:
    """The column that `cluster` names, or else the tree's own, which only resamples need."""
    if options.cluster is not None:
        return table.find(options.cluster, "cluster")
    fitted_with = record.parameters.cluster
    if fitted_with is None or not options.resamples:
        return None
    if (found := table.match(fitted_with)) is None:
        detail = f"The tree's rows are clustered by {quote(fitted_with)}, which was not sent. Add it, or set cluster."
        raise InvalidInput("missing_column", detail)
    return found


def _chosen(routed: Routed, options: ScanOptions, cluster: str | None) -> list[Column]:
    """The tree's features that the table has and the options ask for."""
    table = routed.table
    by_name = {table.match(column.name) or column.name: column for column in routed.columns.values()}
    wanted = set(by_name) if options.features is None else {table.find(name, "features") for name in options.features}
    if strangers := sorted(wanted - by_name.keys()):
        detail = f"{quote(strangers[0])} is no feature of the tree. {suggest(strangers[0], by_name)}"
        raise InvalidInput("unknown_column", detail)
    if not (wanted := wanted - {cluster} - {table.find(name, "ignore") for name in options.ignore}):
        raise InvalidInput("no_features", "No feature of the tree is left to scan. Send one, and don't ignore it.")
    # A tree keeps no categories of a long column that it doesn't use, so those are the table's own.
    return [
        table.as_typed(name) if column.schema.has_no_categories else column
        for name, column in by_name.items()
        if name in wanted
    ]
