"""Decides what a batch of reads does to the stored items, their keys and their tombstones."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

import orjson

from model.items.item import ItemSnapshot, Presence
from model.items.keys import Handle, ScopeName
from model.items.order import OrderDecision, StoredItem, judge
from model.sync.read import Gone
from model.sync.scope import Scope, ScopeIndex


@dataclass(frozen=True, slots=True)
class ItemWrite:
    id: UUID
    snapshot: ItemSnapshot
    scope_id: UUID | None
    digest: str


@dataclass(frozen=True, slots=True)
class Accepted:
    """This read stands. One that is not `fresh` agreed with the row, but may be stale."""

    id: UUID
    handle: Handle
    fresh: bool


@dataclass(frozen=True, slots=True)
class Placed:
    """The snapshot has its scope's stored name. It is `misnamed` if it was read under another."""

    snapshot: ItemSnapshot
    scope: Scope | None
    misnamed: bool


@dataclass
class UpsertPlan:
    accepted: list[Accepted] = field(default_factory=list)
    writes: list[ItemWrite] = field(default_factory=list)
    # These of the written items had no row.
    new: set[UUID] = field(default_factory=set)
    confirmed: list[UUID] = field(default_factory=list)
    gone: dict[UUID, Presence] = field(default_factory=dict)
    # A batch can name one item twice, as under its old key and its new one.
    erased: set[UUID] = field(default_factory=set)
    # Each new tombstone says, by id or key, whether its item was erased.
    tombstones: dict[str, bool] = field(default_factory=dict)
    # These ids and keys lose their tombstones.
    revived: list[str] = field(default_factory=list)
    # These items lose their keys to others.
    displaced: list[UUID] = field(default_factory=list)
    former_keys: set[tuple[str, UUID]] = field(default_factory=set)
    # These keys may now name another item than before.
    rekeyed: set[str] = field(default_factory=set)
    read_again: list[Handle] = field(default_factory=list)
    # These scopes have a new item, or an edit of a kind that providers send a delivery for.
    edited_in: set[UUID] = field(default_factory=set)

    # Once the plan has been carried out, these are the items whose rows or links it changed.
    changed: set[UUID] = field(default_factory=set)

    @property
    def parents_of_open_items(self) -> set[str]:
        written = (write.snapshot for write in self.writes)
        return {id for each in written if (id := each.parent_provider_id) and not each.closed_at}

    def __len__(self) -> int:
        return len(self.changed.union(each.id for each in self.accepted))


def scope_names_in(snapshots: Sequence[ItemSnapshot]) -> set[ScopeName]:
    former = {ScopeName(key.repo) for each in snapshots for key in each.former_keys}
    return former.union(each.handle.scope for each in snapshots)


def outdated_scopes(snapshots: Sequence[ItemSnapshot], scopes: ScopeIndex) -> set[UUID]:
    """Return the scopes that need a sweep, since these reads contradict what is stored of them."""
    names = {each.handle.scope for each in snapshots}
    return {scope.id for name in names if (scope := scopes.outdated_by(name))}


def place_in_scope(snapshot: ItemSnapshot, scopes: ScopeIndex) -> Placed:
    """Only a sweep renames a scope, so that a slow page cannot rename it back."""
    scope = scopes.of(snapshot.handle.scope)
    misnamed = bool(scope and scope.repo != snapshot.key.repo)
    return Placed(
        _under_stored_name(scope, _with_former_scope_names(snapshot, scopes)), scope, misnamed
    )


