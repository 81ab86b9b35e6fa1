"""The directory of people, and the matches that it offers."""

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.matches import offered, people_from
from model.items.item import Person
from model.store.access import people

DIRECTORY = """{ peopleDirectory(search: " DANA") {
  people { accounts { provider } } matches { person { identity } other { identity } }
} }"""
JOIN = "mutation($account: String!, $to: String!) { joinAccounts(account: $account, to: $to) }"


async def test_a_match_is_only_offered_until_an_admin_joins_it_and_replaces_no_alias(rig_for):
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github)
    linear.create_issue("RIG", assignee="Dana")
    github.create_issue("acme/web", assignee="dana")
    await rig.sync()
    await rig.query('mutation { setAlias(alias: "github:dana", canonical: "d@a.test") { alias } }')

    before = (await rig.query(DIRECTORY))["peopleDirectory"]
    [match] = before["matches"]
    assert len(before["people"]) == 2
    pair = {"account": match["other"]["identity"], "to": match["person"]["identity"]}
    assert [(await rig.query(JOIN, **pair))["joinAccounts"] for _ in range(2)] == [True, False]

    assert (await rig.query(DIRECTORY))["peopleDirectory"] == {
        "people": [{"accounts": [{"provider": "LINEAR"}, {"provider": "GITHUB"}]}],
        "matches": [],
    }
    async with rig.store.snapshot() as tx:
        assert {"d@a.test", "dana@example.com"} < await people.accounts_of(tx, "github:dana")


async def test_authors_reviewers_and_members_of_teams_are_known_too(rig_for, github):
    rig = await rig_for(github)
    github.request_review(github.open_pull("acme/web", author="pat-writes"), "pat-reviews")
    await rig.sync()
    await rig.query(
        """mutation {
          createTeam(key: "pats", name: "Pats") { id }
          addMember(team: "pats", identity: "gitlab:pat-joins") { id }
        }"""
    )
    async with rig.store.snapshot() as tx:
        found = [each.identity for each in await people.known_accounts(tx, None, "pat-", 10)]
    assert found == ["gitlab:pat-joins", "github:pat-reviews", "github:pat-writes"]


def test_names_agree_whatever_their_case_and_punctuation_but_not_at_one_provider():
    accounts = [
        Person("José Ruiz", "linear:1", "jose@acme.test"),
        Person("jose-ruiz", "github:jose-ruiz"),
        Person("JOSE RUIZ", "signin:1"),
        Person("Alex Kim", "linear:2", "alex@acme.test"),
        Person("Alex Kim", "linear:3", "akim@acme.test"),
        Person("AK", "gitlab:alex.kim"),
        Person("…", "gitea:a"),
        Person("?", "jira:b"),
    ]
    pairs = {(m.person.identity, m.other.identity) for m in offered(people_from(accounts, {}))}
    assert pairs == {
        ("linear:1", "github:jose-ruiz"),
        ("linear:1", "signin:1"),
        ("linear:2", "gitlab:alex.kim"),
        ("linear:3", "gitlab:alex.kim"),
    }
