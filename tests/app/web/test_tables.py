"""Reading a table, and saying what is known of its columns."""

import io
import json
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.app.web.tables import as_csv, flats, loans
from tests.support.api import ROOMS

JAPANESE = "地区,家賃,成約\n" + "101,52000,成約\n102,98000,空室\n103,61000,成約\n102,120000,空室\n" * 3


def options_of(server, tree):
    return server.get(f"/trees/{tree['id']}")["options"]


def test_a_dropped_file_is_shown_as_read(visit):
    user = visit()
    carry = "text => { const held = new DataTransfer(); held.items.add(new File([text], 'rooms.csv')); return held }"
    user.page.dispatch_event("main", "drop", {"dataTransfer": user.page.evaluate_handle(carry, "Rooms\n" + ROOMS)})
    user.sees("#reading", "13 rows and 4 columns", "header on line 2", "was skipped")
    user.unfold("First rows")
    expect(user.at(".preview tbody tr")).to_have_count(13)


def test_an_error_offers_its_remedy_and_goes_when_put_right(visit, server):
    user = visit()
    user.upload(JAPANESE.encode("cp932"), "物件.csv")
    user.sees("#reading [role=alert]", "not UTF-8", "Set encoding")
    user.press("Read as Japanese (Shift JIS)")
    user.choose("Type of 地区", "categorical")
    expect(user.at("[role=alert]")).to_have_count(0)
    user.choose("Role of 家賃", "ignore")
    user.choose("Decimal mark", ".")  # which must undo neither
    tree = user.fit()
    user.sees("#model-tab .diagram", "地区 is not 102")
    assert [feature["name"] for feature in server.get(f"/trees/{tree['id']}")["features"]] == ["地区"]


def test_advice_leads_to_its_control(visit):
    user = visit()
    user.upload("Rooms\n" + ROOMS)
    user.press("Go to “Header row”")
    expect(user.field("Header row")).to_be_focused()


def test_a_doubtful_date_is_settled_by_a_button(visit):
    user = visit()
    user.upload("day,y\n01/02/2024,a\n03/04/2024,b\n")
    user.sees("#reading", "the day or the month first")
    user.press("Read dates day first")
    user.sees("#columns", "2024-02-01 to 2024-04-03")


def test_types_and_the_target_outlast_a_change_of_header_row(visit):
    user = visit()
    user.upload(ROOMS)
    user.choose("Type of floor", "categorical")
    user.choose("Column to predict", "size")
    user.unfold("Reading options")
    user.enter("Header row", "0")
    user.sees("#columns", "column_1")
    user.enter("Header row", "")
    expect(user.field("Type of floor")).to_have_value("categorical")
    expect(user.field("Column to predict")).to_have_value("size")


def test_sheets_are_chosen_by_name_and_a_header_may_have_a_line_break(visit):
    workbook = io.BytesIO()
    rooms = pd.read_csv(io.StringIO(ROOMS)).rename(columns={"rented": "rented\nor not", "floor": "floor\nnumber"})
    with pd.ExcelWriter(workbook) as writer:
        flats(20).to_excel(writer, sheet_name="Flats", index=False)
        rooms.to_excel(writer, sheet_name="Rooms", index=False)
    user = visit()
    user.upload(workbook.getvalue(), "book.xlsx")
    user.unfold("Reading options")
    expect(user.field("Sheet").locator("option")).to_have_text(["automatic", "Flats", "Rooms"])
    user.press('Read sheet "Rooms"')
    user.sees("#reading", "13 rows")
    user.choose("Role of floor", "ignore")
    user.fit()
    user.sees("#tree-heading", "What predicts rented or not?", "without floor number")


def test_several_texts_can_mean_missing(visit):
    user = visit()
    user.upload("a,b,y\nx,6,1\nBLANK,1,2\nnone given,2,3\n")
    user.unfold("Reading options")
    user.enter("Texts that mean missing", "BLANK, none given")
    user.sees("#columns tbody tr:nth-child(1)", "2 missing")
    user.unfold("Missing codes", "#columns tbody tr:nth-child(2)")
    user.enter("Texts that mean missing in this column", "6")
    user.sees("#columns tbody tr:nth-child(2)", "1 to 2 1 missing")


