"""Takes in what one connection's provider shows of its teams."""

from collections.abc import Collection
from uuid import uuid4

from model.services.teams.catalog_changes import changing_catalog
from model.store.db.database import Store
from model.store.teams import imports, origins
from model.sync.read import ReadStart
from model.sync.scope import Connection
from model.teams.catalog import Catalog, LastImport
from model.teams.imports import after_import, first_seen, first_seen_repos
from model.teams.reconciliation import reconcile


class TeamImports:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._connection = connection

    async def last(self) -> LastImport | None:
        """Return None if there was none, or it failed."""
        async with self._store.snapshot() as tx:
            last = await imports.last(tx, self._connection.id)
        return last if last and not last.error else None

    async def fail(self, error: str) -> None:
        async with self._store.nondurable() as tx:
            await imports.record_failure(tx, self._connection.id, error)

    async def take(self, catalog: Catalog, scopes: Collection[str], began: ReadStart) -> None:
        """Store the import, unless it began before the one that is already stored."""
        at = self._connection
        async with changing_catalog(self._store) as change:
            last = await imports.last(change.tx, at.id)
            if last and last.read_number > began.number:
                return
            known = await imports.known(change.tx, at)
            teams = list(after_import(catalog, known, at.id, uuid4))
            await imports.save(change, at, catalog, teams, scopes, began)
            ids, team_ids = {team.id for team in teams}, {team.team_id for team in teams}
            loaded = [each for each in await origins.load(change.tx, team_ids) if each.id in ids]
            new_scopes = set(scopes).difference(last.scopes if last else ())
            saw_all = bool(last and last.complete and not new_scopes)
            new_lists = set(first_seen(teams, known, saw_all=saw_all))
            new_repos = first_seen_repos(new_scopes, known)
            await origins.save(change, reconcile(loaded, change.now, new_lists, new_repos))
