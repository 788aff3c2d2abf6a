"""Many texts as quantities. Arrow parts the figures from the wordings, and the arithmetic is done on whole arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Bools, Floats, Ints
from gainwood.table.cells.numbers import DecimalMark, NumberReadings
from gainwood.table.cells.text import Distinct, matches
from gainwood.table.cells.wordings import FIGURE, FLAGS, POWER_OF_A_LENGTH, Wording, interpret

_MAY_BE_A_QUANTITY = r"[^0-9]{0,60}[-–—0-9].{0,60}"  # a longer cell is prose
_SURE_DIGITS = 15  # of a float


@dataclass(frozen=True)
class Quantities:
    """Distinct texts, taken apart."""

    wordings: list[Wording | None]  # the first is that of a plain number
    place: Ints  # for each text, that of its wording
    readings: NumberReadings  # each text's number, in its wording's unit

    @classmethod
    def of(cls, texts: pa.Array) -> "Quantities":
        """Take apart texts whose full-width characters are already narrowed."""
        readings = NumberReadings.of(texts)
        worded = np.flatnonzero(~readings.either)
        rest = pc.replace_substring(texts.take(worded), "#", "№")
        rest = pc.if_else(matches(rest, _MAY_BE_A_QUANTITY), rest, "")
        for typed, raised in POWER_OF_A_LENGTH.items():
            rest = pc.replace_substring_regex(rest, typed, raised)
        encoded = pc.dictionary_encode(pc.replace_substring_regex(rest, FIGURE, "#"))
        wordings = [Wording(), *map(interpret, encoded.dictionary.to_pylist())]
        place = np.zeros(len(texts), np.intp)
        place[worded] = np.asarray(encoded.indices) + 1
        has_figures = np.array([bool(wording and wording.weights) for wording in wordings])[place[worded]]
        if len(chosen := worded[has_figures]):
            numbers = _add_up(rest.filter(has_figures), wordings, place[chosen])
            readings.with_point[chosen], readings.with_comma[chosen] = numbers.with_point, numbers.with_comma
            readings.is_code[chosen] = numbers.is_code
        return cls(wordings, place, readings)

    def whose(self, test: Callable[[Wording], object]) -> Bools:
        """The texts whose wording passes a test."""
        return np.array([bool(wording and test(wording)) for wording in self.wordings])[self.place]

    def scaled(self, ratio_of: Callable[[Wording], Fraction | None]) -> NumberReadings:
        """The numbers in another unit, and NaN for those whose wording has no ratio to it."""
        ratios = [ratio_of(wording) if wording else None for wording in self.wordings]
        terms = np.array([ratio.as_integer_ratio() if ratio else (np.nan, 1) for ratio in ratios], float)[self.place]
        is_shifted = np.array([bool(ratio and power_of_ten(ratio)) for ratio in ratios])[self.place]
        is_decimal = is_shifted | self.whose(lambda wording: len(wording.weights) > 1)
        both = [self.readings.read(mark) * terms[:, 0] / terms[:, 1] for mark in (".", ",")]
        for numbers in both:
            numbers[is_decimal] = _as_typed(numbers[is_decimal])
        return NumberReadings(both[0], both[1], self.readings.is_code & ~np.isnan(terms[:, 0]))


def power_of_ten(ratio: Fraction) -> int | None:
    """The power of ten that a positive ratio is, if it is one."""
    power = len(str(ratio.numerator)) - len(str(ratio.denominator))
    return power if ratio == Fraction(10) ** power else None


def _as_typed(numbers: Floats) -> Floats:
    """Results of decimal arithmetic, less its noise: 1.15 Cr is 115 Lac, to the last bit."""
    digits = np.ceil(np.log10(np.abs(numbers), out=np.zeros_like(numbers), where=numbers != 0))
    scale = 10.0 ** np.clip(_SURE_DIGITS - digits, 0, 22)  # the powers that a float holds exactly
    return np.asarray(np.round(numbers * scale) / scale)


def _add_up(texts: pa.Array, wordings: list[Wording | None], place: Ints) -> NumberReadings:
    """Each text's figures, weighted and summed as its wording says. `place` is that of each text's wording."""
    pieces = pc.split_pattern(pc.replace_substring_regex(texts, FIGURE, r"#\0#"), "#")
    owner = np.asarray(pc.list_parent_indices(pieces))
    position = np.arange(len(owner)) - np.asarray(pieces.offsets)[owner]
    is_figure = position % 2 == 1
    figures, owner, position = pieces.flatten().filter(is_figure), owner[is_figure], position[is_figure] // 2
    known = [wording or Wording() for wording in wordings]
    own = place[owner]  # this, like the arrays that follow, has an entry for each figure
    starts = np.cumsum([0, *(len(wording.weights) for wording in known)])
    weights = np.concatenate([wording.weights for wording in known])[starts[own] + position]
    traits = np.array(
        [(each.low_figures, each.is_whole, each.least_last, np.count_nonzero(each.weights)) for each in known]
    )
    low_figures, is_whole, least_last, counted = traits[own].T
    readings = NumberReadings.of(figures)

    def totals(mark: DecimalMark) -> Floats:
        numbers = readings.read(mark)
        has_decimals = np.asarray(pc.match_substring(figures, mark))
        is_unsound = ((is_whole > 0) & has_decimals) | ((position == counted - 1) & (numbers < least_last))
        terms = np.where(weights == 0, 0, np.where(is_unsound, np.nan, numbers * weights))
        rises = np.bincount(owner, np.where(position < low_figures, -terms, terms)) > 0
        return np.where(rises | (traits[place, 0] == 0), np.bincount(owner, terms), np.nan)  # 2009-10 is no range

    return NumberReadings(totals("."), totals(","), readings.is_code[position == 0])


def are_statistical_gaps(cells: Distinct) -> Bools:
    """Which texts are a statistical office's sign for a figure that it lacks, such as `..` or `:`."""
    return matches(cells.narrowed, rf"\.{{1,3}}|…|:(?: {FLAGS})?")
