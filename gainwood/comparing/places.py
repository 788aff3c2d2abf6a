"""How a place differs between two cards.

Their zones needn't be the same, so both are asked for their effects on one row in each zone of either.
"""

import numpy as np

from gainwood.arrays import Floats
from gainwood.comparing.moves import Cards, Move
from gainwood.errors import counted
from gainwood.model.leaves import ScorecardLeaves
from gainwood.model.place import Place
from gainwood.model.words import on_one_line
from gainwood.model.zoning import NO_ZONE


def place_text(card: ScorecardLeaves) -> str:
    """A card's place, on one line."""
    place = _place_of(card)
    columns = ", ".join(map(on_one_line, place.columns([feature.schema for feature in card.features])))
    lowest, highest = map(card.words.units.effect_text, (place.zone_effects.min(), place.zone_effects.max()))
    return f"{counted(len(place.zoning), 'zone')} by {columns}, from {lowest} to {highest}"


def place_change(cards: Cards) -> str:
    """It is empty if nothing has changed."""
    old, new = cards.old, cards.new
    if _kind(old) != _kind(new):
        return f"was {place_text(old)}; is now {place_text(new)}"
    moves = {move.label: move for card in (old, new) for move in _moves_in_zones(cards, card)}
    moved = sorted(filter(cards.has_moved, moves.values()), key=lambda move: -move.size)
    of_zones = f"{len(moved):,} of {counted(len(moves), 'zone')} moved. {cards.moves_text(moved)}" if moved else ""
    of_others = cards.moves_text([Move("anywhere else", _place_of(old).other, _place_of(new).other)])
    return "; ".join(filter(None, [of_zones, of_others]))


def _place_of(card: ScorecardLeaves) -> Place:
    assert card.card.place is not None
    return card.card.place


def _kind(card: ScorecardLeaves) -> list[str]:
    """The features that place a row first: the coordinates, or else the widest level."""
    zoning = _place_of(card).zoning
    return [card.features[index].name for index in zoning.coordinates or zoning.levels[:1]]


def _moves_in_zones(cards: Cards, owner: ScorecardLeaves) -> list[Move]:
    """For a row in each zone of one of the cards."""
    cells = _rows_in_zones(owner)
    before, after = (_effects(card, owner, cells).tolist() for card in (cards.old, cards.new))
    return list(map(Move, map(on_one_line, _place_of(owner).names), before, after))


def _rows_in_zones(card: ScorecardLeaves) -> dict[int, Floats]:
    """By feature, the cells of a row for each zone: at its centre, or with its name and those of the zones round it."""
    zoning = _place_of(card).zoning
    cells = np.full((len(zoning), len(zoning.features)), np.nan)
    if zoning.coordinates:
        cells[: zoning.centre_count, :2] = zoning.centres.T
    for zone, (level, parent, code) in enumerate(zoning.named.tolist(), zoning.centre_count):
        if parent != NO_ZONE:
            cells[zone] = cells[parent]
        cells[zone, len(zoning.coordinates) + level] = code
    return dict(zip(zoning.features, cells.T, strict=True))


def _effects(card: ScorecardLeaves, owner: ScorecardLeaves, cells: dict[int, Floats]) -> Floats:
    """What a card's place gives rows whose features and categories are numbered as the `owner` has them."""
    by_name = {owner.features[index].name: index for index in cells}

    def cells_of(feature: int) -> Floats:
        schema = card.features[feature].schema
        if (index := by_name.get(schema.name)) is None:
            return np.full(len(_place_of(owner).zoning), np.nan)
        if schema.type != "categorical":
            return cells[index]
        codes = np.array([*(schema.codes.get(text, np.nan) for text in owner.features[index].schema.codes), np.nan])
        return np.asarray(codes[np.nan_to_num(cells[index], nan=-1).astype(int)])

    return _place_of(card).effects(cells_of)
