"""How much a tree's answers depend on each column."""

from collections.abc import Mapping

import numpy as np

from gainwood.arrays import Floats
from gainwood.model.tree import Tree

_SHUFFLED_ROWS = 8_000  # a small table is shuffled several times
_MOST_SHUFFLES = 8


def shuffle_importances(tree: Tree, columns: Mapping[int, Floats], weights: Floats) -> Floats:
    """For each feature, the mean squared change in the answer when its column is shuffled among these rows.

    For a model that is right on average, that is the rise in squared error that shuffling causes. Under the log link
    the change is in the logarithm. `columns` has each used feature's cells, in rows of a random order.
    The columns of a place are shuffled together, and share its importance equally.
    """
    rows = len(weights)
    shuffles = int(np.clip(_SHUFFLED_ROWS // rows, 1, _MOST_SHUFFLES))
    own = np.tile(np.arange(rows), shuffles)
    others = (own + np.repeat(np.arange(1, shuffles + 1) * rows // (shuffles + 1), rows)) % rows
    repeated = {feature: cells[own] for feature, cells in columns.items()}
    pair_weights = (weights / weights.max())[own] * (weights / weights.max())[others]

    def answers(cells: Mapping[int, Floats]) -> Floats:
        values = tree.answer(cells, len(own)).last_values
        return values if tree.classes else tree.family.link.total_of(values)

    before = answers(repeated)
    importances = np.zeros(len(tree.features))
    of_place = tree.place.zoning.features if tree.place else []
    for group in filter(None, [of_place, *([feature] for feature in columns if feature not in of_place)]):
        changes = answers(repeated | {feature: columns[feature][others] for feature in group}) - before
        importances[group] = pair_weights @ changes**2 / (pair_weights.sum() or 1) / len(group)
    return importances
