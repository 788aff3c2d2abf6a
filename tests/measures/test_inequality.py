import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from tests.support.api import assert_problem, warnings_of
from tests.support.tables import flat

ROUTE = "/inequality/gini"
PEOPLE = st.lists(st.tuples(st.integers(1, 500), st.integers(1, 5), st.sampled_from("abc")), min_size=3, max_size=15)


def pairwise_gini(x, w):
    return (np.outer(w, w) * np.abs(x[:, None] - x)).sum() / (2 * w.sum() * (w @ x))


def columns_of(people):
    return dict(zip("xwg", map(list, zip(*people, strict=True)), strict=True))


@given(PEOPLE, st.sampled_from([0, 0.5, 1, 2]))
def test_each_formula_against_its_definition(api, people, epsilon):
    data = columns_of(people)
    reply = api.post(ROUTE, data=data, value="x", weight="w", group="g", epsilon=epsilon)
    x, w, g = map(np.array, data.values())
    share, ratio = w / w.sum(), x / np.average(x, weights=w)
    without_each = np.array([pairwise_gini(np.delete(x, n), np.delete(w, n)) for n in range(len(x))])
    equal_share = (
        np.exp(share @ np.log(ratio)) if epsilon == 1 else (share @ ratio ** (1 - epsilon)) ** (1 / (1 - epsilon))
    )
    tenths = np.sort(np.repeat(x, 10 * w)).reshape(10, -1).sum(axis=1)
    expected = {
        "gini_coefficient": pairwise_gini(x, w),
        "standard_error": np.sqrt((len(x) - 1) * without_each.var()),
        "theil": share @ (ratio * np.log(ratio)),
        "atkinson": 1 - equal_share,
        "top_10_share": tenths[-1] / tenths.sum(),
        "palma_ratio": tenths[-1] / tenths[:4].sum(),
    }
    assert {name: reply[name] for name in expected} == approx(expected, abs=1e-9)

    groups = {label: g == label for label in sorted(set(g))}
    ginis = {label: pairwise_gini(x[rows], w[rows]) for label, rows in groups.items()}
    assert {group["label"]: group["gini_coefficient"] for group in reply["groups"]} == approx(ginis)
    within = sum(share[rows].sum() * (share * ratio)[rows].sum() * ginis[label] for label, rows in groups.items())
    between = pairwise_gini(np.array([np.average(x[g == label], weights=w[g == label]) for label in g]), w)
    overlap = expected["gini_coefficient"] - within - between
    assert reply["decomposition"] == approx({"within": within, "between": between, "overlap": overlap}, abs=1e-12)


@given(PEOPLE)
def test_whole_weights_are_repeated_rows(api, people):
    weighted = api.post(ROUTE, data=columns_of(people), value="x", weight="w", group="g")
    repeated = api.post(ROUTE, data=columns_of([p for p in people for _ in range(p[1])]), value="x", group="g")
    for name in ("gini_coefficient", "mean", "theil", "atkinson", "palma_ratio", "top_10_share", "decomposition"):
        assert weighted[name] == approx(repeated[name], abs=1e-12)


@given(PEOPLE, st.sampled_from([5, 101]), st.sampled_from([{}, {"weight": "x"}, {"cluster": "home"}]))
def test_counts_give_every_figure_of_the_expanded_table(api, people, points, options):
    data = columns_of(people) | {"home": [index % 4 for index in range(len(people))]}
    repeated = {name: np.repeat(cells, data["w"]).tolist() for name, cells in data.items()}
    options = options | {"value": "x", "group": "g", "lorenz_points": points}
    short = api.post(ROUTE, data=data, frequency="w", **options)
    long = api.post(ROUTE, data=repeated, **options)
    assert flat(short | {"table": None}) == approx(flat(long | {"table": None}), abs=1e-9)


def test_the_standard_error_of_huge_counts_falls_with_their_root(api):
    replies = [api.post(ROUTE, data={"x": [1, 2, 9], "n": [n] * 3}, value="x", frequency="n") for n in (10**6, 10**14)]
    assert replies[1]["standard_error"] * 1e4 == approx(replies[0]["standard_error"], rel=1e-5)


@given(PEOPLE, st.integers(3, 6))
def test_the_cluster_jackknife_drops_one_cluster_at_a_time(api, people, homes):
    data = columns_of(people) | {"home": [index % homes for index in range(len(people))]}
    reply = api.post(ROUTE, data=data, value="x", weight="w", group="g", cluster="home")
    x, w, g, home = map(np.array, data.values())
    for figures, rows in [(reply, x > 0), *((group, g == group["label"]) for group in reply["groups"])]:
        present = np.unique(home[rows])
        if len(present) < 3:
            assert figures["interval"] is None
            continue
        without_each = np.array([pairwise_gini(x[rows & (home != h)], w[rows & (home != h)]) for h in present])
        margin = np.sqrt((len(present) - 1) * without_each.var()) * stats.t.ppf(0.975, len(present) - 1)
        gini = figures["gini_coefficient"]
        expected = {"level": 0.95, "low": max(gini - margin, 0), "high": min(gini + margin, 1)}
        assert figures["interval"] == approx(expected, abs=1e-9)


