"""A scorecard's place, drawn: as a map if it has centres, and else as a ranking of its districts."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from gainwood.errors import counted
from gainwood.exports.canvas import Canvas, Font
from gainwood.exports.card_charts import Tick, legible, scale_between
from gainwood.exports.card_style import (
    FAINT,
    GREY,
    HEADING,
    INK,
    LABEL,
    NOTE,
    PAGE_WIDTH,
    PANEL,
    RULE,
    colour_of,
    figure_font,
    shade_of,
)
from gainwood.exports.districts import District, districts_of_centres, districts_of_names
from gainwood.exports.zone_map import ZoneMap, quantiles
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.place import PLACE, Place
from gainwood.model.words import on_one_line, readable

# Lengths are in points.
_MAP_WIDTH, _MAP_HEIGHT = 570, 560
_SIDE_LEFT = _MAP_WIDTH + 20
_SIDE_WIDTH = PAGE_WIDTH - _SIDE_LEFT
_LONGEST_SCALE_BAR = 110
_BANDS = 38  # of colour, in the legend
_SHARE_BEYOND_THE_LEGEND = 0.02  # of the rows, at either end
_MOST_LISTED = 12  # of the highest districts, and of the lowest
_MOST_LABELS = 40
_WIDEST_LABEL = 110
_ROOM_ROUND_A_LABEL = 7
_MOST_RANKED = 30
_RANK_HEIGHT = 14
_WIDEST_NAME = 190
_RANGE_WIDTH = 320

_ON_THE_MAP = Font(8)
_GROUND = "#E9ECF0"
_BACKING = "#FFFFFFB8"  # the map shows through it


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def is_near(self, other: "_Box") -> bool:
        across = max(self.left, other.left) - min(self.right, other.right)
        down = max(self.top, other.top) - min(self.bottom, other.bottom)
        return max(across, down) < _ROOM_ROUND_A_LABEL


def place_dot(leaves: ScorecardLeaves, place: Place) -> str:
    """The place alone, as Graphviz source."""
    canvas = Canvas()
    height = draw_place(canvas, 0, leaves, place)
    return canvas.to_dot("Place", PAGE_WIDTH, height)


def draw_place(canvas: Canvas, top: float, leaves: ScorecardLeaves, place: Place) -> float:
    """Draw it across the page from `top`, and return where it ends."""
    columns = ", ".join(map(on_one_line, place.columns([feature.schema for feature in leaves.features])))
    top = canvas.text([HEADING.cut(f"{PLACE} ({columns})", PAGE_WIDTH)], (0, top), PAGE_WIDTH, HEADING, name=PLACE) + 4
    picture = (_Map if place.zoning.coordinates else _Ranking)(canvas, top, leaves, place)
    bottom, caption = picture.draw()
    lowest, highest = map(picture.text_of, (place.zone_effects.min(), place.zone_effects.max()))
    span = f"{counted(len(place.zoning), 'zone')}, from {lowest} to {highest}."
    lines = NOTE.wrapped(f"{span} Anywhere else: {picture.text_of(place.other)}. {caption}", PAGE_WIDTH, 4)
    return canvas.text(lines, (0, bottom + 5), PAGE_WIDTH, NOTE) + 3


class _Picture:
    def __init__(self, canvas: Canvas, top: float, leaves: ScorecardLeaves, place: Place) -> None:
        self.canvas = canvas
        self.top = top
        self.leaves = leaves
        self.place = place
        self.text_of = leaves.words.units.effect_text

    def mean_of(self, district: District) -> float:
        """Rounded about as the card's own effects are."""
        error = float(np.ptp(self.place.zone_effects)) / 10 or 1.0
        return self.leaves.words.units.rounded(district.effect, error) if district.zones[1:].size else district.effect

    def widest_mean(self, districts: Sequence[District]) -> float:
        return max((figure_font(0).width(self.text_of(self.mean_of(each))) for each in districts), default=0)

    def write_mean(self, district: District, left: float, top: float, right: float) -> None:
        mean = self.mean_of(district)
        self.canvas.text([self.text_of(mean)], (left, top), right - left, figure_font(mean), "right")


