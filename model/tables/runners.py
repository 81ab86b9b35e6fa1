"""Declares the table for the runners that are, or lately were, connected."""

from datetime import datetime

from sqlalchemy import PrimaryKeyConstraint

from model.tables.base import Tenanted, text, time


class RunnerRow(Tenanted, table=True):
    __tablename__ = "runner"
    __table_args__ = (PrimaryKeyConstraint("agent", "name", "tenant_id"),)

    agent: str = text()
    name: str = text()
    seen_at: datetime = time()
    present_until: datetime = time()
    paused_until: datetime | None = time()
    pause_reason: str | None = text()
