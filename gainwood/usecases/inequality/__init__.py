"""How unequally a total is shared."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from gainwood.arrays import Floats, Ints
from gainwood.errors import InvalidInput, quote, quote_some
from gainwood.limits import Limits
from gainwood.measures.inequality import Bounds, Decomposition, Interval, Population, decompose, even_shares
from gainwood.measures.poverty import Poverty, PovertyLine, quantile, quintile_share_ratio
from gainwood.notices import Notices
from gainwood.table.cells.text import Label, label_text
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.usecases.context import Context, TableResult
from gainwood.usecases.display import DataFrame, columns_of, frame_of
from gainwood.usecases.inequality.bands import Estimate, read_bands
from gainwood.usecases.inequality.options import GiniOptions as GiniOptions
from gainwood.usecases.preparing.groups import Groups
from gainwood.usecases.preparing.rows import (
    Cases,
    cluster_codes,
    complete_rows,
    find_roles,
)

_TOO_FEW = "there are under three rows or clusters, or one holds the whole total"
_MOST_MIDPOINTS = 50
_FEWEST_AT_A_MIDPOINT = 20
_Figures = dict[str, Any]


@dataclass(frozen=True)
class Lorenz:
    population_share: list[float]
    value_share: list[float]


@dataclass(frozen=True)
class Group:
    label: Label | None
    count: int
    mean: float
    gini_coefficient: float | None
    interval: Interval | None
    lorenz: Lorenz | None
    median: float | None = None
    s80_s20: float | None = None
    poverty: Poverty | None = None
    poverty_interval: Interval | None = None
    gini_bounds: Bounds | None = None


class Inequality(TableResult):
    gini_coefficient: float
    gini_coefficient_corrected: float | None
    standard_error: float | None
    interval: Interval | None
    count: int
    mean: float
    theil: float | None
    atkinson: float | None
    palma_ratio: float | None
    top_10_share: float
    lorenz: Lorenz
    groups: list[Group] | None
    decomposition: Decomposition | None
    median: float | None = None
    s80_s20: float | None = Field(None, description="What the richest fifth holds, over what the poorest does.")
    poverty: Poverty | None = None
    poverty_interval: Interval | None = Field(None, description="Of the poverty rate. With bands there is none.")
    gini_bounds: Bounds | None = Field(None, description="With bands: the least and the most that the table allows.")
    unit: str | None = Field(None, description="Of the mean, the median and the poverty line, if the cells had one.")

    def to_frame(self) -> DataFrame:
        """A pandas frame with a row for each group, or without `group` one row of the figures for the whole."""
        figures = {name: value for name, value in self if name not in TableResult.model_fields}
        return frame_of(columns_of(self.groups or [figures]))


@dataclass(frozen=True)
class _Part:
    """The whole, or one group."""

    amounts: Population
    sample: Population  # the rows, which with bands have their bands' means
    share_of_whole: float = 1.0
    bounds: Bounds | None = None  # with bands

    @property
    def is_sample(self) -> bool:
        """Whether the rows say how many cases were observed. A table of bands with only weights doesn't."""
        return self.bounds is None or self.sample.cases > len(np.unique(self.sample.values))


