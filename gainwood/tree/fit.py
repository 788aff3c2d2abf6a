"""From a dataset to the tree of the right size, with an honest measure of it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.table.schema import ColumnSchema
from gainwood.threads import parallel_map
from gainwood.tree.dataset import Criterion, Dataset
from gainwood.tree.growth.grow import Growth, grow
from gainwood.tree.growth.prune import KEEP_ALL, PruningPath
from gainwood.tree.growth.search import Search
from gainwood.tree.model import Feature
from gainwood.tree.nodes import Nodes
from gainwood.tree.scores import ClassScores, ValueScores
from gainwood.tree.validate import CrossValidation, Fold, deal_folds

Progress = Callable[[str, float], None]

_LEAF_SIZES = (1, 5, 20)
_LEAF_SIZE_OF_LARGE_TABLES = 5  # there the choice matters little, and each candidate costs a round of folds
_LARGE_TABLE_ROWS = 50_000
_DEALS_OF_SMALL_TABLES = 4  # there one deal of folds is too noisy to choose by, and more cost little
_SMALL_TABLE_ROWS, _SMALL_TABLE_CELLS = 5_000, 200_000
_CATEGORY_DISCOUNT = 1.0
_MOST_CELLS_FOR_PARALLEL_FOLDS = 5_000_000  # each fold at work holds its own sorted copy of the table
_MOST_SIZES = 50
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Plan:
    criterion: Criterion
    growth: Growth
    balanced: bool = False
    ccp_alpha: float = 0.0
    prune: Literal["none", "cv", "cv_1se", "auto"] = "none"
    folds: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Size:
    leaves: int
    error: float
    standard_error: float


@dataclass(frozen=True)
class HeldOut:
    scores: ClassScores | ValueScores
    baseline: ClassScores | ValueScores
    sizes: list[Size]
    interval_scale: float | None


@dataclass(frozen=True)
class Fitted:
    nodes: Nodes
    growth: Growth
    ccp_alpha: float
    class_weights: Floats | None
    held_out: HeldOut | None = None


def fit(data: Dataset, plan: Plan, progress: Progress = lambda stage, done: None) -> Fitted:
    progress("sorting", 0.0)
    # Whole counts add up the same in any order; nothing else does.
    if plan.folds or plan.balanced or data.weight is not None or not data.classes:
        data = data.in_canonical_order()
    class_weights = balanced_weights(data) if plan.balanced else None
    search = Search.of(data, plan.criterion, class_weights)
    alpha = plan.ccp_alpha or KEEP_ALL
    if not plan.folds:
        grown = grow(search, plan.growth, lambda done: progress("growing", done))
        nodes = PruningPath.of(grown).at(alpha) if plan.ccp_alpha else grown.nodes
        return Fitted(nodes, plan.growth, plan.ccp_alpha, class_weights)

    share = 1 / count_trees(data, plan)
    trials = _cross_validate(search, plan, lambda trees: progress("validating", trees * share))
    trial = min(trials, key=CrossValidation.lowest_error)
    path = PruningPath.of(grow(search, trial.growth, lambda done: progress("growing", 1 - share + done * share)))

    leaves, alphas = path.sizes(alpha)
    errors, standard_errors = trial.errors(alphas)
    chosen = len(alphas) - 1
    if plan.prune != "none":
        best = int(errors.argmin())
        slack = standard_errors[best] if plan.prune == "cv_1se" else errors[0] * 1e-12
        chosen = int(np.argmax(errors <= errors[best] + slack))
        alpha = float(alphas[chosen])
    sizes = [Size(int(leaves[i]), float(errors[i]), float(standard_errors[i])) for i in _shown(len(alphas), chosen)]
    held_out = HeldOut(trial.scores(alpha), trial.scores(np.inf), sizes, trial.interval_scale(alpha))
    ccp_alpha = float(np.clip(alpha, 0, max(2 * path.strength[0], plan.ccp_alpha)))
    return Fitted(path.at(alpha), trial.growth, ccp_alpha, class_weights, held_out)


def balanced_weights(data: Dataset) -> Floats:
    totals = np.bincount(data.labels, data.weights, data.classes)
    weights: Floats = np.divide(totals.mean(), totals, out=np.ones(data.classes), where=totals > 0)
    return weights


def count_trees(data: Dataset, plan: Plan) -> int:
    """How many trees the fit grows, the final one included."""
    return len(_candidates(data, plan)) * _deals(data) * plan.folds + 1


def _deals(data: Dataset) -> int:
    is_small = data.rows <= _SMALL_TABLE_ROWS and data.cells <= _SMALL_TABLE_CELLS
    return _DEALS_OF_SMALL_TABLES if is_small else 1


def _candidates(data: Dataset, plan: Plan) -> list[Growth]:
    """Largest leaves first, which wins a tie. None is so small that the tree could pass the limit on nodes."""
    growth = plan.growth
    if plan.prune != "auto":
        return [growth]
    smallest = -(-2 * data.rows // (growth.max_nodes + 1))
    sizes = _LEAF_SIZES if data.rows <= _LARGE_TABLE_ROWS else (_LEAF_SIZE_OF_LARGE_TABLES,)
    allowed = sorted({max(size, smallest) for size in sizes}, reverse=True)
    return [replace(growth, min_samples_leaf=size, category_discount=_CATEGORY_DISCOUNT) for size in allowed]


def _cross_validate(search: Search, plan: Plan, progress: Callable[[float], None]) -> list[CrossValidation]:
    data, random = search.data, np.random.default_rng(plan.seed)
    candidates = _candidates(data, plan)
    deals = [deal_folds(data, plan.folds, random) for _ in range(_deals(data))]
    tasks = list(itertools.product(candidates, deals, range(plan.folds)))
    done = np.zeros(len(tasks))

    def grow_fold(task: int) -> Fold:
        def report(share: float) -> None:
            done[task] = share
            progress(float(done.sum()))

        growth, fold_of_row, fold = tasks[task]
        return Fold.grow(search, fold_of_row == fold, growth, report)

    cells = data.cells if data.cells <= _MOST_CELLS_FOR_PARALLEL_FOLDS else 0
    folds, each = parallel_map(grow_fold, range(len(tasks)), cells), len(deals) * plan.folds
    return [CrossValidation(search, growth, folds[i * each : (i + 1) * each]) for i, growth in enumerate(candidates)]


def _shown(count: int, chosen: int) -> Ints:
    """At most 50 sizes, denser among the small ones, with the chosen size among them."""
    if count <= _MOST_SIZES:
        return np.arange(count)
    return np.union1d(np.rint(np.geomspace(1, count, _MOST_SIZES - 1)).astype(int) - 1, [chosen])


def describe_feature(schema: ColumnSchema, column: Floats) -> Feature:
    low, high = float(np.fmin.reduce(column)), float(np.fmax.reduce(column))
    if schema.type == "categorical" or np.isnan(low):
        return Feature(schema)
    if schema.type == "date":
        return Feature(schema, low, high)
    with np.errstate(over="ignore"):
        for decimals in range(_MOST_DECIMALS + 1):
            if not any((np.abs(np.round(part, decimals) - part) > 0).any() for part in (column[:100], column)):
                return Feature(schema, low, high, decimals)
    # Measured values that run on: about a thousand steps across the range.
    return Feature(schema, low, high, max(1, 3 - int(np.log10(high / 2 - low / 2 or 1))))
