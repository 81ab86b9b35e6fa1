"""Where a webhook lives at a provider, and what Laneway remembers of one that it installed."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Target:
    """Something that holds hooks. Its kind is the provider's word for it, such as `group`."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True, slots=True, kw_only=True)
class InstalledHook:
    """Its id is unique among the targets of one kind, so a renamed target keeps its hook."""

    target: Target
    id: str
    url: str
    secret_digest: str
    installed_at: datetime
