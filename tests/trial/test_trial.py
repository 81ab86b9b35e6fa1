from dataclasses import replace

import pytest

from tests.trial.expected import Card, differences, unmet
from tests.trial.faults import announces
from tests.trial.history import Step
from tests.trial.outcomes import judge_effects, judge_entries
from tests.trial.trial import run_trial
from tests.trial.work import OUTSIDE, Change
from tests.trial.writes import Write

FAULTS = [
    "deliveries dropped",
    "deliveries repeated",
    "deliveries delayed",
    "deliveries reordered",
    "requests that met: throttle",
    "requests that met: outage",
    "requests that met: expired token",
    "requests that met: stale search",
    "requests that met: hang",
    "hangs reported",
    "deletions during downtime",
    "replies late",
    "servers killed",
    "PostgreSQL crashes",
    "subscriber cut off",
    "writes that lost their connection",
    "writes overtaken on purpose",
    "spells of refused writes",
]
WRITES = [
    *(f"writes checked: {kind}" for kind in ("MOVE", "ASSIGN", "COMMENT")),
    *(f"writes checked at {name}" for name in ("linear", "github", "gitlab", "jira", "gitea")),
    *(f"writes that ended as {status}" for status in ("SENT", "DROPPED", "REFUSED")),
]
PEOPLE = [
    *(f"runs checked at {name}" for name in ("linear", "github", "gitlab", "jira", "gitea")),
    *(f"teams compared that come from {name}" for name in ("NATIVE_TEAM", "REPO_OWNERSHIP")),
    "changes of teams: addOwnership",
    "changes of teams at a provider",
    "lanes compared that a rule decides",
    "local moves that had to hold",
    "acts on tickets: take",
    "reports accepted: REVIEW",
]
CARD = Card(False, "Item 1, take 2", ("bug",), "TODO", (("BLOCKS", "RIG-2"),))


# On a busy machine it comes close to the usual limit.
@pytest.mark.timeout(420)
async def test_the_board_converges_whatever_fails(gitea_server):
    report = await run_trial(gitea_server, seed=1, operations=250)
    assert not report.failures
    assert report.wrong["the audit"] == 0
    assert [fault for fault in FAULTS if not report.tally[fault]] == []
    assert [count for count in (*WRITES, *PEOPLE) if not report.tally[count]] == []
    assert report.tally["links compared"]
    assert report.tally["changes checked before the sweep"]


async def test_without_the_order_guard_the_trial_fails(gitea_server):
    report = await run_trial(gitea_server, seed=1, operations=0, guarded=False)
    assert any(failure.startswith("after the race") for failure in report.failures)
    assert any("went back in time" in failure for failure in report.failures)


@pytest.mark.parametrize(("action", "is_announced"), [("open", True), ("close", False)])
async def test_a_moved_issues_copy_is_expected_only_after_its_own_delivery(
    rig_for, gitlab, action, is_announced
):
    rig = await rig_for(gitlab)
    original = gitlab.create_issue(gitlab.scope_names[OUTSIDE])
    await rig.sync()
    copy = gitlab.key_of(gitlab.move_issue(original, gitlab.scope_names[0]))
    [delivery] = gitlab.outbox = [x for x in gitlab.outbox if f'"{action}"'.encode() in x.body]
    await rig.deliver()
    assert (copy in await rig.board()) is is_announced
    assert announces(gitlab, delivery, Change("Copy 1", "Copy 1, take 2")) is is_announced
    await rig.sync()
    assert copy in await rig.board()


@pytest.mark.parametrize(
    ("found", "said"),
    [
        ({}, "RIG-1 is missing"),
        ({"RIG-1": CARD, "OPS-1": CARD}, "OPS-1 is extra"),
        ({"RIG-1": replace(CARD, lane="DONE")}, "RIG-1 has lane 'DONE', not 'TODO'"),
        ({"RIG-1": replace(CARD, links=())}, "RIG-1 has links ()"),
        ({"RIG-1": replace(CARD, parent="RIG-3")}, "RIG-1 has parent 'RIG-3', not None"),
    ],
)
def test_any_difference_is_told(found, said):
    [line] = differences({"RIG-1": CARD}, found)
    assert line.startswith(said)


@pytest.mark.parametrize(
    ("title", "met"), [(CARD.title, True), ("Item 1, take 3", False), (None, False)]
)
def test_a_change_is_met_only_by_its_own_title(title, met):
    assert bool(unmet([Change("Item 1", title)], {"RIG-1": CARD})) is not met


def steps(*changes):
    """Each is who made it and the status that it led to, from Todo."""
    states = [frozenset([each]) for each in ("Todo", *(status for _, status in changes))]
    return [Step(who == "laneway", *states[n : n + 2]) for n, (who, _) in enumerate(changes)]


@pytest.mark.parametrize(
    ("status", "history", "said"),
    [
        ("SENT", [("laneway", "Done")], []),
        ("SENT", [("lee", "Done")], []),
        ("SENT", [("laneway", "Done"), ("lee", "Todo")], []),
        ("DROPPED", [("lee", "In Review")], []),
        ("DROPPED", [("laneway", "Done"), ("lee", "Todo")], []),
        ("SENT", [], ["never happened"]),
        ("SENT", [("laneway", "Done"), ("lee", "Todo"), ("laneway", "Done")], ["landed 2 times"]),
        ("SENT", [("laneway", "Done"), ("laneway", "Todo")], ["left the issue with ['Todo']"]),
        ("DROPPED", [("lee", "Blocked"), ("laneway", "Done")], ["overwrote a later change"]),
        (None, [("laneway", "Done")], ["landed, though the outbox does not have it"]),
        (
            "SENT",
            [("lee", "In Review"), ("laneway", "Done")],
            ["was made over the change that had overtaken it"],
        ),
    ],
)
def test_a_move_is_judged_by_the_trackers_history(status, history, said):
    move = Write(None, "MOVE", "DONE", "Done", values=frozenset(["Todo"]), rival="In Review")
    copies = history.count(("laneway", "Done"))
    assert list(judge_effects(move, status, copies, steps(*history), is_last=True)) == said


@pytest.mark.parametrize(
    ("status", "copies", "is_right"),
    [("SENT", 1, True), ("SENT", 0, False), ("SENT", 2, False), ("REFUSED", 2, False)],
)
def test_a_comment_that_is_sent_is_there_once(status, copies, is_right):
    comment = Write(None, "COMMENT", "Remark 1.", "Remark 1.")
    assert any(judge_effects(comment, status, copies, None, is_last=True)) is not is_right


@pytest.mark.parametrize(
    ("answer", "outcome", "on_card", "is_right"),
    [
        ("accepted", ("REFUSED", "no"), True, True),
        ("unknown", ("SENT", None), False, True),
        ("unknown", None, False, True),
        ("accepted", None, False, False),
        ("rejected", ("SENT", None), False, False),
        ("accepted", ("SENT", None), True, False),
        ("accepted", ("REFUSED", "no"), False, False),
        ("accepted", ("DROPPED", None), True, False),
    ],
)
def test_an_accepted_write_is_sent_or_shown_with_its_reason(answer, outcome, on_card, is_right):
    entries = [{"id": "1", "status": outcome[0], "error": outcome[1]}] if outcome else []
    shown = {"1": entries[0]} if on_card else {}
    move = Write(None, "MOVE", "DONE", "Done", answer=answer)
    assert any(judge_entries(move, entries, shown, is_last=True)) is not is_right
