"""What one cell looks like, before its column has a type. Layouts are judged by this."""

from gainwood.table.cells.clocks import is_clock
from gainwood.table.cells.dates import is_date
from gainwood.table.cells.numbers import is_number
from gainwood.table.cells.text import narrow
from gainwood.table.cells.wordings import split_quantity


def is_figure(text: str) -> bool:
    """Whether a cell is a number, a quantity, a time or a date, and not a word or a code."""
    if not any(map(str.isdigit, text)):
        return False
    narrowed = narrow(text).strip()
    is_quantity = split_quantity(narrowed.lstrip("(<>≤≥=△▲ ").rstrip(")+*-")) is not None
    return is_number(text) or is_quantity or is_clock(narrowed) or is_date(narrowed)
