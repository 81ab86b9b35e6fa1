"""Declares the table that records that the server can be reached from outside."""

from datetime import datetime

from sqlalchemy import PrimaryKeyConstraint

from model.tables.base import Tenanted, text, time


class ExposureRow(Tenanted, table=True):
    """The `Exposure` is kept in the bootstrap tenant, which cannot be deleted."""

    __tablename__ = "exposure"
    __table_args__ = (PrimaryKeyConstraint("tenant_id"),)

    webhook_path: str = text()
    seen_at: datetime = time()
