"""The grammar of a quantity: `-12 °C`, `1億2000万円`, `from £1.2m`, `CHF 1'460.– / Monat`, `95 - 105 m2`.

A quantity is its figures and a wording, which is its text with # for each figure. A column has few wordings, so each
is interpreted once, here, with no regard to the figures or to other cells.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

from gainwood.table.cells import money
from gainwood.table.cells.units import Unit, measure_of

# The ways in which a cell may say more than a number in its column's unit. `converted` is a unit that can be turned
# into the column's, and `foreign` one that can't.
Form: TypeAlias = Literal["minus", "bound", "flag", "remark", "words", "range", "converted", "foreign"]

FIGURE = r"[0-9](?:[0-9.,' ]*[0-9])?|\B\.[0-9]+"
POWER_OF_A_LENGTH = {r"([mмMtd])2([^0-9.,]|$)": r"\1²\2", r"([mм])3([^0-9.,]|$)": r"\1³\2"}  # these are no figures
FLAGS = "[bcdefnprsuz]{1,2}"  # as statistical offices add them: p for provisional, e for estimated
_NO_UNIT = Unit()
_MYRIAD = 4  # the power of 万
_HUNDRED_MILLION = 8  # and of 億
_WORD_ENDS = r"(?![a-zà-ỹа-я²³])"
_WORDS = r"[^\W\d²³]+(?:[ '-][^\W\d²³]+){0,5}"
_UNSPACED = money.any_of(word for word in money.POWERS if word >= "\u0e00" and not word[0].islower())
_MAGNITUDE = re.compile(
    rf" ?({_UNSPACED}|(?:{money.any_of(money.POWERS)})(?:{_WORD_ENDS}|(?=(?:kr|sek|nok|eur|usd|chf)\b)))(\.?)", re.I
)
_CURRENCY = re.compile(rf"(?:de |d')?(?!(?-i:ft|FT))({money.any_of(money.CURRENCIES)}){_WORD_ENDS}\.? ?", re.I)
_PERIODS = {
    name: re.compile(rf"^(?:{words})\.?:?(?= |$|[$€£¥])|(?:(?<![a-z])|(?=/))(?:{words})\.?$", re.I)
    for name, words in money.PERIODS.items()
}
_MARKS: dict[Form, re.Pattern[str]] = {
    "flag": re.compile(r"\*$"),
    "remark": re.compile(rf"^(?:(?:{money.OPENING_REMARK}) ?)+|(?<=.)(?:{money.CLOSING_REMARK})$", re.I),
    "bound": re.compile(
        rf"^(?:{money.UNDER}|{money.OVER}) ?|(?<=#)\+(?=[ /]|[^\W\d])|(?:{money.OR_LESS}|{money.OR_MORE}|[~〜?])$", re.I
    ),
}
_NO_CENTS = re.compile(r"(?<=#)[.,:/] ?[-–—]{1,2}(?! ?#)")
_MINUS = re.compile(r"\((.*#.*)\)|[△▲] ?(.*)|(.*#)-")
_RANGE = re.compile(r"(?:between )?(.*#[^#]*?)(?: ?[-–—~〜?] ?| (?:to|and|bis|à|a|до) )([^#-]*#.*)", re.I)
_NO_FIGURE = re.compile(r"[-–—]+")
_WORDS_BEFORE = re.compile(rf"({_WORDS})(?::? |:)(.*#.*)")
_WORDS_AFTER = re.compile(rf"(.*#.*?) (?!per )({_WORDS})")
_WORD_ALONE = re.compile(rf"# ?({_WORDS})")


@dataclass(frozen=True)
class Wording:
    """All of a quantity but its figures."""

    unit: Unit = _NO_UNIT  # how one number of it is written: 万円 for both 1億2000万円 and 9998万8000円
    weights: tuple[float, ...] = (1,)  # what each figure counts for, in that unit. A dash in their place has none
    power: int = 0  # of ten, for the unit's magnitude
    currency: str = ""
    measure: frozenset[str] = frozenset()  # as `Unit.stems`, but with the dimension for a unit of known size
    size: Fraction | None = None  # of such a unit
    period: str = ""
    marks: frozenset[Form] = frozenset()
    word: str = ""  # one that is neither a unit nor a mark
    low_figures: int = 0  # how many of the figures belong to a range's low end
    is_whole: bool = False  # 1.250,- has no decimals
    least_last: int = 0  # a smaller last figure has two meanings: in speech, 1万2 is 12,000

    @property
    def is_money(self) -> bool:
        return bool(self.currency) and not self.may_be_code

    @property
    def may_be_code(self) -> bool:
        """Whether it could as well be a layout (1K), a flat (12B) or a model (R8)."""
        return str(self.unit) in ("K", "M", "B", "L") or str(self.unit).lower() in money.DOUBTFUL_CURRENCIES

    @property
    def is_english(self) -> bool:
        """Whether its unit is one that is never written with a decimal comma."""
        measure = measure_of(self.unit.suffix)
        return self.currency in ("£", "¥", "₹", "₩") or bool(measure and measure.is_english)

    def in_terms_of(self, own: "Wording", unsaid_period: str | None = None) -> Fraction | None:
        """How many of a column's unit one of this unit is; `None` if they measure different things.

        `unsaid_period` is that of the column's prices that name none.
        """
        if not self.unit.parts:
            return Fraction(1)
        may_be_left_unsaid = not own.currency and self.measure == own.measure
        if not (self.measure <= own.measure and (self.currency in ("", own.currency) or may_be_left_unsaid)):
            return None
        ratio = Fraction(10) ** (self.power - own.power) * (self.size / own.size if self.size and own.size else 1)
        own_period = own.period or unsaid_period
        period = self.period or unsaid_period or own_period
        if period == own_period:
            return ratio
        if period in money.IN_A_YEAR and own_period in money.IN_A_YEAR:
            return ratio * money.IN_A_YEAR[period] / money.IN_A_YEAR[own_period]
        return None


def take_apart(text: str) -> tuple[list[str], Wording | None]:
    """The figures and the wording of one narrowed text. `Quantities` does the same for many."""
    for typed, raised in POWER_OF_A_LENGTH.items():
        text = re.sub(typed, raised, text.replace("#", "№"))
    return re.findall(FIGURE, text, re.ASCII), interpret(re.sub(FIGURE, "#", text, flags=re.ASCII))


def split_quantity(text: str) -> tuple[str, Unit] | None:
    """The signed digits and the unit of a narrowed text, if it is one number with no mark. The unit may be empty."""
    figures, wording = take_apart(text)
    if not wording or len(figures) != 1 or wording.marks or wording.word or wording.may_be_code:
        return None
    return "-" * (wording.weights[0] < 0) + figures[0], wording.unit


def wording_of(unit: Unit) -> Wording:
    """What a column's unit says."""
    return take_apart(f"{unit.prefix}1 {unit.suffix}")[1] or Wording(unit, measure=unit.parts)


