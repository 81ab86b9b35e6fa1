"""Declares the SQLModel tables, by subject."""

from sqlmodel import SQLModel

from model.tables import (
    agents,
    board,
    clock,
    events,
    exposure,
    feeds,
    figures,
    hooks,
    items,
    links,
    notifications,
    outbox,
    people,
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
    "events",
    "exposure",
    "feeds",
    "figures",
    "hooks",
    "items",
    "links",
    "metadata",
    "notifications",
    "outbox",
    "people",
    "pulls",
    "runners",
    "scopes",
    "teams",
    "tenants",
    "views",
]

metadata = SQLModel.metadata
