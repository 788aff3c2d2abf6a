"""Tables of awkward shapes: weights with entropy, hundreds of classes, and thousands of levels."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import gainwood
from benchmarks.results import Comparison, Figure, in_turn
from benchmarks.scaling import Work, seconds_and_peaks
from benchmarks.tables import Sample
from gainwood.arrays import Floats

_LEVELS = 9_000


def shapes() -> Iterator[Comparison | Figure]:
    yield _weighted_entropy()
    for rows, most in ((3_000, 5), (30_000, 50)):
        (timed,) = in_turn(partial(gainwood.fit, _labels_by_shop(rows), "y"))
        yield Figure(f"Default fit of {rows:,} rows, 600 classes and 1,000 categories", timed.seconds, at_most=most)
    (_, ordered), (_, plain) = seconds_and_peaks(partial(_many_levels, True), partial(_many_levels, False))
    yield Comparison(
        f"Peak memory of a fit of 100,000 rows on {_LEVELS:,} ordered levels",
        "The same as numbers",
        ordered,
        plain,
        "MB",
        at_most=2,
    )


def weighted_classes() -> tuple[Floats, dict[str, Any]]:
    """The features, and a table of them with ten classes `y` and weights `w`."""
    sample = Sample.draw(300_000)
    random = np.random.default_rng(0)
    score = sample.x[:, :5].sum(axis=1) + random.normal(size=len(sample.x))
    classes = np.searchsorted(np.quantile(score, np.arange(1, 10) / 10), score)
    weights = random.uniform(0.5, 2, len(classes))
    return sample.x, sample.columns() | {"y": classes, "w": weights}


def _weighted_entropy() -> Comparison:
    x, table = weighted_classes()
    classes, weights = table["y"], table["w"]
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=8)
    ours, theirs = in_turn(
        partial(gainwood.fit, table, "y", weight="w", criterion="entropy", max_depth=8, folds=0),
        partial(peer.fit, x, classes, weights),
    )
    scores = f"{ours.result.summary.training.accuracy:.3f} and {peer.score(x, classes, weights):.3f}"
    check = f"{scores}; {ours.result.summary.leaves} and {peer.get_n_leaves()} leaves"
    work = "Fit 300,000 × 20, ten classes, weighted, entropy, depth 8"
    return Comparison(work, "scikit-learn", ours.seconds, theirs.seconds, at_least=15, check=check)


def _labels_by_shop(rows: int) -> dict[str, object]:
    random = np.random.default_rng(0)
    shops = [f"s{number}" for number in random.integers(1000, size=rows)]
    return {
        "shop": shops,
        "x": random.normal(size=rows),
        "y": [f"c{label}" for label in random.integers(600, size=rows)],
    }


def _many_levels(is_ordered: bool) -> Work:
    random = np.random.default_rng(0)
    levels = random.integers(_LEVELS, size=100_000)
    table = {"level": levels, "y": np.sin(levels / 100) + random.normal(size=len(levels))}
    return partial(gainwood.fit, table, "y", ordered={"level": range(_LEVELS)} if is_ordered else None)
