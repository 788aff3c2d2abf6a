"""Each column is sorted once, into entries: one int64 per row, holding its value's rank, its class and its number.

A split search then reads memory in order and never touches a float of the column again.
"""

import numpy as np

from app.arrays import Bools, Ints
from app.tree.kernels.compiler import allocating_kernel, inlined, kernel

CLASS_SHIFT, RANK_SHIFT = 26, 37
ROW_MASK = 2**CLASS_SHIFT - 1
CLASS_MASK = 2 ** (RANK_SHIFT - CLASS_SHIFT) - 1
MISSING_RANK = ROW_MASK  # the highest, so missing values sort last
_MAGNITUDE = 2**63 - 1
_INFINITY_BITS = 0x7FF << 52


@inlined
def row_of(entry: int) -> int:
    return entry & ROW_MASK


@inlined
def class_of(entry: int) -> int:
    return entry >> CLASS_SHIFT & CLASS_MASK


@inlined
def rank_of(entry: int) -> int:
    return entry >> RANK_SHIFT


@inlined
def _entry(rank: int, label: int, row: int) -> int:
    return rank << RANK_SHIFT | np.int64(label) << CLASS_SHIFT | row  # type: ignore[return-value]


@inlined
def _ordered(bits: int) -> int:
    """A float's bits as an integer that sorts as the float does, with NaN last."""
    magnitude = bits & _MAGNITUDE
    if magnitude > _INFINITY_BITS:
        return _INFINITY_BITS
    return -magnitude if bits < 0 else magnitude


@kernel
def make_sort_keys(bits: Ints, row_bits: int, keys: Ints) -> bool:
    """Put each row's number in place of its value's lowest bits, so that a plain sort does an argsort's work.

    Returns whether any of the bits given up were set.
    """
    low, lost = (1 << row_bits) - 1, 0
    for row in range(len(bits)):
        key = _ordered(bits[row])
        lost |= key
        keys[row] = key & ~low | row
    return lost & low != 0


@allocating_kernel
def keys_to_entries(keys: Ints, bits: Ints, row_bits: int, lost_bits: bool, labels: Ints) -> None:
    """Turn sorted keys into entries, in place. Keys that tie are told apart by the bits that they gave up."""
    low, rank, start = (1 << row_bits) - 1, -1, 0
    while start < len(keys):
        high, end = keys[start] >> row_bits, start + 1
        while end < len(keys) and keys[end] >> row_bits == high:
            end += 1
        if lost_bits and end - start > 1:
            in_order = True
            for at in range(start, end):
                row = keys[at] & low
                keys[at] = (_ordered(bits[row]) & low) << row_bits | row
                in_order &= at == start or keys[at - 1] < keys[at]
            if not in_order:
                keys[start:end].sort()
        is_missing, previous = high == _INFINITY_BITS >> row_bits, ~(keys[start] >> row_bits)
        for at in range(start, end):
            value, row = keys[at] >> row_bits, keys[at] & low
            rank += value != previous
            previous = value
            keys[at] = _entry(MISSING_RANK if is_missing else rank, labels[row], row)
        start = end


@inlined
def count_present(entries: Ints) -> int:
    present = len(entries)
    while present > 0 and rank_of(entries[present - 1]) == MISSING_RANK:
        present -= 1
    return present


@kernel
def keep_rows(entries: Ints, kept: Bools, into: Ints) -> None:
    """The entries of some rows, still sorted: folds share one sort."""
    filled = 0
    for entry in entries:
        if filled < len(into):
            into[filled] = entry
            filled += kept[row_of(entry)]


@kernel
def repeat_rows(entries: Ints, times: Ints, into: Ints) -> None:
    """A bootstrap sample, still sorted."""
    filled = 0
    for entry in entries:
        for _ in range(times[row_of(entry)]):
            into[filled] = entry
            filled += 1


@kernel
def lend_targets(entries: Ints, lenders: Ints, labels: Ints, into: Ints) -> None:
    """The same ranks with other rows' targets: a permutation, still sorted."""
    for at in range(len(entries)):
        into[at] = _entry(rank_of(entries[at]), labels[lenders[at]], lenders[at])


@kernel
def partition(entries: Ints, goes_left: Bools, spare: Ints) -> None:
    """Move the left child's entries to the front, keeping both sides sorted.

    Each entry is written to both sides and counted on one, since a branch here would be a coin toss.
    """
    left = right = np.uint64(0)  # unsigned, which spares a check for negative indexes
    for at in range(len(entries)):
        entry = entries[at]
        is_left = np.uint64(goes_left[row_of(entry)])
        entries[left] = spare[right] = entry
        left += is_left
        right += np.uint64(1) - is_left
    rest = entries[left:]
    for at in range(len(rest)):
        rest[at] = spare[at]
