from dataclasses import replace

import pytest

from model.board.card import IssueState, Observation, Placement, StatusRule
from model.board.issue_lane import choose_lane, move_locally, place
from model.items.item import Stage, Status
from model.items.keys import Provider

BACKLOG, TODO, QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW, DONE, ARCHIVED = IssueState


def tracked(name, stage, *labels):
    status = Status(f"id of {name}", name, stage.lower())
    return Observation(
        provider=Provider.LINEAR, repo="RIG", stage=stage, status=status, labels=labels
    )


def forge(*labels, stage=Stage.OPEN, assigned=False, drafts=()):
    return Observation(
        provider=Provider.GITHUB,
        repo="acme/web",
        stage=stage,
        labels=labels,
        assigned=assigned,
        closing_drafts=drafts,
    )


def table(cases):
    return [pytest.param(*case, id=name) for name, case in cases.items()]


WAITING = tracked("Todo", Stage.UNSTARTED)
WORKING = tracked("Doing", Stage.STARTED)
FINISHED = tracked("Done", Stage.COMPLETED)
STRANGE = tracked("Parked", Stage.UNKNOWN)
TESTING = tracked("QA", Stage.STARTED, "urgent")

WITHOUT_RULES = {
    "completed": (FINISHED, DONE),
    "cancelled": (tracked("Canceled", Stage.CANCELLED), DONE),
    "closed beats a built-in status": (tracked("Review", Stage.COMPLETED), DONE),
    "closed beats a built-in label": (forge("blocked", stage=Stage.COMPLETED), DONE),
    "closed beats an open pull request": (forge(stage=Stage.CANCELLED, drafts=(False,)), DONE),
    "the status In Review": (tracked("In Review", Stage.STARTED), IN_REVIEW),
    "the status Review": (tracked("Review", Stage.STARTED), IN_REVIEW),
    "a status in any case and spacing": (tracked(" CODE REVIEW ", Stage.STARTED), IN_REVIEW),
    "the status Blocked": (tracked("Blocked", Stage.STARTED), BLOCKED),
    "the status Queued": (tracked("Queued", Stage.UNSTARTED), QUEUED),
    "a status that only contains a name": (tracked("Unblocked", Stage.STARTED), IN_PROGRESS),
    "the label blocked": (tracked("Doing", Stage.STARTED, "bug", "Blocked"), BLOCKED),
    "the label in progress": (forge("In Progress"), IN_PROGRESS),
    "in progress is built in only as a label": (tracked("In Progress", Stage.UNSTARTED), TODO),
    "of two labels the earlier rule wins": (forge("in progress", "blocked", "review"), IN_REVIEW),
    "a label beats a pull request": (forge("blocked", drafts=(False,)), BLOCKED),
    "unstarted and waiting": (tracked("Todo", Stage.UNSTARTED, "waiting:agent"), QUEUED),
    "started and waiting": (tracked("Doing", Stage.STARTED, "waiting:agent"), IN_PROGRESS),
    "in the backlog and waiting": (tracked("Icebox", Stage.BACKLOG, "waiting:agent"), BACKLOG),
    "waiting at a forge": (forge("waiting:agent"), QUEUED),
    "waiting, but with a draft": (forge("waiting:agent", drafts=(True,)), IN_PROGRESS),
    "backlog": (tracked("Triage", Stage.BACKLOG), BACKLOG),
    "unstarted": (WAITING, TODO),
    "started": (WORKING, IN_PROGRESS),
    "a pull request moves no tracker's issue": (replace(WAITING, closing_drafts=(False,)), TODO),
    "one ready pull request among drafts": (forge(drafts=(True, False)), IN_REVIEW),
    "drafts only": (forge(assigned=True, drafts=(True, True)), IN_PROGRESS),
    "assigned": (forge(assigned=True), TODO),
    "unassigned": (forge(), BACKLOG),
    "an unknown state type": (STRANGE, None),
    "an unknown type with a built-in name": (tracked("Blocked", Stage.UNKNOWN), BLOCKED),
}
BY_STATUS = StatusRule(IN_REVIEW, status_name="qa")
BY_LABEL = StatusRule(BLOCKED, label="urgent")
WITH_RULES = {
    "a status": (TESTING, [BY_STATUS], IN_REVIEW),
    "a label": (TESTING, [BY_LABEL], BLOCKED),
    "no match": (WORKING, [BY_STATUS, BY_LABEL], IN_PROGRESS),
    "of equals, the first": (TESTING, [BY_LABEL, BY_STATUS], BLOCKED),
    "both beat one": (TESTING, [BY_STATUS, StatusRule(TODO, None, None, "qa", "urgent")], TODO),
    "this scope beats any scope": (
        TESTING,
        [StatusRule(TODO, None, None, "qa", "urgent"), replace(BY_LABEL, repo="RIG")],
        BLOCKED,
    ),
    "another scope's": (TESTING, [replace(BY_STATUS, repo="OPS")], IN_PROGRESS),
    "a rule beats a built-in one": (forge("blocked"), [StatusRule(TODO, label="blocked")], TODO),
    "a closed status that it names": (tracked("QA", Stage.COMPLETED), [BY_STATUS], IN_REVIEW),
    "a label opens nothing": (tracked("Done", Stage.COMPLETED, "urgent"), [BY_LABEL], DONE),
    "an unknown type that it names": (tracked("QA", Stage.UNKNOWN), [BY_STATUS], IN_REVIEW),
}
# What happens to a card, in order: an observation, or a person's move.
HISTORIES = {
    "a first observation resolves": ([WORKING], IN_PROGRESS, False),
    "a state change moves it": ([WAITING, WORKING], IN_PROGRESS, False),
    "a local move outlasts an edit": ([WAITING, BLOCKED, WAITING], BLOCKED, False),
    "and a label that means nothing": (
        [WAITING, BLOCKED, replace(WAITING, labels=("bug",))],
        BLOCKED,
        False,
    ),
    "but not a state change": ([WAITING, BLOCKED, WORKING], IN_PROGRESS, False),
    "even one to the same lane": ([WORKING, BLOCKED, TESTING], IN_PROGRESS, False),
    "nor a pull request at a forge": ([forge(), QUEUED, forge(drafts=(False,))], IN_REVIEW, False),
    "an unknown type starts in the backlog": ([STRANGE], BACKLOG, False),
    "an unknown type moves nothing": ([WORKING, STRANGE], IN_PROGRESS, False),
    "and counts as resolved": ([WORKING, BLOCKED, STRANGE, WORKING], IN_PROGRESS, False),
    "an archive keeps the lane": ([WORKING, ARCHIVED, WORKING], IN_PROGRESS, True),
    "closing does not undo an archive": ([WORKING, ARCHIVED, FINISHED], DONE, True),
    "reopening does": ([FINISHED, ARCHIVED, WAITING], TODO, False),
    "and so does a local move": ([FINISHED, ARCHIVED, QUEUED], QUEUED, False),
}


