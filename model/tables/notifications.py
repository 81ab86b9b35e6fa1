"""Declares the table for notification rules. What they send is in the outbox."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import Tenanted, array_of, document, flag, own_id, text, texts, time


class NotificationRuleRow(Tenanted, table=True):
    """This stores a `Rule`, and how far it has got."""

    __tablename__ = "notification_rule"

    id: UUID = own_id()
    name: str = text()
    # This is only its name. The address is in the operator's environment.
    destination: str = text()
    filter: dict[str, Any] = document()
    events: list[str] = texts()
    review_wait_hours: float | None = Field(sa_type=sa.Double)
    failing_scopes: bool = flag()
    digest: dict[str, Any] | None = document()
    paused: bool = flag()

    saved_at: datetime = time()
    # The events up to these two cursors have been told as news, and in a digest.
    news_cursor: str = text()
    digest_cursor: str = text()
    digest_due_at: datetime | None = time()
    told_reviews: list[UUID] = array_of(sa.Uuid)
    # This has a `Failure` for each scope that fails.
    failures: dict[str, Any] = document()
