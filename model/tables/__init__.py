"""SQLModel tables, by subject."""

from sqlmodel import SQLModel

from model.tables import agents, board, feeds, hooks, items, links, scopes, teams, tenants

__all__ = [
    "agents",
    "board",
    "feeds",
    "hooks",
    "items",
    "links",
    "metadata",
    "scopes",
    "teams",
    "tenants",
]

metadata = SQLModel.metadata
