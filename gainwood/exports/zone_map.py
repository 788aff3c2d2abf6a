"""Where a place's centres and their cells lie on a page, with north up and in true proportions.

Lengths are in points, from the map's top left.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import HalfspaceIntersection, KDTree

from gainwood.arrays import Floats, Ints
from gainwood.model.place import Place
from gainwood.model.zoning import Zoning, stretch_at

_KILOMETRES_IN_A_DEGREE = 111.2
_SHARE_IN_A_TAIL = 0.03  # of the rows, at each side of the core
_OUTSKIRTS = 0.15  # how far the map may go beyond the core, in the core's own size
_MARGIN = 16
_LEAST_RADIUS = 2.5
_RADIUS_IN_GAPS = 0.85  # a cell ends at this share of the usual distance between the centres round it
_GREATEST_GAP = 3  # in median gaps, so that a few rows in the country don't fill the page
_NEIGHBOURS = 16
_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_AXES = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


def quantiles(values: Floats, rows: Ints, tail: float) -> Floats:
    """The values beyond which lie this share of the rows, at the low end and at the high, along the last axis."""
    return np.asarray(np.quantile(np.repeat(values, np.maximum(rows, 1), axis=-1), [tail, 1 - tail], axis=-1))


@dataclass(frozen=True)
class ZoneMap:
    zoning: Zoning
    shown: Ints  # the centres within the frame
    points: Floats  # across and down, for every centre
    size: Floats  # the frame's width and height
    scales: Floats  # the length of a degree of longitude, and of one of latitude

    @classmethod
    def of(cls, place: Place, width: float, greatest_height: float) -> "ZoneMap":
        """Framed on most of the rows, so that a few far ones don't shrink the rest."""
        zoning = place.zoning
        rows = place.rows[: zoning.centre_count]
        stretch = max(stretch_at(quantiles(zoning.centres[0], rows, 0.25)), 0.01)
        flat = zoning.centres[::-1].T * [stretch, -1]
        low, high = quantiles(flat.T, rows, _SHARE_IN_A_TAIL)
        outskirts = _OUTSKIRTS * (high - low).max()
        framed = flat[((flat >= low - outskirts) & (flat <= high + outskirts)).all(axis=1)]
        low, high = framed.min(axis=0), framed.max(axis=0)
        spans = np.maximum(high - low, zoning.reach / 4)
        scale = ((np.array([width, greatest_height]) - 2 * _MARGIN) / spans).min()
        size = np.array([width, max(scale * spans[1] + 2 * _MARGIN, greatest_height / 2)])
        points = (flat - (low + high) / 2) * scale + size / 2
        shown = np.flatnonzero(((points >= _MARGIN / 2) & (points <= size - _MARGIN / 2)).all(axis=1))
        return cls(zoning, shown, points, size, scale * np.array([stretch, 1]))

    @property
    def kilometre(self) -> float:
        return float(self.scales[1] / _KILOMETRES_IN_A_DEGREE)

    @cached_property
    def _radii(self) -> Floats:
        """How far each centre's cell goes. Centres are as dense as rows are, so lakes and fields stay blank."""
        distances, neighbours = KDTree(self.points).query(self.points, range(1, min(len(self.points), 7) + 1))
        gaps = distances[:, :4].max(axis=1)  # to the third nearest of the others
        usual = np.minimum(gaps, np.median(gaps[neighbours], axis=1)).clip(max=_GREATEST_GAP * np.median(gaps))
        reach = self.zoning.reach * self.scales[1]
        return np.asarray(np.maximum(np.minimum(_RADIUS_IN_GAPS * usual, reach), _LEAST_RADIUS))

    def cells(self) -> dict[int, Floats]:
        """For each shown centre, the corners of the ground that is in its zone, near it, and within the frame."""
        as_zoned = np.array([self.zoning.stretch * self.scales[1] / self.scales[0], 1])  # how the rule counts lengths
        flat = self.points * as_zoned
        _, nearest = KDTree(flat).query(flat[self.shown], range(1, min(len(flat), _NEIGHBOURS) + 1))
        round_it = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        cells = {}
        for zone, others in zip(self.shown.tolist(), nearest, strict=True):
            centre = self.points[zone]
            steps = flat[others] - flat[zone]
            steps = steps[steps.any(axis=1)]
            normals = np.vstack([steps * as_zoned, round_it, _AXES])
            limits = [*(steps**2).sum(axis=1) / 2, *[self._radii[zone]] * len(round_it), *self.size - centre, *centre]
            corners = HalfspaceIntersection(np.column_stack([normals, np.negative(limits)]), np.zeros(2)).intersections
            cells[zone] = centre + corners[np.argsort(np.arctan2(*corners.T))]
        return cells
