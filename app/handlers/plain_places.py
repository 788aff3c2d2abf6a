"""Finding a few rows' zones, for the short way to predict.

It is the rule of `Zoning`, row by row, since its arrays cost more to set up than all the rest of a prediction.
"""

import math

import numpy as np

from gainwood.model.place import Place
from gainwood.model.tree import Tree
from gainwood.model.zoning import NO_ZONE
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.categories import known_code
from gainwood.usecases.checks.oddities import expects_no_place

_LONGEST_NAME = 200  # this runs on the event loop


class PlaceReader:
    """Raises `ValueError` for a row that deserves a warning."""

    def __init__(self, tree: Tree, place: Place) -> None:
        zoning = self._zoning = place.zoning
        self._effects: list[float] = place.by_zone.tolist()
        self._coordinates = [tree.used.index(feature) for feature in zoning.coordinates]
        self._levels = [tree.used.index(feature) for feature in zoning.levels]
        self._named = {tuple(key): zone for zone, key in enumerate(zoning.named.tolist(), zoning.centre_count)}
        self._expects_no_place = expects_no_place(tree)

    def effect(self, values: list[float]) -> float:
        """The effect of a row's zone, given its used features' values."""
        if self._coordinates:
            latitude, longitude = values[self._coordinates[0]], values[self._coordinates[1]]
            if abs(latitude) <= 90 and abs(longitude) <= 360 and (latitude or longitude):
                zone = self._zoning.by_centres(np.array((latitude, longitude), float, ndmin=2).T).item()
                if zone == NO_ZONE:
                    raise ValueError("far from every zone")
                return self._effects[zone]
        zone = NO_ZONE
        for level, at in enumerate(self._levels):
            zone = self._named.get((level, zone, values[at]), zone)
        if zone == NO_ZONE and not (self._expects_no_place and all(math.isnan(values[at]) for at in self._levels)):
            raise ValueError("in no zone")
        return self._effects[zone]


def new_name(schema: ColumnSchema, cell: object) -> float:
    """The code of a name that training lacked. Raises `ValueError` if the cell could be read as one that it had."""
    if type(cell) not in (str, int) or schema.recoding or schema.is_ordered or schema.is_flag:
        raise ValueError("no plain name")
    text = str(cell)
    spellings = {text, text.strip().lstrip("0")}
    if len(text) > _LONGEST_NAME or any(known_code(schema, spelling) is not None for spelling in spellings):
        raise ValueError("the name may be a known one")
    return float(len(schema.categories))
