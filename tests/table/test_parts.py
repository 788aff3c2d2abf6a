"""Parts: the user's own patterns, those that are found, and what a tree does with them later."""

import json
import pickle
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import gainwood
from app.handlers.call import Call
from app.handlers.plain_rows import predict_plain
from app.handlers.predictions import predict_rows
from app.handlers.submission import Submission
from app.limits import RequestLimits
from app.registry.stored import StoredTree
from benchmarks import listings
from tests.support.api import assert_problem

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")

FLATS = listings.draw(600)
PARTS = {"beds": {"column": "title", "pattern": r"(\d+) bedroom"}, "town": {"column": "address", "pattern": ", (.*)"}}


def cells(texts, pattern, **options):
    found = gainwood.inspect({"x": texts}, parts={"part": {"column": "x", "pattern": pattern}}, **options)
    return [row["part"] for row in found.preview]


def found_columns(texts):
    """The cells that each found part has, by Python's own regular expressions."""
    plain = [unicodedata.normalize("NFKC", text) for text in texts]
    parts = gainwood.inspect({"x": texts}, find_parts=True).parts
    return {
        part.name: [(found := re.search(part.pattern, text, re.ASCII)) and found[1].strip() for text in plain]
        for part in parts
    }


@pytest.fixture(scope="module")
def tree():
    return gainwood.fit(FLATS, "rent", parts=PARTS, features=["beds", "town"])


@pytest.mark.parametrize(
    "texts, pattern, expected",
    [
        (["歩８分", "バス", None, "歩12分"], r"歩(\d+)", [8, None, None, 12]),
        (["a (b)", "c (d)"], r"[(](\w)\)", ["b", "d"]),
        (["a (b)", "c (d)"], r"(?:\(|x)(?P<mine>\w)", ["b", "d"]),
        (["ab", "a"], "a(b)?", ["b", None]),
        (["25㎡ flat", "31㎡ flat"], r"(\d+m2)", [25, 31]),
        ([201910, 202001], r"^(\d{4})", [2019, 2020]),
        (["a" * 100_000 + "b"], "^((?:a+)+)$", [None]),
    ],
)
def test_a_part_is_its_group_read_as_any_cell(texts, pattern, expected):
    assert cells(texts, pattern) == expected


def test_a_cell_that_means_missing_has_no_part():
    assert cells(["room 5", "room 999"], r"(\d+)", missing_values=["room 999"]) == [5, None]


@pytest.mark.parametrize(
    "pattern", ["((", "abc", "(a)(b)", r"\(a\)", r"(a)\1", "(?=a)(b)", r"(\C)", "(a)" + "b" * 1000]
)
def test_a_bad_pattern_names_its_part(api, pattern):
    parts = {"beds": {"column": "x", "pattern": pattern}}
    assert_problem(api.send("/tables/inspect", data={"x": ["a"]}, parts=parts), 422, "invalid_option", "beds")


@pytest.mark.parametrize(
    "parts, code",
    [
        ({"area": PARTS["beds"]}, "invalid_option"),
        ({"beds": {"column": "nowhere", "pattern": "(a)"}}, "unknown_column"),
        ({"pounds": {"column": "rent", "pattern": r"(\d+)"}}, "conflicting_options"),
    ],
)
def test_parts_that_cannot_be(parts, code):
    with pytest.raises(gainwood.GainwoodError) as caught:
        gainwood.fit(FLATS, "rent", parts=parts)
    assert caught.value.code == code


def test_a_target_that_is_a_part_is_not_predicted_from_its_own_column():
    tree = gainwood.fit(FLATS, "beds", parts={"beds": PARTS["beds"]}, find_parts=True)
    assert not {"title"} & {*(part.column for part in tree.summary.parts), *(f.name for f in tree.summary.features)}
    assert tree.evaluate(FLATS).accuracy == approx(tree.summary.training.accuracy)


