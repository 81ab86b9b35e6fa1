"""Sums up each connection in a few fields, however many scopes it has."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from api.context import Info
from api.schema.fields import as_type
from api.schema.ingest import problems
from api.schema.ingest.problems import Problem, Severity
from api.schema.ingest.scopes import Budget
from ingest.connector import Connector
from model.items.keys import Provider
from model.store.db.transaction import Row
from model.store.scopes import statuses
from model.store.scopes.statuses import Status

MOST_PROBLEMS = 100
MOST_NAMED = 3


@strawberry.type(description="A problem, once, with the scopes that have it.")
class SharedProblem(Problem):
    scope_count: int = 0
    scopes: list[str] = strawberry.field(
        default_factory=list,
        description=f"The first {MOST_NAMED}. Empty for a problem of the whole connection.",
    )


@strawberry.type(description="One credential at one host, and how its scopes are doing.")
class ConnectionStatus:
    provider: Provider
    name: str
    host: str
    scopes: int
    enabled_scopes: int
    starting_scopes: int = strawberry.field(description="Those whose cold start has not ended.")
    failing: bool = strawberry.field(
        description="Whether its provider refuses the credential, is down, or fails every scope."
    )
    sweeping: bool
    sweep_only: bool
    last_sweep_at: datetime | None = strawberry.field(description="The oldest of its scopes'.")
    next_sweep_at: datetime | None
    last_delivery_at: datetime | None
    interval_seconds: float | None = strawberry.field(description="As the budget stretches it.")
    budget_share: float | None = strawberry.field(
        description="What sweeps take of the budget, from 0 to 1. Null where that is not known."
    )
    budget: Budget | None
    rate_limited_until: datetime | None
    pending: int = strawberry.field(description="Webhook keys that wait for a read.")
    problems: list[SharedProblem] = strawberry.field(
        description=f"Gravest first. Past {MOST_PROBLEMS}, one more says how many are left out."
    )


def _shared(problem: Problem, count: int, names: Sequence[str] = ()) -> SharedProblem:
    return SharedProblem(**vars(problem), scope_count=count, scopes=list(names[:MOST_NAMED]))


def _is_failing(status: Status) -> bool:
    all_fail = 0 < status["failing_scopes"] == status["enabled_scopes"]
    return bool(status["trouble"] or status["scopes_in_outage"] or all_fail)


def _problems(status: Status, troubled: Sequence[Row], connector: Connector) -> list[SharedProblem]:
    title = connector.plugin.title
    of_connection = problems.of_connection(status, title, connector.secret_variable)
    found = [_shared(problem, status["enabled_scopes"]) for problem in of_connection]
    by_text: dict[str, tuple[Problem, list[str]]] = {}
    for scope in troubled:
        if scope["connection_id"] == status["id"]:
            for problem in problems.of_scope(dict(scope), title, status["trouble"]):
                by_text.setdefault(problem.text, (problem, []))[1].append(scope["repo"])
    found += [_shared(problem, len(names), names) for problem, names in by_text.values()]
    found.sort(key=problems.severity_rank)
    if (left_out := len(found) - MOST_PROBLEMS) > 0:
        text = f"More problems: {left_out}. Settings shows each with its scope."
        found[MOST_PROBLEMS:] = [SharedProblem(severity=Severity.INFO, text=text)]
    return found


@strawberry.type
class Query:
    @strawberry.field(
        description="While this is asked for, a provider that has been quiet is pinged."
    )
    async def connections(self, info: Info) -> list[ConnectionStatus]:
        context = info.context
        connectors = {connector.connection.id: connector for connector in context.connectors}
        troubled, found = await context.read(statuses.troubled), []
        for status in await context.read(statuses.connections):
            title, connector = (
                context.dependencies.plugins[status["provider"]].title,
                connectors.get(status["id"]),
            )
            if not status["enabled_scopes"]:
                listed = []
            elif connector:
                connector.pinger.watch()
                listed = _problems(status, troubled, connector)
            else:
                listed = [_shared(problems.not_connected(title), status["enabled_scopes"])]
            if connector or status["scopes"]:
                found.append(status | {"problems": listed, "failing": _is_failing(status)})
        return as_type(found)
