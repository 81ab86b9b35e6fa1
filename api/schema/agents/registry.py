"""Gives resolvers and routes the agents of their tenant."""

from collections.abc import Sequence

from api.context import Context
from ingest.agents.live_read import read_live
from ingest.connector import Connector
from model.agents.agent import AgentPolicy
from model.services.agents.registry import AgentRegistry
from model.store.db.database import Store


def registry_of(context: Context) -> AgentRegistry:
    return registry_for(context.store, context.connectors)


def registry_for(store: Store, connectors: Sequence[Connector]) -> AgentRegistry:
    """The `connectors` are those of the store's tenant."""
    trackers = {each.connection.id: each.tickets for each in connectors if each.tickets}
    policy = next((each.agents for each in connectors if each.tickets), AgentPolicy())
    forges = {each.connection.id: each.forge for each in connectors if each.forge}
    return AgentRegistry(store, policy, trackers, forges, read_live)