def test_a_prediction_takes_the_column_or_else_the_part(tree):
    raw = {"title": "３ bedroom house", "address": "1 New Street, Carrow"}
    (expected,) = tree.predict([{"beds": 3, "town": "Carrow"}]).predictions
    both = tree.predict([raw | {"beds": 1}])
    assert tree.predict([raw]).predictions[0] == both.predictions[0] == expected
    assert [notice.code for notice in both.warnings] == ["part_replaced"]
    with pytest.raises(gainwood.GainwoodError, match='"title", or its part "beds"'):
        tree.predict([{"address": "1 New Street, Carrow"}])
    with pytest.raises(gainwood.GainwoodError, match="Row 2 lacks"):
        tree.predict([raw, {"address": "1 New Street, Carrow"}])


def test_parts_are_stored(tree, api, tmp_path):
    tree.save(tmp_path / "tree.json")
    document = json.loads((tmp_path / "tree.json").read_bytes())
    expected = tree.predict(FLATS).predictions.tolist()
    assert pickle.loads(pickle.dumps(tree)).predict(FLATS).predictions.tolist() == expected
    assert api.predictions(api.post("/trees/import", **document), FLATS.to_dict("list")) == expected
    document["features"][0]["schema"]["pattern"] = "(("
    assert_problem(api.send("/trees/import", **document), 422, "invalid_document", "pattern")


def test_a_scored_file_holds_only_the_columns_that_were_sent(api):
    tree = api.fit(FLATS.to_csv(index=False), target="rent", parts=json.dumps(PARTS), max_depth=2)
    reply = api.send(f"/trees/{tree['id']}/predict", FLATS[:2].to_csv(index=False), headers={"accept": "text/csv"})
    assert (
        reply.content.decode("utf-8-sig").splitlines()[0].replace('"', "")
        == "title,address,area,rent,prediction,leaf_id"
    )


def test_a_scan_of_a_tree_takes_the_fits_options_again(tree):
    scanned = gainwood.scan(FLATS, tree_id=tree, parts=PARTS)
    assert {part.name for part in scanned.parts} == {feature.name for feature in scanned.features} == set(PARTS)


TITLES = st.builds(
    "{}{} bedroom{}".format,
    st.sampled_from(["", " ", "é", "x"]),
    st.sampled_from(["2", "３", "02", "", "9" * 20, "-1"]),
    st.sampled_from(["", " ", ", 4 bedroom"]),
)
ADDRESSES = st.sampled_from(
    ["1 Road, Carrow", "1 Road,  Carrow ", "1 Road, carrow", "Carrow", "x, ", "x, Ely", "", None, 3]
)


@given(st.lists(st.fixed_dictionaries({"title": TITLES | st.none(), "address": ADDRESSES}), min_size=1, max_size=2))
def test_the_short_way_agrees_with_the_general_reader(tree, rows):
    body = json.dumps({"data": rows}).encode()
    if short := predict_plain(tree.record, body, RequestLimits()):
        assert short == predict_rows(Call(Submission(body), StoredTree(tree.record, "", 0), RequestLimits()))


def test_raw_rows_do_take_the_short_way(tree):
    row = {"title": "２ bedroom flat", "address": "1 Road, Carrow"}
    reply, *_ = predict_plain(tree.record, json.dumps({"data": [row]}).encode(), RequestLimits())
    assert json.loads(reply)["predictions"] == tree.predict([row]).predictions.tolist()


PLACES = ["港北", "青葉", "鶴見", "金沢", "戸塚", "神奈川", "保土谷", "旭"]
WORDS = ["Ashby", "Carrow", "Dunmere", "Fenwick", "Garside", "Lowther", "Zagreb", "Évora"]


