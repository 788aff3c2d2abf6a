"""Export and import, and the promise that every format opens for good."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.api import assert_holds, assert_problem, drop_outdated_contributions
from tests.support.tables import as_rows, mixed

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = FIXTURES / "format-1"
ROWS = as_rows(mixed(9, 30))


def answers(api, tree, rows):
    is_card = api.get(f"/trees/{tree['id']}")["parameters"].get("leaf_model") == "scorecard"
    node = 0 if is_card else 1  # a card with no exceptions has only a root
    return {
        "nodes": api.nodes(tree),
        "explanations": api.ask(tree, "explain", data=rows)["explanations"],
        "best_cuts": [f["best"] for f in api.post("/scan", data=rows, tree_id=tree["id"], node_id=node)["features"]],
        "scorecard": api.get(f"/trees/{tree['id']}/scorecard") if is_card else None,
    }


@pytest.fixture(scope="module")
def document(api):
    tree = api.fit(data=mixed(0), target="y", categorical=["zone"], max_leaf_nodes=12, class_weight="balanced")
    return api.get(f"/trees/{tree['id']}/export")


def test_a_copy_gives_the_same_answers(api, document):
    copy = api.post("/trees/import", **document)
    assert copy["id"] != document["id"] and answers(api, copy, ROWS) == answers(api, document, ROWS)
    assert api.get(f"/trees/{copy['id']}/export") | {"id": 0, "created_at": 0} == document | {"id": 0, "created_at": 0}


@pytest.mark.parametrize(
    "version, name",
    [
        *[(1, "classes"), (1, "values")],
        *[(2, "formulas"), (2, "odds"), (2, "directions"), (2, "shares")],
        *[(3, "parts"), (3, "percents"), (3, "points")],
        *[(4, "place"), (4, "pinned"), (4, "rates"), (4, "scale")],
    ],
)
def test_every_stored_format_opens(api, api_with, tmp_path, version, name):
    folder = FIXTURES / f"format-{version}"
    exported, expected = (json.loads((folder / f"{name}.{part}.json").read_bytes()) for part in ("tree", "answers"))
    assert exported["format_version"] == version
    rows = expected.pop("rows")
    drop_outdated_contributions(exported, expected)
    assert_holds(answers(api, api.post("/trees/import", **exported), rows), expected)
    reopened = api_with(database_url=f"sqlite:///{shutil.copy(folder / 'gainwood.sqlite', tmp_path)}")
    assert reopened.get(f"/trees/{name}")["id"] == exported["id"]
    assert_holds(answers(reopened, {"id": name}, rows), expected)


@pytest.mark.parametrize(
    "array, value", [("right", 0), ("right", 1), ("right", 10**6), ("feature", 99), ("codes", 99), ("rows", 0)]
)
def test_what_could_crash_a_kernel_is_refused(api, document, array, value):
    nodes = document["nodes"] | {array: [value, *document["nodes"][array][1:]]}
    assert_problem(api.send("/trees/import", **document | {"nodes": nodes}), 422, "invalid_document")


def test_a_later_format_is_named(api, document):
    assert_problem(api.send("/trees/import", **document | {"format_version": 5}), 422, None, "format_version")


@given(st.data())
def test_a_tampered_document_is_refused_or_harmless(api, document, data):
    holder = tampered = json.loads(json.dumps(document))
    key = data.draw(st.sampled_from(["nodes", "nodes", "features", "target", "parameters", "class_weights"]))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 9)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(
        st.sampled_from([-1, 0, 1, 2, 3, 7, 1e-320, 1e200, -1e308, None, True, "date", "numeric", []])
    )
    reply = api.send("/trees/import", **tampered)
    assert reply.status_code in (201, 422)
    if reply.is_success:
        path = reply.headers["location"]
        replies = [api.http.get(f"{path}/{view}") for view in ("nodes", "rules", "sql?dialect=duckdb", "dot")]
        replies += [api.send(f"{path}/explain", data=ROWS, desired="it's 0"), api.send(f"{path}/evaluate", data=ROWS)]
        replies += [api.send("/scan", data=ROWS, tree_id=reply.json()["id"])]
        assert {reply.status_code for reply in replies} <= {200, 422}
