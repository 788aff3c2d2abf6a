"""Cells as a CSV should hold them: readable, and safe to open in a spreadsheet."""

import pyarrow as pa
import pyarrow.compute as pc

from gainwood.table.cells.clocks import format_duration
from gainwood.table.cells.plain import decimal_places, may_open_with
from gainwood.table.readers.arrow import is_bytes

_NEEDLESS_ZEROS = r"(\.[0-9]*[1-9])0+$|\.0+$|^(0)E-[0-9]+$"
_FORMULA = r"^(?:[\t\r]|\s*[-=+@＝＋－＠])"
_FIRST_OF_FORMULA = "\t\n\f\r -=+@＝＋－＠"
# What opens with a sign, but has no operator, call or reference for a spreadsheet to run. A$1 and EUR120 name cells.
_CURRENCY = r"(?:\p{Sc}\pZ?|[A-Z]{3}\pZ|[A-Z]{1,2}\$\pZ)"
_NUMBER = r"[.,]?\p{Nd}(?:[\p{Nd}.,'’]|\pZ\p{Nd})*(?:[eE][-+]?[0-9]+)?"
_UNIT = r"(?:\pZ*[%‰\p{Sc}])?(?:\pZ*[°\pL]+[²³23]?\.?(?:/\pL+[²³23]?)?)*(?:/\pL{4,})?"
_AMOUNT = rf"[-+＋－]\pZ?{_CURRENCY}?{_NUMBER}{_UNIT}"
_TELEPHONE = r"\+[0-9]{1,3} [0-9(][-0-9(). ]*"
_HARMLESS = rf"^\s*(?:{_AMOUNT}|{_TELEPHONE}|-+)\s*$"


def readable(cells: pa.Array) -> pa.Array:
    """Cells that Arrow would write badly, as text: durations, decimals with all their digits, and bytes in hex."""
    kind = cells.type
    if pa.types.is_duration(kind):
        ticks = cells.cast(pa.int64()).to_pylist()
        return pa.array([None if count is None else format_duration(count, kind.unit) for count in ticks], pa.string())
    if pa.types.is_decimal(kind):
        return pc.replace_substring_regex(cells.cast(pa.string()), _NEEDLESS_ZEROS, r"\1\2")
    if is_bytes(kind):
        return pa.array([None if cell is None else cell.hex() for cell in cells.to_pylist()], pa.string())
    return cells


def defused(cells: pa.Array) -> pa.Array:
    """Cells as they are written: text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?\.0+$", "")
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    texts = cells.cast(pa.string())
    is_suspect = may_open_with(texts, _FIRST_OF_FORMULA)
    if is_suspect.any():
        is_suspect &= decimal_places(texts) < 0
    if not is_suspect.any():
        return texts
    suspects = texts.filter(is_suspect)
    is_formula = pc.and_not(pc.match_substring_regex(suspects, _FORMULA), pc.match_substring_regex(suspects, _HARMLESS))
    safe = pc.if_else(is_formula, pc.binary_join_element_wise("'", suspects, ""), suspects)
    return pc.replace_with_mask(texts, is_suspect, safe)
