from dataclasses import fields
from datetime import UTC, datetime, timedelta

import pytest

from model.items.keys import Handle
from model.sync.scope import Scope
from model.sync.sweep import ChangedItem
from model.sync.sweep_schedule import due_scopes, lagging, needs_read

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def at(seconds):
    return None if seconds is None else NOW + timedelta(seconds=seconds)


def scope(repo, due=60, watermark=-30, **more):
    blank = dict.fromkeys(each.name for each in fields(Scope))
    return Scope(
        **blank | {"repo": repo, "sweep_due_at": at(due), "watermark": at(watermark)} | more
    )


@pytest.mark.parametrize(
    ("first", "taken"),
    [
        pytest.param(scope("A"), "", id="none is due"),
        pytest.param(scope("A", 0), "AB", id="one by the clock takes the healthy along"),
        pytest.param(scope("A", 0, requests=1), "A", id="one that is asked for"),
        pytest.param(scope("A", 0, failures=1), "A", id="one that is tried again"),
        pytest.param(scope("A", 0, watermark=None), "A", id="a new one"),
    ],
)
def test_which_scopes_a_sweep_takes(first, taken):
    scopes = [first, scope("B"), scope("C", failures=3)]
    assert "".join(each.repo for each in due_scopes(scopes, NOW)) == taken


def test_a_scope_that_is_far_behind_is_walked_by_itself():
    scopes = [scope("A"), scope("B", watermark=-500), scope("C", watermark=-5000)]
    assert lagging(scopes, timedelta(seconds=600)) == scopes[2:]


@pytest.mark.parametrize(
    ("changed", "stored", "is_read"),
    [
        pytest.param(0, 0, True, id="a second edit within the watermark's second"),
        pytest.param(-1, -1, False, id="listed again for the overlap"),
        pytest.param(-1, 5, False, id="a stale list"),
        pytest.param(-60, -90, True, id="listed late"),
        pytest.param(-60, None, True, id="new, and listed late"),
        pytest.param(None, -90, True, id="no time"),
    ],
)
def test_which_listed_changes_are_read(changed, stored, is_read):
    assert needs_read(ChangedItem(Handle("1"), at(changed)), at(stored), NOW) is is_read


def test_one_scope_that_was_swept_by_itself_does_not_leave_the_rest_behind():
    scopes = [scope("A"), scope("B", watermark=-5000), scope("C", watermark=-5000)]
    assert lagging(scopes, timedelta(seconds=600)) == []
