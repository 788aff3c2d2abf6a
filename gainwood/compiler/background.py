"""Compiling every kernel in a process of its own, at a low priority."""

import fcntl
import os
import subprocess
import sys
from functools import cache

from gainwood.compiler.folder import cache_folder

_PROGRAM = "import os; os.nice(10); from gainwood.warm_up import warm_up; warm_up()"


@cache
def compile_in_background() -> "subprocess.Popen[bytes] | None":
    """Start that process, unless one is at work already. It may outlive this one, and holds none of its streams."""
    with (cache_folder() / "compiling").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        # -P and our own path: a package in the working folder must not be taken for this one.
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=lock,  # which keeps it locked until that process ends
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
