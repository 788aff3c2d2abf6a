"""Units, marks, times and months, and the codes that must not become numbers."""

import datetime as dt

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")
PLAIN = [str(10 * n) for n in range(1, 9)]
TENS = [10 * n for n in range(1, 9)]


def read(cells, **options):
    result = gainwood.inspect({"x": cells}, **options)
    return result.table.columns[0].type, [row["x"] for row in result.preview], {w.code for w in result.warnings}


def step(cells, **options):
    """A tree that tells the first half of some rising cells from the second."""
    return gainwood.fit({"x": cells, "y": [2 * n >= len(cells) for n in range(len(cells))]}, target="y", **options)


def refusal(call, *arguments, **options):
    with pytest.raises(gainwood.GainwoodError) as caught:
        call(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    "cells, values",
    [
        (["8.5万円", "12万円", "-", "0"], [8.5, 12, None, 0]),
        (["25.3m2", "30㎡", "４１m²"], [25.3, 30, 41]),
        (["築12年", "築3年", "7年"], [12, 3, 7]),
        (["-2 °C", "14 °C"], [-2, 14]),
        (["1 year", "2 years", "10 Years"], [1, 2, 10]),
        (["1,250 sq. ft.", "980 sq ft"], [1250, 980]),
        (["Rs. 500", "Rs 1,20,000"], [500, 120_000]),
        (["3,5 kg", "12,25 kg"], [3.5, 12.25]),
        (["16GB", "128GB"], [16, 128]),
        (["5 s", "12 s"], [5, 12]),
        (["23.4 km/l", None, "17 km/l"], [23.4, None, 17]),
    ],
)
def test_one_unit_is_taken_off(cells, values):
    options = {"decimal": "."} if any(",2" in cell and "kg" not in cell for cell in cells if cell) else {}
    assert read(cells, **options) == ("numeric", values, {"unit_removed"})


@pytest.mark.parametrize(
    "cells",
    [
        ["A11", "A12"],
        ["SKU-1001", "SKU-1002"],
        ["1K", "2K", "3K"],
        ["1K", "2LDK"],
        ["12a", "14a"],
        ["4WD", "2WD"],
        ["4x4", "4x2"],
        ["4th", "5th", "6th"],
        ["Level 1", "Level 2"],
        ["1 Yes"] * 9 + ["2 No"],
        ["1 Poor", "2 Fair", "3 Good"],
        ["20代", "30代"],
        ["101号室", "102号室"],
        ["007 kg", "012 kg"],
        ["(1)", "(2)", "(3)"],
        ["<20", "20-59", "60+"],
        ["2009-10", "2010-11"],
        ["2:1", "0:3"],
        [".", ".."],
    ],
)
def test_codes_stay_as_typed_and_get_no_warning(cells):
    assert read(cells) == ("categorical", cells, set())


@pytest.mark.parametrize(
    "cell, value",
    [("(15)", -15), ("15-", -15), ("△15", -15), ("▲ 1.5", -1.5), (">2400", 2400), ("90+", 90), ("10.5 p", 10.5)],
)
def test_a_marked_number_among_plain_ones(cell, value):
    assert read([*PLAIN, *[cell] * 5]) == ("numeric", [*TENS, *[value] * 5], {"marked_numbers"})


@pytest.mark.parametrize("cell", [".", "..", ":", ": c"])
def test_statistical_missing_marks(cell):
    assert read([cell] * 9 + PLAIN) == ("numeric", [None] * 9 + TENS, set())
    assert gainwood.fit({"x": [1, 2, 3], "y": ["1", "2", cell]}, target="y").summary.classes == [1, 2]


def test_a_common_word_among_amounts_with_a_unit_is_a_stray():
    ages = [f"築{n}年" for n in range(1, 13)]
    assert read([*ages, *["新築"] * 8]) == ("numeric", [*range(1, 13), *[None] * 8], {"unit_removed", "stray_cells"})


