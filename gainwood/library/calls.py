"""What every call from Python shares: keyword arguments become options, and notices become warnings."""

import math
import warnings
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Protocol, TypeVar

import numpy as np

from gainwood.notices import GainwoodWarning, Notice
from gainwood.options import Options


class _HasWarnings(Protocol):
    @property
    def warnings(self) -> list[Notice]: ...


Model = TypeVar("Model", bound=Options)
Warned = TypeVar("Warned", bound=_HasWarnings)


def parse_options(model: type[Model], arguments: Mapping[str, Any]) -> Model:
    """Check keyword arguments as strictly as JSON. One item may stand for a list of one."""
    values = {name: _as_json(value) for name, value in arguments.items()}
    for name in model.taking(list) & values.keys():
        if not isinstance(values[name], list | dict | None):
            values[name] = [values[name]]
    return model.parse(values)


def _as_json(value: Any) -> Any:
    """A value in JSON's types, where it has such a form: an array is a list, a date is text, and NaN is missing."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        # Iterating a data frame would give its names, not its rows.
        items = np.asarray(value).tolist() if hasattr(value, "__array__") else value
        return [_as_json(item) for item in items]
    return value


def with_warnings(result: Warned) -> Warned:
    """Raise a result's notices as warnings, at the line that called the library."""
    for notice in result.warnings:
        warnings.warn(GainwoodWarning(notice.message, notice.code, notice.column), stacklevel=3)
    return result
