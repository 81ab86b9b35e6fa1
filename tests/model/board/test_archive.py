from datetime import UTC, datetime, timedelta

import pytest

from model.board.archive import archive_reason
from model.board.card import ArchiveReason, IssueState, Observation, Placement, ScopeState
from model.items.item import Presence, Stage
from model.items.keys import Provider

NOW, MONTH = datetime(2026, 3, 1, tzinfo=UTC), timedelta(days=30)
OPEN = Placement(IssueState.TODO, IssueState.TODO)
DONE = Placement(IssueState.DONE, IssueState.DONE)
PUT_AWAY = Placement(IssueState.DONE, IssueState.DONE, archived_by_person=True)
OLD = {"closed_at": NOW - MONTH - timedelta(seconds=1)}

CASES = {
    "open": ({}, OPEN, None),
    "archived at the provider": ({"presence": Presence.ARCHIVED}, OPEN, "ARCHIVED_AT_PROVIDER"),
    "trashed": ({"presence": Presence.TRASHED}, OPEN, "TRASHED"),
    "deleted": ({"presence": Presence.DELETED}, OPEN, "DELETED"),
    "transferred": ({"presence": Presence.MOVED}, OPEN, "MOVED"),
    "another has its key": ({"presence": Presence.DISPLACED}, OPEN, "DISPLACED"),
    "moved to no scope": ({"scope_state": ScopeState.NO_SCOPE}, OPEN, "OUT_OF_SCOPE"),
    "its scope is disabled": ({"scope_state": ScopeState.DISABLED}, OPEN, "SCOPE_DISABLED"),
    "its scope is missing": ({"scope_state": ScopeState.MISSING}, OPEN, "SCOPE_MISSING"),
    "presence is told before scope": (
        {"presence": Presence.DELETED, "scope_state": ScopeState.DISABLED},
        OPEN,
        "DELETED",
    ),
    "scope is told before a person": (
        {"scope_state": ScopeState.DISABLED},
        PUT_AWAY,
        "SCOPE_DISABLED",
    ),
    "a person is told before age": (OLD, PUT_AWAY, "BY_PERSON"),
    "done for just the limit": ({"closed_at": NOW - MONTH}, DONE, None),
    "done for longer": (OLD, DONE, "AGED_OUT"),
    "closed long ago, but held in another lane": (OLD, OPEN, None),
    "in Done, but never closed": ({}, DONE, None),
    "an open pull request": ({}, None, None),
    "a pull request that closed long ago": (OLD, None, "AGED_OUT"),
}


@pytest.mark.parametrize(("fields", "placement", "reason"), CASES.values(), ids=CASES)
def test_why_a_card_is_off_the_board(fields, placement, reason):
    seen = Observation(provider=Provider.JIRA, repo="PAY", stage=Stage.OPEN, **fields)
    assert archive_reason(seen, placement, NOW, MONTH) is (reason and ArchiveReason(reason))
