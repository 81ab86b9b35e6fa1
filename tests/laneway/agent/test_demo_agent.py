"""The demo's scripted agent, its tickets and its repository."""

import pytest

from fixtures.demo import agent, agent_script
from fixtures.demo.handbook import REPOSITORY, Handbook
from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from laneway.agent.command.outcome_file import Outcome
from tests.process import serving
from tests.support import eventually


def test_it_is_blocked_once_and_its_tickets_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(agent_script, "STEP_SECONDS", 0)
    linear = LinearSimulator()
    linear.add_scope(agent.TEAM)
    filing, outcomes = agent.Requester(linear, None).file_tickets(), []
    for _ in range(20):
        next(filing)
        *_, issue = linear.workspace.issues.values()
        ticket = {name: getattr(issue, name) for name in ("identifier", "title", "description")}
        outcomes.append(
            Outcome.model_validate(agent_script.work(ticket | {"feedback": []})).outcome
        )
        linear.set_state(issue.id, "Blocked" if outcomes[-1] == "blocked" else "In Review")
    assert outcomes == ["review", "blocked", *["review"] * 18]
    states = sorted(issue.state["name"] for issue in linear.workspace.issues.values())
    assert states == ["Blocked", *["In Review"] * 5]


async def test_its_pull_requests_do_not_pile_up():
    linear = LinearSimulator()
    linear.add_scope(agent.TEAM)
    async with GitHubSimulator() as github:
        github.add_scope(REPOSITORY)
        filing = agent.Requester(linear, Handbook(github)).file_tickets()
        for _ in range(20):
            next(filing)
            *_, issue = linear.workspace.issues.values()
            github.open_pull(REPOSITORY, branch=f"agent/{issue.identifier.lower()}")
        kept = [pull.number for pull in github.repository(REPOSITORY).pulls]
    # The second ticket is the impossible one, which stays.
    assert sorted(kept) == [2, 16, 17, 18, 19, 20]


async def test_a_push_is_checked_though_its_branch_moves_before_its_pull_request():
    async with GitHubSimulator() as github:
        github.add_scope(REPOSITORY)
        (handbook := Handbook(github)).expect("agent/ops-1", "page.md")
        github.commit_files(REPOSITORY, "agent/ops-1", {"page.md": "Title\nOwner: SRE\n"})
        pull = github.pull(github.open_pull(REPOSITORY, branch="agent/ops-1"))
        handbook.step()

        pull.in_git = True
        github.follow_branches(REPOSITORY)
        handbook.step()
    assert [check.outcome for check in pull.checks] == ["success"]


@pytest.mark.timeout(240)
async def test_it_opens_a_pull_request_and_mends_a_failed_check():
    async with serving("demo") as demo:

        async def has_mended():
            query = "{ jobs(statuses: [DONE]) { cause pullRequest { key checks } } }"
            mended = {"key": "acme/handbook#1", "checks": "SUCCESS"}
            return {"cause": "CHECKS_FAILED", "pullRequest": mended} in (await demo.query(query))[
                "jobs"
            ]

        await eventually(has_mended, patience=200)
