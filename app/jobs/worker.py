"""A worker process: it does the tasks that arrive on a socket, one at a time, for as long as its server lives."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

import pyarrow as pa

from app.jobs.task import attempt, throttled
from gainwood.learn.base import Context
from gainwood.threads import use_threads
from gainwood.tree.warm_up import warm_up

_NICENESS = 10  # predictions in the server's process go first


def serve(connection: Connection) -> None:
    sending = threading.Lock()

    def send(*message: object) -> None:
        with sending:
            connection.send(message)

    while True:
        task, limits = connection.recv()
        send("result", attempt(task, Context(limits, throttled(lambda *report: send("progress", report)))))
        del task
        pa.default_memory_pool().release_unused()


def _exit_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    # A signal to the whole group is meant for the server, which lets work in hand finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    os.nice(_NICENESS)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    use_threads(int(sys.argv[2]))
    warm_up()
    try:
        serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        os._exit(0)
