"""What a fit leaves out of the tree that it stores, since no answer depends on it."""

from collections.abc import Iterable
from dataclasses import replace

from gainwood.errors import quote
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
