"""Totals over spans of neighbouring rows."""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.kernels.compiler import allocating_kernel


@allocating_kernel
def count_classes(labels: Ints, bounds: Ints, classes: int) -> Floats:
    """How many rows of each class lie between each pair of neighbouring bounds."""
    counts = np.zeros((len(bounds) - 1, classes), dtype=np.int64)
    for span in range(len(counts)):
        for label in labels[bounds[span] : bounds[span + 1]]:
            counts[span, label] += 1
    return counts.astype(np.float64)
