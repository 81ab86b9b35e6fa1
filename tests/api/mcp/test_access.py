"""`/mcp` has the roles, tenants and limits of `/graphql`."""

import json
import logging

import pytest
from mcp import MCPError

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from model.store.access import tenants
from model.store.db.database import Store
from tests.api.mcp.clients import READS, WRITES, bearer, over_http, post_call
from tests.support import database_down

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
WRITING = {
    "move_issue": {"lane": "DONE"},
    "assign_issue": {"person": "nobody"},
    "comment_on_issue": {"body": "Hello"},
}


async def test_each_role_is_offered_and_allowed_just_its_tools(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    for role in Role:
        may_write = role in (Role.MEMBER, Role.ADMIN)
        async with over_http(rig.url, await create_token(rig.store, role, role)) as tools:
            assert await tools.names() == READS + WRITES * may_write
            assert (await tools.call("get_item", ref="RIG-1"))["key"] == "RIG-1"
            for name, arguments in WRITING.items():
                if may_write:
                    await tools.call(name, ref="RIG-1", **arguments)
                else:
                    assert "role member" in await tools.refusal(name, ref="RIG-1", **arguments)
    actors = [row["actor"] for row in await rig.sql("SELECT actor FROM write_back")]
    assert sorted(map(str.upper, actors)) == ["ADMIN"] * 3 + ["MEMBER"] * 3


async def test_no_tool_shows_or_changes_anything_of_another_tenant(rig_for, database):
    await tenants.create(database, "acme")
    linear = LinearSimulator()
    rig = await rig_for(linear, tenant="acme", accounts={"linear": {"write": True}})
    linear.set_state(linear.create_issue("RIG", title="undisclosed", assignee="dana"), "Blocked")
    acme = Store(database, (await tenants.by_name(database))["acme"])
    own, other = [await create_token(each, "admin", Role.ADMIN) for each in (acme, rig.store)]
    teams = {"query": "mutation { importTeams { key } }"}
    await rig.session.post(f"{rig.url}/graphql", json=teams, headers=bearer(own))
    await rig.sync()
    [(id,)] = await rig.sql("SELECT id::text FROM item")
    calls = {
        "get_item": {"ref": id},
        "search_items": {},
        "list_attention": {"person": linear.account_of("dana")},
        "explain_item": {"ref": id},
        "get_figures": {},
        "list_changes": {},
        "wait_for_item": {"ref": id, "until": "blocked"},
    } | {name: {"ref": id, **arguments} for name, arguments in WRITING.items()}
    assert list(calls) == READS + WRITES
    for name, arguments in calls.items():
        # Its own answer comes first, so that a cached one would be there to leak.
        assert "RIG" in json.dumps(await post_call(rig, name, own, **arguments)), name
        status, response = await post_call(rig, name, other, **arguments)
        assert (status, "result" in response) == (200, True)
        assert not any(text in json.dumps(response) for text in ("RIG", "undisclosed")), name
    assert len(await rig.sql("SELECT FROM write_back")) == len(WRITES)


async def test_a_client_without_a_token_is_told_what_to_send(rig):
    await create_token(rig.store, "ci", Role.READ)
    with pytest.RaisesGroup(
        pytest.RaisesExc(MCPError, match="Authorization: Bearer TOKEN"),
        flatten_subgroups=True,
        allow_unwrapped=True,
    ):
        async with over_http(rig.url, "lw_wrong"):
            pass
    async with rig.session.post(f"{rig.url}/register", json={}) as response:
        assert "does not use OAuth" in (await response.json())["error_description"]


async def test_requests_are_checked_as_at_graphql_and_nothing_is_logged(rig, caplog):
    async def status(method="POST", path="/mcp", data=PING, **headers):
        headers = {"Content-Type": "application/json", **bearer(token), **headers}
        async with rig.session.request(method, rig.url + path, data=data, headers=headers) as reply:
            return reply.status

    token = await create_token(rig.store, "ci", Role.READ)
    caplog.set_level(logging.DEBUG)
    assert await status() == await status(path="/mcp/") == await status(Origin=rig.url) == 200
    assert await status(Origin="https://evil.example") == 403
    assert await status(**{"Content-Type": "text/plain"}) == 415
    assert await status(data=b" " * (1024 * 1024 + 1)) == 413
    assert await status("GET") == await status("DELETE") == 405
    for version in ("2024-11-05", "2025-03-26", "2025-06-18"):
        assert await status(**{"MCP-Protocol-Version": version}) == 200
    assert await status(**{"MCP-Protocol-Version": "1999-01-01"}) == 400
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 100_000):
        assert await status(data=body) == 400
    assert (await post_call(rig, "delete_everything", token))[1]["error"]["code"] == -32602
    assert token not in caplog.text
    assert [each for each in caplog.records if each.levelno >= logging.WARNING] == []


async def test_an_outage_of_the_database_is_a_failure_to_try_again(rig, cluster_url):
    [(name,)] = await rig.sql("SELECT current_database()")
    async with over_http(rig.url) as tools, database_down(cluster_url, name):
        assert "try again soon" in await tools.refusal("search_items")
