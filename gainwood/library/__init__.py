"""The functions that a Python program calls. Each takes the options of its route in the service, by the same names.

A table is a pandas or polars frame, an Arrow table, a dict of columns, a list of rows, or a file's path.
`make reference` writes each call's keyword-only parameters and its "Args:" from the options' declarations.
"""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal

from gainwood.errors import InvalidInput
from gainwood.library.calls import Column, options_among, takes
from gainwood.library.fitted import Tree
from gainwood.storage.document import from_document
from gainwood.table.cells.text import Label
from gainwood.table.source import Source
from gainwood.usecases import fit as fitting
from gainwood.usecases import inequality as inequalities
from gainwood.usecases import inspect as inspecting
from gainwood.usecases import measures
from gainwood.usecases import scan as scanning
from gainwood.usecases.context import LIBRARY
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.inequality import GiniOptions, Inequality
from gainwood.usecases.inspect import Inspection, InspectOptions
from gainwood.usecases.measures import Association, Distribution, MeasuresOptions
from gainwood.usecases.scan.options import ScanOptions
from gainwood.usecases.scan.reply import Scan


@takes(FitOptions)
def fit(
    table: Any,
    target: Column | None = None,
    *,
    numeric: Column | Iterable[Column] | None = None,
    categorical: Column | Iterable[Column] | None = None,
    ordered: Mapping[Any, Iterable[Label]] | None = None,
    missing_values: Label | Iterable[Label] | None = None,
    missing_by_column: Mapping[Any, Iterable[Label]] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    first_data_row: int | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    bad_rows: Literal["refuse", "skip"] | None = None,
    weight: Column | None = None,
    frequency: Column | None = None,
    out_of: Column | None = None,
    exposure: str | None = None,
    parts: Mapping[Any, Mapping[str, Any]] | None = None,
    find_parts: bool | None = None,
    recode: Mapping[Any, Mapping[Any, Label | None]] | None = None,
    cluster: Column | None = None,
    increasing: Column | Iterable[Column] | None = None,
    decreasing: Column | Iterable[Column] | None = None,
    features: Column | Iterable[Column] | None = None,
    ignore: Column | Iterable[Column] | None = None,
    positive: Label | Iterable[Label] | None = None,
    target_min: float | None = None,
    target_max: float | None = None,
    task: Literal["auto", "classification", "regression"] | None = None,
    criterion: Literal["gini", "entropy", "squared_error"] | None = None,
    max_depth: int | None = None,
    min_samples_split: int | None = None,
    min_samples_leaf: int | None = None,
    max_leaf_nodes: int | None = None,
    min_impurity_decrease: float | None = None,
    ccp_alpha: float | None = None,
    category_discount: float | None = None,
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
    leaf_model: Literal["constant", "linear", "scorecard", "auto"] | None = None,
    max_factors: int | None = None,
    max_exceptions: int | None = None,
    link: Literal["auto", "identity", "log"] | None = None,
    estimate: Literal["auto", "mean", "median"] | None = None,
    steps: bool | None = None,
    scale: Mapping[str, Any] | None = None,
    max_terms: int | None = None,
    prune: Literal["auto", "none", "cv", "cv_1se", "compact"] | None = None,
    round_thresholds: bool | None = None,
    folds: int | None = None,
    seed: int | None = None,
    place: str | Iterable[str] | None = None,
    find_place: bool | None = None,
    time: Column | None = None,
    find_clusters: bool | None = None,
    held_out: bool | None = None,
    name: str | None = None,
) -> Tree:
    """Fit a tree that predicts the column `target`. With no other option, its size is chosen by cross-validation.

    Args:
        numeric: Columns to read as numbers.
        categorical: Columns to read as categories, such as district codes.
        ordered: For some columns, their levels, lowest first. A feature is then split only between neighbours.
        missing_values: More cell texts that mean missing, in every column.
        missing_by_column: For some columns, more cell texts that mean missing, such as a code for no answer.
        encoding: A text file's encoding. Default: UTF-8.
        separator: One character, or `tab`. Default: worked out.
        decimal: The decimal mark. Default: worked out for each column.
        header_row: The header's line from 1, or 0 for none.
        first_data_row: The first line of data, from 1. Default: worked out.
        sheet: A sheet's name, or its number from 1.
        date_order: Whether 01/02/2024 has the day or the month first.
        bad_rows: `skip` goes on without a row that has too many cells. In a prediction or an explanation, any row
            that can't be read then gets null, and is listed in `errors`. Default: "refuse".
        weight: A column of weights, zero or more.
        frequency: A column of whole counts: how many cases each row stands for.
        out_of: A column that counts all cases, where the target counts events.
        exposure: A column of how long or how much each row was at risk. Answers are per unit of it.
        parts: New columns by name. Each is what the one group of an RE2 `pattern` matches in a `column`.
        find_parts: Also find parts unaided, such as the ward in an address. Default: only with leaf_model scorecard
            or auto.
        recode: For some columns, cell texts and the value that each stands for. A value of null is missing.
        cluster: A column that says which rows belong together, such as a patient.
        increasing: Columns whose rise never lowers the prediction.
        decreasing: Columns whose rise never raises the prediction.
        target: The column to predict.
        features: The columns to use. Default: all others.
        ignore: Columns to leave out.
        positive: The target becomes true for these values, else false.
        target_min: Rows whose target is below this, in its own unit, are left out.
        target_max: Rows whose target is above this, in its own unit, are left out.
        task: Whether the target holds classes or amounts. `auto` decides from its values. Default: "auto".
        criterion: The impurity. Default: gini for trees, entropy for scans, squared_error for regression.
        max_depth: The most splits on the way from the root to a leaf.
        min_samples_split: The fewest rows, not weight, that a node needs to be split. Default: 2.
        min_samples_leaf: The fewest rows, not weight, in a leaf. Formula trees default to 15. Default: 1.
        max_leaf_nodes: The most leaves, grown best split first. Formula trees default to 16.
        min_impurity_decrease: The least that a split must lower impurity, times its node's share of the weight.
            Default: 0.0.
        ccp_alpha: The price of a leaf in cost-complexity pruning. Default: 0.0.
        category_discount: How many times a categorical split is charged what its levels gain by chance. Default:
            0.0.
        class_weight: `balanced`, or what a miss of each class costs. Steers splits and predictions, not shares.
        leaf_model: `linear` puts a short formula in each leaf, and `scorecard` fits a one-page card; both need an
            amount or two classes. `auto` takes a card or a compact tree, whichever does better on the same folds.
            Default: "constant".
        max_factors: The most columns that have a factor in a scorecard. Default: 12.
        max_exceptions: The most exceptions. With 0, a card is purely additive. Default: 16.
        link: Whether a card's effects on an amount add, or multiply (`log`). `auto` lets folds choose. Default:
            "auto".
        estimate: What a card's amount is. `auto` gives the median for amounts above zero whose total that misses by
            under 10%, as with most prices, and otherwise the mean. Default: "auto".
        steps: Whether a card puts numbers in bands, and not along slopes. Default: False.
        scale: For a card of two classes in whole points, with steps: `points` at `odds` to 1 on the last class, and
            `double` more for twice the odds.
        max_terms: All leaves' formulas draw on one list of at most so many. Default: 10.
        prune: `auto` picks the size by cross-validation, unless a size option is set. `compact` always does, and
            takes the smallest tree that keeps 99% of the best one's gain. Default: "auto".
        round_thresholds: Cut at short decimals, not exact midpoints. Default: only with compact or linear.
        folds: How many folds validate the tree; 0 skips that. Default: 5, or 0 under 50 rows.
        seed: Decides which rows share a fold. Default: 0.
        place: For a scorecard, the columns that say where a row is: a latitude and a longitude, names or codes that
            nest, an address, or several of these. They make one factor.
        find_place: For a scorecard, find the columns of `place` unaided. Default: True.
        time: A column of dates or numbers. Folds are tested on later rows only.
        find_clusters: Whether to find rows that repeat a building, shop or person, and score on new ones. Default:
            True.
        held_out: Whether the fit's reply has each row's held-out prediction. Default: False.
        name: Free text, for people.
    """
    return Tree(fitting.fit(Source.of(table), options_among(FitOptions, locals()), LIBRARY))


