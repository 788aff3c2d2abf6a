"""Finding the table in a file."""

import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.api import assert_problem, warnings_of
from tests.support.tables import as_rows

WORDS = st.sampled_from(["North", "São Paulo", "東京", "a, b", "x;y", 'say "hi"', "two\nlines", "p|q", "O'Hare"])
KINDS = {
    "text": WORDS,
    "whole": st.integers(-500, 900),
    "amount": st.integers(-(10**7), 10**7).map(lambda n: n + 0.25),
    "area": st.integers(10, 200),
    "flag": st.booleans(),
    "day": st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    "code": st.integers(0, 99).map("{:04}".format),
}
DATE_FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%Y年%m月%d日"]
ABOVE = [
    [],
    [["Listings for March"], []],
    [["Exported:", "2024-01-31"], ["By:", "someone"], []],
    [["Note: rents are monthly", "and rounded"], ["Source: a survey"], []],
    [["# made by a script"], ["# on a Monday"]],
]
LABELS = [[], ["[{}]"], ["What is your {}?", '{{"ImportId":"{}"}}']]


@st.composite
def tables(draw):
    names, rows = draw(st.lists(st.sampled_from(list(KINDS)), unique=True, max_size=5)), draw(st.integers(2, 12))
    columns = {name: draw(st.lists(st.none() | KINDS[name], min_size=rows, max_size=rows)) for name in names}
    return as_rows({"n": [n + 0.5 for n in range(rows)]} | columns)


@st.composite
def layouts(draw):
    choices = {
        "separator": ",;\t|",
        "decimal": ".,",
        "thousands": [False, True],
        "line_end": ["\n", "\r\n", "\r"],
        "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
        "above": ABOVE,
        "labels": LABELS,
        "pasted_twice": [False, True],
        "unit": ["{}", "{}m2", "{} kg", "{}万円"],
        "hint": [False, True],
        "trailing": [[], [""]],
        "gap": [None, [], ["", ""]],
        "dates": DATE_FORMATS,
        "missing": ["", "NA", "#N/A"],
        "encoding": ["utf-8", "utf-8-sig", "utf-16"],
    }
    return {name: draw(st.sampled_from(options)) for name, options in choices.items()}


def write(rows, layout):
    def spell(name, cell):
        if cell is None:
            return layout["missing"] if name != "text" and any(row[name] is not None for row in rows) else ""
        if name == "area":
            return layout["unit"].format(cell)
        if isinstance(cell, float):
            text = f"{cell:,}" if layout["thousands"] else str(cell)
            return text if layout["decimal"] == "." else text.translate(str.maketrans(",.", ".,"))
        return cell.strftime(layout["dates"]) if isinstance(cell, date) else cell

    lines = [[spell(*item) for item in row.items()] + layout["trailing"] for row in rows]
    head = [list(rows[0]), *([label.format(name) for name in rows[0]] for label in layout["labels"])]
    if layout["pasted_twice"]:
        lines[-1:-1] = head
    if layout["gap"] is not None:
        lines.insert(1, layout["gap"])
    text = io.StringIO()
    text.write(f"sep={layout['separator']}{layout['line_end']}" if layout["hint"] else "")
    for line in [*layout["above"], *head, *lines]:
        # With its default line end, the writer quotes a cell that holds either kind.
        row = io.StringIO()
        csv.writer(row, delimiter=layout["separator"], quoting=layout["quoting"]).writerow(line)
        text.write(row.getvalue().removesuffix("\r\n") + layout["line_end"])
    return text.getvalue().encode(layout["encoding"])


@given(tables(), layouts())
def test_any_table_in_any_layout_reads_back(api, rows, layout):
    options = {"encoding": "utf-16"} if layout["encoding"] == "utf-16" else {}
    expected = [{name: str(cell) if isinstance(cell, date) else cell for name, cell in row.items()} for row in rows]
    assert api.preview(write(rows, layout), **options) == expected


ROWS = [{"town": "North", "size": 30.5, "rent": 700}, {"town": "South", "size": 45, "rent": 900}]
BODY = "North,30.5,700\nSouth,45,900\n"


