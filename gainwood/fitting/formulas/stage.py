"""A formula tree as it stands at one point of its growth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.formulas.joint import JointFit
from gainwood.fitting.splits import Split, rows_by_node
from gainwood.model.answers import Answers
from gainwood.model.families import Family
from gainwood.model.formulas import Term

_ROWS_OF_OVERALL_ERROR = 10


@dataclass(frozen=True)
class Stage:
    """Nodes are numbered as they were made, so the children of split i are the nodes 2i + 1 and 2i + 2."""

    splits: tuple[tuple[int, Split], ...]  # each with the node that it split
    terms: tuple[Term, ...]
    shrinkage: float
    intercepts: Floats  # one for each node, like the arrays below
    coefficients: Floats
    limits: Floats  # 2 by nodes: the least and the greatest amount that each may answer
    spreads: Floats  # the root of the mean squared error, drawn towards that of all rows
    error: float  # the mean squared error of all rows

    @classmethod
    def of(cls, fit: JointFit, splits: list[tuple[int, Split]], target: Floats, family: Family) -> "Stage":
        """What a fit predicts now. `target` is the true one, though the fit's own may be taught."""
        fit = fit.within_signs()
        nodes = len(fit.parent)
        leaves = fit.leaf_of_row
        weights = np.bincount(leaves, fit.weights, nodes)
        intercepts, coefficients = fit.in_own_units()
        bias = fit.bias_of_leaves()
        intercepts += bias * fit.target_scale
        limits = family.limits(target, leaves, nodes)
        totals = fit.target_centre + (fit.totals + bias[leaves]) * fit.target_scale
        predicted = family.outcomes(totals, limits[:, leaves]).values[:, -1]
        squares = np.bincount(leaves, fit.weights * (target - predicted) ** 2, nodes)
        error = float(squares.sum() / weights.sum())
        spreads = np.sqrt((squares + _ROWS_OF_OVERALL_ERROR * error) / (weights + _ROWS_OF_OVERALL_ERROR))
        return cls(
            splits=tuple(splits),
            terms=tuple(fit.terms),
            shrinkage=fit.shrinkage,
            intercepts=intercepts,
            coefficients=coefficients,
            limits=limits,
            spreads=spreads,
            error=error,
        )

    @property
    def leaves(self) -> int:
        return len(self.splits) + 1

    def answer(self, family: Family, cells_of: Callable[[int], Floats], rows: int) -> Answers:
        """Answer for so many rows. `cells_of` gives a feature's column."""
        leaves = np.empty(rows, dtype=np.int64)
        for node, reaching in enumerate(rows_by_node(self.splits, cells_of, rows)):
            leaves[reaching] = node
        totals = self.intercepts[leaves]
        for term, coefficients in zip(self.terms, self.coefficients.T, strict=True):
            totals += coefficients[leaves] * term.values(cells_of(term.feature))
        return Answers.of_rows(leaves, family.outcomes(totals, self.limits[:, leaves]))
