"""Patterns worth trying on a column, from a sample of its cells. No rule knows a language, a place or the target.

All rest on one idea: what many cells share marks where their facts lie. In `京急本線/上大岡駅 歩8分`, the marks `駅`
and `分` recur from cell to cell, while the station and the walk vary. Nothing is cut out by its position alone.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from gainwood.table.parts.patterns import escaped, pattern_of_item, pattern_of_word
from gainwood.table.parts.words import HAN, LIST_MARKS, NUMBER, Mention, edges, is_unspaced, mentions, tokens

RARE = 0.02  # of the cells: a fact that fewer have is too thin to learn from
NEARLY_ALL = 0.8  # of the cells, leaving room for those that were typed another way
_MANY = 0.3  # of the cells: a word that so many share is a part of the column's form
_LONGEST_NAME = 4  # words. More are a sentence, even with capitals
_LONGEST_PARTICLE = 3  # letters, as in "de", "of" and "van", which names have too

_SIGNED = f"([-−]?{NUMBER})"
_LINK = re.compile(r"(?<!\S)(?=[!-~]*(?:://|_|[?&]\w+=|\.[a-z]\w{2,3}(?!\S))|/\S+/)\S+")  # or a file's name
_IN_A_NAME = r"[^,/|;()、・0-9]"


class Proposal(NamedTuple):
    label: str  # the part's name, after its column's
    pattern: str

    def without_leading_zeros(self) -> "Proposal":
        """With one, a number would be read as a code."""
        return self._replace(pattern=self.pattern.replace(_SIGNED, f"0*{_SIGNED}"))


class Proposer:
    """Proposes patterns for one column, commonest first within each kind."""

    def __init__(self, cells: list[str]) -> None:
        self._cells = cells
        self._prose = [_LINK.sub("", cell) for cell in cells]
        self._items = [[item.strip() for item in re.split(f"[{LIST_MARKS}]", cell)] for cell in self._prose]
        self._units: set[str] = set()

    def quantities(self) -> Iterator[Proposal]:
        """Each number is known by one word: the commoner of the two beside it."""
        by_cell = [mentions(cell) for cell in self._prose]
        counts = Counter(side for of_cell in by_cell for side in {side for each in of_cell for side in each.sides})
        known: dict[tuple[str, str], list[Mention]] = defaultdict(list)
        for of_cell in by_cell:
            for mention in of_cell:
                if sides := [side for side in mention.sides if self._says_what(mention, side, counts[side])]:
                    known[max(sides, key=counts.__getitem__)].append(mention)
        # Where cells begin with a house number, a rare word after a number is a street's, as in "15th".
        worded = {mention for found in known.values() if len(found) >= _MANY * len(by_cell) for mention in found}
        starts = (of_cell[0] for of_cell in by_cell if of_cell and not of_cell[0].before)
        is_address = self._share(start not in worded and not start.after.islower() for start in starts) > 1 / 2
        for (before, after), found in sorted(known.items(), key=lambda entry: (-len(entry[1]), entry[0])):
            if len(found) < (_MANY if is_address else RARE) * len(by_cell) or (before and _are_codes(found)):
                continue
            self._units.add(after)
            # A unit that comes twice in a cell, for a ride and for a walk, needs the word before it too.
            is_repeated = after and len(found) - counts[before, after] >= RARE * len(self._cells)
            openers = self._common((each.before.lower() for each in found if _is_worded(each.before)), RARE)
            for opener in openers if is_repeated and openers else [before]:
                alike = [each for each in found if not opener or each.before.lower() == opener]
                yield Proposal(_label(alike), _quantity_pattern(opener, after))

    def names(self) -> Iterator[Proposal]:
        """Whole names: between commas or the like, after a word such as "in", or ending in a character such as 駅."""
        yield from self._ending_in_marks()
        yield from self._after_words()
        for mark, noun in {",": "comma", "/": "slash", "|": "bar", ";": "semicolon", " - ": "dash"}.items():
            marks = [cell.count(mark) for cell in self._prose]
            if self._share(count > 0 for count in marks) < 1 / 2 or self._is_list():
                continue
            between = escaped(mark)
            name = f"[^{mark}]*" if len(mark) == 1 else "(?:[^ ]| [^-])*"
            yield Proposal(f"name after the last {noun}", f"(?:^|{between})({name})$")
            yield Proposal(f"name before the first {noun}", f"^({name}){between}")
            if self._share(count > 1 for count in marks) >= NEARLY_ALL:
                yield Proposal(f"name before the last {noun}", f"{between}({name}){between}{name}$")

    def flags(self) -> Iterator[Proposal]:
        """Whether a cell has an item of a list, or else a word. Ask for the quantities first, whose units are none."""
        is_list = self._is_list()
        terms = [list(filter(_is_item, items)) for items in self._items] if is_list else self._terms()
        spellings = Counter(term for of_cell in terms for term in of_cell)
        usual = {term.lower(): term for term in sorted(spellings, key=lambda term: (spellings[term], term))}
        counts = Counter(term for of_cell in terms for term in {term.lower() for term in of_cell})
        everywhere = "\n".join(self._cells).lower()
        # Of words that always come together, such as "with garden", the longer is likelier to be the name.
        for term in sorted(counts, key=lambda term: (-counts[term], -len(term), term)):
            if counts[term] < RARE * len(self._cells):
                return
            if is_list:
                yield Proposal(f"has {usual[term]}", pattern_of_item(usual[term]))
            elif usual[term] == term or counts[term] >= everywhere.count(term) / 2:  # or it is mostly in longer names
                yield Proposal(f"has {usual[term]}", pattern_of_word(usual[term]))

    def _says_what(self, mention: Mention, side: tuple[str, str], cells_with_it: int) -> bool:
        """Whether a word is a number's own. A unit may be rare, but `4 Oak` and `Apt 4` are house numbers."""
        before, after = side
        if not _is_worded(before or after):
            return False
        is_unit = mention.after == after if after else not before[0].isalpha()  # in lower case, or a sign
        return cells_with_it >= (RARE if is_unit else 1 / 2) * len(self._cells)

    def _is_list(self) -> bool:
        """Whether the cells list items, which unlike the names in an address may come last or not."""
        earlier = Counter(item for items in self._items for item in items[:-1])
        last = Counter(items[-1] for items in self._items if _is_item(items[-1]))
        return self._share(earlier[item] >= _MANY * last[item] for item in last.elements()) >= _MANY

    def _terms(self) -> list[list[str]]:
        """Each cell's plain words, and its runs of words with capitals, each as a whole. A column of names has none."""
        by_cell = [tokens(cell) for cell in self._cells]
        written = Counter(token for of_cell in by_cell for token in of_cell)
        in_any_case = Counter(token.lower() for token in written.elements())
        words = {token for token in written if token[0].isalpha() and not is_unspaced(token) and _is_item(token)}
        words -= {word for word in words if word.lower() in self._units}
        plain = {word for word in words if written[word.lower()] >= (1 - NEARLY_ALL) * in_any_case[word.lower()]}
        long = {word for word in plain if len(word) > _LONGEST_PARTICLE}
        if not self._units and self._share(not long.isdisjoint(of_cell) for of_cell in by_cell) < 1 / 2:
            return []
        joined = _joined_by_hyphens(self._cells, in_any_case)
        terms: list[list[str]] = []
        for of_cell in by_cell:
            found = [joined.get(word.lower(), word.lower()) for word in of_cell if word in plain]
            for is_capital, run in groupby(of_cell, lambda token: token in words and token not in plain):
                name = list(run) if is_capital else []
                found += name if len(name) > _LONGEST_NAME else [" ".join(name)]
            terms.append([term for term in found if len(term) >= _LONGEST_PARTICLE])
        return terms

    def _after_words(self) -> Iterator[Proposal]:
        """The name after a common word, as far as the next such word."""
        by_cell = [cell.split() for cell in self._prose]
        marks = self._common(word for words in by_cell for word in set(words) if word.isalpha() and word.islower())
        end = f"(?: (?:{'|'.join(marks)})(?: |$)|{_IN_A_NAME.replace('^', '')}|$)"
        for mark in marks:
            following = [word for words in by_cell for before, word in pairwise(words) if before == mark]
            # Within a name, as in "Carrer de Balmes", a word is no mark. Nor is it then in every cell.
            if not self._units and self._share(mark in words for words in by_cell) < NEARLY_ALL:
                continue
            if following and sum(word[0].isupper() for word in following) >= NEARLY_ALL * len(following):
                # A building may come before the name that others give alone: "in Pal" and "in Eco Park, Pal".
                rests = [cell.partition(f" {mark} ")[2] for cell in self._prose]
                alone = set(rests)
                outer = [rest.rpartition(", ")[2] in alone for rest in rests if ", " in rest]
                skipped = "(?:.*, )?" if sum(outer) > len(outer) / 2 else ""
                yield Proposal(f"{mark} …", f"(?:^| ){mark} {skipped}({_IN_A_NAME}+?){end}")

    def _ending_in_marks(self) -> Iterator[Proposal]:
        """What ends in a common Chinese character, or a Korean word that ends in a common syllable."""
        in_order = sorted(self._prose)
        span = int(NEARLY_ALL * (len(in_order) - 1))
        beginning = max(map(_common_beginning, in_order, in_order[span:]), key=len)
        skipped = f"(?:{escaped(beginning)})?" if beginning else ""
        rest = "\n".join(self._prose)  # less the names so far, so that the 本 of 京急本線 ends none
        endings = (set(re.findall(f"[{HAN}]|[가-힣](?= |$)", cell)) for cell in self._prose)
        for mark in self._common(mark for of_cell in endings for mark in of_cell):
            end = "" if is_unspaced(mark) else r"(?:\s|$)"
            before = Counter(re.findall(rf"([^\s0-9]){mark}{end}", rest))
            is_common = before.total() >= _MANY * len(self._cells) and mark not in beginning
            if is_common and max(before.values()) < NEARLY_ALL * before.total():
                name = _IN_A_NAME.replace("^", r"^\s")
                yield Proposal(f"…{mark}", f"{skipped}({name}+?{mark}){end}")
                rest = re.sub(f"(?<!{name}){name}+?{mark}{end}", " ", rest)

    def _common(self, texts: Iterable[str], least_share: float = _MANY) -> list[str]:
        """Those that come as often as this share of the cells, commonest first."""
        counts = Counter(texts)
        common = [text for text, count in counts.items() if count >= least_share * len(self._cells)]
        return sorted(common, key=lambda text: (-counts[text], text))

    def _share(self, holds: Iterable[bool]) -> float:
        return sum(holds) / len(self._cells)


