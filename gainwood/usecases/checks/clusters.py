"""Finding rows that repeat a building, a shop or a person, whom a model can score well by remembering.

The search starts from one column, and adds the column on which rows that agree so far most often agree too. Each
set of columns on the way is a key, whose groups are clusters if they are many and small, and their targets are alike.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gainwood.arrays import Bools, Floats, Ints
from gainwood.errors import quote, quote_some
from gainwood.fitting.dataset import Dataset, row_hashes, tie_order
from gainwood.notices import Notices
from gainwood.table.schema import Column
from gainwood.threads import single_threaded_algebra
from gainwood.usecases.checks.identifiers import is_named_as_an_id

_MOST_ROWS = 6_000
_MOST_COLUMNS = 40
_MOST_STARTS = 12
_MOST_COLUMNS_IN_A_KEY = 5
_MOST_CHANCE_OF_A_START = 0.1  # a column's chance is that of two rows agreeing in it
_MOST_CHANCE_OF_A_TRAIT = 0.6
_STANDARD_ERRORS = 4  # by which a column's agreement must pass chance, to be added to a key
_AGREEMENT_OF_A_TRAIT = 0.8  # 0 is chance, and 1 is always
_FULL_AGREEMENT = 0.99

_FEWEST_CLUSTERS = 30  # of more than one row
_LARGEST_SHARE = 0.1  # a value that more of the rows have is a kind of thing, and not one thing
_LEAST_SHARE_OF_REPEATS = 0.15
_MOST_ROWS_FOR_A_TRAIT = 20  # in a mean cluster. Larger groups are towns, unless more traits say otherwise
_LEAST_LIKENESS = (0.6, 0.45, 0.3)  # with no trait, with one, and with more
_LEAST_RAW_LIKENESS = 0.02
_LEAST_GAIN = 0.03  # of the target's spread
_PREFERENCE_FOR_A_NAME = 1.1  # a building's height may tell it apart too, but its name is what a person would give
_PRICE_OF_A_COLUMN = 0.93  # what is left of a key's merit for each

_MOST_CLASSES = 5
_MOST_CATEGORIES = 12
_KNOTS = np.array([0.0, 0.1, 0.35, 0.65, 0.9])  # as shares of the rows
_MOST_TERMS = 150
_ROWS_FOR_A_TERM = 5
_AREA = re.compile(r"(?<![a-z])(town|city|suburb|district|county|neighbou?rhood|zip|post(al)?).?(code|name)?$")
_FOUND_IDENTIFIER = (
    "Column {name} looks like an id, and its values repeat. The scores allow for that. "
    "For the model's size to be chosen for new ones too, set cluster to {name}."
)


class Clusters(NamedTuple):
    columns: list[str]  # that together tell clusters apart
    of_row: Ints  # from 0, with no gap
    whole_identifiers: list[str]  # the columns named as ids, each of whose values lies in one cluster


class _Trait(NamedTuple):
    """A column that may describe a cluster."""

    column: Column
    chance: float  # that two rows agree in it


def find_clusters(data: Dataset, unused: Sequence[Column]) -> Clusters | None:
    """The clusters that the rows repeat, if any. `data` is in canonical order, and `unused` are its other columns."""
    rows = _distinct_rows(data, unused)
    if len(rows) < 2 * _FEWEST_CLUSTERS:
        return None
    traits = _traits([*map(Column, data.schemas, data.columns), *unused], _places(data, rows[:_MOST_ROWS]))
    starts = [at for at, trait in enumerate(traits) if trait.chance <= _MOST_CHANCE_OF_A_START][:_MOST_STARTS]
    sample = _Sample(data, rows, traits)
    keys: list[tuple[float, list[int]]] = []
    for start in starts:
        keys += sample.of_whole_groups(start).keys_from(start)
    if not keys:
        return None
    _, key = max(keys, key=lambda scored: scored[0])
    columns = [traits[at].column for at in key]
    of_row = _cluster_of_row(data, columns)
    identifiers = (trait.column for trait in traits if is_named_as_an_id(trait.column.name))
    whole = [column.name for column in identifiers if _lie_in_one_cluster(column.values[data.order], of_row)]
    return Clusters([column.name for column in columns], of_row, whole)


def note_clusters(clusters: Clusters, notices: Notices) -> None:
    """Say what was found, and what the scores are then for."""
    first, *others = clusters.columns
    shared = f"their values of {quote_some(clusters.columns, len(others) + 1)}" if others else f"their {quote(first)}"
    message = (
        f"Rows that share {shared} seem to repeat one building, shop or person, of {clusters.of_row.max() + 1:,}. "
        "Each was held out whole, so the scores and intervals are for new ones. "
        "If you will only predict further rows of these, set find_clusters to false."
    )
    notices.add("possible_cluster", message, first)
    for name in clusters.whole_identifiers:
        notices.reword("repeated_identifier", name, _FOUND_IDENTIFIER.format(name=quote(name)))


def _places(data: Dataset, rows: Ints) -> Ints:
    """Where some rows of the dataset are in its columns."""
    return rows if data.order is None else data.order[rows]


def _distinct_rows(data: Dataset, unused: Sequence[Column]) -> Ints:
    """One of each run of equal rows, since copies agree in everything. Which one doesn't depend on the order sent."""
    assert data.digests is not None
    firsts = np.flatnonzero(np.append(True, data.digests[1:] != data.digests[:-1]))
    if not unused or len(firsts) == data.rows:
        return firsts
    others = row_hashes(column.values[data.order] for column in unused)
    return np.lexsort([others, data.digests.view(np.uint64)])[firsts]


