"""On a table as it was sent, the SQL gives a prediction's answer or an error, and never another number."""

import csv
import json
import random
import sqlite3
import unicodedata
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import onnxruntime
import psycopg
import pyarrow as pa
import pymysql
import pytest
import sqlglot
from pytest import approx

import gainwood
from gainwood.exports.sql.characters import plain_characters
from gainwood.exports.sql.dialects import DIALECTS
from gainwood.table.parts.patterns import extract

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

LISTINGS = Path(__file__).parents[2] / "examples" / "listings.csv"
ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error, pymysql.Error)


# Each has training's cells, others that every database must read, others that it may refuse, and the fit's options.
COLUMNS = {
    "plain": (
        ["1", "2.5", "30", "-4"],
        [" 7 ", "1e1", "NA", "#n/a", "-9", "-9.0"],
        ["３", "1,2", "1-2", "inf", "0x1"],
        {"missing_values": ["-9"]},
    ),
    "unit": (
        ["41 m2", "2 m2", "57.5 m2", "1,200 m2"],
        ["44", "50m2", "-- m2"],
        ["45㎡", "9 m3", "4 ft2", "1,20 m2"],
        {},
    ),
    "money": (["£560", "£1,070", "£12,245", "£70.50"], ["-£5", "900"], ["$600", "£1.2k", "£1.250", "(£5)"], {}),
    "lac": (["42 Lac", "85.5 Lac", "1.2 Cr", "60 Lac", "9 Lac"], ["2 Cr", "50", "0.5Cr"], ["1 Cr 20 Lac", "5 K"], {}),
    "comma": (["1,5", "22,25", "1.300,5", "7"], ["3.5"], ["1.250", "1,250", "2.000.000"], {}),
    "strays": ([*map(str, range(30)), "ask"], ["call us"], ["about 5", "５", "∞"], {}),
    "recoded": (["Studio", "1", "2", "3"], ["2.0"], ["studio"], {"recode": {"x": {"Studio": 0}}}),
    "clock": (["9:30", "14:00", "07:15:30", "23:59"], ["8:05"], ["2:30 pm", "9:75", "1:2:3"], {}),
    "iso": (
        ["2024-01-31", "2023-05-06 09:30:00", "2022-12-01T23:00", "2024-02-01"],
        ["2023/07/01"],
        ["2024-02-01T08:00:00+09:00", "2023-02-30", "1 May 2023", "now"],
        {},
    ),
    "day first": (
        ["31/01/2024", "5/6/2023", "01/12/2022", "13/2/2024"],
        ["2023-07-01", "02.03.2023"],
        ["1/13/2023", "1/2/23"],
        {},
    ),
    "towns": (
        ["Kyoto", "Ito", "ITO", "Évry", "évry", "横浜", "St. Ives", "Straße"],
        ["KYOTO.", " kyoto\t", "ito", "NA", "new"],
        ["ÉVRY", "E\u0301vry", "Ｋyoto", "STRASSE", "Kyoto..", "\u2003Ito", "川崎"],
        {},
    ),
    "codes": (
        ["1", "2", "30", "2.5"],
        ["30.0", "99", "n/a"],
        ["030", "2.50", "1.000", "３０", "1e0"],
        {"categorical": "x"},
    ),
    "bands": (["3-7", "8-15", "16-30", "31+"], ["other"], ["7", "9-12", "100"], {}),
    "booleans": (["true", "false"], ["TRUE", "null", "maybe"], [], {}),
    "part": (
        ["a, Kyoto", "b, Ito", "c,Nara", "d"],
        ["x,  KYOTO ", "x,", "y, z"],
        ["x，Ito", "x, Ｎara", "x, ｲﾄ"],
        {"parts": {"p": {"column": "x", "pattern": "^[^,]*,(.*?)$"}}, "features": ["p"]},
    ),
    "number part": (
        ["5 min", "a 12 MIN", "30min", "far"],
        ["1 bed, 7 min"],
        ["１２ min", "1,5 min"],
        {"parts": {"p": {"column": "x", "pattern": r"(?i)(\d+(?:[.,]\d+)*) ?min"}}, "features": ["p"]},
    ),
}


