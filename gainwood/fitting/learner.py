"""What the driver asks of a way to fit a tree."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset, Subset
from gainwood.fitting.options import Plan
from gainwood.fitting.validation.folds import MOST_DEALS, Fold
from gainwood.fitting.validation.held_out import Tested
from gainwood.fitting.validation.sizes import ErrorCurve, mean_loss
from gainwood.model.card import Scorecard
from gainwood.model.families import Family
from gainwood.model.formulas import Formulas
from gainwood.model.nodes import Nodes

CATEGORY_DISCOUNT = 1.0  # the default wherever folds choose the size

Report: TypeAlias = Callable[[float], None]  # is told the share of some work that is done


@dataclass(frozen=True)
class Learned:
    """A tree fitted on all rows."""

    nodes: Nodes
    plan: Plan  # that gives this tree again, with whatever was chosen
    formulas: Formulas | None = None
    scorecard: Scorecard | None = None
    samples: Ints | None = None  # features by rows, for the histograms of many rows in no canonical order
    has_converged: bool = True


class Trial(Protocol):
    """What a learner made of one fold's training rows: trees of every size, each tried on the fold's test rows."""

    @property
    def test(self) -> Subset: ...

    def losses_at(self, sizes: Floats) -> Floats:
        """For each size, a line of the test rows' summed loss and summed squared loss."""

    def tested_at(self, size: float) -> Tested:
        """What the tree of this size answers for the test rows."""


OwnTrial = TypeVar("OwnTrial", bound=Trial)


@dataclass(eq=False)
class Learner(ABC, Generic[OwnTrial]):
    """One way to fit a dataset, which gives a series of ever larger trees.

    A size is the number that picks one of the series, in a fold as on all rows: a price of a leaf, or a step of growth.
    """

    data: Dataset
    family: Family
    plan: Plan

    baseline_size: ClassVar[float]  # that of one leaf, with one answer for every row
    leaf_price: ClassVar[float] = 0.0  # the share of the held-out error that each further leaf must remove
    can_race: ClassVar[bool] = False  # whether its full size is near its best, so that one fold says how good it is
    counts_wrong_classes: ClassVar[bool] = False  # whether its loss adds the error rate to the Brier score

    @property
    @abstractmethod
    def full_size(self) -> float:
        """The size of the tree that no fold has pruned."""

    @property
    def metric(self) -> str:
        """The name of its loss."""
        return self.family.metric(self.counts_wrong_classes, self.plan.class_weight)

    @property
    def most_deals(self) -> int:
        """How many deals of folds a small table is worth."""
        return MOST_DEALS

    @property
    def cells_per_fold(self) -> int:
        """How much of the table a trial copies, which decides whether folds can run side by side."""
        return self.data.cells

    @abstractmethod
    def trial(self, fold: Fold, report: Report) -> OwnTrial:
        """Learn from a fold's training rows, and try the result on its test rows."""

    @abstractmethod
    def sizes(self, trials: list[OwnTrial], report: Report) -> tuple[Ints, Floats]:
        """The trees to choose among, smallest first: each one's leaves, and its size."""

    @abstractmethod
    def fit(self, size: float, trials: list[OwnTrial], report: Report) -> Learned:
        """The tree of this size, from all rows. There are no `trials` if there were no folds."""

    @abstractmethod
    def loss_weights(self, subset: Subset) -> Floats:
        """What some rows weigh in a trial's summed losses."""

    @property
    @abstractmethod
    def loss_unit(self) -> float:
        """What a loss of 1 is in the target's own units. Trials scale losses, so that their squares stay in range."""

    def lowest_error(self, trials: list[OwnTrial]) -> float:
        """The held-out error at the best size, by which this learner is compared with its rivals."""
        return float(self.error_curve(trials, *self.sizes(trials, lambda _: None)).priced(self.leaf_price).min())

    def error_curve(self, trials: list[OwnTrial], leaves: Ints, sizes: Floats) -> ErrorCurve:
        """The mean held-out loss at each size, and its standard error."""
        whole = self.data.subset()
        weights = self.loss_weights(whole)
        tested_weight = sum(float(self.loss_weights(trial.test).sum()) for trial in trials)
        cases = replace(whole, weights=weights).effective_cases
        if self.data.time is not None:  # the earliest rows are never tested
            cases *= tested_weight / weights.sum()
        sums = np.sum([trial.losses_at(sizes) for trial in trials], axis=0)
        errors, standard_errors = mean_loss(sums, tested_weight, cases)
        return ErrorCurve(leaves, errors * self.loss_unit, standard_errors * self.loss_unit)
