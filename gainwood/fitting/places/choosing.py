"""Which of the columns that may say where a row is are worth a place: the coordinates, or some levels of names."""

from dataclasses import replace

import numpy as np

from gainwood.arrays import Floats
from gainwood.fitting.places.field import Field, Smoother
from gainwood.fitting.places.zones import with_names
from gainwood.model.zoning import CellsOf, Zoning
from gainwood.threads import parallel_map

_ROUNDS_OF_TUNING = 3
_CELLS_IN_A_ROW = 100  # as much work as so many, for deciding on threads
_PRICE_OF_A_LEVEL = 6.0  # in deviance, and likewise of the coordinates
_PRICE_OF_A_ZONE = 0.01  # of a name, which a reader must look up


def best_zoning(
    centres: Zoning, levels: tuple[int, ...], cells_of: CellsOf, errors: Floats, curvatures: Floats
) -> Zoning:
    """The zoning with the best evidence for the errors that other factors leave. It has no zone if none is worth it."""
    centred = errors - np.average(errors, weights=curvatures)

    def worth(zoning: Zoning) -> float:
        if not len(zoning):
            return 0.0
        smoother = Smoother(Field.of(zoning, cells_of), curvatures)
        for _ in range(_ROUNDS_OF_TUNING):
            smoother = Smoother(smoother.retuned(centred), curvatures)
        layers = bool(zoning.coordinates) + len(zoning.levels)
        return smoother.gain(centred) - _PRICE_OF_A_LEVEL * layers - _PRICE_OF_A_ZONE * len(zoning.named)

    def with_best_levels(bare: Zoning) -> tuple[float, Zoning]:
        """Levels go out one by one, the narrowest first, unless they earn their price."""

        def with_levels(kept: tuple[int, ...]) -> tuple[float, Zoning]:
            zoning = with_names(replace(bare, levels=kept), cells_of) if kept else bare
            return worth(zoning), zoning

        best = with_levels(levels)
        for level in reversed(levels):
            without = with_levels(tuple(each for each in best[1].levels if each != level))
            best = without if without[0] >= best[0] else best
        return best

    starts = [Zoning(), centres] if len(centres) else [Zoning()]
    best_worth, best = max(
        parallel_map(with_best_levels, starts, _CELLS_IN_A_ROW * len(errors)), key=lambda pair: pair[0]
    )
    return best if best_worth > 0 else Zoning()
