"""The command, the log and the way the server stops."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from app import cli
from app.api import upgrades
from app.api.keys import warn_if_without_keys
from app.settings import Settings
from tests.support.api import assert_problem
from tests.support.server import GAINWOOD
from tests.support.tables import ENDLESS_FIT, noisy_csv
from tests.support.waiting import eventually


def test_a_flag_wins_over_its_variable(monkeypatch):
    started = []
    monkeypatch.setattr(cli, "serve", started.append)
    monkeypatch.setenv("GAINWOOD_PORT", "tcp://not-a-port")
    monkeypatch.setenv("GAINWOOD_MAX_ROWS", "7")
    cli.main(["serve", "--port", "9000"])
    assert (started[0].port, started[0].limits.max_rows) == (9000, 7)


@pytest.mark.parametrize(
    "flag, value, words",
    [
        ("--database-url", "mysql://me:secret@db", "database_url"),
        ("--database-url", "sqlite:///no/such/folder/secret.db", "unable to open"),
        ("--api-keys", ",", "holds no key"),
    ],
)
def test_a_bad_setting_stops_the_start_with_a_plain_message(tmp_path, flag, value, words):
    run = subprocess.run([GAINWOOD, "serve", "--port=0", flag, value], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode and words in run.stderr and "secret" not in run.stderr and "Traceback" not in run.stderr


@pytest.mark.parametrize(
    "settings, said",
    [
        ({"host": "0.0.0.0"}, "only its own machine"),
        ({"allow_anonymous": True}, "anyone who can reach the server"),
        ({"host": "::1"}, ""),
        ({"host": "::", "api_keys": "key"}, ""),
    ],
)
def test_the_start_says_whom_a_server_without_keys_serves(caplog, settings, said):
    warn_if_without_keys(Settings(**settings))
    assert said in caplog.text and bool(said) == bool(caplog.text)


def test_the_log_has_request_ids_but_no_keys_or_cells(serve):
    server = serve(api_keys="right-key")
    for key in ("wrong-key", "right-key"):
        headers = {"authorization": f"Bearer {key}", "x-request-id": "traced"}
        server.send("/inequality/gini", "pay\n1\nconfidential\n", headers=headers)
    server.http.get("/trees/a%0Aforged")
    eventually(lambda: "a%0Aforged" in server.log)
    assert "request_id=traced method=POST path=/inequality/gini status=422" in server.log
    assert not any(secret in server.log for secret in ("-key", "confidential", "\nforged"))


def test_sigterm_finishes_requests_in_hand_and_fails_jobs(serve, serve_here):
    server = serve(**ENDLESS_FIT.settings)
    location = server.start_job(**ENDLESS_FIT.request)
    with ThreadPoolExecutor() as clients:
        in_hand = clients.submit(server.fit, noisy_csv(20_000), target="y")
        eventually(lambda: server.metric("heavy_requests") == 2)
        server.process.terminate()
    assert server.process.wait(60) == 0
    restarted = serve_here()
    assert restarted.get(f"/trees/{in_hand.result()['id']}")["rows"] == 20_000
    assert restarted.get(location)["error"]["code"] == "job_lost"


def test_a_request_that_outlasts_the_shutdown_gets_a_problem(serve):
    server = serve(shutdown_seconds=1, **ENDLESS_FIT.settings)
    with ThreadPoolExecutor() as clients:
        in_hand = clients.submit(server.send, "/trees", **ENDLESS_FIT.request)
        eventually(lambda: server.metric("heavy_requests") == 1)
        server.process.terminate()
    assert_problem(in_hand.result(), 503, "shutting_down")


def test_a_uvicorn_that_works_in_another_way_is_left_alone(monkeypatch, caplog):
    def data_received(self, data):
        self.something_new(data)

    monkeypatch.setitem(upgrades._uvicorns_own, "data_received", data_received)
    monkeypatch.setattr(upgrades.HttpToolsProtocol, "data_received", data_received)
    upgrades.decline_upgrades()
    assert upgrades.HttpToolsProtocol.data_received is data_received and "HTTP/2" in caplog.text
