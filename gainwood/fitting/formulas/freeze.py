"""From the chosen stage to the tree that is served: fitted on all rows, in round numbers, and in pre-order."""

from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.formulas.joint import JointFit
from gainwood.fitting.formulas.kernels.noise import LEAST_NOISE
from gainwood.fitting.formulas.layout import errors_of_nodes, lay_out
from gainwood.fitting.formulas.rounding import round_formula, round_term
from gainwood.fitting.formulas.stage import Stage
from gainwood.fitting.midpoints import midpoints
from gainwood.fitting.sample import Sample, evidence_weights
from gainwood.fitting.splits import Split, rows_by_node
from gainwood.measures.information import shares
from gainwood.model.families import Criterion
from gainwood.model.formulas import Formulas
from gainwood.model.nodes import Nodes
from gainwood.model.scores import variance

_FINAL_FITS = 4  # each of a regression's fits weighs the rows by the errors of the one before


def freeze(
    stage: Stage, sample: Sample, data: Dataset, target: Floats, criterion: Criterion, rounds_thresholds: bool
) -> tuple[Nodes, Formulas]:
    """The nodes and formulas of a stage's splits and terms, with coefficients for `target` on all of the data."""
    used = {split.feature for _, split in stage.splits} | {term.feature for term in stage.terms}
    cells = {feature: data.values(feature) for feature in used}
    reaching = rows_by_node(stage.splits, cells.__getitem__, data.rows)
    terms = [round_term(term, cells[term.feature], sample.columns[term.feature]) for term in stage.terms]
    stage = _refitted(replace(stage, terms=tuple(terms)), sample, data, target, cells, reaching)

    exact = [(node, _exact(split, data, cells, reaching[node], rounds_thresholds)) for node, split in stage.splits]
    nodes, order = lay_out(exact, reaching, data, criterion)
    return nodes, _formulas(stage, nodes, order, data, cells, reaching)


def _exact(split: Split, data: Dataset, cells: dict[int, Floats], rows: Ints, rounds_threshold: bool) -> Split:
    """The same division of a node's rows, with its threshold in their gap, or listing only their categories."""
    values = cells[split.feature][rows]
    if split.codes is not None:
        return replace(split, codes=tuple(np.intersect1d(split.codes, values).astype(int).tolist()))
    if split.threshold is None:
        return split
    below = values[values <= split.threshold].max(keepdims=True)
    above = values[values > split.threshold].min(keepdims=True)
    return replace(split, threshold=float(midpoints(data.schemas[split.feature], below, above, rounds_threshold)[0]))


def _refitted(
    stage: Stage, sample: Sample, data: Dataset, target: Floats, cells: dict[int, Floats], reaching: list[Ints]
) -> Stage:
    """The same splits and terms, with coefficients from all rows."""
    fit = JointFit(target, evidence_weights(data.subset()), sample.is_logistic)
    fit.shrinkage = stage.shrinkage
    for node, split in stage.splits:
        rows = reaching[node]
        fit.split(node, rows, split.goes_left(cells[split.feature][rows]))
    fit.add_terms(stage.terms, cells.__getitem__, [sample.sign_of(term) for term in stage.terms])
    for _ in range(_FINAL_FITS):
        fit.refit()
    return Stage.of(fit, list(stage.splits), data.target, data.family)


def _formulas(
    stage: Stage, nodes: Nodes, order: list[int], data: Dataset, cells: dict[int, Floats], reaching: list[Ints]
) -> Formulas:
    """Round each leaf's formula, and measure it on the leaf's rows. A term that no leaf still uses is left out."""
    intercepts, low, high, errors = np.zeros((4, len(nodes)))
    coefficients, term_means, term_gains = np.zeros((3, len(nodes), len(stage.terms)))
    least_noise = float(np.sqrt(LEAST_NOISE * nodes.impurity[0]))  # or an exact fit would keep its float error
    for leaf in nodes.leaves:
        node = order[leaf]
        rows = reaching[node]
        weights = data.weights[rows] / data.weights[rows].sum()
        values = np.array([term.values(cells[term.feature][rows]) for term in stage.terms]).reshape(-1, len(rows))
        term_means[leaf] = values @ weights
        term_spreads = np.sqrt([variance(line, weights) for line in values])
        noise = 1.0 if data.classes else max(float(stage.spreads[node]), least_noise)
        intercepts[leaf], coefficients[leaf] = round_formula(
            stage.intercepts[node], stage.coefficients[node], term_means[leaf], term_spreads, noise
        )
        totals = intercepts[leaf] + coefficients[leaf] @ values
        low[leaf], high[leaf] = stage.limits[:, node] + 0.0
        predicted = data.family.outcomes(totals, stage.limits[:, [node]]).values[:, -1]
        errors[leaf] = weights @ (data.target[rows] - predicted) ** 2

        # The terms share what the formula explains of the leaf's impurity, by how far each moves it.
        explained = max(1 - errors[leaf] / (variance(data.target[rows], weights) or np.inf), 0)
        removed = explained * nodes.impurity[leaf] * nodes.weight[leaf] / nodes.weight[0]
        term_gains[leaf] = removed * shares((coefficients[leaf] * term_spreads) ** 2)

    gains = term_gains.sum(axis=0)
    kept = [index for index in np.argsort(-gains, kind="stable") if coefficients[:, index].any()]
    return Formulas(
        terms=tuple(stage.terms[index] for index in kept),
        intercepts=intercepts,
        coefficients=coefficients[:, kept],
        low=low,
        high=high,
        term_means=term_means[:, kept] + 0.0,
        errors=errors_of_nodes(nodes, errors),
        term_gains=gains[kept],
        link=data.family.link.name,
        drops_noise=data.family.link.name == "identity",
    )
