"""Gives the rules for agents one connection as a forge: its address, and its pull requests."""

from dataclasses import dataclass

from ingest.forge import PullRequests
from ingest.plugin import ConnectionSettings
from model.agents.agent import AgentPolicy
from model.items.keys import Handle, ScopeName
from model.pulls.activity import FailedCheck, PullActivity
from model.pulls.remotes import Remote, is_same_host


@dataclass(frozen=True, slots=True)
class AgentForge:
    pull_requests: PullRequests
    settings: ConnectionSettings
    policy: AgentPolicy
    why_read_only: str | None

    def repository_at(self, remote: Remote) -> str | None:
        """Return the repository's path, if the remote is at this forge."""
        settings = self.settings
        if not any(is_same_host(remote.host, x) for x in (settings.item_host, settings.api_host)):
            return None
        root = settings.item_root if remote.is_web else ""
        return f"/{remote.path}".removeprefix(f"{root}/").removeprefix("/")

    def has_port(self, port: int | None) -> bool:
        return port in self.settings.ports

    async def is_public(self, scope: ScopeName) -> bool:
        return await self.pull_requests.is_public(scope)

    async def activity(self, handle: Handle) -> PullActivity | None:
        return await self.pull_requests.activity(handle)

    async def log_tail(self, handle: Handle, check: FailedCheck) -> str:
        return await self.pull_requests.log_tail(handle, check)
