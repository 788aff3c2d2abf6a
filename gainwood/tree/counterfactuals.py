"""The smallest changes to a row that give it a wanted prediction. Exact: every wanted leaf is weighed."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.table.dates import DAY
from gainwood.tree.conditions import Region, leaf_regions
from gainwood.tree.features import Feature
from gainwood.tree.model import Tree

_MOST_OPTIONS = 3
_FINEST_DECIMALS = 330


@dataclass(frozen=True)
class Option:
    leaf: int
    changes: dict[int, float]  # each changed feature's new value


class _Demands:
    """What the wanted leaves demand of one feature. Many leaves make the same demand, which is judged once."""

    def __init__(self, feature: Feature, regions: list[Region], is_locked: bool) -> None:
        distinct = {region: index for index, region in enumerate(dict.fromkeys(regions))}
        self._of_leaf = np.array([distinct[region] for region in regions])
        self._feature, self._regions, self._is_locked = feature, list(distinct), is_locked
        self._admits_missing = np.array([region.admits_missing for region in distinct])
        self._admits_present = np.array([region.admits_present for region in distinct])
        self._above, self._up_to = np.array([(region.above, region.up_to) for region in distinct]).T
        points = np.array([_entry_points(feature, region) for region in distinct])
        self._lowest, self._highest, self._typical = points[:, 0], points[:, 1], points[:, 2]

    def judge(self, value: float) -> tuple[Floats, Floats]:
        """For each leaf, the value to change to (NaN for no change), and the distance (infinite if it can't be had)."""
        distance: Floats = np.ones(len(self._regions))
        to: Floats = self._typical
        if math.isnan(value):
            is_met = self._admits_missing
        elif self._feature.schema.type == "categorical":
            is_met = np.array([_admits_code(region, int(value)) for region in self._regions])
        else:
            is_met = self._admits_present & (self._above < value) & (value <= self._up_to)
            to = np.where(value <= self._above, self._lowest, self._highest)
            half_range = (self._feature.high or 0) / 2 - (self._feature.low or 0) / 2
            with np.errstate(over="ignore"):
                distance = np.minimum(np.abs(to / 2 - value / 2) / (half_range or 1), 1e300)
        distance = np.where(np.isnan(to) | self._is_locked, np.inf, distance)
        return np.where(is_met, np.nan, to)[self._of_leaf], np.where(is_met, 0, distance)[self._of_leaf]


class Counterfactuals:
    def __init__(self, tree: Tree, is_wanted: Bools, locked: Collection[int]) -> None:
        wanted = {leaf: regions for leaf, regions in leaf_regions(tree) if is_wanted[leaf]}
        self._leaves, anything = list(wanted), Region()
        self._demands = {
            index: _Demands(tree.features[index], [r.get(index, anything) for r in wanted.values()], index in locked)
            for index in sorted({index for regions in wanted.values() for index in regions})
        }

    def options(self, row: dict[int, float]) -> list[Option]:
        """Fewest changed features first, then the least distance, in training ranges."""
        if not self._demands:
            return []
        to, distances = np.array([demands.judge(row[index]) for index, demands in self._demands.items()]).swapaxes(0, 1)
        distance = distances.sum(axis=0)
        possible = np.flatnonzero(np.isfinite(distance))
        ranked = possible[np.lexsort((distance[possible], (~np.isnan(to[:, possible])).sum(axis=0)))]
        return [
            Option(
                self._leaves[at],
                {f: v for f, v in zip(self._demands, to[:, at].tolist(), strict=True) if not math.isnan(v)},
            )
            for at in ranked[:_MOST_OPTIONS]
        ]


def _admits_code(region: Region, code: int) -> bool:
    return region.admits_present and code not in region.except_for and (region.among is None or code in region.among)


def _entry_points(feature: Feature, region: Region) -> tuple[float, float, float]:
    """The values to type to enter a region from below, from above, and from a missing value; NaN if there is none."""
    if not region.admits_present:
        return math.nan, math.nan, math.nan
    if feature.schema.type == "categorical":
        codes = range(len(feature.schema.categories)) if region.among is None else sorted(region.among)
        code = next((code for code in codes if code not in region.except_for), math.nan)
        return code, code, code
    middle = (feature.low or 0) / 2 + (feature.high or 0) / 2
    starts = region.above, region.up_to, min(max(middle, region.above), region.up_to)
    lowest, highest, typical = (_typed_value(feature, region, start) for start in starts)
    return lowest, highest, typical


def _typed_value(feature: Feature, region: Region, near: float) -> float:
    """The value in the region closest to `near` at the feature's own precision, or at a finer one if it has none."""
    if not math.isfinite(near):
        return math.nan
    steps = (Decimal(10) ** -decimals for decimals in range(feature.decimals, _FINEST_DECIMALS))
    if feature.schema.type == "date":
        steps = (Decimal(step) for step in (str(DAY), "60", "1", "0.001")[feature.schema.has_time :])
    for step in steps:
        multiples = Decimal(repr(near)) / step
        floor = multiples.to_integral_value(ROUND_FLOOR)
        for multiple in (floor, multiples.to_integral_value(ROUND_CEILING), floor + 1):
            if region.above < (value := float(multiple * step)) <= region.up_to:
                return value + 0.0
    return math.nextafter(region.above, math.inf) if region.above < region.up_to else math.nan
