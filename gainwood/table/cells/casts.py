"""The fast ways to read a column of numbers: one cast by Arrow, with no look at each distinct text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Floats
from gainwood.table.cells.numbers import POINT_OR_THOUSANDS
from gainwood.table.cells.text import MISSING_MARKERS, matches, narrow
from gainwood.table.cells.wordings import Wording, split_quantity, wording_of

_PROBE = 64  # cells that are tried first, so that most columns are ruled out cheaply
_FEW = 16  # cells that Python reads sooner than Arrow can start to
_PLAIN_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,20})(?:\.[0-9]+)?")
_ROUND_A_NUMBER = re.compile(r"([^0-9-]*)-?[0-9.]*[0-9]([^0-9]*[23]?)")
_LONGEST_CELL = 2**31 - 1


def plain_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """The numbers of a column that Arrow can cast as it stands; `None` if the cells need a closer look."""
    if pa.types.is_float64(cells.type):
        return _to_floats(cells)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return _to_floats(cells.cast(pa.float64(), safe=False))
    if not pa.types.is_string(cells.type):
        return None
    if 0 < len(cells) <= _FEW:
        texts = cells.to_pylist()
        if all(text and _PLAIN_DECIMAL.fullmatch(text) for text in texts):
            return np.array([float(text) + 0.0 for text in texts])
    if len(cells) > _PROBE and _cast(cells[:_PROBE]) is None:
        return None
    numbers = _cast(cells)
    if numbers is None or any(_has_leading_zero(chunk) for chunk in cells.chunks):
        return None
    values = _to_floats(numbers)
    return values if numbers.null_count < len(cells) and np.isfinite(values).any() else None


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Texts cast to floats, with missing markers as nulls; `None` if any other text is no number."""
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        markers = pc.is_in(pc.ascii_lower(cells), pa.array(list(MISSING_MARKERS)))
    try:
        return pc.if_else(markers, None, cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _to_floats(numbers: pa.ChunkedArray) -> Floats:
    """Arrow floats as one numpy array, with NaN for null. Where it can, it shares their memory and is read-only."""
    if numbers.num_chunks == 1 and not numbers.null_count:
        shared: Floats = numbers.chunk(0).to_numpy()
        # The bits of -0.0 are those of the lowest integer.
        if shared.view(np.int64).min(initial=0) > np.iinfo(np.int64).min:
            return shared
    values = np.empty(len(numbers))
    start = 0
    for chunk in numbers.chunks:
        # Adding zero turns -0.0 into 0.0.
        np.add(chunk.to_numpy(zero_copy_only=False), 0.0, out=values[start : start + len(chunk)])
        start += len(chunk)
    return values


def _has_leading_zero(chunk: pa.StringArray) -> bool:
    """Whether any cell starts with a zero and another digit, as a code such as 007 does.

    Looks at each cell's first two bytes, which is many times faster than a regular expression.
    """
    _, offsets, data = chunk.buffers()
    if not len(chunk) or not data:
        return False
    bounds = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
    characters = np.frombuffer(data, np.uint8)
    zeros = np.flatnonzero(characters.take(bounds[:-1], mode="clip") == ord("0"))
    starts = bounds[zeros]
    second = characters.take(starts + 1, mode="clip")
    has_second = bounds[zeros + 1] - starts > 1
    is_digit = (second >= ord("0")) & (second <= ord("9"))
    return bool((has_second & is_digit).any())


def points_may_be_thousands(cells: pa.ChunkedArray) -> bool:
    """Whether plain numbers have points, and each stands where a thousands mark could."""
    if not pa.types.is_string(cells.type):
        return False
    for part in (cells[:_PROBE], cells):
        pointed = part.filter(pc.match_substring(part, "."))
        if not matches(pointed, POINT_OR_THOUSANDS).all():
            return False
    return len(pointed) > 0


def with_one_spelling(cells: pa.ChunkedArray) -> tuple[Wording, Floats] | None:
    """The wording and the numbers, if every cell has the very same unit round a number that Arrow can cast.

    It is `None` too if every point could be a thousands mark.
    """
    probe = cells[:_PROBE].drop_null() if pa.types.is_string(cells.type) else []
    spelling = _ROUND_A_NUMBER.fullmatch(probe[0].as_py()) if len(probe) else None
    quantity = split_quantity(narrow(spelling[0])) if spelling else None
    if not spelling or not quantity or not quantity[1].parts or "-" in narrow(spelling[1]):
        return None
    before, after = spelling.groups()
    for part in (probe, cells):
        if not pc.all(pc.and_(pc.starts_with(part, before), pc.ends_with(part, after))).as_py():
            return None
    bare = pc.binary_replace_slice(cells, 0, len(before.encode()), "") if before else cells
    bare = pc.binary_replace_slice(bare, -len(after.encode()), _LONGEST_CELL, "") if after else bare
    values = plain_numbers(bare)
    if values is None or np.isnan(values).sum() > cells.null_count or points_may_be_thousands(bare):
        return None
    return wording_of(quantity[1]), values
