"""What cells mean."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gainwood.table.cells.casts import plain_numbers
from tests.support.api import assert_problem, warnings_of


def column(cells, separator=","):
    return f"x{separator}y\n" + "".join(f'"{cell}"{separator}{"ab"[n % 2]}\n' for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cells, kind, values",
    [
        (["1", " 2.5 ", "1e3", "-0", "NA", "?", "#DIV/0!"], "numeric", [1, 2.5, 1000, 0, None, None, None]),
        (["1,250", "12"], "numeric", [1250, 12]),
        (["1.250,5", "1.250"], "numeric", [1250.5, 1250]),
        (["1 250,5", "１２"], "numeric", [1250.5, 12]),
        (["$1,200.50", "-$3"], "numeric", [1200.5, -3]),
        (["007", "7", "NA"], "categorical", ["007", "7", None]),
        (["NA", "US", "None", ""], "categorical", ["NA", "US", "None", None]),
        (["TRUE", "false", "N/A"], "categorical", [True, False, None]),
        (["e\u0301", "\u00e9"], "categorical", ["é", "é"]),
        (["1", "2", "three"], "categorical", ["1", "2", "three"]),
        (["31.01.2024", "01.02.2024", "-"], "date", ["2024-01-31", "2024-02-01", None]),
        (["31.01.24", "01.02.24"], "date", ["2024-01-31", "2024-02-01"]),
        (["1,5", "#NV", "#WERT!"], "numeric", [1.5, None, None]),
        (["1/31/2024", "2/1/2024"], "date", ["2024-01-31", "2024-02-01"]),
        (["2024-01-31T09:00:00+09:00", "2024-01-31 13:30"], "date", ["2024-01-31T00:00:00", "2024-01-31T13:30:00"]),
    ],
)
def test_a_column_is_decided_from_all_of_it(api, cells, kind, values):
    reply = api.post("/tables/inspect", column(cells))
    assert (reply["table"]["columns"][0]["type"], [row["x"] for row in reply["preview"]]) == (kind, values)


def test_the_last_cell_of_a_long_column_counts(api):
    assert api.preview(column(["1,250"] * 3000 + ["2,5"], ";"))[0]["x"] == 1.25
    assert api.preview(column(["7"] * 3000 + ["007"]))[0]["x"] == "7"
    assert api.preview(column(["01/02/2024"] * 3000 + ["01/31/2024"]))[0]["x"] == "2024-01-02"


@pytest.mark.parametrize(
    "cells, option, value, read",
    [(["1,250", "2,500"], "decimal", ",", 1.25), (["01/02/2024", "03/04/2024"], "date_order", "mdy", "2024-01-02")],
)
def test_doubt_is_an_error_only_if_the_column_is_used(api, cells, option, value, read):
    text = column(cells, ";")
    assert_problem(api.send("/trees", text, target="y"), 422, None, option, '"x"', "row 1 (line 2)")
    assert api.post("/measures", text, x="y")["entropy"] == 1
    assert option in api.post("/tables/inspect", text)["warnings"][0]["message"]
    assert api.preview(text, **{option: value})[0]["x"] == read


def test_stray_cells(api):
    text = column(["1.5", "2.5"] * 4 + ["two or so"])
    tree = api.fit(text, target="y")
    assert "two or so" in tree["warnings"][0]["message"]
    assert ("stray_cells", "x") in warnings_of(api.ask(tree, "predict", data=[{"x": "unknown"}]))
    for use in ({"target": "x"}, {"target": "y", "weight": "x"}):
        assert_problem(api.send("/trees", text, **use), 422, "not_a_number", "row 9 (line 10)", "missing_values")
    assert api.fit(text, target="x", missing_values=["two or so"])["rows"] == 8


@pytest.mark.parametrize("cell", ["inf", "-Infinity", "1e999"])
def test_infinity_is_an_error(api, cell):
    assert_problem(api.send("/trees", column(["1", cell]), target="y"), 422, "infinite_value", "row 2")


def test_lookalikes_stay_apart(api):
    reply = api.post("/measures", column(["Yes", "yes", "Yes."]), x="x", categorical=["x"])
    assert len(reply["outcomes"]) == 3 and ("similar_categories", "x") in warnings_of(reply)


def test_fixed_types_keep_their_json_type(api):
    assert api.preview(data={"a": [3, 4], "b": ["3", "4"]}, categorical=["a", "b"])[0] == {"a": 3, "b": "3"}
    assert api.preview(column(["007", "12"]), numeric=["x"])[0]["x"] == 7


def test_names_match_loosely_unless_that_is_ambiguous(api):
    assert api.fit("Size,ＲＥＮＴ\n1,a\n2,b\n", target=" rent")["target"] == "ＲＥＮＴ"
    assert_problem(api.send("/trees", "ab,AB\n1,2\n", target="Ab"), 422, "ambiguous_column")
    assert_problem(api.send("/trees", "size,rent\n1,2\n", target="rnt"), 422, "unknown_column", 'mean "rent"')


def test_a_year_that_may_come_first_is_named(api):
    assert_problem(api.send("/trees", column(["24/01/15", "24/02/03"]), target="y"), 422, None, "year first")


def test_real_numbers_are_not_read_by_the_decimal_mark(api):
    assert api.preview(data={"x": [1.125, "2,500", 4]}, decimal=",") == [{"x": 1.125}, {"x": 2.5}, {"x": 4}]


@given(
    st.lists(st.from_regex(r"[-+]?[0-9]{1,25}(\.[0-9]{0,25})?|-0|-?0\.0|NA", fullmatch=True), min_size=1, max_size=3)
)
def test_a_few_numbers_are_read_as_they_are_among_many(texts):
    few = plain_numbers(pa.chunked_array([texts]))
    many = plain_numbers(pa.chunked_array([texts * 100]))
    assert few is None if many is None else few.tobytes() == many[: len(texts)].tobytes()
