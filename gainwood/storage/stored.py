"""The stored format of a tree, field by field. A tree's summary shows some of the same parts.

Every format is for good: a new field needs a default, and none may be renamed or narrowed. These models share no
class with the core, whose own are free to change. The fixtures in `tests/fixtures` hold every release to this.
"""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

_Label = bool | int | float | str
_Index = Annotated[int, Field(ge=-1, lt=2**31)]
_Scheme = Literal["random", "cluster", "time"]
_Form = Literal["minus", "bound", "flag", "remark", "words", "range", "converted", "foreign"]
_Amount = Annotated[float, Field(ge=-1e250, le=1e250)]
_Size = Annotated[float, Field(ge=0, le=1e250)]


class Section(BaseModel):
    """A reader passes over fields that it doesn't know. A section can be made from any object that has its fields."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, from_attributes=True, frozen=True)


class ColumnSchema(Section):
    """How a column's cells map to float64: numbers as they are, dates as seconds since 1970, categories as codes."""

    name: str
    type: Literal["numeric", "categorical", "date"]
    categories: tuple[_Label, ...] = ()
    has_time: bool = False
    has_strays: bool = False
    decimal: Literal[".", ","] | None = None
    unit: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    reading: Literal[1, 2, 3] = Field(1, description="Formats 1 to 3. Which forms were read. Format 4 reads all.")
    markers_are_missing: bool = Field(False, description="Format 4. NA and its like are no categories.")
    unit_prefix: str | None = None
    stray_units: tuple[str, ...] = Field((), description="Other units that training had. Their cells are missing.")
    stray_forms: tuple[_Form, ...] | None = Field(None, description="Format 4. Forms whose cells are missing.")
    unsaid_period: str | None = Field(None, description="Format 4. The period of a price that names none.")
    words: tuple[str, ...] = Field((), description="Format 4. Words that many cells had, with or without a number.")
    wordings: tuple[str, ...] = Field((), description="Format 4. How cells were worded, with # for the number.")
    is_clock: bool = Field(False, description="The numbers are seconds, of a time of day or a duration.")
    missing_values: tuple[str, ...] = Field((), description="Texts that mean missing in this column only.")
    is_ordered: bool = Field(False, description="The categories are levels, lowest first.")
    band_starts: tuple[float, ...] = Field((), description="If the levels are bands of numbers, where each starts.")
    ranks_new_bands: bool = Field(True, description="Formats 2 and 3. It is ignored: a new band always has a rank.")
    recoding: tuple[tuple[str, _Label | None], ...] = Field(
        (), description="Format 3. Cell texts, each with its value."
    )
    part_of: str | None = Field(None, description="Format 3. For a part, the column that it is taken from.")
    pattern: str | None = Field(None, max_length=1000, description="Format 3. The RE2 pattern whose group is the part.")
    is_flag: bool = Field(False, description="Format 4. The part is true where the pattern matches, and else false.")
    merges_spellings: bool = Field(
        False, description="Format 4. Case, accents and hyphens don't tell categories apart."
    )
    other_spellings: tuple[str, ...] = Field((), description="Format 4. Those that training merged into a category.")
    languages: tuple[str, ...] = Field((), description="Format 4. Those that the names of months may be in.")
    last_short_year: int = Field(
        2068, ge=100, le=9999, description="Format 4. The latest year that two digits stand for."
    )
    sent_name: str | None = Field(None, description="The name as the table had it, if that differs. SQL uses it.")


class Histogram(Section):
    """A column's coarse distribution in training."""

    counts: tuple[Annotated[int, Field(ge=0, le=2**53)], ...] = Field(
        description="Cases in each range, or in each listed category and then in the other known ones. "
        "Then those whose value no other case reached or shared, and last the missing."
    )
    cuts: tuple[float, ...] = Field((), description="The highest value in each range but the last.")
    codes: tuple[_Index, ...] = Field((), description="The listed categories, as positions in the column's.")


class Feature(Section):
    """A column, with its training range and how finely a person would type a value."""

    column: ColumnSchema = Field(alias="schema")
    low: float | None = None
    high: float | None = None
    decimals: int = 0
    has_missing: bool = True
    has_two_values: bool = False
    histogram: Histogram | None = None
    importance: _Amount | None = Field(None, ge=0, description="How far answers move when the column is shuffled.")


