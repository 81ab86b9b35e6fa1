"""What the parts of the benchmark are built from: databases, mirrors, providers and servers."""

import sys
from contextlib import AsyncExitStack, asynccontextmanager, closing
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from model.store.db.database import Database
from tests.bench.contents import REPOS, TEAMS
from tests.bench.dataset import Dataset
from tests.bench.jobs import add_jobs
from tests.bench.multiply import multiply
from tests.bench.postgres import tidy, value
from tests.bench.programs import listening, started
from tests.bench.provider import PreparedLinear
from tests.bench.server import Server
from tests.process import LANEWAY, serving
from tests.rig import open_rig
from tests.support import with_database

_BARE_SERVER = Path(__file__).parent / "peers/bare_server.py"


class Lab(AsyncExitStack):
    """Every mirror is a copy of its own, so that no part sees what another did."""

    def __init__(self, cluster_url, items):
        super().__init__()
        self.cluster_url = cluster_url
        self.items = items
        self.dataset = Dataset(base=items // 10)
        self.templates = {}

    def provider(self, indexes=None):
        """By default it holds the items that every mirror has from the pipeline itself."""
        return PreparedLinear(self.dataset, indexes or range(self.dataset.base))

    @asynccontextmanager
    async def database(self, template="template0"):
        name = f"bench_{uuid4().hex}"
        await value(self.cluster_url, f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield with_database(self.cluster_url, name)
        finally:
            await value(self.cluster_url, f"DROP DATABASE {name} WITH (FORCE)")

    @asynccontextmanager
    async def mirror(self, items):
        """A database with the dataset's first `items`: a tenth of `self.items`, or a multiple."""
        if items > self.items:
            async with self._filled(items) as url:
                yield url
            return
        if items not in self.templates:
            url = await self.enter_async_context(self._filled(items))
            self.templates[items] = await value(url, "SELECT current_database()")
        async with self.database(self.templates[items]) as url:
            # An audit may fall due after an hour, and the provider cannot read a multiplied item.
            await value(url, "UPDATE scope SET last_audit_at = now()")
            await value(url, "CHECKPOINT")
            yield url

    @asynccontextmanager
    async def copy_of(self, name, fill):
        """A copy of the database that `fill` makes once."""
        if name not in self.templates:
            await fill(self, url := await self.enter_async_context(self.database()))
            self.templates[name] = await value(url, "SELECT current_database()")
        async with self.database(self.templates[name]) as url:
            yield url

    def command(self, url, provider, *arguments):
        return started([*LANEWAY, *arguments, *_flags(url)], _environment(provider))

    @asynccontextmanager
    async def server(self, url, provider, role="all", environment=None):
        environment, now = _environment(provider) | (environment or {}), datetime.now(UTC)
        async with serving("serve", "--role", role, *_flags(url), env=environment) as process:
            with closing((server := Server(process, url, now)).client):
                yield server

    @asynccontextmanager
    async def serving(self, items, indexes=None):
        """A provider, and a server that is at rest."""
        async with (
            self.mirror(items) as url,
            self.provider(indexes) as provider,
            self.server(url, provider) as server,
        ):
            await server.swept()
            yield provider, server

    def prepared_rig(self, url, provider):
        return self._rig(url, {provider: TEAMS, provider.forge: REPOS})

    def rig(self, url, simulator, scopes):
        return self._rig(url, {simulator: scopes})

    @asynccontextmanager
    async def _rig(self, url, scopes):
        """Laneway in this process, for what is counted and not timed."""
        by_name = {simulator.name: names for simulator, names in scopes.items()}
        async with (
            Database.open(url) as database,
            open_rig(database, url, list(scopes), scopes=by_name) as rig,
        ):
            yield rig

    @asynccontextmanager
    async def bare_server(self):
        """Its URL and its database's."""
        async with (
            self.database() as url,
            listening([sys.executable, "-P", _BARE_SERVER, url]) as address,
        ):
            yield address, url

    @asynccontextmanager
    async def _filled(self, items):
        base = self.dataset.base
        if items > base:
            async with self.mirror(base) as url:
                await multiply(url, base, items // base)
                yield url
            return
        async with self.database() as url:
            async with self.provider() as provider, self.command(url, provider, "sync") as sync:
                await sync.finish()
            await add_jobs(url, self.dataset.issues(range(base)))
            await tidy(url)
            yield url


def _environment(provider):
    return provider.environment() | provider.forge.environment()


def _flags(url):
    scopes = "--forge-linear-teams", ",".join(TEAMS), "--forge-repos", ",".join(REPOS)
    return "--database-url", url, *scopes