def _quantity_pattern(before: str, after: str) -> str:
    start = f"{edges(before)[0]}{escaped(before)}:? ?" if before else edges("0")[0]
    end = f"[ +-]?{escaped(after)}{edges(after)[1]}" if after else ""
    return f"(?i){start}{_SIGNED}{end}"


def _label(found: list[Mention]) -> str:
    """The number's word, and any other that is nearly always beside it: `… min`, `歩…分` or `out of …`."""

    def usual(*choices: Iterable[str]) -> str:
        for texts in map(list, choices):
            text = max(sorted(set(texts)), key=Counter(texts).__getitem__)
            if _is_worded(text) and [each.lower() for each in texts].count(text.lower()) >= NEARLY_ALL * len(found):
                return text
        return ""

    after = usual((each.until_next for each in found), (each.after for each in found))
    before = usual(("" if after else each.since_last for each in found), (each.before for each in found))
    space = "" if is_unspaced(before or after) else " "
    return space.join(filter(None, (before, "…", after)))


def _are_codes(found: list[Mention]) -> bool:
    """Long runs of digits, all of one length and with no unit, are postcodes or serial numbers."""
    (length, count), *_ = Counter(len(each.number) * each.number.isdigit() for each in found).most_common()
    return length >= 5 and count >= NEARLY_ALL * len(found)


def _joined_by_hyphens(cells: list[str], counts: Counter[str]) -> dict[str, str]:
    """For each word that is never without another, such as "aire" in a link, the two: "aire-acondicionado"."""
    pairs = Counter(pair for cell in cells for pair in re.findall(r"(?<![^\W_])(?=(\w+)-(\w+))", cell.lower()))
    return {word: "-".join(pair) for pair, count in sorted(pairs.items()) for word in pair if count == counts[word]}


def _common_beginning(first: str, second: str) -> str:
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return first[: len(list(alike))]


def _is_item(text: str) -> bool:
    return text[:1].isalpha() and text.count(" ") < _LONGEST_NAME and not re.search("[0-9]", text)


def _is_worded(text: str) -> bool:
    """Whether what stands beside a number can say what it counts: a word, or a sign such as $ or %."""
    return bool(text) and (text[0].isalpha() or text in "%°" or unicodedata.category(text[0]) == "Sc")
