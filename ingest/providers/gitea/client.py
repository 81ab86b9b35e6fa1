"""Reads from Gitea."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from yarl import URL

from ingest.batch import Gone, SetAside
from ingest.errors import Forbidden, ProviderError, UnexpectedReply
from ingest.providers.gitea.account import GiteaAccount
from ingest.providers.gitea.advice import advise
from ingest.providers.gitea.catalog import read_catalog
from ingest.providers.gitea.details import Conflicts, Details
from ingest.providers.gitea.dialect import NotFound
from ingest.providers.gitea.paging import Place, Rows, rows_after
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, in_repository, rows_in, scope_of
from ingest.providers.gitea.translate import handle_of
from ingest.replies import Json, dig, stamp
from ingest.source import Advice, Page, Reading
from ingest.transport.http import Wire
from ingest.transport.one_by_one import read_each
from model.catalog import Catalog
from model.coordinate import Handle, ScopeName
from model.walk import Position, Window

# Each listing's state. Issues and pull requests are in one list.
_STATES = {"open items": "open", "closed items": "closed", "items": "all"}


class GiteaClient:
    page_size = MOST_PER_PAGE
    # Each item takes requests of its own, so a larger batch would only be stored later.
    read_size = 25

    def __init__(self, account: GiteaAccount, wire: Wire) -> None:
        self._account = account
        self._wire = wire
        self._rest = Rest(account, wire)
        self._conflicts: Conflicts = {}

    async def whoami(self) -> str:
        return str((await self._rest.one(("user",)))["login"])

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        repository = await self._rest.repository(scope)
        return scope_of(repository) if repository else None

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        """By a search: an owner's own list is filtered after paging, so its pages can be empty."""
        if not (account := await self._rest.maybe(("users", owner))):
            raise ProviderError(
                f"Gitea has no user or organisation {owner} that this token can see; check the name"
            )
        owned = {"uid": account["id"], "exclusive": "true", "sort": "id", "order": "asc"}
        found = map(scope_of, await self._rest.every(("repos", "search"), "data", **owned))
        return [scope for scope in found if not scope.archived]

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        return await read_catalog(self._rest, scopes)

    async def advice(self, scopes: Sequence[ScopeName], webhook_url: URL) -> list[Advice]:
        return await advise(self._rest, self._account, scopes, webhook_url)

    def listings(self, window: Window) -> Sequence[str]:
        return ("open items", "closed items") if window.cold else ("items",)

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        filters = {"state": _STATES[listing]}
        if window.since and filters["state"] != "open":
            filters["since"] = stamp(window.since.replace(microsecond=0))
        fetch = partial(self._listed, scope, filters)
        listed, end = await rows_after(fetch, Place.parse(position.cursor), size)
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
        """Gitea has no read by id. But an item never leaves its repository and number."""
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

    async def _with_details(self, items: Sequence[Json]) -> Reading:
        return await Details(self._rest, self._wire, self._conflicts).add(items)

    async def _in_scope(self, scope: ScopeName, handles: Sequence[Handle]) -> dict[Handle, Json]:
        found = await self._numbered(scope.repo, handles)
        missed = [handle for handle in handles if handle not in found]
        # Once another repository has taken a former name, that name leads there.
        current = await self.find_scope(scope) if missed and scope.provider_id else None
        if current and current.repo != scope.repo:
            found |= await self._numbered(current.repo, missed)
        return found

    async def _numbered(self, repo: str, handles: Sequence[Handle]) -> dict[Handle, Json]:
        async def read(handle: Handle) -> Json | None:
            assert handle.key
            return await self._rest.maybe(in_repository(repo, "issues", handle.key.number))

        items = await read_each(handles, read)
        pairs = zip(handles, items, strict=True)
        return {handle: item for handle, item in pairs if item and _answers(item, handle)}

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
        rows, linked = rows_in(reply), "Link" in reply.headers
        if not linked and reply.number("X-Total-Count") != len(rows) and number == 1:
            raise UnexpectedReply("a proxy must pass on Gitea's Link and X-Total-Count headers")
        return Rows(rows, 'rel="next"' in reply.headers.get("Link", ""), reply.as_of)


def _answers(item: Json, asked: Handle) -> bool:
    found = handle_of(item)
    same_scope = asked.scope_provider_id in (None, found.scope_provider_id)
    return same_scope and asked.provider_id in (None, found.provider_id)
