"""What a scan can be asked."""

import math
from decimal import Decimal

import numpy as np
import pyarrow as pa
from pydantic import Field

from gainwood.arrays import Floats
from gainwood.errors import InvalidInput, quote
from gainwood.learn.target import TargetOptions
from gainwood.limits import Limits
from gainwood.table.dates import DAY, DateReadings
from gainwood.table.numbers import NumberReadings
from gainwood.table.schema import ColumnSchema

_RANGE = ("start", "stop", "step")


class ScanOptions(TargetOptions):
    thresholds: list[float | str] | None = Field(
        None, min_length=1, description="Numbers, or ISO dates, to cut the one feature at. Default: every midpoint."
    )
    start: float | str | None = Field(None, description="With `stop` and `step`, thresholds as in Python's range.")
    stop: float | str | None = None
    step: float = Field(1, description="In days for a date.")
    max_candidates: int = Field(200, ge=1, le=10**9, description="Default thresholds are thinned to this many.")
    resamples: int = Field(0, ge=0, le=10**9, description="How many, for the best cut's p-value and interval.")
    seed: int = Field(0, ge=0, lt=2**63)
    tree_id: str | None = Field(None, description="A tree or alias: scan with its target and options.")
    node_id: int = Field(0, ge=0, lt=2**31, description="Scan only the rows that reach this node of that tree.")


def given_thresholds(options: ScanOptions, schemas: list[ColumnSchema], limits: Limits) -> Floats | None:
    """The thresholds that the options list or span; `None` if the scan is to find its own."""
    if not options.given(["thresholds", *_RANGE]):
        return None
    if len(schemas) > 1 or schemas[0].type == "categorical":
        found = f"there are {len(schemas):,}" if len(schemas) > 1 else f"{quote(schemas[0].name)} is categorical"
        detail = f"Thresholds need exactly one feature of numbers or dates, but {found}. Name one in features."
        raise InvalidInput("conflicting_options", detail)
    if options.thresholds is None:
        return _range(options, schemas[0], limits)
    options.refuse(_RANGE, "beside thresholds")
    limits.check_work("thresholds", len(options.thresholds), "The request")
    return _read(options.thresholds, "thresholds", schemas[0])


def _range(options: ScanOptions, schema: ColumnSchema, limits: Limits) -> Floats:
    if options.stop is None or (options.start is None and schema.type == "date"):
        raise InvalidInput("missing_option", "A range of thresholds needs stop, and for dates start too. Add it.")
    first: float = 0.0 if options.start is None else _read([options.start], "start", schema)[0]
    last: float = _read([options.stop], "stop", schema)[0]
    # In decimal, so that steps of 0.1 reach 0.3 and not 0.30000000000000004.
    start, stop, step = (Decimal(repr(float(number))) for number in (first, last, options.step))
    step *= DAY if schema.type == "date" else 1
    count = math.ceil((stop - start) / step) if step else 0
    if count <= 0:
        raise InvalidInput(
            "invalid_option", "start, stop and step give no threshold. Make step lead from start to stop."
        )
    limits.check_work("thresholds", min(count, 10**15), "The range", "Take a larger step")
    return np.array([float(start + step * index) + 0.0 for index in range(count)])


def _read(given: list[float | str], option: str, schema: ColumnSchema) -> Floats:
    """An option's numbers or dates, as values of the feature."""
    texts = pa.array([str(item).strip().lower() for item in given])
    if schema.type == "date":
        dates = DateReadings.of(texts)
        values = np.where(dates.ambiguous, np.nan, np.fmin(dates.day_first, dates.month_first))
    else:
        values = np.where(["," in str(item) for item in given], np.nan, NumberReadings.of(texts).with_point)
    if not np.isfinite(values).all():
        wrong = given[int(np.isfinite(values).argmin())]
        wanted = "2024-01-31" if schema.type == "date" else "27.5"
        detail = f"{quote(wrong)} in {option} is no value of {quote(schema.name)}. Write each like {wanted}."
        raise InvalidInput("invalid_option", detail)
    return values
