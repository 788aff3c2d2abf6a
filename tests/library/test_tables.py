"""Every kind of table that a program may hold is read as the service reads the same cells."""

from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gainwood
from gainwood.table.readers.arrow import simplify
from tests.support.tables import as_rows, mixed

LABELS = ["a", "a", "b", "b"]
HOURS = pd.date_range("2024-01-01T09:00", periods=4, freq="h", tz="Asia/Tokyo")
HOURS_AS_TEXT = [f"2024-01-01T0{hour}:00:00Z" for hour in range(4)]
SECONDS = [f"0:00:0{second}" for second in range(1, 5)]


def typed_pandas(columns):
    frame = pd.DataFrame(columns).convert_dtypes().astype({"town": "category", 'size "m2"': "Float64"})
    return frame.assign(built=pd.to_datetime(frame["built"]), seen=pd.to_datetime(frame["seen"]))


def in_chunks(columns):
    table = pa.table(columns)
    return pa.concat_tables([table[:7], table[7:7], table[7:]])


KINDS = {
    "dict": dict,
    "rows": as_rows,
    "pandas": pd.DataFrame,
    "pandas of objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "pandas with nullable types": typed_pandas,
    "pandas with an index": lambda columns: pd.DataFrame(columns, index=pd.Index(columns["y"][::-1], name="leak")),
    "pandas on Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas' own rows": lambda columns: typed_pandas(columns).to_dict("records"),
    "polars": pl.DataFrame,
    "polars with types": lambda columns: pl.from_pandas(typed_pandas(columns)),
    "Arrow in chunks": in_chunks,
    "Arrow batch": pa.record_batch,
}


def nodes_of(table, **options):
    return [asdict(node) for node in gainwood.fit(table, "y", **options).nodes()]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classes", [0, 3])
def test_each_kind_of_table_gives_the_services_tree(api, kind, classes):
    columns = mixed(0, classes=classes)
    served = api.fit(data=columns, target="y", max_leaf_nodes=20, folds=0)
    tree = gainwood.fit(KINDS[kind](columns), "y", max_leaf_nodes=20, folds=0)
    assert [asdict(node) for node in tree.nodes()] == api.nodes(served)
    unseen = mixed(1, classes=classes)
    assert tree.predict(KINDS[kind](unseen)).predictions.tolist() == api.predictions(served, unseen)


@pytest.mark.parametrize("suffix, writer", [("csv", "to_csv"), ("parquet", "to_parquet"), ("xlsx", "to_excel")])
def test_a_path_gives_the_services_tree(api, tmp_path, suffix, writer):
    path = tmp_path / f"table.{suffix}"
    getattr(pd.DataFrame(mixed(0)), writer)(path, index=False)
    served = api.fit(path.read_bytes(), filename=path.name, target="y")
    assert nodes_of(path) == nodes_of(str(path)) == api.nodes(served)


@pytest.mark.parametrize(
    "column, cells",
    [
        (pd.array([1, None, 3, 4], "Int8"), [1, None, 3, 4]),
        (pd.array([0.1, None, 0.3, 0.4], "Float32"), [0.1, None, 0.3, 0.4]),
        (pd.array([True, None, False, False], "boolean"), [True, None, False, False]),
        (np.array([0.1, 0.2, 0.3, 0.4], ">f4"), [0.1, 0.2, 0.3, 0.4]),
        (np.array([0.1, 0.2, 0.3, 0.4], np.longdouble), [0.1, 0.2, 0.3, 0.4]),
        (np.ma.array([1, 9, 3, 4], mask=[0, 1, 0, 0]), [1, None, 3, 4]),
        (pd.Series([1, "x", pd.NA, np.float32(0.1)]), [1, "x", None, 0.1]),
        (pd.Series([Decimal("0.1"), np.int8(1), np.nan, 4.5]), [0.1, 1, None, 4.5]),
        (pd.Series(pd.cut([1, np.nan, 8, 9], [0, 5, 10])), ["(0, 5]", None, "(5, 10]", "(5, 10]"]),
        (pd.Series(pd.period_range("2024-01-01", periods=4)), [f"2024-01-0{day}" for day in (1, 2, 3, 4)]),
        (
            [date(2024, 1, 1), pd.NaT, np.datetime64("2024-01-03"), date(2024, 1, 4)],
            ["2024-01-01", None, "2024-01-03", "2024-01-04"],
        ),
        (pd.Series(HOURS), HOURS_AS_TEXT),
        (pd.Series(HOURS).astype(object), HOURS_AS_TEXT),
        ([datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in range(4)], HOURS_AS_TEXT),
        (pd.Series(pd.to_timedelta([1, None, 3, 4], "s")).astype("m8[ns]"), [SECONDS[0], None, *SECONDS[2:]]),
        (np.array([1, 2, 3, 4], "m8[s]"), SECONDS),
        (pl.Series([timedelta(seconds=n) for n in (1, 2, 3, 4)]), SECONDS),
        (
            [timedelta(seconds=1), None, pd.Timedelta("3s"), np.timedelta64(4000, "ms")],
            [SECONDS[0], None, *SECONDS[2:]],
        ),
        (pl.Series(["u", None, "v", "v"], dtype=pl.Categorical), ["u", None, "v", "v"]),
    ],
)
def test_a_typed_column_is_read_as_its_plain_cells(api, column, cells):
    served = api.fit(data={"x": cells, "y": LABELS}, target="y")
    assert nodes_of({"x": column, "y": LABELS}) == api.nodes(served)


