"""Every route and every root field, under each role and under none."""

from uuid import UUID

import aiohttp
import pytest

from model.access.roles import Role
from model.services.access import create_token, revoke_token
from tests.api.walk import request_for, root_fields
from tests.subscriber import connected

OPEN_TO_ALL = {"/healthz", "/readyz"}
# They hold no data: the pages' own files, and signing in and out.
NEED_NO_TOKEN = {"/static/main.js", "/session"}
FOR_AGENTS = {
    "claimJob",
    "startAttempt",
    "heartbeat",
    "finishAttempt",
    "enqueueJobs",
    "jobTicket",
    "publishTarget",
    "wakeJob",
    "pauseRunner",
}
FOR_MEMBERS = {
    "setIssueState",
    "linkPullRequest",
    "unlinkPullRequest",
    "resync",
    "enqueueJobs",
    "cancelJob",
    "requeueJob",
    *("moveIssue", "assignIssue", "labelIssue", "commentOnIssue", "giveToAgent", "dismissWrite"),
    *("moveOptions", "assignable", "saveView", "deleteView"),
}
FOR_ADMINS = {"history", "peopleDirectory", "signIns", "destinations", "notificationRules"}
PING = {"query": "{ __typename }"}
MCP_PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def routes(rig):
    for route in rig.laneway.application().router.routes():
        path = route.resource.canonical.format(provider="linear", connection="default", **_REST)
        yield route.method, "/static/main.js" if path == "/static" else path


_REST = {"ref": "RIG-1", "slash": "", "job": UUID(int=0), "file": "any", "field": "issues"}


async def status(rig, method, path, **headers):
    body = MCP_PING if path == "/mcp" else PING
    async with rig.session.request(method, rig.url + path, json=body, headers=headers) as response:
        return response.status


async def token_for(rig, role):
    token = await create_token(rig.store, role, role)
    # A token that the server has not seen makes it look at once.
    assert await status(rig, "POST", "/graphql", Authorization=f"Bearer {token}") == 200
    return token


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "board.example.com"},
        {"Host": "localhost.example.com"},
        {"X-Forwarded-For": "203.0.113.9"},
        {"X-Forwarded-Host": "board.example.com"},
        {"Forwarded": "for=203.0.113.9"},
        {"CF-Connecting-IP": "203.0.113.9"},
    ],
    ids=str,
)
async def test_with_no_token_a_tunnel_reaches_only_webhooks_and_health(rig, headers):
    for method, path in routes(rig):
        expected = 401 if path.startswith("/webhooks") else 200 if path in OPEN_TO_ALL else 403
        assert await status(rig, method, path, **headers) == expected, (method, path)


async def test_once_a_token_exists_every_route_needs_one(rig):
    token = await token_for(rig, Role.READ)
    for method, path in routes(rig):
        if path in OPEN_TO_ALL:
            assert await status(rig, method, path) == 200
        elif path == "/register":
            # It only tells an MCP client that there is no OAuth here.
            assert await status(rig, method, path) == 400
        elif path not in NEED_NO_TOKEN and not path.startswith("/webhooks"):
            assert await status(rig, method, path) == 401, path
            assert await status(rig, method, path, Authorization="Bearer lw_wrong") == 401
            shared = {"Authorization": f"Bearer {token}", "Host": "board.example.com"}
            # A ticket's files are for the role that may read the ticket.
            expected = 403 if path.startswith("/jobs/") else 200
            assert await status(rig, method, path, **shared) == expected, path
    assert not [row for row in await rig.sql("SELECT token::text FROM token") if token in row[0]]


@pytest.mark.parametrize("role", Role)
async def test_each_role_may_use_just_its_fields(rig, role):
    refused = set()
    async with connected(rig.url, await token_for(rig, role)) as client:
        for operation, name in root_fields():
            request = request_for(operation, name, depth=0)
            id = await client.subscribe(request["query"], **request["variables"])
            # A subscription may have nothing to say, so a query behind it marks the end.
            last = await client.subscribe(**PING) if operation == "subscription" else id
            while True:
                message = await client.message()
                if message["id"] == id and "FORBIDDEN" in str(message):
                    refused.add(name)
                if message["id"] == last and message["type"] != "next":
                    break
    everything = {name for _, name in root_fields()}
    mutations = {name for _, name in root_fields("mutation")}
    expected = {
        Role.READ: mutations | FOR_MEMBERS | (FOR_AGENTS & everything),
        Role.MEMBER: (mutations | (FOR_AGENTS & everything)) - FOR_MEMBERS,
        Role.AGENT: (mutations | FOR_MEMBERS) - FOR_AGENTS,
        Role.ADMIN: set(),
    }
    assert refused == expected[role] | (set() if role is Role.ADMIN else FOR_ADMINS)


async def test_a_fragment_or_a_second_operation_hides_no_mutation(rig):
    headers = {"Authorization": f"Bearer {await token_for(rig, Role.READ)}"}
    for payload in (
        {"query": "mutation { ...m } fragment m on Mutation { ... { x: sweep { repo } } }"},
        {"query": "query a { __typename } mutation b { sweep { repo } }", "operationName": "b"},
    ):
        async with rig.session.post(f"{rig.url}/graphql", json=payload, headers=headers) as reply:
            assert (await reply.json())["errors"][0]["extensions"] == {"code": "FORBIDDEN"}


@pytest.mark.parametrize("role", [Role.MEMBER, Role.AGENT])
async def test_an_operation_needs_the_role_of_each_of_its_fields(rig, role):
    headers = {"Authorization": f"Bearer {await token_for(rig, role)}"}
    payload = {"query": 'mutation { resync(ref: "RIG-1") wakeJob(id: "1") }'}
    async with rig.session.post(f"{rig.url}/graphql", json=payload, headers=headers) as reply:
        assert (await reply.json())["errors"][0]["extensions"] == {"code": "FORBIDDEN"}


async def test_revoking_a_token_ends_its_subscriptions_and_opens_nothing(rig):
    token = await token_for(rig, Role.READ)
    async with connected(rig.url, token) as client:
        await client.subscribe("subscription { counts { todo } }")
        await client.next()
        await revoke_token(rig.store, Role.READ)
        assert await client.closed() == 4403
    assert await status(rig, "POST", "/graphql", Authorization=f"Bearer {token}") == 401
    assert await status(rig, "POST", "/graphql") == 401


async def test_the_first_token_ends_subscriptions_that_had_none(rig):
    async with connected(rig.url) as client:
        await token_for(rig, Role.READ)
        assert await client.closed() == 4403
    async with connected(rig.url, init=False) as client:
        await client.socket.send_json({"type": "connection_init"})
        assert await client.closed() == 4403


@pytest.mark.parametrize("origin", ["https://evil.example", "http://127.0.0.1:1", "null"])
async def test_another_sites_page_can_neither_mutate_nor_subscribe(rig, origin):
    assert await status(rig, "POST", "/graphql", Origin=rig.url) == 200
    assert await status(rig, "POST", "/graphql", Origin=origin) == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await rig.session.ws_connect(f"{rig.url}/graphql", origin=origin)


async def test_a_form_cannot_post_a_query(rig):
    assert await status(rig, "POST", "/graphql", **{"Content-Type": "text/plain"}) == 415


async def test_pages_run_under_a_strict_policy(rig):
    async with rig.session.get(rig.url) as response:
        policy = response.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
