"""Figures that moved from one card to another, and how they are said."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gainwood.errors import counted
from gainwood.model.leaves import ScorecardLeaves

_MOST_SAID = 6


class Move(NamedTuple):
    """What some cells get on each card, with the words for them. A card that has no such line has `None`."""

    label: str
    old: float | None
    new: float | None

    @property
    def size(self) -> float:
        return abs((self.new or 0) - (self.old or 0))


@dataclass(frozen=True)
class Cards:
    """The two that are compared."""

    old: ScorecardLeaves
    new: ScorecardLeaves

    @property
    def share_units(self) -> bool:
        return self.old.family.link.name == self.new.family.link.name

    def has_moved(self, move: Move) -> bool:
        if move.old is None or move.new is None:
            return True
        return move.old != move.new or (bool(move.old) and not self.share_units)

    def moves_text(self, moves: Iterable[Move]) -> str:
        """The largest of those that moved, in their own order. It is empty if none did."""
        moved = list(filter(self.has_moved, moves))
        largest = sorted(range(len(moved)), key=lambda at: -moved[at].size)[:_MOST_SAID]
        texts = [self.move_text(moved[at]) for at in sorted(largest)]
        if smaller := len(moved) - len(largest):
            texts.append(f"and {counted(smaller, 'smaller move')}")
        return "; ".join(texts)

    def move_text(self, move: Move) -> str:
        """Such as `Ely: -16% → -5% (+13%)`. The last figure is what happens to such a row's answer."""
        label, old, new = move
        text = f"{label}: {_figure_text(self.old, old)} → {_figure_text(self.new, new)}"
        return text + self.difference_text(old, new) if old and new is not None else text

    def difference_text(self, old: float, new: float) -> str:
        """The move in brackets. The ratio of two percentages runs on, so it is rounded."""
        if not self.share_units:
            return ""
        difference = self.new.rounded(new - old) if self.new.family.link.name == "log" else new - old
        return f" ({self.new.words.units.effect_text(difference)})" if difference else ""


def _figure_text(card: ScorecardLeaves, effect: float | None) -> str:
    return "none" if effect is None else card.words.units.effect_text(effect)
