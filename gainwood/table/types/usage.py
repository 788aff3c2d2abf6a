"""What a training column's quantities have in common: their unit, their period, and the words that many share."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from gainwood.arrays import Bools
from gainwood.table.cells.money import IN_A_YEAR
from gainwood.table.cells.numbers import UNITS
from gainwood.table.cells.quantities import Quantities
from gainwood.table.cells.text import Distinct
from gainwood.table.cells.units import Unit
from gainwood.table.cells.wordings import FIGURE, Wording
from gainwood.table.schema import ColumnSchema
from gainwood.table.types.measured import UNKNOWN_PERIOD, Measured, word_after

_FEWEST_CELLS_OF_A_WORD = 10
_LEAST_SHARE_OF_A_WORD = 0.005
_MOST_WORDS = 8
_MOST_WORDINGS = 30
_LONGEST_WORD = 40
_SAME_LEVEL = {"month": 2.0}  # how far apart two medians may lie. A price with no period is most often monthly
_SAME_LEVEL_OTHERWISE = 1.4

Key = TypeVar("Key", bound=Hashable)


def with_unit(schema: ColumnSchema, unit: Unit) -> ColumnSchema:
    """The schema with this unit. A lone sign, such as $, is kept as a suffix on whichever side it stands."""
    prefix, suffix = Unit(suffix=str(unit)) if str(unit) in set(UNITS) else unit
    return replace(schema, unit=suffix.replace("²", "2") or None, unit_prefix=prefix or None)


class Usage:
    """How a column's cells are worded."""

    def __init__(self, cells: Distinct, quantities: Quantities) -> None:
        self._cells = cells
        self._quantities = quantities
        self._sizes = np.abs(np.fmax(quantities.readings.with_point, quantities.readings.with_comma))
        self._uses: Counter[Wording] = Counter()
        counts = np.bincount(quantities.place, cells.counts * (self._sizes > 0), len(quantities.wordings))
        for wording, count in zip(quantities.wordings, counts.tolist(), strict=True):
            if wording and count:  # zero is the same in any unit
                self._uses[wording] += int(count)

    def measured(self, schema: ColumnSchema) -> Measured:
        """The cells in the unit that most have, with a schema that will read later cells alike."""
        codes = self._codes()
        worded = [each for each in self._uses if each.unit.parts and each not in codes]
        schema = replace(schema, stray_units=tuple(sorted({part for each in codes for part in each.unit.parts})))
        if alike := self._of_commonest_kind(worded):
            schema = self._with_commonest_unit(schema, alike)
        words = self._shared_words(Measured(self._cells, self._quantities, schema))
        return Measured(self._cells, self._quantities, replace(schema, words=words, wordings=self._typed_wordings()))

    def _typed_wordings(self) -> tuple[str, ...]:
        """The commonest wordings of one figure, as they were typed."""
        uses: Counter[str] = Counter()
        for place, first in zip(*np.unique(self._quantities.place, return_index=True), strict=True):
            if place and (wording := self._quantities.wordings[place]) and len(wording.weights) == 1:
                uses[re.sub(FIGURE, "#", self._cells.texts[first].as_py(), count=1)] += self._uses[wording]
        return tuple(sorted(uses, key=lambda typed: (-uses[typed], typed))[:_MOST_WORDINGS])

    def _commonest(self, wordings: list[Wording], key: Callable[[Wording], Key]) -> list[Wording]:
        """Those of the wordings whose key most cells have. Ties go to the smaller magnitude, and never to row order."""
        counts: Counter[Key] = Counter()
        for wording in sorted(wordings, key=lambda each: (each.power, each.unit)):
            counts[key(wording)] += self._uses[wording]
        commonest = max(counts, key=counts.__getitem__, default=None)
        return [wording for wording in wordings if key(wording) == commonest]

    def _count(self, wordings: list[Wording]) -> int:
        return sum(self._uses[wording] for wording in wordings)

    def _level(self, wordings: list[Wording], own: Wording) -> float:
        """The log of the median cell that has one of these wordings, in some unit."""
        chosen = set(wordings)
        ratios = [float(each.in_terms_of(own) or 0) if each in chosen else 0 for each in self._quantities.wordings]
        sizes = self._sizes * np.array(ratios)[self._quantities.place]
        return float(np.log(np.median(np.repeat(sizes, self._cells.counts * (sizes > 0))))) if any(ratios) else np.inf

    def _codes(self) -> list[Wording]:
        """The wordings that here name a layout (1K), a flat (12B) or a model (R8), since no figure is an amount's."""
        is_amount = self._sizes % 1 > 0
        is_amount |= (self._sizes >= 100) & self._quantities.whose(lambda each: str(each.unit) == "K")
        is_amount |= (self._sizes >= 1000) & self._quantities.whose(lambda each: each.currency)
        if (is_amount & self._quantities.whose(lambda each: each.may_be_code)).any():
            return []
        is_priced = any(each.is_money and each.power for each in self._uses)
        return [each for each in self._uses if each.may_be_code and not is_priced]

    def _of_commonest_kind(self, worded: list[Wording]) -> list[Wording]:
        """The wordings that measure what most do. A few cells may give a column a currency, but most a measure."""
        alike = self._commonest(worded, lambda each: each.measure)
        priced = self._commonest([each for each in alike if each.currency], lambda each: each.currency)
        alike = [each for each in alike if not each.currency or each in priced]
        if not alike or priced or alike[0].measure <= {"%"}:
            return alike
        has_one_number = self._quantities.whose({*alike}.__contains__).sum() == 1
        are_labels = has_one_number and len(alike) < len(worded)  # 1 Yes and 2 No
        return [] if are_labels or self._count(alike) <= self._count(self._bare) else alike

    @property
    def _bare(self) -> list[Wording]:
        return [each for each in self._uses if not each.unit.parts and not each.word]

    def _with_commonest_unit(self, schema: ColumnSchema, alike: list[Wording]) -> ColumnSchema:
        """The schema with the commonest spelling of the commonest period, size and magnitude."""
        bare = self._bare
        timed = [each for each in alike if each.period]
        untimed = [each for each in alike if not each.period]
        is_timed = self._count(timed) > self._count(untimed + bare)
        chosen = self._commonest(timed, lambda each: each.period) if is_timed else untimed
        chosen = self._commonest(chosen, lambda each: each.size)
        ones = replace((chosen or alike)[0], unit=Unit(max(each.currency for each in alike)), power=0)
        if bare and len({each.power for each in chosen} | {0}) > 1:
            # Bare numbers are in the magnitude that puts them level with the rest: 950 beside 1.2K is just that.
            options = chosen if ones.measure or ones.period else [*chosen, ones]
            best = min(options, key=lambda own: (abs(self._level(bare, own) - self._level(chosen, own)), own.power))
            chosen = [each for each in chosen if each.power == best.power]
        chosen = self._commonest(chosen, lambda each: each.power)
        chosen = self._commonest([each for each in chosen if each.currency] or chosen, lambda each: each.unit)
        own = chosen[0] if chosen else replace(ones, period="")
        if timed and (unsaid := untimed if is_timed else untimed + bare):
            schema = replace(schema, unsaid_period=self._period_of(unsaid, timed, own))
        return with_unit(schema, own.unit)

    def _period_of(self, unsaid: list[Wording], timed: list[Wording], own: Wording) -> str:
        """The period of the prices that name none, if their level beside the others leaves no doubt."""
        level = self._level(unsaid, own)
        for period in (each for each in IN_A_YEAR if each == "month" or each in {one.period for one in timed}):
            gap = abs(level - self._level(timed, replace(own, period=period)))
            if gap < np.log(_SAME_LEVEL.get(period, _SAME_LEVEL_OTHERWISE)):
                return period
        return UNKNOWN_PERIOD

    def _shared_words(self, measured: Measured) -> tuple[str, ...]:
        """The words that many cells have, after a number or in its place. A unit is none, nor is what all cells say."""
        cells, quantities = self._cells, self._quantities
        is_read: Bools = measured.readings.either
        fewest = max(_FEWEST_CELLS_OF_A_WORD, _LEAST_SHARE_OF_A_WORD * cells.counts.sum())
        counts: Counter[str] = Counter()
        for wording, count in self._uses.items():
            is_unit = wording.size or wording.currency or wording.power
            if "words" in wording.marks and measured.ratio(wording):
                counts[wording.word] += count
            elif not measured.ratio(wording) and (wording.may_be_code or not is_unit) and cells.share(is_read) >= 0.5:
                counts[word_after(wording)] += count
        is_alone = ~is_read & ~quantities.readings.either & ~measured.is_gap & (cells.counts >= fewest)
        counts.update(dict(zip(cells.listed(is_alone), cells.counts[is_alone].tolist(), strict=True)))
        most = cells.counts.sum() - fewest
        shared = [word for word, count in counts.items() if fewest <= count <= most and 0 < len(word) <= _LONGEST_WORD]
        return tuple(sorted(shared, key=lambda word: (-counts[word], word))[:_MOST_WORDS])
