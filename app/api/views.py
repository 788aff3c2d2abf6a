"""A stored tree in other forms."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import Path, Query, Request, Response

from app.api import replies
from app.api.openapi import also_returns
from app.api.resources import resources_of
from app.api.routing import VARIES_BY_ACCEPT, TreeName, json_reply, new_router, run
from app.handlers import views
from app.handlers.call import Call
from app.jobs.work import Work
from gainwood.exports.dot import Framing
from gainwood.exports.image import ImageFormat
from gainwood.exports.nodes import NodeDetail
from gainwood.exports.report import POLICY as REPORT_POLICY
from gainwood.exports.scorecard import Card
from gainwood.exports.sql import DialectName, SqlOptions, SqlOutput
from gainwood.storage.stored import TreeDocument

router = new_router("exports")

_NodeId = Annotated[int, Path(ge=0, openapi_examples={"root": {"value": 0}})]
_MaxDepth = Annotated[int | None, Query(ge=0, description=Framing.model_fields["max_depth"].description)]
_Highlight = Annotated[int | None, Query(ge=0, description=Framing.model_fields["highlight"].description)]
_Reveal = Annotated[int | None, Query(ge=0, description=Framing.model_fields["reveal"].description)]
_OnlyPlace = Annotated[bool, Query(description=Framing.model_fields["only_place"].description)]
_Output = Annotated[SqlOutput, Query(description=SqlOptions.model_fields["output"].description)]
_Class = Annotated[str | None, Query(alias="class", description=SqlOptions.model_fields["class_"].description)]
_Dialect = Annotated[DialectName | None, Query(description=SqlOptions.model_fields["dialect"].description)]
_Table = Annotated[str | None, Query(min_length=1, description=SqlOptions.model_fields["table"].description)]
_Raw = Annotated[bool, Query(description=SqlOptions.model_fields["raw"].description)]
_ONNX_TYPE = "application/octet-stream"
_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
_BYTES = "application/octet-stream"  # some client generators know no other type that is not text
_RulesFormat = Annotated[
    Literal["json", "text"],
    Query(description="A generated client parses this reply as JSON. For text, it calls `/trees/{id}/text`."),
]


async def _view(request: Request, name: str, handler: Callable[[Call], bytes]) -> bytes:
    return await run(request, Work(handler, tree=await resources_of(request).tree(name)))


@router.get("/trees/{id}/nodes", response_model=replies.NodesReply)
async def get_nodes(request: Request, id: TreeName) -> Response:
    """Every node in pre-order, each with the condition that leads into it."""
    return json_reply(await _view(request, id, views.nodes))


@router.get("/trees/{id}/nodes/{node_id}", response_model=NodeDetail)
async def get_node(request: Request, id: TreeName, node_id: _NodeId) -> Response:
    """One node, with the conditions on the way to it merged into a clause for each feature."""
    return json_reply(await _view(request, id, partial(views.node, node_id)))


@router.get("/trees/{id}/dot", response_class=Response, responses=also_returns("text/vnd.graphviz"))
async def get_dot(
    request: Request,
    id: TreeName,
    max_depth: _MaxDepth = None,
    highlight: _Highlight = None,
    reveal: _Reveal = None,
    only_place: _OnlyPlace = False,
) -> Response:
    """The picture as Graphviz source."""
    framing = Framing(max_depth=max_depth, highlight=highlight, reveal=reveal, only_place=only_place)
    source = await _view(request, id, partial(views.dot, framing))
    return Response(source, media_type="text/vnd.graphviz")


@router.get("/trees/{id}/image", response_class=Response, responses=also_returns(*_IMAGE_TYPES.values(), _BYTES))
async def get_image(
    request: Request,
    id: TreeName,
    format: ImageFormat = "svg",
    max_depth: _MaxDepth = None,
    highlight: _Highlight = None,
    reveal: _Reveal = None,
    only_place: _OnlyPlace = False,
) -> Response:
    """The picture. A large tree is cut at the depth that fits, and says so."""
    framing = Framing(max_depth=max_depth, highlight=highlight, reveal=reveal, only_place=only_place)
    picture = await _view(request, id, partial(views.image, format, framing))
    wants_bytes = request.headers.get("accept") == _BYTES
    return Response(picture, headers=VARIES_BY_ACCEPT, media_type=_BYTES if wants_bytes else _IMAGE_TYPES[format])


@router.get("/trees/{id}/rules", response_model=replies.RulesReply, responses=also_returns("text/plain"))
async def get_rules(request: Request, id: TreeName, format: _RulesFormat = "json") -> Response:
    """One rule for each leaf, with the conditions on each feature merged."""
    if format == "text":
        return await get_text(request, id)
    return json_reply(await _view(request, id, views.rules))


@router.get("/trees/{id}/text", response_class=Response, responses=also_returns("text/plain"))
async def get_text(request: Request, id: TreeName) -> Response:
    """The rules as plain text."""
    return Response(await _view(request, id, views.rules_as_text), media_type="text/plain")


@router.get("/trees/{id}/scorecard", response_model=Card, responses=also_returns("text/csv"))
async def get_scorecard(request: Request, id: TreeName, format: Literal["json", "csv"] = "json") -> Response:
    """A scorecard's base, factors and exceptions. The CSV has every category, one to a row."""
    if format == "csv":
        return Response(await _view(request, id, views.scorecard_as_csv), media_type="text/csv")
    return json_reply(await _view(request, id, views.scorecard))


@router.get("/trees/{id}/sql", response_class=Response, responses=also_returns("text/plain"))
async def get_sql(
    request: Request,
    id: TreeName,
    output: _Output = "prediction",
    class_: _Class = None,
    dialect: _Dialect = None,
    table: _Table = None,
    raw: _Raw = True,
) -> Response:
    """One expression that gives each row's prediction, leaf or probability in a database, or else an error."""
    options = SqlOptions(output=output, class_=class_, dialect=dialect, table=table, raw=raw)
    return Response(await _view(request, id, partial(views.sql, options)), media_type="text/plain")


@router.get("/trees/{id}/onnx", response_class=Response, responses=also_returns(_ONNX_TYPE))
async def get_onnx(request: Request, id: TreeName) -> Response:
    """An ONNX model with an input for each column in use, which gives `prediction`, `leaf_id` and `probabilities`."""
    return Response(await _view(request, id, views.onnx), media_type=_ONNX_TYPE)


@router.get("/trees/{id}/report", response_class=Response, responses=also_returns("text/html"))
async def get_report(request: Request, id: TreeName) -> Response:
    """One self-contained page: the data, the model, its scores, its warnings and how it was fitted."""
    page = await _view(request, id, views.report)
    return Response(page, headers={"Content-Security-Policy": REPORT_POLICY}, media_type="text/html")


@router.get("/trees/{id}/export", response_model=TreeDocument)
async def export_tree(request: Request, id: TreeName) -> Response:
    """The whole tree as one versioned document, which every later release can import."""
    return json_reply(await _view(request, id, views.export))
