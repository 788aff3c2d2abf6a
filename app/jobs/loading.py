"""Bringing a stored tree into memory: once, however many requests wait for it, and in a worker."""

import asyncio
from functools import partial

from app.handlers.trees import open_tree
from app.jobs.runner import Queue
from app.jobs.work import Work
from app.registry.registry import Registry
from app.registry.stored import StoredTree


class Loader:
    def __init__(self, registry: Registry, queue: Queue) -> None:
        self._registry = registry
        self._queue = queue
        self._under_way: dict[str, asyncio.Task[StoredTree]] = {}
        # A document is large, so it is read only once a worker is free to take it.
        self._turns = asyncio.Semaphore(queue.places)

    async def load(self, name: str) -> StoredTree:
        """By id or alias. That is looked up afresh, since another replica may have just made it."""
        tree_id = await asyncio.to_thread(self._registry.resolve, name)
        if stored := self._registry.peek(tree_id):
            return stored
        if tree_id not in self._under_way:
            loading = self._under_way[tree_id] = asyncio.create_task(self._read_and_open(tree_id))
            loading.add_done_callback(lambda _: self._under_way.pop(tree_id))
        # One caller that gives up must not fail the others.
        return await asyncio.shield(self._under_way[tree_id])

    async def _read_and_open(self, tree_id: str) -> StoredTree:
        async with self._turns:
            summary, document = await asyncio.to_thread(self._registry.read, tree_id)
            stored = await self._queue.join_and_run(Work(partial(open_tree, summary, document)))
        return self._registry.hold(stored)
