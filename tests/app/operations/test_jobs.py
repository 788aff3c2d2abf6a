"""Fits in the background."""

import sqlite3
from contextlib import closing

import pytest

from app.registry.database import Database
from tests.support.api import ROOMS, assert_problem, warnings_of
from tests.support.tables import ENDLESS_FIT, noisy_csv
from tests.support.waiting import eventually


def test_a_job_ends_in_its_tree_or_its_error_and_then_expires(serve_here):
    server, file = serve_here(job_keep_seconds=3), noisy_csv(300).replace("\n", ",\n").replace("y,", "y,empty", 1)
    job = server.job_when(server.start_job(file, target="y"), "succeeded", "failed")
    assert (job["progress"], job["error"], warnings_of(job)) == (1, None, {("column_excluded", "empty")})
    assert server.nodes({"id": job["tree_id"]}) == server.nodes(server.fit(file, target="y"))

    location = server.start_job(ROOMS, target="rent")
    error = server.job_when(location, "succeeded", "failed")["error"]
    assert (error["status"], error["code"]) == (422, "unknown_column")
    eventually(lambda: not server.http.get(location).is_success)
    assert_problem(server.http.get(location), 404, "job_not_found")


def test_any_replica_sees_progress_and_can_cancel(serve_here):
    owner, other = serve_here(workers=1, **ENDLESS_FIT.settings), serve_here()
    running, queued = (owner.start_job(**ENDLESS_FIT.request) for _ in range(2))
    first = eventually(lambda: (job := other.get(running))["stage"] == "validating" and job)
    eventually(lambda: first["progress"] < other.get(running)["progress"] < 1)
    assert other.get(queued)["state"] == "queued"

    assert [other.http.delete(location).json()["state"] for location in (queued, running)] == ["cancelled"] * 2
    eventually(lambda: owner.metric("heavy_requests") == 0)
    assert owner.get(running)["state"] == "cancelled" and owner.get("/trees")["trees"] == []


def test_a_formula_job_reports_progress_can_be_cancelled_and_ends_in_its_tree(serve_here):
    server = serve_here(workers=1, **ENDLESS_FIT.settings)
    location = server.start_job(**ENDLESS_FIT.request, leaf_model="linear")
    first = eventually(lambda: (job := server.get(location))["stage"] == "validating" and job)
    eventually(lambda: first["progress"] < server.get(location)["progress"] < 1)
    assert server.http.delete(location).json()["state"] == "cancelled"

    request = {"file": noisy_csv(300), "target": "y", "leaf_model": "linear"}
    job = server.job_when(server.start_job(**request), "succeeded", "failed")
    assert (job["progress"], job["error"]) == (1, None)
    in_background = server.get(f"/trees/{job['tree_id']}/export")["formulas"]
    assert in_background["terms"]
    assert in_background == server.get(f"/trees/{server.fit(**request)['id']}/export")["formulas"]


def test_a_job_whose_server_died_fails(serve, serve_here):
    owner, other = serve(**ENDLESS_FIT.settings), serve_here(job_lost_seconds=2)
    location = owner.start_job(**ENDLESS_FIT.request)
    owner.job_when(location, "running")
    owner.kill()
    assert other.job_when(location, "failed")["error"]["code"] == "job_lost"


def test_a_job_has_the_held_out_predictions_that_a_reply_would(api):
    table = noisy_csv(200)
    job = api.job_when(api.start_job(table, target="x1", held_out=True), "succeeded")
    reply = api.fit(table, target="x1", held_out=True)
    assert all(job[name] == reply[name] is not None for name in ("held_out_predictions", "held_out_targets"))
    assert api.job_when(api.start_job(table, target="x1"), "succeeded")["held_out_predictions"] is None


@pytest.mark.parametrize("deleted", ["/trees/{tree_id}", "/jobs/{id}"])
def test_held_out_rows_go_with_their_tree_or_their_job(api, deleted):
    job, other = (api.job_when(api.start_job(noisy_csv(60), target="x1", held_out=True), "succeeded") for _ in range(2))
    assert api.http.delete(deleted.format(**job)).is_success
    assert api.get(f"/jobs/{job['id']}") == job | {"held_out_predictions": None, "held_out_targets": None}
    assert api.get(f"/jobs/{other['id']}")["held_out_targets"]


def test_an_upgrade_forgets_the_held_out_rows_of_deleted_trees(tmp_path):
    with (
        closing(Database(f"sqlite:///{tmp_path}/old.db")) as database,
        closing(sqlite3.connect(tmp_path / "old.db")) as old,
    ):
        database.migrate()
        old.executescript("""
            UPDATE alembic_version SET version_num = '0003';
            INSERT INTO trees VALUES ('kept', '', '', '');
            INSERT INTO jobs (id, tree_id, held_out, state, stage, progress, warnings, touched_at)
            VALUES ('a', 'kept', 'rows', '', '', 1, '[]', 0), ('b', 'deleted', 'rows', '', '', 1, '[]', 0);
        """)
        database.migrate()
        assert old.execute("SELECT held_out FROM jobs ORDER BY id").fetchall() == [("rows",), (None,)]
