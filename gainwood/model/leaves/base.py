"""What every kind of leaves must do. The splits above them are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.errors import counted
from gainwood.model.answers import Answers, Outcomes, spreads
from gainwood.model.families import Family
from gainwood.model.features import Feature
from gainwood.model.formulas import Term
from gainwood.model.links import LinkName
from gainwood.model.nodes import Nodes
from gainwood.table.cells.text import Label


@dataclass(frozen=True)
class Formula:
    """The intercept plus each coefficient times its term: a value, its logarithm, or the last class's log-odds."""

    intercept: float
    coefficients: list[float]
    link: LinkName
    low: float | None
    high: float | None
    text: str


@dataclass(frozen=True)
class Effect:
    """What one factor or exception of a scorecard adds to a row's total."""

    feature: str | None
    value: Label | None
    effect: float
    text: str


class LeafModel(ABC):
    """What a tree's leaves hold. A constant is a formula with no term, so what is asked of terms defaults to none."""

    terms: tuple[Term, ...] = ()

    def __init__(self, nodes: Nodes, features: tuple[Feature, ...], family: Family) -> None:
        self.nodes = nodes
        self.features = features
        self.family = family

    # Answering

    @abstractmethod
    def check(self) -> None:
        """Raise `MalformedTree` unless these leaves suit the nodes, the features and the target."""

    @cached_property
    def used(self) -> list[int]:
        """The features that some row's answer depends on: those that splits test, and then those only in terms."""
        in_terms = {term.feature for term in self.terms}
        return self.nodes.tested + sorted(in_terms.difference(self.nodes.tested))

    @cached_property
    def node_outcomes(self) -> Outcomes:
        """What each node answers for its training rows as a whole."""
        return self.family.node_outcomes(self.nodes)

    @abstractmethod
    def answer(self, block: Floats, leaves: Ints) -> Answers:
        """Answer for rows that have reached these leaves. `block` is `used` features by rows, in C order."""

    def answer_columns(self, columns: Mapping[int, Floats], leaves: Ints) -> Answers:
        """`answer`, given each used feature's column."""
        block = np.array([columns[feature] for feature in self.used], dtype=float)
        return self.answer(block.reshape(len(self.used), len(leaves)), leaves)

    @property
    @abstractmethod
    def errors(self) -> Floats:
        """Each node's mean squared error on its training rows."""

    @cached_property
    def spreads(self) -> Floats:
        """Each node's typical error."""
        return spreads(self.nodes, self.errors)

    def cases_behind(self, leaves: Ints) -> Floats:
        """For an answer in each of these leaves, how many training cases would tell a plain share as surely."""
        return self.nodes.rows[leaves].astype(float)

    @abstractmethod
    def training_accuracy(
        self, columns: Mapping[int, Floats], target: Floats, weights: Floats | None
    ) -> tuple[float, Ints]:
        """For classes: the share of the training rows that are given their own, and the classes that any is given."""

    # Explaining

    def products(self, leaf: int) -> list[tuple[float, Term]]:
        """The terms that count in a leaf, each with its coefficient."""
        return []

    def effects(self, leaf: int, row: Mapping[int, float]) -> list[Effect] | None:
        """A row's reason codes, largest first, given its values by feature. Only a scorecard has them."""
        return None

    @abstractmethod
    def feature_gains(self) -> Floats:
        """For each feature, the impurity that its splits and terms remove."""

    def _split_gains(self, weights: Floats) -> Floats:
        """For each feature, the impurity that its splits remove, given each node's weight."""
        nodes = self.nodes
        splits = nodes.splits
        weighted_impurity = weights / weights[0] * nodes.impurity
        in_children = weighted_impurity[splits + 1] + weighted_impurity[nodes.right[splits]]
        gains = np.maximum(weighted_impurity[splits] - in_children, 0)
        return np.bincount(nodes.feature[splits], gains, len(self.features)).astype(float)

    # Saying

    @abstractmethod
    def conclusion(self, leaf: int) -> str:
        """A leaf's rule from its "then" onwards, on one line."""

    @abstractmethod
    def sentence_for_row(self, premise: str, leaf: int, prediction: Label, probability: float | None) -> str:
        """Why one row gets its prediction, given its leaf's rule as far as "then", and its class's probability."""

    @abstractmethod
    def page(self, premises: Iterable[tuple[int, str]]) -> Iterator[str]:
        """The whole model for a reader, in lines or paragraphs, from each leaf's rule as far as its "then"."""

    def training_rows(self, leaf: int) -> str:
        """How many rows a leaf learned from, and whether its figures are weighted."""
        count = int(self.nodes.rows[leaf])
        is_weighted = count > 1 and float(self.nodes.weight[leaf]) != count
        return counted(count, "training row") + (", by weight" if is_weighted else "")

    # Exporting

    def formula(self, node: int) -> Formula | None:
        """A leaf's formula, as figures for a program. A split has none."""
        return None

    def count_formula_values(self) -> int:
        """About how many values all of the formulas add to a reply."""
        return 0
