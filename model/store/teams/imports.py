"""Stores what one connection's provider shows of its teams."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any
from uuid import UUID, uuid4

from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.teams import origins
from model.store.teams.recompute import revising
from model.sync.read import ReadStart
from model.sync.scope import Connection
from model.teams.catalog import Catalog, LastImport
from model.teams.drift import LIST_FIELDS, fields_of

sql = Statements(__file__)


class TeamImports:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._connection = connection

    async def last(self) -> LastImport | None:
        """None if there was none, or it failed."""
        async with self._store.snapshot() as tx:
            row = await tx.row(sql.last, self._connection.id)
        if not row or row["error"]:
            return None
        return LastImport(row["began_at"], frozenset(row["scopes"]))

    async def fail(self, error: str) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.fail, self._connection.id, error)

    async def take(self, catalog: Catalog, scopes: Collection[str], began: ReadStart) -> None:
        """An import that began before the stored one changes nothing."""
        at = self._connection
        async with revising(self._store) as change:
            tx = change.tx
            last = await tx.row(sql.last, at.id)
            if last and last["read_number"] > began.number:
                return
            found = list(scopes), catalog.complete, catalog.notes
            await tx.rows(sql.done, at.id, began.at, *found, began.number)
            await tx.rows(sql.put_projects, at.id, catalog.projects, catalog.complete)
            known = {
                row["provider_id"]: row for row in await tx.rows(sql.known, at.provider, at.host)
            }
            seen = list(self._seen(catalog, known))
            await tx.rows(sql.put_teams, [each for each in seen if each["leads"]])
            await tx.rows(sql.put_origins, seen, at.id, at.provider, at.host)
            saw_all = bool(last and last["complete"] and set(scopes) <= set(last["scopes"]))
            before = {each["id"]: known.get(each["provider_id"]) for each in seen}
            team_ids = list({each["team_id"] for each in seen})
            loaded = [each for each in await origins.load(tx, team_ids) if each.id in before]
            await origins.reconcile(change, loaded, set(_first_seen(before, saw_all)))

    def _seen(self, catalog: Catalog, known: Mapping[str, Row]) -> Iterator[dict[str, Any]]:
        """Each origin as it now stands. A part that could not be read stays as it was."""
        names = {project.id: project.name for project in catalog.projects}
        teams = {team.provider_id: team for team in catalog.teams}
        for provider_id, team in teams.items():
            was: Any = known.get(provider_id) or _unknown(provider_id)
            observed = (was["observed"] or {}) | fields_of(team, names)
            yield dict(was, key=team.key, gone=False, observed=observed)
        for provider_id, was in known.items() if catalog.complete else ():
            if provider_id not in teams and was["connection_id"] == self._connection.id:
                emptied = was["observed"] | {field: {} for field in LIST_FIELDS}
                yield dict(was, gone=True, observed=emptied)


def _unknown(provider_id: str) -> dict[str, Any]:
    ids = {"id": uuid4(), "team_id": uuid4(), "provider_id": provider_id}
    return ids | {"leads": True, "observed": None}


def _first_seen(before: Mapping[UUID, Row | None], saw_all: bool) -> Iterator[tuple[UUID, str]]:
    """Yield the lists that count from the beginning, each as its origin and field.

    A list does so when it first comes into sight, but not where its team is new in life too.
    `saw_all` says that the last import could see all that this one can.
    """
    for id, was in before.items():
        shown = was["observed"] if was and not was["gone"] else None
        for field in LIST_FIELDS:
            if field not in shown if shown else not saw_all:
                yield id, field
