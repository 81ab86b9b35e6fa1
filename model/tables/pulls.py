"""Declares the tables for agents' pull requests, and for the feedback on their work."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import Tenanted, belongs_to, flag, number, own_id, text, time


class AgentPullRow(Tenanted, table=True):
    """This is a ticket's pushed branch and, once it has a `number`, that branch's pull request."""

    __tablename__ = "agent_pull"
    __table_args__ = (
        sa.Index("agent_pull_by_item", "item_id"),
        sa.Index("agent_pull_by_number", "scope_provider_id", "number"),
        sa.Index("agent_pull_due", "due_at", postgresql_where=sa.text("due_at IS NOT NULL")),
    )

    id: UUID = own_id()
    item_id: UUID = belongs_to("item.id")
    agent: str = text()
    # Only a ticket's latest pull request is followed.
    is_latest: bool = flag(True)
    connection_id: UUID = Field()
    scope_provider_id: str = text()
    branch: str = text()
    base: str = text()
    pushed_sha: str = text()
    pushed_at: datetime = time(now=True)
    # This was the head before that push, which a forge may go on showing for a moment.
    former_sha: str | None = text()
    sigil: str | None = text()
    number: int | None = number()
    url: str | None = text()
    # These four are as the last read found them. `undecided` is about conflicts.
    state: str | None = text()
    head_sha: str | None = text()
    base_sha: str | None = text()
    undecided: bool = flag()
    # An attempt has ended since the last read.
    after_run: bool = flag()
    # Only the read with this number may be stored.
    reads: int = Field(sa_type=sa.BigInteger, sa_column_kwargs={"server_default": "0"})
    error: str | None = text()
    due_at: datetime | None = time()
    lease_until: datetime | None = time()


class FeedbackRow(Tenanted, table=True):
    """It holds no text, which is read live at the claim. It waits until it has a `job_id`."""

    __tablename__ = "feedback"
    __table_args__ = (
        sa.Index("feedback_waiting", "item_id", postgresql_where=sa.text("job_id IS NULL")),
    )

    item_id: UUID = belongs_to("item.id", primary_key=True)
    id: str = text(primary_key=True)
    cause: str = text()
    # This is null for a comment on the ticket itself.
    pull_id: UUID | None = Field()
    noticed_at: datetime = time(now=True)
    # A conflict must be seen twice, and a ticket's comment must be read for the agent's name.
    confirmed: bool = flag()
    # It is no foreign key, since the row must outlive its job to keep from firing again.
    job_id: UUID | None = Field()
