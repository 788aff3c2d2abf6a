"""Routes that put rows to a stored tree."""

import json
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, BinaryIO

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from app.api import examples, replies
from app.api.bodies import receive
from app.api.openapi import also_returns, table_body
from app.api.preferences import wants_csv
from app.api.resources import resources_of
from app.api.routing import (
    VARIES_BY_ACCEPT,
    PlainJsonReply,
    TreeName,
    answer,
    json_reply,
    new_router,
    run,
    while_client_waits,
)
from app.handlers import predictions
from app.handlers.call import Call, TreeWanted
from app.handlers.plain_rows import predict_plain
from app.handlers.predictions import Predicted
from app.handlers.submission import Submission
from app.jobs.work import Result, Work
from app.registry.stored import StoredTree
from gainwood.errors import counted
from gainwood.notices import Notice
from gainwood.usecases import compare, drift, evaluate, explain, predict

router = new_router("predictions")

_MOST_PLAIN_BYTES = 2**14
_MOST_HEADER_BYTES = 3000
_MOST_HEADER_WARNINGS = 20
_CHUNK_BYTES = 2**20


@router.post(
    "/trees/{id}/predict",
    name="predict",
    response_model=replies.PredictReply,
    responses=also_returns("text/csv"),
    openapi_extra=table_body("Predict", predict.PredictOptions, examples.PREDICT, accepts_csv=True),
)
async def predict_rows(request: Request, id: TreeName) -> Response:
    """One prediction for each row. With `Accept: text/csv`, the rows come back with their predictions added."""
    resources = resources_of(request)
    stored = await resources.tree(id)
    with await receive(request, accepts_csv=True) as submission:
        alias = "" if id == stored.record.id else id
        if wants_csv(request):
            scored, rows, warned_rows = await _as_csv(request, predictions.predict_to_csv, stored, submission, _run)
            resources.metrics.predicted_rows.add(alias, rows, warned_rows)
            return scored
        predicted = None
        if submission.boundary is None and submission.size <= _MOST_PLAIN_BYTES:
            predicted = predict_plain(stored.record, submission.content(), resources.limits)
        if predicted is None:
            predicted = await _run(request, Work(predictions.predict_rows, submission, stored))
        reply, rows, warned_rows = predicted
        resources.metrics.predicted_rows.add(alias, rows, warned_rows)
        return PlainJsonReply(reply)


async def _run(request: Request, work: Work[Result]) -> Result:
    return await while_client_waits(request, resources_of(request).runner.run_prediction(work))


async def _as_csv(
    request: Request,
    handler: Callable[[BinaryIO, Call], Predicted[list[Notice]]],
    stored: StoredTree,
    submission: Submission,
    run_work: Callable[[Request, Work[Any]], Awaitable[Any]],
) -> Predicted[Response]:
    """By way of a file, so that an error is known before the first byte, and a slow client holds no worker."""
    with ExitStack() as unless_done:
        file = unless_done.enter_context(tempfile.TemporaryFile(prefix="gainwood-"))
        work = Work(partial(handler, file), submission, stored)
        warnings, rows, warned_rows = await run_work(request, work)
        unless_done.pop_all()
    headers = {"Content-Disposition": 'attachment; filename="predictions.csv"', "Gainwood-Warnings": _header(warnings)}
    return (
        StreamingResponse(_chunks(file), headers=headers | VARIES_BY_ACCEPT, media_type="text/csv"),
        rows,
        warned_rows,
    )


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")


def _header(warnings: list[Notice]) -> str:
    """The warnings as ASCII JSON for a response header, most important first, and short enough for proxies.

    If some had to be left out, a last warning says how many.
    """
    shown = sorted(warnings, key=_rank)[:_MOST_HEADER_WARNINGS]
    while len(text := _as_json(shown, cut=len(warnings) - len(shown))) > _MOST_HEADER_BYTES:
        shown.pop()
    return text


def _rank(warning: Notice) -> tuple[bool, bool, bool]:
    """A sort key: warnings about the file's rows first, then unseen categories, and last absent features."""
    return warning.column is not None, warning.code != "unseen_category", warning.code == "absent_feature"


def _as_json(warnings: list[Notice], cut: int) -> str:
    if cut:
        message = f"This header had no room for {counted(cut, 'more warning')}. Ask for JSON to see them all."
        warnings = [*warnings, Notice("warnings_cut", message)]
    in_short = [{"code": each.code, "message": each.message, "column": each.column} for each in warnings]
    return json.dumps(in_short).replace("\x7f", "\\u007f")


@router.post(
    "/trees/{id}/explain",
    name="explain",
    response_model=replies.ExplainReply,
    responses=also_returns("text/csv"),
    openapi_extra=table_body("Explain", explain.ExplainOptions, examples.EXPLAIN, accepts_csv=True),
)
async def explain_rows(request: Request, id: TreeName) -> Response:
    """Why each row gets its prediction, how sure that is, and what would change it.

    With `Accept: text/csv`, the rows come back with their predictions and their three main reasons.
    """
    stored = await resources_of(request).tree(id)
    with await receive(request, accepts_csv=True) as submission:
        if wants_csv(request):
            return (await _as_csv(request, predictions.explain_to_csv, stored, submission, run))[0]
        return PlainJsonReply(await run(request, Work(predictions.explain_rows, submission, stored)))


@router.post(
    "/trees/{id}/evaluate",
    name="evaluate",
    response_model=evaluate.ClassEvaluation | evaluate.ValueEvaluation,
    openapi_extra=table_body("Evaluate", evaluate.EvaluateOptions, examples.EVALUATE),
)
async def evaluate_rows(request: Request, id: TreeName) -> Response:
    """Score the tree on labelled rows, beside a one-leaf baseline."""
    return await answer(request, predictions.evaluate_rows, await resources_of(request).tree(id))


@router.post(
    "/trees/{id}/drift",
    name="drift",
    response_model=replies.DriftReply,
    openapi_extra=table_body("Drift", drift.DriftOptions, examples.DRIFT),
)
async def measure_drift(request: Request, id: TreeName) -> Response:
    """Which features of new rows have moved from training, beyond chance. Labels are not needed."""
    return await answer(request, predictions.measure_drift, await resources_of(request).tree(id))


@router.post(
    "/trees/{id}/compare",
    name="compare",
    response_model=replies.CompareReply,
    openapi_extra=table_body("Compare", compare.CompareOptions, examples.COMPARE, needs_table=False),
)
async def compare_trees(request: Request, id: TreeName) -> Response:
    """What changed from the `other` tree to this one: a scorecard's figures, and with a table its rows' answers."""
    resources = resources_of(request)
    stored = await resources.tree(id)
    with await receive(request) as submission:
        result = await run(request, Work(partial(predictions.compare_trees, None), submission, stored))
        while isinstance(result, TreeWanted):
            other = await resources.unlogged_tree(result.tree_id)
            result = await run(request, Work(partial(predictions.compare_trees, other), submission, stored))
    return json_reply(result)
