"""Measuring a tree's doubts, by seeing how its answers for training rows move when one cell is changed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.dataset import Dataset
from gainwood.model.doubts import Doubt, Slopes
from gainwood.model.tree import Tree
from gainwood.table.cells.dates import DAY, YEAR

# A slope is measured to the end of the range from each of these shares of the rows, and the steeper counts.
# The wider stretch sees a tree's few steps, and the narrower a curve that steepens.
_INNER_SHARES = (0.5, 0.15)
_STEEPENING = 1.5  # that is allowed for past the end, as the logarithm of an area steepens towards zero
# A formula's probability is also off by what its search got wrong, and by what it left out to stay short. With these,
# simulated intervals hold the true chance nine times in ten, from 300 to 5,000 rows.
_ESTIMATES_IN_A_SEARCH = 16
_VARIANCE_LEFT_OUT = 0.003
_SAMPLE_ROWS = 500


def with_measured_doubts(tree: Tree, data: Dataset) -> Tree:
    """The tree with all that widens its intervals, if it has any. `data` is what it learned from."""
    if not tree.classes and tree.error_model is None:
        return tree
    if tree.classes and tree.formulas:
        variance = _ESTIMATES_IN_A_SEARCH * tree.design_effect / data.subset().effective_cases + _VARIANCE_LEFT_OUT
        tree = replace(tree, search_variance=variance)
    sample = data.in_canonical_order().thinned(_SAMPLE_ROWS)
    return replace(tree, doubts=_doubts(tree, {at: sample.values(at) for at in tree.used}, sample.weights))


def _doubts(tree: Tree, columns: Mapping[int, Floats], weights: Floats) -> tuple[Doubt, ...]:
    """One for a place, and one for each other used feature. `columns` has their cells in some training rows."""
    rows = len(weights)
    shares = weights / weights.max()
    shares /= shares.sum()
    winners = tree.answer(columns, rows).winners

    def levels(changed: Mapping[int, float]) -> Floats:
        """Each row's total, or the probability of the class that it really gets, with these cells in all rows."""
        answers = tree.answer({**columns, **{at: np.full(rows, float(cell)) for at, cell in changed.items()}}, rows)
        values = answers.outcomes.values[answers.lines, winners]
        return values if tree.classes else tree.family.link.total_of(values)

    def typical(moves: Floats) -> float:
        return float(np.sqrt(shares @ moves**2))

    def slopes(feature: int, end: float, inner_cells: Floats) -> Slopes:
        at_end = levels({feature: end})
        steepest = np.zeros(2)
        for inner in set(inner_cells.tolist()) - {end}:
            moves = at_end - levels({feature: inner})
            sizes = np.array([typical(moves.clip(max=0)), typical(moves.clip(min=0))])
            with np.errstate(over="ignore"):
                steepest = np.maximum(steepest, _STEEPENING * sizes / abs(end - inner))
        return Slopes(*np.minimum(steepest, 1e250).tolist())

    as_they_are = levels({})
    doubts = []
    if of_place := tree.place.zoning.features if tree.place else []:
        doubts.append(Doubt(of_place[0], typical(as_they_are - levels(dict.fromkeys(of_place, np.nan)))))
    for at in (at for at in columns if at not in of_place):
        feature, cells = tree.features[at], columns[at]
        is_category = feature.schema.type == "categorical"
        unknown = typical(as_they_are - levels({at: len(feature.schema.categories) if is_category else np.nan}))
        present = cells[~np.isnan(cells)]
        if feature.low is None or feature.high is None or not len(present):
            doubts.append(Doubt(at, unknown))
            continue
        # The other end serves a column that is mostly at this one.
        lower = np.append(np.quantile(present, _INNER_SHARES, method="lower"), feature.high)
        upper = np.append(np.quantile(present, np.subtract(1, _INNER_SHARES), method="higher"), feature.low)
        if any(term.feature == at and term.kind == "in_months" for term in tree.leaf_model.terms):
            lower, upper = _in_whole_years(feature.low, lower), _in_whole_years(feature.high, upper)
        below, above = slopes(at, feature.low, lower), slopes(at, feature.high, upper)
        if feature.schema.type == "date":  # a market may turn either way
            below, above = (Slopes(max(each), max(each)) for each in (below, above))
        doubts.append(Doubt(at, unknown, below, above))
    return tuple(doubts)


def _in_whole_years(end: float, dates: Floats) -> Floats:
    """For each date, one near it in the same month as `end` of another year, so that no season passes for a trend."""
    years = np.copysign(np.maximum(np.round(np.abs(dates - end) / YEAR), 1), dates - end)
    months = np.datetime64(int(end // DAY), "D").astype("datetime64[M]") + 12 * years.astype(np.int64)
    return np.asarray(months.astype("datetime64[s]"), dtype=float)
