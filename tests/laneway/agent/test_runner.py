"""The runner as a program. Each test has an agent, and so a queue, of its own on one server."""

import asyncio
import json
import os
import secrets
import signal

import pytest
import pytest_asyncio

from laneway.agent.client.api import connected
from model.access.roles import Role
from model.services.access import create_token
from model.store.access import tenants
from model.store.db.database import Database, Store
from tests.laneway.agent.deployment import Ticket, open_deployment, own_database
from tests.laneway.agent.processes import is_running
from tests.laneway.agent.projects import commits
from tests.laneway.agent.repositories import git, repository
from tests.laneway.agent.scripts import HOLD, REVIEW, first
from tests.process import free_port
from tests.support import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

AGENTS = [f"agent{number}" for number in range(18)]


def older_ticket(linear):
    linear.create_issue("RIG", assignee="early", progress="started", labels=["docs-only"])


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def deployment(cluster_url, template, tmp_path_factory):
    directory = tmp_path_factory.mktemp("deployment")
    async with (
        own_database(cluster_url, template, "runners") as url,
        open_deployment(
            url, directory, ["early", *AGENTS], before=older_ticket, agent_lease="4s"
        ) as deployment,
    ):
        async with Database.open(url) as database:
            store = Store(database, (await tenants.by_name(database))[tenants.BOOTSTRAP])
            deployment.token = await create_token(store, "runner", Role.AGENT)
            deployment.admin = await create_token(store, "operator", Role.ADMIN)
        deployment.free_names = iter(AGENTS)
        yield deployment


@pytest_asyncio.fixture(loop_scope="module")
async def name(deployment):
    yield next(deployment.free_names)
    await asyncio.gather(*(runner.stop(signal.SIGKILL) for runner in deployment.runners))


def outcomes(job):
    return [attempt["outcome"] for attempt in job["history"]]


async def test_the_queue_is_shown_foreseen_and_run_in_one_order(deployment, name):
    queued = {"assignee": name, "status": "Todo", "labels": ["waiting:agent"]}
    script = f'echo "$RECORD" >> {deployment.scripts}/order; env > "$RECORD.env"'
    old, new, urgent = (deployment.ticket(script, **queued) for _ in range(3))
    deployment.linear.set_priority(urgent.id, 1)
    await deployment.quiet()
    started = deployment.ticket(script, assignee=name)
    lost = deployment.ticket(body="Somewhere.", **queued)
    idle = deployment.ticket(assignee=name, status="Backlog")
    await deployment.quiet()
    order = [started, urgent, old, new]
    pending, dry = await asyncio.gather(
        deployment.command("pending", "--name", name),
        deployment.command("run", "--name", name.upper(), "--dry-run"),
    )
    jobs = json.loads(pending.out)
    assert [job["identifier"] for job in jobs] == [each.key for each in [*order, lost]]
    assert {
        "issue_id": started.id,
        "assignee_email": f"{name}@example.com",
        "reason": "assigned_to_agent_and_actionable",
        "status": "pending",
    }.items() <= jobs[0].items()
    assert dry.out.splitlines() == [
        "Would run:",
        *(
            f"  {n}. {each.key} in {deployment.workspace}/projects/{each.key} (path in the ticket)"
            for n, each in enumerate(order, 1)
        ),
        "Would not run:",
        f"  {lost.key}: would be blocked. The ticket has no project, path or repository link.",
        f"  {idle.key}: its status is Backlog",
    ]
    assert (await started.job(status="PENDING"))["history"] == []

    ran = await deployment.run_once(name, command=[deployment.agent, "--help", "--once"])
    assert ran.code == 0, ran.err
    assert [each.state for each in [*order, lost]] == [*["In Review"] * 4, "Blocked"]
    records = (deployment.scripts / "order").read_text().split()
    assert [record.rpartition("/")[2].upper() for record in records] == [t.key for t in order]
    assert deployment.token not in started.record("env").read_text() + ran.err


async def test_an_older_ticket_is_enqueued_and_an_operator_steers_its_job(deployment):
    ticket = Ticket(deployment, next(iter(deployment.linear.workspace.issues)))
    admin = {"LANEWAY_TOKEN": deployment.admin, "LANEWAY_NAME": "early"}
    assert await ticket.jobs() == []
    adopted = await deployment.command("enqueue", f" {ticket.key.lower()}", "RIG-9999")
    assert (adopted.code, adopted.out.splitlines()[0]) == (1, f"{ticket.key}: queued for early")
    cancelled, paused = await asyncio.gather(
        deployment.command("cancel", ticket.key, env=admin), deployment.command("pause", env=admin)
    )
    assert (cancelled.code, paused.out.splitlines()[0]) == (0, "early: paused")
    await ticket.job(status="CANCELLED")
    requeued, ran = await asyncio.gather(
        deployment.command("requeue", ticket.key, env=admin), deployment.run_once("early")
    )
    assert (requeued.code, ran.code, "dispatch is paused" in ran.err) == (0, 0, True)
    assert (await ticket.job(2, status="PENDING"))["history"] == []


