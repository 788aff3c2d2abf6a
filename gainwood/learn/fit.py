"""Fit a tree to a table, or take one in from a document."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from app.registry.stored import StoredTree
from app.requests.submission import Submission, refuse_options
from gainwood.errors import InvalidInput, counted
from gainwood.exports.document import from_document, to_document
from gainwood.exports.summary import TreeSummary, summarise
from gainwood.learn.base import Context, TableReply
from gainwood.learn.target import Prepared, TargetOptions, prepare
from gainwood.limits import Limits
from gainwood.notices import Notice, Notices
from gainwood.table.table import TableSummary
from gainwood.threads import parallel_map
from gainwood.tree import fit as fitting
from gainwood.tree.dataset import Dataset
from gainwood.tree.growth.grow import Growth
from gainwood.tree.model import Tree
from gainwood.tree.record import ClassTraining, ClassValidation, Parameters, TreeRecord, ValueValidation
from gainwood.tree.scores import ClassScores, ValueScores

_Whole = Annotated[int, Field(lt=2**31)]
_SIZE_OPTIONS = {"max_depth", "min_samples_split", "min_samples_leaf", "max_leaf_nodes"}
_SIZE_OPTIONS |= {"min_impurity_decrease", "ccp_alpha", "category_discount"}
_FEWEST_ROWS_TO_VALIDATE = 50
_FOLDS = 5


class FitOptions(TargetOptions):
    target: str = Field(description="The column to predict.")
    max_depth: _Whole | None = Field(None, ge=1)
    min_samples_split: _Whole = Field(2, ge=2, description="In rows, not weight.")
    min_samples_leaf: _Whole = Field(1, ge=1, description="In rows, not weight.")
    max_leaf_nodes: _Whole | None = Field(None, ge=2, description="The tree then grows best split first.")
    min_impurity_decrease: float = Field(0.0, ge=0, le=1e250)
    ccp_alpha: float = Field(0.0, ge=0, le=1e250, description="The price of a leaf in cost-complexity pruning.")
    category_discount: float = Field(
        0.0, ge=0, le=1e6, description="How many times a categorical split is charged what its levels gain by chance."
    )
    class_weight: Literal["balanced"] | None = Field(None, description="Steers splits and predictions, not shares.")
    prune: Literal["auto", "none", "cv", "cv_1se"] = Field(
        "auto", description="`auto` picks the size by cross-validation, unless a size option is set."
    )
    folds: _Whole | None = Field(None, ge=0, description="Default: 5, or 0 under 50 rows. 0 skips validation.")
    seed: int = Field(0, ge=0, lt=2**63, description="Decides which rows share a fold.")
    name: str | None = Field(None, max_length=200, description="Free text, for people.")


class FitReply(TableReply, TreeSummary):
    pass


@dataclass(frozen=True)
class NewTree:
    """Made ready where the work was done, so that the server has only to store it and reply."""

    stored: StoredTree
    document: bytes
    reply: bytes
    warnings: list[Notice]

    @classmethod
    def of(cls, record: TreeRecord, table: TableSummary | None, warnings: list[Notice]) -> "NewTree":
        summary, document = summarise(record), to_document(record)
        reply = FitReply(**dict(summary), table=table, warnings=warnings).to_json()
        return cls(StoredTree(record, summary.model_dump_json(), len(document)), document, reply, warnings)


def fit(submission: Submission, context: Context) -> NewTree:
    context.progress("reading", 0.0)
    options, prepared, table, notices = _read(submission, context.limits)
    data = prepared.data
    plan = _plan(options, data, context.limits, notices)
    context.limits.expect_effort(data.cells * fitting.count_trees(data, plan) * max(data.classes // 2, 1))
    fitted = fitting.fit(data, plan, lambda stage, done: context.progress(stage, 0.1 + 0.85 * done))
    context.progress("saving", 0.95)
    pairs = zip(data.schemas, data.columns, strict=True)
    tree = Tree(
        fitted.nodes,
        tuple(parallel_map(lambda pair: fitting.describe_feature(*pair), pairs, data.cells)),
        prepared.target,
        None if prepared.positive is None else tuple(prepared.positive),
        tuple(options.missing_values),
        fitted.class_weights,
        fitted.held_out.interval_scale if fitted.held_out else None,
    )
    _note_shape(tree, options, context.limits, notices)
    parameters = _parameters(options, prepared, plan, fitted)
    record = TreeRecord(tree, options.name, parameters, prepared.excluded, _training(tree), _validation(fitted, plan))
    return NewTree.of(record, table, list(notices))


def import_tree(submission: Submission, context: Context) -> NewTree:
    sent = from_document(submission.content())
    tree, limits, remedy = sent.tree, context.limits, "Import a smaller tree"
    limits.check_work("nodes", len(tree.nodes), "The tree", remedy)
    limits.check_work("classes", len(tree.classes), "The tree", remedy)
    limits.check_work("node_classes", tree.nodes.values.size, "The tree", remedy)
    limits.check_work("tree_depth", int(tree.nodes.depth.max()), "The tree", remedy)
    return NewTree.of(
        TreeRecord(tree, sent.name, sent.parameters, sent.excluded, sent.training, sent.validation), None, []
    )


def _read(submission: Submission, limits: Limits) -> tuple[FitOptions, Prepared, TableSummary, Notices]:
    """Apart from the fit, so that the cells' text is freed before the tree is grown."""
    options, sent = submission.open(FitOptions, limits)
    limits.check_work("folds", options.folds or 0, "The request")
    table = sent.read(options)
    return options, prepare(table, options, limits), table.summary(), table.notices