def test_a_categorical_of_numbers_stays_categories():
    columns = mixed(0)
    frame = pd.DataFrame(columns).assign(zone=pd.Categorical(columns["zone"]))
    assert nodes_of(frame, prune="none") == nodes_of(columns, prune="none", categorical="zone")


def test_float32_is_read_as_arrow_prints_it():
    random = np.random.default_rng(0)
    any_bits = random.integers(2**32, size=100_000, dtype=np.uint32).view(np.float32)
    powers = np.concatenate([2.0 ** np.arange(-60, 60), 10.0 ** np.arange(-20, 20), [0]]).astype(np.float32)
    neighbours = [np.nextafter(powers, np.float32(towards)) for towards in (0, np.inf)]
    ordinary = [random.normal(size=20_000).round(digits).astype(np.float32) * 100 for digits in (1, 4, 9)]
    values = np.concatenate([any_bits[np.isfinite(any_bits)], powers, *neighbours, *ordinary])
    cells = pa.chunked_array([values, pa.array([None, np.inf], pa.float32())])
    printed = cells.cast(pa.string()).cast(pa.float64())
    np.testing.assert_array_equal(simplify(cells).to_numpy(), printed.to_numpy())


def test_numbered_columns_are_named_by_their_numbers():
    frame = pd.DataFrame({0: [1, 1, 2, 2], 1: LABELS, 2: [1, 2, 3, 4], 3: [1, 2, 1, 1]})
    tree = gainwood.fit(frame, 1, features=frame.columns[[2]], weight=3)
    assert str(tree).startswith("If 2 <= 2.5") and tree.nodes()[0].weight == 5
    assert tree.predict(frame).predictions.tolist() == LABELS


def test_a_frame_is_left_as_it_was():
    frame = pd.DataFrame(mixed(0, classes=0))
    before = frame.copy(deep=True)
    gainwood.fit(frame, "y", missing_values=["3"]).evaluate(frame)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "table, code",
    [
        (None, "missing_table"),
        (np.ones((4, 2)), "invalid_table"),
        ([(1, "a")], "invalid_table"),
        ({"x": [1, 2, 3], "y": LABELS}, "invalid_table"),
        ({"x": {1, 2, 3, 4}, "y": LABELS}, "invalid_table"),
        (pl.DataFrame({"x": [b"\xff"] * 4, "y": LABELS}), "nested_value"),
        ({"x": ["\ud800"] * 4, "y": LABELS}, "invalid_table"),
        ({"x": [[1], [2], [3], [4]], "y": LABELS}, "nested_value"),
        ({"x": np.array([1, 2, 3, np.inf]), "y": LABELS}, "infinite_value"),
        (pd.DataFrame([[1, 2, "a"]], columns=["x", "x", "y"]), "repeated_column"),
        (pd.DataFrame({"x": [], "y": []}), "empty_table"),
    ],
)
def test_what_is_no_table_is_refused(table, code):
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.fit(table, "y")
    assert caught.value.code == code
