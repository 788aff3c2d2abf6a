"""What every request passes through: it gets an id, shows its key, and is counted and logged."""

import random
import re
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.keys import Keys, warn_if_exposed
from app.api.logs import RequestLog, request_id
from app.api.metrics import Metrics
from app.api.problems import problem_for
from app.errors import as_our_error, log_if_ours

_SAFE_ID = re.compile(rb"[\w.:-]{1,64}")
_CLIENT_HUNG_UP = 499  # as nginx logs it


class Gateway:
    """Plain ASGI, since Starlette's request-and-response middleware costs more than a prediction."""

    def __init__(self, app: ASGIApp, keys: Keys, metrics: Metrics) -> None:
        self._app = app
        self._keys = keys
        self._metrics = metrics
        self._log = RequestLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 0
        headers = dict(scope["headers"])
        identity = headers.get(b"x-request-id")
        if not identity or not _SAFE_ID.fullmatch(identity):
            identity = b"%016x" % random.getrandbits(64)
        request_id.set(identity.decode())

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = (b"x-request-id", identity), (b"x-content-type-options", b"nosniff")
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            await (self._refusal(scope, headers) or self._app)(scope, receive, send_with_id)
        except ClientDisconnect:
            status = _CLIENT_HUNG_UP
        except Exception as error:
            failure = as_our_error(error)
            log_if_ours(failure)
            if not status:
                await problem_for(failure)(scope, receive, send_with_id)
        seconds = time.perf_counter() - started
        self._metrics.observe(scope["method"], getattr(scope.get("route"), "path", "unmatched"), status, seconds)
        return self._log.add(scope["method"], scope.get("raw_path") or b"", status, seconds)

    def _refusal(self, scope: Scope, headers: dict[bytes, bytes]) -> ASGIApp | None:
        if self._keys.are_required:
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            return self._keys.refusal(scope["method"], path, headers.get(b"authorization", b""))
        # Under `uvicorn app.main:app`, only a request can tell where we listen.
        if (server := scope.get("server")) and server[1]:
            warn_if_exposed(server[0])
        return None
