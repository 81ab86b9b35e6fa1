"""Who the viewer is, and which accounts are theirs."""

from model.access.people import joined
from model.access.roles import Role
from model.items.item import Person
from model.items.keys import Provider
from model.services.access import create_token
from model.services.teams.rule_edits import set_alias
from model.store.access import people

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
