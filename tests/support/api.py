"""Calls to the API that also hold every reply to the conventions."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from app.main import create_app
from app.settings import Settings
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
ROOMS = (ROOT / "examples/rooms.csv").read_text()
ROOM = [{"floor": 1, "size": 20, "autolock": 1}]


@contextmanager
def in_process(**settings):
    with TestClient(create_app(Settings(**{"database_url": "memory", "log_level": "warning"} | settings))) as client:
        yield Api(client)


def _finite_and_unsigned(text):
    assert text not in ("-0.0", "NaN", "Infinity", "-Infinity")
    return float(text)


def parsed(reply):
    assert reply.is_success, reply.text[:500]
    return json.loads(reply.content, parse_float=_finite_and_unsigned, parse_constant=_finite_and_unsigned)


def drop_outdated_contributions(document, answers):
    """Formulas that were stored without Shapley values shared an answer out along the path. All have them now."""
    if document.get("formulas") and document["formulas"].get("attribution") != "shapley":
        for explanation in answers["explanations"]:
            del explanation["baseline"], explanation["contributions"]


def assert_holds(actual, expected):
    """Later releases may add fields, reword text and drop idle flags, and floats may differ in their last digits."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"text", "flags"}:
            assert_holds(actual[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_holds(*pair)
    else:
        assert actual == (pytest.approx(expected) if isinstance(expected, float) else expected)


def assert_problem(reply, status, code=None, *words):
    assert reply.status_code == status, reply.text[:500]
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert problem["status"] == status and problem["title"]
    assert code in (None, problem["code"]), problem
    for word in words:
        assert word in problem["detail"]


def warnings_of(reply):
    return {(warning["code"], warning["column"]) for warning in reply["warnings"]}


class Api:
    def __init__(self, http):
        self.http = http

    def send(self, path, file=None, filename="table.csv", headers=None, **options):
        if file is None:
            return self.http.post(path, json=options, headers=headers)
        content = file.encode() if isinstance(file, str) else file
        return self.http.post(path, data=options, files={"file": (filename, content)}, headers=headers)

    def post(self, path, file=None, **options):
        return parsed(self.send(path, file, **options))

    def get(self, path, **parameters):
        return parsed(self.http.get(path, params=parameters))

    def text(self, path, **parameters):
        return self.http.get(path, params=parameters).raise_for_status().text

    def fit(self, file=None, **options):
        return self.post("/trees", file, **options)

    def ask(self, tree, route, file=None, **options):
        return self.post(f"/trees/{tree['id']}/{route}", file, **options)

    def predictions(self, tree, data):
        return self.ask(tree, "predict", data=data)["predictions"]

    def nodes(self, tree):
        return self.get(f"/trees/{tree['id']}/nodes")["nodes"]

    def tests(self, tree):
        """The text of each split's first condition, in pre-order."""
        nodes = self.nodes(tree)
        return [nodes[node["id"] + 1]["condition"]["text"] for node in nodes if node["children"]]

    def preview(self, file=None, **options):
        return self.post("/tables/inspect", file, **options)["preview"]

    def metric(self, name):
        return float(self.text("/metrics").split(f"\ngainwood_{name} ")[1].split()[0])

    def alias(self, name, tree):
        return parsed(self.http.put(f"/aliases/{name}", json={"tree_id": tree["id"]}))

    def start_job(self, file, **options):
        reply = self.send("/trees", file, headers={"prefer": "respond-async"}, **options)
        assert reply.status_code == 202, reply.text
        return reply.headers["location"]

    def job_when(self, location, *states):
        return eventually(lambda: (job := self.get(location))["state"] in states and job)
