"""A sweep asks a connection what changed in many scopes at once, and queues the reads."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from ingest.context import ConnectionContext
from ingest.source import Forge
from ingest.sweeps.failures import Errors, attempt, isolating
from ingest.sweeps.identify import ScopeIdentifier, ScopeNotFound
from ingest.sweeps.walker import Progress, Walker
from ingest.transport.rate_gate import spending
from model.items.keys import Handle
from model.sync import sweep_schedule as rules
from model.sync.budget import Urgency
from model.sync.run import Feed
from model.sync.scope import Scope


class Sweep:
    """A scope that fails at one step is left out of the rest, and stops no other.

    `cost` is the budget's seconds that the asking took. Reads and walks are not in it, since they
    follow from what has changed, however often that is asked.
    """

    def __init__(
        self, context: ConnectionContext, interval: timedelta, progress: Progress | None = None
    ) -> None:
        self._context = context
        self._mirror = context.mirror
        self._interval = interval
        self._progress = progress
        self._identifier = ScopeIdentifier(context)
        self._identified: dict[UUID, Scope | None] = {}
        self._not_found: Errors = {}
        self._to_walk: list[Scope] = []
        self.errors: Errors = {}
        # These scopes were not found, and the miss was counted in place of their audit.
        self.audited: set[UUID] = set()
        self.queued = 0
        self.cost = 0.0

    async def run(self, scopes: Sequence[Scope]) -> None:
        async with self._context.gate.cached(Urgency.CHANGES) as spent:
            warm = [scope for scope in await self._identify(scopes) if scope.watermark]
            self._to_walk = rules.lagging(warm, 2 * self._interval + self._context.policy.overlap)
            behind = {scope.id for scope in self._to_walk}
            # What a scope's notes say is worked out afresh when a person asks for its sweep.
            if requested := [scope for scope in warm if scope.requests]:
                await self._clear_notes(requested)
            self.errors |= await isolating([s for s in warm if s.id not in behind], self._list)
            if isinstance(self._context.source, Forge):
                self.errors |= await isolating(self._healthy(warm), self._probe_pulls)
        if requested and self._context.follows_pulls:
            # No probe sees a conflict on a pull request that is not approved.
            await self._mirror.followed_pulls.read_all_in([s.provider_id for s in requested])
        self.cost = spent.seconds
        with spending(Urgency.CHANGES):
            for scope in self._healthy(self._to_walk):
                if error := await attempt(Walker(self._context, scope, self._progress).catch_up()):
                    self.errors[scope.id] = error
        ids = [scope.id for scope in self._healthy(warm)]
        async for handles in self._mirror.inventory.outdated(
            ids, self._context.plugin.query_version
        ):
            await self._mirror.queue.add(handles, Feed.AUDIT)

    def _healthy(self, scopes: Sequence[Scope]) -> list[Scope]:
        return list({scope.id: scope for scope in scopes if scope.id not in self.errors}.values())

    async def _identify(self, scopes: Sequence[Scope]) -> list[Scope]:
        """Return the scopes as they now are. `owner/*` goes first: its list identifies others."""
        self.errors |= await isolating([scope for scope in scopes if scope.owner], self._expand)
        self.errors |= await isolating([s for s in scopes if not s.owner], self._follow)
        self.errors |= self._not_found
        return self._healthy([scope for scope in self._identified.values() if scope])

    async def _expand(self, patterns: Sequence[Scope]) -> None:
        for pattern in patterns:
            if pattern.owner and pattern.id not in self._identified:
                await self._identifier.expand(pattern.owner)
                self._identified[pattern.id] = None

    async def _follow(self, scopes: Sequence[Scope]) -> None:
        left = [scope for scope in scopes if scope.id not in self._identified]
        await self._identifier.load(left)
        for scope in left:
            try:
                self._identified[scope.id] = await self._identifier.follow(scope)
            except ScopeNotFound as error:
                self._identified[scope.id] = None
                self._not_found[scope.id] = error
                if await self._identifier.count_miss(scope):
                    self.audited.add(scope.id)

    async def _clear_notes(self, scopes: Sequence[Scope]) -> None:
        noted = [scope.id for scope in scopes if scope.notes]
        await self._mirror.sweeps.clear_notes([scope.id for scope in scopes])
        if noted:
            async for pulls in self._mirror.inventory.open_pulls(noted):
                await self._queue([each.handle for each in pulls])

    async def _list(self, scopes: Sequence[Scope]) -> None:
        """Queue the changed items and move the watermarks together, so that no change is lost."""
        context = self._context
        marks: dict[str | None, datetime] = {
            s.provider_id: s.watermark for s in scopes if s.watermark
        }
        names = [scope.name for scope in scopes]
        changes = await context.source.changes(names, min(marks.values()) - context.policy.overlap)
        to_walk = set(changes.to_walk)
        listed = [scope for scope in scopes if scope.name not in to_walk]
        marks = {scope.provider_id: marks[scope.provider_id] for scope in listed}
        rows = [each for each in changes.items if each.handle.scope_provider_id in marks]
        async with self._mirror.changing("a sweep") as change:
            stored = await self._mirror.items(change).stored(
                [each.handle.id_or_key for each in rows], ()
            )
            times = {each.handle.id_or_key: each.updated_at for each in stored}
            wanted = {
                each.handle.id_or_key: each.handle
                for each in rows
                if rules.needs_read(
                    each,
                    times.get(each.handle.id_or_key),
                    marks[each.handle.scope_provider_id] - changes.blind_for,
                )
            }
            await self._mirror.queue.enqueue(change.tx, wanted.values(), Feed.SWEEP)
            await self._mirror.sweeps.advance(
                change.tx, [scope.id for scope in listed], changes.as_of
            )
            if context.has_agents:
                names = [scope.name for scope in listed]
                await self._mirror.detection.add_baselines(
                    change, context.policy.agents, names, changes.as_of
                )
        self._to_walk += [scope for scope in scopes if scope.name in to_walk]
        self._count(list(wanted.values()))

    async def _probe_pulls(self, scopes: Sequence[Scope]) -> None:
        source = self._context.source
        assert isinstance(source, Forge)
        parts = self._mirror.inventory.open_pulls([scope.id for scope in scopes])
        async for handles in source.changed_pulls(parts):
            await self._queue(handles)

    async def _queue(self, handles: Sequence[Handle]) -> None:
        if handles:
            await self._mirror.queue.add(handles, Feed.SWEEP)
            self._count(handles)

    def _count(self, handles: Sequence[Handle]) -> None:
        self.queued += len(handles)
        for repo, count in Counter(handle.scope.repo for handle in handles).items():
            if self._progress:
                self._progress(repo, count)
