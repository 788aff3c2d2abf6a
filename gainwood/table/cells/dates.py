"""Dates as people write them, held as seconds since 1970 in UTC. A month, a quarter or a year is its first day."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa

from gainwood.arrays import Bools, Floats
from gainwood.table.cells.calendars import ERAS, MONTHS, months_named

DateOrder: TypeAlias = Literal["dmy", "mdy"]

DAY = 86_400
YEAR = 365.25 * DAY
EARLIEST = -62_135_596_800  # the start of the year 1
LATEST = 253_402_300_799  # the end of the year 9999
POSIX_LAST_YEAR = 2068  # the latest that two digits stand for, unless a column shows otherwise

_EPOCH = datetime(1970, 1, 1)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
# Only after a T may the colons be left out.
_CLOCK = r"(?:(?<=t)|(?=\d\d?:))(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d(?:[.,]\d+)?))?"
_HALF_OF_DAY = r"(?P<half>[ap]m)"
_ZONE = r"(?:z|utc|gmt|(?:utc|gmt|(?=[-+]\d\d))(?P<sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)"
_LETTER = r"[^\x00-@\[-`{-~]"  # of any script, with its marks
_WORD = f"{_LETTER}{{1,20}}"
_TIME = f"(?:t|,? +(?:{_WORD} |- )?){_CLOCK} ?{_HALF_OF_DAY}? ?{_ZONE}?"
_WORDS_BEFORE = f"(?P<before>(?:{_WORD}(?:[-.,:]? |[:-])){{1,3}}?)??"
_WORDS_AFTER = rf"(?P<after>(?:,? ?\(?{_WORD}[.)]?)(?: {_WORD}[.)]?){{0,2}})?"
_YEAR = r"(?P<year>(?:1[89]|2[01])\d\d)"
_NAME = rf"(?P<name>{_LETTER}{{3,15}})\.?"
_QUARTER = r"(?:q|t|qtr|quarter|quartal|trim|trimestre|kwartaal|kvartal|kw|кв|квартал)\.?"
_COUNTED_YEAR = rf"(?:(?P<era>{'|'.join(ERAS)}) ?|(?=\d{{4}}))(?P<year>元|\d{{1,4}}) ?[年년]"
_COUNTED_MONTH = r"(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日일])?"
# The groups `one` and `other` are the day and the month, in an order that the text alone doesn't give.
_DATES = (
    # 2024-01-31, 2024. 1. 31.
    r"(?P<year>\d{4})(?P<mark>[-/]|\. ?)(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)\.?",
    # 31/01/2024, 1-31-2024
    r"(?P<one>\d\d?)(?P<mark>[-/]|\. ?)(?P<other>\d\d?)(?P=mark)(?P<year>\d{4})\.?",
    # 31/01/24. A two-digit year needs more to tell it from a version such as 1.2.10, or from 10/12/14 mm.
    r"(?=\d\d?/|\d\d[-.]\d\d)(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>\d\d)(?=$|.*:)",
    # 20240131t093000
    _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)(?=t\d\d:?\d\d)",
    # 31st jan 2024, 31-jan-24, 31 de enero de 2024
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?[- /]?(?:de |of )?{_NAME},?[- /]?(?:del? )?(?P<year>\d{{4}}|\d\d)\.?",
    # january 31, 2024
    rf"{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    # 2024. január 31.
    rf"{_YEAR}\.?[- ]{_NAME}[- ](?P<day>\d\d?)\.?",
    # 2024年1月31日, 令和6年1月, 2024年第1四半期, 昭和50年
    rf"{_COUNTED_YEAR} ?(?:{_COUNTED_MONTH}|第?(?P<quarter>[1-4])(?:四半期|季度?|분기))?",
    # 2024-q1, q1 2024, 1st quarter 2024
    rf"{_YEAR}[-/ ]?{_QUARTER} ?(?P<quarter>[1-4])",
    rf"{_QUARTER} ?(?P<quarter>[1-4])[-/ ]{_YEAR}",
    rf"(?P<quarter>[1-4])(?:st|nd|rd|th|er|e|º|\.)? ?{_QUARTER}[-/ ]?(?:de )?{_YEAR}",
    # jan 2024
    rf"{_NAME}[- /](?:del? )?{_YEAR}",
)
# With words round them, these are likelier codes, such as `lot 2024-01`.
_MONTHS_IN_FIGURES = (
    _YEAR + r"[-/m](?P<month>\d\d)",
    r"(?=\d\d|\d/)(?P<month>\d\d?)[-./]" + _YEAR,
)
_SPELLINGS = [
    *(re.compile(f"{_WEEKDAY}{_WORDS_BEFORE}{date}(?:{_TIME}|{_WORDS_AFTER})", re.ASCII) for date in _DATES),
    *(re.compile(month, re.ASCII) for month in _MONTHS_IN_FIGURES),
]


@dataclass(frozen=True)
class DateReadings:
    """Each text read both ways; NaN where it is no date that way."""

    day_first: Floats
    month_first: Floats
    may_be_year_first: Bools
    is_period: Bools  # it names no day
    has_words: Bools  # round the date
    has_doubtful_name: Bools  # its month's name means different months in different languages
    short_years: Floats  # the year, if it has only two digits, and else NaN
    names: set[str]  # the words that stand where a month's name would

    @classmethod
    def of(
        cls, lowered: pa.Array, last_short_year: int = POSIX_LAST_YEAR, languages: Collection[str] = ()
    ) -> "DateReadings":
        """Read texts that are already in lower case. `languages` settle the names of months."""
        readings = np.full((len(lowered), 7), np.nan)
        months: dict[str, set[int]] = {}
        for at, text in enumerate(lowered.to_pylist()):
            if parts := _parts(text):
                if (name := parts.get("name")) and name not in months:
                    months[name] = months_named(name, languages)
                readings[at] = _read(parts, months[name] if name else set(), last_short_year)
        year_first, is_period, has_words, is_doubtful = readings.T[2:6] > 0
        day_first, month_first, short_years = readings.T[[0, 1, 6]]
        return cls(day_first, month_first, year_first, is_period, has_words, is_doubtful, short_years, set(months))

    def read(self, order: DateOrder) -> Floats:
        return self.day_first if order == "dmy" else self.month_first

    @property
    def either(self) -> Bools:
        """The texts that are dates in at least one order."""
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    def only(self, order: DateOrder) -> Bools:
        """The texts that are dates in this order and not in the other."""
        return self.either & np.isnan(self.read("mdy" if order == "dmy" else "dmy"))

    @property
    def ambiguous(self) -> Bools:
        """The texts that are a different date in each order."""
        return np.abs(self.day_first - self.month_first) > 0


def is_date(text: str) -> bool:
    """Whether `text` is plainly a day or a month. A title or a header may hold a quarter, or words and a date."""
    parts = _parts(text.strip().lower())
    if not parts or parts.keys() & {"before", "after", "quarter"} or not parts.keys() & {"month", "name", "one"}:
        return False
    months = {MONTHS.get(parts.get("name", ""), 0)}
    return not np.isnan(_read(parts, months, POSIX_LAST_YEAR)[:2]).all()


def _parts(text: str) -> dict[str, str]:
    """The groups that are filled in the first spelling that fits; none if no spelling does."""
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            return {group: part for group, part in found.groupdict().items() if part}
    return {}


def _read(parts: dict[str, str], named_months: set[int], last_short_year: int) -> tuple[float, ...]:
    """One text's entries in the arrays of `DateReadings`."""
    year = 1 if parts["year"] == "元" else int(parts["year"])
    short_year = np.nan
    if "era" in parts:
        year += ERAS[parts["era"]] - 1
    elif len(parts["year"]) == 2:
        short_year = year
        year = last_short_year - (last_short_year - year) % 100
    time = _time_of_day(parts)
    has_words = "before" in parts or "after" in parts
    if "one" not in parts:
        first_month = 3 * int(parts.get("quarter", 1)) - 2
        month = min(named_months, default=0) if "name" in parts else int(parts.get("month", first_month))
        moment = _midnight(year, month, int(parts.get("day", 1))) + time
        return moment, moment, False, "day" not in parts, has_words, len(named_months) > 1, short_year
    one = int(parts["one"])
    other = int(parts["other"])
    # 24/01/15 is how Japan writes 15 January; with dots, 31.01.24 is how much of Europe writes the 31st.
    is_short = len(parts["year"]) == len(parts["one"]) == 2 and parts["mark"] != "."
    year_first = is_short and _midnight(2000 + one, other, year % 100) > 0
    day_first = _midnight(year, month=other, day=one) + time
    month_first = _midnight(year, month=one, day=other) + time
    return day_first, month_first, year_first, False, has_words, False, short_year


