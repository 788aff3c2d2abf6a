"""Leaves that give all of their rows one answer: the mean, or each class's share."""

from collections.abc import Iterable, Iterator, Mapping

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers
from gainwood.model.leaves.base import LeafModel
from gainwood.model.nodes import require
from gainwood.table.cells.text import Label


class ConstantLeaves(LeafModel):
    """All that they need is in the nodes."""

    def check(self) -> None:
        require(self.nodes.held is None or self.family.is_one_number, "held answers only for constants of one kind")

    def answer(self, block: Floats, leaves: Ints) -> Answers:
        return Answers.of_leaves(leaves, self.node_outcomes)

    def answer_columns(self, columns: Mapping[int, Floats], leaves: Ints) -> Answers:
        return Answers.of_leaves(leaves, self.node_outcomes)

    @property
    def errors(self) -> Floats:
        return self.nodes.errors

    def training_accuracy(
        self, columns: Mapping[int, Floats], target: Floats, weights: Floats | None
    ) -> tuple[float, Ints]:
        leaves = self.nodes.leaves
        winners = self.node_outcomes.winners[leaves]
        return self.nodes.values[leaves, winners].sum() / self.nodes.values[leaves].sum(), winners

    def feature_gains(self) -> Floats:
        # These trees are grown with the class weights in.
        return self._split_gains(self.family.weights_with_costs(self.nodes))

    def conclusion(self, leaf: int) -> str:
        outcomes = self.node_outcomes
        support = self.family.constant_support(
            values=self.nodes.values[leaf],
            answer=outcomes.values[leaf],
            winner=int(outcomes.winners[leaf]),
            rows=self.training_rows(leaf),
            is_held=self.is_held(leaf),
        )
        return f"{self.outcome_text(leaf)} ({support})."

    def sentence_for_row(self, premise: str, leaf: int, prediction: Label, probability: float | None) -> str:
        return f"{premise} {self.conclusion(leaf)}"

    def page(self, premises: Iterable[tuple[int, str]]) -> Iterator[str]:
        return (f"{premise} {self.conclusion(leaf)}" for leaf, premise in premises)

    def outcome_text(self, node: int) -> str:
        """What a node predicts, as a clause."""
        return self.family.says(self.family.prediction(self.node_outcomes, node))

    def is_held(self, node: int) -> bool:
        """Whether a direction keeps the node from answering what its training rows alone would."""
        held = self.nodes.held
        return held is not None and bool(held[node] != self.family.means(self.nodes.values[node]))
