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
from model.items.item import Draft, Presence
from model.items.keys import Handle, ScopeName
from model.items.order import Verdict, judge
from model.sync.read import Stored, Write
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
    translate: Batch[Draft], request: Request, selection: int, store: Writer
) -> Upserted:
    """Store each read that is newer than its row, and bury what is gone."""
    if not translate:
        return Upserted()
    work = _Upsert(request, selection, store)
    placed = await work.place(translate.items)
    await work.look_up(
        [*(draft.handle for draft, _ in placed), *(g.handle for g in translate.gone)]
    )
    await work.bury(translate.gone)
    await work.write(placed)
    return work.result


class _Upsert:
    def __init__(self, request: Request, selection: int, store: Writer) -> None:
        self._request = request
        self._selection = selection
        self._store = store
        self._by_id: dict[str | None, Stored] = {}
        self._by_key: dict[str, Stored] = {}
        self._buried: dict[str, int] = {}
        self._misnamed: set[str] = set()
        self.result = Upserted()

    async def place(self, drafts: Sequence[Draft]) -> list[tuple[Draft, Scope | None]]:
        """Each draft under its scope's stored name.

        Only a sweep renames a scope, so that a slow page cannot rename it back.
        """
        names = [draft.handle.scope for draft in drafts]
        left = [ScopeName(key.repo) for draft in drafts for key in draft.former_keys]
        scopes = await self._store.scopes([*names, *left])
        outdated = {scope.id for name in set(names) if (scope := scopes.outdated_by(name))}
        await self._store.request_sweep(outdated)
        found = list(zip(drafts, map(scopes.of, names), strict=True))
        self._misnamed = {
            draft.provider_id for draft, scope in found if scope and scope.repo != draft.key.repo
        }
        return [(_under(scope, _respelled(draft, scopes)), scope) for draft, scope in found]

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
            token = each.handle.token
            stored = self._by_id.get(token) or self._by_key.get(token)
            # A miss by key says too little of an item that has an id to ask by.
            if stored and (stored.read_number > began.number or not each.handle.provider_id):
                self.result.read_again.append(stored.handle)
                continue
            tombstones[token] = each.erase
            # Once its row is gone, only this can tell why its key finds nothing.
            if each.erase and (key := (stored or each).handle.key):
                tombstones[str(key)] = True
            if stored and each.erase:
                erased.append(stored.id)
            elif stored:
                moved = token in self._request.moved
                presence[stored.id] = Presence.MOVED if moved else Presence.DELETED
        await items.bury(tombstones, began)
        neighbours, keys = await items.erase(erased)
        self.result.changed.update(neighbours, await items.mark_gone(presence, began))
        self.result.rekeyed |= keys

    async def write(self, placed: Sequence[tuple[Draft, Scope | None]]) -> None:
        request, result, items = self._request, self.result, self._store.items
        writes: dict[str, Write] = {}
        standing: list[tuple[UUID, Draft]] = []
        confirmed, lifted, new_ids = [], [], ascending_ids()
        for draft, scope in placed:
            stored = self._by_id.get(draft.provider_id)
            if not stored and not (scope and scope.enabled):
                continue
            handle, key, scope_id = draft.handle, str(draft.key), scope.id if scope else None
            holder = self._by_key.get(key)
            # Two scopes that trade names share one until both are swept. Were each to take the
            # other's keys, they would do so for ever; the audit after the rename reads this again.
            rival = holder and holder is not stored and holder.scope_id != scope_id
            if rival and draft.provider_id in self._misnamed:
                continue
            digest = _digest(draft, scope_id)
            graves = [token for token in (draft.provider_id, key) if token in self._buried]
            verdict = judge(
                updated_at=draft.updated_at,
                digest=digest,
                began=request.began.number,
                by_id=request.by_id,
                stored=stored,
                buried_at=max(map(self._buried.__getitem__, graves), default=None),
            )
            if verdict is Verdict.REFUSE:
                continue
            # Two ids under one key in one batch: the later read of the second will settle it.
            if verdict is Verdict.READ_AGAIN or key in writes:
                result.read_again.append(handle)
                continue
            lifted += graves
            if stored and verdict is Verdict.CONFIRM:
                confirmed.append(stored.id)
                fresh = request.by_id and request.began.number >= stored.read_number
                result.accepted.append(Accepted(stored.id, handle, fresh))
            else:
                writes[key] = Write(stored.id if stored else next(new_ids), draft, scope_id, digest)
                result.accepted.append(Accepted(writes[key].id, handle, fresh=True))
                if scope_id and scope_id not in result.edited_in and _is_edit(draft, stored):
                    result.edited_in.add(scope_id)
            standing.append((result.accepted[-1].id, draft))
        await items.lift(lifted)
        await items.confirm(confirmed, request.began, self._selection)
        await self._take_keys(writes)
        await items.put(list(writes.values()), request.began, self._selection)
        await self._remember_keys(standing)
        result.changed.update(write.id for write in writes.values())

    async def _take_keys(self, writes: dict[str, Write]) -> None:
        written = {write.id for write in writes.values()}
        holders = [
            holder
            for key, write in writes.items()
            if (holder := self._by_key.get(key)) and holder.id != write.id
        ]
        await self._store.items.release_keys([holder.id for holder in holders])
        self.result.changed.update(holder.id for holder in holders)
        self.result.read_again += [each.handle for each in holders if each.id not in written]

    async def _remember_keys(self, standing: Sequence[tuple[UUID, Draft]]) -> None:
        former: set[tuple[str, UUID]] = set()
        for id, draft in standing:
            stored = self._by_id.get(draft.provider_id)
            keys = [*draft.former_keys, *([stored.handle.key] if stored else [])]
            former.update((str(key), id) for key in keys if key != draft.key)
            if not stored or self._by_key.get(str(draft.key)) is not stored:
                self.result.rekeyed.add(str(draft.key))
        await self._store.items.remember_keys(former)
        self.result.rekeyed.update(key for key, _ in former)


def _is_edit(draft: Draft, stored: Stored | None) -> bool:
    """A comment moves only the update time, and a conflict only the content."""
    if not stored:
        return True
    as_before = replace(draft, updated_at=stored.updated_at)
    is_newer = draft.updated_at > stored.updated_at
    return is_newer and _digest(as_before, stored.scope_id) != stored.digest


def _respelled(draft: Draft, scopes: ScopeIndex) -> Draft:
    """A provider tells a former key under one name of the scope that it left. All of them count."""
    spellings = {
        replace(key, repo=repo)
        for key in draft.former_keys
        if (scope := scopes.nearest(ScopeName(key.repo)))
        for repo in scope.former_repos
    }
    if not spellings:
        return draft
    return replace(draft, former_keys=tuple(sorted(spellings.union(draft.former_keys))))


def _under(scope: Scope | None, draft: Draft) -> Draft:
    if not scope or (scope.repo == draft.key.repo and not scope.former_repos):
        return draft
    former = {*draft.former_keys, *(replace(draft.key, repo=repo) for repo in scope.former_repos)}
    key = replace(draft.key, repo=scope.repo)
    return replace(draft, key=key, former_keys=tuple(sorted(former)))


def _digest(draft: Draft, scope_id: UUID | None) -> str:
    """Former keys do not count: some providers tell them only to a read by that key."""
    content = replace(draft, former_keys=()) if draft.former_keys else draft
    return hashlib.sha256(orjson.dumps([content, scope_id], default=str)).hexdigest()[:32]
