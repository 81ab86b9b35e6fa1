"""Worked cases and a seeded one, with real jobs whose runner the tests play."""

from collections import Counter
from random import Random

import pytest

from tests.figures.plain import durations, time
from tests.figures.steps import DAY, HOUR, at, behind, exported, figure
from tests.pulls.pull_rig import PullRig

RECENT = {"since": None, "until": None}
SIGNED = "<!-- compass:owner v1 agent=ryo owner=dana session=s-1 -->\n\n---\n\n"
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
        ("AGENT_COMPLETED", ["RIG-1"]),
        ("AGENT_BLOCKED", ["RIG-2"]),
    ):
        assert await behind(rig, measure, agent="ryo", **RECENT) == keys
    work = "agentWork { runs knownCostUsd feedbackRounds }"
    assert await figure(rig, "figureItems", work, measure="AGENT_MERGED", **RECENT) == {
        "agentWork": [{"runs": 2, "knownCostUsd": 2.5, "feedbackRounds": 1}]
    }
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
    for title, body in (("Carry it", f"{SIGNED}Fixes RIG-1"), ("By a person", "Fixes RIG-1")):
        github.close_pull(github.open_pull("acme/web", title=title, body=body), merged=True)
    with at(0, github):
        github.close_pull(github.open_pull("acme/web", title='Revert "Carry it"'), merged=True)
    assert await agents.rig.sync(full=True) == {}
    worth = await figure(agents.rig, "agentFigures", "mergedChanges reverted", **RECENT)
    assert worth == [{"mergedChanges": 1, "reverted": 0}]

    github.close_pull(github.open_pull("acme/web", title='Revert "Carry it"'), merged=True)
    await agents.rig.deliver()
    assert await behind(agents.rig, "AGENT_REVERTED", **RECENT) == ["RIG-1"]


async def test_an_agents_figures_equal_a_plain_count_of_random_work(rig_for, github):
    agents, random = await PullRig.open(rig_for, github), Random(3)
    linear, counts, costs, tickets = agents.linear, Counter(), [], [agents.id]

    async def run(outcome):
        costs.append(round(random.uniform(0.1, 3), 2))
        await agents.work(outcome, pushes=False, usage={"costUsd": costs[-1]})

    for number in range(7):
        if number:
            tickets.append(await agents.ticket())
        ticket, key = tickets[-1], linear.key_of(tickets[-1])
        if random.random() < 0.25:
            counts["blocked"] += 1
            await run("BLOCKED")
            continue
        await run("REVIEW")
        while random.random() < 0.3:
            counts["feedbackRounds"] += 1
            linear.comment(ticket, "@ryo once more")
            await agents.settle()
            await run("REVIEW")
        for _ in range(random.choice([0, 1, 1, 2])):
            pull = github.open_pull("acme/web", body=f"{SIGNED}Fixes {key}")
            github.close_pull(pull, merged=random.random() < 0.8)
            if random.random() < 0.4:
                body = f"Reverts {github.key_of(pull)}"
                github.close_pull(
                    github.open_pull("acme/web", title="Revert", body=body), merged=True
                )
        linear.edit_issue(ticket, progress="done")
    await agents.settle()

    merged = [pull for pull in github.repository("acme/web").pulls if pull.state == "MERGED"]
    closed = {pull.key: pull.body.split()[-1] for pull in merged if SIGNED in pull.body}
    reverted = {closed.get(pull.body.split()[-1]) for pull in merged if pull.title == "Revert"}
    counts |= {"merged": len(set(closed.values())), "reverted": len(reverted - {None})}
    assert all(counts[name] for name in ("blocked", "feedbackRounds", "merged", "reverted"))
    done = [issue for issue in map(linear.issue, tickets) if issue.closed_at]
    hours = [(time(issue.closed_at) - time(issue.started_at)) / HOUR for issue in done]

    selection = f"{WORTH} cycleTime {{ count p50Hours p85Hours }}"
    [worth] = await figure(agents.rig, "agentFigures", selection, **RECENT)
    assert list(worth.pop("cycleTime").values()) == pytest.approx(durations(hours))
    assert worth == pytest.approx(
        {
            **counts,
            "agent": "Ryo",
            "taken": len(tickets),
            "runs": len(costs),
            "unpricedRuns": 0,
            "mergedChanges": len(closed),
            "knownCostUsd": sum(costs),
            "costUsd": sum(costs),
            "costPerMergedChangeUsd": sum(costs) / len(closed),
        }
    )