def test_the_interval_covers_when_households_share_an_income(api):
    random = np.random.default_rng(1)
    truth = 2 * stats.norm.cdf(0.5 / 2**0.5) - 1
    covered = {"home": 0, None: 0}
    for _ in range(150):
        home = np.repeat(np.arange(300), random.integers(1, 7, 300))
        data = {"x": random.lognormal(0, 0.5, 300)[home].tolist(), "home": home.tolist()}
        for cluster in covered:
            interval = api.post(ROUTE, data=data, value="x", cluster=cluster, lorenz_points=2)["interval"]
            covered[cluster] += interval["low"] <= truth <= interval["high"]
    assert covered["home"] / 150 == approx(0.95, abs=0.04) and covered[None] / 150 < 0.8


@pytest.mark.parametrize("lowest, epsilon, is_warned", [(0, 1, True), (0, 2, True), (0, 0.5, False), (1, 2, False)])
def test_a_zero_that_settles_atkinsons_index_is_named(api, lowest, epsilon, is_warned):
    reply = api.post(ROUTE, values=[lowest] + [100] * 99, epsilon=epsilon)
    assert (("zero_values", "values") in warnings_of(reply)) == (reply["atkinson"] == 1) == is_warned


def test_the_lorenz_curve(api):
    reply = api.post(ROUTE, values=[10, 0, None])
    assert (reply["gini_coefficient"], reply["gini_coefficient_corrected"], reply["count"]) == (0.5, 1, 2)
    assert reply["lorenz"] == {"population_share": [0, 0.5, 1], "value_share": [0, 0, 1]}
    assert ("missing_rows", "values") in warnings_of(reply)
    thinned = api.post(ROUTE, values=list(range(1, 1001)), lorenz_points=3)["lorenz"]
    assert thinned == {"population_share": [0, 0.5, 1], "value_share": [0, approx(501 / 2002), 1]}


@pytest.mark.parametrize("value", [19.99, 1e9, 1e-9])
def test_equal_shares_give_exactly_zero(api, value):
    reply = api.post(ROUTE, values=[value] * 1001)
    assert [reply[name] for name in ("gini_coefficient", "standard_error", "theil", "atkinson")] == [0, 0, 0, 0]


def test_the_interval_covers(api):
    random, truth = np.random.default_rng(1), 2 * stats.norm.cdf(0.5 / 2**0.5) - 1
    samples = ((random.lognormal(0, 0.5, 400).tolist(), random.uniform(1, 3, 400).tolist()) for _ in range(200))
    intervals = [api.post(ROUTE, values=values, weights=weights)["interval"] for values, weights in samples]
    assert np.mean([interval["low"] <= truth <= interval["high"] for interval in intervals]) == approx(0.95, abs=0.04)


def test_undefined_figures_are_null_and_explained(api):
    reply = api.post(ROUTE, values=[-8, 1, 10], allow_negative=True)
    assert reply["gini_coefficient"] == approx(4)
    assert reply["theil"] is reply["atkinson"] is reply["palma_ratio"] is None
    assert {("negative_values", None), ("undefined_palma", None)} <= warnings_of(reply)
    grouped = api.post(ROUTE, "x,g\n0,a\n0,a\n3,b\n4,\n5,\n", value="x", group="g")
    assert [(g["label"], g["gini_coefficient"]) for g in grouped["groups"]] == [
        ("a", None),
        ("b", 0),
        (None, approx(1 / 18)),
    ]
    assert {("undefined_group", "g"), ("missing_group", "g")} <= warnings_of(grouped)


@pytest.mark.parametrize(
    "body, word",
    [
        ({}, "values"),
        ({"values": [-1, 5]}, "allow_negative"),
        ({"values": [0, 0]}, "zero"),
        ({"values": [0.1, 0.2, -0.3], "allow_negative": True}, "zero"),
        ({"values": [1, 2], "weights": [1]}, "weights"),
        ({"values": [1, 2], "weights": [1, -1]}, "row 2"),
        ({"values": [1e300]}, "1e100"),
        ({"values": [1], "group": "g"}, "group"),
        ({"values": [1], "cluster": "g"}, "cluster"),
        ({"data": {"a": [1, 2], "n": [1, 0.5]}, "value": "a", "frequency": "n"}, "whole"),
        ({"data": {"a": [1], "b": [2]}}, "value"),
        ({"data": {"a": [1, 2, 3, 4, "lots"]}}, '"lots"'),
    ],
)
def test_bad_input(api, body, word):
    assert_problem(api.send(ROUTE, **body), 422, None, word)


def test_two_rows_give_no_interval(api):
    reply = api.post("/inequality/gini", values=[10, 90])
    assert reply["interval"] is None and ("undefined_interval", None) in warnings_of(reply)
