"""From Linear and back: how a ticket's directory is found, cloned, made or asked for."""

import pytest

from tests.laneway.agent.repositories import git, repository
from tests.laneway.agent.scripts import WORKED
from tests.support import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    ("name", "body", "folder"),
    [
        ("Mapped", "", "hr"),
        ("Named", "Local path: projects/by-path", "by-path"),
        ("Leave Management", "", "p02-leave-management"),
        ("Listed", "", "from-the-docs"),
    ],
)
async def test_an_existing_directory_is_found(deployment, name, body, folder):
    (expected := deployment.workspace / "projects" / folder).mkdir(exist_ok=True)
    (deployment.workspace / "docs" / "projects.md").write_text(
        "| Listed | projects/from-the-docs |"
    )
    ticket = deployment.ticket(project=deployment.linear.add_project(name), body=body)
    await ticket.job(status="DONE")
    assert (ticket.directories, ticket.said) == ([expected], WORKED)


async def test_a_linked_repository_is_cloned_once_and_fetched_afterwards(deployment):
    url = repository(origin := deployment.forge / "payroll")
    project = deployment.linear.add_project("Pay Roll", links=[url])
    await (one := deployment.ticket(project=project)).job(status="DONE")
    git(origin, "branch", "newer")
    await (two := deployment.ticket(project=project)).job(status="DONE")
    clone = deployment.workspace / "projects" / "pay-roll"
    checkouts = [
        deployment.workspace / "worktrees/pay-roll" / each.key.lower() for each in (one, two)
    ]
    assert one.directories + two.directories == checkouts
    for ticket, notes in ((one, ["local project directory bootstrapped"]), (two, [])):
        # The after-success command leaves a file, so there is work to tell of.
        kept = (
            "Not published: its repository is at no forge that Laneway is connected to. The work is"
            f" in the runner's `worktrees/pay-roll/{ticket.slug}`, and what is committed is"
            f" `agent/{ticket.slug}` of `.laneway/commits/pay-roll.git`."
        )
        assert ticket.said == [*notes, "started work", f"It works.\n\n{kept}"]
    assert "origin/newer" in git(checkouts[1], "branch", "--remotes")
    assert url in (clone / "docs/00-project-state.md").read_text()


async def test_a_docs_only_project_gets_a_scaffold(deployment):
    project = deployment.linear.add_project(
        "Handbook", description="Our ways.", labels=["docs-only"]
    )
    await (ticket := deployment.ticket(project=project)).job(status="DONE")
    assert ticket.said == ["created local project docs scaffold", *WORKED]
    for name in ("00-index.md", "00-project-state.md"):
        assert "Our ways." in (deployment.workspace / "projects/handbook/docs" / name).read_text()


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("Unknown", "", 'No directory was found for the project "Unknown"'),
        ("Twice", "", "`projects/p01-twice`, `projects/p02-twice`"),
        ("Outside", "Directory: ../scripts", "inside the runner's workspace"),
        ("Foreign", "Repository: {forge}-other/leave.git", "not allowed to clone"),
        ("Missing", "Repository: {forge}/missing.git", "does not appear to be a git repository"),
    ],
)
async def test_with_no_directory_a_ticket_is_blocked_until_a_person_names_one(
    deployment, name, body, reason
):
    for folder in ("p01-twice", "p02-twice"):
        (deployment.workspace / "projects" / folder).mkdir(exist_ok=True)
    project = deployment.linear.add_project(name)
    ticket = deployment.ticket(project=project, body=body.format(forge=deployment.forge.as_uri()))
    await ticket.job(status="BLOCKED")
    (comment,) = ticket.said
    assert (ticket.state, ticket.directories) == ("Blocked", [])
    assert reason in comment
    deployment.linear.comment(ticket.id, "Directory: projects/p01-twice")
    await eventually(lambda: ticket.state == "In Review")
    assert ticket.directories[0].name == "p01-twice"
