"""The log: a line for each request, with its id and none of its content."""

import logging
import sys
from contextvars import ContextVar

logger = logging.getLogger("gainwood")
request_id: ContextVar[str] = ContextVar("request_id", default="-")


def set_up_logging(level: str) -> None:
    logger.setLevel(level.upper())
    if not logger.hasHandlers():
        handler = logging.StreamHandler(sys.stderr)
        line = "%(asctime)s %(levelname)s request_id=%(request_id)s %(message)s"
        handler.setFormatter(logging.Formatter(line, "%Y-%m-%dT%H:%M:%S%z"))
        logger.addHandler(handler)
    logger.addFilter(_add_request_id)


def _add_request_id(record: logging.LogRecord) -> bool:
    record.request_id = request_id.get()
    return True


def log_request(method: str, raw_path: bytes, status: int, seconds: float) -> None:
    if logger.isEnabledFor(logging.INFO):
        # As it was sent, a path is percent-encoded, so it can't start a line of its own.
        path = raw_path[:200].decode("ascii", "backslashreplace")
        message = f"method={method} path={path} status={status} ms={seconds * 1000:.1f}"
        # `logger.info` would also search the stack for its caller, on every request.
        logger.handle(logging.LogRecord(logger.name, logging.INFO, "", 0, message, None, None))
