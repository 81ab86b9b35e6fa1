"""Gates deliveries and queues what they name. It never takes the tenant's lock."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from model.items.keys import Handle, ScopeName
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.pools import Workload
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.items.lookup import handle_of
from model.store.scopes import scopes
from model.store.sync import queue
from model.sync.read import ReceivedDelivery
from model.sync.run import DeliveryResult, Feed
from model.sync.scope import Connection, Scope, ScopeIndex
from model.webhooks.delivery import CommentHint, CommitHint, Hint, ItemHint, LabelHint, ScopeHint

sql = Statements(__file__)

_KEYS_RECORDED = 20


class Inbox:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._connection = connection

    async def accept(self, arrivals: Sequence[ReceivedDelivery]) -> list[ReceivedDelivery]:
        """Durably, in one transaction. Returns them with their results."""
        hints = [hint for arrival in arrivals for hint in arrival.hints]

        async def admit(tx: Transaction) -> list[ReceivedDelivery]:
            gate = _Gate(tx, self._connection)
            await gate.prepare(hints)
            outcomes = [await gate.admit(arrival) for arrival in arrivals]
            await gate.apply()
            records = [
                {"event": arrival.event, "result": arrival.result, "detail": arrival.detail}
                | {"keys": _names(handles)}
                for arrival, handles in outcomes
            ]
            results = {arrival.result for arrival, _ in outcomes}
            good = not results.isdisjoint({DeliveryResult.QUEUED, DeliveryResult.IGNORED})
            bad = DeliveryResult.BAD_SIGNATURE in results
            heard_from = list(gate.heard_from)
            await tx.rows(sql.record, self._connection.id, records, heard_from, good, bad)
            return [arrival for arrival, _ in outcomes]

        return await retry_on_lock_timeout(replace(self._store, workload=Workload.INTAKE), admit)

    async def resync(self, handle: Handle) -> None:
        """A person's request: no gate."""
        async with self._store.transaction() as tx:
            await queue.enqueue(tx, self._connection.id, [handle], Feed.WEBHOOK)


class _Gate:
    def __init__(self, tx: Transaction, connection: Connection) -> None:
        self._tx = tx
        self._connection = connection
        self._scopes = ScopeIndex(())
        self._known: dict[str, Handle] = {}
        self._wanted: list[Handle] = []
        # Of scopes that an `owner/*` has yet to add.
        self._early: list[Handle] = []
        self._moved: set[str] = set()
        # The tokens that anything but a check event asks for.
        self._urgent: set[str] = set()
        self._outdated: set[UUID] = set()
        self._to_audit: set[UUID] = set()
        self.heard_from: set[UUID] = set()

    async def prepare(self, hints: Sequence[Hint]) -> None:
        if not hints:
            return
        at = self._connection
        self._scopes = await scopes.index(self._tx, at.id, filter(None, map(_scope_name, hints)))
        named = [self._as_stored(hint.handle) for hint in hints if isinstance(hint, ItemHint)]
        ids = [handle.provider_id for handle in named if handle.provider_id]
        keys = [handle.id_or_key for handle in named if not handle.provider_id]
        for row in await self._tx.rows(sql.known, at.id, ids, keys):
            self._known[row["asked"]] = handle_of(row)

    async def admit(self, arrival: ReceivedDelivery) -> tuple[ReceivedDelivery, list[Handle]]:
        if arrival.result is not DeliveryResult.QUEUED:
            return arrival, []
        handles, acted = [], False
        for hint in arrival.hints:
            scope, looks_again = self._scope_of(hint)
            found = await self._handles(hint, scope)
            handles += found
            if not _is_about_checks(hint):
                self._urgent.update(handle.id_or_key for handle in found)
            acted = acted or looks_again or bool(found)
        self._wanted += handles
        if acted:
            return arrival, handles
        named = [hint.handle for hint in arrival.hints if isinstance(hint, ItemHint)]
        why = "nothing mirrored or in an enabled scope" if arrival.hints else "changes no card"
        return replace(arrival, result=DeliveryResult.IGNORED, detail=why), named

    async def apply(self) -> None:
        id = self._connection.id
        only_checks = {handle.id_or_key for handle in self._wanted} - self._urgent
        await queue.enqueue(self._tx, id, self._wanted, Feed.WEBHOOK, self._moved, only_checks)
        await queue.hold(self._tx, id, self._early)
        await scopes.request_sweep(self._tx, id, self._outdated - self._to_audit, audit=False)
        await scopes.request_sweep(self._tx, id, self._to_audit, audit=True)

    def _scope_of(self, hint: Hint) -> tuple[Scope | None, bool]:
        """Its enabled scope, and whether it has made a sweep due."""
        if not (name := _scope_name(hint)):
            return None, False
        scope, outdated = self._scopes.nearest(name), self._scopes.outdated_by(name)
        scope = scope if scope and scope.enabled else None
        if scope:
            self.heard_from.add(scope.id)
        if scope and isinstance(hint, ScopeHint):
            self._to_audit.add(scope.id)
            return scope, True
        if outdated and outdated.enabled:
            self._outdated.add(outdated.id)
            return scope, True
        return scope, False

    async def _handles(self, hint: Hint, scope: Scope | None) -> list[Handle]:
        match hint:
            case ItemHint(handle, moved):
                known = self._known.get(self._as_stored(handle).id_or_key)
                if not known and not scope:
                    if (pattern := self._scopes.outdated_by(handle.scope)) and pattern.enabled:
                        self._early.append(handle)
                    return []
                if moved:
                    self._moved.add((known or handle).id_or_key)
                return [known or handle]
            case CommentHint(provider_id):
                rows = await self._tx.rows(sql.watched, self._connection.id, provider_id)
            case CommitHint(_, sha) if scope:
                rows = await self._tx.rows(sql.with_head, scope.id, sha)
            case LabelHint(label, name) if scope or not name:
                rows = await self._tx.rows(
                    sql.with_label, self._connection.id, scope and scope.id, label.strip().lower()
                )
            case _:
                return []
        return list(map(handle_of, rows))

    def _as_stored(self, handle: Handle) -> Handle:
        """Under its scope's stored name: the delivery may be the first news of a rename."""
        scope = self._scopes.of(handle.scope)
        if not scope or not handle.key:
            return handle
        return replace(handle, key=replace(handle.key, repo=scope.repo))


def _is_about_checks(hint: Hint) -> bool:
    return isinstance(hint, CommitHint) or (isinstance(hint, ItemHint) and hint.checks)


def _scope_name(hint: Hint) -> ScopeName | None:
    return hint.handle.scope if isinstance(hint, ItemHint) else hint.scope


def _names(handles: Sequence[Handle]) -> list[str]:
    names = dict.fromkeys(str(handle.key or handle.provider_id) for handle in handles)
    return list(names)[:_KEYS_RECORDED]
