"""Declares the table for the webhooks that Laneway has installed."""

from datetime import datetime
from uuid import UUID

from model.tables.base import Tenanted, belongs_to, text, time


class InstalledHookRow(Tenanted, table=True):
    __tablename__ = "installed_hook"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    target_kind: str = text(primary_key=True)
    hook_id: str = text(primary_key=True)
    target_name: str = text()
    url: str = text()
    # Providers do not give a secret back, so only this tells that it has changed.
    secret_digest: str = text()
    installed_at: datetime = time(now=True)