@lru_cache(maxsize=4096)
def interpret(text: str) -> Wording | None:
    """What a text with # for each figure means; `None` if it is no quantity."""
    with suppress(UnicodeError):
        text = text.encode("cp1252").decode()  # as it was, if its UTF-8 was taken for Windows-1252
    text = " ".join(text.split())
    if "#" not in text:
        gap = _single(_NO_FIGURE.sub("#", text, count=1))
        return replace(gap, weights=()) if gap and gap.unit.parts else None
    core, no_cents = _NO_CENTS.subn("", text)
    marks: set[Form] = set()
    if negated := _MINUS.fullmatch(core):
        core = "-" + "".join(negated.groups(""))
        marks.add("minus")
    for form, pattern in _MARKS.items():
        while (found := pattern.search(core)) and "#" in (rest := core[: found.start()] + core[found.end() :]):
            core = rest.strip()
            marks.add(form)
    wording = _with_words(core)
    if wording is None:
        return None
    weights = wording.weights + (0,) * (text.count("#") - len(wording.weights))  # for the figures of a remark
    return replace(wording, weights=weights, marks=wording.marks | marks, is_whole=wording.is_whole or bool(no_cents))


def _with_words(text: str) -> Wording | None:
    """A quantity or a range, perhaps with other words. Only a sure unit shows that those don't make it a name."""
    whole = _range(text) or _single(text)
    if whole and (whole.size or not whole.measure):
        return whole
    splits = [(found[2], found[1]) for found in [_WORDS_BEFORE.fullmatch(text)] if found]
    splits += [(found[1], found[2]) for found in [_WORDS_AFTER.fullmatch(text)] if found]
    for rest, word in splits:
        inner = _range(rest) or _single(rest)
        is_priced = inner and inner.is_money and text.startswith(word)  # after a price, a word is its measure
        if inner and (is_priced or (inner.size and not inner.unit.prefix and not inner.may_be_code)):
            return replace(inner, marks=inner.marks | {"words"}, word=word)
    if whole or not (alone := _WORD_ALONE.fullmatch(text)):
        return whole
    is_flag = re.fullmatch(f"# {FLAGS}", text)
    return Wording(marks=frozenset({"flag"})) if is_flag else Wording(word=alone[1])


