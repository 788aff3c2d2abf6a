"""Every error as application/problem+json (RFC 9457)."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import Match

from app.errors import Conflict, NotFound, Stalled, StorageFull
from gainwood.errors import GainwoodError, InvalidInput, Remedy, TooLarge, Unavailable, UnsupportedFormat, quote
from gainwood.options import option_error

MEDIA_TYPE = "application/problem+json"
_STATUS = {
    NotFound: 404,
    Stalled: 408,
    Conflict: 409,
    TooLarge: 413,
    UnsupportedFormat: 415,
    InvalidInput: 422,
    Unavailable: 503,
    StorageFull: 507,
}
_HEADERS = {408: {"Connection": "close"}, 503: {"Retry-After": "2"}}


class Problem(BaseModel):
    status: int
    title: str
    code: str = Field(description="Stable: programs may depend on it.")
    detail: str = Field(description="The cause and the remedy.")
    remedies: list[Remedy] = Field([], description="For some errors, options that would put them right.")

    @classmethod
    def of(cls, error: GainwoodError) -> "Problem":
        status = _STATUS.get(type(error), 500)
        return cls(
            status=status,
            title=HTTPStatus(status).phrase,
            code=error.code,
            detail=error.detail,
            remedies=[*error.remedies],
        )


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: object) -> Response:
    body = {"status": status, "title": HTTPStatus(status).phrase, "code": code, "detail": detail, **more}
    headers = _HEADERS.get(status, headers)
    return Response(json.dumps(body, ensure_ascii=False).encode(errors="replace"), status, headers, MEDIA_TYPE)


def problem_for(error: GainwoodError) -> Response:
    remedies = {"remedies": list(map(vars, error.remedies))} if error.remedies else {}
    return problem(_STATUS.get(type(error), 500), error.code, error.detail, None, **remedies)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(GainwoodError)
    async def ours(request: Request, error: GainwoodError) -> Response:
        return problem_for(error)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return problem_for(option_error(fault["loc"][1:], fault["type"], fault["msg"]))

    @app.exception_handler(HTTPException)
    async def no_such_route(request: Request, error: HTTPException) -> Response:
        path = quote(request.scope["path"])
        if error.status_code != 405:
            return problem(error.status_code, "route_not_found", f"There is nothing at {path}. /docs lists the routes.")
        routes = [route for route in app.routes if route.matches(request.scope)[0] != Match.NONE]
        methods = {method for route in routes for method in getattr(route, "methods", [])} or {"GET"}
        allowed = ", ".join(sorted(methods | {"HEAD"} if "GET" in methods else methods))
        return problem(
            405, "method_not_allowed", f"{path} doesn't take that method. Use {allowed}.", {"Allow": allowed}
        )
