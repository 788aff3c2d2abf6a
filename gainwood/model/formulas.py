"""The formulas of a fitted tree: one list of terms, and each leaf's coefficients for them."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.kernels import formulas as kernels
from gainwood.model.links import LinkName
from gainwood.model.nodes import Nodes, require
from gainwood.table.cells.dates import DAY
from gainwood.table.schema import ColumnSchema

TermKind: TypeAlias = Literal["value", "in", "is_missing", "in_months", "above"]

_KINDS = {
    "value": kernels.VALUE,
    "in": kernels.IN,
    "is_missing": kernels.IS_MISSING,
    "in_months": kernels.IN_MONTHS,
    "above": kernels.ABOVE,
}
_LARGEST_SUM = 1e300
_SURE_DIGITS = 13  # of the largest sum that a formula can reach
_EXACT_POWERS_OF_TEN = range(23)


def months_of(seconds: Floats) -> Floats:
    """Each moment's month of the year, from 1, or NaN."""
    days = (np.nan_to_num(seconds) // DAY).astype("datetime64[D]")
    return np.where(np.isnan(seconds), np.nan, days.astype("datetime64[M]").astype(np.int64) % 12 + 1)


@dataclass(frozen=True)
class Term:
    """A number that is made from one cell, and that a formula multiplies by a coefficient."""

    feature: int
    kind: TermKind
    codes: tuple[int, ...] = ()  # `in`: the categories that give 1. `in_months`: a date's months that do, from 1
    low: float = 0.0  # the number is held within `low` and `high`
    high: float = 1.0
    fill: float = 0.0  # `value`: what stands for a missing number. `above`: the largest number that gives 0

    def values(self, column: Floats) -> Floats:
        """The term for each of a feature's cells."""
        if self.kind == "value":
            return np.clip(np.where(np.isnan(column), self.fill, column), self.low, self.high)
        if self.kind == "above":
            return (column > self.fill).astype(float)
        if self.kind == "in_months":
            return np.isin(months_of(column), self.codes).astype(float)
        return (np.isnan(column) if self.kind == "is_missing" else np.isin(column, self.codes)).astype(float)

    @property
    def value_if_missing(self) -> float:
        """What a term of the kind `value` is for a missing number."""
        return min(max(self.fill, self.low), self.high)


@dataclass(frozen=True, eq=False)
class Formulas:
    """Each array has a line for each node. Only `errors` is filled in at splits."""

    terms: tuple[Term, ...]
    intercepts: Floats
    coefficients: Floats  # a column for each term
    low: Floats  # regression: a leaf's prediction is held within `low` and `high`
    high: Floats
    term_means: Floats  # a column for each term: its mean over the leaf's training rows
    errors: Floats  # the mean squared error, of the value or the probability, on the node's training rows
    term_gains: Floats  # one for each term: the impurity that it removes, as a split's gain is counted
    link: LinkName | None = None  # by default, the usual one for the target
    drops_noise: bool = False  # a sum is 905, not 904.9999999999999; a tree stored without this keeps its last digits

    def renumbered(self, new_index: Ints) -> "Formulas":
        """The same formulas, given each feature's new place among the tree's."""
        return replace(self, terms=tuple(replace(term, feature=int(new_index[term.feature])) for term in self.terms))

    def check(self, nodes: Nodes, schemas: list[ColumnSchema]) -> None:
        """Refuse formulas that don't suit the tree, or whose sums could overflow."""
        for term in self.terms:
            require(0 <= term.feature < len(schemas), "terms of listed features")
            schema = schemas[term.feature]
            is_of_numbers = term.kind in ("value", "above")
            require(not is_of_numbers or schema.type != "categorical", "terms of values only on numbers and dates")
            require(term.kind != "in_months" or schema.type == "date", "terms of months only on dates")
            known = range(1, 13) if term.kind == "in_months" else range(len(schema.categories))
            require(all(code in known for code in term.codes), "terms of known categories")
            require(bool(term.codes) == (term.kind in ("in", "in_months")), "categories in each term of the kind in")
            require(term.low <= term.high, "terms with ranges")
        per_node = (self.intercepts, self.low, self.high, self.errors)
        require(all(array.shape == (len(nodes),) for array in per_node), "a formula for each node")
        shape = (len(nodes), len(self.terms))
        require(self.coefficients.shape == self.term_means.shape == shape, "a coefficient for each term")
        require(len(self.term_gains) == len(self.terms) and (self.term_gains >= 0).all(), "a gain for each term")
        require((self.low <= self.high) & (self.errors >= 0), "formulas with ranges")
        sizes = np.array([max(abs(term.low), abs(term.high), 1) for term in self.terms])
        with np.errstate(over="ignore"):
            largest = np.abs(self.coefficients) * np.maximum(sizes, np.abs(self.term_means))
            require(np.abs(self.intercepts) + largest.sum(axis=1) <= _LARGEST_SUM, "formulas of finite sums")


class Calculator:
    """Formulas, laid out for the kernel that works them out."""

    def __init__(self, formulas: Formulas, used: list[int]) -> None:
        """`used` lists the features whose lines a block will have."""
        self._terms = np.zeros(len(formulas.terms), dtype=kernels.TERM)
        start = 0
        for index, term in enumerate(formulas.terms):
            end = start + len(term.codes)
            line = used.index(term.feature)
            self._terms[index] = (term.low, term.high, term.fill, _KINDS[term.kind], line, start, end)
            start = end
        self._codes = np.array([code for term in formulas.terms for code in term.codes], dtype=float)
        columns = [formulas.intercepts, formulas.coefficients]
        self._formulas = np.ascontiguousarray(np.column_stack(columns))
        self._scale = _decimal_scale(formulas) if formulas.drops_noise else 0.0

    def totals(self, block: Floats, leaves: Ints) -> Floats:
        """The sum of the formula of each row's leaf. `block` has one line of cells for each used feature."""
        totals = np.empty(len(leaves))
        kernels.add_up(self._terms, self._codes, self._formulas, block, leaves, self._scale, totals)
        return totals


def _decimal_scale(formulas: Formulas) -> float:
    """The power of ten at which totals are rounded, or 0 if they are too large or too small to be rounded exactly."""
    sizes = np.array([max(abs(term.low), abs(term.high)) for term in formulas.terms])
    largest = float((np.abs(formulas.intercepts) + np.abs(formulas.coefficients) @ sizes).max())
    decimals = _SURE_DIGITS - int(np.log10(largest or 1.0))
    return 10.0**decimals if decimals in _EXACT_POWERS_OF_TEN else 0.0
