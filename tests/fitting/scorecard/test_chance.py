"""Nothing is on a card by chance, or said in a roundabout way."""

import numpy as np
import pandas as pd
from pytest import approx

import gainwood


def card_of(table, **options):
    return gainwood.fit(table, "y", leaf_model="scorecard", folds=0, **options)


def test_few_of_many_columns_of_noise_get_a_factor():
    false = 0
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = pd.DataFrame(random.normal(size=(300, 40)).round(2)).add_prefix("v")
        tree = card_of(x.assign(y=10 * x.v0 + 5 * x.v1 + random.normal(0, 3, 300)))
        false += len({feature.name for feature in tree.summary.features if feature.tested} - {"v0", "v1"})
    assert false <= 2


def test_no_figure_rests_on_a_handful_of_rows():
    random = np.random.default_rng(0)
    rooms = random.integers(1, 6, 1000).astype(float)
    kind = random.choice(["flat", "house"], 1000).astype(object)
    y = 100 * rooms + 80 * (kind == "house") + random.normal(0, 20, 1000)
    rooms[:2], kind[2:5] = 100, "castle"
    y[:5] += 150
    factors = {each.feature: each for each in card_of({"rooms": rooms, "kind": kind, "y": y}).scorecard().factors}
    assert factors["rooms"].points[-1].value == 5
    assert min(tier.rows for tier in factors["kind"].tiers) >= 8


def test_an_effect_for_some_rows_is_one_exception_and_no_factor_that_another_undoes():
    for seed in range(4):
        random = np.random.default_rng(seed)
        is_house, size = random.random(2000) < 0.7, random.uniform(0, 100, 2000).round()
        y = is_house * (100 + size) + random.normal(0, 5, 2000)
        card = card_of({"house": is_house, "size": size, "y": y}).scorecard()
        assert all(abs(point.effect) < 3 for factor in card.factors for point in factor.points or ())
        assert [exception.feature for exception in card.exceptions] == ["size"]


def test_the_base_is_a_typical_rows_answer():
    """Most rows lack each extra, but nearly all have some."""
    random = np.random.default_rng(0)
    extras = pd.DataFrame(random.random((2000, 8)) < 0.4).add_prefix("extra")
    size = random.uniform(0, 100, 2000).round()
    light = random.uniform(0, 100, 2000).round()  # neither could take the whole move and keep a zero
    y = 500 + 100 * extras.sum(axis=1) + 4 * size + 4 * light + random.normal(0, 10, 2000)
    assert card_of(extras.assign(size=size, light=light, y=y)).scorecard().base == approx(np.median(y), rel=0.02)
