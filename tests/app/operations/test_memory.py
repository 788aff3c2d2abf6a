"""A small request can't make the server spend much memory."""

import gzip
import io
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.api import ROOMS, assert_problem
from tests.support.server import Server
from tests.support.tables import mixed

CSV = {"accept": "text/csv"}
MEGABYTE = 10**6


@pytest.fixture(scope="module")
def capped(api, tmp_path_factory):
    """Each request below asks for more than twice the memory that this server may take."""
    if sys.platform != "linux":
        pytest.skip("Only Linux caps another process's memory")
    limits = {"max_unpacked_bytes": 10 * MEGABYTE, "max_reply_bytes": 10 * MEGABYTE}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves a gigabyte, which the cap would count
        server = Server(tmp_path_factory.mktemp("capped"), threads=1, database_url="memory", **limits)
    with server:
        server.cap_memory(250 * MEGABYTE)
        yield server


@pytest.fixture(scope="module")
def long_labels(capped):
    labels = ["a" * 300_000, "b" * 300_000]
    return capped.fit(data={"x": [1, 2], "y": labels}, target="y", prune="none")


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, compression="zstd", store_schema=False, **options)
    return file.getvalue()


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text])


def test_a_parquet_file_whose_rows_share_a_long_text(capped):
    path = f"/trees/{capped.fit(data={'x': [1, 2], 'y': [1, 2]}, target='y')['id']}/predict"
    file = parquet({"x": np.ones(6400), "note": repeated("n" * 100_000, 6400)})
    assert len(file) < 2000
    for route, headers in ((path, CSV), (path, None), ("/tables/inspect", None)):
        assert_problem(capped.send(route, file, headers=headers), 413, "unpacked_too_large", "max_unpacked_bytes")
    within = parquet({"x": np.ones(90), "note": repeated("n" * 100_000, 90)})
    assert capped.send(path, within, headers=CSV).text.count("n" * 100_000) == 90


def test_a_parquet_file_whose_rows_each_repeat_the_last(capped):
    texts = pa.chunked_array([pa.array(["n" * 3 * MEGABYTE])] * 256)
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "data_page_size": 2**30}
    assert_problem(capped.send("/tables/inspect", parquet({"note": texts}, **options)), 413, "unpacked_too_large")


@pytest.mark.parametrize(("route", "rows"), [("predict", 1900), ("predict", 1000), ("explain", 1000)])
def test_long_labels_in_each_row_of_a_reply(capped, long_labels, route, rows):
    path = f"/trees/{long_labels['id']}/{route}"
    assert_problem(capped.send(path, data={"x": [1] * rows}), 422, "reply_too_large", "max_reply_bytes")
    assert capped.send(path, data={"x": [1] * 3}).is_success


def test_long_labels_in_a_scored_csv(capped, long_labels):
    reply = capped.send(f"/trees/{long_labels['id']}/predict", data={"x": [1] * 2000}, headers=CSV)
    assert_problem(reply, 413, "unpacked_too_large", "max_unpacked_bytes")


def test_long_labels_in_each_cut_of_a_scan(capped):
    table = {"x": [1, 2], "y": ["a" * 300_000, "b" * 300_000]}
    reply = capped.send("/scan", data=table, target="y", features=["x"], thresholds=list(range(1000)))
    assert_problem(reply, 422, "reply_too_large", "max_reply_bytes")


@pytest.mark.parametrize("view", ["nodes", "rules", "rules?format=text", "sql?raw=false"])
def test_a_long_name_in_each_part_of_a_tree(capped, view):
    table = {"x" * MEGABYTE: list(range(512)), "y": [n + 0.5 for n in range(512)]}
    tree = capped.fit(data=table, target="y", prune="none", folds=0, features=["x" * MEGABYTE])
    assert tree["leaves"] == 512
    assert_problem(capped.http.get(f"/trees/{tree['id']}/{view}"), 422, "reply_too_large", "max_reply_bytes")


def test_the_limit_on_a_reply_is_exact(api, api_with, rooms):
    document = api.get(f"/trees/{rooms['id']}/export")
    row = {"data": {"floor": 1, "size": 20, "autolock": 1}}
    size = len(api.send(f"/trees/{rooms['id']}/predict", **row).content)
    for limit, status in ((size, 200), (size - 1, 422)):
        strict = api_with(max_reply_bytes=limit)
        tree = strict.post("/trees/import", **document)
        assert strict.send(f"/trees/{tree['id']}/predict", **row).status_code == status
    for reply in (
        strict.send("/tables/inspect", ROOMS),
        strict.send("/measures", probability=0.5),
        strict.send(f"/trees/{tree['id']}/evaluate", ROOMS),
        strict.http.get(f"/trees/{tree['id']}/dot"),
        strict.http.get("/trees"),
    ):
        assert_problem(reply, 422, "reply_too_large", "max_reply_bytes")


def test_a_scored_csv_is_the_same_in_batches_and_is_held_to_the_byte(api, api_with):
    table = {"x": [1, 2], "y": ["a" * 100_000, "b" * 100_000]}
    rows = {"x": [1, 2] * 200}

    def scored(server):
        tree = server.fit(data=table, target="y", prune="none")
        return server.send(f"/trees/{tree['id']}/predict", data=rows, probabilities=False, headers=CSV)

    whole = scored(api)
    assert whole.text.splitlines()[1:] == [f'1,"{"a" * 100_000}",1', f'2,"{"b" * 100_000}",2'] * 200
    assert scored(api_with(max_unpacked_bytes=len(whole.content))).content == whole.content
    assert_problem(scored(api_with(max_unpacked_bytes=len(whole.content) - 1)), 413, "unpacked_too_large")


def test_what_can_be_fitted_can_be_imported(api, api_with):
    request = {"file": pa.table(mixed(1, 300)).to_pandas().to_csv(index=False), "target": "y", "prune": "none"}
    document = api.http.get(f"/trees/{api.fit(**request)['id']}/export").content
    plain = {"content-type": "application/json"}
    bodies = [(document, plain), (gzip.compress(document), plain | {"content-encoding": "gzip"})]
    roomy = api_with(max_json_bytes=1000, max_tree_bytes=len(document))
    strict = api_with(max_json_bytes=1000, max_tree_bytes=len(document) - 1)
    assert roomy.send("/trees", **request).status_code == 201
    assert_problem(strict.send("/trees", **request), 422, "tree_too_large", "max_tree_bytes")
    for content, headers in bodies:
        assert roomy.http.post("/trees/import", content=content, headers=headers).status_code == 201
        refusal = strict.http.post("/trees/import", content=content, headers=headers)
        assert_problem(refusal, 413, "body_too_large", "max_tree_bytes")


def test_a_document_of_too_many_values_is_refused_unparsed(api_with):
    strict = api_with(max_json_bytes=1000, max_nodes=10, max_node_classes=20)
    assert_problem(strict.send("/trees/import", nodes=[0] * 2000), 422, "tree_too_large", "values")
