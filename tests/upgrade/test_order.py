import asyncpg

from laneway.migrate import migrate
from model.store.db.database import Database
from tests.rig import open_rig

# Rows that were updated lie last in their table, so the order of the rows is not that of time.
REORDER = """
UPDATE job SET agent = agent WHERE detected_at = (SELECT min(detected_at) FROM job);
UPDATE attempt SET runner = runner WHERE claimed_at = (SELECT min(claimed_at) FROM attempt)
"""
UNLISTED = """
SELECT FROM change JOIN log_head USING (tenant_id)
WHERE change.revision > floor AND (tenant_id, change.revision) NOT IN (TABLE revision)
"""


async def test_jobs_keep_their_order_and_subscribers_their_revisions(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    await superuser.execute(REORDER)
    await superuser.close()
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        for table, time in (("job", "detected_at"), ("attempt", "claimed_at")):
            times = await rig.sql(f"SELECT {time} FROM {table} ORDER BY serial")
            assert len(set(times)) > 1
            assert times == sorted(times)
        assert len(await rig.sql("SELECT DISTINCT tenant_id FROM revision")) == 2
        assert not await rig.sql(UNLISTED)
