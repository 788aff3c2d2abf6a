"""Compile the kernels, or load them from their cache, so that no later call waits for it."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gainwood.compiler import cache_folder
from gainwood.cuts.bands import BandRules, best_bands
from gainwood.cuts.bootstrap import bootstrap_thresholds
from gainwood.cuts.chance import Chance
from gainwood.cuts.scanner import Scanner
from gainwood.fitting.constant.kernels.categories import best_categories
from gainwood.fitting.constant.kernels.entries import count_classes
from gainwood.fitting.constant.kernels.thresholds import best_threshold
from gainwood.fitting.constant.search import Search
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.driver import fit
from gainwood.fitting.options import Plan
from gainwood.limits import Limits
from gainwood.model.formulas import Calculator, Formulas
from gainwood.model.kernels.walks import split_strengths
from gainwood.model.nodes import Nodes
from gainwood.model.zoning import Zoning
from gainwood.table.schema import ColumnSchema

_NUMBERS = np.arange(24.0)


def warm_up() -> None:
    """Run every kernel once, in this process."""
    for step in (warm_up_predictions, _trees, _scans, _formulas):
        step()
    _mark_of_completion().touch()


def warm_up_for_serving(niceness: int = 10) -> list["subprocess.Popen[bytes]"]:
    """Return as soon as plain trees can be fitted, and any tree can answer.

    If nothing is compiled yet, other processes share that work, and those that are returned go on to do the rest.
    """
    if _mark_of_completion().exists():
        warm_up()
        return []
    categories = _in_another_process(_categories)
    formulas = _in_another_process(_formulas, niceness)
    _thresholds()
    warm_up_predictions()
    categories.wait()
    _trees()
    return [formulas, _in_another_process(warm_up, niceness)]


def _mark_of_completion() -> Path:
    return cache_folder() / "complete"


def _in_another_process(step: Callable[[], None], niceness: int = 0) -> "subprocess.Popen[bytes]":
    """Start a step, which leaves its kernels in the cache. It is quiet, since this process says what is going on."""
    code = (
        f"import logging, os; os.nice({niceness}); logging.disable(); import gainwood.warm_up as w; w.{step.__name__}()"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.Popen([sys.executable, "-P", "-c", code], env=environment, stdin=subprocess.DEVNULL)


def _table() -> Dataset:
    """Every criterion has the same argument types, so one small table reaches them all."""
    schemas = [ColumnSchema("a", "categorical", ("x", "y", "z")), ColumnSchema("b", "numeric")]
    return Dataset(schemas, [_NUMBERS % 3, _NUMBERS], ColumnSchema("y", "numeric"), _NUMBERS % 3 * 9 + _NUMBERS)


def _categories() -> None:
    search = Search.of(_table(), "squared_error")
    best_categories(search.problem, search.workspace(len(_NUMBERS)), search.root(), search.problem.entries[0])


def _thresholds() -> None:
    """With pruning, which evens this step with the last."""
    split_strengths(np.array([-1]), np.zeros(1), np.array([0]))
    search = Search.of(_table(), "squared_error")
    best_threshold(search.problem, search.workspace(len(_NUMBERS)), search.root(), search.problem.entries[1], 0.0, 0)


def _trees() -> None:
    for most_leaves in (None, 4):
        fit(_table(), "squared_error", Plan(max_leaf_nodes=most_leaves, prune="cv", folds=2), Limits())


def _formulas() -> None:
    """Scorecards have no kernels besides these."""
    with_gaps = replace(_table(), columns=[_NUMBERS % 3, np.where(_NUMBERS % 5, _NUMBERS, np.nan)])
    fit(with_gaps, "squared_error", Plan(leaf_model="linear", min_samples_leaf=3, max_leaf_nodes=2, folds=2), Limits())


def _scans() -> None:
    """With directions, which trees may have too."""
    data = _table()
    fit(replace(data, direction_by_name={"b": 1}), "squared_error", Plan(prune="none"), Limits())
    search = Search.of(data, "squared_error")
    for feature in range(len(data.columns)):
        Scanner(search, search.root(), "squared_error", feature).scan(5)
    for directions in ({}, {"b": 1}):
        directed = replace(search, data=replace(data, direction_by_name=directions))
        best_bands(directed, 1, "squared_error", BandRules(most=3, least_share=0))
    count_classes(np.zeros(1, dtype=np.int64), np.arange(2), np.zeros((1, 1)))
    Chance.of(search, 1, 1, 0, lambda: None)
    bootstrap_thresholds(search, 1, None, 1, 0, lambda: None)


def warm_up_predictions() -> None:
    """Run only the kernels that answer for rows, for a process that fits none."""
    none = np.array([-1])
    leaf = Nodes(
        kind=np.zeros(1, dtype=np.int8),
        feature=none,
        right=none,
        threshold=np.zeros(1),
        missing_left=np.zeros(1, dtype=bool),
        code_starts=np.zeros(2, dtype=np.int64),
        codes=none[:0],
        rows=np.ones(1, dtype=np.int64),
        weight=np.ones(1),
        impurity=np.zeros(1),
        values=np.zeros((1, 1)),
    )
    zero = np.zeros(1)
    formulas = Formulas((), zero, np.zeros((1, 0)), zero, zero, np.zeros((1, 0)), zero, zero[:0])
    block = np.zeros((1, 1))
    Calculator(formulas, []).totals(block, leaf.walk(block))
    Zoning(centres=np.zeros((2, 1))).by_centres(np.zeros((2, 1)))


if __name__ == "__main__":
    sys.exit(sum(abs(helper.wait()) for helper in warm_up_for_serving(niceness=0)))