@pytest.fixture(scope="module", params=COLUMNS)
def column(request):
    """A tree that tells each of training's cells apart, the cells that must be read, and others with their answers."""
    known, readable, odd, options = COLUMNS[request.param]
    cells = [*known, None]
    table = {"x": cells * 8, "y": [at + 0.5 for at in range(len(cells))] * 8}
    tree = gainwood.fit(table, "y", task="regression", prune="none", folds=0, find_parts=False, **options)
    chance = random.Random(request.param)

    def mistyped(cell):
        at = chance.randrange(len(cell) + 1)
        return cell[:at] + chance.choice([*"0.,- e#:/k\xa0", ""]) + cell[at + chance.randrange(2) :]

    def answer(cell):
        try:
            return tree.predict({"x": [cell]}, decimal="," if request.param == "comma" else ".").predictions[0]
        except gainwood.GainwoodError:
            return None

    others = [*odd, *(mistyped(chance.choice(known)) for _ in range(6))]
    return tree, *({cell: answer(cell) for cell in each} for each in ([*cells, "", *readable], others))


def assert_right_or_an_error(database, sql, readable, others):
    database.load({"x": [*readable, *others]})
    assert database.run(sql, f"n < {len(readable)}") == approx(list(readable.values()))
    for n, (cell, expected) in enumerate(others.items(), len(readable)):
        try:
            (answer,) = database.run(sql, f"n = {n}")
        except ERRORS:
            continue
        assert expected is not None and answer == approx(expected), cell


def test_each_kind_of_cell_is_read_rightly_or_not_at_all(column, database):
    tree, readable, others = column
    if database.name == "sqlite" and tree.summary.parts:
        with pytest.raises(gainwood.GainwoodError, match=r'part "p" out of the column "x".*raw=false'):
            tree.sql(dialect="sqlite")
        return
    assert_right_or_an_error(database, tree.sql(dialect=database.name), readable, others)


def test_with_no_dialect_it_is_right_or_fails(column, database):
    tree, readable, others = column
    try:
        sql = tree.sql()
    except gainwood.GainwoodError as refusal:
        assert refusal.code == "not_expressible" and "Set dialect" in refusal.detail
        return
    if database.name != "mysql":
        assert_right_or_an_error(database, sql, readable, others)
    database.load({"other" if database.name != "mysql" else "x": ["1"]})
    with pytest.raises(ERRORS):
        database.run(sql)


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake"])
def test_warehouses_parse_it(column, dialect):
    tree = column[0]
    if dialect == "snowflake" and tree.summary.parts:
        with pytest.raises(gainwood.GainwoodError, match="Snowflake can't take the part"):
            tree.sql(dialect=dialect)
        return
    parsed = sqlglot.parse_one(tree.sql(dialect=dialect), read=dialect)
    assert {each.name for each in parsed.find_all(sqlglot.exp.Column)} == {"x"}


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?:ab)?([^ \d,]+?市)",
        r"(?i)\b(ab)\b",
        r"0*(\d+(?:[.,]\d+)*)\D*$",
        r"^(?:.* - )?(.*?) - .*?$",
        r"^.*?,(.*?)(?:,|$)",
        r"(a|ab)(?:b1)?",
        r"(?i)(?:^| )a ?([^ ,]+)",
        r"([a-bé]{1,3}?)[\d]{1,2}",
        r"^(.{2})",
    ],
)
def test_a_pattern_finds_what_re2_does(database, pattern):
    if database.name == "sqlite":
        return
    chance = random.Random(0)
    pieces = ["a", "b", "ab", "AB", "é", "市", " ", " - ", ",", "0", "1", "."]
    cells = ["横浜市鶴見区市場", *("".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(300))]
    database.load({"x": cells})
    dialect = DIALECTS[database.name]
    found = database.run(dialect.part(dialect.cell_text("x"), pattern))
    assert [each or "" for each in found] == extract(pa.array(cells), pattern).fill_null("").to_pylist()


