"""One index for when, and the month of the year."""

import numpy as np
import pandas as pd
from pytest import approx

import gainwood
from gainwood.model.formulas import months_of


def lettings(level, rows=2500):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2018-01-01") + pd.to_timedelta(random.integers(0, 2190, rows), "D")
    area = random.integers(30, 120, rows)
    rent = 15 * area * level(days) * random.lognormal(0, 0.04, rows)
    table = {"let": days.strftime("%Y-%m-%d"), "area": area, "rent": rent.round()}
    return gainwood.fit(table, "rent", leaf_model="scorecard", folds=0, link="log")


def rents_on(tree, days):
    return tree.predict({"let": list(days.strftime("%Y-%m-%d")), "area": [70] * len(days)}).predictions


def market(days):
    years = (days - pd.Timestamp("2018-01-01")).days / 365
    return np.interp(years, [0, 1, 2, 2.6, 3.5, 4.2, 5, 5.7, 6], [1, 1.15, 1.05, 1.25, 1.2, 1.4, 1.3, 1.3, 1.45])


def test_an_index_follows_the_market_and_is_quoted_at_its_end():
    tree = lettings(market)
    days = pd.date_range("2018-03-01", "2023-12-20", periods=30)
    assert rents_on(tree, days) == approx(1050 * market(days), rel=0.04)
    (index,) = [factor for factor in tree.scorecard().factors if factor.feature.startswith("let")]
    assert 6 < len(index.points) <= 24 and index.points[-1].effect == 0


def test_seasons_come_round_again():
    tree = lettings(lambda days: np.where(days.month.isin([6, 7, 8]), 1.3, 1))
    assert rents_on(tree, pd.to_datetime(["2025-01-15", "2025-07-15"])) == approx([1050, 1365], rel=0.04)
    assert "Jun, Jul, Aug: +3" in str(tree)


def test_years_of_building_get_a_short_curve_in_years():
    random = np.random.default_rng(0)
    years = random.integers(1960, 2020, 600)
    table = {"built": [f"{year}-01-01" for year in years], "rent": 10 * (years - 1900) + random.normal(0, 40, 600)}
    text = str(gainwood.fit(table, "rent", leaf_model="scorecard", folds=0))
    assert "1960: -" in text and "2019: +" in text and "-01-01" not in text


def test_months_are_those_of_the_calendar():
    days = pd.date_range("1899-12-01", "2101-03-01", freq="17D")
    assert months_of(days.to_numpy("datetime64[s]").astype(float)).tolist() == days.month.tolist()
