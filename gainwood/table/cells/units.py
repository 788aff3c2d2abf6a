"""What may stand beside a number without making it a code."""

import re
import unicodedata
from typing import NamedTuple

from gainwood.table.cells.calendars import MONTHS
from gainwood.table.cells.numbers import UNITS

_CURRENCY = re.compile(rf"[A-Z]{{0,2}}[{UNITS}]|Rs\.?|kr\.?|Fr\.?|USD|EUR|GBP|JPY|INR|CHF|CAD|AUD|CNY")
# A short run of Latin letters is a code (1K, 2LDK, 12b) unless it is one of these.
_SHORT_UNITS = {"m", "g", "s", "l", "h", "t", "k", "GB", "MB", "KB", "TB", "CC", "HP", "KG", "KM"}
_SHORT_UNITS_AFTER_A_SPACE = {"L", "V", "W", "M"}
_ORDINAL_OR_TIME = r"st|nd|rd|th|[ap]\.?m\.?|" + "|".join(MONTHS)
_BAND = r"(?:.* )?(?:or|and|plus|over|under)\b.*|代|.*(?:以上|以下|未満|歳代|台前半|台後半).*"
_ADDRESS = r"号.*|番.*|丁目|組"
_NO_UNIT = re.compile(f"{_ORDINAL_OR_TIME}|{_BAND}|{_ADDRESS}", re.IGNORECASE)
_UNIT_WORD = rf"(?:[^\W\d]|[{UNITS}°‰℃℉/.\u3300-\u33ff])+[23]?"
_UNIT = re.compile(f"{_UNIT_WORD}(?: per)?(?: {_UNIT_WORD})?")


class Unit(NamedTuple):
    """The texts before and after a number, such as 築 and 年. Either may be empty."""

    prefix: str = ""
    suffix: str = ""

    @classmethod
    def beside(cls, prefix: str, space: str, suffix: str) -> "Unit | None":
        """The unit that these texts round a number are, or `None` if they make it a code."""
        # Latin letters before a number name a thing (A11), but in Japanese a word often does (築12年).
        is_word = bool(suffix) and prefix.isalpha() and all(unicodedata.east_asian_width(c) == "W" for c in prefix)
        if prefix and not (_CURRENCY.fullmatch(prefix) or is_word):
            return None
        if suffix and (_NO_UNIT.fullmatch(suffix) or not _UNIT.fullmatch(suffix) or _is_code(space, suffix)):
            return None
        return cls(prefix, suffix)

    @property
    def parts(self) -> frozenset[str]:
        """What two spellings of one unit share: m2 and ㎡, year and years, $5 and 5$."""
        return frozenset(_folded(part) for part in self if part)

    def around(self, number: str) -> str:
        """A number as a cell with this unit would spell it."""
        if self.suffix in set("$£¥₹₩") and not self.prefix:
            return f"-{self.suffix}{number[1:]}" if number.startswith("-") else f"{self.suffix}{number}"
        space = " " if self.suffix[:1].isascii() and self.suffix[:1].isalpha() else ""
        return f"{self.prefix}{number}{space}{self.suffix}"

    def __str__(self) -> str:
        return "…".join(part for part in self if part)


def _is_code(space: str, suffix: str) -> bool:
    letters = suffix.rstrip("23")
    if not (letters.isascii() and letters.isalpha()) or letters in _SHORT_UNITS or _CURRENCY.fullmatch(letters):
        return False
    if len(letters) == 1:
        return not (space and letters in _SHORT_UNITS_AFTER_A_SPACE)
    return letters.isupper() and not space


def _folded(part: str) -> str:
    text = re.sub(r"[. ]", "", unicodedata.normalize("NFKC", part))
    if len(text) < 2:
        return text  # m is no M
    return text.casefold().removesuffix("s") if len(text) > 2 else text.casefold()
