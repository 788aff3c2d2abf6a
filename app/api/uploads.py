"""Bodies on their way in. They take room before any queue knows of them, so they are counted and timed here."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from app.errors import Stalled
from app.jobs.runner import MOST_SMALL_BYTES
from gainwood.errors import Unavailable

_MOST_UNFINISHED = 1000
_SWEEP_SECONDS = 0.25
_STRETCH_BYTES = 2**16
_IDLE_TIMES_FOR_A_STRETCH = 4


class _Places:
    def __init__(self, most: int) -> None:
        self._most = most
        self.taken = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        if self.taken >= self._most:
            raise Unavailable("too_busy", "Too many uploads are under way. Try again shortly.")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class _Pace:
    """Times an upload. It may not fall silent, nor keep its place by sending a byte now and then."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._stretch_seconds = _IDLE_TIMES_FOR_A_STRETCH * idle_seconds
        self._stretch_bytes = 0
        self._stretch_began = self._heard_at = time.monotonic()

    def note(self, size: int) -> None:
        """Count a piece that has arrived."""
        self._heard_at = time.monotonic()
        self._stretch_bytes += size
        if self._stretch_bytes >= _STRETCH_BYTES:
            self._stretch_bytes = 0
            self._stretch_began = self._heard_at

    def fault(self) -> str | None:
        """How the upload has fallen behind, if it has."""
        now = time.monotonic()
        if now - self._heard_at > self._idle_seconds:
            return f"No more of the body arrived for {self._idle_seconds:g} seconds."
        if now - self._stretch_began > self._stretch_seconds:
            return f"Less than {_STRETCH_BYTES:,} bytes of the body arrived in {self._stretch_seconds:g} seconds."
        return None


class Uploads:
    def __init__(self, idle_seconds: float, most_large: int) -> None:
        self._idle_seconds = idle_seconds
        self._waiting: dict[asyncio.Task[object], _Pace] = {}
        self.unfinished = _Places(_MOST_UNFINISHED)
        self._large = _Places(most_large)

    async def take_in(self, receive: Receive, check_size: Callable[[int], None]) -> bytes | BinaryIO:
        """A whole body. A large one is in a temporary file with no name, which the caller must close.

        A small body that arrives in one piece needs no place, so stalled uploads can't keep a prediction out.
        """
        pace = _Pace(self._idle_seconds)
        piece, has_more = await self._next_piece(receive, pace)
        check_size(len(piece))
        if not has_more and len(piece) <= MOST_SMALL_BYTES:
            return piece
        with self.unfinished.take():
            start = bytearray(piece)
            while has_more and len(start) <= MOST_SMALL_BYTES:
                piece, has_more = await self._next_piece(receive, pace)
                start += piece
                check_size(len(start))
            if len(start) <= MOST_SMALL_BYTES:
                return bytes(start)
            with self._large.take(), ExitStack() as unless_whole:
                file = unless_whole.enter_context(tempfile.TemporaryFile(prefix="gainwood-"))
                file.write(start)
                while has_more:
                    piece, has_more = await self._next_piece(receive, pace)
                    check_size(file.tell() + len(piece))
                    file.write(piece)
                file.flush()
                unless_whole.pop_all()
            return file

    async def drop_stalled(self) -> None:
        """Keep ending the waits that have lasted too long. A timer for each would slow every prediction."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            for task, pace in list(self._waiting.items()):
                if pace.fault():
                    del self._waiting[task]
                    task.cancel()

    async def _next_piece(self, receive: Receive, pace: _Pace) -> tuple[bytes, bool]:
        """Some more of the body, and whether any is left."""
        task = asyncio.current_task()
        assert task is not None
        self._waiting[task] = pace
        try:
            message = await receive()
        except asyncio.CancelledError:
            if task in self._waiting or task.uncancel():  # by something other than `drop_stalled`
                raise
            remedy = "Send it again, or raise the setting upload_idle_seconds."
            raise Stalled("upload_stalled", f"{pace.fault()} {remedy}") from None
        finally:
            self._waiting.pop(task, None)
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        piece = message.get("body", b"")
        if has_more := message.get("more_body", False):
            pace.note(len(piece))
        return piece, has_more
