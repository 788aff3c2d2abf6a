"""One reader for each format. All give a `RawTable`."""

import re
from pathlib import PurePath

from gainwood.errors import InvalidInput, UnsupportedFormat
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.readers.delimited import read_delimited
from gainwood.table.readers.parquet import read_parquet
from gainwood.table.readers.records import read_json_file
from gainwood.table.readers.xlsx import read_xlsx

_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_OPTIONS_BY_FORMAT = {
    "encoding": ("csv", "json", "jsonl"),
    "separator": ("csv",),
    "header_row": ("csv", "xlsx"),
    "first_data_row": ("csv", "xlsx"),
    "sheet": ("xlsx",),
}


def read_file(content: bytes, filename: str, options: ReadOptions, limits: Limits) -> RawTable:
    """Read a file, whose format is told from its content."""
    for signature, description in _OTHER_FORMATS.items():
        if content.startswith(signature):
            detail = f"The file is {description}. Send CSV, TSV, xlsx, Parquet, JSON or JSON Lines."
            raise UnsupportedFormat("unsupported_file", detail)
    if content.startswith(_ZIP):
        return read_xlsx(content, options, limits)
    if content.startswith(_PARQUET) and content[4:5] == b"\x15":
        return read_parquet(content, limits)
    if PurePath(filename).suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(content):
        return read_json_file(content, options, limits)
    return read_delimited(content, options, limits)


def check_options_apply(raw: RawTable, options: ReadOptions) -> None:
    """Refuse an option that is for files of another format."""
    sent_as = raw.file.format if raw.file else "columns or rows"
    for option, formats in _OPTIONS_BY_FORMAT.items():
        if getattr(options, option) is not None and sent_as not in formats:
            detail = (
                f"{option} applies to {' and '.join(formats)} files, but the table came as {sent_as}. Leave it out."
            )
            raise InvalidInput("conflicting_options", detail)
