"""Reads from Gitea."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import compress

from yarl import URL

from ingest.advice import Advice
from ingest.errors import Forbidden, ProviderError
from ingest.forge import PullRequests
from ingest.pipeline.batch import SetAside
from ingest.providers.gitea import search
from ingest.providers.gitea.advice import advise
from ingest.providers.gitea.catalog import read_catalog
from ingest.providers.gitea.details import Details
from ingest.providers.gitea.paging import Bookmark, Rows, rows_after
from ingest.providers.gitea.people import people
from ingest.providers.gitea.pulls.conflicts import Conflicts
from ingest.providers.gitea.pulls.probes import may_differ
from ingest.providers.gitea.pulls.pull_requests import GiteaPullRequests
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, in_repository, page_in, scope_of
from ingest.providers.gitea.settings import GiteaSettings
from ingest.providers.gitea.tickets.access import WriteAccess
from ingest.providers.gitea.tickets.reader import GiteaTicketReader
from ingest.providers.gitea.tickets.writer import GiteaWriter
from ingest.providers.gitea.translate import handle_of
from ingest.source import Changes, Page, Reading
from ingest.tracker import TicketReader, Writer
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, stamp
from ingest.transport.one_by_one import read_each
from model.chunks import chunks
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone
from model.sync.sweep import OpenPulls
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog

# Each listing asks for one state. Issues and pull requests are in one list.
_STATES = {"open items": "open", "closed items": "closed", "items": "all"}
FEW = 4


class GiteaClient:
    page_size = MOST_PER_PAGE
    # Each item takes requests of its own, so a larger batch would only be stored later.
    read_size = 25

    def __init__(self, settings: GiteaSettings, http_context: HttpContext) -> None:
        self._settings = settings
        self._http_context = http_context
        self._rest = Rest(settings, http_context)
        self._conflicts = Conflicts(self._rest)
        access = WriteAccess(self._rest)
        reader = GiteaTicketReader(self._rest, access)
        self.ticket_reader: TicketReader = reader
        self.writer: Writer = GiteaWriter(self._rest, reader, access)
        self.pull_requests: PullRequests = GiteaPullRequests(self._rest, reader, access)

    async def whoami(self) -> str:
        return str((await self._rest.one(("user",)))["login"])

    async def own_account(self) -> Person | None:
        return next(iter(people([await self._rest.one(("user",))])), None)

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        repository = await self._rest.repository(scope)
        return scope_of(repository) if repository else None

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        """List an owner only for many scopes: that takes two requests or more, unlike a look-up."""
        found = []
        for owner, count in Counter(scope.repo.partition("/")[0] for scope in scopes).items():
            found += (count > FEW and await self._owned_by(owner)) or []
        return found

    async def visible_scopes(self) -> Sequence[ScopeName]:
        """Without `uid`, the search would list every public repository of the server."""
        own = {"uid": (await self._rest.one(("user",)))["id"], "sort": "id", "order": "asc"}
        listed = await self._rest.every(("repos", "search"), "data", **own)
        return [scope for scope in map(scope_of, listed) if not scope.archived]

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        if (found := await self._owned_by(owner)) is None:
            raise ProviderError(
                f"Gitea has no user or organisation {owner} that this token can see; check the name"
            )
        return [scope for scope in found if not scope.archived]

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        return await search.changes(self._rest, scopes, since)

    async def changed_pulls(self, parts: OpenPulls) -> AsyncIterator[list[Handle]]:
        probe = partial(may_differ, self._rest, self._conflicts)
        async for part in parts:
            for pulls in chunks(part, self.read_size):
                differing = await read_each(pulls, probe)
                yield [each.handle for each in compress(pulls, differing)]

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        return await search.unlisted(self._rest, handles, since)

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        return await read_catalog(self._rest, scopes)

    async def advice(self, scopes: Sequence[ScopeName], webhook_url: URL) -> list[Advice]:
        return await advise(self._rest, self._settings, scopes, webhook_url)

    def listings(self, window: Window) -> Sequence[str]:
        if window.part:
            return ("closed items",)
        return ("open items", "closed items") if window.cold else ("items",)

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        filters = {"state": _STATES[listing]}
        if window.since and filters["state"] != "open":
            filters["since"] = stamp(window.since.replace(microsecond=0))
        if window.until:
            filters["before"] = stamp(window.until.replace(microsecond=0) + timedelta(seconds=1))
        fetch = partial(self._listed, scope, filters)
        listed, end = await rows_after(fetch, Bookmark.parse(position.cursor), size)
        handles = list(map(handle_of, listed.rows))
        if any(handle.scope_provider_id != scope.provider_id for handle in handles):
            raise ProviderError(f"another repository has just taken the name {scope.repo}")
        whole = Reading() if window.ids_only else await self._with_details(listed.rows)
        return Page(
            items=whole.items,
            aside=whole.aside,
            notes=whole.notes,
            handles=handles if window.ids_only else (),
            as_of=listed.as_of,
            more=listed.more,
            cursor=end.cursor,
        )

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read by key. Gitea has no read by id, but an item keeps its repository and number."""
        by_scope, aside = defaultdict(list), []
        for handle in handles:
            if handle.key:
                by_scope[handle.scope].append(handle)
            else:
                aside.append(SetAside(handle, "Gitea finds an item only by its key"))
        found: dict[Handle, Json] = {}
        for scope, asked in by_scope.items():
            found |= await self._in_scope(scope, asked)
        whole = await self._with_details(list(found.values()))
        errors = {each.handle: each.error for each in whole.aside}
        aside += [
            SetAside(handle, errors[handle_of(item)])
            for handle, item in found.items()
            if handle_of(item) in errors
        ]
        gone = [Gone(handle) for handle in handles if handle.key and handle not in found]
        return Reading(items=whole.items, gone=gone, aside=aside, notes=whole.notes)

    async def _owned_by(self, owner: str) -> list[ScopeName] | None:
        """Use a search: an owner's own list is filtered after paging, so its pages can be empty."""
        if not (account := await self._rest.maybe(("users", owner))):
            return None
        owned = {"uid": account["id"], "exclusive": "true", "sort": "id", "order": "asc"}
        return list(map(scope_of, await self._rest.every(("repos", "search"), "data", **owned)))

    async def _with_details(self, items: Sequence[Json]) -> Reading:
        return await Details(self._rest, self._http_context, self._conflicts).add(items)

    async def _in_scope(self, scope: ScopeName, handles: Sequence[Handle]) -> dict[Handle, Json]:
        found = await self._numbered(scope.repo, handles)
        missed = [handle for handle in handles if handle not in found]
        # Once another repository has taken a former name, that name leads there.
        current = await self.find_scope(scope) if missed and scope.provider_id else None
        if current and current.repo != scope.repo:
            found |= await self._numbered(current.repo, missed)
        if current and not found:
            # Items that the token may not read are not found either. Only their list tells.
            await self._listed(current, {}, 1, 1)
        return found

    async def _numbered(self, repo: str, handles: Sequence[Handle]) -> dict[Handle, Json]:
        async def read(handle: Handle) -> Json | None:
            assert handle.key
            return await self._rest.maybe(in_repository(repo, "issues", handle.key.number))

        items = await read_each(handles, read)
        pairs = zip(handles, items, strict=True)
        return {handle: item for handle, item in pairs if item and _is_match(item, handle)}

    async def _listed(self, scope: ScopeName, filters: Json, number: int, limit: int) -> Rows:
        route = in_repository(scope.repo, "issues")
        try:
            reply = await self._rest.get(route, **filters, page=number, limit=limit)
        except NotFound:
            # A repository with its issues and pull requests switched off has no list at all.
            reply = await self._rest.get(in_repository(scope.repo))
            own_issues = dig(reply.json, "has_issues") and not dig(reply.json, "external_tracker")
            if own_issues or dig(reply.json, "has_pull_requests"):
                raise Forbidden(
                    f"the token's user may read neither the issues nor the pull requests of"
                    f" {scope.repo}; give its team read access to them"
                ) from None
            return Rows([], False, reply.as_of)
        return page_in(reply, number)


def _is_match(item: Json, asked: Handle) -> bool:
    found = handle_of(item)
    same_scope = asked.scope_provider_id in (None, found.scope_provider_id)
    return same_scope and asked.provider_id in (None, found.provider_id)
