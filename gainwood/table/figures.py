"""What one cell looks like, before its column has a type. Layouts are judged by this."""

from gainwood.table.dates import is_date
from gainwood.table.numbers import is_number


def is_figure(text: str) -> bool:
    """Whether a cell is a number, a quantity, a time or a date, and not a word or a code."""
    return is_number(text) or is_date(text)
