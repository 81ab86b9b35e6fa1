from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.events.event import Event, EventKind, TimeSource
from model.events.timeline import Life, spans_of
from model.items.item import ReviewState

NOW = 100


def hour(number):
    return number if number is None else datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=number)


def event(text):
    """`3 MOVED TODO>DONE` is news at hour 3. In brackets it is history, and with `?` undated."""
    at, kind, *detail = text.strip("()?").split()
    source = TimeSource.NOTICED if "?" in text else TimeSource.PROVIDER
    made = Event(UUID(int=1), EventKind(kind), hour(int(at)), source, news=text[0] not in "(?")
    if kind == "REVIEWED":
        made.review = ReviewState(*detail) if detail else None
    elif detail:
        made.from_lane, made.to_lane = (each or None for each in detail[0].split(">"))
    return made


def life(events, *, is_pull=False, start=0, end=None, lane=None, **times):
    told = [event(each) for each in events.split(", ") if each]
    times = {name: hour(each) for name, each in times.items()}
    return Life(is_pull=is_pull, start=hour(start), end=hour(end), events=told, lane=lane, **times)


def pull(events, **more):
    return life(events, is_pull=True, **more)


CASES = {
    "an issue goes by its lanes, and waits while it is blocked": (
        life(
            "0 OPENED >TODO, 2 MOVED TODO>IN_PROGRESS, 5 MOVED IN_PROGRESS>BLOCKED,"
            " 6 MOVED BLOCKED>IN_REVIEW, 9 CLOSED IN_REVIEW>DONE",
            end=9,
        ),
        [],
        "WAITING 2, WORK 3, WAITING 1, REVIEW 3",
    ),
    "it waits between its closing and its reopening": (
        life("0 OPENED >IN_PROGRESS, 2 CLOSED IN_PROGRESS>DONE, 7 REOPENED DONE>IN_PROGRESS"),
        [],
        "WORK 2, WAITING 5, WORK 93",
    ),
    "a run outranks all else, and one that has not ended lasts until now": (
        life(
            "0 OPENED >QUEUED, 1 RUN_STARTED, 2 MOVED QUEUED>IN_PROGRESS, 3 RUN_ENDED,"
            " 98 RUN_STARTED"
        ),
        [],
        "WAITING 1, AGENT 2, WORK 95, AGENT 2",
    ),
    "a pull request with a failure and two rounds of review": (
        pull(
            "0 OPENED, 1 CHECKS_STARTED, 2 CHECKS_FAILED, 4 CHECKS_STARTED, 5 CHECKS_PASSED,"
            " 5 REVIEW_REQUESTED, 8 REVIEWED CHANGES_REQUESTED, 10 REVIEW_REQUESTED,"
            " 11 REVIEWED APPROVED, 15 MERGED READY>MERGED",
            end=15,
        ),
        [],
        "WORK 1, CHECKS 1, WORK 2, CHECKS 1, REVIEW 3, WORK 2, REVIEW 1, WAITING 4",
    ),
    "a draft is work though a review is asked for, as is a withdrawn request": (
        pull(
            "0 OPENED, 0 MARKED_DRAFT, 1 REVIEW_REQUESTED, 4 MARKED_READY,"
            " 6 MOVED IN_REVIEW>IN_PROGRESS"
        ),
        [],
        "WORK 4, REVIEW 2, WORK 94",
    ),
    "two pull requests at once count once, by the busier": (
        life("0 OPENED >IN_PROGRESS", end=12),
        [
            pull("2 OPENED, 3 REVIEW_REQUESTED, 8 MERGED IN_REVIEW>MERGED", start=2, end=8),
            pull("4 OPENED, 5 CHECKS_STARTED, 6 CHECKS_PASSED", start=4),
        ],
        "WORK 3, REVIEW 2, CHECKS 1, REVIEW 2, WORK 4",
    ),
    "a blocked issue waits whatever its pull request does": (
        life("0 OPENED >IN_REVIEW, 3 MOVED IN_REVIEW>BLOCKED", end=5),
        [pull("0 OPENED, 0 REVIEW_REQUESTED")],
        "REVIEW 3, WAITING 2",
    ),
    "a pull request has the runs on its issue, within its own life": (
        pull("5 OPENED", start=5, end=9),
        [life("1 RUN_STARTED, 4 RUN_ENDED, 6 RUN_STARTED, 7 RUN_ENDED")],
        "WORK 1, AGENT 1, WORK 2",
    ),
    "of an issue that was closed before Laneway looked, only the start is known": (
        life("(0 OPENED), (9 CLOSED >DONE)", end=9, started_at=4),
        [],
        "WAITING 4, UNKNOWN 5",
    ),
    "nothing is known before the first sight of a lane": (
        life("(0 OPENED), ?40 MOVED >TODO"),
        [],
        "UNKNOWN 40, WAITING 60",
    ),
    "nor up to a move that was found after a break": (
        life("0 OPENED >TODO, 10 MOVED TODO>IN_PROGRESS, ?60 MOVED IN_PROGRESS>IN_REVIEW"),
        [],
        "WAITING 10, UNKNOWN 50, REVIEW 40",
    ),
    "nor between an old first review and the last": (
        pull("(0 OPENED), (1 REVIEW_REQUESTED), (3 REVIEWED), (7 REVIEWED APPROVED)", end=8),
        [],
        "WORK 1, REVIEW 2, UNKNOWN 4, WAITING 1",
    ),
    "nor since its scope was disabled": (
        life("0 OPENED >TODO", unwatched_since=30),
        [],
        "WAITING 30, UNKNOWN 70",
    ),
    "a stay in a lane outlasts its pruned events": (
        life("", lane="BACKLOG", in_lane_since=20),
        [],
        "UNKNOWN 20, WAITING 80",
    ),
    "an item that closed as it opened has no span": (life("(0 OPENED)", end=0), [], ""),
}


@pytest.mark.parametrize(("own", "related", "expected"), CASES.values(), ids=CASES)
def test_worked_cases(own, related, expected):
    spans = spans_of(own, related, hour(NOW))
    hours = [f"{x.phase} {(x.end - x.start) // timedelta(hours=1)}" for x in spans]
    assert ", ".join(hours) == expected


LANES = st.sampled_from([None, "TODO", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "READY"])
HOURS = st.integers(-10, NOW + 10).map(hour)
EVENTS = st.builds(
    Event,
    st.just(UUID(int=1)),
    st.sampled_from(EventKind),
    HOURS,
    st.sampled_from(TimeSource),
    news=st.booleans(),
    from_lane=LANES,
    to_lane=LANES,
)
LIVES = st.builds(
    Life,
    is_pull=st.booleans(),
    start=st.just(hour(0)),
    end=st.none() | st.integers(1, NOW).map(hour),
    events=st.lists(EVENTS, max_size=8),
    started_at=st.none() | HOURS,
)


@given(LIVES, st.lists(LIVES, max_size=2))
def test_any_events_in_any_order_split_the_life_with_no_gap_or_overlap(own, related):
    spans = spans_of(own, related, hour(NOW))
    assert [own.start, *(x.end for x in spans)] == [*(x.start for x in spans), own.end or hour(NOW)]
    assert all(x.start < x.end for x in spans)
