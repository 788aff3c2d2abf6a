"""A column of bands, such as `$5,000 to $9,999`, as amounts whose inequality can be measured."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.measures.banded import SLICE_SHARES, Bands
from gainwood.measures.inequality import Bounds
from gainwood.table.cells.bands import band_ends, is_range
from gainwood.table.cells.text import label_text
from gainwood.table.layout.margins import is_total, without_leaders
from gainwood.table.schema import Column
from gainwood.table.table import Table
from gainwood.table.types.ordered import marks_of_bands
from gainwood.usecases.inequality.options import GiniOptions
from gainwood.usecases.preparing.rows import Cases

_NUMBERING = re.compile(r"^(?:[0-9]+_|\([0-9]+\) *)")  # as in 02_100～200万円未満
_MOST_LABELS = 500
_MOST_CELLS = 20_000  # groups times bands
_SHARE_OF_WIDTH_BETWEEN_BANDS = 0.01  # 9,900 and 10,000 are neighbours, as are any two that are 1 apart


def read_bands(table: Table, name: str) -> tuple[Bands, Column] | None:
    """The bands, and each row's place among them, if the column holds bands. A row of totals has none."""
    if table.columns[name].schema.type == "numeric":
        return None
    column = table.as_typed(name)
    if len(column.schema.categories) > _MOST_LABELS:
        return None
    labels = [_NUMBERING.sub("", without_leaders(label_text(label))) for label in column.schema.categories]
    if sum(map(is_range, labels)) < 2:
        return None
    if totals := [label for label in labels if is_total(label)]:
        table.notices.add("totals_row", f"Rows labelled {quote_some(totals)} are no band, and were left out.", name)
    marks = marks_of_bands(table.raw, labels, table.options)
    found = {label: band_ends(label, marks) for label in labels if label not in totals}
    ends = {label: each for label, each in found.items() if each}
    if others := [label for label in found if label not in ends]:
        remedy = "Write each as a band, such as 0 or 1 to 999, or list it in missing_values to leave its rows out."
        raise InvalidInput(
            "invalid_bands", f"Column {quote(name)} holds bands, but also {quote_some(others, 12)}. {remedy}"
        )
    fullest_label = max(ends, key=lambda label: len(ends[label][2]))
    fullest = ends[fullest_label][2]
    if others := [label for label, (_, _, unit) in ends.items() if not unit <= fullest]:
        raise InvalidInput(
            "invalid_bands", f"Column {quote(name)}: {quote(others[0])} has another unit. Write all in one."
        )
    spans = {label: (low, high) for label, (low, high, _) in ends.items()}
    rising = sorted(set(spans.values()))
    bands = _end_to_end(name, rising, {span: label for label, span in spans.items()})
    bands = replace(bands, unit="".join(sorted(fullest, key=fullest_label.casefold().find)) or None)
    # The last entry serves the missing cells.
    places = np.array([rising.index(spans[label]) if label in spans else np.nan for label in labels] + [np.nan])
    return bands, Column(column.schema, places[np.nan_to_num(column.values, nan=-1).astype(int)])


def _end_to_end(name: str, spans: list[tuple[float, float]], labels: dict[tuple[float, float], str]) -> Bands:
    """Bands from rising spans, each of which ends where the next starts. One with no low end starts at 0."""
    lows, highs = np.array(spans).T
    lows[0] = 0 if np.isinf(lows[0]) else lows[0]
    if lows[0] < 0 or highs[0] < 0 or (np.isinf(highs[-1]) and lows[-1] <= 0):
        detail = f"Column {quote(name)}: {quote(labels[spans[0]])} reaches below zero. Merge it into a band from 0."
        raise InvalidInput("invalid_bands", detail)
    for at, (lower, upper) in enumerate(pairwise(spans)):
        gap = upper[0] - lower[1]
        pair = f"Column {quote(name)}: {quote(labels[lower])} and {quote(labels[upper])}"
        if gap < 0:
            raise InvalidInput("invalid_bands", f"{pair} overlap. Keep one, or list a subtotal in missing_values.")
        if gap > max(1, _SHARE_OF_WIDTH_BETWEEN_BANDS * (highs[at] - lows[at])):
            raise InvalidInput("invalid_bands", f"{pair} leave a hole. Add the band between, even with a count of 0.")
        if highs[at] > lows[at]:
            highs[at] = upper[0]
    return Bands(lows, highs)


