"""A database as commit 3802781 stored it: two tenants, with people's edits, jobs and tokens."""

import json
from pathlib import Path

import asyncpg

from laneway.migrate import migrate
from model.store.database import Database
from tests.rig import open_rig
from tests.upgrade.questions import QUESTIONS

ANSWERS = json.loads(Path(__file__).with_name("answers_at_0004.json").read_text())
COLUMNS = """
SELECT table_name, string_agg(quote_ident(column_name), ', ')
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND table_name <> 'alembic_version'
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


async def test_each_tenants_tokens_get_the_answers_that_they_got(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        await rig.laneway.resolve_again()
        for tenant, answers in ANSWERS.items():
            sign_in(rig, tenant, "reader")
            assert await rig.query(QUESTIONS) == answers
            sign_in(rig, tenant, "former")
            assert "data" not in await rig.post("{ bots }")
            sign_in(rig, tenant, "admin")
            assert await rig.query('mutation { setBot(identity: "github:x", bot: true) }')
