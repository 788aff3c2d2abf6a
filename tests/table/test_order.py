"""Ordered columns: where an order comes from, what a tree keeps of it, and how it is put in words."""

import json
import sqlite3

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gainwood
from gainwood.estimators import TreeClassifier
from gainwood.model.features import Feature
from gainwood.model.phrases import region_text
from gainwood.model.regions import Region
from gainwood.model.words import categories_text
from gainwood.table.cells.bands import band_starts
from gainwood.table.schema import ColumnSchema

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")
GRADES = ["awful", "poor", "fair", "good", "great"]
AGES = ["10歳未満", "10代", "20代", "30代以上"]
BY_AGE = {"age": [*AGES, "不明"] * 4, "y": ["a", "a", "b", "b", "a"] * 4}


def levels(table, **options):
    return gainwood.inspect(table, **options).table.columns[0].levels


@pytest.mark.parametrize(
    "bands, starts",
    [
        (["10歳未満", "10代", "20代", "80代以上"], [0, 10, 20, 80]),
        (["10代以下", "20代前半", "20代後半", "90歳以上"], [0, 20, 25, 90]),
        (["～19歳", "２０～２９歳", "30歳〜"], [0, 20, 30]),
        (["300万円未満", "300万～500万円未満", "500万円以上1,000万円未満", "1,000万円以上"], [0, 300, 500, 1000]),
        (["18-29", "30-44", "45-60", "> 60"], [18, 30, 45, 60]),
        (["00-04", "05-09", "10+"], [0, 5, 10]),
        (["Under $25,000", "$25,000 - $49,999", "$100,000+"], [0, 25_000, 100_000]),
        (["$5,000 to under $10,000", "$10,000 to $19,999", "$20,000 or more"], [5000, 10_000, 20_000]),
        (["0-999 €", "1.000-1.999 €", "2.000 € and over"], [0, 1000, 2000]),
        (["Less than 1 year", "1-2 years", "3–5 years", "6+ years"], [0, 1, 3, 6]),
        (["0", "1", "2", "3-5", "6 or more"], [0, 1, 2, 3, 6]),
        (["< 0 DM", "1 - 200 DM", "> 200 DM"], [-1, 1, 200]),
        (["(-5.0, 0.5]", "(0.5, 5.0]", "(5.0, 10.0]"], [-5, 0.5, 5]),
    ],
)
def test_bands_are_ordered(bands, starts):
    assert levels({"x": bands[::-1]}) == bands
    assert band_starts(bands, [".", ","]) == starts


@pytest.mark.parametrize(
    "labels",
    [
        ["1K", "2K", "1LDK"],
        ["A11", "A12", "A13"],
        ["1-0", "0-1", "2-3"],
        ["0-1", "1-1", "1-2"],
        ["0-1", "0-2", "1-2"],
        ["555-1234", "556-2345"],
        ["03-1234", "090-1234-5678"],
        ["100-200", "3000-4000", "7000-7500"],
        ["1-2階", "3階", "4階", "B1階"],
        ["1-2階", "3-4階", "5階", "6階"],
        ["1階", "1-2階", "3-4階"],
        ["1-2 months", "3-5 years"],
        ["$500-$999", "$1k-$2k", "$2k-$3k"],
        ["0-14", "15-64", "15-24", "65+"],
        ["0-4", "5-9", "red", "green"],
    ],
)
def test_codes_and_overlapping_spans_are_no_bands(labels):
    assert levels({"x": labels}) is None


def test_a_word_among_bands_is_missing_in_training_predictions_and_sql():
    tree = gainwood.fit(BY_AGE, "y")
    column = tree.summary.table.columns[0]
    assert (column.type, column.levels, column.missing_count) == ("categorical", AGES, 4)
    assert [(notice.code, "不明" in notice.message) for notice in tree.summary.warnings] == [("stray_cells", True)]
    answers = tree.predict({"age": ["不明", None, "20代"]})
    assert (list(answers.predictions), answers.warnings) == (["a", "a", "b"], [])
    assert sqlite3.connect(":memory:").execute(f"SELECT {tree.sql()} FROM (SELECT '不明' AS age)").fetchall() == [
        ("a",)
    ]


