"""Where the kernels' machine code is kept."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

_TEMPORARY = "gainwood-kernels-"


def folder_of(function: Callable[..., Any]) -> Path:
    """One kernel's own folder. Every copy of the same sources shares it, wherever that is installed."""
    return cache_folder() / f"{function.__module__}.{function.__name__}"


@cache
def cache_folder() -> Path:
    """Where compiled kernels are kept. It is named for the sources in every folder called `kernels`.

    numba watches only a kernel's own file, and would go on running its old copy of a kernel that it calls.
    """
    here = Path(__file__).parent
    paths = sorted([*here.glob("*.py"), *here.parent.glob("**/kernels/*.py")])
    sources = b"".join(path.read_bytes() for path in paths)
    # Numba's cache would not tell code with bounds checks from code without.
    settings = f"{os.environ.get('NUMBA_BOUNDSCHECK', '')} {version('numba')} {sys.version}".encode()
    name = "kernels-" + hashlib.sha256(sources + settings).hexdigest()[:16]
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 (Path raises with no home)
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(user_cache, "gainwood"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _writable_copy(folder)
    return folder


def is_cache_kept() -> bool:
    """Whether later runs will find what this one compiles."""
    return not cache_folder().parent.name.startswith(_TEMPORARY)


def _writable_copy(folder: Path) -> Path:
    """A temporary folder with whatever a read-only one holds, since numba reads only where it could write."""
    # Worker processes inherit the variable, and so share what this process compiles.
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix=_TEMPORARY)
    copy = Path(os.environ["NUMBA_CACHE_DIR"], folder.name)
    copy.mkdir()
    with suppress(OSError):
        for path in sorted(folder.rglob("*")):
            target = copy / path.relative_to(folder)
            if path.is_dir():
                target.mkdir()
            else:
                shutil.copyfile(path, target)
    return copy
