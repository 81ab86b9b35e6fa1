"""Declares the SQLModel tables, by subject."""

from sqlmodel import SQLModel

from model.tables import (
    agents,
    board,
    clock,
    exposure,
    feeds,
    hooks,
    items,
    links,
    outbox,
    pulls,
    runners,
    scopes,
    teams,
    tenants,
    views,
)

__all__ = [
    "agents",
    "board",
    "clock",
    "exposure",
    "feeds",
    "hooks",
    "items",
    "links",
    "metadata",
    "outbox",
    "pulls",
    "runners",
    "scopes",
    "teams",
    "tenants",
    "views",
]

metadata = SQLModel.metadata
