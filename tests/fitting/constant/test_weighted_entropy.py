"""Weighted entropy passes over whole blocks of rows. On tables of many blocks, it must still find every best cut."""

import numpy as np
import pytest
from scipy.special import xlogy

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

ROWS = 1500


def bits(weights):
    """Weight times entropy, for each line of class weights."""
    return (xlogy(weights.sum(-1), weights.sum(-1)) - xlogy(weights, weights).sum(-1)) / np.log(2)


def least_bits(values, weights, cases, min_leaf):
    """What the best cut of one column leaves, with its missing values on either side."""
    goes_left = values <= np.unique(values[~np.isnan(values)])[:, None]
    goes_left = np.vstack([goes_left, goes_left | np.isnan(values)])
    is_allowed = np.minimum(goes_left @ cases, ~goes_left @ cases) >= min_leaf
    return (bits(goes_left @ weights) + bits(~goes_left @ weights))[is_allowed].min()


@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("signal", [0, 0.2, 3])
@pytest.mark.parametrize("spread, min_leaf, frequency", [(0.3, 1, None), (4, 1, None), (1, 900, "n")])
def test_the_best_cut_is_found(classes, signal, spread, min_leaf, frequency):
    random = np.random.default_rng(classes)
    x = random.normal(size=(4, ROWS))
    y = (signal * x.sum(axis=0) + random.normal(size=ROWS)).argsort().argsort() * classes // ROWS
    x[1] = x[1].round()
    x[2, ::5] = np.nan
    cases = random.integers(1, 4, ROWS) if frequency else np.ones(ROWS)
    w = random.lognormal(0, spread, ROWS)
    weights = np.eye(classes)[y] * (w * cases)[:, None]
    table = dict(zip("abcd", x, strict=True)) | {"y": y.astype(str), "w": w, "n": cases}
    options = {"weight": "w", "frequency": frequency, "min_samples_leaf": min_leaf, "max_depth": 1, "folds": 0}
    least = {name: least_bits(table[name], weights, cases, min_leaf) for name in "abcd"}
    for features in ("abcd", *"abcd"):
        tree = gainwood.fit(
            table, "y", features=list(features), task="classification", criterion="entropy", prune="none", **options
        )
        found = sum(node.weight * node.impurity for node in tree.nodes()[1:])
        assert found == pytest.approx(min(least[name] for name in features), rel=1e-9)
