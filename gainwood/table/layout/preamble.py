"""Guess where the header is, by telling it from what may stand above it: titles, notes, details and small tables."""

import re
from itertools import dropwhile, pairwise

from gainwood.table.layout.likeness import DataRows
from gainwood.table.layout.rows import Row, commonest_width

_LONGEST_PREAMBLE = 40
_EVIDENCE_FOR_A_PREAMBLE = 3
_WORDS_IN_A_PHRASE = 4
_FULL_STOP = re.compile(r"(?:\w{3}|\d)[.!](?: |$)|。")
_TIMES_LONGER = 4  # a later table is preferred to the first if it is this many times as long


def header_index(rows: list[Row]) -> int:
    """Guess which row is the header: that of the first table, unless a much longer one follows it."""
    first = _first_header_index(rows)
    for index in _indices_after(first, rows):
        if _heads_longer_table(rows[first:index], rows[index], rows[index + 1 :]):
            return index
    return first


def _first_header_index(rows: list[Row]) -> int:
    """The first row that is no title, unless a later one ends a preamble.

    A preamble is what an export writes above its table, such as `Account:,1234`. Its lines have several cells,
    so they look at first like the table's own rows.
    """
    width = _table_width(rows)
    last = len(rows) - 1
    first = next((index for index in range(last) if not _is_title(rows[index], rows[index + 1], width)), last)
    for index in _indices_after(first, rows):
        if rows[index].span >= width and _ends_preamble(rows[first:index], rows[index], DataRows(rows[index + 1 :])):
            return index
    return first


def _indices_after(first: int, rows: list[Row]) -> range:
    """Where a later header could be: not too far down, and with a row under it."""
    return range(first + 1, min(len(rows) - 1, first + _LONGEST_PREAMBLE))


def _table_width(rows: list[Row]) -> int:
    """The usual width of the rows. Notes at the top don't count, since they may outnumber a short table's rows."""
    rest = list(dropwhile(lambda row: row.is_comment or (len(row.filled) == 1 and not row.figures), rows))
    return commonest_width(row.span for row in (rest if len(rest) > 1 else rows))


def _is_title(row: Row, next_row: Row, width: int) -> bool:
    """Whether `row` is a lone cell above a wider table, or a comment that can't be the header."""
    if row.is_comment and (next_row.is_comment or row.span < width):
        return True
    # A lone name after an empty cell heads a column, beside an index that has no name.
    is_header_beside_index = row.span == width == 2
    return len(row.filled) == 1 and width > 1 and not is_header_beside_index


def _ends_preamble(above: list[Row], row: Row, data: DataRows) -> bool:
    """Whether `row` is the real header of `data`, and the rows `above` it are a preamble.

    That takes `_EVIDENCE_FOR_A_PREAMBLE` points: 1 if the row is unlike the data, 1 if a blank line comes before it,
    and up to 2 from the rows above.

        Account:,1234           2, for being narrower than the header
        date,payee,amount       1, for words over columns of figures
        2024-01-05,Rent,900
    """
    if not _could_be_header(row, above[0], data):
        return False
    stands_out = bool(data.without_labels().clashing(row)) or (bool(data.novel(row)) and not data.fitting(row))
    return stands_out + _is_set_apart(row, above[-1]) + _preamble_evidence(above, row, data) >= _EVIDENCE_FOR_A_PREAMBLE


def _heads_longer_table(above: list[Row], row: Row, below: list[Row]) -> bool:
    """Whether the rows `above` are a small table of their own, such as a summary, and `row` heads a much longer one.

    A blank line must part them, and `row` must name two or more columns of figures. A later section of a single table
    can look the same, so `row` must also give those columns new names, or head a full column that is empty above.
    """
    if not _is_set_apart(row, above[-1]) or not any(other.figures for other in above[1:]):
        return False
    needed = _TIMES_LONGER * len(above)
    has_gap = any(_is_set_apart(later, earlier) for earlier, later in pairwise(below[:needed]))
    if len(below) < needed or has_gap:
        return False
    data = DataRows(below).without_labels()
    figure_columns = data.clashing(row)
    if len(figure_columns) < 2 or row.is_comment or not data.could_be_named_by(row):
        return False
    has_other_names = all(row.values[at] != other.values.get(at) for other in above for at in figure_columns)
    filled_above = {at for other in above for at in other.filled}
    has_other_columns = any(data.is_full(at) for at in set(range(row.span)) - filled_above)
    return has_other_names or has_other_columns


