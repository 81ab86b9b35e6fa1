from fixtures.linear import LinearSimulator
from model.store.db.database import Database
from tests.rig import open_rig
from tests.subscriber import connected

FOLLOW = "subscription($since: String) { lanes(since: $since) { reset changes { issue { key } } } }"


async def revision_after(rig, edits):
    for _ in range(edits):
        rig.simulator.create_issue("RIG")
        await rig.deliver()
    return (await rig.query("{ board { revision } }"))["board"]["revision"]


async def test_a_revision_of_the_history_that_a_restore_undid_gets_a_reset(
    database_url, new_database
):
    async def run(url, edits):
        async with Database.open(url) as database, open_rig(database, url, [linear]) as rig:
            return await revision_after(rig, edits)

    async with LinearSimulator() as linear:
        linear.add_scope("RIG")
        kept = await run(database_url, 1)
        backup = await new_database(database_url.partition("?")[0].rpartition("/")[2])
        undone = await run(database_url, 1)
        async with Database.open(backup) as database, open_rig(database, backup, [linear]) as rig:
            while int(await revision_after(rig, 1)) <= int(undone):
                pass
            async with connected(rig.url) as client:
                await client.subscribe(FOLLOW, since=undone)
                assert await client.next() == {"reset": True, "changes": []}
                await client.subscribe(FOLLOW, since=kept)
                update = await client.next()
    assert not update["reset"]
    assert {"issue": {"key": "RIG-3"}} in update["changes"]
