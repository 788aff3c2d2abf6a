"""The state of jobs, in SQL so that every replica sees it."""

import re
import secrets
import time
from dataclasses import asdict, dataclass
from typing import Any, Literal

import sqlalchemy as sa

from app.errors import Conflict, NotFound, error_of_kind
from app.registry.database import Database
from app.registry.tables import jobs
from gainwood.errors import GainwoodError, Unavailable, quote
from gainwood.notices import Notice, notice_from

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

_JOB_ID = re.compile(r"j_[0-9a-f]{24}")
_IS_ACTIVE = jobs.c.state.in_(["queued", "running"])
_LOST = Unavailable("job_lost", "The server that had this job stopped, or lost the database. Send the request again.")


@dataclass(frozen=True)
class Job:
    id: str
    state: State
    stage: str
    progress: float
    tree_id: str | None
    warnings: list[Notice]
    error: GainwoodError | None
    held_out: str | None = None  # the fields that the option of that name adds to a fit's reply, as JSON


class JobStore:
    """A job's owner touches it while it is active. Whoever finds one long untouched marks it failed."""

    def __init__(self, database: Database, lost_seconds: float, keep_seconds: float) -> None:
        self._database = database
        self._lost_seconds = lost_seconds
        self._keep_seconds = keep_seconds

    def create(self) -> Job:
        job = Job(f"j_{secrets.token_hex(12)}", "queued", "queued", 0.0, None, [], None)
        with self._database.writing() as connection:
            connection.execute(jobs.delete().where(jobs.c.touched_at < time.time() - self._keep_seconds, ~_IS_ACTIVE))
            _fail(connection, jobs.c.touched_at < time.time() - self._lost_seconds, _LOST)
            connection.execute(jobs.insert(), asdict(job) | {"touched_at": time.time()})
        return job

    def get(self, job_id: str) -> Job:
        """A job as it stands. One whose server has gone silent is failed first."""
        row = None
        if _JOB_ID.fullmatch(job_id):
            with self._database.reading() as connection:
                row = connection.execute(jobs.select().where(jobs.c.id == job_id)).first()
        is_active = row and row.state in ("queued", "running")
        idle = time.time() - row.touched_at if row else 0
        if is_active and idle > self._lost_seconds:
            self.fail(job_id, _LOST)
            return self.get(job_id)
        if row is None or (not is_active and idle > self._keep_seconds):
            raise NotFound("job_not_found", f"There is no job {quote(job_id)}, or it has expired. Look in GET /trees.")
        error = row.error and error_of_kind(**row.error)
        warnings = list(map(notice_from, row.warnings))
        return Job(row.id, row.state, row.stage, row.progress, row.tree_id, warnings, error, row.held_out)

    def touch(self, job_id: str, stage: str, progress: float) -> bool:
        """Returns whether the job is still wanted."""
        with self._database.writing() as connection:
            state = "queued" if stage == "queued" else "running"
            return _update(connection, jobs.c.id == job_id, state=state, stage=stage, progress=progress)

    def cancel(self, job_id: str) -> Job:
        """Stop a job. One that has ended keeps its outcome, and loses its held-out rows."""
        self.get(job_id)
        with self._database.writing() as connection:
            _update(connection, jobs.c.id == job_id, state="cancelled")
            forget_held_out(connection, jobs.c.id == job_id)
        return self.get(job_id)

    def fail(self, job_id: str, error: GainwoodError) -> None:
        with self._database.writing() as connection:
            _fail(connection, jobs.c.id == job_id, error)

    @staticmethod
    def succeed(
        job_id: str, tree_id: str, warnings: list[Notice], held_out: str | None, connection: sa.Connection
    ) -> None:
        """In the transaction that stores the tree, so that a cancelled job leaves none."""
        outcome = {"tree_id": tree_id, "warnings": [asdict(warning) for warning in warnings], "held_out": held_out}
        if not _update(connection, jobs.c.id == job_id, state="succeeded", stage="done", progress=1.0, **outcome):
            raise Conflict("job_ended", "The job had already ended.")


def forget_held_out(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """They hold each training row's target, so they must not outlive their tree or their job."""
    connection.execute(jobs.update().where(which).values(held_out=None))


def _fail(connection: sa.Connection, which: sa.ColumnElement[bool], error: GainwoodError) -> None:
    remedies = [asdict(remedy) for remedy in error.remedies]
    described = {"kind": type(error).__name__, "code": error.code, "detail": error.detail, "remedies": remedies}
    _update(connection, which, state="failed", error=described)


def _update(connection: sa.Connection, which: sa.ColumnElement[bool], **values: Any) -> bool:
    """A job that has ended keeps its outcome."""
    return (
        connection.execute(jobs.update().where(which, _IS_ACTIVE).values(touched_at=time.time(), **values)).rowcount > 0
    )
