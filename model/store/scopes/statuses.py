"""Reads how connections and their scopes are doing, and how far back their data goes."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from model.items.keys import Provider
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.details import by_owner
from model.store.sync.rate_gates import gate_of
from model.sync import rate_limit
from model.sync.budget import Urgency

sql = Statements(__file__)

Status = dict[str, Any]


async def connections(tx: Transaction) -> list[Status]:
    return [{**row, **_gate(row)} for row in await tx.rows(sql.connections)]


async def scopes(tx: Transaction, ids: Sequence[UUID] | None = None) -> list[Status]:
    """Return each scope's status, with its connection's under `of_connection`."""
    by_id = {each["id"]: each for each in await connections(tx)}
    return [
        _scope(row, by_id[row["connection_id"]]) for row in await tx.rows(sql.scopes, ids, False)
    ]


async def troubled(tx: Transaction) -> list[Row]:
    """Return the enabled scopes that have a problem of their own."""
    return await tx.rows(sql.scopes, None, True)


async def also_mirrored_by(tx: Transaction, ids: Sequence[UUID]) -> list[list[str]]:
    """Return, for each scope, the names of the other connections that mirror it."""
    return [[row["name"] for row in rows] for rows in await by_owner(tx, sql.also_mirrored_by, ids)]


async def mirrored(tx: Transaction) -> list[Row]:
    """Return the provider and name of each enabled scope that its provider has shown."""
    return await tx.rows(sql.mirrored)


async def was_removed(tx: Transaction, repo: str, host: str) -> bool:
    """Say whether a person removed the scope. An empty `host` stands for any."""
    return bool(await tx.value(sql.was_removed, repo, host))


async def search(
    tx: Transaction, provider: Provider | None, connection: str | None, text: str
) -> list[Row]:
    """Return the id and name of each scope whose name holds that text, in the order of names."""
    return await tx.rows(sql.search, provider, connection, text)


async def data_range(
    tx: Transaction,
    since: datetime,
    history_since: datetime,
    without_backlog: Collection[Provider],
    connected: Collection[UUID],
) -> Row:
    """Sum up how far back the scopes go.

    The `connected` connections fetch finished work back to `history_since` without being asked.
    """
    [row] = await tx.rows(
        sql.data_range, since, history_since, list(without_backlog), list(connected)
    )
    return row


def _scope(row: Row, connection: Status) -> Status:
    shared = ("budget", "rate_limited_until", "interval_seconds")
    return {
        **row,
        **{name: connection[name] for name in shared},
        "of_connection": connection,
        "sweeping": row["in_bulk_work"] or (row["is_due"] and connection["sweeping"]),
        "error": row["last_error"] or row["bulk_error"] or row["read_error"],
    }


def _gate(row: Row) -> Status:
    gate, now = gate_of(row), row["now"]

    def waits_until(urgency: Urgency) -> datetime | None:
        wait = rate_limit.seconds_to_wait(gate, now, urgency)
        return now + timedelta(seconds=wait) if wait else None

    budget = gate.budget and {
        "limit": gate.budget.limit,
        "remaining": int(rate_limit.available(gate, now) or 0),
        "resets_at": gate.budget.resets_at,
    }
    return {
        "budget": budget,
        "budget_share": row["sweep_share"] if budget else None,
        "rate_limited_until": waits_until(Urgency.LIVE),
        "sweeps_wait_until": waits_until(Urgency.CHANGES),
        "bulk_waits_until": waits_until(Urgency.BULK),
    }