class StoredScale(Section):
    points: float = Field(ge=-1e6, le=1e6)
    odds: float = Field(ge=1e-6, le=1e6)
    double: float = Field(ge=1, le=1e4)


class Parameters(Section):
    """The options as resolved, with what `auto` chose."""

    criterion: Literal["gini", "entropy", "squared_error"]
    weight: str | None
    positive: list[_Label] | None
    class_weight: Literal["balanced"] | dict[str, float] | None
    missing_values: list[str]
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    ccp_alpha: float
    category_discount: float
    prune: Literal["none", "cv", "cv_1se", "compact"]
    folds: int
    seed: int
    leaf_model: Literal["constant", "linear", "scorecard"] = "constant"
    max_terms: int | None = None
    max_factors: int | None = None
    max_exceptions: int | None = None
    link: Literal["identity", "log"] | None = None
    estimate: Literal["mean", "median"] | None = None
    steps: bool = False
    scale: StoredScale | None = None
    exposure: str | None = None
    round_thresholds: bool = False
    frequency: str | None = None
    out_of: str | None = None
    cluster: str | None = None
    time: str | None = None
    increasing: list[str] = []
    decreasing: list[str] = []


class Excluded(Section):
    """A column that was left out unasked."""

    column: str
    reason: Literal["empty", "identifier"]


class ClassTraining(Section):
    accuracy: float


class ClassScores(Section):
    accuracy: float
    roc_auc: float | None
    brier: float


class ValueScores(Section):
    rmse: float
    r2: float | None


class HeldOutValueScores(ValueScores):
    median_percent_error: float | None = Field(None, description="8.1 means 8.1%. Only if every target is above zero.")


class Ratios(Section):
    """How answers compare with the truth. All but the first need every target above zero (IAAO ratio studies)."""

    total_ratio: float | None = Field(None, description="The answers' total over the truth's.")
    median_ratio: float | None = Field(None, description="The median of answer over truth.")
    cod: float | None = Field(None, description="The ratios' mean distance from their median, in percent of it.")
    prd: float | None = Field(None, description="The mean ratio over `total_ratio`. Above 1, dear rows are too low.")


class Size(Section):
    """The held-out error of the tree with so many leaves."""

    leaves: int
    error: float
    standard_error: float


class KnownValueScores(Ratios, HeldOutValueScores):
    """The scores for further rows of clusters that the model has met."""


_Clusters = Annotated[list[str] | None, Field(description="The columns that tell found clusters apart.")]
_KNOWN = "With found clusters, the scores for further rows of known ones. The others are for new ones."


class ClassValidation(ClassScores):
    folds: int
    baseline: ClassScores
    metric: Literal["brier_plus_error", "balanced_brier_plus_error", "weighted_brier_plus_error", "brier"]
    sizes: list[Size]
    scheme: _Scheme = "random"
    clusters: _Clusters = None
    known: ClassScores | None = Field(None, description=_KNOWN)


class ValueValidation(Ratios, HeldOutValueScores):
    folds: int
    baseline: HeldOutValueScores
    metric: Literal["mse", "mae", "deviance"]
    sizes: list[Size]
    scheme: _Scheme = "random"
    clusters: _Clusters = None
    known: KnownValueScores | None = Field(None, description=_KNOWN)


class NodeArrays(Section):
    """One entry for each node, in pre-order. A left child follows its parent."""

    kind: list[Annotated[int, Field(ge=0, le=3)]] = Field(
        description="0: a leaf. 1: left if value <= threshold. 2: left if among the node's codes. 3: left if present."
    )
    feature: list[_Index] = Field(description="A position in `features`; -1 at a leaf.")
    right: list[_Index] = Field(description="The right child; -1 at a leaf.")
    threshold: list[float] = Field(description="For a date, seconds since 1970 in UTC.")
    missing_left: list[bool]
    code_starts: list[_Index] = Field(description="Node i has codes[code_starts[i]:code_starts[i + 1]].")
    codes: list[_Index] = Field(description="Positions in the feature's categories.")
    rows: list[Annotated[int, Field(ge=0, le=2**53)]]
    weight: list[_Amount]
    impurity: list[_Amount]
    values: list[_Amount] = Field(description="Node after node: its weight in each class, or its mean.")
    held: list[_Amount] | None = Field(
        None, description="With directions: each node's answer, in place of its mean or its last class's share."
    )


