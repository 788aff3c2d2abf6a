"""Numbers as people write them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.table.cells.text import matches, narrow

DecimalMark: TypeAlias = Literal[".", ","]

UNITS = "$€£¥₹₩円%"
EXACT_WHOLES = 2**53  # from here on, two whole numbers may share a float


def _number_pattern(decimal: str, thousands: str) -> str:
    """The regular expression for a number with these marks. Digits may be grouped as 1,234,567 or as 12,34,567."""
    groups = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    whole = f"[0-9]+|{groups}" + (f"|{lakhs}" if thousands == "," else "")
    mantissa = f"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    exponent = "[eE][-+]?[0-9]+"
    return f"[-+]?(?:{mantissa})(?:{exponent})?"


_WITH_POINT = _number_pattern(".", ",")
_WITH_COMMA = _number_pattern(",", ".")
_ANY_NUMBER = re.compile(f"{_WITH_POINT}|{_WITH_COMMA}")
INFINITY = r"(?i:[-+]?(?:inf|infinity|∞))"
_LEADING_ZERO = r"0[0-9]+(?:\.[0-9]+)?"
POINT_OR_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark, perhaps beside a currency or percent sign."""
    return bool(_ANY_NUMBER.fullmatch(narrow(text).strip(UNITS + " ")))


def are_numbers(texts: pa.Array) -> Bools:
    """Which texts are bare numbers, with either decimal mark."""
    return matches(texts, _ANY_NUMBER.pattern)


@dataclass(frozen=True)
class NumberReadings:
    """Each text read both ways; NaN where it is no number that way."""

    with_point: Floats
    with_comma: Floats
    is_code: Bools  # has a leading zero, as 007 does

    @classmethod
    def of(cls, texts: pa.Array, unit: str | None = None) -> "NumberReadings":
        """Read the texts, once `unit` is taken from their start or end."""
        if unit:
            texts = pc.replace_substring_regex(texts, f"^([-+]?)[{unit}] ?| ?[{unit}]$", r"\1")
        with_point = _parse(texts, _WITH_POINT, thousands=", '")
        with_comma = _parse(texts, _WITH_COMMA, thousands=". '")
        infinite = matches(texts, INFINITY)
        with_point[infinite] = with_comma[infinite] = np.inf
        return cls(with_point, with_comma, matches(texts, _LEADING_ZERO))

    def read(self, mark: DecimalMark) -> Floats:
        return self.with_point if mark == "." else self.with_comma

    @property
    def either(self) -> Bools:
        """The texts that are numbers with at least one of the marks."""
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    def only(self, mark: DecimalMark) -> Bools:
        """The texts that are numbers with this decimal mark and no other."""
        return self.either & np.isnan(self.read("," if mark == "." else "."))

    @property
    def ambiguous(self) -> Bools:
        """The texts that are a different number with each mark, such as 1,250."""
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)


def _parse(texts: pa.Array, pattern: str, thousands: str) -> Floats:
    """The value of each text that matches `pattern`, once the `thousands` marks are dropped; NaN for the rest."""
    valid = matches(texts, pattern)
    digits = texts.filter(valid)
    for mark in thousands:
        digits = pc.replace_substring(digits, mark, "")
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = np.asarray(pc.replace_substring(digits, ",", ".").cast(pa.float64())) + 0.0
    return numbers


def shared_unit(texts: pa.Array) -> str | None:
    """The one currency or percent sign that stands beside this column's numbers."""
    unit_before = f"[-+]?[{UNITS}] ?[-+]?[0-9.,' ]+"
    unit_after = f"[-+]?[0-9.,' ]+[{UNITS}]"
    marked = texts.filter(matches(texts, f"{unit_before}|{unit_after}"))
    found = [unit for unit in UNITS if len(marked) and pc.any(pc.match_substring(marked, unit)).as_py()]
    return found[0] if len(found) == 1 else None


def numbers_among(missing_values: Collection[str]) -> list[float]:
    """Those texts for missing that are numbers, such as -999."""
    return sorted({float(text) for text in missing_values if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?|-?inf", text)})


def without_missing_numbers(values: Floats, missing_values: Collection[str]) -> Floats:
    """The values, with NaN for those in `missing_values`. There, -999 means the number, however a cell spells it."""
    numbers = numbers_among(missing_values)
    return np.where(np.isin(values, numbers), np.nan, values) if numbers else values
