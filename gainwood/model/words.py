"""Names, categories and numbers as a reader meets them in a sentence."""

import json
import math
from collections.abc import Sequence

import numpy as np

from gainwood.arrays import Floats
from gainwood.table.cells.text import Label, label_text, plain_number
from gainwood.table.schema import ColumnSchema

_SMALLEST_IN_FULL = 1e-9
_LONGEST_TYPED = 10  # significant digits. A fraction with more was worked out, or held in 32 bits
_DIGITS_TO_READ = 7


def categories_text(schema: ColumnSchema, verb: str, codes: frozenset[int], most_listed: int | None = None) -> str:
    """Such as `sex is male`, or `town is not in {Ely, Rye}`."""
    if schema.is_ordered and verb == "is" and is_run(codes):
        return run_text(schema, codes)
    name = on_one_line(schema.name)
    listed = [code_text(schema, code) for code in sorted(codes)[:most_listed]]
    if len(codes) > len(listed):
        listed.append(f"… {len(codes) - len(listed):,} more")
    return f"{name} {verb} {listed[0]}" if len(codes) == 1 else f"{name} {verb} in {{{', '.join(listed)}}}"


def is_run(codes: frozenset[int]) -> bool:
    """Whether these levels are neighbours, with none left out between them."""
    return bool(codes) and max(codes) - min(codes) + 1 == len(codes)


def run_text(schema: ColumnSchema, codes: frozenset[int]) -> str:
    """Neighbouring levels, by their ends: `grade is C or lower`, or `grade is from B to D`."""
    name = on_one_line(schema.name)
    first = min(codes)
    last = max(codes)
    if first == last:
        return f"{name} is {category_text(schema.categories[first])}"
    lowest = _level_text(schema.categories[first])
    highest = _level_text(schema.categories[last])
    is_from_bottom = first == 0
    is_to_top = last == len(schema.categories) - 1
    if is_from_bottom == is_to_top:
        return f"{name} is from {lowest} to {highest}"
    return f"{name} is {highest} or lower" if is_from_bottom else f"{name} is {lowest} or higher"


def _level_text(level: Label) -> str:
    """A level at the end of a run. It is quoted if its own words could be taken for the run's."""
    text = label_text(level)
    return json.dumps(text, ensure_ascii=False) if " to " in text or " or " in text else category_text(level)


def spelled(schema: ColumnSchema, number: float, digits: str | None = None) -> str:
    """A number with its column's unit, or as a time."""
    return on_one_line(schema.spell(number, digits or readable(number)))


def value_text(schema: ColumnSchema, value: float) -> str:
    """A number with its unit, or a date."""
    return str(schema.show(value)) if schema.type == "date" else spelled(schema, value)


def are_whole_years(seconds: Sequence[float] | Floats) -> bool:
    """Whether each of some moments is the start of a year."""
    moments = np.asarray(seconds).astype("datetime64[s]")
    return bool((moments == moments.astype("datetime64[Y]")).all())


def name_with_unit(schema: ColumnSchema) -> str:
    """A column's name where it stands for a bare number, as in a formula."""
    return on_one_line(f"{schema.name} in {schema.unit_name}" if schema.unit_name else schema.name)


def percent(share: float) -> str:
    """A share in whole percent, which is 0% or 100% only if it is exactly so."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def rounded(value: float, spread: float = 0.0) -> str:
    """For people: five significant digits, or enough for a hundredth of `spread`. Usual sizes get no exponent."""
    needed = 3 + math.ceil(math.log10(abs(value)) - math.log10(spread)) if value and spread else 0
    digits = min(max(needed, 5), 15)
    if abs(value) < 1:
        return in_full(float(f"{value:.{digits}g}"))
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def in_full(value: float) -> str:
    """Every digit of a number, with no exponent unless its zeros would be too many to count."""
    return (
        np.format_float_positional(value, trim="-") if _SMALLEST_IN_FULL <= abs(value) < 1 else str(plain_number(value))
    )


def readable(value: float) -> str:
    """A number in full, unless its decimals run on: 1.7999999523162842 is 1.8."""
    if float(f"{value:.{_LONGEST_TYPED}g}") == value or (float(value).is_integer() and abs(value) < 1e16):
        return in_full(value)
    has_long_whole = 10 ** (_DIGITS_TO_READ - 2) <= abs(value) < 1e16
    return in_full(round(value, 2) if has_long_whole else float(f"{value:.{_DIGITS_TO_READ}g}"))


def with_commas(number: float) -> str:
    """A number that is already short, without float noise and with its thousands marked."""
    return in_full(float(f"{number:.12g}")) if abs(number) < 1 else f"{number:,.12g}"


def on_one_line(text: str) -> str:
    """A user's text, quoted and escaped if it holds a line break or another character that doesn't print."""
    return text if text.replace("\u3000", " ").isprintable() else json.dumps(text, ensure_ascii=False)


def code_text(schema: ColumnSchema, code: int) -> str:
    """A column's category, which for a flag is yes or no."""
    return ("yes" if code else "no") if schema.is_flag else category_text(schema.categories[code])


def category_text(label: Label) -> str:
    """A category, quoted if its own words or marks could be taken for the sentence's."""
    text = label_text(label)
    could_mislead = text in ("missing", "present") or text.startswith("not ") or any(mark in text for mark in ',{}"')
    return json.dumps(text, ensure_ascii=False) if could_mislead else on_one_line(text)
