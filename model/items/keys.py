"""How an item is named: by people, and by its provider."""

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
    """RIG-7, acme/web#7 or acme/web!7. Tracker keys are upper case and paths lower case."""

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
    """A key as someone wrote it. `host` (lower case, no port) is empty unless it is known.

    Where many companies share one host, a URL also names the `workspace`.
    """

    key: Key
    host: str = ""
    workspace: str = ""


@dataclass(frozen=True, slots=True)
class ScopeName:
    """A team, project or repository: its name, in a key's case, and its unchanging id.

    One that a provider has just found also tells whether it is `archived` there, and the names,
    former ones too, of its workspace. Neither is part of what it is called.
    """

    repo: str
    provider_id: str | None = None
    archived: bool = field(default=False, compare=False)
    workspaces: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Handle:
    """All that is known of how to read one item: its provider id, its key, or both."""

    provider_id: str | None = None
    key: Key | None = None
    scope_provider_id: str | None = None

    @property
    def id_or_key(self) -> str:
        """What repeats of this item merge on."""
        return self.provider_id or str(self.key)

    @property
    def scope(self) -> ScopeName:
        """As far as it is known: the name may be empty."""
        return ScopeName(self.key.repo if self.key else "", self.scope_provider_id)
