"""Every table and every root field, as a tenant that must see nothing of another's."""

import json
import re

import pytest

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from model.store.access import tenants
from model.store.db.database import Store
from tests.api.walk import request_for, root_fields
from tests.subscriber import connected

MARK = "undisclosed"
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND rowsecurity"


@pytest.fixture
async def two(rig_for, database):
    """`acme` has marked data, and the bootstrap tenant has none. One server serves both."""
    await tenants.create(database, "acme")
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github, tenant="acme")
    rig.acme = Store(database, (await tenants.by_name(database))["acme"])
    rig.id = linear.create_issue(
        "RIG", title=MARK, body=MARK, labels=[MARK, "waiting:user"], assignee=MARK
    )
    github.open_pull("acme/web", title=f"{MARK}, fixes RIG-1")
    await rig.deliver()
    await rig.sync()
    rig.tokens = [await create_token(each, "admin", Role.ADMIN) for each in (rig.acme, rig.store)]
    return rig


async def post(rig, token, request):
    headers = {"Authorization": f"Bearer {token}"}
    async with rig.session.post(f"{rig.url}/graphql", json=request, headers=headers) as response:
        return await response.text()


async def rows_of(rig, store):
    found = {}
    for (table,) in await rig.sql(TABLES):
        statement = f'SELECT t::text FROM "{table}" t WHERE tenant_id = $1 ORDER BY 1'
        found[table] = [row[0] for row in await rig.sql(statement, store.tenant_id)]
    return found


async def test_no_table_shows_a_row_of_another_tenant(two):
    assert sum(map(bool, (await rows_of(two, two.acme)).values())) >= 15
    for (table,) in await two.sql(TABLES):
        async with two.store.snapshot() as tx:
            seen = await tx.column(f'SELECT DISTINCT tenant_id FROM "{table}"')
        assert set(seen) <= {two.store.tenant_id}, table
        async with two.database.directory() as tx:
            across = await tx.rows(f'SELECT FROM "{table}"')
        assert bool(across) == (table in ("tenant", "connection", "token")), table


async def test_no_field_shows_or_changes_anything_of_another_tenant(two):
    own, other = two.tokens
    showing = set()
    for operation, name in root_fields("query"):
        # Its own answer first, so that a kept answer would be there to leak.
        answer = await post(two, own, request_for(operation, name))
        assert "data" in json.loads(answer)
        assert "INTERNAL" not in answer, name
        showing |= {name} if MARK in answer else set()
    assert showing >= {"issues", "issue", "pullRequests"}

    before = await rows_of(two, two.acme)
    ids = set(re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", str(before)))
    named = [row[0] for row in await two.sql("SELECT id::text FROM item")]
    for operation, name in root_fields("query", "mutation"):
        for text in ("RIG-1", "acme/web#1", *named):
            answer = await post(two, other, request_for(operation, name, text, depth=1))
            assert MARK not in answer, name
            assert "INTERNAL" not in answer, (name, text)
            assert not [id for id in ids - {text} if id in answer], name
    assert await rows_of(two, two.acme) == before


async def test_no_subscription_hears_of_another_tenant(two):
    async with (
        connected(two.url, two.tokens[0]) as own,
        connected(two.url, two.tokens[1]) as other,
    ):
        for client in (own, other):
            for operation, name in root_fields("subscription"):
                request = request_for(operation, name)
                await client.subscribe(request["query"], **request["variables"])
            await client.subscribe('subscription { lanes(since: "0") { changes { issueId } } }')
        while "issueId" not in str(await own.message()):
            pass
        two.simulator.edit_issue(two.id, progress="started")
        await two.deliver()
        while "IN_PROGRESS" not in str(await own.message()):
            pass
        last = await other.subscribe("{ __typename }")
        while (message := await other.message())["id"] != last:
            assert not re.search(rf"{MARK}|issueId|': [1-9]", str(message))


async def test_deleting_a_tenant_takes_all_of_its_rows_and_no_others(two, rig_for):
    kept = await rig_for(LinearSimulator())
    kept.simulator.create_issue("RIG")
    await kept.sync()
    before = await rows_of(two, two.store)

    await tenants.delete(two.acme)

    assert not any((await rows_of(two, two.acme)).values())
    assert await rows_of(two, two.store) == before
