import pytest

from fixtures.jira.shapes import account_id
from ingest.errors import CredentialRefused
from ingest.providers.jira import PLUGIN
from model.items.item import Project
from model.items.keys import ScopeName
from model.teams.catalog import Holding, OwnershipKind

SCOPES = [ScopeName("PAY"), ScopeName("APP")]


@pytest.fixture
async def source(jira, http_context):
    async with jira:
        for scope in SCOPES:
            jira.add_scope(scope.repo)
            jira.set_role(scope.repo, "Developers", ["dana"], groups=["platform"])
        jira.describe_project("PAY", "Payments", "Takes the money")
        jira.set_role("PAY", "Administrators", ["lee", "dana"])
        jira.set_group("platform", ["dana", "kim", "sam"])
        email = None if jira.data_center else jira.email
        account = PLUGIN.settings_type(url=jira.site_url, email=email, api_token=jira.api_token)
        yield PLUGIN.connect(account, http_context)


async def test_a_project_is_a_team_of_the_people_in_its_roles(jira, source):
    jira.page_cap = 2
    jira.set_role("PAY", "atlassian-addons-project-access", ["some-app"])

    catalog = await source.catalog(SCOPES)

    team, id = catalog.teams[0], jira.site.projects["PAY"].id
    assert (catalog.complete, catalog.notes, len(catalog.teams)) == (True, (), 2)
    assert catalog.projects[0] == Project(id, "PAY", "Payments")
    assert (team.provider_id, team.key, team.name) == (id, "PAY", "Payments")
    assert (team.description, team.project_keys) == ("Takes the money", ("PAY",))
    assert team.holdings == (Holding(OwnershipKind.PROJECT, id),)
    assert {person.identity: person.email for person in team.members} == {
        f"jira:{login}" if jira.data_center else f"jira:accountid:{account_id(login)}": (
            None if login == "lee" else f"{login}@example.com"
        )
        for login in ("dana", "kim", "lee", "sam")
    }
    assert sum(call.name == "group/member" for call in jira.calls) == 2


@pytest.mark.parametrize(
    ("permission", "named"),
    [("administers_projects", "Administer projects"), ("browses_users", "Browse users")],
)
async def test_members_that_may_not_be_read_are_unknown_with_a_note(
    jira, source, permission, named
):
    setattr(jira.api, permission, False)
    catalog = await source.catalog(SCOPES)
    assert [team.members for team in catalog.teams] == [None, None]
    assert [named in note for note in catalog.notes] == [True, True]


async def test_a_project_that_is_not_found_leaves_the_catalog_incomplete(jira, source):
    jira.remove_scope("APP")
    catalog = await source.catalog(SCOPES)
    assert ([team.key for team in catalog.teams], catalog.complete) == (["PAY"], False)


async def test_a_token_that_expires_during_an_import_fails_it(jira, source):
    jira.tells_of_failed_login = False

    async def expire(call):
        jira.credential_expired |= "role" in call.name

    jira.before = expire
    with pytest.raises(CredentialRefused):
        await source.catalog(SCOPES[:1])
