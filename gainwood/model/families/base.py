"""What every kind of target must say of itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from numpy.typing import NDArray

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers, Outcomes
from gainwood.model.links import Link
from gainwood.model.nodes import Nodes
from gainwood.model.scores import ClassScores, ValueScores
from gainwood.table.cells.text import Label, label_text
from gainwood.table.schema import ColumnSchema

Task: TypeAlias = Literal["classification", "regression"]
Criterion: TypeAlias = Literal["gini", "entropy", "squared_error"]


class Scored(NamedTuple):
    """Some rows' answers, beside what is true of them. Each part has one entry for each row."""

    answers: Answers
    target: Floats  # an amount, or a class's code
    weights: Floats

    def among(self, rows: Ints) -> "Scored":
        return Scored(self.answers[rows], self.target[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """A kind of target, for one target column. Learners, scores and sentences ask this, and not what the task is."""

    target: ColumnSchema
    link: Link
    class_weights: Floats | None = None  # for each class, what a miss of it costs

    task: ClassVar[Task]
    criteria: ClassVar[tuple[Criterion, ...]]  # those that suit it; the first is a tree's default
    interval_needs_folds: ClassVar[bool]
    impurity_per_error: ClassVar[float]  # the default criterion's impurity, over the mean squared error

    @property
    def classes(self) -> tuple[Label, ...]:
        """What a tree chooses among. An amount has none."""
        return ()

    @cached_property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @property
    def is_one_number(self) -> bool:
        """Whether one number is a whole answer: an amount, or the probability of the last of two classes.

        Only then can an answer have a direction, or come from a formula.
        """
        return len(self.classes) in (0, 2)

    # Answers

    @abstractmethod
    def check(self, nodes: Nodes) -> None:
        """Raise `MalformedTree` unless what the nodes hold suits this target."""

    @abstractmethod
    def describe(self, target: Floats, weights: Floats, criterion: Criterion) -> tuple[Floats, float]:
        """What a node of these rows holds: its line of `Nodes.values`, and its impurity."""

    @abstractmethod
    def means(self, values: Floats) -> Floats:
        """For each line of `Nodes.values`, the mean amount or the share of the last class."""

    @abstractmethod
    def node_outcomes(self, nodes: Nodes) -> Outcomes:
        """What each node answers for its training rows as a whole."""

    @abstractmethod
    def outcomes(self, totals: Floats, limits: Floats) -> Outcomes:
        """What formulas with these totals answer. `limits` is 2 by totals: the least amounts, and the greatest."""

    @abstractmethod
    def limits(self, target: Floats, leaves: Ints, nodes: int) -> Floats:
        """The `limits` of each of so many nodes, from the target and the leaf of each training row."""

    @abstractmethod
    def prediction(self, outcomes: Outcomes, line: int) -> Label:
        """The class or the amount on one line."""

    @abstractmethod
    def predictions(self, answers: Answers) -> NDArray[Any]:
        """Each row's class or amount."""

    def by_class(self, figures: Floats) -> dict[str, float] | None:
        """One figure for each class, under the class's name. An amount has none."""
        return None

    def weights_with_costs(self, nodes: Nodes) -> Floats:
        """Each node's weight, with each row counted for as much as a miss of it costs."""
        return nodes.weight

    # Errors

    @abstractmethod
    def node_losses(self, nodes: Nodes, unit: float) -> Floats:
        """What pruning needs to judge each node as a leaf: a line for each, as `walks.sum_losses` takes them."""

    @abstractmethod
    def shortfalls(self, answers: Answers, target: Floats) -> Floats:
        """Each row's error: of the amount, or of the probability of the class that is predicted for it."""

    # Scores

    @abstractmethod
    def strata(self, target: Floats) -> Ints:
        """A group for each row, of like targets. Folds spread each group evenly."""

    @abstractmethod
    def scores(self, scored: Scored) -> ClassScores | ValueScores:
        """How good some answers are."""

    @abstractmethod
    def scores_of_folds(self, folds: list[Scored], is_in_time: bool) -> ClassScores | ValueScores:
        """One set of scores for the test rows of several folds."""

    @abstractmethod
    def metric(self, counts_wrong_classes: bool, class_weight: object) -> str:
        """The name of the held-out error that a tree's size is chosen by."""

    # Wording

    @abstractmethod
    def says(self, prediction: Label) -> str:
        """A prediction as a clause, such as `species is Adelie` or `rent is about 810`."""

    @abstractmethod
    def subject(self) -> str:
        """What a formula's total is, such as `rent in €`."""

    @abstractmethod
    def constant_support(self, values: Floats, answer: Floats, winner: int, rows: str, is_held: bool) -> str:
        """What a leaf's training `rows` say, given its lines of `Nodes.values` and of its outcomes."""

    @abstractmethod
    def formula_support(self, values: Floats, spread: float, rows: str) -> str:
        """The same for a leaf with a formula, whose typical error is `spread`."""

    def reading_notes(self) -> list[str]:
        """Lines that tell a reader how to get from a total to the prediction, if that isn't plain."""
        return []

    @abstractmethod
    def impurity_text(self, impurity: float) -> str:
        """A node's impurity, to as many digits as are worth reading."""
