"""Projects, iterations, estimates and due dates at GitHub."""

from datetime import UTC, date, datetime

import graphql
import pytest

from fixtures.github import GitHubSimulator
from fixtures.github.server import SCHEMA
from fixtures.github.world import Iteration
from model.items.item import Cycle
from tests.ingest.providers.github.steps import by_id, client_of, draft, segment
from tests.ingest.snapshots import stored
from tests.ingest.steps import scope_row, seed

WEB = "acme/web"
DUE = date(2031, 3, 12)
SPRINT = Iteration("Sprint 7", date(2031, 3, 3), days=14)


def plan(github, issue, title="Roadmap", values=(), *, owner="acme", archived=False):
    project = github.add_project(title, owner=owner)
    github.add_to_project(issue, project, archived=archived)
    for name, value in dict(values).items():
        github.set_project_field(issue, project, name, value)
    return project


async def project_name(rig, issue):
    return await stored(rig, issue, "project ->> 'name'")


@pytest.mark.parametrize(
    "names", [("Iteration", "Estimate", "Due date"), ("Sprint", "Story Points", "Target date")]
)
async def test_a_project_gives_an_iteration_an_estimate_and_a_due_date(github, client, names):
    [issue] = seed(github, 1)
    github.set_milestone(issue, "1.0")
    project = plan(github, issue, values=zip(names, (SPRINT, 0, DUE), strict=True))
    read = await draft(client, github, issue)
    dates = datetime(2031, 3, 3, tzinfo=UTC), datetime(2031, 3, 17, tzinfo=UTC)
    assert (read.project.id, read.project.name) == (project, "Roadmap")
    assert (read.cycle, read.estimate, read.due_date) == (Cycle("Sprint 7", *dates), 0, DUE)


async def test_a_field_of_another_type_or_name_gives_nothing(github, client):
    [issue] = seed(github, 1)
    github.set_milestone(issue, "1.0")
    plan(github, issue, values={"Sprint": "Next", "Estimate": "XL", "Start date": DUE, "Cost": 9})
    read = await draft(client, github, issue)
    assert (read.cycle, read.estimate, read.due_date) == (Cycle("1.0"), None, None)


async def test_of_several_projects_the_open_one_where_it_is_planned_counts(github, client):
    [issue] = seed(github, 1)
    everything = {"Sprint": Iteration("Other", DUE), "Points": 8, "Due": DUE}
    plan(github, issue, "Dana's own", everything | {"Due": date(2040, 1, 1)}, owner="dana")
    github.close_project(plan(github, issue, "Last year", everything))
    plan(github, issue, "Triage", everything, archived=True)
    plan(github, issue, "Everything")
    plan(github, issue, "Web team", {"Sprint": SPRINT, "Points": 3})
    read = await draft(client, github, issue)
    assert (read.project.name, read.cycle.name, read.estimate) == ("Web team", "Sprint 7", 3)
    assert read.due_date == DUE


async def test_an_issue_field_comes_before_a_projects_and_needs_no_project(github, client):
    inside, outside = seed(github, 2)
    plan(github, inside, values={"Estimate": 3, "Due date": date(2040, 1, 1)})
    for issue in (inside, outside):
        github.set_issue_field(issue, "Effort", 5)
        github.set_issue_field(issue, "Target date", DUE)
        read = await draft(client, github, issue)
        assert (read.estimate, read.due_date) == (5, DUE)


async def test_deliveries_bring_what_is_done_in_a_project(rig):
    github = rig.simulator
    [issue], project = seed(github, 1), github.add_project("Roadmap")
    await rig.sync()

    github.add_to_project(issue, project)
    github.set_project_field(issue, project, "Estimate", 2.5)
    await rig.deliver()
    assert (await project_name(rig, issue), await stored(rig, issue, "estimate")) == (
        "Roadmap",
        2.5,
    )

    github.rename_project(project, "Plan")
    await rig.deliver()
    assert await project_name(rig, issue) == "Plan"

    github.calls.clear()
    github.set_project_field(issue, project, "Status", "In progress")
    await rig.deliver()
    assert github.calls == []

    github.remove_from_project(issue, project)
    await rig.deliver()
    assert (await project_name(rig, issue), await stored(rig, issue, "estimate")) == (None, None)


async def test_a_delivery_for_an_issue_that_is_not_mirrored_reads_nothing(rig):
    github = rig.simulator
    await rig.sync()
    github.add_scope("acme/secret")
    issue = github.create_issue("acme/secret")
    github.outbox.clear()
    github.calls.clear()
    plan(github, issue)
    assert (await rig.deliver(), github.calls) == ([200], [])


