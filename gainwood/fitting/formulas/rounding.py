"""Rounding a formula's numbers for reading, as coarsely as leaves its predictions nearly unchanged."""

from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.sample import Bins
from gainwood.model.decimals import shortest_decimal
from gainwood.model.formulas import Term

_MOST_DIGITS = 4
_SLACK_OF_A_BEND = 0.05  # of the term's standard deviation
_SLACK_OF_A_TERM = 0.01  # of the formula's typical error
_NEGLIGIBLE_TERM = 0.03  # likewise


def round_term(term: Term, cells: Floats, sampled: Bins) -> Term:
    """A numeric term with its clipping bounds, and its fill for missing values, at round numbers.

    The term was chosen on a sample, whose bins are `sampled`; `cells` is the whole column. A bound at the sample's
    extreme is no bend, and moves out to the column's extreme, though by no more than the term's range. No fold has
    tested values beyond that, and one such outlier would flatten the slope.
    """
    if term.kind != "value":
        return term
    span = term.high - term.low
    present = cells[(term.low - span <= cells) & (cells <= term.high + span)]
    slack = _SLACK_OF_A_BEND * float(term.values(cells).std())
    low = shortest_decimal(term.low, slack) if term.low > sampled.edges[0] else float(present.min())
    high = shortest_decimal(term.high, slack) if term.high < sampled.edges[-1] else float(present.max())
    return replace(term, low=low, high=high, fill=min(max(shortest_decimal(term.fill, slack), low), high))


def round_formula(
    intercept: float, coefficients: Floats, means: Floats, spreads: Floats, noise: float
) -> tuple[float, Floats]:
    """A leaf's intercept and coefficients in round numbers.

    `means` and `spreads` hold each term's mean and standard deviation in the leaf, and `noise` is the formula's typical
    error (1 for log-odds). A coefficient becomes 0 if it times its spread is negligible beside that. The intercept
    absorbs (coefficients − rounded) · means, which preserves the leaf's mean total.
    """
    rounded = np.zeros(len(coefficients))
    for index in np.flatnonzero(np.abs(coefficients) * spreads > _NEGLIGIBLE_TERM * noise):
        shortest = shortest_decimal(coefficients[index], _SLACK_OF_A_TERM * noise / spreads[index])
        rounded[index] = float(f"{shortest:.{_MOST_DIGITS}g}")
    moved = float((coefficients - rounded) @ means)
    return shortest_decimal(intercept + moved, _SLACK_OF_A_TERM * noise), rounded
