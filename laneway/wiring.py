"""Puts the real parts together."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, partial
from typing import Any
from uuid import UUID

import aiohttp
import structlog
from aiohttp import web

from api.auth.oidc_settings import OidcSettings, SignIn
from api.dependencies import Dependencies
from ingest.connector import Connector
from ingest.context import ConnectionContext
from ingest.notifications.destination import Destination
from ingest.notifications.notifier import Notifier
from ingest.plugin import ConnectionSettings, Plugin
from ingest.policy import Policy
from ingest.providers import PLUGINS
from ingest.supervise import supervise
from ingest.sweeps.scope_requests import ScopeRequests
from ingest.transport.http import provider_session
from ingest.worker import ConnectionWorker
from laneway import version
from laneway.migrate import migrate
from model.agents.agent import AgentPolicy
from model.errors import Refused
from model.items.keys import ScopeName
from model.items.references import ItemUrls
from model.program import PROGRAM
from model.services.access import register_connection
from model.services.board import upkeep
from model.services.mirror import Mirror
from model.services.notifications.collector import Collector
from model.services.sign_ins import apply_admission
from model.store.access import history, sessions, tenants
from model.store.db import clock
from model.store.db.database import Database, Store
from model.store.items import search_index
from model.store.sync import receivers, retention

log = structlog.get_logger()

UPKEEP_SECONDS = 30
CLOCK_SECONDS = 2
# The first sweeps wait this long for the teams, which spares attributing each item twice.
TEAMS_FIRST_SECONDS = 2


@dataclass(frozen=True)
class ConnectionConfig:
    """`scopes` are names, as `plugin.parse_scope` gives them for the typed `entries`."""

    plugin: Plugin[Any]
    settings: ConnectionSettings
    name: str = "default"
    tenant: str = tenants.BOOTSTRAP
    scopes: Sequence[str] = ()
    entries: Sequence[str] = ()
    # These are its tenant's own agents. Those of the `Policy` are the default tenant's alone.
    agents: AgentPolicy | None = None


@dataclass(frozen=True)
class Laneway:
    """`store` is the default tenant's. Each connection has a context, a connector and a worker."""

    database: Database
    store: Store
    contexts: Sequence[ConnectionContext]
    history: timedelta
    # A tenant that has a destination has a notifier.
    notifiers: Mapping[UUID, Notifier]

    @cached_property
    def connectors(self) -> list[Connector]:
        return list(map(Connector, self.contexts))

    @cached_property
    def workers(self) -> list[ConnectionWorker]:
        return list(map(ConnectionWorker, self.contexts))

    def application(
        self,
        *,
        demo: bool = False,
        public_url: str | None = None,
        serve_api: bool = True,
        sign_in: SignIn | None = None,
    ) -> web.Application:
        # Building the schema takes a while, and most commands serve nothing.
        from api.app import create_app

        return create_app(
            Dependencies(
                database=self.database,
                store=self.store,
                connectors=self.connectors,
                plugins=PLUGINS,
                version=version.running(),
                history=self.history,
                destinations={id: each.types for id, each in self.notifiers.items()},
                demo=demo,
                public_url=public_url,
                sign_in=sign_in,
            ),
            serve_api=serve_api,
        )

    async def set_up_sign_in(self, settings: OidcSettings) -> SignIn:
        """Store who is admitted, which closes every process to strangers, or raise `Refused`."""
        if not (id := (await tenants.by_name(self.database)).get(settings.tenant)):
            raise Refused(why_no_tenant(settings))
        others = [each for each in await self.stores() if each.tenant_id != id]
        await apply_admission(replace(self.store, tenant_id=id), settings.admission, others)
        return SignIn(settings, id)

    async def ingest(self) -> None:
        """Run every feed and timer until cancelled."""
        resolved = asyncio.Event()
        async with asyncio.TaskGroup() as loops:
            loops.create_task(supervise("clock", self.check_clock, CLOCK_SECONDS))
            for worker, connector in zip(self.workers, self.connectors, strict=True):
                loops.create_task(worker.run(resolved))
                loops.create_task(supervise("teams", connector.teams.run))
            for notifier in self.notifiers.values():
                loops.create_task(notifier.run())
            await supervise("upkeep", partial(self._recompute_then_upkeep, resolved))

    async def receive(self, joined: asyncio.Event) -> None:
        """Until cancelled, do what goes with serving HTTP, in any role. Call it once listening.

        `joined` is set once a gap before this process's start is on record.
        """
        on_gap = {
            context.connection.id: context.mirror.sweeps.record_gap
            for context in self.contexts
            if context.settings.webhook_secret
        }
        async with asyncio.TaskGroup() as loops:
            for connector in self.connectors:
                loops.create_task(supervise("pings", connector.pinger.run))
                loops.create_task(supervise("refusals", connector.intake.record_losses))
            for context in self.contexts:
                loops.create_task(supervise("arrivals", context.mirror.inbox.record_skipped))
            await supervise(
                "receiver", partial(receivers.receive, self.database.url, on_gap, joined)
            )

    async def stores(self) -> list[Store]:
        ids = (await tenants.by_name(self.database)).values()
        return [replace(self.store, tenant_id=id) for id in ids]

    async def recompute_at_startup(self) -> None:
        for store in await self.stores():
            await upkeep.recompute_at_startup(store)

    async def check_clock(self) -> None:
        steps = [await clock.correct_step_back(store) for store in await self.stores()]
        if step := max(filter(None, steps), default=None):
            log.warning(f"the database's clock went back {step.total_seconds():,.0f} s")

    async def upkeep(self) -> None:
        for store in await self.stores():
            await upkeep.age_out(store)
            await upkeep.finish_interrupted(store)
            await retention.prune(store)
            await history.prune(store)
            await sessions.prune(store)
        await search_index.merge(self.store)

    async def _recompute_then_upkeep(self, resolved: asyncio.Event) -> None:
        if not resolved.is_set():
            imports = (each.teams.first_try(TEAMS_FIRST_SECONDS) for each in self.connectors)
            await asyncio.gather(self.recompute_at_startup(), *imports)
            resolved.set()
        await supervise("upkeep", self.upkeep, UPKEEP_SECONDS)


