"""A marker is planted wherever text can go, and then looked for in every column of every table."""

import pytest

from model.services.board.erasure import GRACE_PERIOD, WHY
from model.tables import metadata
from tests.events.steps import events, go_missing, let_days_pass

MARKER = "zanzibar"
COMMENT = 'mutation($body: String!) { commentOnIssue(ref: "RIG-1", body: $body) { id } }'

# No read could bring these back.
OWN_TEXT = """
SELECT concat(output, summary, error, directory) FROM attempt
UNION ALL SELECT body FROM write_back WHERE kind = 'COMMENT' ORDER BY 1
"""


@pytest.fixture
async def agent_rig(agent_rig_with):
    return await agent_rig_with(accounts={"linear": {"write": True}})


async def tables_with_marker(rig):
    selects = (
        f"(SELECT '{name}' FROM \"{name}\" each WHERE each::text ILIKE '%{MARKER}%' LIMIT 1)"
        for name in metadata.tables
    )
    return {row[0] for row in await rig.sql(" UNION ALL ".join(selects))}


async def plant(agent_rig):
    """Leave writes that were sent, refused and not sent, and a run that goes on."""
    rig, linear = agent_rig.rig, agent_rig.linear
    id = await agent_rig.ticket(title=f"Sail to {MARKER}", body=f"{MARKER} by Friday")
    words = f"It is about {MARKER}"
    await agent_rig.run("BLOCKED", reason=[words], needed=[words], summary=words, output=words)
    job = await agent_rig.settled()
    await rig.query(COMMENT, body=words)
    await rig.sql(
        "UPDATE write_back SET status = 'DEAD_LETTER', error = $1 WHERE NOT by_agent", words
    )
    assert not (await agent_rig.control("requeueJob", job["id"])).get("errors")
    token = (await agent_rig.claim(wait=20))["token"]
    await agent_rig.start(token, [words])
    await rig.sql("UPDATE attempt SET directory = $1", f"/projects/{MARKER}")
    await agent_rig.heartbeat(token, words)
    await rig.query(COMMENT, body=words)
    assert await tables_with_marker(rig) == {"item", "item_words", "job", "attempt", "write_back"}
    assert linear.comments_on(id)
    return id, token


async def delete(agent_rig, id):
    agent_rig.linear.delete_issue(id)
    await agent_rig.rig.deliver()


async def lose_scope(agent_rig, id):
    await go_missing(agent_rig.rig)
    # An audit that misses it again does not start the week again.
    for days in (4, 3):
        await let_days_pass(agent_rig.rig, days)
        await agent_rig.rig.sync(full=True)


@pytest.mark.parametrize("erase", [delete, lose_scope])
async def test_no_text_is_left_nor_kept_of_a_run_that_goes_on(agent_rig, erase):
    rig = agent_rig.rig
    id, token = await plant(agent_rig)
    assert await rig.issue("RIG-1", "erased") == {"erased": False}
    await erase(agent_rig, id)
    assert await tables_with_marker(rig) == set()
    assert await rig.issue("RIG-1", "erased title") == {"erased": True, "title": "RIG-1"}

    await agent_rig.heartbeat(token, MARKER)
    assert await tables_with_marker(rig) == set()
    await agent_rig.finish(token, "BLOCKED", reason=[MARKER], summary=MARKER, output=MARKER)
    assert await tables_with_marker(rig) == set()

    # No write is left to be sent without its text, and no job waits for one.
    unsent = await rig.sql("SELECT DISTINCT status, error FROM write_back WHERE status <> 'SENT'")
    assert list(map(tuple, unsent)) == [("DROPPED", WHY)]
    assert {job["phase"] for job in await agent_rig.jobs()} == {"FINISHED"}
    assert len(await events(rig, kinds=["RUN_ENDED"])) == 2


async def test_a_scope_that_is_back_within_a_week_has_lost_nothing(agent_rig):
    rig = agent_rig.rig
    await plant(agent_rig)
    before = await rig.sql(OWN_TEXT)
    show_scope = await go_missing(agent_rig.rig)
    await rig.laneway.recompute_at_startup()
    assert await tables_with_marker(rig) == {"job", "attempt", "write_back"}
    assert await rig.sql(OWN_TEXT) == before
    await let_days_pass(rig, 6)
    await rig.sync(full=True)

    # The server is down when the permission is mended, and until after the week.
    show_scope()
    await let_days_pass(rig, 30)
    await rig.laneway.upkeep()
    await rig.sync(full=True)
    assert await rig.issue("RIG-1", "title") == {"title": f"Sail to {MARKER}"}
    assert await rig.sql(OWN_TEXT) == before


async def test_an_item_that_is_found_deleted_when_its_scope_is_back_is_purged_at_once(agent_rig):
    id, _ = await plant(agent_rig)
    show_scope = await go_missing(agent_rig.rig)
    show_scope()
    await delete(agent_rig, id)
    await agent_rig.rig.sync(full=True)
    assert await tables_with_marker(agent_rig.rig) == set()


async def test_an_item_that_is_erased_whole_takes_its_events_and_leaves_cursors_valid(agent_rig):
    rig = agent_rig.rig
    _, token = await plant(agent_rig)
    page = await rig.query("{ events(first: 1) { pageInfo { endCursor } } }")
    [[item_id]] = await rig.sql("SELECT id FROM item")
    mirror = rig.worker.context.mirror
    async with mirror.changing("a test") as change:
        await mirror.items(change).erase([item_id])
    await agent_rig.heartbeat(token, MARKER)
    await agent_rig.finish(token, summary=MARKER)
    assert await tables_with_marker(rig) == set()
    assert await rig.sql("SELECT FROM event UNION ALL SELECT FROM recorded_item") == []
    assert await events(rig, after=page["events"]["pageInfo"]["endCursor"]) == []


async def test_an_item_that_is_read_again_has_its_text_back(agent_rig):
    rig = agent_rig.rig
    await agent_rig.ticket(title="RIG-1")
    assert await rig.issue("RIG-1", "erased") == {"erased": False}
    [[scope_id]] = await rig.sql("SELECT id FROM scope")
    mirror = rig.worker.context.mirror
    async with mirror.changing("a test") as change:
        await mirror.items(change).drop_text_in(scope_id, GRACE_PERIOD)
    assert await rig.issue("RIG-1", "erased") == {"erased": True}
    await rig.sync(full=True)
    assert await rig.issue("RIG-1", "erased") == {"erased": False}
