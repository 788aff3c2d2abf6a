"""What a word and a number are, alike for splitting a cell and for the pattern that finds them again."""

import re
from typing import NamedTuple

HAN = "㐀-鿿"
LIST_MARKS = ",;|、・"
NUMBER = r"\d+(?:[.,]\d+)*"

# Patterns list what parts words, since RE2's \b knows only ASCII, and databases share no class of all letters.
_UNSPACED = (HAN, "ァ-ヺー", "ぁ-ゖ")  # in these scripts, a word runs until the script changes
_GAP = r"\s!-/:-@\[-`{-~¡-©«°»×،।‐-₿←-⯿、-鿿"
_TOKEN = re.compile("|".join([NUMBER, *(f"[{script}]+" for script in _UNSPACED), f"[^{_GAP}]+", r"\S"]), re.ASCII)
_BETWEEN_NUMBERS = re.compile(r" ([^\W\d]+ [^\W\d]+) ")


class Mention(NamedTuple):
    """A number in a cell, with the word or sign on each side of it, or else an empty text."""

    before: str
    number: str
    after: str
    since_last: str  # the two words that join it to the number before, as in "3 out of 9"
    until_next: str

    @property
    def sides(self) -> tuple[tuple[str, str], tuple[str, str]]:
        """Each side as a pair of before and after, in lower case. The unit's side is first."""
        return ("", self.after.lower()), (self.before.lower(), "")


def tokens(cell: str) -> list[str]:
    """A cell's numbers, words and signs."""
    return _TOKEN.findall(cell)


def mentions(cell: str) -> list[Mention]:
    """A cell's numbers, but for those within a word, such as the 2 of m2."""
    numbers = [token for token in _TOKEN.finditer(cell) if token[0][0] in "0123456789"]
    if not numbers:
        return []
    bounds = [0, *(at for number in numbers for at in number.span()), len(cell)]
    texts = [cell[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    links = ["", *(found[1] if (found := _BETWEEN_NUMBERS.fullmatch(text)) else "" for text in texts[1:-1]), ""]
    befores = [tokens(re.sub(r":? ?$|(?<= )[-−]$", "", text, count=1)) or [""] for text in texts]
    afters = [tokens(re.sub(r"^[+-]", "", text)) or [""] for text in texts]  # as in 3-bed and 10+ years
    return [
        Mention(befores[at][-1], number[0], afters[at + 1][0], links[at], links[at + 1])
        for at, number in enumerate(numbers)
    ]


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that has no spaces."""
    return bool(re.match(f"[{''.join(_UNSPACED)}]", word))


def edges(word: str) -> tuple[str, str]:
    """The patterns that go before and after a word, so that it isn't found inside a longer one. A sign needs none."""
    if not word[0].isalnum():
        return "", ""
    outside = next((f"^{script}" for script in _UNSPACED if re.match(f"[{script}]", word)), _GAP)
    return f"(?:^|[{outside}])", f"(?:[{outside}]|$)"
