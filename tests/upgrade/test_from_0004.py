"""A database as commit 3802781 stored it: two tenants, with people's edits, jobs and tokens."""

import json
from pathlib import Path

import asyncpg

from laneway.migrate import migrate
from model.store.db.database import Database
from tests.figures.steps import exported
from tests.rig import open_rig
from tests.support import eventually
from tests.upgrade.providers import SCOPES, providers_of
from tests.upgrade.questions import QUESTIONS

ANSWERS = json.loads(Path(__file__).with_name("answers_at_0004.json").read_text())
GITLABS_STATUS = "SELECT FROM item WHERE provider = 'GITLAB' AND status IS NOT NULL"
COLUMNS = """
SELECT table_name, string_agg(quote_ident(column_name), ', ')
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND table_name <> 'alembic_version'
  -- Each sweep works out its cost and interval again, and `background` followed from `feed`.
  AND (table_name, column_name) NOT IN (
      ('scope', 'spent_seconds'), ('scope', 'interval_seconds'), ('pending_read', 'background')
  )
  -- These have a test of their own.
  AND (table_name, column_name) NOT IN (('scope', 'requests'), ('scope', 'audit_requested'))
GROUP BY 1
"""


def sign_in(rig, tenant, name):
    rig.session.headers["Authorization"] = f"Bearer lw_made-up-{tenant}-{name}"


async def test_every_stored_value_is_kept(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    tables = dict(await superuser.fetch(COLUMNS))

    async def rows():
        return {
            table: await superuser.fetch(f"SELECT ({columns})::text FROM {table} ORDER BY 1")
            for table, columns in tables.items()
        }

    before = await rows()
    await migrate(url)
    assert await rows() == before
    assert all(before[table] for table in ("item", "link", "job", "write_back", "token", "alias"))
    await superuser.close()


async def test_work_that_was_asked_for_stays_due_and_no_history_is_claimed(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    await superuser.execute("UPDATE scope SET audit_requested = repo = 'RIG', requests = 7")
    await migrate(url)
    scopes = await superuser.fetch("SELECT * FROM scope")
    assert {each["repo"] for each in scopes if each["audit_requests"]} == {"RIG"}
    assert not any(each["requests"] for each in scopes), "it now counts those that are unserved"
    assert [each["finished_since"] for each in scopes] == [each["watermark"] for each in scopes]
    states = """SELECT count(*) FROM connection JOIN sweep_state USING (tenant_id)
        WHERE id = connection_id"""
    assert await superuser.fetchval(states) == len({each["connection_id"] for each in scopes})
    await superuser.close()


async def test_each_tenants_tokens_get_the_answers_that_they_got(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        await rig.laneway.recompute_at_startup()
        for tenant, answers in ANSWERS.items():
            sign_in(rig, tenant, "reader")
            assert await rig.query(QUESTIONS) == answers
            sign_in(rig, tenant, "former")
            assert "data" not in await rig.post("{ bots }")
            sign_in(rig, tenant, "admin")
            assert await rig.query('mutation { setBot(identity: "github:x", bot: true) }')


async def test_each_tenants_stored_work_is_in_its_figures_and_exports(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    unreviewed = """SELECT key FROM item JOIN tenant USING (tenant_id)
        WHERE tenant.name = $1 AND pull @> '{"state": "OPEN", "draft": false, "review": "NONE"}'"""
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        sign_in(rig, "default", "reader")
        assert await rig.query("{ investmentCoverage { partial } }") == {
            "investmentCoverage": {"partial": True}
        }
        await rig.laneway.recompute_at_startup()
        found = {}
        for tenant in ANSWERS:
            sign_in(rig, tenant, "reader")
            rows = await exported(rig, "figureItems", measure="AWAITING_REVIEW")
            found[tenant] = sorted(row["key"] for row in rows)
            assert found[tenant] == sorted(key for (key,) in await rig.sql(unreviewed, tenant))
        assert any(found.values())


async def test_wrong_links_and_bodies_are_put_right_with_no_command(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    async with (
        Database.open(url) as database,
        providers_of("second") as providers,
        open_rig(database, everything, providers, scopes=SCOPES, tenant="second") as rig,
    ):
        sign_in(rig, "second", "reader")
        providers[1].set_archived_scope("acme/old", True)
        providers[1].set_archived_scope("acme/web", True)
        rig.start()

        async def put_right():
            issues = {each["key"]: each for each in (await rig.query(QUESTIONS))["issues"]["nodes"]}
            pulls = {key: [p["key"] for p in it["pullRequests"]] for key, it in issues.items()}
            assert {key: keys for key, keys in pulls.items() if keys} == {
                "RIG-1": ["acme/web#1"],
                "RIG-2": ["acme/web#4"],
                "RIG-4": ["acme/web#7"],
                "CORE-1": ["acme/web#8"],
                "BIZ_PAY-1": ["acme/web#3"],
            }
            assert issues["PAY-1"]["body"].endswith("2. Copy it\n3. Start it")
            assert issues["acme/old#1"]["archiveReason"] == "ARCHIVED_AT_PROVIDER"
            assert await rig.sql(GITLABS_STATUS)
            return issues

        issues = await eventually(put_right)
        moved = [issues[key]["state"] for key in ("RIG-2", "RIG-3", "orbit/site#1")]
        assert moved == ["IN_REVIEW", "ARCHIVED", "BLOCKED"], "what people did still holds"
