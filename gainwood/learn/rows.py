"""Which of a table's rows count."""

from collections.abc import Sequence

import numpy as np

from gainwood.arrays import Bools, Floats
from gainwood.errors import InvalidInput, counted, quote, quote_some
from gainwood.table.schema import Column
from gainwood.table.table import Table


def complete_rows(table: Table, columns: Sequence[Column], weight: str | None) -> tuple[Bools, Floats | None]:
    """The rows that have a value in each column and a weight above zero, and those rows' weights."""
    weights = None if weight is None else table.use_as_weights(table.find(weight, "weight"))
    needed = [*columns, weights] if weights else columns
    kept = np.ones(table.rows, dtype=bool)
    for column in needed:
        if column.missing_count:
            kept &= ~np.isnan(column.values)
            message = f"Column {quote(column.name)} is missing in {counted(column.missing_count, 'row')}, left out."
            table.notices.add("missing_rows", message, column.name)
    if weights:
        kept &= weights.values > 0
    if not kept.any():
        names = quote_some([column.name for column in needed])
        lack = "a value and a weight above zero" if weights else "a value"
        raise InvalidInput("no_usable_rows", f"No row has {lack} in {names}. Fill in the cells, or name other columns.")
    return kept, weights.values[kept] if weights else None


def usable_rows(table: Table, target: Column, weight: str | None) -> tuple[Bools, Floats | None]:
    """`complete_rows` for a target. A labelled row with no weight is a fault, and not ours to pass over."""
    if weight is not None:
        unweighed = np.isnan(table.use_as_weights(weight).values) & ~np.isnan(target.values)
        if unweighed.any():
            place = table.raw.place(weight, int(unweighed.argmax()))
            raise InvalidInput("invalid_weight", f"{place}: the weight is missing. Fill it in; 0 drops the row.")
    return complete_rows(table, [target], weight)
