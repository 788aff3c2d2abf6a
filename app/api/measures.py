"""Routes that measure a table and store nothing."""

from fastapi import Request, Response

from app.api import examples, replies
from app.api.bodies import receive
from app.api.openapi import table_body
from app.api.resources import resources_of
from app.api.routing import answer, json_reply, new_router, run
from app.handlers import measures
from app.handlers.call import TreeWanted
from app.jobs.work import Work
from gainwood.usecases.inequality import GiniOptions
from gainwood.usecases.inspect import InspectOptions
from gainwood.usecases.measures import MeasuresOptions
from gainwood.usecases.scan.options import ScanOptions

router = new_router("measures")


@router.post(
    "/measures",
    response_model=replies.DistributionReply | replies.PairReply,
    openapi_extra=table_body("Measures", MeasuresOptions, examples.MEASURES, needs_table=False),
)
async def measure_information(request: Request) -> Response:
    """Entropy, Gini impurity and mutual information, in bits, of one distribution or a pair."""
    return await answer(request, measures.measure_information)


@router.post("/scan", response_model=replies.ScanReply, openapi_extra=table_body("Scan", ScanOptions, examples.SCAN))
async def scan_cuts(request: Request) -> Response:
    """How much each cut of each feature tells about the target. The left side is `value < threshold`."""
    with await receive(request) as submission:
        result = await run(request, Work(measures.scan_cuts, submission))
        while isinstance(result, TreeWanted):
            stored = await resources_of(request).tree(result.tree_id)
            result = await run(request, Work(measures.scan_cuts, submission, stored))
    return json_reply(result)


@router.post(
    "/inequality/gini",
    response_model=replies.GiniReply,
    openapi_extra=table_body("Gini", GiniOptions, examples.GINI, needs_table=False),
)
async def measure_inequality(request: Request) -> Response:
    """The Gini coefficient with its interval, the Lorenz curve, and Theil, Atkinson and Palma, also by group."""
    return await answer(request, measures.measure_inequality)


@router.post(
    "/tables/inspect",
    response_model=replies.InspectReply,
    openapi_extra=table_body("Inspect", InspectOptions, examples.INSPECT),
)
async def inspect_table(request: Request) -> Response:
    """How a table is read: its layout, each column's type and range, and its first 20 rows."""
    return await answer(request, measures.inspect_table)