def test_units_of_two_kinds_are_never_one():
    assert read(["2 kg", "3 kg", "5 kg", "7 kg", "9 kg", "800 m"])[1:] == (
        [2, 3, 5, 7, 9, None],
        {"mixed_units", "stray_cells", "unit_removed"},
    )
    assert read(["2 kg", "3 kg", "500 m", "800 m"])[::2] == ("categorical", {"mixed_units"})
    assert read([*PLAIN, "800 g"])[1:] == ([*TENS, None], {"mixed_units", "stray_cells"})
    assert read(["8万円", "9万円", "85000"])[1] == [80_000, 90_000, 85_000]
    assert "mixed_units" in read(["8万円", "9万円", "8.5"])[2]


def test_a_tree_remembers_prints_and_guards_its_unit(tmp_path):
    step([f"{n}m2" for n in TENS] + ["未定"]).save(tmp_path / "tree.json")
    tree = gainwood.load(tmp_path / "tree.json")
    assert "x <= 55 m2" in str(tree)
    assert tree.predict({"x": ["20m2", 70, "70 ㎡", ">90m2"]}).predictions.tolist() == [False, True, True, True]
    error = refusal(tree.predict, {"x": ["18 kg"]})
    assert error.code == "not_a_number" and "m2" in error.detail


def test_a_tree_can_predict_its_own_table_of_two_units():
    cells = [f"{n} kg" for n in TENS] + ["800 m"]
    assert len(step(cells).predict({"x": cells}).predictions) == 9


def test_a_tree_of_plain_numbers_takes_a_unit_for_a_stray():
    tree = step([*PLAIN, "unknown"])
    assert len(set(tree.predict({"x": ["20 kg", None]}).leaf_ids)) == 1


@given(
    st.lists(st.integers(-9999, 9999).map(lambda n: n / 10) | st.none(), min_size=3, max_size=15).filter(any),
    st.sampled_from(["{} bhp", "{}万円", "築{}年", "{}m2", "EUR {}", "{}%"]),
)
def test_the_fast_way_and_the_slow_agree(numbers, pattern):
    cells = [None if number is None else pattern.format(number) for number in numbers]
    assert read(cells)[:2] == ("numeric", numbers)
    assert read([*cells, "NA"])[:2] == ("numeric", [*numbers, None])


def test_a_classified_column_keeps_its_labels():
    table = {"x": [1, 2, 3, 4, 5], "y": ["1 star", "1 star", "5 stars", "5 stars", "n/a"]}
    for options in ({}, {"task": "classification"}):
        tree = gainwood.fit(table, target="y", **options)
        assert tree.summary.classes == ["1 star", "5 stars"] and tree.evaluate(table).accuracy == 1
    assert gainwood.fit(table, target="y", task="regression").predict({"x": [4]}).predictions == [5]
    assert [outcome.label for outcome in gainwood.measure({"m": ["2024-01", "2024-02"]}, x="m").outcomes] == [
        "2024-01",
        "2024-02",
    ]


def test_a_target_of_unread_amounts_is_pointed_out():
    tree = gainwood.fit(
        {"x": [n % 7 for n in range(80)], "y": [f"{n}万/{n + 1}万円" for n in range(1, 81)]}, target="y"
    )
    assert "amounts_as_classes" in {warning.code for warning in tree.warnings}


def test_a_column_forced_to_be_numeric_must_hold_a_number():
    assert refusal(step, ["a", "b"], numeric="x").code == "not_a_number"


@pytest.mark.parametrize(
    "cell, seconds",
    [
        ("9:30", 34_200),
        ("00:00:07.5", 7.5),
        ("12:15 AM", 900),
        ("2:30 p.m.", 52_200),
        ("36:00", 129_600),
        ("-0:30", -1800),
        (str(dt.timedelta(days=1, hours=2)), 93_600),
        (str(dt.timedelta(hours=-1)), -3600),
        ("0 days 01:00:00", 3600),
        ("1時間30分", 5400),
        ("PT1H30M", 5400),
    ],
)
def test_times_are_seconds(cell, seconds):
    assert read([cell, "1:00"]) == ("numeric", [seconds, 3600], set())