@pytest.mark.parametrize(
    "text, warning",
    [
        ("town,size,rent\n,m2,EUR\n" + BODY, "units_row"),
        ("town,size,rent\n,-,-\n" + BODY, "units_row"),
        ("town,size,rent\n" + BODY + "Total,75.5,1600\n", "totals_row"),
        ("town,size,rent\n" + BODY + "合計,,1600\n", "totals_row"),
        ("Rents,,\nas of March,,\n,,\ntown,size,rent\n" + BODY, "lines_above_header"),
        ("# made by a script\n# a, b\ntown,size,rent\n" + BODY, "lines_above_header"),
    ],
)
def test_rows_that_are_no_data_are_left_out_with_a_warning(api, text, warning):
    reply = api.post("/tables/inspect", text)
    assert (reply["preview"], warnings_of(reply)) == (ROWS, {(warning, None)})


@pytest.mark.parametrize(
    "top, end", [("", "Total,60\n\nSource: a survey,\n* estimated\n"), ("", "All,60\n"), ("総数,60\n", "")]
)
def test_totals_first_or_before_footnotes(api, top, end):
    reply = api.post("/inequality/gini", f"region,income\n{top}A,10\nB,20\nC,30\n{end}", value="income")
    assert (reply["count"], reply["mean"]) == (3, 20) and ("totals_row", None) in warnings_of(reply)


def test_sums_with_no_label_are_kept_and_pointed_out(api):
    reply = api.post("/tables/inspect", "region,income\nA,10\nB,20\nC,30\n,60\n")
    assert reply["table"]["rows"] == 4 and warnings_of(reply) == {("totals_row_kept", None)}


@pytest.mark.parametrize(
    "head, row",
    [
        ("income\nrefused", "{}"),
        ("name,sex,age,score\nAnn,f,unknown,absent", "Bo,m,{},2"),
        ("a,b\ntbd,unknown", "{},1"),
        ("a,b\n-,-", "{},1"),
        ("a,b\n,NA", "x,{}"),
    ],
)
def test_words_among_numbers_dont_make_a_row_of_units(api, head, row):
    assert len(api.preview("\n".join([head, *map(row.format, range(5))]))) == 6


def test_a_company_called_total_is_data(api):
    reply = api.post("/tables/inspect", "firm,sales\nShell,5\nBP,4\nTotal,3\n")
    assert reply["table"]["rows"] == 3 and ("totals_row_kept", None) in warnings_of(reply)


def test_a_short_row_is_padded(api):
    reply = api.post("/tables/inspect", "a,b,c\n1,2,3\n4,5\n")
    assert reply["preview"][1] == {"a": 4, "b": 5, "c": None} and ("short_rows", None) in warnings_of(reply)


@pytest.mark.parametrize(
    "text, values",
    [("income\n0\n10\n", [0, 10]), ("income\n1,5\n2,25\n", [1.5, 2.25]), ("income\na b\nc\n", ["a b", "c"])],
)
def test_one_column(api, text, values):
    assert api.preview(text) == [{"income": value} for value in values]


def test_the_caller_can_settle_the_layout(api):
    assert api.preview("1;2\n3;4\n", header_row=0) == [{"column_1": 1, "column_2": 2}, {"column_1": 3, "column_2": 4}]
    assert api.preview("x,y\na,b\n1,2\n", header_row=2) == [{"a": 1, "b": 2}]
    assert api.preview("a:b\n1:2\n", separator=":") == [{"a": 1, "b": 2}]
    assert api.preview("名前,n\n太郎,1\n".encode("cp932"), encoding="cp932") == [{"名前": "太郎", "n": 1}]


@pytest.mark.parametrize(
    "content, code, words",
    [
        ("a,b\n1,2\n\n3,4,5\n", "row_too_long", "Row 2 (line 4)"),
        ("a,b\n" + "1,2\n" * 500 + "3,4,5\n", "row_too_long", "line 502"),
        ('a,b\n1,"x\n2,y\n3,z\n', "unclosed_quote", "line 2"),
        ("a,a\n1,2\n", "repeated_column", '"a"'),
        ("a,b\n", "empty_table", "no rows"),
        ("", "empty_table", "empty"),
        ("a,b\n1,é\n".encode("cp1252"), "invalid_encoding", "cp1252"),
        (("a,b\n" + "1,x\n" * 500 + "1,é\n").encode("cp1252"), "invalid_encoding", "Line 502"),
        ("a,b\n1,2\n".encode("utf-16"), "invalid_encoding", "utf-16"),
        ("a,b\n1,2\n".encode("utf-16-le"), "invalid_encoding", "utf-16"),
    ],
)
def test_what_cant_be_read_is_named(api, content, code, words):
    assert_problem(api.send("/tables/inspect", content), 422, code, words)
