"""Gives resolvers the agents of their tenant."""

from api.context import Context
from model.agents.agent import AgentPolicy
from model.services.agents.registry import AgentRegistry


def registry_of(context: Context) -> AgentRegistry:
    readers = {c.connection.id: c.live_tickets for c in context.connectors if c.live_tickets}
    policy = next((c.agents for c in context.connectors if c.live_tickets), AgentPolicy())
    return AgentRegistry(context.store, policy, readers)
