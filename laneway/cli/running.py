"""Opens what a command needs, runs its work, and closes it all again."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import uvloop

from ingest.notifications.destination import Destination
from laneway.cluster import private_cluster
from laneway.settings import Settings
from laneway.values import checked_name
from laneway.wiring import ConnectionConfig, Laneway, assemble
from model.errors import Refused
from model.program import PROGRAM
from model.store.access import tenants
from model.store.db.database import Store

T = TypeVar("T")


@contextmanager
def database_of(settings: Settings) -> Iterator[str]:
    """Yield the database's URL, starting the private cluster if none is given."""
    if url := settings.general.database_url:
        yield url.get_secret_value().strip()
    else:
        with private_cluster(settings.general.data_dir) as private:
            yield private


def run(
    settings: Settings,
    work: Callable[[Laneway], Awaitable[T]],
    connections: Sequence[ConnectionConfig] = (),
    destinations: Sequence[Destination] = (),
) -> T:
    async def assembled(url: str) -> T:
        async with assemble(url, connections, settings.general.policy, destinations) as laneway:
            return await work(laneway)

    with database_of(settings) as url:
        return uvloop.run(assembled(url))


def run_in_tenant(settings: Settings, tenant: str, work: Callable[[Store], Awaitable[T]]) -> T:
    name = checked_name(tenant)

    async def in_store(laneway: Laneway) -> T:
        if not (id := (await tenants.by_name(laneway.database)).get(name)):
            raise Refused(f"there is no tenant {name!r}; see: {PROGRAM} tenant list")
        return await work(replace(laneway.store, tenant_id=id))

    return run(settings, in_store)
