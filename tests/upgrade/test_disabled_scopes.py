import asyncpg

from laneway.migrate import migrate


async def test_scopes_under_a_disabled_wildcard_still_come_back_with_it(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    await superuser.execute("UPDATE scope SET enabled = false")
    await migrate(url)
    rows = await superuser.fetch("""
        SELECT scope.tenant_id, scope.repo, scope.disabled_with, pattern.repo AS pattern
        FROM scope LEFT JOIN scope pattern ON pattern.connection_id = scope.connection_id
            AND pattern.repo = 'acme/*' AND pattern.id <> scope.id
    """)
    await superuser.close()
    assert len({row["tenant_id"] for row in rows}) == 2
    assert {row["disabled_with"] for row in rows} == {None, "acme/*"}
    assert [row["disabled_with"] for row in rows] == [row["pattern"] for row in rows]
