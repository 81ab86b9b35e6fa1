"""A real server under a memory cap, and a probe of its intake and health while it is loaded."""

import asyncio
import http.client
import resource
import threading
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from yarl import URL

from ingest.providers import PLUGINS
from model.items.keys import Provider
from tests.bench.clients import PATIENCE, unlimited_session
from tests.bench.postgres import value
from tests.bench.programs import peak_megabytes
from tests.process import serving
from tests.support import eventually, running

# On the data segment, which also counts what is reserved and never touched. Past it, the server
# gets a `MemoryError`, and the case fails.
CAP_MEGABYTES = 640
PROBE_SECONDS = 0.1


@dataclass
class Probed:
    statuses: Counter = field(default_factory=Counter)
    slowest: float = 0

    @property
    def all_answered(self):
        return set(self.statuses) == {200}

    def __str__(self):
        failed = sum(count for status, count in self.statuses.items() if status != 200)
        return f"{failed} of {self.statuses.total()} probes failed, slowest {self.slowest:.2f} s"


class CappedServer:
    def __init__(self, serving, simulator, database_url, session):
        self._serving = serving
        self.url = serving.url
        self.simulator = simulator
        self.database_url = database_url
        self.session = session
        self.webhook_path = f"/webhooks/{simulator.name}"
        simulator.webhook_url = self.url + self.webhook_path

    @property
    def megabytes(self):
        return peak_megabytes(self._serving.process.pid)

    async def post(self, query):
        """The status, and the response as bytes."""
        async with self.session.post(f"{self.url}/graphql", json={"query": query}) as response:
            return response.status, await response.read()

    async def until(self, condition):
        await eventually(lambda: value(self.database_url, condition), PATIENCE)

    def delivery(self):
        """That of a new issue."""
        self.simulator.create_issue(self.simulator.scope_names[0])
        return self.simulator.outbox.pop()

    @asynccontextmanager
    async def probing(self):
        """A signed delivery and both health checks, again and again, from a thread of their own."""
        probed, done, delivery = Probed(), threading.Event(), self.delivery()
        requests = [
            ("POST", self.webhook_path, delivery.body, delivery.headers),
            ("GET", "/healthz"),
            ("GET", "/readyz"),
        ]

        def probe():
            while True:
                for request in requests:
                    began = time.perf_counter()
                    probed.statuses[self._status_of(request)] += 1
                    probed.slowest = max(probed.slowest, time.perf_counter() - began)
                if done.wait(PROBE_SECONDS):
                    return

        probes = asyncio.create_task(asyncio.to_thread(probe))
        try:
            yield probed
        finally:
            done.set()
            await probes

    def _status_of(self, request):
        connection = http.client.HTTPConnection(URL(self.url).authority, timeout=30)
        try:
            with suppress(OSError):
                connection.request(*request)
                return connection.getresponse().status
        finally:
            connection.close()


@asynccontextmanager
async def capped_server(lab, simulator, bodies=()):
    """A server of its own, with an issue for each body. It must log no traceback."""
    scope = simulator.scope_names[0]
    async with lab.database() as url, running(simulator, [scope]), unlimited_session() as session:
        for body in bodies:
            simulator.create_issue(scope, body=body)
        simulator.outbox.clear()
        flag = PLUGINS[Provider(simulator.name.upper())].scope_flag
        arguments = ("serve", "--database-url", url, flag, scope)
        async with serving(*arguments, env=simulator.environment()) as server:
            cap = CAP_MEGABYTES * 10**6
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
            capped = CappedServer(server, simulator, url, session)
            await capped.until("SELECT bool_and(last_sweep_at IS NOT NULL) FROM scope")
            await capped.until(f"SELECT count(*) = {len(bodies)} FROM card")
            yield capped
            assert server.process.returncode is None, server.log
        assert "Traceback" not in server.log, server.log
