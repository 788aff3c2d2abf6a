"""Intervals cover what they say, by simulation."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def table(kind, rows, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 4, rows)
    targets = {
        "prices": np.exp(x + random.normal(0, 0.4, rows)),
        "counts": random.poisson(np.exp(x) + random.gamma(2, 1, rows)) + random.random(rows),
        "balances": 10 * x - 20 + random.normal(0, 3, rows),
    }
    return pd.DataFrame({"x": x, "noise": random.random(rows), "y": targets[kind]})


@pytest.mark.parametrize("leaf_model", ["constant", "linear", "scorecard"])
@pytest.mark.parametrize("kind", ["prices", "counts", "balances"])
def test_each_fifth_of_the_predictions_is_covered(kind, leaf_model):
    tree = gainwood.fit(table(kind, 4000, 0), "y", leaf_model=leaf_model)
    new = table(kind, 20_000, 1)
    for level, tolerance in ((0.5, 0.07), (0.9, 0.04), (0.99, 0.015)):
        result = tree.predict(new, intervals=True, level=level)
        low, high = result.intervals.T
        fifths = pd.qcut(pd.Series(result.predictions).rank(method="first"), 5, labels=False)
        assert new.y.between(low, high).groupby(fifths).mean().tolist() == approx([level] * 5, abs=tolerance)
        assert (low.min() < 0) == (kind == "balances")


def test_a_stored_tree_gives_the_same_intervals(tmp_path):
    rows = table("prices", 600, 0)
    tree = gainwood.fit(rows, "y")
    tree.save(tmp_path / "tree.json")
    before, after = (
        each.predict(rows, intervals=True, level=0.8) for each in (tree, gainwood.load(tmp_path / "tree.json"))
    )
    assert np.array_equal(before.intervals, after.intervals)
    (explanation,) = tree.explain(rows[:1], level=0.8).explanations
    assert [explanation.interval.low, explanation.interval.high] == before.intervals[0].tolist()


def test_a_level_that_the_rows_cannot_tell_is_null():
    rows = table("prices", 60, 0)
    result = gainwood.fit(rows, "y").predict(rows, intervals=True, level=0.99)
    assert result.intervals is None
    assert "Lower level" in next(notice.message for notice in result.warnings if notice.code == "no_interval")


@pytest.mark.parametrize("leaf_model", ["constant", "linear", "scorecard"])
def test_a_weighted_share_is_covered(leaf_model):
    random = np.random.default_rng(0)
    covered = []
    for _ in range(60):
        rows = {"x": [0, 1] * 200, "y": random.random(400) < 0.25, "w": random.lognormal(0, 1.2, 400)}
        tree = gainwood.fit(rows, "y", weight="w", max_depth=1, folds=0, leaf_model=leaf_model)
        ((low, high),) = tree.predict([{"x": 0}], intervals=True).intervals
        covered.append(low <= 0.75 <= high)
    assert np.mean(covered) >= 0.8


def flats(seed, towns, scale=1):
    random = np.random.default_rng(seed)
    town = random.choice(towns, 2000)
    area = scale * random.uniform(25, 120, 2000).round()
    level = np.random.default_rng(0).normal(0, 0.25, 500)[town]
    rent = 15 * area * np.exp(level + random.normal(0, 0.05, 2000))
    return pd.DataFrame({"town": [f"T{each}" for each in town], "area": area, "rent": rent.round()})


@pytest.mark.parametrize("leaf_model", ["constant", "linear", "scorecard"])
def test_intervals_widen_for_what_training_lacked(leaf_model, tmp_path):
    gainwood.fit(flats(0, range(40)), "rent", leaf_model=leaf_model).save(tmp_path / "tree.json")
    tree = gainwood.load(tmp_path / "tree.json")

    def coverage(rows):
        covered = rows.rent.between(*tree.predict(rows, intervals=True).intervals.T).mean()
        assert tree.evaluate(rows).interval_coverage == approx(covered)
        return covered

    assert coverage(flats(1, range(40))) == approx(0.9, abs=0.04)
    assert 0.8 < coverage(flats(1, range(100, 500))) < 0.98  # training's towns happen to differ less
    assert 0.83 < coverage(flats(1, range(40)).assign(area=None)) < 0.99
    assert coverage(flats(1, range(40), scale=1.4).query("area > 125")) > 0.8
    assert coverage(flats(1, range(40), scale=0.6).query("area < 22")) > 0.8


def test_an_explanation_has_the_same_wider_interval():
    tree = gainwood.fit(flats(0, range(40)), "rent", max_depth=4)
    rows = [{"town": "elsewhere", "area": 1e300}]
    (explanation,) = tree.explain(rows).explanations
    ends = tree.predict(rows, intervals=True).intervals[0].tolist()
    assert [explanation.interval.low, explanation.interval.high] == ends and np.isfinite(ends).all()


@pytest.mark.parametrize("leaf_model", ["linear", "scorecard"])
def test_a_formulas_interval_holds_the_true_chance(leaf_model):
    covered = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        x = pd.DataFrame(random.normal(size=(800, 4)).round(2)).add_prefix("x")
        chance = 1 / (1 + np.exp(1 - x @ [1.2, 0.8, 0.5, 0.3]))
        tree = gainwood.fit(x[:300].assign(y=random.random(300) < chance[:300]), "y", leaf_model=leaf_model)
        result = tree.predict(x[300:], intervals=True)
        covered.append(chance[300:].where(result.predictions, 1 - chance).between(*result.intervals.T).mean())
    assert np.mean(covered) > 0.87


@pytest.mark.parametrize("leaf_model", ["constant", "scorecard"])
def test_a_ratings_interval_stays_on_its_scale(leaf_model):
    random = np.random.default_rng(0)
    x = random.normal(size=800)
    stars = np.clip(np.round(4 + x + random.normal(0, 0.7, 800)), 1, 5)
    tree = gainwood.fit({"x": x, "stars": stars}, "stars", task="regression", leaf_model=leaf_model)
    ends = tree.predict({"x": 3 * x}, intervals=True).intervals
    assert (ends.min(), ends.max()) == (1, 5)
