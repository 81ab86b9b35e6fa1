"""A person's writes from the board, at every tracker."""

from datetime import timedelta
from unittest.mock import AsyncMock

import pytest
from aiohttp import web

from fixtures.github import GitHubSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services import changes
from model.services.access import create_token
from model.services.outbox.outcomes import Outbox
from tests.support import eventually
from tests.trackers.tracker_rig import TrackerRig

CARD = "state assignees { name } writes { id kind status state text error actorKey }"
OPTIONS = "query($ref: String!) { moveOptions(ref: $ref) { id name state } }"
MOVE = """mutation($ref: String!, $state: IssueState!, $status: String) {
  moveIssue(ref: $ref, state: $state, status: $status) { state writes { status state } }
}"""
ASSIGN = (
    "mutation($ref: String!, $person: String) { assignIssue(ref: $ref, person: $person) { key } }"
)
COMMENT = (
    "mutation($ref: String!, $body: String!) { commentOnIssue(ref: $ref, body: $body) { key } }"
)
COMMENTS = "query($ref: String!) { comments(ref: $ref) { author { name identity } body bodyHtml } }"
RULES = "mutation($rules: [StatusRuleInput!]!) { setStatusRules(rules: $rules) { state } }"


class Board(TrackerRig):
    async def issue(self, **fields):
        id = await self.ticket(**{"assignee": "lee", "labels": []} | fields)
        return id, self.tracker.key_of(id)

    async def card(self, key):
        return await self.rig.issue(key, CARD)

    async def options(self, key, state):
        found = (await self.rig.query(OPTIONS, ref=key))["moveOptions"]
        return [each for each in found if each["state"] == state]

    async def drag(self, key, state):
        """Move it as the page does: to the first status that fits."""
        option, *_ = await self.options(key, state)
        return (await self.rig.query(MOVE, ref=key, state=state, status=option["id"]))["moveIssue"]


@pytest.fixture
async def board(rig_for, tracker):
    return await Board.open(rig_for, tracker, write=True)


@pytest.fixture
async def at_linear(rig_for):
    return await Board.open(rig_for, LinearSimulator(), write=True)


async def test_a_move_is_pending_until_the_board_has_the_trackers_word(board):
    id, key = await board.issue()

    asked = await board.drag(key, "IN_PROGRESS")

    assert asked == {"state": "TODO", "writes": [{"status": "PENDING", "state": "IN_PROGRESS"}]}
    board.tracker.webhook_url = ""
    assert await board.sent() == [("SENT", None)]
    card = await board.card(key)
    assert (card["state"], card["writes"], board.place_of(id)) == (
        "IN_PROGRESS",
        [],
        {"in progress"},
    )


async def test_moves_in_quick_succession_do_not_overtake_each_other(board):
    id, key = await board.issue()
    await board.rig.query(ASSIGN, ref=key, person=board.tracker.account_of("dana"))
    for state in ("IN_PROGRESS", "DONE", "TODO", "IN_REVIEW"):
        await board.rig.query(MOVE, ref=key, state=state)
    await board.rig.query(ASSIGN, ref=key, person=board.tracker.account_of("lee"))
    board.tracker.lose_replies = 2

    assert await board.sent() == [("SENT", None)] * 6
    assert (board.place_of(id), board.tracker.assignees_on(id)) == ({"in review"}, ["lee"])


async def test_a_change_that_the_tracker_has_overtaken_is_dropped(board):
    id, key = await board.issue()
    await board.drag(key, "IN_PROGRESS")
    await board.rig.query(ASSIGN, ref=key, person=None)
    board.tracker.edit_issue(id, progress="done", assignee="dana")

    assert [status for status, _ in await board.sent()] == ["DROPPED"] * 2

    card = await board.card(key)
    assert (card["state"], board.tracker.assignees_on(id)) == ("DONE", ["dana"])
    assert all("meanwhile" in each["error"] for each in card["writes"])
    assert [each["kind"] for each in card["writes"]] == ["MOVE", "ASSIGN"]


async def test_an_edit_of_something_else_overtakes_nothing(board):
    id, key = await board.issue()
    await board.drag(key, "IN_PROGRESS")
    board.tracker.edit_issue(id, title="Reworded", labels=["bug"], assignee="dana")

    assert await board.sent() == [("SENT", None)]
    assert board.place_of(id) == {"in progress", "bug"}


async def test_a_refusal_stays_on_the_card_until_it_is_dismissed_or_replaced(board):
    _, key = await board.issue()
    await board.drag(key, "IN_PROGRESS")
    await board.rig.query(COMMENT, ref=key, body="On it")
    board.tracker.refuse_writes = True
    await board.sent()

    card = await board.card(key)
    assert (card["state"], [each["status"] for each in card["writes"]]) == ("TODO", ["REFUSED"] * 2)
    assert all(each["error"] for each in card["writes"])

    await board.rig.query(MOVE, ref=key, state="DONE")
    comment, move = (await board.card(key))["writes"]
    assert (comment["kind"], move["status"]) == ("COMMENT", "PENDING")
    assert "still pending" in str(await board.control("dismissWrite", move["id"], "key"))
    await board.control("dismissWrite", comment["id"], "key")
    assert (await board.card(key))["writes"] == [move]


