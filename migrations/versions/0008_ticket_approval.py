"""What members have approved on agents' tickets."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    # A stored watch keeps nulls until its ticket is next read, and that alone queues nothing.
    for name in ("approved_at", "unrecorded_at", "history_at"):
        op.add_column("watch", sa.Column(name, sa.DateTime(timezone=True)))
