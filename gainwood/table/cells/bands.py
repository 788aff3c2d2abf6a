"""Labels that are bands of numbers, such as 18-29, Under $25,000 and 80代以上.

A band is one or two quantities, with a mark or a word that says how they bound it. One such label proves little, since
1-2 may be a score. So a column's labels are bands only if they fit together, in one unit, along one line.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import pyarrow as pa

from gainwood.table.cells.money import OR_LESS, OR_MORE, OVER, UNDER
from gainwood.table.cells.numbers import DecimalMark, NumberReadings
from gainwood.table.cells.text import narrow
from gainwood.table.cells.units import Unit
from gainwood.table.cells.wordings import split_quantity, wording_of

_LONGEST_LABEL = 60
_DASH = "[-‐–—~〜]"
_LOW = r"(?P<low>[^0-9]*[0-9].*?)"
_HIGH = r"(?P<high>[^0-9]*[0-9].*?)"
# The first that fits a label, with a quantity for each end, is its form.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:{UNDER}|{_DASH}(?=.*[^0-9.,])) ?{_HIGH}{OR_LESS}?",  # a bare -5 is a number
        rf"{OVER} ?{_LOW}",
        rf"[(\[]{_LOW}, {_HIGH}[)\]]",
        rf"(?:from |{OVER} ?)?{_LOW}(?:(?:以上|超)? ?{_DASH} ?| to "
        rf"| (?:and |but )?(?={UNDER})|以上|超|から)(?:{UNDER} ?)?{_HIGH}{OR_LESS}?",
        rf"{_HIGH}{OR_LESS}",
        rf"{_LOW}(?:{OR_MORE}| ?{_DASH})",
    )
]
_PLUS_BEFORE_A_UNIT = re.compile(r"(?<=[0-9])\+( ?\D+)$")  # 5+ years
_DECADE = re.compile(r"(?P<digits>[1-9][0-9]?0)歳?代(?P<half>前半|後半)?")
_YEARS_OF_DECADE = {None: (0, 10), "前半": (0, 5), "後半": (5, 10)}
_STARTS_ABOVE = re.compile(
    r"\(|>(?!=)|over|above|(?:more|greater|older) than|[^0-9]*[0-9][0-9.,]*[^0-9]*超", re.IGNORECASE
)
_PADDED_CODE = re.compile(r"0[0-9]{2,}")  # 05-09 is a band, but 007 is a code


class _End(NamedTuple):
    """A quantity at one end of a band. A decade, such as 20代, is a span that starts and stops past its digits."""

    digits: str
    unit: Unit
    starts_after: int = 0
    stops_after: int = 0


class _Wording(NamedTuple):
    """A band as it is written, before the column's decimal mark is known. An open end is `None`."""

    low: _End | None
    high: _End | None
    kind: Literal["range", "single"]

    @property
    def ends(self) -> list[_End]:
        return [end for end in (self.low, self.high) if end]

    @property
    def unit(self) -> frozenset[str] | None:
        """The parts of its unit, which may be written at one end only; `None` if its ends disagree."""
        first = self.ends[0].unit
        last = self.ends[-1].unit
        if first.parts <= last.parts or (not first.prefix and last.suffix.startswith(first.suffix)):  # 3万~5万円
            return last.parts
        return first.parts if last.parts <= first.parts else None


@dataclass(frozen=True, order=True)
class _Band:
    low: float
    high: float

    @property
    def is_one_number(self) -> bool:
        return self.low == self.high

    @property
    def start(self) -> float:
        """A number to stand for its low end, even if that is open."""
        if math.isfinite(self.low):
            return self.low
        return 0.0 if self.high > 0 else self.high - 1


def band_starts(labels: Sequence[str], marks: Sequence[DecimalMark]) -> list[float] | None:
    """Where each label's band starts, if the labels are bands with one of these decimal marks.

    A band with no lower end starts at 0, or at one below its upper end if that isn't above 0.
    """
    wordings = []
    for label in labels:
        if (wording := _wording(label)) is None:
            return None
        wordings.append(wording)
    if sum(wording.kind == "range" for wording in wordings) < 2:
        return None
    digits = [end.digits for wording in wordings for end in wording.ends]
    readings = NumberReadings.of(pa.array(digits))
    for mark in marks:
        numbers = dict(zip(digits, readings.read(mark).tolist(), strict=True))
        bands = [band for wording in wordings if (band := _band(wording, numbers))]
        if len(bands) < len(wordings):
            continue
        if _lie_along_a_line(sorted(bands)) and _share_a_scale(sorted(bands), wordings):
            return [band.start for band in bands]
    return None


def band_ends(label: str, marks: Sequence[DecimalMark]) -> tuple[float, float, frozenset[str]] | None:
    """One label's low end, high end and the parts of its unit, by the first mark that reads it."""
    if (wording := _wording(label)) is None or wording.unit is None:
        return None
    digits = [end.digits for end in wording.ends]
    readings = NumberReadings.of(pa.array(digits))
    bands = (_band(wording, dict(zip(digits, readings.read(mark).tolist(), strict=True))) for mark in marks)
    return next(((band.low, band.high, wording.unit) for band in bands if band), None)


class Placing(NamedTuple):
    rank: int
    is_within: bool  # the cell is a number that this band holds. Otherwise the band is only the nearest


