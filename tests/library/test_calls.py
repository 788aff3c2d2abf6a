"""Options, errors and warnings, as a Python program meets them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood
from tests.support.api import assert_problem
from tests.support.tables import mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

# Where x is 1, a quarter of the rows are ill.
PATIENTS = {"x": [0] * 4 + [1] * 4, "y": ["well"] * 7 + ["ill"]}


@pytest.mark.parametrize(
    "options, code",
    [
        ({"target": None}, "missing_option"),
        ({"target": "z"}, "unknown_column"),
        ({"max_dept": 2}, "unknown_option"),
        ({"max_depth": "2"}, "invalid_option"),
        ({"positive": ["dead"]}, "unknown_class"),
        ({"weight": "y"}, "conflicting_options"),
        ({"class_weight": {"dead": 2}}, "unknown_class"),
        ({"class_weight": {"ill": 0}}, "invalid_option"),
        ({"class_weight": "even"}, "invalid_option"),
    ],
)
def test_an_error_has_the_services_code(api, options, code):
    options = {"target": "y"} | options
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.fit(PATIENTS, **options)
    assert caught.value.code == pickle.loads(pickle.dumps(caught.value)).code == code
    assert_problem(api.send("/trees", data=PATIENTS, **options), 422, code)


def test_nan_is_not_taken_for_an_option_left_out():
    with pytest.raises(gainwood.GainwoodError, match="ccp_alpha can't be nan"):
        gainwood.fit(PATIENTS, "y", ccp_alpha=np.nan)


def test_options_may_be_numpy_and_pandas_values():
    days = np.arange(4).astype("M8[D]").astype("M8[ns]")
    table = {"day": days, "y": ["a", "a", "b", "b"]}
    assert gainwood.fit(table, np.str_("y"), max_depth=np.int64(1), features="day").summary.leaves == 2
    assert gainwood.scan(table, "y", thresholds=days[2:3]).features[0].best.information_gain == 1
    assert gainwood.measure(counts=np.array([2, 1, 1])).entropy == 1.5
    assert gainwood.inequality(values=pd.Series([0, 0, 0, 8, pd.NA])).gini_coefficient == approx(0.75)


def test_a_warning_is_on_the_result_and_raised_at_the_callers_line():
    with pytest.warns(gainwood.GainwoodWarning) as caught:
        tree = gainwood.fit({"x": [1, 1, 2, 2, 3, 3], "y": [1, 1, 2, 2, 3, 3]}, "y")
    raised = [(warning.message.code, warning.message.column, str(warning.message)) for warning in caught]
    assert raised == [(notice.code, notice.column, notice.message) for notice in tree.warnings]
    assert raised[0][:2] == ("numbers_as_classes", "y") and caught[0].filename == __file__


def test_classes_are_kept_up_to_what_the_engine_holds_and_then_refused():
    def table(classes):
        return {"x": np.arange(2 * classes) // 2, "y": np.arange(2 * classes) // 2}

    options = {"task": "classification", "max_depth": 1, "folds": 0}
    root = gainwood.fit(table(2048), "y", **options).nodes()[0]
    assert list(root.counts.values()) == [2] * 2048
    for call in (gainwood.fit, gainwood.scan):
        with pytest.raises(gainwood.GainwoodError, match="2,049 classes") as caught:
            call(table(2049), "y", task="classification")
        assert caught.value.code == "too_many_classes"


@pytest.mark.parametrize("cost, expected", [(2.9, "well"), (3.1, "ill")])
def test_a_costly_class_wins_past_its_odds_and_keeps_its_share(api, cost, expected):
    tree = gainwood.fit(PATIENTS, "y", class_weight={"ill": cost})
    answer = tree.predict([{"x": 1}])
    assert answer.predictions.tolist() == [expected] and answer.probabilities.tolist() == [[0.25, 0.75]]
    file = pd.DataFrame(PATIENTS).to_csv(index=False)
    in_a_form = api.fit(file, target="y", class_weight=json.dumps({"ill": cost}))
    in_json = api.fit(data=PATIENTS, target="y", class_weight={"ill": cost})
    for served in (in_a_form, in_json):
        assert served["parameters"]["class_weight"] == {"ill": cost}
        assert api.predictions(served, [{"x": 1}]) == [expected]


@pytest.mark.parametrize("well, ill", [(False, True), (0, 1), (0.0, 1.0), (np.int64(5), np.int64(7))])
def test_costs_name_classes_of_any_type(well, ill):
    tree = gainwood.fit(PATIENTS | {"y": [well] * 7 + [ill]}, "y", class_weight={ill: 4})
    assert tree.predict({"x": [0, 1]}).predictions.tolist() == [well, ill]


def test_costs_split_as_the_same_row_weights_do():
    table = mixed(0)
    weights = [4 if label == "it's 1" else 1 for label in table["y"]]
    by_cost = gainwood.fit(table, "y", class_weight={"it's 1": 4}, max_depth=3)
    by_weight = gainwood.fit(table | {"w": weights}, "y", weight="w", max_depth=3)
    assert by_cost.predict(table).predictions.tolist() == by_weight.predict(table).predictions.tolist()


def test_scan_and_inspect_answer_as_the_service_does(api):
    table = mixed(0)
    assert gainwood.scan(table, "y").model_dump(mode="json") == api.post("/scan", data=table, target="y")
    assert gainwood.inspect(table).model_dump(mode="json") == api.post("/tables/inspect", data=table)
