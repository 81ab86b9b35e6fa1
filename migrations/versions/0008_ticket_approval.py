"""What members have approved on agents' tickets, and whether each could be requeued."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    # A stored watch keeps nulls until its ticket is next read, and that alone queues nothing.
    for name in ("approved_at", "unrecorded_at", "history_at"):
        op.add_column("watch", sa.Column(name, sa.DateTime(timezone=True)))
    op.add_column("watch", sa.Column("requeue_refusal", sa.Text))
    # Until then, a ticket can be requeued if it is executable, or where a blocked job left it.
    for table in ("watch", "job"):
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute("""
        UPDATE watch SET requeue_refusal = why
        WHERE action IN ('LEAVE', 'STOP') AND NOT EXISTS (
            SELECT FROM job
            WHERE job.item_id = watch.item_id AND ending = 'BLOCKED'
              AND job.state_id = watch.state_id
        )
    """)
    for table in ("watch", "job"):
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
