"""The program gives the API everything that it needs in one object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from api.auth.oidc_settings import SignIn
from ingest.connector import Connector
from ingest.plugin import Plugin
from model.items.keys import Provider
from model.notifications.rule import DestinationType
from model.store.db.database import Database, Store
from model.store.db.pools import Workload


@dataclass(frozen=True, kw_only=True)
class Dependencies:
    """`store` belongs to the bootstrap tenant.

    `history` is how far back finished work is fetched unasked.
    """

    database: Database
    store: Store
    connectors: Sequence[Connector]
    plugins: Mapping[Provider, Plugin[Any]]
    version: str
    history: timedelta
    # These are each tenant's destinations, by name. Their addresses never reach the API.
    destinations: Mapping[UUID, Mapping[str, DestinationType]] = field(default_factory=dict)
    demo: bool = False
    public_url: str | None = None
    sign_in: SignIn | None = None

    def connectors_of(self, tenant_id: UUID) -> list[Connector]:
        return [each for each in self.connectors if each.connection.tenant_id == tenant_id]

    def destinations_of(self, tenant_id: UUID) -> Mapping[str, DestinationType]:
        return self.destinations.get(tenant_id, {})

    def store_of(self, tenant_id: UUID, workload: Workload = Workload.GENERAL) -> Store:
        return replace(self.store, tenant_id=tenant_id, workload=workload)
