"""A context holds what all work on one connection shares: its provider, client and storage."""

from dataclasses import replace
from typing import Any

import aiohttp

from ingest.agents.forge import AgentForge
from ingest.agents.tickets import Tickets
from ingest.forge import HasPullRequests
from ingest.plugin import ConnectionSettings, Plugin
from ingest.policy import Policy
from ingest.tracker import AgentAware
from ingest.transport.batch_size import BatchSize
from ingest.transport.http import HttpContext
from ingest.transport.rate_gate import RateGate
from model.services.mirror import Mirror


class ConnectionContext:
    def __init__(
        self,
        plugin: Plugin[Any],
        settings: ConnectionSettings,
        policy: Policy,
        mirror: Mirror,
        session: aiohttp.ClientSession,
    ) -> None:
        self.plugin = plugin
        self.settings = settings
        # These are the tenant's. The policy has them as they are at this provider.
        self.tenant_agents = policy.agents
        agents = policy.agents.at(
            plugin.provider, plugin.title, plugin.members, has_statuses=plugin.has_statuses
        )
        self.policy = replace(policy, agents=agents)
        self.has_agents = bool(agents.accounts)
        self.mirror = mirror
        self.connection = mirror.connection
        self.secret_variable = plugin.secret_variable(settings)
        self.gate = RateGate(mirror.rate_gates, plugin.title, policy.silence)
        backoff_seconds = policy.backoff.total_seconds() / 4
        self.http_context = HttpContext(session, self.gate, backoff_seconds, settings.in_own_names)
        self.source = plugin.connect(settings, self.http_context)
        self.page_size = BatchSize(self.source.page_size)
        self.read_size = BatchSize(self.source.read_size)
        self.tickets = Tickets(
            self.source.ticket_reader, agents, mirror.outbox.by_people, self.source.find_scope
        )
        # A ticket at any tracker may lead to a pull request here, where its agent needs no account.
        self.forge = None
        if agents.agents and isinstance(self.source, HasPullRequests):
            interval = min(filter(None, (policy.sweep_interval, agents.sweep_interval)))
            here = replace(agents, sweep_interval=interval)
            self.forge = AgentForge(self.source.pull_requests, settings, here, self.why_read_only)
        self.follows_pulls = bool(self.forge) and settings.write
        if self.has_agents and isinstance(self.source, AgentAware):
            self.source.enable_agents(agents.accounts)

    @property
    def why_read_only(self) -> str | None:
        """Say why only agents may write here, if that is so."""
        if self.settings.write:
            return None
        setting = self.settings.in_own_names(f"LANEWAY_{self.plugin.variable('write')}")
        return f"this {self.plugin.title} connection may not write; set {setting}=true"
