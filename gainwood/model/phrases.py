"""A feature's region in plain words. Sentences and pictures are made of these.

A phrase is true of every training row, and of the one row that it may be about. It leaves out what only other rows
would need, such as where a missing value goes in a column that had none: fields and SQL say that.
"""

import math
from collections.abc import Mapping, Sequence

from gainwood.model.features import Feature
from gainwood.model.regions import Region
from gainwood.model.words import categories_text, in_full, is_run, on_one_line, run_text, spelled
from gainwood.table.cells.dates import DAY, format_date
from gainwood.table.schema import ColumnSchema

_LONGEST_WHOLE_THRESHOLD = 10  # significant digits
_FEWEST_DIGITS = 6


def region_text(feature: Feature, region: Region, cell: float | None = None) -> str:
    """A region in words. `cell` is the feature's value in the row that they are about, if there is one."""
    if (has_word := _has_word(feature.schema, region)) is not None:
        return f"{on_one_line(feature.name)} is {'yes' if has_word else 'no'}"
    text = values_text(feature, region, cell)
    if not adds_missing(feature, region, cell):
        return text
    # "Job is not part-time or missing" could mean that it is neither.
    is_denial = text.startswith(f"{on_one_line(feature.name)} is not ")
    return f"{text}, or is missing" if is_denial else f"{text} or missing"


def clauses_text(
    features: Sequence[Feature], regions: dict[int, Region], row: Mapping[int, float] | None = None
) -> str:
    """Several features' regions, joined by "and". `row` has the values of the row that they are about, if any."""
    clauses = []
    for index, region in regions.items():
        cell = row.get(index) if row else None
        text = region_text(features[index], region, cell)
        clauses.append(f"({text})" if len(regions) > 1 and adds_missing(features[index], region, cell) else text)
    return " and ".join(clauses)


def adds_missing(feature: Feature, region: Region, cell: float | None = None) -> bool:
    """Whether a reader needs to be told that a region takes missing values as well as others."""
    if feature.schema.is_flag or _has_word(feature.schema, region) is not None:
        return False
    could_be_missing = feature.has_missing or (cell is not None and math.isnan(cell))
    return could_be_missing and region.admits_missing and not _is_only_missing(region)


def _has_word(schema: ColumnSchema, region: Region) -> bool | None:
    """For a part of one word: whether a region is just the cells with the word, or just those without. Else `None`."""
    if not schema.is_one_word:
        return None
    codes = frozenset(range(len(schema.categories)))
    admitted = (codes if region.among is None else region.among) - region.except_for if region.admits_present else ()
    is_all_or_none = len(admitted) == (0 if region.admits_missing else len(codes))
    return not region.admits_missing if is_all_or_none else None


def _is_only_missing(region: Region) -> bool:
    return not region.admits_present or region.among == frozenset()


def values_text(feature: Feature, region: Region, cell: float | None = None, most_listed: int | None = None) -> str:
    """`region_text` without its "or missing"."""
    name = on_one_line(feature.name)
    value = None if cell is None or math.isnan(cell) else cell
    if _is_only_missing(region):
        return f"{name} is missing"
    if region.among is not None or region.except_for:
        return _set_text(feature.schema, region, value, most_listed)
    if math.isfinite(region.above) or math.isfinite(region.up_to):
        return _range_text(feature, region, value)
    return f"{name} is present"


def _set_text(schema: ColumnSchema, region: Region, code: float | None, most_listed: int | None) -> str:
    """Name the categories that are in a region or those that aren't, whichever are fewer."""
    count = len(schema.categories)
    is_listed_in = region.among is not None
    listed = region.except_for if region.among is None else region.among
    unlisted = count - len(listed)
    is_unseen = code is not None and code >= count
    if schema.is_ordered and not is_unseen:
        admitted = listed if is_listed_in else frozenset(range(count)) - listed
        if is_run(admitted):
            return run_text(schema, admitted)
    is_other_side_better = unlisted < len(listed) if is_listed_in else unlisted <= len(listed)
    if unlisted and is_other_side_better and not is_unseen:
        listed = frozenset(range(count)) - listed
        is_listed_in = not is_listed_in
    return categories_text(schema, "is" if is_listed_in else "is not", listed, most_listed)


def _range_text(feature: Feature, region: Region, value: float | None) -> str:
    name = on_one_line(feature.name)
    if feature.has_two_values and value in (None, feature.low, feature.high):
        ends = [end for end in (feature.low, feature.high) if end is not None and region.above < end <= region.up_to]
        if len(ends) == 1:
            return f"{name} is {spelled(feature.schema, ends[0])}"
    if not math.isfinite(region.above):
        return f"{name} <= {_bound_text(feature, region.up_to, value)}"
    if not math.isfinite(region.up_to):
        return f"{name} > {_bound_text(feature, region.above, value)}"
    above = _bound_text(feature, region.above, value, region.up_to)
    up_to = _bound_text(feature, region.up_to, value, region.above)
    return f"{above} < {name} <= {up_to}"


def _bound_text(feature: Feature, bound: float, value: float | None, other_end: float | None = None) -> str:
    """A threshold, in enough detail to compare it with a row's value and with the other end of its range."""
    schema = feature.schema
    if schema.type == "date":
        # Without its time, midnight would seem to be the whole day, which a row from later that day is not after.
        return format_date(bound, schema.has_time or (value is not None and value % DAY != 0))
    neighbours = [number for number in (value, other_end) if number is not None]
    digits = _cut_short(in_full(bound), feature.decimals + 1, [in_full(number) for number in neighbours])
    return spelled(schema, bound, digits)


def _cut_short(number: str, fewest_decimals: int, neighbours: list[str]) -> str:
    """A number that runs on, as its first digits and an ellipsis. Rounding it would name another threshold."""
    digits = number.lstrip("-0.")
    if "." not in number or "e" in number or len(digits.replace(".", "")) <= _LONGEST_WHOLE_THRESHOLD:
        return number
    after_digits = len(number) - len(digits) + _FEWEST_DIGITS + ("." in digits)
    after_decimals = number.index(".") + 1 + fewest_decimals
    for length in range(max(after_digits, after_decimals), len(number) - 1):
        start = number[:length]
        if not any(neighbour.ljust(length, "0").startswith(start) for neighbour in neighbours):
            return f"{start}…"
    return number
