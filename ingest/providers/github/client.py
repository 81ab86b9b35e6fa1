"""Reads from GitHub, and holds the parts that serve agents and writes."""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TypeVar

from ingest.errors import ProviderError
from ingest.forge import PullRequests
from ingest.known_conflicts import KnownConflicts
from ingest.providers.github import queries, repositories
from ingest.providers.github.access import Access
from ingest.providers.github.available_fields import AvailableFields
from ingest.providers.github.catalog import read_catalog
from ingest.providers.github.listing import CHANGED, COLD, FINISHED, PAGE_SIZE, Listing
from ingest.providers.github.partial import PLANNING, found
from ingest.providers.github.people import person_of
from ingest.providers.github.pulls.probes import PullProbe
from ingest.providers.github.pulls.pull_requests import GitHubPullRequests
from ingest.providers.github.reader import Reader, nodes_by_id
from ingest.providers.github.responses import Denied
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets.mutations import Mutations
from ingest.providers.github.tickets.reader import GitHubTicketReader
from ingest.providers.github.tickets.writer import GitHubWriter
from ingest.providers.github.translate import scope_of
from ingest.source import Changes, Page, Reading
from ingest.tracker import TicketReader, Writer
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, nodes, text_at
from ingest.transport.nested import complete
from model.chunks import chunks
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.sweep import OpenPulls
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog

T = TypeVar("T")

# Pages of 50 pull requests with their checks outlast GitHub's ten seconds; 25 do not.
PULLS_AT_ONCE = 25


class GitHubClient:
    page_size = PAGE_SIZE
    # This is the most that `nodes` takes.
    read_size = 100

    def __init__(self, settings: GitHubSettings, http_context: HttpContext) -> None:
        self._access = Access(settings, http_context)
        self._http_context = http_context
        self._pulls = BatchSize(PULLS_AT_ONCE)
        self._listed = BatchSize(repositories.LISTED_AT_ONCE)
        self._probe = PullProbe(self._pulls, http_context)
        self._rest_url = settings.rest_url
        self._conflicts = KnownConflicts()
        self._fields = AvailableFields(enterprise_server=settings.enterprise_server)
        self.ticket_reader: TicketReader = GitHubTicketReader(settings, self._access, http_context)
        # GitHub asks for a second between mutations, which this is under the default policy.
        mutations = Mutations(4 * http_context.backoff_seconds)
        self.writer: Writer = GitHubWriter(settings, self._access, mutations)
        self.pull_requests: PullRequests = GitHubPullRequests(
            settings, self._access, http_context, mutations, self.find_scope
        )

    async def whoami(self) -> str:
        api = (await self._access.api_for()).graphql
        return str(dig(found(await api.execute(queries.VIEWER), "viewer"), "login"))

    async def own_account(self) -> Person | None:
        return None if self._access.is_app else person_of({"login": await self.whoami()})

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        """Try the name, which redirects until it is reused, then the id, which only REST takes."""
        api = await self._access.api_for(scope.repo)
        owner, _, name = scope.repo.partition("/")
        answer = await api.graphql.execute(queries.REPOSITORY, owner=owner, name=name)
        named = scope_of(repository) if (repository := found(answer, "repository")) else None
        if not scope.provider_id or (named and named.provider_id == scope.provider_id):
            return named
        reply = await api.rest.send("GET", self._rest_url / "repositories" / scope.provider_id)
        path, archived = text_at(reply.json, "full_name"), bool(dig(reply.json, "archived"))
        return ScopeName(path.lower(), scope.provider_id, archived) if path else None

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        found = []
        for api, asked in await self._by_credential(scopes, lambda scope: scope.repo):
            for part in chunks(asked, repositories.FOUND_AT_ONCE):
                found += await repositories.find(api, part)
        return found

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        parts = []
        for api, asked in await self._by_credential(scopes, lambda scope: scope.repo):
            parts += await self._listed.split(
                asked, partial(repositories.latest_changes, api, since)
            )
        return Changes.joined(parts)

    async def changed_pulls(self, parts: OpenPulls) -> AsyncIterator[list[Handle]]:
        number = 0
        async for part in parts:
            self._conflicts.note_mirrored(part)
            for api, pulls in await self._by_credential(part, lambda pull: pull.handle.scope.repo):
                async for handles in self._probe.changed(api, number, pulls):
                    yield handles
            number += 1

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        vanished = []
        for api, asked in await self._by_credential(handles, lambda handle: handle.scope.repo):
            for part in chunks(asked, self.read_size):
                slots = await nodes_by_id(api, queries.EXISTING, part)
                vanished += [handle for handle, (item, _) in slots.items() if not item]
        return vanished

    async def visible_scopes(self) -> Sequence[ScopeName]:
        api = (await self._access.api_for()).graphql
        if self._access.is_app:
            return [each for at in self._access.owners for each in await self.scopes_under(at)]

        async def after(cursor: str | None) -> Json:
            # Where single sign-on shuts the token out, a repository is null, and the rest stand.
            answer = await api.execute(queries.OWN_REPOSITORIES, after=cursor)
            return connection_in(answer.data.get("viewer") or {}, "repositories")

        await complete(listed := await after(None), after)
        return list(map(scope_of, nodes(listed)))

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        api = (await self._access.api_for(owner)).graphql

        async def after(cursor: str | None) -> Json:
            answer = await api.execute(queries.REPOSITORIES, owner=owner, after=cursor)
            if not (account := found(answer, "repositoryOwner")):
                raise ProviderError(f"GitHub has no user or organisation {owner}; check the name")
            return connection_in(account, "repositories")

        await complete(listed := await after(None), after)
        return list(map(scope_of, nodes(listed)))

    def listings(self, window: Window) -> Sequence[str]:
        return FINISHED if window.part else tuple(COLD if window.cold else CHANGED)

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        return await self._with_reader(
            scope.repo.partition("/")[0],
            lambda reader: Listing(reader, scope, listing, window).page(position, size),
        )

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read together the items of all owners that have the same credential and fields."""
        groups: defaultdict[tuple[GraphQL, frozenset[str]], list[Handle]] = defaultdict(list)
        for api, its in await self._by_credential(handles, lambda handle: handle.scope.repo):
            for handle in its:
                groups[api, await self._fields.lacking(api, _owner_of(handle))].append(handle)
        return Reading.joined(
            [
                await self._with_reader(_owner_of(its[0]), partial(Reader.read, handles=its))
                for its in groups.values()
            ]
        )

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        owners = sorted({scope.repo.partition("/")[0] for scope in scopes})
        return await read_catalog(
            {each: (await self._access.api_for(each)).graphql for each in owners}
        )

    async def _by_credential(
        self, things: Sequence[T], repo_of: Callable[[T], str]
    ) -> list[tuple[GraphQL, list[T]]]:
        by_api = defaultdict(list)
        for thing in things:
            by_api[(await self._access.api_for(repo_of(thing))).graphql].append(thing)
        return list(by_api.items())

    async def _with_reader(self, owner: str, read: Callable[[Reader], Awaitable[T]]) -> T:
        """Read once more if the credential turns out to have lost its access to projects."""
        api = (await self._access.api_for(owner)).graphql
        lacking = await self._fields.lacking(api, owner)
        reader = Reader(api, self._http_context, self._pulls, lacking, self._conflicts)
        try:
            return await read(reader)
        except Denied:
            if lacking >= PLANNING or (now := await self._fields.ask_again(api, owner)) == lacking:
                raise
            return await read(replace(reader, lacking=now))


def _owner_of(handle: Handle) -> str:
    return handle.scope.repo.partition("/")[0]
