"""Finding the columns that say where a row is. No target is looked at: whether they matter is the learner's to say.

Coordinates and names are first known by their headers or their form. Any other column joins them if it nests with
those names, or if neighbours on the map agree on it.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from pydantic import Field
from scipy.spatial import KDTree

from gainwood.arrays import Floats, Ints
from gainwood.errors import InvalidInput, quote, quote_some
from gainwood.fitting.dataset import PlaceColumns, tie_order
from gainwood.limits import Limits
from gainwood.model.zoning import points_of
from gainwood.options import Options
from gainwood.table.cells.text import label_text
from gainwood.table.parts.addresses import coordinate_parts, look_like_addresses, name_parts
from gainwood.table.parts.patterns import Part
from gainwood.table.table import Table
from gainwood.usecases.preparing.place_words import (
    axis_of,
    follows_a_word_of_place,
    is_named_as_a_house_number,
    is_named_as_a_place,
)

_FEWEST_ROWS = 50
_SHARE_ON_THE_GLOBE = 0.5
_FEWEST_NAMES_ALONE = 30  # with no other level. Fewer are an ordinary column
_FEWEST_NAMES_INSIDE = 20
_FEWEST_NAMES_OUTSIDE = 4
_LEAST_SHARE_REPEATED = 0.1
_LONGEST_NAME = 60  # characters, at the median
_MOST_LEVELS = 7
_MOST_POINTS = 20_000
# Cohen's kappa of one column, among the rows that share another's value or are nearest neighbours.
_AGREEMENT_OF_NEIGHBOURS = 0.7
_AGREEMENT_TO_LIE_IN = 0.6  # streets and buildings of one name recur in other towns
_AGREEMENT_TO_HOLD = 0.9
_AGREEMENT_OF_TWINS = 0.98
_CORRELATION_OF_NEIGHBOURS = 0.97  # at which a number is all but read off the map


class PlaceOptions(Options):
    place: list[str] | None = Field(
        None,
        min_length=1,
        description="For a scorecard, the columns that say where a row is: a latitude and a longitude, names or "
        "codes that nest, an address, or several of these. They make one factor.",
    )
    find_place: bool = Field(True, description="For a scorecard, find the columns of `place` unaided.")


@dataclass
class PlaceFinder:
    """`parts` collects the parts that it adds to the table, and that the place needs as features."""

    table: Table
    limits: Limits
    features: Collection[str]  # the columns and parts that could be learned from
    texts: Collection[str]  # the columns that may be taken apart
    parts: list[str] = field(default_factory=list)

    def asked_for(self, names: list[str]) -> PlaceColumns:
        """The place of these columns, and no others but their parts."""
        names = list(dict.fromkeys(self.table.find(name, "place") for name in names))
        if strangers := [name for name in names if name not in self.features and name not in self.texts]:
            detail = f"Column {quote(strangers[0])}, which place names, is no feature. Make it one, or leave it out."
            raise InvalidInput("conflicting_options", detail)
        numbers = [name for name in names if self.table.as_feature(name).schema.type != "categorical"]
        coordinates = self._pair_by_name(numbers) or tuple(numbers) or self._pair_in_one_cell(names)
        if numbers and (len(numbers) != 2 or not self._are_on_the_globe(coordinates)):
            cause = f"The numbers that place names must be a latitude and a longitude in degrees: {quote_some(numbers)}"
            raise InvalidInput("invalid_option", f"{cause}. List codes in categorical, or leave those columns out.")
        seeds = [name for name in names if name not in numbers and name not in self._sources(coordinates)]
        return self._place(coordinates, self._levels_of(seeds), names, is_asked_for=True)

    def found(self) -> PlaceColumns | None:
        if self.table.rows < _FEWEST_ROWS:
            return None
        columns = sorted({*self.features, *self.texts} & {*self.table.sent.columns}, key=tie_order)
        numbers = [name for name in columns if self.table.as_feature(name).schema.type == "numeric"]
        unordered = [name for name in columns if not self.table.as_feature(name).schema.has_order]
        coordinates = self._pair_by_name(numbers) or self._pair_in_one_cell(unordered)
        seeds = [name for name in unordered if name not in self._sources(coordinates) and self._says_where(name)]
        seeds += sorted(filter(follows_a_word_of_place, self.features), key=tie_order)
        levels = self._levels_of(seeds)
        if not coordinates and not levels:
            return None
        others = [name for name in self.features if name not in {*coordinates, *levels}]
        others = sorted((name for name in others if self._sources([name]).isdisjoint(seeds)), key=tie_order)
        joined = self._agreed_by_neighbours(coordinates, others) if coordinates else []
        joined += [name for name in others if name not in joined and self._nests(name, levels)]
        with_parts = {part.column for name, part in self.table.parts.items() if name in self.features}
        levels += [name for name in joined if self._holds_words(name) and name not in with_parts]
        house_numbers = filter(is_named_as_a_house_number, columns)
        place = self._place(coordinates, levels, [*seeds, *joined, *house_numbers], is_asked_for=False)
        is_plain = not coordinates and len(place.levels) == 1 and self._count(place.levels[0]) <= _FEWEST_NAMES_ALONE
        return None if is_plain or not (coordinates or place.levels) else place

    def _place(
        self, coordinates: tuple[str, ...], levels: list[str], columns: list[str], is_asked_for: bool
    ) -> PlaceColumns:
        """With its levels from the widest. Of two that say the same, it has the one in words."""
        kept: list[str] = []
        for name in sorted(filter(self._repeats, levels), key=lambda name: not self._holds_words(name)):
            if not any(
                min(self._agreement(*pair) for pair in ((name, other), (other, name))) >= _AGREEMENT_OF_TWINS
                for other in kept
            ):
                kept.append(name)
        kept = sorted(kept, key=self._narrowness)[-_MOST_LEVELS:]
        self.parts = [name for name in self.parts if name in (*coordinates, *kept)]
        whole = {*columns, *self._sources(coordinates)}
        parts = (name for name, part in self.table.parts.items() if part.column in whole and self._is_about_where(name))
        covered = frozenset({*coordinates, *levels, *whole, *parts})
        return PlaceColumns(coordinates, tuple(kept), covered, is_asked_for)

    # Coordinates

    def _pair_by_name(self, numbers: list[str]) -> tuple[str, ...]:
        """The first latitude that has a longitude with a name like its own."""
        by_axis = {axis: name for name in reversed(numbers) if (axis := axis_of(name))}
        pairs = ((name, by_axis.get((1, rest), "")) for (axis, rest), name in by_axis.items() if axis == 0)
        return min((pair for pair in pairs if pair[1] and self._are_on_the_globe(pair)), default=())

    def _pair_in_one_cell(self, columns: list[str]) -> tuple[str, ...]:
        for name in (name for name in columns if name not in self.table.parts):
            if parts := coordinate_parts(name, self.table.searchable(name).texts):
                pair = tuple(self._added(parts, are_names=False))
                if len(pair) == 2 and self._are_on_the_globe(pair):
                    return pair
        return ()

    def _points(self, coordinates: tuple[str, ...]) -> Floats:
        return points_of(*(self.table.as_feature(name).values for name in coordinates))

    def _are_on_the_globe(self, coordinates: tuple[str, ...]) -> bool:
        if any(self.table.as_feature(name).schema.type != "numeric" for name in coordinates):
            return False
        filled = np.nan_to_num(self.table.as_feature(coordinates[0]).values) != 0
        return bool((~np.isnan(self._points(coordinates)[0])).sum() > _SHARE_ON_THE_GLOBE * filled.sum())

    def _agreed_by_neighbours(self, coordinates: tuple[str, ...], names: list[str]) -> list[str]:
        """Those that a point shares with the nearest other one, as it does a council, or its distance to the centre."""
        points = self._points(coordinates)
        rows = np.flatnonzero(~np.isnan(points[0]))
        distinct, point_of_row = np.unique(points[0, rows] + 1j * points[1, rows], return_inverse=True)
        if len(distinct) < _FEWEST_ROWS:
            return []
        flat = np.column_stack([distinct.real, distinct.imag])
        some = np.arange(0, len(flat), len(flat) // _MOST_POINTS + 1)
        nearest = KDTree(flat).query(flat[some], [2])[1].ravel()

        def is_agreed(name: str) -> bool:
            at_points = np.full(len(flat), np.nan)
            np.fmin.at(at_points, point_of_row, self.table.as_feature(name).values[rows])
            own, other = (
                each[~np.isnan(at_points[some] + at_points[nearest])] for each in (at_points[some], at_points[nearest])
            )
            counts = np.unique(own, return_counts=True)[1]
            if len(own) < _FEWEST_ROWS or len(counts) < _FEWEST_NAMES_OUTSIDE:
                return False
            is_number = self.table.as_feature(name).schema.type == "numeric"
            if is_number and np.mean((own - other) ** 2) <= 2 * (1 - _CORRELATION_OF_NEIGHBOURS) * own.var():
                return True
            return _kappa(float(np.mean(own == other)), counts) >= _AGREEMENT_OF_NEIGHBOURS

        return [name for name in names if self.table.as_feature(name).schema.type != "date" and is_agreed(name)]

    # Names

    def _says_where(self, name: str) -> bool:
        return is_named_as_a_place(name) or (
            name in self.texts
            and self._holds_words(name, None)
            and look_like_addresses(self.table.searchable(name).texts)
        )

    def _levels_of(self, columns: list[str]) -> list[str]:
        """The names inside each column, and the column itself unless it is a whole address."""
        levels = []
        for name in columns:
            found = [part for part in self.features if part != name and self._sources([part]) == {name}]
            # The pieces of "Keikyu line/Tobe station 7 min" are no names, but its found parts may be.
            can_be_split = name in self.texts and name not in self.table.parts and all(map(self._is_about_where, found))
            inside = self._added(name_parts(name, self.table.searchable(name).texts)) if can_be_split else []
            inside += sorted(filter(self._holds_many_names, found), key=tie_order)
            levels += [name, *inside] if name in self.features else inside
        return levels

    def _added(self, parts: list[Part], are_names: bool = True) -> list[str]:
        """Add these parts to the table, and give the names of those that can be read."""
        parts = [part for part in parts if part.name not in self.table.names]
        self.limits.check_table(self.table.rows, len(self.table.names) + len(parts))
        self.table.add_parts(parts)
        if are_names:
            self.table.categorical |= {part.name for part in parts}
        readable = [part.name for part in parts if not self.table.error_in_feature(part.name)]
        self.parts += readable
        return readable

    def _nests(self, name: str, levels: list[str]) -> bool:
        """Whether its names lie in those of a level, or hold those of one that is wider than buildings may be."""
        if not self._holds_words(name) or not self._repeats(name):
            return False
        count = self._count(name)
        widest_first = sorted(filter(self._repeats, levels), key=self._count)
        outer = (level for level in widest_first if _FEWEST_NAMES_OUTSIDE <= self._count(level) < count)
        inner = (level for level in widest_first[:-1] if self._count(level) >= count >= _FEWEST_NAMES_OUTSIDE)
        if count >= _FEWEST_NAMES_INSIDE and any(
            self._agreement(name, level) >= _AGREEMENT_TO_LIE_IN for level in outer
        ):
            return True
        return any(self._agreement(level, name) >= _AGREEMENT_TO_HOLD for level in inner)

    def _agreement(self, shared: str, other: str) -> float:
        """How far two rows that have one name in the `shared` column agree in the other, beyond chance."""
        cells = np.array([self.table.as_feature(name).values for name in (shared, other)])
        keys, values = cells[:, ~np.isnan(cells).any(axis=0)].astype(np.int64)
        pairs, together = np.unique(keys * self._count(other) + values, return_counts=True)
        fellows = np.bincount(keys)[pairs // self._count(other)] - 1
        if not fellows.any():
            return 0.0
        agreeing = np.average((together - 1) / np.maximum(fellows, 1), weights=together * (fellows > 0))
        return _kappa(float(agreeing), np.bincount(values))

    def _count(self, name: str) -> int:
        return len(self.table.as_feature(name).schema.categories)

    def _narrowness(self, name: str) -> float:
        """Its names for each row that has one."""
        return self._count(name) / np.count_nonzero(~np.isnan(self.table.as_feature(name).values))

    def _repeats(self, name: str) -> bool:
        """Whether it has several names, and enough rows share theirs with another."""
        values = self.table.as_feature(name).values
        rows = np.bincount(values[~np.isnan(values)].astype(np.int64))
        is_shared = rows[rows > 1].sum() >= _LEAST_SHARE_REPEATED * self.table.rows
        return bool(1 < self._count(name) <= self.limits.max_categories and is_shared)

    def _holds_many_names(self, name: str) -> bool:
        return self._holds_words(name) and self._count(name) >= _FEWEST_NAMES_INSIDE

    def _holds_words(self, name: str, longest: int | None = _LONGEST_NAME) -> bool:
        """Whether its categories are names, and not numbers, links or prose."""
        schema = self.table.as_feature(name).schema
        texts = list(map(label_text, schema.categories[:: len(schema.categories) // 100 + 1]))
        if schema.has_order or schema.is_flag or not texts:
            return False
        are_words = np.mean([any(map(str.isalpha, text)) and text.count("/") < 2 for text in texts]) > 1 / 2
        return bool(are_words and (longest is None or np.median(list(map(len, texts))) <= longest))

    def _sources(self, names: Collection[str]) -> set[str]:
        """The column that each is, or is a part of."""
        return {self.table.parts[name].column if name in self.table.parts else name for name in names}

    def _is_about_where(self, part: str) -> bool:
        """Every part of an address is. Elsewhere a quantity isn't, such as the minutes' walk to a station."""
        column = self.table.parts[part].column
        is_in_an_address = column in self.texts and look_like_addresses(self.table.searchable(column).texts)
        return is_in_an_address or self.table.as_feature(part).schema.type == "categorical"


def _kappa(agreeing: float, counts: Ints) -> float:
    """A share of pairs that agree, from 0 at what chance gives for values with these counts, to 1."""
    by_chance = float(((counts / counts.sum()) ** 2).sum())
    return (agreeing - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0
