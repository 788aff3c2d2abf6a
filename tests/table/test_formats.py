"""The same data gives the same tree in every format."""

import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.api import assert_problem, warnings_of
from tests.support.tables import as_rows, mixed


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


DATA = mixed(0)
FRAME = pd.DataFrame(DATA).astype({"built": "datetime64[s]", "seen": "datetime64[s]", "zone": "Int64"})
FILES = {
    "csv": lambda: FRAME.to_csv(index=False),
    "tsv": lambda: FRAME.to_csv(index=False, sep="\t", decimal=","),
    "xlsx": lambda: saved(lambda file: FRAME.to_excel(file, index=False)),
    "parquet": lambda: saved(FRAME.to_parquet),
    "json": lambda: json.dumps(as_rows(DATA), indent=1),
    "pandas json": lambda: json.dumps({name: dict(enumerate(cells)) for name, cells in DATA.items()}),
    "csv.gz": lambda: gzip.compress(FILES["csv"]().encode()),
    "jsonl": lambda: "".join(json.dumps(row) + "\n" for row in as_rows(DATA)),
}


@pytest.mark.parametrize("kind", FILES)
def test_same_tree_and_same_predictions(api, kind):
    options = {"target": "y", "prune": "none", "categorical": ["zone"]}
    data = (
        DATA | {'size "m2"': [cell and float(f"{cell:.16g}") for cell in DATA['size "m2"']]} if kind == "xlsx" else DATA
    )
    expected, file = api.fit(data=data, **options), FILES[kind]()
    assert api.nodes(api.fit(file, filename="no-suffix", **options)) == api.nodes(expected)
    assert api.ask(expected, "predict", file)["predictions"] == api.predictions(expected, DATA)


def test_sheets(api):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for name, value in (("March", 3), ("April", 4)):
        sheet = book.create_sheet(name)
        sheet["B2"], sheet["B4"], sheet["C4"], sheet["B5"], sheet["C5"] = "Rents", "a", "b", value, "#N/A"
    file = saved(book.save)
    reply = api.post("/tables/inspect", file)
    assert reply["preview"] == [{"a": 3, "b": "#N/A"}] and ("other_sheets", None) in warnings_of(reply)
    assert api.preview(file, sheet="april") == api.preview(file, sheet="3") == [{"a": 4, "b": "#N/A"}]
    assert_problem(api.send("/tables/inspect", file, sheet="Apri"), 422, "unknown_sheet", "April")


def test_parquet_types(api):
    columns = {"f": pa.array([0.1], pa.float32()), "d": pa.array([19753], pa.date32()), "l": [[1]], "b": [True]}
    file = saved(lambda file: pq.write_table(pa.table(columns), file))
    assert api.preview(file) == [{"f": 0.1, "d": "2024-01-31", "l": None, "b": True}]
    assert_problem(api.send("/trees", file, target="b"), 422, "nested_value", '"l"')
    assert api.fit(file, target="b", ignore=["l"])["rows"] == 1


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "csv.gz"])
def test_a_damaged_file_is_named(api, kind):
    assert_problem(api.send("/tables/inspect", FILES[kind]()[:-200]), 422, "unreadable_file")


def test_other_formats_are_named(api):
    def archive(file):
        with zipfile.ZipFile(file, "w") as zipped:
            zipped.writestr("a.csv", "a\n1\n")

    for content in (saved(archive), b"%PDF-1.7", b"\xd0\xcf\x11\xe0"):
        assert_problem(api.send("/tables/inspect", content), 415, "unsupported_file")


@pytest.mark.parametrize(
    "data", [5, [1], {"a": 1, "b": [1]}, {"a": {"0": 1}, "b": {"1": 1}}, {"a": [1], "b": [1, 2]}, [{"a": 1}, "b"]]
)
def test_json_that_is_no_table(api, data):
    assert_problem(api.send("/tables/inspect", data=data), 422, "invalid_table")


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book.save)


def test_a_row_of_spreadsheet_errors_is_still_a_row(api):
    assert api.preview(workbook(["x"], [1], ["#N/A"], [1.5])) == [{"x": 1}, {"x": None}, {"x": 1.5}]


def test_what_a_workbook_hides_is_warned_of(api):
    assert ("unsaved_formulas", None) in warnings_of(api.post("/tables/inspect", workbook(["x", "y"], [1, "=A2*2"])))
    tree = api.fit("x,y\n10%,low\n90%,high\n", target="y")
    assert api.send(f"/trees/{tree['id']}/predict", workbook(["x"], [0.9])).json()["code"] == "percent_scale"
