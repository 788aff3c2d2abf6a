"""The replies' names in OpenAPI. Generated clients take their class names from these, so they are for good."""

from pydantic import BaseModel, Field

from gainwood.exports.nodes import TreeNode
from gainwood.exports.rules import Rule
from gainwood.table.cells.text import Label
from gainwood.usecases.compare import Comparison
from gainwood.usecases.context import Result
from gainwood.usecases.drift import Drift
from gainwood.usecases.explain import Explanations
from gainwood.usecases.fit import FitSummary
from gainwood.usecases.inequality import Inequality
from gainwood.usecases.inspect import Inspection
from gainwood.usecases.measures import Association, Distribution
from gainwood.usecases.preparing.routing import RowError
from gainwood.usecases.scan.reply import Scan


class DistributionReply(Distribution):
    """The information in one distribution."""


class PairReply(Association):
    """The information that two variables share."""


class ScanReply(Scan):
    """Each feature's cuts, with the best feature first."""


class GiniReply(Inequality):
    """How unequally a total is shared."""


class InspectReply(Inspection):
    """How a table is read."""


class FitReply(FitSummary):
    """A new tree's summary."""


class ExplainReply(Explanations):
    """One explanation for each row."""


class DriftReply(Drift):
    """How new rows differ from the training rows."""


class CompareReply(Comparison):
    """What changed from one tree to another."""


class PredictionInterval(BaseModel):
    low: float
    high: float


class PredictReply(Result):
    tree_id: str
    predictions: list[Label | None] = Field(description="Only a row that was skipped has null, here as in each list.")
    probabilities: list[dict[str, float] | None] | None
    leaf_ids: list[int | None]
    scores: list[int | None] | None = Field(None, description="Only from a card with a `scale`: whole points.")
    errors: list[RowError] | None = Field(None, description="Only with `bad_rows=skip`: why each such row was.")
    intervals: list[PredictionInterval | None] | None = Field(None, description="Only with the option `intervals`.")


class NodesReply(BaseModel):
    nodes: list[TreeNode]


class RulesReply(BaseModel):
    rules: list[Rule]
