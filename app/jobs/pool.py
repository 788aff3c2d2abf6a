"""Worker processes on this machine. Unlike the standard library's pools, this one can stop a single task."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe
from typing import Any

from app.jobs.task import Progress, Result, Task
from gainwood.errors import GainwoodError, Unavailable
from gainwood.limits import Limits


class _Worker:
    def __init__(self, threads: int) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            # -P and our own path: a package named `app` in the working folder must not be taken for this one.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "app.jobs.worker", str(theirs.fileno()), str(threads)],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )

    def call(self, task: Task[Any], limits: Limits, progress: Progress) -> Any:
        try:
            self._connection.send((task, limits))
            while (message := self._connection.recv())[0] == "progress":
                progress(*message[1])
        except (EOFError, OSError):
            self.stop()
            detail = "The worker process died, perhaps for lack of memory. Try again, or send less data."
            return Unavailable("worker_lost", detail)
        return message[1]

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()


class WorkerPool:
    """The caller runs at most `size` tasks at once. One worker is started ahead of need, the rest on demand."""

    def __init__(self, size: int, threads: int) -> None:
        self._threads = threads
        self._talkers = ThreadPoolExecutor(2 * size, "worker")
        self._idle = [_Worker(threads)]
        self._busy: set[_Worker] = set()

    async def run(self, task: Task[Result], limits: Limits, progress: Progress) -> Result:
        self._idle = [worker for worker in self._idle if worker.process.poll() is None]
        worker = self._idle.pop() if self._idle else _Worker(self._threads)
        self._busy.add(worker)
        try:
            outcome: Result = await asyncio.wrap_future(self._talkers.submit(worker.call, task, limits, progress))
        except BaseException:
            worker.process.kill()  # its talker then reaps it
            self._idle = self._idle or [_Worker(self._threads)]
            raise
        finally:
            self._busy.discard(worker)
        self._idle.append(worker)
        if isinstance(outcome, GainwoodError):
            raise outcome
        return outcome

    def close(self) -> None:
        for worker in self._busy:
            worker.process.kill()
        for worker in self._idle:
            worker.stop()
        self._talkers.shutdown()
