"""Gives resolvers the agents of their tenant."""

from api.context import Context
from ingest.agents.live_read import read_live
from model.agents.agent import AgentPolicy
from model.services.agents.registry import AgentRegistry


def registry_of(context: Context) -> AgentRegistry:
    readers = {c.connection.id: c.ticket_client for c in context.connectors if c.ticket_client}
    policy = next((c.agents for c in context.connectors if c.ticket_client), AgentPolicy())
    return AgentRegistry(context.store, policy, readers, read_live)
