"""A place's zones, pooled into areas that new rows fall in as often as training rows did.

Zones of names are not such: a new street lies in its town's own zone, where hardly any training row does.
"""

from typing import NamedTuple

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.place import Place
from gainwood.model.scores import sums_by

_LARGEST_SHARE = 0.5  # of the rows. An area with more, such as the only city, tells too little


class Areas(NamedTuple):
    """Each array but `of_zone` has an entry for each area, from the lowest mean effect to the highest."""

    of_zone: Ints
    zones: Ints  # the zone that is the whole area, and names it
    rows: Floats  # training cases

    @classmethod
    def of(cls, place: Place) -> "Areas":
        """A zone with a centre is an area. Names are pooled up to the widest level that tells rows apart."""
        for level in range(max(len(place.zoning.levels) - 1, 1)):
            zones, of_zone = np.unique(_enclosing(place, level), return_inverse=True)
            rows = sums_by(of_zone, place.rows.astype(float))
            if rows.max() <= _LARGEST_SHARE * rows.sum():
                break
        effects = sums_by(of_zone, place.rows * place.zone_effects) / np.maximum(rows, 1)
        order = np.argsort(effects, kind="stable")
        return cls(np.argsort(order)[of_zone], zones[order], rows[order])


def _enclosing(place: Place, level: int) -> Ints:
    """For each zone, the narrowest that holds it at this level or a wider one. Lacking any, it is its outermost."""
    enclosing = np.arange(len(place.zoning))
    for zone, (own_level, parent, _) in enumerate(place.zoning.named.tolist(), place.zoning.centre_count):
        if own_level > level and parent >= 0:
            enclosing[zone] = enclosing[parent]
    return enclosing
