"""The upsert node: applies the order guard, and stores the reads that pass it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

import orjson

from ingest.pipeline.batch import Batch, Gone
from ingest.pipeline.request import Request
from ingest.ports import Writer
from model.ids import ascending_ids
from model.items.item import ItemSnapshot, Presence
from model.items.keys import Handle, ScopeName
from model.items.order import OrderDecision, judge
from model.sync.read import ItemWrite, StoredItem
from model.sync.scope import Scope, ScopeIndex


@dataclass(frozen=True, slots=True)
class Accepted:
    """A read that stands. One that is not `fresh` agreed with the row, but may be stale."""

    id: UUID
    handle: Handle
    fresh: bool


@dataclass
class Upserted:
    accepted: list[Accepted] = field(default_factory=list)
    # Items whose rows changed, those that went or lost their key among them.
    changed: set[UUID] = field(default_factory=set)
    # Keys that may now name another item than before.
    rekeyed: set[str] = field(default_factory=set)
    read_again: list[Handle] = field(default_factory=list)
    # The scopes with a new item, or an edit of a kind that providers send a delivery for.
    edited_in: set[UUID] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.changed.union(each.id for each in self.accepted))


async def upsert(
    translate: Batch[ItemSnapshot], request: Request, query_version: int, store: Writer
) -> Upserted:
    """Store each read that is newer than its row, and bury what is gone."""
    if not translate:
        return Upserted()
    work = _Upsert(request, query_version, store)
    placed = await work.place(translate.items)
    await work.look_up(
        [*(snapshot.handle for snapshot, _ in placed), *(g.handle for g in translate.gone)]
    )
    await work.bury(translate.gone)
    await work.write(placed)
    return work.result


class _Upsert:
    def __init__(self, request: Request, query_version: int, store: Writer) -> None:
        self._request = request
        self._query_version = query_version
        self._store = store
        self._by_id: dict[str | None, StoredItem] = {}
        self._by_key: dict[str, StoredItem] = {}
        self._buried: dict[str, int] = {}
        self._misnamed: set[str] = set()
        self.result = Upserted()

    async def place(
        self, snapshots: Sequence[ItemSnapshot]
    ) -> list[tuple[ItemSnapshot, Scope | None]]:
        """Each draft under its scope's stored name.

        Only a sweep renames a scope, so that a slow page cannot rename it back.
        """
        names = [snapshot.handle.scope for snapshot in snapshots]
        left = [ScopeName(key.repo) for snapshot in snapshots for key in snapshot.former_keys]
        scopes = await self._store.scopes([*names, *left])
        outdated = {scope.id for name in set(names) if (scope := scopes.outdated_by(name))}
        await self._store.request_sweep(outdated)
        found = list(zip(snapshots, map(scopes.of, names), strict=True))
        self._misnamed = {
            snapshot.provider_id
            for snapshot, scope in found
            if scope and scope.repo != snapshot.key.repo
        }
        return [(_under(scope, _respelled(snapshot, scopes)), scope) for snapshot, scope in found]

    async def look_up(self, handles: Sequence[Handle]) -> None:
        ids = [handle.provider_id for handle in handles if handle.provider_id]
        keys = [str(handle.key) for handle in handles if handle.key]
        for stored in await self._store.items.stored(ids, keys):
            self._by_id[stored.handle.provider_id] = stored
            if stored.holds_key:
                self._by_key[str(stored.handle.key)] = stored
        self._buried = await self._store.items.tombstones([*ids, *keys])

    async def bury(self, gone: Sequence[Gone]) -> None:
        began, items = self._request.began, self._store.items
        tombstones: dict[str, bool] = {}
        presence: dict[UUID, Presence] = {}
        erased: list[UUID] = []
        for each in gone:
            id_or_key = each.handle.id_or_key
            stored = self._by_id.get(id_or_key) or self._by_key.get(id_or_key)
            # A miss by key says too little of an item that has an id to ask by.
            if stored and (stored.read_number > began.number or not each.handle.provider_id):
                self.result.read_again.append(stored.handle)
                continue
            tombstones[id_or_key] = each.erase
            # Once its row is gone, only this can tell why its key finds nothing.
            if each.erase and (key := (stored or each).handle.key):
                tombstones[str(key)] = True
            if stored and each.erase:
                erased.append(stored.id)
            elif stored:
                moved = id_or_key in self._request.moved
                presence[stored.id] = Presence.MOVED if moved else Presence.DELETED
        await items.bury(tombstones, began)
        neighbours, keys = await items.erase(erased)
        self.result.changed.update(neighbours, await items.mark_gone(presence, began))
        self.result.rekeyed |= keys

    async def write(self, placed: Sequence[tuple[ItemSnapshot, Scope | None]]) -> None:
        request, result, items = self._request, self.result, self._store.items
        writes: dict[str, ItemWrite] = {}
        standing: list[tuple[UUID, ItemSnapshot]] = []
        confirmed, lifted, new_ids = [], [], ascending_ids()
        for snapshot, scope in placed:
            stored = self._by_id.get(snapshot.provider_id)
            if not stored and not (scope and scope.enabled):
                continue
            handle, key, scope_id = snapshot.handle, str(snapshot.key), scope.id if scope else None
            holder = self._by_key.get(key)
            # Two scopes that trade names share one until both are swept. Were each to take the
            # other's keys, they would do so for ever; the audit after the rename reads this again.
            rival = holder and holder is not stored and holder.scope_id != scope_id
            if rival and snapshot.provider_id in self._misnamed:
                continue
            digest = _digest(snapshot, scope_id)
            graves = [
                id_or_key for id_or_key in (snapshot.provider_id, key) if id_or_key in self._buried
            ]
            verdict = judge(
                updated_at=snapshot.updated_at,
                digest=digest,
                began=request.began.number,
                by_id=request.by_id,
                stored=stored,
                buried_at=max(map(self._buried.__getitem__, graves), default=None),
            )
            if verdict is OrderDecision.REFUSE:
                continue
            # Two ids under one key in one batch: the later read of the second will settle it.
            if verdict is OrderDecision.READ_AGAIN or key in writes:
                result.read_again.append(handle)
                continue
            lifted += graves
            if stored and verdict is OrderDecision.CONFIRM:
                confirmed.append(stored.id)
                fresh = request.by_id and request.began.number >= stored.read_number
                result.accepted.append(Accepted(stored.id, handle, fresh))
            else:
                writes[key] = ItemWrite(
                    stored.id if stored else next(new_ids), snapshot, scope_id, digest
                )
                result.accepted.append(Accepted(writes[key].id, handle, fresh=True))
                if scope_id and scope_id not in result.edited_in and _is_edit(snapshot, stored):
                    result.edited_in.add(scope_id)
            standing.append((result.accepted[-1].id, snapshot))
        await items.lift(lifted)
        await items.confirm(confirmed, request.began, self._query_version)
        await self._take_keys(writes)
        await items.put(list(writes.values()), request.began, self._query_version)
        await self._remember_keys(standing)
        result.changed.update(write.id for write in writes.values())

    async def _take_keys(self, writes: dict[str, ItemWrite]) -> None:
        written = {write.id for write in writes.values()}
        holders = [
            holder
            for key, write in writes.items()
            if (holder := self._by_key.get(key)) and holder.id != write.id
        ]
        await self._store.items.release_keys([holder.id for holder in holders])
        self.result.changed.update(holder.id for holder in holders)
        self.result.read_again += [each.handle for each in holders if each.id not in written]

    async def _remember_keys(self, standing: Sequence[tuple[UUID, ItemSnapshot]]) -> None:
        former: set[tuple[str, UUID]] = set()
        for id, snapshot in standing:
            stored = self._by_id.get(snapshot.provider_id)
            keys = [*snapshot.former_keys, *([stored.handle.key] if stored else [])]
            former.update((str(key), id) for key in keys if key != snapshot.key)
            if not stored or self._by_key.get(str(snapshot.key)) is not stored:
                self.result.rekeyed.add(str(snapshot.key))
        await self._store.items.remember_keys(former)
        self.result.rekeyed.update(key for key, _ in former)


def _is_edit(snapshot: ItemSnapshot, stored: StoredItem | None) -> bool:
    """A comment moves only the update time, and a conflict only the content."""
    if not stored:
        return True
    as_before = replace(snapshot, updated_at=stored.updated_at)
    is_newer = snapshot.updated_at > stored.updated_at
    return is_newer and _digest(as_before, stored.scope_id) != stored.digest


def _respelled(snapshot: ItemSnapshot, scopes: ScopeIndex) -> ItemSnapshot:
    """A provider tells a former key under one name of the scope that it left. All of them count."""
    spellings = {
        replace(key, repo=repo)
        for key in snapshot.former_keys
        if (scope := scopes.nearest(ScopeName(key.repo)))
        for repo in scope.former_repos
    }
    if not spellings:
        return snapshot
    return replace(snapshot, former_keys=tuple(sorted(spellings.union(snapshot.former_keys))))


def _under(scope: Scope | None, snapshot: ItemSnapshot) -> ItemSnapshot:
    if not scope or (scope.repo == snapshot.key.repo and not scope.former_repos):
        return snapshot
    former = {
        *snapshot.former_keys,
        *(replace(snapshot.key, repo=repo) for repo in scope.former_repos),
    }
    key = replace(snapshot.key, repo=scope.repo)
    return replace(snapshot, key=key, former_keys=tuple(sorted(former)))


def _digest(snapshot: ItemSnapshot, scope_id: UUID | None) -> str:
    """Former keys do not count: some providers tell them only to a read by that key."""
    content = replace(snapshot, former_keys=()) if snapshot.former_keys else snapshot
    return hashlib.sha256(orjson.dumps([content, scope_id], default=str)).hexdigest()[:32]
