"""Fits that run in the background."""

from typing import Annotated

from fastapi import Path, Request
from pydantic_core import from_json

from app.api.problems import Problem
from app.api.resources import resources_of
from app.api.routing import new_router
from app.registry.job_store import Job, State
from gainwood.notices import Notice
from gainwood.usecases.fit import HeldOutRows

router = new_router("jobs")

_JobId = Annotated[str, Path(description="As `POST /trees` returned it, with `Prefer: respond-async`.")]


class JobReply(HeldOutRows):
    id: str
    state: State
    stage: str
    progress: float
    tree_id: str | None
    warnings: list[Notice]
    error: Problem | None


def job_reply(job: Job) -> JobReply:
    held_out = from_json(job.held_out) if job.held_out else {}
    return JobReply(**vars(job) | held_out | {"error": job.error and Problem.of(job.error)})


@router.get("/jobs/{id}")
def get_job(request: Request, id: _JobId) -> JobReply:
    """How far the fit has come, and in the end its tree or its error."""
    return job_reply(resources_of(request).jobs.get(id))


@router.delete("/jobs/{id}")
def cancel_job(request: Request, id: _JobId) -> JobReply:
    """Stop the fit. A job that has already ended keeps its tree, and loses its held-out rows."""
    return job_reply(resources_of(request).jobs.cancel(id))
