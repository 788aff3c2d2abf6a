"""Where a table comes from."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self

from gainwood.errors import InvalidInput
from gainwood.limits import Limits
from gainwood.table.layout.grid import drop_long_rows
from gainwood.table.options import EveryRowOptions, ReadOptions
from gainwood.table.raw import RawTable
from gainwood.table.readers import check_options_apply, read_file
from gainwood.table.readers.frames import read_frame
from gainwood.table.readers.records import read_records
from gainwood.table.table import Table


class Source:
    """A table that is yet to be read, or none. It waits because how to read it may depend on a stored tree."""

    def __init__(self, read: Callable[[ReadOptions, Limits], RawTable] | None = None, how_to_give: str = "") -> None:
        self._read = read
        self._how_to_give = how_to_give

    @classmethod
    def of_file(cls, content: bytes, filename: str) -> Self:
        return cls(partial(read_file, content, filename))

    @classmethod
    def of_piece(cls, raw: RawTable) -> Self:
        """Rows that have been read already."""
        return cls(lambda *_: raw)

    @classmethod
    def of_json(cls, data: Any) -> Self:
        """Parsed JSON. A text here is never taken for a path, so this is safe for what others send."""
        return cls(partial(read_records, data))

    @classmethod
    def of(cls, table: Any) -> Self:
        """Whatever a Python program may call a table."""
        if table is None:
            return cls(how_to_give="Give it as the first argument.")
        if isinstance(table, str | os.PathLike):
            return cls.of_file(Path(table).expanduser().read_bytes(), Path(table).name)
        return cls(partial(read_frame, table))

    def __bool__(self) -> bool:
        return self._read is not None

    def read(
        self, options: ReadOptions, limits: Limits, may_be_empty: bool = False, keeps_every_row: bool = False
    ) -> Table:
        """Read the table, once. Letting go of the source then frees a file's bytes.

        Totals, blank rows and with `bad_rows=skip` over-long ones are left out, unless the caller answers for each row.
        """
        if self._read is None:
            raise InvalidInput("missing_table", f"There is no table. {self._how_to_give}")
        raw = self._read(EveryRowOptions.of(options) if keeps_every_row else options, limits)
        self._read = None
        check_options_apply(raw, options)
        if not keeps_every_row:
            drop_long_rows(raw)
        if not raw.rows and not may_be_empty:
            hint = raw.file.sheet_hint if raw.file else ""
            place = (
                f" under its header, which is line {raw.file.header_row}" if raw.file and raw.file.header_row else ""
            )
            raise InvalidInput("empty_table", f"The table has no rows{place}. Send at least one.{hint}")
        return Table(raw, options)
