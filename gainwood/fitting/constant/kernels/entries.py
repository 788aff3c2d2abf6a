"""Each column is sorted once, into entries: one int64 per row, holding its value's rank, its class and its number.

A split search then reads memory in order and never touches a float of the column again.
"""

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.compiler import inlined, interpretable, kernel

ROW_BITS = CLASS_SHIFT = 26
RANK_SHIFT = 37
ROW_MASK = (1 << ROW_BITS) - 1
CLASS_MASK = (1 << (RANK_SHIFT - CLASS_SHIFT)) - 1
MISSING_RANK = ROW_MASK  # the highest, so missing values sort last


@inlined
def row_of(entry: int) -> int:
    """The row's number in the dataset."""
    return entry & ROW_MASK


@inlined
def class_of(entry: int) -> int:
    """The row's class, which is 0 in regression."""
    return (entry >> CLASS_SHIFT) & CLASS_MASK


@inlined
def rank_of(entry: int) -> int:
    """The value's place among the column's distinct values."""
    return entry >> RANK_SHIFT


@inlined
def new_entry(rank: int, label: int, row: int) -> int:
    """Pack an entry. The rank is in the highest bits, so entries sort as their values do."""
    return rank << RANK_SHIFT | np.int64(label) << CLASS_SHIFT | row  # type: ignore[return-value]


@interpretable
@inlined
def count_present(entries: Ints) -> int:
    """How many entries come before the missing values."""
    present = len(entries)
    while present > 0 and rank_of(entries[present - 1]) == MISSING_RANK:
        present -= 1
    return present


@inlined
def can_cut(entries: Ints, after: int, fewest_left: int, goes_the_wrong_way: bool) -> bool:
    """Whether a cut after this entry leaves enough rows on its left, and falls between different values.

    One that `goes_the_wrong_way`, against the feature's direction, is allowed only if it parts present from missing.
    """
    rank_above = rank_of(entries[after + 1])
    if goes_the_wrong_way and rank_above != MISSING_RANK:
        return False
    return after + 1 >= fewest_left and rank_of(entries[after]) != rank_above


@kernel
def count_classes(entries: Ints, bounds: Ints, counts: Floats) -> None:
    """Add to `counts[i, c]` the number of entries of class c in `entries[bounds[i]:bounds[i + 1]]`."""
    for span in range(len(counts)):
        between = entries[bounds[span] : bounds[span + 1]]
        if counts.shape[1] == 2:
            # A plain sum, which the processor does several entries at a time.
            ones = 0
            for at in range(len(between)):
                ones += class_of(between[at])
            counts[span, 0] += len(between) - ones
            counts[span, 1] += ones
        else:
            for entry in between:
                counts[span, class_of(entry)] += 1


@interpretable
@kernel
def keep_rows(entries: Ints, kept: Bools, into: Ints) -> None:
    """Copy the entries of the `kept` rows, which stay sorted, so that folds share one sort."""
    filled = 0
    for entry in entries:
        if filled < len(into):
            into[filled] = entry
            filled += kept[row_of(entry)]


@kernel
def repeat_rows(entries: Ints, times: Ints, into: Ints) -> None:
    """Copy each row's entry `times[row]` times, which makes a bootstrap sample that is still sorted."""
    filled = 0
    for entry in entries:
        for _ in range(times[row_of(entry)]):
            into[filled] = entry
            filled += 1


@kernel
def permute_targets(entries: Ints, permutation: Ints, labels: Ints, into: Ints) -> None:
    """Copy the ranks, each paired with the row that `permutation` gives it: a shuffled target, with no new sort."""
    for at in range(len(entries)):
        row = permutation[at]
        into[at] = new_entry(rank_of(entries[at]), labels[row], row)


@inlined
def side_of(entry: int, goes_left: Ints) -> int:
    """1 if the row goes left, else 0. A bit for each row keeps ten million rows' sides in the processor's cache."""
    return goes_left[row_of(entry) >> 6] >> (entry & 63) & 1  # type: ignore[no-any-return]


@inlined
def set_side(entry: int, is_left: bool, goes_left: Ints) -> None:
    """Record the row's side in its bit of `goes_left`."""
    word = row_of(entry) >> 6
    bit = entry & 63
    goes_left[word] = (goes_left[word] & ~(1 << bit)) | (is_left << bit)


@kernel
def partition(entries: Ints, goes_left: Ints, spare: Ints) -> None:
    """Move the left child's entries to the front, keeping both sides sorted.

    Each entry is written to both sides and counted on one, since a branch here would be a coin toss.
    """
    left = right = np.uint64(0)  # unsigned, which spares a check for negative indexes
    for at in range(len(entries)):
        entry = entries[at]
        is_left = np.uint64(side_of(entry, goes_left))
        entries[left] = spare[right] = entry
        left += is_left
        right += np.uint64(1) - is_left
    rest = entries[left:]
    for at in range(len(rest)):
        rest[at] = spare[at]
