"""Walks over a finished tree, whose nodes are in pre-order: a left child follows its parent."""

import heapq

import numpy as np

from gainwood.arrays import Floats, Ints, Records
from gainwood.compiler import allocating_kernel, inlined, interpretable, kernel
from gainwood.model.kernels.kinds import BY_CATEGORY, LEAF

STEP = np.dtype(
    [("threshold", "f8"), ("right", "i4"), ("column", "i2"), ("kind", "i1"), ("missing_left", "?")], align=True
)
_ROWS_IN_STEP = 256


@interpretable
@allocating_kernel
def find_leaves(steps: Records, code_starts: Ints, codes: Ints, columns: Floats, leaves: Ints) -> None:
    """Fill `leaves` with the leaf that each row of `columns` reaches.

    Rows descend a level at a time, many together and with no branch on their values, so their waits overlap.
    """
    walking = np.empty(_ROWS_IN_STEP, dtype=np.uint64)
    for start in range(0, len(leaves), _ROWS_IN_STEP):
        count = min(_ROWS_IN_STEP, len(leaves) - start)
        for at in range(count):
            walking[at] = start + at
            leaves[start + at] = 0
        while count and steps[0]["kind"] != LEAF:
            still_walking = 0
            for at in range(count):
                row = walking[at]
                node = np.uint32(leaves[row])
                step = steps[node]
                value = columns[np.uint16(step["column"]), row]
                if step["kind"] == BY_CATEGORY:
                    is_left = _is_listed(codes, code_starts[node], code_starts[node + 1], value)
                else:
                    is_left = value <= step["threshold"]
                is_left |= np.isnan(value) & step["missing_left"]
                # The next node if `is_left`, else the right child.
                child = step["right"] + is_left * (np.int64(node) + 1 - step["right"])
                leaves[row] = child
                walking[np.uint64(still_walking)] = row
                still_walking += steps[np.uint32(child)]["kind"] != LEAF
            count = still_walking


@inlined
def _is_listed(codes: Ints, low: int, high: int, code: float) -> bool:
    """Whether `code` is in `codes[low:high]`, which rise and are not empty, by binary search."""
    while high - low > 1:
        middle = (low + high) // 2
        if codes[middle] <= code:
            low = middle
        else:
            high = middle
    return bool(codes[low] == code)


@interpretable
@kernel
def link(right: Ints, parent: Ints, depth: Ints) -> bool:
    """Fill in parents and depths. Returns whether `right`, which is -1 at a leaf, describes a tree in pre-order."""
    parent[0] = -1
    depth[0] = 0
    for node in range(1, len(right)):
        above = node - 1
        if right[above] < 0:
            # After a leaf comes the right child of the nearest ancestor that has had only its left.
            while parent[above] >= 0 and parent[above] != above - 1:
                above = parent[above]
            above = parent[above]
            if above < 0 or right[above] != node:
                return False
        parent[node] = above
        depth[node] = depth[above] + 1
    splits = 0
    for child in right:
        splits += child >= 0
    return len(right) == 2 * splits + 1


@interpretable
@allocating_kernel
def split_strengths(parent: Ints, gain: Floats, splits: Ints) -> Floats:
    """For each split, the price of a leaf at which cost-complexity pruning removes it.

    Splits stand or fall in blocks. The block with the best mean gain is settled if the one above it is;
    otherwise it joins that one, which it can't be had without. With a heap this takes n log n.
    """
    block = np.arange(len(parent))
    total = gain.copy()
    size = np.ones(len(parent))
    is_settled = np.zeros(len(parent), dtype=np.bool_)
    heap = [(-gain[node], node, 1.0) for node in splits]
    heapq.heapify(heap)
    while heap:
        _, top, size_when_pushed = heapq.heappop(heap)
        if block[top] != top or size[top] != size_when_pushed:
            continue
        above = _top_of_block(block, parent[top]) if top else top
        if top == 0 or is_settled[above]:
            is_settled[top] = True
        else:
            block[top] = above
            total[above] += total[top]
            size[above] += size[top]
            heapq.heappush(heap, (-total[above] / size[above], above, size[above]))
    strength = np.full(len(parent), -np.inf)
    for node in splits:
        top = _top_of_block(block, node)
        strength[node] = min(total[top] / size[top], strength[parent[node]] if node else np.inf)
    return strength


@inlined
def _top_of_block(block: Ints, node: int) -> int:
    """The highest split in the node's block. This is union-find, halving the path as it goes."""
    while block[node] != node:
        block[node] = block[block[node]]
        node = block[node]
    return node


@interpretable
@kernel
def sum_losses(
    parent: Ints, answers: Floats, by_class: bool, leaves: Ints, target: Floats, weight: Floats, losses: Floats
) -> None:
    """For each node, the loss and squared loss of the rows that pass through it, were it a leaf.

    `answers` holds each node's loss for a row of each class, or its mean.
    """
    for row in range(len(leaves)):
        node = leaves[row]
        while node >= 0:
            error = target[row] - answers[node, 0]
            loss = answers[node, int(target[row])] if by_class else error * error
            losses[node, 0] += weight[row] * loss
            losses[node, 1] += weight[row] * loss * loss
            node = parent[node]


@interpretable
@kernel
def inherit(parent: Ints, own: Floats, kept: Floats) -> None:
    """From the root down, mix each node's value with its parent's, keeping the share `kept` of its own."""
    for node in range(1, len(parent)):
        own[node] = kept[node] * own[node] + (1 - kept[node]) * own[parent[node]]
