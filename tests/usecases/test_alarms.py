"""What a fit notices by itself, and when it stays quiet."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

ALARMS = {"repeated_rows", "repeated_identifier", "possible_leak", "possible_cluster", "outlying_target"}


def alarms(tree):
    return {(notice.code, notice.column) for notice in tree.warnings if notice.code in ALARMS}


def coin_flips(rows=400):
    random = np.random.default_rng(0)
    return pd.DataFrame({"u": random.random(rows), "v": random.random(rows), "y": random.random(rows) < 0.5})


def survey(seed, rows):
    """Few categories that go together, so that many rows agree."""
    random = np.random.default_rng(seed)
    mood = random.normal(size=rows)
    answers = {f"q{at}": np.clip(np.rint(mood + random.normal(0, 0.5, rows)), -2, 2) for at in range(2 + seed % 9)}
    return pd.DataFrame(answers).assign(y=mood + random.normal(size=rows) > 0)


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
@pytest.mark.parametrize("share", [0.3, 1])
def test_copies_earn_no_score(share, leaf_model):
    once = coin_flips()
    tree = gainwood.fit(pd.concat([once, once[: int(share * len(once))]]), "y", leaf_model=leaf_model)
    assert alarms(tree) == {("repeated_rows", None)}
    assert tree.summary.validation.accuracy == approx(0.5, abs=0.08)


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize("seed", range(9))
def test_people_who_answer_alike_are_no_copies(seed, rows):
    assert not alarms(gainwood.fit(survey(seed, rows), "y", max_depth=2))


def test_a_survey_pasted_twice_scores_as_it_did_once():
    once = survey(1, 1000)
    twice = gainwood.fit(pd.concat([once, once]), "y")
    assert alarms(twice) == {("repeated_rows", None)}
    assert twice.summary.validation.accuracy == approx(gainwood.fit(once, "y").summary.validation.accuracy, abs=0.02)


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
def test_a_column_worked_out_from_the_target(leaf_model):
    random = np.random.default_rng(0)
    flats = pd.DataFrame({"size": random.uniform(20, 120, 1500), "floor": random.integers(0, 9, 1500)})
    flats["rent"] = 8 * flats["size"] + random.normal(0, 150, 1500)
    assert not alarms(gainwood.fit(flats, "rent", leaf_model=leaf_model))
    with_deposit = flats.assign(deposit=(3 * flats.rent).round(-1))
    assert alarms(gainwood.fit(with_deposit, "rent", leaf_model=leaf_model)) == {("possible_leak", "deposit")}


def test_a_rate_is_named_beside_the_honest_column_that_it_leaks_with():
    random = np.random.default_rng(0)
    flats = pd.DataFrame({"size": random.uniform(20, 120, 300), "is_central": random.random(300) < 0.3})
    flats["rent"] = 150 + (8 + 6 * flats.is_central) * flats["size"] + random.normal(0, 110, 300)
    assert not alarms(gainwood.fit(flats, "rent", leaf_model="linear"))
    tree = gainwood.fit(flats.assign(per_metre=flats.rent / flats["size"]), "rent", leaf_model="linear")
    assert alarms(tree) == {("possible_leak", "size"), ("possible_leak", "per_metre")}


def test_an_easy_target_is_no_leak():
    random = np.random.default_rng(0)
    species = np.arange(300) % 2
    birds = {name: species * 7 + random.normal(size=300) for name in ("bill", "wing", "mass")}
    assert not alarms(gainwood.fit(birds | {"species": species}, "species"))


@pytest.mark.parametrize(
    "name, is_id",
    [(name, True) for name in ("id", "respondent_id", "PID", "RespondentID", "番号", "Unnamed: 0")]
    + [(name, False) for name in ("price", "paid", "valid")],
)
def test_distinct_whole_numbers_with_gaps(name, is_id):
    tree = gainwood.fit(coin_flips(60).assign(**{name: 1000 + 7 * np.arange(60)}), "y")
    assert [entry.column for entry in tree.summary.excluded] == [name] * is_id


def test_a_postcode_that_repeats_is_no_id():
    tree = gainwood.fit(coin_flips().assign(郵便番号=1000 + 7 * (np.arange(400) % 40)), "y")
    assert not tree.summary.excluded and not alarms(tree)


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
def test_the_baseline_is_the_common_class_whatever_a_miss_costs(leaf_model):
    table = coin_flips().assign(y=np.arange(400) < 40)
    tree = gainwood.fit(table, "y", class_weight="balanced", leaf_model=leaf_model)
    assert tree.summary.validation.baseline.accuracy == approx(0.9)
    assert tree.evaluate(table).baseline.accuracy == approx(0.9)


def flats(rows=1200, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"size": random.uniform(20, 120, rows).round(1), "age": random.integers(0, 60, rows)})
    return table.assign(rent=(12 * table["size"] * random.lognormal(0, 0.25, rows)).round())


def message(tree, code):
    return next(notice.message for notice in tree.warnings if notice.code == code)


@pytest.mark.parametrize(
    "leak, named",
    [
        (lambda t: {"deposit": t.rent * (t.index % 3)}, {"deposit"}),
        (lambda t: {"fee": (0.55 * t.rent).round().where(t.index % 4 == 0)}, {"fee"}),
        (lambda t: {"dollars": (1.08 * t.rent).round(), "yen": 160 * t.rent}, {"dollars", "yen"}),
        (lambda t: {"per_metre": (t.rent / t["size"]).round(2)}, {"per_metre", "size"}),
        (lambda t: {"heating": t.index * 37 % 700, "cold": t.rent - t.index * 37 % 700}, {"heating", "cold"}),
    ],
)
def test_a_target_in_disguise(leak, named):
    table = flats()
    assert alarms(gainwood.fit(table.assign(**leak(table)), "rent")) == {("possible_leak", name) for name in named}


def test_a_column_that_is_often_equal_by_nature_is_no_leak():
    random = np.random.default_rng(0)
    wife = random.integers(20, 80, 2000)
    couples = {"wife": wife, "husband": wife + random.normal(0, 1.5, 2000).round(), "town": random.integers(0, 5, 2000)}
    assert "equals" not in " ".join(notice.message for notice in gainwood.fit(couples, "husband").warnings)


def test_columns_that_each_give_a_class_away():
    random = np.random.default_rng(1)
    is_bad = random.random(1200) < 0.2
    loans = flats().assign(
        bad=is_bad, written_off=is_bad * random.integers(1, 900, 1200), agent=np.where(is_bad, "a", "none")
    )
    assert alarms(gainwood.fit(loans, "bad")) == {("possible_leak", "written_off"), ("possible_leak", "agent")}


@pytest.mark.parametrize(
    "slip, bound", [(9_999_999, "target_max"), (25_000, "target_max"), (1, "target_min"), (-9999, "target_min")]
)
def test_a_wild_target_and_its_remedy(slip, bound):
    table = flats()
    table.loc[[17, 40], "rent"] = slip
    said = message(gainwood.fit(table, "rent"), "outlying_target")
    assert f"rows 18 ({slip}), 41 ({slip})" in said
    tree = gainwood.fit(table, "rent", **{bound: float(said.partition(f"{bound}=")[2].rstrip("."))})
    assert (tree.summary.rows, alarms(tree)) == (len(table) - 2, set())


def test_skewed_prices_and_counts_are_seldom_called_wild():
    random = np.random.default_rng(0)
    targets = [random.lognormal(5, 1, 1000) for _ in range(100)] + [
        random.poisson(random.gamma(2, 20, 1000)) for _ in range(20)
    ]
    fits = (gainwood.fit({"x": np.arange(1000) % 2, "y": target}, "y", folds=0) for target in targets)
    count = sum(bool(alarms(tree)) for tree in fits)
    assert count <= 3


def test_no_skill_is_said():
    assert "Brier score" in message(gainwood.fit(coin_flips(), "y"), "no_better_than_baseline")
    table = flats()
    tree = gainwood.fit(table, "rent")
    assert "no_better_than_baseline" not in {notice.code for notice in tree.warnings}
    assert message(tree.evaluate(table.assign(rent=table.rent.to_numpy()[::-1])), "no_better_than_baseline")


def test_a_leak_of_two_columns_is_told_once_and_each_has_its_remedy():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"size": random.uniform(20, 120, 500), "per_metre": random.uniform(8, 20, 500)})
    tree = gainwood.fit(table.assign(rent=table["size"] * table.per_metre), "rent")
    leaks = [notice for notice in tree.warnings if notice.code == "possible_leak"]
    assert sum("equals the target" in notice.message for notice in leaks) == 1
    assert sorted(notice.remedies[0].options["ignore"] for notice in leaks) == [["per_metre"], ["size"]]