async def test_a_runner_that_cannot_work_says_why_and_loses_no_job(deployment, name, tmp_path):
    ticket = deployment.ticket(assignee=name)
    await ticket.job(status="PENDING")
    (blocked := tmp_path / "file").touch()
    (broken := tmp_path / "broken").write_text(f"#!{tmp_path}/no-such-shell\n")
    broken.chmod(0o755)
    runs = {
        "cannot start no-such-agent: there is no such": {"command": ["no-such-agent"]},
        f"cannot start {broken}: No such file": {"command": [broken]},
        f"cannot write to the workspace {blocked}": {"env": {"LANEWAY_WORKSPACE": str(blocked)}},
        "wants a valid token in LANEWAY_TOKEN": {"env": {"LANEWAY_TOKEN": ""}},
        "cannot reach the server": {"env": {"LANEWAY_SERVER": f"127.0.0.1:{free_port()}"}},
    }
    ended = await asyncio.gather(*(deployment.run_once(name, **each) for each in runs.values()))
    for words, ran in zip(runs, ended, strict=True):
        assert (ran.code, "Traceback" in ran.err) == (1, False), ran.err
        assert words in ran.err.splitlines()[-1]
    job = await ticket.job(status="PENDING", attempts=0)
    assert f"cannot start {broken}" in job["detail"]


async def test_of_ten_claims_one_gets_the_job_and_its_token_dies_with_its_attempt(deployment, name):
    await (ticket := deployment.ticket(assignee=name)).job(status="PENDING")
    tries = [secrets.token_urlsafe() for _ in range(10)]
    asking = {"agent": name, "runner": "test", "wait": 0, "untilEmpty": False}
    async with connected(deployment.server.url, {"LANEWAY_TOKEN": deployment.token}) as client:
        claims = await asyncio.gather(*(client.call("Claim", token=t, **asking) for t in tries))
        (winner,) = (token for token, claim in zip(tries, claims, strict=True) if claim["job"])
        await client.call("Finish", token=winner, report={"outcome": "RELEASED"})
        assert (await client.call("Claim", token=secrets.token_urlsafe(), **asking))["job"]
        await client.call("Finish", token=winner, report={"outcome": "DONE", "summary": "Late."})
    assert (outcomes(await ticket.job(status="RUNNING"))[0], ticket.said) == ("RELEASED", [])


async def test_a_command_dies_with_its_runner_and_another_continues(deployment, name):
    ticket = deployment.ticket(first(HOLD, REVIEW), assignee=name)
    runner = await deployment.start_runner(name)
    pids = await ticket.held()
    await runner.stop(signal.SIGKILL)
    await eventually(lambda: not any(map(is_running, pids)))
    assert (await deployment.run_once(name)).code == 0
    assert outcomes(await ticket.job(status="DONE", attempts=2)) == ["EXPIRED", "REVIEW"]
    assert ticket.said == ["started work", "continuing", "It works."]


async def test_a_frozen_runners_command_is_dead_before_its_lease_ends(deployment, name):
    ticket = deployment.ticket(first(f"trap '' TERM; {HOLD}", REVIEW), assignee=name)
    runner = await deployment.start_runner(name)
    pids = await ticket.held()
    os.kill(runner.process.pid, signal.SIGSTOP)
    await ticket.job(status="PENDING")
    assert not any(map(is_running, pids))
    os.kill(runner.process.pid, signal.SIGCONT)
    assert outcomes(await ticket.job(status="DONE")) == ["EXPIRED", "REVIEW"]


async def test_a_stopped_runner_hands_its_job_back_at_no_cost(deployment, name):
    ticket = deployment.ticket(HOLD, assignee=name)
    runner = await deployment.start_runner(name, "--concurrency=2")
    pids = await ticket.held()
    assert await runner.stop() == 0
    assert not any(map(is_running, pids))
    await ticket.job(status="PENDING", attempts=0, detail="The runner was stopped.")


