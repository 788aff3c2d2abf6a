"""Read a table by a stored tree's schema, and find each row's answer."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from gainwood.arrays import Bools
from gainwood.errors import BadCells, InvalidInput, counted, quote, quote_some
from gainwood.limits import Limits
from gainwood.model.answers import Answers
from gainwood.model.tree import Tree
from gainwood.model.unplaced import Unplaced
from gainwood.notices import Notice
from gainwood.table.cells.numbers import DecimalMark
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema
from gainwood.table.source import Source
from gainwood.table.table import Table
from gainwood.threads import parallel_map
from gainwood.usecases.preparing.marks import marks_shown, may_be_ambiguous, read_with_marks

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class RowError:
    """Why a row has no answer."""

    row: int  # from 1
    column: str | None
    code: str
    detail: str


@dataclass(frozen=True)
class Skipped:
    """What `bad_rows=skip` set aside."""

    sent: RawTable  # with every row
    is_answered: Bools  # for each of those
    errors: list[RowError]


@dataclass(frozen=True)
class Routed:
    table: Table  # without any rows that were skipped
    columns: dict[int, Column]  # by feature; those that the table lacks are absent
    answers: Answers
    unplaced: Unplaced | None  # if the tree has a place, and the table has rows
    skipped: Skipped | None = None

    @classmethod
    def of(
        cls, tree: Tree, source: Source, options: ReadOptions, limits: Limits, may_be_empty: bool = True
    ) -> "Routed":
        table = source.read(_with_missing_values(options, tree), limits, may_be_empty)
        _note_blank_rows(table)
        return cls._of_table(tree, table)

    @classmethod
    def row_by_row(cls, tree: Tree, source: Source, options: ReadOptions, limits: Limits) -> "Routed":
        """`of`, for a caller that answers for each row in its place, and can say of some that they couldn't be read.

        With `bad_rows=skip`, the rows that an error is about are set aside, and the rest are read again.
        """
        whole = source.read(_with_missing_values(options, tree), limits, may_be_empty=True, keeps_every_row=True)
        _note_blank_rows(whole)
        if not options.skips_bad_rows:
            return cls._of_table(tree, whole)
        sent = whole.sent
        errors = _long_rows(sent)
        while True:
            is_answered = np.ones(sent.rows, dtype=bool)
            is_answered[list(errors)] = False
            table = Table(sent.of_rows(is_answered), whole.options)
            try:
                routed = cls._of_table(tree, table)
                break
            except InvalidInput as error:
                if error.bad_cells is None or not table.rows:
                    raise
                rows = np.flatnonzero(is_answered)[error.bad_cells.rows].tolist()
                errors |= zip(rows, _row_errors(table.raw, error.code, error.bad_cells), strict=True)
        if errors:
            message = (
                f"No answer for {counted(len(errors), 'row')} that could not be read. {errors[min(errors)].detail}"
            )
            table.notices.add("rows_skipped", message)
        return replace(routed, skipped=Skipped(sent, is_answered, [errors[row] for row in sorted(errors)]))

    @classmethod
    def _of_table(cls, tree: Tree, table: Table) -> "Routed":
        add_parts(table, tree)
        columns = read_features(table, tree, {*tree.used}) if table.rows else {}
        cells = {index: column.values for index, column in columns.items()}
        unplaced = None
        if tree.place and table.rows:
            unplaced = Unplaced.of(tree.place.zoning, cells.__getitem__)
            _note_unknown_names(table, [columns[level] for level in tree.place.zoning.levels], unplaced.unknown)
        return cls(table, columns, tree.answer(cells, table.rows), unplaced)

    @property
    def sent(self) -> RawTable:
        return self.skipped.sent if self.skipped else self.table.sent


def with_gaps(answers: list[Answer], is_answered: Bools | None) -> list[Answer | None]:
    """One entry for each row that was sent, with `None` for those that were skipped."""
    remaining = iter(answers)
    return [*remaining] if is_answered is None else [next(remaining) if has else None for has in is_answered.tolist()]


def _with_missing_values(options: ReadOptions, tree: Tree) -> ReadOptions:
    return options.model_copy(update={"missing_values": [*tree.missing_values, *options.missing_values]})


def _long_rows(raw: RawTable) -> dict[int, RowError]:
    """By row, those that had more cells than the header."""
    errors = {}
    for row in np.flatnonzero(np.isin(raw.lines, list(raw.long_lines))).tolist() if raw.lines is not None else ():
        detail = f"Row {raw.number_of(row)} has more cells than the header. Quote any that holds the separator."
        errors[row] = RowError(raw.number_of(row), None, "row_too_long", detail)
    return errors


def _row_errors(raw: RawTable, code: str, bad: BadCells) -> Iterator[RowError]:
    for row, cell in zip(bad.rows, raw.columns[bad.column].take(bad.rows).to_pylist(), strict=True):
        subject = "the cell" if cell is None else quote(cell)
        yield RowError(
            raw.number_of(int(row)), bad.column, code, f"{raw.place(bad.column, int(row))}: {subject} {bad.complaint}"
        )


def _note_blank_rows(table: Table) -> None:
    """Warn of skipped rows. They are no news in training, but here the answers no longer line up with the file."""
    if lines := table.raw.blank_lines:
        skipped = f"Skipped {counted(len(lines), 'blank row')}, first on line {lines[0]}"
        table.notices.add("blank_rows", f"{skipped}. A blank row gets no answer, so later answers move up.")


def _note_unknown_names(table: Table, levels: list[Column], is_unknown: Bools) -> None:
    """Warn of the rows whose names lead to no zone, in place of each new name: a new street is no news."""
    for column in levels:
        table.notices.discard("unseen_category", column.name)
    if not is_unknown.any():
        return
    first = int(is_unknown.argmax())
    widest = next(column for column in levels if not np.isnan(column.values[first]))
    name = widest.schema.part_of or widest.name
    example = table.raw.columns[table.find(widest.name, "the tree")][first].as_py()
    cause = f"Column {quote(name)} leads to no zone in {counted(int(is_unknown.sum()), 'row')}, as {quote(example)}"
    table.notices.add("unseen_category", f"{cause} does. Such a row gets the effect of anywhere else.", name)


def add_parts(table: Table, tree: Tree) -> None:
    """Take each of the tree's parts out of its column. Where that wasn't sent, the part itself may have been."""
    parts = []
    for schema in (tree.target, *(feature.schema for feature in tree.features)):
        if (part := schema.part) and (column := table.match(part.column)) is not None:
            parts.append(replace(part, column=column))
            if part.name in table.names:
                cause = f"{quote(part.name)} was taken from {quote(column)}, and not from the column of that name."
                table.notices.add("part_replaced", f"{cause} To use that one, leave {quote(column)} out.", part.name)
    table.add_parts(parts)


def read_features(table: Table, tree: Tree, used: Container[int]) -> dict[int, Column]:
    """Each of the tree's features that the table has. One that can't be read is an error only if it is used."""
    all_names = {feature.name for feature in tree.features}
    names = {
        index: name
        for index, feature in enumerate(tree.features)
        if (name := _find(table, feature.schema, all_names, index in used)) is not None
    }

    marks = _marks_in_whole_file(table, tree, {name: tree.features[index].schema for index, name in names.items()})

    def read(index: int) -> Column | InvalidInput:
        name, schema = names[index], tree.features[index].schema
        try:
            column = read_with_marks(table, name, schema, marks[name]) if name in marks else table.read_as(name, schema)
        except InvalidInput as error:
            return error
        return table.fault_of(name, column) or column

    columns = {}
    for index, column in zip(names, parallel_map(read, names, table.rows * len(names)), strict=True):
        if isinstance(column, Column):
            columns[index] = table.accept(names[index], column) if index in used else column
        elif index in used:
            raise column
        else:
            message = f"{column.detail} This tree doesn't test that column, so it was passed over."
            table.notices.add("unreadable_feature", message, tree.features[index].name)
    return columns


def _marks_in_whole_file(table: Table, tree: Tree, schemas: Mapping[str, ColumnSchema]) -> dict[str, set[DecimalMark]]:
    """If the table is a piece of a file: the decimal marks in all of each column that has a number such as 1.250."""
    if (whole := table.raw.whole_file) is None:
        return {}
    numeric = {name: schema for name, schema in schemas.items() if schema.type == "numeric"}
    if not (doubtful := [name for name in numeric if may_be_ambiguous(table, name)]):
        return {}

    def with_parts(raw: RawTable) -> Table:
        piece = Table(raw, table.options)
        add_parts(piece, tree)
        return piece

    if whole.column_marks is None:
        whole.column_marks = marks_shown(map(with_parts, whole.read_again()), numeric)
    return {name: whole.column_marks[name] for name in doubtful}


def _find(table: Table, schema: ColumnSchema, features: Container[str], is_used: bool) -> str | None:
    """The table's name for a feature. Lacking it is an error if the tree uses it, and else a warning."""
    feature = schema.name
    name = table.match(feature)
    if name != feature and name in features:
        name = None  # "Age" can't stand in for "age" when the tree has both
    if name is not None and name not in table.raw.lacking:
        return name
    if not is_used:
        table.notices.extend([absent_feature(feature)])
        return name
    if name is not None:
        lacks = f"Row {table.raw.lacking[name][0] + 1} lacks"
    elif table.names:
        lacks = f"The table has only {quote_some(list(table.sent.columns), 8)}, and lacks"
    else:
        lacks = "Row 1 lacks"
    needed = quote(feature) if schema.part_of is None else f"{quote(schema.part_of)}, or its part {quote(feature)}"
    detail = f'{lacks} the column {needed}, which the tree tests. Add it; send null for "unknown".'
    error = InvalidInput("missing_column", detail)
    complaint = 'was not sent, and the tree tests it. Add it; send null for "unknown".'
    raise error if name is None else error.about(name, table.raw.lacking[name], complaint)


def absent_feature(name: str) -> Notice:
    message = f"Column {quote(name)} was not sent. This tree doesn't test it, but a retrained one may."
    return Notice("absent_feature", message, name)
