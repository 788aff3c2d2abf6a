"""What a client asks for in `Accept` (RFC 9110) and `Prefer` (RFC 7240)."""

import re
from functools import lru_cache
from urllib.request import parse_http_list

from fastapi import Request

_QUALITY = re.compile(r";\s*q\s*=\s*(\d*\.?\d+)")
_EXACT = 2


def wants_csv(request: Request) -> bool:
    """Whether `Accept` puts CSV before JSON."""
    return _ranks_csv_first(_list_header(request, b"accept"))


def wants_job(request: Request) -> bool:
    """Whether `Prefer` holds `respond-async`."""
    return "respond-async" in map(_name, _members(_list_header(request, b"prefer")))


def _list_header(request: Request, name: bytes) -> bytes:
    """Several lines of a header mean the same as one, with commas between them."""
    return b",".join([value for key, value in request.scope["headers"] if key == name])


def _members(header: bytes) -> list[str]:
    return parse_http_list(header.decode("latin-1").lower())


def _name(member: str) -> str:
    return re.split(r"[\s;=]", member, maxsplit=1)[0]


@lru_cache(maxsize=32)  # a client sends the same header with every prediction
def _ranks_csv_first(accept: bytes) -> bool:
    """By quality, then by how exactly each is named. If both are named alike, CSV wins, being the one to ask for."""
    qualities = {_name(member): _quality(member) for member in _members(accept)}
    csv = _rank(qualities, "text", "csv")
    json = _rank(qualities, "application", "json")
    quality, exactness = csv
    return quality > 0 and (csv > json or (csv == json and exactness == _EXACT))


def _quality(member: str) -> float:
    found = _QUALITY.search(member)
    return float(found[1]) if found else 1.0


def _rank(qualities: dict[str, float], kind: str, subtype: str) -> tuple[float, int]:
    """The quality of the most exact range that covers a media type, and how exact that range is."""
    for exactness, media_range in ((_EXACT, f"{kind}/{subtype}"), (1, f"{kind}/*"), (0, "*/*")):
        if media_range in qualities:
            return qualities[media_range], exactness
    return 0.0, 0
