"""One grammar for a quantity: a prefix, a number and a suffix, perhaps with a mark round them.

It only uncovers each cell's bare number, as text. Decimal marks and all else are then as for any number.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats, Ints
from gainwood.table.numbers import are_numbers, plain_numbers
from gainwood.table.text import matches, narrow
from gainwood.table.units import Unit

_FLAGS = "[bcdefnprsuz]{1,2}"  # as statistical offices add them: p for provisional, e for estimated
STATISTICAL_MISSING = rf"\.{{1,3}}|…|:(?: {_FLAGS})?"
_QUANTITY = (
    r"(?P<open>\(?)(?P<bound>(?:[<>≤≥]=? ?)?)(?P<sign>(?:[-+]|[△▲] ?)?)"
    r"(?P<prefix>(?:[^0-9\s()<>+-]{1,6}?)??) ?(?P<inner_sign>-?)"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?|\.[0-9]+)(?P<space> ?)"
    r"(?P<suffix>(?:[^0-9\s()+*.,:-][^0-9()+*:-]{0,15}[23]?)?)(?P<after>[-+*]?)(?P<close>\)?)"
)
_ONE_QUANTITY = re.compile(_QUANTITY)
_LONGEST_CELL = 2**31 - 1
_MOST_AFFIXES = 200  # with more, a column is free text


@dataclass(frozen=True)
class Quantities:
    """Distinct texts, taken apart. A text that is a plain number, or no quantity at all, has no unit and no mark."""

    texts: pa.Array
    bare: pa.Array  # each quantity's number, signed
    units: list[Unit]
    unit_of_text: Ints  # a place in `units`, or -1
    is_plain: Bools
    is_negated: Bools  # (15), 15- or △15
    is_bound: Bools  # >2400 or 90+
    is_flagged: Bools  # 10.5 p, or 10.5*

    @classmethod
    def of(cls, texts: pa.Array) -> "Quantities":
        """Take apart texts whose full-width characters are already narrowed."""
        is_plain = are_numbers(texts)
        # With no match, every part is empty.
        found = pc.extract_regex(pc.if_else(is_plain, "", texts), f"^{_QUANTITY}$")
        part = {name: pc.struct_field(found, name).cast(pa.string()).fill_null("") for name in _ONE_QUANTITY.groupindex}

        def has(name: str, pattern: str = ".+") -> Bools:
            return matches(part[name], pattern)

        is_negated = has("open") | has("sign", "[△▲] ?") | has("after", "-")
        is_minus = has("sign", "-") | has("inner_sign")
        is_sound = has("digits") & (has("open") == has("close")) & ~(is_negated & is_minus)
        has_flag = ~has("prefix") & has("space") & has("suffix", _FLAGS)
        affixes = pc.binary_join_element_wise(part["prefix"], part["space"], part["suffix"], "\0")
        units, unit_of_text = _units(pc.if_else(is_sound, affixes, None))
        is_sound &= (unit_of_text >= 0) | has_flag | ~(has("prefix") | has("suffix"))
        bare = pc.binary_join_element_wise(pc.if_else(is_negated | is_minus, "-", ""), part["digits"], "")
        return cls(
            texts=texts,
            bare=bare.cast(texts.type),
            units=units,
            unit_of_text=unit_of_text,
            is_plain=is_plain,
            is_negated=is_sound & is_negated,
            is_bound=is_sound & (has("bound") | has("after", r"\+")),
            is_flagged=is_sound & (has_flag | has("after", r"\*")),
        )

    @property
    def is_marked(self) -> Bools:
        return self.is_negated | self.is_bound | self.is_flagged

    @property
    def is_bare(self) -> Bools:
        """The plain numbers other than zero, which is the same in any unit."""
        return self.is_plain & ~matches(self.texts, "0+(?:[.,]0+)?")

    def carrying(self, unit: Unit) -> Bools:
        """The texts that have this unit, or a part of it: 12年 will do for 築12年."""
        return np.array([*(other.parts <= unit.parts for other in self.units), False])[self.unit_of_text]

    def in_another_unit(self, unit: Unit) -> Bools:
        """The texts that have a unit, but not this one. A flag is no unit."""
        return (self.unit_of_text >= 0) & ~self.carrying(unit) & ~self.is_flagged

    def marked_beside(self, unit: Unit) -> Bools:
        """The texts with a mark, given that a column's own unit may look like a flag."""
        return self.is_marked & (self.is_negated | self.is_bound | ~self.carrying(unit) | matches(self.texts, r".*\*"))

    def units_by_use(self, counts: Ints) -> list[Unit]:
        """The distinct units, each in its commonest spelling, with the commonest first. `counts` is of each text."""
        cells = np.bincount(self.unit_of_text + 1, counts, len(self.units) + 1)[1:]
        spellings: dict[frozenset[str], Counter[Unit]] = defaultdict(Counter)
        for unit, count in sorted(zip(self.units, cells.tolist(), strict=True)):
            spellings[unit.parts][unit] += count
        ranked = sorted(spellings.values(), key=lambda counter: -counter.total())
        return [counter.most_common(1)[0][0] for counter in ranked]

    def uncovered(self, unit: Unit, with_marks: bool) -> tuple[pa.Array, Bools]:
        """The texts, with the bare number in place of each that has this unit or only marks; and which those are."""
        is_marked = self.marked_beside(unit)
        is_read = self.carrying(unit) & ~is_marked
        if with_marks:
            is_read |= is_marked & ~self.in_another_unit(unit)
        return pc.if_else(is_read, self.bare, self.texts), is_read


