"""The zones' effects as random effects, so that a small zone leans on its neighbours or on its parent.

A zone's effect is a sum of latent ones, in layers. One layer has an effect for each centre, and a prior under which
neighbours differ little (a Gaussian Markov random field). Each level of names has a layer of independent effects.
Every layer has a variance of its own, which the evidence chooses. All of the matrices are sparse.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu
from scipy.spatial import KDTree

from gainwood.arrays import Floats, Ints
from gainwood.model.scores import sums_by
from gainwood.model.zoning import NO_ZONE, CellsOf, Zoning

_NEIGHBOURS = 6
_PULL_TO_ZERO = 0.003  # beside that of a typical neighbour. It lets the intercept be told from the field's mean
_LEAST_SHARE = 0.03  # of a zone's rows, for a centre or a name of theirs to count towards it
_CROSSING = 1.1  # with so many zones for each name, a level cuts across the wider ones, as stations do across wards
_FIRST_VARIANCE = 0.05  # in the loss's effects
_VARIANCES = (1e-7, 100)
_PROBES = 3


class Layer(NamedTuple):
    loadings: sparse.csr_array  # zones by latent effects
    precision: sparse.csc_array  # of those effects' prior, at a variance of 1


@dataclass(frozen=True, eq=False)
class Field:
    """The zones of some rows, and the prior of their effects."""

    zoning: Zoning
    zone_of_row: Ints  # a row in no zone has the last place, whose effect is always 0
    loadings: sparse.csr_array  # of all layers, side by side
    transposed: sparse.csr_array  # the same, latent effects by zones
    precision: sparse.csc_array  # of all layers, on the diagonal
    layer_of_effect: Ints
    variances: Floats  # of each layer

    @classmethod
    def of(cls, zoning: Zoning, cells_of: CellsOf) -> "Field":
        """The zoning must have a zone."""
        layers = list(_layers(zoning, cells_of))
        sizes = [layer.precision.shape[0] for layer in layers]
        loadings = sparse.hstack([layer.loadings for layer in layers], format="csr")
        return cls(
            zoning=zoning,
            zone_of_row=zoning.zones(cells_of) % (len(zoning) + 1),
            loadings=loadings,
            transposed=loadings.T.tocsr(),
            precision=sparse.block_diag([layer.precision for layer in layers], format="csc"),
            layer_of_effect=np.repeat(np.arange(len(layers)), sizes),
            variances=np.full(len(layers), _FIRST_VARIANCE),
        )

    @property
    def prior(self) -> sparse.csc_array:
        """The precision of all latent effects."""
        precision = self.precision
        scaled = precision.data / self.variances[self.layer_of_effect[precision.indices]]
        return sparse.csc_array((scaled, precision.indices, precision.indptr), precision.shape)


class Smoother:
    """A field under one set of curvatures. Its arguments are one column of the rows, or several: columns by rows."""

    def __init__(self, field: Field, curvatures: Floats) -> None:
        self.field = field
        zones, rows = field.loadings.shape[0], len(curvatures)
        self._summing = sparse.csc_array((curvatures, field.zone_of_row, np.arange(rows + 1)), (zones, rows))
        self._of_zones = sums_by(field.zone_of_row, curvatures, zones)
        self._factors = _factorised(field.transposed @ (field.loadings * self._of_zones[:, None]) + field.prior)

    def _sums(self, columns: Floats) -> Floats:
        """Latent effects by columns: the sum of a column, times the curvature, over the rows that share in each."""
        return np.asarray(self.field.transposed @ (self._summing @ columns.T))

    def zone_effects(self, columns: Floats) -> Floats:
        """The zones' effects that best explain each column: columns by zones."""
        return np.asarray(self.field.loadings @ self._factors.solve(self._sums(columns))).T

    def left_over(self, columns: Floats) -> Floats:
        """What the zones can't explain of some columns. Regressing on that solves for both at once (Frisch-Waugh)."""
        if not len(columns):
            return columns
        return np.asarray(columns - self.zone_effects(columns).take(self.field.zone_of_row, axis=-1))

    def explained(self, columns: Floats) -> Floats:
        """Columns by columns: how much of their weighted products the zones explain."""
        sums = self._sums(columns)
        return np.asarray(sums.T @ self._factors.solve(sums))

    @cached_property
    def estimates(self) -> Floats:
        """How many free numbers each layer takes from the rows. That is a trace, estimated as Hutchinson does."""
        layers = self.field.layer_of_effect
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(layers), _PROBES))
        in_layer = layers[:, None] == np.arange(len(self.field.variances))
        probes = (in_layer[:, :, None] * signs[:, None, :]).reshape(len(layers), -1)
        informed = self.field.transposed @ (self._of_zones[:, None] * (self.field.loadings @ probes))
        traces = (probes * self._factors.solve(informed)).sum(axis=0)
        return np.asarray(traces.reshape(-1, _PROBES).mean(axis=1).clip(min=0))

    def retuned(self, column: Floats) -> Field:
        """The field with variances nearer to those that the evidence favours, for this column (MacKay's update)."""
        field = self.field
        latent = self._factors.solve(self._sums(column))
        squares = np.bincount(field.layer_of_effect, latent * (field.precision @ latent), len(field.variances))
        return replace(field, variances=(squares / np.maximum(self.estimates, 1e-9)).clip(*_VARIANCES))

    def gain(self, column: Floats) -> float:
        """Twice the log of the evidence for the field over none, given this column."""
        fall = self.explained(column)
        return float(fall - _log_determinant(self._factors) + _log_determinant(_factorised(self.field.prior)))