class StoredTerm(Section):
    """A number made from one cell. `value`: the cell, or `fill`, held within `low` and `high`.

    The others are 1 or 0. `above` is 1 for a cell above `fill`.
    """

    feature: _Index = Field(description="A position in `features`.")
    kind: Literal["value", "in", "is_missing", "in_months", "above"]
    codes: tuple[_Index, ...] = Field(description="For `in`: positions in the feature's categories. Months are from 1.")
    low: float
    high: float
    fill: float


class FormulaArrays(Section):
    """The terms, and one entry for each node. Only `errors` is filled in at splits."""

    terms: list[StoredTerm]
    intercepts: list[float]
    coefficients: list[float] = Field(description="Node after node: one for each term.")
    low: list[_Amount] = Field(description="For regression, a leaf's prediction is held within `low` and `high`.")
    high: list[_Amount]
    term_means: list[float] = Field(description="Node after node: each term's mean over the leaf's training rows.")
    errors: list[_Amount] = Field(description="The mean squared error on the node's training rows.")
    term_gains: list[_Amount] = Field(description="For each term, the impurity that it removes.")
    link: Literal["identity", "logit", "log"] | None = Field(
        None, description="Default: logit for classes, else identity."
    )
    attribution: Literal["path", "shapley"] = Field(
        "shapley", description="Formats 2 and 3. It is ignored: contributions are always Shapley values."
    )
    drops_noise: bool = Field(False, description="Whether each sum is rounded to about 13 digits.")


class StoredFactor(Section):
    """One feature's effect on a scorecard: straight between `points`, by `bands`, or by `tiers`."""

    feature: _Index
    points: tuple[tuple[float, _Amount], ...] = Field((), description="Each is a value and its effect.")
    tiers: tuple[tuple[tuple[_Index, ...], _Amount, int], ...] = Field(
        (), description="Each is codes, effect and rows."
    )
    months: tuple[tuple[tuple[_Index, ...], _Amount, int], ...] = Field(
        (), description="Format 4. Tiers of a date's months of the year, from 1."
    )
    cuts: tuple[float, ...] = Field((), description="Format 4. The highest value in each band but the last.")
    bands: tuple[_Amount, ...] = Field((), description="Format 4. Each band's effect.")
    other: _Amount = 0
    missing: _Amount
    stability: float | None
    is_pinned: bool = Field(False, description="Format 4. No refit moves its figures.")


class StoredException(Section):
    """What is added for the rows that pass through a node."""

    node: _Index
    effect: _Amount
    feature: _Index | None
    points: tuple[tuple[float, _Amount], ...]


class StoredZone(Section):
    """It has either a centre, or a name at one of its place's levels."""

    name: str
    effect: _Amount
    rows: int = Field(ge=0, le=2**53)
    centre: tuple[_Amount, _Amount] | None = Field(None, description="Its latitude and longitude.")
    named: tuple[_Index, _Index, _Index] | None = Field(
        None, description="A position in `levels`, the zone that it lies in or -1, and a position in the categories."
    )


class StoredPlace(Section):
    """An effect that is added to the formulas' total. Zones with centres come first, from south to north."""

    coordinates: tuple[_Index, ...] = Field(
        description="The positions in `features` of latitude and longitude, or none."
    )
    reach: _Size = Field(description="How far from its centre a row may be, in degrees of latitude.")
    levels: tuple[_Index, ...] = Field(description="The positions in `features` of the names, widest first.")
    zones: list[StoredZone]
    other: _Amount
    stands_for: tuple[str, ...]


class StoredScorecard(Section):
    """How a reader sees the formulas, which must be the ones that follow from it."""

    base: _Amount
    factors: list[StoredFactor] = Field(max_length=1000)
    exceptions: list[StoredException] = Field(max_length=1000)
    estimate: Literal["mean", "median"] | None = Field(None, description="Format 4. What an amount is.")
    total_multiplier: _Amount | None = Field(None, description="For the median: what makes many answers add up.")
    place: StoredPlace | None = Field(None, description="Format 4.")
    scale: StoredScale | None = Field(None, description="Format 4.")
    earlier_cases: int = Field(
        0, ge=0, le=2**53, description="Format 4. The most behind a card that it was refitted from."
    )


