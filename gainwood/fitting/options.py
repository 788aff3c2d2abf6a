"""What a fit can be told about the tree itself."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gainwood.limits import Limits
from gainwood.options import Options

_Whole = Annotated[int, Field(lt=2**31)]
_Cost = Annotated[float, Field(gt=0, le=1e100)]


class Scale(BaseModel, extra="forbid", allow_inf_nan=False):
    """A lender's scale of points."""

    points: float = Field(600, ge=-1e6, le=1e6, description="The score at `odds`.")
    odds: float = Field(50, ge=1e-6, le=1e6, description="So many to 1 on the last class.")
    double: float = Field(20, ge=1, le=1e4, description="The points that double the odds.")


class SizeOptions(Options):
    """The size options. With constant leaves, giving any of them switches `prune=auto` off."""

    max_depth: _Whole | None = Field(None, ge=1, description="The most splits on the way from the root to a leaf.")
    min_samples_split: _Whole = Field(
        2, ge=2, description="The fewest rows, not weight, that a node needs to be split."
    )
    min_samples_leaf: _Whole = Field(
        1, ge=1, description="The fewest rows, not weight, in a leaf. Formula trees default to 15."
    )
    max_leaf_nodes: _Whole | None = Field(
        None,
        ge=2,
        description="The most leaves, grown best split first. Formula trees default to 16.",
    )
    min_impurity_decrease: float = Field(
        0.0,
        ge=0,
        le=1e250,
        description="The least that a split must lower impurity, times its node's share of the weight.",
    )
    ccp_alpha: float = Field(0.0, ge=0, le=1e250, description="The price of a leaf in cost-complexity pruning.")
    category_discount: float = Field(
        0.0, ge=0, le=1e6, description="How many times a categorical split is charged what its levels gain by chance."
    )


class Plan(SizeOptions):
    """How a tree is grown, and its size chosen."""

    class_weight: Literal["balanced"] | dict[str, _Cost] | None = Field(
        None,
        description="`balanced`, or what a miss of each class costs. Steers splits and predictions, not shares.",
    )
    leaf_model: Literal["constant", "linear", "scorecard", "auto"] = Field(
        "constant",
        description="`linear` puts a short formula in each leaf, and `scorecard` fits a one-page card; both need an "
        "amount or two classes. `auto` takes a card or a compact tree, whichever does better on the same folds.",
    )
    max_factors: int = Field(12, ge=1, le=30, description="The most columns that have a factor in a scorecard.")
    max_exceptions: int = Field(16, ge=0, le=64, description="The most exceptions. With 0, a card is purely additive.")
    link: Literal["auto", "identity", "log"] = Field(
        "auto", description="Whether a card's effects on an amount add, or multiply (`log`). `auto` lets folds choose."
    )
    estimate: Literal["auto", "mean", "median"] = Field(
        "auto",
        description="What a card's amount is. `auto` gives the median for amounts above zero whose total that misses "
        "by under 10%, as with most prices, and otherwise the mean.",
    )
    steps: bool = Field(False, description="Whether a card puts numbers in bands, and not along slopes.")
    scale: Scale | None = Field(
        None,
        description="For a card of two classes in whole points, with steps: `points` at `odds` to 1 on the last class, "
        "and `double` more for twice the odds.",
    )
    max_terms: int = Field(10, ge=0, le=30, description="All leaves' formulas draw on one list of at most so many.")
    prune: Literal["auto", "none", "cv", "cv_1se", "compact"] = Field(
        "auto",
        description="`auto` picks the size by cross-validation, unless a size option is set. `compact` always does, "
        "and takes the smallest tree that keeps 99% of the best one's gain.",
    )
    round_thresholds: bool | None = Field(
        None, description="Cut at short decimals, not exact midpoints. Default: only with compact or linear."
    )
    folds: _Whole | None = Field(
        None, ge=0, description="How many folds validate the tree; 0 skips that. Default: 5, or 0 under 50 rows."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Decides which rows share a fold.")

    def within(self, limits: Limits) -> "Plan":
        """For a tree with formulas: the plan with a depth and a number of leaves that the limits allow."""
        most_leaves = (limits.nodes_allowed(2) + 1) // 2
        depth = min(self.max_depth or limits.max_tree_depth, limits.max_tree_depth)
        return self.model_copy(
            update={"max_depth": depth, "max_leaf_nodes": min(self.max_leaf_nodes or most_leaves, most_leaves)}
        )