def test_order_direction_and_costs_reach_the_fit(visit, server):
    user = visit()
    user.upload(as_csv(loans()))
    user.unfold("Order")
    user.press("Move prime up")
    user.press("Move prime up")
    expect(user.at("ol.order li")).to_have_text(["↑↓prime", "↑↓fair", "↑↓poor"])
    user.choose("Direction of grade", "increasing")
    user.choose("Direction of income", "decreasing")
    user.unfold("Cost of a miss")
    user.enter("Missing “late” costs", "8")
    options = options_of(server, user.fit())
    assert options["ordered"] == {"grade": ["prime", "fair", "poor"]} and options["class_weight"] == {"late": 8}
    assert (options["increasing"], options["decreasing"]) == (["grade"], ["income"])


def test_a_role_is_said_once_for_every_view(visit, server):
    user = visit()
    user.upload(as_csv(flats().assign(month=[n // 40 for n in range(400)], w=2)))
    user.choose("Role of w", "weight")
    user.choose("Role of month", "time")
    expect(user.field("Column to predict")).to_have_value("rent")
    options = options_of(server, user.fit())
    assert (options["weight"], options["time"]) == ("w", "month")
    user.sees("#tree-heading", "R² on later rows")
    user.go("Scan")
    user.unfold("More options")
    expect(user.field("Weights")).to_have_value("w")
    user.go("Inequality")
    expect(user.field("Weights")).to_have_value("w")


def test_the_copied_curl_runs_whatever_the_names(visit, tmp_path):
    name = "it's; $HOME.csv"
    target = "@`rented`;'"
    (tmp_path / name).write_text(ROOMS.replace("rented", target))
    user = visit()
    user.upload(ROOMS.replace("rented", target), name)
    user.fit(target)
    user.go("Put it to work")
    reply = json.loads(subprocess.check_output(user.curl("#retraining"), shell=True, cwd=tmp_path))
    assert (reply["target"], reply["leaves"]) == (target, 4)


def test_a_samples_curl_leaves_a_file_of_its_name_alone(visit, tmp_path):
    (tmp_path / "iris.csv").write_text("mine")
    user = visit()
    user.press("Iris flowers")
    reply = json.loads(subprocess.check_output(user.curl("#reading"), shell=True, cwd=tmp_path))
    assert reply["table"]["rows"] == 150 and (tmp_path / "iris.csv").read_text() == "mine"


def test_the_target_comes_back_from_a_role_in_another_view(visit):
    user = visit()
    user.upload(as_csv(flats()))
    user.choose("Column to predict", "district")
    user.go("Inequality")
    user.choose("Household id", "district")
    user.choose("Household id", "")
    user.go("Table")
    expect(user.field("Column to predict")).to_have_value("district")


@pytest.mark.parametrize(
    "typed, codes", [("998,999", "998, 999"), ("1,000", "1,000"), ("1,500, 2,500", "1,500, 2,500")]
)
def test_commas_part_codes_unless_they_mark_thousands(visit, typed, codes):
    user = visit()
    user.upload(ROOMS)
    user.unfold("Reading options")
    user.enter("Texts that mean missing", typed)
    user.sees("#reading .curl", *(f"missing_values={code}" for code in codes.split(", ")))


def test_a_column_that_was_made_a_category_can_be_given_an_order(visit, server):
    user = visit()
    user.upload(ROOMS)
    user.choose("Type of floor", "categorical")
    user.unfold("Order")
    user.press("Reverse")
    assert options_of(server, user.fit())["ordered"] == {"floor": list("654321")}


def test_a_copied_curl_that_fails_says_so(visit, tmp_path):
    user = visit()
    user.upload(ROOMS, "rooms.csv")
    (tmp_path / "rooms.csv").write_text("")
    failed = subprocess.run(user.curl("#reading"), shell=True, cwd=tmp_path, capture_output=True)
    assert failed.returncode == 22 and json.loads(failed.stdout)["status"] == 422
