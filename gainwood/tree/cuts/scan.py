"""Every cut of one feature, and what each tells about the target. The best comes from the tree's own search."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from gainwood.arrays import Bools, Floats, Ints
from gainwood.measures.information import mutual_information, shares
from gainwood.tree.cuts.tallies import Tallies, gains
from gainwood.tree.dataset import Criterion
from gainwood.tree.growth.midpoints import midpoints
from gainwood.tree.growth.search import Search
from gainwood.tree.kernels.entries import CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, count_present
from gainwood.tree.kernels.growth import best_cut
from gainwood.tree.kernels.state import MISSING_LEFT, NO_GAIN, Cut, Node

Side: TypeAlias = Literal["left", "right"]

_CLASSES_TO_ORDER_BY = 5
_TIE = 1e-10


@dataclass(frozen=True)
class Candidates:
    """Cuts of one feature. With neither a threshold nor codes, a cut parts present from missing."""

    thresholds: list[float | None]
    codes: list[list[int] | None]
    missing_sides: list[Side | None]
    left: Tallies
    right: Tallies


@dataclass(frozen=True)
class FeatureScan:
    feature: int
    gain: float  # of the best cut; comparable between the features of one scan
    candidates: Candidates | None = None
    best: int | None = None
    multiway_information_gain: float | None = None


def scan_thresholds(below: Floats, above: Floats, search: Search, feature: int) -> Floats:
    """A scan's left side is `value < threshold`, so the threshold must be above the lower value."""
    thresholds = midpoints(search.data.schemas[feature], below, above)
    return np.where(thresholds > below, thresholds, above)


