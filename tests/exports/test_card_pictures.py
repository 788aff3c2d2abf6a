"""A scorecard's picture, read back from its SVG and set against the card's own figures."""

import math
import re
import xml.etree.ElementTree as ET
from copy import copy
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import gainwood
from gainwood.exports import card_charts
from gainwood.exports.canvas import Font
from gainwood.exports.card_picture import card_dot
from gainwood.exports.image import render
from gainwood.model.card import CardException
from gainwood.model.factors import Point
from gainwood.model.words import category_text

SVG = "{http://www.w3.org/2000/svg}"
ROWS = 600

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def flats(names=("area", "town"), towns=("north", "east", "south")):
    """Amounts that rise with the first column, differ by the second, and jump where both are high."""
    random = np.random.default_rng(0)
    area = random.uniform(20, 120, ROWS).round()
    town = random.integers(len(towns), size=ROWS)
    rent = 500 + 8 * area + 150 * (town % 7) + 300 * (area > 70) * (town == 2) + random.normal(0, 15, ROWS)
    return {names[0]: area.tolist(), names[1]: [towns[at] for at in town], "rent": rent.round().tolist()}


def fit(data, **options):
    return gainwood.fit(data, target="rent", leaf_model="scorecard", **options)


@pytest.fixture(scope="module", params=["identity", "log", "logit"])
def tree(request):
    data = flats()
    if request.param != "logit":
        return fit(data, link=request.param)
    noise = np.random.default_rng(1).normal(0, 250, ROWS)
    return fit(data | {"rent": np.where(data["rent"] + noise > 1250, "high", "low").tolist()})


@pytest.fixture(scope="module")
def with_exceptions():
    tree = fit(flats(), link="identity")
    assert tree.scorecard().exceptions
    return tree


def picture(tree, **options):
    return ET.fromstring(tree.image(**options))


