"""Declares the table for saved views."""

from datetime import datetime
from uuid import UUID

from model.tables.base import Tenanted, flag, own_id, text, time


class SavedViewRow(Tenanted, table=True):
    __tablename__ = "saved_view"

    id: UUID = own_id()
    # These are the key and the name of the viewer who saved it.
    owner: str = text()
    owner_name: str = text()
    name: str = text()
    path: str = text()
    shared: bool = flag()
    created_at: datetime = time(now=True)
