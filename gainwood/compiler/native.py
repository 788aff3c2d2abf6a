"""Machine code for a kernel, which numba compiles once and then loads. Importing this module starts numba."""

import fcntl
import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import caching, event

from gainwood.compiler.folder import cache_folder, folder_of


def dispatcher_of(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """A kernel whose name starts with an underscore is only for other kernels: Python cannot call it.

    The wrapper that unpacks Python's arguments takes longer to compile than most kernels do.
    """
    wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": function.__name__.startswith("_")}
    # Serial kernels on our own pool: parallel=True aborts the process when two threads enter it.
    dispatcher = numba.njit(nogil=True, error_model="numpy", **wrappers, **options)(function)
    dispatcher._cache = _SharedCache(function)
    return dispatcher


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(folder_of(function))


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _SharedCache(caching.FunctionCache):  # type: ignore[misc]
    """Processes take turns to save. Two that saved one kernel for different types at once could swap its files."""

    _impl_class = _Storage

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with (cache_folder() / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, compiled)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once that kernels are being compiled, since a first fit would otherwise seem to hang."""

    _has_spoken = False

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if function.__module__.startswith("gainwood.") and not self._has_spoken:
            self._has_spoken = True
            message = "Gainwood is compiling its kernels, which can take half a minute. They are then kept in %s."
            logging.getLogger("gainwood").warning(message, cache_folder().parent)

    def on_end(self, ended: Any) -> None:
        """There is nothing more to say."""


event.register("numba:compile", _Announcer())