def _factorised(matrix: sparse.sparray) -> SuperLU:
    """Of a positive definite matrix, which needs no pivoting."""
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _log_determinant(factors: SuperLU) -> float:
    return float(np.log(np.abs(factors.U.diagonal())).sum())


def _layers(zoning: Zoning, cells_of: CellsOf) -> Iterator[Layer]:
    """With both centres and names, a zone of each kind also shares in the effects of the others that it overlaps."""
    count = zoning.centre_count
    shape = (len(zoning) + 1, len(zoning) + 1)
    within = _within(zoning)
    if count and len(zoning.named):
        by_centres, by_names = zoning.by_centres(zoning.points(cells_of)), zoning.by_names(cells_of)
        has_both = (by_centres != NO_ZONE) & (by_names != NO_ZONE)
        pairs = sparse.csr_array((np.ones(has_both.sum()), (by_centres[has_both], by_names[has_both])), shape)
        overlaps = pairs @ within
        rows_at_centres = np.bincount(by_centres % shape[0], minlength=shape[0])
        within = within + _shares(overlaps, rows_at_centres) + _shares(overlaps.T, overlaps.sum(axis=0))
    if count:
        yield Layer(within[:, :count], _neighbours(zoning))
    levels, _, codes = zoning.named.T
    for level in np.unique(levels):
        zones = np.flatnonzero(levels == level)
        loadings = within[:, count + zones]
        yield Layer(loadings, sparse.eye_array(len(zones), format="csc"))
        names, name_of_zone = np.unique(codes[zones], return_inverse=True)
        if len(zones) > _CROSSING * len(names):
            naming = sparse.csr_array((np.ones(len(zones)), (np.arange(len(zones)), name_of_zone)))
            yield Layer(loadings @ naming, sparse.eye_array(len(names), format="csc"))


def _within(zoning: Zoning) -> sparse.csr_array:
    """Zones by zones, with a last for no zone: 1 where the first is the second, or lies in it."""
    parents = np.concatenate([np.full(zoning.centre_count, NO_ZONE), zoning.named[:, 1]])
    inner = outer = np.arange(len(zoning))
    pairs = []
    while len(inner):
        pairs.append([inner, outer])
        inner, outer = (each[parents[outer] != NO_ZONE] for each in (inner, parents[outer]))
    inner, outer = np.hstack(pairs)
    return sparse.csr_array((np.ones(len(inner)), (inner, outer)), (len(zoning) + 1, len(zoning) + 1))


def _shares(counts: sparse.sparray, totals: Floats | Ints) -> sparse.csr_array:
    """Each line's counts over its total. Slight shares are dropped, which keeps the matrices sparse."""
    shares = sparse.csr_array(counts / np.maximum(totals, 1)[:, None])
    return sparse.csr_array(shares * (shares >= _LEAST_SHARE))


def _neighbours(zoning: Zoning) -> sparse.csc_array:
    """The precision under which the variance of the difference between two near centres grows with their distance."""
    flat = zoning.centres.T * [1, zoning.stretch]
    count = len(flat)
    if count < 2:
        return sparse.eye_array(count, format="csc")
    distances, nearest = KDTree(flat).query(flat, list(range(2, min(_NEIGHBOURS + 1, count) + 1)))
    closeness = np.median(distances) / distances.clip(min=1e-4)
    links = sparse.csr_array(
        (closeness.ravel(), (np.arange(count).repeat(nearest.shape[1]), nearest.ravel())), (count, count)
    )
    links = (links + links.T) / 2
    return sparse.csc_array(sparse.diags_array(links.sum(axis=1) + _PULL_TO_ZERO) - links)
