"""Noticing targets that are no true amounts: a few slips of the keyboard, or a placeholder that many rows have."""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.errors import Remedy, counted, quote
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.slips import least_step
from gainwood.notices import Notices
from gainwood.table.cells.text import plain_number

_LEAVING_OUT = "Leave those rows out"
_MOST_LISTED = 10
_FEWEST_PLACEHOLDERS = 4
_PLACEHOLDER_SHARES = (0.01, 0.6)  # where more rows have one value, it is the usual outcome, as no claim is
_PLACEHOLDER_SIZE = 1 / 50  # of a typical amount
_SMALL_SIZE = 1 / 8  # likewise. If many amounts are small, as costs are, then a zero is no surprise
_MOST_SMALL_SHARE = 0.03
_FEWEST_STEPS_IN_THE_GAP = 4
_FEWEST_VALUES = 30


def note_odd_targets(data: Dataset, table_rows: Ints, notices: Notices) -> None:
    """`table_rows` has the table's row for each of the dataset's."""
    _note_slips(data, table_rows, notices)
    if data.exposure is None:
        _note_placeholders(data, notices)


def _note_slips(data: Dataset, table_rows: Ints, notices: Notices) -> None:
    slips = np.flatnonzero(data.are_slips)
    if not len(slips):
        return
    target = data.target_schema
    values = data.amounts
    low, high = np.quantile(values[~data.are_slips], [0, 1]).tolist()
    listed = ", ".join(f"{table_rows[at] + 1} ({target.spell(values[at])})" for at in slips[:_MOST_LISTED])
    if len(slips) > _MOST_LISTED:
        listed += f" and {len(slips) - _MOST_LISTED:,} more"
    bounds = {"target_min": plain_number(low)} if values.min() < low else {}
    bounds |= {"target_max": plain_number(high)} if values.max() > high else {}
    cause = (
        f"The target {quote(target.name)} runs from {target.spell(low)} to {target.spell(high)}, "
        f"but is far outside that in {'row' if len(slips) == 1 else 'rows'} {listed}."
    )
    remedy = "A slip can spoil the model and its scores. Correct it"
    settings = " and ".join(f"{option}={bound}" for option, bound in bounds.items())
    remedy += f", or set {settings}." if bounds else "."
    notices.add("outlying_target", f"{cause} {remedy}", target.name, *[Remedy(_LEAVING_OUT, bounds)] * bool(bounds))


def _note_placeholders(data: Dataset, notices: Notices) -> None:
    """Warn of one value, far below the rest, that many rows share, as a price of 0 or 1 is."""
    values, counts = np.unique(data.target, return_counts=True)
    if len(values) < _FEWEST_VALUES or values[-1] <= 0:
        return
    positive = data.target[data.target > 0]
    typical = float(np.median(positive[positive >= np.quantile(positive, 0.99) * _PLACEHOLDER_SIZE**2]))
    tiny = int(np.searchsorted(values, _PLACEHOLDER_SIZE * typical))
    if not tiny or not _is_apart(values[tiny:], counts[tiny:], typical):
        return
    commonest = int(counts[:tiny].argmax())
    least, most = _PLACEHOLDER_SHARES
    if not max(least * data.rows, _FEWEST_PLACEHOLDERS) <= counts[commonest] <= most * data.rows:
        return
    target = data.target_schema
    cause = (
        f"The target {quote(target.name)} is {target.spell(values[commonest])} in "
        f"{counted(int(counts[commonest]), 'row')}, far below the rest, which start at {target.spell(values[tiny])}."
    )
    least_real = plain_number(values[tiny])
    message = f"{cause} If that stands for an unknown amount, set target_min={least_real}."
    notices.add("placeholder_targets", message, target.name, Remedy(_LEAVING_OUT, {"target_min": least_real}))


def _is_apart(values: Floats, counts: Ints, typical: float) -> bool:
    """Whether some rising amounts, with their counts, keep well away from zero."""
    is_count = len(values) < 2 or values[0] <= _FEWEST_STEPS_IN_THE_GAP * least_step(values)
    return not is_count and counts[values < _SMALL_SIZE * typical].sum() <= _MOST_SMALL_SHARE * counts.sum()
