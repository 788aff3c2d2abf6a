"""Who may call: those with a bearer key, or where there are no keys, those on this machine."""

import hashlib
import hmac
import logging
import re

from fastapi import Response
from starlette.types import Scope

from app.api.callers import is_from_this_machine, is_loopback
from app.api.problems import problem
from app.settings import Settings, split_keys

_OPEN = re.compile(r"/?|/health|/openapi\.json|/docs(/.*)?|/web/.*")
# Listed by what is allowed, so that a new route is closed to read keys until someone opens it.
_POSTS_THAT_ONLY_READ = re.compile(
    r"/(measures|scan|inequality/gini|tables/inspect|trees/[^/]+/(predict|explain|evaluate|drift|compare))/?"
)
_ONLY_THIS_MACHINE = (
    "This server has no keys, so it serves only its own machine. "
    "Give it keys in GAINWOOD_API_KEYS, or set allow_anonymous to serve anyone who can reach it."
)


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._full, self._read = ([*map(_digest, split_keys(keys))] for keys in (settings.api_keys, settings.read_keys))
        self.are_required = bool(self._full or self._read)
        self._serves_others = self.are_required or settings.allow_anonymous

    def refusal_of_stranger(self, scope: Scope, path: str) -> Response | None:
        """Without keys, another machine may ask only for /health."""
        if self._serves_others or path == "/health" or is_from_this_machine(scope):
            return None
        return problem(403, "forbidden", _ONLY_THIS_MACHINE)

    def refusal(self, method: str, path: str, authorization: bytes) -> Response | None:
        is_get = method in ("GET", "HEAD")
        if is_get and _OPEN.fullmatch(path):
            return None
        scheme, _, key = authorization.partition(b" ")
        digest = _digest(key.strip() if scheme.lower() == b"bearer" else b"")
        may_write, may_read = (sum(hmac.compare_digest(digest, k) for k in keys) for keys in (self._full, self._read))
        if not may_write and not may_read:
            detail = "The request has no valid key. Send one in the header Authorization: Bearer <key>."
            return problem(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})
        if may_write or is_get or (method == "POST" and _POSTS_THAT_ONLY_READ.fullmatch(path)):
            return None
        return problem(403, "forbidden", "A read key may not create, change or delete. Use one of GAINWOOD_API_KEYS.")


def _digest(key: bytes) -> bytes:
    """Digests are equally long, so comparing them gives away nothing of a key, not even its length."""
    return hashlib.sha256(key).digest()


def warn_if_without_keys(settings: Settings) -> None:
    """Say at the start what other machines will get."""
    if Keys(settings).are_required:
        return
    log = logging.getLogger("gainwood")
    if settings.allow_anonymous:
        log.warning("Serving without keys: anyone who can reach the server can read, fit and delete.")
    elif not is_loopback(settings.host):
        log.warning(_ONLY_THIS_MACHINE)