async def test_a_label_that_would_hold_the_card_back_goes_with_the_move(board):
    id, key = await board.issue(labels=["blocked", "bug"])
    await board.drag(key, "IN_PROGRESS")
    await board.sent()
    assert ((await board.card(key))["state"], board.place_of(id)) == (
        "IN_PROGRESS",
        {"in progress", "bug"},
    )


async def test_comments_are_read_when_asked_for_and_show_who_asked(board):
    id, key = await board.issue()
    board.tracker.post_comment(id, "<script>x</script> **first**")
    [first] = (await board.rig.query(COMMENTS, ref=key))["comments"]
    assert "<strong>first</strong>" in first["bodyHtml"] or "**first**" in first["bodyHtml"]
    assert "<script" not in first["bodyHtml"]
    assert first["author"]["identity"].startswith(f"{board.tracker.name}:")

    await board.rig.query(COMMENT, ref=key, body="second")
    await board.sent()

    _, second = (await board.rig.query(COMMENTS, ref=key))["comments"]
    assert second["body"].endswith("second")
    assert (
        second["author"]["name"] == (await board.rig.query("{ viewer { name } }"))["viewer"]["name"]
    )


async def test_a_lane_with_several_statuses_needs_a_choice(rig_for, gitlab):
    board = await Board.open(rig_for, gitlab, write=True)
    rules = [{"label": name, "state": "BACKLOG"} for name in ("Someday", "icebox")]
    await board.rig.query(RULES, rules=rules)
    id, key = await board.issue()
    assert [each["name"] for each in await board.options(key, "BACKLOG")] == ["someday", "icebox"]

    for status in (None, "nowhere", " ICEBOX "):
        await board.rig.query(MOVE, ref=key, state="BACKLOG", status=status)

    unchosen, unknown, chosen = await board.sent()
    assert unchosen == (
        "REFUSED",
        "several statuses stand for Backlog, so choose one: someday, icebox",
    )
    assert (unknown[0], chosen, board.place_of(id)) == ("REFUSED", ("SENT", None), {"icebox"})


async def test_a_status_rule_decides_which_status_a_lane_has(rig_for):
    board = await Board.open(rig_for, JiraSimulator(), write=True)
    await board.rig.query(RULES, rules=[{"statusName": "In Review", "state": "QUEUED"}])
    id, key = await board.issue()

    await board.rig.query(MOVE, ref=key, state="QUEUED")

    assert (await board.sent(), board.place_of(id)) == ([("SENT", None)], {"in review"})
    assert await board.options(key, "IN_REVIEW") == []


async def test_a_move_that_was_undone_after_its_reply_was_lost_is_not_made_again(rig_for):
    github = GitHubSimulator()
    board = await Board.open(rig_for, github, write=True)
    id, key = await board.issue()
    await board.drag(key, "IN_PROGRESS")
    github.lose_replies = 2

    async def undo(_):
        if "in progress" in github.labels_on(id):
            github.before, github.skew = None, timedelta(seconds=5)
            github.edit_issue(id, labels=[])

    github.before = undo

    assert [status for status, _ in await board.sent()] == ["DROPPED"]
    assert board.place_of(id) == set()


async def test_a_move_at_jira_yields_to_one_that_its_last_look_shows(rig_for):
    jira = JiraSimulator()
    board = await Board.open(rig_for, jira, write=True)
    id, key = await board.issue()
    await board.drag(key, "IN_PROGRESS")

    async def close(call):
        # The ticket has been read by the time that its transitions are.
        if "transitions" in call.name:
            jira.after = None
            jira.edit_issue(id, progress="done")

    jira.after = close

    assert [status for status, _ in await board.sent()] == ["DROPPED"]
    assert jira.status_of(id) == "Done"


@pytest.mark.parametrize("before", ["lee", None])
async def test_an_assignment_that_was_undone_after_its_reply_was_lost_is_not_made_again(
    board, before
):
    tracker = board.tracker
    id, key = await board.issue(assignee=before)
    await board.rig.query(ASSIGN, ref=key, person=tracker.account_of("dana"))
    tracker.lose_replies = 1

    async def undo(_):
        if tracker.assignees_on(id) == ["dana"]:
            tracker.before, tracker.skew = None, timedelta(seconds=5)
            tracker.edit_issue(id, assignee=before)

    tracker.before = undo

    assert [status for status, _ in await board.sent()] == ["DROPPED"]
    assert tracker.assignees_on(id) == ([before] if before else [])


async def test_an_assignment_that_failed_is_tried_again_though_the_title_has_changed(at_linear):
    linear = at_linear.tracker
    id, key = await at_linear.issue()
    await at_linear.rig.query(ASSIGN, ref=key, person=linear.account_of("dana"))

    async def fail(call):
        if call.name == "UpdateIssue":
            linear.before = None
            linear.edit_issue(id, title="Another title")
            return web.Response(status=500)
        return None

    linear.before = fail

    assert (await at_linear.sent(), linear.before) == ([("SENT", None)], None)
    assert linear.assignees_on(id) == ["dana"]


