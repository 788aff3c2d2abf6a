"""A kernel that runs as plain Python gives what its machine code gives, bit for bit."""

import math
import pickle
from copy import deepcopy

import numpy as np
import pytest

import gainwood
from gainwood import compiler
from gainwood.compiler import Kernel
from gainwood.model.zoning import Zoning
from tests.support.tables import mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

ROWS = 90


def bits(value):
    """Records are taken field by field, since the padding between those is arbitrary."""
    if isinstance(value, tuple):
        return type(value), [bits(each) for each in value]
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [bits(value[name]) for name in value.dtype.names]
    return (value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else pickle.dumps(value)


@pytest.fixture
def compared(monkeypatch):
    """Runs each kernel that may be interpreted both ways, and compares all that they write. Holds their names."""
    names = set()

    def call(kernel, *arguments):
        if not kernel.is_interpretable:
            return kernel.compiled(*arguments)
        copies = deepcopy(arguments)
        interpreted, compiled = kernel._interpret(copies, {}), kernel.compiled(*arguments)
        assert bits((interpreted, copies)) == bits((compiled, arguments)), kernel.__name__
        names.add(kernel.__name__)
        return compiled

    monkeypatch.setattr(Kernel, "__call__", call)
    monkeypatch.setattr(compiler, "_SECONDS_WORTH_COMPILING", math.inf)
    return names


def table(classes):
    random = np.random.default_rng(classes)
    extremes = random.choice([-1e300, -1.0, -0.0, 0.0, 5e-324, 1.0, 1 + 2e-16, 1e300], ROWS)
    streets = [f"street {row % 15}" for row in range(ROWS)]
    more = {"extreme": extremes, "street": streets, "w": random.lognormal(0, 3, ROWS), "n": random.integers(1, 4, ROWS)}
    return mixed(classes, ROWS, classes) | more


@pytest.mark.parametrize("weights", [{}, {"weight": "w"}, {"frequency": "n"}])
@pytest.mark.parametrize("classes, criterion", [(0, "squared_error"), (2, "gini"), (2, "entropy"), (3, "entropy")])
def test_trees(compared, classes, criterion, weights):
    gainwood.fit(table(classes), "y", criterion=criterion, prune="none", folds=0, **weights)
    assert compared >= {"sort_column", "describe", "grow_subtree", "sum_classes", "list_left_codes", "link"}


def test_many_classes(compared):
    gainwood.fit(table(40), "y", task="classification", criterion="gini", max_depth=1, folds=0)
    assert "grow_subtree" in compared


def test_folds_directions_and_a_limit_on_leaves(compared):
    gainwood.fit(table(0), "y", features=["rooms", "town"], increasing="rooms", max_leaf_nodes=4, folds=2, prune="cv")
    assert compared >= {"open_node", "search_features", "choose_feature", "mark_sides", "partition_features"}
    assert compared >= {"keep_rows", "split_strengths", "sum_losses", "hold_answers", "varies_below", "find_leaves"}


def test_scans(compared):
    gainwood.scan(table(2), "y", weight="w")
    assert compared >= {"best_cut", "count_present"}


@pytest.mark.parametrize("leaf_model", ["linear", "scorecard"])
def test_formulas(compared, leaf_model):
    gainwood.fit(mixed(1, 300, 0), "y", leaf_model=leaf_model, folds=0).predict(table(0))
    assert "add_up" in compared


def test_zones(compared):
    centres, points = np.random.default_rng(0).random((2, 2, 20))
    points[0, 0] = np.nan
    Zoning(centres=centres[:, centres[0].argsort()]).by_centres(points)
    assert "find_nearest" in compared
