"""Rows that describe the columns and are no data: labels and units under the header."""

import re
from collections.abc import Sequence

import numpy as np

from gainwood.arrays import Ints
from gainwood.errors import counted, quote_some
from gainwood.table.cells.numbers import UNITS
from gainwood.table.cells.text import fold_name
from gainwood.table.layout.likeness import SAMPLE_ROWS, DataRows
from gainwood.table.layout.repeats import drop_repeated_headers, drop_repeated_labels
from gainwood.table.layout.rows import Row, text_row
from gainwood.table.raw import RawTable

_MOST_LABEL_ROWS = 3
_FEWEST_DATA_ROWS = 2  # to tell labels by, unless a survey tool has marked them
_EVIDENCE_FOR_LABELS = 3
_BRACKETED = r"[(\[].*[)\]]"
_WITH_UNIT_SIGN = rf".{{0,14}}[/°²³{UNITS}].{{0,14}}"
_ABBREVIATION = r"[^\W\d]{1,3}[23]?"
_UNIT_WORD = (
    r"(year|month|week|day|hour|minute|second|count|unit|point|percent|euro|dollar|person|met(re|er)|mile|mmhg)s?"
)
_UNIT = re.compile(f"{_BRACKETED}|{_WITH_UNIT_SIGN}|{_ABBREVIATION}|{_UNIT_WORD}", re.IGNORECASE)
_QUESTION = re.compile(r".*\w\s?[?？:：]", re.DOTALL)
_SURVEY_TOOL_LABEL = re.compile(r'(Open-Ended )?Response|\{"ImportId":.*')
_PLACEHOLDER = re.compile(  # what is written where a value is lacking
    r"tb[acd]|nil|unk(nown)?|yes|x|refused|absent|missing|不明|なし|未定|.*(\bno|\bnot|n't)\b.*", re.IGNORECASE
)


def drop_labels(raw: RawTable, names: list[str], given: Sequence[Row] | None) -> Sequence[Row]:
    """Leave out labels and copies of the header, and return the labels.

    If the caller set `first_data_row`, `given` holds the rows skipped above it, and no more labels are guessed.
    """
    after_repeats = drop_repeated_headers(raw, names)
    if given is not None:
        drop_repeated_labels(raw, given, after_repeats)
        return given
    labels = _drop_label_rows(raw, names, after_repeats)
    drop_repeated_labels(raw, labels, after_repeats - len(labels))
    return labels


def _drop_label_rows(raw: RawTable, names: list[str], after_repeats: Ints) -> list[Row]:
    """Leave out the rows of labels or units at the top, with a warning, and return them.

    The longest run of rows is taken in which no cell fits its column, and whose last row has enough evidence of labels.
    `after_repeats` holds the rows that followed a repeated header. Copies of the labels there don't count as data.
    """
    rows = [text_row(raw, index) for index in range(min(raw.rows, _MOST_LABEL_ROWS + SAMPLE_ROWS))]
    for count in range(min(_MOST_LABEL_ROWS, len(rows) - 1), 0, -1):
        labels = rows[:count]
        is_marked = any(map(_SURVEY_TOOL_LABEL.fullmatch, labels[-1].cells))
        if len(rows) - count < _FEWEST_DATA_ROWS and not is_marked:
            continue
        pasted = {int(start) + offset for start in after_repeats[:SAMPLE_ROWS] for offset in range(count)}
        label_cells = [label.cells for label in labels]
        below = enumerate(rows[count:], count)
        data = DataRows([row for index, row in below if index not in pasted or row.cells not in label_cells])
        if any(map(data.could_include, labels)):
            continue
        if _label_evidence(labels[-1], names, data) >= _EVIDENCE_FOR_LABELS:
            _note_labels(raw, labels, data)
            raw.keep_rows(np.arange(raw.rows) >= count)
            return labels
        if count == 1 and _is_unlike_in_every_cell(labels[0], data):
            message = f"Line {labels[0].line} is unlike the rows below it, but was kept as data."
            raw.notices.add("label_row_kept", f"{message} If it holds labels, set first_data_row to {rows[1].line}.")
    return []