def load(path: str | os.PathLike[str]) -> Tree:
    """Read a tree that `save` wrote, or that the service exported."""
    return Tree(fitting.Fit.of(from_document(Path(path).expanduser().read_bytes()), None))


@takes(InspectOptions)
def inspect(
    table: Any,
    *,
    numeric: Column | Iterable[Column] | None = None,
    categorical: Column | Iterable[Column] | None = None,
    ordered: Mapping[Any, Iterable[Label]] | None = None,
    missing_values: Label | Iterable[Label] | None = None,
    missing_by_column: Mapping[Any, Iterable[Label]] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    first_data_row: int | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    bad_rows: Literal["refuse", "skip"] | None = None,
    parts: Mapping[Any, Mapping[str, Any]] | None = None,
    find_parts: bool | None = None,
    recode: Mapping[Any, Mapping[Any, Label | None]] | None = None,
    preview_rows: int | Iterable[int] | None = None,
) -> Inspection:
    """Show how a table is read: its layout, each column's type and range, and its first 20 rows.

    Args:
        numeric: Columns to read as numbers.
        categorical: Columns to read as categories, such as district codes.
        ordered: For some columns, their levels, lowest first. A feature is then split only between neighbours.
        missing_values: More cell texts that mean missing, in every column.
        missing_by_column: For some columns, more cell texts that mean missing, such as a code for no answer.
        encoding: A text file's encoding. Default: UTF-8.
        separator: One character, or `tab`. Default: worked out.
        decimal: The decimal mark. Default: worked out for each column.
        header_row: The header's line from 1, or 0 for none.
        first_data_row: The first line of data, from 1. Default: worked out.
        sheet: A sheet's name, or its number from 1.
        date_order: Whether 01/02/2024 has the day or the month first.
        bad_rows: `skip` goes on without a row that has too many cells. In a prediction or an explanation, any row
            that can't be read then gets null, and is listed in `errors`. Default: "refuse".
        parts: New columns by name. Each is what the one group of an RE2 `pattern` matches in a `column`.
        find_parts: Also find parts unaided, such as the ward in an address. Default: only with leaf_model scorecard
            or auto.
        recode: For some columns, cell texts and the value that each stands for. A value of null is missing.
        preview_rows: The rows to show, counted from 1. Default: the first 20.
    """
    return inspecting.inspect(Source.of(table), options_among(InspectOptions, locals()), LIBRARY)


