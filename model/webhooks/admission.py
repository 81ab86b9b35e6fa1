"""Decides which deliveries are admitted, and which reads and sweeps they ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from model.items.keys import Handle, ScopeName
from model.sync.run import DeliveryResult
from model.sync.scope import Scope, ScopeIndex
from model.webhooks.delivery import CommitHint, Hint, ItemHint, ReceivedDelivery, ScopeHint

_KEYS_RECORDED = 20


@dataclass
class Admission:
    """An admission is what a group of deliveries comes to."""

    # Each delivery has its result here, and the keys that it is recorded with.
    deliveries: list[tuple[ReceivedDelivery, list[str]]] = field(default_factory=list)
    reads: list[Handle] = field(default_factory=list)
    # These items are in scopes that an `owner/*` has yet to add.
    early: list[Handle] = field(default_factory=list)
    # For these ids and keys, a miss means a transfer.
    moved: set[str] = field(default_factory=set)
    # Something other than a check event asks for these ids and keys.
    urgent: set[str] = field(default_factory=set)
    to_sweep: set[UUID] = field(default_factory=set)
    to_audit: set[UUID] = field(default_factory=set)
    heard_from: set[UUID] = field(default_factory=set)

    @property
    def only_checks(self) -> set[str]:
        return {handle.id_or_key for handle in self.reads} - self.urgent


@dataclass(frozen=True, slots=True)
class AdmissionFacts:
    """This is what the mirror has of the things that some deliveries name."""

    scopes: ScopeIndex
    # These are the items that are mirrored or queued, by the id or key that was looked up.
    items: Mapping[str, Handle]
    # These are the items that each hint stands for, if it names none itself.
    matches: Mapping[Hint, Sequence[Handle]]


def admit(deliveries: Sequence[ReceivedDelivery], facts: AdmissionFacts) -> Admission:
    """A delivery is admitted if it leads to a read or a sweep, and is otherwise ignored."""
    admission = Admission()
    for delivery in deliveries:
        handles: list[Handle] = []
        sweeps = False
        for hint in delivery.hints:
            sweeps |= _asks_for_sweep(hint, facts.scopes, admission)
            handles += (found := _items_for(hint, facts, admission))
            if not _is_about_checks(hint):
                admission.urgent.update(handle.id_or_key for handle in found)
        admission.reads += handles
        if delivery.result is DeliveryResult.QUEUED and not (handles or sweeps):
            why = "nothing mirrored or in an enabled scope" if delivery.hints else "changes no card"
            delivery = replace(delivery, result=DeliveryResult.IGNORED, detail=why)
            handles = [hint.handle for hint in delivery.hints if isinstance(hint, ItemHint)]
        names = dict.fromkeys(str(handle.key or handle.provider_id) for handle in handles)
        admission.deliveries.append((delivery, list(names)[:_KEYS_RECORDED]))
    return admission


def scope_name_of(hint: Hint) -> ScopeName | None:
    return hint.handle.scope if isinstance(hint, ItemHint) else hint.scope


def enabled_scope_of(hint: Hint, scopes: ScopeIndex) -> Scope | None:
    scope = scopes.nearest(name) if (name := scope_name_of(hint)) else None
    return scope if scope and scope.enabled else None


def as_stored(handle: Handle, scopes: ScopeIndex) -> Handle:
    """Put it under its scope's stored name, since a delivery may be the first news of a rename."""
    scope = scopes.of(handle.scope)
    if not scope or not handle.key or handle.key.repo == scope.repo:
        return handle
    return replace(handle, key=replace(handle.key, repo=scope.repo))


def needs_lookup(handle: Handle, scopes: ScopeIndex) -> bool:
    """An item that is named in full, in an enabled scope, is read whether or not it is known."""
    if not (handle.provider_id and handle.key and handle.scope_provider_id):
        return True
    scope = scopes.of(handle.scope)
    return not (scope and scope.enabled and scope.repo == handle.key.repo)


def _asks_for_sweep(hint: Hint, scopes: ScopeIndex, admission: Admission) -> bool:
    if not (name := scope_name_of(hint)):
        return False
    if scope := enabled_scope_of(hint, scopes):
        admission.heard_from.add(scope.id)
        if isinstance(hint, ScopeHint):
            admission.to_audit.add(scope.id)
            return True
    if (outdated := scopes.outdated_by(name)) and outdated.enabled:
        admission.to_sweep.add(outdated.id)
        return True
    return False


def _items_for(hint: Hint, facts: AdmissionFacts, admission: Admission) -> Sequence[Handle]:
    if not isinstance(hint, ItemHint):
        return facts.matches.get(hint, ())
    scopes = facts.scopes
    known = facts.items.get(hint.handle.provider_id or as_stored(hint.handle, scopes).id_or_key)
    if not known and not enabled_scope_of(hint, scopes):
        if (pattern := scopes.outdated_by(hint.handle.scope)) and pattern.enabled:
            admission.early.append(hint.handle)
        return ()
    if hint.moved:
        admission.moved.add((known or hint.handle).id_or_key)
    return [known or hint.handle]


def _is_about_checks(hint: Hint) -> bool:
    return isinstance(hint, CommitHint) or (isinstance(hint, ItemHint) and hint.checks)
