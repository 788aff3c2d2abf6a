"""What a fit leaves out of the tree that it stores, since no answer depends on it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.errors import quote
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.places.zones import DECIMALS_OF_A_CENTRE, FEWEST_ROWS_WITH_A_NAME
from gainwood.model.features import Feature
from gainwood.model.histograms import NOVEL, Histogram
from gainwood.model.tree import Tree
from gainwood.notices import Notice

_MOST_IDLE_CATEGORIES = 50


def without_idle_parts(tree: Tree, found_parts: frozenset[str]) -> Tree:
    """The tree without the found parts that it doesn't use, though with one feature at least."""
    if not found_parts:
        return tree
    used = set(tree.used)
    kept = [index for index, feature in enumerate(tree.features) if index in used or feature.name not in found_parts]
    return tree.with_features(kept or [0])


def without_idle_categories(tree: Tree, notices: Iterable[Notice]) -> tuple[Tree, list[Notice]]:
    """The tree and its warnings, less the cells of each unused column of many categories, such as people's names."""
    used = set(tree.used)
    idle = {
        feature.name: feature.schema
        for index, feature in enumerate(tree.features)
        if index not in used and len(feature.schema.categories) > _MOST_IDLE_CATEGORIES
    }
    if not idle:
        return tree, list(notices)

    def without_cells(notice: Notice) -> Notice:
        if notice.column not in idle:
            return notice
        message = notice.message
        for cell in idle[notice.column].codes:
            message = message.replace(quote(cell), quote("…"))
        return replace(notice, message=message)

    features = tuple(feature.without_categories() if feature.name in idle else feature for feature in tree.features)
    telling = (notice for notice in notices if notice.code != "similar_categories" or notice.column not in idle)
    return replace(tree, features=features), list(map(without_cells, telling))


def without_single_rows(tree: Tree, data: Dataset) -> Tree:
    """The tree with nothing of its place's columns that only one row had: a name, or exact coordinates.

    `data` is what it learned from, with the same features.
    """
    if not tree.scorecard or not (place := tree.scorecard.place):
        return tree
    features = list(tree.features)
    named = place.zoning.named.copy()
    for level, at in enumerate(place.zoning.levels):
        of_zones = named[named[:, 0] == level, 2]
        features[at], new_codes = _with_repeated_names(features[at], data.columns[at], of_zones)
        named[named[:, 0] == level, 2] = new_codes[of_zones]
    assert data.place is not None
    for at in data.features_named(data.place.coordinates):
        features[at] = _with_rough_bins(features[at], data.columns[at])
    place = replace(place, zoning=replace(place.zoning, named=named))
    return replace(tree, features=tuple(features), scorecard=replace(tree.scorecard, place=place))


def _with_repeated_names(feature: Feature, cells: Floats, of_zones: Ints) -> tuple[Feature, Ints]:
    """The feature with only the names that recur or have a zone, and each old code's new one."""
    schema = feature.schema
    rows = np.bincount(cells[~np.isnan(cells)].astype(np.int64), minlength=len(schema.categories))
    is_kept = rows >= FEWEST_ROWS_WITH_A_NAME
    is_kept[of_zones] = True
    new_codes = np.cumsum(is_kept) - 1
    histogram = feature.histogram
    if histogram:
        listed = list(histogram.codes)
        counts = np.array(histogram.counts)
        counts[NOVEL] += counts[: len(listed)][~is_kept[listed]].sum()
        counts = np.delete(counts, np.flatnonzero(~is_kept[listed]))
        histogram = Histogram(tuple(counts.tolist()), codes=tuple(new_codes[listed][is_kept[listed]].tolist()))
    categories = tuple(compress(schema.categories, is_kept))
    return replace(feature, schema=schema.with_categories(categories), histogram=histogram), new_codes


def _with_rough_bins(feature: Feature, cells: Floats) -> Feature:
    """A coordinate with no range, since the place knows what is far, and with bins that end at round numbers."""
    assert feature.histogram is not None
    cuts = tuple(np.unique(np.round(feature.histogram.cuts, DECIMALS_OF_A_CENTRE)).tolist())
    empty = Histogram((0,) * (len(cuts) + 3), cuts)
    counts = empty.tally(feature.schema, cells, np.zeros(len(cells), dtype=bool), None)
    return replace(feature, low=None, high=None, histogram=replace(empty, counts=tuple(map(int, counts))))
