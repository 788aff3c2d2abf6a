"""A card's place as its stored section, which lists zones, and back."""

import numpy as np

from gainwood.model.nodes import require
from gainwood.model.place import Place
from gainwood.model.zoning import Zoning
from gainwood.storage.stored import StoredPlace, StoredZone


def place_section(place: Place) -> StoredPlace:
    zoning = place.zoning
    centres = [*zoning.centres.T.tolist(), *[None] * len(zoning.named)]
    named = [*[None] * zoning.centre_count, *zoning.named.tolist()]
    fields = zip(place.names, place.zone_effects.tolist(), place.rows.tolist(), centres, named, strict=True)
    return StoredPlace(
        coordinates=zoning.coordinates,
        reach=zoning.reach,
        levels=zoning.levels,
        zones=[StoredZone(**dict(zip(StoredZone.model_fields, zone, strict=True))) for zone in fields],
        other=place.other,
        stands_for=place.stands_for,
    )


def place_from(section: StoredPlace) -> Place:
    zones = section.zones
    centres = [zone.centre for zone in zones if zone.centre]
    named = [zone.named for zone in zones[len(centres) :] if zone.named and not zone.centre]
    require(len(centres) + len(named) == len(zones), "zones with centres, and then zones of names")
    return Place(
        zoning=Zoning(
            coordinates=section.coordinates,
            centres=np.array(centres, dtype=float).reshape(-1, 2).T.copy(),
            reach=section.reach,
            levels=section.levels,
            named=np.array(named, dtype=np.int64).reshape(-1, 3),
        ),
        zone_effects=np.array([zone.effect for zone in zones]),
        other=section.other,
        rows=np.array([zone.rows for zone in zones], dtype=np.int64),
        names=tuple(zone.name for zone in zones),
        stands_for=section.stands_for,
    )
