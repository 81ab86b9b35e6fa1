"""Declares the tables for tenants, their tokens, connections and rate gates."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from model.tables.base import Tenanted, belongs_to, flag, number, own_id, text, time


class TenantRow(SQLModel, table=True):
    __tablename__ = "tenant"

    tenant_id: UUID = own_id()
    name: str = text(unique=True)
    created_at: datetime = time(now=True)


class TokenRow(Tenanted, table=True):
    """A revoked token is kept: a server that has had a token never opens up again."""

    __tablename__ = "token"

    id: UUID = own_id()
    name: str = text()
    role: str = text()
    digest: str = text(unique=True)
    created_at: datetime = time(now=True)
    revoked_at: datetime | None = time()
    # This is an address or an account of the person whose token it is.
    person: str | None = text()
    expires_at: datetime | None = time()


class ConnectionRow(Tenanted, table=True):
    """A connection is one credential at one host. The credential itself is never stored."""

    __tablename__ = "connection"
    __table_args__ = (UniqueConstraint("name", "provider", "tenant_id"),)

    id: UUID = own_id()
    provider: str = text()
    name: str = text()
    host: str = text()
    has_webhook_secret: bool = flag()


class RateGateRow(Tenanted, table=True):
    """This has the last `Budget` that a reply stated, and the pause of reads during an outage."""

    __tablename__ = "rate_gate"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    shut_until: datetime | None = time()
    allowance: int | None = number()
    remaining: int | None = number()
    cost: int = number(1)
    period: float | None = Field()
    resets_at: datetime | None = time()
    observed_at: datetime | None = time()
    reads_paused_until: datetime | None = time()
    pause_seconds: float | None = Field()
    sweep_share: float | None = Field()
    trouble: str | None = text()
