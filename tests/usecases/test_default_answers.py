"""With no option set, a row gets the answer that the model's own words promise, and idle cells aren't stored."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gainwood
from app.handlers.plain_rows import predict_plain
from app.limits import RequestLimits
from gainwood.errors import InvalidInput
from gainwood.exports.report import to_report
from gainwood.exports.scorecard import to_card
from gainwood.model.leaves.card_units import PercentUnits
from gainwood.model.words import readable
from gainwood.storage.document import from_document, to_document
from gainwood.usecases.scoring import reasons

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

GARDEN = "title: has garden"


def answers(tree, table):
    return tree.predict(table).predictions.tolist()


def codes(result):
    return {notice.code for notice in result.warnings}


def in_one_row(tree, row):
    """The short way's prediction, or `None` if it leaves the row to the general reader."""
    reply = predict_plain(tree.record, json.dumps({"data": [row]}).encode(), RequestLimits())
    return reply and json.loads(reply[0])["predictions"][0]


@pytest.fixture(scope="module")
def adverts():
    random = np.random.default_rng(0)
    words = random.choice(["Garden", "garden", "yard", "patio"], 400, p=[0.35, 0.05, 0.3, 0.3])
    titles = [f"{random.integers(1, 60)} min to town, {word}" for word in words]
    rent = 1000 * np.where(np.char.lower(words) == "garden", 1.3, 1) * random.lognormal(0, 0.03, 400)
    return pd.DataFrame({"title": titles, "rent": rent})


@pytest.fixture(scope="module")
def card(adverts):
    parts = {GARDEN: {"column": "title", "pattern": r"(?i)\b(garden)\b"}}
    return gainwood.fit(adverts, "rent", leaf_model="scorecard", parts=parts, find_parts=False, features=[GARDEN])


def test_a_found_word_is_true_or_false(adverts):
    found = gainwood.inspect(adverts.assign(title=adverts.title.str.replace(",", " with a")), find_parts=True)
    assert [row["title: has Garden"] for row in found.preview] == adverts.title[:20].str.contains("(?i)garden").tolist()


def test_no_found_part_tells_a_word_s_spellings_apart(adverts):
    titles = adverts.title.str.replace("patio", "yard")
    tree = gainwood.fit({"title": titles, "rent": adverts.rent}, "rent", leaf_model="scorecard")
    got = answers(tree, {"title": [f"5 min to town, {word}" for word in ("garden", "Garden", "GARDEN", "yard")]})
    assert got[0] == got[1] == got[2] == approx(1.3 * got[3], rel=0.02)


def test_a_word_counts_in_any_case_by_either_path(card):
    titles = ["a garden", "GARDEN flat", "ｇａｒｄｅｎ", "gardens", "yard", None]
    got = answers(card, {"title": titles})
    assert got == approx([1300] * 3 + [1000] * 3, rel=0.02) and len(set(got)) == 2
    assert [in_one_row(card, {"title": title}) for title in titles] == got
    assert "yes: +30%   no: 0%" in str(card)
    assert reasons(card.explain([{"title": "GARDEN"}]).explanations[0]) == [f"{GARDEN} is yes: +30%"]


@pytest.mark.parametrize("cells", [[True, False], [1, 0], [1.0, None], ["Yes", "no"], ["TRUE", "0"], ["GARDEN", ""]])
def test_a_word_may_be_sent_as_a_yes_or_a_no(adverts, card, cells):
    # This pattern is no bare word, so its part has a category for each spelling, as format 3 stored found words.
    parts = {GARDEN: {"column": "title", "pattern": "(?i), (garden)"}}
    spelled = gainwood.fit(
        adverts.assign(rent=adverts.rent * adverts.title.str.endswith(" garden").map({True: 2, False: 1})),
        "rent",
        parts=parts,
        features=[GARDEN],
        max_depth=2,
    )
    for tree in (card, spelled):
        sent = tree.predict({GARDEN: cells, "row": [1, 2]})
        assert sent.predictions.tolist() == answers(tree, {"title": ["a, Garden", "a, yard"]})
        assert not sent.warnings


def test_what_is_neither_a_yes_nor_a_no_is_refused(card):
    with pytest.raises(InvalidInput, match="neither a yes nor a no"):
        card.predict({GARDEN: ["maybe"]})


