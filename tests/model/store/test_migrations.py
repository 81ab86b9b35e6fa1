import asyncio

import asyncpg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from laneway.migrate import connect, migrate
from migrations import LATEST
from model.errors import Refused
from model.store.access import tenants
from model.store.db.database import Database, Store
from model.tables import metadata


async def sql(url, statement):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetch(statement)
    finally:
        await connection.close()


@pytest.mark.filterwarnings("ignore:Computed default")
async def test_the_tables_declare_what_the_migrations_build(database_url):
    async with connect(database_url) as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []


async def test_every_table_carries_the_tenant_under_forced_security(database_url):
    rows = await sql(
        database_url,
        """
        SELECT relname, relrowsecurity AND relforcerowsecurity
           AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = oid AND attname = 'tenant_id')
        FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
        """,
    )
    assert dict(rows) == dict.fromkeys(metadata.tables, True) | {"alembic_version": False}


async def test_processes_that_boot_together_migrate_once(new_database):
    url = await new_database()
    applied = await asyncio.gather(migrate(url), migrate(url))
    assert min(applied) == []
    assert max(applied)[-1] == LATEST


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("COMMENT ON TABLE alembic_version IS '0001=other'", "migration 0001 has changed"),
        ("UPDATE alembic_version SET version_num = '9999'", "newer than this program"),
    ],
)
async def test_a_database_that_this_program_did_not_build_stops_the_boot(
    database_url, damage, message
):
    await sql(database_url, damage)
    with pytest.raises(Refused, match=message):
        await migrate(database_url)


async def test_a_bad_url_is_refused_without_its_password():
    with pytest.raises(Refused) as refusal:
        await migrate("postgresql://dana:hunter2/x@127.0.0.1:1/laneway")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("plain_user", [False, True], ids=["superuser", "plain user"])
async def test_a_transaction_sees_only_its_tenant(new_database, plain_user):
    url = await new_database()
    if plain_user:
        await sql(url, "CREATE ROLE plain")
        await sql(url, "GRANT ALL ON SCHEMA public TO plain")
        url += ("&" if "?" in url else "?") + "role=plain"
    await migrate(url)
    async with Database.open(url) as database:
        for name in ("one", "two"):
            await tenants.create(database, name)
        ids = await tenants.by_name(database)
        async with Store(database, ids["one"]).transaction() as tx:
            assert await tx.column("SELECT tenant_id FROM log_head") == [ids["one"]]
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            async with Store(database, ids["one"]).transaction() as tx:
                await tx.rows("UPDATE log_head SET tenant_id = gen_random_uuid()")
