"""What standard clients send: HEAD, Accept, Prefer, paths under a prefix, and browsers' own headers."""

import pytest
from fastapi.testclient import TestClient
from pydantic import ValidationError

from app.main import create_app
from app.settings import Settings
from tests.support.api import ROOM, ROOMS, assert_problem

BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"}
FRIEND = {"Origin": "https://app.test", "Sec-Fetch-Site": "cross-site"}
PREFLIGHT = {"Access-Control-Request-Method": "DELETE", "Access-Control-Request-Headers": "authorization"}


def test_every_get_route_answers_head(api, rooms):
    api.alias("head", rooms)
    paths = [path for path, methods in api.get("/openapi.json")["paths"].items() if "get" in methods]
    for path in [*paths, "/", "/docs", "/openapi.json", "/web/main.js", "/trees/{id}/image?format=png"]:
        address = path.format(id=rooms["id"], node_id=0, name="rooms" if "samples" in path else "head")
        got, head = api.http.get(address), api.http.head(address)
        status = 404 if "jobs" in path else 422 if "scorecard" in path else 200
        assert (head.status_code, head.content) == (status, b""), path
        assert head.headers["content-type"] == got.headers["content-type"]
    api.http.delete("/aliases/head")
    assert api.http.head("/measures").status_code == 405
    assert api.http.put("/health").headers["allow"] == "GET, HEAD"


@pytest.mark.parametrize(
    "lines, media_type",
    [
        (["*/*"], "application/json"),
        (["text/csv"], "text/csv"),
        (["TEXT/CSV; charset=utf-8"], "text/csv"),
        (["text/*"], "text/csv"),
        (["text/csv, */*"], "text/csv"),
        (["application/json, text/csv"], "text/csv"),
        (["text/csv;q=0.5, */*"], "application/json"),
        (["text/csv;q=0.5, application/*"], "application/json"),
        (["text/csv;q=0, text/*"], "application/json"),
        (["text/csv-schema"], "application/json"),
        (["application/json;q=0.1, */*"], "text/csv"),
        (["application/json, text/*"], "application/json"),
        (['text/plain;note="a, text/csv"'], "application/json"),
        (["text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"], "application/json"),
        (["text/csv", "application/json;q=0.5"], "text/csv"),
        (["application/json", "text/csv;q=0.5"], "application/json"),
    ],
)
def test_accept(api, rooms, lines, media_type):
    reply = api.send(f"/trees/{rooms['id']}/predict", data=ROOM, headers=[("Accept", line) for line in lines])
    assert reply.headers["content-type"].split(";")[0] == media_type


@pytest.mark.parametrize(
    "lines, status",
    [
        (["wait=5", "respond-async"], 202),
        (["Respond-Async; a=b", "wait=5"], 202),
        (["wait=5, respond-async"], 202),
        (['note="a, respond-async"'], 201),
        (["no-respond-async"], 201),
    ],
)
def test_prefer(api, lines, status):
    assert (
        api.send("/trees", ROOMS, target="rented", headers=[("Prefer", line) for line in lines]).status_code == status
    )


def test_text_and_pictures_are_described_as_generators_need(api, rooms):
    paths = api.get("/openapi.json")["paths"]
    assert list(paths["/trees/{id}/text"]["get"]["responses"]["200"]["content"]) == ["text/plain"]
    assert "application/octet-stream" in paths["/trees/{id}/image"]["get"]["responses"]["200"]["content"]
    assert api.text(f"/trees/{rooms['id']}/text") == api.text(f"/trees/{rooms['id']}/rules", format="text")
    picture = api.http.get(f"/trees/{rooms['id']}/image", headers={"Accept": "application/octet-stream"})
    assert picture.headers["content-type"] == "application/octet-stream" and "<svg" in picture.text


@pytest.mark.parametrize("prefix, sent", [("/ml/gainwood", ""), ("/ml/gainwood", "/ml/gainwood"), ("/trees", "")])
def test_a_prefix_is_in_every_address(api_with, prefix, sent):
    api = api_with(root_path=f"{prefix}/", api_keys="key")
    assert api.get(f"{sent}/openapi.json")["servers"] == [{"url": prefix}]
    assert f"'{prefix}/openapi.json'" in api.text(f"{sent}/docs")
    assert api.text(f"{sent}/web/main.js") and api.text(f"{sent}/docs/static/swagger-ui.css")
    assert_problem(api.http.get(f"{sent}/trees"), 401)
    api.http.headers["Authorization"] = "Bearer key"
    fitted = api.send(f"{sent}/trees", ROOMS, target="rented")
    assert fitted.headers["location"] == f"{prefix}/trees/{fitted.json()['id']}"
    job = api.send(f"{sent}/trees", ROOMS, target="rented", headers={"Prefer": "respond-async"})
    assert job.headers["location"] == f"{prefix}/jobs/{job.json()['id']}"
    moved = api.http.get(f"{sent}/aliases/", follow_redirects=False)
    assert moved.headers["location"] == f"http://testserver{prefix}/aliases"


