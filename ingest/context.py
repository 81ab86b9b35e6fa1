"""A context holds what all work on one connection shares: its provider, client and storage."""

from typing import Any

import aiohttp

from ingest.plugin import ConnectionSettings, Plugin
from ingest.policy import Policy
from ingest.source import TicketClient, Tracker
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
        self.policy = policy
        self.mirror = mirror
        self.connection = mirror.connection
        self.secret_variable = plugin.secret_variable(settings)
        self.gate = RateGate(mirror.rate_gates, plugin.title, policy.silence)
        backoff_seconds = policy.backoff.total_seconds() / 4
        self.http_context = HttpContext(session, self.gate, backoff_seconds, settings.in_own_names)
        self.source = plugin.connect(settings, self.http_context)
        self.page_size = BatchSize(self.source.page_size)
        self.read_size = BatchSize(self.source.read_size)
        # Only a connection whose issues are given to agents has one.
        self.ticket_client: TicketClient | None = None
        if isinstance(self.source, Tracker) and policy.agents.agents:
            self.source.enable_agents(policy.agents.agents)
            self.ticket_client = self.source.ticket_client