def test_plain_characters_need_no_normalising():
    text = "".join(random.Random(0).sample(sorted(plain_characters()), len(plain_characters())))
    assert unicodedata.normalize("NFKC", text) == text


@pytest.fixture(scope="module")
def card():
    return gainwood.fit(LISTINGS, target="rent", leaf_model="auto")


def test_the_readmes_card_runs_on_its_own_file(card, database):
    if database.name == "sqlite":
        with pytest.raises(gainwood.GainwoodError, match="SQLite can't take the part"):
            card.sql(dialect="sqlite")
        return
    sql, rents = card.sql(dialect=database.name), card.predict(LISTINGS).predictions
    header, *rows = csv.reader(LISTINGS.read_text(encoding="utf-8").splitlines())
    database.load(dict(zip(header, zip(*rows, strict=True), strict=True)))
    assert database.run(sql) == approx(rents, rel=1e-9)
    if database.name == "duckdb":
        assert [rent for (rent,) in duckdb.sql(f"SELECT {sql} FROM '{LISTINGS}'").fetchall()] == approx(rents, rel=1e-9)


def test_a_found_word_is_true_or_false(database):
    tree = gainwood.fit({"p": [True, False] * 5, "y": ["a", "b"] * 5}, "y", folds=0)
    (feature,) = tree.record.tree.features
    schema = replace(feature.schema, part_of="x", pattern=r"(?i)\b(lane)\b", is_flag=True)
    tree.record = replace(tree.record, tree=replace(tree.record.tree, features=(replace(feature, schema=schema),)))
    database.load({"x": ["Mill LANE", "Planet", None], "p": ["1", "false", None]})
    assert database.run(tree.sql(dialect=database.name, raw=False)) == list("abb")
    if database.name != "sqlite":
        assert database.run(tree.sql(dialect=database.name)) == list("abb")
    assert onnxruntime.InferenceSession(tree.onnx()).run(None, {"p": np.array([1, 0, np.nan])})[0].tolist() == list(
        "abb"
    )


def test_yes_and_no_that_duckdb_loads_as_booleans():
    tree = gainwood.fit({"x": ["yes", "no"] * 5, "y": ["a", "b"] * 5}, "y", folds=0)
    query = f"SELECT {tree.sql(dialect='duckdb')} FROM (VALUES (TRUE), (FALSE)) AS t(x)"
    assert duckdb.sql(query).fetchall() == [("a",), ("b",)]


@pytest.mark.parametrize(
    "dialect, names, words",
    [
        ("postgresql", ["x" * 63 + "a", "x" * 63 + "b"], "can't tell"),
        ("duckdb", ["Size", "size"], "can't tell"),
        ("bigquery", ["walk … min", "other"], "allows no"),
    ],
)
def test_a_name_that_the_database_would_mistake_is_refused(dialect, names, words):
    tree = gainwood.fit({names[0]: [1, 2] * 5, names[1]: [1, 1, 2, 2, 3] * 2, "y": ["a", "b"] * 5}, "y", folds=0)
    with pytest.raises(gainwood.GainwoodError, match=words):
        tree.sql(dialect=dialect)


def test_prepared_inputs_are_described():
    name = "price\nDROP"
    tree = gainwood.fit({name: ["42 Lac", "1.2 Cr", "60 Lac"] * 5, "y": ["a", "b", "a"] * 5}, "y", folds=0)
    sql = tree.sql(dialect="duckdb", raw=False)
    assert '--   "price\\nDROP": a bare number, in Lac (1 is 100,000' in sql
    assert duckdb.sql(f'SELECT {sql} FROM (SELECT 120 AS "{name}")').fetchall() == [("b",)]
    inputs = json.loads(onnxruntime.InferenceSession(tree.onnx()).get_modelmeta().custom_metadata_map["inputs"])
    assert [inputs[name][key] for key in ("unit", "magnitude", "pattern")] == ["Lac", 100_000, None]
