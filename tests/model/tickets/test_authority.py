from dataclasses import replace

import pytest

from model.tickets.details import Attachment, TicketComment, TicketDetails, TicketProject
from model.tickets.edits import Move
from model.tickets.screening import QUOTATION, WITHHELD, screen
from model.tickets.ticket import Blocker, Field
from model.tickets.trigger import Action
from tests.model.tickets.builders import (
    APP,
    ASKED,
    BOT,
    DANA,
    EXTERNAL,
    GUEST,
    HELD,
    KEY,
    LEE,
    NOBODY,
    POLICY,
    RYO,
    at,
    comment,
    event,
    judge,
    ticket,
)

RUN, WAIT, LEAVE = Action.RUN, Action.WAIT, Action.LEAVE
BLOCKERS = (Blocker("b", "RIG-2"),)


def assigns(by, minute):
    return event(by, minute, assigned=RYO)


def moves(by, minute, to="In Progress", source="Todo", **labels):
    return event(by, minute, state_id=to, from_status=source, **labels)


def edits(by, minute, field=Field.DESCRIPTION, until=None):
    return event(by, minute, until, edited=[field])


def after(*history, state="In Progress", **fields):
    return ticket(state, history=history, **fields)


def asked(*history, **fields):
    return after(*history, state="Todo", labels=ASKED, **fields)


ALLOWED = {
    "a member assigns an outsider's": after(assigns(DANA, 1), creator=EXTERNAL),
    "a member comments on an outsider's": after(creator=GUEST, comments=(comment(DANA, 1),)),
    "a member moves what a guest assigned": after(assigns(GUEST, 1), moves(DANA, 2)),
    "a member labels what a guest assigned": asked(assigns(GUEST, 1), event(DANA, 2, added=ASKED)),
    "the key's owner assigns": after(assigns(KEY, 1), creator=GUEST),
    "nobody is named for a member's": after(assigns(NOBODY, 1)),
    "a branch pulls a queued ticket": after(moves(BOT, 1), labels=ASKED),
    "and the job has started": after(moves(BOT, 1), event(APP, 2, removed=ASKED)),
    "our own move, as an app": after(moves(APP, 1, source="Blocked")),
    "a guest sets the priority": after(edits(GUEST, 1, Field.PRIORITY)),
    "a guest comments": after(comments=(comment(GUEST, 1),)),
    "a guest's edit before the hand-over": after(edits(GUEST, 1), assigns(DANA, 2)),
    "a guest's edit, let in": after(edits(GUEST, 1), comments=(comment(DANA, 2),)),
}


@pytest.mark.parametrize("row", ALLOWED)
def test_what_may_run(row):
    assert judge(ALLOWED[row]).verdict.action is RUN


FILED = "Gus (a guest) filed it"
EDITED = "Gus (a guest) changed its description"
HOLDS = {
    "a guest's": (after(creator=GUEST), LEAVE, FILED),
    "an external user's": (after(creator=EXTERNAL), LEAVE, "Eve (outside the workspace) filed it"),
    "a bot's": (after(creator=BOT), LEAVE, "GitHub (an integration) filed it"),
    "nobody's": (after(creator=NOBODY), LEAVE, "an integration filed it"),
    "nobody is named for a guest's": (after(assigns(NOBODY, 1), creator=GUEST), LEAVE, FILED),
    "a member only sets its priority": (
        after(edits(DANA, 1, Field.PRIORITY), creator=GUEST),
        LEAVE,
        FILED,
    ),
    "a guest assigns": (after(assigns(GUEST, 1)), LEAVE, "Gus (a guest) assigned it"),
    "a guest moves": (after(assigns(DANA, 1), moves(GUEST, 2)), LEAVE, "Gus (a guest) moved it"),
    "a guest moves after a member's comment": (
        after(moves(GUEST, 2), comments=(comment(DANA, 1, edited=3),)),
        LEAVE,
        "Gus (a guest) moved it",
    ),
    "a guest moves it out of the backlog": (
        asked(moves(GUEST, 1, "Todo", "Backlog")),
        LEAVE,
        "Gus (a guest) moved it",
    ),
    "a guest moves it past its blocker": (
        after(moves(GUEST, 1), labels=ASKED, blockers=BLOCKERS),
        LEAVE,
        "Gus (a guest) moved it",
    ),
    "an integration moves": (after(moves(BOT, 1)), LEAVE, "GitHub (an integration) moved it"),
    "a guest labels": (
        asked(event(GUEST, 1, added=ASKED)),
        LEAVE,
        "Gus (a guest) changed its waiting label",
    ),
    "a guest unlabels": (
        after(event(GUEST, 1, removed=HELD)),
        LEAVE,
        "Gus (a guest) changed its waiting label",
    ),
    "a guest edits": (after(assigns(DANA, 1), edits(GUEST, 2)), WAIT, EDITED),
    "a guest edits on": (after(edits(GUEST, 1, until=3), assigns(DANA, 2)), WAIT, EDITED),
    "a member edits after a guest": (after(edits(GUEST, 1), edits(DANA, 2)), WAIT, EDITED),
    "our own move after a guest's edit": (after(edits(GUEST, 1), moves(KEY, 2)), WAIT, EDITED),
    "a guest changes the project": (
        after(edits(GUEST, 1, Field.PROJECT)),
        WAIT,
        "Gus (a guest) changed its project",
    ),
    "a sync renames it": (
        after(edits(NOBODY, 1, Field.TITLE)),
        WAIT,
        "an integration changed its title",
    ),
}


