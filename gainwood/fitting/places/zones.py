"""Drawing zones round the rows. No target is looked at, and the order of the rows doesn't matter."""

import heapq
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from gainwood.arrays import Floats, Ints
from gainwood.model.zoning import CODES_IN_A_KEY, NO_ZONE, CellsOf, Zoning, name_keys, points_of, stretch_at

# No zone is of fewer rows, so that a stored card has no single row's name or coordinates.
FEWEST_ROWS_WITH_A_NAME = 2
_FEWEST_ROWS_AT_A_CENTRE = 3
DECIMALS_OF_A_CENTRE = 3  # about 100 m
_ROWS_FOR_A_CENTRE = 4
_MOST_CENTRES = 1_000
_MOST_POINTS = 30_000  # that centres are drawn from
_ROUNDS = 4  # of Lloyd's algorithm
_REACH = 3  # times the distance within which nearly every row has its centre
_LEAST_REACH = 0.02  # about 2 km


def draw_centres(coordinates: tuple[int, ...], cells_of: CellsOf) -> Zoning:
    """Centres among some rows' coordinates, if they have any."""
    if not coordinates:
        return Zoning()
    centres, reach = _centres(points_of(*map(cells_of, coordinates)))
    return Zoning(coordinates, centres, reach) if centres.size else Zoning()


def with_names(zoning: Zoning, cells_of: CellsOf) -> Zoning:
    """The zoning with a zone for each name that enough rows have within one parent."""
    zones = np.full(len(cells_of(zoning.levels[0])), NO_ZONE)
    named: list[Ints] = []
    count = zoning.centre_count
    for level, feature in enumerate(zoning.levels):
        keys, key_of_row, rows = np.unique(name_keys(zones, cells_of(feature)), return_inverse=True, return_counts=True)
        parents, codes = np.divmod(keys, CODES_IN_A_KEY)
        is_zone = (rows >= FEWEST_ROWS_WITH_A_NAME) & (codes < CODES_IN_A_KEY - 1)
        named.append(np.column_stack([np.full(len(keys), level), parents - 1, codes])[is_zone])
        zones = np.where(is_zone[key_of_row], count + np.cumsum(is_zone)[key_of_row] - 1, zones)
        count += int(is_zone.sum())
    return replace(zoning, named=np.vstack(named))


def _centres(points: Floats) -> tuple[Floats, float]:
    """The centres that k-means finds, from south to north, and how far from one a row may be."""
    points = points[:, ~np.isnan(points[0])]
    if points.shape[1] < _FEWEST_ROWS_AT_A_CENTRE:
        return np.empty((2, 0)), 0.0
    wanted = min(int(points.shape[1] / _ROWS_FOR_A_CENTRE), _MOST_CENTRES)
    points = points[:, :: points.shape[1] // _MOST_POINTS + 1]  # the rows' canonical order is a random one
    scales = np.array([1, stretch_at(np.quantile(points[0], [0.25, 0.75]))]).clip(min=0.01)
    flat = points.T * scales
    centres = _by_halving(flat, wanted)
    for _ in range(_ROUNDS):
        nearest = KDTree(centres).query(flat)[1]
        rows = np.bincount(nearest)
        sums = np.column_stack([np.bincount(nearest, along) for along in flat.T])
        is_kept = rows >= min(_FEWEST_ROWS_AT_A_CENTRE, rows.max())
        centres = sums[is_kept] / rows[is_kept, None]
    rounded = np.unique((centres / scales).round(DECIMALS_OF_A_CENTRE) + 0.0, axis=0)
    usual = float(np.quantile(KDTree(rounded * scales).query(flat)[0], 0.99))
    return np.ascontiguousarray(rounded.T), float(f"{max(_REACH * usual, _LEAST_REACH):.2g}")


def _by_halving(flat: Floats, wanted: int) -> Floats:
    """Where k-means starts: the means of cells, of which the most scattered is cut in two until there are enough."""
    cells: list[tuple[float, int, int, Floats]] = []
    made = 0

    def add(cell: Floats) -> None:
        nonlocal made
        made += 1
        spreads = np.ptp(cell, axis=0)
        can_be_cut = len(cell) >= 2 * _FEWEST_ROWS_AT_A_CENTRE
        heapq.heappush(cells, (-float(spreads.max()) * len(cell) * can_be_cut, made, int(spreads.argmax()), cell))

    add(flat)
    while len(cells) < wanted and cells[0][0] < 0:
        _, _, widest, cell = heapq.heappop(cells)
        cell = cell[np.argsort(cell[:, widest], kind="stable")]
        add(cell[: len(cell) // 2])
        add(cell[len(cell) // 2 :])
    return np.array([cell.mean(axis=0) for *_, cell in cells])