def _traits(columns: list[Column], places: Ints) -> list[_Trait]:
    """The sent columns in which some rows agree and most don't: names first, and then those with the most values."""
    traits = []
    for column in sorted(columns, key=lambda column: tie_order(column.name)):
        if column.schema.part_of is None:
            values = column.values[places]
            counts = np.unique(values, return_counts=True)[1]
            chance = float(counts @ (counts - 1)) / (len(places) * (len(places) - 1))
            if 0 < chance <= _MOST_CHANCE_OF_A_TRAIT:
                traits.append(_Trait(column, chance))

    def rank(trait: _Trait) -> tuple[bool, bool, float]:
        return trait.chance > _MOST_CHANCE_OF_A_START, trait.column.schema.has_order, trait.chance

    return sorted(traits, key=rank)[:_MOST_COLUMNS]


def _cluster_of_row(data: Dataset, key: list[Column]) -> Ints:
    """Each row's cluster. One that lacks the key's first cell stands alone, and copies join their clusters together."""
    assert data.digests is not None
    cells = [column.values[data.order] for column in key]
    hashes = np.where(np.isnan(cells[0]), data.digests, row_hashes(map(_comparable, cells)).view(np.int64))
    groups = np.unique(hashes, return_inverse=True)[1]
    if data.cluster is None:
        return groups
    copies = groups.max() + 1 + data.cluster
    links = coo_array((np.ones(data.rows), (groups, copies)), shape=(copies.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][groups], dtype=np.int64)


def _lie_in_one_cluster(values: Floats, cluster_of_row: Ints) -> bool:
    """Whether rows of one value always share their cluster."""
    order = np.argsort(values)
    return not np.diff(cluster_of_row[order])[np.diff(values[order]) == 0].any()


def _comparable(values: Floats) -> Floats:
    """The values, with missing ones equal to each other."""
    return np.where(np.isnan(values), np.inf, values + 0.0)


