"""Finds the repository that a runner's remote names, among the forges that Laneway may write to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.errors import Refused
from model.items.keys import Handle, ScopeName
from model.pulls.activity import FailedCheck, PullActivity
from model.pulls.remotes import Remote, parse_remote
from model.store.db.transaction import Transaction
from model.store.pulls import agent_pulls


class CannotPublish(Refused):
    """Its message ends a sentence on the ticket, so it names no remote: that may be private."""


class Forge(Protocol):
    """A forge is one connection, with the agents' policy as it holds there."""

    @property
    def policy(self) -> AgentPolicy: ...
    @property
    def why_read_only(self) -> str | None: ...
    def repository_at(self, remote: Remote) -> str | None: ...
    def has_port(self, port: int | None) -> bool: ...
    async def is_public(self, scope: ScopeName) -> bool: ...
    async def activity(self, handle: Handle) -> PullActivity | None: ...
    async def log_tail(self, handle: Handle, check: FailedCheck) -> str: ...


@dataclass(frozen=True, slots=True)
class Repository:
    connection_id: UUID
    scope: ScopeName


async def writable_repository(
    tx: Transaction, forges: Mapping[UUID, Forge], url: str
) -> Repository:
    """Raise `CannotPublish` unless it is an enabled scope of a connection that may write."""
    why = "its repository is at no forge that Laneway is connected to"
    if not (remote := parse_remote(url)):
        raise CannotPublish(why)
    at_host = {id: path for id, forge in forges.items() if (path := forge.repository_at(remote))}
    # Several forges on one machine differ only in their ports.
    at_port = {id: path for id, path in at_host.items() if forges[id].has_port(remote.port)}
    if at_host:
        why = "its repository is not an enabled scope"
    for id, path in (at_port or at_host).items():
        if scope := await agent_pulls.repository(tx, id, path):
            if not (read_only := forges[id].why_read_only):
                return Repository(id, scope)
            why = read_only
    raise CannotPublish(why)
