"""What a card's place is made of. That is settled once for all folds, by a quick card."""

from dataclasses import dataclass, replace

from gainwood.fitting.dataset import Dataset
from gainwood.fitting.losses import Loss
from gainwood.fitting.options import Plan
from gainwood.fitting.places.choosing import best_zoning
from gainwood.fitting.places.field import Field
from gainwood.fitting.places.zones import draw_centres, with_names
from gainwood.fitting.sample import Sample
from gainwood.fitting.scorecard.factors import FactorSearch
from gainwood.fitting.scorecard.regression import Regression
from gainwood.model.zoning import CellsOf, Zoning

_NO_CENTRES = Zoning()
_MOST_NAMES_IN_TIERS = 16  # so few are easier to read in an ordinary factor


@dataclass(frozen=True)
class Whereabouts:
    """Features are by index. All folds share the centres, which are drawn with no look at the target."""

    centres: Zoning = _NO_CENTRES
    levels: tuple[int, ...] = ()
    barred: frozenset[int] = frozenset()  # from factors and exceptions, since where is said once

    def field(self, cells_of: CellsOf) -> Field | None:
        """Of some rows, unless they make no zone."""
        zoning = with_names(replace(self.centres, levels=self.levels), cells_of) if self.levels else self.centres
        return Field.of(zoning, cells_of) if len(zoning) else None


def quick_card(data: Dataset, sample: Sample, loss: Loss, plan: Plan, centres: Zoning | None = None) -> Regression:
    """Factors and no exception, beside all names that may say where a row is, or else its coordinates."""
    coordinates, levels, covered = _features_of_place(data)
    cells_of = sample.cells.__getitem__
    zones = Whereabouts(levels=levels).field(cells_of)
    zones = zones or Whereabouts(centres or draw_centres(coordinates, cells_of)).field(cells_of)
    regression = Regression(loss, zones)
    FactorSearch(sample, regression, plan, covered).add_best()
    return regression


def _features_of_place(data: Dataset) -> list[tuple[int, ...]]:
    """The coordinates, the levels of names, and all that a place would stand for."""
    place = data.place
    return list(map(data.features_named, (place.coordinates, place.levels, place.covered))) if place else [()] * 3


def whereabouts_of(data: Dataset, sample: Sample, loss: Loss, plan: Plan) -> Whereabouts:
    """The coordinates or the levels that the evidence favours. `loss` is the sample's."""
    assert data.place is not None
    coordinates, levels, covered = _features_of_place(data)
    centres = draw_centres(coordinates, sample.cells.__getitem__)
    regression = quick_card(data, sample, loss, plan, centres)
    in_zones = regression.zone_effects[regression.field.zone_of_row] if regression.field else 0
    errors = in_zones + regression.gradients / regression.curvatures
    zoning = best_zoning(centres, levels, sample.cells.__getitem__, errors, regression.curvatures)
    if zoning.coordinates or len(zoning) > _MOST_NAMES_IN_TIERS or (len(zoning) and data.place.is_asked_for):
        return Whereabouts(centres if zoning.coordinates else _NO_CENTRES, zoning.levels, frozenset(covered))
    return Whereabouts(barred=frozenset(coordinates))
