"""Numbers as people write them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats
from gainwood.table.text import MISSING_MARKERS, matches, narrow

DecimalMark: TypeAlias = Literal[".", ","]

UNITS = "$€£¥₹₩円%"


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
_INFINITY = r"(?i)[-+]?(?:inf|infinity|∞)"
_LEADING_ZERO = r"0[0-9]+(?:\.[0-9]+)?"
POINT_OR_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"
_PROBE = 64  # cells that are tried first, so that most columns are ruled out cheaply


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
        infinite = matches(texts, _INFINITY)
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


def plain_numbers(cells: pa.ChunkedArray) -> Floats | None:
    """The fast way, for a column that Arrow can cast as it stands; `None` if the cells need a closer look."""
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return _to_floats(cells.cast(pa.float64(), safe=False))
    if not pa.types.is_string(cells.type) or _cast(cells[:_PROBE]) is None:
        return None
    numbers = _cast(cells)
    if numbers is None or any(_has_leading_zero(chunk) for chunk in cells.chunks):
        return None
    values = _to_floats(numbers)
    return values if numbers.null_count < len(cells) and np.isfinite(values).any() else None


def _cast(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Texts cast to floats, with missing markers as nulls; `None` if any other text is no number."""
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        markers = pc.is_in(pc.ascii_lower(cells), pa.array(list(MISSING_MARKERS)))
    try:
        return pc.if_else(markers, None, cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _to_floats(numbers: pa.ChunkedArray) -> Floats:
    """Arrow floats as one new numpy array, with NaN for null."""
    values = np.empty(len(numbers))
    start = 0
    for chunk in numbers.chunks:
        # Adding zero turns -0.0 into 0.0.
        np.add(chunk.to_numpy(zero_copy_only=False), 0.0, out=values[start : start + len(chunk)])
        start += len(chunk)
    return values


def _has_leading_zero(chunk: pa.StringArray) -> bool:
    """Whether any cell starts with a zero and another digit, as a code such as 007 does.

    Looks at each cell's first two bytes, which is many times faster than a regular expression.
    """
    _, offsets, data = chunk.buffers()
    if not len(chunk) or not data:
        return False
    bounds = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
    characters = np.frombuffer(data, np.uint8)
    zeros = np.flatnonzero(characters.take(bounds[:-1], mode="clip") == ord("0"))
    starts = bounds[zeros]
    second = characters.take(starts + 1, mode="clip")
    has_second = bounds[zeros + 1] - starts > 1
    is_digit = (second >= ord("0")) & (second <= ord("9"))
    return bool((has_second & is_digit).any())


def points_may_be_thousands(cells: pa.ChunkedArray) -> bool:
    """Whether plain numbers have points, and each stands where a thousands mark could."""
    if not pa.types.is_string(cells.type):
        return False
    for part in (cells[:_PROBE], cells):
        pointed = part.filter(pc.match_substring(part, "."))
        if not matches(pointed, POINT_OR_THOUSANDS).all():
            return False
    return len(pointed) > 0