def inequality(source: Source, options: GiniOptions, context: Context) -> Inequality:
    """Measure how unequal some amounts are, as a whole and by group."""
    table, value, weight = _read(source, options, context.limits)
    name = _name_of_amounts(table, value)
    bands, column = read_bands(table, name) or (None, _amounts(table, name, options.allow_negative))
    if bands is None:
        options.refuse(["band_mean", "mean"], f"unless {quote(name)} holds bands, such as 100-199")
    else:
        options.refuse(["household_size"], "to bands, which would then overlap")
        options.refuse(["mean"] * (options.band_mean is not None), "beside band_mean")
    find_roles(table, {"value": name, "cluster": options.cluster, "household_size": options.household_size})
    sizes = None if options.household_size is None else _household_sizes(table, options.household_size)
    cases = complete_rows(table, [column, sizes] if sizes else [column], weight, options.frequency)
    clusters = None if options.cluster is None else cluster_codes(table, options.cluster, cases)
    group = None if options.group is None else Groups.of(table, options.group, cases, context.limits)
    values = cases.pick(column.values)
    weights = cases.weights
    notices = table.notices
    estimate = None
    if bands:
        codes = group.codes if group else np.zeros(len(values), dtype=np.int64)
        estimate = Estimate.of(table, bands, column, cases, codes, options)
        values = estimate.means[estimate.cell_of_row]
        notices.add("estimated_from_bands", estimate.assumptions(), name)
    elif sizes:
        people = cases.pick(sizes.values)
        values = values / np.sqrt(people)
        weights = people if weights is None else weights * people

    sample = Population.of(values, weights, cases.frequency, clusters)
    if sample.mean <= 0:
        detail = f"Column {quote(name)} totals zero or less, so it has no shares. Send amounts above zero."
        raise InvalidInput("nonpositive_total", detail)
    whole = (
        _Part(Population.of(*estimate.slices()[:2]), sample, 1, estimate.gini_bounds())
        if estimate
        else _Part(sample, sample)
    )
    amounts = whole.amounts
    curves = 1 + (len(group.labels) if group else 0)
    context.limits.check_reply(2 * min(curves * options.lorenz_points, 2 * amounts.cases), "Lower lorenz_points")
    line = PovertyLine(amounts, options.poverty_line)
    groups = None
    decomposition = None
    if group:
        parts, decomposition = _parts(values, replace(cases, weights=weights), clusters, group.codes, estimate)
        groups = [
            Group(label, **_figures(part, line, options)) for label, part in zip(group.labels, parts, strict=False)
        ]
        _note_undefined_groups(groups, group.name, notices)

    figures = _figures(whole, line, options)
    has_negatives = amounts.values[0] < 0
    bottom_40, bottom_90 = amounts.held_by_poorest(np.array([0.4, 0.9])).tolist()
    is_weighted = weight is not None or sizes is not None
    _note_undefined(whole, bottom_40, is_weighted, notices)
    _note_zeros(amounts, options.epsilon, name, notices)
    if not estimate:
        _note_possible_bands(sample, sample.cases if weights is None else float(weights.sum()), name, notices)
    count = sample.cases
    is_correctable = not is_weighted and not estimate and count > 1
    return Inequality(
        **figures,
        gini_coefficient_corrected=amounts.gini_coefficient * count / (count - 1) if is_correctable else None,
        standard_error=None if estimate else sample.standard_error,
        theil=None if has_negatives else amounts.theil(),
        atkinson=None if has_negatives else amounts.atkinson(options.epsilon),
        palma_ratio=(1 - bottom_90) / bottom_40 if bottom_40 > 0 else None,
        top_10_share=1 - bottom_90,
        groups=groups,
        decomposition=decomposition,
        unit=bands.unit if bands else column.schema.unit_name,
        table=table.summary() if options.values is None else None,
        warnings=list(notices),
    )


def _figures(part: _Part, line: PovertyLine, options: GiniOptions) -> _Figures:
    """Those that the whole and each group have. Shares of a total need one that is above zero."""
    amounts = part.amounts
    has_total = amounts.mean > 0
    return {
        "count": part.sample.cases,
        "mean": amounts.mean,
        "gini_coefficient": amounts.gini_coefficient if has_total else None,
        "gini_bounds": part.bounds,
        "interval": part.sample.interval(options.level, part.bounds) if has_total and part.is_sample else None,
        "lorenz": _lorenz(amounts, options.lorenz_points) if has_total else None,
        "median": quantile(amounts, 0.5) + 0.0,
        "s80_s20": quintile_share_ratio(amounts) if has_total else None,
        "poverty": line.poverty(amounts),
        "poverty_interval": None if part.bounds else line.interval(amounts, part.share_of_whole, options.level),
    }


def _read(source: Source, options: GiniOptions, limits: Limits) -> tuple[Table, str | None, str | None]:
    """The table, and the names of its amounts and its weights. Lists of values become a table too."""
    if options.values is None:
        if not source:
            raise InvalidInput("missing_option", "The request has no amounts. Send values, or a table with value.")
        options.refuse(["weights"], "to a table, whose column of weights is named by weight")
        return source.read(options, limits), options.value, options.weight
    if source:
        options.refuse(["values"], "to a table, whose column of amounts is named by value")
    options.refuse(
        ["value", "weight", "frequency", "cluster", "group", "household_size", *ReadOptions.model_fields],
        "without a table",
    )
    limits.check_table(len(options.values), 1)
    return _as_table(options.values, options.weights), "values", None if options.weights is None else "weights"


def _as_table(values: list[float | None], weights: list[float | None] | None) -> Table:
    if weights is not None and len(weights) != len(values):
        detail = f"There are {len(values):,} values but {len(weights):,} weights. Give one weight for each value."
        raise InvalidInput("invalid_option", detail)
    lists = {"values": values} if weights is None else {"values": values, "weights": weights}
    columns = {name: pa.chunked_array([cells], pa.float64()) for name, cells in lists.items()}
    return Table(RawTable(columns, len(values)), ReadOptions())


