"""Reads from Jira."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from ingest.dag.threads import in_thread
from ingest.errors import ProviderError
from ingest.pipeline.batch import Envelope, SetAside
from ingest.providers.jira import history, jql
from ingest.providers.jira.catalog import Importer
from ingest.providers.jira.cloud import Cloud
from ingest.providers.jira.custom_fields import NO_CUSTOM_FIELDS, CustomFields, FieldFinder
from ingest.providers.jira.data_center import DataCenter
from ingest.providers.jira.edition import FIELDS, KEY_FIELDS, NAMING_FIELDS, Edition, one_issue
from ingest.providers.jira.epics import Epics
from ingest.providers.jira.rest import Rest, is_live
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.statuses import Statuses
from ingest.providers.jira.tickets.people import People
from ingest.providers.jira.tickets.reader import JiraTicketReader
from ingest.providers.jira.tickets.writer import JiraWriter
from ingest.providers.jira.translate import envelope_of, handle_of, is_restricted, person_from
from ingest.source import MOST_CHANGES, Changes, Page, Reading
from ingest.tracker import TicketReader, Writer
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, moment, text_at
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone
from model.sync.sweep import ChangedItem
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog

# A page takes this many keys in the place of one whole issue.
KEYS_PER_ISSUE = 10


class JiraClient:
    page_size = 100
    read_size = 100

    def __init__(self, settings: JiraSettings, http_context: HttpContext) -> None:
        self._settings = settings
        self._rest = Rest(settings, http_context)
        self._edition: Edition = Cloud(self._rest) if settings.cloud else DataCenter(self._rest)
        self._statuses = Statuses(self._rest)
        self._fields = FieldFinder(self._rest, cloud=settings.cloud)
        self._epics = Epics(self._rest, self._edition)
        people = People(self._rest, cloud=settings.cloud)
        self.ticket_reader: TicketReader = JiraTicketReader(settings, self._rest, people)
        self.writer: Writer = JiraWriter(settings, self._rest, people)

    async def whoami(self) -> str:
        return await self._rest.whoami()

    async def own_account(self) -> Person | None:
        myself = await self._rest.myself()
        return None if myself.get("accountType") == "app" else person_from(myself)

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        project = await self._rest.project(scope.provider_id or scope.repo)
        return _scope_of(project) if project else None

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        return [_scope_of(each) for each in await self._edition.projects(scopes) if is_live(each)]

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        listed = await self._edition.named(jql.changed(scopes, since), MOST_CHANGES)
        if listed.more:
            return Changes(as_of=listed.as_of, to_walk=scopes)
        # This moves watermarks, and a bad token sees every list empty.
        await self.whoami()
        items = [
            ChangedItem(handle_of(issue), moment(dig(issue, "fields", "updated")))
            for issue in listed.issues
        ]
        return Changes(as_of=listed.as_of, items=items)

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        present = set(map(handle_of, await self._edition.existing(handles)))
        if vanished := [handle for handle in handles if handle not in present]:
            await self.whoami()
        return vanished

    async def visible_scopes(self) -> Sequence[ScopeName]:
        return [_scope_of(each) for each in await self._edition.every_project() if is_live(each)]

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        raise ProviderError("Jira's projects are listed one by one")

    def listings(self, window: Window) -> Sequence[str]:
        return ("issues",)

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        if window.cold and not (position.cursor and self._statuses.loaded):
            await self._statuses.load()
        custom = NO_CUSTOM_FIELDS if window.ids_only else await self._fields.find()
        listed = await self._edition.search(
            jql.within(scope, window, self._statuses.backlog_ids),
            position,
            size * KEYS_PER_ISSUE if window.ids_only else size,
            KEY_FIELDS if window.ids_only else (*FIELDS, *custom.ids),
        )
        if not listed.more:
            # The end of a list moves the watermark, and a bad token sees every list end early.
            await self.whoami()
        whole, named = [], []
        for issue in listed.issues:
            # The index may be stale, and erasing cannot be undone: a live read decides.
            if window.ids_only or self._is_secret(issue):
                named.append(replace(handle_of(issue), scope_provider_id=scope.provider_id))
            else:
                whole.append(issue)
        return Page(
            items=await self._envelopes(whole, custom),
            handles=named,
            notes=[*listed.notes, *self._statuses.notes, *custom.notes],
            as_of=listed.as_of,
            more=listed.more,
            cursor=listed.cursor,
            reached=moment(dig(listed.issues[-1], "fields", "updated")) if listed.issues else None,
        )

    async def read(self, handles: Sequence[Handle]) -> Reading:
        custom = await self._fields.find()
        fetched = await self._edition.fetch(handles, (*FIELDS, *custom.ids))
        envelopes = await self._envelopes(fetched.issues, custom)
        answers = await self._matched([h for h in handles if h not in fetched.hidden], envelopes)
        items, aside = [], []
        gone = await self._hidden(fetched.hidden)
        for handle in handles:
            if handle in fetched.hidden:
                continue
            if not (answer := answers.get(handle.id_or_key)):
                # An error names an id, so it could be about any issue that was asked for by key.
                blamed = [handle.provider_id] if handle.provider_id else list(fetched.errors)
                if error := next(filter(None, map(fetched.errors.get, blamed)), None):
                    aside.append(SetAside(handle, error))
                else:
                    gone.append(Gone(handle))
            elif self._is_secret(answer.raw):
                gone += [Gone(each, erase=True) for each in {handle, answer.handle}]
            else:
                items.append(answer)
        if not all(each.erase for each in gone):
            await self.whoami()
        notes = (*self._statuses.notes, *custom.notes)
        return Reading(items=items, gone=gone, aside=aside, notes=notes)

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        return await Importer(self._rest).catalog(scopes)

    async def _hidden(self, handles: Collection[Handle]) -> list[Gone]:
        """Erase hidden issues, unless their whole project is hidden: that is often a mistake."""
        projects = {each: each.scope_provider_id or each.scope.repo for each in handles}
        seen = {id for id in set(projects.values()) if not id or await self._rest.project(id)}
        return [Gone(handle, erase=project in seen) for handle, project in projects.items()]

    async def _matched(
        self, handles: Sequence[Handle], envelopes: Sequence[Envelope]
    ) -> dict[str, Envelope]:
        """Index issues by every name they go by: Jira answers a former key with the current one."""
        answers = {name: each for each in envelopes for name in each.raw["formerKeys"]}
        for each in envelopes:
            answers |= {each.handle.id_or_key: each, str(each.handle.key): each}
        claimed = {answers[h.id_or_key].handle for h in handles if h.id_or_key in answers}
        if all(each.handle in claimed for each in envelopes):
            return answers
        # No changelog tells of a project's new key. Asked for alone, an answer is unmistakable.
        for handle in handles:
            if handle.provider_id or handle.id_or_key in answers:
                continue
            alone = await one_issue(self._rest, handle, NAMING_FIELDS)
            if answer := answers.get(text_at(alone, "id") or ""):
                answer.raw["formerKeys"].append(handle.id_or_key)
                answers[handle.id_or_key] = answer
        return answers

    async def _envelopes(self, issues: Sequence[Json], custom: CustomFields) -> list[Envelope]:
        await self._statuses.learn({id for issue in issues for id in history.status_ids(issue)})
        await self._epics.set_as_parents(issues, custom.epic_links)
        statuses = dict(self._statuses.by_id)
        return await in_thread(lambda: [envelope_of(issue, statuses, custom) for issue in issues])

    def _is_secret(self, issue: Json) -> bool:
        return is_restricted(issue) and not self._settings.include_confidential


def _scope_of(project: Json) -> ScopeName:
    return ScopeName(project["key"].upper(), str(project["id"]))
