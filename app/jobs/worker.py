"""A worker does the work that arrives on its connection, one piece at a time, for as long as its server lives.

Run as a program, this module forks a worker for each connection that it is sent. It loads the kernels for them all,
or at the first start has them compiled in the background, and loads them when that is done.
"""

import gc
import os
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pyarrow as pa

from app.handlers import measures, predictions, trees, views  # noqa: F401 (loaded once, for every worker)
from app.jobs.channel import Channel
from app.jobs.work import throttled
from app.registry.cache import TreeCache
from gainwood.compiler.background import compile_in_background
from gainwood.limits import Limits
from gainwood.table.options import ReadOptions
from gainwood.table.source import Source
from gainwood.threads import use_threads
from gainwood.warm_up import is_compiled, warm_up


def _serve(connection: Channel) -> None:
    connection.send(os.getpid())
    setup = connection.recv()
    os.nice(setup.niceness)
    use_threads(setup.threads)
    held = TreeCache(setup.tree_bytes)
    sending = threading.Lock()

    def report(stage: str, done: float) -> None:
        with sending:
            connection.send(("progress", (stage, done)))

    while True:
        work, held_tree_id, limits = connection.recv()
        if held_tree_id:
            work = replace(work, tree=held.get(held_tree_id))
        elif work.tree:
            held.put(work.tree)
        outcome = work.attempt(limits, throttled(report))
        with sending:
            connection.send(("outcome", outcome))
        del work, outcome
        pa.default_memory_pool().release_unused()


def _warm_up_reading() -> None:
    """Read a table. At its first, Arrow imports pandas if that is installed, which would hold up each new worker."""
    Source.of_json([{"number": "1", "word": "a"}]).read(ReadOptions(), Limits()).summary()


_load_kernels = cache(warm_up)


def _exit_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _fork_on_request(control: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that the system reaps the workers
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if is_compiled():
            _load_kernels()
        gc.freeze()  # a collection in a worker would copy every page that it shares with this process
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            control.close()
            threading.Thread(target=_exit_with_server, daemon=True).start()
            with suppress(EOFError, ConnectionError):
                _serve(Channel(socket.socket(fileno=descriptors[0])))
            os._exit(0)
        os.close(descriptors[0])


if __name__ == "__main__":
    # A signal to the whole group is meant for the server, which lets work in hand finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    # The only threads here are numpy's and Arrow's own, which both libraries start afresh after a fork.
    warnings.filterwarnings("ignore", ".*multi-threaded, use of fork", DeprecationWarning)
    compiler = None
    if is_compiled():
        _load_kernels()
    else:
        compiler = compile_in_background()
    _warm_up_reading()
    _fork_on_request(socket.socket(fileno=int(sys.argv[1])))
    if compiler:
        compiler.kill()
