"""The application. `uvicorn app.main:app` serves it with settings from the environment."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from app.api import add_routes
from app.api.gateway import Gateway
from app.api.keys import Keys
from app.api.logs import set_up_logging
from app.api.metrics import Metrics
from app.api.prefix import Prefix
from app.api.resources import open_resources
from app.api.sites import Sites
from app.api.swagger import STATIC_URL, swagger_page
from app.api.upgrades import decline_upgrades
from app.settings import Settings
from gainwood import __version__

_DESCRIPTION = """
Turns a raw table into a small decision tree that people can read, check and serve.

Send a table as `data` in a JSON body, or as `file` in a form. Start with `POST /trees`, and use its `id`.
"""


def create_app(settings: Settings) -> FastAPI:
    keys = Keys(settings)
    metrics = Metrics()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        set_up_logging(settings.log_level)
        async with open_resources(settings, metrics) as app.state.resources:
            yield

    app = FastAPIOffline(
        title="Gainwood",
        version=__version__,
        description=_DESCRIPTION.strip(),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        static_url=STATIC_URL,
        separate_input_output_schemas=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # `Gateway` counts and logs requests
    )
    app.add_route("/docs", swagger_page, include_in_schema=False)
    add_routes(app)
    paths = [getattr(route, "path", "/") for route in app.routes]
    prefix = Prefix(settings.root_path, paths) if settings.root_path else None
    app.add_middleware(Gateway, keys=keys, sites=Sites(settings, keys.are_required), prefix=prefix, metrics=metrics)
    decline_upgrades()
    return app


@cache
def __getattr__(name: str) -> FastAPI:
    """`app` is made on first use, so that `gainwood serve` can let its flags overrule a bad variable."""
    if name != "app":
        raise AttributeError(name)
    return create_app(Settings())
