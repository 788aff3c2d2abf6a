"""A stored tree in other forms."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response

from app.api.openapi import also_returns
from app.api.resources import resources_of
from app.api.routing import TreeName, json_reply, new_router, run
from gainwood.exports.document import TreeDocument
from gainwood.exports.dot import Framing
from gainwood.exports.image import ImageFormat
from gainwood.learn import views

router = new_router("exports")

_MaxDepth = Annotated[int | None, Query(ge=0, description="Draw no deeper than this.")]
_Highlight = Annotated[int | None, Query(ge=0, description="A node whose path is marked.")]
_Reveal = Annotated[int | None, Query(ge=0, description="A node to draw however deep, with its path and children.")]
_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}


async def _view(request: Request, name: str, service: Callable[..., bytes], *options: Any) -> bytes:
    return await run(request, partial(service, (await resources_of(request).tree(name)).record, *options))


@router.get("/trees/{id}/nodes", response_model=views.NodesReply)
async def get_nodes(request: Request, id: TreeName) -> Response:
    """Every node in pre-order, each with the condition that leads into it."""
    return json_reply(await _view(request, id, views.nodes))


@router.get("/trees/{id}/dot", response_class=Response, responses=also_returns("text/vnd.graphviz"))
async def get_dot(
    request: Request, id: TreeName, max_depth: _MaxDepth = None, highlight: _Highlight = None, reveal: _Reveal = None
) -> Response:
    """The picture as Graphviz source."""
    source = await _view(request, id, views.picture, None, Framing(max_depth, highlight, reveal))
    return Response(source, media_type="text/vnd.graphviz")


@router.get("/trees/{id}/image", response_class=Response, responses=also_returns(*_IMAGE_TYPES.values()))
async def get_image(
    request: Request,
    id: TreeName,
    format: ImageFormat = "svg",
    max_depth: _MaxDepth = None,
    highlight: _Highlight = None,
    reveal: _Reveal = None,
) -> Response:
    """The picture. A large tree is cut at the depth that fits, and says so."""
    picture = await _view(request, id, views.picture, format, Framing(max_depth, highlight, reveal))
    return Response(picture, media_type=_IMAGE_TYPES[format])


@router.get("/trees/{id}/rules", response_model=views.RulesReply, responses=also_returns("text/plain"))
async def get_rules(request: Request, id: TreeName, format: Literal["json", "text"] = "json") -> Response:
    """One rule for each leaf, with the conditions on each feature merged."""
    media_type = "application/json" if format == "json" else "text/plain"
    return Response(await _view(request, id, views.rules, format), media_type=media_type)


@router.get("/trees/{id}/sql", response_class=Response, responses=also_returns("text/plain"))
async def get_sql(request: Request, id: TreeName) -> Response:
    """One `CASE` expression that gives the tree's predictions in PostgreSQL, SQLite and DuckDB."""
    return Response(await _view(request, id, views.sql), media_type="text/plain")


@router.get("/trees/{id}/export", response_model=TreeDocument)
async def export_tree(request: Request, id: TreeName) -> Response:
    """The whole tree as one versioned document, which every later release can import."""
    return json_reply(await _view(request, id, views.export))
