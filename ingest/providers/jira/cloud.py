"""Reads from Jira Cloud, by token-paged search and bulk fetches."""

from collections.abc import Sequence

from ingest.errors import CursorRefused, ProviderError
from ingest.providers.jira.edition import NAMING_FIELDS, Fetched, Listed, is_whole
from ingest.providers.jira.history import entries, is_cut
from ingest.providers.jira.jql import up_to
from ingest.providers.jira.rest import BadRequest, Rest, rows
from ingest.transport.json_fields import Json, dig, objects, text_at
from model.chunks import chunks
from model.items.keys import Handle, ScopeName
from model.sync.walk import Position

_AT_ONCE = 100
_PROJECTS_AT_ONCE = 50


class Cloud:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest

    async def search(
        self, jql: str, position: Position, size: int, fields: Sequence[str]
    ) -> Listed:
        """Search newest first. A page token fits only its query, so the cursor keeps the bound."""
        bound, _, token = (position.cursor or "").partition("|")
        if position.reached and not token:
            bound = f" AND {up_to(position.reached)}"
        try:
            reply = await self._rest.post(
                "search/jql",
                jql=f"{jql}{bound} ORDER BY updated DESC, key DESC",
                fields=fields,
                expand="changelog" if is_whole(fields) else None,
                maxResults=size,
                nextPageToken=token or None,
            )
        except BadRequest as error:
            raise (CursorRefused(str(error)) if token else error) from None
        issues, following = rows(reply.json, "issues"), text_at(reply.json, "nextPageToken")
        last = reply.json.get("isLast")
        await self._complete_histories(issues)
        return Listed(
            issues=issues,
            as_of=reply.as_of,
            more=bool(following) if last is None else not last,
            cursor=following and f"{bound}|{following}",
            notes=[
                f"Jira warns: {str(dig(warning, 'message') or warning)[:200]}"
                for warning in reply.json.get("warnings") or ()
            ],
        )

    async def fetch(self, handles: Sequence[Handle], fields: Sequence[str]) -> Fetched:
        reply = await self._rest.post(
            "issue/bulkfetch",
            issueIdsOrKeys=[handle.id_or_key for handle in handles],
            fields=fields,
            expand=["changelog"],
        )
        errors = {
            str(error.get("id")): f"Jira said: {str(error.get('errorMessage'))[:200]}"
            for error in objects(dig(reply.json, "issueErrors"))
        }
        issues = rows(reply.json, "issues")
        await self._complete_histories(issues)
        return Fetched(issues, errors)

    async def named(self, jql: str, most: int) -> Listed:
        issues, token, times = list[Json](), None, []
        for _ in range(most // _AT_ONCE):
            reply = await self._rest.post(
                "search/jql",
                jql=f"{jql} ORDER BY updated DESC, key DESC",
                fields=NAMING_FIELDS,
                maxResults=_AT_ONCE,
                nextPageToken=token,
            )
            times.append(reply.as_of)
            issues += rows(reply.json, "issues")
            if not (token := text_at(reply.json, "nextPageToken")):
                break
        # A warning may say that the list was cut short. A walk shows it.
        more = bool(token or reply.json.get("isLast") is False or reply.json.get("warnings"))
        return Listed(issues=issues, as_of=times[0], more=more, cursor=None)

    async def existing(self, handles: Sequence[Handle]) -> list[Json]:
        """Use a bulk fetch, which is live: the search index may still have a deleted issue."""
        issues = []
        for part in chunks([handle.id_or_key for handle in handles], _AT_ONCE):
            reply = await self._rest.post(
                "issue/bulkfetch", issueIdsOrKeys=part, fields=NAMING_FIELDS
            )
            issues += rows(reply.json, "issues")
        return issues

    async def every_project(self) -> list[Json]:
        return await self._rest.every("project/search", "values")

    async def projects(self, scopes: Sequence[ScopeName]) -> list[Json]:
        wanted = {
            "id": [scope.provider_id for scope in scopes if scope.provider_id],
            "keys": [scope.repo for scope in scopes if not scope.provider_id],
        }
        found = []
        for filter, names in wanted.items():
            for part in chunks(names, _PROJECTS_AT_ONCE):
                reply = await self._rest.get(
                    "project/search", **{filter: part}, maxResults=len(part)
                )
                found += rows(reply, "values")
        return found

    async def _complete_histories(self, issues: list[Json]) -> None:
        """Add earlier changes of status and labels: an issue comes with only its latest ones."""
        cut = {text_at(issue, "id"): issue for issue in issues if is_cut(issue)}
        token, seen = None, set[str]()
        while cut:
            reply = await self._rest.post(
                "changelog/bulkfetch",
                issueIdsOrKeys=list(cut),
                fieldIds=["status", "labels"],
                maxResults=1000,
                nextPageToken=token,
            )
            for log in rows(reply.json, "issueChangeLogs"):
                if issue := cut.get(text_at(log, "issueId")):
                    _add_entries(issue, objects(log.get("changeHistories")))
            if not (token := text_at(reply.json, "nextPageToken")):
                break
            if token in seen:
                raise ProviderError("the list of changes has a next page, but its cursor repeats")
            seen.add(token)
        for issue in cut.values():
            # What is still missing changed only other fields.
            issue["changelog"]["total"] = len(entries(issue))


def _add_entries(issue: Json, listed: list[Json]) -> None:
    """Add those that the issue lacks, since the list has the latest ones too."""
    known = {text_at(entry, "id") for entry in entries(issue)}
    earlier = [entry for entry in listed if text_at(entry, "id") not in known]
    issue["changelog"]["histories"] = entries(issue) + earlier