@pytest.mark.parametrize(
    "form, fact",
    [
        ("京急本線/{place}駅 歩{n}分", "{n}"),
        ("京急本線/{place}駅 歩{n}分", "{place}駅"),
        ("神奈川県横浜市{place}区本町{n}", "{place}区"),
        ("{m} Oak Ave, {word}, CA 9{m:04}", "{word}"),
        ("{m} Oak Ave, Ely, CA 900{n:02}", "{n}"),
        ("{k} BHK Flat for Sale in {word} Surat", "{word}"),
        ("flat {k} min to station {n} m²", "{n}"),
        ("फ्लैट {m} वर्ग फुट, मंज़िल {k}", "{k}"),
        ("{k}-Zimmer-Wohnung in {word} mit {m} m²", "{k}"),
        ("Piso en {word} con {n} fotos y {k} baños", "{word}"),
        ("Квартира, {k} комнаты, этаж {n}", "{n}"),
        ("Lot {m} {extra}near {word}", "{flag}"),
    ],
)
def test_facts_are_found_in_any_language(form, fact):
    random = np.random.default_rng(0)
    rows = [
        {"place": random.choice(PLACES), "word": random.choice(WORDS), "extra": "furnished " * (at % 3 == 0)}
        | {"n": random.integers(1, 30), "m": random.integers(1, 9999), "k": random.integers(1, 6)}
        for at in range(400)
    ]
    expected = [fact.format(**row, flag=row["extra"].strip()) for row in rows]
    columns = found_columns([form.format(**row) for row in rows]).values()
    # The fact is found if some part groups the rows just as it does.
    assert any(
        len(set(column)) == len(set(zip(column, expected, strict=True))) == len(set(expected)) for column in columns
    )


def test_a_found_part_has_a_name_that_a_person_would_understand():
    assert "x: 歩…分" in found_columns([f"{place}駅 歩{walk}分" for place in PLACES for walk in range(1, 9)])


def test_one_name_is_found_once():
    lines = [
        "東横線",
        "京急本線",
        "相鉄線",
        "南武線",
        "根岸線",
        "横浜線",
        "田園都市線",
        "湘南新宿線",
        "ブルーライン",
        "シーサイドライン",
    ]
    texts = [f"{lines[at % 10]}/{PLACES[at % 7]}駅 歩{1 + at % 11}分" for at in range(400)]
    assert sum("東横線" in column for column in found_columns(texts).values()) == 1


def test_a_found_number_with_leading_zeros_is_an_amount():
    floors = ["03", "0", "00", "0.5", "007", "10", "100", "12"]
    found = gainwood.inspect({"x": [f"Flat on floor {floor}" for floor in floors * 5]}, find_parts=True)
    (part,) = found.parts
    assert [row[part.name] for row in found.preview[:5]] == [3, 0, 0, 0.5, 7]


def test_a_postcode_with_leading_zeros_is_no_amount():
    texts = [f"{WORDS[at % 8]}, MA 0{2100 + at % 57}" for at in range(400)]
    found = gainwood.inspect({"x": texts}, find_parts=True)
    assert found.parts and all(isinstance(found.preview[0][part.name], str | None) for part in found.parts)


def test_a_piece_that_holds_a_quantity_is_no_name():
    columns = found_columns(FLATS.title)
    assert {"x: … bedroom", "x: has house", "x: has garden"} <= columns.keys()
    assert not any("2 bedroom house with garden" in column for column in columns.values())


@pytest.mark.parametrize("values", [range(-40, 40, 2), range(10_000, 90_000, 2_000)])
def test_a_quantity_keeps_its_sign_and_all_its_digits(values):
    column = found_columns([f"bay {at % 3}, {value} units" for at, value in enumerate(values)])["x: … units"]
    assert list(map(int, column)) == list(values)


