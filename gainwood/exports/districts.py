"""A place's zones, gathered under the wider names that someone who lives there would know."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gainwood.arrays import Ints
from gainwood.model.place import Place
from gainwood.model.words import on_one_line
from gainwood.model.zoning import NO_ZONE

_FEWEST_DISTRICTS = 6  # a level with fewer names is too wide to tell much
_SIDE = re.compile(r"( (north|south|(north-|south-)?(east|west)))?( \(\d+\))?$")  # as in Richmond north (2)
_ENDING = re.compile(r"[,/][^,/]*$")
_COORDINATES = re.compile(r"near [-\d., ]+")


@dataclass(frozen=True)
class District:
    name: str
    zones: Ints
    rows: int
    effect: float  # the mean over its rows

    @property
    def is_named(self) -> bool:
        """Whether it is known by more than its coordinates."""
        return not _COORDINATES.fullmatch(self.name)


def districts_of_centres(place: Place) -> list[District]:
    """The centres that are named after one place are one district. The largest comes first."""
    return _gathered(place, ((zone, _SIDE.sub("", place.names[zone])) for zone in range(place.zoning.centre_count)))


def districts_of_names(place: Place) -> list[District]:
    """Each zone of the widest level that has several, with all that lie in it. The largest comes first."""
    zoning = place.zoning
    for widest in range(len(zoning.levels)):
        wider: dict[int, int] = {}
        for zone, (level, parent, _) in enumerate(zoning.named.tolist(), zoning.centre_count):
            wider[zone] = zone if level <= widest or parent == NO_ZONE else wider[parent]
        if len({wider[zone] for zone in wider if place.rows[zone]}) >= _FEWEST_DISTRICTS:
            break
    return _gathered(place, ((zone, place.names[outer]) for zone, outer in wider.items()))


def _gathered(place: Place, names: Iterable[tuple[int, str]]) -> list[District]:
    """From each zone's district. A zone that no training row has is left out."""
    by_name = defaultdict(list)
    for zone, name in names:
        if place.rows[zone]:
            by_name[name].append(zone)
    ending = _shared_ending([name for name in by_name if not _COORDINATES.fullmatch(name)])
    districts = [
        District(
            name=on_one_line(name.removesuffix(ending)),
            zones=np.array(zones),
            rows=int(place.rows[zones].sum()),
            effect=float(np.average(place.zone_effects[zones], weights=place.rows[zones])),
        )
        for name, zones in by_name.items()
    ]
    return sorted(districts, key=lambda district: -district.rows)


def _shared_ending(names: list[str]) -> str:
    """What all end in after a comma or a slash, such as the name of their city."""
    endings = {"".join(_ENDING.findall(name)) for name in names}
    return endings.pop() if len(endings) == 1 else ""
