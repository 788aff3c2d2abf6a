"""Names that stand for a tree's id, and can be moved to another."""

import asyncio
from typing import Annotated

from fastapi import Path, Request
from pydantic import BaseModel, Field

from app.api import examples
from app.api.bodies import receive
from app.api.openapi import json_body
from app.api.resources import resources_of
from app.api.routing import new_router
from app.handlers.submission import json_object
from app.registry.alias_store import Move
from gainwood.errors import TooLarge
from gainwood.notices import Notice
from gainwood.options import Options

router = new_router("aliases")

_Name = Annotated[str, Path(openapi_examples={"rooms": {"value": "rooms"}})]
_MOST_BYTES = 2**16


class AliasRequest(Options):
    tree_id: str = Field(description="A tree's id, or another alias to point where it does now.")
    require_compatible: bool = Field(False, description="Refuse a tree on which the alias's callers could fail.")


class Alias(BaseModel):
    name: str
    tree_id: str


class MovedAlias(Alias):
    warnings: list[Notice]


class HistoryReply(BaseModel):
    history: list[Move]


class AliasesReply(BaseModel):
    aliases: list[Alias]


@router.put("/aliases/{name}", openapi_extra=json_body(AliasRequest, examples.ALIAS))
async def set_alias(request: Request, name: _Name) -> MovedAlias:
    """Make an alias, or move it. Every request meanwhile is answered by the old tree or the new."""
    with await receive(request, accepts_form=False) as submission:
        if submission.size > _MOST_BYTES:
            raise TooLarge("body_too_large", 'The body is too large for an alias. Send only {"tree_id": "..."}.')
        wanted = AliasRequest.parse(json_object(submission.content()))
    registry = resources_of(request).registry
    tree_id, warnings = await asyncio.to_thread(registry.set_alias, name, wanted.tree_id, wanted.require_compatible)
    return MovedAlias(name=name, tree_id=tree_id, warnings=warnings)


@router.get("/aliases")
def list_aliases(request: Request) -> AliasesReply:
    """Every alias, by name."""
    aliases = resources_of(request).registry.aliases()
    return AliasesReply(aliases=[Alias(name=name, tree_id=tree_id) for name, tree_id in aliases.items()])


@router.get("/aliases/{name}")
def get_alias(request: Request, name: _Name) -> Alias:
    """The tree that the alias stands for."""
    return Alias(name=name, tree_id=resources_of(request).registry.alias(name))


@router.get("/aliases/{name}/history")
def get_history(request: Request, name: _Name) -> HistoryReply:
    """The trees that the alias has stood for, newest first. To roll back, set it to the second."""
    return HistoryReply(history=resources_of(request).registry.alias_history(name))


@router.delete("/aliases/{name}", status_code=204)
def delete_alias(request: Request, name: _Name) -> None:
    """The tree stays."""
    resources_of(request).registry.delete_alias(name)
