from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from tests.support.api import assert_problem
from tests.support.reference import passes
from tests.support.tables import as_rows, mixed

FEATURES = ["rooms", "town", "lift", "built"]


def test_a_room_is_explained(api, rooms):
    room = {"floor": 30, "size": 18, "autolock": 0}
    (explanation,) = api.ask(rooms, "explain", data=[room], desired=True)["explanations"]
    assert explanation["text"] == "If size <= 27.5 and autolock <= 0.5, then rented is false (100% of 5 training rows)."
    assert explanation["flags"] == [{"code": "out_of_range", "column": "floor"}]
    wilson = stats.binomtest(5, 5).proportion_ci(0.9, "wilson")
    assert explanation["interval"] == approx({"level": 0.9, "low": wilson.low, "high": wilson.high})
    assert [option["changes"] for option in explanation["counterfactuals"]] == [
        [{"feature": "size", "from": 18, "to": 28}],
        [{"feature": "autolock", "from": 0, "to": 1}],
    ]


@pytest.mark.parametrize("classes", [0, 3])
def test_paths_hold_and_contributions_add_up(api, classes):
    tree, rows = api.fit(data=mixed(0, 300, classes), target="y", max_depth=5), as_rows(mixed(1, 60))
    explanations = api.ask(tree, "explain", data=rows)["explanations"]
    assert [explanation["prediction"] for explanation in explanations] == api.predictions(tree, rows)
    for row, explanation in zip(rows, explanations, strict=True):
        assert all(passes(row, condition) for condition in explanation["path"])
        value = explanation["probabilities"][explanation["prediction"]] if classes else explanation["prediction"]
        assert explanation["baseline"] + sum(explanation["contributions"].values()) == approx(value)
        assert {flag["column"] for flag in explanation["flags"]} >= {name for name in row if row[name] is None}


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0, 3]), st.sets(st.sampled_from(FEATURES), max_size=2))
def test_counterfactuals_work_and_none_has_fewer_changes(api, seed, classes, locked):
    data = mixed(seed, 100, classes)
    tree = api.fit(data=data, target="y", features=FEATURES, max_leaf_nodes=14, folds=0)
    wish = {"desired": "it's 1"} if classes else {"desired_min": sorted(data["y"])[70]}

    def is_wanted(prediction):
        return prediction == wish["desired"] if classes else prediction >= wish["desired_min"]

    choices = {name: sorted(set(data[name]) - {None}) for name in FEATURES if name not in locked}
    rows = [{name: row[name] for name in FEATURES} for row in as_rows(data)[:4]]
    explanations = api.ask(tree, "explain", data=rows, locked=list(locked), **wish)["explanations"]
    for row, explanation in zip(rows, explanations, strict=True):
        options = explanation["counterfactuals"]
        changes = [{change["feature"]: change["to"] for change in option["changes"]} for option in options]
        assert api.predictions(tree, [row | change for change in changes]) == [
            option["prediction"] for option in options
        ]
        assert all(is_wanted(option["prediction"]) for option in options)
        assert all(None not in change.values() and not locked & set(change) for change in changes)
        assert all(isinstance(change.get("rooms", 0), int) for change in changes)
        if is_wanted(explanation["prediction"]):
            assert options == []
            continue
        sizes = range(1, len(changes[0]) if changes else len(choices) + 1)
        subsets = [names for size in sizes for names in combinations(choices, size)]
        fewer = [
            row | dict(zip(names, to, strict=True)) for names in subsets for to in product(*map(choices.get, names))
        ]
        assert not any(map(is_wanted, api.predictions(tree, fewer)))


@pytest.mark.parametrize(
    "options, word",
    [({"desired": "maybe"}, "maybe"), ({"desired_min": 1}, "desired"), ({"locked": ["sise"]}, '"size"')],
)
def test_bad_wishes(api, rooms, options, word):
    assert_problem(api.send(f"/trees/{rooms['id']}/explain", data=[], **options), 422, None, word)


def test_with_positive_a_value_stands_for_its_class(api):
    tree = api.fit(data={"wait": [1, 2, 30, 40], "stars": [5, 5, 3, 1]}, target="stars", positive=[5])
    answers = [api.ask(tree, "explain", data=[{"wait": 35}], desired=wish)["explanations"] for wish in (5, True, 1)]
    assert answers[0] == answers[1] != answers[2]
