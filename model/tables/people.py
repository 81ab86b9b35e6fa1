"""Declares the tables for who may sign in, who has, their sessions, and who changed what."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from model.tables.base import Tenanted, ascending, belongs_to, document, own_id, text, texts, time


class AdmissionRow(Tenanted, table=True):
    """This is the `Admission` of the last start. While it exists, no process serves strangers."""

    __tablename__ = "admission"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id"),)

    issuer: str = text()
    members: list[str] = texts()
    admins: list[str] = texts()
    session_seconds: float


class SignInRow(Tenanted, table=True):
    """A sign-in is a person at an issuer. The name and address are those that it last gave."""

    __tablename__ = "sign_in"
    __table_args__ = (sa.UniqueConstraint("subject", "issuer", "tenant_id"),)

    id: UUID = own_id()
    issuer: str = text()
    subject: str = text()
    name: str = text()
    email: str | None = text()
    signed_in_at: datetime = time(now=True)


class SessionRow(Tenanted, table=True):
    """A session keeps the claims that admitted it, so that it can be held to later lists."""

    __tablename__ = "session"

    digest: str = text(primary_key=True)
    sign_in_id: UUID = belongs_to("sign_in.id")
    role: str = text()
    name: str = text()
    email: str | None = text()
    groups: list[str] = texts()
    created_at: datetime = time(now=True)
    expires_at: datetime = time()


class HistoryEntryRow(Tenanted, table=True):
    __tablename__ = "history_entry"
    __table_args__ = (
        sa.PrimaryKeyConstraint("tenant_id", "serial"),
        sa.Index("history_entry_by_time", "at"),
    )

    serial: int = ascending()
    at: datetime = time(now=True)
    author_key: str = text()
    author_name: str = text()
    author_role: str | None = text()
    author_account: str | None = text()
    action: str = text()
    arguments: dict[str, Any] = document()
    # This names what was changed, where the arguments may give only its id.
    subject: str | None = text()
    outcome: str = text()
    reason: str | None = text()