@pytest.mark.parametrize("row", HOLDS)
def test_what_is_held_and_why(row):
    given, action, cause = HOLDS[row]
    verdict = judge(given).verdict
    advice = "a member of the workspace must comment on it, or hand it over again"
    assert (verdict.action, verdict.why) == (action, f"{cause}; {advice}")


@pytest.mark.parametrize(
    ("given", "action"),
    [
        (after(moves(GUEST, 1)), RUN),
        (after(state="Todo", labels=HELD), RUN),
        (after(state="Todo"), LEAVE),
        (after(edits(GUEST, 1)), WAIT),
        (after(creator=GUEST), LEAVE),
    ],
)
def test_a_requeue_hands_over_and_lets_nothing_in(given, action):
    assert judge(given, requeued=True).verdict.action is action


@pytest.mark.parametrize(
    ("given", "action"),
    [
        (after(creator=GUEST), RUN),
        (after(creator=BOT), RUN),
        (after(creator=EXTERNAL), LEAVE),
        (after(assigns(DANA, 1), creator=LEE), LEAVE),
        (after(assigns(LEE, 1)), RUN),
        (after(edits(LEE, 1), assigns(LEE, 2)), WAIT),
    ],
)
def test_requesters_are_those_whose_tickets_and_words_count(given, action):
    named = DANA.identities | GUEST.identities | BOT.identities | EXTERNAL.identities
    assert judge(given, policy=replace(POLICY, requesters=named)).verdict.action is action


def starts(before, now, **known):
    served = before and replace(judge(before).watch, needs_run=False)
    seen = judge(now, served, **known)
    return seen.watch.needs_run and seen.verdict.action is RUN


MINE = edits(DANA, 1)
STARTS = {
    "a member's edit": (after(), after(MINE, description="More"), True),
    "a guest's label": (after(), after(event(GUEST, 1, added=["bug"]), labels=("bug",)), False),
    "a guest's label after a member's edit": (
        after(MINE),
        after(MINE, event(GUEST, 2, added=["bug"]), labels=("bug",)),
        False,
    ),
    "a guest's comment": (after(), after(comments=(comment(GUEST, 1),)), False),
    "an external comment": (after(), after(comments=(comment(EXTERNAL, 1),)), False),
    "a guest's label on an old ticket": (None, after(event(GUEST, 1, added=["bug"])), False),
    "a member assigns again": (
        after(assigns(GUEST, 1)),
        after(assigns(GUEST, 1), assigns(DANA, 2)),
        True,
    ),
    "the key's owner moves it": (
        after(edits(GUEST, 1), state="Todo"),
        after(edits(GUEST, 1), moves(KEY, 2)),
        True,
    ),
    "the blocker of a guest's hand-over closes": (
        asked(assigns(GUEST, 1), blockers=BLOCKERS),
        asked(assigns(GUEST, 1)),
        False,
    ),
    "an unrecorded move of a guest's ticket": (
        after(state="Todo", creator=GUEST, comments=(comment(DANA, 1),)),
        after(creator=GUEST, comments=(comment(DANA, 1),), updated_at=at(2)),
        False,
    ),
}


@pytest.mark.parametrize("row", STARTS)
def test_only_members_start_a_job(row):
    before, now, expected = STARTS[row]
    assert starts(before, now) is expected


def test_our_own_move_and_comment_under_a_persons_key_let_nothing_in():
    before = judge(asked()).watch
    now = after(
        edits(GUEST, 1), moves(KEY, 3, removed=ASKED), comments=(comment(KEY, 2, id="ours"),)
    )
    own = {"own_moves": [Move("In Progress", remove=ASKED)], "own_comments": ["ours"]}
    assert judge(now, before, **own).verdict.action is WAIT


@pytest.mark.parametrize(
    ("before", "now", "judged"),
    [
        (None, after(), False),
        (after(), after(description="More"), False),
        (after(assigns(GUEST, 1)), after(assigns(GUEST, 1)), False),
        (after(), after(), True),
        (after(), after(state="Backlog"), True),
    ],
)
def test_a_change_that_could_start_a_job_waits_for_the_history(before, now, judged):
    seen = judge(replace(now, history_lags=True), before and judge(before).watch)
    assert (seen.watch is not None) is judged


