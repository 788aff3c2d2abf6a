"""A feature's best bands, as a caller sees them."""

from dataclasses import dataclass

import numpy as np

from gainwood.cuts.bands import Bands
from gainwood.cuts.candidates import FeatureScan
from gainwood.cuts.tallies import Tallies, gains
from gainwood.errors import Remedy, quote
from gainwood.fitting.dataset import Dataset
from gainwood.measures.information import entropy, gini_impurity
from gainwood.model.families import Criterion
from gainwood.notices import Notices
from gainwood.table.cells.text import Label
from gainwood.usecases.preparing.target import find_label
from gainwood.usecases.scan.options import ScanOptions
from gainwood.usecases.scan.thresholds import show_threshold

_FEWEST_HIDDEN_ROWS = 5
_TIMES_THE_BANDS_GAIN = 1.25
_LEAST_SHARE_OF_IMPURITY = 0.01
_BEYOND_CHANCE = 20  # the best of many cuts of noise removes under so many cases' worth of the impurity


@dataclass(frozen=True)
class Band:
    low: int | float | str | None  # low <= value < high
    high: int | float | str | None
    values: list[Label] | None
    missing: bool  # whether this is the band of missing values
    rows: int
    weight: float
    counts: dict[str, float] | None
    mean: float | None
    weight_of_evidence: float | None


@dataclass(frozen=True)
class Evidence:
    """How weights of evidence are counted."""

    event: int  # the code of the class that they count against
    smoothing: float  # the weight that is added to the events of each band, and to its other cases

    @classmethod
    def asked_for(cls, data: Dataset, options: ScanOptions) -> "Evidence | None":
        """`None` unless the target has two classes, or one of more is named as the event."""
        if not data.classes:
            options.refuse(["event", "band_smoothing"], "to regression, which has no weights of evidence")
        if options.event is None and data.classes != 2:
            return None
        event = 1 if options.event is None else find_label(data.target_schema, options.event, "event")
        return cls(event, options.band_smoothing * float(data.weights.sum()) / data.cases)

    def of(self, bands: Tallies) -> tuple[list[float | None], float | None]:
        """Each band's weight of evidence, and the information value. `None` stands for an infinite one.

        As on a scorecard, it is positive where the event is rarer than overall.
        """
        others = np.delete(bands.counts, self.event, axis=1).sum(axis=1)
        counts = np.array([others, bands.counts[:, self.event]]) + self.smoothing
        with np.errstate(divide="ignore", invalid="ignore"):
            others, events = counts / counts.sum(axis=1, keepdims=True)
            evidence = np.log(others / events)
        is_finite = np.isfinite(evidence)
        information_value = float((others - events) @ evidence) if is_finite.all() else None
        return [float(x) if finite else None for x, finite in zip(evidence, is_finite, strict=True)], information_value


def bands_reply(
    data: Dataset, feature: int, found: Bands, counting: Evidence | None, notices: Notices
) -> tuple[list[Band], float | None]:
    """The bands, with missing values last, and their information value."""
    schema = data.schemas[feature]
    tallies = Tallies.stacked([found.tallies, found.missing])
    evidence, information_value = counting.of(tallies) if counting else ([None] * len(tallies), None)
    if counting and information_value is None:
        cause = f"A band of {quote(schema.name)} holds one class only, so its weight of evidence is infinite."
        remedy = "Set band_smoothing, to 0.5 for instance."
        smoothing = Remedy("Add half a case to each class of each band", {"band_smoothing": 0.5})
        notices.add("pure_band", f"{cause} It and information_value are null. {remedy}", schema.name, smoothing)
    thresholds = [] if found.thresholds is None else found.thresholds.tolist()
    starts = {index + 1: show_threshold(schema, threshold) for index, threshold in enumerate(thresholds)}
    bands = []
    for index, counts in enumerate(tallies.counts.tolist()):
        is_missing = index == len(found.tallies)
        codes = None if is_missing or found.codes is None else found.codes[index]
        band = Band(
            low=starts.get(index),
            high=starts.get(index + 1),
            values=None if codes is None else [schema.categories[code] for code in codes],
            missing=is_missing,
            rows=int(tallies.rows[index]),
            weight=sum(counts),
            counts=dict(zip(data.target_schema.codes, counts, strict=True)) if data.classes else None,
            mean=None if data.classes else float(tallies.mean[index]),
            weight_of_evidence=evidence[index],
        )
        bands.append(band)
    return bands, information_value


def note_small_band(
    data: Dataset, scan: FeatureScan, found: Bands, criterion: Criterion, least: float, notices: Notices
) -> None:
    """Warn if a cut that gains much, and far more than the bands do, leaves one side less than the `least` share."""
    if scan.best is None or scan.candidates is None:
        return
    left = scan.candidates.left[scan.best : scan.best + 1]
    right = scan.candidates.right[scan.best : scan.best + 1]
    smaller = min(left, right, key=lambda side: side.weight[0])
    share = float(smaller.weight[0] / data.weights.sum())
    gain = float(gains(left, right, criterion)[0])
    if share >= least or smaller.rows[0] < _FEWEST_HIDDEN_ROWS or gain < _TIMES_THE_BANDS_GAIN * found.gain:
        return
    whole = Tallies.of_all(data)
    impurity = {"entropy": entropy, "gini": gini_impurity}[criterion](whole.counts) if data.classes else whole.variance
    if gain >= impurity[0] * max(_LEAST_SHARE_OF_IMPURITY, _BEYOND_CHANCE / data.cases):
        name = data.schemas[scan.feature].name
        cause = f"A cut of {quote(name)} gains far more than its bands do, but sets only {share:.1%} of the rows apart."
        message = f"{cause} To give that a band, lower min_band_share to below {share:.2g}."
        notices.add(
            "small_band", message, name, Remedy("Allow a band that small", {"min_band_share": float(share) / 2})
        )
