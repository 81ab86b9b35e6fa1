"""Says which providers are connected, and what the others still need."""

from typing import Any

import strawberry

from api.context import Context, Info
from ingest.plugin import Plugin
from model.access.roles import Role
from model.items.keys import Provider
from model.program import PROGRAM


@strawberry.type
class ConnectionSetup:
    name: str
    host: str
    webhook_path: str
    sweep_only: bool


@strawberry.type
class ProviderSetup:
    provider: Provider
    title: str
    connected: bool
    missing: str | None = strawberry.field(description="What to set, where it is not connected.")
    scope_flag: str
    scope_noun: str
    scope_example: str
    connections: list[ConnectionSetup]
    webhook_events: list[str]


@strawberry.type
class Setup:
    demo: bool
    version: str
    program: str = strawberry.field(description="What runs its commands: `laneway` or `./run`.")
    role: Role
    public_url: str | None = strawberry.field(description="Webhook paths follow it, if it is set.")
    signed_in: bool = strawberry.field(
        description="Whether this request came with a token or a session."
    )
    providers: list[ProviderSetup]


def _provider(context: Context, plugin: Plugin[Any]) -> ProviderSetup:
    connections = [
        ConnectionSetup(
            name=connector.connection.name,
            host=connector.connection.host,
            webhook_path=connector.connection.webhook_path,
            sweep_only=not connector.connection.has_webhook_secret,
        )
        for connector in context.connectors
        if connector.plugin is plugin
    ]
    return ProviderSetup(
        provider=plugin.provider,
        title=plugin.title,
        connected=bool(connections),
        missing=None if connections else plugin.settings_type().missing,
        scope_flag=plugin.scope_flag,
        scope_noun=plugin.scope_noun,
        scope_example=plugin.scope_example,
        connections=connections,
        webhook_events=list(plugin.webhook_events),
    )


@strawberry.type
class Query:
    @strawberry.field
    def setup(self, info: Info) -> Setup:
        context = info.context
        return Setup(
            demo=context.dependencies.demo,
            version=context.dependencies.version,
            program=PROGRAM,
            role=context.grant.role,
            public_url=context.dependencies.public_url,
            signed_in=context.grant.digest is not None,
            providers=[_provider(context, each) for each in context.dependencies.plugins.values()],
        )
