"""Working out each row's formula. Sums run from the intercept through the terms in order, as they are printed."""

import numpy as np

from gainwood.arrays import Floats, Ints, Records
from gainwood.compiler import inlined, interpretable, kernel

VALUE, IN, IS_MISSING, IN_MONTHS, ABOVE = range(5)
TERM = np.dtype(
    [(name, "f8") for name in ("low", "high", "fill")] + [(name, "i8") for name in ("kind", "line", "start", "end")]
)


@inlined
def _month(seconds: float) -> float:
    """From 1, of a moment since 1970. Counted from 1 March, the calendar repeats every 146,097 days."""
    in_cycle = (np.floor(seconds / 86_400) + 719_468) % 146_097
    years = (in_cycle - in_cycle // 1_460 + in_cycle // 36_524 - in_cycle // 146_096) // 365
    in_year = in_cycle - (365 * years + years // 4 - years // 100)
    return float(((5 * in_year + 2) // 153 + 2) % 12 + 1)


@inlined
def _term_value(terms: Records, index: int, codes: Floats, cell: float) -> float:
    term = terms[index]
    if term["kind"] == VALUE:
        return float(min(max(term["fill"] if np.isnan(cell) else cell, term["low"]), term["high"]))
    if term["kind"] == IS_MISSING:
        return 1.0 if np.isnan(cell) else 0.0
    if term["kind"] == ABOVE:
        return 1.0 if cell > term["fill"] else 0.0
    if term["kind"] == IN_MONTHS:
        cell = _month(cell)
    for at in range(term["start"], term["end"]):
        if codes[at] == cell:
            return 1.0
    return 0.0


@interpretable
@kernel
def add_up(
    terms: Records, codes: Floats, formulas: Floats, block: Floats, leaves: Ints, scale: float, totals: Floats
) -> None:
    """Fill `totals` with the sum of each row's formula.

    `terms` are `TERM` records, and the categories of each are `codes[start:end]`.
    `formulas` has a line for each node: its intercept, and then its coefficient for each term.
    `block` is features by rows, and a term reads the cells on its `line`. `leaves` has each row's node.
    Unless `scale` is 0, each sum is rounded to a multiple of 1 / `scale`.
    """
    for row in range(len(leaves)):
        formula = formulas[leaves[row]]
        total = formula[0]
        for index in range(len(terms)):
            cell = block[terms[index]["line"], row]
            total += formula[1 + index] * _term_value(terms, index, codes, cell)
        totals[row] = np.rint(total * scale) / scale if scale else total