def _range(text: str) -> Wording | None:
    """Two quantities, as their midpoint. What only one end says of the unit goes for both: `$450-500K`."""
    if not (found := _RANGE.fullmatch(text)):
        return None
    low, high = _single(found[1]), _single(found[2])
    if low and high and not high.unit.prefix:
        high = _single(low.unit.prefix + found[2])
        if high and not low.unit.suffix:
            low = _single(found[1] + found[2].rpartition("#")[2])
    if not low or not high or (ratio := low.in_terms_of(high)) is None:
        return None
    ratio = ratio if low.unit.parts else Fraction(10) ** -high.power
    halves = [weight * float(ratio) / 2 for weight in low.weights] + [weight / 2 for weight in high.weights]
    return replace(high, weights=tuple(halves), marks=frozenset({"range"}), low_figures=len(low.weights))


def _single(text: str) -> Wording | None:
    """One signed amount, whose figures may each have a magnitude or a unit."""
    before, *gaps = text.split("#")
    before = before.strip()
    sign = -1 if before.startswith("-") or before.endswith("-") else 1
    if not gaps or before.count("-") > 1:
        return None
    before = before.strip("-+ ")
    wording = _in_magnitudes(before, gaps) or _in_units(before, gaps)
    return wording and replace(wording, weights=tuple(sign * weight for weight in wording.weights))


def _in_units(before: str, gaps: list[str]) -> Wording | None:
    """One figure in a unit, or several in ever smaller ones: `61 years 4 months`, `1h30`."""
    first = _unit(before, gaps[0].rstrip(" ,"))
    if not first or len(gaps) == 1:
        return first
    unsaid = {"h": "min", "'": "in"}.get(first.unit.suffix.lower(), "")
    smaller = [_unit(before, gap.rstrip(" ,") or unsaid) for gap in gaps[1:]]
    ratios = [each.in_terms_of(first) if each and each.size else None for each in smaller]
    weights = [float(ratio) for ratio in ratios if ratio and ratio < 1]
    return replace(first, weights=(1, *weights)) if len(weights) == len(smaller) else None


