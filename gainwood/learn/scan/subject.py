"""The rows to scan: a whole table, or those that reach a node of a stored tree."""

from dataclasses import dataclass

import numpy as np

from app.requests.submission import SentTable, refuse_options
from gainwood.arrays import Floats
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.learn.evaluate import weight_column
from gainwood.learn.routing import Routed
from gainwood.learn.scan.options import ScanOptions
from gainwood.learn.target import as_outcome, prepare, usable_rows
from gainwood.learn.views import check_node
from gainwood.limits import Limits
from gainwood.notices import Notices
from gainwood.table.schema import Column
from gainwood.table.table import TableSummary
from gainwood.table.text import fold_name, label_text
from gainwood.tree.dataset import Criterion, Dataset
from gainwood.tree.growth.search import Search
from gainwood.tree.record import Excluded, TreeRecord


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


def of_table(sent: SentTable, options: ScanOptions, limits: Limits) -> Subject:
    refuse_options(options, ["node_id"], "without tree_id")
    table = sent.read(options)
    prepared = prepare(table, options, limits)
    criterion = options.criterion or ("entropy" if prepared.data.classes else "squared_error")
    return Subject(prepared.data, criterion, table.summary(), table.notices, prepared.excluded)


def of_node(record: TreeRecord, sent: SentTable, options: ScanOptions, limits: Limits) -> Subject:
    tree, parameters, node = record.tree, record.parameters, options.node_id
    check_node(tree, node, "node_id")
    _check_agrees(record, options)
    routed = Routed.of(tree, sent, options, may_be_empty=False)
    target = routed.target(tree)
    kept, weights = usable_rows(routed.table, target, weight_column(record, routed, options.weight))
    reaches = (routed.leaves >= node) & (routed.leaves <= tree.nodes.last_below(node))
    weights, kept = None if weights is None else weights[reaches[kept]], kept & reaches
    if not kept.any():
        raise InvalidInput("no_usable_rows", f"No labelled row reaches node {node}. Send the rows it was fitted on.")

    outcome = as_outcome(Column(target.schema, target.values[kept]), parameters.positive)
    classes = len(outcome.schema.categories)
    limits.check_work("classes", classes, f"With those the tree knows, {quote(target.name)}", "Check the labels")
    columns = [column.of_rows(kept) for column in _chosen(routed, options)]
    for column in columns:
        limits.check_work("categories", len(column.schema.categories), f"Column {quote(column.name)}", "Send fewer")
    data = Dataset([c.schema for c in columns], [c.values for c in columns], outcome.schema, outcome.values, weights)
    class_weights = tree.class_weights
    if class_weights is not None:
        class_weights = np.append(class_weights, np.ones(classes - len(class_weights)))
    rules = class_weights, parameters.min_samples_leaf, parameters.category_discount
    return Subject(data, parameters.criterion, routed.table.summary(), routed.table.notices, record.excluded, *rules)


def _check_agrees(record: TreeRecord, options: ScanOptions) -> None:
    """The tree settles these. They may be repeated, as when the options of the fit are sent again."""
    agreements = {
        "target": fold_name(options.target or "") == fold_name(record.tree.target.name),
        "task": options.task in ("auto", record.tree.task),
        "criterion": options.criterion == record.parameters.criterion,
        "positive": {*map(label_text, options.positive or ())} == {*map(label_text, record.parameters.positive or ())},
    }
    refuse_options(options, [name for name, agrees in agreements.items() if not agrees], "unless it is the tree's own")


def _chosen(routed: Routed, options: ScanOptions) -> list[Column]:
    table = routed.table
    by_name = {table.match(column.name) or column.name: column for column in routed.columns.values()}
    wanted = set(by_name) if options.features is None else {table.find(name, "features") for name in options.features}
    if strangers := sorted(wanted - by_name.keys()):
        detail = f"{quote(strangers[0])} is no feature of the tree. {suggest(strangers[0], by_name)}"
        raise InvalidInput("unknown_column", detail)
    if not (wanted := wanted - {table.find(name, "ignore") for name in options.ignore}):
        raise InvalidInput("no_features", "No feature of the tree is left to scan. Send one, and don't ignore it.")
    return [column for name, column in by_name.items() if name in wanted]
