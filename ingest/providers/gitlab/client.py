"""Reads from GitLab, and holds its ticket reader, its writer and its agents' merge requests."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from functools import partial

from yarl import URL

from ingest.advice import Advice
from ingest.errors import Forbidden
from ingest.forge import PullRequests
from ingest.known_conflicts import KnownConflicts
from ingest.pipeline.batch import Envelope, SetAside
from ingest.providers.gitlab import groups, queries
from ingest.providers.gitlab.advice import advise
from ingest.providers.gitlab.catalog import projects_under, read_catalog
from ingest.providers.gitlab.details import Details
from ingest.providers.gitlab.kinds import ISSUE, KINDS, MERGE_REQUEST, ItemKind
from ingest.providers.gitlab.paging import Bookmark, rows_after
from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.pulls.conflict_checks import ConflictChecks
from ingest.providers.gitlab.pulls.merge_states import RECHECK
from ingest.providers.gitlab.pulls.probes import PullProbe
from ingest.providers.gitlab.pulls.pull_requests import GitLabPullRequests
from ingest.providers.gitlab.responses import PARSER, NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, UNCACHED, Rest, Rows, project_route
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.tickets.reader import GitLabTicketReader
from ingest.providers.gitlab.tickets.users import Users
from ingest.providers.gitlab.tickets.writer import GitLabWriter
from ingest.providers.gitlab.translate import envelope_of, has_moved
from ingest.source import Changes, Page, Reading
from ingest.tracker import TicketReader, Writer
from ingest.transport.credentials import Fixed
from ingest.transport.graphql import GraphQL
from ingest.transport.http import Http, HttpContext
from ingest.transport.json_fields import Json, dig, moment, nodes, stamp
from model.chunks import chunks
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone
from model.sync.sweep import OpenPulls
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog

# A cold start lists the old open items first: one that is edited meanwhile joins a later list.
_OLD_AND_OPEN = {"older open issues": ISSUE, "older open merge requests": MERGE_REQUEST}
_UPDATED = {"issues": ISSUE, "merge requests": MERGE_REQUEST}


class GitLabClient:
    page_size = MOST_PER_PAGE
    read_size = MOST_PER_PAGE

    def __init__(self, settings: GitLabSettings, http_context: HttpContext) -> None:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        # Unlike PRIVATE-TOKEN, this header is dropped on a redirect to another site.
        http = Http(http_context, PARSER, Fixed({"Authorization": f"Bearer {token}"}))
        self._settings = settings
        self._rest = Rest(http, settings.site)
        self._graphql = GraphQL(http, f"{settings.site}/api/graphql")
        self._conflicts = KnownConflicts()
        self._details = Details(self._graphql, self._rest, settings, http_context, self._conflicts)
        self._probe = PullProbe(self._graphql, settings, ConflictChecks(self._rest, http_context))
        users = Users(self._rest)
        self.ticket_reader: TicketReader = GitLabTicketReader(
            self._rest, self._graphql, users, settings
        )
        self.writer: Writer = GitLabWriter(self._rest, users)
        self.pull_requests: PullRequests = GitLabPullRequests(
            self._rest, self._graphql, users, http_context
        )

    async def whoami(self) -> str:
        return str((await self._rest.one(("user",))).get("username"))

    async def own_account(self) -> Person | None:
        """Return None for a group's or a project's token, whose user is a bot."""
        user = await self._rest.one(("user",))
        return None if user.get("bot") else next(iter(people([user])), None)

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        project = await self._rest.project(scope)
        return _scope_of(project) if project else None

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        wanted = {
            "ids": [f"gid://gitlab/Project/{s.provider_id}" for s in scopes if s.provider_id],
            "fullPaths": [scope.repo for scope in scopes if not scope.provider_id],
        }
        found = []
        for filter, names in wanted.items():
            for part in chunks(names, queries.PROJECTS_AT_ONCE[filter]):
                answer = await self._graphql.execute(
                    queries.PROJECTS, first=len(part), **{filter: part}
                )
                found += [
                    ScopeName(
                        each["fullPath"].lower(), each["id"].rpartition("/")[2], each["archived"]
                    )
                    for each in nodes(answer.data, "projects")
                ]
        return found

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        return await groups.changes(self._rest, scopes, since)

    async def changed_pulls(self, parts: OpenPulls) -> AsyncIterator[list[Handle]]:
        # A group's list has all of its merge requests, so they are compared all at once.
        pulls = [each async for part in parts for each in part]
        self._conflicts.note_mirrored(pulls)
        async for handles in self._probe.changed(pulls):
            yield handles

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        return await groups.unlisted(self._rest, handles, since)

    async def visible_scopes(self) -> Sequence[ScopeName]:
        listed = await self._rest.every(("projects",), membership="true", archived="false")
        return [scope for scope in map(_scope_of, listed) if not scope.archived]

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        found = map(_scope_of, await projects_under(self._rest, owner))
        return [scope for scope in found if not scope.archived]

    async def advice(self, scopes: Sequence[ScopeName], webhook_url: URL) -> list[Advice]:
        return await advise(self._rest, self._settings, scopes, webhook_url)

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        return await read_catalog(self._rest, scopes)

    def listings(self, window: Window) -> Sequence[str]:
        return [*_OLD_AND_OPEN, *_UPDATED] if window.cold and window.since else [*_UPDATED]

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        """Read a page, oldest first."""
        kind, since, filters = _UPDATED.get(listing), window.since, {"state": "all"}
        if not kind:
            assert since
            filters = {"state": "opened", "updated_before": stamp(since)}
            kind, since = _OLD_AND_OPEN[listing], None
        elif window.until:
            filters["updated_before"] = stamp(window.until)
        if kind is MERGE_REQUEST and not window.ids_only:
            filters |= RECHECK
        bookmark = Bookmark.at(position.reached or since)
        listed, end = await rows_after(
            partial(self._listed, scope, kind, filters),
            Bookmark.parse(position.cursor) if position.cursor else bookmark,
            size,
        )
        items = [envelope_of(kind, row, scope.repo) for row in listed.rows]
        shown = [item for item in items if not self._is_secret(item)]
        whole = Reading() if window.ids_only else await self._details.add(kind, shown)
        secret = [item.handle for item in items if self._is_secret(item)]
        named = [item.handle for item in shown if not (window.cold and has_moved(item.raw))]
        only_shown = window.ids_only and window.cold
        return Page(
            items=whole.items,
            aside=whole.aside,
            notes=whole.notes,
            gone=() if only_shown else [Gone(handle, erase=True) for handle in secret],
            handles=named if window.ids_only else (),
            as_of=listed.as_of,
            more=listed.more,
            cursor=str(end) if end else None,
            reached=moment(end.time) if end else None,
        )

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read by key: only administrators may read by id, but an item keeps project and number."""
        groups: defaultdict[tuple[ScopeName, ItemKind], list[Handle]] = defaultdict(list)
        unreadable = []
        for handle in handles:
            if handle.key and handle.key.sigil in KINDS:
                groups[handle.scope, KINDS[handle.key.sigil]].append(handle)
            else:
                unreadable.append(SetAside(handle, "GitLab finds an item only by its key"))
        readings = [await self._read(*group, asked) for group, asked in groups.items()]
        return Reading.joined([Reading(aside=unreadable), *readings])

    async def _read(self, scope: ScopeName, kind: ItemKind, handles: Sequence[Handle]) -> Reading:
        numbers = {handle: handle.key.number for handle in handles if handle.key}
        rows = await self._numbered(scope, kind, sorted(set(numbers.values())))
        items = (envelope_of(kind, row, scope.repo) for row in rows)
        found = {item.handle.key.number: item for item in items if item.handle.key}
        gone, answers = [], {}
        for handle, number in numbers.items():
            item = found.get(number)
            if not item or handle.provider_id not in (None, item.handle.provider_id):
                gone.append(Gone(handle))
            elif self._is_secret(item):
                gone.append(Gone(handle, erase=True))
            else:
                answers[handle] = item
        whole = await self._details.add(kind, list(answers.values()))
        errors = {each.handle: each.error for each in whole.aside}
        aside = [
            SetAside(handle, errors[item.handle])
            for handle, item in answers.items()
            if item.handle in errors
        ]
        return Reading(items=whole.items, gone=gone, aside=aside, notes=whole.notes)

    async def _numbered(self, scope: ScopeName, kind: ItemKind, numbers: list[int]) -> list[Json]:
        route = (*project_route(scope), kind.resource)
        params = UNCACHED | (RECHECK if kind is MERGE_REQUEST else {})
        try:
            return await self._rest.every(route, **{"iids[]": numbers}, **params)
        except NotFound:
            return []
        except Forbidden as refusal:
            await self._require_switched_off(scope, kind, refusal)
            return []

    async def _listed(
        self, scope: ScopeName, kind: ItemKind, filters: Json, since: str, number: int, size: int
    ) -> Rows:
        route = project_route(scope)
        try:
            return await groups.updated_since(self._rest, route, kind, filters, since, number, size)
        except Forbidden as refusal:
            return Rows([], False, size, await self._require_switched_off(scope, kind, refusal))

    async def _require_switched_off(
        self, scope: ScopeName, kind: ItemKind, refusal: Forbidden
    ) -> datetime:
        """Re-raise a 403 unless the project has that feature off. Return the reply's time."""
        reply = await self._rest.get(project_route(scope))
        if dig(reply.json, f"{kind.resource}_access_level") != "disabled":
            raise refusal
        return reply.as_of

    def _is_secret(self, item: Envelope) -> bool:
        return bool(item.raw.get("confidential")) and not self._settings.include_confidential


def _scope_of(project: Json) -> ScopeName:
    archived = any(
        map(project.get, ("archived", "marked_for_deletion_on", "marked_for_deletion_at"))
    )
    return ScopeName(project["path_with_namespace"].lower(), str(project["id"]), archived)
