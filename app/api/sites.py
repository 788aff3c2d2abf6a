"""Which sites' pages may call the server (CORS), and under which host names it answers.

A browser lets any page post a form to any address, and lets a page read from a server once the page's own name has
been pointed at it (DNS rebinding). On a server without keys, nothing else stands in the way of either.
"""

import re
from fnmatch import fnmatchcase

from fastapi import Response
from starlette.types import Scope

from app.api.callers import is_address, is_loopback
from app.api.problems import problem
from app.settings import Settings, split_list
from gainwood.errors import quote

Headers = dict[bytes, bytes]

_ANY = "*"
_PORT = re.compile(r":\d*$")
_VARY = (b"vary", b"Origin")
_EXPOSED = (
    b"access-control-expose-headers",
    b"Allow, Content-Disposition, Gainwood-Warnings, Location, Preference-Applied, Retry-After, X-Request-ID",
)


class Sites:
    def __init__(self, settings: Settings, has_keys: bool) -> None:
        self._origins = split_list(settings.allowed_origins)
        self._hosts = split_list(settings.allowed_hosts)
        self._has_keys = has_keys

    def answer(self, scope: Scope, path: str, headers: Headers) -> Response | None:
        """A refusal, or the reply to a preflight. `None` lets the request go on."""
        from_browser = _is_from_browser(headers)
        if not from_browser and not self._hosts:
            return None
        host = _PORT.sub("", _text(headers, b"host")).strip("[]").removesuffix(".")
        # A load balancer asks for /health by whatever address the server has today.
        is_probe = path == "/health" and is_address(host)
        if not is_probe and not self._answers_to(host, scope, from_browser):
            detail = f"This server doesn't answer to the name {quote(host)}. Add it to the setting allowed_hosts."
            return problem(403, "cross_site", detail)
        if not _is_from_another_site(scope["method"], headers):
            return None
        if not self._allows(site := _calling_site(headers)):
            caller = f"A page of {quote(site)}" if site else "Another site's page"
            detail = f"{caller} may not call this server. Add its origin to the setting allowed_origins."
            return problem(403, "cross_site", detail)
        if scope["method"] == "OPTIONS" and b"access-control-request-method" in headers:
            return _preflight_reply(headers)
        return None

    def reply_headers(self, headers: Headers) -> tuple[tuple[bytes, bytes], ...]:
        """What lets an allowed site's page read the reply, be it an error."""
        if not self._origins:
            return ()
        if b"origin" in headers and self._allows(_text(headers, b"origin")):
            return _VARY, (b"access-control-allow-origin", headers[b"origin"]), _EXPOSED
        return (_VARY,)

    def _allows(self, origin: str) -> bool:
        return origin in self._origins or _ANY in self._origins

    def _answers_to(self, host: str, scope: Scope, from_browser: bool) -> bool:
        if is_loopback(host):
            return True
        if self._hosts:
            return any(fnmatchcase(host, pattern) for pattern in self._hosts)
        # Only a name can be pointed at another machine, and only at a server that has an IP address.
        listening_on, _ = scope.get("server") or ("", None)
        may_be_rebound = from_browser and not is_address(host) and is_address(listening_on)
        return self._has_keys or not may_be_rebound


def _text(headers: Headers, name: bytes) -> str:
    return headers.get(name, b"").decode("latin-1").lower()


def _is_from_browser(headers: Headers) -> bool:
    if b"origin" in headers or b"sec-fetch-site" in headers:
        return True
    # Over plain HTTP, a page's GET to its own name has neither. PowerShell starts its name as browsers do.
    agent = headers.get(b"user-agent", b"")
    return agent.startswith(b"Mozilla/") and b"PowerShell/" not in agent


def _is_from_another_site(method: str, headers: Headers) -> bool:
    if relation := headers.get(b"sec-fetch-site"):
        follows_link = method == "GET" and headers.get(b"sec-fetch-dest") == b"document"
        return relation not in (b"same-origin", b"none") and not follows_link
    # Browsers send that header only to HTTPS and to loopback.
    if b"origin" not in headers:
        return False
    _, _, authority = _text(headers, b"origin").partition("://")
    return not authority or authority not in (_text(headers, b"host"), _text(headers, b"x-forwarded-host"))


def _calling_site(headers: Headers) -> str:
    """The origin of the calling page, or nothing. The request for an embedded picture names it only as its referrer."""
    return _text(headers, b"origin") or "/".join(_text(headers, b"referer").split("/")[:3])


def _preflight_reply(headers: Headers) -> Response:
    allowed = {
        "Access-Control-Allow-Methods": "GET, HEAD, POST, PUT, DELETE",
        "Access-Control-Allow-Headers": _text(headers, b"access-control-request-headers"),
        "Access-Control-Max-Age": "600",
    }
    return Response(status_code=204, headers=allowed)