@pytest.mark.parametrize(
    ("bands", "ranks"),
    [
        (["0-2", "3-7", "8-15", "16+"], {0: 0, 2: 0, 2.5: 0, 3: 1, 7: 1, 7.9: 1, 8: 2, 15: 2, 16: 3, 900: 3}),
        (["(0, 5]", "(5, 10]", "(10, 20]"], {5: 0, 5.5: 1, 10: 1, 20: 2}),
        (["Under 10", "10-20", "20-30", "over 30"], {-4: 0, 10: 1, 20: 2, 30: 2, 31: 3}),
        (["0-2 years", "3-9 years", "10+ years"], {9: 1, "9 years": 1, 10: 2}),
        (["20代", "30代", "40代"], {29: 0, 30: 1, "49歳": 2}),
        (["$0k-$25k", "$25k-$50k", "$50k+"], {45: 1, "$45k": 1, 45000: 1, "$45,000": 1, 60000: 2}),
        (["0-9,999", "10,000-49,999", "50,000+"], {9999: 0, 49000: 1, 50000: 2}),
    ],
)
def test_a_number_falls_in_the_band_that_holds_it(bands, ranks):
    table = {"x": bands * 5, "y": list(range(len(bands))) * 5}
    reply = gainwood.fit(table, "y", task="regression", prune="none").predict([{"x": cell} for cell in ranks])
    assert reply.predictions.tolist() == list(ranks.values())
    assert not reply.warnings


def test_a_number_in_no_band_takes_the_nearest():
    tree = gainwood.fit({"x": ["0-9", "10-19", "40+"] * 5, "y": [0, 1, 2] * 5}, "y", task="regression", prune="none")
    reply = tree.predict({"x": [-1, 28, 31]})
    assert reply.predictions.tolist() == [0, 1, 2] and codes(reply) == {"new_band"}
    document = json.loads(to_document(tree.record))
    document["features"][0]["schema"]["ranks_new_bands"] = True
    assert from_document(json.dumps(document).encode()).tree.features == tree.record.tree.features


def test_a_fraction_is_never_taken_for_a_percentage():
    def fitted(rates):
        return gainwood.fit({"rate": [f"{rate}%" for rate in rates], "y": rates}, "y", task="regression", prune="none")

    tree = fitted([0.5, 5, 12, 40])
    for cells in ([0.12], ["0.12"], [0, 0.4], ["40%", "0.12"]):
        with pytest.raises(InvalidInput, match="with its % sign"):
            tree.predict({"rate": cells})
    assert in_one_row(tree, {"rate": 0.12}) is None and in_one_row(tree, {"rate": 12}) == 12
    assert answers(tree, {"rate": ["0.5%"]}) == answers(tree, {"rate": [0]}) == [0.5]
    assert answers(tree, {"rate": [0.5, 12]}) == [0.5, 12]
    assert answers(fitted([0.2, 0.5, 0.9]), {"rate": [0.5]}) == [0.5]


def test_an_unused_column_of_many_categories_is_not_stored():
    age = np.random.default_rng(0).integers(20, 80, 600)
    mail = [None if at % 10 == 0 else f"{'P' if at == 1 else 'p'}{at // 3}@clinic.example" for at in range(600)]
    table = pd.DataFrame({"mail": mail, "ward": list("abc") * 200, "age": age, "y": age * 1.5})
    tree = gainwood.fit(table, "y", max_depth=2)
    assert {each.name: each.categories for each in tree.summary.features} == {
        "age": None,
        "mail": [],
        "ward": list("abc"),
    }
    for text in (tree.summary.model_dump_json(), to_document(tree.record).decode(), to_report(tree.record)):
        assert "@clinic" not in text
    row = {"mail": "new@clinic.example", "ward": "a", "age": 30}
    assert not tree.predict([row]).warnings and [in_one_row(tree, row)] == answers(tree, [row])
    assert not tree.drift(table.assign(mail="x" + table.mail)).drifted
    assert [each.name for each in tree.drift(table.assign(mail=None)).features if each.drifted] == ["mail"]


