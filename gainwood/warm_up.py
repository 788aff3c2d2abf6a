"""Compile the kernels, or load them from their cache, so that no later call waits for it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from gainwood.compiler import stop_interpreting
from gainwood.compiler.folder import cache_folder
from gainwood.cuts.bands import BandRules, best_bands
from gainwood.cuts.bootstrap import bootstrap_thresholds
from gainwood.cuts.chance import Chance
from gainwood.cuts.scanner import Scanner
from gainwood.fitting.constant.kernels.entries import count_classes
from gainwood.fitting.constant.search import Search
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.driver import fit
from gainwood.fitting.options import Plan
from gainwood.fitting.scorecard.kernels.knots import best_knots
from gainwood.limits import Limits
from gainwood.model.formulas import Calculator, Formulas
from gainwood.model.nodes import Nodes
from gainwood.model.zoning import Zoning
from gainwood.table.cells.plain import decimal_places
from gainwood.table.schema import ColumnSchema

_NUMBERS = np.arange(24.0)


def warm_up() -> None:
    """Run every kernel once as machine code, in this process."""
    stop_interpreting()
    for step in (_predictions, _trees, _scans, _formulas):
        step()
    _mark_of_completion().touch()


def warm_up_predictions() -> None:
    """Load the kernels that answer for rows, for a process that fits none. Until they are compiled, Python will do."""
    if is_compiled():
        stop_interpreting()
        _predictions()


def is_compiled() -> bool:
    """Whether every kernel is in the cache."""
    return _mark_of_completion().exists()


def _mark_of_completion() -> Path:
    return cache_folder() / "complete"


def _table() -> Dataset:
    """Every criterion has the same argument types, so one small table reaches them all."""
    schemas = [ColumnSchema("a", "categorical", ("x", "y", "z")), ColumnSchema("b", "numeric")]
    return Dataset(schemas, [_NUMBERS % 3, _NUMBERS], ColumnSchema("y", "numeric"), _NUMBERS % 3 * 9 + _NUMBERS)


def _trees() -> None:
    for most_leaves in (None, 4):
        fit(_table(), "squared_error", Plan(max_leaf_nodes=most_leaves, prune="cv", folds=2), Limits())


def _formulas() -> None:
    with_gaps = replace(_table(), columns=[_NUMBERS % 3, np.where(_NUMBERS % 5, _NUMBERS, np.nan)])
    fit(with_gaps, "squared_error", Plan(leaf_model="linear", min_samples_leaf=3, max_leaf_nodes=2, folds=2), Limits())
    best_knots(np.ones(1), np.ones((1, 1)), np.arange(2.0), np.arange(2.0), 0, 1.0)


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


def _predictions() -> None:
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
    decimal_places(pa.array(["1.5"]))


if __name__ == "__main__":
    warm_up()
