"""Scans and inequality."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.app.web.tables import DEATHS_BY_AGE, as_csv, flats

INCOMES = as_csv(
    {
        "region": [f"region {n % 9}" for n in range(180)],
        "household": [n // 2 for n in range(180)],
        "income": [(n // 2) ** 2 + 1 for n in range(180)],
        "w": [1 + n % 4 for n in range(180)],
    }
)


def open_scan(visit, content):
    user = visit()
    user.upload(content)
    user.sees("#reading", "read as")
    user.go("Scan")
    return user


def test_the_age_at_which_risk_changes_in_a_published_table(visit):
    user = open_scan(visit, DEATHS_BY_AGE)
    user.choose("Column to cut", "age_group")
    user.field("Test against chance").check()
    user.press("Scan")
    user.press('Count "death" out of "tested_positive"')
    user.sees("#scan-result .tiles", "informationage_group under 70", "Gini impurityage_group under 80", "≤ 0.001")
    expect(user.at("#scan-result .legend span")).to_have_text(["Information", "Gini impurity"])
    user.sees("#scan-result", "70 and over: 27,000 cases", "8.1% (2,190)")
    user.sees(".bands", "70 to under 80", "4.5%")


def test_ages_in_decades_are_cut_at_a_decade_unless_the_user_chooses(visit):
    rows = "".join(
        f"{age},{deaths},10000\n" for age, deaths in zip(range(40, 90, 10), (1, 2, 3, 400, 500), strict=True)
    )
    user = open_scan(visit, "age,deaths,cases\n" + rows)
    user.choose("Outcome", "deaths")
    user.choose("Out of", "cases")
    user.press("Scan")
    user.sees("#scan-result .tiles", "age under 70")
    user.sees(".bands", "70 to under 80")
    user.unfold("More options")
    user.enter("Your own cuts", "55, 62")
    user.press("Scan")
    user.sees("#scan-result .tiles", "age under 62")


def test_the_p_value_allows_for_picking_the_best_column(visit, server):
    noise = np.random.default_rng(3).normal(size=(200, 31)).round(3)
    table = as_csv({f"x{k}": noise[:, k] for k in range(30)} | {"y": noise[:, 30] > 0})
    best = server.post("/scan", table, target="y", resamples=999)["features"][0]["best"]
    assert best["p_value"] < 0.05 < best["p_value_adjusted"]
    user = open_scan(visit, table)
    user.field("Test against chance").check()
    user.press("Scan")
    user.sees("#scan-result .tiles", f"p-value{best['p_value_adjusted']:.2g}", "any of these 30 columns")


def test_a_rare_weighted_outcome_is_counted_and_not_shown_as_none(visit):
    user = open_scan(visit, "age,people,died\n20,140442,no\n20,14,yes\n80,9000,no\n80,1000,yes\n")
    user.unfold("More options")
    user.choose("Weights", "people")
    user.press("Scan")
    user.sees("#scan-result", "2 rows, weighing 140,456", "0.01% (14)")


def test_any_ranked_column_can_be_looked_at(visit):
    user = open_scan(visit, as_csv(flats()))
    user.press("Scan")
    user.sees("#scan-result", "Cuts of size", "Fall in variance")
    user.at("#scan-result .bars button").filter(has_text="district").click()
    user.sees("#scan-result", "Cuts of district", "The best bands of district")


def test_inequality_by_household_says_how_it_was_measured_and_when_it_is_stale(visit, server):
    user = visit()
    user.upload(INCOMES)
    user.go("Inequality")
    user.choose("Amounts", "region")
    user.press("Draw")
    user.sees("#inequality-result [role=alert]", "must hold numbers")
    user.choose("Amounts", "income")
    expect(user.at("[role=alert]")).to_have_count(0)
    user.press("Draw")
    user.sees("#inequality-result", "not weighted")

    user.choose("Weights", "w")
    user.sees("#inequality-result", "Out of date")
    user.choose("Weights", "")
    expect(user.at(".out-of-date")).to_have_count(0)

    user.choose("Weights", "w")
    user.choose("Household id", "household")
    user.press("Draw")
    interval = server.post("/inequality/gini", INCOMES, value="income", weight="w", cluster="household")["interval"]
    user.sees("#inequality-result", "weighted by w", f"{interval['low']:.3f} to {interval['high']:.3f}")


def test_every_groups_curve_can_be_drawn(visit, server):
    user = visit()
    user.upload(INCOMES)
    user.go("Inequality")
    user.choose("By group", "region")
    user.press("Draw")
    expected = server.post("/inequality/gini", INCOMES, value="income", group="region")
    user.sees(".groups", *(f"{group['gini_coefficient']:.3f}" for group in expected["groups"]))
    for box in user.at(".groups input").all():
        box.check()
    expect(user.at(".legend span")).to_have_text(["All rows", *(f"region {n}" for n in range(9))])


def test_cuts_of_times_and_dates_are_written_as_such(visit):
    days = [f"{2020 + n // 12}-{n % 12 + 1:02}-15" for n in range(36)]
    user = open_scan(
        visit, as_csv({"day": days, "at": [f"{6 + n // 3}:00" for n in range(36)], "y": [n >= 18 for n in range(36)]})
    )
    for column, cut, tick in (("at", "at under 12:00:00", "10:00:00"), ("day", "day before 2021-07-15", "2022-01-01")):
        user.choose("Column to cut", column)
        user.press("Scan")
        user.sees("#scan-result .tiles", cut)
        user.sees("#scan-result figure", tick)


def test_a_published_table_of_bands_gives_an_estimate_bounds_and_poverty(visit, server):
    table = "income,households\nUnder 10,120\n10 to 20,300\n20 to 40,380\n40 to 80,160\n80 and over,40\n"
    user = visit()
    user.upload(table)
    user.go("Inequality")
    expect(user.field("Amounts")).to_have_value("income")
    user.press("Draw")
    user.sees("#inequality-result [role=alert]", "Under “Counts”")
    user.choose("Counts", "households")
    user.unfold("More options")
    user.enter("Mean of all", "31")
    user.enter("Poverty line", "15")
    user.press("Draw")
    expected = server.post("/inequality/gini", table, value="income", frequency="households", mean=31, poverty_line=15)
    low, high = expected["gini_bounds"].values()
    figures = (f"estimated{expected['gini_coefficient']:.3f}", f"{low:.3f} to {high:.3f}")
    user.sees("#inequality-result .tiles", *figures, f"line{expected['poverty']['rate']:.1%}".replace(".0", ""))


def test_cuts_need_no_spaces_and_a_table_of_counts_speaks_of_cases(visit):
    user = open_scan(visit, "size,cases,dead\n" + "".join(f"{size},100,{size // 10}\n" for size in range(10, 300, 20)))
    user.choose("Out of", "cases")
    user.unfold("More options")
    user.enter("Your own cuts", "50,100,200")
    user.press("Scan")
    user.sees("#scan-result figure", "Cases with size under")
    assert re.findall(r"thresholds=(\d+)", user.curl("#scan-result")) == ["50", "100", "200"]
    expect(user.at("#scan-result .pair")).not_to_contain_text("rows", ignore_case=True)


def test_a_pure_band_has_its_remedy_and_many_categories_are_folded_away(visit):
    towns = [f"town {n}" for n in range(80)] * 5
    user = open_scan(visit, as_csv({"town": towns, "y": [int(town[5:]) < 30 for town in towns]}))
    user.press("Scan")
    user.press("Add half a case to each class of each band")
    user.sees("#scan-result", "Information value")
    assert len(user.at(".bands").inner_text()) < 300
