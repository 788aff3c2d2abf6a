"""Starting workers. They are forked from a process that has loaded everything, which takes milliseconds.

`multiprocessing` has such a server too, but its children run the main script again, and ours may be anyone's.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

from app.jobs.channel import Channel


class Forker:
    """The server's end of `app.jobs.worker`, which it starts again if that dies."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        # Nothing is ever written here. Its end tells the workers that the server has gone, whoever forked them.
        self._lifeline, self._our_end = os.pipe()
        self._start()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            # -P and our own path: a package named `app` in the working folder must not be taken for this one.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "app.jobs.worker", str(theirs.fileno())],
                stdin=self._lifeline,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )

    def fork(self) -> tuple[int, Channel]:
        """A new worker's process id, and the connection to it. This waits until the forker has loaded."""
        ours, theirs = socket.socketpair()
        with self._turn, theirs:
            if self._process.poll() is not None:
                self._start()
            with suppress(OSError):  # if it has just died, the connection says so when it is used
                socket.send_fds(self._control, [b"f"], [theirs.fileno()])
        connection = Channel(ours)
        return connection.recv(), connection


@cache
def shared_forker() -> Forker:
    """The one that this process has. It loads in the background, so it pays to ask early."""
    return Forker()
