"""A fitted tree: its nodes, and all that is needed to read new rows and to answer for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.measures.information import shares
from gainwood.table.dates import EARLIEST, LATEST
from gainwood.table.numbers import UNITS
from gainwood.table.schema import ColumnSchema
from gainwood.table.text import Label, label_text
from gainwood.tree.dataset import Task
from gainwood.tree.kernels.state import BY_CATEGORY, BY_THRESHOLD
from gainwood.tree.nodes import Nodes, require
from gainwood.tree.outcomes import class_shares, spreads, weighted_votes, winning_classes


@dataclass(frozen=True)
class Feature:
    schema: ColumnSchema
    low: float | None = None  # the training range of a number or a date
    high: float | None = None
    decimals: int = 0  # how finely a person would type a value

    @property
    def name(self) -> str:
        return self.schema.name


@dataclass(frozen=True, eq=False)
class Tree:
    """Fitting, loading and importing all come through this constructor, which refuses what kernels can't walk."""

    nodes: Nodes
    features: tuple[Feature, ...]
    target: ColumnSchema
    positive: tuple[Label, ...] | None = None
    missing_values: tuple[str, ...] = ()
    class_weights: Floats | None = None
    interval_scale: float | None = None

    def __post_init__(self) -> None:
        nodes, schemas = self.nodes, [feature.schema for feature in self.features]
        require(len({schema.name for schema in schemas}) == len(schemas) < 2**15, "features with distinct names")
        require(nodes.feature < len(schemas), "splits on listed features")
        for schema in (*schemas, self.target):
            require(len(schema.codes) == len(schema.categories), "distinct categories")
            require(schema.unit is None or schema.unit in list(UNITS), "known units")
            require(schema.type == "categorical" or not schema.categories, "categories only in categorical columns")
        for feature in self.features:
            require(0 <= feature.decimals < 330, "a number of decimals that a float can have")
            if feature.schema.type != "categorical" and (feature.low, feature.high) != (None, None):
                require(feature.low is not None and feature.high is not None and feature.low <= feature.high, "ranges")
            if feature.schema.type == "date":
                require(all(EARLIEST <= (end or 0) <= LATEST + 1 for end in (feature.low, feature.high)), "real dates")
        types = np.array([schema.type for schema in schemas] + ["leaf"])[nodes.feature]
        require(types[nodes.kind == BY_CATEGORY] == "categorical", "sets of categories only on categorical features")
        require(types[nodes.kind == BY_THRESHOLD] != "categorical", "thresholds only on numbers and dates")
        dates = nodes.threshold[types == "date"]
        require((dates >= EARLIEST) & (dates <= LATEST), "real dates")
        levels = np.array([len(schema.categories) for schema in schemas])
        require((nodes.codes >= 0) & (nodes.codes < levels[nodes.feature[nodes.code_owners]]), "known categories")
        require(nodes.values.ndim == 2 and nodes.values.shape[1] == max(len(self.classes), 1), "a value for each class")
        require(bool(self.classes) or self.target.type == "numeric", "a target of classes or numbers")
        if self.classes:
            require((nodes.values >= 0).all() and nodes.values.sum(axis=1).min() > 0, "counts of zero or more")
        if self.class_weights is not None:
            require(len(self.class_weights) == len(self.classes) > 0, "a weight for each class")
            require(self.class_weights > 0, "class weights above zero")

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.target.categories if self.positive is None else (False, True)

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @cached_property
    def class_names(self) -> list[str]:
        return [label_text(label) for label in self.classes]

    @cached_property
    def winners(self) -> Ints:
        return winning_classes(self.nodes, self.class_weights)

    @cached_property
    def shares(self) -> Floats:
        return class_shares(self.nodes.values)

    @cached_property
    def spreads(self) -> Floats:
        return spreads(self.nodes)

    def prediction(self, node: int) -> Label:
        return self.classes[self.winners[node]] if self.classes else float(self.nodes.values[node, 0])

    def probabilities(self, node: int) -> dict[str, float] | None:
        return dict(zip(self.class_names, self.shares[node].tolist(), strict=True)) if self.classes else None

    def counts(self, node: int) -> dict[str, float] | None:
        return dict(zip(self.class_names, self.nodes.values[node].tolist(), strict=True)) if self.classes else None

    def importances(self) -> Floats:
        """Each feature's share of the impurity that the splits remove."""
        nodes, splits = self.nodes, self.nodes.splits
        weight = weighted_votes(nodes, self.class_weights).sum(axis=1) if self.classes else nodes.weight
        mass = weight / weight[0] * nodes.impurity
        gains = np.maximum(mass[splits] - mass[splits + 1] - mass[nodes.right[splits]], 0)
        totals = np.bincount(nodes.feature[splits], gains, len(self.features)).astype(float)
        return shares(totals)
