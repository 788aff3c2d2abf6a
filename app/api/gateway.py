"""What every request passes through: it gets an id, shows its site and its key, and is counted and logged."""

import asyncio
import random
import re
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.keys import Keys
from app.api.logs import RequestLog, request_id
from app.api.metrics import Metrics
from app.api.prefix import Prefix
from app.api.problems import problem_for
from app.api.sites import Sites
from app.errors import as_our_error, log_if_ours
from gainwood.errors import Unavailable

_SAFE_ID = re.compile(rb"[\w.:-]{1,64}")
_CLIENT_HUNG_UP = 499  # as nginx logs it
_SHUTTING_DOWN = Unavailable("shutting_down", "The server stopped before this request was done. Send it again.")


class Gateway:
    """Plain ASGI, since Starlette's request-and-response middleware costs more than a prediction."""

    def __init__(self, app: ASGIApp, keys: Keys, sites: Sites, prefix: Prefix | None, metrics: Metrics) -> None:
        self._app = app
        self._keys = keys
        self._sites = sites
        self._prefix = prefix
        self._metrics = metrics
        self._log = RequestLog()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 0
        method = scope["method"]
        if method == "HEAD":
            # Routes see a GET. The server, whose scope still says HEAD, leaves the body out.
            scope = {**scope, "method": "GET"}
        if self._prefix:
            self._prefix.put_on(scope)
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
                message["headers"] = [*message.get("headers", ()), *added, *self._sites.reply_headers(headers)]
            await send(message)

        try:
            await (self._early_reply(scope, headers) or self._app)(scope, receive, send_with_id)
        except ClientDisconnect:
            status = _CLIENT_HUNG_UP
        except asyncio.CancelledError:  # by the server, once it has waited `shutdown_seconds` to stop
            if status:
                raise
            await problem_for(_SHUTTING_DOWN)(scope, receive, send_with_id)
        except Exception as error:
            failure = as_our_error(error)
            log_if_ours(failure)
            if not status:
                await problem_for(failure)(scope, receive, send_with_id)
        seconds = time.perf_counter() - started
        self._metrics.observe(method, getattr(scope.get("route"), "path", "unmatched"), status, seconds)
        return self._log.add(method, scope.get("raw_path") or b"", status, seconds)

    def _early_reply(self, scope: Scope, headers: dict[bytes, bytes]) -> ASGIApp | None:
        """The reply to a request that reaches no route. Sites come before keys, since a preflight carries no key."""
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if reply := self._keys.refusal_of_stranger(scope, path) or self._sites.answer(scope, path, headers):
            return reply
        if self._keys.are_required:
            return self._keys.refusal(scope["method"], path, headers.get(b"authorization", b""))
        return None
