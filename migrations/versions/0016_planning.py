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
# The rows are the same. With the pull request joined, and no statistics yet, the planner would go
# through every pull request for each issue; this way it can only start from the links.
SHOWN_PULL = """
CREATE OR REPLACE VIEW shown_pull WITH (security_invoker) AS
SELECT DISTINCT link.target_id AS issue_id, link.source_id AS pull_id, link.relation, link.origin
FROM counted_link link
WHERE link.relation IN ('CLOSES', 'RELATES')
  AND (
      SELECT pull.kind = 'PULL_REQUEST' AND pull.presence = 'PRESENT'
         AND (SELECT enabled AND misses < 2 FROM scope WHERE scope.id = pull.scope_id)
      FROM item pull WHERE pull.id = link.source_id
  )
  AND (SELECT kind FROM item WHERE item.id = link.target_id) = 'ISSUE'
  AND (link.origin = 'EXPLICIT' OR NOT EXISTS (
      SELECT FROM link chosen
      WHERE chosen.source_id = link.source_id AND chosen.target_id IS NOT NULL
        AND chosen.origin = 'EXPLICIT'
  ))
"""


def upgrade() -> None:
    op.execute(SHOWN_PULL)
    _items()
    _cards()
    _writes()
    _saved_views()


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


def _writes() -> None:
    for column in (
        sa.Column("choice", sa.Text),
        sa.Column("asker", JSONB),
        sa.Column("seen", JSONB),
        sa.Column("shown", sa.Boolean, server_default="false", nullable=False),
        sa.Column("sent_after", TIME),
        sa.Column("sent_until", TIME),
    ):
        op.add_column("write_back", column)
    op.create_index("write_back_shown", "write_back", ["item_id"], postgresql_where="shown")
    op.add_column(
        "watch", sa.Column("handed_over_by", ARRAY(sa.Text), server_default="{}", nullable=False)
    )


def _saved_views() -> None:
    op.create_table(
        "saved_view",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False),
        sa.Column("id", sa.Uuid, server_default=sa.text("gen_random_uuid()"), primary_key=True),
        *(sa.Column(x, sa.Text, nullable=False) for x in ("owner", "owner_name", "name", "path")),
        sa.Column("shared", sa.Boolean, server_default="false", nullable=False),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
    )
    op.execute("ALTER TABLE saved_view ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON saved_view USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )


def _index_where_set(name: str, table: str, column: str) -> None:
    op.create_index(name, table, [column], postgresql_where=sa.text(f"{column} IS NOT NULL"))