@dataclass(frozen=True)
class BandScale:
    """A column's bands, lowest first, among which a number or another band can be placed."""

    starts: Sequence[float]
    lows: list[float]  # the least number that each holds
    highs: list[float]  # and the greatest: `3-7` holds 7.5, if `8-15` follows it
    unit: frozenset[str]
    magnitude: float  # of that unit: 1,000 for `$25k-$50k`
    marks: list[DecimalMark]  # the labels' own first

    @classmethod
    def of(cls, labels: Sequence[str], starts: Sequence[float]) -> "BandScale | None":
        """`starts` are those that `band_starts` found, and tell which decimal mark the labels have."""
        marks: list[DecimalMark] = [",", "."] if band_starts(labels, ["."]) != list(starts) else [".", ","]
        ends = [band for label in labels if (band := band_ends(label, marks))]
        if len(ends) < len(labels):
            return None
        lows = [
            math.nextafter(low, math.inf) if _STARTS_ABOVE.match(narrow(label)) and math.isfinite(low) else low
            for label, (low, _, _) in zip(labels, ends, strict=True)
        ]
        highs = [
            math.nextafter(next_low, -math.inf) if next_low - high <= 1 else high
            for (_, high, _), next_low in zip(ends, [*lows[1:], math.nan], strict=True)
        ]
        return cls(
            starts, lows, highs, max((unit for _, _, unit in ends), key=len), max(map(_magnitude, labels)), marks
        )

    def place_of(self, text: str) -> Placing | None:
        """The band that holds a number or lies nearest to it, or the one that starts nearest to another band."""
        if (band := band_ends(text, self.marks)) is None:
            return None
        low, high, unit = band
        if not unit <= self.unit:
            return None
        if low == high and _magnitude(text) == 1 and low >= self.magnitude > 1 and low > self.starts[-1]:
            low = high = low / self.magnitude  # 30000 is written out, where 30 would be in thousands
        if low < high:
            distances = [abs(start - max(low, self.starts[0])) for start in self.starts]
        else:
            distances = [max(least - low, low - most, 0) for least, most in zip(self.lows, self.highs, strict=True)]
        return Placing(distances.index(min(distances)), is_within=low == high and min(distances) == 0)


def _magnitude(label: str) -> float:
    """What a label's numbers count in: 10,000 for `300万円`."""
    units = [wording_of(end.unit) for end in wording.ends] if (wording := _wording(label)) else []
    return 10.0 ** max((unit.power for unit in units), default=0)


def is_range(label: str) -> bool:
    """Whether a label is worded as a span of numbers, and not as one number or a code."""
    wording = _wording(label)
    return wording is not None and wording.kind == "range"


def _wording(label: str) -> _Wording | None:
    """A label taken apart, if it is a band or one quantity."""
    if len(label) > _LONGEST_LABEL:
        return None
    text = _PLUS_BEFORE_A_UNIT.sub(r"\1+", narrow(label))
    for form in _FORMS:
        if found := form.fullmatch(text):
            ends = {side: _end(quantity) for side, quantity in found.groupdict().items()}
            if all(ends.values()):
                return _Wording(ends.get("low"), ends.get("high"), "range")
    end = _end(text)
    return _Wording(end, end, "range" if end.stops_after else "single") if end else None


def _end(text: str) -> _End | None:
    if decade := _DECADE.fullmatch(text.strip()):
        return _End(decade["digits"], Unit(suffix="歳"), *_YEARS_OF_DECADE[decade["half"]])
    quantity = split_quantity(text.strip())
    return _End(*quantity) if quantity and not _PADDED_CODE.match(quantity[0]) else None


def _band(wording: _Wording, numbers: dict[str, float]) -> _Band | None:
    """`None` if an end is no number, or if a range doesn't rise, as the score 1-0 doesn't."""
    low = numbers[wording.low.digits] + wording.low.starts_after if wording.low else -math.inf
    high = numbers[wording.high.digits] + wording.high.stops_after if wording.high else math.inf
    return _Band(low, high) if low < high or (low == high and wording.kind == "single") else None


def _lie_along_a_line(bands: list[_Band]) -> bool:
    """Whether sorted bands at most touch, and are not a few spans among plain numbers, as 1-2階 is among floors."""
    if any(lower.high > upper.low or lower.start >= upper.start for lower, upper in pairwise(bands)):
        return False
    is_single = [band.is_one_number for band in bands]
    # Counts often start one by one: 0, 1, 2, 3-5, 6+.
    later = is_single[is_single.index(False) :]
    return 2 * sum(later) < len(later)


def _share_a_scale(bands: list[_Band], wordings: list[_Wording]) -> bool:
    """Whether sorted bands measure one thing. The less that their units say so, the more of them must be neighbours."""
    units = {wording.unit for wording in wordings}
    known = [unit for unit in units if unit is not None]
    fullest = max(known, key=len, default=frozenset())
    if None in units or not all(unit <= fullest for unit in known):
        return False
    are_neighbours = [upper.low - lower.high <= 1 for lower, upper in pairwise(bands)]
    if len(units) > 1:  # a gap may be a change of scale, as from $500-$999 to $1k-$2k
        return all(are_neighbours)
    has_open_end = math.isinf(bands[0].low) or math.isinf(bands[-1].high)
    return bool(fullest) or has_open_end or 2 * sum(are_neighbours) >= len(are_neighbours)
