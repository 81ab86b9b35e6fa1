"""Adds to listed items what the lists leave out, in bulk.

GraphQL's answers are put in the shapes that REST gives for one item (`head_pipeline`, `approvals`,
`closes_issues`, `links`), so that translation knows a single shape.
"""

from collections.abc import Sequence
from functools import partial

from ingest.errors import ProviderError, Unavailable
from ingest.known_conflicts import KnownConflicts
from ingest.pipeline.batch import Envelope, SetAside
from ingest.providers.gitlab import queries
from ingest.providers.gitlab.extras import Extras
from ingest.providers.gitlab.kinds import ISSUE, MERGE_REQUEST, ItemKind
from ingest.providers.gitlab.pulls.merge_states import add_merge_states
from ingest.providers.gitlab.pulls.reviewers import HAS_REVIEWED, SYSTEM_NOTES
from ingest.providers.gitlab.queries import (
    CLOSED_ISSUES,
    COMMENTS,
    ISSUE_LINKS,
    NOTES,
    PIPELINE,
    SIZE,
    STATUS,
    THREADS,
)
from ingest.providers.gitlab.responses import ITEM_DEPTH, NotFound, UnknownFields
from ingest.providers.gitlab.rest import Rest, project_route
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.source import Reading
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, has_more, nodes, objects, text_at
from ingest.transport.nested import complete

# Each kind has a list that only a recent server has, and a REST route that gives it per item.
_LINKS = {ISSUE: (ISSUE_LINKS, "links"), MERGE_REQUEST: (CLOSED_ISSUES, "closes_issues")}
_WITHOUT_LINKS = {
    ISSUE: "Issue links are not read: this GitLab cannot list them in bulk."
    " Upgrade it, or set gitlab_links_item_by_item.",
    MERGE_REQUEST: "Closing references are read from titles and descriptions only: this GitLab"
    " cannot list its own in bulk. Upgrade it, or set gitlab_links_item_by_item.",
}
_WITHOUT_PIPELINES = "Checks are unknown: the token may not read pipelines. Make it a Reporter."
# An item can do without these parts if GitLab fails on them. Each has a note for its scope.
_WHEN_FAILED = {
    SIZE: "GitLab fails to give the size of some merge requests, so that is unknown.",
    PIPELINE: "GitLab fails to give the pipeline of some merge requests, so those are not Ready.",
}
_WITHOUT_NOTES = (
    "GitLab fails to give the notes of some merge requests, so their reviews have no times."
)
# Laneway adds this field to a node, to hold the errors about it.
_ERRORS = "errors"


