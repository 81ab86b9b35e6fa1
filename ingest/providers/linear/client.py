"""Reads from Linear, for the mirror."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from yarl import URL

from ingest.advice import Advice
from ingest.errors import CredentialRefused, ProviderError
from ingest.pipeline.batch import Envelope
from ingest.providers.linear import filters, queries
from ingest.providers.linear.catalog import read_catalog
from ingest.providers.linear.history import HISTORY_LAG
from ingest.providers.linear.responses import PARSER
from ingest.providers.linear.settings import LinearSettings
from ingest.providers.linear.tickets.queries import CHANGED_COMMENTS
from ingest.providers.linear.tickets.reader import LinearTicketReader
from ingest.providers.linear.tickets.writer import LinearWriter
from ingest.providers.linear.translate import envelope_of, handle_of, is_open, person_of
from ingest.source import MOST_CHANGES, Changes, Page, Reading
from ingest.tracker import TicketReader, Writer
from ingest.transport.credentials import Credential, Fixed, Minted, Token
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.http import Http, HttpContext
from ingest.transport.json_fields import Json, dig, has_more, moment, next_cursor, nodes, stamp
from ingest.transport.nested import complete
from model.chunks import chunks
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone
from model.sync.sweep import ChangedItem
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog

# The rows of these lists only name an issue.
_NAMING = {
    "issues": queries.ISSUE_IDS,
    "attachments": queries.ATTACHMENTS,
    "comments": CHANGED_COMMENTS,
}


class LinearClient:
    page_size = queries.PAGE_SIZE
    read_size = queries.PAGE_SIZE

    def __init__(self, settings: LinearSettings, http_context: HttpContext) -> None:
        self._accounts: Sequence[str] = ()
        self._app_is_agent = settings.app_is_agent
        credential: Credential
        if settings.api_key:
            credential = Fixed({"Authorization": settings.api_key.get_secret_value().strip()})
        else:
            anonymous = Http(http_context, PARSER, Fixed({}))
            credential = Minted(lambda: _mint(settings, anonymous, has_agents=bool(self._accounts)))
        http = Http(http_context, PARSER, credential)
        self._api = GraphQL(http, str(settings.api_url))
        reader = LinearTicketReader(self._api, http, settings)
        self.ticket_reader: TicketReader = reader
        self.writer: Writer = LinearWriter(self._api, reader, settings)

    def enable_agents(self, accounts: Sequence[str]) -> None:
        """Follow comments too, and ask for a token that may write."""
        self._accounts = accounts

    async def whoami(self) -> str:
        return str(dig((await self._api.execute(queries.VIEWER)).data, "viewer", "name"))

    async def own_account(self) -> Person | None:
        viewer = (await self._api.execute(queries.VIEWER)).data["viewer"]
        return None if viewer["app"] else person_of(viewer)

    async def advice(self, scopes: Sequence[ScopeName], webhook_url: URL) -> list[Advice]:
        if not self._app_is_agent:
            return []
        id = dig((await self._api.execute(queries.VIEWER)).data, "viewer", "id")
        return [
            Advice(f"name the app as the agent with --agent NAME={id}"),
            Advice("the app's own webhook must send Agent session events, beside those below"),
        ]

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        return next(iter(await self.find_scopes([scope])), None)

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        found = []
        for part in chunks(scopes, queries.NAMES_AT_ONCE):
            by_id = {"id": {"in": [each.provider_id for each in part if each.provider_id]}}
            by_key = {"key": {"in": [each.repo for each in part if not each.provider_id]}}
            wanted = [each for each in (by_id, by_key) if all(it["in"] for it in each.values())]
            answer = await self._api.execute(queries.TEAM, filter={"or": wanted}, first=len(part))
            teams = nodes(connection_in(answer.data, "teams"))
            workspace = answer.data["organization"]
            names = tuple(map(str.lower, (workspace["urlKey"], *workspace["previousUrlKeys"])))
            found += [
                ScopeName(team["key"].upper(), team["id"], workspaces=names) for team in teams
            ]
        return found

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        window, items, times = Window(since, ids_only=True), list[ChangedItem](), []
        for listing in self.listings(window):
            cursor = None
            for _ in range(MOST_CHANGES // queries.NAMES_AT_ONCE):
                connection, as_of = await self._list(
                    scopes, listing, window, Position(cursor), queries.NAMES_AT_ONCE
                )
                times.append(as_of)
                items += map(_changed, nodes(connection))
                if not (cursor := next_cursor(connection)):
                    break
            if has_more(connection):
                return Changes(as_of=times[0], to_walk=scopes)
        # An entry that reaches the history late moves no update time.
        return Changes(as_of=times[0], items=items, blind_for=HISTORY_LAG)

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        present: set[Handle] = set()
        for part in chunks(handles, queries.NAMES_AT_ONCE):
            wanted = {"id": {"in": [handle.provider_id for handle in part]}}
            answer = await self._api.execute(
                queries.ISSUE_IDS, filter=wanted, first=len(part), archived=False
            )
            present.update(map(handle_of, nodes(connection_in(answer.data, "issues"))))
        return [handle for handle in handles if handle not in present]

    async def visible_scopes(self) -> Sequence[ScopeName]:
        async def after(cursor: str | None) -> Json:
            answer = await self._api.execute(queries.TEAMS, after=cursor)
            return connection_in(answer.data, "teams")

        await complete(listed := await after(None), after)
        return [ScopeName(team["key"].upper(), team["id"]) for team in nodes(listed)]

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        raise ProviderError("Linear's teams are listed one by one")

    def listings(self, window: Window) -> Sequence[str]:
        if window.cold or window.part or not window.since:
            return ("issues",)
        # Neither attaching nor commenting moves an issue's update time.
        return (
            ("issues", "attachments", "comments") if self._accounts else ("issues", "attachments")
        )

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        """Read a page, newest first."""
        whole = listing == "issues" and not window.ids_only
        connection, as_of = await self._list([scope], listing, window, position, size)
        rows = nodes(connection)
        handles = () if whole else (handle_of(row.get("issue") or row) for row in rows)
        return Page(
            items=await self._envelopes(rows) if whole else (),
            handles=[each for each in handles if each.scope_provider_id == scope.provider_id],
            as_of=as_of,
            more=has_more(connection),
            cursor=next_cursor(connection),
            reached=moment(rows[-1].get("updatedAt")) if rows else None,
        )

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read through a filter: with aliased `issue(id:)`, one miss would null the whole reply."""
        numbers = defaultdict(list)
        for handle in handles:
            if handle.key and not handle.provider_id:
                numbers[handle.key.repo].append(handle.key.number)
        choices: list[Json] = [
            {"and": [{"team": {"key": {"eq": team}}}, {"number": {"in": wanted}}]}
            for team, wanted in numbers.items()
        ]
        if ids := [handle.provider_id for handle in handles if handle.provider_id]:
            choices.append({"id": {"in": ids}})
        asked = {
            "filter": choices[0] if len(choices) == 1 else {"or": choices},
            "first": len(handles),
            "history": queries.history_with(len(handles)),
        }

        async def after(cursor: str | None) -> Json:
            answer = await self._api.execute(queries.ISSUES, **asked, after=cursor)
            return connection_in(answer.data, "issues")

        await complete(found := await after(None), after)
        items = await self._envelopes(nodes(found))
        answered = {
            name for each in items for name in (each.handle.id_or_key, str(each.handle.key))
        }
        return Reading(items=items, gone=[Gone(h) for h in handles if h.id_or_key not in answered])

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        """Read the whole workspace's catalog, since projects and people cross its teams."""
        return await read_catalog(self._api)

    async def _list(
        self,
        teams: Sequence[ScopeName],
        listing: str,
        window: Window,
        position: Position,
        size: int,
    ) -> tuple[Json, datetime]:
        conditions = filters.conditions(listing, teams, window, self._accounts)
        if position.reached and not position.cursor:
            conditions.append({"updatedAt": {"lte": stamp(position.reached)}})
        whole = listing == "issues" and not window.ids_only
        answer = await self._api.execute(
            queries.ISSUES if whole else _NAMING[listing],
            filter={"and": conditions},
            first=size,
            after=position.cursor,
            **({"history": queries.history_with(size)} if whole else {}),
            **({"archived": not window.cold} if listing == "issues" and not whole else {}),
        )
        return connection_in(answer.data, listing), answer.as_of

    async def _envelopes(self, issues: list[Json]) -> list[Envelope]:
        long = [each for each in issues if any(has_more(each.get(n)) for n in queries.NESTED)]
        for part in chunks(long, queries.LONG_LISTS_AT_ONCE):
            batch = {each["id"]: each for each in part}
            answer = await self._api.execute(queries.LONG_LISTS, ids=list(batch), first=len(batch))
            for longer in nodes(answer.data, "issues"):
                batch[longer["id"]].update(longer)
                for name in queries.NESTED:
                    await complete(longer[name], partial(self._list_after, longer["id"], name))
        await self._lengthen_histories(list(filter(is_open, issues)))
        return list(map(envelope_of, issues))

    async def _lengthen_histories(self, issues: list[Json]) -> None:
        """Read cut histories again from their start, so that all end at the same entry."""
        for entries, at_once in queries.HISTORY_ROUNDS:
            cut = [
                each
                for each in issues
                if has_more(each.get("history")) and len(nodes(each, "history")) < entries
            ]
            for part in chunks(cut, at_once):
                batch = {each["id"]: each for each in part}
                answer = await self._api.execute(
                    queries.HISTORIES, ids=list(batch), first=len(batch), history=entries
                )
                for longer in nodes(connection_in(answer.data, "issues")):
                    batch[longer["id"]].update(longer)

    async def _list_after(self, issue_id: str, name: str, cursor: str) -> Json | None:
        answer = await self._api.execute(
            queries.LONG_LISTS, ids=[issue_id], first=1, **{name: cursor}
        )
        return next((issue[name] for issue in nodes(answer.data, "issues")), None)


def _changed(row: Json) -> ChangedItem:
    """Name the changed issue. The row is that issue, or an attachment or a comment on it."""
    times = filter(None, (moment(row.get(name)) for name in ("updatedAt", "archivedAt")))
    return ChangedItem(handle_of(row.get("issue") or row), max(times, default=None))


async def _mint(settings: LinearSettings, http: Http, *, has_agents: bool) -> Token:
    assert settings.client_id
    assert settings.client_secret
    scopes = (
        ["read", "write"] if has_agents or settings.write or settings.app_is_agent else ["read"]
    )
    form = {
        "grant_type": "client_credentials",
        "scope": ",".join([*scopes, "app:assignable"] if settings.app_is_agent else scopes),
        "client_id": settings.client_id.get_secret_value(),
        "client_secret": settings.client_secret.get_secret_value(),
    }
    url = URL(str(settings.api_url)).with_path("/oauth/token")
    reply = await http.send("POST", url, repeatable=True, data=form)
    if not (token := dig(reply.json, "access_token")):
        raise CredentialRefused(
            "Linear gave no token; check LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET, and that the"
            " app has client credentials enabled"
        )
    return Token(token, float(reply.json.get("expires_in") or 3600))
