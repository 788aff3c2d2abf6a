"""What a card's place is made of. That is settled once for all folds, by a quick card."""

from dataclasses import dataclass

from gainwood.fitting.dataset import Dataset
from gainwood.fitting.formulas.sample import Sample
from gainwood.fitting.losses import Loss
from gainwood.fitting.options import Plan
from gainwood.fitting.places.choosing import best_zoning
from gainwood.fitting.places.field import Field
from gainwood.fitting.places.zones import draw_zones
from gainwood.fitting.scorecard.factors import FactorSearch
from gainwood.fitting.scorecard.regression import Regression
from gainwood.model.zoning import CellsOf

_MOST_NAMES_IN_TIERS = 16  # so few are easier to read in an ordinary factor


@dataclass(frozen=True)
class Whereabouts:
    """Features, by index."""

    coordinates: tuple[int, ...] = ()
    levels: tuple[int, ...] = ()
    barred: frozenset[int] = frozenset()  # from factors and exceptions, since where is said once

    def field(self, cells_of: CellsOf) -> Field | None:
        """Of some rows, unless they make no zone."""
        zoning = draw_zones(self.coordinates, self.levels, cells_of)
        return Field.of(zoning, cells_of) if len(zoning) else None


def quick_card(data: Dataset, sample: Sample, loss: Loss, plan: Plan) -> Regression:
    """Factors and no exception, beside all names that may say where a row is, or else its coordinates."""
    coordinates, levels, covered = _features_of_place(data)
    cells_of = sample.cells.__getitem__
    regression = Regression(loss, Whereabouts((), levels).field(cells_of) or Whereabouts(coordinates).field(cells_of))
    FactorSearch(sample, regression, plan, covered).improve()
    return regression


def _features_of_place(data: Dataset) -> list[tuple[int, ...]]:
    """The coordinates, the levels of names, and all that a place would stand for."""
    place = data.place
    return list(map(data.features_named, (place.coordinates, place.levels, place.covered))) if place else [()] * 3


def whereabouts_of(data: Dataset, sample: Sample, loss: Loss, plan: Plan) -> Whereabouts:
    """The coordinates or the levels that the evidence favours. `loss` is the sample's."""
    assert data.place is not None
    coordinates, levels, covered = _features_of_place(data)
    regression = quick_card(data, sample, loss, plan)
    in_zones = regression.zone_effects[regression.field.zone_of_row] if regression.field else 0
    errors = in_zones + regression.gradients / regression.curvatures
    zoning = best_zoning(coordinates, levels, sample.cells.__getitem__, errors, regression.curvatures)
    if zoning.coordinates or len(zoning) > _MOST_NAMES_IN_TIERS or (len(zoning) and data.place.is_asked_for):
        return Whereabouts(zoning.coordinates, zoning.levels, frozenset(covered))
    return Whereabouts(barred=frozenset(coordinates))