class StoredErrorScale(Section):
    """(spread / typical_spread)^spread_power × max(answer / least_answer, 1)^answer_power."""

    typical_spread: float = Field(gt=0)
    spread_power: float = Field(ge=0, le=2)
    least_answer: float = Field(gt=0)
    answer_power: float = Field(ge=0, le=2)


class StoredErrorModel(Section):
    """Quantiles of held-out errors over their scale, from which an amount's intervals are read."""

    scale: StoredErrorScale
    centres: tuple[_Amount, ...] = Field(max_length=100, description="The median answer in each band.")
    levels: tuple[float, ...] = Field(max_length=100)
    lows: tuple[tuple[_Amount, ...], ...] = Field(description="Bands by levels.")
    highs: tuple[tuple[_Amount, ...], ...]
    is_never_negative: bool
    least_up_to: tuple[_Amount, ...] = Field((), description="For each level: answers up to this reach the least.")
    greatest_from: tuple[_Amount, ...] = Field((), description="Likewise, answers from this reach the greatest.")
    is_whole: bool = Field(False, description="An end that falls just short of a whole number reaches it.")
    least: _Amount | None = Field(None, description="Format 4. The ends of the target's scale, if it has any.")
    greatest: _Amount | None = None


class StoredDoubt(Section):
    """What a cell unlike training's adds to an interval, in totals or in probability."""

    feature: _Index
    unknown: _Size = Field(description="The standard deviation that an unseen category or a first blank adds.")
    below: tuple[_Size, _Size] = Field(description="How far the ends move down and up, for each unit below the range.")
    above: tuple[_Size, _Size]


class Alternative(Section):
    """How one kind of leaves did on the folds: by the Brier score, the mean absolute error, or the deviance."""

    leaf_model: Literal["constant", "linear", "scorecard"]
    error: float
    leaves: int
    metric: Literal["brier", "mae", "deviance"] | None = Field(None, description="Default: brier, or mae for amounts.")


class StoredRemedy(Section):
    text: str
    options: dict[str, JsonValue]


class StoredWarning(Section):
    code: str
    message: str
    column: str | None = None
    remedies: list[StoredRemedy] = Field([], description="Format 4.")


class TreeDocument(Section):
    format_version: Literal[1, 2, 3, 4] = Field(description="That of the release which wrote the document.")
    id: str
    parent_id: str | None = Field(None, max_length=200, description="Format 4. The card that it was refitted from.")
    created_at: datetime
    name: str | None = Field(max_length=200)
    target: ColumnSchema
    features: list[Feature] = Field(min_length=1)
    class_weights: list[Annotated[float, Field(gt=0)]] | None
    interval_scale: float | None = Field(
        None, ge=0, le=1e250, description="With no `error_model`: the 90% interval, in spreads of a row's leaf."
    )
    error_model: StoredErrorModel | None = None
    doubts: list[StoredDoubt] = Field([], description="Format 4.")
    search_variance: _Size = Field(0, description="Format 4. What a class interval adds to one over its cases.")
    weight_effects: list[Annotated[float, Field(ge=1)]] | None = Field(
        None, description="With sampling weights, what a class interval divides each node's rows by."
    )
    design_effect: float = Field(1, ge=1, description="With clusters, what a class interval divides the rows by.")
    cluster_size: float = Field(1, ge=1, description="With clusters or copies, what drift divides the rows by.")
    parameters: Parameters
    options: dict[str, JsonValue] | None = Field(None, description="As the fit was given them.")
    warnings: list[StoredWarning] = Field([], description="As the fit gave them.")
    excluded: list[Excluded]
    training: ClassTraining | ValueScores
    validation: ClassValidation | ValueValidation | None
    nodes: NodeArrays
    formulas: FormulaArrays | None = Field(None, description="Format 2. Without them, each leaf is a constant.")
    scorecard: StoredScorecard | None = Field(None, description="Format 3.")
    alternatives: list[Alternative] = []
