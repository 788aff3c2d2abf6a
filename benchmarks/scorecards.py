"""A scorecard's one-row predictions, against a formula tree's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import servers
from benchmarks.results import Comparison
from benchmarks.servers import Wrk, upload
from benchmarks.tables import Sample

_COLUMNS = 16
_LOAD_ROUNDS = 21


def one_row() -> Iterator[Comparison]:
    sample = Sample.draw(20_000, _COLUMNS)
    body = {"data": [dict(zip(sample.names, sample.x[0].round(6).tolist(), strict=True))]}
    with tempfile.TemporaryDirectory() as name, servers.gainwood(Path(name)) as client:
        paths = [upload(client, sample.as_file("parquet"), {"leaf_model": kind}) for kind in ("scorecard", "linear")]
        requests = [client.build_request("POST", f"{path}/predict", json=body) for path in paths]
        rounds = [[Wrk(Path(name), request, 1).load().rate for request in requests] for _ in range(_LOAD_ROUNDS)]
    ours, formulas = map(median, zip(*rounds, strict=True))
    work = "One-row predictions over HTTP, from a scorecard"
    yield Comparison(work, "From formulas", ours, formulas, "/s", at_least=0.95)