@takes(ScanOptions)
def scan(
    table: Any,
    target: Column | None = None,
    *,
    numeric: Column | Iterable[Column] | None = None,
    categorical: Column | Iterable[Column] | None = None,
    ordered: Mapping[Any, Iterable[Label]] | None = None,
    missing_values: Label | Iterable[Label] | None = None,
    missing_by_column: Mapping[Any, Iterable[Label]] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    first_data_row: int | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    bad_rows: Literal["refuse", "skip"] | None = None,
    weight: Column | None = None,
    frequency: Column | None = None,
    out_of: Column | None = None,
    exposure: str | None = None,
    parts: Mapping[Any, Mapping[str, Any]] | None = None,
    find_parts: bool | None = None,
    recode: Mapping[Any, Mapping[Any, Label | None]] | None = None,
    cluster: Column | None = None,
    increasing: Column | Iterable[Column] | None = None,
    decreasing: Column | Iterable[Column] | None = None,
    features: Column | Iterable[Column] | None = None,
    ignore: Column | Iterable[Column] | None = None,
    positive: Label | Iterable[Label] | None = None,
    target_min: float | None = None,
    target_max: float | None = None,
    task: Literal["auto", "classification", "regression"] | None = None,
    criterion: Literal["gini", "entropy", "squared_error"] | None = None,
    thresholds: float | str | date | Iterable[float | str | date] | None = None,
    start: float | str | date | None = None,
    stop: float | str | date | None = None,
    step: float | None = None,
    max_candidates: int | None = None,
    bands: int | None = None,
    min_band_share: float | None = None,
    event: Label | None = None,
    band_smoothing: float | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    tree_id: Tree | None = None,
    node_id: int | None = None,
) -> Scan:
    """Find how much each cut of each feature tells about the target. `tree_id` takes the tree itself.

    Args:
        numeric: Columns to read as numbers.
        categorical: Columns to read as categories, such as district codes.
        ordered: For some columns, their levels, lowest first. A feature is then split only between neighbours.
        missing_values: More cell texts that mean missing, in every column.
        missing_by_column: For some columns, more cell texts that mean missing, such as a code for no answer.
        encoding: A text file's encoding. Default: UTF-8.
        separator: One character, or `tab`. Default: worked out.
        decimal: The decimal mark. Default: worked out for each column.
        header_row: The header's line from 1, or 0 for none.
        first_data_row: The first line of data, from 1. Default: worked out.
        sheet: A sheet's name, or its number from 1.
        date_order: Whether 01/02/2024 has the day or the month first.
        bad_rows: `skip` goes on without a row that has too many cells. In a prediction or an explanation, any row
            that can't be read then gets null, and is listed in `errors`. Default: "refuse".
        weight: A column of weights, zero or more.
        frequency: A column of whole counts: how many cases each row stands for.
        out_of: A column that counts all cases, where the target counts events.
        exposure: A column of how long or how much each row was at risk. Answers are per unit of it.
        parts: New columns by name. Each is what the one group of an RE2 `pattern` matches in a `column`.
        find_parts: Also find parts unaided, such as the ward in an address. Default: only with leaf_model scorecard
            or auto.
        recode: For some columns, cell texts and the value that each stands for. A value of null is missing.
        cluster: A column that says which rows belong together, such as a patient.
        increasing: Columns whose rise never lowers the prediction.
        decreasing: Columns whose rise never raises the prediction.
        target: The column to predict.
        features: The columns to use. Default: all others.
        ignore: Columns to leave out.
        positive: The target becomes true for these values, else false.
        target_min: Rows whose target is below this, in its own unit, are left out.
        target_max: Rows whose target is above this, in its own unit, are left out.
        task: Whether the target holds classes or amounts. `auto` decides from its values. Default: "auto".
        criterion: The impurity. Default: gini for trees, entropy for scans, squared_error for regression.
        thresholds: Numbers, or ISO dates, to cut the one feature at. Default: every midpoint.
        start: With `stop` and `step`, thresholds as in Python's range.
        stop: Where the thresholds from `start` end. It is not one of them.
        step: The distance between thresholds from `start`. In days for a date. Default: 1.
        max_candidates: Default thresholds are thinned to this many. Default: 200.
        bands: Also find the best division into at most so many bands.
        min_band_share: The least share of the weight in a band. Default: 0.05.
        event: The class that weights of evidence count against. Default: the last of two.
        band_smoothing: So many cases are added to each class of each band, in weights of evidence. Default: 0.
        resamples: How many resamples to draw, for the best cut's p-value and interval. Default: 0.
        seed: Decides which rows each resample draws. Default: 0.
        tree_id: Scan with this tree's target and options. Over HTTP, its id or alias.
        node_id: Scan only the rows that reach this node of that tree. Default: 0.
    """
    if not isinstance(tree_id, Tree | None):
        raise InvalidInput("invalid_option", "The option tree_id can't be used: give the tree itself, not its id.")
    options = options_among(ScanOptions, locals() | {"tree_id": None})
    return scanning.scan(tree_id.record if tree_id else None, Source.of(table), options, LIBRARY)


