"""A request's body, as JSON or a form, becomes options and a table."""

import codecs
import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from app.handlers.form import Form
from app.limits import RequestLimits
from gainwood.errors import InvalidInput
from gainwood.options import Options, check_known
from gainwood.table.readers.records import parse_json
from gainwood.table.source import Source

Model = TypeVar("Model", bound=Options)

_SEND_A_TABLE = 'Send it as "data" in a JSON body, or as a file: curl -F file=@rooms.csv.'


@dataclass(frozen=True)
class Submission:
    """A body that is still unparsed, so that a large one costs the server's own process nothing."""

    body: bytes | Path = b""
    boundary: bytes | None = None  # a form's; JSON has none

    def __enter__(self) -> "Submission":
        return self

    def __exit__(self, *error: object) -> None:
        self.discard()

    def discard(self) -> None:
        """Remove the temporary file that holds a large body."""
        if isinstance(self.body, Path):
            self.body.unlink(missing_ok=True)

    @property
    def size(self) -> int:
        return len(self.body) if isinstance(self.body, bytes) else self.body.stat().st_size

    def content(self) -> bytes:
        return self.body if isinstance(self.body, bytes) else self.body.read_bytes()

    def in_memory(self) -> "Submission":
        """The same body, fit to be sent to another machine."""
        return replace(self, body=self.content())

    def open(self, model: type[Model], limits: RequestLimits) -> tuple[Model, Source]:
        """The options, and the table if there is one."""
        no_table = Source(how_to_give=_SEND_A_TABLE)
        if self.boundary is None:
            given = json_object(self.content())
            check_known(given, [*model.model_fields, "data"])
            data = given.pop("data", None)
            return model.parse(given), no_table if data is None else Source.of_json(data)
        with io.BytesIO(self.body) if isinstance(self.body, bytes) else self.body.open("rb") as stream:
            form = Form.read(stream, self.boundary, limits)
        if "file" in form.fields:
            raise InvalidInput("invalid_form", "The field file holds text, not a file. In curl, write file=@rooms.csv.")
        options = model.parse(_from_fields(model, form.fields), strict=False)
        return options, no_table if form.file is None else Source.of_file(form.file, form.filename)


def json_object(content: bytes) -> dict[str, Any]:
    body = parse_json(content.removeprefix(codecs.BOM_UTF8))
    if not isinstance(body, dict):
        raise InvalidInput("invalid_json", 'The body is not a JSON object. Send {"data": [...], "option": ...}.')
    return body


def _from_fields(model: type[Options], fields: dict[str, list[str]]) -> dict[str, Any]:
    """A form's fields as options. A list repeats its field, and an object is sent as JSON text."""
    options: dict[str, Any] = {}
    for name, values in fields.items():
        if name in model.taking(dict) and len(values) == 1 and values[0].lstrip().startswith("{"):
            options[name] = parse_json(values[0].encode(), f"The option {name}")
        elif name in model.taking(list):
            options[name] = values
        elif len(values) > 1 and name in model.model_fields:
            raise InvalidInput("invalid_option", f"The option {name} is given {len(values)} times. Give it once.")
        else:
            options[name] = values[0]
    return options