@dataclass(frozen=True)
class Estimate:
    """Likely amounts behind a table of bands. A cell is one band in one group, and only those with weight are here."""

    bands: Bands
    band_of_cell: Ints
    group_of_cell: Ints
    cell_of_row: Ints
    weights: Floats  # of each cell
    amounts: Floats  # cells by slices
    has_band_means: bool
    mean: float | None  # of all, if it was given

    @classmethod
    def of(
        cls, table: Table, bands: Bands, places: Column, cases: Cases, groups: Ints, options: GiniOptions
    ) -> "Estimate":
        """`places` and `groups` have each row's band, and the group of each of the `cases`."""
        count = len(bands.lows)
        cells, cell_of_row = np.unique(groups * count + cases.pick(places.values).astype(int), return_inverse=True)
        if len(cells) > _MOST_CELLS:
            cause = f"The groups have {len(cells):,} bands in all; the limit is {_MOST_CELLS:,}."
            raise InvalidInput("too_many_categories", f"{cause} Send fewer groups.")
        group_of_cell, band_of_cell = np.divmod(cells, count)
        weights = np.bincount(cell_of_row, cases.weights).astype(float)
        amounts = np.empty((len(cells), len(SLICE_SHARES)))
        for group in np.unique(group_of_cell):
            own = group_of_cell == group
            by_band = np.bincount(band_of_cell[own], weights[own], count).astype(float)
            amounts[own] = bands.likely_amounts(by_band)[band_of_cell[own]]
        if options.band_mean is not None:
            of_rows = _band_means(table, options.band_mean, bands, band_of_cell[cell_of_row], cases)
            means = np.bincount(cell_of_row, of_rows if cases.weights is None else of_rows * cases.weights) / weights
            for cell, mean in enumerate(means):
                amounts[[cell]] = bands.with_mean(amounts[[cell]], band_of_cell[[cell]], np.ones(1), mean)
        elif options.mean is not None:
            amounts = _with_overall_mean(bands, amounts, band_of_cell, weights, options.mean)
        has_band_means = options.band_mean is not None
        return cls(bands, band_of_cell, group_of_cell, cell_of_row, weights, amounts, has_band_means, options.mean)

    @property
    def means(self) -> Floats:
        """Of each cell."""
        return self.amounts @ SLICE_SHARES

    def slices(self) -> tuple[Floats, Floats, Ints]:
        """Every slice's amount, weight and group."""
        weights = np.outer(self.weights, SLICE_SHARES)
        return self.amounts.ravel(), weights.ravel(), np.repeat(self.group_of_cell, len(SLICE_SHARES))

    def gini_bounds(self, group: int | None = None) -> Bounds:
        """Of one group, or of the whole. The mean of all doesn't bind a group."""
        own = self.weights if group is None else self.weights * (self.group_of_cell == group)
        count = len(self.bands.lows)
        weights = np.bincount(self.band_of_cell, own, count).astype(float)
        totals = np.bincount(self.band_of_cell, own * self.means, count)
        means = np.divide(totals, weights, out=np.zeros(count), where=weights > 0) if self.has_band_means else None
        return self.bands.gini_bounds(weights, means, self.mean if group is None else None)

    def assumptions(self) -> str:
        """What a reader must know to judge the figures."""
        said = (
            f"The figures are estimates from {counted(len(self.bands.lows), 'band')}, with a smooth spread within each."
        )
        bounds = "The coefficient's bounds show what the table allows."
        if self.has_band_means:
            return f"{said} Each has the mean that was given. {bounds}"
        is_top = self.band_of_cell == len(self.bands.lows) - 1
        if self.bands.has_open_top and is_top.any():
            top_mean = float(f"{np.average(self.means[is_top], weights=self.weights[is_top]):.3g}")
            basis = "from the other bands" if self.mean is None else "from the mean of all"
            said += f" The open top band is taken to average {top_mean:,.12g}, {basis}."
        remedy = "mean or band_mean" if self.mean is None else "band_mean"
        return f"{said} {bounds} To narrow them, set {remedy}."


def _band_means(table: Table, name: str, bands: Bands, band_of_row: Ints, cases: Cases) -> Floats:
    column = table.use_as_amounts(table.find(name, "band_mean"))
    means = cases.pick(column.values)
    is_inside = (means >= bands.lows[band_of_row]) & (means <= bands.highs[band_of_row])
    if not is_inside.all():
        place = table.raw.place(column.name, int(cases.rows[is_inside.argmin()]))
        remedy = "Give it in the bands' unit, or give only the mean of all, as mean."
        raise InvalidInput("invalid_bands", f"{place}: the mean is missing, or outside its band. {remedy}")
    return means


def _with_overall_mean(bands: Bands, amounts: Floats, band_of_cell: Ints, weights: Floats, mean: float) -> Floats:
    """The open top band is the least known, so it alone is bent to give the mean, if it can be."""
    shares = weights / weights.sum()
    least, most = shares @ bands.lows[band_of_cell], shares @ bands.highs[band_of_cell]
    if not least <= mean <= most:
        allowed = f"{least:,.6g} or more" if np.isinf(most) else f"from {least:,.6g} to {most:,.6g}"
        detail = f"The option mean can't be used: these bands have a mean of {allowed}. Give it in their unit."
        raise InvalidInput("invalid_option", detail)
    is_top = np.isinf(bands.highs[band_of_cell])
    left_for_top = mean - shares[~is_top] @ amounts[~is_top] @ SLICE_SHARES
    if not is_top.any() or left_for_top <= shares[is_top].sum() * bands.lows[-1]:
        return bands.with_mean(amounts, band_of_cell, weights, mean)
    bent = amounts.copy()
    top_mean = left_for_top / shares[is_top].sum()
    bent[is_top] = bands.with_mean(amounts[is_top], band_of_cell[is_top], weights[is_top], top_mean)
    return bent
