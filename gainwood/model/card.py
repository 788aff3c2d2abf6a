"""A scorecard: a base, one factor for each column that matters, and a few exceptions.

A row's total is the base, plus each factor's effect, plus that of each exception whose node it passes through.
That is a formula in each leaf, so a card answers, ships and is stored as `Formulas`. This is how a reader sees them.
A place, if the card has one, adds its zone's effect to the formula's total.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.model.factors import Curve, Factor, Point, Products, Seasons, with_effects
from gainwood.model.formulas import Term
from gainwood.model.nodes import Nodes, require
from gainwood.model.place import Place
from gainwood.model.point_scale import PointScale
from gainwood.table.schema import ColumnSchema

Estimate: TypeAlias = Literal["mean", "median"]


@dataclass(frozen=True)
class CardException:
    """For the rows that pass through a node: an effect, and perhaps a further line along a feature."""

    node: int
    effect: float
    feature: int | None = None
    points: tuple[Point, ...] = ()  # two, if there is a feature. A missing cell gets nothing from the line

    @property
    def line(self) -> Curve | None:
        return None if self.feature is None else Curve(feature=self.feature, points=self.points)

    def effects(self, cells_of: Callable[[int], Floats]) -> Floats | float:
        """Its effect on each of some rows, if they pass through its node. `cells_of` gives a feature's column."""
        return self.effect + line.effects(cells_of(line.feature)) if (line := self.line) else self.effect

    @property
    def figures(self) -> list[float]:
        """The whole effect at each end of its line, and then that without the line."""
        return [*(self.effect + point.effect for point in self.points), self.effect]

    def with_figures(self, figures: Sequence[float]) -> "CardException":
        rises = [float(f"{figure - figures[-1]:.12g}") for figure in figures]
        return replace(self, effect=figures[-1], points=with_effects(self.points, rises))

    def products(self) -> Products:
        constant, coefficients = self.line.products() if self.line else (0.0, [])
        return Products(constant + self.effect, coefficients)


@dataclass(frozen=True)
class Scorecard:
    base: float
    factors: tuple[Factor, ...]
    exceptions: tuple[CardException, ...]
    estimate: Estimate | None = None  # what an amount is. A card of format 3 doesn't say
    total_multiplier: float | None = None  # for the median: the training rows' true total over that of their answers
    place: Place | None = None
    scale: PointScale | None = None
    earlier_cases: int = 0  # after a refit, the most that its figures were ever estimated from

    @property
    def shapes(self) -> list[Factor]:
        """The factors, and the exceptions' lines."""
        return [*self.factors, *(each.line for each in self.exceptions if each.line)]

    @property
    def has_curves(self) -> bool:
        return any(isinstance(shape, Curve) for shape in self.shapes)

    def check(self, nodes: Nodes, schemas: list[ColumnSchema]) -> None:
        """Refuse a card that doesn't suit the tree."""
        features = [(factor.feature, isinstance(factor, Seasons)) for factor in self.factors]
        require(len(set(features)) == len(features), "each feature in one factor at most")
        for exception in self.exceptions:
            require(0 <= exception.node < len(nodes), "exceptions at its nodes")
            require(len(exception.points) == 2 * (exception.feature is not None), "two points for an exception's line")
        for shape in self.shapes:
            require(0 <= shape.feature < len(schemas), "factors of listed features")
            shape.check(schemas[shape.feature])
        if self.place:
            self.place.check(schemas)
            others = {*(shape.feature for shape in self.shapes), *nodes.tested}
            require(others.isdisjoint(self.place.zoning.features), "no factor or exception on its place's columns")

    def renumbered(self, new_index: Ints) -> "Scorecard":
        """The same card, given each feature's new place among the tree's."""
        factors = (replace(factor, feature=int(new_index[factor.feature])) for factor in self.factors)
        exceptions = (
            each if each.feature is None else replace(each, feature=int(new_index[each.feature]))
            for each in self.exceptions
        )
        place = self.place and replace(self.place, zoning=self.place.zoning.renumbered(new_index))
        return replace(self, factors=tuple(factors), exceptions=tuple(exceptions), place=place)

    def as_formulas(self, nodes: Nodes) -> tuple[tuple[Term, ...], Floats, Floats]:
        """The terms, each node's intercept, and its coefficients (nodes by terms), that give the card's totals.

        Every node has the factors. An exception is added to its node and to all below it.
        """
        everywhere = slice(None)
        parts = [(everywhere, factor.products()) for factor in self.factors]
        for exception in self.exceptions:
            below = slice(exception.node, nodes.last_below(exception.node) + 1)
            parts.append((below, exception.products()))
        terms = tuple(dict.fromkeys(term for _, products in parts for term, _ in products.coefficients))
        intercepts = np.full(len(nodes), self.base)
        coefficients = np.zeros((len(nodes), len(terms)))
        for where, products in parts:
            intercepts[where] += products.constant
            for term, coefficient in products.coefficients:
                coefficients[where, terms.index(term)] += coefficient
        return terms, intercepts + 0.0, coefficients + 0.0
