"""Holds how sign-in is set up. It is apart from the client, which takes a while to import."""

from dataclasses import dataclass, field
from uuid import UUID

from model.access.admission import Admission

START_PATH = "/session/oidc"
CALLBACK_PATH = "/session/oidc/callback"


@dataclass(frozen=True, kw_only=True)
class OidcSettings:
    """`tenant` names the tenant that everyone who signs in belongs to."""

    client_id: str
    client_secret: str = field(repr=False)
    tenant: str
    groups_claim: str
    admission: Admission

    @property
    def issuer(self) -> str:
        return self.admission.issuer


@dataclass(frozen=True)
class SignIn:
    """These are settings that the server has applied, with the id of their tenant."""

    settings: OidcSettings
    tenant_id: UUID