def test_a_number_that_fits_no_band_is_missing_only_if_it_is_rare():
    bands = ["18-29", "30-44", "45-60", "> 60"]
    assert levels({"age": bands * 20 + ["500"]}) == bands
    assert levels({"age": bands * 20 + ["500"] * 5}) is None


def test_categorical_turns_order_off():
    assert levels(BY_AGE, categorical=["age"]) is None
    assert levels(pd.DataFrame({"x": pd.Categorical(GRADES, GRADES, ordered=True)}), categorical=["x"]) is None


def test_a_target_keeps_its_plain_categories():
    assert gainwood.fit(BY_AGE, "age").summary.classes == sorted([*AGES, "不明"])
    frame = pd.DataFrame({"x": [1, 2], "y": pd.Categorical(["poor", "good"], GRADES, ordered=True)})
    assert gainwood.fit(frame, "y").summary.classes == ["good", "poor"]


def test_frames_and_parquet_files_bring_their_order(tmp_path):
    cells = ["good", "poor", None, "good"]
    frame = pd.DataFrame({"x": pd.Categorical(cells, GRADES, ordered=True)})
    enum = pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(GRADES))})
    frame.to_parquet(tmp_path / "pandas.parquet", row_group_size=2)
    enum.write_parquet(tmp_path / "polars.parquet")
    for table in (frame, enum, pa.table(frame), *tmp_path.iterdir()):
        result = gainwood.inspect(table)
        assert (result.table.columns[0].levels, [row["x"] for row in result.preview]) == (GRADES, cells)
    assert levels(pd.DataFrame({"x": pd.Categorical(cells)})) is None
    assert levels(pd.DataFrame({"x": pd.Categorical([1, 3], [3, 2, 1], ordered=True)})) == [3, 2, 1]
    assert levels(pd.DataFrame({"x": pd.cut([1, 12], [0, 5, 10, 20])})) == ["(0, 5]", "(5, 10]", "(10, 20]"]


@pytest.mark.parametrize(
    "cells, listed, shown",
    [
        (["3.0", "1", "NA"], [3, 2, 1], [3, 1, None]),
        ([3, 1], ["3", "2", "1"], ["3", "1"]),
        (["TRUE", "false"], [True, False], [True, False]),
        (["Good", " poor"], GRADES, ["good", "poor"]),
    ],
)
def test_cells_match_levels_as_they_match_categories(cells, listed, shown):
    result = gainwood.inspect({"x": cells}, ordered={"X": listed})
    assert (result.table.columns[0].levels, [row["x"] for row in result.preview]) == (listed, shown)


@pytest.mark.parametrize(
    "options, code, words",
    [
        ({"ordered": {"grad": GRADES}}, "unknown_column", '"grad", which ordered names'),
        ({"ordered": {"grade": [*GRADES, "poor "]}}, "invalid_option", '"poor" of "grade" is repeated'),
        ({"ordered": {"grade": [*GRADES, ""]}}, "invalid_option", "blank"),
        ({"ordered": {"grade": GRADES, "GRADE": GRADES}}, "invalid_option", "twice"),
        ({"ordered": {"grade": GRADES[:-1]}}, "unknown_level", 'row 5: "great"'),
        ({"ordered": {"grade": GRADES}, "categorical": "grade"}, "conflicting_options", "categorical and ordered"),
        ({"ordered": {"grade": GRADES}, "numeric": "grade"}, "conflicting_options", "numeric and ordered"),
    ],
)
def test_a_wrong_order_is_refused(options, code, words):
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.fit({"grade": GRADES, "y": list("aabbb")}, "y", **options)
    assert caught.value.code == code and words in caught.value.detail


def test_many_levels_with_a_row_each_are_no_identifier():
    bands = [f"{start}-{start + 3}" for start in range(0, 100, 4)]
    assert gainwood.fit({"age": bands, "y": np.arange(25) > 9}, "y").summary.features[0].levels == bands


