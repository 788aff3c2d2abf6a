"""The best few bands of one column, against optbinning. Both are called as their users would, on arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from optbinning import OptimalBinning
from sklearn.metrics import mutual_info_score

import gainwood
from benchmarks.results import Comparison, in_turn
from benchmarks.tables import Sample
from gainwood.arrays import Floats

_MOST_BANDS = 8
_LEAST_SHARE = 0.05


def _ours(x: Floats, y: Floats, bands: int, is_rising: bool) -> Floats:
    increasing = ["x"] if is_rising else []
    scan = gainwood.scan({"x": x, "y": y}, "y", bands=bands, min_band_share=_LEAST_SHARE, increasing=increasing)
    (feature,) = scan.features
    return np.array([band.high for band in feature.bands or [] if band.high is not None])


def _theirs(x: Floats, y: Floats, is_rising: bool) -> Floats:
    trend = "ascending" if is_rising else None
    binning = OptimalBinning(max_n_bins=_MOST_BANDS, min_bin_size=_LEAST_SHARE, monotonic_trend=trend)
    return np.array(binning.fit(x, y).splits)


def _bits_gained(x: Floats, y: Floats, thresholds: Floats) -> float:
    return float(mutual_info_score(np.searchsorted(thresholds, x, side="right"), y.astype(int)) / np.log(2))


def against_optbinning() -> Iterator[Comparison]:
    sample = Sample.draw(1_000_000)
    y = sample.y
    # The target rises with the first feature, and waves with the fourth.
    for x, is_rising, kind in ((sample.x[:, 0], True, "rising bands"), (sample.x[:, 3], False, "bands")):
        bands = len(_theirs(x, y, is_rising)) + 1
        ours, theirs = in_turn(partial(_ours, x, y, bands, is_rising), partial(_theirs, x, y, is_rising))
        check = f"{_bits_gained(x, y, ours.result):.5f} and {_bits_gained(x, y, theirs.result):.5f} bits gained"
        work = f"The best {bands} {kind} of 1,000,000 values"
        yield Comparison(work, "optbinning", ours.seconds, theirs.seconds, at_least=10, check=check)
