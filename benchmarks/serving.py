"""Whole requests to a running server: predictions, uploads and start-up."""

import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import httpx
from sklearn.tree import DecisionTreeClassifier

from benchmarks import servers
from benchmarks.results import ROUNDS, Comparison, Figure, in_turn
from benchmarks.servers import Wrk
from benchmarks.tables import Sample

_LOAD_SECONDS = 5
_DEPTH_8 = {"max_depth": "8", "folds": "0"}


def _upload(client: httpx.Client, content: bytes, options: dict[str, str]) -> str:
    reply = client.post("/trees", data={"target": "y"} | options, files={"file": ("table", content)})
    return reply.raise_for_status().headers["location"]


def serving(mlserver_venv: Path) -> Iterator[Comparison | Figure]:
    sample = Sample.draw(100_000)
    row = sample.x[0].round(6).tolist()
    body = {"data": [dict(zip(sample.names, row, strict=True))]}
    tensor = {"inputs": [{"name": "x", "shape": [1, len(row)], "datatype": "FP64", "data": row}]}
    model = DecisionTreeClassifier(max_depth=8).fit(sample.x, sample.y)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with servers.gainwood(folder) as client:
            path = _upload(client, sample.as_file("parquet"), _DEPTH_8) + "/predict"
            if client.post(path, json=body).json()["predictions"] != model.predict([row]).tolist():
                raise AssertionError("The servers' trees disagree")
            predictions = partial(Wrk, folder, client, path, body)
            with_formulas = _upload(client, sample.as_file("parquet"), {"leaf_model": "linear"}) + "/predict"
            with servers.empty_route(folder) as empty, servers.mlserver(folder, mlserver_venv, model) as peer:
                yield from _rates(
                    predictions,
                    partial(Wrk, folder, client, with_formulas, body),
                    partial(Wrk, folder, peer, "/v2/models/tree/infer", tensor),
                    partial(Wrk, folder, empty, "/predict", body),
                )
            yield from _uploads(client, predictions)
        yield from _start_up(folder)


def _rates(*sides: Callable[[int], Wrk]) -> Iterator[Comparison]:
    rounds = [[start(_LOAD_SECONDS).load().rate for start in sides] for _ in range(ROUNDS)]
    ours, formulas, mlserver, empty = map(median, zip(*rounds, strict=True))
    work = "One-row predictions over HTTP"
    yield Comparison(work, "MLServer", ours, mlserver, "/s", at_least=2.5)
    yield Comparison(work, "An empty FastAPI route", ours, empty, "/s", at_least=0.8)
    yield Comparison(f"{work}, from formulas", "From constant leaves", formulas, ours, "/s", at_least=0.9)


def _uploads(client: httpx.Client, predictions: Callable[[int], Wrk]) -> Iterator[Comparison | Figure]:
    sample = Sample.draw(1_000_000)
    files = {"CSV": sample.as_file("csv"), "Parquet": sample.as_file("parquet")}
    for kind, content in files.items():
        for label, options in (("depth 8, no folds", _DEPTH_8), ("default options", {})):
            (timed,) = in_turn(partial(_upload, client, content, options))
            yield Figure(
                f"Upload and fit 1,000,000 × 20 as {kind} ({len(content) / 1e6:.0f} MB), {label}", timed.seconds
            )

    idle, busy = [], []
    for _ in range(ROUNDS):
        idle.append(predictions(_LOAD_SECONDS).load().p99_ms)
        wrk = predictions(600)
        try:
            _upload(client, files["CSV"], _DEPTH_8)
        finally:
            wrk.process.send_signal(signal.SIGINT)
        busy.append(wrk.load().p99_ms)
    work = "p99 of one-row predictions while that CSV is uploaded and fitted at depth 8"
    yield Comparison(work, "The same with no fit", median(busy), median(idle), "ms", at_most=5)


def _start_up(folder: Path) -> Iterator[Figure]:
    def seconds_to_health() -> float:
        started = time.perf_counter()
        with servers.gainwood(folder, NUMBA_CACHE_DIR=str(folder / "kernels")):
            return time.perf_counter() - started

    yield Figure("First start, which compiles the kernels (one run)", seconds_to_health())
    yield Figure("Start with kernels cached", median(seconds_to_health() for _ in range(ROUNDS)), at_most=5)
