"""Random work, then events and timelines against a plain computation from the simulators' state."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from tests.events.steps import events

LANES = {"backlog": "BACKLOG", "unstarted": "TODO", "started": "IN_PROGRESS", "completed": "DONE"}
VERDICTS = {"APPROVED": "WAITING", "CHANGES_REQUESTED": "WORK"}
CHECKS = {"pending": "CHECKS_STARTED", "failure": "CHECKS_FAILED", "success": "CHECKS_PASSED"}
TIMELINE = "query($ref: String!) { timeline(ref: $ref) { totals { phase seconds } } }"

time = datetime.fromisoformat


class Clock:
    """Each look at it is a millisecond later, so that every run has the same gaps between times."""

    def __init__(self, start):
        self._time = start

    def now(self):
        self._time += timedelta(milliseconds=1)
        return self._time

    def let_pass(self, minutes):
        # GitHub's times are whole seconds, and what is done in one step must share one.
        self._time = self._time.replace(microsecond=0) + timedelta(minutes=minutes)


def past_of_issue(issue):
    """Return (time, kind, detail) for all that Linear knows of the issue."""
    states = {each["id"]: LANES.get(each["type"]) for each in issue.team.states.values()}
    moves = [each for each in issue.history if each.get("toStateId")]
    past = [(time(issue.created_at), "OPENED", LANES[moves[0]["fromState"]["type"]])]
    for entry in moves:
        lane = states[entry["toStateId"]]
        # An issue has its own time of completion, and the entry is written a moment after it.
        at, kind = (issue.closed_at, "CLOSED") if lane == "DONE" else (entry["createdAt"], "MOVED")
        past.append((time(at), kind, lane))
    return past


def past_of_pull(pull):
    return sorted(
        [
            (time(pull.created_at), "OPENED", None),
            *((time(each.at), "REVIEW_REQUESTED", None) for each in pull.requests),
            *((time(each.created_at), "REVIEWED", each.state) for each in pull.reviews),
            *((time(each.at), CHECKS[each.outcome], None) for each in pull.checks),
            (time(pull.closed_at), "MERGED", "MERGED"),
        ]
    )


def phase_of_issue(past):
    return "WORK" if past[-1][2] == "IN_PROGRESS" else "WAITING"


def phase_of_pull(past):
    checks = [kind for _, kind, _ in past if kind.startswith("CHECKS")]
    if checks and checks[-1] != "CHECKS_PASSED":
        return "CHECKS" if checks[-1] == "CHECKS_STARTED" else "WORK"
    _, kind, verdict = [each for each in past if not each[1].startswith("CHECKS")][-1]
    return {"OPENED": "WORK", "REVIEW_REQUESTED": "REVIEW"}.get(kind) or VERDICTS[verdict]


def seconds_in(past, phase_of):
    totals = Counter()
    for count in range(1, len(past)):
        totals[phase_of(past[:count])] += (past[count][0] - past[count - 1][0]).total_seconds()
    return totals


def work_on_issue(chance, linear, id):
    now = {"unstarted": "todo"}.get(type := linear.issue(id).state["type"], type)
    linear.edit_issue(id, progress=chance.choice(sorted({"backlog", "todo", "started"} - {now})))


def work_on_pull(chance, github, id):
    pull = github.pull(id)
    if chance.random() < 0.4:
        is_running = pull.checks and pull.checks[-1].outcome == "pending"
        github.run_check(
            id, "test", chance.choice(["failure", "success"]) if is_running else "pending"
        )
        # Checks have no time of their own, so an update of the same moment dates them.
        github.comment(id, "dana", "See the checks")
    elif pull.requested:
        github.review(id, "lee", chance.choice(["approved", "changes_requested"]))
    elif "APPROVED" not in pull.verdicts:
        github.request_review(id, "lee")


@pytest.mark.parametrize("seed", [1, 2])
async def test_events_and_timelines_equal_the_providers_own_past(rig_for, linear, github, seed):
    chance, repo = random.Random(seed), github.scope_names[0]
    rig = await rig_for(linear, github, scopes={"linear": ["RIG"], "github": [repo]})
    clock = Clock(linear.now())
    linear.now = github.now = clock.now

    def wait():
        clock.let_pass(minutes=chance.randint(10, 300))

    issues = [linear.create_issue("RIG") for _ in range(3)]
    for id in issues * 2:
        wait()
        work_on_issue(chance, linear, id)
    wait()
    first_look = linear.now()
    assert await rig.sync() == {}

    wait()
    issues.append(linear.create_issue("RIG"))
    pulls = [github.open_pull(repo) for _ in range(2)]
    await rig.sync()
    for _ in range(14):
        # Several moves of an issue may fall between two reads.
        for id in chance.choices(issues, k=2):
            wait()
            work_on_issue(chance, linear, id)
        for id in pulls:
            work_on_pull(chance, github, id)
        assert await rig.sync(full=chance.random() < 0.2) == {}
    wait()
    for id in issues:
        linear.edit_issue(id, progress="done")
    for id in pulls:
        github.close_pull(id, merged=True)
    await rig.sync()
    await rig.laneway.recompute_at_startup()
    await rig.sync(full=True)

    for key, past, phase_of in (
        *((linear.key_of(x), past_of_issue(linear.issue(x)), phase_of_issue) for x in issues),
        *((github.key_of(x), past_of_pull(github.pull(x)), phase_of_pull) for x in pulls),
    ):
        told = [
            (time(each["at"]), each["kind"], each["review"] or each["to"], each["news"])
            for each in await events(rig, ref=key)
            if phase_of is phase_of_issue or each["kind"] != "MOVED"
        ]
        assert told == [(*each, each[0] > first_look) for each in past], key
        totals = (await rig.query(TIMELINE, ref=key))["timeline"]["totals"]
        found = {each["phase"]: each["seconds"] for each in totals if each["seconds"]}
        assert found == pytest.approx(dict(seconds_in(past, phase_of)), abs=0.001), key
