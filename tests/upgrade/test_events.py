import asyncpg
import pytest

from laneway.migrate import migrate
from model.services import changes
from model.store.db.database import Database
from tests.rig import open_rig

# Each gives (item, time) for all tenants.
TOLD_BY = {
    "OPENED": "SELECT id, created_at FROM item",
    "MERGED": "SELECT id, closed_at FROM item WHERE pull ->> 'state' = 'MERGED'",
    "CLOSED": """SELECT id, closed_at FROM item
        WHERE stage IN ('COMPLETED', 'CANCELLED') AND pull ->> 'state' IS DISTINCT FROM 'MERGED'""",
    "MOVED": """SELECT item_id, at FROM move WHERE from_state <> 'ARCHIVED'
        AND to_state NOT IN ('ARCHIVED', 'DONE', 'MERGED', 'CLOSED')""",
    "RUN_STARTED": """SELECT item_id, started_at FROM attempt JOIN job ON job.id = job_id
        WHERE started_at IS NOT NULL""",
    "AGENT_BLOCKED": """SELECT item_id, ended_at FROM attempt JOIN job ON job.id = job_id
        WHERE outcome = 'BLOCKED'""",
}
# The dump has nothing finished.
FINISH_SOME = """
UPDATE item SET stage = 'COMPLETED', closed_at = now(), pull = pull || '{"state": "MERGED"}'
WHERE id IN (SELECT DISTINCT ON (kind) id FROM item ORDER BY kind, id)
"""
LOSE_TEXT = """
UPDATE item SET title = key, body = '', digest = '', presence = $1
WHERE id = (SELECT item_id FROM job WHERE ending = 'BLOCKED' LIMIT 1)
"""
KEPT_TEXT = """
SELECT DISTINCT item.erased, concat(summary, error, output, directory) <> ''
FROM item JOIN job ON item_id = item.id JOIN attempt ON job_id = job.id WHERE outcome = 'BLOCKED'
ORDER BY 1
"""
DAYS_LEFT = """
SELECT ceil(extract(epoch FROM purge_due_at - now()) / 86400) FROM item WHERE purge_due_at > now()
"""
TOLD = "SELECT item_id, at FROM event WHERE kind = $1 AND time_source <> 'NOTICED'"


# An item that is present and has no text is one whose scope is missing, and may come back.
@pytest.mark.parametrize("presence", ["DELETED", "PRESENT"])
async def test_an_upgrade_tells_what_was_stored_once_and_as_history(stored_at, presence):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    await superuser.execute(FINISH_SOME)
    await superuser.execute(LOSE_TEXT, presence)
    expected = {kind: await superuser.fetch(query) for kind, query in TOLD_BY.items()}
    await superuser.close()
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        await rig.laneway.recompute_at_startup()
        for store in await rig.laneway.stores():
            await changes.recompute(store, "a test")
        for kind, rows in expected.items():
            assert sorted(map(tuple, await rig.sql(TOLD, kind))) == sorted(map(tuple, rows)), kind
            assert rows, kind
        is_kept = presence == "PRESENT"
        assert list(map(tuple, await rig.sql(KEPT_TEXT))) == [(False, True), (True, is_kept)]
        assert list(map(tuple, await rig.sql(DAYS_LEFT))) == [(7,)] * is_kept
        assert await rig.sql("SELECT FROM event WHERE news") == []
        assert (
            await rig.sql("SELECT FROM scope WHERE watched_since IS DISTINCT FROM watermark") == []
        )
