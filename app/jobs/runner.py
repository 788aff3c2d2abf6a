"""Decides where a task runs, and holds it to the time limit."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from app.jobs.light import MOST_BODY_BYTES, LightContexts, TooHeavy
from app.jobs.task import Backend, Progress, Result, Task, out_of_time
from gainwood.errors import Unavailable
from gainwood.limits import Limits

_LIGHT_THREADS = 4


class Queue:
    """A bounded line for a backend's places."""

    def __init__(self, backend: Backend, places: int, waiting: int, limits: Limits) -> None:
        self._backend, self._limits = backend, limits
        self._places, self._capacity = asyncio.Semaphore(places), places + waiting
        self.length = 0  # at work or waiting

    def join(self) -> None:
        if self.length >= self._capacity:
            raise Unavailable("too_busy", "Every worker is busy, and the queue is full. Try again shortly.")
        self.length += 1

    def leave(self) -> None:
        self.length -= 1

    async def run(self, task: Task[Result], progress: Progress = lambda stage, done: None) -> Result:
        """For a caller that has joined."""
        async with self._places:
            try:
                async with asyncio.timeout(self._limits.max_seconds):
                    return await self._backend.run(task, self._limits, progress)
            except TimeoutError:
                raise out_of_time(self._limits) from None

    async def join_and_run(self, task: Task[Result]) -> Result:
        self.join()
        try:
            return await self.run(task)
        finally:
            self.leave()


class Runner:
    def __init__(self, limits: Limits, workers: Queue, cluster: Queue | None) -> None:
        self.workers, self._cluster = workers, cluster
        self.fits = cluster or workers
        self._light = LightContexts(limits)
        self._threads = ThreadPoolExecutor(_LIGHT_THREADS, "light")

    async def run(self, task: Task[Result], body_bytes: int = 0) -> Result:
        if body_bytes <= MOST_BODY_BYTES:
            with suppress(TooHeavy):
                return await asyncio.wrap_future(self._threads.submit(lambda: task(self._light.start())))
        return await self.workers.join_and_run(task)

    def run_here(self, task: Task[Result]) -> Result | None:
        """On the event loop, for work that costs less than the trip to a thread. `None` if it turns out heavier."""
        try:
            return task(self._light.start())
        except TooHeavy:
            return None

    async def run_fit(self, task: Task[Result], body_bytes: int) -> Result:
        return await (self._cluster.join_and_run(task) if self._cluster else self.run(task, body_bytes))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
