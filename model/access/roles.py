"""Defines the roles, and what a request is granted."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.access.people import SIGN_IN

# This is the key of whoever uses a server that has no token.
LOCAL_KEY = "local"


class Role(StrEnum):
    """An admin may do everything, and every role may read. Members and agents share no more."""

    READ = "READ"
    MEMBER = "MEMBER"
    AGENT = "AGENT"
    ADMIN = "ADMIN"

    def covers(self, needed: "Role") -> bool:
        return self is Role.ADMIN or needed in (Role.READ, self)

    @property
    def may_read_output(self) -> bool:
        """Keep output from readers: an agent's command may print anything that it can read."""
        return self is not Role.READ


@dataclass(frozen=True, slots=True)
class Grant:
    """`digest` is that of the request's token or session, or None on a server that has no token.

    `key` and `name` are the viewer's. `identities` are those that the token or sign-in is known to
    have, before any alias is followed.
    """

    tenant_id: UUID
    role: Role
    digest: str | None = None
    key: str = LOCAL_KEY
    name: str = "An admin"
    identities: frozenset[str] = frozenset()

    @property
    def is_session(self) -> bool:
        return self.key.startswith(f"{SIGN_IN}:")


@dataclass(frozen=True, slots=True)
class Exposure:
    """A signed delivery came from outside, yet looked like a request made on this machine."""

    webhook_path: str
    seen_at: datetime
