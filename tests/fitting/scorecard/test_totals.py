"""Counts, costs and rates: cards for the mean, exposure, and totals that add up."""

import duckdb
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import TweedieRegressor
from sklearn.metrics import mean_tweedie_deviance

import gainwood
from gainwood.fitting.losses import HeavyTailed, Tweedie, tweedie_deviances
from gainwood.fitting.scorecard.regression import Block, Regression
from gainwood.model.links import LINKS

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def card(table, target="y", **options):
    return gainwood.fit(table, target, **{"leaf_model": "scorecard"} | options)


def codes(tree):
    return {warning.code for warning in tree.summary.warnings}


def claims(rows, share, seed):
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, rows)
    has_claim = random.random(rows) < share * np.exp((50 - age) / 40)
    return pd.DataFrame({"age": age, "y": (has_claim * random.lognormal(7.5, 1, rows)).round()})


def policies(rows=6000, seed=0):
    random = np.random.default_rng(seed)
    is_young = random.random(rows) < 0.3
    years = random.uniform(0.05, 1, rows).round(2) / (1 + is_young)
    return pd.DataFrame({"young": is_young, "years": years, "y": random.poisson(years * np.where(is_young, 0.9, 0.2))})


def rents(noise, rows=2000):
    random = np.random.default_rng(0)
    area = random.uniform(25, 120, rows).round()
    return pd.DataFrame({"area": area, "y": (15 * area * random.lognormal(0, noise, rows)).round()})


@pytest.mark.parametrize("power", [1, 1.5])
def test_the_quasi_likelihood_is_scikit_learns(power):
    random = np.random.default_rng(0)
    columns = random.normal(size=(2, 3000))
    weights = random.uniform(0.2, 2, 3000)
    target = 7.0 * random.poisson(np.exp([0.5, -0.3] @ columns))
    regression = Regression(Tweedie.of(LINKS["log"], target, weights, power))
    regression.change({0: Block(None, columns, np.zeros(2), 0, 2, np.zeros(2))})
    regression.refit()
    peer = TweedieRegressor(power=power, alpha=0, tol=1e-9).fit(columns.T, target, weights)
    means = np.exp(regression.loss.totals(regression.effects))
    assert regression.has_converged and means == approx(peer.predict(columns.T), rel=2e-3)
    assert tweedie_deviances(target, means, power).mean() == approx(mean_tweedie_deviance(target, means, power=power))


def test_derivatives_change_nothing():
    loss = HeavyTailed.of(LINKS["log"], np.arange(1.0, 51), np.ones(50))
    first = loss.derivatives(np.zeros(50))
    assert loss.with_dispersion(np.ones(50), 1).dispersion != loss.dispersion == 1
    assert np.array_equal(loss.derivatives(np.zeros(50)), first)


@pytest.mark.parametrize("options", [{}, {"leaf_model": "auto"}, {"link": "identity"}, {"folds": 0}])
@pytest.mark.parametrize("share", [0.005, 0.1])
def test_rare_costs_add_up(share, options):
    table = claims(8000, share, 0)
    tree = card(table, **options)
    assert tree.predict(table).predictions.sum() == approx(table.y.sum(), rel=0.01)
    assert not codes(tree) & {"outlying_target", "placeholder_targets", "not_converged"}


def test_a_table_that_is_larger_than_the_sample_adds_up():
    table = claims(60_000, 0.3, 0)
    assert card(table, folds=0, link="log").evaluate(table).total_ratio == approx(1, abs=0.006)


@pytest.mark.parametrize("link", ["identity", "log"])
def test_rare_counts_keep_their_groups_means(link):
    counts = np.random.default_rng(0).poisson(np.tile([0.02, 0.15], 1500))
    tree = card({"group": np.tile(["a", "b"], 1500), "y": counts}, task="regression", link=link)
    assert tree.predict({"group": ["a", "b"]}).predictions == approx(counts.reshape(-1, 2).mean(axis=0), rel=0.12)
    assert tree.scorecard().estimate == "mean" and str(tree).startswith("The average y")


def test_a_slip_is_left_out_of_a_mean():
    table = rents(0.9)
    table.loc[7, "y"] = 1e9
    tree = card(table)
    assert "outlying_target" in codes(tree) and tree.scorecard().estimate == "mean"
    assert tree.evaluate(table.drop(7)).total_ratio == approx(1, abs=0.01)


@pytest.mark.parametrize("link", ["identity", "log"])
def test_a_median_is_given_where_it_is_near_the_mean_or_asked_for(link):
    assert card(rents(0.2), link=link).scorecard().estimate == "median"
    skewed = rents(0.8)
    assert card(skewed, link=link).scorecard().estimate == "mean"
    typical = card(skewed, link=link, estimate="median")
    answers = typical.predict(skewed).predictions
    assert (answers > skewed.y).mean() == approx(0.5, abs=0.05)
    multiplier = typical.scorecard().total_multiplier
    assert multiplier == approx(skewed.y.sum() / answers.sum(), abs=0.006) and f"by {multiplier:.2f}" in str(typical)


