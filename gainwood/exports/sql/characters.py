"""Sets of characters. Few databases can normalise Unicode, so the SQL accepts those that need no normalising."""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby

DIGITS = string.digits
SPACES = " \t\n\r\xa0\u3000"  # what the SQL trims. Any other space is not plain
RARE_SPACES = "".join(each for each in map(chr, range(0x3000)) if each.isspace() and each not in SPACES)
FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))

_BLOCKS = (
    (0x20, 0x17F),  # Latin
    (0x1A0, 0x1B0),
    (0x218, 0x21B),
    (0x1EA0, 0x1EF9),
    (0x38E, 0x3CE),  # Greek
    (0x400, 0x45F),  # Cyrillic
    (0x5D0, 0x5EA),  # Hebrew
    (0x621, 0x64A),  # Arabic
    (0x2012, 0x2022),  # dashes and quotes
    (0x20A9, 0x20BF),  # currencies
    (0x25A0, 0x27BF),  # shapes and dingbats
    (0x3001, 0x30FE),  # kana
    (0x4E00, 0x9FFF),  # Han
    (0xAC00, 0xD7A3),  # Hangul
    (0x1F300, 0x1FAFF),  # emoji
)


@cache
def plain_characters() -> frozenset[str]:
    """Characters of which every text is its own NFKC form."""
    characters = (chr(code) for first, last in _BLOCKS for code in range(first, last + 1))
    stable = (each for each in characters if unicodedata.is_normalized("NFKC", each))
    return frozenset(each for each in stable if unicodedata.category(each) not in ("Mn", "Mc", "Cc")) | set("\t\n\r")


def as_class(characters: Iterable[str]) -> str:
    """The characters as they stand between square brackets, with runs as ranges.

    Nothing is escaped, as GLOB and regular expressions do that differently. So brackets, a backslash and a caret
    must fall within a run.
    """
    codes = sorted(map(ord, set(characters)))
    runs = [[chr(code) for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0])]
    return "".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else "".join(run) for run in runs)
