"""Defines the roles, and what a request is granted."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID


class Role(StrEnum):
    """Each role may do all that those before it may."""

    READ = "READ"
    AGENT = "AGENT"
    ADMIN = "ADMIN"

    def covers(self, needed: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(needed)

    @property
    def may_read_output(self) -> bool:
        """Keep output from readers: an agent's command may print anything that it can read."""
        return self.covers(Role.AGENT)


@dataclass(frozen=True, slots=True)
class Grant:
    """`digest` is the digest of the request's token, or None on a server that has no token."""

    tenant_id: UUID
    role: Role
    digest: str | None = None


@dataclass(frozen=True, slots=True)
class Exposure:
    """A signed delivery came from outside, yet looked like a request made on this machine."""

    webhook_path: str
    seen_at: datetime
