"""Whole requests to a running server: predictions, uploads and start-up."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from sklearn.tree import DecisionTreeClassifier

from benchmarks import servers
from benchmarks.results import ROUNDS, Comparison, Figure, in_turn
from benchmarks.servers import DEPTH_8, Wrk, upload
from benchmarks.tables import Sample

# Many short turns, so that a slow spell of the machine falls on all servers.
_LOAD_ROUNDS = 21
_LOAD_SECONDS = 1


def rates(mlserver_venv: Path) -> Iterator[Comparison]:
    sample = Sample.draw(100_000)
    row = sample.x[0].round(6).tolist()
    body = {"data": [dict(zip(sample.names, row, strict=True))]}
    tensor = {"inputs": [{"name": "x", "shape": [1, len(row)], "datatype": "FP64", "data": row}]}
    model = DecisionTreeClassifier(max_depth=8).fit(sample.x, sample.y)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with servers.gainwood(folder) as client:
            path = upload(client, sample.as_file("parquet"), DEPTH_8) + "/predict"
            if client.post(path, json=body).json()["predictions"] != model.predict([row]).tolist():
                raise AssertionError("The servers' trees disagree")
            with_formulas = upload(client, sample.as_file("parquet"), {"leaf_model": "linear"}) + "/predict"
            with (
                servers.unwatched(folder) as unwatched,
                servers.mlserver(folder, mlserver_venv, model) as peer,
                servers.empty_route(folder) as empty,
            ):
                requests = (
                    client.build_request("POST", path, json=body),
                    client.build_request("POST", with_formulas, json=body),
                    unwatched.build_request("POST", path, json=body),
                    peer.build_request("POST", "/v2/models/tree/infer", json=tensor),
                    empty.build_request("POST", "/predict", json=body),
                )
                yield from _rates(*(partial(Wrk, folder, request) for request in requests))


def _rates(*sides: Callable[[int], Wrk]) -> Iterator[Comparison]:
    rounds = [[start(_LOAD_SECONDS).load().rate for start in sides] for _ in range(_LOAD_ROUNDS)]
    ours, formulas, unwatched, mlserver, empty = map(median, zip(*rounds, strict=True))
    work = "One-row predictions over HTTP"
    yield Comparison(work, "MLServer", ours, mlserver, "/s", at_least=2.5)
    yield Comparison(work, "An empty FastAPI route", ours, empty, "/s", at_least=0.9)
    yield Comparison(work, "With no checks or counts of odd rows", ours, unwatched, "/s", at_least=0.95)
    yield Comparison(f"{work}, from formulas", "From constant leaves", formulas, ours, "/s", at_least=0.9)


def uploads() -> Iterator[Figure]:
    sample = Sample.draw(1_000_000)
    with tempfile.TemporaryDirectory() as folder, servers.gainwood(Path(folder)) as client:
        for kind in ("CSV", "Parquet"):
            content = sample.as_file(kind.lower())
            for label, options in (("depth 8, no folds", DEPTH_8), ("default options", {})):
                (timed,) = in_turn(partial(upload, client, content, options))
                work = f"Upload and fit 1,000,000 × 20 as {kind} ({len(content) / 1e6:.0f} MB), {label}"
                yield Figure(work, timed.seconds)


def start_up() -> Iterator[Figure]:
    small_table = Sample.draw(200).as_file("csv")

    def seconds_to_a_tree(folder: Path) -> float:
        started = time.perf_counter()
        with servers.gainwood(folder, NUMBA_CACHE_DIR=str(folder / "kernels")) as client:
            upload(client, small_table, {})
            return time.perf_counter() - started

    with tempfile.TemporaryDirectory() as name:
        yield Figure(
            "From the first start, which compiles, to a small tree (one run)", seconds_to_a_tree(Path(name)), at_most=10
        )
        subprocess.run(
            [sys.executable, "-m", "gainwood.warm_up"],
            env=os.environ | {"NUMBA_CACHE_DIR": f"{name}/kernels"},
            check=True,
        )
        cached = median(seconds_to_a_tree(Path(name)) for _ in range(ROUNDS))
        yield Figure("From a later start to a small tree", cached, at_most=6)
