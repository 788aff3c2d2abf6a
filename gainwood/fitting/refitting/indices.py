"""Carrying a date's index on to later dates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gainwood.fitting.scorecard.times import MOST_POINTS
from gainwood.model.factors import Curve, Point


def extended(index: Curve, extension: Curve, jump: float, rounded: Callable[[float], float]) -> Curve:
    """One index, quoted at the extension's last date. `jump` is the rise across the gap between the two."""
    last = index.points[-1]
    shift = extension.points[0].effect - jump - last.effect
    earlier = [Point(value, rounded(effect + shift)) for value, effect in index.points]
    points = [*earlier, *(point for point in extension.points if point.value > last.value)]
    while len(points) > MOST_POINTS:
        del points[_least_telling(points)]
    return replace(index, points=tuple(points), missing=rounded(index.missing + shift))


def _least_telling(points: list[Point]) -> int:
    """The inner point that lies nearest to the line between its neighbours."""
    values, effects = np.array(points).T
    along = (values[1:-1] - values[:-2]) / (values[2:] - values[:-2])
    return 1 + int(np.abs(effects[:-2] + along * (effects[2:] - effects[:-2]) - effects[1:-1]).argmin())