QUESTION = comment(KEY, 2, id="question")
PARKED = moves(KEY, 3, "Blocked")
ANSWERS = {
    "a member's": (after(PARKED, state="Blocked"), comment(DANA, 4), RUN),
    "the key's owner's": (after(PARKED, state="Blocked"), comment(KEY, 4), RUN),
    "under the label": (after(event(KEY, 3, added=HELD), labels=HELD), comment(DANA, 4), RUN),
    "under the label in Todo": (after(state="Todo", labels=HELD), comment(DANA, 4), RUN),
    "with a blocker": (after(state="Todo", labels=HELD, blockers=BLOCKERS), comment(DANA, 4), WAIT),
    "a guest's": (after(PARKED, state="Blocked"), comment(GUEST, 4), LEAVE),
    "before the question": (after(PARKED, state="Blocked"), comment(DANA, 1), LEAVE),
    "once it was shelved": (after(state="Backlog"), comment(DANA, 4), LEAVE),
    "once a person has labelled it": (
        after(PARKED, event(DANA, 4, added=HELD), state="Blocked", labels=HELD),
        comment(DANA, 5),
        LEAVE,
    ),
    "once a person has blocked it": (
        after(moves(DANA, 3, "Blocked"), state="Blocked"),
        comment(DANA, 4),
        LEAVE,
    ),
    "once the key's owner has blocked it anew": (
        after(PARKED, moves(KEY, 4, "Todo"), moves(KEY, 5, "Blocked"), state="Blocked"),
        comment(DANA, 6),
        LEAVE,
    ),
}


@pytest.mark.parametrize("row", ANSWERS)
def test_which_comment_answers_a_blocked_agent(row):
    given, answer, action = ANSWERS[row]
    known = {"own_comments": ["question"], "blocked_comment": "question"}
    assert judge(replace(given, comments=(QUESTION, answer)), **known).verdict.action is action


def screened(given, *attachments, own=()):
    details = TicketDetails(
        ticket=given,
        url="https://linear.app/acme/issue/RIG-1/seal",
        branch_name="rig-1-seal",
        assignee_email=None,
        project=TicketProject(
            name="Rig\u200b", description="A<!-- b -->", url="", labels=(), links=()
        ),
        attachments=attachments,
        comments=tuple(TicketComment(each, f"{each.id}<!-- psst -->") for each in given.comments),
    )
    return screen(details, POLICY, judge(given, own_comments=own).approval, own)


def test_outsiders_comments_links_and_labels_are_told_only_once_let_in():
    comments = (
        comment(GUEST, 1),
        comment(EXTERNAL, 2, edited=4),
        comment(DANA, 3),
        comment(BOT, 5),
        comment(KEY, 6, id="ours"),
        comment(APP, 7),
    )
    history = [
        event(by, n, added=[x]) for by, n, x in ((GUEST, 1, "a"), (GUEST, 4, "b"), (DANA, 5, "c"))
    ]
    links = [Attachment(str(n), "url", by, at(n)) for by, n in ((BOT, 1), (GUEST, 4), (DANA, 5))]
    told = screened(
        after(*history, comments=comments, labels=("a", "B", "c")), *links, own=["ours"]
    )
    assert [(each.body, each.outside) for each in told.comments] == [
        (f"{QUOTATION}\n> Gus at 1", True),
        ("Dana at 3", False),
        ("ours", False),
        ("Laneway at 7", False),
    ]
    assert [[x.title for x in each] for each in (told.links, told.outside_links)] == [["5"], ["1"]]
    assert (told.labels, told.project.name, told.project.description) == (("a", "c"), "Rig", "A")


@pytest.mark.parametrize(
    ("history", "creator", "marks"),
    [
        ([], DANA, (False, False)),
        ([edits(DANA, 1)], EXTERNAL, (True, True)),
        ([edits(GUEST, 1)], DANA, (False, True)),
        ([edits(GUEST, 1, Field.TITLE)], DANA, (True, False)),
    ],
)
def test_text_that_an_outsider_had_a_hand_in_is_marked(history, creator, marks):
    told = screened(after(*history, assigns(DANA, 2), creator=creator, description="It leaks"))
    assert (told.title_outside, told.description_outside) == marks
    assert told.description == (f"{QUOTATION}\n> It leaks" if marks[1] else "It leaks")


@pytest.mark.parametrize(
    "given", [after(edits(GUEST, 1)), after(creator=GUEST), after(history_lags=True)]
)
def test_text_that_is_not_let_in_is_withheld_with_all_that_is_made_from_it(given):
    told = screened(replace(given, description="It leaks"))
    assert (told.title, told.project) == (WITHHELD, None)
    assert told.description == told.url == told.branch_name == ""
