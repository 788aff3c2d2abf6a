"""The learner of formula trees: grow stage by stage, and stop at a step."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.fitting.formulas.freeze import freeze
from gainwood.fitting.formulas.grow import grow_stages
from gainwood.fitting.formulas.stage import Stage
from gainwood.fitting.formulas.teacher import MOST_ROWS_TO_TEACH, taught_target
from gainwood.fitting.learner import Learned, Learner, Report
from gainwood.fitting.options import Plan
from gainwood.fitting.sample import Sample
from gainwood.fitting.validation.folds import Fold
from gainwood.fitting.validation.held_out import Tested
from gainwood.limits import Limits
from gainwood.model.families import Criterion, Family

_CELLS_IN_ALL_DEALS = 40_000
_MOST_CELLS_IN_A_SAMPLE = 1_000_000


@dataclass(frozen=True)
class _Trial:
    """One fold's stages. If its growth ended before some step, its last stage stands for that step."""

    data: Dataset
    family: Family
    stages: list[Stage]
    test: Subset
    losses: Floats  # for each stage, its summed loss and squared loss on the test rows

    def losses_at(self, sizes: Floats) -> Floats:
        return self.losses.take(np.minimum(sizes, len(self.stages) - 1).astype(int), axis=0)

    def tested_at(self, size: float) -> Tested:
        stage = self.stages[int(min(size, len(self.stages) - 1))]
        rows = self.test.rows
        answers = stage.answer(self.family, cache(partial(self.data.values, rows=rows)), len(rows))
        return Tested(self.test, answers, stage.spreads[answers.leaves])


@dataclass(eq=False)
class FormulaLearner(Learner[_Trial]):
    """Its sizes count the steps of growth. Its loss is the squared error of the amount or the probability.

    Class weights move only the cutoff between the classes, so the probabilities stay real.
    """

    criterion: Criterion
    growth_plan: Plan  # `plan`, with its depth and its leaves held to the limits
    is_taught: bool

    baseline_size = 0
    leaf_price = 0.0007  # held-out errors are often flat, and then fewer formulas are better

    @property
    def full_size(self) -> float:
        return math.inf

    @property
    def most_deals(self) -> int:
        return max(1, _CELLS_IN_ALL_DEALS // (self.data.cases * len(self.data.columns)))

    @property
    def cells_per_fold(self) -> int:
        return min(self.data.cells, _MOST_CELLS_IN_A_SAMPLE)

    @property
    def loss_unit(self) -> float:
        return self._target_range**2

    @property
    def _target_range(self) -> float:
        return float(np.ptp(self.data.target)) or 1.0

    def loss_weights(self, subset: Subset) -> Floats:
        return np.asarray(subset.weights / self.data.weights.max())

    def trial(self, fold: Fold, report: Report) -> _Trial:
        data = self.data
        sample = Sample.drawn_from(data, fold.training())
        test = fold.test()
        cells_of = cache(partial(data.values, rows=test.rows))
        weights = self.loss_weights(test)
        unit = self._target_range
        stages = []
        losses = []
        for stage in grow_stages(sample, self._target_of(sample), self.growth_plan):
            report(self._share_grown(stage))
            answers = stage.answer(self.family, cells_of, len(test.rows))
            squares = ((data.target[test.rows] - answers.last_values) / unit) ** 2
            stages.append(stage)
            losses.append([(weights * squares).sum(), (weights * squares**2).sum()])
        report(1.0)
        return _Trial(data, self.family, stages, test, np.array(losses))

    def sizes(self, trials: list[_Trial], report: Report) -> tuple[Ints, Floats]:
        longest = max((trial.stages for trial in trials), key=len)
        return np.array([stage.leaves for stage in longest]), np.arange(len(longest), dtype=float)

    def fit(self, size: float, trials: list[_Trial], report: Report) -> Learned:
        data = self.data
        sample = Sample.drawn_from(data, data.subset())
        target = self._target_of(sample)
        for step, stage in enumerate(grow_stages(sample, target, self.growth_plan)):
            report(self._share_grown(stage))
            if step == size:
                break
        # A table that is small enough to be taught is its own sample.
        target = target if self.is_taught else data.target
        nodes, formulas = freeze(stage, sample, data, target, self.criterion, bool(self.plan.round_thresholds))
        return Learned(nodes, self.plan, formulas)

    def _target_of(self, sample: Sample) -> Floats:
        return taught_target(sample) if self.is_taught else sample.target

    def _share_grown(self, stage: Stage) -> float:
        return stage.leaves / (self.growth_plan.max_leaf_nodes or 1)


def formula_learners(
    data: Dataset, family: Family, criterion: Criterion, plan: Plan, limits: Limits
) -> list[FormulaLearner]:
    """One that learns from the target itself, and where folds can choose, one that learns from a teacher."""
    may_be_taught = plan.folds and plan.prune != "none" and data.cases <= MOST_ROWS_TO_TEACH
    ways = [False, True] if may_be_taught else [False]
    return [FormulaLearner(data, family, plan, criterion, plan.within(limits), is_taught) for is_taught in ways]
