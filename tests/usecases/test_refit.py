"""A new card from a stored one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import gainwood
from tests.fitting.scorecard.test_places import city, city_card, streets
from tests.fitting.scorecard.test_steps import scaled
from tests.support.scorecards import LINKS, answers, answers_by_hand, card_of_flats, factors, fit, flats, new_flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def figures(tree):
    tiers = {"__all__": {"rows"}}
    return {
        name: factor.model_dump(exclude={"importance": True, "tiers": tiers}) for name, factor in factors(tree).items()
    }


def frame(link, seed=0, rows=900):
    return pd.DataFrame(flats(link, seed, rows))


@pytest.mark.parametrize("link", LINKS)
def test_the_same_rows_give_much_the_same_card_and_score(link):
    old = card_of_flats(link)
    before = str(old)
    new = old.refit(flats(link))
    assert new.summary.parent_id == old.summary.id != new.summary.id and str(old) == before
    assert figures(new).keys() == figures(old).keys()
    assert [each.node_id for each in new.scorecard().exceptions] == [
        each.node_id for each in old.scorecard().exceptions
    ]
    rows = new_flats()
    assert np.abs(answers(new, rows) - answers(old, rows)).mean() < 0.05 * answers(old, rows).mean()
    assert answers(new, rows) == approx(answers_by_hand(new, rows))
    score = "brier" if link == "logit" else "median_percent_error"
    assert getattr(new.summary.validation, score) == approx(getattr(old.summary.validation, score), rel=0.08)


def test_the_order_of_rows_changes_nothing():
    table = frame("log", seed=1)
    table.loc[::9, "town"] = np.resize(["Yew", "Larch"], 100)
    first, second = (card_of_flats("log").refit(each) for each in (table, table[::-1]))
    assert first.scorecard() == second.scorecard() and first.summary.validation == second.summary.validation


def test_figures_follow_a_change_and_new_categories_join():
    table = frame("log", seed=1)
    table.loc[table.town == "Ash", "town"] = "Yew"
    table["y"] *= np.where(table.town == "Yew", np.exp(0.3), 1) * np.where(table["size"].isna(), 1.2, 1)
    old = card_of_flats("log")
    new = old.refit(table)
    assert np.median((answers(new, table) / table.y)[table["size"].isna()]) == approx(1, abs=0.03)
    assert any({"Elm", "Yew"} <= {*tier.values} for tier in factors(new)["town"].tiers)
    assert any("Ash" in tier.values for tier in factors(new)["town"].tiers)


def test_a_few_rows_move_little_and_every_exception_stays():
    old = card_of_flats("log")
    new = old.refit(frame("log", seed=2).query("town != 'Oak'")[:20])
    assert len(new.scorecard().exceptions) == len(old.scorecard().exceptions)
    assert answers(new, new_flats()) == approx(answers(old, new_flats()), rel=0.08)
    assert new.summary.validation is None and new.predict(new_flats(), intervals=True).intervals is not None


def test_a_dropped_column_takes_its_exceptions_and_need_not_be_sent():
    old = card_of_flats("logit")
    table = frame("logit").drop(columns="town")
    new = old.refit(table, drop="Town", keep_figures=True)
    assert figures(new) == {name: each for name, each in figures(old).items() if name != "town"}
    assert "town" not in str(new) and new.summary.options["ignore"] == ["town"]
    assert answers(new, table).mean() == approx((table.y == "yes").mean(), abs=0.006)
    assert "town" not in figures(new.refit(flats("logit")))
    assert "town" in figures(new.refit(flats("logit"), redo="town"))


def test_a_direction_holds_in_later_refits():
    table = frame("identity")
    table["noise"] = table["noise"].fillna(0)
    rising = card_of_flats("identity").refit(table.assign(y=table.y + 60 * table.noise.abs()), increasing="noise")
    later = rising.refit(table.assign(y=table.y - 100 * table.noise))
    for tree in (rising, later):
        assert (answers(tree, table.assign(noise=table.noise + 0.3)) >= answers(tree, table)).all()
    assert "noise" in figures(rising) and later.summary.parameters.increasing == ["noise"]


def test_a_direction_that_the_rows_deny_is_said():
    table = frame("log")
    new = card_of_flats("log").refit(table.assign(y=table.y * np.exp(table.noise / 3)), decreasing="noise")
    assert "noise" not in figures(new) and "no_effect" in {each.code for each in new.warnings}


def test_pins_are_used_exactly_and_stay():
    old = card_of_flats("log")
    pins = {
        "size": {"steps": [{"up_to": 50, "effect": "-20%"}, {"effect": 0.0123}], "missing": 0.1},
        "town": factors(old)["town"].model_dump(),
        "listed": {"points": [{"value": "2021-01-01", "effect": -0.3}, {"value": "2023-01-01", "effect": 0}]},
    }
    pinned = old.refit(flats("log"), pin=pins)
    later = pinned.refit(flats("log", seed=1))
    assert [step.effect for step in factors(pinned)["size"].steps] == [approx(np.log(0.8)), 0.0123]
    assert all(figures(later)[name] == figures(pinned)[name] and factors(later)[name].pinned for name in pins)
    assert "size (pinned)" in str(later)
    assert not factors(later.refit(flats("log"), redo="size"))["size"].pinned


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"drop": "sise"}, 'no factor "sise".*"size"'),
        ({"drop": "noise"}, 'no factor "noise"'),
        ({"redo": "y"}, "another role"),
        ({"drop": "size", "redo": "size"}, "two ways"),
        ({"increasing": "town"}, "no order"),
        ({"pin": {"size": {}}}, "one of points, steps and tiers"),
        ({"pin": {"size": {"pionts": []}}}, "size"),
        ({"pin": {"size": {"points": [{"value": 9, "effect": 0}, {"value": 3, "effect": 1}]}}}, "rising order"),
        ({"pin": {"size": {"steps": [{"up_to": 9, "effect": 0}]}}}, "but the last"),
        ({"pin": {"size": {"steps": [{"effect": 35}]}}}, r'"\+12%"'),
        ({"pin": {"size": {"steps": [{"effect": "much"}]}}}, 'not "much"'),
        ({"pin": {"listed": {"steps": [{"up_to": "May", "effect": 0}, {"effect": 1}]}}}, "dates such as"),
        ({"pin": {"town": {"steps": [{"effect": 0}]}}}, "tiers"),
        ({"pin": {"town": {"tiers": [{"values": ["Birk"], "effect": 0}]}}}, '"Birch"'),
    ],
)
def test_what_cannot_be_done_is_said(options, said):
    with pytest.raises(gainwood.GainwoodError, match=said):
        card_of_flats("log").refit(flats("log", rows=60), **options)


def test_only_a_card_and_only_its_own_classes():
    table = frame("logit", rows=80)
    with pytest.raises(gainwood.GainwoodError, match="Only a scorecard"):
        gainwood.fit(table, "y").refit(table)
    with pytest.raises(gainwood.GainwoodError, match="maybe"):
        card_of_flats("logit").refit(table.replace({"y": {"no": "maybe"}}))
    with pytest.raises(gainwood.GainwoodError, match="rows of both"):
        card_of_flats("logit").refit(table.assign(y="yes"))


def test_a_scale_stays_whole():
    pin = {"size": {"steps": [{"up_to": 50, "effect": "-30"}, {"effect": 0}]}}
    predicted = scaled().refit(flats("logit", seed=1), pin=pin).predict(new_flats())
    odds = predicted.probabilities[:, 1] / predicted.probabilities[:, 0]
    assert predicted.scores == approx(600 + 20 * np.log2(odds / 50), abs=1e-6)
    with pytest.raises(gainwood.GainwoodError, match="whole points"):
        scaled().refit(flats("logit"), pin={"size": {"steps": [{"effect": 0.05}]}})


def lettings(start, days, level, rows=900):
    random = np.random.default_rng(days)
    day = random.integers(0, days, rows)
    area = random.integers(30, 120, rows)
    dates = (pd.Timestamp(start) + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    return pd.DataFrame({"let": dates, "area": area, "y": 15 * area * level(day) * random.lognormal(0, 0.04, rows)})


@pytest.mark.parametrize("has_trend", [False, True])
@pytest.mark.parametrize("sends_history", [False, True])
def test_an_index_is_added_or_extended(has_trend, sends_history):
    history = lettings("2023-01-01", 365, lambda day: 1 + 0.2 * has_trend * (day / 365 - 1))
    since = lettings("2024-01-01", 90, lambda day: 1.1 + day / 900, rows=400)
    old = fit(history, link="log", folds=0)
    new = old.refit(pd.concat([history, since]) if sends_history else since)
    asked = {"let": ["2023-07-01", "2024-03-25"], "area": [70, 70]}
    assert answers(new, asked) == approx([1050 * (1 - 0.1 * has_trend), 1050 * 1.193], rel=0.03)
    assert factors(new)["let"].points[-1].effect == 0 and factors(new)["let"].points[-1].value > "2024-03-20"


def test_zones_stay_and_move_with_their_own_rows():
    old, table = city_card(), city(seed=1)
    table["rent"] *= np.where(table.lat > 48.89, 1.25, 1)
    new = old.refit(table)
    before, after = (tree.scorecard().place.zones for tree in (old, new))
    assert [zone.name for zone in before] == [zone.name for zone in after]
    moves = answers(new, table) / answers(old, table)
    assert np.median(moves[table.lat > 48.9]) == approx(1.25, abs=0.03)
    assert np.median(moves[table.lat < 48.88]) == approx(1, abs=0.02)
    assert old.refit(table[["area", "rent"]], drop="place").scorecard().place is None
    with pytest.raises(gainwood.GainwoodError, match="where is said once"):
        old.refit(table, redo="lat")


def test_zones_outlive_their_rows_and_are_redrawn_only_when_asked():
    table = streets()
    is_known = table.town != table.town[0]
    old = gainwood.fit(table[is_known], "rent", leaf_model="scorecard", link="log", folds=0)
    zones = len(old.scorecard().place.zones)
    assert len(old.refit(table[:100]).scorecard().place.zones) == zones
    assert len(old.refit(table, redo="place").scorecard().place.zones) == zones + 11


def test_stored_reading_options_are_taken_as_far_as_they_apply(tmp_path):
    table = frame("log")
    table["town"] = table.town.replace({"Oak": "Chêne"})
    table.to_csv(path := tmp_path / "flats.csv", na_rep="unknown", sep="|", encoding="cp1252", index=False)
    reading = {"encoding": "cp1252", "missing_values": ["unknown"], "categorical": ["lift"], "target_max": 2500}
    old = fit(path, link="log", folds=0, **reading)
    from_file, from_frame = old.refit(path), old.refit(table)
    assert from_file.summary.rows == old.summary.rows < len(table)
    assert from_file.scorecard() == from_frame.scorecard()
    assert "lift" not in figures(old.refit(table.drop(columns="lift"), drop="lift"))


def test_a_rate_still_adds_up():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.integers(18, 80, 3000), "years": random.uniform(0.2, 2, 3000)})
    table["y"] = random.poisson(table.years * 20 / table.age)
    new = fit(table, exposure="years", folds=2).refit(table.assign(y=2 * table.y))
    assert answers(new, table) @ table.years == approx(2 * table.y.sum(), rel=0.02)


@pytest.mark.parametrize("name", ["percents", "points"])
def test_a_card_of_format_3_is_refitted(name):
    old = gainwood.load(Path(__file__).parents[1] / f"fixtures/format-3/{name}.tree.json")
    rows = json.loads((Path(__file__).parents[1] / f"fixtures/format-3/{name}.answers.json").read_bytes())["rows"]
    table = pd.DataFrame(rows)
    was = old.predict(rows).predictions
    new = old.refit(table.assign(**{old.summary.target: was}), keep_figures=True)
    assert figures(new).keys() == figures(old).keys()
    assert np.mean(new.predict(rows).predictions == (was if old.summary.classes else approx(was, rel=0.05))) > 0.9


def noisy(seed, is_class, rows=150):
    """Few rows and many weak columns, so that a card's shape owes much to chance."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 8)).round(2)
    shop = random.integers(30, size=rows)
    total = numbers @ np.linspace(1, 0.1, 8) + np.sin(shop)
    target = random.random(rows) < expit(total) if is_class else total + random.normal(size=rows)
    return pd.DataFrame(numbers).add_prefix("x").assign(shop=[f"shop {chr(65 + at)}" for at in shop], y=target)


