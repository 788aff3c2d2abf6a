"""A column becomes its entries by a radix sort, in linear time whatever the values or the processor.

A key is the leading bits of a value, then its row. The few keys that tie are sorted again by the bits left over.
"""

import numpy as np

from gainwood.arrays import Ints
from gainwood.compiler import inlined, interpretable, kernel
from gainwood.fitting.constant.kernels.entries import MISSING_RANK, ROW_BITS, new_entry, row_of

_DIGIT_BITS = 11
DIGITS = 3
RADIX = 1 << _DIGIT_BITS
_MISSING_KEY = RADIX**DIGITS - 1
_MOST_FOR_INSERTION = 64
_MAGNITUDE = 2**63 - 1
_FRACTION_BITS = 52
_INFINITY_BITS = 0x7FF << _FRACTION_BITS


@inlined
def _is_missing(bits: int) -> bool:
    """Whether these are the bits of a NaN."""
    return bits & _MAGNITUDE > _INFINITY_BITS


@inlined
def _ordered(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does."""
    return -(bits & _MAGNITUDE) if bits < 0 else bits


@inlined
def _without_gap(ordered: int, gap: int) -> int:
    """Move a value `gap` nearer zero, so that keys spend no bits on the floats there.

    Half of all floats lie nearer zero than any value in a usual column.
    """
    return ordered - min(max(ordered, -gap), gap)


@interpretable
@kernel
def sort_column(bits: Ints, labels: Ints, spare: Ints, counts: Ints, entries: Ints) -> None:
    """Fill `entries` with a column's rows in order of value, each with its rank and class.

    `bits` is the column, viewed as integers. `spare` is scratch, and so is `counts`, DIGITS by RADIX.
    """
    lowest, gap, shift, loses_bits = _key_scale(bits)
    for row in range(len(bits)):
        key = (_without_gap(_ordered(bits[row]), gap) >> shift) - lowest
        spare[row] = (_MISSING_KEY if _is_missing(bits[row]) else key) << ROW_BITS | row
    _sort(spare, counts, entries)

    rank = 0
    start = 0
    while start < len(entries):
        key = entries[start] >> ROW_BITS
        end = start + 1
        while end < len(entries) and entries[end] >> ROW_BITS == key:
            end += 1
        if loses_bits and end - start > 1 and key != _MISSING_KEY:
            _break_tie(bits, shift, spare[start:end], counts, entries[start:end])
        previous = entries[start] >> ROW_BITS
        for at in range(np.uint64(start), np.uint64(end)):
            rank += entries[at] >> ROW_BITS != previous
            previous = entries[at] >> ROW_BITS
            entries[at] = new_entry(MISSING_RANK if key == _MISSING_KEY else rank, 0, row_of(entries[at]))
        rank = rank + 1
        start = end
    # In a loop with no branch, the processor waits for many of these scattered reads at once.
    for at in range(len(entries)):
        entries[at] |= new_entry(0, labels[row_of(entries[at])], 0)


@kernel
def _key_scale(bits: Ints) -> tuple[int, int, int, bool]:
    """The lowest key, the gap round zero, how many bits to drop so that the range fits, and whether any is set."""
    lowest = _INFINITY_BITS
    highest = -_INFINITY_BITS
    smallest = _INFINITY_BITS
    any_set = 0
    for at in range(len(bits)):
        value = _ordered(bits[at])
        is_missing = _is_missing(bits[at])
        lowest = min(lowest, _INFINITY_BITS if is_missing else value)
        highest = max(highest, -_INFINITY_BITS if is_missing else value)
        smallest = min(smallest, abs(value) if value else _INFINITY_BITS)
        any_set |= value
    gap = (smallest - 1) >> _FRACTION_BITS << _FRACTION_BITS
    lowest = _without_gap(lowest, gap)
    highest = _without_gap(highest, gap)
    shift = 31  # always enough
    while shift > 1 and (highest >> (shift - 1)) - (lowest >> (shift - 1)) < _MISSING_KEY:
        shift -= 1
    loses_bits = (any_set & ((1 << shift) - 1)) != 0
    return lowest >> shift, gap, shift, loses_bits


@kernel
def _break_tie(bits: Ints, shift: int, spare: Ints, counts: Ints, keys: Ints) -> None:
    """Sort a run of equal keys by the `shift` low bits that the keys dropped."""
    dropped_bits = (1 << shift) - 1
    first = bits[row_of(keys[0])]
    all_equal = True
    for at in range(len(keys)):
        row = row_of(keys[at])
        spare[at] = (_ordered(bits[row]) & dropped_bits) << ROW_BITS | row
        all_equal &= bits[row] == first
    if not all_equal:
        _sort(spare, counts, keys)


@kernel
def _sort(keys: Ints, counts: Ints, into: Ints) -> None:
    """Sort `keys` into `into`, using them up. Rows that tie keep their order.

    A few keys are sorted by insertion, since clearing the radix counts would take longer.
    """
    if len(keys) <= _MOST_FOR_INSERTION:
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
        places = counts[digit]
        place = 0
        for value in range(RADIX):
            count = places[value]
            places[value] = place
            place += count
        for key in keys:
            at = places[_digit(key, digit)]
            into[np.uint64(at)] = key
            places[_digit(key, digit)] = at + 1
        keys, into = into, keys  # an odd number of passes ends in `into`


@inlined
def _digit(key: int, digit: int) -> int:
    """One of a key's digits, from the lowest, above the bits of its row."""
    return key >> (ROW_BITS + digit * _DIGIT_BITS) & (RADIX - 1)
