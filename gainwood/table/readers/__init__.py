"""One reader for each format. All give a `RawTable`."""

import io
import re
import zipfile
from pathlib import PurePath

from gainwood.errors import InvalidInput, UnsupportedFormat
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.raw import WORKBOOK_FORMATS, RawTable
from gainwood.table.readers.delimited import read_delimited
from gainwood.table.readers.gzipped import GZIP_SIGNATURE, unpack
from gainwood.table.readers.ods import open_ods
from gainwood.table.readers.parquet import read_parquet
from gainwood.table.readers.records import read_json_file
from gainwood.table.readers.workbook import Workbook, read_workbook
from gainwood.table.readers.xls import open_xls
from gainwood.table.readers.xlsx import open_xlsx
from gainwood.table.readers.zipped import path_of, refusing_damage

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
PARQUET_SIGNATURE = b"PAR1\x15"
_ODS_MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_OTHER_FORMATS = {  # by the pattern that each starts with
    GZIP_SIGNATURE: "packed with gzip twice",
    rb"(?s).{257}ustar(?:\x00|  \x00)": "a tar archive",
    rb"BZh[1-9]1AY&SY": "packed with bzip2, where only gzip is unpacked",
    rb"\xfd7zXZ": "packed with xz, where only gzip is unpacked",
    rb"\x28\xb5\x2f\xfd": "packed with zstd, where only gzip is unpacked",
    rb"\x04\x22\x4d\x18": "packed with lz4, where only gzip is unpacked",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or rar archive",
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\$FL[23]": "in SPSS format",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "in Stata format",
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s++|%[^\n]*+)*+@relation\s": "in ARFF format",
}
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_OPTIONS_BY_FORMAT = {
    "encoding": ("csv", "json", "jsonl"),
    "separator": ("csv",),
    "header_row": ("csv", *WORKBOOK_FORMATS),
    "first_data_row": ("csv", *WORKBOOK_FORMATS),
    "sheet": WORKBOOK_FORMATS,
}


def read_file(content: bytes, filename: str, options: ReadOptions, limits: Limits) -> RawTable:
    """Read a file, whose format is told from its content."""
    filename = filename.lower()
    if content.startswith(GZIP_SIGNATURE):
        content = unpack(content, limits.check_unpacked)
        filename = filename.removesuffix(".gz")
    for start, description in _OTHER_FORMATS.items():
        if re.match(start, content):
            detail = f"The file is {description}. Send CSV, TSV, xlsx, xls, ods, Parquet, JSON or JSON Lines."
            raise UnsupportedFormat("unsupported_file", detail)
    if content.startswith(_ZIP):
        return read_workbook(_open_zipped(content, limits), options, limits)
    if content.startswith(_OLD_OFFICE):
        return read_workbook(open_xls(content, limits), options, limits)
    if content.startswith(PARQUET_SIGNATURE):
        return read_parquet(content, limits)
    if _is_json(content, filename):
        return read_json_file(content, options, limits)
    return read_delimited(content, options, limits)


def _is_json(content: bytes, filename: str) -> bool:
    return PurePath(filename).suffix in (".json", ".jsonl", ".ndjson") or bool(_JSON_START.match(content))


def is_delimited(start: bytes, filename: str) -> bool:
    """Whether `read_file` takes a file that starts so, once it is unpacked, for CSV or its kin."""
    is_other = any(re.match(pattern, start) for pattern in _OTHER_FORMATS)
    is_binary = start.startswith((_ZIP, _OLD_OFFICE, PARQUET_SIGNATURE))
    return not (is_other or is_binary or _is_json(start, filename.lower().removesuffix(".gz")))


@refusing_damage()
def _open_zipped(content: bytes, limits: Limits) -> Workbook:
    """The workbook that a zip archive is."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = set(archive.namelist())
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    if "xl/workbook.xml" in map(path_of, members):
        return open_xlsx(content, archive, limits)
    if {"mimetype", "content.xml"} <= members and archive.read("mimetype").startswith(_ODS_MEDIA_TYPE):
        return open_ods(content, archive, limits)
    detail = "The file is a zip archive, but no xlsx or ods. Send the table inside it."
    raise UnsupportedFormat("unsupported_file", detail)


def check_options_apply(raw: RawTable, options: ReadOptions) -> None:
    """Refuse an option that is for files of another format, unless it was only inherited from an earlier fit."""
    sent_as = raw.file.format if raw.file else "columns or rows"
    for option, formats in _OPTIONS_BY_FORMAT.items():
        if options.given([option]) and getattr(options, option) is not None and sent_as not in formats:
            detail = f"{option} applies to {', '.join(formats)} files, but the table came as {sent_as}. Leave it out."
            raise InvalidInput("conflicting_options", detail)
