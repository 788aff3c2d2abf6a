"""Bearer keys."""

import hashlib
import hmac
import ipaddress
import logging
import re
from functools import cache, lru_cache

from fastapi import Response

from app.api.problems import problem
from app.settings import Settings, split_keys

_OPEN = re.compile(r"/?|/health|/openapi\.json|/docs(/.*)?|/web/.*")
# Listed by what is allowed, so that a new route is closed to read keys until someone opens it.
_POSTS_THAT_ONLY_READ = re.compile(
    r"/(measures|scan|inequality/gini|tables/inspect|trees/[^/]+/(predict|explain|evaluate|drift))/?"
)


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._full, self._read = ([*map(_digest, split_keys(keys))] for keys in (settings.api_keys, settings.read_keys))
        self.are_required = bool(self._full or self._read)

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


@lru_cache(maxsize=32)
def is_loopback(host: str) -> bool:
    """Whether an address or a name can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


@cache
def warn_if_exposed(host: str) -> None:
    if not is_loopback(host):
        message = "Listening on %s without keys: anyone who can reach it can fit and delete. Set GAINWOOD_API_KEYS."
        logging.getLogger("gainwood").warning(message, host)
