from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from model.events.event import EventKind
from model.items.keys import Kind, Provider
from model.notifications.alerts import ScopeHealth, scope_alerts
from model.notifications.digest import DigestSchedule
from model.notifications.message import (
    EventDetails,
    Item,
    Message,
    MessageType,
    Notice,
    Notification,
)
from model.notifications.wording import paragraphs

NOW = datetime(2026, 1, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("at", "weekdays_only", "after", "due"),
    [
        ("09:00", False, "2026-01-05 07:59Z", "2026-01-05 08:00Z"),
        ("09:00", False, "2026-01-05 08:00Z", "2026-01-06 08:00Z"),
        ("00:30", False, "2026-01-05 23:00Z", "2026-01-05 23:30Z"),
        ("09:00", True, "2026-01-09 08:00Z", "2026-01-12 08:00Z"),
        # The clocks skip this time, and then repeat it.
        ("02:30", False, "2026-03-28 12:00Z", "2026-03-29 01:30Z"),
        ("02:30", False, "2026-10-24 12:00Z", "2026-10-25 00:30Z"),
        ("02:30", False, "2026-10-25 00:30Z", "2026-10-26 01:30Z"),
    ],
)
def test_a_digest_is_due_once_a_day_by_its_own_clock(at, weekdays_only, after, due):
    schedule = DigestSchedule(at, "Europe/Berlin", weekdays_only)
    assert schedule.next_after(datetime.fromisoformat(after)) == datetime.fromisoformat(due)


@pytest.mark.parametrize(
    ("states", "told"),
    [
        ("xxxxx....", "         "),
        ("xxxxxxx...", "     F  R "),
        ("xxx.xxx.x..", "     F    R"),
        ("xxx..xxx", "        "),
        ("xxxxxx-...", "     F    "),
    ],
)
def test_a_scope_is_told_of_once_however_its_error_flickers(states, told):
    """Each letter is a minute: the scope fails (x), works (.) or is disabled (-)."""
    failures, found = {}, ""
    for minute, state in enumerate(states):
        scope = ScopeHealth("id", Provider.LINEAR, "default", "RIG", "no" if state == "x" else None)
        scopes, now = [scope] * (state != "-"), NOW + timedelta(minutes=minute)
        notices, failures = scope_alerts(scopes, failures, now, timedelta(minutes=5))
        found += "".join(each.kind.removeprefix("SCOPE_")[0] for each in notices) or " "
    assert found == told


def test_every_kind_of_event_has_words_of_its_own():
    id = uuid4()
    item = Item(
        id=id, kind=Kind.ISSUE, provider=Provider.JIRA, key="A-1", title="", url="", reviewers=()
    )

    def words(kind):
        notification = Notification(
            **dict.fromkeys(("id", "rule_id"), id),
            **dict.fromkeys(("rule_name", "destination"), "slack"),
            **dict.fromkeys(("created_at", "claimed_at"), NOW),
            message=Message(MessageType.NEWS).adding([Notice(kind, NOW, id, 1)]),
            items={id: item},
            events={1: EventDetails(people=["A", "B", "C", "D", "E"], agent="Ryo")},
        )
        return paragraphs(notification, None)[0].bullets[0][-1].text

    assert len(set(map(words, EventKind))) == len(EventKind)
    assert words(EventKind.ASSIGNED) == "assigned to A, B, C and 2 more"
