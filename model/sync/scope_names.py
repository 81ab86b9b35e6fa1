"""Says which scopes a name in a filter stands for."""

from collections.abc import Iterable, Mapping, Sequence

from model.errors import Refused
from model.sync.scope import patterns_over


class ScopeNames:
    """A filter may name a scope by a name that it has since lost, or by an `owner/*` over it."""

    def __init__(self, former_names: Mapping[str, Sequence[str]]) -> None:
        current = {repo.lower() for repo in former_names}
        self._meant: dict[str, set[str]] = {}
        for repo, former in former_names.items():
            # A name that another scope has taken is that scope's.
            given_up = {each.lower() for each in former} - current
            for name in (repo.lower(), *patterns_over(repo.lower()), *given_up):
                self._meant.setdefault(name, set()).add(repo.lower())

    def meant_by(self, typed: Iterable[str]) -> set[str]:
        """A name that no scope has any longer stays, so that the filter still narrows."""
        names = (each.strip().lower() for each in typed)
        return {repo for name in names for repo in self._meant.get(name, {name})}

    def require(self, typed: Iterable[str]) -> None:
        for name in typed:
            if name.strip().lower() not in self._meant:
                raise Refused(f"no scope is called {name.strip()[:100]!r}; add it first")
