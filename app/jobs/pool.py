"""Worker processes on this machine. Unlike the standard library's pools, this one can stop a single piece of work."""

import asyncio
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from app.jobs.forker import shared_forker
from app.jobs.work import Result, Work
from app.limits import RequestLimits
from app.registry.cache import TreeCache
from gainwood.errors import GainwoodError, Unavailable
from gainwood.progress import Progress


@dataclass(frozen=True)
class WorkerSetup:
    threads: int
    niceness: int
    tree_bytes: int  # memory for the trees that it was sent last


class _Worker:
    """The server's end of one worker."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._pid, self._connection = shared_forker().fork()
        self._connection.send(setup)
        # The worker keeps its own by the same steps, so this tells which trees need not be sent again.
        self._held = TreeCache(setup.tree_bytes)

    @property
    def is_alive(self) -> bool:
        """Whether an idle worker is still there. It sends nothing, so a readable connection has been closed."""
        return not self._connection.poll()

    def call(self, work: Work[Any], limits: RequestLimits, progress: Progress) -> Any:
        """Send work, and wait for its outcome."""
        if work.tree and self._held.get(work.tree.record.id):
            self._connection.send((replace(work, tree=None), work.tree.record.id, limits))
        else:
            if work.tree:
                self._held.put(work.tree)
            self._connection.send((work, None, limits))
        while True:
            kind, content = self._connection.recv()
            if kind == "outcome":
                return content
            progress(*content)

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)


class WorkerPool:
    """Workers are started on demand, and then kept. The caller runs at most `size` pieces of work at once."""

    def __init__(self, size: int, setup: WorkerSetup) -> None:
        self._setup = setup
        self._talkers = ThreadPoolExecutor(2 * size, "worker")  # one may still be noticing that its worker was killed
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def start_one(self) -> None:
        """Start a worker ahead of need, which also waits until the forker has loaded."""
        self._idle.append(_Worker(self._setup))

    async def run(self, work: Work[Result], limits: RequestLimits, progress: Progress) -> Result | GainwoodError:
        try:
            return await self._run_on(await self._free_worker(), work, limits, progress)
        except (EOFError, OSError):
            detail = "The worker process died, perhaps for lack of memory. Try again, or send less data."
            return Unavailable("worker_lost", detail)

    async def _free_worker(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
        return await asyncio.wrap_future(self._talkers.submit(_Worker, self._setup))

    async def _run_on(
        self, worker: _Worker, work: Work[Result], limits: RequestLimits, progress: Progress
    ) -> Result | GainwoodError:
        self._busy.add(worker)
        try:
            outcome: Result = await asyncio.wrap_future(self._talkers.submit(worker.call, work, limits, progress))
        except asyncio.CancelledError:
            worker.kill()
            raise
        finally:
            self._busy.discard(worker)
        self._idle.append(worker)
        return outcome

    def close(self) -> None:
        """Kill the busy workers. An idle one ends by itself when its connection goes."""
        for worker in self._busy:
            worker.kill()
        self._idle.clear()
        self._talkers.shutdown()
