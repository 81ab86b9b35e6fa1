"""One private PostgreSQL for the run, and a clone of a migrated template for each test."""

import asyncio
import gc
import itertools
import os
from contextlib import AsyncExitStack

import aiohttp
import asyncpg
import pytest
import stamina
import structlog
from hypothesis import HealthCheck, settings

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from ingest.policy import Policy
from ingest.transport.http import HttpContext
from ingest.transport.rate_gate import RateGate
from laneway.cluster import private_cluster
from laneway.migrate import migrate
from model.items.keys import Provider
from model.services.access import register_connection
from model.store.access import tenants
from model.store.db.database import Database, Store
from model.store.sync.rate_gates import RateGates
from tests.gitea.organisation import GiteaOrganisation
from tests.gitea.server import running_gitea
from tests.process import data_directory
from tests.support import with_database

pytest.register_assert_rewrite("tests.rig", "tests.model.services.teams.steps")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
stamina.instrumentation.set_on_retry_hooks([])
# The default draws every frame's variables, which takes seconds for one traceback.
structlog.configure(
    processors=[
        structlog.processors.add_log_level,
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback),
    ]
)
_numbers = itertools.count()


def pytest_sessionstart():
    """Collect garbage as seldom as the program does."""
    gc.set_threshold(50_000, 20, 20)


def pytest_collection_modifyitems(items):
    """Start the tests that need a longer time-out first, so that no core idles while they end."""
    items.sort(key=lambda item: not item.get_closest_marker("timeout"))


def pytest_collection_finish():
    """No collection of garbage need look again at what has been imported."""
    gc.freeze()


async def _execute(url, statement):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


@pytest.fixture(scope="session")
def cluster_url():
    with (
        data_directory(in_memory=True) as directory,
        private_cluster(directory, durable=False) as url,
    ):
        yield url


@pytest.fixture(scope="session")
def template(cluster_url):
    async def build():
        await _execute(cluster_url, "CREATE DATABASE migrated")
        await migrate(with_database(cluster_url, "migrated"))

    loop = asyncio.new_event_loop()
    loop.run_until_complete(build())
    loop.close()
    return "migrated"


@pytest.fixture
async def new_database(cluster_url):
    """Makes databases, empty or from a template, and drops them after the test."""
    names = []

    async def create(template="template0"):
        names.append(name := f"test_{os.getpid()}_{next(_numbers)}")
        # Without `fsync`, copying files is cheaper than logging every page.
        clone = f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY"
        await _execute(cluster_url, clone)
        return with_database(cluster_url, name)

    yield create
    for name in names:
        await _execute(cluster_url, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
async def database_url(template, new_database):
    return await new_database(template)


@pytest.fixture
async def database(database_url):
    async with Database.open(database_url) as database:
        yield database


@pytest.fixture
async def store(database):
    await tenants.create(database, tenants.BOOTSTRAP)
    return Store(database, (await tenants.by_name(database))[tenants.BOOTSTRAP])


@pytest.fixture
async def http_context(store):
    connection = await register_connection(store, Provider.LINEAR, "wire", "linear.app", True)
    async with aiohttp.ClientSession() as session:
        gate = RateGate(RateGates(store, connection.id), "the provider", Policy().silence)
        yield HttpContext(session, gate, 0.001)


@pytest.fixture
def linear():
    return LinearSimulator()


@pytest.fixture
def github():
    return GitHubSimulator()


@pytest.fixture
def gitlab():
    return GitLabSimulator()


@pytest.fixture
def jira():
    return JiraSimulator()


@pytest.fixture(scope="session")
def gitea_server():
    with running_gitea() as server:
        yield server


@pytest.fixture
def gitea(gitea_server):
    return GiteaOrganisation(gitea_server)


@pytest.fixture
async def rig_for(database, database_url):
    """`await rig_for(LinearSimulator(), ...)`: see `tests.rig.open_rig`."""
    from tests.rig import open_rig

    async with AsyncExitStack() as stack:

        async def start(*simulators, **options):
            rig = open_rig(database, database_url, simulators, **options)
            return await stack.enter_async_context(rig)

        yield start
