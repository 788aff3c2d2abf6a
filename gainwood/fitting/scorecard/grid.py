"""The round numbers at which a column's curve may bend, or an exception may begin."""

from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.model.decimals import shortest_decimal
from gainwood.model.features import ORDINARY_RANGE
from gainwood.table.cells.dates import DAY
from gainwood.table.schema import ColumnSchema

_QUANTILES = np.array([0.002, 0.01, 0.03, 0.06, *np.linspace(0.1, 0.9, 13), 0.94, 0.97, 0.99, 0.998])
_QUANTILES_OF_RARE_VALUES = np.linspace(0.1, 0.9, 7)  # for a column that is mostly one value, such as capital gains
_MOST_VALUES_TAKEN_WHOLE = 25
_SHARE_OF_A_COMMON_VALUE = 0.05
_HANDFUL = 8
_HANDFUL_AS_A_SHARE = 0.02  # in a small table
_SLACK = 0.3  # of the way to the nearer neighbour
_SLACK_OF_A_COMMON_VALUE = 0.01


def handful(cases: float) -> float:
    """The fewest of so many cases that a printed figure may rest on."""
    return min(_HANDFUL, _HANDFUL_AS_A_SHARE * cases)


@dataclass(frozen=True)
class KnotGrid:
    knots: Floats  # rising
    shares: Floats  # of the weight that lies below each knot, with half of that on it
    typical: float  # the median
    missing_share: float  # of the weight. It is 0 if only a handful of cells are missing

    @classmethod
    def of(cls, schema: ColumnSchema, cells: Floats, weights: Floats, counts: Floats) -> "KnotGrid | None":
        """`None` if the column can have no curve. The ends leave out a handful of cases that lie far out."""
        is_present = ~np.isnan(cells)
        fewest = handful(counts.sum())
        if counts @ is_present <= fewest:
            return None
        missing_share = float(np.average(~is_present, weights=weights)) * bool(counts @ ~is_present >= fewest)
        ends = np.array([fewest, counts @ is_present - fewest + 0.5]) / (counts @ is_present)
        low, high = np.quantile(cells[is_present], ends.clip(0, 1), weights=counts[is_present], method="inverted_cdf")
        distinct, value_of_row = np.unique(cells[is_present].clip(min(low, high), high), return_inverse=True)
        if np.abs(distinct).max() > ORDINARY_RANGE[1]:
            return None
        if len(distinct) == 1 and missing_share and schema.type != "date":
            # Its curve is flat, and all that it tells is whether a cell is missing.
            knots = distinct + np.array([0, max(abs(distinct[0]), 1)])
            return cls(knots, np.array([0.5, 1]), float(distinct[0]), missing_share)
        if np.ptp(distinct) < ORDINARY_RANGE[0]:
            return None
        shares = np.bincount(value_of_row, weights[is_present]) / weights[is_present].sum()
        up_to = np.cumsum(shares)
        knots = distinct
        if len(distinct) > _MOST_VALUES_TAKEN_WHOLE:
            knots = np.unique(distinct[np.searchsorted(up_to, _QUANTILES)])
            if len(knots) < len(_QUANTILES) * 2 / 3:
                knots = np.union1d(knots, np.quantile(distinct, _QUANTILES_OF_RARE_VALUES, method="nearest"))
            knots = _rounded(
                knots, schema, is_common=shares[np.searchsorted(distinct, knots)] > _SHARE_OF_A_COMMON_VALUE
            )
        below = np.interp(knots, distinct, up_to - shares / 2)
        return cls(knots, below, float(distinct[np.searchsorted(up_to, 0.5)]), missing_share)

    @property
    def midways(self) -> Floats:
        """The points halfway between neighbouring knots."""
        return self.knots[:-1] + np.diff(self.knots) / 2


def _rounded(knots: Floats, schema: ColumnSchema, is_common: Bools) -> Floats:
    """Each knot at the shortest decimal near it, or the start of its day. One that many rows lie on hardly moves."""
    gaps = np.diff(knots)
    nearest = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))
    slack = nearest * np.where(is_common, _SLACK_OF_A_COMMON_VALUE, _SLACK)
    if schema.type == "date":
        return np.where(knots % DAY <= slack, knots // DAY * DAY, knots)
    return np.array([shortest_decimal(*pair) for pair in zip(knots, slack, strict=True)])


def ramps(cells: Floats, knots: Floats) -> Floats:
    """Segments by rows: each rises from 0 to 1 between two neighbouring knots, and is flat beyond them."""
    rising = (cells - knots[:-1, None]) / np.diff(knots)[:, None]
    return np.asarray(rising.clip(0, 1, out=rising))
