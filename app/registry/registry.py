"""Trees and their aliases. Only `peek` and `hold` are free of SQL; call the rest from a thread."""

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

import sqlalchemy as sa

from app.errors import Conflict, NotFound, StorageFull
from app.registry import alias_store, tables
from app.registry.alias_store import ALIAS, Move
from app.registry.cache import TreeCache
from app.registry.database import Database, read_long_text
from app.registry.job_store import forget_held_out
from app.registry.stored import StoredTree
from gainwood.errors import quote, quote_some
from gainwood.notices import Notice
from gainwood.storage.record import TREE_ID

_IDS_IN_ONE_QUERY = 500


class Listed(NamedTuple):
    id: str
    summary: str
    size_so_far: int  # the characters of the page's summaries, up to and with this one


class Registry:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._capacity = capacity
        self.cache = TreeCache(capacity if database.is_durable else math.inf)
        self._aliases: dict[str, str] = {}
        self._revision: int | None = None
        self._has_new_trees = False
        self._unsaved_bytes: dict[str, int] = {}
        # Without it, a refresh that read the aliases before a change here could overwrite that change.
        self._changing = threading.RLock()

    def peek(self, name: str) -> StoredTree | None:
        return self.cache.get(self._aliases.get(name, name))

    def resolve(self, name: str) -> str:
        """The id of the tree that has this id or alias."""
        if ALIAS.fullmatch(name) and not TREE_ID.fullmatch(name):
            self.refresh()  # an alias that has answered once must go on answering if the database goes down
        with self._database.reading() as connection:
            return _resolve(connection, name)

    def read(self, tree_id: str) -> tuple[str, bytes]:
        """A tree's summary and its document."""
        trees = tables.trees.c
        with self._database.reading() as connection:
            summary = connection.scalar(sa.select(trees.summary).where(trees.id == tree_id))
            document = read_long_text(connection, trees.document, trees.id == tree_id)
        if summary is None or document is None:
            raise tree_not_found(tree_id)
        return summary, document

    def add(self, stored: StoredTree, document: bytes, also: Callable[[sa.Connection], None] | None = None) -> None:
        """Store a tree. `also` runs in the same transaction, and rolls it back by raising."""
        with self._database.writing() as connection:
            if also:
                also(connection)
            row = {"id": stored.record.id, "summary": stored.summary, "document": document.decode()}
            connection.execute(tables.trees.insert(), row | {"folded_name": _folded(stored.record.name or "")})
            if not self._database.is_durable:
                self._claim_memory(stored)
        self.hold(stored)

    def _claim_memory(self, stored: StoredTree) -> None:
        needed = stored.size + stored.document_bytes
        if sum(self._unsaved_bytes.values()) + needed > self._capacity:
            detail = (
                "The registry's memory is full. Delete a tree, raise the setting registry_bytes, or use a database."
            )
            raise StorageFull("registry_full", detail)
        self._unsaved_bytes[stored.record.id] = needed

    def hold(self, stored: StoredTree) -> StoredTree:
        """Keep a tree in memory."""
        held = self.cache.put(stored)
        # It may have been deleted since it was read, and that revision already been seen.
        self._has_new_trees = True
        return held

    def summaries(self, limit: int, before: str | None, in_name: str | None, most_size: int) -> list[Listed]:
        """A page of summaries, newest first. Any past a total of `most_size` characters is measured, not fetched."""
        page = _page(limit, before, in_name).subquery()
        size_so_far = sa.func.sum(sa.func.length(page.c.summary)).over(order_by=page.c.id.desc())
        summary = sa.case((size_so_far <= sa.literal(most_size, sa.BigInteger), page.c.summary), else_="")
        query = sa.select(page.c.id, summary, size_so_far).order_by(page.c.id.desc())
        with self._database.reading() as connection:
            return [Listed(*row) for row in connection.execute(query)]

    def delete(self, name: str) -> None:
        aliases = tables.aliases.c
        with self._changing:
            with self._database.writing() as connection:
                _count_change(connection)
                tree_id = _resolve(connection, name)
                if names := connection.scalars(sa.select(aliases.name).where(aliases.tree_id == tree_id)).all():
                    detail = f"The tree is in use as {quote_some(names)}. Move or delete the alias first."
                    raise Conflict("tree_has_alias", detail)
                connection.execute(tables.trees.delete().where(tables.trees.c.id == tree_id))
                forget_held_out(connection, tables.jobs.c.tree_id == tree_id)
                self._unsaved_bytes.pop(tree_id, None)
            self.cache.discard(tree_id)

    def aliases(self) -> dict[str, str]:
        with self._database.reading() as connection:
            return alias_store.read_all(connection)

    def alias(self, name: str) -> str:
        with self._database.reading() as connection:
            if tree_id := alias_store.find(connection, name):
                return tree_id
        raise alias_store.not_found(name)

    def alias_history(self, name: str) -> list[Move]:
        with self._database.reading() as connection:
            return alias_store.history(connection, name)

    def set_alias(self, name: str, tree: str, must_be_compatible: bool) -> tuple[str, list[Notice]]:
        """Returns the tree's id, and what could break the alias's callers."""
        alias_store.check_name(name)
        with self._changing:
            with self._database.writing() as connection:
                _count_change(connection)
                tree_id = _resolve(connection, tree)
                warnings = alias_store.move(connection, name, tree_id, must_be_compatible)
            self._aliases[name] = tree_id
        return tree_id, warnings

    def delete_alias(self, name: str) -> None:
        with self._changing:
            with self._database.writing() as connection:
                _count_change(connection)
                alias_store.delete(connection, name)
            self._aliases.pop(name, None)

    def refresh(self) -> None:
        """Catch up with the aliases that other replicas moved, and the trees that they deleted."""
        with self._changing, self._database.reading() as connection:
            if self._has_new_trees:
                self._has_new_trees = False
                self._revision = None
            revision = connection.scalar(sa.select(tables.revision.c.number))
            if revision == self._revision:
                return
            self._aliases = alias_store.read_all(connection)
            held = self.cache.ids()
            for start in range(0, len(held), _IDS_IN_ONE_QUERY):
                some = held[start : start + _IDS_IN_ONE_QUERY]
                alive = connection.scalars(sa.select(tables.trees.c.id).where(tables.trees.c.id.in_(some)))
                for tree_id in set(some).difference(alive):
                    self.cache.discard(tree_id)
            self._revision = revision


def _page(limit: int, before: str | None, in_name: str | None) -> sa.Select[str, str]:
    trees = tables.trees.c
    query = sa.select(trees.id, trees.summary).order_by(trees.id.desc()).limit(limit)
    if before:
        query = query.where(trees.id < before)
    if in_name:
        query = query.where(trees.folded_name.contains(_folded(in_name), autoescape=True))
    return query


def _count_change(connection: sa.Connection) -> None:
    connection.execute(tables.revision.update().values(number=tables.revision.c.number + 1))


def _folded(name: str) -> str:
    """A name as it is searched: in any letter case, and with no NUL, which PostgreSQL refuses."""
    return name.casefold().replace("\0", "\ufffd")


def _resolve(connection: sa.Connection, name: str) -> str:
    """The id of the tree that has this id or alias."""
    by_id = sa.select(tables.trees.c.id).where(tables.trees.c.id == name)
    if tree_id := connection.scalar(by_id) if TREE_ID.fullmatch(name) else alias_store.find(connection, name):
        return str(tree_id)
    raise tree_not_found(name)


def tree_not_found(name: str) -> NotFound:
    return NotFound("tree_not_found", f"No tree has the id or alias {quote(name)}. GET /trees lists those there are.")
