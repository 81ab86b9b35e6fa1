"""What a stand-up asks of a card, people's changes on their way to a tracker, and saved views."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for column in (
        sa.Column("type", sa.Text),
        sa.Column("parent_provider_id", sa.Text),
        sa.Column("cycle", JSONB),
        sa.Column("estimate", sa.Double),
        sa.Column("due_date", sa.Date),
        sa.Column("history", JSONB),
    ):
        op.add_column("item", column)
