import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from tests.support.api import assert_problem, warnings_of
from tests.support.tables import mixed


def case(api, classes, is_weighted):
    tree, data = api.fit(data=mixed(0, 300, classes), target="y", max_depth=4), mixed(0, 200, classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, 200).tolist() if is_weighted else None
    report = api.ask(tree, "evaluate", data=data | {"w": weights or [1] * 200}, weight="w" if is_weighted else None)
    return report, data["y"], api.ask(tree, "predict", data=data), {"sample_weight": weights}


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
def test_classification_against_scikit_learn(api, classes, is_weighted):
    report, truth, predicted, weights = case(api, classes, is_weighted)
    guess, shares = predicted["predictions"], np.array([list(p.values()) for p in predicted["probabilities"]])
    scores = shares[:, 1] if classes == 2 else shares
    expected = {
        "accuracy": metrics.accuracy_score(truth, guess, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess, **weights),
        "roc_auc": metrics.roc_auc_score(truth, scores, multi_class="ovr", **weights),
        "brier": metrics.brier_score_loss(truth, shares, **weights),
    }
    assert {name: report[name] for name in expected} == approx(expected)
    assert report["confusion"]["counts"] == approx(metrics.confusion_matrix(truth, guess, **weights))
    per_class = [[line[name] for line in report["per_class"]] for name in ("precision", "recall", "f1")]
    assert per_class == approx(np.array(metrics.precision_recall_fscore_support(truth, guess, **weights)[:3]))
    assert report["baseline"]["roc_auc"] == approx(0.5)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_regression_against_scikit_learn(api, is_weighted):
    report, truth, predicted, weights = case(api, 0, is_weighted)
    peers = {"rmse": metrics.root_mean_squared_error, "r2": metrics.r2_score, "mae": metrics.mean_absolute_error}
    assert {name: report[name] for name in peers} == approx(
        {n: peer(truth, predicted["predictions"], **weights) for n, peer in peers.items()}
    )


def test_labels_are_read_by_the_trees_schema(api):
    tree = api.fit("x,y\n1,<=50K\n2,>50K\n", target="y")
    report = api.ask(tree, "evaluate", "x,y\n1,<=50K.\n2,>50k\n2,other\n2,\n")
    assert report["confusion"] == {"labels": ["<=50K", ">50K", "other"], "counts": [[1, 0, 0], [0, 1, 0], [0, 1, 0]]}
    assert report["per_class"][2] == {"label": "other", "precision": None, "recall": 0, "f1": 0, "rows": 1}
    assert {code for code, _ in warnings_of(report)} == {"category_respelled", "unseen_category", "missing_rows"}
    assert_problem(api.send(f"/trees/{tree['id']}/evaluate", "x\n1\n"), 422, "missing_column", '"y"')


def test_positive_applies_to_new_labels(api):
    tree = api.fit("x,stars\n1,3\n2,4\n3,5\n", target="stars", positive=[5])
    assert api.ask(tree, "evaluate", "x,stars\n1,2\n3,5\n3,4\n")["confusion"] == {
        "labels": [False, True],
        "counts": [[1, 1], [0, 1]],
    }


def test_the_share_that_a_cutoff_selects_in_each_group(api):
    tree = api.fit(data={"x": [0] * 4 + [1] * 4, "y": [0, 0, 0, 1, 0, 1, 1, 1]}, target="y", prune="none")
    rows = {"x": [0, 1, 1, 0, 1], "y": [0, 1, 0, 1, 1], "sex": [*"ffmmm"], "n": [3, 1, 1, 1, 2]}
    reply = api.ask(tree, "evaluate", data=rows, group="sex", frequency="n", cutoff=0.75)
    assert reply["selected_share"] == 0.5
    shares = [(group["selected_share"], group["impact_ratio"]) for group in reply["groups"]]
    assert shares == [(0.25, 1 / 3), (0.75, 1)]
    nobody = api.ask(tree, "evaluate", data=rows, group="sex", cutoff=0.9)
    assert [(group["selected_share"], group["impact_ratio"]) for group in nobody["groups"]] == [(0, None)] * 2
    assert api.ask(tree, "evaluate", data=rows)["selected_share"] is None
    amounts = api.fit(data={"x": [0, 1], "y": [0.5, 1.5]}, target="y")
    assert "cutoff" in api.send(f"/trees/{amounts['id']}/evaluate", data=rows, cutoff=0.5).json()["detail"]
