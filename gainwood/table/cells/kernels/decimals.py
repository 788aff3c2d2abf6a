"""Telling plain decimals, such as -12.5, from every other text."""

import numpy as np
from numpy.typing import NDArray

from gainwood.arrays import Ints
from gainwood.compiler import interpretable, kernel

NOT_PLAIN = -1
_MINUS, _POINT, _ZERO, _NINE = b"-.09"


@interpretable
@kernel
def count_places(characters: NDArray[np.uint8], bounds: Ints, places: Ints) -> None:
    """Fill `places` with each cell's digits after the point, or NOT_PLAIN. Cell i lies between bounds i and i + 1."""
    for cell in range(len(places)):
        start = np.int64(bounds[cell])
        end = np.int64(bounds[cell + 1])
        if end - start > 1:
            start += characters[start] == _MINUS
        others = 0  # characters that are no digits
        point = end
        for at in range(start, end):
            character = characters[np.uint64(at)]
            is_other = (character < _ZERO) | (character > _NINE)
            others += is_other
            point = np.int64(at) if is_other else point
        has_point = others == 1 and start < point < end - 1 and characters[point] == _POINT
        places[cell] = end - 1 - point if has_point else NOT_PLAIN if others else 0
