"""What a stand-up asks of a card, people's changes on their way to a tracker, and saved views."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0016"
down_revision = "0015"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)
# A move that a rule caused, or a card's first, says nothing of when the issue itself moved. The
# pass at start-up fills in the new facets and counts them.
IN_LANE_SINCE = """
UPDATE card SET in_lane_since = last.at
FROM (SELECT DISTINCT ON (item_id) * FROM move ORDER BY item_id, revision DESC) last
WHERE last.item_id = card.item_id AND card.kind = 'ISSUE' AND last.to_state = card.lane
  AND last.from_state <> 'ARCHIVED' AND card.lane <> 'DONE'
  AND last.cause IN ('a webhook', 'a sweep', 'a person, on this board')
"""


def upgrade() -> None:
    _items()
    _cards()


def _items() -> None:
    for column in (
        sa.Column("type", sa.Text),
        sa.Column("parent_provider_id", sa.Text),
        sa.Column("cycle", JSONB),
        sa.Column("estimate", sa.Double),
        sa.Column("due_date", sa.Date),
        sa.Column("history", JSONB),
    ):
        op.add_column("item", column)
    _index_where_set("item_by_parent", "item", "parent_provider_id")


def _cards() -> None:
    for name in ("project", "cycle", "cycle_phase", "parent", "type"):
        op.add_column("card", sa.Column(name, sa.Uuid if name == "parent" else sa.Text))
        _index_where_set(f"card_by_{name}", "card", name)
    for name in ("authors", "reviewers"):
        digest = sa.Computed(f"hash_array_extended({name}, 0)", persisted=True)
        op.add_column("card", sa.Column(name, ARRAY(sa.Text), server_default="{}", nullable=False))
        op.add_column("card", sa.Column(f"{name}_digest", sa.BigInteger, digest, nullable=False))
        op.create_index(f"card_by_{name}", "card", [f"{name}_digest", "state"])
    op.add_column("card", sa.Column("in_lane_since", TIME))
    op.add_column("card", sa.Column("waits", JSONB, server_default="{}", nullable=False))
    op.add_column("card", sa.Column("cycle_turns_at", TIME))
    _index_where_set("card_by_cycle_turn", "card", "cycle_turns_at")
    # Forced, the policy would hide every tenant's rows from their owner.
    for table in ("card", "move"):
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute(IN_LANE_SINCE)
    for table in ("card", "move"):
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")


def _index_where_set(name: str, table: str, column: str) -> None:
    op.create_index(name, table, [column], postgresql_where=sa.text(f"{column} IS NOT NULL"))