@takes(MeasuresOptions)
def measure(
    table: Any = None,
    *,
    numeric: Column | Iterable[Column] | None = None,
    categorical: Column | Iterable[Column] | None = None,
    ordered: Mapping[Any, Iterable[Label]] | None = None,
    missing_values: Label | Iterable[Label] | None = None,
    missing_by_column: Mapping[Any, Iterable[Label]] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    first_data_row: int | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    bad_rows: Literal["refuse", "skip"] | None = None,
    weight: Column | None = None,
    frequency: Column | None = None,
    probability: float | None = None,
    probabilities: float | Iterable[float] | Mapping[Any, float] | None = None,
    counts: float | Iterable[float] | Mapping[Any, float] | None = None,
    joint: Iterable[float] | Iterable[Iterable[float]] | None = None,
    x: Column | None = None,
    y: Column | None = None,
) -> Distribution | Association:
    """Measure the information in one distribution, or shared by two: from numbers, or a table's columns `x` and `y`.

    Args:
        numeric: Columns to read as numbers.
        categorical: Columns to read as categories, such as district codes.
        ordered: For some columns, their levels, lowest first. A feature is then split only between neighbours.
        missing_values: More cell texts that mean missing, in every column.
        missing_by_column: For some columns, more cell texts that mean missing, such as a code for no answer.
        encoding: A text file's encoding. Default: UTF-8.
        separator: One character, or `tab`. Default: worked out.
        decimal: The decimal mark. Default: worked out for each column.
        header_row: The header's line from 1, or 0 for none.
        first_data_row: The first line of data, from 1. Default: worked out.
        sheet: A sheet's name, or its number from 1.
        date_order: Whether 01/02/2024 has the day or the month first.
        bad_rows: `skip` goes on without a row that has too many cells. In a prediction or an explanation, any row
            that can't be read then gets null, and is listed in `errors`. Default: "refuse".
        weight: A column of weights, zero or more.
        frequency: A column of whole counts: how many cases each row stands for.
        probability: One event's probability, read as [p, 1 - p].
        probabilities: Each outcome's probability. They sum to 1.
        counts: How often each outcome occurred.
        joint: Counts or probabilities, X down and Y across.
        x: A column of the table.
        y: A second column, to measure what `x` tells about it.
    """
    return measures.measure(Source.of(table), options_among(MeasuresOptions, locals()), LIBRARY)


