"""Defines connections and the scopes that they mirror, and finds an item's scope."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.items.keys import Provider, Reference, ScopeName

# A scope is missing once this many audits in a row have not found it.
MISSES_UNTIL_MISSING = 2
DEFAULT_CONNECTION = "default"


@dataclass(frozen=True, slots=True)
class Connection:
    id: UUID
    tenant_id: UUID
    provider: Provider
    name: str
    host: str
    has_webhook_secret: bool

    @property
    def webhook_path(self) -> str:
        path = f"/webhooks/{self.provider.lower()}"
        return path if self.name == DEFAULT_CONNECTION else f"{path}/{self.name}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    id: UUID
    repo: str
    former_repos: list[str]
    provider_id: str | None
    workspaces: list[str]
    enabled: bool
    # `named` is false if only an `owner/*` stands for the scope. Such a scope is disabled and
    # `left_out` while it is archived or missing at the provider.
    named: bool
    left_out: bool
    watermark: datetime | None
    caught_up_at: datetime | None
    last_audit_at: datetime | None
    sweep_due_at: datetime
    requests: int
    audit_requests: int
    failures: int
    bulk_failures: int
    misses: int
    notes: list[str]
    finished_since: datetime | None
    finished_wanted_since: datetime | None
    backlog_wanted: bool

    @property
    def name(self) -> ScopeName:
        return ScopeName(self.repo, self.provider_id)

    @property
    def owner(self) -> str | None:
        """Return the owner if this is an `owner/*`, which stands for scopes and has no items."""
        return self.repo.removesuffix("/*") if self.repo.endswith("/*") else None


@dataclass(frozen=True, slots=True)
class RemovedScope:
    """A person removed this scope, which had all these names. Only a person adds it again."""

    repos: list[str]
    provider_id: str | None

    def is_called(self, name: ScopeName) -> bool:
        """Compare ids where both have one, since a new repository may reuse a name."""
        if self.provider_id and name.provider_id:
            return self.provider_id == name.provider_id
        return name.repo in self.repos


class ScopeIndex:
    """Finds the scope of an item, whose team or repository may have been renamed."""

    def __init__(self, scopes: Iterable[Scope], removed: Iterable[RemovedScope] = ()) -> None:
        self._removed = list(removed)
        self._by_id: dict[str | None, Scope] = {}
        self._by_name: dict[str, Scope] = {}
        self._by_former_name: dict[str, Scope] = {}
        for scope in scopes:
            if scope.provider_id:
                self._by_id[scope.provider_id] = scope
            self._by_name[scope.repo] = scope
            self._by_former_name |= dict.fromkeys(scope.former_repos, scope)

    def of(self, name: ScopeName) -> Scope | None:
        """Return the scope that this surely is."""
        if scope := self._by_id.get(name.provider_id):
            return scope
        scope = self._by_name.get(name.repo)
        return scope if scope and not scope.provider_id else None

    def nearest(self, name: ScopeName) -> Scope | None:
        """Return the scope that this is, or whose name it has or had."""
        return self.of(name) or self._by_name.get(name.repo) or self._by_former_name.get(name.repo)

    def existing_and_new(
        self, names: Iterable[ScopeName]
    ) -> tuple[dict[ScopeName, Scope], list[ScopeName]]:
        """Split the names into those with a scope and those that need one. Skip removed ones."""
        existing, new = {}, []
        for name in dict.fromkeys(names):
            if name.provider_id:
                scope = self.of(name) or self._left_out_as(name.repo)
            else:
                scope = self.nearest(name)
            if scope:
                existing[name] = scope
            elif not self.was_removed(name):
                new.append(name)
        return existing, new

    def _left_out_as(self, repo: str) -> Scope | None:
        """Find a left-out row for a new repository to take, so that no two rows share a name."""
        scope = self._by_name.get(repo)
        return scope if scope and scope.left_out else None

    def was_removed(self, name: ScopeName) -> bool:
        return any(each.is_called(name) for each in self._removed)

    def outdated_by(self, name: ScopeName) -> Scope | None:
        """Return the scope whose name or id this contradicts, or the `owner/*` that lacks it.

        News from a scope that is left out may mean that it is back.
        """
        if scope := self.of(name):
            if not scope.left_out:
                return scope if name.repo and scope.repo != name.repo else None
        elif (scope := self._by_name.get(name.repo)) and not scope.left_out:
            return scope if name.provider_id else None
        elif self.was_removed(name):
            return None
        return next(filter(None, map(self._by_name.get, patterns_over(name.repo))), None)


def patterns_over(repo: str) -> list[str]:
    """Return `a/b/*` and `a/*` for `a/b/c`. No provider nests deeper than twenty groups."""
    parts = repo.split("/", 21)
    return ["/".join([*parts[:depth], "*"]) for depth in range(len(parts) - 1, 0, -1)]


def in_workspace(reference: Reference, workspaces: Collection[str]) -> bool:
    """Say whether it may be in a scope with these workspaces, which has none until it is swept."""
    return not (reference.workspace and workspaces) or reference.workspace in workspaces