async def test_a_command_that_never_ends_is_timed_out_and_blocked_in_the_end(deployment, name):
    ticket = deployment.ticket(HOLD, assignee=name)
    await ticket.job(status="PENDING")
    assert (await deployment.run_once(name, "--timeout=0.2s")).code == 0
    await ticket.job(status="BLOCKED", attempts=3)
    assert "The command timed out after 0.2 s." in ticket.said[-1]
    assert ticket.processes == []


async def test_exit_75_pauses_the_runner_and_costs_no_attempt(deployment, name):
    ticket = deployment.ticket(first("exit 75", REVIEW), assignee=name)
    runner = await deployment.start_runner(name, "--pause=0.1s")
    assert outcomes(await ticket.job(status="DONE", attempts=1)) == ["RELEASED", "REVIEW"]
    assert "pausing" in runner.log


async def test_quick_failures_on_several_tickets_spare_the_rest(deployment, name):
    tickets = [deployment.ticket("exit 1", assignee=name) for _ in range(5)]
    await deployment.quiet()
    assert (await deployment.run_once(name)).code == 75
    jobs = [(await ticket.jobs())[0] for ticket in tickets]
    assert sorted(len(job["history"]) > 0 for job in jobs) == [False, False, True, True, True]
    (released,) = (job for job in jobs if outcomes(job) == ["RELEASED"])
    assert (released["status"], released["attempts"]) == ("PENDING", 0)


async def test_with_worktrees_one_projects_tickets_run_side_by_side(deployment, name):
    repository(clone := deployment.workspace / "projects" / "side-by-side")
    project = deployment.linear.add_project("Side by side")
    here = deployment.scripts / "here"
    meet = f'echo "$RECORD" >> {here}; until [ $(wc -l < {here}) -ge 2 ]; do sleep 0.02; done'
    script = first(f"{meet}; touch half-done; exit 1", "test -e half-done")
    tickets = [deployment.ticket(script, assignee=name, project=project) for _ in range(2)]
    await deployment.quiet()
    assert (await deployment.run_once(name, "--worktrees", "--concurrency=2")).code == 0
    for ticket in tickets:
        worktree = deployment.workspace / "worktrees" / "side-by-side" / ticket.key.lower()
        assert (ticket.directories, ticket.state) == ([worktree] * 2, "In Review")
        assert git(worktree, "branch", "--show-current") == f"agent/{ticket.key.lower()}"
    assert git(clone, "status", "--short") == ""


async def test_only_a_closed_ticket_with_nothing_unpushed_loses_its_checkout(deployment, name):
    origin = repository(deployment.forge / "closing")
    project = deployment.linear.add_project("Closing")
    flags = (f"--project=Closing={origin}", f"--workspace={deployment.directory / 'closing'}")
    scripts = {"Done": REVIEW, "Canceled": commits("work.txt"), "In Review": REVIEW}
    tickets = {
        to: deployment.ticket(s, assignee=name, project=project) for to, s in scripts.items()
    }
    await deployment.quiet()
    assert (await deployment.run_once(name, *flags)).code == 0
    for status, ticket in tickets.items():
        deployment.linear.set_state(ticket.id, status)
    await deployment.quiet()
    runner = await deployment.start_runner(name, *flags)
    await eventually(lambda: "it has unpushed work" in runner.log and "removed a" in runner.log)
    assert [each.directories[0].exists() for each in tickets.values()] == [False, True, True]


async def test_a_remote_that_is_down_blocks_no_ticket(deployment, name):
    repository(clone := deployment.workspace / "projects" / "remote-down")
    git(clone, "remote", "add", "origin", deployment.forge / "down")
    ticket = deployment.ticket(assignee=name, project=deployment.linear.add_project("Remote down"))
    await ticket.job(status="PENDING")
    assert (await deployment.run_once(name)).code == 75
    job = await ticket.job(status="PENDING")
    assert outcomes(job) == ["FAILED", "FAILED", "RELEASED"]
    assert "does not appear to be a git repository" in job["detail"]


async def test_a_command_that_always_fails_blocks_nothing_until_another_ticket_works(
    deployment, name
):
    mended = deployment.scripts / "mended"
    healthy = deployment.ticket(f"test -e {mended}", assignee=name)
    bad = deployment.ticket("exit 1", assignee=name)
    await deployment.quiet()
    await deployment.start_runner(name, "--pause=0.001s")
    await eventually(lambda: all(len(each.directories) > 3 for each in (healthy, bad)))
    assert (healthy.state, bad.state) == ("In Progress", "In Progress")
    mended.touch()
    await healthy.job(status="DONE")
    await bad.job(status="BLOCKED")
