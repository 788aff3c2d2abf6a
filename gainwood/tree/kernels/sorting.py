"""A column becomes its entries by a radix sort, in linear time whatever the values or the processor.

A key is the leading bits of a value, then its row. The few keys that tie are sorted again by the bits left over.
"""

import numpy as np

from gainwood.arrays import Ints
from gainwood.tree.kernels.compiler import inlined, kernel
from gainwood.tree.kernels.entries import MISSING_RANK, ROW_BITS, new_entry, row_of

_DIGIT_BITS = 11
DIGITS, RADIX = 3, 1 << _DIGIT_BITS
_MISSING_KEY = RADIX**DIGITS - 1
_FEW = 64
_MAGNITUDE = 2**63 - 1
_FRACTION_BITS = 52
_INFINITY_BITS = 0x7FF << _FRACTION_BITS


@inlined
def _is_missing(bits: int) -> bool:
    return bits & _MAGNITUDE > _INFINITY_BITS


@inlined
def _ordered(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does."""
    return -(bits & _MAGNITUDE) if bits < 0 else bits


@inlined
def _without_gap(ordered: int, gap: int) -> int:
    """Half of all floats lie nearer zero than any value in a usual column. Keys don't spend bits on those."""
    return ordered - min(max(ordered, -gap), gap)


@kernel
def sort_column(bits: Ints, labels: Ints, spare: Ints, counts: Ints, entries: Ints) -> None:
    """`bits` is the column, viewed as integers. `counts` is scratch, DIGITS by RADIX."""
    lowest, gap, shift, loses_bits = _key_scale(bits)
    for row in range(len(bits)):
        key = (_without_gap(_ordered(bits[row]), gap) >> shift) - lowest
        spare[row] = (_MISSING_KEY if _is_missing(bits[row]) else key) << ROW_BITS | row
    _sort(spare, counts, entries)

    rank = start = 0
    while start < len(entries):
        key, end = entries[start] >> ROW_BITS, start + 1
        while end < len(entries) and entries[end] >> ROW_BITS == key:
            end += 1
        if loses_bits and end - start > 1 and key != _MISSING_KEY:
            _break_tie(bits, shift, spare[start:end], counts, entries[start:end])
        previous = entries[start] >> ROW_BITS
        for at in range(np.uint64(start), np.uint64(end)):
            rank += entries[at] >> ROW_BITS != previous
            previous = entries[at] >> ROW_BITS
            entries[at] = new_entry(MISSING_RANK if key == _MISSING_KEY else rank, 0, row_of(entries[at]))
        rank, start = rank + 1, end
    # In a loop with no branch, the processor waits for many of these scattered reads at once.
    for at in range(len(entries)):
        entries[at] |= new_entry(0, labels[row_of(entries[at])], 0)


@kernel
def _key_scale(bits: Ints) -> tuple[int, int, int, bool]:
    """The lowest key, the gap round zero, how many bits to drop so that the range fits, and whether any is set."""
    lowest, highest, smallest, any_set = _INFINITY_BITS, -_INFINITY_BITS, _INFINITY_BITS, 0
    for at in range(len(bits)):
        value, is_missing = _ordered(bits[at]), _is_missing(bits[at])
        lowest = min(lowest, _INFINITY_BITS if is_missing else value)
        highest = max(highest, -_INFINITY_BITS if is_missing else value)
        smallest = min(smallest, abs(value) if value else _INFINITY_BITS)
        any_set |= value
    gap = (smallest - 1) >> _FRACTION_BITS << _FRACTION_BITS
    lowest, highest, shift = _without_gap(lowest, gap), _without_gap(highest, gap), 31  # 31 is always enough
    while shift > 1 and (highest >> shift - 1) - (lowest >> shift - 1) < _MISSING_KEY:
        shift -= 1
    return lowest >> shift, gap, shift, any_set & (1 << shift) - 1 != 0


@kernel
def _break_tie(bits: Ints, shift: int, spare: Ints, counts: Ints, keys: Ints) -> None:
    low, first, all_equal = (1 << shift) - 1, bits[row_of(keys[0])], True
    for at in range(len(keys)):
        row = row_of(keys[at])
        spare[at] = (_ordered(bits[row]) & low) << ROW_BITS | row
        all_equal &= bits[row] == first
    if not all_equal:
        _sort(spare, counts, keys)


@kernel
def _sort(keys: Ints, counts: Ints, into: Ints) -> None:
    """Rows that tie keep their order. Uses up `keys`."""
    if len(keys) <= _FEW:
        for filled in range(len(keys)):
            at = filled
            while at and into[at - 1] > keys[filled]:
                into[at] = into[at - 1]
                at -= 1
            into[at] = keys[filled]
        return
    counts[:] = 0
    for key in keys:
        for digit in range(DIGITS):
            counts[digit, _digit(key, digit)] += 1
    for digit in range(DIGITS):
        places, place = counts[digit], 0
        for value in range(RADIX):
            places[value], place = place, place + places[value]
        for key in keys:
            at = places[_digit(key, digit)]
            into[np.uint64(at)], places[_digit(key, digit)] = key, at + 1
        keys, into = into, keys  # an odd number of passes ends in `into`


@inlined
def _digit(key: int, digit: int) -> int:
    return key >> (ROW_BITS + digit * _DIGIT_BITS) & (RADIX - 1)
