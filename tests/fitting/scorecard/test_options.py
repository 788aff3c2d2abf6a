"""A scorecard's options, `leaf_model=auto`, and the estimators."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone

import gainwood
from gainwood.estimators import TreeClassifier, TreeRegressor
from tests.support.api import ROOT
from tests.support.formulas import document, uniform, warned
from tests.support.scorecards import answers, card_of_flats, factors, fit, flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

LISTINGS = pd.read_csv(ROOT / "examples/listings.csv").rename(columns={"rent": "y"})[:400]


def test_the_defaults_are_in_the_summary():
    parameters = card_of_flats("log").summary.parameters
    assert (parameters.max_factors, parameters.max_exceptions, parameters.max_depth) == (12, 16, 4)
    assert parameters.leaf_model == "scorecard" and parameters.max_terms is None


def test_max_factors_keeps_the_strongest():
    table, noise = uniform(0, names="abcd")
    table["y"] = table["a"] + 4 * table["b"] + 2 * table["c"] + 8 * table["d"] + 0.1 * noise
    assert list(factors(fit(table, max_factors=2, folds=0))) == ["d", "b"]


@pytest.mark.parametrize("limit", [{"max_exceptions": 1}, {"max_depth": 1}, {"max_leaf_nodes": 3}])
def test_the_exceptions_keep_within_their_limits(limit):
    tree = fit(flats("identity"), folds=0, **limit)
    assert 1 <= len(tree.scorecard().exceptions) <= limit.get("max_exceptions", 16)
    assert tree.summary.depth <= limit.get("max_depth", 4) and tree.summary.leaves <= limit.get("max_leaf_nodes", 16)


def test_no_exception_is_for_fewer_than_min_samples_leaf():
    nodes = fit(flats("identity"), folds=0, min_samples_leaf=200).nodes()
    assert len(nodes) > 1 and min(node.rows for node in nodes) >= 200


def test_without_folds_effects_add_and_have_no_stability():
    tree = fit(flats("log", rows=200), folds=0)
    assert tree.scorecard().link == "identity" and "not_pruned" not in warned(tree)
    assert {factor.stability for factor in tree.scorecard().factors} == {None}


@pytest.mark.parametrize(
    "target, options, named",
    [
        ([1.5, 2.5], {"leaf_model": None, "max_factors": 3}, "max_factors"),
        ([1.5, 2.5], {"leaf_model": "linear", "max_exceptions": 3}, "max_exceptions"),
        ([1.5, 2.5], {"leaf_model": "linear", "link": "log"}, "link"),
        ([1.5, 2.5], {"max_terms": 3}, "max_terms"),
        ([1.5, 2.5], {"leaf_model": "auto", "max_terms": 3}, "max_terms"),
        ([-1.5, 2.5, 0], {"link": "log"}, "target_min"),
        (["a", "b"], {"link": "log"}, "link"),
        (["a", "b", "c"], {}, "positive"),
    ],
)
def test_options_that_conflict_are_named(target, options, named):
    with pytest.raises(gainwood.GainwoodError) as refusal:
        fit({"x": [1, 2, 3, 4] * 15, "y": (target * 30)[:60]}, **options)
    assert refusal.value.code == "conflicting_options" and named in refusal.value.detail


@pytest.mark.parametrize("options", [{"max_factors": 0}, {"max_exceptions": -1}, {"link": "logit"}])
def test_a_value_out_of_range_is_refused(options):
    with pytest.raises(gainwood.GainwoodError, match=next(iter(options))):
        fit({"x": [1, 2], "y": [1.5, 2.5]}, **options)


def test_ratings_are_amounts_unless_the_task_says_otherwise():
    table, noise = uniform(0, 200)
    table["y"] = (3 + 2 * table["a"] + 0.3 * noise).round().clip(1, 5).astype(int)
    assert fit(table, folds=0).summary.task == "regression"
    assert fit(table, folds=0, positive=[4, 5]).scorecard().link == "logit"


@pytest.mark.parametrize("leaf_model", ["scorecard", "auto"])
def test_parts_are_found_by_default(leaf_model):
    assert fit(LISTINGS, leaf_model=leaf_model, folds=0).summary.parts
    assert not fit(LISTINGS, leaf_model=leaf_model, folds=0, find_parts=False).summary.parts


@pytest.mark.parametrize("has_classes", [False, True])
def test_auto_takes_a_scorecard_where_effects_add(has_classes):
    table, noise = uniform(0, 400)
    total = table["a"] + table["b"] + table["c"] + 0.3 * noise
    table["y"] = total > 0 if has_classes else total
    tree = fit(table, leaf_model="auto", folds=2)
    errors = {each.leaf_model: each.error for each in tree.summary.alternatives}
    assert tree.summary.parameters.leaf_model == "scorecard" and errors["scorecard"] < errors["constant"]
    assert tree.scorecard() == fit(table, folds=2).scorecard()


def test_auto_takes_a_compact_tree_where_that_does_better():
    table, noise = uniform(0, 400)
    table["y"] = np.floor(4 * table["a"]) % 2 * 10 + 0.1 * noise  # more steps than a curve has points
    tree = fit(table, leaf_model="auto", folds=2, max_exceptions=0)
    best = min(tree.summary.alternatives, key=lambda each: each.error)
    assert (best.leaf_model, best.leaves) == (tree.summary.parameters.leaf_model, tree.summary.leaves)
    assert best.leaf_model == "constant" and len(tree.summary.alternatives) == 2
    compact = gainwood.fit(table, "y", prune="compact", folds=2)
    assert np.abs(answers(tree, table) - answers(compact, table)).mean() < 0.1
    assert document(tree)["scorecard"] is None


def test_auto_is_a_compact_tree_for_three_classes():
    table, noise = uniform(0, 200)
    table["y"] = np.take(["low", "middle", "high"], np.digitize(table["a"] + 0.1 * noise, [-0.3, 0.3]))
    tree = fit(table, leaf_model="auto")
    assert tree.summary.parameters.leaf_model == "constant"
    assert tree.nodes() == gainwood.fit(table, "y", prune="compact").nodes()


def test_auto_is_the_default_tree_under_50_rows():
    table = LISTINGS[:49]
    tree = fit(table, leaf_model="auto")
    default = gainwood.fit(table, "y")
    assert tree.nodes() == default.nodes() and tree.summary.parameters == default.summary.parameters


def test_auto_over_http_is_one_request_that_is_remembered(api):
    tree = api.fit(data=flats("log", rows=200), target="y", leaf_model="auto", folds=2)
    assert {each["leaf_model"] for each in tree["alternatives"]} == {"scorecard", "constant"}
    copy = api.post("/trees/import", **api.get(f"/trees/{tree['id']}/export"))
    assert copy["alternatives"] == tree["alternatives"] and copy["options"]["leaf_model"] == "auto"


@pytest.mark.parametrize("estimator, link", [(TreeRegressor, "log"), (TreeClassifier, "logit")])
def test_an_estimator_fits_the_same_card(estimator, link):
    X = pd.DataFrame(flats(link))
    y = X.pop("y")
    model = clone(estimator(leaf_model="scorecard", folds=2, link=None if link == "logit" else link)).fit(X, y)
    found = model.predict_proba(X)[:, 1] if link == "logit" else model.predict(X)
    assert found == approx(answers(card_of_flats(link), X)) and model.feature_importances_.sum() == approx(1)


def test_an_estimator_credits_a_column_with_its_parts():
    X = LISTINGS.drop(columns="y")
    y = LISTINGS.y.str.replace(r"\D", "", regex=True).astype(float)
    model = TreeRegressor(leaf_model="scorecard", folds=0).fit(X, y)
    assert model.score(X, y) > 0.8
    assert model.feature_importances_.sum() == approx(1) and model.feature_importances_.min() > 0
