"""A running `laneway serve`, and what can be seen of it from outside."""

import asyncio

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from ingest.policy import Policy
from tests.bench.clients import Client
from tests.bench.postgres import connected
from tests.bench.programs import peak_megabytes

# A start on a million items resolves every card again.
PATIENCE = 900
TRIES = 8

_SWEPT = """
SELECT bool_and(coalesce(
           last_sweep_at > $1 AND finished_since <= now() - $2::interval
           AND last_audit_at IS NOT NULL AND audit_requests = 0 AND lease_owner IS NULL, false
       ))
       AND NOT EXISTS (SELECT FROM sweep_state WHERE check_requests > 0)
       AND NOT EXISTS (SELECT FROM pending_read WHERE waiting)
FROM scope
"""
_QUIET = "SELECT NOT EXISTS (SELECT FROM pending_read WHERE waiting)"
_SHOWN = "SELECT key, title, state FROM item JOIN card ON item_id = id WHERE key = ANY($1)"


class Server:
    def __init__(self, process, database_url, launched_at):
        self._process = process
        self._launched_at = launched_at
        self.database_url = database_url
        self.url = process.url
        self.webhook_url = f"{self.url}/webhooks/linear"
        self.client = Client(self.url)

    @property
    def peak_megabytes(self):
        return peak_megabytes(self._process.process.pid)

    async def statements_for(self, work):
        """The least of several tries, since the server also looks at its tokens every second."""

        async def during(work):
            before = await self._statements()
            work()
            return await self._statements() - before

        for_metrics = min([await during(lambda: None) for _ in range(TRIES)])
        return min([await during(work) for _ in range(TRIES)]) - for_metrics

    async def _statements(self):
        return await self._metric("laneway_statements_total")

    async def warmed(self):
        """Returns when the card cache has stopped growing."""
        size = None
        while True:
            before, size = size, await self._metric("laneway_card_cache_bytes")
            if size == before:
                return
            await asyncio.sleep(2)

    async def _metric(self, name):
        async with aiohttp.request("GET", f"{self.url}/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        samples = {sample.name: sample.value for family in families for sample in family.samples}
        return int(samples[name])

    async def swept(self):
        """Returns when the work that follows a start is done.

        That is a sweep, the existence check, any bulk work, and the reads that those queue.
        """
        await self._until(_SWEPT, self._launched_at, Policy().history)

    async def caught_up_with(self, edits):
        """Returns when the queue is empty, and fails if any edit was lost."""
        await self._until(_QUIET)
        wanted = {edit.key: (edit.title, edit.state) for edit in edits}
        async with connected(self.database_url) as database:
            rows = await database.fetch(_SHOWN, list(wanted))
        lost = wanted.items() - {(key, (title, state)) for key, title, state in rows}
        assert not lost, f"{len(lost)} edits were lost, such as {min(lost)}"

    async def _until(self, condition, *arguments):
        async with asyncio.timeout(PATIENCE), connected(self.database_url) as database:
            while not await database.fetchval(condition, *arguments):
                assert self._process.process.returncode is None, self._process.log
                await asyncio.sleep(0.1)
