"""A server with no token that a raw tunnel reaches. No test here dials its provider."""

import asyncio
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from fixtures.linear import LinearSimulator
from ingest.providers import PLUGINS
from model.access.exposure import came_unmarked
from model.access.roles import Role
from model.agents.agent import AgentPolicy
from model.errors import DatabaseDown
from model.items.keys import Provider
from model.services.access import create_token, revoke_token
from model.store.access import exposure, tenants
from model.store.db.database import Store
from tests.api.auth.test_access import NEED_NO_TOKEN, OPEN_TO_ALL, routes, status, token_for
from tests.model.services.agents.agent_rig import CLAIM, RYO
from tests.subscriber import connected
from tests.support import eventually

ELSEWHERE = {"linear": {"api_url": "https://linear.invalid/graphql"}}


@pytest.fixture
async def rig(rig_for):
    return await rig_for(LinearSimulator(), accounts=ELSEWHERE, agents=AgentPolicy(agents=(RYO,)))


def delivery(rig, **headers):
    rig.simulator.create_issue("RIG")
    sent = rig.simulator.outbox.pop()
    return replace(sent, headers=sent.headers | headers)


async def is_locked(rig):
    errors = (await rig.post("{ __typename }")).get("errors", [{}])
    return errors[0].get("extensions") == {"code": "LOCKED"}


async def test_a_signed_delivery_with_no_forwarding_header_locks_all_but_webhooks(rig):
    with capture_logs() as logs:
        async with connected(rig.url) as client:
            await client.subscribe("subscription { counts { todo } }")
            await client.next()
            assert await rig.simulator.send(delivery(rig, Host="board.example.com")) == 200
            assert await client.closed() == 4403
        assert await rig.simulator.send(delivery(rig)) == 200

    assert await rig.queued() == ["RIG-1", "RIG-2"]
    assert sum("locked itself" in each["event"] for each in logs) == 1
    refusal = (await rig.post("{ __typename }"))["error"]
    assert "no forwarding header" in refusal
    assert "laneway token create" in refusal
    async with rig.session.get(rig.url, headers={"Host": "board.example.com"}) as outside:
        assert (await outside.json())["error"] == refusal
    for method, path in routes(rig):
        if path not in NEED_NO_TOKEN and not path.startswith("/webhooks"):
            assert await status(rig, method, path) == (200 if path in OPEN_TO_ALL else 403), path
    async with connected(rig.url, init=False) as client:
        await client.socket.send_json({"type": "connection_init"})
        closing = await client.socket.receive()
        assert (closing.data, "locked itself" in closing.extra) == (4403, True)


async def test_a_call_that_was_waiting_gets_no_answer(rig):
    claim = {"agent": "Ryo", "token": "t" * 20, "wait": 60, "untilEmpty": False}
    waiting = asyncio.create_task(rig.post(CLAIM, **claim))
    await eventually(lambda: rig.sql("SELECT FROM agent"))
    await rig.simulator.send(delivery(rig))
    async with rig.store.transaction() as tx:
        tx.notify("jobs", rig.store.tenant_id)
    assert "data" not in await waiting


async def test_other_deliveries_lock_nothing(rig, rig_for):
    linear, local = rig.simulator, await rig_for(LinearSimulator())
    assert await linear.send(delivery(rig, **{"X-Forwarded-For": "203.0.113.9"})) == 200
    assert await linear.send(delivery(rig, **{"Linear-Signature": "0" * 64})) == 401
    assert await linear.send(replace(delivery(rig), headers={})) == 401
    assert await local.simulator.send(delivery(local)) == 200
    assert not await is_locked(rig)
    assert not await exposure.recorded(rig.store)


async def test_it_holds_in_every_process_until_a_token_exists_and_never_opens(rig, rig_for):
    beside = await rig_for()
    await rig.simulator.send(delivery(rig))
    await eventually(lambda: is_locked(beside))
    assert await is_locked(await rig_for())

    await token_for(rig, Role.READ)
    assert await status(rig, "POST", "/graphql") == 401
    await revoke_token(rig.store, Role.READ)
    assert await status(await rig_for(), "POST", "/graphql") == 401


async def test_deleting_the_tenant_that_had_the_tokens_leaves_it_locked(rig, rig_for, database):
    await tenants.create(database, "acme")
    acme = Store(database, (await tenants.by_name(database))["acme"])
    token = await create_token(acme, "dana", Role.ADMIN)
    assert await status(rig, "POST", "/graphql", Authorization=f"Bearer {token}") == 200
    await rig.simulator.send(delivery(rig))
    await tenants.delete(acme)
    assert await is_locked(await rig_for())


async def test_a_lock_that_could_not_be_stored_holds_and_is_stored_later(rig, monkeypatch):
    async def down(*_):
        raise DatabaseDown

    with monkeypatch.context() as patch:
        patch.setattr(exposure, "record", down)
        assert await rig.simulator.send(delivery(rig)) == 200
        assert await is_locked(rig)
    await eventually(lambda: exposure.recorded(rig.store))


@pytest.mark.parametrize(
    ("provider", "settings", "outside"),
    [
        (Provider.LINEAR, {}, True),
        (Provider.LINEAR, {"api_url": "http://[::1]:9/graphql"}, False),
        (Provider.GITHUB, {}, True),
        (Provider.GITHUB, {"api_url": "http://127.0.0.1:9/graphql"}, False),
        (Provider.GITLAB, {}, True),
        (Provider.GITLAB, {"url": "http://localhost:9/gitlab"}, False),
        (Provider.JIRA, {"url": "https://jira.invalid"}, True),
        (Provider.GITEA, {"url": "http://10.0.0.7:3000"}, True),
        (Provider.GITEA, {"url": "https://git.invalid", "api_url": "http://localhost:9"}, False),
        (Provider.GITEA, {"url": "http://localhost:9", "api_url": "https://git.invalid"}, True),
    ],
)
def test_a_provider_is_placed_by_its_api_address(provider, settings, outside):
    assert came_unmarked(PLUGINS[provider].settings_type(**settings).api_host, ["Host"]) is outside
