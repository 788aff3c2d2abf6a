"""What one press of "Fit" stores, and that the page says so truly whatever happens meanwhile."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.app.web.tables import as_csv, flats
from tests.support.api import ROOMS
from tests.support.tables import noisy_csv
from tests.support.waiting import eventually

SLOW_TO_FIT = noisy_csv(60_000, 12)

LEAVE_DEPOSIT_OUT = 'Leave "deposit" out'


@pytest.fixture
def new_trees(server):
    """The trees stored since the test began, once the server has no work left."""
    before = {tree["id"] for tree in server.get("/trees", limit=1000)["trees"]}

    def find():
        eventually(lambda: server.metric("heavy_requests") == 0)
        return [tree for tree in server.get("/trees", limit=1000)["trees"] if tree["id"] not in before]

    return find


def wait_until(user, condition):
    eventually(lambda: user.page.wait_for_timeout(20) or condition())


def start_slow_fit(user):
    user.upload(SLOW_TO_FIT)
    user.press("Fit")
    expect(user.at("#fit-stage")).to_have_text(re.compile("Waiting|Sorting|Trying|Growing"))


def test_one_upload_gives_the_better_model_and_one_click_the_other(visit, server, new_trees):
    user = visit()
    uploads = []
    user.page.on("request", lambda request: request.url.endswith("/trees") and uploads.append(request))
    user.upload(as_csv(flats()))
    user.fit()
    (card,) = new_trees()
    own, other = card["alternatives"]
    assert len(uploads) == 1 and card["parameters"]["leaf_model"] == "scorecard"
    user.sees(".tiles", f"{card['validation']['r2']:.2f}", f"{round(card['validation']['median_percent_error'], 1):g}%")
    user.sees("#verdict", card["verdict"])
    comparison = f"{other['leaves']} leaves had a mean absolute error of {other['error']:.3g}"
    user.sees("#other-model", comparison, f"{own['error']:.3g}")
    tree = server.get(f"/trees/{user.fit(button='Fit a decision tree instead')['id']}")
    assert tree["parameters"]["leaf_model"] == "constant" and tree["leaves"] == pytest.approx(other["leaves"], rel=0.2)
    expect(user.at(".branch.is-end")).to_have_count(tree["leaves"])


def test_a_tree_is_kept_where_it_does_better(visit, new_trees):
    x = np.random.default_rng(0).integers(0, 20, 600)
    user = visit()
    user.upload(as_csv({"a": x, "y": x // 2 % 2 == 0}))
    user.fit()
    (kept,) = new_trees()
    assert kept["parameters"]["leaf_model"] == "constant"
    user.sees("#other-model", "a scorecard had a Brier score of")


def test_a_size_limit_leaves_pruning_on(visit, new_trees):
    user = visit()
    user.upload(noisy_csv(1500))
    user.unfold("More options")
    user.choose("Kind of model", "constant")
    user.enter("Fewest rows in a leaf", "2")
    user.fit()
    (tree,) = new_trees()
    assert tree["options"]["min_samples_leaf"] == 2 and tree["leaves"] < 20


def test_two_presses_while_the_table_is_read_again_make_one_fit(visit, new_trees):
    user = visit()
    user.upload(ROOMS)
    user.sees("#reading", "13 rows")
    held = []
    user.page.route("**/tables/inspect", lambda route: held.append(route))
    user.choose("Type of floor", "categorical")
    user.press("Fit")
    user.press("Fit")
    wait_until(user, lambda: held)
    held[0].fallback()
    user.sees("#node", "All 13 rows")
    (tree,) = new_trees()
    assert tree["options"]["categorical"] == ["floor"]


def test_cancelling_a_running_fit_stores_nothing(visit, new_trees):
    user = visit()
    start_slow_fit(user)
    user.press("Cancel")
    user.sees("#fit-status", "Nothing was stored")
    assert new_trees() == []


def test_cancelling_while_the_reply_is_late_removes_the_tree(visit, new_trees):
    user = visit()
    user.upload(ROOMS)
    user.sees("#reading", "13 rows")
    user.set_link(latency=3000)
    user.press("Fit")
    wait_until(user, new_trees)
    user.press("Cancel")
    user.set_link()
    user.sees("#fit-status", "Nothing was stored")
    assert new_trees() == []


def test_cancelling_a_slow_upload_stops_it(visit, new_trees):
    user = visit()
    user.upload(SLOW_TO_FIT)
    user.sees("#reading", "60,000 rows")
    user.set_link(uploadThroughput=20_000)  # minutes to go
    user.press("Fit")
    expect(user.at("#fit-status progress")).to_have_attribute("value", re.compile("."))
    user.press("Cancel")
    user.sees("#fit-status", "Nothing was stored")
    assert new_trees() == []


def test_a_lost_reply_is_not_called_nothing(visit):
    user = visit()
    user.upload(ROOMS)
    user.page.route("**/trees", lambda route: route.abort())
    user.press("Fit")
    user.sees("#fit-status", "can't be reached", "may yet appear")


def test_a_fit_is_followed_again_after_a_break_and_a_reload(visit, new_trees):
    user = visit()
    user.upload(as_csv(flats()))
    user.page.route("**/jobs/*", lambda route: route.abort())
    user.press("Fit")
    user.sees("#fit-status", "Trying again")
    user.page.reload()
    user.sees("#fit-status", "Trying again")
    user.page.unroute("**/jobs/*")
    user.sees("#tree-heading", "What predicts rent?")
    assert len(new_trees()) == 1


def test_a_fit_goes_on_when_another_table_is_chosen(visit, new_trees):
    user = visit()
    user.upload(as_csv(flats()))
    user.page.route("**/jobs/*", lambda route: route.abort())
    user.press("Fit")
    user.sees("#fit-status", "Trying again")
    user.upload(ROOMS)
    user.page.unroute("**/jobs/*")
    user.sees("#fit-status", "The model is ready")
    user.sees("#reading", "13 rows")
    user.go("See the model")
    user.sees("#tree-heading", "What predicts rent?")


def test_with_every_column_left_out_there_is_no_fit(visit, new_trees):
    user = visit()
    user.upload(ROOMS)
    for name in ("floor", "size", "autolock"):
        user.choose(f"Role of {name}", "ignore")
    user.unfold("More options")
    user.field("Use columns that look like ids").check()
    user.press("Fit")
    user.sees("#fit-status [role=alert]", "No column is left")
    user.choose("Role of size", "feature")
    expect(user.at("[role=alert]")).to_have_count(0)
    assert new_trees() == []


def test_a_column_that_looks_like_a_row_number_can_be_used(visit):
    user = visit()
    user.upload("day,y\n" + "".join(f"{day},{day > 40}\n" for day in range(70)))
    user.unfold("More options")
    user.choose("Kind of model", "constant")
    user.press("Fit")
    user.fit(button="Use columns that look like ids")
    expect(user.branch(1)).to_contain_text("day <= 40.5")


def test_a_leak_is_left_out_by_its_button_even_after_a_reload(visit, server):
    table = flats()
    table.insert(0, "deposit", 3 * table["rent"])
    user = visit()
    user.upload(as_csv(table))
    user.choose("Role of lift", "ignore")
    user.fit()
    user.page.reload()
    user.sees(".warnings", '"deposit"', "choose the table")
    user.go("Table")
    user.upload(as_csv(table))
    user.sees("#reading", "400 rows")
    user.go("Model")
    tree = server.get(f"/trees/{user.fit(button=LEAVE_DEPOSIT_OUT)['id']}")
    assert set(tree["options"]["ignore"]) == {"lift", "deposit"} and tree["validation"]["r2"] < 0.95


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 3, "seed": 7, "prune": "cv_1se", "min_samples_split": 9},
        {"leaf_model": "linear", "max_terms": 2, "round_thresholds": False},
    ],
)
def test_a_remedy_keeps_options_that_the_page_has_no_control_for(visit, server, options):
    table = flats()
    table.insert(0, "deposit", 3 * table["rent"])
    first = server.fit(as_csv(table), target="rent", **options)
    user = visit()
    user.upload(as_csv(table))
    user.sees("#reading", "400 rows")
    user.page.evaluate("id => { location.hash = `#/trees/${id}` }", first["id"])
    second = server.get(f"/trees/{user.fit(button=LEAVE_DEPOSIT_OUT)['id']}")
    expected = server.fit(as_csv(table), target="rent", ignore="deposit", **options)
    assert (second["parameters"], second["validation"]) == (expected["parameters"], expected["validation"])


def test_where_rows_repeat_a_patient_both_errors_are_shown(visit):
    table = flats(150).assign(patient_id=[f"P{n}" for n in range(150)])
    visits = pd.concat([table] * 3).assign(rent=lambda rows: rows["rent"] + np.arange(450) % 7)
    user = visit()
    user.upload(as_csv(visits))
    user.fit("rent")
    user.sees("#tree-heading", "On new ones", "On known ones")
    user.go("Table")
    user.choose("Role of patient_id", "cluster")
    user.fit()
    user.sees("#tree-heading", "R² on held-out clusters", "each patient_id's rows kept together")


def test_a_column_of_counts_is_read_so_by_its_button(visit):
    cells = [(kind, area, answer) for kind in "abcd" for area in "xyz" for answer in ("no", "yes")]
    counts = [50 + index + 40 * ((kind == "a") == (answer == "yes")) for index, (kind, _, answer) in enumerate(cells)]
    user = visit()
    user.upload(as_csv(pd.DataFrame(cells, columns=["kind", "area", "answer"]).assign(Freq=counts)))
    user.fit("answer")
    user.fit(button='Read "Freq" as counts')
    user.sees("#tree-heading", f"from {sum(counts):,} cases")


def test_a_remedy_changes_one_thing_and_a_second_waits_its_turn(visit, server, new_trees):
    table = flats()
    table["area"] = table["rent"] / table["size"]
    user = visit()
    user.upload(as_csv(table))
    user.fit("rent")
    user.go("Table")
    user.choose("Direction of size", "increasing")
    user.go("Model")
    user.page.route("**/jobs/*", lambda route: route.abort())
    user.press('Leave "area" out')
    user.press('Leave "size" out')
    user.page.unroute("**/jobs/*")
    user.sees("#tree-heading", "without area")
    assert new_trees()[0]["options"].get("increasing", []) == []
    user.go("Table")
    for label, value in {
        "Role of area": "ignore",
        "Role of size": "feature",
        "Direction of size": "increasing",
    }.items():
        expect(user.field(label)).to_have_value(value)


def test_a_second_enter_does_not_cancel_the_fit(visit, new_trees):
    user = visit()
    user.upload(as_csv(flats()))
    user.sees("#reading", "400 rows")
    user.page.route("**/jobs/*", lambda route: route.abort())
    user.at("#table-view .primary").focus()
    user.page.keyboard.press("Enter")
    expect(user.page.get_by_role("progressbar", name="Progress of the fit")).to_be_visible()
    user.page.keyboard.press("Enter")
    user.page.unroute("**/jobs/*")
    user.sees("#tree-heading", "What predicts rent?")
    assert len(new_trees()) == 1


def test_a_click_on_fit_counts_though_leaving_a_field_moves_the_page(visit, server):
    user = visit()
    user.upload(as_csv(flats()))
    user.unfold("More options")
    user.enter("Least amount", "1000000")
    user.press("Fit")
    expect(user.at("#fit-status [role=alert]")).to_be_visible()  # which goes, with its height, once the field is left
    user.field("Least amount").fill("300")
    assert server.get(f"/trees/{user.fit()['id']}")["options"]["target_min"] == 300


def test_a_slow_upload_shows_its_progress_and_ends_in_a_model(visit, new_trees):
    table = noisy_csv(3000)
    user = visit()
    user.upload(table)
    user.sees("#reading", "3,000 rows")
    user.set_link(uploadThroughput=len(table) / 3)
    user.press("Fit")
    user.sees("#fit-stage", "Sending the table")
    expect(user.at("#fit-status progress")).to_have_attribute("value", re.compile(r"0\.\d"))
    user.sees("#tree-heading", "from 3,000 rows")
    assert len(new_trees()) == 1


def test_choices_outlast_a_reload(visit):
    user = visit()
    user.upload(as_csv(flats()), "flats.csv")
    user.choose("Role of lift", "ignore")
    user.page.reload()
    user.sees("#kept", "“flats.csv” are kept")
    user.upload(as_csv(flats()), "flats.csv")
    expect(user.field("Role of lift")).to_have_value("ignore")
    user.upload(as_csv(flats()), "others.csv")
    expect(user.field("Role of lift")).to_have_value("feature")


def test_a_remedy_is_for_the_models_own_table_whatever_is_chosen_since(visit, server):
    user = visit()
    user.upload(as_csv(flats().assign(deposit=lambda rows: 3 * rows["rent"])), "old.csv")
    user.fit("rent")
    user.go("Table")
    user.upload(as_csv(flats(300).assign(deposit=1)), "new.csv")
    user.sees("#reading", "300 rows")
    user.go("Model")
    tree = server.get(f"/trees/{user.fit(button=LEAVE_DEPOSIT_OUT)['id']}")
    assert (tree["name"], tree["rows"]) == ("old", 400)
    user.go("Table")
    expect(user.field("Role of deposit")).to_have_value("feature")


def test_a_mistyped_target_is_left_out_by_its_button(visit):
    table = flats()
    table.loc[7, "rent"] = 750_000
    user = visit()
    user.upload(as_csv(table))
    user.fit()
    user.sees(".warnings", "row 8", "“Greatest amount to learn from”")
    user.fit(button="Leave those rows out")
    user.sees("#tree-heading", "from 399 rows")


def test_repeated_buildings_are_kept_together_unasked(visit):
    random = np.random.default_rng(0)
    building = random.integers(0, 80, 900)
    size = random.integers(20, 60, 900)
    rent = (10 * size + random.normal(1500, 300, 80)[building] + random.normal(0, 20, 900)).round()
    user = visit()
    user.upload(as_csv({"house": [f"H{n}" for n in building], "size": size, "rent": rent}))
    user.fit()
    user.sees(".warnings", "house", "held out whole")
    user.sees("#tree-heading", "R² on held-out clusters")
