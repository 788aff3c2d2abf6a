"""A fitted tree: its nodes, and all that is needed to read new rows and to answer for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gainwood.arrays import Floats
from gainwood.errors import InvalidInput
from gainwood.limits import MOST_COLUMNS
from gainwood.measures.information import shares
from gainwood.model.answers import Answers, Outcomes
from gainwood.model.card import Scorecard
from gainwood.model.doubts import Doubt
from gainwood.model.error_model import ErrorModel
from gainwood.model.families import Amounts, Classes, Family, Task
from gainwood.model.features import Feature
from gainwood.model.formulas import Formulas
from gainwood.model.kernels.kinds import BY_CATEGORY, BY_THRESHOLD
from gainwood.model.leaves import ConstantLeaves, FormulaLeaves, LeafModel, ScorecardLeaves
from gainwood.model.links import LINKS
from gainwood.model.nodes import Nodes, require
from gainwood.model.place import Place
from gainwood.model.point_scale import PointScale
from gainwood.table.cells.dates import EARLIEST, LATEST
from gainwood.table.cells.text import Label
from gainwood.table.schema import ColumnSchema

LARGEST_CLASS_WEIGHT = 1e300


@dataclass(frozen=True, eq=False)
class Tree:
    """Fitting, loading and importing all come through this constructor, which refuses what kernels can't walk."""

    nodes: Nodes
    features: tuple[Feature, ...]
    target: ColumnSchema
    positive: tuple[Label, ...] | None = None
    exposure: str | None = None  # the column that each answer is per unit of
    missing_values: tuple[str, ...] = ()
    class_weights: Floats | None = None
    interval_scale: float | None = None  # a stored tree may have this in place of an error model
    error_model: ErrorModel | None = None  # where there is one, it gives an amount's intervals
    doubts: tuple[Doubt, ...] = ()
    search_variance: float = 0.0  # what choosing a formula's shape adds to one over the cases behind a probability
    weight_effects: Floats | None = None  # for each node, how many of its weighted cases tell as much as one (Kish)
    design_effect: float = 1.0  # how many training rows tell as much of a class's share as one independent row
    cluster_size: float = 1.0  # how many training cases came together, as a cluster or as copies
    formulas: Formulas | None = None  # without them, each leaf is a constant
    scorecard: Scorecard | None = None  # the same formulas, if they were made as a card

    def __post_init__(self) -> None:
        schemas = [feature.schema for feature in self.features]
        names = {schema.name for schema in schemas}
        require(len(names) == len(schemas) <= MOST_COLUMNS, "features with distinct names")
        for schema in (*schemas, self.target):
            require(len(schema.codes) == len(schema.categories), "distinct categories")
            require((schema.part_of is None) == (schema.pattern is None), "a column and a pattern for each part")
            require(schema.type == "categorical" or not schema.categories, "categories only in categorical columns")
        self._check_splits(schemas)
        values = self.nodes.values
        require(values.ndim == 2 and values.shape[1] == max(len(self.classes), 1), "a value for each class")
        costs = self.class_weights
        require(costs is None or len(costs) == len(self.classes) > 0, "a weight for each class")
        require(self.exposure is None or not self.classes, "an exposure only for amounts")
        require(self.scorecard is None or self.formulas is not None, "the formulas of its scorecard")
        require(self.scale is None or len(self.classes) == 2, "a scale only for two classes")
        effects = self.weight_effects
        require(effects is None or len(effects) == len(self.nodes), "an effect of weights for each node")
        if self.error_model:
            require(not self.classes, "an error model only for amounts")
            self.error_model.check()
        self.leaf_model.check()
        require({doubt.feature for doubt in self.doubts} <= set(self.used), "doubts only of features that it uses")
        self.family.check(self.nodes)

    def _check_splits(self, schemas: list[ColumnSchema]) -> None:
        """Each split must suit the type of the feature that it tests."""
        nodes = self.nodes
        require(nodes.feature < len(schemas), "splits on listed features")
        # The last entry serves the leaves, whose feature is -1.
        is_categorical = np.array([schema.type == "categorical" for schema in schemas] + [False])[nodes.feature]
        is_date = np.array([schema.type == "date" for schema in schemas] + [False])[nodes.feature]
        require(is_categorical[nodes.kind == BY_CATEGORY], "sets of categories only on categorical features")
        require(~is_categorical[nodes.kind == BY_THRESHOLD], "thresholds only on numbers and dates")
        dates = nodes.threshold[is_date]
        require((dates >= EARLIEST) & (dates <= LATEST), "real dates")
        levels = np.array([len(schema.categories) for schema in schemas])
        require((nodes.codes >= 0) & (nodes.codes < levels[nodes.feature[nodes.code_owners]]), "known categories")

    @cached_property
    def family(self) -> Family:
        """The kind of target."""
        link = self.formulas.link if self.formulas else None
        if self.target.categories or self.positive is not None:
            return Classes(self.target, LINKS[link or "logit"], self.class_weights, self.positive, self.scale)
        return Amounts(
            self.target, LINKS[link or "identity"], spread=self.nodes.impurity[0] ** 0.5, exposure=self.exposure
        )

    @cached_property
    def leaf_model(self) -> LeafModel:
        """The kind of leaves."""
        if self.formulas is None:
            return ConstantLeaves(self.nodes, self.features, self.family)
        if self.scorecard is None:
            return FormulaLeaves(self.nodes, self.features, self.family, self.formulas)
        return ScorecardLeaves(self.nodes, self.features, self.family, self.formulas, self.scorecard)

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """Empty for regression."""
        return self.family.classes

    @property
    def task(self) -> Task:
        return self.family.task

    @property
    def class_names(self) -> list[str]:
        return self.family.class_names

    @property
    def place(self) -> Place | None:
        return self.scorecard.place if self.scorecard else None

    @property
    def scale(self) -> PointScale | None:
        return self.scorecard.scale if self.scorecard else None

    @property
    def card_leaves(self) -> ScorecardLeaves:
        """The leaves of a tree that is known to be a scorecard."""
        assert isinstance(self.leaf_model, ScorecardLeaves)
        return self.leaf_model

    @property
    def used(self) -> list[int]:
        """The features that some row's answer depends on."""
        return self.leaf_model.used

    @property
    def outcomes(self) -> Outcomes:
        """What each node answers for its training rows as a whole."""
        return self.leaf_model.node_outcomes

    def answer(self, columns: Mapping[int, Floats], rows: int) -> Answers:
        """Answer for rows, given at least the `used` features' columns."""
        leaves = self.nodes.find_leaves(columns, rows)
        return self.leaf_model.answer_columns(columns, leaves) if rows else Answers.of_leaves(leaves, self.outcomes)

    def answer_few(self, block: Floats) -> Answers:
        """`answer` with less to set up, given a C-ordered block with one line of values for each `used` feature."""
        return self.leaf_model.answer(block, self.nodes.walk(block))

    def prediction(self, line: int, outcomes: Outcomes | None = None) -> Label:
        """The class or value on a line of some outcomes: by default, a node's."""
        return self.family.prediction(outcomes or self.outcomes, line)

    def by_class(self, figures: Floats) -> dict[str, float] | None:
        """One figure for each class, under the class's name. Regression has none."""
        return self.family.by_class(figures)

    def with_features(self, kept: list[int]) -> "Tree":
        """The same tree with only these features, in rising order. All that it uses must be among them."""
        new_index = np.full(len(self.features) + 1, -1, dtype=self.nodes.feature.dtype)  # the last serves the leaves
        new_index[kept] = np.arange(len(kept))
        return replace(
            self,
            nodes=replace(self.nodes, feature=new_index[self.nodes.feature]),
            features=tuple(self.features[index] for index in kept),
            doubts=tuple(replace(doubt, feature=int(new_index[doubt.feature])) for doubt in self.doubts),
            formulas=self.formulas and self.formulas.renumbered(new_index),
            scorecard=self.scorecard and self.scorecard.renumbered(new_index),
        )

    def check_node(self, node: int | None, option: str) -> None:
        """Refuse an option that names a node which the tree doesn't have."""
        if node is not None and node >= len(self.nodes):
            detail = f"The tree has no node {node}. Set {option} to an id from 0 to {len(self.nodes) - 1}."
            raise InvalidInput("unknown_node", detail)

    def importances(self) -> Floats:
        """Each feature's share: of what was measured by shuffling, or else of the impurity that the tree removes."""
        measured = [feature.importance for feature in self.features]
        return shares(self.leaf_model.feature_gains() if None in measured else np.array(measured))
