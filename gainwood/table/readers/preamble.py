"""Guess where the header is, by telling it from what may stand above it: titles, notes and an export's details."""

from itertools import dropwhile

from gainwood.table.readers.likeness import Sample
from gainwood.table.readers.rows import Row, commonest_width

_LONGEST_PREAMBLE = 40
_SIGNS_OF_A_PREAMBLE = 3


def header_index(rows: list[Row]) -> int:
    """Guess which row is the header: the first that is no title, unless a later one ends a preamble.

    A preamble is what an export writes above its table, such as `Account:,1234`. Its lines have several cells,
    so they look at first like the table's own rows.
    """
    width = _table_width(rows)
    last = len(rows) - 1
    first = next((index for index in range(last) if not _is_title(rows[index], rows[index + 1], width)), last)
    for index in range(first + 1, min(last, first + _LONGEST_PREAMBLE)):
        if rows[index].span >= width and _ends_preamble(rows[first:index], rows[index], Sample(rows[index + 1 :])):
            return index
    return first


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


def _ends_preamble(above: list[Row], row: Row, data: Sample) -> bool:
    """Whether `row` is the real header of `data`, and the rows `above` it are a preamble.

    Three signs are needed. One is that the row is unlike the data, and one that a blank line sets it apart.
    Up to two come from the rows above: the less they could be the table's own start, the more.
    """
    if not _could_be_header(row, above[0], data):
        return False
    stands_out = bool(data.without_labels().clashing(row)) or (bool(data.novel(row)) and not data.fitting(row))
    is_set_apart = row.line > above[-1].last_line + 1
    return stands_out + is_set_apart + _signs_of_notes(above, row, data) >= _SIGNS_OF_A_PREAMBLE


def _could_be_header(row: Row, top: Row, data: Sample) -> bool:
    """Whether the row could be names, and doesn't leave a column's name to the `top` row, as a row of labels does."""
    if row.values == top.values:
        return False  # the header, pasted in again
    left_to_top = set(top.filled) - set(row.filled) - {0}
    return data.could_be_named_by(row) and not row.is_comment and not any(map(data.is_used, left_to_top))


def _signs_of_notes(above: list[Row], header: Row, data: Sample) -> int:
    """2 if the rows can't be the table's start, 1 if they are more like keys and values, and else 0."""
    if all(row.is_comment or _is_narrower(row, header) for row in above):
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
