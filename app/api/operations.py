"""Routes for those who run the service."""

from typing import Literal

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from app.api.openapi import also_returns
from app.api.resources import resources_of
from app.api.routing import new_router
from gainwood import __version__

router = new_router("operations")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    database: Literal["up", "down"]


@router.get("/health")
async def get_health(request: Request) -> Health:
    """200 once trees can be fitted and served, and still while the database is down, since loaded trees answer."""
    return Health(status="ok", version=__version__, database="up" if resources_of(request).database_is_up else "down")


@router.get("/metrics", response_class=Response, responses=also_returns("text/plain"))
async def get_metrics(request: Request) -> Response:
    """Prometheus metrics of this process."""
    return Response(resources_of(request).metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
