"""Formula trees, with their cross-validation, against five folds of gradient boosting."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import gainwood
from benchmarks.results import Comparison, in_turn
from benchmarks.tables import Sample
from gainwood.library.fitted import Tree

_FOLDS = 5


def formula_tree(sample: Sample) -> Tree:
    return gainwood.fit(sample.columns() | {"y": sample.y}, target="y", leaf_model="linear")


def boosted_folds(sample: Sample) -> Any:
    """Fit five folds, and return the last one's model."""
    kind = HistGradientBoostingRegressor if sample.is_regression else HistGradientBoostingClassifier
    part = np.arange(len(sample.y)) % _FOLDS
    return [kind(random_state=0).fit(sample.x[part != fold], sample.y[part != fold]) for fold in range(_FOLDS)][-1]


def against_boosting() -> Iterator[Comparison]:
    for rows in (4_000, 100_000, 1_000_000):
        for task in ("two classes", "regression"):
            sample = Sample.draw(rows, is_regression=task == "regression")
            new = Sample.draw(100_000, is_regression=sample.is_regression, seed=1)
            ours, theirs = in_turn(partial(formula_tree, sample), partial(boosted_folds, sample))
            our_score = new.score(ours.result.predict(new.columns()).predictions)
            check = f"{our_score:.3f} and {new.score(theirs.result.predict(new.x)):.3f} on new rows"
            work = f"Formula tree of {rows:,} × 20, {task}, with cross-validation"
            yield Comparison(work, "Five folds of boosting", ours.seconds, theirs.seconds, at_most=1, check=check)
