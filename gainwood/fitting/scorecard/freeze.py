"""From a draft to the card that is served: on nodes in pre-order, with its formulas, and measured on all rows."""

from dataclasses import replace
from functools import cache

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.formulas.layout import errors_of_nodes, lay_out
from gainwood.fitting.places.naming import zone_names
from gainwood.fitting.scorecard.draft import Draft
from gainwood.fitting.scorecard.tiers import levels_of
from gainwood.fitting.splits import rows_by_node
from gainwood.model.card import Scorecard
from gainwood.model.factors import Factor, Seasons, Tier, Tiers
from gainwood.model.families import Classes, Criterion, Family
from gainwood.model.formulas import Formulas, months_of
from gainwood.model.nodes import Nodes
from gainwood.model.place import Place
from gainwood.model.scores import sums_by
from gainwood.model.zoning import CellsOf

_ROWS_FOR_TERM_MEANS = 5_000


def freeze(
    draft: Draft, data: Dataset, family: Family, criterion: Criterion, in_folds: list[Draft]
) -> tuple[Nodes, Formulas, Scorecard]:
    """`in_folds` has each fold's draft of the same size, by which a factor's stability is counted."""
    cells_of = cache(data.values)
    # A refit keeps an exception that none of its rows meet. One row then stands in, since no node may be empty.
    reaching = [rows if len(rows) else np.arange(1) for rows in rows_by_node(draft.splits, cells_of, data.rows)]
    nodes, order = lay_out(draft.splits, reaching, data, criterion)
    exceptions = (replace(each, node=order.index(each.node)) for each in draft.card.exceptions)
    card = replace(
        draft.card,
        factors=tuple(_counted(factor, data, cells_of(factor.feature), in_folds) for factor in draft.card.factors),
        exceptions=tuple(sorted(exceptions, key=lambda exception: exception.node)),
        place=draft.card.place and _named(draft.card.place, data, cells_of),
        scale=family.scale if isinstance(family, Classes) else None,
    )
    terms, intercepts, coefficients = card.as_formulas(nodes)

    squares = (data.target - draft.answer(family, cells_of, data.rows).last_values) ** 2
    errors = np.zeros(len(nodes))
    term_means = np.zeros(coefficients.shape)
    for leaf in nodes.leaves:
        rows = reaching[order[leaf]]
        errors[leaf] = np.average(squares[rows], weights=data.weights[rows])
        rows = rows[:_ROWS_FOR_TERM_MEANS]
        values = [term.values(cells_of(term.feature)[rows]) for term in terms]
        term_means[leaf] = [np.average(of_term, weights=data.weights[rows]) + 0.0 for of_term in values]
    low, high = (np.full(len(nodes), end + 0.0) for end in draft.limits)
    formulas = Formulas(
        terms=terms,
        intercepts=intercepts,
        coefficients=coefficients,
        low=low,
        high=high,
        term_means=term_means,
        errors=errors_of_nodes(nodes, errors),
        term_gains=np.zeros(len(terms)),  # importance is measured by shuffling instead
        link=family.link.name,
        drops_noise=family.link.name == "identity",
    )
    return nodes, formulas, card


def _counted(factor: Factor, data: Dataset, cells: Floats, in_folds: list[Draft]) -> Factor:
    """The factor with its stability, and each tier's cases."""
    is_chosen = [
        any((other.feature, type(other)) == (factor.feature, type(factor)) for other in fold.card.factors)
        for fold in in_folds
    ]
    factor = replace(factor, stability=float(np.mean(is_chosen)) if in_folds else factor.stability)
    if isinstance(factor, Seasons):
        return replace(factor, months=_with_cases(factor.months, levels_of(months_of(cells), 13), 13, data))
    if isinstance(factor, Tiers):
        categories = len(data.schemas[factor.feature].categories)
        return replace(factor, tiers=_with_cases(factor.tiers, levels_of(cells, categories), categories, data))
    return factor


def _with_cases(tiers: tuple[Tier, ...], codes: Ints, count: int, data: Dataset) -> tuple[Tier, ...]:
    """`codes` has each row's, which is `count` for a missing cell."""
    cases = sums_by(codes, data.frequency, count + 1)
    return tuple(tier._replace(rows=int(cases[list(tier.codes)].sum())) for tier in tiers)


def _named(place: Place, data: Dataset, cells_of: CellsOf) -> Place:
    """The place with its zones' names and cases, and the columns that it stands for."""
    assert data.place is not None
    zoning = place.zoning
    names = place.names or zone_names(zoning, data.features_named(data.place.levels), data.schemas, cells_of)
    rows = sums_by(zoning.zones(cells_of) + 1, data.frequency, len(zoning) + 1)[1:].astype(np.int64)
    stands_for = place.stands_for or tuple(each.name for each in data.schemas if each.name in data.place.covered)
    return replace(place, names=tuple(names), rows=rows, stands_for=stands_for)
