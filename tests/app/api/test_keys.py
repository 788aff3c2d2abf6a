"""Every route of the OpenAPI document, with no key, a wrong key, a read key and a full key."""

import json
import re

import pytest
from fastapi.testclient import TestClient

from app.main import create_app
from app.settings import Settings
from tests.support.api import ROOT, assert_problem, in_process

PATHS = json.loads((ROOT / "openapi/openapi.json").read_text())["paths"]
ROUTES = [(method.upper(), path) for path in PATHS for method in PATHS[path] if path != "/health"]
WRITES = [route for route in ROUTES if route[0] in ("PUT", "DELETE")] + [
    ("POST", "/trees"),
    ("POST", "/trees/{id}/refit"),
    ("POST", "/trees/import"),
]


@pytest.fixture(scope="module")
def locked():
    with in_process(api_keys="first, second", read_keys="reader") as api:
        yield api.http


@pytest.mark.parametrize("method, path", ROUTES)
def test_each_route(locked, method, path):
    def call(authorization):
        return locked.request(method, re.sub(r"\{\w+}", "x", path), headers={"authorization": authorization})

    for wrong in ("", "Bearer", "Bearer firs", "Bearer first, second", "Basic first"):
        assert_problem(reply := call(wrong), 401, "unauthorized")
        assert reply.headers["www-authenticate"] == "Bearer"
    assert call("bearer second").status_code not in (401, 403)
    assert (call("Bearer reader").status_code == 403) == ((method, path) in WRITES)


@pytest.mark.parametrize("path", ["/", "/web/main.js", "/health", "/docs", "/openapi.json"])
def test_what_stays_open(locked, path):
    assert locked.get(path).status_code == 200


def test_the_key_is_checked_before_the_body_is_read(locked):
    def body():
        pytest.fail("the body was read")
        yield b""

    assert locked.post("/trees", content=body(), headers={"content-type": "application/json"}).status_code == 401


def test_read_keys_alone_lock_the_server_too(api_with):
    assert api_with(read_keys="reader").http.get("/trees").status_code == 401


def called_from(peer, app, at="127.0.0.1"):
    """A client in this process, whose made-up addresses are only written into the request's scope."""
    return TestClient(app, base_url=f"http://{at}", client=peer and (peer, 1))


@pytest.mark.parametrize("method, path", [*ROUTES, ("GET", "/"), ("GET", "/docs"), ("OPTIONS", "/trees")])
def test_without_keys_another_machine_gets_no_route(api, rooms, method, path):
    reply = called_from("192.0.2.7", api.http.app).request(method, re.sub(r"\{\w+}", rooms["id"], path))
    assert_problem(reply, 403, "forbidden", "allow_anonymous")
    assert "GAINWOOD_API_KEYS" in reply.text


@pytest.mark.parametrize(
    "peer, headers, status",
    [
        *[(peer, [], 200) for peer in ("127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1", "testclient", None)],
        *[(peer, [], 403) for peer in ("::ffff:192.0.2.7", "2001:db8::7", "fe80::7%eth0")],
        ("192.0.2.7", [("X-Forwarded-For", "127.0.0.1")], 403),
        ("127.0.0.1", [("X-Forwarded-For", "127.0.0.1, 192.0.2.7")], 403),
        ("127.0.0.1", [("X-Forwarded-For", "192.0.2.7"), ("X-Forwarded-For", "::1")], 403),
        ("unknown", [("X-Forwarded-For", "unknown")], 403),
        (None, [("X-Real-IP", "192.0.2.7")], 403),
        ("127.0.0.1", [("Forwarded", 'proto=https;For="[2001:db8::7]:80"')], 403),
        ("127.0.0.1", [("Forwarded", 'for="[::1]:80";proto=https'), ("X-Forwarded-For", "127.0.0.1:80, ::1")], 200),
    ],
)
def test_without_keys_only_this_machine_is_served(api, peer, headers, status):
    http = called_from(peer, api.http.app)
    assert (http.get("/", headers=headers).status_code, http.get("/health", headers=headers).status_code) == (
        status,
        200,
    )


def test_a_peer_taken_from_a_header_is_not_believed_beyond_loopback(api):
    http = called_from("127.0.0.1", api.http.app, at="192.0.2.1")
    assert http.get("/", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 403


@pytest.mark.parametrize("settings", [{"allow_anonymous": True}, {"api_keys": "key"}])
def test_either_remedy_lets_another_machine_in(settings):
    http = called_from("192.0.2.7", create_app(Settings(**settings)))
    assert http.get("/samples", headers={"Authorization": "Bearer key"}).status_code == 200
