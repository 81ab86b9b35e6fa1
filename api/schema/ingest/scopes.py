"""Lists and enables scopes, and takes requests to read them again."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.fields import ROLE, as_type, batched, by_id, page_size, value_of
from api.schema.ingest import problems
from api.schema.ingest.problems import Problem
from api.schema.pagination import PageInfo
from ingest.connector import Connector
from model.access.roles import Role
from model.errors import Refused
from model.items.keys import Provider
from model.services.scopes.connection_scopes import disable_unconnected
from model.store.db.transaction import Transaction
from model.store.scopes import statuses
from model.store.scopes.names import scope_names


@strawberry.type
class Budget:
    limit: int
    remaining: int
    resets_at: datetime | None


@strawberry.type(description="A subscribed Linear team, Jira project or repository.")
class Scope:
    id: strawberry.ID
    provider: Provider
    connection: str
    host: str
    repo: str
    enabled: bool
    also_mirrored_by: list[str] = batched(
        by_id(statuses.also_mirrored_by),
        "The other connections on which it is enabled; for `owner/*`, any scope under it.",
    )
    archived: bool = strawberry.field(
        description="Whether it is disabled only because its provider has archived it."
    )
    items: int = strawberry.field(description="Those that are not archived.")
    archived_items: int = strawberry.field(description="All of a disabled scope's are among them.")
    found: bool = strawberry.field(
        description="Whether its provider has shown it; for `owner/*`, any scope under it."
    )
    watermark: datetime | None
    last_sweep_at: datetime | None = strawberry.field(description="When a sweep last ended well.")
    last_audit_at: datetime | None
    last_delivery_at: datetime | None
    last_error: str | None = strawberry.field(
        description="Null after a good sweep, unless its bulk work or its reads are failing."
    )
    next_sweep_at: datetime | None
    interval_seconds: float | None = strawberry.field(description="As the budget stretches it.")
    sweeping: bool
    sweep_only: bool
    missing: bool
    pending: int = strawberry.field(description="Webhook keys that wait for a read.")
    rate_limited_until: datetime | None
    budget: Budget | None
    problems: list[Problem]


@strawberry.type(description="In the order of their names.")
class ScopeConnection:
    nodes: list[Scope]
    page_info: PageInfo
    total_count: int


def _problems(scope: statuses.Status, title: str, connector: Connector | None) -> list[Problem]:
    if not scope["enabled"]:
        return list(problems.of_purge(scope))
    if not connector:
        return [problems.not_connected(title)]
    connection = scope["of_connection"]
    own = problems.of_scope(scope, title, connection["trouble"])
    shared = problems.of_connection(connection, title, connector.secret_variable)
    return sorted([*own, *shared], key=problems.severity_rank)


async def _scopes(context: Context, ids: Sequence[UUID] | None = None) -> list[Scope]:
    connectors = {connector.connection.id: connector for connector in context.connectors}
    found = await context.read(statuses.scopes, ids)
    for scope in found:
        title = context.dependencies.plugins[scope["provider"]].title
        scope["problems"] = _problems(scope, title, connectors.get(scope["connection_id"]))
        scope["last_error"] = scope["error"]
    return as_type(found)


def _search_text(context: Context, provider: Provider | None, search: str) -> str:
    """Return the text to search for. A pasted URL stands for the name of its scope."""
    for connector in context.connectors:
        if provider in (None, connector.plugin.provider) and "://" in search:
            with suppress(Refused):
                return connector.scopes.name_in(search).removesuffix("*")
    return search.strip()


def _names_in(context: Context, typed: str) -> list[str]:
    """Return the text, and the name that each connection reads in it if it is an address."""
    names = [typed]
    for connector in context.connectors if "/" in typed else ():
        with suppress(Refused):
            names.append(connector.scopes.name_in(typed))
    return names


async def _ids_called(tx: Transaction, names: Sequence[str]) -> list[UUID]:
    repos = (await scope_names(tx)).meant_by(names)
    every = await statuses.search(tx, None, None, "")
    return [scope["id"] for scope in every if scope["repo"].lower() in repos]


async def _connector(
    context: Context, provider: Provider, repo: str, host: str | None, name: str | None
) -> Connector:
    plugin = context.dependencies.plugins[provider]
    connectors = [connector for connector in context.connectors if connector.plugin is plugin]
    if not connectors:
        raise Refused(f"{plugin.title} is not connected; set {plugin.settings_type().missing}")
    chosen = [
        connector
        for connector in connectors
        if (host or "").strip().lower() in ("", connector.connection.host)
        and name in (None, connector.connection.name)
    ]
    if len(chosen) > 1:
        chosen = [connector for connector in chosen if await connector.scopes.has(repo)]
    if len(chosen) != 1:
        known = ", ".join(
            f"{each.connection.name} at {each.connection.host}" for each in connectors
        )
        raise Refused(f"give the `host` or `connection` of one {plugin.title} connection: {known}")
    return chosen[0]


@strawberry.type
class Query:
    @strawberry.field
    async def scopes(self, info: Info) -> list[Scope]:
        return await _scopes(info.context)

    @strawberry.field(
        description="The scopes that a name, a former name, an `owner/*` or a URL stands for."
    )
    async def scopes_called(self, info: Info, name: str) -> list[Scope]:
        ids = await info.context.read(_ids_called, _names_in(info.context, name))
        return await _scopes(info.context, ids)

    @strawberry.field(description="A page of the scopes whose name holds `search`, in any case.")
    async def search_scopes(
        self,
        info: Info,
        provider: Provider | None = None,
        connection: str | None = None,
        search: str = "",
        first: int = 50,
        after: str | None = None,
    ) -> ScopeConnection:
        size, wanted = page_size(first, info), _search_text(info.context, provider, search)
        found = await info.context.read(statuses.search, provider, connection, wanted)
        by_cursor = {f"{row['repo']} {row['id']}": row["id"] for row in found}
        rest = [cursor for cursor in by_cursor if cursor > (after or "")]
        page = rest[:size]
        rows = await _scopes(info.context, [by_cursor[cursor] for cursor in page])
        return ScopeConnection(
            nodes=sorted(rows, key=lambda row: f"{value_of(row, 'repo')} {value_of(row, 'id')}"),
            page_info=PageInfo(
                has_next_page=len(rest) > size, end_cursor=page[-1] if page else None
            ),
            total_count=len(found),
        )


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Adds the scope if need be. `repo` may be a pasted URL. Of several connections,"
        " the one that has the scope is meant, unless `host` or `connection` names another."
    )
    async def set_scope(
        self,
        info: Info,
        provider: Provider,
        repo: str,
        enabled: bool,
        host: str | None = None,
        connection: str | None = None,
    ) -> Scope:
        context, name = info.context, (connection or "").strip().lower() or None
        names = [
            each.connection.name for each in context.connectors if each.plugin.provider is provider
        ]
        if enabled or (name in names if name else names):
            id = await (await _connector(context, provider, repo, host, name)).scopes.set_enabled(
                repo, enabled
            )
        else:
            id = await disable_unconnected(context.store, provider, repo, name)
        return (await _scopes(context, [id]))[0]

    @strawberry.mutation(
        description="Sweeps now, ends any backoff, and returns at once. `full` adds the audit."
    )
    async def sweep(
        self,
        info: Info,
        provider: Provider | None = None,
        repo: str | None = None,
        full: bool = False,
    ) -> list[Scope]:
        connectors = [
            each for each in info.context.connectors if provider in (None, each.plugin.provider)
        ]
        ids = [id for connector in connectors for id in await connector.scopes.sweep(repo, full)]
        if repo is not None and not ids:
            raise Refused(f"no enabled scope is called {repo.strip()[:100]!r}")
        return await _scopes(info.context, ids)

    @strawberry.mutation(
        description="Queues a read of one item, mirrored or not.", metadata={ROLE: Role.MEMBER}
    )
    async def resync(self, info: Info, ref: str) -> bool:
        for connector, handle in await refs.readers(info.context, ref):
            await connector.items.resync(handle)
        return True
