import pytest

from model.items.item import Person
from model.items.keys import ScopeName
from model.teams.catalog import Catalog, Holding, ObservedTeam, OwnershipKind

SCOPES = [ScopeName("acme/web"), ScopeName("acme/api")]


async def test_a_team_holds_what_it_may_push_to(github, client):
    team = github.add_team("web-core", members=["Lee", "dana"])
    for scope, permission in zip(github.scope_names, ("ADMIN", "WRITE", "TRIAGE"), strict=True):
        github.grant(team, scope, permission)
    github.add_team("elsewhere", owner="other")
    expected = ObservedTeam(
        provider_id=team,
        key="web-core",
        name="Web Core",
        members=(Person("dana", "github:dana"), Person("Lee", "github:lee")),
        holdings=(
            Holding(OwnershipKind.REPO, "acme/api", 1),
            Holding(OwnershipKind.REPO, "acme/web", 3),
        ),
    )
    assert await client.catalog(SCOPES) == Catalog(teams=(expected,))


async def test_teams_and_their_lists_are_paged_in_bulk(github, client):
    github.page_cap = 2
    for n in range(5):
        team = github.add_team(f"team-{n}", members=["a", "b", "c"])
        for scope in github.scope_names:
            github.grant(team, scope)
    catalog = await client.catalog(SCOPES)
    assert [(len(team.members), len(team.holdings)) for team in catalog.teams] == [(3, 3)] * 5
    assert len(github.calls) == 3 + 2 + 2


@pytest.mark.parametrize(
    ("denied", "unknown"), [("members", (True, False)), ("permissions", (False, True))]
)
async def test_a_forbidden_list_is_unknown_and_the_rest_is_read(github, client, denied, unknown):
    github.grant(github.add_team("web", members=["dana"]), "acme/web")
    github.denied.add(denied)
    catalog = await client.catalog(SCOPES)
    [team], [note] = catalog.teams, catalog.notes
    assert (team.members is None, team.holdings is None) == unknown
    assert catalog.complete
    assert "read:org" in note


async def test_forbidden_teams_leave_the_catalog_incomplete(github, client):
    github.add_team("web")
    github.denied.add("teams")
    catalog = await client.catalog(SCOPES)
    assert (catalog.teams, catalog.complete, len(catalog.notes)) == ((), False, 1)


async def test_a_persons_account_has_no_teams(github, client):
    github.add_scope("dana/dotfiles")
    github.world.people.add("dana")
    assert await client.catalog([ScopeName("dana/dotfiles")]) == Catalog()
