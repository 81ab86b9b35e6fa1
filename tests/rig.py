"""Simulators, workers and the application together in one process, on a real database."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import timedelta

import aiohttp
import asyncpg
from aiohttp import web

from ingest.one_pass import OnePass
from ingest.policy import Policy
from ingest.providers import PLUGINS
from laneway.wiring import ConnectionConfig, connect
from model.items.keys import Provider
from tests.support import running

QUICK = Policy(
    between_scopes=timedelta(),
    key_rest=timedelta(milliseconds=10),
    backoff=timedelta(milliseconds=10),
    lease=timedelta(seconds=20),
    sweep_interval=timedelta(hours=1),
    history=Policy().cold_start,
)


def settings_of(simulator, **overrides):
    plugin = PLUGINS[Provider(simulator.name.upper())]
    fields = {
        name.removeprefix("LANEWAY_").removeprefix(f"{plugin.provider}_").lower(): value
        for name, value in simulator.environment().items()
    }
    return plugin, plugin.settings_type(**fields | overrides)


class Rig:
    """Nothing runs by itself until `start`: `sync` and `deliver` return when their work is done."""

    def __init__(self, laneway, simulators, database_url, url, session, application):
        self.application = application
        self.laneway = laneway
        self.database = laneway.database
        self.store = laneway.store
        self.database_url = database_url
        self.simulators = simulators
        self.simulator = simulators[0] if simulators else None
        self.workers = laneway.workers
        self.worker = laneway.workers[0] if simulators else None
        self.connectors = laneway.connectors
        self.connector = laneway.connectors[0] if simulators else None
        self.url = url
        self.session = session
        self._ingest = None

    def start(self):
        """Run the feeds in the background, as a server does."""

        async def serve():
            async with asyncio.TaskGroup() as loops:
                loops.create_task(self.laneway.receive(joined := asyncio.Event()))
                await joined.wait()
                loops.create_task(self.laneway.ingest())

        self._ingest = asyncio.create_task(serve())

    async def stop(self):
        if self._ingest:
            self._ingest.cancel()
            await asyncio.wait([self._ingest])
            self._ingest = None

    async def sync(self, *, full=False):
        """Drop unsent deliveries, sweep every scope and return the errors by scope."""
        errors = {}
        for simulator, worker in zip(self.simulators, self.workers, strict=True):
            simulator.outbox.clear()
            outcomes = await OnePass(worker).sync(full=full)
            errors |= {outcome.repo: outcome.error for outcome in outcomes if outcome.error}
        await self.drain()
        return errors

    async def do_due_work(self):
        """What a running server would do now, with nothing asked of it."""
        for worker in self.workers:
            while await worker.scheduler.sweep() or await worker.bulk.take_turn():
                await self.drain()
            assert await worker.existence.check()
        await self.drain()

    async def deliver(self):
        """Send every waiting delivery, read what they queue and return their statuses."""
        statuses = [status for each in self.simulators for status in await each.deliver()]
        await self.drain()
        return statuses

    async def drain(self):
        while any([await worker.context.mirror.queue.untried() for worker in self.workers]):
            for worker in self.workers:
                await worker.queue_worker.until_quiet()

    async def post(self, query, **variables):
        """The whole GraphQL response."""
        payload = {"query": query, "variables": variables}
        async with self.session.post(f"{self.url}/graphql", json=payload) as response:
            return await response.json()

    async def query(self, query, **variables):
        response = await self.post(query, **variables)
        assert not response.get("errors"), response["errors"]
        return response["data"]

    async def issue(self, ref, fields="id key title state"):
        query = f"query($ref: String!) {{ issue(ref: $ref) {{ {fields} }} }}"
        return (await self.query(query, ref=ref))["issue"]

    async def pull(self, ref, fields="id key title lane"):
        query = f"query($ref: String!) {{ pullRequest(ref: $ref) {{ {fields} }} }}"
        return (await self.query(query, ref=ref))["pullRequest"]

    async def sql(self, statement, *arguments):
        """As the database's own user, who sees every tenant."""
        connection = await asyncpg.connect(self.database_url)
        try:
            return await connection.fetch(statement, *arguments)
        finally:
            await connection.close()

    async def board(self):
        """The state of every card that is not archived, by key."""
        rows = await self.sql(
            "SELECT key, state FROM card JOIN item ON id = item_id WHERE state <> 'ARCHIVED'"
        )
        assert len(rows) == len(dict(rows)), "a card is doubled"
        return dict(rows)

    async def queued(self):
        """The keys that wait for a read; a provider id where the key is not known."""
        rows = await self.sql("SELECT coalesce(key, token) FROM pending_read WHERE waiting")
        return sorted(row[0] for row in rows)


@asynccontextmanager
async def open_rig(
    database,
    database_url,
    simulators,
    *,
    scopes=None,
    accounts=None,
    tenant="default",
    destinations=(),
    **policy,
):
    """Starts the simulators that are not running, each with its three `scope_names`.

    The first two are enabled, unless `scopes` says otherwise: `{"linear": ["RIG"]}`. `accounts`
    overrides settings alike: `{"linear": {"webhook_secret": None}}`. Other keywords are `Policy`'s.
    """
    async with AsyncExitStack() as stack:
        configs = []
        for simulator in simulators:
            if not simulator.url:
                await stack.enter_async_context(running(simulator))
                simulator.outbox.clear()
            plugin, account = settings_of(simulator, **(accounts or {}).get(simulator.name, {}))
            enabled = (scopes or {}).get(simulator.name, simulator.scope_names[:2])
            configs.append(ConnectionConfig(plugin, account, tenant=tenant, scopes=enabled))
        session = await stack.enter_async_context(aiohttp.ClientSession())
        laneway = await connect(database, session, configs, replace(QUICK, **policy), destinations)
        application = laneway.application()
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        for simulator in simulators:
            simulator.webhook_url = f"{url}/webhooks/{simulator.name}"
        rig = Rig(laneway, simulators, database_url, url, session, application)
        stack.push_async_callback(rig.stop)
        yield rig
