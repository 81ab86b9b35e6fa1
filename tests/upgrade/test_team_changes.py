"""Changes to teams that were stored when each was to a whole field."""

import json
from collections import defaultdict

import asyncpg

from laneway.migrate import migrate
from model.store.db.database import Database
from tests.model.services.teams.steps import ask, decide, edit, pending
from tests.rig import open_rig
from tests.upgrade.test_from_0004 import sign_in

OBSERVE = "UPDATE team_origin SET observed = observed || $2::jsonb WHERE key = $1"
STORE_CHANGE = """
INSERT INTO drift (tenant_id, change_id, origin_id, status, field, old_value, new_value, seen_at)
SELECT tenant_id, tenant.name || $1::int, origin.id, $3, $4, $5::jsonb, $6::jsonb,
       now() + $1 * interval '1 second'
FROM team_origin origin JOIN tenant USING (tenant_id) WHERE key = $2
"""
TYPE_NAMES = """
UPDATE team SET name = 'Ours' WHERE key IN ('RIG', 'PAY');
UPDATE team SET policy = 'FLAG' WHERE key IN ('RIG', 'CORE', 'OPS')
"""


def members(*names):
    return dict.fromkeys(f"linear:{name}" for name in names)


def entries(*names):
    return {f"linear:{name}": {"title": name, "strength": 0, "email": None} for name in names}


OBSERVED = {
    "RIG": {"description": "New"},
    "CORE": {"members": entries("contractor", "kim", "mei")},
    "OPS": {
        "members": entries("lee"),
        "repo_patterns": {"acme/web": {"title": "acme/web", "strength": 1, "email": None}},
    },
}
CHANGES = [
    ("RIG", "DISMISSED", "name", "Ours", "Rig"),
    ("RIG", "PENDING", "description", "", "New"),
    # The contractor came back inside the next change.
    ("CORE", "DISMISSED", "members", {}, members("contractor")),
    ("CORE", "PENDING", "members", {}, members("contractor", "kim", "mei")),
    # Lee joined, left and joined again, which the first approval hid.
    ("OPS", "APPROVED", "members", {}, members("lee")),
    ("OPS", "APPROVED", "members", members("lee"), {}),
    # An admin then removed the repository.
    ("OPS", "APPROVED", "repo_patterns", {}, {"acme/web": 1}),
]


async def test_what_was_decided_holds_and_what_was_pending_is_split(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    await superuser.execute(TYPE_NAMES)
    for key, observed in OBSERVED.items():
        await superuser.execute(OBSERVE, key, json.dumps(observed))
    for number, (*change, old, new) in enumerate(CHANGES):
        await superuser.execute(STORE_CHANGE, number, *change, json.dumps(old), json.dumps(new))
    await superuser.close()
    await migrate(url)

    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        for tenant in ("default", "second"):
            sign_in(rig, tenant, "admin")
            assert await pending(rig) == ["+kim", "+lee", "+mei", "description"]
            migrated = await ask(rig, "driftChanges", "changeId status", status="null")
            numbers = defaultdict(list)
            for each in migrated:
                if each["changeId"].startswith(tenant):
                    numbers[each["status"]].append(int(each["changeId"].removeprefix(tenant)))
            assert numbers == {
                "APPROVED": [6, 5, 4],
                "SUPERSEDED": [3],
                "DISMISSED": [2, 0],
                "PENDING": [1],
            }

            # Each team is reviewed again, by today's rules.
            for team in await ask(rig, "teams", "id"):
                await edit(rig, "editTeam", team=team["id"], description="")
            assert await ask(rig, "driftChanges", "changeId status", status="null") == migrated
            for key in ("RIG", "PAY"):
                assert await ask(rig, "team", "name", id=key) == {"name": "Ours"}

            await decide(rig, "approveDrift", "+kim")
            assert await ask(rig, "team", "members { name }", id="CORE") == {
                "members": [{"name": "kim"}]
            }
            await edit(rig, "approveDrift", "status", changeIds=[f"{tenant}2"])
            assert await ask(rig, "team", "members { name }", id="CORE") == {
                "members": [{"name": "contractor"}, {"name": "kim"}]
            }