def _name_of_amounts(table: Table, name: str | None) -> str:
    if name is None and len(table.names) > 1:
        detail = f"The option value is required, since the table has several columns: {quote_some(table.names, 12)}."
        raise InvalidInput("missing_option", detail)
    return table.names[0] if name is None else table.find(name, "value")


def _amounts(table: Table, name: str, allow_negative: bool) -> Column:
    column = table.use_as_amounts(name)
    if not allow_negative and (negative := column.values < 0).any():
        place = table.raw.place(column.name, int(negative.argmax()))
        raise InvalidInput("negative_value", f"{place}: the amount is negative. Correct it, or set allow_negative.")
    return column


def _household_sizes(table: Table, name: str) -> Column:
    column = table.use_as_amounts(table.find(name, "household_size"))
    if (is_empty := column.values < 1).any():
        place = table.raw.place(column.name, int(is_empty.argmax()))
        raise InvalidInput("invalid_count", f"{place}: a household has one person or more. Correct it.")
    return column


def _lorenz(population: Population, most: int) -> Lorenz:
    """The whole curve, or `most` evenly spaced points of it if it has more."""
    shares = population.below_each_case() if population.cases < most else even_shares(most - 1)
    held = population.lorenz if shares is population.below else population.held_by_poorest(shares)
    return Lorenz(shares.tolist(), (held + 0.0).tolist())


def _parts(
    values: Floats, cases: Cases, clusters: Ints | None, groups: Ints, estimate: Estimate | None
) -> tuple[list[_Part], Decomposition]:
    """Each group, and how the whole's coefficient divides within and between them."""
    samples, decomposition = decompose(values, cases.weights, cases.frequency, clusters, groups)
    weights = np.bincount(groups, cases.weights)
    shares = (weights / weights.sum()).tolist()
    if estimate is None:
        return list(map(_Part, samples, samples, shares)), decomposition
    slice_amounts, slice_weights, slice_groups = estimate.slices()
    amounts, decomposition = decompose(slice_amounts, slice_weights, None, None, slice_groups)
    return list(map(_Part, amounts, samples, shares, map(estimate.gini_bounds, range(len(shares))))), decomposition


def _note_undefined_groups(groups: list[Group], name: str, notices: Notices) -> None:
    unsure = [group.label for group in groups if not group.interval and not group.gini_bounds]
    if labels := ["null" if label is None else label_text(label) for label in unsure]:
        message = f"Some figures are null for {quote_some(labels)}: the total is zero or less, {_TOO_FEW}."
        notices.add("undefined_group", message, name)


def _note_possible_bands(sample: Population, weight: float, name: str, notices: Notices) -> None:
    """Warn where a few amounts each stand for many, unless they are whole numbers in a run, as counts of things are."""
    if len(np.unique(sample.values[:: len(sample.values) // 1000 + 1])) > _MOST_MIDPOINTS:
        return
    steps = np.diff(np.unique(sample.values))
    is_few = 2 < len(steps) < _MOST_MIDPOINTS and weight > _FEWEST_AT_A_MIDPOINT * len(steps)
    if is_few and np.median(steps) != 1:
        cause = f"Column {quote(name)} has only {len(steps) + 1} amounts, each for many cases."
        remedy = "If they stand for bands, the coefficient and its interval are too low. Set value to the bands."
        notices.add("possible_bands", f"{cause} {remedy}", name)


def _note_zeros(whole: Population, epsilon: float, name: str, notices: Notices) -> None:
    """Warn when amounts of zero settle Atkinson's index, however the rest is shared."""
    if epsilon >= 1 and whole.values[0] == 0:
        share = whole.below[np.searchsorted(whole.values, 0, side="right")]
        cause = f"atkinson is 1 only because {100 * share:.3g}% of {quote(name)} is zero: one zero is enough"
        notices.add("zero_values", f"{cause} at an epsilon of 1 or more. Lower epsilon, or leave the zeros out.", name)


def _note_undefined(whole: _Part, bottom_40: float, is_weighted: bool, notices: Notices) -> None:
    """Say why each figure that is null is so."""
    if whole.amounts.values[0] < 0:
        notices.add("negative_values", "theil and atkinson are null: negative amounts have no logarithm.")
    if bottom_40 <= 0:
        notices.add("undefined_palma", "palma_ratio is null: the poorest 40% hold nothing, or less.")
    if not whole.is_sample:
        notices.add("undefined_interval", "interval is null: weights don't say how many were asked. Set frequency.")
    elif whole.sample.standard_error is None:
        notices.add("undefined_interval", f"standard_error and interval are null: {_TOO_FEW}.")
    if is_weighted:
        notices.add("no_sample_size", "gini_coefficient_corrected is null: n/(n-1) holds only without weights.")
