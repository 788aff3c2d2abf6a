"""A fit finds the card that made its table."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from tests.support.formulas import columns_used, uniform
from tests.support.scorecards import LINKS, TOWNS, answers, card_of_flats, effect_of, factors, fit, flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def additive(seed=0, rows=1000):
    """A table without its target, each row's true total, and standard noise."""
    table, noise = uniform(seed, rows)
    table["town"] = np.random.default_rng(seed + 100).choice(list(TOWNS), rows)
    total = 0.4 * table["a"] + 0.5 * np.abs(table["b"]) + [TOWNS[town] for town in table["town"]]
    return table, total, noise


def test_it_recovers_an_additive_card():
    table, total, noise = additive()
    tree = fit(table | {"y": 500 + 100 * total + 4 * noise}, link="identity", folds=2)
    found = factors(tree)
    assert set(found) == {"a", "b", "town"} and not tree.scorecard().exceptions
    assert all(factor.stability == 1 for factor in found.values())

    def rise(name, start, end):
        return effect_of(found[name], end) - effect_of(found[name], start)

    assert [rise("a", -0.8, 0.8), rise("b", 0, 0.8), rise("b", 0, -0.8)] == approx([64, 40, 40], abs=4)
    assert [rise("town", "Ash", town) for town in TOWNS] == approx([100 * each for each in TOWNS.values()], abs=3)
    assert tree.summary.validation.r2 > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_categories_that_are_alike_are_not_sorted_by_their_noise(seed):
    random = np.random.default_rng(seed)
    ward = random.choice(list("ABCDEFGHIJKL"), 2000)
    tree = fit({"ward": ward, "y": 1000 + 500 * (ward < "E") + random.normal(0, 50, 2000)}, folds=0)
    assert [sorted(tier.values) for tier in factors(tree)["ward"].tiers] == [list("ABCD"), list("EFGHIJKL")]


@pytest.mark.parametrize("link", ["identity", "log"])
def test_the_folds_choose_the_link_that_made_the_table(link):
    table, total, noise = additive(rows=500)
    noisy = 2 * total + 0.05 * noise
    tree = fit(table | {"y": 100 * (np.exp(noisy) if link == "log" else 3 + noisy)}, folds=2)
    assert tree.scorecard().link == tree.summary.parameters.link == link
    assert not tree.scorecard().exceptions


def test_it_recovers_probabilities():
    table, total, _ = additive(rows=3000)
    chances = expit(3 * total - 1)
    tree = fit(table | {"y": np.random.default_rng(7).random(3000) < chances}, folds=0)
    assert tree.scorecard().link == "logit" and np.abs(answers(tree, table) - chances).mean() < 0.04


@pytest.mark.parametrize("kind", ["shift", "slope"])
def test_a_planted_interaction_becomes_an_exception(kind):
    table, total, noise = additive()
    total += np.isin(table["town"], ["Elm", "Oak"]) * (table["a"] if kind == "slope" else table["a"] > 0.3)
    labelled = table | {"y": total + 0.05 * noise}
    tree = fit(labelled, folds=2)

    def size(exception):
        return abs(exception.effect) + max((abs(point.effect) for point in exception.points or ()), default=0)

    first = max(tree.scorecard().exceptions, key=size)
    assert "town" in first.text and columns_used(tree) == {"a", "b", "town"}
    assert np.abs(answers(tree, table) - total).mean() < 0.03

    plain = fit(labelled, folds=2, max_exceptions=0)
    assert not plain.scorecard().exceptions and plain.summary.leaves == 1
    assert plain.summary.validation.r2 < tree.summary.validation.r2 - 0.05


def test_of_two_columns_that_say_the_same_it_takes_one():
    table, total, noise = additive()
    table["feet"] = (table["a"] * 10.764).round(1)
    table["code"] = [f"district {town.lower()}" for town in table["town"]]
    found = set(factors(fit(table | {"y": total + 0.1 * noise}, folds=0, find_parts=False)))
    assert len(found & {"a", "feet"}) == len(found & {"town", "code"}) == 1


@pytest.mark.parametrize("link", ["identity", "log", "auto"])
def test_a_few_absurd_targets_do_not_move_it(link):
    table, total, noise = additive(rows=600)
    truth = 1000 + 500 * total if link == "identity" else 1000 * np.exp(total)
    prices = truth * (1 + 0.05 * noise)
    prices[:5] = [1e9, 123456789, 1e6, 1, 0]
    tree = fit(table | {"y": prices}, link=link, folds=2)
    assert np.abs(answers(tree, table) / truth - 1).mean() < 0.02
    assert tree.scorecard().low > 100 and tree.scorecard().high < 10_000


def test_noise_makes_no_card():
    table, noise = uniform(0, names="abcdef")
    table["town"] = np.random.default_rng(1).choice([f"town{n}" for n in range(40)], 600)
    assert answers(fit(table | {"y": noise}), table).std() < 0.1


@pytest.mark.parametrize("link", LINKS)
def test_a_card_keeps_to_its_form(link):
    tree = card_of_flats(link)
    card = tree.scorecard()
    assert card.link == link and (card.low is None) == (card.high is None) == (link == "logit")
    assert len(factors(tree)) == len(card.factors) >= 3
    importances = [factor.importance for factor in card.factors]
    assert importances == sorted(importances, reverse=True) and importances[-1] > 0
    for factor in card.factors:
        effects = [step.effect for step in factor.points or factor.tiers]
        assert min(effects) <= 0 <= max(effects)
        assert all(effect == float(f"{effect:.4g}") for effect in [*effects, factor.missing, factor.other or 0])
        if factor.points:
            values = [point.value for point in factor.points]
            assert 2 <= len(values) <= 6 and values == sorted(set(values)) and factor.tiers is None
        else:
            values = [value for tier in factor.tiers for value in tier.values]
            assert len(factor.tiers) <= 7 and len(values) == len(set(values))
    assert sum(tier.rows for tier in factors(tree)["town"].tiers) == sum(map(bool, flats(link)["town"]))


@pytest.mark.parametrize("seed", range(4))
def test_every_factor_keeps_a_zero_when_the_typical_row_is_unusual(seed):
    random = np.random.default_rng(seed)
    table = {f"flag{at}": random.random(1500) < 0.4 for at in range(8)} | {"years": random.integers(0, 30, 1500)}
    total = sum(table[f"flag{at}"] for at in range(8)) + table["years"] / 20
    card = fit(table | {"y": total + random.normal(0, 0.3, 1500)}, folds=0).scorecard()
    for factor in card.factors:
        effects = [step.effect for step in factor.points or factor.tiers]
        assert min(effects) <= 0 <= max(effects)
