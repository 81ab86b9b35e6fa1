"""Defines how people and providers name an item."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Sigil = Literal["-", "#", "!"]


class Provider(StrEnum):
    GITEA = "GITEA"
    GITHUB = "GITHUB"
    GITLAB = "GITLAB"
    JIRA = "JIRA"
    LINEAR = "LINEAR"


class Kind(StrEnum):
    ISSUE = "ISSUE"
    PULL_REQUEST = "PULL_REQUEST"


@dataclass(frozen=True, slots=True, order=True)
class Key:
    """A key is RIG-7, acme/web#7 or acme/web!7. Tracker keys are upper case, paths lower case."""

    repo: str
    sigil: Sigil
    number: int

    def __post_init__(self) -> None:
        repo = self.repo.upper() if self.sigil == "-" else self.repo.lower()
        object.__setattr__(self, "repo", repo)

    def __str__(self) -> str:
        return f"{self.repo}{self.sigil}{self.number}"


@dataclass(frozen=True, slots=True, order=True)
class Reference:
    """A reference is a key as someone wrote it. `host` (lower case, no port) is empty if unknown.

    Where many companies share one host, a URL also names the `workspace`.
    """

    key: Key
    host: str = ""
    workspace: str = ""


@dataclass(frozen=True, slots=True)
class ScopeName:
    """This names a team, project or repository, in a key's case, and gives its unchanging id.

    When a provider has just found the scope, it also says whether it is `archived` there, and gives
    its workspace's current and former names. Neither counts in comparisons.
    """

    repo: str
    provider_id: str | None = None
    archived: bool = field(default=False, compare=False)
    workspaces: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Handle:
    """A handle says how to read one item: by its provider id, its key, or both."""

    provider_id: str | None = None
    key: Key | None = None
    scope_provider_id: str | None = None

    @property
    def id_or_key(self) -> str:
        """Return the name under which the item is queued, so that repeated requests merge."""
        return self.provider_id or str(self.key)

    @property
    def scope(self) -> ScopeName:
        """Return what is known of its scope, whose name may be empty."""
        return ScopeName(self.key.repo if self.key else "", self.scope_provider_id)
