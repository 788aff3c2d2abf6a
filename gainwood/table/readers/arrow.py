"""Arrow's many types, as the few that the other readers give. Parquet files and data frames both come this way."""

import numpy as np
import pyarrow as pa

from gainwood.arrays import Floats

_FLOAT32_DIGITS = range(6, 10)  # any decimal of 6 digits survives a float32, and 9 tell any two apart
_EXACT_SIZES = (1e-13, 1e6)  # in between, the powers of ten that round a float32 are exact, and multiply


def is_flat(kind: pa.DataType) -> bool:
    """Whether each cell of this type is one number, text or date."""
    if pa.types.is_dictionary(kind):
        return is_flat(kind.value_type)
    return not (
        pa.types.is_nested(kind) or pa.types.is_fixed_size_binary(kind) or isinstance(kind, pa.BaseExtensionType)
    )


def simplify(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A flat column as integers, float64, booleans, timestamps or text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        if pa.types.is_string(kind.value_type):
            return cells
        return pa.chunked_array([_simplify_dictionary(cells.combine_chunks())])
    if pa.types.is_date(kind):
        return cells.cast(pa.timestamp("s"))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_timestamp(kind) or kind == pa.float64():
        return cells
    if kind == pa.float32():
        return pa.chunked_array([pa.array(_as_written(cells), from_pandas=True)])
    texts = cells.cast(pa.string())
    return texts.cast(pa.float64()) if pa.types.is_floating(kind) or pa.types.is_decimal(kind) else texts


def _simplify_dictionary(cells: pa.DictionaryArray) -> pa.Array:
    """Texts stay shared between their rows. Any other value is spelled out in each."""
    values = simplify(pa.chunked_array([cells.dictionary])).combine_chunks()
    if pa.types.is_string(values.type):
        return pa.DictionaryArray.from_arrays(cells.indices.cast(pa.int32()), values)
    return values.take(cells.indices)


def _as_written(cells: pa.ChunkedArray) -> Floats:
    """Each float32 as the shortest decimal that gives it, so that 0.1 is 0.1 and not 0.10000000149."""
    narrow = cells.to_numpy()
    values: Floats = narrow.astype(float)
    sizes = np.abs(values)
    is_ordinary = (sizes >= _EXACT_SIZES[0]) & (sizes < _EXACT_SIZES[1])

    rows = np.flatnonzero(is_ordinary)
    exponents = np.floor(np.log10(sizes[rows])).astype(int)
    powers_of_ten = 10.0 ** np.arange(23)
    for digits in _FLOAT32_DIGITS:
        scale = powers_of_ten[digits - 1 - exponents]
        rounded = np.rint(values[rows] * scale) / scale
        is_enough = rounded.astype(np.float32) == narrow[rows]
        values[rows[is_enough]] = rounded[is_enough]
        rows = rows[~is_enough]
        exponents = exponents[~is_enough]

    others = ~is_ordinary & (sizes > 0)
    values[others] = pa.array(narrow[others]).cast(pa.string()).cast(pa.float64())
    return values