def _units(affixes: pa.Array) -> tuple[list[Unit], Ints]:
    """The units among some joined prefixes, spaces and suffixes, and each one's place among them, or -1."""
    encoded = pc.dictionary_encode(affixes)
    spellings = encoded.dictionary.to_pylist() if len(encoded.dictionary) <= _MOST_AFFIXES else []
    units: list[Unit] = []
    places = np.full(len(encoded.dictionary) + 1, -1)
    for index, spelling in enumerate(spellings):
        parts = spelling.split("\0")
        if len(parts) == 3 and (unit := Unit.beside(*parts)) and unit.parts:
            places[index] = len(units)
            units.append(unit)
    return units, places[np.asarray(encoded.indices.fill_null(-1))]


def is_quantity(text: str) -> bool:
    """Whether one cell is a number with a unit or a mark."""
    found = _ONE_QUANTITY.fullmatch(narrow(text).strip())
    if not found or bool(found["open"]) != bool(found["close"]):
        return False
    is_flagged = not found["prefix"] and found["space"] and re.fullmatch(_FLAGS, found["suffix"])
    return bool(is_flagged or Unit.beside(found["prefix"], found["space"], found["suffix"]))


def split_quantity(text: str) -> tuple[str, Unit] | None:
    """The digits and the unit of a narrowed text, if it is a number with no mark. The unit may be empty."""
    found = _ONE_QUANTITY.fullmatch(text)
    if not found or any(found[mark] for mark in ("open", "bound", "after", "close")) or found["sign"] not in ("", "-"):
        return None
    unit = Unit.beside(found["prefix"], found["space"], found["suffix"])
    return None if unit is None else (found["sign"] + found["inner_sign"] + found["digits"], unit)


def with_one_spelling(cells: pa.ChunkedArray) -> tuple[Unit, Floats] | None:
    """The fast way, for a column in which every cell has the very same unit round a number that Arrow can cast."""
    if not pa.types.is_string(cells.type):
        return None
    probe = cells[:64].drop_null()
    found = _ONE_QUANTITY.fullmatch(probe[0].as_py()) if len(probe) else None
    unit = found and Unit.beside(narrow(found["prefix"]), found["space"], narrow(found["suffix"]))
    if not found or not unit or not unit.parts or found["open"] or found["bound"] or found["after"]:
        return None
    before = found.string[: found.start("inner_sign")] if found["prefix"] else ""
    after = found.string[found.end("digits") :]
    if found["sign"] and found["prefix"]:
        return None
    for part in (probe, cells):
        if not pc.all(pc.and_(pc.starts_with(part, before), pc.ends_with(part, after))).as_py():
            return None
    bare = pc.binary_replace_slice(cells, 0, len(before.encode()), "") if before else cells
    bare = pc.binary_replace_slice(bare, -len(after.encode()), _LONGEST_CELL, "") if after else bare
    values = plain_numbers(bare)
    return (unit, values) if values is not None and np.isnan(values).sum() == cells.null_count else None