@dataclass(frozen=True)
class _Groups:
    """Rows that agree in a key."""

    rows: Ints  # of a sample, sorted by the key
    is_repeat: Bools  # for each of those but the first, whether it agrees with the one before

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(np.flatnonzero(np.concatenate([[True], ~self.is_repeat, [True]])))

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each repeat, and the row before it."""
        return self.rows[1:][self.is_repeat], self.rows[:-1][self.is_repeat]

    def split_by(self, cells: Floats) -> "_Groups":
        """With one more column in the key, whose `cells` are those of the whole sample."""
        groups = np.append(0, np.cumsum(~self.is_repeat))
        rows = self.rows[np.lexsort([cells[self.rows], groups])]
        return _Groups(rows, self.is_repeat & (cells[rows[1:]] == cells[rows[:-1]]))

    def differences(self, values: Floats) -> tuple[float, float]:
        """How far two rows' lines of values differ on average: within a group, and between neighbouring groups.

        A measurement that the target follows has groups too, but each lies in line with its neighbours.
        """
        repeats, earlier = self.pairs
        places = 1 + np.flatnonzero(self.is_repeat)
        sizes = np.repeat(self.sizes, self.sizes)[places]
        before, after = (values[self.rows.take(places + step, mode="wrap")] for step in (-sizes, sizes))
        own = values[repeats]
        to_the_next = np.abs(own - after).mean()
        off_the_slope = np.abs(own - (before + after) / 2).mean() * np.sqrt(4 / 3)  # the same for independent groups
        return float(np.abs(own - values[earlier]).mean()), float(min(to_the_next, off_the_slope))


@dataclass(frozen=True)
class _Sample:
    """Some distinct rows, in which keys are tried."""

    data: Dataset
    rows: Ints
    traits: list[_Trait]

    def of_whole_groups(self, start: int) -> "_Sample":
        """Few enough rows: all that have some of one column's values, chosen by a hash."""
        if len(self.rows) <= _MOST_ROWS:
            return self
        values = self.traits[start].column.values[self._places]
        hashes = np.where(np.isnan(values), np.iinfo(np.uint64).max, row_hashes([values + np.pi]))
        last = np.partition(hashes, _MOST_ROWS)[_MOST_ROWS]
        taken = np.append(np.flatnonzero(hashes < last), np.flatnonzero(hashes == last))[:_MOST_ROWS]
        return _Sample(self.data, self.rows[taken], self.traits)

    def keys_from(self, start: int) -> Iterator[tuple[float, list[int]]]:
        """The keys that begin with this column and whose groups are clusters, each after its merit."""
        chances = np.array([trait.chance for trait in self.traits])
        is_coarse = chances > _MOST_CHANCE_OF_A_START
        filled = np.flatnonzero(np.isfinite(self._cells[:, start]))
        groups = _Groups(filled, np.ones_like(filled[1:], dtype=bool))
        key: list[int] = []
        foretold = 0  # the key's columns that those before them had all but settled
        added = start
        while len(key) < _MOST_COLUMNS_IN_A_KEY:
            key = [*key, added]
            groups = groups.split_by(self._cells[:, added])
            repeats, earlier = groups.pairs
            if len(repeats) < max(_LEAST_SHARE_OF_REPEATS * len(self.rows), _FEWEST_CLUSTERS):
                return
            agreements = ((self._cells[repeats] == self._cells[earlier]).mean(axis=0) - chances) / (1 - chances)
            agreements[key] = 0
            constant = np.flatnonzero(agreements >= _AGREEMENT_OF_A_TRAIT).tolist()
            if merit := self._merit(groups, key, constant, foretold + len(constant)):
                yield merit, key
            # A trait of few values tells no clusters apart, and would only split those in which it varies.
            agreements[agreements >= np.where(is_coarse, _AGREEMENT_OF_A_TRAIT, _FULL_AGREEMENT)] = 0
            agreements[agreements < _STANDARD_ERRORS * np.sqrt(chances / (1 - chances) / len(repeats))] = 0
            added = int(agreements.argmax())
            if not agreements[added]:
                return
            foretold += added in constant

    def _merit(self, groups: _Groups, key: list[int], constant: list[int], traits: int) -> float:
        """What remembering the groups could gain, times their likeness, or 0 if they are no clusters.

        `constant` are the other columns that hardly vary within a group, and `traits` counts all such evidence.
        """
        first = self.traits[key[0]].column.schema
        is_a_name = len(key) == 1 and first.type != "date" and not (self._cells[groups.rows, key[0]] % 1).any()
        if not (traits or is_a_name) or not self._are_many_and_small(groups, traits):
            return 0.0
        if any(self._is_an_area(at, groups) for at in key + constant):
            return 0.0
        within, between = groups.differences(self._targets)
        if within >= (1 - _LEAST_RAW_LIKENESS) * between:  # which spares most tables the regression
            return 0.0
        within, between = groups.differences(self._residuals)
        least_likeness = _LEAST_LIKENESS[min(traits, len(_LEAST_LIKENESS) - 1)]
        if between - within <= max(least_likeness * between, _LEAST_GAIN * self._targets.std(axis=0).mean()):
            return 0.0
        preference = _PREFERENCE_FOR_A_NAME if is_a_name and not first.has_order else 1.0
        gain = (between**2 - within**2) * len(groups.pairs[0])
        return preference * _PRICE_OF_A_COLUMN ** len(key) * gain * (1 - within / between)

    def _are_many_and_small(self, groups: _Groups, traits: int) -> bool:
        sizes = groups.sizes
        are_small = sizes.mean() <= _MOST_ROWS_FOR_A_TRAIT * (1 + traits)
        has_no_giant = sizes.max() <= _LARGEST_SHARE * len(self.rows)
        return bool(are_small and has_no_giant and (sizes > 1).sum() >= _FEWEST_CLUSTERS)

    def _is_an_area(self, trait: int, groups: _Groups) -> bool:
        """Whether the groups are little more than the towns or postcodes in this column, where new rows will be too."""
        if not _AREA.search(self.traits[trait].column.name.casefold()):
            return False
        return 2 * len(np.unique(self._cells[:, trait])) > len(groups.sizes)

    @cached_property
    def _places(self) -> Ints:
        return _places(self.data, self.rows)

    @cached_property
    def _cells(self) -> Floats:
        """Rows by traits."""
        return _comparable(np.column_stack([trait.column.values[self._places] for trait in self.traits]))

    @cached_property
    def _targets(self) -> Floats:
        """For each row, its target's rank, or a flag for each of the commonest classes."""
        target = self.data.target[self.rows]
        return _flags(target, _MOST_CLASSES) if self.data.classes else _rank_shares(target)

    @cached_property
    def _residuals(self) -> Floats:
        """What is left of the targets after smooth effects of the features, added up."""
        terms = [np.zeros((len(self.rows), 1))]
        for schema, column in zip(self.data.schemas, self.data.columns, strict=True):
            values = _comparable(column[self._places])
            if schema.has_order:
                shares = _rank_shares(values)
                terms += [np.maximum(shares - _KNOTS, 0), np.isinf(values)[:, None].astype(float)]
            elif len(schema.categories) <= _MOST_CATEGORIES:
                terms.append(_flags(values, _MOST_CATEGORIES))
        design = np.hstack(terms)
        design -= design.mean(axis=0)
        targets = self._targets - self._targets.mean(axis=0)
        with single_threaded_algebra():
            relevance = np.abs(design.T @ targets).sum(axis=1) / (design.std(axis=0) + 1e-9)
            most = min(_MOST_TERMS, len(design) // _ROWS_FOR_A_TERM)
            design = design[:, np.argsort(-relevance, kind="stable")[:most]]
            ridge = 0.01 * np.eye(design.shape[1])
            return np.asarray(targets - design @ np.linalg.solve(design.T @ design + ridge, design.T @ targets))


def _flags(values: Floats, most: int) -> Floats:
    """Rows by the commonest values: 1 where the row has it."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.asarray(values[:, None] == distinct[np.argsort(-counts, kind="stable")[:most]], dtype=float)


def _rank_shares(values: Floats) -> Floats:
    """A column of each value's mid-rank over their number. `scipy.stats` would add half a second to every start."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places, None] / len(values))