@pytest.mark.parametrize("rows", [5, 4])
def test_a_stored_tree_keeps_its_order(tmp_path, rows):
    path = tmp_path / "tree.json"
    gainwood.fit({name: cells[:rows] for name, cells in BY_AGE.items()}, "y").save(path)
    document = json.loads(path.read_bytes())
    assert document["features"][0]["schema"]["band_starts"] == [0, 10, 20, 30]
    assert gainwood.load(path).summary.features[0].levels == AGES

    document["features"][0]["schema"]["band_starts"].pop()
    path.write_text(json.dumps(document))
    with pytest.raises(gainwood.GainwoodError, match="a start for each band"):
        gainwood.load(path)


@pytest.mark.parametrize(
    "region, cell, text",
    [
        (Region(among=frozenset({0, 1, 2})), None, "grade is C or lower"),
        (Region(except_for=frozenset({0, 1, 2})), None, "grade is D or higher"),
        (Region(except_for=frozenset({0})), None, "grade is B or higher"),
        (Region(among=frozenset({1, 2, 3})), None, "grade is from B to D"),
        (Region(among=frozenset({0})), None, "grade is A"),
        (Region(among=frozenset({0, 2})), None, "grade is in {A, C}"),
        (Region(except_for=frozenset({0, 1, 2})), 5, "grade is not in {A, B, C}"),
        (Region(among=frozenset({0, 1})), np.nan, "grade is B or lower or missing"),
    ],
)
def test_a_run_of_levels_is_named_by_its_ends(region, cell, text):
    feature = Feature(ColumnSchema("grade", "categorical", tuple("ABCDE"), is_ordered=True), has_missing=False)
    assert region_text(feature, region, cell) == text


def test_a_level_that_reads_like_a_run_is_quoted():
    schema = ColumnSchema("age", "categorical", ("0 to 9", "10 to 19", "20+"), is_ordered=True)
    assert categories_text(schema, "is", frozenset({1, 2})) == 'age is "10 to 19" or higher'


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
@pytest.mark.parametrize("start, desired, nearest", [("great", "low", "fair"), ("awful", "high", "good")])
def test_a_counterfactual_moves_to_the_nearest_level(leaf_model, start, desired, nearest):
    table = {"grade": GRADES * 40, "y": ["low", "low", "low", "high", "high"] * 40}
    tree = gainwood.fit(table, "y", ordered={"grade": GRADES}, leaf_model=leaf_model)
    explanation = tree.explain({"grade": [start]}, desired=desired).explanations[0]
    assert [change.to for change in explanation.counterfactuals[0].changes] == [nearest]


def test_an_estimator_keeps_an_order_and_places_levels_that_training_lacked():
    model = TreeClassifier(ordered={"grade": GRADES})
    model.fit(pd.DataFrame({"grade": ["poor"] * 2 + ["good"] * 9}), ["low"] * 2 + ["high"] * 9)
    assert model.predict(pd.DataFrame({"grade": ["awful", "great"]})).tolist() == ["low", "high"]


def test_inspecting_shows_a_label_that_is_no_band_as_typed():
    result = gainwood.inspect({"age": [*AGES, "不明"]})
    column = result.table.columns[0]
    assert (column.levels, column.missing_count, result.preview[-1]) == (AGES, 0, {"age": "不明"})


def test_a_band_that_training_lacked_counts_as_the_nearest(api):
    ages = ["20-29", "30-39", "60-69", "70-79", "80-89"]
    tree = api.fit(data={"age": ages * 4, "risk": [1, 2, 6, 7, 8] * 4}, target="risk", task="regression")
    reply = api.ask(tree, "predict", data={"age": ["Under 10", "40-49", "50-59", "90+", "40-49 kg"]})
    assert reply["predictions"][:4] == [1, 2, 6, 8]
    assert [warning["code"] for warning in reply["warnings"]] == ["new_band", "unseen_category"]
