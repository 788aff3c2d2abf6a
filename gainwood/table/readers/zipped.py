"""What xlsx and ods share: each is a zip archive of XML, which is measured first and then loaded by calamine."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gainwood.table.readers.workbook import damaged_workbook

_SIGNS_OF_DAMAGE = (zipfile.BadZipFile, zlib.error, CalamineError, ExpatError, EOFError, RuntimeError, ValueError)


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turn whatever the libraries raise for a broken workbook into our error."""
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        raise damaged_workbook() from error


def path_of(member: str) -> str:
    """A member's name with forward slashes. Some programs on Windows write backslashes."""
    return member.replace("\\", "/")


def visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]


def local_name(name: str) -> str:
    """An XML name without its prefix."""
    return name.rpartition(":")[2]