class Scanner:
    def __init__(self, search: Search, root: Node, criterion: Criterion, feature: int) -> None:
        self._search, self._root, self._criterion, self._feature = search, root, criterion, feature
        self._entries = search.problem.entries[feature]
        self._present = count_present(self._entries)
        self._has_missing = self._present < len(self._entries)

    def scan(self, most: int) -> FeatureScan:
        work = self._search.workspace(len(self._entries))
        cut = best_cut(self._search.problem, work, self._root, self._feature)
        starts = np.flatnonzero(np.diff(self._entries >> RANK_SHIFT)) + 1
        if self._search.problem.is_categorical[self._feature]:
            return self._scan_categories(cut, starts, work.best_is_left[: cut.position], most)
        return FeatureScan(self._feature, NO_GAIN) if cut.gain == NO_GAIN else self._scan_numbers(cut, starts, most)

    def scan_at(self, thresholds: Floats) -> FeatureScan:
        """The given thresholds, in the order given."""
        distinct, back = np.unique(thresholds, return_inverse=True)
        positions = np.searchsorted(self._values(np.arange(self._present)), distinct)
        missing_left, left, right = self._sides(positions)
        gain = gains(left, right, self._criterion)
        lowest_best = np.argmax(gain >= gain.max() - _TIE * abs(gain.max()))
        found = Candidates(
            thresholds.tolist(), [None] * len(back), self._names(missing_left[back]), left[back], right[back]
        )
        is_constant = self._entries[0] >> RANK_SHIFT == self._entries[-1] >> RANK_SHIFT
        return FeatureScan(
            self._feature, gain.max(), found, None if is_constant else int(np.argmax(back == lowest_best))
        )

    def _values(self, positions: Ints) -> Floats:
        return self._search.data.values(self._feature, self._entries[positions] & ROW_MASK)

    def _tallies(self, bounds: Ints) -> Tallies:
        labels = self._entries >> CLASS_SHIFT & CLASS_MASK
        return Tallies.of_spans(self._search.data, self._entries & ROW_MASK, labels, bounds)

    def _names(self, missing_left: Bools) -> list[Side | None]:
        return [("left" if is_left else "right") if self._has_missing else None for is_left in missing_left]

    def _sides(self, positions: Ints, best: Cut | None = None) -> tuple[Bools, Tallies, Tallies]:
        """Both sides of cuts at rising positions, with missing values wherever they gain more."""
        spans = self._tallies(np.concatenate([[0], positions, [self._present, len(self._entries)]]))
        (left, right), missing = spans[:-1].cuts(), spans[-1:]
        if_left, if_right = gains(left + missing, right, self._criterion), gains(left, right + missing, self._criterion)
        missing_left = if_left > if_right + _TIE * np.abs(if_right)
        if best:
            missing_left[positions == best.position] = best.missing == MISSING_LEFT
        return missing_left, left + missing.only(missing_left), right + missing.only(~missing_left)

    def _scan_numbers(self, best: Cut, positions: Ints, most: int) -> FeatureScan:
        if len(positions) > most:
            positions = positions[np.linspace(0, len(positions) - 1, most).round().astype(int)]
            positions[np.abs(positions - best.position).argmin()] = best.position
        between = positions[positions < self._present]
        found = scan_thresholds(self._values(between - 1), self._values(between), self._search, self._feature)
        thresholds = found.tolist() + [None] * (len(positions) - len(between))
        missing_left, left, right = self._sides(positions, best)
        candidates = Candidates(thresholds, [None] * len(positions), self._names(missing_left), left, right)
        return FeatureScan(self._feature, best.gain, candidates, int(np.searchsorted(positions, best.position)))

    def _scan_categories(self, best: Cut, starts: Ints, best_is_left: Bools, most: int) -> FeatureScan:
        bounds = np.concatenate([[0], starts, [len(self._entries)]])
        groups, codes = self._tallies(bounds), self._values(bounds[:-1])
        multiway = float(mutual_information(groups.counts)) if self._search.data.classes else None
        scan = FeatureScan(self._feature, best.gain, multiway_information_gain=multiway)
        if best.gain == NO_GAIN:
            return scan
        sets = [self._oriented(is_left, groups) for is_left in (best_is_left, *self._best_prefixes(groups, most))]
        sets = list({is_left.tobytes(): is_left for is_left in sets}.values())[:most]
        left, right = (
            _stack([groups[np.flatnonzero(s == side)].running()[-1:] for s in sets]) for side in (True, False)
        )
        is_level = ~np.isnan(codes)
        listed = [codes[s & is_level].astype(int).tolist() if (~s & is_level).any() else None for s in sets]
        missing_sides = self._names(np.array([is_left[-1] for is_left in sets]))
        return replace(scan, candidates=Candidates([None] * len(sets), listed, missing_sides, left, right), best=0)

    def _best_prefixes(self, groups: Tallies, most: int) -> list[Bools]:
        classes = self._search.data.classes
        heaviest = np.argsort(-groups.counts.sum(axis=0), kind="stable")[: _CLASSES_TO_ORDER_BY if classes > 2 else 1]
        keys = shares(groups.counts).T[heaviest] if classes else groups.mean[None]
        orders = np.argsort(keys, axis=1, kind="stable")
        gain = np.concatenate([gains(*groups[order].cuts(), self._criterion) for order in orders])
        places = np.argsort(orders, axis=1)
        best = np.divmod(np.argsort(-gain, kind="stable")[:most], len(groups) - 1)
        return [places[order] <= last for order, last in zip(*best, strict=True)]

    def _oriented(self, is_left: Bools, groups: Tallies) -> Bools:
        """As in a tree: the lighter side is on the left, and missing values on their own are on the right."""
        with_first: Bools = is_left == is_left[0]
        only_missing_differ = self._has_missing and with_first[:-1].all()
        is_lighter = groups.weight[with_first].sum() <= groups.weight[~with_first].sum()
        return with_first if is_lighter or only_missing_differ else ~with_first


def _stack(lines: list[Tallies]) -> Tallies:
    return Tallies(*(np.concatenate([getattr(line, name) for line in lines]) for name in Tallies.__annotations__))


def best_first(scans: list[FeatureScan], tolerance: float) -> list[FeatureScan]:
    """Features that tie keep their order, so the first is the one that a tree would choose."""
    ranked: list[FeatureScan] = []
    tied: list[FeatureScan] = []
    for scan in sorted(scans, key=lambda scan: -scan.gain):
        if tied and scan.gain < tied[0].gain - tolerance:
            ranked, tied = ranked + sorted(tied, key=lambda scan: scan.feature), []
        tied.append(scan)
    return ranked + sorted(tied, key=lambda scan: scan.feature)
