"""Describe what FastAPI can't see. Routes read their own bodies, since one that declares a form drops JSON."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import models_json_schema

from app.api.problems import MEDIA_TYPE, Problem
from gainwood.options import Options
from gainwood.table.cells.text import Label

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_ERRORS = {
    "4XX": "The request can't be used: 401 no key, 403 a read key or another site, 404, 409, 413, 415 or 422.",
    "5XX": "503 busy or the database is down, with `Retry-After`; 507 no room is left; 500 a fault of ours.",
}
_FORMATS = "CSV, TSV, xlsx, xls, ods, Parquet, JSON or JSON Lines, gzipped or not."
_FILE = {"type": "string", "format": "binary", "description": _FORMATS}
_Row = dict[str, Label | None]
_TableData = list[_Row] | dict[str, list[Label | None]] | _Row | dict[str, _Row]
_SHAPES = "A list of row objects, one row object, or an object of columns: equal lists, or objects as pandas writes."
_models: list[type[BaseModel]] = [Problem]
_forms: dict[str, type[Options]] = {}


def json_body(model: type[BaseModel], example: Schema) -> Schema:
    _models.append(model)
    content = {"application/json": {"schema": _reference(model.__name__), "example": example}}
    return {"requestBody": {"required": True, "content": content}}


def table_body(
    name: str, options: type[Options], example: Schema, needs_table: bool = True, accepts_csv: bool = False
) -> Schema:
    """The options beside a table, as `<name>Request` in JSON or `<name>Form` with a file."""
    field = Field(... if needs_table else None, description=_SHAPES)
    data: Any = (_TableData if needs_table else _TableData | None, field)
    _forms[name] = options
    extra = json_body(create_model(f"{name}Request", __base__=options, data=data), example)
    encoding = {option: {"style": "form", "explode": True} for option in sorted(options.taking(list))}
    extra["requestBody"]["content"]["multipart/form-data"] = {"schema": _reference(f"{name}Form"), "encoding": encoding}
    if accepts_csv:
        extra["requestBody"]["content"]["text/csv"] = {"schema": {"type": "string"}}
    return extra


def also_returns(*media_types: str) -> dict[int | str, Schema]:
    def schema(media_type: str) -> Schema:
        return {"type": "string"} if media_type.startswith("text/") else {"type": "string", "format": "binary"}

    return {200: {"content": {media_type: {"schema": schema(media_type)} for media_type in media_types}}}


def complete(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> Schema:
        document = generate()
        if "security" not in document:
            _add_schemas(document["components"]["schemas"])
            _add_errors(document)
            _add_request_id(document)
            _restore_examples(app, document)
            document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"key": []}, {}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def _reference(name: str) -> Schema:
    return {"$ref": _REFERENCE.format(model=name)}


def _add_schemas(schemas: Schema) -> None:
    _, found = models_json_schema([(model, "validation") for model in _models], ref_template=_REFERENCE)
    schemas |= found["$defs"] | schemas
    for name, options in _forms.items():
        request = schemas[f"{name}Request"]
        # Stated defaults would be sent back by generated clients, and sending a size option turns `auto` off.
        for field in request["properties"].values():
            if (default := field.pop("default", None)) not in (None, [], {}):
                field["description"] = f"{field.get('description', '')} Default: {str(default).lower()}.".strip()
        fields = {option: _as_field(request["properties"][option]) for option in options.model_fields}
        for option in options.taking(dict) - options.taking(list):
            description = f"{fields[option]['description']} An object is sent as JSON text."
            fields[option] = {
                "type": "string",
                "title": fields[option].get("title", option.title()),
                "description": description,
            }
        properties = {"file": _FILE} | {option: field for option, field in fields.items() if option != "joint"}
        required = ["file" if option == "data" else option for option in request.get("required", [])]
        shown_first = {option: properties[option] for option in ("file", *required)}
        schemas[f"{name}Form"] = {
            "title": f"{name}Form",
            "type": "object",
            "properties": shown_first | properties,
            "required": required,
            "additionalProperties": False,
        }
    del schemas["HTTPValidationError"], schemas["ValidationError"]


def _as_field(schema: Schema) -> Schema:
    """A form has no nulls and no objects, and what may be of several types is sent as text."""
    kinds = [kind for kind in schema.get("anyOf", [schema]) if kind.get("type") not in ("null", "object")]
    field: Schema = {key: value for key, value in schema.items() if key != "anyOf"}
    field |= kinds[0] if len(kinds) == 1 else {"type": "string"}
    return field | {"items": _as_field(field["items"])} if "items" in field else field


def _restore_examples(app: FastAPI, document: Schema) -> None:
    """FastAPI drops every null from the document, and an example may need its own."""
    for route in app.routes:
        if isinstance(route, APIRoute) and route.openapi_extra:
            for method in route.methods or ():
                document["paths"][route.path_format][method.lower()] |= route.openapi_extra


def _add_errors(document: Schema) -> None:
    content = {MEDIA_TYPE: {"schema": _reference(Problem.__name__)}}
    document["components"]["responses"] = {
        name: {"description": description, "content": content}
        for name, description in zip(("ClientError", "ServerError"), _ERRORS.values(), strict=True)
    }
    references = [{"$ref": f"#/components/responses/{name}"} for name in document["components"]["responses"]]
    for operation in _operations(document):
        operation["responses"].pop("422", None)
        operation["responses"] |= dict(zip(_ERRORS, references, strict=True))


def _add_request_id(document: Schema) -> None:
    description = "Up to 64 letters, digits and `_.:-`, which come back in the reply and go in the log."
    header = {"name": "X-Request-ID", "in": "header", "description": description, "schema": {"type": "string"}}
    document["components"]["parameters"] = {"RequestId": header}
    for operation in _operations(document):
        operation.setdefault("parameters", []).append({"$ref": "#/components/parameters/RequestId"})


def _operations(document: Schema) -> list[Schema]:
    return [operation for path in document["paths"].values() for operation in path.values()]
