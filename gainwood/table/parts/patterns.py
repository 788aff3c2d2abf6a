"""Taking a part out of cells by its pattern. Patterns are RE2's, whose time is linear in the text."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from gainwood.table.cells.text import Distinct, map_non_ascii
from gainwood.table.parts.words import LIST_MARKS, edges

LONGEST_PATTERN = 1000

in_plain_forms = partial(unicodedata.normalize, "NFKC")  # so that a pattern finds 3 in ３, and m2 in ㎡

_NO_TEXTS = pa.array([], pa.string())
_BEFORE_A_WORD, _AFTER_A_WORD = "(?:^|[0-9 ])(", ")(?:[ :]|$)"
_LITERAL_GROUP = re.compile(r"\(((?:\\.|[^\\?()])+)\)")
_ONE_WORD = re.compile(r"\(\?i\)(?:\\b)?\([^\W\d_][^\\.^$|?*+()\[\]{}]*\)(?:\\b)?")


@dataclass(frozen=True)
class Part:
    """What the one group of `pattern` matches in the cells of `column`."""

    name: str
    column: str
    pattern: str

    @property
    def finds_a_word(self) -> bool:
        """Whether the pattern is one word in any letter case, so that all it can tell is whether a cell has that."""
        group = _LITERAL_GROUP.search(self.pattern)
        word = re.sub(r"\\(.)", r"\1", group[1]) if group else ""
        is_found = bool(word) and self.pattern in (pattern_of_word(word), pattern_of_item(word))
        return is_found or bool(_ONE_WORD.fullmatch(self.pattern)) or word_among_numbers(self.pattern) is not None


def escaped(text: str) -> str:
    """The pattern for just this text."""
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", text)


def pattern_of_word(word: str) -> str:
    """The pattern for a whole word, or several, in any letter case."""
    start, end = edges(word)
    return f"(?i){start}({escaped(word)}){end}"


def pattern_of_item(item: str) -> str:
    """The pattern for a whole item of a list, so that Pool isn't found in Pool Table."""
    return f"(?i)(?:^|[{LIST_MARKS}]) *({escaped(item)}) *(?:[{LIST_MARKS}]|$)"


def pattern_among_numbers(word: str) -> str:
    """The pattern for a word that stands alone in a cell, or beside its number."""
    return _BEFORE_A_WORD + escaped(in_plain_forms(word)) + _AFTER_A_WORD


def word_among_numbers(pattern: str) -> str | None:
    """The word that `pattern_among_numbers` made a pattern of, if it did."""
    word = re.sub(r"\\(.)", r"\1", pattern.removeprefix(_BEFORE_A_WORD).removesuffix(_AFTER_A_WORD))
    return word if pattern == pattern_among_numbers(word) else None


@lru_cache(4096)
def with_named_group(pattern: str) -> str:
    """The pattern as Arrow needs it, with a name on its group. Raises `ValueError` unless it is RE2 with one group.

    RE2 itself tells which bracket opens the group: a name put anywhere else leaves the group without one.
    """
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        raise ValueError(f"it is no RE2 pattern ({str(error).removeprefix('Invalid regular expression: ')})") from None
    if r"\C" in re.findall(r"\\.", pattern):
        raise ValueError(r"\C could cut a character in two, so write . in its place")
    openings = [bracket.end() for bracket in re.finditer(r"\((?!\?)", pattern)]
    for named in (pattern, *(f"{pattern[:at]}?P<part>{pattern[at:]}" for at in openings)):
        try:
            if pc.extract_regex(_NO_TEXTS, named).type.num_fields == 1:
                return named
        except pa.ArrowInvalid:
            continue
    raise ValueError("it needs exactly one group in round brackets, and (?:...) for any other")


def extract(texts: pa.Array, pattern: str) -> pa.Array:
    """The text of the pattern's group at its first match in each text, or null."""
    return pc.struct_field(pc.extract_regex(texts, with_named_group(pattern)), 0).cast(pa.string())


@dataclass(frozen=True)
class Searchable:
    """A column's cells, ready for patterns. Each distinct text is searched only once."""

    texts: pa.Array  # distinct, and in plain forms
    text_of_row: pa.Array  # a position in `texts`, or null for a missing cell

    @classmethod
    def of(cls, cells: pa.ChunkedArray, missing_values: Collection[str]) -> "Searchable":
        distinct = Distinct.of(cells, missing_values)
        return cls(map_non_ascii(distinct.texts, in_plain_forms), pa.array(distinct.index, mask=distinct.index < 0))

    def cells_of(self, pattern: str) -> pa.ChunkedArray:
        """The part's cell in each row."""
        return pa.chunked_array([extract(self.texts, pattern).take(self.text_of_row)])
