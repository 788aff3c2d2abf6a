"""Scores and intervals with `cluster` and `time`, against what new clusters and later rows really give."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood
from gainwood.fitting.dataset import Dataset
from gainwood.fitting.validation.folds import deal_folds
from gainwood.table.schema import ColumnSchema

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

LEAF_MODELS = pytest.mark.parametrize("leaf_model", ["constant", "linear"])


def visits(seed, patients, each=6):
    """Height and weight tell patients apart, and say nothing of the outcome. Age does."""
    random = np.random.default_rng(seed)
    people = pd.DataFrame({name: random.normal(size=patients).round(3) for name in ("age", "height", "weight", "luck")})
    rows = people.loc[people.index.repeat(each)].rename_axis("patient").reset_index()
    rows["pulse"] = random.normal(size=len(rows))
    rows["cost"] = rows.age + rows.luck + random.normal(0, 0.3, len(rows))
    rows["ill"] = rows.age + rows.luck > 0
    return rows.drop(columns="luck")


FEATURES = ["age", "height", "weight", "pulse"]


@LEAF_MODELS
def test_scores_and_intervals_hold_on_new_patients(leaf_model):
    new = visits(100, 3000, each=1)
    said, found, covered = [], [], []
    for seed in range(6):
        tree = gainwood.fit(visits(seed, 200), "cost", features=FEATURES, cluster="patient", leaf_model=leaf_model)
        said.append(tree.summary.validation.rmse)
        found.append(tree.evaluate(new).rmse)
        some = new[seed * 300 :][:300]
        intervals = [explanation.interval for explanation in tree.explain(some).explanations]
        covered += [interval.low <= cost <= interval.high for interval, cost in zip(intervals, some.cost, strict=True)]
    assert np.mean(said) == approx(np.mean(found), rel=0.05)
    assert np.mean(covered) == approx(0.9, abs=0.03)


def test_without_cluster_the_patients_are_found():
    tree = gainwood.fit(visits(0, 200), "ill", features=FEATURES)
    said, on_new = tree.summary.validation, tree.evaluate(visits(100, 3000, each=1)).accuracy
    assert abs(said.accuracy - on_new) < 0.08 and said.known.accuracy > on_new + 0.15
    assert "The scores allow for that" in {each.code: each.message for each in tree.warnings}["repeated_identifier"]
    unsought = gainwood.fit(visits(0, 200), "ill", features=FEATURES, find_clusters=False)
    assert ("repeated_identifier", "patient") in [(notice.code, notice.column) for notice in unsought.warnings]


def test_a_leafs_share_is_as_uncertain_as_its_patients_make_it():
    covered = []
    for seed in range(150):
        random = np.random.default_rng(seed)
        smokes = np.arange(80) % 2
        ill = random.random(80) < np.where(smokes, 0.75, 0.25)
        rows = pd.DataFrame({"patient": range(80), "smokes": smokes, "ill": ill}).loc[np.repeat(range(80), 8)]
        tree = gainwood.fit(rows, "ill", cluster="patient", max_depth=1)
        explanation = tree.explain([{"smokes": 1}]).explanations[0]
        share = 0.75 if explanation.prediction else 0.25
        covered.append(explanation.interval.low <= share <= explanation.interval.high)
    assert np.mean(covered) == approx(0.9, abs=0.06)


@LEAF_MODELS
def test_a_score_in_time_is_that_of_the_next_period(leaf_model):
    random = np.random.default_rng(0)
    rents = pd.DataFrame({"month": np.arange(4200) // 60, "size": random.uniform(20, 90, 4200)})
    rents["rent"] = 3 * rents.month + 4 * rents["size"] + random.normal(0, 10, 4200)
    rents["month"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(30 * rents.month, "D")
    past, future = rents[:3600], rents[3600:]
    tree = gainwood.fit(past, "rent", time="month", leaf_model=leaf_model)
    assert tree.summary.validation.scheme == "time"
    assert tree.summary.validation.rmse == approx(tree.evaluate(future).rmse, rel=0.25)
    assert gainwood.fit(past, "rent", leaf_model=leaf_model).summary.validation.rmse < 0.7 * tree.evaluate(future).rmse


@pytest.mark.parametrize("seed", range(20))
def test_folds_keep_clusters_whole_and_test_only_later_rows(seed):
    random = np.random.default_rng(seed)
    groups = np.unique(random.geometric(0.15, 60), return_inverse=True)[1]
    table = ([ColumnSchema("x", "numeric")], [random.random(60)], ColumnSchema("y", "numeric"), random.random(60))
    for fold in deal_folds(Dataset(*table, cluster=groups), 4, seed):
        assert len(fold.test().rows) and not set(groups[fold.training().rows]) & set(groups[fold.test().rows])
    for fold in deal_folds(Dataset(*table, time=groups.astype(float)), 4, seed):
        assert groups[fold.training().rows].max() < groups[fold.test().rows].min()


@pytest.mark.parametrize(
    "options, code",
    [
        ({"cluster": "nobody"}, "unknown_column"),
        ({"cluster": "cost"}, "conflicting_options"),
        ({"cluster": "patient", "features": ["patient"]}, "conflicting_options"),
        ({"cluster": "patient", "time": "age"}, "conflicting_options"),
        ({"cluster": "patient", "folds": 11}, "invalid_option"),
        ({"time": "ill"}, "invalid_option"),
    ],
)
def test_a_role_that_cannot_be_played(options, code):
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.fit(visits(0, 10), "cost", **options)
    assert caught.value.code == code
