"""Finding a leaf's best split, for the formulas that will lie below it."""

from dataclasses import replace

import numpy as np

from gainwood.arrays import Bools, Ints
from gainwood.fitting.formulas.joint import JointFit
from gainwood.fitting.formulas.kernels.splits import best_cut, sum_bins
from gainwood.fitting.options import SizeOptions
from gainwood.fitting.sample import Sample
from gainwood.fitting.splits import Split

_FEATURES_AT_ONCE = 24  # so that their sums stay in the processor's cache
_SHARE_OF_ROWS_NEAR_A_CUT = 1 / 32  # about a bin
_LOSS_WORTH_MOVING_A_CUT = 1.0


def best_split(sample: Sample, fit: JointFit, rows: Ints, options: SizeOptions) -> tuple[float, Split] | None:
    """The split of these rows that gains most, with that gain, if any split is allowed."""
    if sample.counts[rows].sum() < max(options.min_samples_split, 2 * options.min_samples_leaf):
        return None
    _, precision = fit.priors(fit.design.shape[1])
    best_gain = -np.inf
    best = None
    for first in range(0, len(sample.cells), _FEATURES_AT_ONCE):
        starts = np.append(0, np.cumsum(sample.bin_counts[first : first + _FEATURES_AT_ONCE]))
        sums = sum_bins(sample.bins, first, starts, rows, fit.design, fit.gradients, fit.curvatures, sample.counts)
        for feature, of_feature in enumerate(np.split(sums, starts[1:-1]), first):
            if sample.directions[feature]:
                continue  # a monotone feature is never split on, so its terms' signs alone keep the constraint
            is_categorical = bool(sample.is_categorical[feature])
            fewest_rows = float(options.min_samples_leaf)
            gain, is_left = best_cut(of_feature, is_categorical, precision, fewest_rows, options.category_discount)
            if gain > best_gain:
                best_gain = gain
                best = (feature, is_left)
    return None if best is None else (best_gain, _as_split(sample, rows, *best))


def _as_split(sample: Sample, rows: Ints, feature: int, is_left: Bools) -> Split:
    """The split that parts the bins as `is_left` does. Unseen categories and missing values join the heavier side."""
    column = sample.columns[feature]
    weights = np.bincount(sample.bins[rows, feature], sample.weights[rows], column.count)
    has_rows = weights > 0
    is_right = ~is_left & has_rows
    if not is_left[:-1].any() or not is_right[:-1].any():
        return Split(feature)
    left_is_heavier = bool(weights[is_left].sum() > weights[is_right].sum())
    if sample.is_categorical[feature]:
        lighter = is_right if left_is_heavier else is_left
        return Split(feature, codes=column.codes_in(lighter), missing_left=bool(lighter[-1]))
    threshold = float(column.edges[np.flatnonzero(is_left[:-1])[-1] + 1])
    return Split(feature, threshold, missing_left=bool(is_left[-1]) if has_rows[-1] else left_is_heavier)


def sharpened(split: Split, sample: Sample, fit: JointFit, rows: Ints, fewest_rows: int) -> Split:
    """The newest split, with its threshold moved from a bin's edge to the best gap between values near it.

    The two new leaves' formulas are kept fixed. Each nearby row then has a known loss on either side, and a cumulative
    sum of the differences gives the loss at every threshold.
    """
    if split.threshold is None:
        return split
    cells = sample.cells[split.feature][rows]
    missing = int(np.isnan(cells).sum())
    rising = np.argsort(cells)[: len(rows) - missing]
    values = cells[rising]
    cut = int(np.searchsorted(values, split.threshold, side="right"))

    window = max(3, int(_SHARE_OF_ROWS_NEAR_A_CUT * len(sample.target)))
    first = max(cut - window, 1)
    last = min(cut + window, len(values) - 1)
    moving = rows[rising[first:last]]
    right = len(fit.parent) - 1
    losses = np.append(0, np.cumsum(fit.losses_in(right - 1, moving) - fit.losses_in(right, moving)))
    losses[values[first - 1 : last] == values[first : last + 1]] = np.inf
    counts = sample.counts[rows]
    left_cases = np.cumsum(counts[rising])[first - 1 : last] + split.missing_left * counts[np.isnan(cells)].sum()
    losses[np.minimum(left_cases, counts.sum() - left_cases) < fewest_rows] = np.inf
    if losses.min() < losses[cut - first] - _LOSS_WORTH_MOVING_A_CUT:
        cut = first + int(losses.argmin())
    middle = float(values[cut - 1] / 2 + values[cut] / 2)
    return replace(split, threshold=middle if values[cut - 1] <= middle < values[cut] else float(values[cut - 1]))