@pytest.mark.parametrize(
    "headers",
    [
        FRIEND,
        {"Origin": "http://testserver:3000", "Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_sites_page_stores_nothing(api, headers):
    assert_problem(api.send("/trees", ROOMS, target="rented", headers=headers), 403, "cross_site", "allowed_origins")
    assert_problem(api.http.options("/trees", headers=headers | PREFLIGHT), 403, "cross_site")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://testserver"},
        {"Origin": "http://public.test", "X-Forwarded-Host": "public.test"},
        {"Origin": "https://public.test", "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "none"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_our_own_page_and_links_to_it_are_answered(api, headers):
    reply = api.http.get("/trees", headers=headers)
    assert reply.status_code == 200 and "access-control-allow-origin" not in reply.headers


def test_an_allowed_site_can_read_replies_and_errors(api_with):
    http = api_with(allowed_origins="http://localhost:3000, HTTPS://App.test:443/", api_keys="key").http
    preflight = http.options("/trees/any", headers=FRIEND | PREFLIGHT)
    assert preflight.status_code == 204 and "DELETE" in preflight.headers["access-control-allow-methods"]
    assert preflight.headers["access-control-allow-headers"] == "authorization"
    for key, status in ("key", 200), ("wrong", 401):
        reply = http.get("/trees", headers=FRIEND | {"Authorization": f"Bearer {key}"})
        assert (reply.status_code, reply.headers["vary"]) == (status, "Origin")
        assert reply.headers["access-control-allow-origin"] == "https://app.test"
        assert "Gainwood-Warnings" in reply.headers["access-control-expose-headers"]
    assert http.get(
        "/web/icon.svg", headers={"Sec-Fetch-Site": "cross-site", "Referer": "https://app.test/a"}
    ).is_success
    refused = http.get("/health", headers=FRIEND | {"Origin": "https://app.test.other.test"})
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers


@pytest.mark.parametrize(
    "settings, host, headers, status",
    [
        ({}, "other.test:8000", BROWSER, 403),
        ({}, "other.test:8000", {"Origin": "http://other.test:8000"}, 403),
        ({}, "localhost.other.test", BROWSER, 403),
        ({}, "other.test:8000", {}, 200),
        ({}, "other.test", {"User-Agent": "Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4"}, 200),
        ({}, "LOCALHOST:8000", BROWSER, 200),
        ({}, "[::1]:8000", BROWSER, 200),
        ({}, "[::1]", BROWSER, 200),
        ({"api_keys": "key"}, "other.test", BROWSER, 200),
        ({"host": "0.0.0.0"}, "other.test", BROWSER, 403),
        ({"host": "0.0.0.0", "allow_anonymous": True}, "other.test", BROWSER, 403),
        ({"host": "0.0.0.0", "allow_anonymous": True}, "192.0.2.1:8000", BROWSER, 200),
        ({"allowed_hosts": "Trees.test, *.internal"}, "trees.test:8443", BROWSER, 200),
        ({"allowed_hosts": "Trees.test, *.internal"}, "a.internal", {}, 200),
        ({"allowed_hosts": "Trees.test, *.internal"}, "other.test", {}, 403),
    ],
)
def test_host_names(settings, host, headers, status):
    http = TestClient(create_app(Settings(**settings)), base_url="http://127.0.0.1:8000")
    reply = http.get("/", headers={"Host": host} | headers)
    assert reply.status_code == status
    if status == 403:
        assert_problem(reply, 403, "cross_site", "allowed_hosts")


def test_health_answers_under_any_address(api_with):
    http = api_with(allowed_hosts="trees.test").http
    assert http.get("/health", headers={"Host": "10.0.0.7:8000"}).status_code == 200
    assert http.get("/trees", headers={"Host": "10.0.0.7:8000"}).status_code == 403
    assert http.get("/health", headers={"Host": "other.test"}).status_code == 403


@pytest.mark.parametrize(
    "name, value",
    [
        ("root_path", "https://trees.test/gainwood"),
        ("root_path", "/a/../b"),
        ("allowed_origins", "app.test"),
        ("allowed_origins", "https://app.test/page"),
        ("allowed_hosts", "https://trees.test"),
        ("allowed_hosts", "trees.test:8000"),
    ],
)
def test_a_setting_that_could_never_match_is_refused(name, value):
    with pytest.raises(ValidationError, match="such as"):
        Settings(**{name: value})


def test_the_port_that_kubernetes_sets_is_not_ours(monkeypatch):
    monkeypatch.setenv("GAINWOOD_PORT", "tcp://10.0.0.11:80")
    assert (Settings().port, Settings(port=9000).port) == (8000, 9000)
