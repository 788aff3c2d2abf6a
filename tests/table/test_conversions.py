"""Units and periods that are converted, ranges, words among numbers, and the SQL of them all."""

import sqlite3

import numpy as np
import pytest

import gainwood
from tests.table.test_quantities import TENS, read, refusal, step

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


@pytest.mark.parametrize(
    "usual, cell, value, code",
    [
        ("{} m2", "1,076 sq ft", 99.96367104, "units_converted"),
        ("{} m2", "121坪", 400, "units_converted"),
        ("{} ha", "1 acre", 0.40468564224, "units_converted"),
        ("{} kg", "800 g", 0.8, "units_converted"),
        ("{} years", "61 years 06 months", 61.5, None),
        ("{} pokoje", "1 pokój", 1, None),
        ("{} m²", "Casa de condomínio para comprar com 336 m²", 336, "marked_numbers"),
        ("£{} pcm", "£12 pw", 52, "units_converted"),
        ("£{}", "£12 pw", 52, "units_converted"),
        ("{} m2", "95 - 105 m2", 100, "marked_numbers"),
        ("${}K", "$450-500K", 475, "marked_numbers"),
        ("{}㎡", "100m2以上", 100, "marked_numbers"),
        ("${}", "Sold for $227,000", 227_000, "marked_numbers"),
        ("{} kr", "Pris 227 000 kr", 227_000, "marked_numbers"),
        ("£{}", "£2500 pw", None, "mixed_units"),
        ("${}", "€50", None, "mixed_units"),
    ],
)
def test_a_cell_among_others(usual, cell, value, code):
    _, values, codes = read([cell, *map(usual.format, TENS)])
    assert values == [value and pytest.approx(value), *TENS]
    assert codes - {"unit_removed", "stray_cells"} == {code} - {None}


def test_forms_that_training_lacked_are_read_alike_alone_and_together():
    tree = step([f"{n} m2" for n in TENS])
    cells = ["200 sq ft", "1,076 sq ft", "10 - 20 m2", "2000㎡以上", "about 12 m2", "30坪"]
    expected = [False, True] * 3
    assert tree.predict({"x": cells}).predictions.tolist() == expected
    assert [tree.predict({"x": [cell]}).predictions[0] for cell in cells] == expected


def test_bare_numbers_take_a_currency_but_no_guess_at_their_magnitude():
    tree = step(TENS)
    assert tree.predict({"x": ["$20", "2000㎡以上"]}).predictions.tolist() == [False, True]
    assert refusal(tree.predict, {"x": ["8.5万円"]}).code == "not_a_number"


@pytest.mark.parametrize("usual, odd", [("築{}年", "新築"), ("{}", "2B"), ("{}.5", "2.5 Turbo"), ("{} m2", "30坪")])
def test_an_odd_cell_has_its_own_answer_here_and_in_sql(usual, odd):
    cells = [usual.format(n) for n in (1, 2, 3, 4)] * 20 + [odd, None] * 12
    amounts = [10.5] * 80 + [50.5, 30.5] * 12
    tree = gainwood.fit({"x": cells, "y": amounts}, target="y", leaf_model="constant")
    assert np.allclose(tree.predict({"x": cells}).predictions, amounts)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE t (x TEXT)")
    database.executemany("INSERT INTO t VALUES (?)", zip(cells))
    answers = database.execute(f"SELECT {tree.sql(dialect='sqlite')} FROM t").fetchall()
    database.close()
    assert np.allclose(np.ravel(answers), amounts)


def test_a_frequent_word_leaves_many_numbers_numbers():
    assert read([*map(str, range(20, 40)), *["暂无数据"] * 12])[::2] == ("numeric", {"shared_words", "stray_cells"})
