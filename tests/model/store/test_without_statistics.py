"""During a cold start the tables grow faster than PostgreSQL gathers their statistics."""

from model.services.board.resolve import resolve
from model.services.changes import changing
from model.store.board import cards
from model.store.figures import item_figures
from model.store.items.links import Links
from tests.bench.teams import linked_items

ITEMS, ISSUES = 4000, 100
SOME_ISSUES = "SELECT id FROM item WHERE kind = 'ISSUE' LIMIT $1"
ITEMS_READ = """
SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'item'
"""
EVENTS_READ = """
SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'event%'
"""
FORMER_KEY_LOOKUPS = """
SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'former_key'
"""


async def test_an_issues_pull_requests_are_found_by_its_links(database_url):
    async with linked_items(database_url, ITEMS) as rig, changing(rig.store, "a test") as change:
        ids = [id for (id,) in await change.tx.rows(SOME_ISSUES, ISSUES)]
        [(before,)] = await change.tx.rows(ITEMS_READ)
        facts = await cards.facts(change.tx, ids)
        [(after,)] = await change.tx.rows(ITEMS_READ)
    assert len(facts) == ISSUES
    # One pass over so small a table is a fair plan. One for each issue is not.
    assert ISSUES <= after - before < 2 * ITEMS


async def test_a_scopes_waiting_links_are_looked_up_and_no_others(rig_for, linear, github):
    rig = await rig_for(linear, github)
    for _ in range(40):
        github.open_pull("acme/web", branch="patch-1")
    assert await rig.sync() == {}
    [(scope,)] = await rig.sql("SELECT id FROM scope WHERE repo = 'acme/api'")
    async with changing(rig.store, "a test") as change:
        [(before,)] = await change.tx.rows(FORMER_KEY_LOOKUPS)
        await Links(change).fetch_waiting(scope=scope)
        assert await change.tx.value(FORMER_KEY_LOOKUPS) == before


async def test_an_items_work_unit_and_events_are_found_by_its_id(database_url):
    async with linked_items(database_url, ITEMS) as rig, changing(rig.store, "a test") as change:
        ids = await change.tx.column("SELECT id FROM item WHERE number % 40 = 0")
        change.touch(await change.tx.column("SELECT id FROM item"))
        await resolve(change)
        [(before,)] = await change.tx.rows(ITEMS_READ)
        events_before = await change.tx.value(EVENTS_READ)
        facts = await item_figures.facts(change.tx, ids)
        assert await change.tx.value(EVENTS_READ) - events_before < ITEMS
        [(after,)] = await change.tx.rows(ITEMS_READ)
    assert [len(each.closing) for each in facts] == [1] * ISSUES
    assert ISSUES <= after - before < 2 * ITEMS


async def test_a_cold_start_gathers_statistics_once_its_tables_have_grown(rig_for, linear):
    rig = await rig_for(linear)
    for number in range(60):
        linear.create_issue("RIG", body=" ".join(f"{number * n:x}" for n in range(300)))
    assert await rig.sync() == {}
    analyzed = await rig.sql("SELECT DISTINCT tablename FROM pg_stats WHERE attname = 'tenant_id'")
    assert [name for (name,) in analyzed] == ["item"]
