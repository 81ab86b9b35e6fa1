"""Declares the table for the last reading of the database's clock."""

from datetime import datetime

import sqlalchemy as sa

from model.tables.base import Tenanted, time


class ClockRow(Tenanted, table=True):
    __tablename__ = "clock"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id"),)

    seen_at: datetime = time()
