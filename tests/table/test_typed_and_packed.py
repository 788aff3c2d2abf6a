"""Parquet's rarer types, JSON's other shapes, gzip, and the formats that are refused by name."""

import csv
import gzip
import io
import json
import uuid
from datetime import datetime
from decimal import Decimal

import httpx
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gainwood
from app.handlers.submission import Submission
from app.limits import RequestLimits
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.readers import read_file
from gainwood.table.readers.frames import read_frame
from tests.support.api import assert_problem, parsed
from tests.table.test_formats import saved

INSPECT = "/tables/inspect"
FRAME = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("aabb")}, index=[7, 3, 11, 0])
ROWS = FRAME.to_dict("records")
GZIPPED_JSON = {"Content-Type": "application/json", "Content-Encoding": "gzip"}


def parquet(columns, **options):
    return saved(lambda file: pq.write_table(pa.table(columns), file, **options))


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_duration_keeps_its_unit(unit):
    columns = {"wait": pa.chunked_array([[90, None]], pa.duration(unit))}
    assert read_file(parquet(columns), "", ReadOptions(), Limits()).columns == columns
    assert read_frame(pa.table(columns).to_pandas(), ReadOptions(), Limits()).columns == columns


def test_spark_dates_do_not_wrap(api):
    until = pa.array([datetime(9999, 12, 31), datetime(1500, 1, 31)], pa.timestamp("ms"))
    file = parquet({"until": until}, use_deprecated_int96_timestamps=True)
    assert api.preview(file) == [{"until": "9999-12-31"}, {"until": "1500-01-31"}]


def test_odd_columns_can_wait_and_come_back_whole(api):
    key = uuid.UUID(int=7**40)
    fraction = "-1234567890.0123456789"
    file = parquet(
        {
            "x": [1, 4],
            "blob": [b"\xff\xfe", None],
            "key": pa.array([None, key.bytes], pa.uuid()),
            "long": pa.array([Decimal(10**30 + 1), Decimal(100)], pa.decimal128(38, 0)),
            "exact": pa.array([Decimal(fraction), Decimal(0)], pa.decimal128(38, 18)),
            "wait": pa.array([93_600_000, 1_500], pa.duration("ms")),
        }
    )
    scored = api.send(f"/trees/{api.fit(data=ROWS, target='y')['id']}/predict", file, headers={"Accept": "text/csv"})
    assert [row[:7] for row in csv.reader(io.StringIO(scored.text))][1:] == [
        ["1", "fffe", "", str(10**30 + 1), fraction, "1 day, 2:00:00", "a"],
        ["4", "", str(key), "100", "0", "0:00:01.500000", "b"],
    ]
    assert_problem(api.send("/trees", file, target="x", features="blob"), 422, "nested_value", '"blob"')


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_what_pandas_writes(api, orient):
    text = FRAME.to_json(orient=orient)
    assert api.preview(text) == api.preview(data=json.loads(text)) == ROWS


def test_a_column_named_data(api):
    assert api.preview('{"data": {"0": 5, "1": 6}}') == [{"data": 5}, {"data": 6}]


@pytest.mark.parametrize("row", [{"x": 4}, {"x": "4"}, {"x": 4, "note": {"by": "me"}}])
def test_one_row(api, row):
    assert api.predictions(api.fit(data=ROWS, target="y"), row) == ["b"]
    assert list(gainwood.fit(FRAME.to_dict(), "y").predict(row).predictions) == ["b"]


def test_a_gzipped_body(api):
    as_json = gzip.compress(json.dumps({"data": ROWS}).encode())
    assert parsed(api.http.post(INSPECT, content=as_json, headers=GZIPPED_JSON))["preview"] == ROWS
    form = httpx.Request("POST", INSPECT, files={"file": FRAME.to_csv(index=False).encode()})
    headers = GZIPPED_JSON | {"Content-Type": form.headers["Content-Type"]}
    assert parsed(api.http.post(INSPECT, content=gzip.compress(form.read()), headers=headers))["preview"] == ROWS
    assert_problem(api.http.post(INSPECT, content=as_json[:-9], headers=GZIPPED_JSON), 422, "unreadable_file")
    brotli = api.http.post(INSPECT, content=as_json, headers=GZIPPED_JSON | {"Content-Encoding": "br"})
    assert_problem(brotli, 415, "unsupported_media_type", "gzip")


def test_gzip_is_held_to_the_limits(api_with):
    api = api_with(max_unpacked_bytes=2_000_000, max_json_bytes=1_000_000)
    packed = gzip.compress(b" " * 3_000_000)
    assert_problem(api.send(INSPECT, packed), 413, "unpacked_too_large")
    assert_problem(api.http.post(INSPECT, content=packed, headers=GZIPPED_JSON), 413, "body_too_large")


def test_a_gzipped_body_is_no_larger_than_the_size_that_chose_its_queue():
    packed = gzip.compress(b" " * 3_000_000)
    assert Submission(packed, gzip_limits=RequestLimits()).size == 3_000_000
    with pytest.raises(gainwood.GainwoodError, match="in one piece"):
        Submission(packed + gzip.compress(b"{}"), gzip_limits=RequestLimits()).content()


@pytest.mark.parametrize(
    ("file", "name"),
    [
        (saved(lambda file: FRAME.to_stata(file, version=114)), "Stata"),
        (saved(lambda file: FRAME.to_stata(file, version=118)), "Stata"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (b"% Rooms\r\n%\r\n\r\n@RELATION rooms\r\n@attribute x numeric\r\n@data\r\n1\r\n", "ARFF"),
        (gzip.compress(gzip.compress(b"x\n1\n")), "twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_formats_that_are_refused_by_name(api, file, name):
    assert_problem(api.send(INSPECT, file), 415, "unsupported_file", name)
