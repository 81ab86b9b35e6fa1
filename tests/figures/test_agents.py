"""Worked cases, with real jobs whose runner the tests play."""

import pytest

from tests.figures.steps import DAY, at, behind, exported, figure
from tests.pulls.pull_rig import PullRig

RECENT = {"since": None, "until": None}
WORTH = """agent taken merged blocked reverted mergedChanges feedbackRounds runs unpricedRuns
    knownCostUsd costUsd costPerMergedChangeUsd"""


async def test_what_came_of_an_agents_tickets_and_what_they_cost(rig_for, github):
    agents = await PullRig.open(rig_for, github)
    rig, linear = agents.rig, agents.linear
    await rig.query("mutation { importTeams { id } }")
    await agents.work(usage={"costUsd": 2})
    github.request_changes(agents.pull, "Cap it.")
    await agents.settle()
    await agents.work(usage={"costUsd": 0.5})
    github.close_pull(agents.pull, merged=True)
    linear.edit_issue(agents.id, progress="done")
    await agents.ticket()
    await agents.work("BLOCKED", pushes=False, reason=["No key."], usage={"costUsd": 1.5})
    by_a_person = linear.create_issue("RIG", progress="started", at=linear.now() - 3 * DAY)
    linear.edit_issue(by_a_person, progress="done", at=linear.now() - DAY)
    await agents.settle()

    assert await figure(rig, "agentFigures", WORTH, **RECENT) == [
        {
            "agent": "Ryo",
            "taken": 2,
            "merged": 1,
            "blocked": 1,
            "reverted": 0,
            "mergedChanges": 1,
            "feedbackRounds": 1,
            "runs": 3,
            "unpricedRuns": 0,
            "knownCostUsd": 4,
            "costUsd": 4,
            "costPerMergedChangeUsd": 4,
        }
    ]
    selection = "team { key } cycleTime { count } peopleCycleTime { count p50Hours }"
    assert await figure(rig, "agentFiguresByTeam", selection, **RECENT) == [
        {
            "team": {"key": "RIG"},
            "cycleTime": {"count": 1},
            "peopleCycleTime": {"count": 1, "p50Hours": pytest.approx(48, abs=0.01)},
        }
    ]
    for measure, keys in (
        ("AGENT_TAKEN", ["RIG-1", "RIG-2"]),
        ("AGENT_MERGED", ["RIG-1"]),
        ("AGENT_FEEDBACK", ["RIG-1"]),
        ("AGENT_BLOCKED", ["RIG-2"]),
    ):
        assert await behind(rig, measure, agent="ryo", **RECENT) == keys
    assert await behind(rig, "PEOPLE_COMPLETED", **RECENT) == ["RIG-3"]
    assert await figure(rig, "agentFigures", "taken", until=(linear.now() - DAY).isoformat()) == []
    # Laneway's pull request says only "Part of", and is the ticket's work all the same.
    assert await behind(rig, "EFFORT", repo="acme/web", **RECENT) == ["RIG-1"]

    revert = github.open_pull("acme/web", title="Revert the leave", body="Reverts acme/web#1")
    await rig.deliver()
    assert await behind(rig, "AGENT_REVERTED", **RECENT) == []
    github.close_pull(revert, merged=True)
    await agents.ticket()
    await agents.work(pushes=False)
    assert await behind(rig, "AGENT_REVERTED", **RECENT) == ["RIG-1"]

    [worth] = await figure(rig, "agentFigures", WORTH, **RECENT)
    assert (worth["unpricedRuns"], worth["knownCostUsd"]) == (1, 4)
    assert worth["costUsd"] is worth["costPerMergedChangeUsd"] is None
    [row] = await exported(rig, "agentFigures")
    assert (row["cost_usd"], row["cost_per_merged_change_usd"]) == ("unknown", "unknown")
    rows = await exported(rig, "figureItems", measure="agent_taken")
    costs = {row["key"]: row["cost_usd"] for row in rows}
    assert costs == {"RIG-1": "2.5", "RIG-2": "1.5", "RIG-4": "unknown"}


async def test_a_pull_request_that_the_agent_signed_is_its_change(rig_for, github):
    agents = await PullRig.open(rig_for, github)
    await agents.work(pushes=False)
    signed = "<!-- compass:owner v1 agent=ryo owner=dana session=s-1 -->\n\n---\n\nFixes RIG-1"
    for title, body in (("Carry it", signed), ("By a person", "Fixes RIG-1")):
        github.close_pull(github.open_pull("acme/web", title=title, body=body), merged=True)
    with at(0, github):
        github.close_pull(github.open_pull("acme/web", title='Revert "Carry it"'), merged=True)
    assert await agents.rig.sync(full=True) == {}
    worth = await figure(agents.rig, "agentFigures", "mergedChanges reverted", **RECENT)
    assert worth == [{"mergedChanges": 1, "reverted": 0}]

    github.close_pull(github.open_pull("acme/web", title='Revert "Carry it"'), merged=True)
    await agents.rig.deliver()
    assert await behind(agents.rig, "AGENT_REVERTED", **RECENT) == ["RIG-1"]
