"""Whether a request comes from this machine, which is all that a server without keys serves."""

import ipaddress
import re
from functools import lru_cache

from starlette.types import Scope

_FORWARDED_FOR = re.compile(r"\bfor=([^;,]*)")
_WITH_PORT = re.compile(r"\[(.*)\](?::\w+)?|([^:]*):\w+")


def is_from_this_machine(scope: Scope) -> bool:
    """Whether the peer is on this machine, and so is every caller that a proxy says it speaks for.

    Anyone can write a proxy's headers, so they only ever count against a request. Uvicorn may have put their address
    in the peer's place, so a request that has them must also have arrived at loopback.
    """
    forwarded = _forwarded_callers(scope)
    ends = ("client", "server") if forwarded else ("client",)
    return all(map(is_loopback, forwarded)) and not any(_is_remote(scope.get(end)) for end in ends)


def _is_remote(end: tuple[str, int | None] | None) -> bool:
    """The ends of a Unix socket, and of a client in this process, have no IP address."""
    return end is not None and is_address(end[0]) and not is_loopback(end[0])


def _forwarded_callers(scope: Scope) -> list[str]:
    """The hosts that proxies' headers name as callers, without quotes, brackets or ports."""
    callers: list[str] = []
    for name, value in scope["headers"]:
        if name in (b"x-forwarded-for", b"x-real-ip"):
            callers += value.decode("latin-1").split(",")
        elif name == b"forwarded":
            callers += _FORWARDED_FOR.findall(value.decode("latin-1").lower())
    return [_without_port(caller.strip(' "')) for caller in callers]


def _without_port(caller: str) -> str:
    found = _WITH_PORT.fullmatch(caller)
    return found[1] or found[2] or "" if found else caller


def is_address(host: str) -> bool:
    return _address(host) is not None


def is_loopback(host: str) -> bool:
    """Whether an address or a name can only mean this machine."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


@lru_cache(maxsize=32)
def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """`None` for a name. An IPv6 socket shows an IPv4 peer as ::ffff:127.0.0.1, which is unwrapped."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
