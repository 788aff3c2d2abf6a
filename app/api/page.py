"""The web page's files, and the sample tables that it offers."""

from functools import partial
from pathlib import Path as FilePath
from typing import Annotated

from fastapi import Path, Request, Response
from fastapi.responses import FileResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from app.api.openapi import also_returns
from app.api.routing import new_router, run
from app.handlers.samples import SAMPLES, SamplesReply, sample_csv
from app.jobs.work import Work

router = new_router("samples")

_FILES = FilePath(__file__).parents[1] / "web"
_ASK_EACH_TIME = {"Cache-Control": "no-cache"}  # or a browser would mix two releases' modules after an upgrade
_ONLY_OUR_OWN = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


@router.get("/samples")
async def list_samples() -> SamplesReply:
    """Small tables to try the service on."""
    return SamplesReply(samples=SAMPLES)


@router.get("/samples/{name}", response_class=Response, responses=also_returns("text/csv"))
async def get_sample(
    request: Request, name: Annotated[str, Path(openapi_examples={"rooms": {"value": "rooms"}})]
) -> Response:
    """One of them, as CSV."""
    return Response(await run(request, Work(partial(sample_csv, name))), media_type="text/csv")


async def _index(request: Request) -> Response:
    return FileResponse(_FILES / "index.html", headers={"Content-Security-Policy": _ONLY_OUR_OWN} | _ASK_EACH_TIME)


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_ASK_EACH_TIME)
        return response


router.routes += [Route("/", _index), Mount("/web", _PageFiles(directory=_FILES))]