@pytest.mark.parametrize(
    "form",
    [
        "/en/flat/{at}?pn={page}",
        "photo{page}-{page}x.jpg",
        "AB-{at}K",
        "{page} {word} Road",
        "{at} {word} Road{flat}",
        "{word} {other} ESTATE",
    ],
)
def test_links_ids_house_numbers_and_pieces_of_names_are_no_parts(form):
    rows = [{"at": at, "page": at // 9, "word": WORDS[at % 8], "other": WORDS[at % 7]} for at in range(400)]
    flats = [f" Apt {at % 11}" * (at % 3 == 0) for at in range(400)]
    assert found_columns([form.format(**row, flat=flat) for row, flat in zip(rows, flats, strict=True)]) == {}


@pytest.mark.parametrize("word, longer", [("дом", "рядом"), ("caf", "café"), ("कमर", "कमरा")])
def test_a_word_is_found_only_whole(word, longer):
    texts = [f"{(word, longer, 'other')[at % 3]} {at} min" for at in range(90)]
    assert found_columns(texts)[f"x: has {word}"] == [word, None, None] * 30


def test_a_rare_item_of_a_list_is_found_whole():
    items = np.array([*(f"{word} {kind}" for word in WORDS for kind in ("View", "Room")), "Pool Table", "Pool"])
    has = np.random.default_rng(0).random((600, 18)) < [0.3] * 17 + [0.05]
    found = gainwood.inspect({"x": [", ".join(items[row]) for row in has]}, find_parts=True).parts
    assert {part.name for part in found} == {f"x: has {item}" for item in items}
    assert all(part.finds_a_word for part in found)


def test_a_word_of_a_town_is_no_flag():
    towns = [*WORDS, "Metro North", "Metro South"]
    assert [*found_columns([f"{at} long road, {towns[at % 10]}" for at in range(300)])] == [
        "x: name after the last comma"
    ]


@pytest.mark.parametrize("find_parts", [True, False])
@pytest.mark.parametrize("form, scale", [("only £{:,.0f}", 1), ("{:.1f}k", 1000), ("{:.2f}万", 10_000)])
def test_a_number_that_restates_the_target_is_not_learned_from(form, scale, find_parts):
    random = np.random.default_rng(0)
    beds = random.integers(1, 5, 400)
    rent = 100 * np.rint(10 * beds * random.lognormal(0, 0.2, 400))
    titles = [f"{beds[at]} bed flat" + f", {form.format(rent[at] / scale)}" * (at % 3 == 0) for at in range(400)]
    scanned = gainwood.scan({"title": titles, "floor": beds % 2, "rent": rent}, "rent", find_parts=find_parts)
    from_title = {feature.name for feature in scanned.features} - {"floor", "title: has only"}
    assert from_title == ({"title: … bed"} if find_parts else set())
    assert [notice.column for notice in scanned.warnings if notice.code == "possible_leak"] == ["title"]


def test_a_number_that_only_goes_with_the_target_is_kept():
    area = np.arange(400) % 90 + 20
    rent = 10 * area * np.random.default_rng(0).lognormal(0, 0.05, 400)
    scanned = gainwood.scan({"x": [f"flat of {each} m2, new" for each in area], "rent": rent}, "rent", find_parts=True)
    assert [feature.name for feature in scanned.features] == ["x: of … m2"]


def test_a_tree_keeps_only_the_parts_that_it_uses_and_they_can_be_sent_back():
    tree = gainwood.fit(FLATS, "rent", find_parts=True, max_leaf_nodes=12)
    tested = {feature.name for feature in tree.summary.features if feature.tested}
    assert tree.summary.parts and {part.name for part in tree.summary.parts} <= tested
    named = {part.name: {"column": part.column, "pattern": part.pattern} for part in tree.summary.parts}
    again = gainwood.fit(FLATS, "rent", parts=named, find_parts=False, max_leaf_nodes=12)
    assert str(again) == str(tree)


@pytest.mark.parametrize("leaf_model", ["constant", "linear"])
def test_found_parts_raise_the_score_in_any_order_of_rows(leaf_model):
    tree = gainwood.fit(FLATS, "rent", find_parts=True, leaf_model=leaf_model)
    assert tree.summary.validation.r2 > gainwood.fit(FLATS, "rent", leaf_model=leaf_model).summary.validation.r2 + 0.2
    assert tree.evaluate(listings.draw(600, seed=1)).r2 == approx(tree.summary.validation.r2, abs=0.05)
    assert str(gainwood.fit(FLATS[::-1], "rent", find_parts=True, leaf_model=leaf_model)) == str(tree)


def test_parts_of_noise_earn_no_score():
    noise = FLATS.assign(rent=np.random.default_rng(1).normal(size=len(FLATS)))
    assert gainwood.fit(noise, "rent", find_parts=True).summary.validation.r2 < 0.02


def test_no_part_is_found_in_the_target_or_an_ignored_column():
    scanned = gainwood.scan(FLATS.assign(town=FLATS.address), "title", find_parts=True, ignore="address")
    assert {part.column for part in scanned.parts} == {"town"}


def test_ordinary_categories_have_no_parts():
    table = pd.DataFrame({"job": np.resize(["blue collar", "white collar", "self employed"], 300)})
    assert gainwood.inspect(table, find_parts=True).parts == []
