"""What every call from Python shares: keyword arguments become options, and notices become warnings."""

import warnings
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Protocol, TypeVar

import numpy as np

from gainwood.errors import InvalidInput
from gainwood.notices import GainwoodWarning, Notice
from gainwood.options import Options
from gainwood.table.readers.frames import plain_cell

_NAMING_COLUMNS = {
    *("target", "features", "ignore", "numeric", "categorical", "x", "y", "value", "group"),
    *("weight", "frequency", "out_of", "cluster", "time", "increasing", "decreasing"),
}


class _HasWarnings(Protocol):
    @property
    def warnings(self) -> list[Notice]: ...


Model = TypeVar("Model", bound=Options)
Warned = TypeVar("Warned", bound=_HasWarnings)


def parse_options(model: type[Model], arguments: Mapping[str, Any]) -> Model:
    """Check keyword arguments as strictly as JSON. One item may stand for a list of one."""
    values = {name: _as_json(value) for name, value in arguments.items()}
    for name, value in arguments.items():
        if value is not None and values[name] is None:
            raise InvalidInput("invalid_option", f"The option {name} can't be {value}. Give a value, or leave it out.")
    for name in _NAMING_COLUMNS & values.keys():
        values[name] = _as_column_names(values[name])
    for name in model.taking(list) & values.keys():
        if not isinstance(values[name], list | dict | None):
            values[name] = [values[name]]
    return model.parse(values)


def _as_json(value: Any) -> Any:
    """A value in JSON's types: an array is a list, a date is text, and NaN is missing."""
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        # Iterating a data frame would give its names, not its rows.
        items = np.asarray(value) if hasattr(value, "__array__") else value
        return [_as_json(item) for item in items]
    cell = plain_cell(value)
    return cell.isoformat() if isinstance(cell, date) else cell


def _as_column_names(value: Any) -> Any:
    """A frame's columns may be numbered, and are then named by those numbers."""
    if isinstance(value, list):
        return [_as_column_names(item) for item in value]
    return str(value) if type(value) is int else value


def with_warnings(result: Warned) -> Warned:
    """Raise a result's notices as warnings, at the line that called the library."""
    for notice in result.warnings:
        warnings.warn(GainwoodWarning(notice.message, notice.code, notice.column), stacklevel=3)
    return result