class UpsertPlanner:
    """Plans one batch. `read_number` and `by_id` are passed to the order guard, `judge`."""

    def __init__(
        self,
        stored: Sequence[StoredItem],
        tombstones: Mapping[str, int],
        read_number: int,
        *,
        by_id: bool,
    ) -> None:
        self._by_id = {each.handle.provider_id: each for each in stored}
        self._by_key = {str(each.handle.key): each for each in stored if each.holds_key}
        self._tombstones = tombstones
        self._read_number = read_number
        self._is_by_id = by_id
        self._plan = UpsertPlan()
        self._writes: dict[str, ItemWrite] = {}

    def plan(
        self,
        placed: Sequence[Placed],
        gone: Sequence[Gone],
        moved: Collection[str],
        new_ids: Iterator[UUID],
    ) -> UpsertPlan:
        """Return the plan. `moved` holds the ids and keys for which a miss means a transfer."""
        for missed in gone:
            self._plan_miss(missed, missed.handle.id_or_key in moved)
        for each in placed:
            self._plan_read(each, new_ids)
        self._plan.writes = list(self._writes.values())
        written = {write.id for write in self._plan.writes}
        for key, write in self._writes.items():
            if (holder := self._by_key.get(key)) and holder.id != write.id:
                self._plan.displaced.append(holder.id)
                if holder.id not in written:
                    self._plan.read_again.append(holder.handle)
        return self._plan

    def _plan_miss(self, gone: Gone, has_moved: bool) -> None:
        plan, id_or_key = self._plan, gone.handle.id_or_key
        stored = self._by_id.get(id_or_key) or self._by_key.get(id_or_key)
        # A miss by key says too little of an item that has an id to ask by.
        if stored and (stored.read_number > self._read_number or not gone.handle.provider_id):
            plan.read_again.append(stored.handle)
            return
        plan.tombstones[id_or_key] = gone.erase
        # Once the row is gone, only a tombstone on its key can tell why that key finds nothing.
        if gone.erase and (key := (stored or gone).handle.key):
            plan.tombstones[str(key)] = True
        if stored and gone.erase:
            plan.erased.add(stored.id)
        elif stored:
            plan.gone[stored.id] = Presence.MOVED if has_moved else Presence.DELETED

    def _plan_read(self, placed: Placed, new_ids: Iterator[UUID]) -> None:
        plan, snapshot, scope = self._plan, placed.snapshot, placed.scope
        stored = self._by_id.get(snapshot.provider_id)
        if not stored and not (scope and scope.enabled):
            return
        handle, key, scope_id = snapshot.handle, str(snapshot.key), scope.id if scope else None
        holder = self._by_key.get(key)
        # Two scopes that trade names share one until both are swept. Were each to take the other's
        # keys, they would do so without end. The audit after the rename reads this item again.
        if placed.misnamed and holder and holder is not stored and holder.scope_id != scope_id:
            return
        digest = _digest(snapshot, scope_id)
        tombstoned = [name for name in (snapshot.provider_id, key) if name in self._tombstones]
        decision = judge(
            updated_at=snapshot.updated_at,
            digest=digest,
            began=self._read_number,
            by_id=self._is_by_id,
            stored=stored,
            tombstone=max(map(self._tombstones.__getitem__, tombstoned), default=None),
        )
        if decision is OrderDecision.REFUSE:
            return
        # Where one batch has two ids under one key, a later read of the second decides.
        if decision is OrderDecision.READ_AGAIN or key in self._writes:
            plan.read_again.append(handle)
            return
        plan.revived += tombstoned
        id = stored.id if stored else next(new_ids)
        if stored and decision is OrderDecision.CONFIRM:
            plan.confirmed.append(id)
            fresh = self._is_by_id and self._read_number >= stored.read_number
        else:
            self._writes[key], fresh = ItemWrite(id, snapshot, scope_id, digest), True
            if not stored:
                plan.new.add(id)
            if scope_id and scope_id not in plan.edited_in and _is_edit(snapshot, stored):
                plan.edited_in.add(scope_id)
        plan.accepted.append(Accepted(id, handle, fresh))
        for former in (*snapshot.former_keys, *([stored.handle.key] if stored else [])):
            if former != snapshot.key:
                plan.former_keys.add((str(former), id))
                plan.rekeyed.add(str(former))
        if not stored or holder is not stored:
            plan.rekeyed.add(key)


def _is_edit(snapshot: ItemSnapshot, stored: StoredItem | None) -> bool:
    """An edit changes both the time and the content; a comment or a conflict changes only one."""
    if not stored:
        return True
    as_before = replace(snapshot, updated_at=stored.updated_at)
    is_newer = snapshot.updated_at > stored.updated_at
    return is_newer and _digest(as_before, stored.scope_id) != stored.digest


def _with_former_scope_names(snapshot: ItemSnapshot, scopes: ScopeIndex) -> ItemSnapshot:
    """Add each former key under every former name of its scope, since a provider gives only one."""
    spellings = {
        replace(key, repo=repo)
        for key in snapshot.former_keys
        if (scope := scopes.nearest(ScopeName(key.repo)))
        for repo in scope.former_repos
    }
    if not spellings:
        return snapshot
    return replace(snapshot, former_keys=tuple(sorted(spellings.union(snapshot.former_keys))))


def _under_stored_name(scope: Scope | None, snapshot: ItemSnapshot) -> ItemSnapshot:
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
