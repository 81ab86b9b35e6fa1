"""The former ids of merged teams, and review of each member and repository by itself.

A stored change was to a whole field. A decided one stays as it is, and what it decided of a
difference that still exists becomes a hold. A pending one is split.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0011"
down_revision = "0010"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TABLES = ("team", "team_origin", "tenure", "drift")
TEXT_FIELDS = ("name", "description")
# The fields that are split, each with its trait and what an entry's value is.
SPLIT = {
    "members": ("MEMBER", "email"),
    "projects": ("PROJECT", "strength"),
    "repo_patterns": ("REPO", "strength"),
}
ORIGINS = """
SELECT origin.*, policy, name, description FROM team_origin origin JOIN team ON team.id = team_id
"""
TENURES = "SELECT * FROM tenure WHERE origin_id IS NOT NULL AND valid_to IS NULL"
CHANGES = "SELECT * FROM drift ORDER BY seen_at"

# What the catalog and the provider have of one part of a field: its target, then the two values.
Difference = tuple[str, Any, Any]


def upgrade() -> None:
    team = sa.ForeignKey("team.id", ondelete="CASCADE")
    op.create_table(
        "merged_team",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False),
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("team_id", sa.Uuid, team, nullable=False),
        sa.Column("made_by_hand", sa.Boolean, server_default=sa.text("false"), nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    op.execute("ALTER TABLE merged_team ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON merged_team USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )
    op.add_column("team_origin", sa.Column("holds", JSONB, server_default="[]", nullable=False))
    op.add_column("drift", sa.Column("target", sa.Text, server_default="", nullable=False))
    # Forced, the policy would hide every tenant's rows from their owner.
    for table in TABLES:
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    _carry_over(op.get_bind())
    for table in TABLES:
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")


def _carry_over(connection: sa.Connection) -> None:
    drift, team_origin = (
        sa.Table(name, sa.MetaData(), autoload_with=connection) for name in ("drift", "team_origin")
    )
    tenures, changes = defaultdict(list), defaultdict(list)
    for tenure in connection.exec_driver_sql(TENURES).mappings():
        tenures[tenure["origin_id"], tenure["trait"]].append(tenure)
    for change in connection.exec_driver_sql(CHANGES).mappings():
        changes[change["origin_id"], change["field"]].append(change)

    for origin in connection.exec_driver_sql(ORIGINS).mappings().all():
        holds = []
        for field in origin["observed"]:
            if field in TEXT_FIELDS and not origin["leads"]:
                continue
            curated = _curated(origin, field, tenures)
            whole = _value(field, curated), _value(field, origin["observed"][field])
            history = changes[origin["id"], field]
            pending = next((each for each in history if each["status"] == "PENDING"), None)
            parts = []
            for difference in _differences(field, *whole):
                if not (found := _reason(origin["policy"], field, difference, whole, history)):
                    continue
                (reason, change_id), (target, _, value) = found, difference
                hold = {"reason": reason, "value": value, "change_id": change_id}
                holds.append({"field": field, "target": target, **hold})
                if reason == "PENDING":
                    parts.append(_pending(origin, field, difference, curated))
            _replace(connection, drift, pending, parts)
        connection.execute(
            team_origin.update().where(team_origin.c.id == origin["id"]).values(holds=holds)
        )


def _curated(origin: Any, field: str, tenures: Any) -> Any:
    if field in TEXT_FIELDS:
        return origin[field]
    trait = SPLIT[field][0] if field in SPLIT else "PROJECT_KEY"
    return {each["target"]: each for each in tenures[origin["id"], trait]}


def _value(field: str, content: Any) -> Any:
    """Return a field's text or entries as a change stores them."""
    if field in TEXT_FIELDS:
        return content
    if field in SPLIT:
        return {target: entry[SPLIT[field][1]] for target, entry in content.items()}
    return sorted(entry["title"] for entry in content.values())


def _differences(field: str, old: Any, new: Any) -> Iterator[Difference]:
    for target in sorted({*old, *new}) if field in SPLIT else [""]:
        if _part(old, target) != _part(new, target):
            yield target, _part(old, target), _part(new, target)


def _part(value: Any, target: str) -> Any:
    if not target:
        return value
    return {target: value[target]} if target in value else {}


def _reason(
    policy: str, field: str, difference: Difference, whole: tuple[Any, Any], history: Sequence[Any]
) -> tuple[str, str | None] | None:
    """Return why the difference is held, and the change that dismissed it."""
    target, _, value = difference
    about = [c for c in history if _part(c["old_value"], target) != _part(c["new_value"], target)]
    decided = [each for each in about if each["status"] in ("APPROVED", "DISMISSED")]
    # A dismissal of exactly this state of the field is what hid it, however long ago that was.
    decided.sort(
        key=lambda c: c["status"] == "DISMISSED" and (c["old_value"], c["new_value"]) == whole
    )
    last = decided[-1] if decided and _part(decided[-1]["new_value"], target) == value else None
    if last and last["status"] == "DISMISSED":
        return "DISMISSED", last["change_id"]
    if any(each["status"] == "PENDING" for each in about):
        return "PENDING", None
    # The provider's value was applied, so it was a person who then changed the catalog.
    if last or (policy == "AUTO" and field in TEXT_FIELDS):
        return "EDITED", None
    # An approval from before the provider last changed hid this one.
    return ("PENDING", None) if policy == "FLAG" else None


def _pending(origin: Any, field: str, difference: Difference, curated: Any) -> dict[str, Any]:
    target, old, new = difference
    added, removed = [], []
    if field in SPLIT:
        added = [_title(origin["observed"][field][target], bool(old))] if new else []
        removed = [_title(curated[target], bool(new))] if old else []
    elif field not in TEXT_FIELDS:
        added, removed = sorted({*new} - {*old}), sorted({*old} - {*new})
    return {
        "tenant_id": origin["tenant_id"],
        "change_id": uuid4().hex,
        "origin_id": origin["id"],
        "field": field,
        "target": target,
        "old_value": old,
        "new_value": new,
        "added": added,
        "removed": removed,
    }


def _title(entry: Any, with_detail: bool) -> str:
    detail = f"strength {entry['strength']}" if entry["strength"] else entry["email"] or "no email"
    return f"{entry['title']} ({detail})" if with_detail else str(entry["title"])


def _replace(
    connection: sa.Connection, drift: sa.Table, pending: Any, parts: list[dict[str, Any]]
) -> None:
    """A pending change keeps its id if one part is all that is left of it."""
    if pending:
        same = drift.c.change_id == pending["change_id"]
        parts = [part | {"seen_at": pending["seen_at"]} for part in parts]
        if len(parts) == 1:
            parts[0]["change_id"] = pending["change_id"]
            connection.execute(drift.delete().where(same))
        else:
            connection.execute(drift.update().where(same).values(status="SUPERSEDED"))
    if parts:
        connection.execute(drift.insert(), parts)