@pytest.mark.parametrize("leaf_model", ["constant", "linear", "scorecard", "auto"])
def test_every_kind_of_model_answers_per_unit_of_exposure(leaf_model):
    table = policies()
    tree = card(table, exposure="years", leaf_model=leaf_model)
    totals = table.groupby("young").sum()
    rates = tree.predict({"young": [False, True]}).predictions
    assert rates == approx((totals.y / totals.years).to_numpy(), rel=0.05) and "per unit of years" in str(tree)
    assert tree.summary.validation.total_ratio == approx(1, abs=0.02)
    new = tree.evaluate(policies(seed=1), group="young")
    assert [group.total_ratio for group in new.groups] == approx([1, 1], abs=0.15) and new.interval_coverage > 0.88
    sql = tree.sql(dialect="duckdb")
    assert duckdb.sql(f"SELECT {sql} FROM (VALUES (false), (true)) AS t(young)").df().iloc[:, 0].tolist() == approx(
        rates
    )
    assert onnxruntime.InferenceSession(tree.onnx()).run(None, {"young": np.array([0.0, 1])})[0] == approx(rates)


def test_exposure_works_with_counts_weights_clusters_and_time():
    table = policies().assign(one=2, holder=np.arange(6000) // 3)
    plain = card(table[["young", "years", "y"]], exposure="years").predict(table).predictions
    counted = table.value_counts(["young", "years", "y"]).reset_index()
    for sent, role in [(counted, {"frequency": "count"}), (table, {"weight": "one"}), (table, {"cluster": "holder"})]:
        tree = card(sent, exposure="years", features=["young"], **role)
        assert tree.predict(table).predictions == approx(plain, rel=0.03)
    assert card(table, exposure="years", time="holder").summary.validation.total_ratio == approx(1, abs=0.1)


@pytest.mark.parametrize("years", [0, -1, None])
def test_a_bad_exposure_names_its_row(years):
    table = policies(100)
    table.loc[41, "years"] = years
    with pytest.raises(gainwood.GainwoodError, match='"years", row 42') as refusal:
        card(table, exposure="years")
    assert refusal.value.code == "invalid_exposure"


def test_options_that_do_not_go_with_exposure_are_refused():
    table = policies(300)
    for options in ({"task": "classification"}, {"positive": [1]}, {"out_of": "young"}):
        with pytest.raises(gainwood.GainwoodError, match="exposure"):
            card(table, exposure="years", **options)
    with pytest.raises(gainwood.GainwoodError, match="per unit of"):
        card(table, exposure="years").evaluate(table.drop(columns="years"))


@pytest.mark.parametrize("kind", ["costs", "counts", "capped"])
def test_intervals_cover_a_pile_for_every_seed(kind):
    def table(rows, seed):
        made = claims(rows, [0.02, 0.04, 0.1, 0.5][seed % 4], seed)
        counts = np.random.default_rng(seed).poisson([0.05, 0.15, 0.3, 1][seed % 4] * made.age / 50)
        return made.assign(y={"costs": made.y, "counts": counts, "capped": 1e6 - made.y}[kind])

    for seed in range(16):
        tree = gainwood.fit(table(2500, seed), "y", task="regression")
        assert tree.evaluate(table(3000, seed + 100)).interval_coverage > 0.87, seed


@pytest.mark.parametrize("share, value", [(0.33, 0), (0.03, 1), (0.1, -999)])
def test_placeholders_are_pointed_out(share, value):
    table = rents(0.2)
    table.loc[: int(share * len(table)), "y"] = value
    (message,) = [each.message for each in card(table).summary.warnings if each.code == "placeholder_targets"]
    assert f"target_min={table.y[table.y > 1].min():.0f}" in message


def test_real_zeros_are_no_placeholders():
    random = np.random.default_rng(0)
    costs = random.lognormal(4, 1.5, 2000).round(2) * (random.random(2000) > 0.25)
    for target in (costs, random.negative_binomial(1, 0.1, 2000)):
        assert "placeholder_targets" not in codes(gainwood.fit({"x": random.random(2000), "y": target}, "y"))


def test_a_ratio_study_follows_the_iaao():
    table = rents(0.2)
    tree = card(table)
    answers = tree.predict(table).predictions
    ratios = answers / table.y
    got = tree.evaluate(table)
    assert [got.total_ratio, got.median_ratio] == approx([answers.sum() / table.y.sum(), ratios.median()])
    assert got.cod == approx(100 * (ratios - ratios.median()).abs().mean() / ratios.median())
    assert got.prd == approx(ratios.mean() / got.total_ratio)
    assert tree.evaluate(table.assign(y=table.y - table.y.min())).cod is None
