"""Describes where a webhook lives at a provider, and what is kept of an installed one."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Target:
    """A target holds hooks. Its kind is the provider's word for it, such as `group`."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True, slots=True, kw_only=True)
class InstalledHook:
    """A hook's id is unique among the targets of one kind, so a renamed target keeps its hook."""

    target: Target
    id: str
    url: str
    secret_digest: str
    installed_at: datetime
