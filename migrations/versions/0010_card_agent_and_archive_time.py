"""The agent of a card's job, and when a card left the board."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

# The pass at start-up does the rest: it fills in each job's agent, and sorts the archive.
ARCHIVED_AT = """
UPDATE card SET archived_at = (
    SELECT at FROM move
    WHERE move.item_id = card.item_id AND to_state = 'ARCHIVED' AND from_state IS NOT NULL
    ORDER BY revision DESC LIMIT 1
)
WHERE state = 'ARCHIVED'
"""


def upgrade() -> None:
    op.add_column("card", sa.Column("job_agent", sa.Text))
    op.add_column("card", sa.Column("archived_at", sa.DateTime(timezone=True)))
    op.create_index(
        "card_by_job_agent", "card", ["job_agent"], postgresql_where="job_agent IS NOT NULL"
    )
    # Forced, the policy would hide every tenant's rows from their owner.
    for table in ("card", "move"):
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute(ARCHIVED_AT)
    for table in ("card", "move"):
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
