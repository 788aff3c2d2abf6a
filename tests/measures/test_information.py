from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from tests.support.api import assert_problem, warnings_of
from tests.support.tables import flat

JOINTS = st.lists(st.lists(st.integers(0, 30), min_size=3, max_size=3), min_size=2, max_size=4).filter(np.any)


def bits(counts):
    return stats.entropy(np.ravel(counts), base=2)


@given(JOINTS)
def test_a_pair_against_the_definitions(api, joint):
    reply, joint = api.post("/measures", joint=joint), np.array(joint)
    x, y = joint.sum(axis=1), joint.sum(axis=0)
    information = bits(x) + bits(y) - bits(joint)
    bias = (np.count_nonzero(joint) - np.count_nonzero(x) - np.count_nonzero(y) + 1) / (2 * joint.sum() * log(2))
    expected = {
        "entropy_x": bits(x),
        "entropy_y": bits(y),
        "joint_entropy": bits(joint),
        "entropy_x_given_y": bits(joint) - bits(y),
        "entropy_y_given_x": bits(joint) - bits(x),
        "mutual_information": information,
        "mutual_information_corrected": information - bias,
        "gain_ratio": information / bits(x) if bits(x) else None,
        "gini_impurity_y": 1 - ((y / y.sum()) ** 2).sum(),
        "gini_impurity_y_given_x": sum(row.sum() - (row**2).sum() / row.sum() for row in joint[x > 0]) / x.sum(),
    }
    assert {name: reply[name] for name in expected} == approx(expected, abs=1e-12)
    test = stats.chi2_contingency(joint[x > 0][:, y > 0], correction=False, lambda_="log-likelihood")
    assert reply["p_value"] == approx(test.pvalue, abs=1e-6)


def test_a_distribution(api):
    reply = api.post("/measures", counts={"no": 6, "yes": 2, "never": 0})
    assert [tuple(outcome.values()) for outcome in reply["outcomes"]] == [
        ("no", 0.75, approx(0.415, abs=1e-3)),
        ("yes", 0.25, 2),
        ("never", 0, None),
    ]
    assert (reply["entropy"], reply["gini_impurity"]) == approx((bits([6, 2]), 0.375))
    assert reply["entropy_corrected"] == approx(bits([6, 2]) + 1 / (16 * log(2)))
    certain = api.post("/measures", probability=1)
    assert (certain["entropy"], certain["entropy_corrected"], certain["warnings"]) == (0, None, [])


def test_whole_weights_are_repeated_rows_but_no_sample(api):
    weighted = api.post("/measures", "a,b,n\n1,p,3\n1,q,1\n2,q,2\n3,q,0\n,p,5\n", x="a", y="b", weight="n")
    repeated = api.post("/measures", data={"a": [1, 1, 1, 1, 2, 2], "b": list("pppqqq")}, x="a", y="b")
    assert (
        weighted["contingency"] == repeated["contingency"] == {"x": [1, 2], "y": ["p", "q"], "counts": [[3, 1], [0, 2]]}
    )
    assert weighted["mutual_information"] == repeated["mutual_information"]
    assert weighted["p_value"] is None and warnings_of(weighted) == {("no_sample_size", None), ("missing_rows", "a")}


def test_measurements_are_warned_of(api):
    assert ("nearly_all_distinct", "a") in warnings_of(api.post("/measures", data={"a": list(range(30))}, x="a"))


@pytest.mark.parametrize(
    "body, word",
    [
        ({}, "exactly one"),
        ({"probability": 0.5, "counts": [1]}, "exactly one"),
        ({"probability": 1.5}, "probability"),
        ({"probabilities": [0.5, 0.2]}, "sum"),
        ({"counts": [0, 0]}, "sum"),
        ({"counts": []}, "sum"),
        ({"counts": [1, -1]}, "item 2"),
        ({"counts": {"a": -1}}, "greater than"),
        ({"counts": [True]}, "counts"),
        ({"joint": [[1, 2], [3]]}, "length"),
        ({"counts": [1], "x": "a"}, "x"),
        ({"data": {"a": [1]}}, "x"),
        ({"data": {"a": [None]}, "x": "a"}, '"a"'),
    ],
)
def test_bad_input(api, body, word):
    assert_problem(api.send("/measures", **body), 422, None, word)


@pytest.mark.parametrize("columns", [{"x": "a"}, {"x": "a", "y": "b"}])
def test_counts_give_every_figure_of_the_expanded_table(api, columns):
    data = {"a": list("abcdefghijkl"), "b": list("pq" * 6), "n": [0, *range(3, 14)]}
    repeated = {name: np.repeat(cells, data["n"]).tolist() for name, cells in data.items()}
    short = api.post("/measures", data=data, frequency="n", **columns)
    long = api.post("/measures", data=repeated, **columns)
    assert flat(short | {"table": None}) == approx(flat(long | {"table": None}))
