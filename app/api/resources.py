"""What the routes work with, and its life from start-up to shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from fastapi import Request

from app.api.keys import Keys, warn_if_exposed
from app.api.logs import logger
from app.api.metrics import Metrics
from app.jobs.background import BackgroundFits
from app.jobs.pool import WorkerPool
from app.jobs.runner import Queue, Runner
from app.registry.database import Database
from app.registry.job_store import JobStore
from app.registry.registry import Registry
from app.registry.stored import StoredTree
from app.settings import Settings
from gainwood.errors import GainwoodError
from gainwood.limits import Limits
from gainwood.threads import thread_count, use_threads
from gainwood.tree.warm_up import warm_up

_REFRESH_SECONDS = 0.25


@dataclass
class Resources:
    limits: Limits
    registry: Registry
    jobs: JobStore
    runner: Runner
    background: BackgroundFits
    metrics: Metrics
    database_is_up: bool = True

    async def tree(self, name: str) -> StoredTree:
        return self.registry.peek(name) or await asyncio.to_thread(self.registry.get, name)

    async def follow_replicas(self) -> None:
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
    resources: Resources = request.scope["app"].state.resources
    return resources


@asynccontextmanager
async def open_resources(settings: Settings, metrics: Metrics) -> AsyncIterator[Resources]:
    if not Keys(settings).are_required:
        warn_if_exposed(settings.host)
    use_threads(settings.threads)
    async with AsyncExitStack() as stack:
        database = stack.enter_context(closing(Database(settings.database_url)))
        database.migrate()
        registry = Registry(database, settings.registry_bytes)
        registry.refresh()
        logger.info("Loading the compiled kernels. The first start compiles them, which can take a minute.")
        warm_up()

        runner = stack.enter_context(closing(_runner(settings, stack)))
        jobs = JobStore(database, settings.job_lost_seconds, settings.job_keep_seconds)
        background = BackgroundFits(runner.fits, jobs, registry)
        stack.push_async_callback(background.stop)
        resources = Resources(settings.limits, registry, jobs, runner, background, metrics)
        stack.callback(asyncio.create_task(resources.follow_replicas()).cancel)

        metrics.watch("loaded_trees", "Trees in memory.", lambda: len(registry.cache.ids()))
        metrics.watch("loaded_bytes", "Memory that loaded trees take.", lambda: registry.cache.size)
        metrics.watch("heavy_requests", "Requests in a worker, or waiting for one.", lambda: runner.workers.length)
        metrics.watch("database_up", "Whether the database answers.", lambda: resources.database_is_up)
        yield resources


def _runner(settings: Settings, stack: AsyncExitStack) -> Runner:
    limits, cluster = settings.limits, None
    pool = stack.enter_context(closing(WorkerPool(settings.workers, thread_count())))
    if settings.dask_scheduler:
        from app.jobs.cluster import Cluster  # Dask is an extra

        # The scheduler does the queueing, so every place is at work as far as we know.
        backend = stack.enter_context(closing(Cluster(settings.dask_scheduler)))
        cluster = Queue(backend, settings.workers + settings.max_queue, 0, limits)
    return Runner(limits, Queue(pool, settings.workers, settings.max_queue, limits), cluster)
