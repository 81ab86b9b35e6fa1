import pytest
from aiohttp import web

from fixtures.linear.workspace import user
from model.items.item import Person, Project
from model.teams.catalog import Holding, OwnershipKind


@pytest.fixture
def project(linear, source):
    for login in ("dana", "kim", "lee"):
        linear.add_member("RIG", login)
    linear.add_member("RIG", "ryo", app=True)
    linear.workspace.teams["RIG"].description = "Builds the rig"
    return linear.add_project("Leave Management", linear.scope_names)


@pytest.mark.parametrize("page_cap", [None, 2])
async def test_teams_come_with_their_people_and_projects(linear, source, project, page_cap):
    linear.page_cap = page_cap
    own = [linear.add_project(name, ["WEB"]) for name in ("Site", "Blog")]

    catalog = await source.catalog([])

    rig, ops, site = catalog.teams
    assert (catalog.complete, catalog.notes, len(catalog.projects)) == (True, (), 3)
    assert catalog.projects[0] == Project(project, project[-12:], "Leave Management")
    assert rig.provider_id == linear.workspace.teams["RIG"].id
    assert (rig.key, rig.name, rig.description) == ("RIG", "Rig", "Builds the rig")
    assert set(rig.members) == {
        Person(login.title(), f"linear:{user(login)['id']}", f"{login}@example.com")
        for login in ("dana", "kim", "lee")
    }
    assert (ops.members, ops.holdings) == ((), (Holding(OwnershipKind.PROJECT, project),))
    assert {holding.target for holding in site.holdings} == {project, *own}


@pytest.mark.parametrize(
    ("query", "known"),
    [("Members", [(False, True)] * 3), ("Projects", [(True, False)] * 3), ("Teams", [])],
)
async def test_a_forbidden_part_is_unknown_with_a_note(linear, source, project, query, known):
    async def forbid(call):
        error = {"message": "Forbidden", "extensions": {"type": "forbidden"}}
        return web.json_response({"errors": [error]}) if call.name == query else None

    linear.before = forbid
    catalog = await source.catalog([])

    assert [(t.members is not None, t.holdings is not None) for t in catalog.teams] == known
    assert catalog.complete is bool(known)
    assert [query.lower() in note for note in catalog.notes] == [True]
