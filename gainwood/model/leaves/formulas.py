"""Leaves that each hold a short formula, over one list of terms."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.answers import Answers
from gainwood.model.families import Family
from gainwood.model.features import Feature
from gainwood.model.formulas import Calculator, Formulas, Term
from gainwood.model.kernels.kinds import LEAF
from gainwood.model.leaves.base import Formula, LeafModel
from gainwood.model.leaves.term_words import term_text, training_ranges
from gainwood.model.nodes import Nodes, require
from gainwood.model.words import in_full, percent, readable
from gainwood.table.cells.text import Label

MOST_LISTED = 8  # of a term's categories. The summary's `terms` has them all
_VALUES_IN_A_FORMULA = 5
_SUREST = 0.999  # a formula is never certain, even where its probability rounds to 1


class FormulaLeaves(LeafModel):
    """A row's total is its leaf's intercept plus each coefficient times its term. The family makes that an answer."""

    def __init__(self, nodes: Nodes, features: tuple[Feature, ...], family: Family, formulas: Formulas) -> None:
        super().__init__(nodes, features, family)
        self.formulas = formulas
        self.terms = formulas.terms

    def check(self) -> None:
        require(self.family.is_one_number, "formulas only for a number or two classes")
        require(self.nodes.held is None, "held answers only for constants of one kind")
        self.formulas.check(self.nodes, [feature.schema for feature in self.features])

    @cached_property
    def _calculator(self) -> Calculator:
        return Calculator(self.formulas, self.used)

    @cached_property
    def _limits(self) -> Floats:
        return np.array([self.formulas.low, self.formulas.high])

    def answer(self, block: Floats, leaves: Ints) -> Answers:
        return self._answers(self._calculator.totals(block, leaves), leaves)

    def _answers(self, totals: Floats, leaves: Ints) -> Answers:
        return Answers.of_rows(leaves, self.family.outcomes(totals, self._limits.take(leaves, axis=1)))

    @property
    def errors(self) -> Floats:
        return self.formulas.errors

    def cases_behind(self, leaves: Ints) -> Floats:
        """A leaf's cases are shared among all that is estimated from them: the intercept, and each coefficient."""
        estimates = 1 + np.count_nonzero(self.formulas.coefficients, axis=1)
        return np.asarray(self.nodes.rows[leaves] / estimates[leaves])

    def training_accuracy(
        self, columns: Mapping[int, Floats], target: Floats, weights: Floats | None
    ) -> tuple[float, Ints]:
        winners = self.answer_columns(columns, self.nodes.find_leaves(columns, len(target))).winners
        return float(np.average(winners == target, weights=weights)), winners

    def products(self, leaf: int) -> list[tuple[float, Term]]:
        pairs = zip(self.formulas.coefficients[leaf].tolist(), self.terms, strict=True)
        return [(coefficient, term) for coefficient, term in pairs if coefficient]

    def feature_gains(self) -> Floats:
        gains = self._split_gains(self.nodes.weight)
        np.add.at(gains, [term.feature for term in self.terms], self.formulas.term_gains)
        return gains

    def conclusion(self, leaf: int) -> str:
        return f"{self._equation(leaf)} ({self._support(leaf)})."

    def sentence_for_row(self, premise: str, leaf: int, prediction: Label, probability: float | None) -> str:
        answer = self._answer_text(prediction, probability)
        return f"{premise} a formula applies (from {self.training_rows(leaf)}). For this row it says that {answer}."

    def _answer_text(self, prediction: Label, probability: float | None) -> str:
        chance = "" if probability is None else f", with a probability of {percent(min(probability, _SUREST))}"
        return f"{self.family.says(prediction)}{chance}"

    def page(self, premises: Iterable[tuple[int, str]]) -> Iterator[str]:
        """Each formula as a column to add up. What holds for them all follows the last."""
        last = self.nodes.leaves[-1]
        for leaf, premise in premises:
            first, *others = self.sum_lines(leaf)
            lines = [premise, f"  {first}", *(f"    {line}" for line in others)]
            if limits := self.limits_text(leaf):
                lines.append(f"  {limits}")
            lines.append(f"  ({self._support(leaf)}).")
            yield "\n".join(lines + (self._notes() if leaf == last else [""]))

    def sum_lines(self, leaf: int, most_listed: int = MOST_LISTED) -> list[str]:
        """What is worked out and its intercept, and then a line for each term that counts."""
        lines = [f"{self.family.subject()} = {in_full(float(self.formulas.intercepts[leaf]))}"]
        for coefficient, term in self.products(leaf):
            sign = "-" if coefficient < 0 else "+"
            factor = term_text(self.features[term.feature], term, most_listed)
            lines.append(f"{sign} {in_full(abs(coefficient))} {factor}")
        return lines

    def limits(self, leaf: int) -> tuple[float, float] | None:
        """The least and the greatest amount that a leaf may answer. A probability has no limits."""
        return None if self.family.classes else (float(self.formulas.low[leaf]), float(self.formulas.high[leaf]))

    def limits_text(self, leaf: int) -> str | None:
        """The leaf's limits in words, unless its formula could never pass them."""
        if (limits := self.limits(leaf)) is None:
            return None
        low, high = limits
        least, most = self.family.link.answer_of(self._extreme_totals(leaf))
        return None if low <= least <= most <= high else f"held within {readable(low)} and {readable(high)}"

    def _extreme_totals(self, leaf: int) -> Floats:
        """No row's total in this leaf is below the first, or above the second."""
        totals = np.full(2, self.formulas.intercepts[leaf])
        for coefficient, term in self.products(leaf):
            totals += sorted([coefficient * term.low, coefficient * term.high])
        return totals

    def _equation(self, leaf: int) -> str:
        text = " ".join(self.sum_lines(leaf))
        limits = self.limits_text(leaf)
        return f"{text}, {limits}" if limits else text

    def _support(self, leaf: int) -> str:
        return self.family.formula_support(self.nodes.values[leaf], self.spreads[leaf], self.training_rows(leaf))

    def _notes(self) -> list[str]:
        lines = []
        if ranges := training_ranges(self.features, self.terms):
            lines += ["", "Each number is first held within its training range:", *(f"  {text}" for text in ranges)]
        if notes := self.family.reading_notes():
            lines += ["", *notes]
        return lines

    def formula(self, node: int) -> Formula | None:
        if self.nodes.kind[node] != LEAF:
            return None
        text = self._equation(node)
        if ranges := training_ranges(self.features, [term for _, term in self.products(node)]):
            text += f". Each number is first held within its training range: {', '.join(ranges)}"
        low, high = self.limits(node) or (None, None)
        return Formula(
            intercept=float(self.formulas.intercepts[node]),
            coefficients=self.formulas.coefficients[node].tolist(),
            link=self.family.link.name,
            low=low,
            high=high,
            text=f"{text}.",
        )

    def count_formula_values(self) -> int:
        # Each formula lists its terms' categories in its text.
        return len(self.nodes.leaves) * (_VALUES_IN_A_FORMULA + sum(2 + len(term.codes) for term in self.terms))
