"""Fitting a tree and asking it why, in a real browser."""

import re

from playwright.sync_api import expect

from tests.support.api import ROOMS
from tests.support.server import eventually
from tests.support.tables import mixed, noisy_csv


def fit_sample(user, title="Rooms for rent"):
    user.press(title)
    return user.fit()


def test_a_sample_gets_its_scores_and_charts(visit, server):
    user = visit()
    tree = server.get(f"/trees/{fit_sample(user, 'Breast tumours')['id']}")
    accuracy, baseline = (
        f"{scores['accuracy']:.1%}" for scores in (tree["validation"], tree["validation"]["baseline"])
    )
    user.sees("#tree-heading", accuracy, f"against {baseline}")
    user.sees("#sizes", "this tree")
    user.sees("#importance .bars", tree["features"][0]["name"])
    expect(user.at("#node figure")).to_have_count(3)


def test_a_node_shows_its_rule_and_what_came_second(visit):
    user = visit()
    fit_sample(user)
    user.at("#node-1").click()
    user.sees("#node", "7 rows where", "size <= 27.5", "Next it asks whether autolock is 0", "Cuts of size")


def test_pan_zoom_and_depth(visit):
    user = visit()
    fit_sample(user)
    before = user.at("#node-0").bounding_box()
    user.press("Zoom in")
    zoomed = user.at("#node-0").bounding_box()
    user.at("#picture").drag_to(
        user.at("#picture"), source_position={"x": 20, "y": 20}, target_position={"x": 120, "y": 20}
    )
    assert (
        zoomed["width"] > 1.3 * before["width"] and round(user.at("#node-0").bounding_box()["x"] - zoomed["x"]) == 100
    )
    user.field("Depth").select_option("1")
    expect(user.at("#picture .node")).to_have_count(3)


def test_a_prediction_lights_its_path_and_says_what_would_change_it(visit):
    user = visit()
    fit_sample(user)
    user.press("Try a case")
    user.field("size").fill("18")
    user.field("autolock").fill("0")
    user.field("Hold size fixed").check()
    user.press("Predict")
    user.sees("#prediction", "rented is false", "autolock: 0 → 1")
    assert user.ids_of(".node.is-lit") == ["node-0", "node-1", "node-2"]
    user.press("Try it")
    user.sees("#prediction .answer", "rented is true")


def test_a_linked_regression_tree_with_every_type_of_column(visit, server):
    tree = server.fit(data=mixed(0, 400, 0), target="y", categorical=["zone"], max_depth=5, name="Mixed")
    row = {feature["name"]: None for feature in tree["features"]} | {"built": "2024-02-01", "zone": 20, "lift": True}
    user = visit(address=f"/#/trees/{tree['id']}")
    user.sees("#node", "keeps no rows")
    user.press("Try a case")
    user.field("built").fill("2024-02-01")
    user.field("zone").select_option(label="20")
    user.field("lift").select_option(label="true")
    user.press("Predict")
    answer = server.ask(tree, "explain", data=[row])["explanations"][0]
    user.sees("#prediction", answer["text"], "90% prediction interval", "gives")
    expect(user.at(f"#node-{answer['leaf_id']}")).to_have_class(re.compile("is-lit"))


def test_deep_nodes_open_on_a_click_or_a_prediction(visit, server):
    tree = server.fit(noisy_csv(3000), target="x0", prune="none", folds=0)
    user = visit(address=f"/#/trees/{tree['id']}")
    user.sees("#node", "All 3,000 rows")
    user.sees("#picture-result", "Cut at depth")
    user.field("Depth").select_option("1")
    expect(user.at("#picture .node")).to_have_count(3)
    user.at("#node-1").click()
    expect(user.at("#node-2")).to_be_in_viewport()
    user.press("Try a case")
    user.press("Predict")
    (leaf,) = server.ask(tree, "predict", data=[{feature["name"]: None for feature in tree["features"]}])["leaf_ids"]
    expect(user.at(f"#node-{leaf}.is-lit")).to_be_in_viewport()
    assert user.at(f"#node-{leaf}").bounding_box()["width"] > 80


def test_one_outcome_against_the_rest_is_called_by_its_name(visit):
    user = visit()
    user.press("Iris flowers")
    user.at("#fit-form summary").click()
    user.field("Only this outcome").fill("setosa")
    user.fit()
    user.sees("#tree-heading", "whether species is setosa")
    user.sees("#node", "species is not setosa")


def test_downloads(visit, server):
    user = visit()
    tree = fit_sample(user)
    assert user.download("SQL").decode() == server.text(f"/trees/{tree['id']}/sql")
    assert user.download("PNG").startswith(b"\x89PNG") and user.download("Rules").count(b"If ") == 4
    user.upload("floor\n1\n", label="Rows to score")
    user.press("Download predictions")
    user.sees("#scoring [role=alert]", "lacks the column")
    user.upload(ROOMS, label="Rows to score")
    assert user.download("Download predictions").decode().splitlines()[1].endswith('"true",6,0,1')


def test_a_fit_shows_its_progress_and_can_be_cancelled(visit, server):
    user, before = visit(), server.get("/trees")
    user.upload(noisy_csv(150_000, 20))
    user.sees("#reading-result", "150,000 rows")
    user.press("Fit")
    expect(user.at("#fit-stage")).to_have_text(re.compile("Waiting|Reading|Sorting|Trying"))
    user.press("Cancel")
    user.sees("#fit-result", "cancelled")
    eventually(lambda: server.metric("heavy_requests") == 0)
    assert server.get("/trees") == before


def test_stored_trees_are_listed_and_linked(visit, server):
    server.alias("to-let", server.fit(ROOMS, target="rented", name="Listed rooms"))
    user = visit(address="/#/trees")
    user.sees("#stored-result", "to-let")
    user.press("Listed rooms", "link")
    user.sees("#node-0", "size <= 27.5")
    visit(address="/#/trees/gone").sees("#tree-heading [role=alert]", '"gone"')
