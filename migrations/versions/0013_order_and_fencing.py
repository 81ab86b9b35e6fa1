"""Order that does not rest on the clock, a list of revisions, and a stop to older writers."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"

# The lock comes first, so that the check sees a migration that it has waited for.
REQUIRE_MIGRATION = """
CREATE FUNCTION require_migration(wanted text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('laneway writers', 0));
    IF (SELECT version_num FROM alembic_version) <> wanted THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'another release has migrated';
    END IF;
    PERFORM set_config('laneway.migration', wanted, true);
END $$
"""
# Releases that do not call `require_migration` take this error for an outage, and lose nothing.
REFUSE_OLDER = """
CREATE FUNCTION refuse_older_process() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE cannot_connect_now USING MESSAGE = 'a newer Laneway has migrated the database';
END $$
"""
IS_OLDER = """
current_setting('application_name') = 'laneway'
AND coalesce(current_setting('laneway.migration', true), '') = ''
"""
# Changes to the board, and the leases with which a process would keep work from a newer one.
REFUSED_WRITES = (
    "UPDATE ON log_head",
    "UPDATE OF lease_owner ON pending_read",
    "UPDATE OF lease_owner ON scope",
    "INSERT ON connection_lease",
    "UPDATE ON write_back",
    "INSERT ON attempt",
)
LIST_REVISIONS = """
INSERT INTO revision (tenant_id, number)
SELECT tenant_id, generate_series(floor + 1, revision) FROM log_head
"""
NUMBER_IN_ORDER = """
UPDATE {table} SET serial = numbered.serial
FROM (SELECT id, row_number() OVER (ORDER BY {time}) AS serial FROM {table}) numbered
WHERE numbered.id = {table}.id
"""


def upgrade() -> None:
    _number_reads()
    _number_in_order("job", "detected_at")
    _number_in_order("attempt", "claimed_at")
    _create("clock", sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False))
    _create("revision", sa.Column("number", sa.BigInteger, primary_key=True))
    # Forced, the policy would hide every tenant's rows from their owner.
    op.execute("ALTER TABLE log_head NO FORCE ROW LEVEL SECURITY")
    op.execute(LIST_REVISIONS)
    for table in ("log_head", "clock", "revision"):
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
    op.execute(REQUIRE_MIGRATION)
    op.execute(REFUSE_OLDER)
    for write in REFUSED_WRITES:
        op.execute(
            f"CREATE TRIGGER refuse_older_process BEFORE {write} FOR EACH STATEMENT"
            f" WHEN ({IS_OLDER}) EXECUTE FUNCTION refuse_older_process()"
        )


def _number_reads() -> None:
    """Every stored read gets the number 0, since it came before any that is yet to begin."""
    op.execute("CREATE SEQUENCE read_number")
    for table in ("item", "tombstone", "watch", "team_import"):
        column = sa.Column("read_number", sa.BigInteger, server_default="0", nullable=False)
        op.add_column(table, column)


def _number_in_order(table: str, time: str) -> None:
    # Adding the column draws as many numbers as there are rows, so later rows get higher ones.
    op.add_column(table, sa.Column("serial", sa.BigInteger, sa.Identity(), nullable=False))
    op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute(NUMBER_IN_ORDER.format(table=table, time=time))
    op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")


def _create(table: str, *columns: sa.Column[object]) -> None:
    default = sa.text(CURRENT_TENANT)
    tenant = sa.Column("tenant_id", sa.Uuid, server_default=default, primary_key=True)
    op.create_table(table, tenant, *columns)
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )
