"""Choosing among learners, on no more folds than it takes to tell them apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gainwood.fitting.learner import Learner, Trial
from gainwood.fitting.validation.folds import Fold, cross_validate
from gainwood.fitting.validation.yardsticks import Yardstick
from gainwood.progress import Progress, portion

_FEWEST_ROWS = 500  # tested, before any learner is given up
_ENOUGH_ROWS = 3_000  # learners that so many can't tell apart are as good as each other
_STANDARD_ERRORS = 3.0


class Winner(NamedTuple):
    learner: Learner[Any]
    trials: list[Trial]  # on every fold
    of_baseline: list[Trial]  # the first learner's, if that ran on every fold too


def race(learners: Sequence[Learner[Any]], folds: list[Fold], progress: Progress) -> Winner:
    """The first wins a tie."""
    cells = learners[0].cells_per_fold
    runs = [learner.trial for learner in learners]
    trials: list[list[Trial]] = [[] for _ in learners]
    done = 0
    while done < len(folds) and not (done and _is_decided(learners, trials)):
        heat = folds[done : done + 1] if learners[0].can_race and len(learners) == 2 else folds
        share = portion(progress, done / len(folds), (done + len(heat)) / len(folds))
        trials = [own + new for own, new in zip(trials, cross_validate(runs, heat, cells, share), strict=True)]
        done += len(heat)
    best = int(np.argmin([learner.lowest_error(own) for learner, own in zip(learners, trials, strict=True)]))
    (rest,) = cross_validate([runs[best]], folds[done:], cells, portion(progress, done / len(folds), 1))
    return Winner(learners[best], trials[best] + rest, trials[best] + rest if rest else trials[0])


def _is_decided(learners: Sequence[Learner[Any]], trials: list[list[Trial]]) -> bool:
    """Whether two learners differ beyond chance on the rows tested so far, or those are many."""
    yardstick = Yardstick(learners[0].data, learners[0].plan.estimate)
    size = learners[0].full_size
    first, second = (
        np.concatenate([yardstick.losses(trial.tested_at(size).answers, trial.test.rows) for trial in own])
        for own in trials
    )
    weights = np.concatenate([trial.test.weights for trial in trials[0]])
    differences = weights / weights.max() * (first - second)
    is_clear = abs(differences.mean()) > _STANDARD_ERRORS * differences.std() / len(differences) ** 0.5
    return len(differences) >= (_FEWEST_ROWS if is_clear else _ENOUGH_ROWS)