def _plan(options: FitOptions, data: Dataset, limits: Limits, notices: Notices) -> fitting.Plan:
    if not data.classes:
        refuse_options(options, ["class_weight"], "to regression")
    is_small, asks_to_prune = data.rows < _FEWEST_ROWS_TO_VALIDATE, options.prune in ("cv", "cv_1se")
    folds = options.folds
    if folds is None:
        folds = 0 if is_small and not asks_to_prune else min(_FOLDS, data.rows, limits.max_folds)
    if folds == 1 or folds > data.rows or (asks_to_prune and not folds):
        needs = f"prune={options.prune}" if asks_to_prune else "Cross-validation"
        detail = (
            f"{needs} needs folds from 2 to the number of rows, {data.rows:,}. Set folds, or prune=none and folds=0."
        )
        raise InvalidInput("invalid_option", detail)
    prune = options.prune
    if prune == "auto" and (is_small or _SIZE_OPTIONS & options.model_fields_set):
        prune = "none"
    elif prune == "auto" and not folds:
        prune = "none"
        notices.add("not_pruned", "With folds=0 no size can be chosen, so the tree is fully grown.")
    growth = Growth(
        max_depth=min(options.max_depth or limits.max_tree_depth, limits.max_tree_depth),
        max_nodes=limits.nodes_allowed(data.classes),
        min_samples_split=options.min_samples_split,
        min_samples_leaf=options.min_samples_leaf,
        max_leaf_nodes=options.max_leaf_nodes,
        min_impurity_decrease=options.min_impurity_decrease,
        category_discount=options.category_discount + 0.0,
    )
    criterion = options.criterion or ("gini" if data.classes else "squared_error")
    return fitting.Plan(criterion, growth, bool(options.class_weight), options.ccp_alpha, prune, folds, options.seed)


def _note_shape(tree: Tree, options: FitOptions, limits: Limits, notices: Notices) -> None:
    nodes, deepest = tree.nodes, limits.max_tree_depth
    if (options.max_depth or np.inf) > deepest and nodes.impurity[nodes.depth == deepest].any():
        notices.add("depth_limit", f"Growth stopped at depth {deepest}, the limit. Set a size option, or prune.")
    if len(nodes) == 1:
        why = "every row has the same target" if nodes.impurity[0] == 0 else "no split was allowed, or held up"
        notices.add(
            "single_leaf", f"The tree gives every row the same answer: {why} ({counted(nodes.rows[0], 'row')})."
        )


def _parameters(options: FitOptions, prepared: Prepared, plan: fitting.Plan, fitted: fitting.Fitted) -> Parameters:
    return Parameters(
        criterion=plan.criterion,
        weight=prepared.weight,
        positive=prepared.positive,
        class_weight=options.class_weight,
        missing_values=options.missing_values,
        max_depth=options.max_depth,
        min_samples_split=options.min_samples_split,
        min_samples_leaf=fitted.growth.min_samples_leaf,
        max_leaf_nodes=options.max_leaf_nodes,
        min_impurity_decrease=options.min_impurity_decrease + 0.0,
        ccp_alpha=fitted.ccp_alpha + 0.0,
        category_discount=fitted.growth.category_discount,
        prune="cv" if plan.prune == "auto" else plan.prune,
        folds=plan.folds,
        seed=plan.seed,
    )


def _training(tree: Tree) -> ClassTraining | ValueScores:
    nodes, leaves = tree.nodes, tree.nodes.leaves
    if tree.classes:
        return ClassTraining(float(nodes.values[leaves, tree.winners[leaves]].sum() / nodes.values[leaves].sum()))
    error = float(np.average(nodes.impurity[leaves], weights=nodes.weight[leaves]))
    return ValueScores(error**0.5, 1 - error / float(nodes.impurity[0]) if nodes.impurity[0] else None)


def _validation(fitted: fitting.Fitted, plan: fitting.Plan) -> ClassValidation | ValueValidation | None:
    if (held_out := fitted.held_out) is None:
        return None
    common: dict[str, Any] = vars(held_out.scores) | {
        "folds": plan.folds,
        "baseline": held_out.baseline,
        "sizes": held_out.sizes,
    }
    if isinstance(held_out.scores, ClassScores):
        return ClassValidation(**common, metric="balanced_brier_plus_error" if plan.balanced else "brier_plus_error")
    return ValueValidation(**common, metric="mse")