def test_a_duration_is_the_same_in_every_form_and_prints_as_a_time():
    waits = [dt.timedelta(hours=hours) for hours in range(1, 41)]
    tree = step(pa.array(waits, pa.duration("ns")))
    assert "x <= 20:30" in str(tree)
    for cells in (pa.array(waits, pa.duration("s")), list(map(str, waits)), [wait.total_seconds() for wait in waits]):
        assert tree.predict({"x": cells}).predictions.tolist() == [False] * 20 + [True] * 20


@pytest.mark.parametrize(
    "cell, date",
    [
        ("2024-03", "2024-03-01"),
        ("03.2024", "2024-03-01"),
        ("Mar 2024", "2024-03-01"),
        ("2024M03", "2024-03-01"),
        ("2024年3月", "2024-03-01"),
        ("令和元年5月1日", "2019-05-01"),
        ("昭和６４年１月７日", "1989-01-07"),
    ],
)
def test_months_and_eras_are_dates(cell, date):
    assert read([cell, "2000-07"]) == ("date", [date, "2000-07-01"], set())
    assert step(["1900-01", "1910-01", cell, cell]).predict({"x": [cell]}).predictions == [True]


def test_a_two_digit_year_far_ahead_is_pointed_out():
    assert read(["14/03/55", "31/01/25"])[1:] == (["2055-03-14", "2025-01-31"], {"two_digit_year"})
    assert read(["14/03/15", "31/01/99"])[2] == set()


@pytest.mark.parametrize("cells", [["1", "2", "1,2", "3", "1,2,3"], ["1", "2", "3", "1,3", "2,3"]])
def test_ticked_boxes_are_no_decimals(cells):
    assert read(cells) == ("categorical", cells, {"lists_of_choices"})


def test_decimal_commas_are_no_ticked_boxes():
    assert read(["1", "2", "1,3", "2,7", "3,3"]) == ("numeric", [1, 2, 1.3, 2.7, 3.3], set())
    assert read(["1", "3", "1,3"], decimal=",")[1] == [1, 3, 1.3]


@pytest.mark.parametrize("spell", [int, str])
def test_long_whole_numbers_never_merge(spell):
    cells = [spell(2**60 + n) for n in range(3)]
    assert read(cells) == ("categorical", cells, {"long_numbers"})
    assert read([spell(2**60), spell(2**61)])[0] == "numeric"


def test_a_code_is_missing_in_one_column_and_the_tree_remembers():
    table = {"rating": [1, 2, 6, 6, 4, 5], "age": [6, 6, 6, 6, 6, 6], "y": list("aaaabb")}
    tree = gainwood.fit(table, target="y", missing_by_column={"rating": [6]})
    assert [column.missing_count for column in tree.summary.table.columns] == [2, 0, 0]
    assert tree.predict({"rating": [6, 7], "age": [6, 6]}).predictions.tolist() == ["a", "b"]
    assert refusal(gainwood.inspect, table, missing_by_column={"ratin": [6]}).code == "unknown_column"


def test_the_short_way_knows_a_columns_missing_code(api):
    tree = api.fit("rating,y\n1,a\n2,a\n6,a\n4,b\n5,b\n", target="y", missing_by_column='{"rating": ["6"]}')
    assert api.predictions(tree, [{"rating": 6}, {"rating": 7}]) == ["a", "b"]


def test_a_month_column_does_not_settle_the_decimal_mark(api):
    table = "month;amount;y\n01.2024;1.250;a\n10.2024;950;b\n"
    assert "decimal" in api.send("/trees", table, target="y").json()["detail"]


def test_a_line_break_in_a_name_matches_as_a_browser_sends_it(api):
    assert api.fit('x,"Let\n(yes/no)"\n1,no\n2,yes\n', target="Let\r\n(yes/no)")["leaves"] == 2


def test_a_formula_names_its_units():
    size = np.arange(20, 120)
    table = {"size": [f"{n}m2" for n in size], "rent": [f"{n / 10}万円" for n in size]}
    text = str(gainwood.fit(table, target="rent", leaf_model="linear"))
    assert "rent in 万円 =" in text and "0.1 × size in m2" in text
