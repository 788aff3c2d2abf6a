"""Reading a table, scanning it and measuring its inequality, in a real browser."""

import json
import subprocess

from playwright.sync_api import expect

from tests.support.api import ROOMS

JAPANESE = "地区,家賃,成約\n" + "101,52000,成約\n102,98000,空室\n103,61000,成約\n102,120000,空室\n" * 3


def test_a_dropped_file_is_shown_as_read(visit):
    user = visit()
    carry = "text => { const held = new DataTransfer(); held.items.add(new File([text], 'rooms.csv')); return held }"
    user.page.dispatch_event(".drop", "drop", {"dataTransfer": user.page.evaluate_handle(carry, "Rooms\n" + ROOMS)})
    user.sees("#reading-result", "13 rows and 4 columns", "header on line 2", "was skipped")
    expect(user.at("#preview tbody tr")).to_have_count(13)


def test_the_encoding_and_a_type_are_fixed_where_they_are_shown(visit, server):
    user = visit()
    user.upload(JAPANESE.encode("cp932"), "物件.csv")
    user.sees("#reading-result [role=alert]", "not UTF-8")
    user.field("Encoding").select_option("cp932")
    user.field("Type of 地区").select_option("categorical")
    user.sees("#preview th:first-child", "3 values")
    user.field("Use 家賃").uncheck()
    user.field("Decimal mark").select_option(".")  # which must undo neither
    tree = user.fit()
    user.sees("#node-0", "地区 is not 102")
    assert [feature["name"] for feature in server.get(f"/trees/{tree['id']}")["features"]] == ["地区"]


def test_a_column_that_looks_like_a_row_number_can_be_used(visit):
    user = visit()
    user.upload("day,y\n" + "".join(f"{day},{day > 40}\n" for day in range(70)))
    user.press("Fit")
    user.sees("#fit-result [role=alert]", "Use every ticked column")
    user.at("#fit-form summary").click()
    user.field("Use every ticked column").check()
    user.fit()
    user.sees("#node-0", "day <= 40.5")


def test_a_scan(visit):
    user = visit()
    user.press("Rooms for rent")
    user.press("Scan", "link")
    user.field("Test against chance").check()
    user.press("Scan")
    user.sees("#scan-result .tiles", "size < 27.5", "0.677", "p-value")
    expect(user.at("#scan-result figure").first).to_contain_text("Best: size < 27.5")


def test_lorenz_curves_by_group(visit, server):
    incomes = "region,income\n" + "".join(f"{'north' if n % 3 else 'south'},{n**2 + 50 * (n % 3)}\n" for n in range(60))
    user = visit()
    user.upload(incomes)
    user.press("Inequality", "link")
    user.field("Amounts").select_option("region")
    user.press("Draw")
    user.sees("#inequality-result [role=alert]", "must hold numbers")
    user.field("Amounts").select_option("income")
    user.field("By group").select_option("region")
    user.press("Draw")
    expected = server.post("/inequality/gini", incomes, value="income", group="region")
    user.sees("#inequality-result", *(f"{part['gini_coefficient']:.3f}" for part in (expected, *expected["groups"])))
    expect(user.at(".legend span")).to_have_text(["All rows", "north", "south"])


def test_the_copied_curl_runs_whatever_the_names(visit, tmp_path):
    name, file, target = "it's; $HOME.csv", ROOMS.replace("rented", "@`rented`;'"), "@`rented`;'"
    (tmp_path / name).write_text(file)
    user = visit()
    user.upload(file, name)
    user.fit(target)
    reply = subprocess.check_output(user.curl("#tree-heading"), shell=True, cwd=tmp_path)
    assert (json.loads(reply)["target"], json.loads(reply)["leaves"]) == (target, 4)
