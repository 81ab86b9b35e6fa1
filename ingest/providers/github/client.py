"""Reads from GitHub."""

from collections import defaultdict
from collections.abc import Sequence

from ingest.errors import ProviderError
from ingest.providers.github import queries
from ingest.providers.github.access import Access
from ingest.providers.github.account import GitHubAccount
from ingest.providers.github.catalog import read_catalog
from ingest.providers.github.listing import CHANGED, COLD, PAGE_SIZE, Listing
from ingest.providers.github.partial import found
from ingest.providers.github.reader import Reader
from ingest.providers.github.translate import scope_of
from ingest.replies import Json, dig, nodes, text_at
from ingest.source import Page, Reading
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import connection_in
from ingest.transport.http import Wire
from ingest.transport.nested import complete
from model.catalog import Catalog
from model.coordinate import Handle, ScopeName
from model.walk import Position, Window

# Pages of 50 pull requests with their checks outlast GitHub's ten seconds; 25 do not.
PULLS_AT_ONCE = 25


class GitHubClient:
    page_size = PAGE_SIZE
    # The most that `nodes` takes.
    read_size = 100

    def __init__(self, account: GitHubAccount, wire: Wire) -> None:
        self._access = Access(account, wire)
        self._wire = wire
        self._pulls = BatchSize(PULLS_AT_ONCE)
        self._rest_url = account.rest_url
        self._dependencies = not account.enterprise_server

    async def whoami(self) -> str:
        api = (await self._access.to()).graphql
        return str(dig(found(await api.execute(queries.VIEWER), "viewer"), "login"))

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        """An old name leads to its repository until another takes it. Only REST takes the id."""
        api = await self._access.to(scope.repo)
        owner, _, name = scope.repo.partition("/")
        answer = await api.graphql.execute(queries.REPOSITORY, owner=owner, name=name)
        named = scope_of(repository) if (repository := found(answer, "repository")) else None
        if not scope.provider_id or (named and named.provider_id == scope.provider_id):
            return named
        reply = await api.rest.send("GET", self._rest_url / "repositories" / scope.provider_id)
        path, archived = text_at(reply.json, "full_name"), bool(dig(reply.json, "archived"))
        return ScopeName(path.lower(), scope.provider_id, archived) if path else None

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        api = (await self._access.to(owner)).graphql

        async def after(cursor: str | None) -> Json:
            answer = await api.execute(queries.REPOSITORIES, owner=owner, after=cursor)
            if not (account := found(answer, "repositoryOwner")):
                raise ProviderError(f"GitHub has no user or organisation {owner}; check the name")
            return connection_in(account, "repositories")

        await complete(repositories := await after(None), after)
        return list(map(scope_of, nodes(repositories)))

    def listings(self, window: Window) -> Sequence[str]:
        return tuple(COLD if window.cold else CHANGED)

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        reader = await self._reader(scope.repo)
        return await Listing(reader, scope, listing, window).page(position, size)

    async def read(self, handles: Sequence[Handle]) -> Reading:
        by_reader = defaultdict(list)
        for handle in handles:
            by_reader[await self._reader(handle.scope.repo)].append(handle)
        return Reading.joined([await reader.read(asked) for reader, asked in by_reader.items()])

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        owners = sorted({scope.repo.partition("/")[0] for scope in scopes})
        return await read_catalog({each: (await self._access.to(each)).graphql for each in owners})

    async def _reader(self, repo: str) -> Reader:
        api = (await self._access.to(repo)).graphql
        return Reader(api, self._wire, self._pulls, self._dependencies)
