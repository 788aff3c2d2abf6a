"""From a listing to a scorecard: its parts, its factors, a case's steps, its errors and its report."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.app.web.tables import as_csv, flats, listing, loans
from tests.support.api import ROOT


def fit_listing(visit, at=None):
    user = visit(at) if at else visit()
    user.upload(as_csv(listing()))
    return user, user.fit()


def test_a_listing_says_before_the_fit_what_will_be_left_out(visit, server):
    user = visit()
    user.upload(as_csv(listing()))
    expect(user.field("Column to predict")).to_have_value("rent")
    user.sees("#left-out", "address, link")
    user.sees("[aria-label='Role of address'] :checked", "only its parts")
    assert [entry["column"] for entry in server.get(f"/trees/{user.fit()['id']}")["excluded"]] == ["address", "link"]


def test_a_part_is_renamed_and_others_dropped(visit, server):
    user = visit()
    user.upload(as_csv(listing()))
    user.unfold("address", "#parts")
    ward = user.at(".parts tr").filter(has_text=re.compile("Ashby")).first
    name = ward.get_by_role("textbox")
    name.fill("size")
    name.blur()
    user.sees("#parts .bad:not(:empty)", "no other column")
    expect(name).not_to_have_value("size")
    name.fill("ward")
    name.blur()
    user.unfold("station", "#parts")
    for box in user.at("[aria-label='Parts of station'] [type=checkbox]").all():
        box.uncheck()
    tree = server.get(f"/trees/{user.fit()['id']}")
    assert "ward" in tree["options"]["parts"] and "station" not in [part["column"] for part in tree["parts"]]
    user.sees("#factors", "Ashby")


def test_a_word_is_given_a_value(visit, server):
    table = flats().astype({"size": str})
    table.loc[:5, "size"] = "tiny"
    user = visit()
    user.upload(as_csv(table))
    user.press("Give a word a value")
    user.page.keyboard.type("tiny")
    user.field("stands for").fill("15")
    user.press("Add")
    user.sees("#columns tbody tr:first-child", "15 to 119", "tiny = 15")
    assert server.get(f"/trees/{user.fit()['id']}")["options"]["recode"] == {"size": {"tiny": 15}}


@pytest.mark.parametrize(
    "table, options",
    [(listing, {"target": "rent"}), (flats, {"target": "rent", "link": "identity"}), (loans, {"target": "status"})],
)
def test_every_effect_is_shown_as_the_cards_text_has_it(visit, server, table, options):
    tree = server.fit(as_csv(table()), leaf_model="scorecard", **options)
    lines = pd.read_csv(io.StringIO(server.text(f"/trees/{tree['id']}/scorecard", format="csv")), dtype=str)
    lines["text"] = lines["text"].str.lstrip("'")
    user = visit(address=f"/#/trees/{tree['id']}")
    factors = lines[lines.kind.isin(["point", "category", "other", "missing"])].groupby("feature")
    expect(user.at(".factor")).to_have_count(len(factors))
    for feature, own in factors:
        shown = user.at(f"[data-factor='{feature}'] .effect").all_inner_texts()
        assert {text.replace("−", "-") for text in shown} == set(own.text)
    expect(user.at(".exceptions strong")).to_have_count(list(lines.kind).count("exception"))


def test_an_exception_names_only_the_tighter_of_two_bounds(visit, server):
    random = np.random.default_rng(0)
    hour, work, heat = (random.integers(0, most, 2000) for most in (24, 2, 30))
    rides = 100 + 80 * work * (hour <= 5) + 2 * heat * (hour > 20) + random.normal(0, 5, 2000)
    table = as_csv({"hour": hour, "work": work, "heat": heat, "rides": rides})
    tree = server.fit(table, target="rides", leaf_model="scorecard", link="identity", folds=0)
    user = visit(address=f"/#/trees/{tree['id']}")
    expect(user.at(".exceptions span")).to_have_text(["If hour <= 5 and work is 1", "If hour > 20"])


def test_bars_are_on_one_scale_and_a_category_can_be_found(visit, server):
    tree = server.fit(as_csv(flats()), target="rent", leaf_model="scorecard", max_exceptions=0)
    user = visit(address=f"/#/trees/{tree['id']}")
    pixels_per_effect = []
    for factor in server.get(f"/trees/{tree['id']}/scorecard")["factors"]:
        bars = user.at(f"[data-factor={factor['feature']}] .track i")
        expect(bars.first).to_be_attached()
        longest = max(bar.bounding_box()["width"] for bar in bars.all())
        pixels_per_effect.append(longest / max(abs(step["effect"]) for step in factor["points"] or factor["tiers"]))
    assert pixels_per_effect == pytest.approx([pixels_per_effect[0]] * 3, rel=0.02)
    user.enter("Find a category", "CENT")
    expect(user.at(".factor th")).to_have_text(["centre"])


def test_a_cases_steps_come_to_the_answer_for_the_raw_row(visit, server):
    user, tree = fit_listing(visit)
    user.go("Try a case")
    (rent,) = server.predictions(tree, listing().head(1).to_dict("records"))
    user.sees(".sum .total", f"{rent:,.4g}")
    start, *_, last, answer = user.at(".sum td:last-child").all_inner_texts()
    percents = [
        float(text.replace("−", "-").rstrip("%")) for text in user.at(".sum td:nth-child(2)").all_inner_texts()[1:-1]
    ]
    assert last == answer
    assert float(start.replace(",", "")) * np.prod(1 + np.array(percents) / 100) == pytest.approx(rent, rel=0.01)


def test_a_word_in_the_text_is_asked_as_yes_or_no_and_pounds_come_first(visit, server):
    tree = server.fit((ROOT / "examples/listings.csv").read_text(), target="rent", leaf_model="scorecard", folds=0)
    user = visit(address=f"/#/trees/{tree['id']}/case")
    expect(user.field("title: has garden").locator("option")).to_have_text(["no", "yes"])
    user.field("title: has garden").select_option(label="yes")
    user.sees(".sum", "title: has garden is yes", "Start£")


def test_points_become_a_chance_and_a_cost_explains_the_answer(visit, server):
    tree = server.fit(as_csv(loans()), target="status", leaf_model="scorecard", class_weight='{"late": 9}')
    (chances,) = server.ask(tree, "predict", data=[{"grade": "poor", "income": 60}])["probabilities"]
    user = visit(address=f"/#/trees/{tree['id']}/case")
    user.field("grade").select_option(label="poor")
    user.enter("income", "60")
    user.sees(".sum .total", f"{chances['late']:.1%}".replace(".0", ""))
    points = float(user.at(".sum td:last-child").all_inner_texts()[-2].split()[0])
    assert 1 / (1 + np.exp(-points / 20)) == pytest.approx(chances["late"], abs=0.001)
    user.sees("#prediction", "points, the prediction is that status is late")
    user.sees("#prediction", "status is late", "costs 9 times as much", "from a chance of 10% up")


def test_the_rows_that_are_furthest_off_and_the_errors_of_each_group(visit, server):
    table = flats()
    table.loc[40, ["size", "district", "rent"]] = [113, "centre", 300]
    user = visit()
    user.upload(as_csv(table))
    tree = user.fit()
    user.go("How good is it?")
    expect(user.at("#held-out circle")).to_have_count(400)
    user.choose("The truth is", "-1")
    user.sees("#held-out tbody tr:first-child", "41300", "113")
    saved = pd.read_csv(io.BytesIO(user.download("Download all rows")))
    same = server.fit(as_csv(table), target="rent", leaf_model="auto", held_out=True)
    assert saved.held_out_prediction.tolist() == pytest.approx(same["held_out_predictions"])
    user.choose("Group by", "district")
    for group in server.ask(tree, "evaluate", as_csv(table), group="district")["groups"]:
        percent = f"{group['median_percent_error']:.1f}%".replace(".0", "")
        user.sees("#by-group", f"{group['label']}{group['rows']}{percent}")


def test_over_postgresql_a_listing_becomes_a_card_with_its_errors_and_report(visit, serve, postgres):
    server = serve(database_url=postgres.new_database())
    user, tree = fit_listing(visit, server)
    user.page.reload()
    user.sees("#factors", "Ashby")
    user.go("How good is it?")
    expect(user.at("#held-out circle")).to_have_count(600)
    user.go("Put it to work")
    assert user.download("Report").decode() == server.text(f"/trees/{tree['id']}/report")
