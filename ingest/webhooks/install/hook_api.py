"""Declares what the installer needs from a provider."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ingest.transport.json_fields import Json
from model.items.keys import ScopeName
from model.webhooks.hook import Target


@dataclass(frozen=True, slots=True, kw_only=True)
class Hook:
    """This is a hook as the provider lists it, whoever made it."""

    id: str
    # Another service's URL may hold its secret.
    url: str = field(repr=False)
    active: bool = True
    missing_events: Sequence[str] = ()
    # These are the other faults that `update` mends, each as a phrase such as "it sends forms".
    faults: Sequence[str] = ()
    # It is true only where the provider says so.
    lacks_secret: bool = False
    # Such a hook must be deleted and made again to take a secret.
    secret_is_fixed: bool = False
    raw: Json = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Listing:
    """It lists a target's hooks. A `full` target takes no more; no API can set `by_hand`."""

    hooks: Sequence[Hook]
    full: bool = False
    by_hand: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Endpoint:
    """It says where deliveries should go, and what signs them."""

    url: str
    secret: str = field(repr=False)


class HookApi(Protocol):
    """It manages one connection's hooks, and raises `Forbidden` where the credential may not."""

    async def targets(self, scope: ScopeName) -> Sequence[Target]:
        """Return the targets whose hook would cover this whole scope or `owner/*`, widest first."""
        ...

    async def listing(self, target: Target) -> Listing: ...

    async def create(self, target: Target, endpoint: Endpoint) -> str:
        """Return the new hook's id. The request must not be sent twice."""
        ...

    async def update(
        self, target: Target, hook: Hook, endpoint: Endpoint, *, new_secret: bool
    ) -> str:
        """Put everything right, keep any further events, and return the hook's id afterwards."""
        ...

    def permission(self, target: Target) -> str:
        """Name the right to manage the hooks there, as a phrase that follows "it needs"."""
        ...