def _label_evidence(row: Row, names: list[str], data: DataRows) -> int:
    """Points for taking a row, none of whose cells fits its column, as labels. `_EVIDENCE_FOR_LABELS` are enough.

    Data too can have a word among numbers, so that alone counts for little:

        height,weight                  height,weight
        cm,kg          6: labels       tall,heavy      2: data
        170,65                         170,65
        182,80                         182,80

    +1  for each distinct word in a column of figures, other than a placeholder such as `unknown`
    +2  for each cell that is worded as a label: a unit, a phrase, a question, or its column's name
    -1  if any other cell holds ordinary text, and then nothing below applies
    +1  if the row has no value in a column that the data always fills
    +1  more, if besides that every filled cell clashes with its column

    A row of dashes that stand for "no unit" is enough by itself.
    """
    words = {at: text for at, text in row.values.items() if not _PLACEHOLDER.fullmatch(text)}
    clashing = data.clashing(row)
    over_figures = {words[at]: at for at in clashing & words.keys()}
    label_like = {at for at in over_figures.values() if _describes_figures(words[at], names[at], data.holds_words(at))}
    label_like |= {at for at in data.novel(row) & words.keys() - clashing if _describes(words[at], names[at])}
    label_like |= {at for at, text in words.items() if _SURVEY_TOOL_LABEL.fullmatch(text)}
    points = len(over_figures) + 2 * len(label_like)
    others = {at: row.values[at] for at in row.values.keys() - clashing - label_like}
    if any(not re.fullmatch(_BRACKETED, text) and not data.is_tick_box(at, text) for at, text in others.items()):
        return points - 1
    if _is_dashes_over_figures(row, data):
        return _EVIDENCE_FOR_LABELS
    lacks_what_data_has = any(map(data.is_full, set(range(len(names))) - row.values.keys()))
    has_no_usable_cell = row.values.keys() == clashing == set(row.filled)
    return points + lacks_what_data_has * (1 + has_no_usable_cell)


def _describes(text: str, name: str) -> bool:
    """Whether a cell is worded as a column's label: it asks something, or has the column's name as a word."""
    repeats_name = len(name) > 2 and f" {fold_name(name)} " in f" {fold_name(text)} "
    return repeats_name or bool(_QUESTION.fullmatch(text))


def _describes_figures(text: str, name: str, has_other_words: bool) -> bool:
    """Whether a cell is worded as the label of a column of figures, which may also be a unit or a phrase."""
    if has_other_words and re.fullmatch(_ABBREVIATION, text):
        return False  # as XL is among the sizes 38, 40 and M
    return _describes(text, name) or bool(_UNIT.fullmatch(text)) or len(text.split()) > 2


def _is_dashes_over_figures(row: Row, data: DataRows) -> bool:
    """Whether the row has `-`, for "no unit", in some columns of figures, and is blank in all the others.

    A row with a dash in every cell is not that, but data whose values are all missing.
    """
    are_dashes = [row.cells[at] == "-" and data.holds_figures(at) for at in row.filled]
    return 0 < len(are_dashes) < len(row.cells) and all(are_dashes)


def _is_unlike_in_every_cell(row: Row, data: DataRows) -> bool:
    return len(set(row.values.values())) > 1 and row.values.keys() <= data.clashing(row) | data.novel(row)


def _note_labels(raw: RawTable, labels: list[Row], data: DataRows) -> None:
    first = labels[0]
    shown = quote_some([cell for cell in first.cells if cell])
    remedy = f"If that is wrong, set first_data_row to {first.line}."
    words = [first.values[at] for at in data.clashing(first)]
    if len(labels) == 1 and (not first.values or any(map(_UNIT.fullmatch, words))):
        raw.notices.add("units_row", f"Line {first.line} holds units ({shown}) and was left out. {remedy}")
    else:
        rows = f"{counted(len(labels), 'row')} of labels, from line {first.line} ({shown})"
        raw.notices.add("label_rows", f"Left out {rows}. {remedy}")