def _midnight(year: int, month: int, day: int) -> float:
    """The seconds from 1970 to the start of a day; NaN if the calendar has no such day."""
    try:
        return (datetime(year, month, day) - _EPOCH).total_seconds()
    except ValueError:
        return np.nan


def _time_of_day(parts: dict[str, str]) -> float:
    """The seconds to add to a date's midnight to get its moment in UTC; NaN if no clock shows that time."""
    if "hour" not in parts:
        return 0.0
    hour = int(parts["hour"])
    minute = int(parts["minute"])
    second = round(float(parts.get("second", "0").replace(",", ".")), 3)
    if hour > (12 if "half" in parts else 23) or minute > 59 or second > 60:
        return np.nan
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone = int(parts.get("zone_hour", 0)) * 3600 + int(parts.get("zone_minute", 0)) * 60
    return hour * 3600 + minute * 60 + second + (zone if parts.get("sign") == "-" else -zone)


def to_milliseconds(seconds: Floats) -> Floats:
    """Round seconds to the millisecond, within the years 1 to 9999, so that each prints and reads back the same."""
    return np.rint(np.clip(seconds, EARLIEST, LATEST) * 1000) / 1000


def format_date(seconds: float, with_time: bool) -> str:
    """A moment in ISO 8601. The time is left out at midnight, unless `with_time` asks for it."""
    moment = _EPOCH + timedelta(milliseconds=round(seconds * 1000))
    if not with_time and seconds % DAY == 0:
        return moment.date().isoformat()
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")
