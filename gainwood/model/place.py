"""A scorecard's one factor for where a row is: an effect for each of many zones."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.nodes import require
from gainwood.model.zoning import CellsOf, Zoning
from gainwood.table.schema import ColumnSchema

PLACE = "place"  # what it is called among the factors
COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_SIDE = re.compile(rf" (?:{'|'.join(COMPASS)})(?: \(\d+\))?$")


def area_of(zone_name: str) -> str:
    """The name that a zone shares with its neighbours: Richmond, for Richmond north (2)."""
    return _SIDE.sub("", zone_name)


@dataclass(frozen=True, eq=False)
class Place:
    """It is a look-up, and no part of the card's formulas. Each array has an entry for each zone."""

    zoning: Zoning
    zone_effects: Floats  # each is the whole effect of being there
    other: float  # the effect of a row in no zone
    rows: Ints  # the training cases whose zone it is
    names: tuple[str, ...] = ()  # a draft has none yet
    stands_for: tuple[str, ...] = ()  # every column that says where a row is, whether or not the zoning reads it

    @cached_property
    def by_zone(self) -> Floats:
        """The effects, with `other` last, where `NO_ZONE` finds it."""
        return np.append(self.zone_effects, self.other)

    def effects(self, cells_of: CellsOf) -> Floats:
        """Each row's effect."""
        return self.by_zone[self.zoning.zones(cells_of)]

    @cached_property
    def mean_effect(self) -> float:
        """Over the training cases that are in a zone."""
        return float(self.rows @ self.zone_effects / max(self.rows.sum(), 1))

    def columns(self, schemas: list[ColumnSchema]) -> list[str]:
        """The columns of a table that it is read from."""
        return list(dict.fromkeys(schemas[at].part_of or schemas[at].name for at in self.zoning.features))

    def check(self, schemas: list[ColumnSchema]) -> None:
        """Refuse a place that doesn't suit the features."""
        self.zoning.check(schemas)
        require(len(set(self.names)) == len(self.names) == len(self.zoning), "a name of its own for each zone")
