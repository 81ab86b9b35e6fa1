import pytest

from ingest.providers.gitlab.translate import snapshot_from
from model.items.item import Person, Project
from model.items.keys import Handle, Key, ScopeName
from model.teams.catalog import Holding, OwnershipKind

API, SITE, CLI = "orbit/platform/api", "orbit/site", "orbit/platform/tools/cli"


async def catalog_of(client, *paths):
    return await client.catalog([await client.find_scope(ScopeName(path)) for path in paths])


def teams_of(catalog):
    return {team.key: team for team in catalog.teams}


async def test_groups_are_teams_and_the_deepest_holds_a_project_most_strongly(gitlab, client):
    gitlab.page_cap = 2
    gitlab.add_group("orbit/platform", "Platform team", "Runs the API")
    gitlab.add_group("orbit/design")
    gitlab.add_scope("unrelated/project")

    catalog = await catalog_of(client, API, SITE)

    api, site, cli = (str(gitlab.project(path).id) for path in (API, SITE, CLI))
    teams = teams_of(catalog)
    assert {key: set(team.holdings) for key, team in teams.items()} == {
        "orbit": {Holding(OwnershipKind.PROJECT, id, 1) for id in (api, site, cli)},
        "orbit/design": set(),
        "orbit/platform": {Holding(OwnershipKind.PROJECT, id, 2) for id in (api, cli)},
        "orbit/platform/tools": {Holding(OwnershipKind.PROJECT, cli, 3)},
    }
    platform = teams["orbit/platform"]
    assert (platform.name, platform.description) == ("Platform team", "Runs the API")
    assert catalog.projects == (
        Project(api, API, "Api"),
        Project(cli, CLI, "Cli"),
        Project(site, SITE, "Site"),
    )
    assert (catalog.complete, catalog.notes) == (True, ())


async def test_items_name_their_project_and_assignee_as_the_catalog_does(gitlab, client):
    gitlab.add_member("orbit/platform", "Dana.Lee")
    gitlab.create_issue(API, assignee="Dana.Lee")
    gitlab.open_pull(API, assignee="Dana.Lee")

    team = teams_of(await catalog_of(client, API))["orbit/platform"]
    reading = await client.read([Handle(key=Key(API, sigil, 1)) for sigil in "#!"])

    assert len(reading.items) == 2
    for draft in map(snapshot_from, reading.items):
        assert draft.assignees == team.members == (Person("Dana Lee", "gitlab:dana.lee"),)
        assert Holding(OwnershipKind.PROJECT, draft.project.id, 2) in team.holdings
        assert draft.project.key == API


async def test_members_are_the_direct_ones_who_can_take_part(gitlab, client):
    gitlab.page_cap = 1
    gitlab.add_member("orbit", "owner", 50)
    gitlab.add_member("orbit", "onlooker", 5)
    for login in ("lee", "dana", "left"):
        gitlab.add_member("orbit/platform", login)
    gitlab.remove_member("orbit/platform", "left")

    teams = teams_of(await catalog_of(client, API))

    assert {key: [each.identity for each in team.members] for key, team in teams.items()} == {
        "orbit": ["gitlab:owner"],
        "orbit/platform": ["gitlab:dana", "gitlab:lee"],
        "orbit/platform/tools": [],
    }


async def test_a_renamed_group_keeps_its_id_and_its_projects(gitlab, client):
    scope = await client.find_scope(ScopeName(API))
    before = teams_of(await client.catalog([scope]))["orbit/platform"]
    gitlab.rename_group("orbit", "apogee")
    after = teams_of(await client.catalog([scope]))["apogee/platform"]
    assert (after.provider_id, after.holdings) == (before.provider_id, before.holdings)


@pytest.mark.parametrize(
    ("part", "complete", "unknown"),
    [
        pytest.param(
            "members", True, [(True, False), (False, False), (False, False)], id="members"
        ),
        pytest.param("projects", True, [(False, True)] * 3, id="projects"),
        pytest.param("descendant_groups", False, [(False, False)], id="subgroups"),
        pytest.param("group", False, [], id="the group itself"),
    ],
)
async def test_a_forbidden_part_is_unknown_and_noted(gitlab, client, part, complete, unknown):
    gitlab.group("orbit").forbidden.add(part)
    catalog = await catalog_of(client, API, SITE)
    assert [(team.members is None, team.holdings is None) for team in catalog.teams] == unknown
    assert (catalog.complete, len(catalog.notes)) == (complete, 1)
    assert {API, SITE} <= {project.key for project in catalog.projects}


async def test_a_personal_project_has_no_team(gitlab, client):
    gitlab.add_personal_scope("dana/notes")
    catalog = await catalog_of(client, "dana/notes")
    assert (catalog.teams, catalog.complete) == ((), True)
    assert [project.key for project in catalog.projects] == ["dana/notes"]


async def test_a_lost_project_spoils_the_import_only_if_its_groups_went_unread(gitlab, client):
    scopes = [await client.find_scope(ScopeName(path)) for path in (API, SITE)]
    gitlab.remove_scope(API)
    assert (await client.catalog(scopes)).complete
    assert not (await client.catalog(scopes[:1])).complete
