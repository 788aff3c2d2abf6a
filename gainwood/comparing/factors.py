"""How one factor differs between two cards.

Each card numbers its own categories and chooses its own points, so both are asked for their effects on the same cells.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gainwood.comparing.moves import Move
from gainwood.model.factors import MONTHS, Curve, Factor, Seasons
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.words import category_text, value_text
from gainwood.table.cells.dates import DAY
from gainwood.table.schema import ColumnSchema

_MOST_NAMED = 4
_MIDDLES_OF_MONTHS = (15 + 30 * np.arange(12.0)) * DAY


class OnCard(NamedTuple):
    """A factor, with the card that has it."""

    card: ScorecardLeaves
    factor: Factor

    @property
    def schema(self) -> ColumnSchema:
        return self.card.features[self.factor.feature].schema

    @property
    def text(self) -> str:
        """Its figures, on one line."""
        words = self.card.words
        return "; ".join(f"{label}: {words.units.effect_text(effect)}" for label, effect in words.labelled(self.factor))


def factor_moves(old: OnCard, new: OnCard) -> list[Move]:
    """All that could have moved."""
    kinds = {(each.schema.type, each.schema.full_unit, type(each.factor)) for each in (old, new)}
    is_yes_or_no = any(each.schema.is_flag or each.schema.is_one_word for each in (old, new))
    if len(kinds) > 1 or is_yes_or_no:
        return _by_labels(old, new)
    if isinstance(new.factor, Seasons):
        return _grouped(list(MONTHS), *(each.factor.effects(_MIDDLES_OF_MONTHS).tolist() for each in (old, new)))
    missing = Move("no match" if new.schema.part else "missing", old.factor.missing, new.factor.missing)
    if isinstance(new.factor, Curve):
        return [*_at_points(old, new), missing]
    if new.schema.type == "categorical":
        return [*_by_categories(old, new), missing]
    return [*(move for move in _by_labels(old, new) if move.label != missing.label), missing]


def _by_labels(old: OnCard, new: OnCard) -> list[Move]:
    """For any shape: the lines that the two cards print, paired by their words."""
    before, after = (dict(each.card.words.labelled(each.factor)) for each in (old, new))
    return [Move(label, before.get(label), after.get(label)) for label in before | after]


def _at_points(old: OnCard, new: OnCard) -> Iterator[Move]:
    """At the points of either curve, since the largest move is at one of them."""
    before, after = _points(old), _points(new)
    for value in sorted(before | after):
        cell = np.array([value])
        read_off = [float(each.factor.effects(cell)[0]) for each in (old, new)]
        if not math.isclose(*read_off):
            was = before.get(value, old.card.rounded(read_off[0]))
            yield Move(f"at {value_text(new.schema, value)}", was, after.get(value, new.card.rounded(read_off[1])))


def _points(curve: OnCard) -> dict[float, float]:
    assert isinstance(curve.factor, Curve)
    return dict(curve.factor.points)


def _by_categories(old: OnCard, new: OnCard) -> list[Move]:
    """Each category that either card knows, and then any other."""
    labels = list(old.schema.codes | new.schema.codes)

    def effects(each: OnCard) -> list[float]:
        codes = each.schema.codes
        cells = np.array([*(codes.get(label, len(codes)) for label in labels), len(codes)], dtype=float)
        return list(each.factor.effects(cells).tolist())

    (*before, other_before), (*after, other_after) = effects(old), effects(new)
    return [*_grouped(list(map(category_text, labels)), before, after), Move("any other", other_before, other_after)]


def _grouped(labels: list[str], before: list[float], after: list[float]) -> list[Move]:
    """One move for all the labels that went from one effect to another."""
    groups = defaultdict(list)
    for label, *effects in zip(labels, before, after, strict=True):
        groups[tuple(effects)].append(label)
    return [Move(_listed(group), *effects) for effects, group in groups.items()]


def _listed(labels: list[str]) -> str:
    if len(labels) <= _MOST_NAMED + 1:
        return ", ".join(labels)
    return f"{', '.join(labels[:_MOST_NAMED])} and {len(labels) - _MOST_NAMED:,} more"
