"""These routes answer an orchestrator's probes and a monitor's scrapes."""

from collections.abc import Container, Iterator
from datetime import UTC, datetime
from typing import Any

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    generate_latest,
)

from api.routes.app_state import ACCESS, DEPENDENCIES, EXECUTOR
from model.store.db.transaction import Row
from model.store.notifications import rules
from model.store.scopes import statuses
from model.store.sync import runs

routes = web.RouteTableDef()


@routes.get("/healthz")
async def alive(_: web.Request) -> web.Response:
    return web.Response(text="alive")


@routes.get("/readyz")
async def ready(request: web.Request) -> web.Response:
    if problem := await request.app[DEPENDENCIES].database.health.problem():
        raise web.HTTPServiceUnavailable(text=problem)
    return web.Response(text="ready")


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    """Serve the tenant's gauges. The process's counters span tenants: only the first gets them."""
    dependencies = request.app[DEPENDENCIES]
    grant = await request.app[ACCESS].require_grant(request)
    async with dependencies.store_of(grant.tenant_id).snapshot() as tx:
        queues, scopes = await runs.queue_depth(tx), await statuses.scopes(tx)
        notifying = await rules.health(tx)
    destinations = dependencies.destinations_of(grant.tenant_id)
    registry, gauges = CollectorRegistry(), {}
    for name, labels, value in (*_samples(queues, scopes), *_of_rules(notifying, destinations)):
        if name not in gauges:
            gauges[name] = Gauge(f"laneway_{name}", _HELP[name], list(labels), registry=registry)
        gauges[name].labels(**labels).set(value)
    subscribers = Gauge("laneway_subscribers", "Subscriptions in this process", registry=registry)
    subscribers.set(request.app[EXECUTOR].log_followers.subscribers(grant.tenant_id))
    process = b""
    if grant.tenant_id == dependencies.store.tenant_id:
        statements = Counter("laneway_statements", "SQL statements sent", registry=registry)
        statements.inc(dependencies.database.statements)
        cached = Gauge("laneway_card_cache_bytes", "Size of the card cache", registry=registry)
        cached.set(request.app[EXECUTOR].card_cache.bytes)
        process = generate_latest()
    body = generate_latest(registry) + process
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


_HELP = {
    "queue_depth": "Keys that wait for a read",
    "queue_age_seconds": "How long the oldest key has waited",
    "sweep_age_seconds": "Time since a scope's last good sweep, or since it was added",
    "scope_failing": "1 while a scope has an error",
    "budget_left": "What is left of a credential's rate limit",
    "notification_failing": "1 while a rule's last notification is not known to have arrived",
}


def _of_rules(
    notifying: list[Row], destinations: Container[str]
) -> Iterator[tuple[str, dict[str, str], float]]:
    for name, destination, failing in notifying:
        labels = {"rule": name, "destination": destination}
        yield "notification_failing", labels, failing or destination not in destinations


def _samples(
    queues: list[Row], scopes: list[dict[str, Any]]
) -> Iterator[tuple[str, dict[str, str], float]]:
    for queue in queues:
        labels = {"provider": queue["provider"], "connection": queue["connection"]}
        yield "queue_depth", labels, queue["keys"]
        yield "queue_age_seconds", labels, queue["oldest_seconds"]
    for scope in filter(lambda scope: scope["enabled"], scopes):
        labels = {"provider": scope["provider"], "connection": scope["connection"]}
        age = datetime.now(UTC) - (scope["last_sweep_at"] or scope["created_at"])
        yield "sweep_age_seconds", labels | {"scope": scope["repo"]}, age.total_seconds()
        yield "scope_failing", labels | {"scope": scope["repo"]}, bool(scope["error"])
        if scope["budget"]:
            yield "budget_left", labels, scope["budget"]["remaining"]
