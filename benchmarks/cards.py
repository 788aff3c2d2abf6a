"""Additive models for the accuracy benchmark. Each gives its predictions, and how many numbers it is made of.

A number is a cut, a point's value or an effect. The names of categories aren't counted.
"""

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LinearRegression, LogisticRegression

from gainwood.arrays import Floats
from gainwood.library.fitted import Tree
from gainwood.model.families import Task

_FRACTION = 0.25


def numbers_in(tree: Tree) -> int:
    """The base and the limits, each factor's figures, and the exceptions with a cut for each split above them."""
    card = tree.scorecard()
    numbers = 1 + (card.low is not None) + (card.high is not None) + tree.summary.leaves - 1
    for factor in card.factors:
        numbers += 2 * len(factor.points or ()) + len(factor.tiers or ()) + bool(factor.other) + bool(factor.missing)
    return numbers + sum(bool(each.effect) + 2 * len(each.points or ()) for each in card.exceptions)


def ebm(training: pd.DataFrame, test: pd.DataFrame, task: Task) -> tuple[Floats, float]:
    """interpret's explainable boosting machine."""
    kind = ExplainableBoostingRegressor if task == "regression" else ExplainableBoostingClassifier
    model = kind(outer_bags=2, interactions=10, n_jobs=1, random_state=0)
    model.fit(_features(training), training.iloc[:, -1].astype(float if task == "regression" else int))
    new = _features(test)
    cuts = sum(len(bins) for levels in model.bins_ for bins in levels if isinstance(bins, np.ndarray))
    effects = sum(np.count_nonzero(scores) for scores in model.term_scores_)
    return model.predict(new) if task == "regression" else model.predict_proba(new)[:, 1], 1 + cuts + int(effects)


def binned(training: pd.DataFrame, test: pd.DataFrame, task: Task) -> tuple[Floats, float]:
    """optbinning's scorecard: a regression on each column's best bins."""
    x = _features(training)
    texts = list(x.select_dtypes(exclude="number"))
    regression = LinearRegression() if task == "regression" else LogisticRegression(max_iter=1000)
    model = Scorecard(BinningProcess(list(x), categorical_variables=texts), regression)
    # It takes a target of whole numbers for classes, so an amount is shifted by a fraction and back.
    y = training.iloc[:, -1] + _FRACTION if task == "regression" else training.iloc[:, -1].astype(int)
    model.fit(x, y, metric_missing="empirical")
    new = _features(test)
    bins = model.table("detailed")
    cuts = sum(len(model.binning_process_.get_binned_variable(name).splits) for name in x if name not in texts)
    effects = np.count_nonzero((bins["Count"] > 0) & (bins["Points"] != 0))
    predicted = model.predict(new) - _FRACTION if task == "regression" else model.predict_proba(new)[:, 1]
    return predicted, 1 + cuts + int(effects)


def _features(rows: pd.DataFrame) -> pd.DataFrame:
    """All but the target, as numbers or as objects, which both peers can read."""
    x = rows.iloc[:, :-1]
    return x.astype(dict.fromkeys(x.select_dtypes("bool"), int)).astype(
        dict.fromkeys(x.select_dtypes(exclude=["number", "bool"]), object)
    )