def _in_magnitudes(before: str, gaps: list[str]) -> Wording | None:
    """Figures with words for magnitudes: `1.2 Cr`, `3千5百万円`."""
    groups, rests = zip(*map(_magnitudes, gaps), strict=True)
    words = [word for group in groups for word in group]
    if not words or any(rest.strip() for rest in rests[:-1]) or not all(groups[:-1]) or measure_of(gaps[0]):
        priced = _unit(before, rests[-1]) if words and len(gaps) == 1 else None
        if not (priced and priced.currency):  # beside a currency, m is a million
            return None
    wording = _unit(before, rests[-1])
    needs_currency = any(word not in ("M", "B") and word.lower() in money.ONLY_OF_MONEY for word in words)
    if wording is None or (needs_currency and not wording.currency):
        return None
    powers = [[_power(word, wording.currency) for word in group] or [0] for group in groups]
    is_compound = len(powers) > 1
    least_last = 10 ** (powers[-2][-1] - 1) if not groups[-1] and not wording.currency else 0
    has_myriad = any(_MYRIAD in group for group in powers)
    if is_compound and powers[0][-1] == _HUNDRED_MILLION and not wording.currency and not has_myriad:
        powers[-1].append(_MYRIAD)  # 3억 5,000 leaves 만 unsaid
        words.append("만" if "억" in words else "万")
        least_last = 0
    elif is_compound and len({group[-1] for group in powers}) < len(powers) and powers[-1][-1] < _MYRIAD:
        return None  # the same magnitude twice is two amounts
    word = ([each for each in words if _power(each, wording.currency) >= _MYRIAD] or words)[-1]  # 5万3千円 is in 万
    power = _power(word, wording.currency)
    if word.lower() == "mil" and wording.currency in ("$", "£"):  # $1.2 mil is a million in English, else a thousand
        least_last, wording = 10, replace(wording, is_whole=True)
    weights = tuple(10.0 ** (exponent - power) for exponent in _exponents(powers))
    unit = Unit(before, (word + rests[-1]).strip())
    return replace(wording, unit=unit, weights=weights, power=power, least_last=least_last)


def _exponents(powers: list[list[int]]) -> list[int]:
    """Each figure's power of ten. A magnitude also multiplies the smaller ones before it, as in 3千5百万."""
    exponents = [0] * len(powers)
    for place, group in enumerate(powers):
        for power in group:
            first = place
            while first and exponents[first - 1] < power:
                first -= 1
            exponents[first : place + 1] = [exponent + power for exponent in exponents[first : place + 1]]
    return exponents


def _magnitudes(text: str) -> tuple[list[str], str]:
    """The words for magnitudes that a text starts with, and the rest of it."""
    words = []
    while (found := _MAGNITUDE.match(text)) and found[1].lower() in money.POWERS:
        words.append(found[1] + found[2])
        text = text[found.end() :]
    return words, text


def _power(word: str, currency: str) -> int:
    """The power of ten that a word stands for. Two depend on the country."""
    word = word.lower()
    if word == "m" and currency == "rp":
        return 9  # miliar
    if word == "mil." or (word == "mil" and currency in ("kč", "lei", "rm", "s$", "a$")):
        return 6
    return money.POWERS[word.rstrip(".")]


def _unit(before: str, after: str) -> Wording | None:
    """The currency, the measure and the period that stand round a figure; `None` if they make it a code."""
    period = ""
    sides = [before, after.strip()]
    for name, pattern in _PERIODS.items():
        shorter = [pattern.sub("", side).strip() for side in sides]
        if shorter != sides and not period:
            period, sides = name, shorter
    spellings = []
    for place in (0, 1):
        while found := _CURRENCY.match(sides[place]):
            spellings.append(found[1].lower())
            sides[place] = sides[place][found.end() :]
    currencies = {money.CURRENCIES.get(spelling, spelling) for spelling in spellings}
    currencies = currencies - {"$"} or currencies  # in `$500 CAD`, the code says which dollar
    prefix, suffix = sides[0], re.sub(r"^per |/ ", "/", sides[1])
    measure = measure_of(suffix)
    is_time_of_day = not currencies and after.strip().lower().replace(".", "") == "pm"
    is_spaced = bool(currencies) or after.startswith(" ")
    is_unit = Unit(prefix, "円" if measure or (currencies and not suffix) else suffix).is_no_code(is_spaced)
    if len(currencies) > 1 or is_time_of_day or not is_unit:
        return None
    return Wording(
        unit=Unit(before, after.strip()),
        currency=min(currencies, default=""),
        measure=Unit(prefix).parts | {measure.dimension} if measure else Unit(prefix, suffix).stems,
        size=measure.size if measure else None,
        period=period,
    )
