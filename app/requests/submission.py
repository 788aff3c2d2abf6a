"""A request's content, as JSON or a form, becomes options and a table."""

import codecs
import io
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError

from app.requests.form import Form
from gainwood.errors import InvalidInput, quote, suggest
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.readers import check_options_apply, read_file
from gainwood.table.readers.records import parse_json, read_records
from gainwood.table.table import Table

Model = TypeVar("Model", bound=BaseModel)
Reading = TypeVar("Reading", bound=ReadOptions)

SEND_A_TABLE = 'Send it as "data" in a JSON body, or as a file: curl -F file=@rooms.csv.'


@dataclass(frozen=True)
class Submission:
    """Still unparsed, so that a large one costs the server's own process nothing."""

    body: bytes | Path
    boundary: bytes | None = None  # a form's; JSON has none

    def __enter__(self) -> "Submission":
        return self

    def __exit__(self, *error: object) -> None:
        self.discard()

    def discard(self) -> None:
        if isinstance(self.body, Path):
            self.body.unlink(missing_ok=True)

    @property
    def size(self) -> int:
        return len(self.body) if isinstance(self.body, bytes) else self.body.stat().st_size

    def content(self) -> bytes:
        return self.body if isinstance(self.body, bytes) else self.body.read_bytes()

    def in_memory(self) -> "Submission":
        return replace(self, body=self.content())

    def open(self, model: type[Reading], limits: Limits) -> tuple[Reading, "SentTable"]:
        if self.boundary is None:
            given = json_object(self.content())
            data = given.pop("data", None)
            read = None if data is None else lambda options: read_records(data, options, limits)
            return validate(model, given, strict=True, others=["data"]), SentTable(read)
        with io.BytesIO(self.body) if isinstance(self.body, bytes) else self.body.open("rb") as stream:
            form = Form.read(stream, self.boundary, limits)
        if "file" in form.fields:
            raise InvalidInput("invalid_form", "The field file holds text, not a file. In curl, write file=@rooms.csv.")
        file = form.file
        read = None if file is None else lambda options: read_file(file, form.filename, options, limits)
        return validate(model, _from_fields(model, form.fields), strict=False), SentTable(read)


class SentTable:
    """The table, if there is one. It is read on demand, since how to read it may depend on a stored tree."""

    def __init__(self, read: Callable[[ReadOptions], RawTable] | None) -> None:
        self._read = read

    def __bool__(self) -> bool:
        return self._read is not None

    def read(self, options: ReadOptions, may_be_empty: bool = False) -> Table:
        if self._read is None:
            raise InvalidInput("missing_table", f"The request has no table. {SEND_A_TABLE}")
        # Letting go of the reader frees the bytes that were sent.
        raw, self._read = self._read(options), None
        check_options_apply(raw, options)
        if not raw.rows and not may_be_empty:
            raise InvalidInput("empty_table", "The table has no rows. Send at least one.")
        return Table(raw, options)


def json_object(content: bytes) -> dict[str, Any]:
    body = parse_json(content.removeprefix(codecs.BOM_UTF8))
    if not isinstance(body, dict):
        raise InvalidInput("invalid_json", 'The body is not a JSON object. Send {"data": [...], "option": ...}.')
    return body


def validate(model: type[Model], given: dict[str, Any], strict: bool, others: Sequence[str] = ()) -> Model:
    """An option that is null counts as not given."""
    check_known(given, [*model.model_fields, *others])
    try:
        return model.model_validate({name: value for name, value in given.items() if value is not None}, strict=strict)
    except ValidationError as error:
        # Of a union's complaints, the deepest is about the alternative that the caller meant.
        fault = max(error.errors(include_input=False), key=lambda fault: len(fault["loc"]))
        raise option_error(fault["loc"], fault["type"], fault["msg"]) from None


def check_known(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InvalidInput("unknown_option", f"There is no option {quote(name)}. {suggest(name, known)}")


def option_error(location: Sequence[int | str], kind: str, message: str) -> InvalidInput:
    if kind == "missing":
        return InvalidInput("missing_option", f"The option {location[0]} is required. Add it.")
    item = "".join(f", item {step + 1}" for step in location[1:] if isinstance(step, int))
    complaint = message.removeprefix("Value error, ").replace("Input should", "it should")
    return InvalidInput("invalid_option", f"The option {location[0]}{item} can't be used: {complaint}.")


def _from_fields(model: type[BaseModel], fields: dict[str, list[str]]) -> dict[str, Any]:
    lists = list_options(model)
    for name, values in fields.items():
        if len(values) > 1 and name in model.model_fields and name not in lists:
            raise InvalidInput("invalid_option", f"The option {name} is given {len(values)} times. Give it once.")
    return {name: values if name in lists else values[0] for name, values in fields.items()}


@cache
def list_options(model: type[BaseModel]) -> set[str]:
    kinds = {name: (field.annotation, *get_args(field.annotation)) for name, field in model.model_fields.items()}
    return {name for name in kinds if list in map(get_origin, kinds[name])}


def refuse_options(options: BaseModel, names: Collection[str], reason: str) -> None:
    """Options that would have no effect are an error, never passed over."""
    for name in names:
        if name in options.model_fields_set:
            raise InvalidInput("conflicting_options", f"The option {name} doesn't apply {reason}. Leave it out.")