@takes(GiniOptions)
def inequality(
    table: Any = None,
    *,
    numeric: Column | Iterable[Column] | None = None,
    categorical: Column | Iterable[Column] | None = None,
    ordered: Mapping[Any, Iterable[Label]] | None = None,
    missing_values: Label | Iterable[Label] | None = None,
    missing_by_column: Mapping[Any, Iterable[Label]] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    first_data_row: int | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    bad_rows: Literal["refuse", "skip"] | None = None,
    weight: Column | None = None,
    frequency: Column | None = None,
    cluster: Column | None = None,
    values: float | None | Iterable[float | None] | None = None,
    weights: float | None | Iterable[float | None] | None = None,
    value: Column | None = None,
    group: Column | None = None,
    allow_negative: bool | None = None,
    lorenz_points: int | None = None,
    level: float | None = None,
    epsilon: float | None = None,
    band_mean: Column | None = None,
    mean: float | None = None,
    poverty_line: float | None = None,
    household_size: Column | None = None,
) -> Inequality:
    """Measure how unequally a total is shared: among `values`, or in a table's column `value`.

    Args:
        numeric: Columns to read as numbers.
        categorical: Columns to read as categories, such as district codes.
        ordered: For some columns, their levels, lowest first. A feature is then split only between neighbours.
        missing_values: More cell texts that mean missing, in every column.
        missing_by_column: For some columns, more cell texts that mean missing, such as a code for no answer.
        encoding: A text file's encoding. Default: UTF-8.
        separator: One character, or `tab`. Default: worked out.
        decimal: The decimal mark. Default: worked out for each column.
        header_row: The header's line from 1, or 0 for none.
        first_data_row: The first line of data, from 1. Default: worked out.
        sheet: A sheet's name, or its number from 1.
        date_order: Whether 01/02/2024 has the day or the month first.
        bad_rows: `skip` goes on without a row that has too many cells. In a prediction or an explanation, any row
            that can't be read then gets null, and is listed in `errors`. Default: "refuse".
        weight: The table's column of sampling weights.
        frequency: A column of whole counts: how many cases each row stands for.
        cluster: A column that says which rows belong together, such as a patient.
        values: Incomes, or any other amounts.
        weights: One weight for each of `values`.
        value: The table's column of amounts, or of bands. Default: its only column.
        group: A column to break the coefficient down by.
        allow_negative: With negative amounts the coefficient can pass 1. Default: False.
        lorenz_points: The most points of the Lorenz curve to return. Default: 101.
        level: The confidence level of the intervals. Default: 0.95.
        epsilon: The aversion to inequality in the Atkinson index. Default: 0.5.
        band_mean: With bands: a column of each band's mean.
        mean: With bands: the mean of all, in the bands' unit.
        poverty_line: An amount. Default: 60% of the median of all rows.
        household_size: A column. Each amount is divided by its square root, and its row weighs so many people.
    """
    options = options_among(GiniOptions, locals())
    return inequalities.inequality(Source.of(table), options, LIBRARY)
