"""A fitted tree travels between files, processes and the service, and shows itself."""

import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import gainwood
from tests.support.tables import mixed

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

UNSEEN = mixed(1, 40)


def answers(tree, table):
    predicted = tree.predict(table)
    arrays = (predicted.predictions, predicted.leaf_ids, predicted.probabilities)
    sql = tree.sql(dialect="duckdb")
    return [np.asarray(array).tolist() for array in arrays], tree.nodes(), sql, tree.explain(table).explanations


@pytest.fixture
def tree():
    return gainwood.fit(mixed(0), "y", max_leaf_nodes=8)


def test_a_tree_goes_from_the_service_to_a_program_and_back(api, tmp_path):
    path = tmp_path / "tree.json"
    served = api.fit(data=mixed(0), target="y", max_leaf_nodes=12, class_weight={"it's 0": 3})
    path.write_text(api.text(f"/trees/{served['id']}/export"))
    tree = gainwood.load(path)
    assert tree.predict(UNSEEN).predictions.tolist() == api.predictions(served, UNSEEN)
    assert tree.sql(dialect="duckdb") == api.text(f"/trees/{served['id']}/sql", dialect="duckdb")
    assert tree.dot() == api.text(f"/trees/{served['id']}/dot")
    tree.save(path)
    back = api.post("/trees/import", **json.loads(path.read_text()))
    assert api.nodes(back) == api.nodes(served)


def test_a_programs_tree_predicts_in_the_service(api, tree, tmp_path):
    tree.save(tmp_path / "tree.json")
    served = api.post("/trees/import", **json.loads((tmp_path / "tree.json").read_text()))
    assert api.predictions(served, UNSEEN) == tree.predict(UNSEEN).predictions.tolist()


@st.composite
def fits(draw):
    classes = draw(st.sampled_from([0, 2, 3]))
    table = mixed(draw(st.integers(0, 99)), draw(st.sampled_from([6, 20, 60])), classes)
    options = draw(st.sampled_from([{}, {"prune": "cv"}, {"max_leaf_nodes": 4}, {"ccp_alpha": 0.01}]))
    options = options | {"features": ["rooms", "town", "lift", "seen"]}
    if classes:
        costs = [None, "balanced", "balanced", {"it's 0": 1e-60}, {"it's 1": 1e100}]
        options["class_weight"] = draw(st.sampled_from(costs))
    else:
        options["task"] = "regression"
        table["y"] = np.array(table["y"]) * draw(st.sampled_from([1, 1e-90, 1e90]))
    # One weight for each class or sign, so that a whole class can weigh next to nothing.
    groups = np.unique(table["y"] if classes else table["y"] > 0, return_inverse=True)[1]
    weights = draw(st.lists(st.sampled_from([1, 1, 0, 0.3, 1e-60, 1e-20, 1e40]), min_size=3, max_size=3))
    return table | {"w": np.array(weights)[groups]}, options


@pytest.mark.slow
@given(fits())
def test_every_fitted_tree_saves_and_loads(tmp_path, fit):
    table, options = fit
    try:
        tree = gainwood.fit(table, "y", weight="w", **options)
    except gainwood.GainwoodError as error:
        assert error.code != "invalid_document"
        reject()
    tree.save(tmp_path / "tree.json")
    rows = {name: cells[:6] for name, cells in table.items()}
    assert answers(gainwood.load(tmp_path / "tree.json"), rows) == answers(tree, rows)


def test_balanced_classes_of_tiny_weights_save_and_load(tmp_path):
    table = {"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"], "w": [1e-60, 1e-60, 1, 1]}
    gainwood.fit(table, "y", weight="w", class_weight="balanced").save(tmp_path / "tree.json")
    assert gainwood.load(tmp_path / "tree.json").predict(table).predictions.tolist() == table["y"]


def test_a_file_that_is_no_tree_is_refused(tmp_path):
    (tmp_path / "tree.json").write_text("x,y")
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.load(tmp_path / "tree.json")
    assert caught.value.code == "invalid_document"


def test_a_pickled_tree_is_the_same(tree):
    copy = pickle.loads(pickle.dumps(tree))
    assert copy.summary == tree.summary and answers(copy, UNSEEN) == answers(tree, UNSEEN)


def test_a_tree_prints_as_its_rules(tree):
    assert str(tree).splitlines() == repr(tree).splitlines() == [rule.text for rule in tree.rules()]


def test_a_notebook_gets_a_picture_with_names_as_text():
    tree = gainwood.fit({"<b>&": [1, 1, 2, 2], "y": ["a", "a", "b", "b"]}, "y")
    assert "<b>&" in "".join(ElementTree.fromstring(tree._repr_svg_()).itertext())
    assert tree.image("png").startswith(b"\x89PNG")


def test_a_large_tree_is_cut_short_in_a_notebook():
    tree = gainwood.fit({"x": np.arange(128) / 2, "y": np.arange(128)}, "y", prune="none", folds=0)
    assert len(str(tree).splitlines()) == 128 and "more rules" in repr(tree).splitlines()[-1]
    assert 1 < tree._repr_svg_().count('class="node"') <= 63
