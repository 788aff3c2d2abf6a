"""A place's map or ranking, and a chart of months, read back from the SVG."""

import base64
import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import gainwood
from gainwood.exports.districts import districts_of_centres, districts_of_names
from gainwood.exports.image import render
from gainwood.exports.place_picture import place_dot
from gainwood.exports.zone_map import ZoneMap
from gainwood.model.place import Place
from gainwood.model.zoning import NO_ZONE, Zoning
from tests.exports.places import KINDS, ROWS, TOWNS, card
from tests.exports.test_card_pictures import SVG, assert_tidy, picture, texts
from tests.support.scorecards import card_of_flats

pytestmark = pytest.mark.filterwarnings("ignore::gainwood.GainwoodWarning")


def place_at(points, names=None, effects=None):
    """A place of five rows at each centre, for the card that has coordinates."""
    centres = np.array(sorted(points), dtype=float).T.copy()
    zoning = replace(card("coordinates").record.tree.place.zoning, centres=centres, reach=0.05)
    effects = np.linspace(-0.3, 0.5, len(points)) if effects is None else np.array(effects)
    return Place(zoning, effects, 0.0, np.full(len(points), 5), names or tuple(map(str, range(len(points)))))


def drawn(place):
    return ET.fromstring(render(place_dot(card("coordinates").record.tree.leaf_model, place), "svg"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_is_tidy(kind):
    svg = picture(card(kind))
    assert_tidy(svg)
    assert (svg.find(".//*[@id='place']") is None) == (kind == "months")
    assert any(text.endswith(" km") for text in texts(svg)) == (kind in ("coordinates", "one cell", "both"))


def test_each_cell_is_ground_of_its_own_zone_even_with_a_stray_centre():
    random = np.random.default_rng(0)
    place = place_at([*map(tuple, [60, 10] + random.random((200, 2)) * [0.1, 0.2]), (-33.9, 151.2)])
    layout = ZoneMap.of(place, 500, 500)
    cells = layout.cells()
    assert sorted(cells) == list(range(1, 201)) and np.ptp(layout.points[1:], axis=0).min() > 400
    for zone, corners in cells.items():
        assert (corners > -1e-6).all() and (corners < layout.size + 1e-6).all()
        east, south = (0.99 * (corners - layout.points[zone]) / layout.scales).T
        assert (place.zoning.by_centres(place.zoning.centres[:, [zone]] + [-south, east]) == zone).all()
    assert "Beyond the edge: 1 zone." in " ".join(texts(drawn(place)))


def test_north_is_up_and_the_scale_bar_is_true_both_ways():
    place = place_at([(60, 10), (60, 10.2), (60.1, 10), (60.1, 10.2)])  # a square of 11.1 km
    (west, south), (east, _), (_, north), _ = ZoneMap.of(place, 570, 560).points
    svg = drawn(place)
    kilometres = next(float(text.removesuffix(" km")) for text in texts(svg) if text.endswith(" km"))
    bar = next(line for line in svg.iter(f"{SVG}polyline") if line.get("stroke") == "#222222")
    length = np.ptp([float(corner.split(",")[0]) for corner in bar.get("points").split()])
    assert np.array([east - west, south - north]) / length * kilometres == approx(11.1, rel=0.01)


def test_warm_is_high_and_cool_is_low():
    svg = drawn(place_at([(60, 10), (60.05, 10), (60.1, 10)], effects=[-0.4, 0, 0.4]))
    fills = [cell.get("fill") for cell in svg.iter(f"{SVG}polygon") if len(cell.get("points").split()) > 6]
    assert fills == ["#1b5e9e", "#faf3dd", "#b03a12"]


@pytest.mark.parametrize("count", [1, 2, 30])
def test_centres_in_a_line_with_one_effect_and_long_names(count):
    names = tuple(f"{at} {'Wm' * 60}" for at in range(count))
    assert_tidy(drawn(place_at([(1, at / 100) for at in range(count)], names, [0.0] * count)))


def test_centres_are_gathered_by_their_names():
    names = ("Kew/Vic north", "Kew/Vic south-west (2)", "Kew East/Vic", "near 1.000, -3.000")
    districts = districts_of_centres(place_at([(1, 0), (1, 1), (1, 2), (1, 3)], names, [0.1, 0.3, 0.5, 0.7]))
    found = [(each.name, each.rows, each.effect, each.is_named) for each in districts]
    assert found == [("Kew", 10, approx(0.2), True), ("Kew East", 5, 0.5, True), (names[3], 5, 0.7, False)]


def test_the_map_names_districts_as_they_were_typed():
    svg = picture(card("both"), only_place=True)
    on_the_map = {text.text for text in svg.iter(f"{SVG}text") if float(text.get("font-size")) == 8}
    assert set(TOWNS) <= on_the_map and "area" not in texts(svg)


def test_names_are_ranked_by_the_mean_of_their_rows():
    tree = card("names")
    zones = {town: [zone for zone in tree.scorecard().place.zones if zone.name.endswith(town)] for town in TOWNS}
    means = {town: np.average([z.effect for z in own], weights=[z.rows for z in own]) for town, own in zones.items()}
    assert [text for text in texts(picture(tree)) if text in TOWNS] == sorted(TOWNS, key=means.get, reverse=True)
    assert sum(district.rows for district in districts_of_names(tree.record.tree.place)) == ROWS


def test_a_level_of_few_names_is_passed_over():
    named = np.array([(0, NO_ZONE, 0), *((1, 0, code) for code in range(7))])
    place = Place(Zoning(levels=(0, 1), named=named), np.zeros(8), 0.0, np.arange(8), ("city", *"abcdefg"))
    assert [district.name for district in districts_of_names(place)] == list("gfedcba")


def test_months_run_from_january_to_december():
    drawn = " ".join(texts(picture(card("months"))))
    months = re.findall(r"Jan|Jun|Dec", drawn)
    assert "sold: month" in drawn and months == ["Jan", "Jun", "Dec"]


def test_the_report_has_the_map():
    tree = card("both")
    shown = base64.b64decode(re.search(r"base64,([^\"]*)", tree.report())[1])
    assert texts(ET.fromstring(shown)) == texts(ET.fromstring(tree.image("svg", only_place=True)))


def test_only_a_place_can_be_drawn_alone():
    assert card("both").image("png", only_place=True).startswith(b"\x89PNG")
    with pytest.raises(gainwood.GainwoodError, match="no place to draw"):
        card_of_flats("log").image(only_place=True)
    with pytest.raises(gainwood.GainwoodError, match="max_depth doesn't apply with only_place"):
        card("both").dot(only_place=True, max_depth=1)
