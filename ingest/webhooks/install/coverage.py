"""Finds, for every scope, the widest target whose hooks the credential may manage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ingest.errors import Forbidden, ProviderError
from ingest.source import Source
from ingest.webhooks.install.failures import FAILURES, Outage
from ingest.webhooks.install.hook_api import HookApi, Listing
from model.items.keys import ScopeName
from model.webhooks.hook import Target


@dataclass
class Coverage:
    listings: dict[Target, Listing] = field(default_factory=dict)
    # This is what the provider said of each target that it refused.
    refusals: dict[Target, str] = field(default_factory=dict)
    # For scopes that no hook can cover, this lists their narrowest targets under their widest.
    uncovered: dict[Target, list[Target]] = field(default_factory=dict)
    # These `owner/*` patterns are covered scope by scope.
    expanded: list[str] = field(default_factory=list)
    failures: dict[str, Exception] = field(default_factory=dict)


class Survey:
    """It asks about each target once, so the scopes under one organisation cost one listing."""

    def __init__(self, api: HookApi, source: Source, refusals: Mapping[Target, str]) -> None:
        self._api = api
        self._source = source
        self._found = Coverage(refusals=dict(refusals))
        self._outage = Outage()

    async def cover(self, scopes: Sequence[ScopeName]) -> Coverage:
        for scope in scopes:
            await self._try(scope)
        return self._found

    async def _try(self, scope: ScopeName) -> None:
        if self._outage.is_certain:
            return
        try:
            await self._cover(scope)
        except FAILURES as error:
            self._fail(scope.repo, error)

    async def _cover(self, scope: ScopeName) -> None:
        targets = await self._api.targets(scope)
        for target in targets:
            if target.name == scope.repo and not scope.provider_id:
                # A typed name may be wrong, or a former one, to which nothing can be written.
                if not (found := await self._source.find_scope(scope)):
                    raise ProviderError("not found; check the name, and the credential's access")
                return await self._cover(found)
            if not await self._is_refused(target):
                return None
        if scope.repo.endswith("/*"):
            return await self._expand(scope.repo)
        narrowest = self._found.uncovered.setdefault(targets[0], [])
        if targets[-1] not in narrowest:
            narrowest.append(targets[-1])
        return None

    async def _expand(self, pattern: str) -> None:
        if not (scopes := await self._source.scopes_under(pattern.removesuffix("/*"))):
            raise ProviderError("the credential sees nothing there; check the name")
        self._found.expanded.append(pattern)
        for scope in scopes:
            await self._try(scope)

    async def _is_refused(self, target: Target) -> bool:
        """List the target. A failure is no refusal, or an outage would hook every repository."""
        found = self._found
        if not (
            target in found.listings or target in found.refusals or str(target) in found.failures
        ):
            try:
                found.listings[target] = await self._api.listing(target)
            except Forbidden as refusal:
                found.refusals[target] = str(refusal)
            except FAILURES as error:
                self._fail(str(target), error)
        return target in found.refusals

    def _fail(self, what: str, error: Exception) -> None:
        self._found.failures[what] = error
        self._outage.count(error)
