from laneway.migrate import migrate
from model.store.access import exposure
from model.store.db.database import Database
from tests.rig import open_rig
from tests.upgrade.test_from_0004 import sign_in

JOBS = """{ jobs(statuses: [DONE]) {
  result writeBacks { kind written { kind text } }
} }"""


async def test_an_older_database_is_not_locked_and_its_moves_name_no_status(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        assert not await exposure.recorded(rig.store)
        sign_in(rig, "second", "reader")
        [job] = (await rig.query(JOBS))["jobs"]
    nameless = {"kind": "STATUS", "text": None}
    assert job["result"] == "READY_FOR_REVIEW"
    assert [each["written"] for each in job["writeBacks"] if each["kind"] == "MOVE"] == [
        [nameless, {"kind": "LABEL_REMOVED", "text": "waiting:agent"}],
        [nameless],
    ]
