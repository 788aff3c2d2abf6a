"""The features that no counterfactual may change."""

from collections import Counter

from gainwood.errors import InvalidInput, quote, suggest
from gainwood.model.tree import Tree
from gainwood.table.cells.text import fold_name


def locked_features(tree: Tree, names: list[str]) -> set[int]:
    """Those that the option `locked` names, and those that nobody could change."""
    if tree.place:
        names = [name for name in names if name != tree.card_leaves.place_name]
    return _named(tree, names) | _tied(tree) | _where_and_when(tree)


def _named(tree: Tree, locked: list[str]) -> set[int]:
    """Each name is a feature's own, or a looser spelling that fits only one. A column's name locks its parts too."""
    if not locked:
        return set()
    exact = {feature.name: index for index, feature in enumerate(tree.features)}
    folded = [fold_name(name) for name in exact]
    uses = Counter(folded)
    loose = {name: index for index, name in enumerate(folded) if uses[name] == 1}

    def find(name: str) -> int:
        index = exact[name] if name in exact else loose.get(fold_name(name))
        if index is None:
            detail = f"The tree has no feature {quote(name)}, which locked names. {suggest(name, list(exact))}"
            raise InvalidInput("unknown_column", detail)
        return index

    sources = [feature.schema.part_of for feature in tree.features]
    named = {find(name) for name in locked if name in exact or name not in sources}
    names = {*locked, *(tree.features[index].name for index in named)}
    return named | {index for index, source in enumerate(sources) if source in names}


def _tied(tree: Tree) -> set[int]:
    """Each column that is used both whole and by its parts, with those parts. None can change without the others."""
    used = {tree.features[index].name: index for index in tree.used}
    parts = {index: source for index in tree.used if (source := tree.features[index].schema.part_of) in used}
    return {*parts, *(used[source] for source in parts.values() if source)}


def _where_and_when(tree: Tree) -> set[int]:
    """A card's dates, and all that comes from the columns that its place stands for."""
    if tree.scorecard is None:
        return set()
    schemas = [feature.schema for feature in tree.features]
    columns = {schemas[index].part_of or schemas[index].name for index in tree.card_leaves.of_place}
    return {
        index
        for index, schema in enumerate(schemas)
        if schema.type == "date" or (schema.part_of or schema.name) in columns
    }
