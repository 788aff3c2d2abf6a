"""What changed from one tree to another, and whose answers move."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from gainwood.arrays import Floats, Ints
from gainwood.comparing.cards import BaseChange, CardChange, base_change, exception_changes, factor_changes
from gainwood.comparing.moves import Cards
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.limits import Limits
from gainwood.model.answers import Answers
from gainwood.model.families import Task
from gainwood.model.tree import Tree
from gainwood.model.words import on_one_line, percent, rounded
from gainwood.storage.record import TreeRecord
from gainwood.table.cells.text import Label, label_text
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.usecases.context import Context, Result
from gainwood.usecases.preparing.routing import Routed

_LEAST_CHANGE = 0.05  # of an amount
_MOST_LARGEST = 10
_QUANTILES = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)


class CompareOptions(ReadOptions):
    other: str = Field(
        description="The model that changes are counted from. Over HTTP its id or alias, and in a command its file."
    )


@dataclass(frozen=True)
class Spread:
    """Over the rows: the least, five percentiles, the greatest and the mean."""

    min: float
    p5: float
    p25: float
    median: float
    p75: float
    p95: float
    max: float
    mean: float

    @classmethod
    def of(cls, moves: Floats) -> "Spread":
        return cls(*np.append(np.quantile(moves, _QUANTILES), moves.mean()).tolist())


@dataclass(frozen=True)
class RowMove:
    row: int  # from 1
    before: Label
    after: Label
    move: float
    percent_move: float | None


class Comparison(Result):
    tree_id: str
    other_id: str
    task: Task
    base: BaseChange | None = Field(None, description="Null unless both are scorecards, and their bases differ.")
    factors: list[CardChange] | None = Field(None, description="Those that differ. Null unless both are scorecards.")
    exceptions: list[CardChange] | None = None
    rows: int | None = Field(None, description="With a table, as are the fields below: the rows that both answered.")
    changed_share: float | None = Field(None, description="Of the rows whose class differs, or amount moves over 5%.")
    moves: Spread | None = Field(
        None, description="Of the amount, or the last of two classes' probability, or else that of the earlier class."
    )
    percent_moves: Spread | None = Field(None, description="For amounts, if the earlier ones are all above zero.")
    largest: list[RowMove] | None = Field(None, description="Up to ten, by `percent_move` if they have one.")

    def __str__(self) -> str:
        return "\n".join([*self._card_lines(), *self._row_lines()])

    def _card_lines(self) -> list[str]:
        if self.factors is None:
            return []
        of_base = [self.base.text] if self.base else []
        return of_base + [change.text for change in (*self.factors, *(self.exceptions or ()))] or [
            "The cards have the same figures."
        ]

    def _row_lines(self) -> Iterator[str]:
        if self.rows is None or self.changed_share is None or (spread := self.percent_moves or self.moves) is None:
            return

        def said(move: float) -> str:
            return f"{move:+.1f}%" if self.percent_moves else f"{move:+,.4g}" if abs(move) < 1000 else f"{move:+,.0f}"

        changed = "changed class" if self.task == "classification" else f"moved by over {_LEAST_CHANGE:.0%}"
        yield f"Of {counted(self.rows, 'row')}, {percent(self.changed_share)} {changed}."
        move_of = "move in probability" if self.task == "classification" else "move"
        usual = f"from {said(spread.p5)} to {said(spread.p95)}"
        yield f"The median {move_of} is {said(spread.median)}, and nine in ten are {usual}."
        for each in self.largest or ():
            move = each.move if each.percent_move is None else each.percent_move
            yield f"Row {each.row}: {_answer_text(each.before)} → {_answer_text(each.after)} ({said(move)})"


def compare(
    record: TreeRecord, other: TreeRecord, source: Source, options: CompareOptions, context: Context
) -> Comparison:
    """The changes from `other` to `record`: of their figures if both are cards, and of their answers for a table."""
    old, new = other.tree, record.tree
    _check_comparable(old, new)
    result = Comparison(tree_id=record.id, other_id=other.id, task=new.task, warnings=[])
    if old.scorecard and new.scorecard:
        cards = Cards(old.card_leaves, new.card_leaves)
        result.base = base_change(cards)
        result.factors = factor_changes(cards)
        result.exceptions = exception_changes(cards)
        if not source:
            options.refuse(ReadOptions.model_fields, "without a table")
            return result
    elif not source:
        raise InvalidInput("missing_table", "Only two scorecards can be compared without a table. Send some rows.")
    _add_moves(result, old, new, source, options, context.limits)
    return result


def _check_comparable(old: Tree, new: Tree) -> None:
    if _what_it_answers(old) != _what_it_answers(new):
        cause = f"This tree predicts {_answers_text(new)}, and the other {_answers_text(old)}."
        raise InvalidInput("not_comparable", f"{cause} Compare two with the same target.")


def _what_it_answers(tree: Tree) -> tuple[object, ...]:
    unit = None if tree.classes else tree.target.unit_name
    return tree.target.name, unit, tree.exposure, tree.class_names, set(map(label_text, tree.positive or ()))


def _answers_text(tree: Tree) -> str:
    name = quote(tree.target.name)
    if tree.positive:
        return f"whether {name} is {quote_some(tree.positive)}"
    if tree.classes:
        return f"{name} as one of {quote_some(tree.classes, 8)}"
    unit = f" in {quote(tree.target.unit_name)}" if tree.target.unit_name else ""
    return f"{name} as an amount{unit}" + (f" per unit of {quote(tree.exposure)}" if tree.exposure else "")


def _add_moves(result: Comparison, old: Tree, new: Tree, source: Source, options: ReadOptions, limits: Limits) -> None:
    """Fill in the fields about rows."""
    by_new = Routed.row_by_row(new, source, options, limits)
    by_old = Routed.row_by_row(old, Source.of_piece(by_new.sent), options, limits)
    rows, in_old, in_new = np.intersect1d(_answered(by_old), _answered(by_new), return_indices=True)
    if not len(rows):
        raise InvalidInput("no_usable_rows", "The table has no row that both trees can answer. Send at least one.")
    before, after = by_old.answers[in_old], by_new.answers[in_new]
    moves = _moves(before, after, len(new.classes))
    percents = None if new.classes or before.values.min() <= 0 else 100 * moves / before.values
    is_changed = before.winners != after.winners
    if not new.classes:
        is_changed = np.abs(moves) > _LEAST_CHANGE * np.abs(before.values)
    sizes = np.abs(moves if percents is None else percents)

    result.warnings = list(dict.fromkeys([*by_new.table.notices, *by_old.table.notices]))
    result.rows = len(rows)
    result.changed_share = float(is_changed.mean())
    result.moves = Spread.of(moves)
    result.percent_moves = None if percents is None else Spread.of(percents)
    result.largest = [
        RowMove(
            row=int(rows[at]) + 1,
            before=old.prediction(before.lines[at], before.outcomes),
            after=new.prediction(after.lines[at], after.outcomes),
            move=float(moves[at]),
            percent_move=None if percents is None else float(percents[at]),
        )
        for at in np.argsort(-sizes, kind="stable")[:_MOST_LARGEST]
        if sizes[at]
    ]


def _answered(routed: Routed) -> Ints:
    """The rows that have an answer, among all that were sent."""
    return np.flatnonzero(routed.skipped.is_answered) if routed.skipped else np.arange(routed.table.rows)


def _moves(before: Answers, after: Answers, classes: int) -> Floats:
    if classes <= 2:
        return after.last_values - before.last_values
    return np.asarray(after.outcomes.values[after.lines, before.winners] - before.predicted_values)


def _answer_text(answer: Label) -> str:
    return rounded(answer) if isinstance(answer, float) else on_one_line(label_text(answer))
