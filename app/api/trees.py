"""Fit, import, list, read and delete trees."""

import asyncio
import json
from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import Header, Query, Request, Response
from pydantic import BaseModel

from app.api import examples
from app.api.bodies import receive
from app.api.jobs import JobReply, job_reply
from app.api.openapi import json_body, table_body
from app.api.preferences import wants_job
from app.api.replies import FitReply
from app.api.resources import resources_of
from app.api.routing import TreeName, json_reply, new_router, run, while_client_waits
from app.handlers import trees
from app.handlers.call import Call
from app.jobs.work import Work
from app.registry.stored import StoredTree
from gainwood.errors import InvalidInput
from gainwood.exports.summary import TreeSummary
from gainwood.storage.record import TREE_ID
from gainwood.storage.stored import TreeDocument
from gainwood.usecases.fit_options import FitOptions
from gainwood.usecases.refit.options import RefitOptions

router = new_router("trees")


class TreePage(BaseModel):
    trees: list[TreeSummary]
    next_cursor: str | None


_Prefer = Annotated[str, Header(description="`respond-async` to fit as a job.")]
_AS_A_JOB: dict[int | str, dict[str, Any]] = {
    202: {"model": JobReply, "description": "Accepted as a job, whose address is in `Location`."}
}


@router.post(
    "/trees",
    status_code=201,
    response_model=FitReply,
    responses=_AS_A_JOB,
    openapi_extra=table_body("Fit", FitOptions, examples.FIT),
)
async def fit_tree(request: Request, prefer: _Prefer = "") -> Response:
    """Fit a decision tree or a scorecard. With only `target`, it is a tree whose size cross-validation chooses."""
    return await _fit(request, trees.fit_tree)


@router.post(
    "/trees/{id}/refit",
    name="refit",
    status_code=201,
    response_model=FitReply,
    responses=_AS_A_JOB,
    openapi_extra=table_body("Refit", RefitOptions, examples.REFIT),
)
async def refit_tree(request: Request, id: TreeName, prefer: _Prefer = "") -> Response:
    """Make a new scorecard from a stored one: on new rows, or with a factor dropped, redone or pinned."""
    return await _fit(request, trees.refit_tree, await resources_of(request).tree(id))


async def _fit(
    request: Request, handler: Callable[[Call], trees.NewTree], parent: StoredTree | None = None
) -> Response:
    """Make a tree and store it, while the client waits or as a job."""
    resources = resources_of(request)
    with ExitStack() as clean_up:
        submission = clean_up.enter_context(await receive(request))
        work = Work(handler, submission, parent)
        if not wants_job(request):  # `prefer` is only the first line of that header
            return await _store(request, await while_client_waits(request, resources.runner.run_fit(work)))
        job = await resources.background.start(work)
        clean_up.pop_all()
    headers = _location(request, f"/jobs/{job.id}") | {"Preference-Applied": "respond-async"}
    return json_reply(job_reply(job).model_dump_json(), 202, headers)


@router.post(
    "/trees/import",
    status_code=201,
    response_model=FitReply,
    openapi_extra=json_body(TreeDocument, examples.IMPORT),
)
async def import_tree(request: Request) -> Response:
    """Store a document from `/export` under a new id."""
    with await receive(request, accepts_form=False, is_tree=True) as submission:
        return await _store(request, await run(request, Work(trees.import_tree, submission)))


async def _store(request: Request, new: trees.NewTree) -> Response:
    await asyncio.to_thread(resources_of(request).registry.add, new.stored, new.document)
    return json_reply(new.reply, 201, _location(request, f"/trees/{new.stored.record.id}"))


def _location(request: Request, path: str) -> dict[str, str]:
    return {"Location": request.scope.get("root_path", "") + path}


@router.get("/trees", response_model=TreePage)
async def list_trees(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the page before.")] = None,
    name: Annotated[str | None, Query(max_length=200, description="Only trees whose name holds this text.")] = None,
) -> Response:
    """Summaries, newest first."""
    if cursor and not TREE_ID.fullmatch(cursor):
        raise InvalidInput("invalid_option", "The option cursor can't be used: send a next_cursor as it was given.")
    resources = resources_of(request)
    limits = resources.limits
    found = await asyncio.to_thread(resources.registry.summaries, limit + 1, cursor, name, limits.max_reply_bytes)
    page = found[:limit]
    limits.check_reply_bytes(page[-1].size_so_far if page else 0, "Lower limit")
    summaries = ",".join(listed.summary for listed in page)
    next_cursor = json.dumps(page[-1].id if len(found) > limit else None)
    return json_reply(f'{{"trees":[{summaries}],"next_cursor":{next_cursor}}}')


@router.get("/trees/{id}", response_model=TreeSummary)
async def get_tree(request: Request, id: TreeName) -> Response:
    """What the tree predicts from, how it was fitted, and how well it does."""
    return json_reply((await resources_of(request).tree(id)).summary)


@router.delete("/trees/{id}", status_code=204)
async def delete_tree(request: Request, id: TreeName) -> None:
    """A tree that has an alias can't be deleted."""
    await asyncio.to_thread(resources_of(request).registry.delete, id)
