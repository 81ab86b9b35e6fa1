"""A write that changes what an item shows cannot skip the change log."""

import pytest
from sqlmodel import update

from model.services.changes import changing
from model.store.db.changes import locked
from model.store.db.log_guard import UnloggedWrite, require_logged, shown_tables_written
from model.tables.items import ItemRow

RETITLE = "UPDATE item SET title = 'Changed' RETURNING id AS item_id"


@pytest.fixture
async def rig(rig_for, linear):
    rig = await rig_for(linear)
    linear.create_issue("RIG", title="Stored")
    await rig.sync()
    return rig


@pytest.mark.parametrize(
    "statement",
    [
        "update item set title = ''",
        'DELETE FROM "link"',
        "WITH moved AS (UPDATE\n  card SET state = 'DONE') SELECT 1",
        "INSERT INTO job (agent) VALUES ('Ryo')",
        "DELETE FROM attribution",
        "UPDATE ONLY public.item SET title = ''",
        "MERGE INTO item USING scope ON true WHEN MATCHED THEN UPDATE SET title = ''",
        "TRUNCATE card",
        "-- unlogged:\nUPDATE item SET title = ''",
    ],
)
def test_a_plain_write_to_what_is_shown_is_refused(statement):
    with pytest.raises(UnloggedWrite):
        require_logged(statement)


def test_a_comment_is_no_write():
    assert not shown_tables_written("-- Others update item titles.\nSELECT title FROM item")


@pytest.mark.parametrize(
    "write",
    [
        lambda change: change.tx.rows(RETITLE),
        lambda change: change.tx.perform(update(ItemRow).values(title="Changed")),
    ],
    ids=["in SQL", "by SQLModel"],
)
async def test_even_under_the_tenants_lock(rig, write):
    with pytest.raises(UnloggedWrite):
        async with changing(rig.store, "a test") as change:
            await write(change)
    assert (await rig.issue("RIG-1"))["title"] == "Stored"


async def test_a_transaction_that_resolves_no_card_cannot_commit_one(rig):
    with pytest.raises(UnloggedWrite):
        async with locked(rig.store, "a test") as change:
            await change.write(RETITLE)
    assert await rig.sql("SELECT FROM item WHERE title = 'Changed'") == []


async def test_a_write_alone_reaches_the_card_the_log_and_cached_responses(rig):
    assert (await rig.issue("RIG-1"))["state"] != "DONE"
    async with changing(rig.store, "a test") as change:
        await change.write("UPDATE item SET stage = 'COMPLETED' RETURNING id AS item_id")
    assert (await rig.issue("RIG-1"))["state"] == "DONE"
    [(state,)] = await rig.sql(
        "SELECT after ->> 'state' FROM change WHERE revision = $1", change.revision
    )
    assert state == "DONE"


async def test_a_write_that_names_no_item_is_refused(rig):
    with pytest.raises(UnloggedWrite):
        async with changing(rig.store, "a test") as change:
            await change.write("UPDATE item SET title = 'Changed' RETURNING id")
