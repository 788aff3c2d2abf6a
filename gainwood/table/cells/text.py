"""Cells as text: labels, missing markers, and the distinct texts of a column."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats, Ints

Label: TypeAlias = bool | int | float | str

BOOLEANS = {"false": False, "true": True}
# In lower case. They mean missing only among numbers, dates or booleans: among text, NA is Namibia.
MISSING_MARKERS = frozenset(
    {"na", "n/a", "nan", "null", "none", "?", "-", "–", "—", "<na>", "nat"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
    # The commonest of those, as spreadsheets in other languages save them.
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#nom?", "#n/d", "#valore!", "#rif!", "#valor!"}
    | {"#¡valor!", "#¡div/0!", "#¡ref!", "#n/b", "#waarde!", "#deel/0!", "#н/д", "#знач!", "#дел/0!"}
)
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,30})(\.0+)?")
_FRACTION = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
# Not NFKC, which would also turn 10² into 102.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−’￥\xa0\u202f\u2009\u3000", "-'¥    "
)
# Latin and Greek letters without their accents. In other scripts, a mark makes another word.
_BARE_LETTERS = {
    code: unicodedata.normalize("NFD", chr(code))[0]
    for code in (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x1F00))
} | str.maketrans("øłđıё‐–—’", "oldiе---'", "\u0307")
WORD_BREAKS = ((" - ", " "), ("  ", " "), (" ", "-"))  # replacements, in turn, that spell each break as one hyphen


def clean(text: str) -> str:
    """The text trimmed and in Unicode's composed form, so that what looks the same is equal."""
    return unicodedata.normalize("NFC", text.strip())


def narrow(text: str) -> str:
    """Full-width digits and signs, and typographic spaces, as their ASCII twins."""
    return text.translate(_NARROW)


def fold_name(name: str) -> str:
    """The name without case, width and outer spaces, for loose matching."""
    return fold_breaks(unicodedata.normalize("NFKC", name).strip().casefold())


def fold_breaks(text: str) -> str:
    """The text with LF for each line break. A browser sends any in a field as CR LF, whatever the file has."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fold_category(text: str) -> str:
    """The category folded as a name is, and without a final full stop."""
    return fold_name(text).removesuffix(".").removesuffix("。")


def fold_letters(text: str) -> str:
    """The text without case, width and accents."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().translate(_BARE_LETTERS)


def fold_spelling(text: str) -> str:
    """What the spellings of one name share: `San José` and `SAN-JOSE` are both `san-jose`."""
    folded = fold_letters(fold_category(text))
    for old, new in WORD_BREAKS:
        folded = folded.replace(old, new)
    return folded


def name_in_words(name: str) -> str:
    """A name in lower case, with its words apart: RespondentID as "respondent id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def plain_number(value: float) -> int | float:
    """Whole numbers without the `.0`."""
    value = float(value)
    return int(value) if value.is_integer() and abs(value) < 1e16 else value


def label_text(label: Label) -> str:
    """A label as text: booleans as in JSON, and whole numbers without the `.0`."""
    if isinstance(label, bool):
        return "true" if label else "false"
    return str(plain_number(label) if isinstance(label, float) else label)


def number_label(text: str) -> int | float | None:
    """The number that `text` spells, unless the spelling itself may matter, as in 007 or 1.10."""
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    if not _FRACTION.fullmatch(text):
        return None
    number = float(text)
    return number if number != 0 and repr(number) == text else None


def map_non_ascii(texts: pa.Array, function: Callable[[str], str]) -> pa.Array:
    """Apply a function that leaves ASCII alone to each text. If all are ASCII, it is never called."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    return pa.array([function(text) for text in texts.to_pylist()], texts.type)


def matches(texts: pa.Array, pattern: str) -> Bools:
    """Which texts match `pattern` from start to end."""
    return np.asarray(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def is_among(texts: pa.Array, known: Collection[str]) -> Bools:
    """Which texts are in `known`."""
    return np.asarray(pc.is_in(texts, pa.array(list(known), texts.type)))


@dataclass(frozen=True)
class Distinct:
    """A column's distinct texts, trimmed and normalised, so that each is interpreted once."""

    texts: pa.Array
    index: Ints  # for each row, its position in `texts`, or -1 if it is missing

    @classmethod
    def of(cls, cells: pa.ChunkedArray, missing_values: Collection[str]) -> "Distinct":
        """The distinct texts of cells of any type. Nulls, blanks and `missing_values` are missing."""
        encoded = pc.dictionary_encode(cells).combine_chunks()
        typed = encoded.dictionary
        if pa.types.is_floating(typed.type):
            typed = pa.array(["" if np.isnan(number) else label_text(number) for number in typed.to_pylist()])
        trimmed = pc.utf8_trim_whitespace(typed.cast(pa.large_string()).fill_null(""))
        cleaned = map_non_ascii(trimmed, clean)
        rows = np.asarray(encoded.indices.cast(pa.int32()).fill_null(-1))
        used = np.bincount(rows + 1, minlength=len(cleaned) + 1)[1:] > 0
        return cls(cleaned, rows)._keep(used & ~is_among(cleaned, ["", *missing_values]))

    def _keep(self, kept: Bools) -> "Distinct":
        """Keep these texts, merging any that are equal. The rows of the others become missing."""
        merged = pc.dictionary_encode(pc.if_else(kept, self.texts, None))
        # The extra last entry is the one that an index of -1 finds, so a missing row stays missing.
        position = np.append(np.asarray(merged.indices.fill_null(-1)), np.int32(-1))
        return Distinct(merged.dictionary, position[self.index])

    def without(self, is_dropped: Bools) -> "Distinct":
        """With some texts taken as missing."""
        return self._keep(~is_dropped) if is_dropped.any() else self

    def without_markers(self) -> "Distinct":
        """The same column, with markers such as NA and #DIV/0! as missing."""
        return self.without(is_among(self.lowered, MISSING_MARKERS))

    @cached_property
    def narrowed(self) -> pa.Array:
        """The texts with ASCII digits, signs and spaces, as numbers are read."""
        return map_non_ascii(self.texts, narrow)

    @cached_property
    def lowered(self) -> pa.Array:
        """The narrowed texts in lower case, as dates, booleans and markers are read."""
        return pc.utf8_lower(self.narrowed)

    @cached_property
    def counts(self) -> Ints:
        """For each text, how many rows hold it."""
        return np.bincount(self.index + 1, minlength=len(self.texts) + 1)[1:]

    def count(self, chosen: Bools) -> int:
        """How many rows hold a chosen text."""
        return int(self.counts[chosen].sum())

    def share(self, chosen: Bools) -> float:
        """Of the rows that aren't missing, the share that hold a chosen text."""
        return self.count(chosen) / max(int(self.counts.sum()), 1)

    def spread(self, per_text: Floats) -> Floats:
        """One value for each text becomes one for each row."""
        return np.append(per_text, np.nan)[self.index]

    def first(self, chosen: Bools) -> tuple[Ints, str]:
        """The rows that hold a chosen text, and the text of the first."""
        rows = np.flatnonzero(np.append(chosen, False)[self.index])
        return rows, self.texts[int(self.index[rows[0]])].as_py()

    def listed(self, chosen: Bools) -> list[str]:
        texts: list[str] = self.texts.filter(chosen).to_pylist()
        return texts