@pytest.mark.slow
@pytest.mark.parametrize("is_class", [False, True])
def test_scores_and_intervals_hold_on_the_rows_that_chose_the_shape(is_class):
    score = "brier" if is_class else "rmse"
    future = noisy(99, is_class, rows=3000)
    ratios, covered = [], []
    for seed in range(8):
        table = noisy(seed, is_class)
        new = fit(table, find_clusters=False).refit(table)
        ratios.append(getattr(new.summary.validation, score) / getattr(new.evaluate(future), score))
        if not is_class:
            low, high = new.predict(future, intervals=True).intervals.T
            covered.append(np.mean((low <= future.y) & (future.y <= high)))
    assert 0.85 < np.mean(ratios) < 1.15  # its standard error is 0.03, and the folds alone give about 0.6
    assert is_class or 0.88 < np.mean(covered) < 0.96


def test_one_blank_cell_does_not_shift_the_base_against_its_factor():
    table = pd.read_csv("examples/flats.csv")
    old = gainwood.fit(table, "rent", leaf_model="scorecard", folds=0)
    newer = table[:120].astype({"size": float})
    whole = old.refit(newer).scorecard().base
    newer.loc[0, "size"] = np.nan
    assert old.refit(newer).scorecard().base == approx(whole, rel=0.02)
