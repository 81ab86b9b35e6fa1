"""A company's mirror: filled at once, and then fed with the default settings."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import fields

from ingest.policy import Policy
from laneway.migrate import migrate
from model.store.db.database import Database
from tests.bench.postgres import value
from tests.process import serving
from tests.rig import open_rig

_DEFAULTS = {each.name: getattr(Policy(), each.name) for each in fields(Policy)}
# Alembic keeps its state in globals, so a process migrates one database at a time.
_migrating = asyncio.Lock()


@asynccontextmanager
async def filled(lab, company, scopes):
    """Its database's URL. The simulator has no limit yet, and the feeds take no rests."""
    async with lab.database() as url:
        async with _migrating:
            await migrate(url)
        async with filling_rig(url, company, scopes) as rig:
            assert await rig.sync() == {}
        await company.check_mirror(url)
        await value(url, "ANALYZE")
        yield url


def filling_rig(url, company, scopes):
    return _rig(url, company, scopes, {"history": Policy().history})


def default_rig(url, company, scopes):
    return _rig(url, company, scopes, _DEFAULTS)


def server(url, scope, environment):
    return serving("serve", "--database-url", url, "--forge-repos", scope, env=environment)


@asynccontextmanager
async def _rig(url, company, scopes, policy):
    simulator = company.simulator
    async with (
        Database.open(url) as database,
        open_rig(database, url, [simulator], scopes={simulator.name: scopes}, **policy) as rig,
    ):
        yield rig
