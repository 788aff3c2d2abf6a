"""Serving under a path prefix, whether or not the proxy takes it off."""

from collections.abc import Iterable

from starlette.types import Scope


class Prefix:
    def __init__(self, prefix: str, routes: Iterable[str]) -> None:
        self._prefix = prefix
        # Under the prefix /trees, the path /trees/rent could be read both ways. It is read as stripped.
        self._may_be_left_on = _first_segment(prefix) not in map(_first_segment, routes)

    def put_on(self, scope: Scope) -> None:
        """Make `path` start with `root_path`, as ASGI has it. Addresses in replies are made from these two."""
        if scope.get("root_path"):  # uvicorn's --root-path has done it
            return
        scope["root_path"] = self._prefix
        if not (self._may_be_left_on and f"{scope['path']}/".startswith(f"{self._prefix}/")):
            scope["path"] = self._prefix + scope["path"]


def _first_segment(path: str) -> str:
    return path.split("/")[1]