class Details:
    def __init__(
        self,
        graphql: GraphQL,
        rest: Rest,
        settings: GitLabSettings,
        http_context: HttpContext,
        conflicts: KnownConflicts,
    ) -> None:
        self._conflicts = conflicts
        self._extras = Extras(graphql, rest)
        self._graphql = graphql
        self._rest = rest
        self._settings = settings
        self._http_context = http_context
        self._without = frozenset(() if settings.linkback_bots else (COMMENTS,))
        self._sizes = {kind: BatchSize(each.at_once) for kind, each in queries.SELECTIONS.items()}

    async def add(self, kind: ItemKind, items: Sequence[Envelope]) -> Reading:
        """Add the details to the `raw` of these items, which are all of one project."""
        # An item with no key cannot be asked about, and translation will say so.
        keyless = Reading(items=[item for item in items if not item.handle.key])
        keyed = list({item.handle.key: item for item in items if item.handle.key}.values())
        parts = await self._sizes[kind].split(keyed, partial(self._add, kind))
        whole = Reading.joined([keyless, *parts])
        found = [item for item in whole.items if item.handle.key]
        await self._extras.add(kind, found)
        if kind is MERGE_REQUEST:
            await add_merge_states(self._rest, self._http_context, self._conflicts, found)
        return whole

    async def _add(
        self, kind: ItemKind, items: Sequence[Envelope], omit: frozenset[str] = frozenset()
    ) -> Reading:
        path, selection = items[0].handle.scope.repo, queries.SELECTIONS[kind]
        by_iid = {str(item.raw["iid"]): item for item in items}
        found, project = await self._ask(kind, path, list(by_iid), omit)
        rest = [item for iid, item in by_iid.items() if iid not in found]
        if found and rest and has_more(project[selection.connection]):
            readings = [await self._add(kind, rest, omit)]
        elif rest and not omit and self._can_do_without_notes(project[_ERRORS]):
            again = await self._add(kind, rest, frozenset({NOTES}))
            readings = [again, Reading(notes=[_WITHOUT_NOTES])]
        else:
            why = _said(project[_ERRORS]) or "it went away while it was being read"
            readings = [Reading(aside=[SetAside(item.handle, why) for item in rest])]
        for iid, item in by_iid.items():
            if not (node := found.get(iid)):
                continue
            if fatal := [each for each in node[_ERRORS] if _part(each) not in _WHEN_FAILED]:
                readings.append(Reading(aside=[SetAside(item.handle, _said(fatal))]))
                continue
            for name in selection.lists:
                if listed := node.get(name):
                    await complete(listed, partial(self._list_after, kind, path, iid, name))
            readings.append(
                Reading(items=[item], notes=await self._fill(kind, item, node, project))
            )
        return Reading.joined(readings)

    def _can_do_without_notes(self, errors: Sequence[Json]) -> bool:
        """Notes cannot be null, so their failure nulls the item. Link-backs must not be lost."""
        return COMMENTS in self._without and NOTES in map(_part, errors)

    async def _fill(self, kind: ItemKind, item: Envelope, node: Json, project: Json) -> list[str]:
        failed = set(map(_part, node[_ERRORS]))
        notes = [_WHEN_FAILED[part] for part in failed]
        if kind is ISSUE:
            item.raw.update(_of_issue(node))
        else:
            hidden = dig(project, "userPermissions", "readCommitStatus") is False
            item.raw.update(of_merge_request(node, self._settings))
            item.raw["pipelines_hidden"] = hidden or PIPELINE in failed
            notes += [_WITHOUT_PIPELINES] if hidden else []
            if THREADS not in node:
                item.raw["unresolved_threads"] = await self._count_threads(item)
        field, route = _LINKS[kind]
        # The field is also null where it exists but its feature flag is off.
        if node.get(field) is None and self._settings.links_item_by_item:
            item.raw[route] = await self._links_of(kind, item, route)
        elif node.get(field) is None:
            notes.append(_WITHOUT_LINKS[kind])
        return notes

    async def _count_threads(self, item: Envelope) -> int:
        """Count threads for a server that does not, but only where that can move a card."""
        if item.raw.get("state") != "opened" or item.raw.get("user_notes_count") == 0:
            return 0
        threads = await self._rows_of(MERGE_REQUEST, item, "discussions")
        return sum(
            any(note.get("resolvable") and not note.get("resolved") for note in notes)
            for notes in (objects(thread.get("notes")) for thread in threads)
        )

    async def _rows_of(self, kind: ItemKind, item: Envelope, route: str) -> list[Json]:
        project = project_route(item.handle.scope)
        try:
            return await self._rest.every((*project, kind.resource, str(item.raw["iid"]), route))
        except NotFound:
            return []

    async def _links_of(self, kind: ItemKind, item: Envelope, route: str) -> list[Json]:
        rows = await self._rows_of(kind, item, route)
        # These are whole issues, and some may be confidential: keep only what names them.
        kept = ("id", "iid", "project_id", "references", "web_url", "link_type")
        return [{name: row[name] for name in kept if name in row} for row in rows]

    async def _list_after(
        self, kind: ItemKind, path: str, iid: str, name: str, cursor: str
    ) -> Json | None:
        others = frozenset(queries.SELECTIONS[kind].lists) - {name}
        found, _ = await self._ask(kind, path, [iid], others, **{name: cursor})
        if iid not in found:
            return None
        if errors := [each for each in found[iid][_ERRORS] if _part(each) == name]:
            raise ProviderError(_said(errors))
        return found[iid].get(name)

    async def _ask(
        self, kind: ItemKind, path: str, iids: list[str], omit: frozenset[str], **cursors: str
    ) -> tuple[dict[str, Json], Json]:
        """Return the nodes by iid, and the project that holds them."""
        without = self._without
        try:
            answer = await self._graphql.execute(
                queries.details(kind, without | omit),
                path=path,
                iids=iids,
                first=len(iids),
                **cursors,
            )
        except UnknownFields as error:
            parts = {queries.PART_OF.get(name, "") for name in error.names}
            if "" in parts or parts & without:
                raise
            self._without |= parts
            return await self._ask(kind, path, iids, omit, **cursors)
        if not (project := answer.data.get("project")):
            raise Unavailable(f"{path} was renamed or removed while it was being read")
        # An error that made its item null is kept on the project instead.
        project[_ERRORS], found = [], {}
        rows = connection_in(project, queries.SELECTIONS[kind].connection)["nodes"]
        for index, node in enumerate(rows):
            errors = [each for each in answer.errors if each["path"][ITEM_DEPTH] == index]
            if not node:
                project[_ERRORS] += errors
            elif node.get("iid") in iids:
                found[node["iid"]] = node | {_ERRORS: errors}
        return found, project


def _part(error: Json) -> str:
    """Return the item's field that the error is in."""
    return str(next(iter(error["path"][ITEM_DEPTH + 1 :]), ""))


def _said(errors: Sequence[Json]) -> str:
    return f"GitLab said: {str(errors[0].get('message'))[:200]}" if errors else ""


def _of_issue(node: Json) -> Json:
    return {
        "status": node.get(STATUS),
        "duplicate_of": _named(node.get("closedAsDuplicateOf")),
        "links": [
            _named(link.get("workItem")) | {"link_type": link.get("linkType")}
            for link in nodes(node, ISSUE_LINKS)
        ],
    }


def of_merge_request(node: Json, settings: GitLabSettings) -> Json:
    status, reviewers = text_at(node, "headPipeline", "status"), nodes(node, "reviewers")
    resolvable, resolved = (
        node.get(name) or 0 for name in ("resolvableDiscussionsCount", "resolvedDiscussionsCount")
    )
    return {
        "head_pipeline": {"status": status.lower()} if status else None,
        "approvals": {
            "approved": node.get("approved"),
            "approved_by": [{"user": user} for user in nodes(node, "approvedBy")],
        },
        "review_states": list(map(_review_state, reviewers)),
        # GitLab goes on listing a reviewer who has reviewed.
        "awaited_reviewers": [it for it in reviewers if _review_state(it) not in HAS_REVIEWED],
        "unresolved_threads": max(resolvable - resolved, 0),
        "diff_stats": node.get("diffStatsSummary"),
        "closes_issues": [_named(each.get("workItem")) for each in nodes(node, CLOSED_ISSUES)],
        SYSTEM_NOTES: [note for note in nodes(node, NOTES) if note.get("system")],
        "linkbacks": [
            note.get("body") or ""
            for note in nodes(node, NOTES)
            if not note.get("system")
            if (text_at(note, "author", "username") or "").lower() in settings.linkback_bots
        ],
    }


def _review_state(reviewer: Json) -> str:
    return (text_at(reviewer, "mergeRequestInteraction", "reviewState") or "").lower()


def _named(work_item: Json | None) -> Json:
    return {"references": {"full": dig(work_item, "reference")}}
