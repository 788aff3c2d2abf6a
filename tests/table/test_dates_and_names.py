"""Dates in any language, codes that look like numbers, and the spellings of one name."""

import sqlite3

import duckdb
import pytest

import gainwood
from gainwood.errors import InvalidInput
from tests.table.test_quantities import read, step


@pytest.mark.parametrize(
    "cell, date",
    [
        ("20141013T000000", "2014-10-13"),
        ("2023-Q4", "2023-10-01"),
        ("Q4 2023", "2023-10-01"),
        ("2010年第２四半期", "2010-04-01"),
        ("11 mars 2010", "2010-03-11"),
        ("1er fevrier 2010", "2010-02-01"),
        ("11. März 2010", "2010-03-11"),
        ("lunes, 3 de mayo de 2021", "2021-05-03"),
        ("11 марта 2010 г.", "2010-03-11"),
        ("27 Mayıs 2020", "2020-05-27"),
        ("2010년 3월 11일", "2010-03-11"),
        ("Sold 3 May 2021", "2021-05-03"),
        ("昭和50年", "1975-01-01"),
        ("平成元年", "1989-01-01"),
    ],
)
def test_a_date_reads_alike_in_training_and_prediction(cell, date):
    assert read([cell, cell])[:2] == ("date", [date, date])
    assert step(["1900-01", "1910-01", date, date]).predict({"x": [cell]}).predictions == [True]


def test_the_column_settles_a_month_with_two_meanings():
    assert read(["5 listopada 2020", "5 stycznia 2020"])[1][0] == "2020-11-05"
    assert read(["5 listopada 2020", "5 siječnja 2020"])[1][0] == "2020-10-05"
    polish = step(["5 stycznia 2020", "25 października 2020", "1 listopada 2020", "5 grudnia 2020"])
    assert polish.predict({"x": ["5 listopada 2020"]}).predictions == [True]
    with pytest.raises(InvalidInput, match="different months"):
        step(["2020-01", "2020-02", "2020-11", "2020-12"]).predict({"x": ["5 listopada 2020"]})


def test_two_digit_years_stay_together():
    births = [f"13.01.{year}" for year in (40, 60, 80, 99)]
    assert [date[:4] for date in read(births)[1]] == ["1940", "1960", "1980", "1999"]
    assert step(births).predict({"x": ["13.01.45", "13.01.05"]}).predictions.tolist() == [False, True]


@pytest.mark.parametrize("name", ["zipcode", "Postal Code", "市区町村コード", "PLZ", "CEP", "Código postal"])
def test_codes_are_categories(name):
    table = {name: [98103, 98104, 98105] * 4, "y": ["a", "b", "a"] * 4}
    tree = gainwood.fit(table, target="y")
    for cell in (98104, "98104", 98104.0, "98104.0"):
        reply = tree.predict({name: [cell]})
        assert list(reply.predictions) == ["b"] and not reply.warnings
    assert gainwood.inspect(table, numeric=[name]).table.columns[0].type == "numeric"


@pytest.mark.parametrize("name", ["lines of code", "income per zipcode", "zip size", "biceps", "barcodes sold"])
def test_a_quantity_may_mention_a_code(name):
    assert gainwood.inspect({name: [1, 2, 3]}).table.columns[0].type == "numeric"


def test_spellings_merge_under_the_commonest():
    assert read(["MERIDA", "merida", "merida"]) == ("categorical", ["merida"] * 3, {"similar_categories"})
    assert read(["MERIDA", "Mérida"])[1] == read(["Mérida", "MERIDA"])[1] == ["Mérida"] * 2


@pytest.mark.parametrize("cells", [["a", "A", "B-", "B"], ["Aaa", "AAA"], ["かきの木", "かぎの木"], ["कमल", "कमाल"]])
def test_other_words_stay_apart(cells):
    assert read(cells)[1] == cells


@pytest.mark.parametrize("dialect, connect", [("sqlite", sqlite3.connect), ("duckdb", duckdb.connect)])
def test_sql_reads_the_spellings_of_training(dialect, connect):
    towns = ["Merida", "Merida", "MÉRIDA", "Mérida", "Oak Hill", "oak-hill", "Oak - Hill", "Lyon", "Lyon", "LYON"]
    classes = list("aaaabbbccc")
    tree = gainwood.fit({"x": towns * 4, "y": classes * 4}, target="y")
    database = connect(":memory:")
    database.execute("CREATE TABLE t (x TEXT)")
    database.executemany("INSERT INTO t VALUES (?)", [(town,) for town in towns])
    answers = database.execute(f"SELECT {tree.sql(dialect=dialect, raw=True)} FROM t").fetchall()
    assert [row[0] for row in answers] == list(tree.predict({"x": towns}).predictions) == classes