def _is_set_apart(row: Row, previous: Row) -> bool:
    """Whether a blank line stands between them."""
    return row.line > previous.last_line + 1


def _could_be_header(row: Row, top: Row, data: DataRows) -> bool:
    """Whether `row` could hold the names of `data`'s columns, where `top` is the first guess at the header.

    It can't if it is blank over a used column, other than the first, that `top` names. It is then a row of labels:

        id,name,height    top
        no.,,cm           row, which has no name for the second column
        1,Ann,170
    """
    if row.values == top.values:
        return False  # the header, pasted in again
    left_to_top = set(top.filled) - set(row.filled) - {0}
    return data.could_be_named_by(row) and not row.is_comment and not any(map(data.is_used, left_to_top))


def _preamble_evidence(above: list[Row], header: Row, data: DataRows) -> int:
    """From 0 to 2 points, for how unlikely the rows `above` a proposed `header` are to be the table's own start.

        Account:,1234          2        Account,1234       1        name,age       0
        date,payee,amount               payee,amount                first,years
        2024-01-05,Rent,900             Rent,900                    Ann,34

    The first rule that applies decides:

    2  Each row is a comment, or is narrower than the header, or is prose above a header that is not.
    2  Each is narrower, or opens like `Key:`. If there is only one such row, 1.
    0  A row has more than two cells, so they are not keys and values.
    1  There is one row, and it has a figure or the header has one cell. Any other single row gives 0.
    1  The rows are not a header with data: one after the first lacks a figure where the table has them. Otherwise 0.
    """
    as_wide = [row for row in above if not row.is_comment and not _is_narrower(row, header)]
    if not as_wide or _are_prose_above(as_wide, header, _is_set_apart(header, above[-1])):
        return 2
    if all(row.is_note or _is_narrower(row, header) for row in above):
        return min(len(above), 2)  # a single one could be a header such as `Name:,Age:`
    if any(len(row.filled) > 2 for row in above):
        return 0
    if len(above) == 1:
        return int(bool(above[0].figures) or len(header.filled) == 1)
    figure_columns = data.without_labels().clashing(header)
    are_header_and_data = all(figure_columns <= row.figures for row in above[1:])
    return int(not are_header_and_data)


def _is_narrower(row: Row, header: Row) -> bool:
    """Whether `row` fills fewer cells than `header`. A real header may leave its first column, an index, unnamed."""
    has_unnamed_index = row.span == header.span and row.filled[0] > 0
    return len(row.filled) + has_unnamed_index < len(header.filled)


def _are_prose_above(rows: list[Row], header: Row, is_set_apart: bool) -> bool:
    """Whether the `rows` are sentences, or phrases over a blank line, and `header` is names.

    A survey's header may be sentences too. But those ask something, or stand over labels that are partly blank.
    """
    by_row = [[text for at, text in row.values.items() if at not in row.figures] for row in rows]
    texts = [text for row in by_row for text in row]
    names = list(header.values.values())
    if _has_sentence(names) or 2 * sum(map(_is_phrase, names)) > len(names):
        return False
    names_every_column = len(set(header.filled) | {0}) == header.span
    if not names_every_column or any(text.endswith(("?", "？")) for text in texts):
        return False
    if is_set_apart:
        return all(any(map(_is_phrase, row)) for row in by_row)
    return _has_sentence(texts) and all(row and 2 * sum(map(_is_phrase, row)) >= len(row) for row in by_row)


def _has_sentence(texts: list[str]) -> bool:
    return any(_is_phrase(text) and _FULL_STOP.search(text) for text in texts)


def _is_phrase(text: str) -> bool:
    return len(text.split()) >= _WORDS_IN_A_PHRASE or "。" in text