class _Map(_Picture):
    def __init__(self, canvas: Canvas, top: float, leaves: ScorecardLeaves, place: Place) -> None:
        super().__init__(canvas, top, leaves, place)
        self.map = ZoneMap.of(place, _MAP_WIDTH, _MAP_HEIGHT)
        self.bottom = top + float(self.map.size[1])
        low, high = quantiles(place.zone_effects[self.map.shown], place.rows[self.map.shown], _SHARE_BEYOND_THE_LEGEND)
        self.scale = scale_between(leaves, min(low, 0.0), max(high, 0.0))
        self.deepest = max(-self.scale.low, self.scale.high) or 1.0

    def draw(self) -> tuple[float, str]:
        """Return where it ends, and its caption."""
        self.canvas.box(0, self.top, _MAP_WIDTH, self.bottom, _GROUND)
        for zone, corners in self.map.cells().items():
            shade = shade_of(self.place.zone_effects[zone] / self.deepest)
            self.canvas.area([(x, self.top + y) for x, y in corners.tolist()], shade)
        districts = districts_of_centres(self.place)
        ranked = sorted(districts, key=lambda district: -district.effect)
        count = min(len(ranked) // 2, _MOST_LISTED)
        highest, lowest = ranked[:count], ranked[::-1][:count]
        extremes = [each for pair in zip(highest, lowest, strict=True) for each in pair]
        by_turns = (each for pair in zip_longest(extremes, districts) for each in pair if each)
        self._labels(list({each.name: each for each in by_turns if each.is_named}.values()), self._scale_bar())
        bottom = self._list("Lowest", lowest, self._list("Highest", highest, self._legend()))

        caption = "A row is in the zone whose centre is nearest. North is up."
        if any(len(each.zones) > 1 for each in extremes):
            caption += " A figure in the lists is the mean of a district's zones."
        if beyond := self.place.zoning.centre_count - len(self.map.shown):
            caption += f" Beyond the edge: {counted(beyond, 'zone')}."
        if named := len(self.place.zoning.named):
            caption += f" By name, for rows that no centre is near: {counted(named, 'zone')}."
        return max(self.bottom, bottom), caption

    def _scale_bar(self) -> _Box:
        longest = _LONGEST_SCALE_BAR / self.map.kilometre
        power = 10.0 ** math.floor(math.log10(longest))
        kilometres = max(power * digit for digit in (1, 2, 5) if power * digit <= longest)
        left, right, y = 10, 10 + kilometres * self.map.kilometre, self.bottom - 9
        box = _Box(left - 4, y - 14, right + 4, y + 4)
        self.canvas.box(*box, _BACKING)
        self.canvas.line([(left, y - 4), (left, y), (right, y), (right, y - 4)], INK, 1)
        self.canvas.text([f"{readable(kilometres)} km"], (left, y - 13), right - left, _ON_THE_MAP, "centre")
        return box

    def _labels(self, districts: Sequence[District], scale_bar: _Box) -> None:
        """Name each district at the most central of its zones at which no earlier name is in the way."""
        taken = [scale_bar]
        for district in districts:
            name = _ON_THE_MAP.cut(district.name, _WIDEST_LABEL)
            free = (box for box in self._boxes(district, name) if not any(map(box.is_near, taken)))
            if len(taken) <= _MOST_LABELS and (box := next(free, None)):
                taken.append(box)
                self.canvas.box(*box, _BACKING)
                self.canvas.text([name], (box.left, box.top), box.right - box.left, _ON_THE_MAP, "centre")

    def _boxes(self, district: District, name: str) -> Iterator[_Box]:
        """Where a name could stand: on the inner half of the district's zones, from the middle outwards."""
        middle = np.median(self.map.points[district.zones], axis=0)
        points = self.map.points[np.intersect1d(district.zones, self.map.shown)]
        width, height = _ON_THE_MAP.width(name) + 2, _ON_THE_MAP.line_height
        for x, y in points[np.argsort(np.linalg.norm(points - middle, axis=1))[: len(points) // 2 + 1]].tolist():
            left, top = min(max(x - width / 2, 0), _MAP_WIDTH - width), self.top + y - height / 2
            yield _Box(left, top, left + width, top + height)

    def _legend(self) -> float:
        low, high = self.scale.low, self.scale.high
        bottom = self.top + 12
        for band, effect in enumerate(np.linspace(low, high, _BANDS).tolist()):
            left = _SIDE_LEFT + band * _SIDE_WIDTH / _BANDS
            self.canvas.box(left, self.top, left + _SIDE_WIDTH / _BANDS, bottom, shade_of(effect / self.deepest))
        per_effect = _SIDE_WIDTH / (high - low or 1)
        _axis(self.canvas, self.scale.ticks, _SIDE_LEFT - low * per_effect, per_effect, (bottom, bottom + 3), GREY)
        return bottom + 3 + FAINT.line_height

    def _list(self, heading: str, districts: Sequence[District], top: float) -> float:
        if not districts:
            return top
        top = self.canvas.text([heading], (_SIDE_LEFT, top + 14), _SIDE_WIDTH, NOTE) + 2
        indent = self.widest_mean(districts) + 6
        for district in districts:
            self.write_mean(district, _SIDE_LEFT, top, _SIDE_LEFT + indent - 6)
            lines = LABEL.wrapped(district.name, _SIDE_WIDTH - indent, 2)
            top = self.canvas.text(lines, (_SIDE_LEFT + indent, top), _SIDE_WIDTH - indent, LABEL) + 2
        return top


class _Ranking(_Picture):
    def draw(self) -> tuple[float, str]:
        """A line for each of the largest districts, with a dot for each of its zones. Return as `_Map` does."""
        canvas, effects = self.canvas, self.place.zone_effects
        districts = districts_of_names(self.place)
        ranked = sorted(districts[:_MOST_RANKED], key=lambda district: -district.effect)
        drawn = [0.0, *(effect for district in ranked for effect in effects[district.zones].tolist())]
        scale = scale_between(self.leaves, min(drawn), max(drawn))
        names_end = min(max((LABEL.width(each.name) for each in ranked), default=0), _WIDEST_NAME)
        left = names_end + self.widest_mean(ranked) + 16
        right = left + _RANGE_WIDTH
        beside = PAGE_WIDTH - right - 8
        per_effect = (_RANGE_WIDTH - 16) / (scale.high - scale.low or 1)
        zero = left + 8 - scale.low * per_effect
        bottom = self.top + len(ranked) * _RANK_HEIGHT + 4
        canvas.box(left, self.top, right, bottom, PANEL)
        _axis(canvas, scale.ticks, zero, per_effect, (self.top, bottom), RULE)
        for at, district in enumerate(ranked):
            y = self.top + 2 + (at + 0.5) * _RANK_HEIGHT
            top = y - LABEL.line_height / 2
            canvas.text([LABEL.cut(district.name, names_end)], (0, top), names_end, LABEL, "right")
            self.write_mean(district, names_end, top, left - 6)
            across = zero + np.unique(effects[district.zones]) * per_effect
            canvas.line([(across[0], y), (across[-1], y)], RULE, 1)
            for x in across.tolist():
                canvas.dot((x, y), 1.5, "#9AA3AD")
            canvas.dot((zero + district.effect * per_effect, y), 3.6, colour_of(self.mean_of(district)))
            canvas.text([FAINT.cut(self._ends(district), beside)], (right + 8, top + 0.5), beside, FAINT)
        caption = f"These are the {len(ranked)} largest of {len(districts):,}." if len(ranked) < len(districts) else ""
        if any(len(district.zones) > 1 for district in ranked):
            caption += " A large dot is the mean of a district, and a small one is a zone in it."
        return bottom + FAINT.line_height, caption.strip()

    def _ends(self, district: District) -> str:
        """Its size, and its highest and lowest zones by their own names."""
        size = counted(district.rows, "row")
        if len(district.zones) == 1:
            return size
        effects = self.place.zone_effects[district.zones]
        ends = (int(district.zones[at]) for at in (effects.argmin(), effects.argmax()))
        lowest, highest = (on_one_line(self.place.names[zone].split(", ")[0]) for zone in ends)
        return f"{size}, from {lowest} to {highest}"


def _axis(
    canvas: Canvas, ticks: Sequence[Tick], zero: float, per_effect: float, ends: tuple[float, float], colour: str
) -> None:
    """Upright lines with their figures below. One whose figure has no room is left out."""
    width = max(FAINT.width(tick.text) for tick in ticks) + 2
    for tick in legible(ticks, width / per_effect):
        x = zero + tick.effect * per_effect
        canvas.line([(x, ends[0]), (x, ends[1])], colour if tick.effect else GREY)
        canvas.text([tick.text], (min(x - width / 2, PAGE_WIDTH - width), ends[1] + 1), width, FAINT, "centre")
