"""A fitted tree, as a Python program holds it.

`make reference` writes each method's keyword-only parameters and its "Args:" from the options' declarations.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from gainwood.errors import InvalidInput, Unavailable, suggest
from gainwood.exports.dot import Framing, to_dot
from gainwood.exports.image import ImageFormat, render
from gainwood.exports.nodes import TreeNode, to_nodes
from gainwood.exports.report import to_report
from gainwood.exports.rules import Rule, sentences, to_rules
from gainwood.exports.scorecard import Card, to_card, to_card_csv
from gainwood.exports.sql import SqlOptions, to_sql
from gainwood.library.calls import Column, options_among, takes
from gainwood.notices import Notice
from gainwood.storage.document import from_document, to_document
from gainwood.table.cells.text import Label
from gainwood.table.source import Source
from gainwood.table.table import TableSummary
from gainwood.usecases.compare import CompareOptions, Comparison, compare
from gainwood.usecases.context import LIBRARY, Displayed
from gainwood.usecases.display import LONGEST_REPR, clipped
from gainwood.usecases.drift import Drift, DriftOptions, drift
from gainwood.usecases.evaluate import ClassEvaluation, EvaluateOptions, ValueEvaluation, evaluate
from gainwood.usecases.explain import ExplainOptions, Explanations, explain
from gainwood.usecases.fit import Fit
from gainwood.usecases.predict import Predictions, PredictOptions, predict
from gainwood.usecases.refit import refit
from gainwood.usecases.refit.options import RefitOptions

_MOST_NODES_IN_NOTEBOOK = 63


class Scorecard(Displayed, Card):
    """What `Tree.scorecard` returns."""


class Tree:
    """What `gainwood.fit` and `gainwood.load` return. It prints as its rules, and draws itself in a notebook."""

    def __init__(self, fit: Fit) -> None:
        self.record = fit.record
        self.summary = fit.summary

    @property
    def warnings(self) -> list[Notice]:
        """Those that the fit gave."""
        return self.summary.warnings

    @takes(PredictOptions)
    def predict(
        self,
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
        level: float | None = None,
        probabilities: bool | None = None,
        intervals: bool | None = None,
    ) -> Predictions:
        """Answer for each row, as the arrays `predictions`, `probabilities`, `leaf_ids` and `intervals`.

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
            level: The share of rows that intervals should cover. Default: 0.9.
            probabilities: Whether to return each class's probability. Default: True.
            intervals: Whether to return an interval of each value, or of the predicted class's probability. Default:
                False.
        """
        parsed = options_among(PredictOptions, locals())
        return predict(self.record.tree, Source.of(table), parsed, LIBRARY)

    @takes(ExplainOptions)
    def explain(
        self,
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
        level: float | None = None,
        desired: Label | None = None,
        min_probability: float | None = None,
        desired_min: float | None = None,
        desired_max: float | None = None,
        locked: str | Iterable[str] | None = None,
        toward: Label | None = None,
        working: bool | None = None,
    ) -> Explanations:
        """Say why each row gets its prediction, how sure that is, and what would change it.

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
            level: The share of rows that intervals should cover. Default: 0.9.
            desired: A class: ask what changes would give it.
            min_probability: With `desired`: aim at this probability of it or more, whatever is predicted.
            desired_min: Regression: ask what changes would give at least this.
            desired_max: Regression: ask what changes would give at most this.
            locked: Features that no change may touch.
            toward: For a scorecard, the class that `reasons` push toward. Default: each row's predicted class.
            working: For a scorecard, whether to add each row's sum, step by step, as printed. Default: False.
        """
        return explain(self.record, Source.of(table), options_among(ExplainOptions, locals()), LIBRARY)

    @takes(EvaluateOptions)
    def evaluate(
        self,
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
        weight: Column | None = None,
        frequency: Column | None = None,
        out_of: Column | None = None,
        exposure: str | None = None,
        group: Column | None = None,
        cutoff: float | None = None,
    ) -> ClassEvaluation | ValueEvaluation:
        """Score the tree on labelled rows, beside a one-leaf baseline.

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
            group: A column to break the scores down by.
            cutoff: A probability of the last class. Rows at or above it count as selected.
        """
        return evaluate(self.record, Source.of(table), options_among(EvaluateOptions, locals()), LIBRARY)

    @takes(DriftOptions)
    def drift(
        self,
        table: Any,
        *,
        cluster: Column | None = None,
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
        frequency: Column | None = None,
    ) -> Drift:
        """Say which features of new rows have moved from training, beyond chance. Labels are not needed.

        Args:
            cluster: A column that says which rows belong together, such as a patient.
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
            frequency: A column of whole counts: how many cases each row stands for.
        """
        return drift(self.record, Source.of(table), options_among(DriftOptions, locals()), LIBRARY)

    @takes(RefitOptions)
    def refit(
        self,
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
        weight: Column | None = None,
        frequency: Column | None = None,
        out_of: Column | None = None,
        exposure: str | None = None,
        increasing: Column | Iterable[Column] | None = None,
        decreasing: Column | Iterable[Column] | None = None,
        drop: str | Iterable[str] | None = None,
        redo: str | Iterable[str] | None = None,
        pin: Mapping[Any, Mapping[str, Any]] | None = None,
        keep_figures: bool | None = None,
        held_out: bool | None = None,
        name: str | None = None,
    ) -> "Tree":
        """Make a new scorecard from this one: on new rows, or with a factor dropped, redone or pinned.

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
            increasing: Columns whose rise never lowers the prediction.
            decreasing: Columns whose rise never raises the prediction.
            drop: Factors to take out, with any exception that uses them.
            redo: Factors whose shape is chosen again. A column that has none is added.
            pin: For some features, their `points`, `steps` or `tiers`, and `other` and `missing`, as the scorecard
                gives them. They are used exactly, in later refits too.
            keep_figures: Whether all other factors keep their figures, and only the base moves. Default: False.
            held_out: Whether the fit's reply has each row's held-out prediction. Default: False.
            name: Free text, for people.
        """
        return Tree(refit(self.record, Source.of(table), options_among(RefitOptions, locals()), LIBRARY))

    @takes(CompareOptions)
    def compare(
        self,
        other: "Tree",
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
    ) -> Comparison:
        """Say what changed from the `other` tree to this one, and with a table, whose answers move.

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
            other: The model that changes are counted from. Over HTTP its id or alias, and in a command its file.
        """
        if not isinstance(other, Tree):
            raise InvalidInput("invalid_option", "The option other can't be used: give the tree itself, not its id.")
        options = options_among(CompareOptions, locals() | {"other": other.record.id})
        return compare(self.record, other.record, Source.of(table), options, LIBRARY)

    def rules(self) -> list[Rule]:
        """One rule for each leaf."""
        return to_rules(self.record.tree, LIBRARY.limits)

    def nodes(self) -> list[TreeNode]:
        """Every node in pre-order, each with the condition that leads into it."""
        return to_nodes(self.record.tree, LIBRARY.limits)

    def scorecard(self) -> Scorecard:
        """A scorecard's base, factors and exceptions, as figures."""
        return Scorecard(**dict(to_card(self.record.tree)))

    def scorecard_csv(self) -> bytes:
        """A scorecard as CSV, with every category."""
        return to_card_csv(self.record.tree)

    @takes(SqlOptions)
    def sql(
        self,
        *,
        output: Literal["prediction", "leaf_id", "probability", "score"] | None = None,
        class_: Label | None = None,
        dialect: Literal["postgresql", "sqlite", "duckdb", "mysql", "spark", "bigquery", "snowflake"] | None = None,
        table: str | None = None,
        raw: bool | None = None,
    ) -> str:
        """One expression that gives the tree's answers in a database.

        Args:
            output: What the expression gives. Default: "prediction".
            class_: The class whose probability is given. By default, the last.
            dialect: The database. Parts and units need it.
            table: The table's name or alias, to qualify each column.
            raw: Take the columns as they were sent. If false, take clean numbers and ready-made parts. Default: True.
        """
        return to_sql(self.record.tree, options_among(SqlOptions, locals()))

    def onnx(self) -> bytes:
        """The bytes of an ONNX model that gives the tree's predictions."""
        from gainwood.exports.onnx import to_onnx  # slow to import, and seldom needed

        return to_onnx(self.record.tree)

    @takes(Framing)
    def dot(
        self,
        *,
        max_depth: int | None = None,
        highlight: int | None = None,
        reveal: int | None = None,
        only_place: bool | None = None,
    ) -> str:
        """The picture as Graphviz source.

        Args:
            max_depth: Draw no deeper than this.
            highlight: A node whose path is marked.
            reveal: A node to draw however deep, with its path and children.
            only_place: Draw only a scorecard's place: its map, or its ranking of names. Default: False.
        """
        return to_dot(self.record, options_among(Framing, locals()), LIBRARY.limits)

    @takes(Framing)
    def image(
        self,
        format: ImageFormat = "svg",
        *,
        max_depth: int | None = None,
        highlight: int | None = None,
        reveal: int | None = None,
        only_place: bool | None = None,
    ) -> bytes:
        """The picture, as the bytes of an SVG, PNG or PDF file.

        Args:
            max_depth: Draw no deeper than this.
            highlight: A node whose path is marked.
            reveal: A node to draw however deep, with its path and children.
            only_place: Draw only a scorecard's place: its map, or its ranking of names. Default: False.
        """
        if format not in get_args(ImageFormat):
            remedy = suggest(str(format), get_args(ImageFormat))
            raise InvalidInput("invalid_option", f"The option format can't be used. {remedy}")
        return render(to_dot(self.record, options_among(Framing, locals()), LIBRARY.limits), format)

    def report(self) -> str:
        """One self-contained page of HTML: the data, the model, its scores, its warnings and how it was fitted."""
        return to_report(self.record)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the document that `gainwood.load` and the service's `/trees/import` read."""
        Path(path).expanduser().write_bytes(to_document(self.record))

    def __str__(self) -> str:
        return "\n".join(sentences(self.record.tree))

    def __repr__(self) -> str:
        """The first rules, as many as fit in a short text."""
        if self.record.tree.scorecard:
            return clipped(str(self), LONGEST_REPR)
        lines: list[str] = []
        room = LONGEST_REPR
        for rule in sentences(self.record.tree):
            if lines and len(rule) > room:
                break
            lines.append(clipped(rule, room))
            room -= len(rule) + 1
        if more := self.summary.leaves - len(lines):
            lines.append(f"… and {more:,} more rules, which print(tree) shows.")
        return "\n".join(lines)

    def _repr_svg_(self) -> str | None:
        limits = LIBRARY.limits.model_copy(update={"max_picture_nodes": _MOST_NODES_IN_NOTEBOOK})
        try:
            return render(to_dot(self.record, Framing(), limits), "svg").decode()
        except Unavailable:
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the stored document, which later releases can read, and not the core's arrays."""
        return _unpickle, (to_document(self.record), self.summary.table)


def _unpickle(document: bytes, table: TableSummary | None) -> Tree:
    """Pickles name this function, so it must keep its name and its module."""
    return Tree(Fit.of(from_document(document), table))
