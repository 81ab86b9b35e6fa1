"""What the API may ask of one connection's ingest: to verify, to queue and to describe."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import orjson

from ingest.context import ConnectionContext, steps_of
from ingest.dag.runner import Trace
from ingest.errors import BadSignature, Malformed, ProviderError, TimedOut
from ingest.pipeline.batch import Batch, Envelope, describe
from ingest.ports import Writer
from ingest.reads.by_id import ById
from ingest.reads.lookup import kind_at_provider
from ingest.source import TicketClient
from ingest.sweeps.ping import Pinger
from ingest.sweeps.team_import import TeamImporter
from ingest.webhooks.intake import Intake, Receipt
from model.errors import DatabaseDown, Refused
from model.items.keys import Handle, Kind, Provider, Reference, ScopeName
from model.sync.read import ReceivedDelivery
from model.sync.scope import in_workspace

DRY_RUN_SECONDS = 20
CHECK_SECONDS = 10


@dataclass(frozen=True, slots=True)
class DryRunStep:
    """`input` and `output` are plain JSON values."""

    node: str
    milliseconds: float
    error: str | None
    input: dict[str, Any]
    output: Any


@dataclass(frozen=True, slots=True)
class DryRun:
    pipeline: str
    provider: Provider
    error: str | None
    absence: str | None
    steps: list[DryRunStep]


class Connector:
    def __init__(self, context: ConnectionContext) -> None:
        self.plugin = context.plugin
        self.settings = context.settings
        self.connection = context.mirror.connection
        self.secret_variable = context.plugin.secret_variable(context.settings)
        self.teams = TeamImporter(context)
        self.pinger = Pinger(context)
        self.agents = context.policy.agents
        # Only a connection whose issues are given to agents has one.
        self.ticket_client: TicketClient | None = None
        self._context = context
        self._scopes = context.mirror.scopes
        self._intake = Intake(context.plugin, context.settings, context.mirror.inbox)

    def read(self, headers: Mapping[str, str], body: bytes) -> ReceivedDelivery:
        return self._intake.read(headers, body)

    async def accept(self, arrival: ReceivedDelivery) -> Receipt:
        return await self._intake.accept(arrival)

    def is_signed(self, headers: Mapping[str, str], body: bytes) -> bool:
        if not (secret := self.settings.webhook_secret):
            return False
        try:
            self.plugin.verify(secret.get_secret_value(), headers, body, datetime.now(UTC))
        except (BadSignature, Malformed):
            return False
        return True

    async def make_up_for_refusals(self) -> None:
        """Wait until a delivery could not be stored, and record that as a gap."""
        await self._intake.has_lost.wait()
        self._intake.has_lost.clear()
        try:
            await self._context.mirror.sweeps.record_gap()
        except DatabaseDown:
            self._intake.has_lost.set()
            raise

    async def set_scope(self, entry: str, enabled: bool) -> UUID:
        name = self.plugin.parse_scope(entry, self.settings)
        await self.check_workspace(entry)
        return await self._scopes.set_enabled(name, enabled)

    async def has_scope(self, entry: str) -> bool:
        """Whether it is stored, enabled or not."""
        try:
            name = ScopeName(self.plugin.parse_scope(entry, self.settings))
        except Refused:
            return False
        return bool((await self._scopes.near(name)).nearest(name))

    async def check_workspace(self, entry: str) -> None:
        """Refuse the URL of another company's scope. Where the provider is silent, let it pass."""
        if not (workspace := self.plugin.workspace_in(entry)):
            return
        name = ScopeName(self.plugin.parse_scope(entry, self.settings))
        with suppress(ProviderError, TimeoutError):
            async with asyncio.timeout(CHECK_SECONDS):
                found = await self._context.source.find_scope(name)
            if found and workspace not in found.workspaces:
                raise Refused(
                    f"that URL is of the {self.plugin.title} workspace {workspace}, but the"
                    f" credential's is {found.workspaces[0]}; to mirror its own {name.repo}, write"
                    " just that"
                )

    async def sweep(self, repo: str | None, full: bool) -> list[UUID]:
        """The enabled scopes that are now due: all, or those that `repo` names."""
        scopes = [scope for scope in await self._scopes.all() if scope.enabled]
        if repo is not None:
            try:
                name = self.plugin.parse_scope(repo, self.settings)
            except Refused:
                return []
            under = name.removesuffix("*") if name.endswith("/*") else None
            scopes = [
                scope
                for scope in scopes
                if name in (scope.repo, *scope.former_repos)
                or (under and scope.repo.startswith(under))
            ]
        ids = [scope.id for scope in scopes]
        await self._scopes.request_sweep(ids, audit=full)
        await self._context.mirror.queue.try_now()
        return ids

    async def backfill(self, finished_since: datetime | None, *, backlog: bool) -> None:
        ids = [scope.id for scope in await self._scopes.all() if scope.enabled and not scope.owner]
        backlog = backlog and self.plugin.leaves_out_backlog
        await self._scopes.request_backfill(ids, finished_since, backlog=backlog)

    def could_have(self, reference: Reference) -> bool:
        """By its shape and its host alone."""
        is_here = reference.host in ("", self.connection.host)
        return is_here and reference.key.sigil in self.plugin.sigils

    async def covers(self, reference: Reference) -> bool:
        if not self.could_have(reference):
            return False
        name = ScopeName(reference.key.repo)
        scope = (await self._scopes.near(name)).nearest(name)
        return bool(scope and scope.enabled and in_workspace(reference, scope.workspaces))

    async def kind_at_provider(self, reference: Reference) -> Kind | None:
        """Read it live, in a mirrored scope or not, and store nothing. None if it is not there."""
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return await kind_at_provider(self._context, reference)
        except TimeoutError:
            raise TimedOut("it is slow or rate limited; try again later") from None

    async def resync(self, handle: Handle) -> None:
        await self._context.mirror.inbox.resync(handle)

    async def dry_run(self, handle: Handle) -> DryRun:
        request = ById(
            await self._context.mirror.sweeps.begin_read(), [handle], self._context.read_size
        )
        pipeline = self.plugin.pipeline
        teams = []

        # Asked here and not in the node, so that a real run pays nothing for it.
        async def look(store: Writer, trace: Trace) -> None:
            if upserted := trace.values.get("upsert"):
                teams.extend(await store.winners([each.id for each in upserted.accepted]))

        try:
            async with asyncio.timeout(DRY_RUN_SECONDS):
                trace = await self._context.rehearse(request, look)
        except TimeoutError:
            raise Refused(f"{self.plugin.title} is slow or rate limited; try again later") from None
        steps = []
        for visit, step in zip(trace.visits, steps_of(trace), strict=True):
            given = {name: trace.values[name] for name in pipeline.needs(visit.node)}
            inputs, output = _plain([given or {"request": handle}, trace.values.get(step.node)])
            if step.node == "attribute" and output:
                output = {"teams": teams} | output
            steps.append(DryRunStep(step.node, step.milliseconds, step.error, inputs, output))
        error = describe(trace.error) if trace.error else None
        absence = _absence(trace.values.get("fetch"), self.plugin.title)
        return DryRun(pipeline.name, self.plugin.provider, error, absence, steps)


def _absence(fetched: Batch[Envelope] | None, title: str) -> str | None:
    """Say why a read that did not fail gave no item."""
    if fetched is None or fetched.items or fetched.aside:
        return None
    if any(each.erase for each in fetched.gone):
        return f"It is confidential at {title}, and so is not mirrored."
    return f"{title} has no such item, or hides it from this credential."


def _plain(value: Any) -> Any:
    def unknown(each: Any) -> Any:
        return sorted(map(str, each)) if isinstance(each, set | frozenset) else str(each)

    return orjson.loads(orjson.dumps(value, default=unknown, option=orjson.OPT_NON_STR_KEYS))
