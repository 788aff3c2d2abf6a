"""Quick looks at the bytes of text cells, which spare most of them a regular expression ten times as slow."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gainwood.arrays import Bools, Ints
from gainwood.table.cells.kernels.decimals import count_places


def decimal_places(texts: pa.StringArray) -> Ints:
    """For each plain decimal, such as -12.5, its digits after the point. Other texts have -1, and empty cells 0."""
    places = np.empty(len(texts), dtype=np.int64)
    count_places(*_bytes_of(texts), places)
    return places


def may_open_with(texts: pa.StringArray, characters: str) -> Bools:
    """Which cells have the first byte of one of these characters as their own first."""
    content, bounds = _bytes_of(texts)
    is_listed = np.zeros(256, dtype=bool)
    is_listed[[character.encode()[0] for character in characters]] = True
    found: Bools = np.diff(bounds) > 0
    return found & is_listed.take(content.take(bounds[:-1], mode="clip")) if len(content) else found


def _bytes_of(texts: pa.StringArray) -> tuple[NDArray[np.uint8], Ints]:
    """The texts end to end, and where each starts, with the last one's end."""
    _, offsets, data = texts.buffers()
    content = np.frombuffer(data or b"", np.uint8)
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset) if len(texts) else np.zeros(1, np.int32)
    content.flags.writeable = bounds.flags.writeable = False  # some are so already, and numba would compile for each
    return content, bounds
