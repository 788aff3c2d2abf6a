"""Units: what may stand beside a number without making it a code, and how large the known ones are."""

import re
import unicodedata
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from gainwood.table.cells.calendars import MONTHS
from gainwood.table.cells.numbers import UNITS

# A short run of Latin letters is a code (1K, 2LDK, 12b) unless it is one of these.
_SHORT_UNITS = {"k", "HP"}
_SHORT_UNITS_AFTER_A_SPACE = {"V", "W", "M"}
_ENDINGS = "aeioóujyаеиыя"
_LONGEST_SYMBOL = 3
_ORDINAL_OR_TIME = r"st|nd|rd|th|[ap]\.?m\.?|" + "|".join(MONTHS)
_BAND = r"(?:.* )?(?:or|and|plus|over|under)\b.*|代|.*(?:以上|以下|未満|歳代|台前半|台後半).*"
_ADDRESS = r"号.*|番.*|丁目|組"
_NO_UNIT = re.compile(f"{_ORDINAL_OR_TIME}|{_BAND}|{_ADDRESS}", re.IGNORECASE)
_UNIT_WORD = rf"(?:[^\W\d]|[{UNITS}°‰℃℉/.\u3300-\u33ff])+"
_UNIT = re.compile(f"{_UNIT_WORD}(?: per)?(?: {_UNIT_WORD})?")


class Unit(NamedTuple):
    """The texts before and after a number, such as 築 and 年. Either may be empty."""

    prefix: str = ""
    suffix: str = ""

    def is_no_code(self, is_spaced: bool) -> bool:
        """Whether these texts round a number could be its unit. `is_spaced` says if a space precedes the suffix."""
        prefix, suffix = self
        # Latin letters before a number name a thing (A11), but in Japanese a word often does (築12年).
        is_word = bool(suffix) and prefix.isalpha() and all(unicodedata.east_asian_width(c) == "W" for c in prefix)
        if prefix and prefix != "%" and not is_word:
            return False
        return not suffix or bool(
            _UNIT.fullmatch(suffix) and not _NO_UNIT.fullmatch(suffix) and not _is_code(is_spaced, suffix)
        )

    @property
    def parts(self) -> frozenset[str]:
        """What two spellings of one unit share: m2 and ㎡, year and years, $5 and 5$."""
        return frozenset(_folded(part) for part in self if part)

    @property
    def stems(self) -> frozenset[str]:
        """The parts without the endings that follow their number: 1 pokój, 2 pokoje and 5 pokoi."""
        return frozenset(part.rstrip(_ENDINGS) if len(part) > _LONGEST_SYMBOL else part for part in self.parts)

    def around(self, number: str) -> str:
        """A number as a cell with this unit would spell it."""
        if self.suffix in set("$£¥₹₩") and not self.prefix:
            return f"-{self.suffix}{number[1:]}" if number.startswith("-") else f"{self.suffix}{number}"
        space = " " if self.suffix[:1].isascii() and self.suffix[:1].isalpha() else ""
        return f"{self.prefix}{number}{space}{self.suffix}"

    def __str__(self) -> str:
        return "…".join(part for part in self if part)


def _is_code(is_spaced: bool, suffix: str) -> bool:
    letters = suffix.rstrip("²³")
    if not (letters.isascii() and letters.isalpha()) or letters in _SHORT_UNITS:
        return False
    if len(letters) == 1:
        return not (is_spaced and letters in _SHORT_UNITS_AFTER_A_SPACE)
    return letters.isupper() and not is_spaced


@lru_cache(4096)
def _folded(part: str) -> str:
    text = re.sub(r"[. ]", "", unicodedata.normalize("NFKC", part))
    if len(text) < 2:
        return text  # m is no M
    return text.casefold().removesuffix("s") if len(text) > 2 else text.casefold()


class Measure(NamedTuple):
    """A unit of known size."""

    dimension: str
    size: Fraction  # in the dimension's base unit
    is_english: bool


def measure_of(text: str) -> Measure | None:
    """The known unit that a text spells. After a slash it is what a price is for, as in `/m2`."""
    name = _folded(text.removeprefix("/"))
    measure = _measures().get(name) if name else None
    if measure and text.startswith("/"):
        return measure._replace(dimension=f"/{measure.dimension}", size=1 / measure.size)
    return measure


@cache
def _measures() -> dict[str, Measure]:
    """The known units, by their folded spellings."""
    from scipy import constants as si  # which takes time, and most tables have no units

    year = si.Julian_year
    usual = {
        "area": {
            "m2 sqm sqmt sqmtr sqmeter sqmetre squaremeter squaremetre mt2 mts2 qm mq kvm mp м2 квм "
            "平米 平方米 平方メートル 제곱미터 ตรม metrosquadrados metroscuadrados": 1,
            "cm2": si.centi**2,
            "km2 sqkm": si.kilo**2,
            "ha hectare hectárea hektar га": si.hectare,
            "сот сотка сотки соток": si.hectare / 100,
            "坪 평 tsubo pyeong ping": 400 / 121,  # six shaku squared
            "畳 帖": 1.62,  # the least that a Japanese advertisement may call a mat
        },
        "length": {
            "m meter metre metro mtr м 米 メートル": 1,
            "km kms kilometer kilometre км 公里": si.kilo,
            "cm см": si.centi,
            "mm мм": si.milli,
        },
        "mass": {
            "kg kilo kilogram кг": 1,
            "g gr gm gram г": si.gram,
            "mg": si.milli * si.gram,
            "t tonne": si.metric_ton,
        },
        "volume": {"m3 м3": 1, "l L ltr liter litre л": si.liter, "cl": si.centi * si.liter, "ml cc cm3": si.micro},
        "time": {
            "s sec second 秒": 1,
            "min minute minuto minuten мин 分 분": si.minute,
            "h H hr hour std 時間": si.hour,
            "day tag tage jour día 日": si.day,
            "week wk woche wochen semaine semana 週間": si.week,
            "month mo mth monat monate mois mes meses ヶ月 ヵ月 か月 カ月 개월": year / 12,
            "year yr jahr jahre an ans año ano anni год года лет 年 년": year,
        },
        "power": {"kw": si.kilo, "hp bhp": si.hp, "ps cv ch лс": 75 * si.g},
        "speed": {"km/h kmh kph kmph": si.kmh, "m/s": 1, "mph": si.mph},
        "data": {"kb": 1, "mb": si.kibi, "gb": si.mebi, "tb": si.gibi},
    }
    english = {
        "area": {
            "ft2 sqft sf sft sqfeet squarefeet squarefoot": si.foot**2,
            "yd2 sqyd sqyrd sqyard squareyard gaj": si.yard**2,
            "acre ac": si.acre,
        },
        "length": {"ft feet foot '": si.foot, 'in inch inches "': si.inch, "yd yard": si.yard, "mi mile": si.mile},
        "mass": {"lb pound": si.pound, "oz ounce": si.ounce},
    }
    return {
        _folded(spelling): Measure(dimension, Fraction(f"{size:.14g}"), table is english)
        for table in (usual, english)
        for dimension, sizes in table.items()
        for spellings, size in sizes.items()
        for spelling in spellings.split()
    }
