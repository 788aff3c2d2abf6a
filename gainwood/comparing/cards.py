"""What was added to a card, removed from it, or changed."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

from gainwood.comparing.factors import OnCard, factor_moves
from gainwood.comparing.moves import Cards
from gainwood.comparing.places import place_change, place_text
from gainwood.model.card import CardException
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.regions import regions_of
from gainwood.model.words import on_one_line

Key = TypeVar("Key")
Part = TypeVar("Part")
Kind = Literal["added", "removed", "changed"]

_VERBS = {"added": "was added", "removed": "was removed", "changed": "changed"}


@dataclass(frozen=True)
class CardChange:
    feature: str | None  # an exception has one only if it runs along a number
    change: Kind
    text: str


@dataclass(frozen=True)
class BaseChange:
    before: float
    after: float
    text: str


class _Exception(NamedTuple):
    """In words."""

    condition: str
    effect: str


def base_change(cards: Cards) -> BaseChange | None:
    old, new = cards.old.card.base, cards.new.card.base
    if old == new and cards.share_units:
        return None
    text = f"{cards.old.words.units.total_text(old)} → {cards.new.words.units.total_text(new)}"
    return BaseChange(old, new, f"The start changed: {text}{cards.difference_text(old, new)}.")


def factor_changes(cards: Cards) -> list[CardChange]:
    """The place, and then the factors, strongest first."""
    old, new = cards.old, cards.new
    old_place, new_place = ({"": card} if card.card.place else {} for card in (old, new))
    of_place = _changes(old_place, new_place, place_text, lambda *_: place_change(cards))
    changes = [((old if kind == "removed" else new).place_name, kind, text) for _, kind, text in of_place]
    changes += _changes(
        _factors(old), _factors(new), lambda factor: factor.text, lambda *both: cards.moves_text(factor_moves(*both))
    )
    return [CardChange(name, kind, f"{on_one_line(name)} {_VERBS[kind]}: {text}.") for name, kind, text in changes]


def exception_changes(cards: Cards) -> list[CardChange]:
    """Two exceptions are one if they hold for the same rows, and run along the same number."""

    def difference(old: _Exception, new: _Exception) -> str:
        return "" if old.effect == new.effect else f"If {new.condition}: {old.effect} → {new.effect}"

    changes = _changes(
        _exceptions(cards.old), _exceptions(cards.new), lambda each: f"If {each.condition}: {each.effect}", difference
    )
    return [CardChange(name, kind, f"An exception {_VERBS[kind]}. {text}.") for (name, _), kind, text in changes]


def _changes(
    old: Mapping[Key, Part], new: Mapping[Key, Part], say: Callable[[Part], str], differ: Callable[[Part, Part], str]
) -> Iterator[tuple[Key, Kind, str]]:
    """`differ` gives an empty text for two parts that are the same."""
    for key, part in new.items():
        if key not in old:
            yield key, "added", say(part)
        elif text := differ(old[key], part):
            yield key, "changed", text
    yield from ((key, "removed", say(part)) for key, part in old.items() if key not in new)


def _factors(card: ScorecardLeaves) -> dict[str, OnCard]:
    return {factor.name(card.features[factor.feature].schema): OnCard(card, factor) for factor in card.factors}


def _exceptions(card: ScorecardLeaves) -> dict[tuple[str | None, Hashable], _Exception]:
    """By the feature that each runs along, and its condition. Some may share both, and are then said together."""
    found: dict[tuple[str | None, Hashable], _Exception] = {}
    for each in card.card.exceptions:
        key = None if each.feature is None else card.features[each.feature].name, _condition(card, each)
        effect = card.words.exception_effect(each)
        effects = f"{found[key].effect}; and {effect}" if key in found else effect
        found[key] = _Exception(card.words.condition(each.node), effects)
    return found


def _condition(card: ScorecardLeaves, exception: CardException) -> Hashable:
    """What a row must have, by names and labels. The words for it may leave some categories out."""
    tests = set()
    for index, region in regions_of(card.nodes, exception.node).items():
        schema = card.features[index].schema
        listed = (region.among or (), region.except_for)
        labels = (frozenset(schema.categories[code] for code in codes) for codes in listed)
        tests.add((schema.name, replace(region, among=None, except_for=frozenset()), *labels))
    return frozenset(tests)
