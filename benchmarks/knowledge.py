"""What it costs to keep directions and orders, and to check a table for what would flatter its score."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

import gainwood
from benchmarks.fitting import SCIKIT_LEARN
from benchmarks.results import Comparison, in_turn
from benchmarks.tables import Sample
from gainwood.fitting.driver import fit
from gainwood.fitting.options import Plan
from gainwood.limits import Limits
from gainwood.model.nodes import Nodes

_LEVELS = 40
_CHECKS = (
    "gainwood.usecases.fit.with_copies_together",
    "gainwood.usecases.fit.note_leaks",
    "gainwood.usecases.fit.find_clusters",
    "gainwood.usecases.preparing.target.note_outlying_targets",
    "gainwood.usecases.preparing.target.note_repeated_identifiers",
)


def _directed_tree(sample: Sample, directions: list[int], plan: Plan) -> Nodes:
    data = replace(sample.dataset(), direction_by_name=dict(zip(sample.names, directions, strict=True)))
    return fit(data, "squared_error", plan, Limits()).nodes


def directions() -> Iterator[Comparison]:
    sample = Sample.draw(200_000, is_regression=True)
    new = Sample.draw(100_000, is_regression=True, seed=1)
    signs = [1, 0, 0, 1, 0, -1] + [0] * 14
    for label, size in (("depth 8", {"max_depth": 8}), ("leaves of 20 rows", {"min_samples_leaf": 20})):
        peer = DecisionTreeRegressor(monotonic_cst=signs, random_state=0, **size)
        plan = Plan.model_validate(size | {"prune": "none"})
        ours, theirs = in_turn(partial(_directed_tree, sample, signs, plan), partial(peer.fit, sample.x, sample.y))
        guess = ours.result.answers[ours.result.find_leaves(list(new.x.T), len(new.y)), 0]
        check = f"{new.score(guess):.3f} and {new.score(peer.predict(new.x)):.3f} on new rows"
        work = f"Fit 200,000 × 20, regression with three directions, {label}"
        yield Comparison(work, SCIKIT_LEARN, ours.seconds, theirs.seconds, at_least=10, check=check)


def orders() -> Iterator[Comparison]:
    sample = Sample.draw(1_000_000, few_values=True)
    ranks = {name: np.clip(4 * x + _LEVELS // 2, 0, _LEVELS - 1) for name, x in sample.columns().items()}
    as_numbers = replace(sample.dataset(), columns=list(ranks.values()))
    levels = tuple(range(_LEVELS))
    schemas = [replace(one, type="categorical", categories=levels, is_ordered=True) for one in as_numbers.schemas]
    plan = Plan(max_depth=8, prune="none")
    sides = (replace(as_numbers, schemas=schemas), as_numbers)
    ours, theirs = in_turn(*(partial(fit, data, "gini", plan, Limits()) for data in sides))
    work = f"Fit 1,000,000 × 20 ordered columns of {_LEVELS} levels, depth 8"
    yield Comparison(work, "The same as numbers", ours.seconds, theirs.seconds, at_most=1.1)


def _fit_unchecked(frame: pd.DataFrame) -> None:
    """A default fit, with each of the checks switched off."""
    with ExitStack() as patches:
        for check in _CHECKS:
            patches.enter_context(patch(check, return_value=None))
        gainwood.fit(frame, "y")


def checks() -> Iterator[Comparison]:
    """The table sets off three of the checks, which is when they cost most."""
    for rows in (4_000, 100_000):
        sample = Sample.draw(rows * 9 // 10, is_regression=True)
        once = pd.DataFrame(sample.columns() | {"y": sample.y, "leak": sample.y.round(1)})
        once["patient_id"] = np.arange(len(once)) // 4
        frame = pd.concat([once, once[: rows // 10]])
        ours, unchecked = in_turn(partial(gainwood.fit, frame, "y"), partial(_fit_unchecked, frame))
        raised = {notice.code for notice in ours.result.warnings}
        if not raised >= {"repeated_rows", "repeated_identifier", "possible_leak"}:
            raise AssertionError(f"The checks gave only {raised}")
        work = f"Default fit of {rows:,} × 22 with copies, a repeating id and a leak"
        yield Comparison(work, "With no checks", ours.seconds, unchecked.seconds, at_most=1.25)
