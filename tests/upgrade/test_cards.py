import asyncpg

from laneway.migrate import migrate
from model.store.db.database import Database
from tests.rig import open_rig
from tests.upgrade.test_from_0004 import ANSWERS, sign_in

LEFT = "SELECT item_id, at FROM move WHERE to_state = 'ARCHIVED' ORDER BY 1"
SORTED_BY = "SELECT item_id, sort_at FROM card WHERE state = 'ARCHIVED' ORDER BY 1"
MOVED = """
SELECT item_id, max(at) FROM move JOIN card USING (item_id)
WHERE kind = 'ISSUE' AND from_state IS NOT NULL AND state NOT IN ('DONE', 'ARCHIVED')
  AND cause <> 'a change of status rules'
GROUP BY 1
"""
IN_LANE_SINCE = """
SELECT item_id, in_lane_since FROM card
WHERE in_lane_since IS NOT NULL AND state NOT IN ('DONE', 'ARCHIVED')
"""
UNPLANNED = """{
  all: issues { totalCount }
  noCycle: issues(filter: {without: [CYCLE]}) { totalCount }
  noReviewer: issues(filter: {without: [REVIEWER]}) { totalCount }
}"""
WORKED_ON = """{
  jobs { identifier } issues(filter: {agents: ["Ryo"]}) { totalCount nodes { key } }
}"""


async def test_older_cards_get_their_archive_time_and_their_jobs_agent(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    left = dict(await superuser.fetch(LEFT))
    await superuser.close()
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        await rig.laneway.recompute_at_startup()
        assert len(left) == 4
        assert dict(await rig.sql(SORTED_BY)) == left
        for tenant in ANSWERS:
            sign_in(rig, tenant, "reader")
            data = await rig.query(WORKED_ON)
            keys = {job["identifier"] for job in data["jobs"]}
            assert {node["key"] for node in data["issues"]["nodes"]} == keys
            assert data["issues"]["totalCount"] == len(keys) > 0


async def test_older_cards_are_in_the_new_facets_and_keep_when_they_were_seen_to_move(stored_at):
    url, everything = await stored_at("0004")
    superuser = await asyncpg.connect(everything)
    moved = dict(await superuser.fetch(MOVED))
    await superuser.close()
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        await rig.laneway.recompute_at_startup()
        assert len(moved) >= 2
        assert dict(await rig.sql(IN_LANE_SINCE)) == moved
        for tenant in ANSWERS:
            sign_in(rig, tenant, "reader")
            counts = [each["totalCount"] for each in (await rig.query(UNPLANNED)).values()]
            assert counts[0] == counts[1] == counts[2] > 0
