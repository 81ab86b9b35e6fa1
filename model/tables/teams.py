"""Declares the tables for teams, what providers last showed of them, and items' attributions."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    belongs_to,
    document,
    flag,
    number,
    of_item,
    own_id,
    text,
    texts,
    time,
)


class TeamRow(Tenanted, table=True):
    __tablename__ = "team"

    id: UUID = own_id()
    key: str = text()
    name: str = text()
    description: str = text("")
    policy: str = text("AUTO")


class MergedTeamRow(Tenanted, table=True):
    """The id and key of a team that was merged away now lead to `team_id`."""

    __tablename__ = "merged_team"

    id: UUID = Field(primary_key=True)
    key: str = text()
    team_id: UUID = belongs_to("team.id")
    # A team made by hand takes the issues that have its key, and the survivor goes on doing so.
    made_by_hand: bool = flag()
    # `team_id` was last set at this revision of the change log.
    revision: int = number()


class TeamOriginRow(Tenanted, table=True):
    """An origin is a provider's team, as last observed. A merged team has several."""

    __tablename__ = "team_origin"
    __table_args__ = (sa.UniqueConstraint("provider_id", "host", "provider", "tenant_id"),)

    id: UUID = own_id()
    team_id: UUID = belongs_to("team.id")
    # This connection last saw it, and only its import can find it gone.
    connection_id: UUID = Field()
    provider: str = text()
    host: str = text()
    provider_id: str = text()
    key: str = text()
    # If this is true, the team takes its key, name and description from this origin.
    leads: bool = flag(True)
    gone: bool = flag()
    # This holds `drift.Fields`.
    observed: dict[str, Any] = document()
    # Each entry is a `review.Hold`, with its part.
    holds: list[Any] = document("[]")


class TenureRow(Tenanted, table=True):
    """A team has a member, project or repository for a period. One made by hand has no origin."""

    __tablename__ = "tenure"
    __table_args__ = (sa.Index("tenure_by_team", "team_id"),)

    id: UUID = own_id()
    team_id: UUID = belongs_to("team.id")
    origin_id: UUID | None = belongs_to("team_origin.id")
    trait: str = text()
    target: str = text()
    title: str = text()
    provider: str | None = text()
    host: str | None = text()
    email: str | None = text()
    strength: int = number(0)
    priority: int = number(0)
    valid_from: datetime | None = time()
    valid_to: datetime | None = time()
    created_at: datetime = time(now=True)


class ProjectRow(Tenanted, table=True):
    __tablename__ = "project"

    provider_id: str = text(primary_key=True)
    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    key: str = text()
    name: str = text()


class FallbackRow(Tenanted, table=True):
    __tablename__ = "fallback"

    id: UUID = own_id()
    team_id: UUID = belongs_to("team.id")
    scope_type: str = text()
    scope_id: str = text()
    reason: str = text()
    priority: int = number(0)
    created_at: datetime = time(now=True)


class AliasRow(Tenanted, table=True):
    __tablename__ = "alias"
    __table_args__ = (sa.PrimaryKeyConstraint("alias", "tenant_id"),)

    alias: str = text()
    canonical: str = text()


class BotRow(Tenanted, table=True):
    __tablename__ = "bot"
    __table_args__ = (sa.PrimaryKeyConstraint("identity", "tenant_id"),)

    identity: str = text()


class SharingRow(Tenanted, table=True):
    __tablename__ = "sharing"
    __table_args__ = (sa.PrimaryKeyConstraint("repo", "tenant_id"),)

    repo: str = text()
    shared: bool = flag()


class DriftRow(Tenanted, table=True):
    __tablename__ = "drift"
    __table_args__ = (sa.Index("drift_by_origin", "origin_id"),)

    change_id: str = text(primary_key=True)
    origin_id: UUID = belongs_to("team_origin.id")
    field: str = text()
    # The member, repository or project. It is empty where the change is to the whole field.
    target: str = text("")
    old_value: Any = document()
    new_value: Any = document()
    added: list[str] = texts()
    removed: list[str] = texts()
    status: str = text("PENDING")
    seen_at: datetime = time(now=True)


class TeamImportRow(Tenanted, table=True):
    """This has the last import that ended well, and the error of any later one."""

    __tablename__ = "team_import"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    began_at: datetime | None = time()
    read_number: int = number(0)
    scopes: list[str] = texts()
    complete: bool = flag()
    notes: list[str] = texts()
    error: str | None = text()


class AttributionRow(Tenanted, table=True):
    """One row has all of an item's candidates. `team_id` and `source` are the first one's."""

    __tablename__ = "attribution"

    item_id: UUID = of_item()
    team_id: UUID | None = Field()
    source: str = text()
    candidates: list[Any] = document()
    computed_at: datetime = time(now=True)
