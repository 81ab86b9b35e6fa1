"""Laneway's side of the benchmark at a tiny size: results and counts, never times."""

import asyncio
from itertools import count

import pytest
import pytest_asyncio

from laneway.migrate import migrate
from tests.bench.board_page import ask_for_board, cards_in, counts_in, queries
from tests.bench.clients import open_board, unlimited_session
from tests.bench.company import cold_start, idle, staleness, whole_read
from tests.bench.company.size import FEW_SCOPES, Size
from tests.bench.jobs import add_jobs
from tests.bench.lab import Lab
from tests.bench.parts import burst, processes, requests, sweep
from tests.bench.parts.fan_out import Audience
from tests.bench.postgres import connected, value
from tests.support import with_database

pytestmark = pytest.mark.asyncio(loop_scope="module")

BASE, ITEMS = 50, 500
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'change'"
_FACETS = "SELECT members, cards FROM facet_count WHERE facet NOT IN ('team', 'parent')"
_CARDS = """
SELECT key, url, title, body, created_at, item.updated_at, state, weight, sort_at, ages_from,
       card.labels, card.assignees, card.job_agent,
       (SELECT key FROM item WHERE id = parent) AS parent
FROM item JOIN card ON item_id = id ORDER BY key
"""
_LINKS = """
SELECT owner.key, other.key, other_key, origin, relation
FROM link JOIN item owner ON owner.id = owner_id LEFT JOIN item other ON other.id = other_id
ORDER BY 1, 2, 3, 4, 5
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def lab(cluster_url):
    async with Lab(cluster_url, ITEMS) as lab:
        yield lab


async def contents(url):
    async with connected(url) as database:
        tables = [name for [name] in await database.fetch(_TABLES)]
        sizes = {name: await database.fetchval(f"SELECT count(*) FROM {name}") for name in tables}
        return (
            {name: rows for name, rows in sizes.items() if rows >= ITEMS},
            await database.fetch("SELECT FROM pg_index WHERE NOT (indisvalid AND indisready)"),
            await database.fetch("SELECT state, repo, cards FROM card_count ORDER BY 1, 2"),
            await database.fetch(f"{_FACETS} ORDER BY facet, kind, members"),
            await database.fetch(_LINKS),
            await database.fetch(_CARDS),
        )


async def test_a_multiplied_mirror_equals_an_ingested_one(lab):
    async with lab.database() as ingested, lab.mirror(ITEMS) as multiplied:
        await migrate(ingested)
        async with (
            lab.provider(range(ITEMS)) as provider,
            lab.prepared_rig(ingested, provider) as rig,
        ):
            assert await rig.sync() == {}
        await add_jobs(ingested, lab.dataset.issues(range(ITEMS)))
        assert await contents(multiplied) == await contents(ingested)


async def test_a_mirror_that_was_made_yesterday_keeps_its_copies(cluster_url):
    async with Lab(cluster_url, ITEMS) as lab:
        async with lab.mirror(ITEMS):
            template = with_database(cluster_url, lab.templates[ITEMS])
        await value(template, "UPDATE scope SET last_audit_at = now() - interval '25 hours'")
        async with (
            lab.provider() as provider,
            lab.mirror(ITEMS) as url,
            lab.prepared_rig(url, provider) as rig,
        ):
            assert await rig.sync() == {}
            assert await value(url, "SELECT count(*) FROM item WHERE presence = 'PRESENT'") == ITEMS


async def test_an_idle_sweep_logs_nothing_and_does_not_grow_with_items(lab):
    few, many = await sweep.cost(lab, BASE), await sweep.cost(lab, ITEMS)
    assert many == few
    assert many.entries == 0


async def test_a_server_gives_right_answers_in_few_statements(lab):
    """The feeds run here, so that the server's count holds none of their statements."""
    async with (
        lab.mirror(ITEMS) as url,
        lab.provider() as provider,
        lab.server(url, provider, "api") as server,
        lab.prepared_rig(url, provider) as feeds,
        unlimited_session() as session,
    ):
        # An alias makes a document, and a selection of cards, that no cache has seen.
        new = (queries().board.replace("sortKey", f"sortKey key{n}: key") for n in count())

        def board_of(first, query):
            return server.client.ask(query, filter={}, first=first).data

        board = board_of(50, queries().board)
        assert counts_in(board) == lab.dataset.counts(ITEMS)
        for lane, cards in cards_in(board).items():
            assert len(cards) == min(50, counts_in(board)[lane])
        assert await server.statements_for(lambda: board_of(50, queries().board)) == 1
        for_some = await server.statements_for(lambda: board_of(20, next(new)))
        assert 3 < for_some == await server.statements_for(lambda: board_of(50, next(new))) <= 12

        feeds.start()
        async with open_board(server) as page:
            await page.deliver(provider, edit := provider.edit())
        assert cards_in(ask_for_board(server.client).data)[edit.state][0]["title"] == edit.title
        await (await Audience.gather(lab, server, provider, session, 40)).hear_of_an_edit()
        await burst.absorb(server, [provider.edit() for _ in range(3 * BASE)])


@pytest.mark.parametrize("provider", requests.SIMULATORS)
async def test_nothing_is_fetched_item_by_item(lab, provider):
    cold, audit = await requests.count(lab, requests.SIMULATORS[provider](), items=100)
    assert 0 < cold <= audit < 100 / requests.LEAST_BATCH


async def test_two_api_and_two_ingest_processes_read_no_item_twice(lab):
    assert await processes.repeats(lab) == processes.Repeats(listed=0, read=0)


async def test_a_small_company_is_followed_within_its_limits(lab):
    size = Size.of(ITEMS)

    async def stale():
        async with staleness.prepared(lab, FEW_SCOPES) as prepared:
            return await staleness.measure(*prepared, size)

    unannounced, cold, github, *others = await asyncio.gather(
        stale(),
        cold_start.measure(lab, FEW_SCOPES, size),
        idle.github(lab, size, FEW_SCOPES),
        idle.gitlab(lab, size, FEW_SCOPES),
        idle.linear(lab, size, FEW_SCOPES, FEW_SCOPES),
        idle.jira(lab, FEW_SCOPES, FEW_SCOPES),
    )
    assert min(unannounced.edits, unannounced.flips, cold.deliveries) > 0
    assert unannounced.refused == cold.refused == 0
    assert 0 < cold.first_cards.points <= cold.warm.points <= cold.with_history.points
    assert 0 < github.requests <= github.points <= 6
    assert all(0 < each.requests <= 6 for each in others)


async def test_a_whole_read_of_gitlab_grows_with_projects_and_not_with_issues(lab):
    spent = await whole_read.gitlab(lab, FEW_SCOPES)
    assert 0 < spent.first <= 25 * FEW_SCOPES
    assert 0 < spent.audit <= 15 * FEW_SCOPES
