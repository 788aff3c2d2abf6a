"""Quotes as markup and as text."""

import csv

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import csv as arrow_csv
from scipy.stats import entropy

from gainwood.table.readers.quoting import is_plainly_quoted, split_rows
from tests.support.api import warnings_of


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize(
    "typed, meant",
    [
        ('"Heroes" live', '"Heroes" live'),
        ('"the "best" one"', '"the "best" one"'),
        ('"Low" and "Lodger"', '"Low" and "Lodger"'),
        ('12" single', '12" single'),
        ('"Heroes"', "Heroes"),
        (' "Heroes" ', "Heroes"),
        ('"""Heroes"" live"', '"Heroes" live'),
    ],
)
def test_only_quotes_round_a_whole_cell_are_removed(api, separator, typed, meant):
    text = f"title,n,again\n{typed},1,{typed}\nLow,2,Low\n".replace(",", separator)
    assert api.preview(text)[0] == {"title": meant, "n": 1, "again": meant}


def test_a_title_in_quotes_stays_apart_from_its_twin_far_down_a_file(api):
    reply = api.post("/measures", "title,n\n" + "Heroes live,1\n" * 511 + '"Heroes" live,2\n', x="title")
    assert reply["entropy"] == pytest.approx(entropy([511, 1], base=2))


def test_a_column_name_keeps_its_quotes(api):
    assert api.preview('"Good" years,n\n3,1\n') == [{'"Good" years': 3, "n": 1}]


@pytest.mark.parametrize(
    "text",
    [
        'town,n\nNorth,1\n",2\nSouth,3\n",4\n',
        'n\ttitle\n1\tLow\n2\t"Heroes\n\n3\t12"\n',
        'town\nNorth\n"\nSouth\n"\n',
    ],
)
def test_rows_that_two_stray_quotes_join_are_pointed_out(api, text):
    (warning,) = api.post("/tables/inspect", text)["warnings"]
    assert warning["code"] == "rows_in_cell" and "lines 3 to 5" in warning["message"]


@pytest.mark.parametrize("row", ['1,"two\nlines",x', '1,"5 High St\nLeeds, UK",x', '1,x,"two\nlines"'])
def test_an_ordinary_line_break_in_a_cell_gets_no_warning(api, row):
    reply = api.post("/tables/inspect", f"n,a,b\n{row}\n2,y,z\n")
    assert (reply["table"]["rows"], warnings_of(reply)) == (2, set())


@settings(max_examples=500)
@given(st.text('aé ""\0', min_size=1, max_size=12), st.sampled_from(",\t|^]\\-"))
def test_a_line_that_is_left_to_arrow_reads_as_it_would_otherwise(drawn, separator):
    line = drawn.replace("\0", separator) + "\n"
    ((row, _),) = split_rows([line], separator)
    assert len(row.cells) == len(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    if is_plainly_quoted(pa.py_buffer(line.encode()), separator):
        table = arrow_csv.read_csv(
            pa.BufferReader(line.encode()),
            arrow_csv.ReadOptions(autogenerate_column_names=True),
            arrow_csv.ParseOptions(delimiter=separator),
        )
        assert [(column[0].as_py() or "").strip() for column in table] == [cell.strip() for cell in row.cells]
