"""The rule that takes a row to its zone.

A row with coordinates goes to the nearest centre that is within reach. Any other goes by its names, from the widest
level to the narrowest. At each level it moves into the zone of its name that lies in the one it has got to, if there
is one. So a new street stays in its town.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.kernels.zones import find_nearest
from gainwood.model.nodes import require
from gainwood.table.schema import ColumnSchema

CellsOf: TypeAlias = Callable[[int], Floats]  # gives a feature's column

NO_ZONE = -1
CODES_IN_A_KEY = 2**24  # more than any column has categories


def points_of(latitudes: Floats, longitudes: Floats) -> Floats:
    """A line of latitudes and one of longitudes. Both are NaN for 0,0, and for what is nowhere on the globe."""
    is_somewhere = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360) & ((latitudes != 0) | (longitudes != 0))
    return np.where(is_somewhere, [latitudes, longitudes], np.nan)


def stretch_at(latitudes: Floats) -> float:
    """The length of a degree of longitude, in degrees of latitude, halfway between the first and the last."""
    return round(math.cos(math.radians((latitudes[0] + latitudes[-1]) / 2)), 3)


def name_keys(parents: Ints, codes: Floats | Ints) -> Ints:
    """One number for each pair of a zone and a name in it. A missing name has one that no zone does."""
    return (parents + 1) * CODES_IN_A_KEY + np.fmin(codes, CODES_IN_A_KEY - 1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Zoning:
    """Zones are numbered: first those with centres, and then those of names, by level, parent and code."""

    coordinates: tuple[int, ...] = ()  # the features of latitude and longitude, if there are centres
    centres: Floats = field(default_factory=lambda: np.empty((2, 0)))  # as `points_of` gives, from south to north
    reach: float = 0.0  # in degrees of latitude
    levels: tuple[int, ...] = ()  # the features that hold names, widest first
    # A line for each zone of a name: its place in `levels`, the zone that it lies in or `NO_ZONE`, and its category.
    named: Ints = field(default_factory=lambda: np.empty((0, 3), dtype=np.int64))

    def __len__(self) -> int:
        return self.centre_count + len(self.named)

    @property
    def centre_count(self) -> int:
        return len(self.centres[0])

    @property
    def features(self) -> list[int]:
        return [*self.coordinates, *self.levels]

    @cached_property
    def stretch(self) -> float:
        return stretch_at(self.centres[0])

    def zones(self, cells_of: CellsOf) -> Ints:
        """Each row's zone, or `NO_ZONE`."""
        if not self.coordinates:
            return self.by_names(cells_of)
        zones = self.by_centres(self.points(cells_of))
        return np.where(zones == NO_ZONE, self.by_names(cells_of), zones) if self.levels else zones

    def points(self, cells_of: CellsOf) -> Floats:
        return points_of(*map(cells_of, self.coordinates))

    def by_centres(self, points: Floats) -> Ints:
        nearest = np.empty(points.shape[1], dtype=np.int64)
        find_nearest(self.centres, self.stretch, self.reach, np.ascontiguousarray(points), nearest)
        return nearest

    def by_names(self, cells_of: CellsOf) -> Ints:
        zones = np.full(len(cells_of(self.levels[0])), NO_ZONE)
        for feature, (first, known) in zip(self.levels, self.keys_by_level, strict=True):
            keys = name_keys(zones, cells_of(feature))
            at = np.searchsorted(known[:-1], keys)
            zones = np.where(known[at] == keys, first + at, zones)
        return zones

    @cached_property
    def keys_by_level(self) -> list[tuple[int, Ints]]:
        """For each level: its first zone, and its zones' keys in rising order, and then one that no row has."""
        levels, parents, codes = self.named.T
        starts = np.searchsorted(levels, np.arange(len(self.levels) + 1)).tolist()
        keys = name_keys(parents, codes)
        return [(self.centre_count + start, np.append(keys[start:end], -1)) for start, end in pairwise(starts)]

    def check(self, schemas: list[ColumnSchema]) -> None:
        """Refuse a zoning that doesn't suit the features."""
        features = self.features
        require(bool(len(self)) and len(set(features)) == len(features), "zones, and distinct columns, in its place")
        require(all(0 <= feature < len(schemas) for feature in features), "a place of listed features")
        types = [schemas[feature].type for feature in features]
        require(types == ["numeric"] * 2 * bool(self.centre_count) + ["categorical"] * len(self.levels), "a place")
        require(np.diff(self.centres[0]) >= 0, "centres from south to north")
        levels, parents, codes = self.named.T
        require((np.diff(levels) >= 0).all() and np.isin(levels, range(len(self.levels))).all(), "zones by level")
        sizes = np.array([len(schemas[feature].categories) for feature in self.levels], dtype=np.int64)
        require((codes >= 0) & (codes < sizes[levels]), "zones of known names")
        firsts = np.array([first for first, _ in self.keys_by_level], dtype=np.int64)
        is_wider = (parents >= self.centre_count) & (parents < firsts[levels])
        require((parents == NO_ZONE) | is_wider, "each zone in a wider one")
        require(all((np.diff(keys[:-1]) > 0).all() for _, keys in self.keys_by_level), "distinct zones in order")

    def renumbered(self, new_index: Ints) -> "Zoning":
        """The same zoning, given each feature's new place among the tree's."""
        coordinates, levels = (tuple(new_index[list(each)].tolist()) for each in (self.coordinates, self.levels))
        return replace(self, coordinates=coordinates, levels=levels)
