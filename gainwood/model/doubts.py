"""What a tree can't know of a cell that is unlike all that it learned from.

Held-out errors come from rows like the training rows, so they say nothing of a new town or of a larger flat. The tree
answers for those as for some town, or for the largest flat that it saw, and its interval must grow to make up for that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gainwood.arrays import Floats
from gainwood.model.features import Feature
from gainwood.model.place import Place
from gainwood.model.unplaced import Unplaced


class Slopes(NamedTuple):
    """How fast answers may fall, and may rise, for each unit by which a number lies past one end of its range."""

    fall: float = 0.0
    rise: float = 0.0


@dataclass(frozen=True)
class Doubt:
    """For one feature. Moves are of an amount's total, or of the predicted class's probability.

    A place has one doubt, under the first of its features. It holds for the rows that the place can't locate.
    """

    feature: int
    unknown: float  # the typical move that an unseen category hides, or a blank where training had none
    below: Slopes = Slopes()  # noqa: RUF009 (a tuple)
    above: Slopes = Slopes()  # noqa: RUF009


def moves_in_doubt(
    doubts: Sequence[Doubt], features: Sequence[Feature], place: Place | None, columns: Mapping[int, Floats], rows: int
) -> Floats:
    """Rows by 3: the variance that unknown cells add, and how far down and up trends would go on past their ends."""
    moves = np.zeros((rows, 3))
    for doubt in doubts if rows else ():
        feature = features[doubt.feature]
        cells = columns[doubt.feature]
        if place and doubt.feature in place.zoning.features:
            is_unknown = Unplaced.of(place.zoning, columns.__getitem__).of_any_kind
        else:
            is_unknown = feature.is_unseen(cells) | (np.isnan(cells) & (not feature.has_missing))
        with np.errstate(over="ignore"):
            moves[is_unknown, 0] += np.square(doubt.unknown)
            if feature.low is None or feature.high is None:
                continue
            for distances, slopes in ((feature.low - cells, doubt.below), (cells - feature.high, doubt.above)):
                is_past = distances > 0
                moves[is_past, 1:] += np.outer(np.nan_to_num(distances[is_past]), slopes)
    return moves
