"""Loads a tenant's `Directory`, and caches it until the catalog's stamp changes."""

from collections.abc import Sequence
from typing import NewType
from uuid import UUID
from weakref import WeakKeyDictionary

from model.store.db.changes import Change
from model.store.db.database import Database, Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.teams.directory import Directory, Reach
from model.teams.team import TRAIT_OF_SCOPE, Record, Trait
from model.teams.team import AttributionSource as Source

sql = Statements(__file__)

# Every write to the catalog takes one, and only `catalog_changes.changing_catalog` gives one out.
CatalogChange = NewType("CatalogChange", Change)

_SOURCE = {
    Trait.TEAM: Source.NATIVE_TEAM,
    Trait.TEAM_KEY: Source.NATIVE_TEAM,
    Trait.PROJECT_KEY: Source.ISSUE_PROJECT,
    Trait.PROJECT: Source.PROJECT_OWNERSHIP,
    Trait.REPO: Source.REPO_OWNERSHIP,
    Trait.MEMBER: Source.ASSIGNEE_MEMBERSHIP,
}
# A stamp is random, so one that was rolled back never stands for another catalog.
_cache: WeakKeyDictionary[Database, dict[UUID, tuple[UUID, Directory]]] = WeakKeyDictionary()


async def current(tx: Transaction, store: Store) -> Directory:
    if not (stamp := await tx.value(sql.stamp)):
        return Directory()
    by_tenant = _cache.setdefault(store.database, {})
    cached = by_tenant.get(store.tenant_id)
    if not cached or cached[0] != stamp:
        cached = by_tenant[store.tenant_id] = stamp, await _load(tx)
    return cached[1]


async def restamp(change: Change) -> Directory:
    """Give the catalog a new stamp after a write to it, and return the directory as it now is."""
    await change.tx.rows(sql.restamp)
    change.logged = True
    return await current(change.tx, change.store)


async def items_reached(tx: Transaction, reach: Reach, renamed: Sequence[UUID]) -> dict[UUID, bool]:
    """Return the items that a catalog change bears on, each with whether its team was renamed."""
    if not renamed and not any(reach.values()):
        return {}
    rows = await tx.rows(
        sql.items_reached,
        renamed,
        list(reach[Trait.KEY_PREFIX] | reach[Trait.TEAM_KEY] | reach[Trait.REPO]),
        [repo.replace("*", "%") for repo in reach[Trait.REPO] if "*" in repo],
        *(list(reach[t]) for t in (Trait.MEMBER, Trait.TEAM, Trait.PROJECT_KEY, Trait.PROJECT)),
    )
    return dict(map(tuple, rows))


async def _load(tx: Transaction) -> Directory:
    records = [*map(_fact, await tx.rows(sql.facts)), *map(_rule, await tx.rows(sql.fallbacks))]
    return Directory(
        records,
        aliases={row["alias"]: row["canonical"] for row in await tx.rows(sql.aliases)},
        bots=await tx.column(sql.bots),
        sharing={row["repo"]: row["shared"] for row in await tx.rows(sql.sharing)},
        names={row["id"]: (row["key"], row["name"]) for row in await tx.rows(sql.names)},
    )


def _fact(row: Row) -> Record:
    fields = dict(row)
    trait, site = Trait(fields.pop("trait")), (fields.pop("provider"), fields.pop("host"))
    return Record(source=_SOURCE[trait], trait=trait, site=site if site[0] else None, **fields)


def _rule(row: Row) -> Record:
    fields = dict(row)
    trait = TRAIT_OF_SCOPE[fields.pop("scope_type")]
    return Record(source=Source.MANUAL_FALLBACK, trait=trait, **fields)
