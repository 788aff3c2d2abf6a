"""A stored tree's life: found, named, watched, shipped and deleted."""

import onnx
from playwright.sync_api import expect

from tests.app.web.tables import as_csv, flats
from tests.support.api import ROOMS


def open_uses(visit, tree):
    return visit(address=f"/#/trees/{tree['id']}/use")


def delete(user, name):
    user.press(f"Delete {name}")
    user.page.get_by_role("button", name="Yes, delete").press("Enter")


def test_fits_of_one_file_are_found_told_apart_and_deleted(visit, server):
    whole = server.fit(ROOMS, target="rented", name="Twin rooms")
    part = server.fit(ROOMS, target="rented", name="Twin rooms", ignore="floor")
    user = visit(address="/#/trees")
    user.enter("Search by name", "twin")
    expect(user.at("#stored tbody tr")).to_have_count(2)
    user.sees("#stored tbody tr:first-child", "without floor")
    delete(user, "Twin rooms")
    expect(user.at("#stored tbody tr")).to_have_count(1)
    assert [tree["id"] for tree in server.get("/trees", name="twin")["trees"]] == [whole["id"]]
    visit(address=f"/#/trees/{part['id']}").sees("#tree-view [role=alert]", part["id"])


def test_older_trees_are_added_in_place(visit, server):
    document = server.get(f"/trees/{server.fit(ROOMS, target='rented', name='Paged')['id']}/export")
    for _ in range(55):
        server.post("/trees/import", **document)
    user = visit(address="/#/trees")
    user.enter("Search by name", "paged")
    user.waits()
    user.press("Show older trees")
    expect(user.at("#stored tbody tr")).to_have_count(56)
    expect(user.at("#stored tbody tr").nth(49)).to_be_in_viewport()


def test_an_alias_is_moved_with_care_and_rolled_back(visit, server):
    old = server.fit(ROOMS, target="rented", name="Old rooms")
    new = server.fit(as_csv(flats()), target="rent", name="New flats")
    server.alias("to-let", old)
    user = open_uses(visit, new)
    user.enter("Alias", "to-let")
    user.press("Point it here")
    user.sees("#alias [role=alert]", "rented")
    assert server.get("/aliases/to-let")["tree_id"] == old["id"]
    user.press("Move it anyway")
    user.sees("#alias", "It answers to “to-let”")

    user.go("Stored trees")
    user.unfold("History", "#aliases li:has-text('to-let')")
    user.sees("#aliases .history", "New flats (now)", "Old rooms")
    user.press("Point back here")
    user.press("Move it anyway")
    user.sees("#stored tr:has-text('Old rooms')", "to-let")
    delete(user, "Old rooms")
    user.sees("#stored [role=alert]", "to-let")


def test_new_rows_are_checked_for_drift_and_scored(visit, server):
    user = open_uses(visit, server.fit(as_csv(flats()), target="rent", leaf_model="linear"))
    user.upload("size\n1\n", label="Choose new rows")
    user.sees("#new-rows [role=alert]", "lacks the column")
    user.upload(as_csv(flats(seed=1)), label="Choose new rows")
    user.sees("#new-rows", "no drift")
    user.upload(as_csv(flats(seed=1).assign(size=lambda rows: rows["size"] * 10.76)), label="Choose new rows")
    user.sees("#new-rows", "has drifted", "in: size")
    user.field("with 90% intervals").check()
    header, *rows = user.download("Download predictions").decode().splitlines()
    assert "interval_low" in header and len(rows) == 400


def test_a_new_category_is_heard_among_many_harmless_warnings(visit, server):
    table = flats().assign(**{f"unused {n}": 1 for n in range(30)})
    user = open_uses(visit, server.fit(as_csv(table), target="rent", max_depth=3))
    user.upload("size,district,lift\n50,harbour,no\n", label="Choose new rows")
    user.download("Download predictions")
    user.sees("#scored .warnings", "harbour")
    expect(user.at("#scored .warnings")).not_to_contain_text("unused")


def test_every_form_can_be_taken_away(visit, server):
    tree = server.fit(ROOMS, target="rented")
    user = open_uses(visit, tree)
    assert user.download("PNG").startswith(b"\x89PNG") and user.download("Rules").count(b"If ") == 4
    assert "prediction" in [output.name for output in onnx.load_from_string(user.download("ONNX")).graph.output]
    user.choose("Database", "sqlite")
    outputs = {"the prediction": {}, "the leaf's number": {"output": "leaf_id"}}
    outputs["the chance of false"] = {"output": "probability", "class": "false"}
    for label, query in outputs.items():
        user.field("Gives").select_option(label=label)
        assert user.download("Download SQL").decode() == server.text(
            f"/trees/{tree['id']}/sql", dialect="sqlite", **query
        )


def test_trees_are_found_by_column_and_two_quick_taps_delete_nothing(visit, server):
    tree = server.fit(ROOMS.replace("floor", "storey"), target="rented", name="Tapped")
    user = visit(address="/#/trees")
    user.enter("Search by name", "STOREY")
    expect(user.at("#stored tbody tr")).to_have_count(1)
    user.press("Delete Tapped")
    user.at(".confirm .danger").dispatch_event("click", {"detail": 2})
    user.press("Keep it")
    assert server.get(f"/trees/{tree['id']}")["name"] == "Tapped"


def test_what_is_said_of_an_alias_is_true_after_a_second_move(visit, server):
    first, second = (server.fit(ROOMS, target="rented", name=name) for name in ("First", "Second"))
    server.alias("moving", first)
    user = open_uses(visit, second)
    user.enter("Alias", "moving")
    user.press("Point it here")
    user.sees("#alias", "now stands for")
    user.go("Stored trees")
    user.unfold("History", "#aliases li:has-text('moving')")
    user.press("Point back here")
    user.sees("#aliases li:has-text('moving') .history", "First (now)")
    user.go("Model")
    expect(user.at("#alias")).not_to_contain_text("“moving”")


def test_new_rows_have_remedies_of_their_own(visit, server):
    user = open_uses(visit, server.fit(as_csv(flats()), target="rent", max_depth=3))
    user.upload("size,district,lift,note\n50,east,no,é\nbig,east,no,\n".encode("cp1252"), label="Choose new rows")
    user.press("Read as Western European")
    user.sees("#new-rows [role=alert]", '"big"')
    for label in ("go on past rows", "with 90% intervals"):
        user.field(label).check()
    header, *rows = user.download("Download predictions").decode().splitlines()
    assert "error" in header and len(rows) == 2
    user.sees("#scored", "rent should lie from interval_low to interval_high")
