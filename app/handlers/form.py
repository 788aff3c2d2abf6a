"""Take a multipart form apart."""

import io
import logging
import sys
from dataclasses import dataclass, field
from typing import BinaryIO

from python_multipart.multipart import Field, File, FormParser

from app.limits import RequestLimits
from gainwood.errors import InvalidInput, TooLarge, quote

_CHUNK_BYTES = 2**20
_MOST_FIELDS = 50_000  # a list repeats its field, once for each threshold or column

# It logs the bytes that it can't parse, and those may be cells.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


@dataclass
class Form:
    fields: dict[str, list[str]] = field(default_factory=dict)
    file: bytes | None = None
    filename: str = ""
    is_whole: bool = False

    @classmethod
    def read(cls, body: BinaryIO, boundary: bytes, limits: RequestLimits) -> "Form":
        form = cls()
        try:
            parser = FormParser(
                "multipart/form-data",
                form._add_field,
                form._add_file,
                lambda: setattr(form, "is_whole", True),
                boundary,
                config={"MAX_MEMORY_FILE_SIZE": sys.maxsize, "MAX_FIELDS": _MOST_FIELDS},
            )
            while chunk := body.read(_CHUNK_BYTES):
                parser.write(chunk)
        except ValueError:
            form.is_whole = False
        if not form.is_whole:
            raise InvalidInput(
                "invalid_form",
                "The form is malformed or cut short. Send the table as a file named file, and each option as a "
                "short UTF-8 field: curl -F file=@rooms.csv -F target=rented.",
            )
        if len(form.file or b"") > limits.max_file_bytes:
            raise file_too_large(limits)
        return form

    def _add_field(self, part: Field) -> None:
        # Browsers and /docs send the fields that were left blank.
        if part.value:
            self.fields.setdefault((part.field_name or b"").decode(), []).append(part.value.decode())

    def _add_file(self, part: File) -> None:
        name = (part.field_name or b"").decode()
        if name != "file" or self.file is not None:
            detail = f"The form has an extra file in {quote(name)}. Send one table, in the field named file."
            raise InvalidInput("invalid_form", detail)
        assert isinstance(part.file_object, io.BytesIO)
        self.file = part.file_object.getvalue()
        self.filename = (part.file_name or b"").decode(errors="replace")


def file_too_large(limits: RequestLimits) -> TooLarge:
    return TooLarge(
        "file_too_large",
        f"The file is larger than {limits.max_file_bytes:,} bytes. "
        "Send fewer rows or a Parquet file, or raise the setting max_file_bytes.",
    )
