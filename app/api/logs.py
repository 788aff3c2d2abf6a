"""The log: a line for each request, with its id and none of its content."""

import asyncio
import logging
import sys
import time
from contextlib import suppress
from contextvars import ContextVar

logger = logging.getLogger("gainwood")
request_id: ContextVar[str] = ContextVar("request_id", default="-")
aliased_tree: ContextVar[str] = ContextVar("aliased_tree", default="")  # the id that the request's alias stood for

_TIME = "%Y-%m-%dT%H:%M:%S%z"


def set_up_logging(level: str) -> None:
    logger.setLevel(level.upper())
    if not logger.hasHandlers():
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(
            logging.Formatter("%(asctime)s %(levelname)s request_id=%(request_id)s %(message)s", _TIME)
        )
        logger.addHandler(handler)
    logger.addFilter(_add_request_id)


def _add_request_id(record: logging.LogRecord) -> bool:
    record.request_id = request_id.get()
    return True


class RequestLog:
    """Written once for each turn of the event loop: a `LogRecord` and a write apiece cost more than a prediction."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(self, method: str, raw_path: bytes, status: int, seconds: float) -> None:
        if not logger.isEnabledFor(logging.INFO):
            return
        if not self._lines:
            asyncio.get_running_loop().call_soon(self._write)
        # As it was sent, a path is percent-encoded, so it can't start a line of its own.
        path = raw_path[:200].decode("ascii", "backslashreplace")
        line = f"request_id={request_id.get()} method={method} path={path} status={status} ms={seconds * 1000:.1f}"
        if tree_id := aliased_tree.get():
            aliased_tree.set("")  # the connection's next request may inherit this context
            line = f"{line} tree_id={tree_id}"
        self._lines.append(line)

    def _write(self) -> None:
        lines, self._lines, now = self._lines, [], time.strftime(_TIME)
        with suppress(OSError):  # a full disk must not stop predictions
            sys.stderr.write("".join(f"{now} INFO {line}\n" for line in lines))
