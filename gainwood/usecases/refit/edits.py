"""What an owner's `drop`, `redo` and `pin` come to, for one card."""

from dataclasses import dataclass, replace

from gainwood.errors import InvalidInput, quote, suggest
from gainwood.fitting.scorecard.draft import Draft, needed_splits
from gainwood.model.factors import Factor, Seasons
from gainwood.model.tree import Tree
from gainwood.table.cells.text import fold_name
from gainwood.table.table import Table
from gainwood.usecases.refit.options import Pin, RefitOptions


@dataclass(frozen=True)
class Edits:
    """Factors and features go by their names, since the new card numbers its features afresh."""

    dropped: frozenset[str]  # with the parts that are taken from them
    redone: tuple[str, ...]
    pins: dict[str, Pin]
    directions: dict[str, int]  # that are given anew
    retyped: frozenset[str]  # the redone features that are to be read as something else

    @classmethod
    def of(cls, tree: Tree, table: Table, options: RefitOptions) -> "Edits":
        """A feature that is given a direction is redone."""
        names = _Names(tree, table)
        directions = {names.of_any(name, "increasing"): 1 for name in options.increasing}
        directions |= {names.of_any(name, "decreasing"): -1 for name in options.decreasing}
        redone = tuple(dict.fromkeys([*(names.of_any(name, "redo") for name in options.redo), *directions]))
        pins = {names.of_any(name, "pin"): pin for name, pin in options.pin.items()}
        dropped = frozenset(each for name in options.drop for each in names.going_with(name))
        for name in [*pins, *redone]:
            if name in dropped or (name in pins and name in redone):
                detail = f"{quote(name)} is to be changed in two ways. Name it in only one of drop, redo and pin."
                raise InvalidInput("conflicting_options", detail)
        if names.place in {*pins, *directions}:
            raise InvalidInput("invalid_option", f"The {names.place} can be dropped or redone, and no more. Do either.")
        typed = {fold_name(name) for name in (*options.numeric, *options.categorical, *options.ordered)}
        return cls(dropped, redone, pins, directions, frozenset(name for name in redone if fold_name(name) in typed))

    def applied_to(self, tree: Tree) -> Draft:
        """The card without all that is dropped, redone or to be pinned.

        An exception also goes if it uses a feature that is read anew or gets a direction, which it could turn back.
        """
        draft = Draft.of_stored(tree.card_leaves)
        leaving = {*self.dropped, *self.redone, *self.pins}
        barred = {
            at for at, each in enumerate(tree.features) if each.name in {*self.dropped, *self.retyped, *self.directions}
        }

        def stays(factor: Factor) -> bool:
            is_turned_back = isinstance(factor, Seasons) and factor.feature in barred
            return factor.name(tree.features[factor.feature].schema) not in leaving and not is_turned_back

        exceptions = [each for each in draft.card.exceptions if barred.isdisjoint(draft.features_of(each))]
        splits, exceptions = needed_splits(draft.splits, exceptions)
        place = None if tree.place and tree.card_leaves.place_name in leaving else tree.place
        factors = tuple(filter(stays, draft.card.factors))
        card = replace(draft.card, factors=factors, exceptions=tuple(exceptions), place=place)
        return replace(draft, card=card, splits=splits)


class _Names:
    """Finds what an option names, whatever its letter case."""

    def __init__(self, tree: Tree, table: Table) -> None:
        leaves = tree.card_leaves
        self._table = table
        self._schemas = [feature.schema for feature in tree.features]
        self.place = leaves.place_name if tree.place else None
        self._of_place = {self._schemas[at].name for at in leaves.of_place} | {
            *(tree.place.stands_for if tree.place else ())
        }
        used = (self._schemas[at] for at in tree.used if at not in leaves.of_place)
        self._on_card = [factor.name(self._schemas[factor.feature]) for factor in leaves.factors]
        self._on_card += [name for schema in used for name in (schema.name, schema.part_of) if name]
        self._on_card += [self.place] if self.place else []

    def going_with(self, given: str) -> set[str]:
        """Something on the card, with the features that it takes along."""
        name = self._among(self._on_card, given, "drop")
        if name == self.place:
            return {name, *self._of_place}
        return {name, *(schema.name for schema in self._schemas if schema.part_of == name)} - self._of_place

    def of_any(self, given: str, option: str) -> str:
        """A factor, a feature or another column of the table."""
        known = [*self._on_card, *(schema.name for schema in self._schemas), *self._table.names]
        return self._among(known, given, option)

    def _among(self, known: list[str], given: str, option: str) -> str:
        name = given if given in known else next((each for each in known if fold_name(each) == fold_name(given)), given)
        if name != self.place and name in self._of_place:
            cause = (
                f"{quote(name)}, which {option} names, is a part of the card's {self.place}, and where is said once."
            )
            raise InvalidInput("conflicting_options", f"{cause} Drop or redo the {self.place} instead.")
        if name not in known:
            cause = f"The card has no factor {quote(given)}, which {option} names."
            raise InvalidInput("unknown_column", f"{cause} {suggest(given, list(dict.fromkeys(known)))}")
        return name
