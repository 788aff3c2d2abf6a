"""What the routes work with, and its life from start-up to shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from functools import partial

from fastapi import Request

from app.api.keys import warn_if_without_keys
from app.api.logs import aliased_tree, logger
from app.api.metrics import Metrics
from app.api.uploads import Uploads
from app.jobs.background import BackgroundFits
from app.jobs.loading import Loader
from app.jobs.pool import WorkerPool, WorkerSetup
from app.jobs.runner import Queue, Runner
from app.limits import RequestLimits
from app.registry.database import Database
from app.registry.job_store import JobStore
from app.registry.registry import Registry
from app.registry.stored import StoredTree
from app.settings import Settings
from gainwood.errors import GainwoodError
from gainwood.warm_up import warm_up_predictions

_REFRESH_SECONDS = 0.25
_SMALL_PLACES = 2
_SMALL_WAITING = 1000
_SMALL_FITS_WAITING = 64
_REGISTRY_BYTES_PER_WORKER_BYTE = 16


@dataclass
class Resources:
    limits: RequestLimits
    registry: Registry
    loader: Loader
    jobs: JobStore
    runner: Runner
    background: BackgroundFits
    metrics: Metrics
    uploads: Uploads
    database_is_up: bool = True

    async def tree(self, name: str) -> StoredTree:
        """The tree that a request is about, by id or alias. The log says which one an alias stood for."""
        stored = await self.unlogged_tree(name)
        if name != stored.record.id:
            aliased_tree.set(stored.record.id)
        return stored

    async def unlogged_tree(self, name: str) -> StoredTree:
        """One that is in memory costs no thread."""
        return self.registry.peek(name) or await self.loader.load(name)

    async def follow_replicas(self) -> None:
        """Keep up with what other servers change in the database, and with whether it answers."""
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            was_up = self.database_is_up
            try:
                await asyncio.to_thread(self.registry.refresh)
                self.database_is_up = True
            except GainwoodError:
                self.database_is_up = False
            if self.database_is_up != was_up:
                logger.warning("The database is %s.", "down; loaded trees still answer" if was_up else "back")


def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["app"].state["resources"]
    return resources


@asynccontextmanager
async def open_resources(settings: Settings, metrics: Metrics) -> AsyncIterator[Resources]:
    warn_if_without_keys(settings)
    async with AsyncExitStack() as stack:
        database = stack.enter_context(closing(Database(settings.database_url, settings.database_seconds)))
        database.migrate()
        registry = Registry(database, settings.registry_bytes)
        registry.refresh()
        runner = _runner(settings, stack)
        loader = Loader(registry, _queue(settings, stack, _SMALL_PLACES, 0, niceness=3))
        warm_up_predictions()

        jobs = JobStore(database, settings.job_lost_seconds, settings.job_keep_seconds)
        background = BackgroundFits(runner.cluster or runner.heavy, jobs, registry)
        stack.push_async_callback(background.stop)
        # As many large bodies as the two queues that take them have room for.
        uploads = Uploads(settings.upload_idle_seconds, 2 * (settings.workers + settings.max_queue))
        resources = Resources(settings.limits, registry, loader, jobs, runner, background, metrics, uploads)
        stack.callback(asyncio.create_task(resources.follow_replicas()).cancel)
        stack.callback(asyncio.create_task(uploads.drop_stalled()).cancel)

        metrics.watch("loaded_trees", "Trees in memory.", lambda: len(registry.cache.ids()))
        metrics.watch("loaded_bytes", "Memory that loaded trees take.", lambda: registry.cache.size)
        metrics.watch("heavy_requests", "Heavy requests at work or waiting.", lambda: runner.heavy_length)
        metrics.watch("uploads", "Bodies that have partly arrived.", lambda: uploads.unfinished.taken)
        metrics.watch("database_up", "Whether the database answers.", lambda: resources.database_is_up)
        yield resources


def _queue(settings: Settings, stack: AsyncExitStack, places: int, waiting: int, niceness: int) -> Queue:
    setup = WorkerSetup(settings.threads, niceness, settings.registry_bytes // _REGISTRY_BYTES_PER_WORKER_BYTE)
    pool = stack.enter_context(closing(WorkerPool(places, setup)))
    pool.start_one()
    return Queue(pool, places, waiting, settings.limits)


def _runner(settings: Settings, stack: AsyncExitStack) -> Runner:
    """The queues and their workers. Small predictions get the processor first, and heavy work last.

    On a busy core, a niceness of 5 gets a third of the time that 0 gets. With much less, steady predictions would hold
    a fit back until its time limit.
    """
    queue = partial(_queue, settings, stack)
    cluster = None
    if settings.dask_scheduler:
        from app.jobs.cluster import Cluster  # Dask is an extra

        # The scheduler does the queueing, so every place is at work as far as we know.
        backend = stack.enter_context(closing(Cluster(settings.dask_scheduler)))
        cluster = Queue(backend, settings.workers + settings.max_queue, 0, settings.limits)
    return Runner(
        predictions=queue(_SMALL_PLACES, _SMALL_WAITING, niceness=0),
        batches=queue(settings.workers, settings.max_queue, niceness=3),
        light=queue(2 * _SMALL_PLACES, _SMALL_WAITING, niceness=3),
        small_fits=queue(_SMALL_PLACES, _SMALL_FITS_WAITING, niceness=4),
        heavy=queue(settings.workers, settings.max_queue, niceness=5),
        cluster=cluster,
    )