async def test_without_deliveries_the_audit_brings_it(rig):
    github = rig.simulator
    [issue], project = seed(github, 1), github.add_project("Roadmap")
    await rig.sync()
    github.add_to_project(issue, project)
    await rig.sync(full=True)
    assert await project_name(rig, issue) == "Roadmap"


async def test_a_project_gives_no_team_even_to_one_that_owns_its_name(rig):
    [issue] = seed(rig.simulator, 1)
    project = plan(rig.simulator, issue, "PAY")
    await rig.query('mutation { createTeam(key: "PAY", name: "Pay") { id } }')
    own = """mutation ($it: String!) {
        addOwnership(team: "PAY", kind: PROJECT_KEY, target: $it) { id }
    }"""
    for target in ("PAY", "1", "acme/1", "/orgs/acme/projects/1", project):
        await rig.query(own, it=target)
    await rig.sync()
    assert await project_name(rig, issue) == "PAY"
    assert [tuple(row) for row in await rig.sql("SELECT team FROM card")] == [(None,)]


@pytest.mark.parametrize("lacks", ["the scope", "the permission", "any project"])
async def test_without_projects_a_read_costs_one_question_more_and_has_no_note(
    github, client, lacks
):
    issues = seed(github, 29)
    if lacks != "any project":
        plan(github, issues[0], values={"Estimate": 3})
        github.set_issue_field(issues[0], "Effort", 5)
    github.has_project_scope = lacks != "the scope"
    github.denied |= {"projects"} if lacks == "the permission" else set()

    for _ in range(2):
        await segment(client)
        reading = await client.read([by_id(github, each) for each in issues])

    assert (len(reading.items), list(reading.notes)) == (29, [])
    assert not {"projectItems", "issueFieldValues"} & reading.items[0].raw.keys()
    names = [call.name for call in github.calls]
    assert (names.count("OwnersProjects"), names.count("ListIssues")) == (1, 2)


async def test_a_first_page_with_projects_and_issue_fields_costs_one_point(github, client):
    [issue, *_] = seed(github, 21)
    plan(github, issue)
    github.set_issue_field(issue, "Effort", 5)
    await segment(client)
    github.calls.clear()
    before = github.points_spent
    assert len((await segment(client))[1]) == 21
    assert (github.points_spent - before, len(github.calls)) == (3, 3)


@pytest.mark.parametrize("feed", ["sync", "deliver"])
async def test_a_token_that_loses_the_scope_goes_on_without_projects(rig, feed):
    github = rig.simulator
    [issue] = seed(github, 1)
    plan(github, issue)
    await rig.sync()
    github.has_project_scope = False
    github.edit_issue(issue, title="Later")
    await getattr(rig, feed)()
    assert (await stored(rig, issue, "title"), await project_name(rig, issue)) == ("Later", None)


async def test_a_hidden_project_and_refused_issue_fields_leave_no_note(rig):
    github = rig.simulator
    [issue] = seed(github, 1)
    github.denied |= {plan(github, issue, "Secret", {"Points": 8}), "issue fields"}
    plan(github, issue)
    assert await rig.sync() == {}
    assert await project_name(rig, issue) == "Roadmap"
    assert (await scope_row(rig))["notes"] == []


@pytest.mark.parametrize("nullable", [True, False])
async def test_an_issue_whose_projects_fail_is_stored_without_them(rig, nullable):
    github = rig.simulator
    if not nullable:
        source = SCHEMA.read_text().replace("): ProjectItems", "): ProjectItems!")
        github.schema = graphql.build_schema(source)
    [issue] = seed(github, 1, title="Kept")
    plan(github, issue)
    github.issue(issue).failing.add("projectItems")
    assert await rig.sync() == {}
    assert (await stored(rig, issue, "title"), await project_name(rig, issue)) == ("Kept", None)
    assert ["projects" in note for note in (await scope_row(rig))["notes"]] == [True]


@pytest.mark.parametrize(
    ("removed", "estimate"),
    [(["issueFieldValues", "issueFields"], 3), (["projectItems", "issueFieldValues"], None)],
)
async def test_an_older_enterprise_server_gives_what_it_has(http_context, removed, estimate):
    async with GitHubSimulator("git.example.com") as github:
        github.add_scope(WEB)
        [issue] = seed(github, 1)
        plan(github, issue, values={"Estimate": 3})
        github.set_issue_field(issue, "Effort", 5)
        github.remove_fields(*removed)
        assert (await draft(client_of(github, http_context), github, issue)).estimate == estimate