def texts(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def squeezed(text):
    return re.sub(r"\s", "", text)


def assert_tidy(svg):
    """Every text lies within the page, and none runs into another."""
    boxes = []
    for text in svg.iter(f"{SVG}text"):
        size = float(text.get("font-size"))
        width = 0.9 * Font(size).width(text.text)
        left = float(text.get("x")) - width * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor")]
        boxes.append((left, left + width, float(text.get("y")) - 0.7 * size, float(text.get("y")), text.text))
    assert all(left > -5 and right < 785 for left, right, *_ in boxes)
    for a, b in combinations(boxes, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2], (a, b)


def test_it_has_the_base_and_every_figure_of_the_printed_card(tree):
    svg = picture(tree)
    drawn = texts(svg)
    assert str(tree).startswith(drawn[0])
    assert {factor.feature for factor in tree.scorecard().factors} <= set(drawn)
    assert set(re.findall(r"(?<= )[+-][\d,.]*\d%?", str(tree).split("\n\n")[1])) <= set(drawn)
    assert_tidy(svg)


def test_curves_and_bars_are_drawn_to_one_scale(tree):
    factors = {factor.feature: factor for factor in tree.scorecard().factors}
    values, effects = np.array([(point.value, point.effect) for point in factors["area"].points]).T
    svg = picture(tree)
    dots = [each for each in svg.iter(f"{SVG}ellipse") if each.get("rx") == "2.6"]
    x, y = np.array([(float(dot.get("cx")), float(dot.get("cy"))) for dot in dots]).T
    assert (x - x[0]) / np.ptp(x) == pytest.approx((values - values[0]) / np.ptp(values), abs=0.005)
    slope, zero = np.polyfit(effects, y, 1)
    assert slope < 0 and y == pytest.approx(zero + slope * effects, abs=0.15)

    heights = []
    for bar in svg.iter(f"{SVG}polygon"):
        corners = np.array([corner.split(",") for corner in bar.get("points").split()], dtype=float)
        if bar.get("fill") in ("#0072b2", "#d55e00") and abs(corners[:, 1] - zero).min() < 0.2:
            heights.append(corners[:, 1].max() + corners[:, 1].min() - 2 * zero)
    tiers = [tier.effect for tier in factors["town"].tiers if abs(slope * tier.effect) > 2]
    assert tiers and all(any(abs(height - slope * effect) < 0.6 for height in heights) for effect in tiers)


def test_ticks_say_where_they_are(tree):
    link = tree.scorecard().link
    ticks = card_charts.scale(tree.record.tree.leaf_model).ticks
    assert 3 <= len(ticks) <= 8 and 0 in [tick.effect for tick in ticks]
    for effect, text in ticks:
        in_units = {"identity": effect, "log": 100 * math.expm1(effect), "logit": 20 * effect}[link]
        assert float(text.strip("%").replace(",", "")) == pytest.approx(in_units)


def test_only_two_classes_get_a_ruler_of_chances(tree):
    drawn = texts(picture(tree))
    if tree.scorecard().link == "logit":
        ruler = drawn[drawn.index("Points") :]
        assert ruler[ruler.index("20") + 1] == "73.1%"  # 1 / (1 + 1 / e)
    else:
        assert "Points" not in drawn and any("held within" in text for text in drawn)


def test_each_exception_is_drawn_with_its_effect(with_exceptions):
    svg = picture(with_exceptions)
    words = with_exceptions.record.tree.leaf_model.words
    for exception in with_exceptions.record.tree.scorecard.exceptions:
        assert svg.find(f".//*[@id='node-{exception.node}']") is not None
        assert squeezed(words.exception_effect(exception)) in squeezed("".join(texts(svg)))


@pytest.mark.parametrize("size", [100, 100_000], ids=["small", "dwarfing the factors"])
def test_exceptions_are_bars_and_ramps_on_the_charts_scale(with_exceptions, size):
    leaves = copy(with_exceptions.record.tree.leaf_model)
    area = next(factor for factor in leaves.card.factors if factor.points)
    line = CardException(1, 0.0, area.feature, (Point(30, -size), Point(90, 3 * size)))
    leaves.card = replace(leaves.card, exceptions=(CardException(1, 2 * size), line))
    svg = ET.fromstring(render(card_dot(leaves, card_charts.branches(leaves), (), ""), "svg"))
    assert_tidy(svg)

    heights = [float(dot.get("cy")) for dot in svg.iter(f"{SVG}ellipse") if dot.get("rx") == "2.6"]
    shapes = [each for each in svg.iter(f"{SVG}polygon") if each.get("fill") in ("#0072b2", "#d55e00")][-3:]
    assert [shape.get("fill") for shape in shapes] == ["#d55e00", "#0072b2", "#d55e00"]
    across = [[float(corner.split(",")[0]) for corner in shape.get("points").split()] for shape in shapes]
    lengths = np.array([each[1] - each[0] for each in across])
    assert lengths == pytest.approx(lengths[0] * np.array([1, -0.5, 1.5]), abs=0.3)
    rise = np.ptp([point.effect for point in area.points])
    assert np.ptp(heights) == pytest.approx(rise * lengths[0] / (2 * size), rel=0.01, abs=0.2)


def test_all_scripts_share_a_baseline():
    svg = picture(fit(flats(("部屋の広さ", "town")), folds=0))
    titles = [float(text.get("y")) for text in svg.iter(f"{SVG}text") if text.text in ("部屋の広さ", "town")]
    assert len(titles) == 2 and np.ptp(titles) < 0.5


def test_framing_applies_to_the_exceptions(with_exceptions):
    node = with_exceptions.scorecard().exceptions[-1].node_id
    path = with_exceptions.record.tree.nodes.path(node)
    marks = picture(with_exceptions, highlight=node).findall(f".//{SVG}polygon[@fill='#fff0b3']")
    assert len(marks) == len(path) - 1
    cut = with_exceptions.dot(max_depth=0)
    assert 'id="node-' not in cut and "Cut at depth 0" in cut and '"area' in cut
    assert f'id="node-{node}"' in with_exceptions.dot(max_depth=0, reveal=node)


@pytest.mark.parametrize("text", ['size 5"', r"C:\new\Node\G", "R&D <5", "a&lt;b", "部屋の広さ", "<b>x</b>", "end\\"])
def test_users_text_is_drawn_as_typed(text):
    drawn = texts(picture(fit(flats((text, "town"), (f"x{text}", "east", "south")), folds=0)))
    assert text in drawn and any(category_text(f"x{text}") in each for each in drawn)


def test_control_characters_leave_it_well_formed():
    assert "town" in texts(picture(fit(flats(("a\x00\x0b\n", "town"), ("\x01", "\uffff", "c")), folds=0)))


@pytest.mark.parametrize("word", ["Wm" * 40, "神奈川県横浜市" * 5, "a long name " * 20], ids=["latin", "cjk", "spaces"])
def test_long_names_stay_on_the_page(word):
    svg = picture(fit(flats((f"{word}1", f"{word}2"), [f"{at} {word}" for at in range(21)]), folds=0))
    assert_tidy(svg)
    assert float(svg.get("height").removesuffix("pt")) < 1500


def test_a_card_of_nothing_but_its_base():
    drawn = texts(picture(fit({"same": [1] * 60, "other": [1, 2] * 30, "rent": [5, 5, 7, 7, 9, 9] * 10})))
    assert "No column made a factor." in drawn


def test_wrapping_loses_no_character_until_it_says_so():
    font = Font(10)
    text = "one two " + "x" * 40 + " 横浜市" * 9
    lines = font.wrapped(text, 100, 20)
    assert squeezed("".join(lines)) == squeezed(text) and max(map(font.width, lines)) <= 100
    cut = font.wrapped(text, 100, 3)
    assert len(cut) == 3 and cut[1].endswith("…") and cut[2] == lines[-1]


def test_a_notebook_shows_the_card(tree):
    assert texts(ET.fromstring(tree._repr_svg_())) == texts(picture(tree))


def test_every_route_draws_the_card(api):
    path = f"/trees/{api.fit(data=flats(), target='rent', leaf_model='scorecard')['id']}"
    assert api.text(f"{path}/dot").startswith("digraph Scorecard")
    assert "rent starts at" in api.text(f"{path}/image")
    for form, start in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        assert api.http.get(f"{path}/image?format={form}").content.startswith(start)
