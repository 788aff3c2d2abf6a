"""How long the slowest one-row predictions take while the server has other work."""

import signal
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import httpx

from benchmarks import servers
from benchmarks.results import ROUNDS, Comparison
from benchmarks.servers import DEPTH_8, Wrk, upload
from benchmarks.tables import Sample

_IDLE_SECONDS = 3
_SMALL_FITS = 150
_CALLERS = 8


def _p99_during(work: Callable[[], object], predictions: Callable[[int], Wrk]) -> float:
    wrk = predictions(600)
    try:
        work()
    finally:
        wrk.process.send_signal(signal.SIGINT)
    return wrk.load().p99_ms


def _flood(client: httpx.Client, content: bytes) -> None:
    """Many small fits at once. Those that find the queue full are refused."""
    with httpx.Client(base_url=client.base_url, timeout=600, limits=httpx.Limits()) as unlimited:
        send = partial(unlimited.post, "/trees", data={"target": "y"}, files={"file": ("table", content)})
        with ThreadPoolExecutor(_SMALL_FITS) as callers:
            statuses = set(callers.map(lambda _: send().status_code, range(_SMALL_FITS)))
    if not statuses <= {201, 503}:
        raise AssertionError(f"Small fits got {statuses}")


def _load(client: httpx.Client, unloaded: list[str]) -> None:
    """Several callers ask at once for a tree that isn't in memory."""
    with ThreadPoolExecutor(_CALLERS) as callers:
        for reply in callers.map(client.get, [unloaded.pop()] * _CALLERS):
            reply.raise_for_status()


def latency() -> Iterator[Comparison]:
    one_row = Sample.draw(1)
    million = Sample.draw(1_000_000).as_file("csv")
    large = Sample.draw(300_000, is_regression=True).as_file("parquet")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with servers.gainwood(folder) as client:
            path = upload(client, Sample.draw(100_000).as_file("parquet"), DEPTH_8) + "/predict"
            unloaded = [upload(client, large, {"prune": "none", "folds": "0"}) for _ in range(2 * ROUNDS)]
        with servers.gainwood(folder) as client:
            as_json = {"data": {name: values.round(6).tolist() for name, values in one_row.columns().items()}}
            requests = {
                "JSON": client.build_request("POST", path, json=as_json),
                "file": client.build_request("POST", path, files={"file": ("row.csv", one_row.as_file("csv"))}),
            }
            other_work: dict[str, Callable[[], object]] = {
                "a CSV of 1,000,000 × 20 is uploaded and fitted": partial(upload, client, million, DEPTH_8),
                f"{_SMALL_FITS} small fits arrive": partial(_flood, client, Sample.draw(750).as_file("csv")),
                "a tree of 600,000 nodes is loaded": partial(_load, client, unloaded),
            }
            for form, request in requests.items():
                client.send(request).raise_for_status()
                predictions = partial(Wrk, folder, request)
                idle = median(predictions(_IDLE_SECONDS).load().p99_ms for _ in range(ROUNDS))
                for doing, work in other_work.items():
                    busy = median(_p99_during(work, predictions) for _ in range(ROUNDS))
                    yield Comparison(
                        f"p99 of one-row {form} predictions while {doing}", "Idle", busy, idle, "ms", at_most=5
                    )