@pytest.mark.parametrize(("seen", "state"), table(WITHOUT_RULES))
def test_the_lane_under_the_built_in_rules(seen, state):
    assert choose_lane(seen, []).state is state


@pytest.mark.parametrize(("seen", "rules", "state"), table(WITH_RULES))
def test_the_lane_under_a_users_rules(seen, rules, state):
    assert choose_lane(seen, rules).state is state


@pytest.mark.parametrize(("history", "lane", "archived"), table(HISTORIES))
def test_a_card_moves_only_on_a_real_change(history, lane, archived):
    card = None
    for event in history:
        local = isinstance(event, IssueState)
        card = move_locally(card, event) if local else place(card, event, [])
    assert (card.lane, card.archived_by_person) == (lane, archived)


def test_a_new_rule_moves_a_card_whose_issue_did_not_change():
    before = place(None, TESTING, [])
    assert place(before, TESTING, [BY_STATUS]) == Placement(IN_REVIEW, IN_REVIEW, "id of QA")


@pytest.mark.parametrize(
    ("seen", "rules", "why"),
    [
        (TESTING, [BY_STATUS], 'Your rule for the status "qa" in any scope applies.'),
        (FINISHED, [], "It is closed at the provider."),
        (forge("Blocked"), [], 'The built-in rule for the label "blocked" applies.'),
        (WORKING, [], 'Its status "Doing" is of the type "started".'),
    ],
)
def test_it_says_which_rule_chose(seen, rules, why):
    assert choose_lane(seen, rules).why == why
