"""The rows that a card's place can't locate, and why.

A new street in a known town is not among them: it lies in its town's zone, as many training rows did.
"""

from typing import NamedTuple

import numpy as np

from gainwood.arrays import Bools
from gainwood.model.zoning import NO_ZONE, CellsOf, Zoning


class Unplaced(NamedTuple):
    """No row is of two kinds."""

    far: Bools  # its coordinates are near no centre
    unknown: Bools  # it has no coordinates, and its names lead to no zone
    blank: Bools  # it has neither. Coordinates of 0,0 are none

    @classmethod
    def of(cls, zoning: Zoning, cells_of: CellsOf) -> "Unplaced":
        zones = zoning.zones(cells_of)
        has_point = np.zeros(len(zones), dtype=bool)
        if zoning.coordinates:
            has_point = ~np.isnan(zoning.points(cells_of)[0])
        has_name = np.any([~np.isnan(cells_of(level)) for level in zoning.levels], axis=0)
        is_nowhere = zones == NO_ZONE
        return cls(
            far=has_point & (is_nowhere | (zones >= zoning.centre_count)),
            unknown=is_nowhere & ~has_point & has_name,
            blank=is_nowhere & ~has_point & ~has_name,
        )

    @property
    def of_any_kind(self) -> Bools:
        return self.far | self.unknown | self.blank
