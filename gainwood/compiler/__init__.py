"""Kernels: loops that run as machine code, or on small inputs as plain Python, until machine code is worth its wait.

Starting numba takes most of a second, and compiling takes many. Python is some hundred times slower, but starts at
once. If that proves costly, another process compiles meanwhile, and each kernel changes over when it is ready.
"""

import math
import time
from collections.abc import Callable
from functools import cached_property, update_wrapper
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from gainwood.compiler.background import compile_in_background
from gainwood.compiler.folder import folder_of, is_cache_kept

Function = TypeVar("Function", bound=Callable[..., Any])


class _Patience(NamedTuple):
    """How much is interpreted, sooner than wait for machine code."""

    cells: int  # in a call's largest array
    seconds: float  # in all of the process's calls


_BEFORE_LOADING = _Patience(5_000, 0.1)
_BEFORE_COMPILING = _Patience(30_000, 20.0)
_SECONDS_WORTH_COMPILING = 1.0
# Kernels cast only to spare machine code a check for negative indexes. numpy's casts would double Python's time.
_NUMPY_WITH_PLAIN_CASTS = SimpleNamespace(**vars(np) | dict.fromkeys(("int64", "uint16", "uint32", "uint64"), int))
_seconds_interpreted = 0.0


class Kernel:
    """A function that numba compiles when it is first needed."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options
        self.is_interpretable = False
        self._has_changed_over = False

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self.is_interpretable and not self._has_changed_over:
            patience = _BEFORE_LOADING if any(folder_of(self._function).glob("*.nbc")) else _BEFORE_COMPILING
            if _seconds_interpreted < patience.seconds and _most_cells(arguments) <= patience.cells:
                return self._interpret(arguments, keywords)
            self._has_changed_over = True
        return self.compiled(*arguments, **keywords)

    @cached_property
    def compiled(self) -> Any:
        """numba's dispatcher, which compiles or loads at its first call."""
        from gainwood.compiler.native import dispatcher_of

        return dispatcher_of(self._function, self._options)

    @property
    def _numba_type_(self) -> Any:
        """What numba takes this for, in a kernel that calls it."""
        return self.compiled._numba_type_

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        """The function, calling the plain functions of other kernels."""
        kernels = {
            name: used.interpreted
            for name in self._function.__code__.co_names
            if isinstance(used := self._function.__globals__.get(name), Kernel) and used is not self
        }
        names = self._function.__globals__ | kernels | {"np": _NUMPY_WITH_PLAIN_CASTS}
        return FunctionType(self._function.__code__, names)

    def _interpret(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        global _seconds_interpreted
        if _seconds_interpreted > _SECONDS_WORTH_COMPILING and is_cache_kept():
            compile_in_background()
        started = time.thread_time()
        with np.errstate(all="ignore"):
            result = self.interpreted(*arguments, **keywords)
        _seconds_interpreted += time.thread_time() - started
        return _as_python(result)


def _most_cells(value: Any) -> int:
    """The size of the largest array in some nested tuples."""
    return max(map(_most_cells, value), default=0) if isinstance(value, tuple) else getattr(value, "size", 0)


def _as_python(result: Any) -> Any:
    """A result with Python's numbers in place of numpy's, as machine code returns it."""
    if isinstance(result, tuple):
        return tuple.__new__(type(result), map(_as_python, result))
    return result.item() if isinstance(result, np.generic) else result


def stop_interpreting() -> None:
    """From now on, this process runs every kernel as machine code."""
    global _seconds_interpreted
    _seconds_interpreted = math.inf


def interpretable(function: Function) -> Function:
    """Mark a kernel that gives the same bits as plain Python, as do all that it calls. No summing kernel does.

    Such code squares by multiplying, takes logarithms from `math`, sums in loops, reads a record's fields by
    subscript, does its arithmetic in 64 bits, and divides no Python float by zero.
    """
    cast(Kernel, function).is_interpretable = True
    return function


def kernel(function: Function) -> Function:
    """A kernel that allocates nothing. It then counts no references, which threads would contend for."""
    return cast(Function, Kernel(function, _nrt=False))


def inlined(function: Function) -> Function:
    """A part of an inner loop, where passing its arguments would cost more than its work."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


def summing_kernel(function: Function) -> Function:
    """A kernel that may allocate, and may add in any fixed order, which lets the processor add several at once.

    It is inlined in the kernels that call it. Each caller would otherwise carry a copy, optimised again into another
    order, and the last bits of a sum would depend on which copy the process had loaded first.
    """
    fastmath = {"reassoc", "contract", "nsz", "arcp"}
    return cast(Function, Kernel(function, _nrt=True, forceinline=True, fastmath=fastmath))


def allocating_kernel(function: Function) -> Function:
    """A kernel that may allocate."""
    return cast(Function, Kernel(function, _nrt=True))