def test_a_column_that_no_answer_depends_on_gives_no_warning():
    table = {"title": ["1 bed", "2 bed flat"] * 5, "ward": ["east"] * 10, "y": [True, False] * 5}
    tree = gainwood.fit(table, "y", parts={"beds": {"column": "title", "pattern": r"(\d) bed"}}, max_depth=1)
    assert [each.name for each in tree.summary.features if each.tested] == ["beds"]
    rows = {"title": ["1 bed house", "2 bed FLAT"], "ward": ["west", "EAST"]}
    assert not tree.predict(rows).warnings and not tree.explain(rows).warnings


@pytest.mark.parametrize("leaf_model", ["scorecard", "constant"])
def test_reasons_are_on_the_side_of_the_answer(leaf_model):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 4)).round(1)).add_prefix("x")
    tree = gainwood.fit(table.assign(bad=table.sum(axis=1) > random.normal(size=600)), "bad", leaf_model=leaf_model)
    for why in tree.explain(table[:40]).explanations:
        if leaf_model == "constant":
            assert why.reasons is None and reasons(why) and all(": +" in text for text in reasons(why))
            continue
        assert why.reasons == [each for each in why.effects if each.effect and (each.effect > 0) == why.prediction]
        assert reasons(why) == [each.text for each in why.reasons[:3]]


def test_an_amount_has_all_of_its_effects_as_reasons(card):
    (why,) = card.explain([{"title": "yard"}]).explanations
    assert why.reasons == why.effects != []


def test_each_leak_is_named_once():
    random = np.random.default_rng(0)
    size = random.integers(20, 120, 500)
    rent = (size * random.uniform(8, 14, 500)).round()
    table = {"size": size, "per_metre": rent / size, "fee": (0.03 * rent).round(), "rent": rent}
    leaks = [
        notice.message for notice in gainwood.fit(table, "rent", max_depth=3, folds=2).warnings if "leak" in notice.code
    ]
    fee, product, other_side = leaks
    assert '"fee" equals 0.03 times the target, rounded. If "fee" isn' in fee
    assert '"size"' in product and '"per_metre"' in product and "has a part in that too" in other_side


@pytest.mark.parametrize("leaf_model", ["scorecard", "linear"])
@pytest.mark.parametrize("scale", [1e100, 1e-110])
def test_an_extreme_scale_is_named(leaf_model, scale):
    x = np.random.default_rng(0).uniform(1, 9, 60)
    assert "extreme_scale" in codes(gainwood.fit({"x": x * scale, "y": x}, "y", leaf_model=leaf_model))


def test_figures_are_short(card):
    numbers = [float(np.float32(1.8)), 200.467690875, 1234567.891234, 123456789012, 0.000125, 35.681236]
    assert list(map(readable, numbers)) == ["1.8", "200.4677", "1234567.89", "123456789012", "0.000125", "35.681236"]
    assert all(len(word) < 11 for word in str(card).splitlines()[-1].split())
    units = PercentUnits(card.record.tree.family)
    for percent in ("-0.14", "+0.3", "-0.99", "+12", "+250", "-87"):
        assert units.effect_text(float(f"{math.log1p(float(percent) / 100):.4g}")) == f"{percent}%"
    noise = gainwood.fit(
        {"x": [1, 2] * 30, "y": [0, 0, 64_000.5, 64_000.5] * 15}, "y", task="regression", folds=2, max_depth=1
    )
    (message,) = (notice.message for notice in noise.warnings if notice.code == "no_better_than_baseline")
    assert "RMSE is 3" in message and "e+" not in message


def test_an_exception_says_if_it_holds_for_a_missing_number():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 100, (600, 2)), columns=["a", "b"])
    y = 50 * ((table.a > 30) & (table.b > 30)) + random.normal(0, 2, 600)
    tree = gainwood.fit(table.assign(y=y), "y", leaf_model="scorecard")
    exceptions = to_card(tree.record.tree).exceptions
    assert exceptions
    holding = 0
    for row in ({"a": None, "b": 10}, {"a": None, "b": 90}, {"a": 10, "b": None}, {"a": 90, "b": None}):
        path = tree.record.tree.nodes.path(tree.predict([row]).leaf_ids[0])
        for each in exceptions:
            if each.node_id in path and f"{next(name for name in row if row[name] is None)} " in each.text:
                holding += 1
                assert "missing" in each.text
    assert holding
