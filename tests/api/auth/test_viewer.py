"""Who the viewer is, and which accounts are theirs."""

from datetime import timedelta

import pytest

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.people import joined
from model.access.roles import Role
from model.errors import Refused
from model.items.item import Person
from model.items.keys import Provider
from model.services.access import create_token
from model.services.teams.rule_edits import set_alias
from model.store.access import people
from tests.process import laneway
from tests.subscriber import connected

VIEWER = {"query": "{ viewer { key name role accounts isPerson } }"}


async def viewer(rig, token):
    headers = {"Authorization": f"Bearer {token}"}
    async with rig.session.post(f"{rig.url}/graphql", json=VIEWER, headers=headers) as reply:
        return (await reply.json())["data"]["viewer"]


async def test_a_persons_token_has_the_accounts_that_addresses_and_aliases_join(rig, linear):
    for name in ("Dana", "Ryo"):
        linear.create_issue("RIG", assignee=name)
    await rig.sync()
    async with rig.store.snapshot() as tx:
        [dana] = await people.known_accounts(tx, Provider.LINEAR, " DAN ", 10)
        assert not await people.known_accounts(tx, Provider.GITHUB, "", 10)
    await set_alias(rig.store, "github:dana-x", dana.identity)

    own = await viewer(rig, await create_token(rig.store, "a", Role.MEMBER, dana.email.upper()))
    nobodys = await viewer(rig, await create_token(rig.store, "Dana", Role.MEMBER))

    accounts = {dana.email.lower(), dana.identity, "github:dana-x"}
    assert (set(own["accounts"]), own["isPerson"], own["role"]) == (accounts, True, "MEMBER")
    assert (nobodys["accounts"], nobodys["isPerson"]) == ([], False)
    assert own["key"] != nobodys["key"]
    async with rig.store.snapshot() as tx:
        assert await people.accounts_of(tx, " GitHub:Dana-X") == accounts


def test_an_address_typed_into_a_profile_gains_nobody_a_colleagues_accounts():
    accounts = [
        Person("Dana", "linear:1", "dana@acme.test"),
        Person("Dana", "jira:accountid:1", "dana@acme.test"),
        Person("Mal", "gitea:mal", "dana@acme.test"),
        Person("Mal", "jira:mal", "dana@acme.test"),
    ]
    aliases = {"signin:2": "gitea:mal", "jira:mal": "gitea:mal"}
    assert joined(["signin:2"], accounts, aliases, proven=True) == {*aliases, "gitea:mal"}
    assert "jira:accountid:1" in joined(["linear:1"], accounts, aliases, proven=True)


async def test_with_no_token_the_viewer_is_the_credentials_own_accounts(rig_for):
    rig = await rig_for(LinearSimulator(), GitHubSimulator())
    found = (await rig.query(VIEWER["query"]))["viewer"]
    own = [await worker.context.source.own_account() for worker in rig.workers]
    assert {each.identity for each in own} <= set(found["accounts"])
    assert (found["key"], found["name"], found["isPerson"]) == ("local", own[0].name, True)


async def test_a_persons_token_expires_and_its_successor_is_the_same_viewer(rig):
    flags = ("--database-url", rig.database_url)
    terms = ("--role", "member", "--person", " GitHub:@Dana", "--expires", "30d")
    token = (await laneway("token", "create", "dana", *terms, *flags)).out.strip()
    before = await viewer(rig, token)
    [(days,)] = await rig.sql("SELECT (expires_at - created_at)::text FROM token")
    assert (before["accounts"], days) == (["github:dana"], "30 days")

    async with connected(rig.url, token) as client:
        await rig.sql("UPDATE token SET expires_at = now()")
        assert await client.closed() == 4403
    assert "valid token" in (await rig.post(VIEWER["query"]))["error"]

    successor = await create_token(rig.store, "dana", Role.MEMBER, "github:dana", timedelta(1))
    assert await viewer(rig, successor) == before
    old, new = (await laneway("token", "list", *flags)).out.splitlines()
    assert "belongs to github:dana, expired" in old
    assert "belongs to github:dana, expires" in new
    with pytest.raises(Refused, match="is no identity"):
        await create_token(rig.store, "lee", Role.MEMBER, "Lee")
