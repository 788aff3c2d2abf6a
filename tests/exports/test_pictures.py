import xml.etree.ElementTree as ET

import pytest

from tests.support.api import assert_problem
from tests.support.tables import noisy_csv

SVG = "{http://www.w3.org/2000/svg}"


def box(api, tree, node):
    return ET.fromstring(api.text(f"/trees/{tree['id']}/image")).find(f".//*[@id='node-{node}']")


def drawn(api, tree, **options):
    svg = ET.fromstring(api.text(f"/trees/{tree['id']}/image", **options))
    return [text.text for text in svg.iter(f"{SVG}text")]


def test_the_root_box_names_its_classes(api, rooms):
    assert drawn(api, rooms)[:4] == [
        "size <= 27.5 ?",
        "13 rows (100%), Gini impurity 0.497",
        "false: 6 (46%), true: 7 (54%)",
        "→ rented is true",
    ]


@pytest.mark.parametrize(
    "text", ['size 5"', r"C:\new\Node\G", "R&D <5", "a&lt;b", "部屋の広さ", "<script>x</script>", "end\\", "it's]]>"]
)
def test_users_text_is_drawn_as_typed(api, text):
    texts = drawn(api, api.fit(data={text: [1.5, 2.5, 3], "y": [text, "b", "b"]}, target="y"))
    assert f"{text} <= 2 ?" in texts and f"→ y is {text}" in texts


def test_control_characters_leave_the_picture_well_formed(api):
    assert len(drawn(api, api.fit(data={"a\x00\x0b\n": [1, 2], "y": ["\x01", "\uffff"]}, target="y"))) > 8


@pytest.mark.parametrize("form, start", [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_other_formats(api, rooms, form, start):
    reply = api.http.get(f"/trees/{rooms['id']}/image?format={form}")
    assert reply.content.startswith(start) and reply.headers["content-type"].endswith(form)


def test_highlight_and_depth(api, rooms):
    path = f"/trees/{rooms['id']}/dot"
    marked = [line.split(" [")[0].strip() for line in api.text(path, highlight=2).splitlines() if "penwidth" in line]
    assert marked == ["0", "1", "0 -> 1", "2", "1 -> 2"]
    assert api.text(path, max_depth=1).count("->") == 2
    assert_problem(api.http.get(path, params={"highlight": 7}), 422, "unknown_node", "0 to 6")


def test_a_large_tree_is_cut_and_says_so(api):
    tree = api.fit(noisy_csv(8000), target="y", prune="none", folds=0)
    dot = api.text(f"/trees/{tree['id']}/dot")
    assert tree["leaves"] > 600 and "Cut at depth" in dot and 500 < dot.count(" -> ") < 1000


def test_a_node_below_the_cut_can_be_revealed(api, rooms):
    dot = api.text(f"/trees/{rooms['id']}/dot", max_depth=0, reveal=2)
    boxes = {line.split()[0]: "…" in line for line in dot.splitlines() if 'id="node-' in line}
    assert boxes == {"0": False, "1": False, "2": False, "3": True, "6": False}


def test_a_bar_shows_the_mix_of_classes(api):
    tree = api.fit(data={"x": [0] * 12, "y": [*"aaabbbbbbccc"]}, target="y")
    bars = box(api, tree, 0).findall(f"{SVG}polygon")
    edges = [[float(point.split(",")[0]) for point in bar.get("points").split()] for bar in bars]
    assert [max(xs) - min(xs) for xs in edges] == pytest.approx([30, 60, 30], abs=0.02)
    assert len({bar.get("fill") for bar in bars}) == 3


def test_colour_tells_a_small_risk_from_a_larger_one(api):
    risks = [4, 27, 90]
    data = {"x": [x for x in range(3) for _ in range(100)], "y": [n < risk for risk in risks for n in range(100)]}
    tree = api.fit(data=data, target="y", prune="none")
    leaves = [node["id"] for node in api.nodes(tree) if not node["children"]]
    low, middle, _ = (bytes.fromhex(box(api, tree, leaf).find(f"{SVG}path").get("fill")[1:]) for leaf in leaves)
    assert max(abs(a - b) for a, b in zip(low, middle, strict=True)) > 60


def test_a_box_of_amounts_has_their_mean_and_typical_error(api):
    tree = api.fit(data={"x": [0] * 4, "y": [7, 13, 7, 13]}, target="y", task="regression")
    assert drawn(api, tree) == ["4 rows (100%), variance 9", "→ y is about 10", "typical error 3"]


@pytest.mark.parametrize("last, edges", [(4, ["yes", "no"]), (None, ["yes", "no, or missing"])])
def test_edges_speak_of_missing_values_only_if_there_were_some(api, last, edges):
    tree = api.fit(data={"x": [1, 2, 3, last], "y": [*"abbb"]}, target="y")
    assert [text.strip() for text in drawn(api, tree) if text.startswith(" ")] == edges
