from datetime import UTC, datetime
from uuid import uuid4

import pytest

from model.items.keys import Handle
from model.items.order import OrderDecision, StoredItem, judge

WRITE, CONFIRM, REFUSE, READ_AGAIN = OrderDecision


def at(minute):
    return datetime(2026, 1, 1, 0, minute, tzinfo=UTC)


ROW = StoredItem(
    id=uuid4(),
    handle=Handle("1"),
    holds_key=True,
    scope_id=None,
    updated_at=at(10),
    read_number=20,
    digest="same",
)


@pytest.mark.parametrize(
    ("stored", "updated", "digest", "began", "by_id", "buried", "verdict"),
    [
        pytest.param(None, 10, "new", 20, False, None, WRITE, id="a new item"),
        pytest.param(ROW, 9, "other", 30, True, None, REFUSE, id="older at the provider"),
        pytest.param(ROW, 11, "other", 15, False, None, WRITE, id="newer, though begun earlier"),
        pytest.param(ROW, 10, "same", 30, False, None, CONFIRM, id="unchanged"),
        pytest.param(ROW, 10, "other", 30, True, None, WRITE, id="a tie goes to the later read"),
        pytest.param(
            ROW, 10, "other", 15, True, None, READ_AGAIN, id="the earlier read asks again"
        ),
        pytest.param(ROW, 10, "other", 30, False, None, READ_AGAIN, id="a listing wins no tie"),
        pytest.param(None, 10, "new", 30, False, 25, READ_AGAIN, id="a listing lifts no tombstone"),
        pytest.param(ROW, 11, "other", 24, True, 25, READ_AGAIN, id="nor does an earlier read"),
        pytest.param(ROW, 10, "other", 30, True, 25, WRITE, id="a later read by id does"),
    ],
)
def test_order_guard(stored, updated, digest, began, by_id, buried, verdict):
    assert verdict is judge(
        updated_at=at(updated),
        digest=digest,
        began=began,
        by_id=by_id,
        stored=stored,
        tombstone=buried,
    )
