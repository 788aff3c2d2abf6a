"""How kernels are compiled, and where the machine code is kept."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> str:
    """Where machine code is kept. It is named for all kernel sources, since numba watches only a kernel's own file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    # Numba's cache would not tell code with bounds checks from code without.
    settings = os.environ.get("NUMBA_BOUNDSCHECK", "").encode()
    name = "kernels-" + hashlib.sha256(sources + settings).hexdigest()[:16]
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (Path raises with no home)
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(user_cache, "gainwood"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # Worker processes inherit the variable, and so share what this process compiles.
        os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="gainwood-")
        return _cache_folder()
    return str(folder)


_CACHE_FOLDER = _cache_folder()


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once that kernels are being compiled, since a first fit would otherwise seem to hang."""

    _has_spoken = False

    def on_start(self, started: Any) -> None:
        is_ours = started.data["dispatcher"].py_func.__module__.startswith("gainwood.")
        if is_ours and not self._has_spoken:
            self._has_spoken = True
            message = "Gainwood is compiling its kernels, which can take a minute. They are then kept in %s."
            logging.getLogger("gainwood").warning(message, _CACHE_FOLDER)

    def on_end(self, ended: Any) -> None:
        """There is nothing more to say."""


event.register("numba:compile", _Announcer())


def _compile(function: Function, **options: Any) -> Function:
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER
    try:
        # Serial kernels on our own pool: parallel=True aborts the process when two threads enter it.
        return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = previous


def kernel(function: Function) -> Function:
    """A kernel that allocates nothing. It then counts no references, which threads would contend for."""
    return _compile(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A part of an inner loop, where passing its arguments would cost more than its work."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    return _compile(function, _nrt=True)
