"""Fits that outlive the request that started them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from app.jobs.runner import Queue
from app.jobs.task import Task, as_our_error
from app.registry.job_store import Job, JobStore
from app.registry.registry import Registry
from gainwood.errors import GainwoodError, Unavailable
from gainwood.learn.fit import NewTree

_HEARTBEAT_SECONDS = 0.25
_STOPPED = Unavailable("job_lost", "The server was stopped before this job ended. Send the request again.")


class BackgroundFits:
    def __init__(self, queue: Queue, store: JobStore, registry: Registry) -> None:
        self._queue, self._store, self._registry = queue, store, registry
        self._active: set[asyncio.Task[None]] = set()

    async def start(self, task: Task[NewTree], clean_up: Callable[[], None]) -> Job:
        """`clean_up` is called when the job ends. If this raises, there is no job."""
        self._queue.join()
        try:
            job = await asyncio.to_thread(self._store.create)
        except BaseException:
            self._queue.leave()
            raise
        running = asyncio.create_task(self._see_through(job.id, task))
        self._active.add(running)
        for when_done in (self._active.discard, lambda _: self._queue.leave(), lambda _: clean_up()):
            running.add_done_callback(when_done)
        return job

    async def _see_through(self, job_id: str, task: Task[NewTree]) -> None:
        try:
            if new := await self._fit_while_wanted(job_id, task):
                succeed = partial(self._store.succeed, job_id, new.stored.record.id, new.warnings)
                await asyncio.to_thread(self._registry.add, new.stored, new.document, succeed)
            return
        except asyncio.CancelledError:
            failure: GainwoodError = _STOPPED
        except Exception as error:
            failure = error if isinstance(error, GainwoodError) else as_our_error(error)
        # If even this can't be written, the job is found untouched later, and failed then.
        with suppress(GainwoodError):
            await asyncio.to_thread(self._store.fail, job_id, failure)

    async def _fit_while_wanted(self, job_id: str, task: Task[NewTree]) -> NewTree | None:
        stage, progress = "queued", 0.0

        def note(new_stage: str, done: float) -> None:
            nonlocal stage, progress
            stage, progress = new_stage, max(progress, float(done))

        fitting = asyncio.create_task(self._queue.run(task, note))
        try:
            while not (await asyncio.wait([fitting], timeout=_HEARTBEAT_SECONDS))[0]:
                with suppress(GainwoodError):
                    if not await asyncio.to_thread(self._store.touch, job_id, stage, progress):
                        return None
            return fitting.result()
        finally:
            fitting.cancel()
            await asyncio.gather(fitting, return_exceptions=True)

    async def stop(self) -> None:
        for running in self._active:
            running.cancel()
        await asyncio.gather(*self._active, return_exceptions=True)