async def test_a_person_is_assigned_by_any_of_their_accounts(at_linear):
    id, key = await at_linear.issue(assignee="dana")
    await at_linear.issue(assignee="lee")
    alias = (
        'mutation { setAlias(alias: "github:lee-at-work", canonical: "lee@example.com") { alias } }'
    )
    await at_linear.rig.query(alias)

    await at_linear.rig.query(ASSIGN, ref=key, person=" GitHub:Lee-at-work")

    [pending] = (await at_linear.card(key))["writes"]
    assert pending["text"].lower().startswith("lee")
    assert (await at_linear.sent(), at_linear.tracker.assignees_on(id)) == (
        [("SENT", None)],
        ["lee"],
    )


async def test_a_move_that_was_sent_ends_a_local_one(at_linear):
    _, key = await at_linear.issue()
    await at_linear.rig.query('mutation { setIssueState(ref: "RIG-1", state: BLOCKED) { key } }')

    await at_linear.drag(key, "TODO")
    await at_linear.sent()

    card = await at_linear.rig.issue(key, "state movedLocally")
    assert card == {"state": "TODO", "movedLocally": False}


async def test_a_move_that_is_sent_before_a_new_rule_reaches_its_card_leaves_no_local_move(
    at_linear, monkeypatch
):
    _, key = await at_linear.issue(labels=["bug"])
    await at_linear.drag(key, "IN_PROGRESS")
    close = Outbox.close

    async def close_after_a_new_rule(*arguments, **options):
        await at_linear.rig.query(RULES, rules=[{"label": "bug", "state": "IN_REVIEW"}])
        await close(*arguments, **options)

    monkeypatch.setattr(changes, "recompute", AsyncMock())
    monkeypatch.setattr(Outbox, "close", close_after_a_new_rule)
    assert await at_linear.sent() == [("SENT", None)]

    card = await at_linear.rig.issue(key, "state movedLocally")
    assert card == {"state": "IN_REVIEW", "movedLocally": False}


async def test_no_card_stays_pending_once_the_connection_may_not_write(at_linear, rig_for):
    _, key = await at_linear.issue()
    await at_linear.drag(key, "IN_PROGRESS")

    restarted = Board(await rig_for(at_linear.tracker, scopes={"linear": ["RIG"]}))

    [(status, why)] = await restarted.sent()
    assert (status, "LANEWAY_LINEAR_WRITE" in why) == ("REFUSED", True)


async def test_a_move_of_a_card_that_has_left_the_lane_it_was_seen_in_is_refused(at_linear):
    id, key = await at_linear.issue()
    rig = at_linear.rig
    tokens = [await create_token(rig.store, name, Role.MEMBER) for name in ("dana", "lee")]

    async def move(token, shown_in, state):
        rig.session.headers["Authorization"] = f"Bearer {token}"
        field = f'moveIssue(ref: "{key}", state: {state}, shownIn: {shown_in}) {{ key }}'
        return [
            each["message"]
            for each in (await rig.post(f"mutation {{ {field} }}")).get("errors", ())
        ]

    dana, lee = tokens
    assert await move(dana, "TODO", "IN_PROGRESS") == []
    assert await move(dana, "TODO", "BLOCKED") == []
    assert await move(lee, "TODO", "DONE") == ["dana has just moved it to Blocked"]
    assert await move(lee, "BLOCKED", "IN_REVIEW") == []
    await at_linear.sent()
    assert await move(dana, "BLOCKED", "DONE") == ["it has been moved to In review meanwhile"]
    assert at_linear.place_of(id) == {"in review"}


async def test_a_comment_that_is_asked_for_again_with_its_key_is_posted_once(at_linear):
    id, key = await at_linear.issue()
    for body, repeat in (("Same", "a"), ("Same", "a"), ("Same", "b"), ("Other", "a")):
        field = f'commentOnIssue(ref: "{key}", body: "{body}", key: "{repeat}") {{ key }}'
        await at_linear.rig.query(f"mutation {{ {field} }}")
        await at_linear.sent()
    assert [x.split()[-1] for x in at_linear.tracker.comments_on(id)] == ["Same", "Same", "Other"]


async def test_a_card_says_that_its_write_is_being_retried(rig_for):
    linear = LinearSimulator()
    board = await Board.open(rig_for, linear, write=True, ingest={"backoff": timedelta(hours=1)})
    _, key = await board.issue()
    await board.rig.query(MOVE, ref=key, state="DONE")

    async def is_retrying():
        return (await board.rig.issue(key, "writes { retrying }"))["writes"][0]["retrying"]

    async def fail(call):
        return (
            web.json_response({"errors": [{"message": "Odd"}]})
            if call.name == "UpdateIssue"
            else None
        )

    assert not await is_retrying()
    linear.before = fail
    async with board.running():
        await eventually(is_retrying)
