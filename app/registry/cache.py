"""Trees in memory, up to a number of bytes. The one that has gone unused longest leaves first."""

import threading
from collections import OrderedDict

from app.registry.stored import StoredTree


class TreeCache:
    def __init__(self, capacity: float) -> None:
        self._capacity = capacity
        self._trees: OrderedDict[str, StoredTree] = OrderedDict()
        self._lock = threading.Lock()
        self.size = 0

    def get(self, tree_id: str) -> StoredTree | None:
        with self._lock:
            if stored := self._trees.get(tree_id):
                self._trees.move_to_end(tree_id)
            return stored

    def put(self, stored: StoredTree) -> StoredTree:
        """The newest tree stays even if it alone is past the capacity: it is in use."""
        with self._lock:
            held = self._trees.setdefault(stored.record.id, stored)
            self._trees.move_to_end(stored.record.id)
            self.size += stored.size if held is stored else 0
            while self.size > self._capacity and len(self._trees) > 1:
                self.size -= self._trees.popitem(last=False)[1].size
            return held

    def discard(self, tree_id: str) -> None:
        with self._lock:
            if stored := self._trees.pop(tree_id, None):
                self.size -= stored.size

    def ids(self) -> list[str]:
        with self._lock:
            return list(self._trees)
