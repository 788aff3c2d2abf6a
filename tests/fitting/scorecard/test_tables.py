"""Whatever a tree can be fitted on, a scorecard can."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from gainwood.threads import use_threads
from tests.support.formulas import columns_used, uniform
from tests.support.scorecards import (
    LINKS,
    answers,
    answers_by_hand,
    effect_of,
    factors,
    fit,
    flats,
    learned,
    new_flats,
)

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

GRADES = ["poor", "fair", "middling", "good", "fine", "superb"]


@pytest.mark.parametrize("link", ["log", "logit"])
def test_the_order_of_rows_and_columns_and_the_threads_change_nothing(link):
    table = flats(link, rows=400)
    table["twin"] = table["size"]
    order = np.random.default_rng(0).permutation(400)
    shuffled = {name: [table[name][row] for row in order] for name in reversed(table)}
    try:
        use_threads(1)
        first = fit(table, folds=2)
        use_threads(3)
        second = fit(shuffled, folds=2)
    finally:
        use_threads(None)
    assert first.scorecard().factors and first.scorecard() == second.scorecard()
    assert first.summary.validation == second.summary.validation


@pytest.mark.parametrize("link", LINKS)
def test_counts_are_copies(link):
    table = flats(link, rows=300)
    counts = np.random.default_rng(0).integers(0, 4, 300)
    copies = {name: np.repeat(np.array(cells, dtype=object), counts).tolist() for name, cells in table.items()}
    options = {"folds": 0} | ({} if link == "logit" else {"link": link})
    counted = fit(table | {"n": counts}, frequency="n", **options)
    copied = fit(copies, **options)
    assert counted.summary.rows == copied.summary.rows
    assert answers(counted, new_flats()) == approx(answers(copied, new_flats()), rel=0.01, abs=0.01)


def test_events_out_of_trials_give_a_rate():
    table, _ = uniform(0, 200)
    chances = 1 / (1 + np.exp(1 - 2 * table["a"]))
    tree = fit(table | {"y": np.random.default_rng(1).binomial(40, chances), "n": [40] * 200}, out_of="n", folds=2)
    assert np.abs(answers(tree, table) - chances).mean() < 0.025


def test_heavy_rows_have_their_way_at_any_scale():
    table, noise = uniform(0)
    is_heavy = np.arange(600) % 2 == 0
    table["y"] = np.where(is_heavy, 1, -1) * table["a"] + 0.3 * noise
    weights = np.where(is_heavy, 100.0, 1.0)
    trees = [fit(table | {"w": weights * scale}, weight="w", folds=2) for scale in (1, 2.0**-20)]
    curve = factors(trees[0])["a"]
    assert effect_of(curve, 0.8) - effect_of(curve, -0.8) == approx(1.6, abs=0.25)
    assert answers(trees[1], table) == approx(answers(trees[0], table))


def test_rows_that_weigh_nothing_change_nothing():
    table = flats("identity", rows=300)
    padded = {name: cells + cells[:50] for name, cells in table.items()} | {"y": table["y"] + [9000.0] * 50}
    weighted = fit(padded | {"w": [1] * 300 + [0] * 50}, weight="w", folds=0)
    assert answers(weighted, new_flats()) == approx(answers(fit(table, folds=0), new_flats()))


@pytest.mark.parametrize("link", LINKS)
def test_directions_hold_for_every_row(link):
    """The table would have `listed` fall in no town, and rise faster in one."""
    options = {} if link == "logit" else {"link": link}
    table = flats(link, rows=600)
    table["size"] = [size and (140 - size if size > 100 else size) for size in table["size"]]
    tree = fit(table, increasing=["size", "listed"], decreasing="noise", folds=0, **options)
    assert {"size", "listed"} <= set(factors(tree))
    days = pd.date_range("2020-12-01", "2023-12-01", 12).strftime("%Y-%m-%d")
    for name, cells in {"size": range(10, 130, 7), "listed": days, "noise": np.linspace(3, -3, 9)}.items():
        series = [answers(tree, new_flats(40) | {name: [cell] * 40}) for cell in cells]
        assert (np.diff(series, axis=0) >= -1e-9).all()


def test_a_direction_against_the_table_leaves_the_column_out():
    table, noise = uniform(0)
    assert columns_used(fit(table | {"y": table["a"] + table["b"] + 0.1 * noise}, decreasing="a", folds=0)) == {"b"}


@pytest.mark.parametrize("increasing", [None, "grade"])
def test_an_ordered_columns_tiers_are_runs_of_neighbours(increasing):
    table, noise = uniform(0)
    levels = np.random.default_rng(1).integers(6, size=600)
    table |= {"grade": np.take(GRADES, levels), "y": np.take([0, 0, 2, 0, 3, 3], levels) + 0.2 * noise}
    grade = factors(fit(table, ordered={"grade": GRADES}, increasing=increasing, folds=0))["grade"]
    assert [value for tier in grade.tiers for value in tier.values] == GRADES
    effects = np.array([effect_of(grade, level) for level in GRADES])
    if increasing:
        assert (np.diff(effects) >= 0).all() and effects[-1] - effects[0] == approx(3, abs=0.2)
    else:
        assert effects - effects[0] == approx([0, 0, 2, 0, 3, 3], abs=0.15)


def test_clusters_keep_a_card_from_learning_each_building():
    random = np.random.default_rng(0)
    building = random.integers(40, size=600)
    table, noise = uniform(1)
    table |= {"street": [f"street{n}" for n in building], "building": building}
    table["y"] = table["a"] + random.normal(size=40)[building] + 0.1 * noise
    apart = fit(table, cluster="building", folds=3, find_parts=False)
    mixed = fit(table, ignore="building", folds=3, find_clusters=False, find_parts=False)
    assert apart.summary.validation.r2 < 0.5 < 0.85 < mixed.summary.validation.r2


def test_time_tests_on_later_rows_and_may_be_a_factor():
    tree = fit(flats("log"), time="listed", folds=2)
    assert tree.summary.validation.scheme == "time" and tree.summary.validation.r2 > 0.6
    assert "listed" in factors(tree)


def test_drift_finds_the_column_that_moved():
    tree = fit(flats("log", rows=400), folds=0)
    later = flats("log", seed=5, rows=400)
    later["size"] = [size and size + 40 for size in later["size"]]
    assert max(tree.drift(later).features, key=lambda feature: feature.psi).name == "size"


def test_class_weights_move_only_the_cutoff():
    table = flats("logit", rows=400)
    plain = fit(table, folds=0)
    costly = fit(table, folds=0, class_weight={"no": 1, "yes": 4})
    chances = answers(costly, table)
    assert chances == approx(answers(plain, table))
    assert ((costly.predict(table).predictions == "yes") == (chances > 0.2)).all()


HALVES = [n / 2 for n in range(60)]  # whole numbers in a run would be taken to identify rows


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1], "y": [2.5]},
        {"x": [1, 2], "y": [2.5, 3.5]},
        {"x": [1, 2], "y": ["no", "yes"]},
        {"x": [1, 2, 3, 4, 5], "kind": list("aabbc"), "y": [1.5, 2.5, 3.5, 4.5, 5.5]},
        {"x": HALVES, "y": [7.5] * 60},
        {"x": HALVES, "y": [0.0] * 59 + [2.5]},
        {"x": HALVES, "y": [False] * 59 + [True]},
        {"x": HALVES, "y": [False] * 30 + [True] * 30},
        {"x": HALVES, "y": [1.5 * n for n in range(60)]},
        {"x": HALVES, "y": [1e-12 * n for n in range(1, 61)]},
        {"x": [1e15 * n for n in range(60)], "y": [1e30 * n for n in range(1, 61)]},
        {"x": [3] * 60, "kind": ["a"] * 60, "y": [n / 2 for n in range(60)]},
        {"x": [None] * 60, "z": [1, 2] * 30, "y": [n / 2 for n in range(60)]},
        {"x": [None] * 59 + [1], "kind": ["a"] + [None] * 59, "y": [n / 2 for n in range(60)]},
        {"x": [None, 1] * 30, "y": [1.5, 9.5] * 30},
        {"kind": [None, "a"] * 30, "y": [1.5, 9.5] * 30},
    ],
    ids=lambda table: str({name: cells[:2] + cells[-1:] for name, cells in table.items()}),
)
def test_a_degenerate_table_gets_a_sound_card(table):
    is_amount = isinstance(table["y"][0], float)
    tree = fit(table, task="regression" if is_amount else None)
    found = answers(tree, table)
    assert np.isfinite(found).all() and found == approx(answers_by_hand(tree, table), rel=1e-9, abs=1e-20)
    assert not is_amount or min(table["y"]) <= found.min() <= found.max() <= max(table["y"])
    assert (
        str(tree)
        and tree.sql(dialect="duckdb")
        and tree.onnx()
        and tree.dot()
        and tree.scorecard_csv()
        and tree.explain(table)
    )
    assert learned(tree)["scorecard"]


@pytest.mark.parametrize("cells", [[None, 1], [None, "a"]])
def test_being_missing_can_be_all_that_a_column_says(cells):
    table = {"x": cells * 50, "y": [10.5, 90.5, 11.5, 91.5] * 25}
    assert answers(fit(table, task="regression"), table) == approx([11, 91] * 50, abs=2)
