"""Finding the centre that is nearest to each point."""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.compiler import interpretable, kernel


@interpretable
@kernel
def find_nearest(centres: Floats, stretch: float, reach: float, points: Floats, nearest: Ints) -> None:
    """Fill `nearest` with each point's centre, or -1 if none is within `reach`. The first wins a tie.

    `centres` and `points` each have a line of latitudes and one of longitudes, and the centres go from south to north.
    A degree of longitude counts for `stretch` of latitude. The search goes outwards from the point's own latitude,
    and stops where that alone is too far.
    """
    count = centres.shape[1]
    for row in range(points.shape[1]):
        start, end = 0, count
        while start < end:
            middle = (start + end) // 2
            if centres[0, middle] < points[0, row]:
                start = middle + 1
            else:
                end = middle
        best, least = -1, reach * reach
        for step in (1, -1):
            at = start if step > 0 else start - 1
            while 0 <= at < count:
                north = points[0, row] - centres[0, at]
                east = (points[1, row] - centres[1, at]) * stretch
                square = north * north + east * east
                if np.isnan(square) or north * north > least:
                    break
                if square < least or (square == least and (best < 0 or at < best)):
                    best, least = at, square
                at += step
        nearest[row] = best
