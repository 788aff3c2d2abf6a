"""Parts that say only whether a cell has a word: taken from its column, or sent as a yes or a no."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gainwood.table.cells.text import Distinct, fold_category
from gainwood.table.parts.patterns import extract
from gainwood.table.raw import RawTable
from gainwood.table.schema import Column, ColumnSchema

_YES = ("true", "1", "1.0", "yes")
_NO = ("false", "0", "0.0", "no")


def as_flag(raw: RawTable, name: str, schema: ColumnSchema) -> Column:
    """A part that was taken from its column: true where its pattern matched, and false in every other row."""
    return Column(schema, np.asarray(pc.is_valid(raw.columns[name]), dtype=float))


def sent_flag(raw: RawTable, name: str, schema: ColumnSchema, cells: Distinct) -> Column:
    """A flag that was sent in place of its column. The word itself is a yes, and a missing cell is a no."""
    assert schema.pattern is not None
    is_word = np.asarray(pc.is_valid(extract(cells.texts, schema.pattern)))
    texts = list(map(fold_category, cells.texts.to_pylist()))
    is_no = np.isin(texts, _NO)
    is_yes = (np.isin(texts, _YES) | is_word) & ~is_no
    column = Column(schema, np.nan_to_num(cells.spread(is_yes.astype(float))))
    if (is_neither := ~is_yes & ~is_no).any():
        complaint = "is neither a yes nor a no. Send true or false, or the column that it is taken from."
        column.error = raw.cell_error("not_yes_or_no", name, cells.first(is_neither), complaint)
    return column


def with_answers_spelled(raw: RawTable, name: str, schema: ColumnSchema) -> RawTable:
    """For a sent part whose categories are one word's spellings: each yes as the commonest, and each no as missing."""
    word = schema.categories[schema.commonest_code]
    if not isinstance(word, str) or not word[:1].isalpha() or name in raw.nested:
        return raw
    answers = dict.fromkeys(_YES, word) | dict.fromkeys(_NO, "") | {fold_category(word): word}
    cells = Distinct.of(raw.columns[name], ())
    texts: list[str] = cells.texts.to_pylist()
    spelled = [text if text in schema.codes else answers.get(fold_category(text), text) for text in texts]
    by_row = pa.array(spelled, pa.string()).take(pa.array(cells.index, mask=cells.index < 0))
    return replace(raw, columns=raw.columns | {name: pa.chunked_array([by_row])})
