"""Repeated buildings and people are found unasked, and the scores are then for new ones."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

FACTS = {"built": (1970, 2020), "storeys": (2, 15), "walk": (1, 20), "units": (8, 60)}


def rooms(seed=0, buildings=150, spread=0.2):
    """About eight rooms in each building, which has a name and four facts."""
    random = np.random.default_rng(seed)
    at = random.integers(buildings, size=8 * buildings)
    area = random.uniform(20, 80, len(at)).round(1)
    rent = 15 * area * np.exp(random.normal(0, spread, buildings)[at] + random.normal(0, 0.03, len(at)))
    facts = {name: random.integers(*ends, buildings)[at] for name, ends in FACTS.items()}
    return pd.DataFrame({"house": [f"Court {n}" for n in at], **facts, "area": area, "rent": rent.round()})


def validation(table, **options):
    return gainwood.fit(table, "rent", **{"max_depth": 3} | options).summary.validation


@pytest.mark.parametrize("leaf_model", ["constant", "scorecard"])
def test_the_score_holds_for_new_buildings(leaf_model):
    table, new = (each.drop(columns="house") for each in (rooms(), rooms(1, 600)))
    tree, plain = (gainwood.fit(table, "rent", leaf_model=leaf_model, find_clusters=finds) for finds in (True, False))
    said, before = tree.summary.validation, plain.summary.validation
    answers = tree.predict(new).predictions
    errors = [np.median(np.abs(each / new["rent"] - 1)) for each in (answers, plain.predict(new).predictions)]
    assert errors[0] == errors[1] if leaf_model == "constant" else errors[0] < errors[1]
    assert 0.85 < said.median_percent_error / (100 * np.median(np.abs(answers / new["rent"] - 1))) < 1.3
    assert said.scheme == "cluster" and len(said.clusters) > 1 and set(said.clusters) <= set(FACTS)
    assert (before.known, before.clusters) == (None, None) and before.rmse <= said.known.rmse < said.rmse


def test_all_that_is_said_is_for_new_buildings(tmp_path):
    table, new = rooms(), rooms(1, 600)
    tree = gainwood.fit(table, "rent", ignore="house", held_out=True)
    said = tree.summary.validation
    assert np.sqrt(np.mean((tree.summary.held_out_predictions - table["rent"]) ** 2)) == approx(said.rmse)
    answers = tree.predict(new, intervals=True, level=0.9)
    assert new["rent"].between(*np.transpose(answers.intervals)).mean() == approx(0.9, abs=0.06)
    assert [notice.column for notice in tree.warnings if notice.code == "possible_cluster"] == ["house"]
    tree.save(tmp_path / "tree.json")
    assert gainwood.load(tmp_path / "tree.json").summary.validation == said


def test_the_verdict_gives_both_figures():
    tree = gainwood.fit(rooms(), "rent", max_depth=3)
    said, verdict = tree.summary.validation, tree.summary.verdict
    assert f"within {said.median_percent_error:.1f}%, against" in verdict
    assert f"that it knows, half of its answers are within {said.known.median_percent_error:.1f}%" in verdict


@pytest.mark.parametrize("options", [{}, {"ignore": "house"}, {"features": ["area"]}])
def test_a_name_alone_is_found_whether_used_or_not(options):
    assert validation(rooms().drop(columns=list(FACTS)), **options).clusters == ["house"]


def test_an_ignored_copy_of_the_target_is_no_building():
    table = rooms().round({"rent": -1}).eval("deposit = 2 * rent")
    assert validation(table, ignore="deposit").clusters == ["house"]
    assert validation(table[["area", "deposit", "rent"]], ignore="deposit").clusters is None


def test_buildings_are_found_in_a_table_that_is_sampled():
    assert set(validation(rooms(buildings=2500).drop(columns="house")).clusters) <= set(FACTS)


def test_copies_and_the_order_of_rows_change_nothing():
    table = rooms()
    table = pd.concat([table, table[:200].assign(house=table["house"][::-1][:200].to_numpy())[:20], table[200:400]])
    first, second = (validation(rows, ignore="house") for rows in (table, table.sample(frac=1, random_state=0)))
    assert first.clusters and first == second


@pytest.mark.parametrize("options", [{"cluster": "house"}, {"time": "built"}, {"frequency": "storeys"}])
def test_nothing_is_sought_where_the_options_say_how_rows_belong(options):
    assert validation(rooms(), **options).clusters is None


def test_buildings_that_do_not_bear_on_the_target_are_no_clusters():
    assert validation(rooms(spread=0)).clusters is None


def test_towns_are_no_clusters():
    table = rooms()[["house", "area", "rent"]]
    assert validation(table.rename(columns={"house": "Postcode"})).clusters is None
    random = np.random.default_rng(0)
    town = random.integers(40, size=2000)
    rent = random.normal(1000, 200, 40)[town] + random.normal(0, 20, 2000)
    assert validation({"where": [f"T{n}" for n in town], "rent": rent}).clusters is None


def test_a_measurement_in_two_units_is_no_cluster():
    random = np.random.default_rng(0)
    metres = random.integers(100, size=1000)
    rent = np.sin(metres / 5) + random.normal(0, 0.05, 1000)
    assert validation({"metres": metres, "feet": 3.28 * metres, "rent": rent}).clusters is None
