"""Small helpers for every test."""

import asyncio
import inspect
import signal
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from unittest import mock

import asyncpg
import psutil
import pytest

from model.store.db.transaction import Transaction

ROOT = Path(__file__).parent.parent


def published(name):
    """Return a file of a provider's own npm package, which `package.json` pins."""
    return ROOT / "node_modules" / name


def shared(name):
    """Return a schema or sample that no package ships, from beside the checkout, or skip."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside this checkout", allow_module_level=True)
    return path


@asynccontextmanager
async def running(simulator, scopes=None):
    """Starts it with these scopes, or else with its three `scope_names`."""
    async with simulator:
        for name in simulator.scope_names if scopes is None else scopes:
            simulator.add_scope(name)
        yield simulator


async def eventually(check, patience=30):
    """Poll until `check`, sync or async, gives something true. A failed assert is false."""
    began = time.monotonic()
    deadline = began + patience
    while True:
        try:
            result = check()
            if inspect.isawaitable(result):
                result = await result
            assert result, f"still {result!r}"
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            # A long wait asks less often, since asking takes processor time from what it awaits.
            await asyncio.sleep(min(0.1, 0.02 + (time.monotonic() - began) / 10))
        else:
            return result


async def statements_in(work):
    """How many statements it sends from this task: timers in the background do not count."""
    task, sent = asyncio.current_task(), []

    def counted(send):
        def count(*arguments):
            sent.append(asyncio.current_task())
            return send(*arguments)

        return count

    ways = ("rows", "postpone", "postpone_spare")
    with mock.patch.multiple(Transaction, **{x: counted(getattr(Transaction, x)) for x in ways}):
        await work
    assert task in sent
    return sent.count(task)


def with_database(url, name):
    """The same server, another database."""
    scheme, _, rest = url.partition("://")
    place, mark, query = rest.partition("?")
    return f"{scheme}://{place.partition('/')[0]}/{name}{mark}{query}"


@asynccontextmanager
async def database_down(cluster_url, name):
    """One database of the cluster drops its connections, and takes no new ones."""
    outside = await asyncpg.connect(cluster_url)
    try:
        await outside.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        await outside.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", name
        )
        yield
    finally:
        await outside.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        await outside.close()


@asynccontextmanager
async def frozen(cluster_url):
    """Every process of the cluster is stopped. Its sockets stay open, and nothing answers."""
    outside = await asyncpg.connect(cluster_url)
    postmaster = psutil.Process(outside.get_server_pid()).parent()
    await outside.close()
    postmaster.suspend()
    stopped = [postmaster, *postmaster.children()]
    try:
        _signal(stopped, signal.SIGSTOP)
        yield
    finally:
        _signal(stopped, signal.SIGCONT)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
