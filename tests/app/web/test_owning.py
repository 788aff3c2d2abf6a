"""An owner's way with a card: its map, changing it, refreshing it, and a lender's scale. By keyboard, on a phone."""

import pandas as pd
from playwright.sync_api import expect

from tests.app.web.tables import as_csv, flats, loans
from tests.support.api import ROOT

PHONE = 380


def by_keyboard(user, control):
    """Presses Enter on a control that makes a new card, and gives that card's id."""
    before = user.page.url
    control.press("Enter")
    user.page.wait_for_url(lambda url: url != before, timeout=120_000)
    new = user.page.url.rpartition("/")[2]
    expect(user.at(f"[data-tree={new}] #what-changed")).to_be_visible()
    assert user.page.evaluate("document.activeElement !== document.body")
    return new


def fits_its_screen(user):
    user.waits()
    return user.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_sales_to_a_map_and_a_card_with_a_factor_dropped_and_one_pinned(visit, server):
    user = visit(width=PHONE)
    user.upload((ROOT / "examples/sales.csv").read_bytes())
    first = user.fit()
    assert set(user.at("#ranking button").all_inner_texts()) == {"place", "area", "type", "sold"}
    assert user.at(".place img").evaluate("map => map.decode().then(() => map.naturalWidth)") > 0
    assert fits_its_screen(user)
    user.at("#ranking").get_by_role("button", name="sold").press("Enter")
    user.page.keyboard.press("Tab")
    user.page.keyboard.press("Enter")
    dropped = by_keyboard(user, user.page.get_by_role("button", name="Drop it"))
    user.sees("#what-changed", "sold was removed")
    assert server.get(f"/trees/{dropped}")["parent_id"] == first["id"]

    user.at("[data-factor=type] .editor summary").press("Enter")
    user.field("detached").fill("+25%")
    assert fits_its_screen(user)
    by_keyboard(user, user.field("detached"))
    user.sees("[data-factor=type]", "pinned", "detached+25%")
    user.enter("Find a category or zone", "carrow")
    expect(user.at(".place th").first).to_contain_text("Carrow")


def test_a_card_is_refreshed_with_a_newer_table(visit, server):
    old = server.fit(as_csv(flats()), target="rent", leaf_model="scorecard", link="log")
    user = visit(address=f"/#/trees/{old['id']}", width=PHONE)
    newer = flats(seed=1).assign(rent=lambda rows: 1.5 * rows.rent)
    user.upload(as_csv(newer), "newer.csv", "Choose a newer table")
    user.sees("#what-changed", "→")
    new = server.get(f"/trees/{user.page.url.rpartition('/')[2]}")
    flat = [{"size": 60, "district": "east", "lift": "no"}]
    assert 1.4 < server.predictions(new, flat)[0] / server.predictions(old, flat)[0] < 1.6


def test_a_row_that_is_far_off_opens_as_a_case(visit):
    table = flats().assign(ref=[f"F{number}" for number in range(400)])
    table.loc[40, ["size", "district", "rent"]] = [113, "centre", 150]
    user = visit(width=PHONE)
    user.upload(as_csv(table))
    user.fit()
    user.go("How good is it?")
    user.sees("#held-out tbody tr:first-child", "F40")
    assert fits_its_screen(user)
    user.page.get_by_role("button", name="Try row 41 as a case").press("Enter")
    expect(user.field("size")).to_have_value("113")
    user.sees(".sum", "district is centre")


def test_a_lenders_scale_gives_whole_points_and_says_what_true_means(visit, server):
    user = visit()
    user.upload(as_csv(loans().replace({"status": {"late": "bad"}})))
    user.unfold("More options")
    user.field("A lender's scale").check()
    user.enter("Points", "500")
    tree = server.get(f"/trees/{user.fit()['id']}")
    assert tree["options"]["scale"]["points"] == 500
    user.sees("#model-tab", "500 points are odds of 50 to 1")
    user.go("Put it to work")
    user.sees("#use-tab", "“true” stands for “status is bad”", "the score in points")


def test_exposure_is_a_role_and_the_arrow_keys_never_reach_the_target(visit, server):
    user = visit()
    user.upload((ROOT / "examples/claims.csv").read_bytes())
    user.choose("Column to predict", "claims")
    for _ in range(10):
        user.field("Role of years").press("ArrowDown")
    expect(user.field("Column to predict")).to_have_value("claims")
    user.choose("Role of years", "exposure")
    user.fit()
    user.sees("#model-tab", "claims per unit of years")


def test_another_table_of_the_same_columns_is_not_taken_for_a_cards_own(visit):
    user = visit()
    user.upload(as_csv(flats()), "mine.csv")
    user.choose("Role of lift", "ignore")
    user.upload(as_csv(flats()), "mine.csv")
    expect(user.field("Role of lift")).to_have_value("ignore")
    user.fit()
    user.page.reload()
    for seed, name, buttons in ((1, "other.csv", 0), (0, "mine.csv", 1)):
        user.go("Table")
        user.upload(as_csv(flats(seed=seed)), name)
        user.sees("#reading", "400 rows")
        user.go("Model")
        user.waits()
        expect(user.at("#other-model button")).to_have_count(buttons)


def test_a_target_with_a_code_for_no_answer_has_a_remedy(visit, server):
    table = flats().astype({"rent": str})
    table.loc[:9, "rent"] = "BLANK"
    user = visit()
    user.upload(as_csv(table))
    user.press("Fit")
    tree = user.fit(button='Take "BLANK" for missing')
    assert server.get(f"/trees/{tree['id']}")["rows"] == 390


def test_a_pasted_table_of_bands_has_a_poverty_line_in_its_unit(visit):
    bands = pd.DataFrame({"income": ["Under $15k", "$15k–$25k", "$25k–$50k", "$50k+"], "households": [10, 20, 40, 30]})
    user = visit(address="/#/inequality", width=PHONE)
    user.unfold("Or paste a table")
    user.field("Its cells").fill(bands.to_csv(sep="\t", index=False))
    user.press("Use this table")
    user.choose("Counts", "households")
    user.press("Draw")
    user.sees("#inequality-result .tiles", " $k")
