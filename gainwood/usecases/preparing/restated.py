"""Numbers in a text that restate the target, as the rent in an advert's title does. Nothing is learned from them."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.arrays import Floats
from gainwood.errors import quote
from gainwood.table.parts.finding import LONGEST_SAMPLE_CELL, SAMPLE_CELLS
from gainwood.table.parts.patterns import Part, extract
from gainwood.table.parts.words import Mention, mentions, tokens
from gainwood.table.table import Table
from gainwood.usecases.preparing.parts import holds_text
from gainwood.usecases.preparing.rows import Cases

_FEWEST_MENTIONS = 10  # fewer could agree by chance
_ROUNDING = (0.005, 0.05)  # the least and most by which a restated amount may be off: 1,234 as 1,230, or as 1.2k
_MOST_DIGITS = 15  # that a float holds

_Stated = list[tuple[int, Mention]]  # numbers, each with the position of its text


def restating(table: Table, target: str, columns: Iterable[str], parts: list[str], cases: Cases) -> set[str]:
    """Those of these columns whose text restates the target, and those of their parts that carry it. It warns."""
    if table.columns[target].schema.type != "numeric":
        return set()
    leaks = set()
    for name in (name for name in columns if holds_text(table, name)):
        texts, amounts = _sample(table, name, table.columns[target].values, cases)
        if stated := _restatements(texts, amounts):
            own = (table.parts[part] for part in parts if table.parts[part].column == name)
            leaks |= {name, *(part.name for part in own if _carries(part, texts, stated))}
            cause = f"A number in {quote(name)} restates {quote(target)}, as in {quote(texts[stated[0][0]])}."
            outcome = "No part that holds it is used, and the column as a whole only if you name it in features."
            table.notices.add("possible_leak", f"{cause} {outcome}", name)
    return leaks


def _sample(table: Table, name: str, target: Floats, cases: Cases) -> tuple[list[str], Floats]:
    """Some of a column's texts that have a digit, and their rows' targets, whatever the order of the rows."""
    cells = table.searchable(name)
    has_digit = pc.match_substring_regex(cells.texts, "[0-9]").take(cells.text_of_row).fill_null(False)
    rows = cases.rows[cases.pick(np.asarray(has_digit) & (np.abs(target) > 0))]
    text_of_row = np.asarray(cells.text_of_row.take(rows))
    order = np.lexsort((target[rows], np.asarray(pc.rank(cells.texts))[text_of_row]))
    chosen = order[:: len(order) // SAMPLE_CELLS + 1]
    texts = cells.texts.take(text_of_row[chosen]).to_pylist()
    return [text[:LONGEST_SAMPLE_CELL] for text in texts], np.abs(target[rows[chosen]])


def _restatements(texts: list[str], amounts: Floats) -> _Stated:
    """The numbers of each wording, such as "£…" or "… Lac", that mostly give their own row's amount and no other's."""
    in_text = {text: mentions(text) for text in set(texts)}
    by_wording: dict[tuple[str, str, int], _Stated] = defaultdict(list)
    for at, text in enumerate(texts):
        for mention in in_text[text]:
            for side, wording in enumerate(mention.sides):
                by_wording[*wording, side].append((at, mention))
    others = np.random.default_rng(0).permutation(amounts)
    found: _Stated = []
    for stated in by_wording.values():
        if len(stated) >= _FEWEST_MENTIONS:
            rows = [at for at, _ in stated]
            digits = np.array([float(re.sub("[.,]", "", each.number)[:_MOST_DIGITS]) for _, each in stated])
            if _share_alike(digits, amounts[rows]) - _share_alike(digits, others[rows]) > 1 / 2:
                found += stated
    return found


def _share_alike(digits: Floats, amounts: Floats) -> float:
    """How many numbers are their amounts but for rounding and a power of ten, which covers k, 万 and Lac alike."""
    positive = np.maximum(digits, 1)
    powers = np.log10(positive) - np.log10(amounts)
    is_alike = np.abs(10 ** (powers - np.round(powers)) - 1) <= np.clip(0.5 / positive, *_ROUNDING)
    return float(np.mean(is_alike & (digits > 0)))


def _carries(part: Part, texts: list[str], stated: _Stated) -> bool:
    """Whether a part mostly holds the number, or is the word after it, which as Lac or Cr tells its size."""
    cells = extract(pa.array(texts), part.pattern).to_pylist()
    holds = [
        each.number.lstrip("0") in [token.lstrip("0") for token in tokens(cell)] or cell == each.after
        for at, each in stated
        if (cell := cells[at])
    ]
    return sum(holds) > len(holds) / 4
