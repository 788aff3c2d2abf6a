"""The servers under test, and the load that wrk puts on them. All on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import joblib

CONNECTIONS = 16
DEPTH_8 = {"max_depth": "8", "folds": "0"}
_WRK_SCRIPT = """
wrk.method, wrk.body, wrk.headers["Content-Type"] = "POST", os.getenv("BODY"), os.getenv("TYPE")
function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, failed)
end
"""


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def _running(command: list[Any], folder: Path, port: int, ready: str, **variables: str) -> Iterator[httpx.Client]:
    environment, client = os.environ | variables, httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600)
    with client, (folder / f"{port}.log").open("w") as log:
        server = subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            while not _answers(client, ready):
                if server.poll() is not None:
                    raise RuntimeError(Path(log.name).read_text())
                time.sleep(0.02)
            yield client
        finally:
            server.terminate()
            server.wait()


def _answers(client: httpx.Client, path: str) -> bool:
    with suppress(httpx.TransportError):
        return client.get(path).is_success
    return False


def gainwood(folder: Path, **variables: str) -> AbstractContextManager[httpx.Client]:
    port = _free_port()
    command = [Path(sys.executable).with_name("gainwood"), "serve", "--port", port]
    return _running(command, folder, port, "/health", **variables)


def unwatched(folder: Path) -> AbstractContextManager[httpx.Client]:
    """Gainwood without its checks on odd rows. It serves the trees that are stored in the folder."""
    port = _free_port()
    command = [sys.executable, Path(__file__).with_name("unwatched.py"), "serve", "--port", port]
    return _running(command, folder, port, "/health")


def upload(client: httpx.Client, content: bytes, options: dict[str, str]) -> str:
    """Fit a tree for `y`, and return its path."""
    reply = client.post("/trees", data={"target": "y"} | options, files={"file": ("table", content)})
    return reply.raise_for_status().headers["location"]


def empty_route(folder: Path) -> AbstractContextManager[httpx.Client]:
    port = _free_port()
    command = [sys.executable, "-m", "uvicorn", "empty_route:app", "--port", port, "--no-access-log"]
    return _running([*command, "--app-dir", Path(__file__).parent], folder, port, "/openapi.json")


def mlserver(folder: Path, venv: Path, model: Any) -> AbstractContextManager[httpx.Client]:
    """In one process and with no access log, which is faster than its defaults."""
    port = _free_port()
    joblib.dump(model, folder / "model.joblib")
    ports = {"http_port": port, "grpc_port": _free_port(), "metrics_port": _free_port()}
    settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False} | ports
    (folder / "settings.json").write_text(json.dumps(settings))
    model_settings = {"name": "tree", "implementation": "mlserver_sklearn.SKLearnModel"}
    (folder / "model-settings.json").write_text(json.dumps(model_settings | {"parameters": {"uri": "model.joblib"}}))
    return _running([venv.resolve() / "bin/mlserver", "start", folder], folder, port, "/v2/models/tree/ready")


@dataclass(frozen=True)
class Load:
    rate: float
    p99_ms: float


class Wrk:
    """Starts at once, and runs until its time is up or it is interrupted."""

    def __init__(self, folder: Path, request: httpx.Request, seconds: int) -> None:
        (script := folder / "post.lua").write_text(_WRK_SCRIPT)
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", f"-s{script}", str(request.url)]
        body = {"BODY": request.read().decode(), "TYPE": request.headers["content-type"]}
        self.process = subprocess.Popen(command, env=os.environ | body, stdout=subprocess.PIPE)

    def load(self) -> Load:
        rate, p99_ms, failed = map(float, self.process.communicate()[0].splitlines()[-1].split())
        if failed:
            raise AssertionError(f"{failed:.0f} requests failed")
        return Load(rate, p99_ms)