@asynccontextmanager
async def assemble(
    database_url: str,
    connections: Sequence[ConnectionConfig],
    policy: Policy,
    destinations: Sequence[Destination] = (),
) -> AsyncIterator[Laneway]:
    """Migrate the database and register the connections and their scopes, or raise `Refused`."""
    await migrate(database_url)
    async with (
        Database.open(database_url) as database,
        provider_session() as session,
    ):
        yield await connect(database, session, connections, policy, destinations)


async def connect(
    database: Database,
    session: aiohttp.ClientSession,
    connections: Sequence[ConnectionConfig],
    policy: Policy,
    destinations: Sequence[Destination] = (),
) -> Laneway:
    await tenants.create(database, tenants.BOOTSTRAP)
    tenant_ids = await tenants.by_name(database)
    hosts = {config.settings.item_host for config in connections}
    urls = item_urls(config.settings for config in connections)
    policy = replace(policy, trusted_hosts=policy.trusted_hosts | hosts, urls=urls)
    store = Store(database, tenant_ids[tenants.BOOTSTRAP], policy.done_for, urls)

    def store_of(tenant: str, named_by: str) -> Store:
        if tenant not in tenant_ids:
            raise Refused(
                f"{named_by} names the tenant {tenant!r}, which does not exist; run: {PROGRAM}"
                f" tenant create {tenant}"
            )
        return replace(store, tenant_id=tenant_ids[tenant])

    def policy_of(tenant: str) -> Policy:
        usual = policy.agents if tenant == tenants.BOOTSTRAP else AgentPolicy()
        own = (each.agents for each in connections if each.tenant == tenant and each.agents)
        return replace(policy, agents=next(own, usual))

    contexts = []
    for config in connections:
        tenant_store = store_of(config.tenant, f"the connection {config.name!r}")
        contexts.append(await _register(tenant_store, config, policy_of(config.tenant), session))
    notifiers = {}
    for tenant in dict.fromkeys(each.tenant for each in destinations):
        own = [each for each in destinations if each.tenant == tenant]
        tenant_store = store_of(tenant, f"the destination {own[0].name!r}")
        notifiers[tenant_store.tenant_id] = _notifier(tenant_store, own, policy_of(tenant))
    return Laneway(database, store, contexts, policy.history, notifiers)


def _notifier(store: Store, destinations: Sequence[Destination], policy: Policy) -> Notifier:
    names = [each.name for each in destinations]
    timing = policy.notify_quiet, policy.notify_failing_after
    return Notifier(Collector(store, names, policy.agents, *timing), destinations, policy)


def why_no_tenant(settings: OidcSettings) -> str:
    return (
        f"oidc_tenant names the tenant {settings.tenant!r}, which does not exist; run: {PROGRAM}"
        f" tenant create {settings.tenant}"
    )


def item_urls(settings: Iterable[ConnectionSettings] = ()) -> ItemUrls:
    """Use every provider's URL shapes, connected or not: a link may wait for its provider."""
    shapes = (shape for plugin in PLUGINS.values() for shape in plugin.url_shapes)
    return ItemUrls(shapes, ((each.item_host, each.item_root) for each in settings))


async def _register(
    store: Store, config: ConnectionConfig, policy: Policy, session: aiohttp.ClientSession
) -> ConnectionContext:
    settings = config.settings
    connection = await register_connection(
        store,
        config.plugin.provider,
        config.name,
        settings.item_host,
        bool(settings.webhook_secret),
    )
    context = ConnectionContext(config.plugin, settings, policy, Mirror(store, connection), session)
    await asyncio.gather(*map(ScopeRequests(context).check_workspace, config.entries))
    renamed = await context.mirror.scopes.insert_missing(
        [ScopeName(repo) for repo in config.scopes]
    )
    for former, current in renamed.items():
        log.warning(f"{former} is a former name of {current}; update the list of scopes")
    for repo in await context.mirror.scopes.removed_among(config.scopes):
        log.warning(f"{repo} was removed, and stays so; add it on the settings page to mirror it")
    return context
